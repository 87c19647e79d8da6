"""The strips above a table that ask about a guess or warn of a result, each with its answers."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from core.base.i18n import tr
from core.tables import Note, Table
from core.tables.notes import Level, by_level
from gui.controls.layouts import column, discard, row
from gui.controls.menus import literal
from gui.controls.widgets import label, tool_button

# The others take their turn.
MOST_SHOWN = 3


def notice(text: str, *buttons: QWidget) -> QFrame:
    strip, line = QFrame(), row(label(text, wrap=True), *buttons, spacing=6)
    line.setContentsMargins(10, 3, 6, 3)
    line.setStretch(0, 1)
    strip.setProperty("notice", True)
    strip.setLayout(line)
    return strip


class NoteStrips(QWidget):
    answered = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._column = column(spacing=0)
        self.setLayout(self._column)
        self.strips: list[QFrame] = []
        self._table: Table | None = None
        self._of_data: Sequence[Note] = ()
        self._of_result: Sequence[Note] = ()
        self._closed: set[str] = set()
        self._is_editable = True
        self._shown: object = None
        self.hide()

    def show_data(self, table: Table | None, notes: Sequence[Note], is_editable: bool) -> None:
        """What was said of the last result stays until the next, so that the plots do not jump."""
        if table is not self._table:
            self._table, self._of_result, self._closed = table, (), set()
        self._of_data, self._is_editable = notes, is_editable
        self._refresh()

    def show_result(self, notes: Sequence[Note]) -> None:
        self._of_result = notes
        self._refresh()

    def _close(self, note: Note) -> None:
        self._closed.add(note())
        self._refresh()

    def _refresh(self) -> None:
        # Questions first: a wrong guess may be the very cause of a warning.
        notes = sorted(
            (
                note
                for note in by_level([*self._of_result, *self._of_data])
                if note.level != Level.REMARK and note() not in self._closed
            ),
            key=lambda note: note.level != Level.QUESTION,
        )
        if len(notes) > MOST_SHOWN:
            notes = [*notes[: MOST_SHOWN - 1], by_level(notes[MOST_SHOWN - 1 :])[0]]
        state = [(note(), [one.keys for one in note.answers]) for note in notes], self._is_editable
        if state == self._shown:
            return
        self._shown = state
        while self.strips:
            discard(self.strips.pop())
        for note in notes:
            sign = "⚠ " if note.level == Level.WARNING else ""
            self.strips.append(notice(sign + note(), *self._buttons(note)))
            self._column.addWidget(self.strips[-1])
        self.setVisible(bool(notes))

    def _buttons(self, note: Note) -> list[QWidget]:
        buttons: list[QWidget] = []
        for answer in note.answers if self._is_editable else ():
            title = literal(answer.title())
            button = QPushButton(f"✓ {title}" if answer.is_current else title)
            button.clicked.connect(lambda _=False, answer=answer: self.answered.emit(answer))
            buttons.append(button)
        if note.level == Level.WARNING or not buttons:
            close = partial(self._close, note)
            buttons.append(tool_button("remove", tr("Close this notice"), close))
        return buttons
