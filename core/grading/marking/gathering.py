"""Finds the labs in folders and zips, at any depth.

These come from anyone. Zips are read in memory and never extracted, links are not followed, and
what a zip may cost is in proportion to its size.
"""

import io
import os
import re
import stat
import time
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from core.base import hand_in_file, notation
from core.base.errors import InputError, cannot_read
from core.base.i18n import tr
from core.grading.marking.marks import MARKS_SUFFIX
from core.lab import labfile

GRADEBOOK, SPREADSHEET = "gradebook.csv", "gradebook-excel.csv"
NOT_MARKED, FEEDBACK = "not-marked.csv", "feedback"
MAX_ENTRIES, MAX_FOLDER_ENTRIES, MAX_ZIP_DEPTH, MAX_FOLDER_DEPTH = 5000, 50_000, 5, 20
# A zip may unpack to so many bytes, and so many times its own size. An entry counts for some
# bytes however small it is, and a lab's for several each, since they are slow to parse.
ALLOWANCE, EXPANSION, ENTRY_COST, LAB_COST = 160 << 20, 50, 16 << 10, 16
MAX_LISTING_BYTES = 2 << 20

_MOODLE = re.compile(r"(.+?)_\d+_assignsubmission_")
_LITTER = re.compile(r"__MACOSX|\._.*|\.DS_Store|Thumbs\.db|desktop\.ini", re.IGNORECASE)
_LAB_SUFFIXES = (labfile.SUFFIX, hand_in_file.SUFFIX, ".toml", ".zip")
_RESULT_SUFFIXES = (".csv", ".json", ".py", ".m", ".sha256")


class Found(NamedTuple):
    file: str
    text: str
    # When it was saved: year, month, day, hour, minute, second.
    saved: tuple[int, ...]


class Listed(NamedTuple):
    """A file that is not marked."""

    file: str
    why: str

    @property
    def sentence(self) -> str:
        return tr("Not marked: {file}: {why}", file=self.file, why=self.why)


@dataclass(frozen=True)
class _Entry:
    path: PurePosixPath
    size: int = 0
    saved: tuple[int, ...] = ()
    open: Callable[[], IO[bytes]] = io.BytesIO
    # Why it is not to be opened.
    refusal: str = ""


@dataclass
class _Allowance:
    left: float
    outer: "_Allowance | None" = None

    def spend(self, cost: int) -> None:
        if cost > self.left:
            raise InputError(tr("it unpacks to far more than a hand-in does"))
        self.left -= cost
        if self.outer:
            self.outer.spend(cost)

    def within(self, size: int) -> "_Allowance":
        """For a zip in this one, which must leave something for its neighbours."""
        return _Allowance(min(ALLOWANCE + EXPANSION * size, self.left / 2), self)


def printable(text: str) -> str:
    return unicodedata.normalize("NFC", notation.one_line(text[:300]))


def sender_of(file: str) -> str:
    """The name under which Moodle received it, if it did."""
    return next((found[1] for part in file.split("/") if (found := _MOODLE.match(part))), "")


def gather(paths: Iterable[Path], known: Iterable[Path] = ()) -> Iterator[Found | Listed]:
    """`known` are files that are no hand-ins, such as the master's tables."""
    seen = set(map(os.path.realpath, known))
    for path in paths:
        entries = _on_disk(Path(os.path.realpath(path)), _shown(path), seen)
        yield from _read_all(list(entries), _Allowance(float("inf")), 0)


def _shown(path: Path) -> PurePosixPath:
    return PurePosixPath(printable(path.absolute().name))


def _on_disk(top: Path, name: PurePosixPath, seen: set[str]) -> Iterator[_Entry]:
    """Level by level, so that one student's endless folders come after everyone's files."""
    waiting = [(top, name, 0)]
    for path, shown, depth in waiting:
        if str(path) in seen:
            continue
        seen.add(str(path))
        try:
            status = path.lstat()
            if stat.S_ISREG(status.st_mode):
                saved = time.localtime(max(status.st_mtime, 0))[:6]
                yield _Entry(shown, status.st_size, saved, partial(_open, path))
                continue
            # Windows' junctions pass for folders.
            if not stat.S_ISDIR(status.st_mode) or os.path.realpath(path) != str(path):
                raise InputError(tr("it is a link or a device, which is not followed"))
            inside = sorted(path.iterdir())
            if len(inside) > min(MAX_ENTRIES, MAX_FOLDER_ENTRIES - len(waiting)):
                raise _too_many()
            if depth > MAX_FOLDER_DEPTH:
                raise _too_deep()
            if not inside and sender_of(shown.name):
                raise InputError(tr("it is empty"))
            waiting += [(one, shown / _part(one.name), depth + 1) for one in inside]
        except (OSError, InputError) as error:
            yield _Entry(shown, refusal=_why(error))


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _part(name: str) -> str:
    return printable(name) or "_"


