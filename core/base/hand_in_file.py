"""A hand-in's file: a zip of the report, the lab and its tables.

It may come from anyone, so it is read in memory, within limits, and nothing in it is ever written
under its own name. A lab knows a table in it by a path that goes through it, as if it were a
folder: `Ana.handin/tables/wine.csv`.
"""

import io
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from unicodedata import normalize

from core.base.errors import InputError, cannot_read
from core.base.i18n import tr

SUFFIX = ".handin"
REPORT, LAB, TABLES = "report.pdf", "lab.ladera", "tables"
MAX_BYTES, MAX_UNPACKED_BYTES = 128 << 20, 400 << 20
# A workbook among its tables is a zip too, and its parts may be counted with the hand-in's.
MAX_ENTRIES = 5000
# The other methods unpack without limit, whatever size is asked for.
COMPRESSIONS = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}
# What reading a damaged zip may raise.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OverflowError, RuntimeError, ValueError)
_FIRST_BYTES, _ENTRY = b"PK\x03\x04", b"PK\x01\x02"


def is_zip(data: bytes) -> bool:
    return data.startswith(_FIRST_BYTES)


def is_hand_in(path: Path) -> bool:
    """By how it begins, whatever it is called."""
    with suppress(OSError, ValueError), path.open("rb") as file:
        return is_zip(file.read(len(_FIRST_BYTES)))
    return False


def contents(path: Path) -> bytes:
    """Enough of a file to tell whether it is too large."""
    try:
        with path.open("rb") as file:
            return file.read(min(os.fstat(file.fileno()).st_size, MAX_BYTES) + 1)
    except OSError as error:
        raise cannot_read(error) from error


def pack(members: Mapping[str, bytes]) -> bytes:
    """Raises InputError if it could not be opened again."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    with _opened(data.getvalue()):
        return data.getvalue()


def unpack(data: bytes, name: str, most: int) -> bytes | None:
    """One member, or None if there is none so named. Of one that is over `most` bytes, only one
    more is read. Raises InputError."""
    with _opened(data) as archive:
        # macOS writes ñ as two characters.
        names = {normalize("NFC", one): one for one in archive.namelist()}
        if (name := normalize("NFC", name)) not in names:
            return None
        with archive.open(names[name]) as member:
            return member.read(most + 1)


@contextmanager
def _opened(data: bytes) -> Iterator[zipfile.ZipFile]:
    # Counted first, since the library lists them all before it can be asked.
    if len(data) > MAX_BYTES or data.count(_ENTRY) > MAX_ENTRIES:
        raise _too_large()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            if {one.compress_type for one in members} - COMPRESSIONS:
                raise zipfile.BadZipFile
            if sum(one.file_size for one in members) > MAX_UNPACKED_BYTES:
                raise _too_large()
            yield archive
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(tr("it is damaged, or was not copied whole")) from error


def _too_large() -> InputError:
    return InputError(
        tr("a hand-in may have up to {size} MB, and unpack to {unpacked} MB in {count} files",
           size=MAX_BYTES >> 20, unpacked=MAX_UNPACKED_BYTES >> 20, count=MAX_ENTRIES)
    )  # fmt: skip


def holder_of(table: Path) -> Path | None:
    """The hand-in that a table's path goes through, if it goes through one."""
    holder = table.parent.parent
    return holder if table.parent.name == TABLES and os.path.isfile(holder) else None


def packed_table(table: Path, most: int) -> bytes | None:
    """None unless its path goes through a hand-in that has it."""
    holder = holder_of(table)
    return unpack(contents(holder), f"{TABLES}/{table.name}", most) if holder else None
