"""Where a table comes from, for a network or a recording."""

import html
from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from core.base.i18n import tr
from core.datasets import source
from core.datasets.builtin import EXAMPLES
from core.tables import READING, SHEET, Note, Table
from core.tables.notes import Answer
from gui.controls.forms import Form
from gui.controls.layouts import column, holding, row
from gui.controls.widgets import ElidedLabel, Fold, Picker, label, show_message
from gui.panels.table_opener import TableOpener

MOST_NOTES = 8


class SourcePanel(QWidget):
    """Open or paste a table, and say how it is to be read."""

    # Lab-file keys that name another table; and changes to how this one is read.
    chosen = Signal(object)
    reread = Signal(object)
    # An answer to one of its notes, where that is no change to the reading.
    answered = Signal(object)

    def __init__(self, opener: TableOpener, with_examples: bool) -> None:
        super().__init__()
        self.open, self.paste = QPushButton(tr("Open…")), QPushButton(tr("Paste"))
        self.open.clicked.connect(lambda: self._offer(opener.from_file()))
        self.paste.clicked.connect(lambda: self._offer(opener.from_clipboard()))
        buttons = row(self.open, self.paste)
        if with_examples:
            self.examples = QMenu(self)
            for key, example in EXAMPLES.items():
                self.examples.addAction(
                    tr(example.title), partial(self._offer, {"example": key} | example.keys)
                )
            button = QPushButton(tr("Examples"))
            button.setMenu(self.examples)
            buttons.addWidget(button)
        self.name, self.remarks = ElidedLabel(role="heading"), label(role="note", wrap=True)
        self.remarks.setTextFormat(Qt.TextFormat.RichText)
        self.remarks.setTextInteractionFlags(
            Qt.TextInteractionFlag.LinksAccessibleByMouse
            | Qt.TextInteractionFlag.LinksAccessibleByKeyboard
        )
        self.remarks.linkActivated.connect(lambda link: self.take_answer(self._answers[int(link)]))
        self._answers: list[Answer] = []
        self.form = Form(READING)
        self.form.edited.connect(lambda key, value: self.reread.emit({key: value}))
        self.sheet = Picker(tr("Sheet"))
        self.sheet.activated.connect(lambda: self.reread.emit({SHEET: self.sheet.currentData()}))
        self._options = holding(column(self.form, self.sheet, spacing=2))
        self.reading = Fold(tr("How it is read"), self._options)
        self.setLayout(column(buttons, self.name, self.remarks, self.reading, spacing=2))
        opener.busy_changed.connect(self._show_busy)
        self._name = ""

    def _offer(self, keys: dict[str, Any] | None) -> None:
        if keys:
            self.chosen.emit(keys)

    def take_answer(self, answer: Answer) -> None:
        if set(answer.keys) <= set(source.OPTIONS):
            self.reread.emit(dict(answer.keys))
        else:
            self.answered.emit(answer)

    def _with_links(self, note: Note) -> str:
        parts = [html.escape(note(), quote=False)]
        for answer in note.answers:
            if not answer.is_current:
                parts.append(f'<a href="{len(self._answers)}">{html.escape(answer.title())}</a>')
                self._answers.append(answer)
        return " ".join(parts)

    def _show_busy(self, busy: bool) -> None:
        self.name.setText(tr("Reading…") if busy else self._name)

    def show_table(
        self, keys: dict[str, Any], table: Table, notes: Sequence[Note], *description: str
    ) -> None:
        self._name = source.source_name(keys)
        self.name.setText(self._name)
        self._answers = []
        lines = [*map(html.escape, description), *map(self._with_links, notes[:MOST_NOTES])]
        show_message(self.remarks, "<br>".join(lines))
        self.reading.setVisible("example" not in keys)
        self.form.show_settings(
            {one.key: table.reading.get(one.key, one.default) for one in READING},
            offered=[one for one in READING if not (table.sheets and one.key == "separator")],
        )
        self.sheet.set_options((name, name) for name in table.sheets)
        self.sheet.show_value(table.reading.get(SHEET))
        self.sheet.setVisible(len(table.sheets) > 1)
