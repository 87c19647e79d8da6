"""The lab being edited: its file, its history, and whether it is saved."""

import time
from collections import deque
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from core.base.errors import InputError
from core.base.hand_in_file import is_hand_in
from core.lab import labfile
from core.lab.guide import NO_GUIDE, Guide
from core.lab.model import Lab
from core.lab.variables import normal_id
from core.lab.variants import with_student
from core.problems import Problem
from core.studies.stopped import Stopped

HISTORY = 200
# Turns of one spinner this close together are one step to undo.
MERGE_SECONDS = 1.5


class Drag:
    """A gesture that is one step to undo, however long the pointer rests on the way."""


@dataclass(frozen=True)
class OnDisk:
    """The lab's file, as this window last read or wrote it."""

    stamp: str
    author: str
    notes: str
    # This user chose it as the place to save their work.
    is_own: bool = False
    student: str = ""
    has_answers: bool = False
    is_hand_in: bool = False

    @staticmethod
    def of(lab: Lab, path: Path | None, is_own: bool = False) -> "OnDisk":
        stamp, is_packed = (labfile.stamp(path), is_hand_in(path)) if path else ("", False)
        return OnDisk(
            stamp, lab.author, lab.notes, is_own, lab.student, _has_answers(lab), is_packed
        )

    def is_outdated(self, path: Path) -> bool:
        return labfile.stamp(path) not in ("", self.stamp)


def _has_answers(lab: Lab) -> bool:
    return bool(lab.answers or lab.pins)


def is_for_a_class(lab: Lab) -> bool:
    return lab.guide != NO_GUIDE or bool(lab.questions or lab.variables)


def _writing(lab: Lab) -> dict[str, Any]:
    """What a student writes is outside the history, so that no undo of a setting takes it away.
    Each box has an undo of its own."""
    return {key: getattr(lab, key) for key in ("author", "notes", "answers", "pins")}


