"""The labs and tables that were last used, under File."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMenu, QWidget

from core.base.hand_in_file import holder_of
from core.base.i18n import tr
from gui.base import dialogs
from gui.base.dialogs import Button
from gui.base.preferences import Preferences
from gui.controls.menus import literal
from gui.controls.widgets import tip
from gui.lab.document import Document
from gui.lab.lab_files import LabFiles

LABS, TABLES = "labs", "tables"
# Of each kind.
MOST = 8
# In pixels.
WIDEST = 480


class RecentFiles(QObject):
    """Drawing the list touches no file, since one on a network that is down would freeze it."""

    def __init__(
        self,
        window: QWidget,
        document: Document,
        preferences: Preferences,
        files: LabFiles,
        open_table: Callable[[Path], None],
    ) -> None:
        super().__init__(window)
        self._window, self._document, self._preferences = window, document, preferences
        self._job = files.job
        self._openers = {LABS: lambda path: files.open(str(path)), TABLES: open_table}
        self._tables: set[Path] = set()
        # Students' files and masters are listed only until Ladera closes: computers are shared.
        self._personal: list[Path] = []
        files.opened.connect(self._note_lab)
        files.saved.connect(self._note_lab)
        document.replaced.connect(self._pass_over_tables)
        document.changed.connect(self._follow_privacy)
        document.changed.connect(self._note_tables)

    def _pass_over_tables(self) -> None:
        """Those that a lab brings with it were not the user's choice."""
        self._tables = set(self._document.lab.tables)

    def _note_tables(self) -> None:
        for table in set(self._document.lab.tables) - self._tables:
            self._tables.add(table)
            self._note(TABLES, table)

    def _note_lab(self, path: Path) -> None:
        self._note(LABS, path, self._preferences.is_personal)

    def _follow_privacy(self) -> None:
        lab, on_disk = self._document.lab, self._document.on_disk
        self._preferences.is_personal = bool(lab.student) or on_disk.is_hand_in or lab.is_master

    def _note(self, kind: str, path: Path, is_personal: bool = False) -> None:
        path = Path(os.path.normpath(path.absolute()))
        self._forget(kind, path)
        if is_personal:
            self._personal = [path, *self._personal][:MOST]
        elif not holder_of(path):
            self._preferences.set_recent(kind, [path, *self._preferences.recent(kind)][:MOST])

    def _forget(self, kind: str, path: Path) -> None:
        self._personal = [other for other in self._personal if other != path]
        others = [other for other in self._preferences.recent(kind) if other != path]
        self._preferences.set_recent(kind, others)

    def fill(self, menu: QMenu) -> None:
        menu.setToolTipsVisible(True)
        lists = {kind: self._preferences.recent(kind) for kind in self._openers}
        lists[LABS] = [*self._personal, *lists[LABS]][:MOST]
        for kind, paths in lists.items():
            for path in paths:
                text = " ".join(f"{path.name} — {path.parent}".split())
                text = menu.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, WIDEST)
                action = menu.addAction(literal(text), partial(self._open, kind, path))
                action.setToolTip(tip(str(path)))
            menu.addSeparator()
        menu.addAction(tr("Clear the list"), self._clear).setEnabled(any(lists.values()))

    def _clear(self) -> None:
        self._personal = []
        for kind in self._openers:
            self._preferences.set_recent(kind, [])

    def _open(self, kind: str, path: Path) -> None:
        def go_on(exists: bool) -> None:
            if exists:
                self._note(kind, path, path in self._personal)
                self._openers[kind](path)
                return
            # It may be on a stick that will be back.
            question = tr("{path} cannot be found. Take it off the list?", path=path)
            if dialogs.confirm(self._window, question, default=Button.Yes):
                self._forget(kind, path)

        self._job.start(partial(os.path.exists, path), go_on, lambda error: None)
