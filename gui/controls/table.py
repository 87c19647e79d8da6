"""A read-only table of text."""

from collections.abc import Sequence

from PySide6.QtCore import QLocale, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QIcon, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QTableWidget, QTableWidgetItem

from core.base.palette import WARNING
from core.tables.csvfile import for_pasting
from gui.controls.widgets import tip


class Table(QTableWidget):
    """Ctrl+C copies all of it, ready to paste into a spreadsheet."""

    row_chosen = Signal(int)

    def __init__(self, name: str, most_rows: int = 7, yielding: Sequence[int] = ()) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.headings: Sequence[str] = ()
        self.rows: Sequence[Sequence[str]] = ()
        self._most_rows, self._yielding = most_rows, yielding
        self._wanted: list[int] = []
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setIconSize(QSize(28, 12))
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(10)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 3)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setStretchLastSection(True)
        header.setMinimumSectionSize(20)
        header.setHighlightSections(False)
        self.currentCellChanged.connect(self._announce)

    def _announce(self, row: int) -> None:
        if row >= 0:
            self.row_chosen.emit(row)

    def show_rows(
        self,
        headings: Sequence[str],
        rows: Sequence[Sequence[str]],
        icons: Sequence[QIcon] = (),
        alarming: Sequence[bool] = (),
        steady: bool = False,
    ) -> None:
        """While `steady`, columns only grow, so that changing numbers do not shake them."""
        reshaped = headings != self.headings or len(rows) != len(self.rows)
        self.headings, self.rows = headings, rows
        if reshaped:
            with QSignalBlocker(self):
                self.clearContents()
                self.setColumnCount(len(headings))
                self.setRowCount(len(rows))
            self.setHorizontalHeaderLabels(headings)
            self.updateGeometry()
        for r, cells in enumerate(rows):
            for c, text in enumerate(cells):
                item = self._cell(r, c)
                if item.text() != text:
                    item.setText(text)
                    # Whatever may be cut short can be read by pointing at it.
                    may_be_cut = c in (*(k % len(cells) for k in self._yielding), len(cells) - 1)
                    item.setToolTip(tip(text) if text and (may_be_cut or len(text) > 20) else "")
            if icons:
                self._cell(r, 0).setIcon(icons[r])
            colour = QBrush(QColor(WARNING)) if alarming and alarming[r] else QBrush()
            self._cell(r, len(cells) - 1).setForeground(colour)
        measure = self.fontMetrics().horizontalAdvance
        wanted = [
            max([measure(heading), *(measure(cells[c]) for cells in rows[:100])]) + 12
            for c, heading in enumerate(headings)
        ]
        if icons:
            wanted[0] += 34
        if steady and not reshaped:
            wanted = list(map(max, wanted, self._wanted))
        self._wanted = wanted
        self._share_width()

    def _share_width(self) -> None:
        """Where room is short, the columns that yield give way, in turn."""
        widths = list(self._wanted)
        for column in self._yielding if widths else ():
            excess = sum(widths) - self.viewport().width()
            widths[column] -= max(0, min(excess, widths[column] - 110))
        for column, width in enumerate(widths[:-1]):
            self.setColumnWidth(column, width)
        if widths:
            self.setColumnWidth(len(widths) - 1, 60)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _cell(self, row: int, column: int) -> QTableWidgetItem:
        if (item := self.item(row, column)) is None:
            self.setItem(row, column, item := QTableWidgetItem())
        return item

    def mark_row(self, row: int | None) -> None:
        with QSignalBlocker(self):
            self.setCurrentCell(-1 if row is None else row, 0)

    def sizeHint(self) -> QSize:
        rows = min(max(len(self.rows), 3), self._most_rows)
        body = rows * self.verticalHeader().defaultSectionSize()
        return QSize(400, self.horizontalHeader().sizeHint().height() + body + 4)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            rows = [self.headings, *self.rows] if self.headings else []
            QApplication.clipboard().setText(for_pasting(rows, QLocale().decimalPoint()))
        else:
            super().keyPressEvent(event)
