"""The summary: a row for each run of a lab."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from core.engine.endings import Ending
from core.studies.runs.comparison_table import starts_tried
from core.studies.runs.results import ExperimentResults
from core.tables.csvfile import Dialect, write_rows

_LAST = ("gradients", "hessians", "restarts")


def write_summary(experiments: Sequence[ExperimentResults], dialect: Dialect, path: Path) -> None:
    write_rows(path, summary(experiments), dialect)


def summary(experiments: Sequence[ExperimentResults]) -> Iterator[list[object]]:
    """A table's weights are left to their own file, and its metrics take their place."""
    rows = [row for runs in experiments for row in _summary_rows(runs)]
    fixed = "experiment run method stop end iterations paper_iterations evaluations seconds value"
    keys = (key for row in rows for key in row if key not in _LAST)
    # Baselines follow all the scores, which spreadsheets may find by their place.
    others = sorted(keys, key=lambda key: key.endswith("_baseline"))
    header = dict.fromkeys([*fixed.split(), "gradient_norm", *others, *_LAST])
    yield list(header)
    yield from (list(map(row.get, header)) for row in rows)


def _summary_rows(runs: ExperimentResults) -> Iterator[dict[str, object]]:
    experiment, names = runs.experiment, runs.experiment.run_names()
    for index, result in runs.results.items():
        run, ending = experiment.runs[index], result.ending or Ending("cancelled")
        metrics = result.metrics or {}
        yield {
            "experiment": experiment.name,
            "run": names[index],
            "method": None if "runs" in runs.hidden else run.method_key,
            "stop": ending.stop,
            "end": ending.shape or ending.cause,
            "iterations": result.iterations,
            "paper_iterations": run.paper_iterations,
            **result.counts._asdict(),
            "restarts": starts_tried(run, result),
            "seconds": result.seconds,
            "value": result.value,
            "gradient_norm": result.trace.gradient_norms[result.row],
            **({} if metrics else dict(zip(experiment.problem.names, result.point, strict=True))),
            **{f"{part}_{key}": value for part in metrics for key, value in metrics[part].items()},
        }