def _why(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return str(cannot_read(error))
    is_worded = isinstance(error, InputError)
    return str(error) if is_worded else tr("it is damaged, or was not copied whole")


def _too_many() -> InputError:
    return InputError(tr("it holds too many files"))


def _too_deep() -> InputError:
    return InputError(tr("it is nested too deep"))


def _foreign() -> str:
    return tr("it is neither a lab nor a hand-in")


def _read_all(
    entries: Sequence[_Entry], allowed: _Allowance, depth: int
) -> Iterator[Found | Listed]:
    hand_ins = {one.path.parent for one in entries if one.path.name == hand_in_file.LAB}
    outputs = {one.path.parent for one in entries if one.path.name == GRADEBOOK}
    for entry in entries:
        path = entry.path
        is_litter = any(map(_LITTER.fullmatch, path.parts))
        if is_litter or _is_output(path, outputs) or _goes_with_a_lab(path, hand_ins):
            continue
        try:
            yield from _read(entry, allowed, depth)
        except (OSError, *hand_in_file.DAMAGE) as error:
            yield Listed(str(path), _why(error))


def _is_output(path: PurePosixPath, folders: set[PurePosixPath]) -> bool:
    """Of an earlier marking."""
    if path.suffix == ".pdf" and path.parent.name == FEEDBACK:
        return path.parent.parent in folders
    return path.name in (GRADEBOOK, SPREADSHEET, NOT_MARKED) or path.name.endswith(MARKS_SUFFIX)


def _goes_with_a_lab(path: PurePosixPath, folders: set[PurePosixPath]) -> bool:
    """As the report, a table or a log of a hand-in, zipped or not."""
    if path.name == hand_in_file.REPORT:
        return path.parent in folders
    if path.parent.name == hand_in_file.TABLES:
        return path.parent.parent in folders
    return path.suffix in _RESULT_SUFFIXES and not folders.isdisjoint(path.parents[:2])


def _read(entry: _Entry, allowed: _Allowance, depth: int) -> Iterator[Found | Listed]:
    if entry.refusal:
        raise InputError(entry.refusal)
    if not entry.size:
        raise InputError(tr("it is empty"))
    with entry.open() as file:
        head = file.read(4096)
        if hand_in_file.is_zip(head):
            if depth >= MAX_ZIP_DEPTH:
                raise _too_deep()
            if depth and entry.size > hand_in_file.MAX_BYTES:
                raise InputError(tr("it unpacks to far more than a hand-in does"))
            allowed.spend(entry.size)
            whole = io.BytesIO(head + file.read(entry.size)) if depth else file
            yield from _read_zip(entry, whole, allowed.within(entry.size), depth + 1)
        elif entry.path.suffix.lower() in _LAB_SUFFIXES or _begins_as_a_lab(head):
            # Of one that is too large, enough to say so.
            data = head + file.read(labfile.MAX_BYTES)
            allowed.spend(len(data) * (LAB_COST if len(data) <= labfile.MAX_BYTES else 1))
            is_packed = depth and entry.path.name == hand_in_file.LAB
            name = entry.path.parent if is_packed else entry.path
            yield Found(str(name), labfile.text_of(data), entry.saved)
        else:
            raise InputError(_foreign())


def _begins_as_a_lab(head: bytes) -> bool:
    return bool(re.search(rb"\bformat *= *\d", head.replace(b"\0", b"")))


class _Listing(io.BufferedReader):
    """`zipfile` reads a zip's whole list of entries at once, before it can be asked how long
    that is."""

    is_read = False

    def read(self, size: int | None = -1) -> bytes:
        if not self.is_read and (size or 0) > MAX_LISTING_BYTES:
            raise _too_many()
        return super().read(size)


def _read_zip(outer: _Entry, file: Any, allowed: _Allowance, depth: int) -> list[Found | Listed]:
    # Without a mark that says UTF-8, names are as Windows writes them in the West.
    with _Listing(file) as listing, zipfile.ZipFile(listing, metadata_encoding="cp850") as archive:
        listing.is_read = True
        members = [one for one in archive.infolist() if not one.filename.endswith("/")]
        if len(members) > MAX_ENTRIES:
            raise _too_many()
        allowed.spend(ENTRY_COST * len(members))
        found = list(_read_all([_member(outer, archive, one) for one in members], allowed, depth))
    # A document is a zip too, and its parts are of no interest.
    sender = sender_of(str(outer.path))
    if all(one[1] == _foreign() and sender_of(one.file) == sender for one in found):
        raise InputError(_foreign())
    return found


def _member(outer: _Entry, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> _Entry:
    name, refusal = member.filename[:1000], ""
    if not member.flag_bits & 0x800:
        # A Mac writes UTF-8 without the mark.
        with suppress(UnicodeError):
            name = name.encode("cp850").decode()
    if member.flag_bits & 1:
        refusal = tr("it is locked with a password")
    elif member.compress_type not in hand_in_file.COMPRESSIONS:
        refusal = tr("it is not compressed as an ordinary zip is")
    elif stat.S_ISLNK(member.external_attr >> 16):
        refusal = tr("it is a link or a device, which is not followed")
    path = outer.path.joinpath(*map(_part, filter(None, re.split(r"[/\\]", name))))
    return _Entry(path, member.file_size, member.date_time, partial(archive.open, member), refusal)
