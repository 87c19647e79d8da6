"""Reading users' text and writing files without ever leaving half of one."""

import errno
import logging
import os
import re
import secrets
import shutil
import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import platformdirs

from core.base.errors import InputError, cannot_write
from core.base.i18n import tr

_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
# Seconds between tries, three in all.
_PAUSES = (0.01, 0.02, 0.07, 0.15, *[0.25] * 11)


def state_folder() -> Path:
    """The user's own, for preferences and unsaved work."""
    return platformdirs.user_state_path("ladera", False)


def decode(data: bytes) -> str | None:
    """Text as Notepad and spreadsheets save it, or None if it is not text."""
    from bs4.dammit import UnicodeDammit

    # It takes an empty file for a failure, and says so on the terminal.
    logging.getLogger("bs4").setLevel(logging.ERROR)
    # A byte-order mark comes first, then these in turn. Latin-1 takes whatever is left, which
    # keeps the library from guessing.
    read = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"])
    return None if read.original_encoding == "latin-1" else read.unicode_markup


def is_read_only(path: Path) -> bool:
    """Even for an administrator, whom the system would let write."""
    with suppress(OSError, ValueError):
        return not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))
    return False


def _check_replaceable(path: Path) -> None:
    """A rename asks only the folder's permission, not the file's."""
    if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a name that is too long.
        raise OSError(errno.EISDIR, None, str(path))
    if is_read_only(path):
        raise OSError(None, tr("the file is read-only"), str(path))


@contextmanager
def replacing(path: Path, like: Path | None = None) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only once everything is on the disk.

    It keeps its permissions, or takes those of `like`.
    """
    _check_replaceable(path)
    draft = path.parent / f".{secrets.token_hex(6)}.part"
    try:
        with draft.open("xb") as file:
            # A new file has none to keep, and neither has a stick.
            with suppress(OSError):
                shutil.copymode(like or path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        _patiently(lambda: draft.replace(path))
    except OSError as error:
        # The user knows the file by its real name.
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        if os.path.lexists(draft):
            with suppress(OSError):
                _patiently(draft.unlink)


def write_bytes(data: bytes, path: Path) -> None:
    with replacing(path) as file:
        file.write(data)


def remove_drafts(folder: Path) -> None:
    """Those that `replacing` left there when its process was killed."""
    with suppress(OSError):
        for draft in folder.glob(f".{'[0-9a-f]' * 12}.part"):
            draft.unlink()


def _patiently(change: Callable[[], object]) -> None:
    """Antivirus and OneDrive hold a new file for a moment, and Windows then refuses to move it."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            change()
            return
        time.sleep(pause)
    change()


def protect(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Raise InputError if an output is one of the inputs, under any name or link, or is
    read-only or a folder."""
    read = {mark: path for path in inputs for mark in _identities(path)}
    for output in outputs:
        for mark in _identities(output):
            if mark in read:
                raise InputError(
                    tr("Writing {path} would replace {name}, which this work reads. Nothing was "
                       "written: choose another name or folder.", path=output, name=read[mark].name)
                )  # fmt: skip
        try:
            _check_replaceable(output)
        except OSError as error:
            raise cannot_write(error) from error


def _identities(path: Path) -> Iterator[object]:
    with suppress(OSError, ValueError):
        # Resolved first: `new/../table.csv` leads nowhere until the folder `new` has been made.
        real = Path(os.path.realpath(path))
        status = real.stat()
        yield real
        # Some network drives number every file 0.
        if status.st_ino:
            yield status.st_dev, status.st_ino


def is_within(path: Path, folder: Path) -> bool:
    """Once links are followed."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def safe_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """File names that stay in their folder, on any system, and differ even ignoring case."""
    used = {name.casefold() for name in taken}
    result = []
    for name in names:
        stem = re.sub(r"[^\w .,'()=+-]", "_", unicodedata.normalize("NFC", name))[:60].strip(". ")
        if not stem or _RESERVED_ON_WINDOWS.fullmatch(stem):
            stem = f"_{stem}"
        candidate, copy = stem, 1
        while candidate.casefold() in used:
            copy += 1
            candidate = f"{stem}-{copy}"
        used.add(candidate.casefold())
        result.append(candidate)
    return result
