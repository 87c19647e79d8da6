"""Reading users' text and writing files without ever leaving half of one."""

import os
import re
import secrets
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def decode(data: bytes) -> str | None:
    """Text as Notepad and spreadsheets save it, or None if it is not text."""
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    return None if match is None else str(match)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only once everything is on the disk."""
    draft = path.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        # The user knows the file by its real name.
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        if os.path.lexists(draft):
            draft.unlink()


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
