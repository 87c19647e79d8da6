"""Offline help."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from core import RESOURCES, i18n
from core.i18n import later, tr
from core.palette import RULE
from gui.widgets import column

PAGES = {
    "using": later("Using Ladera"),
    "paper": later("Where Ladera differs from the paper"),
}


class Page(QTextBrowser):
    """Markdown as text alone: no HTML, no pictures from the disk, no links followed."""

    def __init__(self, name: str) -> None:
        super().__init__(openLinks=False, frameShape=self.Shape.NoFrame)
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


def show_text(parent: QWidget, title: str, markdown: str) -> QDialog:
    dialog, page = QDialog(parent), Page(title)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    page.show_markdown(markdown)
    dialog.setLayout(column(page))
    dialog.resize(720, 560)
    dialog.show()
    return dialog


def show(parent: QWidget, page: str) -> QDialog:
    path = RESOURCES / "help" / i18n.language() / f"{page}.md"
    return show_text(parent, tr(PAGES[page]), path.read_text("utf-8"))
