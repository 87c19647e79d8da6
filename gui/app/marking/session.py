"""One master's marking: its hand-ins are checked, and its marks saved, off the window's thread."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event

from PySide6.QtCore import QObject, Signal

from core.base.errors import InputError
from core.datasets.network_shares import known_shares
from core.grading.marking.gradebook import Gradebook
from core.grading.marking.likeness import likenesses
from core.grading.marking.marks import Marks, change_marks, load_marks, marks_file
from core.grading.marking.papers import read_pile
from core.lab import labfile
from gui.base.background_job import BackgroundJob

Change = Callable[[Marks], Marks]


class Session(QObject):
    # The hand-ins have been read again; or only the marks have changed.
    checked = Signal()
    marked = Signal()
    progressed = Signal(int)
    refused = Signal(str)
    # Why the marks could not be saved; empty once they have been.
    saved = Signal(str)

    def __init__(self, parent: QObject, state_folder: Path) -> None:
        super().__init__(parent)
        self.master_file: Path | None = None
        self.book: Gradebook | None = None
        self.job = BackgroundJob(self)
        self._state_folder, self._stop = state_folder, Event()
        self._saver = ThreadPoolExecutor(1, "marks")
        # The saver's own: what could not be written is tried again with the next change.
        self._unsaved: dict[Path, list[Change]] = {}
        # Made while a check was under way, which may have read the file before them.
        self._meanwhile: list[Change] = []

    def check(self, master_file: Path, added: Sequence[Path] = (), carry: bool = False) -> None:
        """With `carry`, the present marks go to a master that has none."""
        self._stop.set()
        self._stop, self._meanwhile = Event(), []
        carried = self.book.marks if carry and self.book else None
        sources = tuple(str(path.absolute()) for path in added)
        job = partial(self._read, master_file, sources, carried, self._stop)
        self.job.start(job, partial(self._take, master_file, bool(added or carried)), self._refuse)

    def _read(
        self, master_file: Path, added: tuple[str, ...], carried: Marks | None, stop: Event
    ) -> Gradebook:
        def progress(done: int) -> None:
            if stop.is_set():
                raise CancelledError
            self.progressed.emit(done)

        master = labfile.load(master_file, known_shares(self._state_folder))
        marks = carried or self._saver.submit(self._load, marks_file(master_file)).result()
        marks = marks.with_sources((*marks.sources, *added))
        pile = read_pile(master, master_file, map(Path, marks.sources), progress, marks.ids)
        return Gradebook(pile, likenesses(pile), marks)

    def _load(self, path: Path) -> Marks:
        return _after(self._unsaved.get(path, []), load_marks(path))

    def _take(self, master_file: Path, is_new: bool, book: Gradebook) -> None:
        if master_file == self.master_file:
            book = replace(book, marks=_after(self._meanwhile, book.marks))
        self.master_file, self.book = master_file, book
        if is_new:
            self._save_soon(partial(_beginning_with, book.marks))
        self.checked.emit()

    def _refuse(self, error: InputError) -> None:
        self.refused.emit(str(error))

    def change(self, change: Change) -> None:
        if self.book:
            self.book = replace(self.book, marks=change(self.book.marks))
            if self.job.is_busy:
                self._meanwhile.append(change)
            self._save_soon(change)
            self.marked.emit()

    def _save_soon(self, change: Change) -> None:
        assert self.master_file
        self._saver.submit(self._save, marks_file(self.master_file), change)

    def _save(self, path: Path, change: Change) -> None:
        self._unsaved.setdefault(path, []).append(change)
        try:
            change_marks(path, partial(_after, self._unsaved[path]))
        except InputError as error:
            self.saved.emit(str(error))
        else:
            del self._unsaved[path]
            self.saved.emit("")

    def shut_down(self) -> None:
        self._stop.set()
        self.job.shut_down()
        self._saver.shutdown()


def _after(changes: Sequence[Change], marks: Marks) -> Marks:
    for change in changes:
        marks = change(marks)
    return marks


def _beginning_with(first: Marks, kept: Marks) -> Marks:
    return first if kept == Marks() else kept.with_sources(first.sources)