class Document(QObject):
    changed = Signal()
    # Only the student's writing has changed, so nothing needs computing or drawing.
    written = Signal()
    # An undo or a redo is about to be shown.
    travelled = Signal()
    # Another lab was opened in its place; `changed` follows.
    replaced = Signal()

    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self.open(lab, None)

    def open(
        self,
        lab: Lab,
        path: Path | None,
        on_disk: OnDisk | None = None,
        saved: bool = True,
        is_trial: bool = False,
    ) -> None:
        """A trial is an instructor's look at the students' copy, in which no work can be lost."""
        self.is_trial, self.is_setting, self._own_student = is_trial, False, ""
        self.lab, self.path, self.stopped = lab, path, Stopped()
        self.on_disk = on_disk or OnDisk.of(lab, path)
        # A formula that was typed and refused, by the problem that it was meant to replace.
        self.refused_formulas: dict[Problem, str] = {}
        # The network editor's page, while it is unfolded. A layer more or less moves a network to
        # another tab, where the editor must be as it was.
        self.network_page: int | None = None
        # Each edit has a number, so that undoing back to the saved one counts as saved.
        self._edition = self._latest = 0
        self._saved_edition = 0 if saved else -1
        self._saved_writing = _writing(lab)
        self._past: deque[tuple[Lab, int]] = deque(maxlen=HISTORY)
        self._future: deque[tuple[Lab, int]] = deque()
        self._gesture: tuple[Hashable, float] = None, 0.0
        self.replaced.emit()
        self.changed.emit()

    @property
    def modified(self) -> bool:
        is_saved = (self._edition, _writing(self.lab)) == (self._saved_edition, self._saved_writing)
        return not self.is_trial and (not is_saved or bool(self.refused_formulas))

    @property
    def is_handout(self) -> bool:
        """Whether its file may be one that a whole class opens: nothing in a file can prove
        that it is not, so only the user's own choice of it does."""
        lab, file = self.lab, self.on_disk
        if self.path is None or (self.is_setting and not (file.is_hand_in or file.has_answers)):
            return False
        if file.is_hand_in or normal_id(file.student) != normal_id(lab.student):
            return True
        if file.is_own:
            # Students may share one account, and so may their instructor.
            is_blank = not (file.student or file.author or file.has_answers)
            return file.author not in ("", lab.author) or (is_blank and _has_answers(lab))
        return is_for_a_class(lab) or (lab.author, lab.notes) != (file.author, file.notes)

    @property
    def guide(self) -> Guide:
        """The one in force: an instructor who is setting the lab is not held to their own."""
        return NO_GUIDE if self.is_setting else self.lab.guide

    @property
    def kept(self) -> Lab:
        """The lab as it is saved: the id whose variant an instructor looks at is no part of it."""
        with suppress(InputError):
            return with_student(self.lab, self._own_student) if self.is_setting else self.lab
        return self.lab

    def begin_setting(self, is_setting: bool) -> None:
        """While it is being set, the lab is as it will be handed out, and its locks are lifted."""
        lab, self.is_setting = self.kept, is_setting
        self._own_student = lab.student
        self.look(replace(lab, handed_out=lab.experiments if lab.practice else ()))

    def edit(self, lab: Lab, gesture: Hashable = None) -> None:
        if lab == self.lab:
            return
        previous, when = self._gesture
        is_late = time.monotonic() - when > MERGE_SECONDS and not isinstance(gesture, Drag)
        if gesture is None or gesture != previous or is_late:
            self._past.append((self.lab, self._edition))
        self._future.clear()
        self._gesture = gesture, time.monotonic()
        self._edition = self._latest = self._latest + 1
        self.look(lab)

    def write(self, lab: Lab) -> None:
        """Take the student's writing from this lab."""
        self.lab = replace(self.lab, **_writing(lab))
        self.written.emit()

    def start_over(self, lab: Lab) -> None:
        """An edit that cannot be undone: what came before it had another student's numbers."""
        self._past.clear()
        self._future.clear()
        self._gesture = None, 0.0
        self._edition = self._latest = self._latest + 1
        self.look(lab)

    def look(self, lab: Lab) -> None:
        """A change of view: saved with the lab, but not work that could be lost."""
        if self.is_setting and lab.handed_out:
            lab = replace(lab, handed_out=())
        self.stopped.follow_renames(self.lab, lab)
        self.lab = lab
        for gone in self.refused_formulas.keys() - {one.problem for one in lab.experiments}:
            del self.refused_formulas[gone]
        self.changed.emit()

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def undo(self) -> None:
        self._travel(self._past, self._future)

    def redo(self) -> None:
        self._travel(self._future, self._past)

    def _travel(self, source: deque[tuple[Lab, int]], target: deque[tuple[Lab, int]]) -> None:
        if source:
            target.append((self.lab, self._edition))
            lab, self._edition = source.pop()
            self._gesture, now = (None, 0.0), self.lab
            if now.pins and len(now.experiments) == len(lab.experiments):
                # Pins follow a name that is changed back.
                for index, experiment in enumerate(lab.experiments):
                    now = now.with_experiment(index, experiment)
            self.travelled.emit()
            self.look(replace(lab, **_writing(now)))

    def save(self, path: Path, is_own: bool = True) -> None:
        labfile.save(lab := self.kept, path)
        self.on_disk, self._saved_writing = OnDisk.of(lab, path, is_own), _writing(lab)
        self.path, self._saved_edition, self._gesture = path, self._edition, (None, 0.0)
        self.changed.emit()

    def note_handed_in(self, lab: Lab) -> None:
        """A hand-in holds all of `lab`. That saves it, unless the user keeps a file of their own,
        which would be left out of date."""
        if lab == self.lab and not self.is_setting and (self.path is None or self.is_handout):
            self._saved_edition, self._saved_writing = self._edition, _writing(lab)
            self._gesture = None, 0.0
            self.written.emit()
