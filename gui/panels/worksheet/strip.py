"""A button for each page of the worksheet, which shows how its question stands."""

from collections.abc import Sequence
from enum import Enum
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QSizePolicy, QWidget

from core.base.palette import ACCENT, BAR, INK, MUTED, RIGHT, RULE, WARNING
from gui.controls.icons import icon
from gui.controls.layouts import discard

PER_ROW, MOST_ROWS = 10, 2


class Standing(Enum):
    """Its fill, edge and ink. They differ in lightness too, for those who cannot tell hues."""

    OPEN = "white", RULE, MUTED
    ANSWERED = BAR, BAR, INK
    RIGHT = RIGHT, RIGHT, "white"
    WRONG = "#fdecea", WARNING, WARNING


class Mark(NamedTuple):
    page: int
    # A number, or else the name of an icon.
    face: str
    name: str
    standing: Standing = Standing.OPEN


class Chip(QAbstractButton):
    def __init__(self, mark: Mark) -> None:
        super().__init__()
        self.mark, self.is_current = mark, False
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(20, self.fontMetrics().height() + 12)

    def show_mark(self, mark: Mark, is_current: bool) -> None:
        self.setToolTip(mark.name)
        self.setAccessibleName(mark.name)
        if (mark, is_current) != (self.mark, self.is_current):
            self.mark, self.is_current = mark, is_current
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        fill, edge, ink = self.mark.standing.value
        face, font = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -5.5), self.font()
        font.setBold(self.is_current)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(INK if self.hasFocus() else edge), 1))
            painter.setBrush(QColor(fill))
            painter.drawRoundedRect(face, 4, 4)
            if self.is_current:
                painter.fillRect(QRectF(1, self.height() - 3, self.width() - 2, 3), QColor(ACCENT))
            if self.mark.face.isdigit():
                painter.setFont(font)
                painter.setPen(QColor(ink))
                painter.drawText(face, Qt.AlignmentFlag.AlignCenter, self.mark.face)
            else:
                icon(self.mark.face, ink).paint(painter, face.toRect().adjusted(3, 3, -3, -3))


class Strip(QWidget):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.chips: dict[int, Chip] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(2)
        for place in range(PER_ROW):
            self._grid.setColumnStretch(place, 1)

    def show_marks(self, marks: Sequence[Mark], current: int) -> None:
        """Of a long lab, only the rows around the current page."""
        pages, most = [mark.page for mark in marks], PER_ROW * MOST_ROWS
        first = max(0, min(pages.index(current) - PER_ROW, len(marks) - most))
        marks = marks[first : first + most]
        if list(self.chips) != [mark.page for mark in marks]:
            while self.chips:
                discard(self.chips.popitem()[1])
            for place, mark in enumerate(marks):
                chip = self.chips[mark.page] = Chip(mark)
                chip.clicked.connect(partial(self._choose, mark.page))
                self._grid.addWidget(chip, *divmod(place, PER_ROW))
        for mark in marks:
            self.chips[mark.page].show_mark(mark, mark.page == current)

    def _choose(self, page: int, _checked: bool = False) -> None:
        self.chosen.emit(page)
