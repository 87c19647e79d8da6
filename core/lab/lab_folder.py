"""The labs that an instructor has placed in a folder beside the program."""

import os
import sys
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from core import RESOURCES
from core.base.errors import InputError
from core.base.i18n import tr, tr_lab
from core.lab import labfile

NAME, MOST_LABS = "labs", 500


class Placed(NamedTuple):
    name: str
    path: Path
    title: str
    # Why it cannot be opened, if it cannot.
    reason: str = ""


def folder() -> Path:
    is_bundle = getattr(sys, "frozen", False)
    return (Path(sys.executable).parent if is_bundle else RESOURCES.parent) / NAME


def placed_labs() -> dict[str, Path]:
    """By a name such as labs/week 1/rates, which no built-in lab can have."""
    found, top = dict[str, Path](), folder()
    for place, folders, files in os.walk(top):
        folders[:] = sorted((one for one in folders if one[0] != "."), key=str.casefold)
        for name in sorted(files, key=str.casefold):
            path = Path(place, name)
            if path.suffix.lower() == labfile.SUFFIX and name[0] != "." and len(found) < MOST_LABS:
                found[path.relative_to(top.parent).with_suffix("").as_posix()] = path
    return found


def read_placed(shares: Collection[str] = ()) -> list[Placed]:
    return [_read(name, path, shares) for name, path in placed_labs().items()]


def _read(name: str, path: Path, shares: Collection[str]) -> Placed:
    try:
        lab = labfile.load(path, shares)
    except InputError as error:
        return Placed(name, path, path.stem, str(error))
    title = " ".join(tr_lab(lab.title).split()) or path.stem
    if lab.is_master:
        title = tr("{title} (a master, with its key)", title=title)
    return Placed(name, path, title)
