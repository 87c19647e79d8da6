"""Copies of unsaved work on the disk.

A draft has a copy in the user's profile, which outlives a pulled stick, and one beside the lab
file, which outlives a wiped profile. A lock beside each copy tells a crashed Ladera's from one that
another window is using.
"""

import glob
import json
import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from PySide6.QtCore import QLockFile

from core.base.files import is_read_only, replacing
from core.lab import labfile
from core.lab.model import Lab
from gui.lab.document import OnDisk

_ANY_TOKEN = "[0-9a-f]" * 8
_LONGEST_LABEL = 2**20


@dataclass(frozen=True)
class Label:
    """A copy's first line, which is a comment to the lab file's reader."""

    # A stick's own times are rounded, and have no time zone.
    time: float
    title: str = ""
    lab_file: str = ""
    on_disk: OnDisk | None = None


def _label_of(copy: Path) -> Label:
    with copy.open("rb") as file, suppress(ValueError, TypeError, KeyError):
        keys = json.loads(file.readline(_LONGEST_LABEL)[1:])
        on_disk = OnDisk(**keys["on_disk"])
        return Label(float(keys["time"]), str(keys["title"]), str(keys["lab_file"]), on_disk)
    return Label(copy.stat().st_mtime)


def _copy_of(place: Path, token: str) -> Path:
    return place.with_name(f"{place.name}.{token}.autosave")


def _tokens_at(place: Path) -> set[str]:
    with suppress(OSError):
        copies = place.parent.glob(f"{glob.escape(place.name)}.{_ANY_TOKEN}.autosave")
        return {copy.name.split(".")[-2] for copy in copies}
    return set()


class Draft:
    def __init__(self, state_folder: Path, token: str = "") -> None:
        self._token = token or secrets.token_hex(4)
        self._folder, self._spare = state_folder, _copy_of(state_folder / "untitled", self._token)
        # Says that a copy which could not be removed is of no more use.
        self._tombstone = state_folder / f"{self._token}.settled"
        self._locks: dict[Path, QLockFile] = {}

    def start_of_paths(self, lab_file: Path | None) -> Path:
        """The folder from which its tables' paths are written."""
        return lab_file.parent if lab_file else self._folder

    def write(self, lab: Lab, label: Label, beside: bool) -> None:
        lab_file = Path(label.lab_file) if label.lab_file else None
        text = f"# {json.dumps(asdict(label))}\n{labfile.dumps(lab, self.start_of_paths(lab_file))}"
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
        original = lab_file if lab_file and beside and not is_read_only(lab_file) else None
        for copy in self._copies(original):
            # Locked first, so that no other window ever sees it as abandoned.
            is_new, lock = copy not in self._locks, self._locks.get(copy) or _lock(copy)
            if is_new:
                lock.tryLock(0)
            try:
                with replacing(copy, like=original) as file:
                    file.write(text.encode())
                self._locks[copy] = lock
            except OSError:
                if is_new:
                    lock.unlock()

    def _copies(self, lab_file: Path | None) -> list[Path]:
        return [self._spare, _copy_of(lab_file, self._token)] if lab_file else [self._spare]

    def take_over(self, lab_file: Path | None) -> tuple[Path, Label] | None:
        """Its newest copy, unless a window is still working on it."""
        found = []
        for copy in self._copies(lab_file):
            with suppress(OSError):
                found.append((copy, _label_of(copy)))
                lock = self._locks[copy] = _lock(copy)
                if not lock.tryLock(0) and lock.error() == QLockFile.LockError.LockFailedError:
                    self.release()
                    return None
        if self._tombstone.exists():
            self.remove()
            return None
        return max(found, key=lambda one: one[1].time, default=None)

    def release(self) -> None:
        while self._locks:
            self._locks.popitem()[1].unlock()

    def remove(self) -> None:
        is_gone = True
        for copy in self._locks:
            try:
                copy.unlink()
            except OSError:
                is_gone = False
        self.release()
        with suppress(OSError):
            if is_gone:
                self._tombstone.unlink()
            else:
                self._tombstone.touch()


def drafts_of(state_folder: Path, lab_file: Path | None) -> Iterator[tuple[Draft, Path | None]]:
    """Those of one lab file, or else all in the profile, each with its lab file. Newest first."""
    spare, labels = state_folder / "untitled", {}
    for place in filter(None, (lab_file, spare)):
        for token in _tokens_at(place):
            with suppress(OSError):
                label = _label_of(_copy_of(place, token))
                # A stick may come back under another letter; the token is what joins two copies.
                if place == lab_file or token in labels or label.lab_file == str(lab_file):
                    labels[token] = label.time, lab_file
                elif lab_file is None:
                    labels[token] = label.time, Path(label.lab_file) if label.lab_file else None
    for token in sorted(labels, key=lambda token: -labels[token][0]):
        yield Draft(state_folder, token), labels[token][1]


def _lock(copy: Path) -> QLockFile:
    return QLockFile(f"{copy}.lock")
