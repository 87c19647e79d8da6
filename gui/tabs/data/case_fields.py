"""A field for each of a network's inputs."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import QDate, QLocale, Qt, Signal
from PySide6.QtWidgets import (
    QCalendarWidget,
    QFrame,
    QGridLayout,
    QLineEdit,
    QMenu,
    QScrollArea,
    QWidget,
    QWidgetAction,
)

from core.base.i18n import language, tr
from core.base.notation import abridged, in_words
from core.problems.network.typed_case import Field
from gui.controls.layouts import column, discard, holding, row
from gui.controls.widgets import ElidedLabel, Picker, label, set_property, tool_button

# More would take a noticeable time to build. Searching finds the rest.
MOST_SHOWN = 250


class CaseFields(QScrollArea):
    # An input's name, and its text.
    edited = Signal(str, str)

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.editors: dict[int, QLineEdit | Picker] = {}
        self.marks: dict[int, ElidedLabel] = {}

    def show_fields(self, fields: Sequence[Field], typed: Mapping[str, str], sought: str) -> None:
        """Those whose names hold what is sought."""
        grid = QGridLayout()
        grid.setContentsMargins(4, 2, 4, 2)
        grid.setVerticalSpacing(2)
        for k, (heading, share) in enumerate(
            ((tr("Input"), 8), (tr("Value"), 5), (tr("Training range"), 7), ("", 5))
        ):
            grid.addWidget(ElidedLabel(heading, role="note"), 0, k)
            grid.setColumnStretch(k, share)
        sought = sought.strip().casefold()
        found = [k for k, field in enumerate(fields) if sought in in_words(field.name).casefold()]
        self.editors, self.marks = {}, {}
        for line, place in enumerate(found[:MOST_SHOWN], 1):
            field = fields[place]
            span = (
                tr("{low} to {high}", low=field.span[0], high=field.span[1]) if field.span else ""
            )
            self.marks[place] = ElidedLabel()
            name = ElidedLabel(abridged(field.name, 200))
            name.elision = Qt.TextElideMode.ElideMiddle
            grid.addWidget(name, line, 0)
            grid.addWidget(self._editor(place, field, field.text(typed)), line, 1)
            grid.addWidget(ElidedLabel(span, role="note"), line, 2)
            grid.addWidget(self.marks[place], line, 3)
        rest = label(
            tr("Search by name for the other inputs.") if len(found) > MOST_SHOWN else "", "note"
        )
        if old := self.takeWidget():
            old.setParent(self)
            discard(old)
        self.setWidget(content := holding(column(grid, rest, None)))
        content.setAutoFillBackground(False)
        self.viewport().setAutoFillBackground(False)

    def _editor(self, place: int, field: Field, text: str) -> QWidget:
        name, say = in_words(field.name), partial(self.edited.emit, field.name)
        if field.labels:
            options = [*((one, abridged(one, 60)) for one in field.labels), ("", tr("(blank)"))]
            picker = self.editors[place] = Picker(name, options)
            picker.show_value(text)
            picker.activated.connect(lambda index: say(options[index][0]))
            return picker
        line = self.editors[place] = QLineEdit(text, placeholderText=tr("(blank)"))
        line.setAccessibleName(name)
        line.setCursorPosition(0)
        line.textChanged.connect(say)
        if field.day is None:
            return line
        button = tool_button("open", tr("Choose a date"))
        button.setMenu(menu := QMenu(button))
        day = QDate(field.day.year, field.day.month, field.day.day)
        menu.aboutToShow.connect(partial(_add_calendar, menu, line, day))
        return holding(row(line, button, spacing=0))

    def show_marks(self, marks: Mapping[int, tuple[str, bool]]) -> None:
        for place, mark in self.marks.items():
            text, is_warning = marks.get(place, ("", False))
            mark.setText(("⚠ " if is_warning else "") + text)
            if text:
                set_property(mark, "role", "warning" if is_warning else "note")


def _add_calendar(menu: QMenu, line: QLineEdit, day: QDate) -> None:
    def take(chosen: QDate) -> None:
        line.setText(chosen.toString("yyyy-MM-dd"))
        menu.close()

    if menu.isEmpty():
        calendar, action = QCalendarWidget(selectedDate=day), QWidgetAction(menu)
        calendar.setLocale(QLocale(language()))
        calendar.clicked.connect(take)
        calendar.activated.connect(take)
        action.setDefaultWidget(calendar)
        menu.addAction(action)
