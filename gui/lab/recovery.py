"""Keeps a copy of unsaved work, and offers it back after a crash."""

import glob
import secrets
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QDateTime, QLockFile, QObject
from PySide6.QtWidgets import QWidget

from core import labfile
from core.errors import InputError
from core.i18n import tr
from gui import dialogs
from gui.controls.widgets import single_shot
from gui.dialogs import Button
from gui.lab.document import Document
from gui.preferences import Preferences

SUFFIX = ".autosave"
DELAY_MS = 2000
_UNTITLED = "untitled"
_TOKEN = "[0-9a-f]" * 8


class Recovery(QObject):
    """The copy goes beside the lab file where there is one, since lab machines wipe profiles.

    A lock beside each copy tells a crashed Ladera's from one that another window is using.
    """

    def __init__(self, window: QWidget, document: Document, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._document, self._preferences = window, document, preferences
        self._token = secrets.token_hex(4)
        self._copy: tuple[Path, QLockFile] | None = None
        self._timer = single_shot(self, DELAY_MS, self.write)
        document.changed.connect(self._follow)

    def _follow(self) -> None:
        if not self._document.modified:
            self.clear()
        elif not self._timer.isActive():
            self._timer.start()

    def _places(self, lab_file: Path | None) -> list[Path]:
        """Where a copy goes, without its token and suffix; then where, if that is read-only."""
        spare = self._preferences.state_folder / _UNTITLED
        return [lab_file, spare] if lab_file else [spare]

    def write(self) -> None:
        if not self._document.modified:
            return
        for place in self._places(self._document.path):
            path = place.with_name(f"{place.name}.{self._token}{SUFFIX}")
            with suppress(InputError, OSError):
                if place.name == _UNTITLED:
                    place.parent.mkdir(parents=True, exist_ok=True)
                labfile.save(self._document.lab, path)
                if self._copy is None or self._copy[0] != path:
                    self.clear()
                    self._copy = path, _lock(path)
                    self._copy[1].tryLock(0)
                    self._preferences.unsaved_file = self._document.path
                return

    def clear(self) -> None:
        self._timer.stop()
        if self._copy:
            (path, lock), self._copy = self._copy, None
            with suppress(OSError):
                path.unlink()
            lock.unlock()

    def offer_at_launch(self) -> None:
        if (path := self._preferences.unsaved_file) is None or not self.offer(path):
            self.offer(None)

    def offer(self, lab_file: Path | None) -> bool:
        """Ask about work left unsaved on this file, or on no file. True if it was restored."""
        place = self._places(lab_file)[0]
        pattern = f"{glob.escape(place.name)}.{_TOKEN}{SUFFIX}"
        with suppress(OSError):
            for path in sorted(place.parent.glob(pattern), key=lambda p: -p.stat().st_mtime):
                lock = _lock(path)
                if lock.tryLock(0):
                    try:
                        if self._ask(path, lab_file):
                            return True
                    finally:
                        lock.unlock()
        return False

    def _ask(self, path: Path, lab_file: Path | None) -> bool:
        try:
            lab = labfile.load(path)
        except InputError:
            return False
        moment = QDateTime.fromSecsSinceEpoch(int(path.stat().st_mtime))
        question = tr(
            "Ladera closed unexpectedly with unsaved work on {name} ({time}). Restore it?",
            name=lab_file.name if lab_file else lab.title or tr("Untitled lab"),
            time=moment.toString("yyyy-MM-dd hh:mm"),
        )
        buttons = Button.Yes | Button.Discard | Button.Cancel
        answer = dialogs.ask(self._window, question, buttons, Button.Yes)
        if answer == Button.Yes:
            self._document.open(lab, lab_file, saved=False)
            self.write()
        if answer == Button.Discard or (answer == Button.Yes and self._copy):
            with suppress(OSError):
                path.unlink()
        return answer == Button.Yes


def _lock(copy: Path) -> QLockFile:
    return QLockFile(f"{copy}.lock")
