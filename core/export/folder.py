"""Everything a lab gave, as a folder of files."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path

from core.base.files import safe_names
from core.engine.trace import Trace
from core.export.plan import Plan
from core.export.studies import write_outcomes, write_starts, write_sweep
from core.lab import labfile
from core.problems.network import saved_model
from core.studies.lab_results import LabResults
from core.studies.runs.summary import write_summary
from core.studies.training.files import write_own_predictions, write_weights
from core.tables.csvfile import Dialect, write_blocks

SUMMARY, REPORT, LAB = "summary.csv", "report.pdf", f"lab{labfile.SUFFIX}"
TABLES, MANIFEST = "tables", "contents.sha256"
PICTURE_FORMATS = ("png", "svg", "pdf")


def write_log(trace: Trace, dialect: Dialect, path: Path) -> None:
    write_blocks(path, trace.columns, [trace.rows], dialect)


def plan_folder(
    folder: Path,
    book: LabResults,
    dialect: Dialect,
    formats: Sequence[str] = (),
    hidden: Collection[str] = (),
) -> Plan:
    """Nothing is computed until the plan is carried out. `hidden` is what a guided lab hides."""
    plan: Plan = {}
    if "table" not in hidden:
        plan[folder / SUMMARY] = partial(_write_lab_summary, book, dialect)
    experiments = book.lab.experiments
    for index, name in enumerate(
        safe_names((e.name for e in experiments), [SUMMARY, REPORT, LAB, TABLES, MANIFEST])
    ):
        tables = _tables(book, index, hidden)
        for stem, (_, write) in zip(safe_names(name for name, _ in tables), tables, strict=True):
            plan[folder / name / f"{stem}.csv"] = partial(write, dialect)
        if experiments[index].problem.dataset:
            names = safe_names(experiments[index].run_names())
            for run in experiments[index].active_runs():
                plan[folder / name / f"{names[run]}-network{saved_model.SUFFIX}"] = partial(
                    _write_model, book, index, run
                )
        if formats:
            # Matplotlib takes longer to import than most labs take to run.
            from core.export.pictures import plan_pictures

            plan |= plan_pictures(folder / name, book, index, formats, hidden)
    return plan


def _tables(
    book: LabResults, index: int, hidden: Collection[str]
) -> list[tuple[str, Callable[[Dialect, Path], None]]]:
    experiment = book.lab.experiments[index]
    tables: list[tuple[str, Callable[[Dialect, Path], None]]] = [
        (name, partial(_write_run, book, index, run))
        for run, name in enumerate(experiment.run_names())
        if run in experiment.active_runs()
    ]
    for run, spec in experiment.active_runs().items():
        if experiment.problem.dataset:
            for suffix, of_weights in (
                ("predictions", write_own_predictions),
                ("weights", write_weights),
            ):
                name = f"{experiment.run_names()[run][:48]}-{suffix}"
                tables.append((name, partial(_write_trained, of_weights, book, index, run)))
        if spec.sweep and "sweep" not in hidden:
            name = f"{experiment.run_names()[run][:48]}-sweep"
            tables.append((name, partial(_write_sweep, book, index, run)))
    for place, name in enumerate(experiment.multistart_names()):
        for suffix, write in (("starts", write_starts), ("outcomes", write_outcomes)):
            tables.append(
                (f"{name[:48]}-{suffix}", partial(_write_survey, write, book, index, place))
            )
    return tables


def _write_trained(
    write: Callable[..., None], book: LabResults, index: int, run: int, dialect: Dialect, path: Path
) -> None:
    write(
        book.lab.experiments[index].problem, book.solution(index).results[run].point, dialect, path
    )


def _write_model(book: LabResults, index: int, run: int, path: Path) -> None:
    saved_model.save_model(book.assessment(index, run).model, path)


def _write_sweep(book: LabResults, index: int, run: int, dialect: Dialect, path: Path) -> None:
    write_sweep(book.sweep(index, run), dialect, path)


def _write_survey(
    write: Callable[..., None],
    book: LabResults,
    index: int,
    place: int,
    dialect: Dialect,
    path: Path,
) -> None:
    write(book.findings(index), place, dialect, path)


def _write_lab_summary(book: LabResults, dialect: Dialect, path: Path) -> None:
    write_summary(book.solutions(), dialect, path)


def _write_run(book: LabResults, experiment: int, run: int, dialect: Dialect, path: Path) -> None:
    write_log(book.solution(experiment).results[run].trace, dialect, path)
