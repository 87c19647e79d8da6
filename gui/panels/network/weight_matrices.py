"""One layer's W and b, as matrices of spinners. A large one scrolls, so it takes few widgets."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from itertools import product

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QScrollBar, QSizePolicy, QWidget

from core.base import notation
from core.base.i18n import N_
from core.base.palette import INK
from core.problems.network.weight_layout import weight_name
from core.settings.parameters import Number
from gui.base.theme import follow_font
from gui.controls.layouts import row
from gui.controls.spinner import Spinner
from gui.controls.widgets import label, set_property

MOST_ROWS, MOST_COLUMNS = 5, 3
WEIGHT = Number("", N_("Weights"), 0.0, step=0.1, help="")
# The room for a bracket, in pixels.
BRACKET = 5


@dataclass(frozen=True)
class Shown:
    values: Mapping[str, float]
    free: Container[str]
    editable: Container[str]
    # Whether each weight is a tick box, for free or fixed, in place of a number.
    is_choosing: bool


class Cell(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.name = ""
        self.spinner, self.box = Spinner(WEIGHT), QCheckBox()
        self.setLayout(row(self.spinner, self.box))
        follow_font(self.spinner, lambda: self.setFixedHeight(self.spinner.sizeHint().height()))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_weight(self, name: str, shown: Shown) -> None:
        spinner, symbol, value = self.spinner, notation.symbol(name), shown.values[name]
        if name != self.name:
            self.name, spinner.parameter = name, replace(WEIGHT, label=symbol)
            spinner.setAccessibleName(symbol)
            self.box.setText(symbol)
        is_editable = name in shown.editable
        spinner.show_value(value if is_editable else notation.significant(value, 4))
        spinner.setToolTip(f"{symbol} = {notation.number(value, 10)}")
        spinner.set_read_only(not is_editable)
        set_property(spinner, "free", name in shown.free)
        self.box.setChecked(name in shown.free)
        spinner.setVisible(not shown.is_choosing)
        self.box.setVisible(shown.is_choosing)


class Bracketed(QWidget):
    def __init__(self, rows: int, columns: int) -> None:
        super().__init__()
        grid = QGridLayout(self)
        grid.setContentsMargins(BRACKET, 2, BRACKET, 2)
        grid.setSpacing(1)
        self.cells = {place: Cell() for place in product(range(rows), range(columns))}
        for (i, j), cell in self.cells.items():
            grid.addWidget(cell, i, j)
            grid.setColumnStretch(j, 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QColor(INK))
            bottom = self.height() - 1
            for x, tip in ((1, BRACKET), (self.width() - 2, self.width() - 1 - BRACKET)):
                corners = (tip, 0), (x, 0), (x, bottom), (tip, bottom)
                painter.drawPolyline([QPoint(*corner) for corner in corners])


class LayerMatrices(QWidget):
    edited = Signal(str, float)
    freed = Signal(str, bool)

    def __init__(self, layer: int, neurons: int, sources: int, biased: bool) -> None:
        super().__init__()
        self._layer, self._size = layer, (neurons, sources)
        rows, columns = min(neurons, MOST_ROWS), min(sources, MOST_COLUMNS)
        self._weights, self._biases = Bracketed(rows, columns), Bracketed(rows, int(biased))
        self.down, self.across = QScrollBar(), QScrollBar(Qt.Orientation.Horizontal)
        self._part = label(role="note")
        raised, grid = notation.superscript(layer), QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(3)
        grid.setVerticalSpacing(0)
        title = row(None, label(f"W{raised}", "heading"), self._part, None)
        grid.addLayout(title, 0, 0)
        grid.addWidget(self._weights, 1, 0)
        grid.addWidget(self._biases, 1, 1)
        grid.addWidget(self.down, 1, 2)
        grid.addWidget(self.across, 2, 0)
        grid.setColumnStretch(0, 6 * columns + 1)
        self._biases.setVisible(biased)
        if biased:
            grid.addWidget(label(f"b{raised}", "heading"), 0, 1, Qt.AlignmentFlag.AlignCenter)
            grid.setColumnStretch(1, 7)
        for bar, count, page in ((self.down, neurons, rows), (self.across, sources, columns)):
            bar.setRange(0, count - page)
            bar.setPageStep(page)
            bar.setAccessibleName(f"W{raised}")
            bar.setVisible(count > page)
            bar.valueChanged.connect(self._scroll)
        self.cells = [*self._weights.cells.values(), *self._biases.cells.values()]
        for cell in self.cells:
            cell.spinner.edited.connect(lambda value, cell=cell: self.edited.emit(cell.name, value))
            cell.box.clicked.connect(lambda on, cell=cell: self.freed.emit(cell.name, on))

    def _scroll(self) -> None:
        # What is half typed belongs to the weight that is leaving.
        for cell in self.cells:
            cell.spinner.commit()
        self.show_weights(self._shown)

    def show_weights(self, shown: Shown) -> None:
        self._shown, top, left = shown, self.down.value() + 1, self.across.value() + 1
        for (i, j), cell in self._weights.cells.items():
            cell.show_weight(weight_name(self._layer, top + i, left + j), shown)
        for (i, _), cell in self._biases.cells.items():
            cell.show_weight(weight_name(self._layer, top + i), shown)
        text = "×".join(map(str, self._size))
        if self.down.maximum() or self.across.maximum():
            ends = (top, self.down.pageStep()), (left, self.across.pageStep())
            spans = (f"{first}–{first + n - 1}" if n > 1 else str(first) for first, n in ends)
            text += f" [{', '.join(spans)}]"
        self._part.setText(text)
