"""The table of students by questions."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QTableView

from core.base import notation
from core.base.i18n import tr
from core.base.palette import ACCENT, TRACK
from core.grading.judging import Status
from core.grading.marking.gradebook import Cell, Gradebook, Row, points_text
from core.grading.marking.wording import verdict
from gui.base.theme import FREE, NOTICE, follow_font
from gui.controls.widgets import tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
# The name, the id and the total come before the questions, so that they stay in view.
LEADING = 3
_PENDING, _BY_HAND = ("?", NOTICE), ("✎", FREE)
_LOOKS = {
    Status.RIGHT: ("✓", "#dff2e3"),
    Status.WRONG: ("✗", "#fbe3e0"),
    Status.UNREADABLE: ("⊘", "#fbe3e0"),
    Status.BLANK: ("–", TRACK),
    Status.BY_HAND: ("·", "white"),
}


def legend() -> str:
    return tr("✓ correct   ✗ incorrect   ⊘ unreadable   – no answer   ? to mark   ✎ by hand   "
              "! see the note")  # fmt: skip


def _look(cell: Cell) -> tuple[str, str]:
    if cell.points is None:
        return _PENDING
    return _BY_HAND if cell.is_by_hand else _LOOKS[cell.judgement.status]


def _text(cell: Cell) -> str:
    is_blank = cell.judgement.status is Status.BLANK and not cell.is_by_hand
    points = "" if cell.points is None or is_blank else f" {points_text(cell.points)}"
    is_flagged = cell.is_outdated or (cell.likeness and cell.likeness.is_striking)
    return _look(cell)[0] + points + (" !" if is_flagged else "")


def _leading(row: Row) -> tuple[str, str, str]:
    student = notation.short(row.paper.student, 16) or tr("no id")
    return (
        notation.short(row.paper.author, 30) or notation.abridged(row.paper.file, 30),
        student + (f" ×{len(row.files)}" if row.others else ""),
        points_text(row.total) + (" + ?" if row.pending else ""),
    )


class _Model(QAbstractTableModel):
    rows: Sequence[Row] = ()
    headings: Sequence[str] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        is_heading = orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole
        return self.headings[section] if is_heading else None

    def data(self, index: Index, role: int = 0) -> object:
        row, column = self.rows[index.row()], index.column()
        if role == Role.TextAlignmentRole and column >= LEADING - 1:
            return Qt.AlignmentFlag.AlignCenter
        if column < LEADING:
            if role == Role.ToolTipRole:
                return tip(f"{row.paper.name}: {row.paper.file}")
            return _leading(row)[column] if role == Role.DisplayRole else None
        cell = row.cells[column - LEADING]
        if role == Role.BackgroundRole:
            return QColor(_look(cell)[1])
        if role in (Role.ToolTipRole, Role.AccessibleTextRole):
            return verdict(cell)
        return _text(cell) if role == Role.DisplayRole else None


class _Outlined(QStyledItemDelegate):
    """The current cell keeps its colour, and is framed even while the focus is elsewhere."""

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        is_current = option.state & QStyle.StateFlag.State_Selected
        option.state &= ~(QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus)
        super().paint(painter, option, index)
        if is_current:
            painter.save()
            painter.setPen(QPen(QColor(ACCENT), 2))
            painter.drawRect(option.rect.adjusted(1, 1, -1, -1))
            painter.restore()


class Grid(QTableView):
    moved = Signal()
    # A digit was typed, or Enter pressed.
    typed = Signal(str)
    # The width that the names need.
    _wanted = 0

    def __init__(self) -> None:
        super().__init__()
        self._model = _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Outlined(self))
        self.setAccessibleName(tr("Marks"))
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.horizontalHeader().setHighlightSections(False)
        self.selectionModel().currentChanged.connect(self.moved)
        follow_font(self, self._measure)

    @property
    def place(self) -> tuple[int, int]:
        """The student's row, and the question's position; on the name, the first question."""
        return self.currentIndex().row(), max(self.currentIndex().column() - LEADING, 0)

    def go_to(self, row: int, question: int) -> None:
        self.setCurrentIndex(self._model.index(row, question + LEADING))

    def show_book(self, book: Gradebook) -> None:
        headings = [tr("Name"), tr("Id"), f"{tr('Total')}\n/ {points_text(book.most)}"]
        headings += (
            f"{notation.short(q.id, 14)}\n/ {points_text(q.points)}" for q in book.questions
        )
        if (headings, len(book.rows)) == (self._model.headings, len(self._model.rows)):
            self._model.rows = book.rows
            self.viewport().update()
            return
        self._model.beginResetModel()
        self._model.rows, self._model.headings = book.rows, headings
        self._model.endResetModel()
        self._measure()

    def _measure(self) -> None:
        metrics = self.fontMetrics()
        self.verticalHeader().setDefaultSectionSize(metrics.height() + 7)
        leading = [_leading(row) for row in self._model.rows]
        for column, heading in enumerate(self._model.headings):
            texts = [one[column] for one in leading] if column < LEADING else []
            texts += [*heading.splitlines(), "10.5 + ?" if column < LEADING else "✎ 1.5 !"]
            self.setColumnWidth(column, max(map(metrics.horizontalAdvance, texts)) + 14)
        self._wanted = self.columnWidth(0)
        self.updateGeometries()

    def updateGeometries(self) -> None:
        """The names take what room is spare."""
        super().updateGeometries()
        if self._model.headings:
            others = self.horizontalHeader().length() - self.columnWidth(0)
            self.setColumnWidth(0, max(self._wanted, self.viewport().width() - others))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text().isdecimal() or event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.typed.emit(event.text().strip())
        else:
            super().keyPressEvent(event)
