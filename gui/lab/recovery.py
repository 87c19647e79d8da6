"""Keeps a draft of unsaved work, and offers it back after a crash."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from PySide6.QtCore import QDateTime, QObject, Signal, Slot
from PySide6.QtWidgets import QWidget

from core.base.errors import InputError
from core.base.i18n import tr, tr_lab
from core.datasets.network_shares import known_shares
from core.lab import labfile
from core.lab.model import Lab
from gui.base import dialogs
from gui.base.background_job import BackgroundJob
from gui.base.dialogs import Button
from gui.controls.widgets import single_shot
from gui.lab.document import Document
from gui.lab.drafts import Draft, Label, drafts_of

DELAY_MS = 2000


class Recovery(QObject):
    _written = Signal(object)

    def __init__(
        self, window: QWidget, document: Document, folder: Path, job: BackgroundJob
    ) -> None:
        """`folder` is the user's own, and `job` is what opens labs."""
        super().__init__(window)
        self._window, self._document, self._folder, self._job = window, document, folder, job
        self._draft: Draft | None = None
        # A stick or a network drive can take seconds over a write. One thread keeps them in order.
        self._disk = ThreadPoolExecutor(1, "autosave")
        self._last: Future[None] | None = None
        self._timer = single_shot(self, DELAY_MS, self._write_when_free)
        self._written.connect(self._raise_any_error)
        document.replaced.connect(self.clear)
        document.changed.connect(self._follow)
        document.written.connect(self._follow)

    @property
    def is_busy(self) -> bool:
        return self._last is not None and not self._last.done()

    def _follow(self) -> None:
        if not self._document.modified:
            self.clear()
        elif not self._timer.isActive():
            self._timer.start()

    def _write_when_free(self) -> None:
        if self.is_busy:
            self._timer.start()
        else:
            self.write()
            if self._last:
                self._last.add_done_callback(self._written.emit)

    @Slot(object)
    def _raise_any_error(self, job: Future[None]) -> None:
        job.result()

    def write(self) -> None:
        document = self._document
        if document.modified:
            self._draft = self._draft or Draft(self._folder)
            label = Label(
                time.time(), document.lab.title, str(document.path or ""), document.on_disk
            )
            # Beside a lab that a whole class opens, the next student would be offered it.
            beside = not document.is_handout
            self._last = self._disk.submit(self._draft.write, document.kept, label, beside)

    def clear(self) -> None:
        self._timer.stop()
        if self._draft:
            self._last, self._draft = self._disk.submit(self._draft.remove), None

    def shut_down(self) -> None:
        self.clear()
        if self._last:
            self._last.exception()

    def offer(self, lab_file: Path | None = None) -> None:
        """Ask about work left unsaved on this file, or on any."""
        for draft, path in drafts_of(self._folder, lab_file):
            if (newest := draft.take_over(path)) is None:
                continue
            copy, label = newest
            answer = self._ask(label, path)
            if answer == Button.Yes:
                shares, start = known_shares(self._folder), draft.start_of_paths(path)
                self._job.start(
                    partial(labfile.load, copy, shares, start, is_draft=True),
                    partial(self._restore, draft, label, path),
                    partial(self._give_up, draft),
                )
                return
            if answer == Button.Discard:
                draft.remove()
            draft.release()

    def _ask(self, label: Label, path: Path | None) -> Button:
        question = tr(
            "Ladera closed unexpectedly with unsaved work on {name} ({time}). Restore it?",
            name=path.name if path else tr_lab(label.title) or tr("Untitled lab"),
            time=QDateTime.fromSecsSinceEpoch(int(label.time)).toString("yyyy-MM-dd hh:mm"),
        )
        is_stale = path and label.on_disk and label.on_disk.is_outdated(path)
        if is_stale:
            question += "\n\n" + tr("The file has been saved since, so it may have newer work.")
        buttons = Button.Yes | Button.Discard | Button.Cancel
        return dialogs.ask(
            self._window, question, buttons, Button.Cancel if is_stale else Button.Yes
        )

    def _restore(self, draft: Draft, label: Label, path: Path | None, lab: Lab) -> None:
        self._document.open(lab, path, label.on_disk, saved=False)
        # Its copies stay until the work is saved or discarded, like this window's own.
        self._draft = draft

    def _give_up(self, draft: Draft, error: InputError) -> None:
        draft.release()
        dialogs.complain(self._window, error)
