"""The strip above the tabs that says when a lab's table is missing or has changed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from core.base.errors import InputError
from core.base.i18n import tr
from core.datasets.source import TableFault
from core.lab.model import Lab, SetAside
from core.lab.table_changes import change_notices, relocated
from core.tables import AmbiguousTable
from gui.base import dialogs
from gui.base.background_job import BackgroundJob
from gui.base.preferences import Preferences
from gui.controls.layouts import column, discard
from gui.controls.widgets import tool_button
from gui.lab.document import Document
from gui.panels.table_notes import notice
from gui.panels.table_opener import choose_table, settle_ambiguity

# Of missing tables. The others take their turn.
MOST_SHOWN = 3


class TableNotices(QWidget):
    # An experiment that has its table back, by position.
    located = Signal(int)

    def __init__(self, document: Document, preferences: Preferences, job: BackgroundJob) -> None:
        super().__init__()
        self._document, self._preferences, self._job = document, preferences, job
        self._strips: list[QFrame] = []
        self._shown: object = None
        self._dismissed: tuple[str, ...] = ()
        self._column = column(spacing=0)
        self.setLayout(self._column)
        document.replaced.connect(partial(self._dismiss, False))
        document.changed.connect(self.refresh)
        self.refresh()

    def _dismiss(self, is_read: bool = True) -> None:
        self._dismissed = self._document.lab.changed_tables if is_read else ()
        self.refresh()

    def refresh(self) -> None:
        lab = self._document.lab
        changes = change_notices(lab) if lab.changed_tables != self._dismissed else []
        state = lab.set_aside, changes, bool(lab.experiments), tr("Locate it…")
        if state == self._shown:
            return
        self._shown = state
        while self._strips:
            discard(self._strips.pop())
        for waiting in list({one.table: one for one in lab.set_aside}.values())[:MOST_SHOWN]:
            self._add(waiting.reason, *self._remedies(waiting))
        if changes:
            close = tool_button("remove", tr("Close this notice"), self._dismiss)
            self._add(" ".join(changes[:MOST_SHOWN]), close)
        self.setVisible(bool(self._strips))

    def _add(self, text: str, *buttons: QWidget) -> None:
        strip = notice(text, *buttons)
        self._strips.append(strip)
        self._column.addWidget(strip)

    def _remedies(self, waiting: SetAside) -> list[QPushButton]:
        table = waiting.table
        actions: dict[str, Callable[[], None]] = {tr("Locate it…"): partial(self._locate, table)}
        if waiting.share:
            actions[tr("Read it from there")] = partial(self._read, table, Path(table), {})
        # A lab file needs at least one.
        if self._document.lab.experiments:
            actions[tr("Remove its experiment")] = partial(self._remove, table)
        buttons = list(map(QPushButton, actions))
        for button, action in zip(buttons, actions.values(), strict=True):
            button.clicked.connect(lambda _=False, action=action: action())
        return buttons

    def _remove(self, table: str) -> None:
        lab = self._document.lab
        rest = tuple(one for one in lab.set_aside if one.table != table)
        self._document.edit(replace(lab, set_aside=rest))

    def _locate(self, table: str) -> None:
        title = tr("Where is {name}?", name=Path(table).name)
        if path := choose_table(self, self._preferences, title):
            self._read(table, path, {})

    def _read(self, table: str, path: Path, options: dict[str, str], afresh: bool = False) -> None:
        before = self._document.lab

        def use(lab: Lab) -> None:
            if self._document.lab is not before:
                self._read(table, path, options, afresh)
                return
            self._document.edit(lab)
            added = (i for i, one in enumerate(lab.experiments) if one not in before.experiments)
            if (first := next(added, None)) is not None:
                self.located.emit(first)

        def refuse(error: InputError) -> None:
            if isinstance(error, AmbiguousTable):
                if option := settle_ambiguity(self, error):
                    self._read(table, path, options | option, afresh)
            elif afresh or not isinstance(error, TableFault):
                dialogs.complain(self, error)
            else:
                question = tr("Use it anyway, and choose its columns again? The runs are kept.")
                if dialogs.confirm(self, f"{error}\n\n{question}"):
                    self._read(table, path, options, afresh=True)

        self._job.start(partial(relocated, before, table, path, options, afresh), use, refuse)
