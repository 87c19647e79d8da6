"""A read-only table of text."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QIcon, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QTableWidget, QTableWidgetItem

from core.base.i18n import tr
from core.base.palette import WARNING
from gui.base.theme import follow_font, interface_zoom, size_icon
from gui.controls.copying import add_copy_actions, copy_for_spreadsheet
from gui.controls.widgets import tip, tool_button


class Table(QTableWidget):
    """The button in its corner, or a right click, copies all of it. Ctrl+C is for a spreadsheet."""

    row_chosen = Signal(int)

    def __init__(self, name: str, most_rows: int = 7, yielding: Sequence[int] = ()) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.headings: Sequence[str] = ()
        self.rows: Sequence[Sequence[str]] = ()
        self._most_rows, self._yielding = most_rows, yielding
        # The headings of columns that are hidden, in turn, where room is short. They are copied.
        self.spare: Sequence[str] = ()
        self._wanted: list[int] = []
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        size_icon(self)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(10)
        self._has_icons = False
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setStretchLastSection(True)
        header.setMinimumSectionSize(20)
        header.setHighlightSections(False)
        self.currentCellChanged.connect(self._announce)
        self.horizontalScrollBar().rangeChanged.connect(self.updateGeometry)
        self.copier = tool_button("copy", tr("Copy this table"))
        self.copier.setParent(self)
        # In a narrow table it lies over a heading.
        self.copier.setStyleSheet("QToolButton:!hover { background: white; border: 0; }")
        self.copier.setMenu(menu := QMenu(self.copier))
        add_copy_actions(menu, lambda: [self.headings, *self.rows])
        self.addActions(menu.actions())
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        follow_font(self, self._follow_font)

    def _follow_font(self) -> None:
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 3)
        self._measure(only_growing=False)
        self.updateGeometry()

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
            self.copier.raise_()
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
        self._has_icons = bool(icons)
        self._measure(only_growing=steady and not reshaped)

    def _measure(self, only_growing: bool) -> None:
        measure, headings, rows = self.fontMetrics().horizontalAdvance, self.headings, self.rows
        wanted = [
            max([measure(heading), *(measure(cells[c]) for cells in rows[:100])]) + 12
            for c, heading in enumerate(headings)
        ]
        if self._has_icons:
            wanted[0] += round(34 * interface_zoom())
        if only_growing:
            wanted = list(map(max, wanted, self._wanted))
        self._wanted = wanted
        self._share_width()

    def _share_width(self) -> None:
        """Where room is short, the columns that yield give way, in turn."""
        widths, least = list(self._wanted), round(110 * interface_zoom())
        if len(widths) != len(self.headings):
            # It was resized while taking other columns, which are yet to be measured.
            return
        hidden = self._hide_spare(least)
        widths = [width * (column not in hidden) for column, width in enumerate(widths)]
        if self.spare and widths:
            # The last is a sentence, which is cut short before the names are.
            widths[-1] = min(widths[-1], least)
        for column in self._yielding if widths else ():
            excess = sum(widths) - self.viewport().width()
            widths[column] -= max(0, min(excess, widths[column] - least))
        if sum(widths[:-1]) > self.viewport().width() - least // 2 and widths:
            # It has to scroll anyway, so the names may as well be readable.
            widths[0] = max(widths[0], min(self._wanted[0], 2 * least))
        for column, width in enumerate(widths[:-1]):
            self.setColumnWidth(column, width)
        if widths:
            self.setColumnWidth(len(widths) - 1, 60)

    def _hide_spare(self, least: int) -> list[int]:
        """Pointing at a row's name tells what is hidden of it."""
        headings, widths, hidden = self.headings, self._wanted, list[int]()
        excess = sum(widths[:-1]) + least - self.viewport().width()
        for column in (headings.index(one) for one in self.spare if one in headings):
            if excess > 0:
                hidden.append(column)
                excess -= widths[column]
        for column in range(len(headings)):
            self.setColumnHidden(column, column in hidden)
        for r, cells in enumerate(self.rows if self.spare else ()):
            lines = [f"{headings[c]}: {cells[c]}" for c in sorted(hidden) if cells[c]]
            self._cell(r, 0).setToolTip(tip(" · ".join([cells[0], *lines])))
        return hidden

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        side, edge = self.horizontalHeader().sizeHint().height(), self.viewport().geometry().right()
        self.copier.setGeometry(edge - side - 5, self.frameWidth(), side + 6, side)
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
        bar = self.horizontalScrollBar()
        body += bar.sizeHint().height() * (bar.maximum() > 0 and len(self.rows) >= rows)
        return QSize(400, self.horizontalHeader().sizeHint().height() + body + 4)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            copy_for_spreadsheet([self.headings, *self.rows])
        else:
            super().keyPressEvent(event)
