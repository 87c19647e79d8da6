"""Offline help."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QFontInfo, QFontMetricsF, QImage, QTextCursor
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from core import RESOURCES
from core.base import i18n
from core.base.i18n import N_, tr
from core.base.palette import MUTED, RULE
from gui.controls.layouts import column
from gui.controls.widgets import Picker

if TYPE_CHECKING:
    from core.base.mathematics import Formula

PAGES = {
    "using": N_("Using Ladera"),
    "methods": N_("The methods"),
    "paper": N_("Where Ladera differs from the paper"),
}
_STYLE = f"""
p, ol, ul, pre, table {{ margin-top: 6px; margin-bottom: 6px; }}
h1, h2, h3, h4, h5, h6 {{ margin-top: 12px; margin-bottom: 4px; }}
li {{ margin-bottom: 3px; }}
pre {{ white-space: pre-wrap; }}
blockquote {{ color: {MUTED}; margin-left: 16px; margin-right: 0; }}
table {{ border-collapse: collapse; }}
th, td {{ padding: 4px 6px; border-bottom: 1px solid {RULE}; }}
th {{ text-align: left; border-bottom-color: {MUTED}; }}
"""


class Page(QTextBrowser):
    """Markdown, whose only pictures are its formulas."""

    def __init__(self, name: str) -> None:
        super().__init__(openLinks=False)
        self.setFrameShape(self.Shape.NoFrame)
        self.setAccessibleName(name)
        self.document().setDefaultStyleSheet(_STYLE)
        self.document().setDocumentMargin(12)
        self.document().setIndentWidth(20)
        self._formulas: dict[str, QImage] = {}

    def show_markdown(self, text: str) -> None:
        self._formulas.clear()
        self.clear()
        if text:
            # The opening lab has no instructions, so a launch does without this.
            from core.base.markdown import as_html

            self.setHtml(as_html(text, self._image_tag))
            self.moveCursor(QTextCursor.MoveOperation.Start)

    def _image_tag(self, formula: "Formula") -> str:
        ratio = self.devicePixelRatioF()
        em = QFontInfo(self.font()).pixelSize() * ratio
        # Qt has no way to lower a picture, but can centre it on this height above the baseline.
        middle = QFontMetricsF(self.font()).xHeight() / 4 * ratio
        reach = max(formula.ascent * em - middle, formula.descent * em + middle)
        png = formula.png(em, math.ceil(reach + middle), math.ceil(reach - middle))
        name = f"formula{hash(png):x}"
        image = self._formulas[name] = QImage.fromData(png)
        image.setDevicePixelRatio(ratio)
        return f'<img src="{name}" style="vertical-align: middle; max-width: 100%">'

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        # Given nothing, Qt would look on the disk.
        return self._formulas.get(QUrl(name).toString(), QImage(1, 1, QImage.Format.Format_Mono))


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
