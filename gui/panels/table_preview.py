"""The first rows of a table, under two rows of boxes that make a column an input or a target."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QShortcut
from PySide6.QtWidgets import QLineEdit, QTableWidget, QTableWidgetItem

from core.base.i18n import tr
from core.base.palette import INK
from core.datasets.dataset import Dataset
from core.settings.toml_section import MAX_TEXT
from core.tables import Table
from gui.base.theme import SELECTED, follow_font, interface_zoom
from gui.controls.widgets import tip

# A series' time is used, but has no box.
INPUT, TARGET, TIME = range(3)
# Wider tables show fewer rows.
MOST_CELLS, MOST_ROWS = 2500, 100
_TARGET_TINT, _UNUSED = "#fdeedd", "#9aa4ad"


class TablePreview(QTableWidget):
    # A column, INPUT or TARGET, and whether it was ticked.
    role_changed = Signal(int, int, bool)
    # A column, and the name that was typed for it.
    renamed = Signal(int, str)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("The table, and its inputs and targets"))
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setShowGrid(False)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setDefaultAlignment(
            Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
        )
        self.verticalHeader().setMinimumSectionSize(10)
        follow_font(self, self._measure)
        self._table: Table | None = None
        self._roles: list[int | None] = []
        self.itemChanged.connect(self._announce)
        self._is_editable, self._renaming = False, -1
        self.name_box = QLineEdit(self.horizontalHeader().viewport(), maxLength=MAX_TEXT)
        self.name_box.setAccessibleName(tr("The column's name"))
        self.name_box.hide()
        self.name_box.editingFinished.connect(self._finish_renaming)
        self.horizontalHeader().sectionClicked.connect(self.rename)
        for key, widget, action in (
            (Qt.Key.Key_F2, self, lambda: self.rename(self.currentColumn())),
            (Qt.Key.Key_Escape, self.name_box, self._stop_renaming),
        ):
            QShortcut(key, widget, action, context=Qt.ShortcutContext.WidgetShortcut)

    def rename(self, place: int) -> None:
        """Open a box over its heading."""
        if self._is_editable and self._table and place >= 0:
            header, self._renaming = self.horizontalHeader(), place
            width = max(70, header.sectionSize(place))
            self.name_box.setGeometry(
                header.sectionViewportPosition(place), 0, width, header.height()
            )
            self.name_box.setText(self._table.columns[place].title)
            self.name_box.selectAll()
            self.name_box.show()
            self.name_box.setFocus()

    def _stop_renaming(self) -> None:
        self._renaming = -1
        if self.name_box.hasFocus():
            self.setFocus()
        self.name_box.hide()

    def _finish_renaming(self) -> None:
        place, name = self._renaming, self.name_box.text()
        self._stop_renaming()
        if self._table and place >= 0 and name != self._table.columns[place].title:
            self.renamed.emit(place, name)

    def _announce(self, item: QTableWidgetItem) -> None:
        self.role_changed.emit(
            item.column(), item.row(), item.checkState() == Qt.CheckState.Checked
        )

    def show_dataset(self, dataset: Dataset, editable: bool) -> None:
        self._is_editable = editable
        with QSignalBlocker(self):
            if dataset.table is not self._table:
                self._fill(dataset.table)
            roles = dict.fromkeys(dataset.chosen_inputs, INPUT) | dict.fromkeys(
                dataset.chosen_targets, TARGET
            )
            roles |= dict.fromkeys(dataset.series.time_columns if dataset.series else (), TIME)
            for place, column in enumerate(dataset.table.columns):
                self._mark(place, roles.get(column), editable)
        self.viewport().update()

    def _fill(self, table: Table) -> None:
        self._stop_renaming()
        self._table, count = table, len(table.columns)
        self._roles = [-1] * count
        rows = min(table.rows, MOST_ROWS, max(3, MOST_CELLS // count))
        self.clear()
        self.setColumnCount(count)
        self.setRowCount(2 + rows)
        self.setVerticalHeaderLabels([tr("Input"), tr("Target"), *map(str, range(1, rows + 1))])
        for place, column in enumerate(table.columns):
            texts = ["", "", *(column.text(row)[:60] or "–" for row in range(rows))]
            heading = QTableWidgetItem(column.title[:60])
            hint = tr("Click to rename it.")
            heading.setToolTip(tip(f"{column.title[:200]}: {column.description}. {hint}"))
            self.setHorizontalHeaderItem(place, heading)
            for row, text in enumerate(texts):
                self.setItem(row, place, QTableWidgetItem(text))
        self._measure()

    def _measure(self) -> None:
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 3)
        measure, zoom = self.fontMetrics().horizontalAdvance, interface_zoom()
        for place in range(self.columnCount()):
            cells = self.horizontalHeaderItem(place), *(self.item(row, place) for row in range(12))
            widest = max([30, *(measure(cell.text()) for cell in cells if cell)])
            self.setColumnWidth(place, min(round(200 * zoom), 18 + widest))

    def _mark(self, place: int, role: int | None, editable: bool) -> None:
        cells = [item for row in range(self.rowCount()) if (item := self.item(row, place))]
        for row, box in enumerate(cells[:2]):
            box.setCheckState(Qt.CheckState.Checked if role == row else Qt.CheckState.Unchecked)
            flags = Qt.ItemFlag.ItemIsUserCheckable | Qt.ItemFlag.ItemIsSelectable
            box.setFlags(flags | Qt.ItemFlag.ItemIsEnabled if editable else flags)
        if role != self._roles[place]:
            self._roles[place] = role
            tint = {INPUT: SELECTED, TARGET: _TARGET_TINT}.get(
                -1 if role is None else role, "white"
            )
            for row, cell in enumerate(cells):
                cell.setForeground(QColor(_UNUSED if role is None else INK))
                cell.setBackground(QColor(tint if row < 2 or role == TARGET else "white"))
