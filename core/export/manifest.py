"""The list of what Ladera wrote in a hand-in's folder, so that the next one can clear it away.

It is in the format of `sha256sum`. A file is removed only while it is exactly as it was written.
"""

import hashlib
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from pathlib import Path

from core.base.files import remove_drafts, replacing
from core.export.folder import MANIFEST
from core.export.plan import Plan


def with_manifest(folder: Path, plan: Plan, spared: Collection[Path]) -> Plan:
    """`spared` are not written, but stay if they are there."""
    noted: Plan = {path: partial(_write_noted, folder, write) for path, write in plan.items()}
    return noted | {folder / MANIFEST: partial(_close, [*plan, *spared])}


def _line(folder: Path, path: Path) -> str:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return f"{digest}  {path.relative_to(folder).as_posix()}\n"


def _write_noted(folder: Path, write: Callable[[Path], None], path: Path) -> None:
    """One by one, so that what a cancelled hand-in wrote is on the list too."""
    write(path)
    with (folder / MANIFEST).open("ab") as file:
        file.write(_line(folder, path).encode())


def _close(wanted: Collection[Path], manifest: Path) -> None:
    folder, written = manifest.parent, [path for path in wanted if path.is_file()]
    listed = manifest.read_bytes().decode(errors="replace").splitlines(keepends=True)
    # The last line about a file is the one that holds.
    lines = {folder / line[66:].rstrip("\n"): line for line in listed}
    for path in lines.keys() - set(written):
        with suppress(FileNotFoundError, ValueError):
            if _is_left_over(folder, path, written) and _line(folder, path) == lines[path]:
                path.unlink()
                remove_drafts(path.parent)
                with suppress(OSError):
                    path.parent.rmdir()
    for place in {path.parent for path in written}:
        remove_drafts(place)
    with replacing(manifest) as file:
        file.write("".join(_line(folder, path) for path in written).encode())


def _is_left_over(folder: Path, path: Path, written: Collection[Path]) -> bool:
    # The list is only text, and may name anything.
    parts = path.relative_to(folder).parts
    if ".." in parts or path.resolve() != folder.resolve().joinpath(*parts) or not path.is_file():
        return False
    # Where case is ignored, a run renamed from "a" to "A" has kept its file.
    alike = (other for other in written if str(other).casefold() == str(path).casefold())
    return not any(map(path.samefile, alike))
