"""Everything a lab gave, as a folder of files. It is planned first, so a caller can ask first."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from core import labfile
from core.data import model
from core.endings import Ending
from core.errors import cannot_read, cannot_write
from core.export.csvfile import Dialect, write_blocks, write_rows
from core.export.surveys import write_outcomes, write_starts, write_sweep
from core.export.training import write_own_predictions, write_weights
from core.files import replacing, safe_names
from core.problems import TableNetwork
from core.results import Solution
from core.trace import Trace
from core.workbook import Workbook

SUMMARY, REPORT, LAB = "summary.csv", "report.pdf", f"lab{labfile.SUFFIX}"
TABLES = "tables"
PICTURE_FORMATS = ("png", "svg", "pdf")

# Each file, and what writes it.
Plan = dict[Path, Callable[[Path], None]]


def write_log(trace: Trace, dialect: Dialect, path: Path) -> None:
    write_blocks(path, trace.columns, [trace.rows], dialect)


def write_summary(solutions: Sequence[Solution], dialect: Dialect, path: Path) -> None:
    write_rows(path, summary(solutions), dialect)


def plan_folder(
    folder: Path, book: Workbook, dialect: Dialect, formats: Sequence[str] = ()
) -> Plan:
    """Nothing is computed until the plan is carried out."""
    plan: Plan = {folder / SUMMARY: partial(_write_lab_summary, book, dialect)}
    experiments = book.lab.experiments
    for index, name in enumerate(
        safe_names((e.name for e in experiments), [SUMMARY, REPORT, LAB, TABLES])
    ):
        tables = _tables(book, index)
        for stem, (_, write) in zip(safe_names(name for name, _ in tables), tables, strict=True):
            plan[folder / name / f"{stem}.csv"] = partial(write, dialect)
        if isinstance(experiments[index].problem, TableNetwork):
            names = safe_names(experiments[index].run_names())
            for run in experiments[index].active_runs():
                plan[folder / name / f"{names[run]}-network{model.SUFFIX}"] = partial(
                    _write_model, book, index, run
                )
        if formats:
            # Matplotlib takes longer to import than most labs take to run.
            from core.export.pictures import plan_pictures

            plan |= plan_pictures(folder / name, book, index, formats)
    return plan


def _tables(book: Workbook, index: int) -> list[tuple[str, Callable[[Dialect, Path], None]]]:
    experiment = book.lab.experiments[index]
    tables: list[tuple[str, Callable[[Dialect, Path], None]]] = [
        (name, partial(_write_run, book, index, run))
        for run, name in enumerate(experiment.run_names())
        if run in experiment.active_runs()
    ]
    for run, spec in experiment.active_runs().items():
        if isinstance(experiment.problem, TableNetwork):
            for suffix, of_weights in (
                ("predictions", write_own_predictions),
                ("weights", write_weights),
            ):
                name = f"{experiment.run_names()[run][:48]}-{suffix}"
                tables.append((name, partial(_write_trained, of_weights, book, index, run)))
        if spec.sweep:
            name = f"{experiment.run_names()[run][:48]}-sweep"
            tables.append((name, partial(_write_sweep, book, index, run)))
    for place, name in enumerate(experiment.multistart_names()):
        for suffix, write in (("starts", write_starts), ("outcomes", write_outcomes)):
            tables.append(
                (f"{name[:48]}-{suffix}", partial(_write_survey, write, book, index, place))
            )
    return tables


def _write_trained(
    write: Callable[..., None], book: Workbook, index: int, run: int, dialect: Dialect, path: Path
) -> None:
    write(
        book.lab.experiments[index].problem, book.solution(index).results[run].point, dialect, path
    )


def _write_model(book: Workbook, index: int, run: int, path: Path) -> None:
    model.save_model(book.assessment(index, run).model, path)


def _write_sweep(book: Workbook, index: int, run: int, dialect: Dialect, path: Path) -> None:
    write_sweep(book.sweep(index, run), dialect, path)


def _write_survey(
    write: Callable[..., None], book: Workbook, index: int, place: int, dialect: Dialect, path: Path
) -> None:
    write(book.findings(index), place, dialect, path)


def _write_lab_summary(book: Workbook, dialect: Dialect, path: Path) -> None:
    write_summary(book.solutions(), dialect, path)


def _write_run(book: Workbook, experiment: int, run: int, dialect: Dialect, path: Path) -> None:
    write_log(book.solution(experiment).results[run].trace, dialect, path)


def plan_hand_in(folder: Path, book: Workbook, dialect: Dialect) -> Plan:
    """The report, beside the logs and the lab file that reproduces them."""
    from core.export.report import write_report

    plan: Plan = {}
    lab, tables = book.lab, [e.problem.source.get("table") for e in book.lab.experiments]
    # Its tables go with it, each under a name of its own.
    sources = [Path(table) for table in dict.fromkeys(filter(None, tables))]
    stems = safe_names(path.stem for path in sources)
    copies = {
        path: folder / TABLES / f"{stem}{path.suffix}"
        for path, stem in zip(sources, stems, strict=True)
    }
    plan |= {copy: partial(_copy, path) for path, copy in copies.items() if copy != path}
    for index, table in enumerate(tables):
        if table:
            moved = lab.experiments[index].problem.edited(table=str(copies[Path(table)]))
            lab = lab.with_experiment(index, replace(lab.experiments[index], problem=moved))
    plan |= {folder / LAB: partial(labfile.save, lab), folder / REPORT: partial(write_report, book)}
    return plan | plan_folder(folder, book, dialect)


def _copy(source: Path, path: Path) -> None:
    try:
        data = source.read_bytes()
    except OSError as error:
        raise cannot_read(error) from error
    with replacing(path) as file:
        file.write(data)


def carry_out(plan: Plan) -> None:
    for path, write in plan.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write(path)
        except OSError as error:
            raise cannot_write(error) from error


def summary(solutions: Sequence[Solution]) -> Iterator[list[object]]:
    """A table's weights are left to their own file, and its metrics take their place."""
    rows = [row for solution in solutions for row in _summary_rows(solution)]
    fixed = "experiment run method stop end iterations paper_iterations evaluations seconds value"
    header = dict.fromkeys([*fixed.split(), "gradient_norm", *(key for row in rows for key in row)])
    yield list(header)
    yield from (list(map(row.get, header)) for row in rows)


def _summary_rows(solution: Solution) -> Iterator[dict[str, object]]:
    experiment, names = solution.experiment, solution.experiment.run_names()
    for index, result in solution.results.items():
        run, ending = experiment.runs[index], result.ending or Ending("cancelled")
        metrics = result.metrics or {}
        yield {
            "experiment": experiment.name,
            "run": names[index],
            "method": run.method_key,
            "stop": ending.stop,
            "end": ending.shape or ending.cause,
            "iterations": result.iterations,
            "paper_iterations": run.paper_iterations,
            "evaluations": result.evaluations,
            "seconds": result.seconds,
            "value": result.value,
            "gradient_norm": result.trace.gradient_norms[result.row],
            **({} if metrics else dict(zip(experiment.problem.names, result.point, strict=True))),
            **{f"{part}_{key}": value for part in metrics for key, value in metrics[part].items()},
        }
