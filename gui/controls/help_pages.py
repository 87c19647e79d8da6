"""Offline help."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from core import RESOURCES
from core.base import i18n
from core.base.i18n import N_, tr
from core.base.palette import RULE
from gui.controls.layouts import column
from gui.controls.widgets import Picker

PAGES = {
    "using": N_("Using Ladera"),
    "methods": N_("The methods"),
    "paper": N_("Where Ladera differs from the paper"),
}


class Page(QTextBrowser):
    """Markdown as text alone: no HTML, no pictures from the disk, no links followed."""

    def __init__(self, name: str) -> None:
        super().__init__(openLinks=False)
        self.setFrameShape(self.Shape.NoFrame)
        self.setAccessibleName(name)

    def show_markdown(self, text: str) -> None:
        features = QTextDocument.MarkdownFeature
        document = self.document()
        document.setMarkdown(text, features.MarkdownDialectGitHub | features.MarkdownNoHTML)
        document.setDocumentMargin(12)
        document.setIndentWidth(20)
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                style = frame.format()
                style.setCellPadding(4)
                style.setBorderBrush(QColor(RULE))
                frame.setFormat(style)
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def loadResource(self, kind: int, name: object) -> object:
        return QImage(1, 1, QImage.Format.Format_Mono)


def _open_dialog(parent: QWidget, title: str, *contents: QWidget) -> QDialog:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setLayout(column(*contents))
    dialog.resize(720, 560)
    dialog.show()
    return dialog


def show(parent: QWidget, page: str) -> QDialog:
    path = RESOURCES / "help" / i18n.language() / f"{page}.md"
    viewer = Page(tr(PAGES[page]))
    viewer.show_markdown(path.read_text("utf-8"))
    return _open_dialog(parent, tr(PAGES[page]), viewer)


def show_folder(parent: QWidget, title: str, folder: Path) -> QDialog:
    """Its text files, one at a time."""
    paths = sorted(folder.rglob("*"), key=lambda path: (path.stem != "README", path))
    files = [(str(path), str(path.relative_to(folder))) for path in paths if path.is_file()]
    picker, viewer = Picker(title, files), Page(title)

    def show_chosen() -> None:
        viewer.setPlainText(Path(picker.currentData()).read_text("utf-8", "replace"))

    picker.activated.connect(show_chosen)
    if files:
        show_chosen()
    return _open_dialog(parent, title, picker, viewer)
