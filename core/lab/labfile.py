"""Lab files: finding, opening and saving them."""

import hashlib
import os
from collections.abc import Collection
from pathlib import Path

from core import RESOURCES
from core.base import hand_in_file
from core.base.errors import InputError, cannot_read, cannot_write
from core.base.files import decode, write_bytes
from core.base.i18n import tr
from core.lab.model import Lab
from core.lab.reading import loads
from core.lab.writing import dumps
from core.settings.toml_section import nearest, quoted

__all__ = [
    "SUFFIX",
    "as_bytes",
    "builtin_labs",
    "dumps",
    "find_lab",
    "load",
    "loads",
    "save",
    "stamp",
    "text_of",
]

SUFFIX = ".ladera"
MAX_BYTES = 8 * 2**20


def builtin_labs() -> dict[str, Path]:
    """By name, the paper's first."""
    paths = sorted((RESOURCES / "labs").glob(f"*{SUFFIX}"))
    return {path.stem: path for path in sorted(paths, key=lambda p: p.stem[:6] != "paper-")}


def find_lab(name: str) -> Path:
    """A file, or else a built-in lab or one from the folder beside the program."""
    path, builtin = Path(name), builtin_labs()
    if name in builtin and not path.is_file():
        return builtin[name]
    # Listing them reads lab files, which needs this module.
    from core.lab import lab_folder

    if path.parts[:1] == (lab_folder.NAME,) and not path.is_file():
        path = lab_folder.placed_labs().get(path.as_posix(), path)
    if not path.suffix and not os.path.exists(path):
        raise InputError(
            tr(
                "There is no file or built-in lab {name}; the nearest built-in one is {nearest}.",
                name=quoted(name),
                nearest=quoted(nearest(name, builtin)),
            )
        )
    return path


def load(
    path: Path, shares: Collection[str] = (), folder: Path | None = None, is_draft: bool = False
) -> Lab:
    """A lab file or a hand-in. `folder` is where its tables' paths start from, if not its own."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
            if (is_packed := hand_in_file.is_zip(data)) and len(data) > MAX_BYTES:
                data = hand_in_file.contents(path)
    except OSError as error:
        raise cannot_read(error) from error
    folder = path.absolute() if is_packed else folder or path.absolute().parent
    try:
        return loads(text_of(data), folder, shares, is_draft, is_packed)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error


def text_of(data: bytes) -> str:
    """The lab in the bytes of a lab file or a hand-in. Raises InputError."""
    if hand_in_file.is_zip(data):
        if (packed := hand_in_file.unpack(data, hand_in_file.LAB, MAX_BYTES)) is None:
            raise InputError(tr("it is neither a lab nor a hand-in"))
        data = packed
    if (text := decode(_within_limit(data))) is None:
        raise InputError(tr("it is not a text file"))
    return text


def as_bytes(lab: Lab, folder: Path) -> bytes:
    """Raises InputError if it could not be opened again."""
    return _within_limit(dumps(lab, folder).encode())


def _within_limit(data: bytes) -> bytes:
    if len(data) > MAX_BYTES:
        raise InputError(tr("a lab file may have up to {size} MB", size=MAX_BYTES >> 20))
    return data


def stamp(path: Path) -> str:
    """Changes whenever the file's content does. Empty if it cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.sha256(file.read(MAX_BYTES + 1)).hexdigest()
    except OSError:
        return ""


def save(lab: Lab, path: Path) -> None:
    data = as_bytes(lab, path.absolute().parent)
    try:
        write_bytes(data, path)
    except OSError as error:
        raise cannot_write(error) from error
