"""A hand-in: the report, the logs, and a lab file that reproduces them."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from core.base.files import is_within, replacing, safe_names
from core.base.i18n import tr_lab
from core.export.folder import LAB, MANIFEST, REPORT, TABLES, plan_folder
from core.export.manifest import with_manifest
from core.export.plan import Plan
from core.lab import labfile
from core.lab.model import Lab
from core.studies.lab_results import LabResults
from core.tables.csvfile import Dialect


def plan_hand_in(folder: Path, results: LabResults, dialect: Dialect) -> Plan:
    """The report comes first: it takes the longest, and until it is done nothing is replaced."""
    from core.export.report import write_report

    lab = results.stopped.ending_there(results.lab)
    plan: Plan = {folder / REPORT: partial(write_report, results)}
    # Its tables go with it, each under a name of its own, and as they were when they were read.
    read = {
        index: (Path(one.problem.source["table"]), one.problem.context.table.data)
        for index, one in enumerate(lab.experiments)
        if "table" in one.problem.source
    }
    sources = dict.fromkeys([*read.values(), *((Path(one.table), b"") for one in lab.set_aside)])
    stems = safe_names(path.stem for path, _ in sources)
    copies = {
        source: folder / TABLES / f"{stem}{source[0].suffix}"
        for source, stem in zip(sources, stems, strict=True)
    }
    for index, source in read.items():
        plan[copies[source]] = partial(_write_bytes, source[1])
        moved = lab.experiments[index].problem.edited(table=str(copies[source]))
        lab = lab.with_experiment(index, replace(lab.experiments[index], problem=moved))
    waiting = [replace(one, table=str(copies[Path(one.table), b""])) for one in lab.set_aside]
    plan[folder / LAB] = partial(labfile.save, replace(lab, set_aside=tuple(waiting)))
    plan |= plan_folder(folder, results, dialect, (), lab.guide.hidden)
    # An earlier hand-in may have the only copy that is left of a missing table.
    return with_manifest(folder, plan, [Path(one.table) for one in waiting])


def hand_in_folder(
    parent: Path, lab: Lab, lab_file: Path | None, in_use: Sequence[Path] = ()
) -> Path:
    """One for each student and lab. Only an earlier hand-in of theirs is ever replaced, and
    not one that holds a file in use."""
    title = tr_lab(lab.title) or (lab_file.stem if lab_file else "")
    whole = " - ".join(filter(None, (lab.author.strip(), title)))
    (name,) = safe_names([whole])
    if len(whole) > 50 and name != whole:
        # Titles often differ only at the end, which has been cut off.
        name = f"{name[:53].rstrip()} {hashlib.sha256(whole.encode()).hexdigest()[:6]}"
    candidates = (parent / (name if copy == 1 else f"{name}-{copy}") for copy in count(1))
    return next(folder for folder in candidates if _is_free(folder, in_use))


def _is_free(folder: Path, in_use: Sequence[Path]) -> bool:
    if any(is_within(path, folder) for path in in_use):
        return False
    # Without a list of its files, there is no telling which are left over from before.
    return os.path.exists(folder / MANIFEST) or not os.path.exists(folder / LAB)


def _write_bytes(data: bytes, path: Path) -> None:
    with replacing(path) as file:
        file.write(data)
