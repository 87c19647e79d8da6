"""A hand-in: one file with the report, and a lab that reproduces it. Logs are left out, since
opening it computes them again."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from core.base.errors import InputError
from core.base.files import is_within, safe_names, write_bytes
from core.base.hand_in_file import LAB, REPORT, SUFFIX, TABLES, pack, packed_table
from core.base.i18n import tr_lab
from core.export.table_copies import reading_from, safe_name, source_of
from core.lab import labfile
from core.lab.model import Lab
from core.studies.lab_results import LabResults
from core.tables import limits


def write_hand_in(results: LabResults, path: Path) -> None:
    from core.export.report import report_of

    lab, path = results.stopped.ending_there(results.lab), path.absolute()
    read = [*filter(None, map(source_of, lab.experiments))]
    sources = dict.fromkeys([*read, *((Path(one.table), b"") for one in lab.set_aside)])
    names = [Path(safe_name(table)) for table, _ in sources]
    stems = zip(sources, safe_names(name.stem for name in names), names, strict=True)
    copies = {source: path / TABLES / f"{stem}{name.suffix}" for source, stem, name in stems}
    tables = {f"{TABLES}/{copy.name}": data or _earlier(copy) for (_, data), copy in copies.items()}
    waiting = [replace(one, table=str(copies[Path(one.table), b""])) for one in lab.set_aside]
    lab = replace(reading_from(lab, copies), set_aside=tuple(waiting))
    members = {LAB: labfile.as_bytes(lab, path), REPORT: report_of(results), **tables}
    write_bytes(pack({name: data for name, data in members.items() if data}), path)


def _earlier(copy: Path) -> bytes:
    """The hand-in that is being replaced may have the last copy of a missing table."""
    with suppress(InputError):
        return packed_table(copy, limits.MAX_BYTES) or b""
    return b""


def hand_in_path(
    folder: Path, lab: Lab, lab_file: Path | None, in_use: Sequence[Path] = ()
) -> Path:
    """One for each student and lab, and never one that is in use."""
    title = tr_lab(lab.title) or (lab_file.stem if lab_file else "")
    # An untitled lab's file may have their name in its own already.
    student = [one for one in (lab.student, lab.author.strip()) if lab.title or one not in title]
    parts = [*filter(None, (*student, title))]
    name = " - ".join(safe_names([part])[0][:40].rstrip(". ") for part in parts)
    if max(map(len, parts), default=0) > 40:
        # Titles often differ only at the end, which has been cut off.
        name += f" {hashlib.sha256(ascii(parts).encode()).hexdigest()[:6]}"
    names = (f"{name or '_'}{f'-{copy}' if copy > 1 else ''}{SUFFIX}" for copy in count(1))
    return next(
        folder / one for one in names if not any(is_within(used, folder / one) for used in in_use)
    )
