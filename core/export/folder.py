"""Everything a lab gave, as a folder of files."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from core.base.files import safe_names
from core.base.hand_in_file import LAB, TABLES
from core.export.picture_options import PictureOptions
from core.export.plan import Plan
from core.studies.lab_results import LabResults
from core.studies.study import AnyStudy, Output, studies, studies_in
from core.tables.csvfile import Dialect

REPORT = "report.pdf"
PICTURE_FORMATS = ("png", "svg", "pdf")


def plan_folder(
    folder: Path,
    results: LabResults,
    dialect: Dialect,
    formats: Sequence[str] = (),
    hidden: Collection[str] = (),
    options: PictureOptions | None = None,
) -> Plan:
    """Nothing is computed until the plan is carried out. `hidden` is what a guided lab hides."""
    experiments, every = results.lab.experiments, studies().values()
    plan: Plan = {
        folder / table.name: partial(_write_for_lab, results, study, table, dialect)
        for study in every
        if study.key not in hidden
        for table in study.lab_tables(hidden)
    }
    taken = [table.name for study in every for table in study.lab_tables(())]
    names = safe_names((one.name for one in experiments), [*taken, REPORT, LAB, TABLES])
    for index, name in enumerate(names):
        plan |= _plan_files(folder / name, results, index, dialect, hidden)
        if formats:
            # Matplotlib takes longer to import than most labs take to run.
            from core.export.pictures import plan_pictures

            plan |= plan_pictures(folder / name, results, index, formats, hidden, options)
    return plan


def _plan_files(
    folder: Path, results: LabResults, index: int, dialect: Dialect, hidden: Collection[str]
) -> Plan:
    experiment = results.lab.experiments[index]
    shown = studies_in(experiment, hidden)
    tables = [(study, table) for study in shown for table in study.tables(experiment)]
    others = [(study, file) for study in shown for file in study.files(experiment)]
    names = [f"{stem}.csv" for stem in safe_names(table.name for _, table in tables)]
    names += [file.name for _, file in others]
    return {
        folder / name: partial(_write, results, index, study, output, dialect)
        for name, (study, output) in zip(names, tables + others, strict=True)
    }


def _write(
    results: LabResults, index: int, study: AnyStudy, output: Output, dialect: Dialect, path: Path
) -> None:
    output.write(results.of(study, index), dialect, path)


def _write_for_lab(
    results: LabResults, study: AnyStudy, output: Output, dialect: Dialect, path: Path
) -> None:
    indices = range(len(results.lab.experiments))
    output.write([results.of(study, index) for index in indices], dialect, path)
