"""Offline help."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QFontInfo, QFontMetrics, QImage, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from core import RESOURCES
from core.base import i18n
from core.base.i18n import N_, tr
from core.base.palette import MUTED, RULE
from gui.base.theme import follow_font
from gui.base.turns import Steps
from gui.controls.layouts import column
from gui.controls.widgets import Picker

if TYPE_CHECKING:
    from core.base.mathematics import Formula

Place = QTextCharFormat.VerticalAlignment
PAGES = {
    "using": N_("Using Ladera"),
    "methods": N_("The methods"),
    "rules": N_("Your own rule"),
    "setting": N_("Setting a lab"),
    "marking": N_("Marking a class"),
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
        self._places: dict[str, Place] = {}
        self._text, self._em = "", 0
        follow_font(self, self._follow_font)

    def _follow_font(self) -> None:
        # Its formulas are pictures, drawn to the size of the text.
        if self._text and self._em != QFontInfo(self.font()).pixelSize():
            self.show_markdown(self._text)

    def show_markdown(self, text: str) -> None:
        self._text, self._em = text, QFontInfo(self.font()).pixelSize()
        self._formulas, self._places = {}, {}
        self.clear()
        if text:
            # The opening lab has no instructions, so a launch does without this.
            from core.base.markdown import as_html

            self.setHtml(as_html(text, self._image_tag))
            self._align_formulas()
            self.moveCursor(QTextCursor.MoveOperation.Start)

    def prepare(self, text: str) -> Steps:
        """Set its formulas, which are remembered, so that showing it is quick."""
        if "$" in text:
            from core.base.markdown import formulas_in

            for formula in formulas_in(text):
                self._image_tag(formula)
                yield

    def _image_tag(self, formula: "Formula") -> str:
        """Qt can rest a picture on the font's descent, or centre it on the line, and no more. So
        a formula is padded until one of those puts its baseline on the text's."""
        ratio, metrics = self.devicePixelRatioF(), QFontMetrics(self.font())
        em = QFontInfo(self.font()).pixelSize()
        above, below, place = formula.ascent * em, metrics.descent(), Place.AlignBaseline
        if formula.descent * em > below + 1:
            middle = metrics.xHeight() / 4
            reach = max(above - middle, metrics.ascent() - middle, formula.descent * em + middle)
            above, below, place = reach + middle, round(reach - middle), Place.AlignMiddle
        png = formula.png(em * ratio, round(math.ceil(above) * ratio), round(below * ratio))
        name, image = f"formula{hash(png):x}", QImage.fromData(png)
        image.setDevicePixelRatio(ratio)
        self._formulas[name], self._places[name] = image, place
        return f'<img src="{name}">'

    def _align_formulas(self) -> None:
        """Qt's style sheets have no word for resting on the descent."""
        cursor, editing = QTextCursor(self.document()), QTextCursor(self.document())
        editing.beginEditBlock()
        while not (cursor := self.document().find("\ufffc", cursor)).isNull():
            style = cursor.charFormat().toImageFormat()
            style.setVerticalAlignment(self._places.get(style.name(), Place.AlignNormal))
            cursor.setCharFormat(style)
        editing.endEditBlock()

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
