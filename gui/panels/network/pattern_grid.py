"""Typed patterns, a row each, with an empty row at the end for the next."""

from collections.abc import Sequence

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtCore import QPersistentModelIndex as KeptIndex
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemDelegate, QApplication, QHeaderView, QTableView, QWidget

from core.base import notation
from core.base.i18n import tr
from gui.base.theme import BACKDROP, follow_font
from gui.controls.copying import copy_for_spreadsheet

Index = QModelIndex | KeptIndex
Role = Qt.ItemDataRole
_TOP = QModelIndex()
# The sidebar's room for columns, in line heights. Past that it scrolls sideways.
ROOM = 13
ROWS_SHOWN = 7


def _symbols(letter: str, count: int) -> list[str]:
    return [notation.component(letter, k, count) for k in range(count)]


class PatternModel(QAbstractTableModel):
    # A row, a column, and what was typed there.
    typed = Signal(int, int, str)

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.rows: Sequence[Sequence[float]] = []
        self.headings: list[str] = []
        self._inputs, self.is_editable = 0, True

    def show_rows(self, rows: Sequence[Sequence[float]], inputs: int) -> None:
        """Rows come and go without a reset, which would lose the cell that the user is in."""
        headings = _symbols("p", inputs) + _symbols("t", len(rows[0]) - inputs)
        before, after = len(self.rows), len(rows)
        if headings != self.headings:
            self.beginResetModel()
            self.rows, self.headings, self._inputs = rows, headings, inputs
            self.endResetModel()
        elif after > before:
            self.beginInsertRows(_TOP, before + 1, after)
            self.rows = rows
            self.endInsertRows()
        elif after < before:
            self.beginRemoveRows(_TOP, after + 1, before)
            self.rows = rows
            self.endRemoveRows()
        self.rows = rows
        self.dataChanged.emit(self.index(0, 0), self.index(after, len(headings) - 1))
        self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, after)

    def rowCount(self, parent: Index = _TOP) -> int:
        return len(self.rows) + 1

    def columnCount(self, parent: Index = _TOP) -> int:
        return len(self.headings)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if self.is_editable else flags

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> str | None:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return self.headings[section]
        return str(section + 1) if section < len(self.rows) else "+"

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        if role in (Role.DisplayRole, Role.EditRole):
            if index.row() == len(self.rows):
                return ""
            value = self.rows[index.row()][index.column()]
            return notation.number(value, 5 if role == Role.DisplayRole else 12)
        if role == Role.BackgroundRole and index.column() >= self._inputs:
            return QColor(BACKDROP)
        return Qt.AlignmentFlag.AlignCenter if role == Role.TextAlignmentRole else None

    def setData(self, index: Index, value: str, role: int = Role.EditRole) -> bool:
        if value.strip() and value != self.data(index, Role.EditRole):
            self.typed.emit(index.row(), index.column(), value)
        return True


class PatternGrid(QTableView):
    """Ctrl+V pastes from the current cell on, Ctrl+C copies it all, and Delete removes rows."""

    pasted = Signal(int, int, str)
    removal_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.patterns = PatternModel(self)
        self.setModel(self.patterns)
        self.setAccessibleName(tr("Patterns"))
        self.setWordWrap(False)
        follow_font(self, self._measure)

    def _measure(self) -> None:
        height = self.fontMetrics().height()
        across, down = self.horizontalHeader(), self.verticalHeader()
        down.setMinimumSectionSize(10)
        down.setDefaultSectionSize(height + 4)
        down.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        across.setMinimumSectionSize(20)
        self.setFixedHeight((ROWS_SHOWN + 1) * (height + 4) + 4)

    def show_rows(self, rows: Sequence[Sequence[float]], inputs: int) -> None:
        self.patterns.show_rows(rows, inputs)
        across, modes = self.horizontalHeader(), QHeaderView.ResizeMode
        texts = {self.patterns.headings[inputs - 1]}
        texts |= {notation.number(value) for row in rows[:20] for value in row[:50]}
        width = max(map(self.fontMetrics().horizontalAdvance, texts)) + 12
        fits = len(rows[0]) * width <= ROOM * self.fontMetrics().height()
        across.setSectionResizeMode(modes.Stretch if fits else modes.Fixed)
        for column in range(0 if fits else len(rows[0])):
            across.resizeSection(column, width)

    @property
    def chosen_rows(self) -> set[int]:
        return {cell.row() for cell in self.selectedIndexes()} - {len(self.patterns.rows)}

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, hint)
        # After Enter, or the next number typed would replace this one.
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache:
            following = self.moveCursor(self.CursorAction.MoveNext, Qt.KeyboardModifier.NoModifier)
            self.setCurrentIndex(following)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys, at = QKeySequence.StandardKey, self.currentIndex()
        if event.matches(keys.Paste):
            self.pasted.emit(max(at.row(), 0), max(at.column(), 0), QApplication.clipboard().text())
        elif event.matches(keys.Copy):
            rows = ([notation.number(value, 15) for value in row] for row in self.patterns.rows)
            copy_for_spreadsheet([self.patterns.headings, *rows])
        elif event.matches(keys.Delete):
            self.removal_requested.emit()
        else:
            super().keyPressEvent(event)
