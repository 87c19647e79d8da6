"""The table that compares an experiment's runs, as text for people."""

from functools import partial

from core.base import notation
from core.base.i18n import tr, tr_count
from core.datasets.dataset import Dataset
from core.datasets.split import PARTS, TEST
from core.lab.model import RunSpec
from core.methods.backprop import patterns_per_update
from core.settings.parameters import Settings
from core.studies.runs.results import ExperimentResults, RunResult


def comparison(
    runs: ExperimentResults, with_limits: bool = True
) -> tuple[list[str], list[list[str]]]:
    """Its headings, and a row for each result."""
    specs, titles = runs.experiment.runs, runs.experiment.run_titles()
    results = runs.results
    columns = {
        tr("Name"): [_name(titles[index], specs[index], one) for index, one in results.items()],
        tr("Iterations"): [notation.count(result.iterations) for result in results.values()],
        tr("Paper"): [_reported(specs[index]) for index in results],
        tr("Evaluations"): [evaluations_text(r.evaluations, r.settings) for r in results.values()],
        "∇F": [notation.count(result.counts.gradients) for result in results.values()],
        "∇²F, J": [notation.count(result.counts.hessians) for result in results.values()],
        tr("Time"): [notation.duration(result.seconds) for result in results.values()],
        **(_metric_columns if runs.experiment.problem.dataset else _point_columns)(runs),
        tr("How it ended"): [
            result.ending.describe(with_limits) if result.ending else _progress(result)
            for result in results.values()
        ],
    }
    if not any(columns[tr("Paper")]):
        del columns[tr("Paper")]
    return list(columns), [list(row) for row in zip(*columns.values(), strict=True)]


def spare_headings(runs: ExperimentResults) -> list[str]:
    """Of the columns that a narrow table can do without, the least needed first."""
    if not (dataset := runs.experiment.problem.dataset):
        return []
    validation = f"{_measure(dataset)[1]} {tr('validation')}"
    return [
        "∇²F, J",
        "∇F",
        tr("Kept"),
        tr("Evaluations"),
        *([validation] if dataset.part_sizes[TEST] else []),
    ]


def _measure(dataset: Dataset) -> tuple[str, str]:
    return ("accuracy", tr("Accuracy")) if dataset.classifies else ("rmse", tr("RMSE"))


def starts_tried(run: RunSpec, result: RunResult) -> int:
    """Fewer than its restarts, if it was stopped before they had all begun."""
    return (result.restarts_done or 1) if result.ending else run.restarts


def _name(title: str, run: RunSpec, result: RunResult) -> str:
    count = starts_tried(run, result)
    return title if count == 1 else tr("{run}, best of {count}", run=title, count=count)


def evaluations_text(evaluations: int, settings: Settings) -> str:
    """One of a few patterns costs less than one of F, so it says which."""
    count, size = notation.count(evaluations), patterns_per_update(settings)
    if not size:
        return count
    return tr_count(
        "{count} × {size} pattern", "{count} × {size} patterns", size, count=count, size=size
    )


def _progress(result: RunResult) -> str:
    if result.restarts_done is None:
        return tr("Running…")
    return tr("Restarts finished: {count}…", count=result.restarts_done)


def _point_columns(runs: ExperimentResults) -> dict[str, list[str]]:
    results = runs.results.values()
    return {
        tr("Final F"): [notation.number(result.value) for result in results],
        tr("Final point"): [notation.point(result.point) for result in results],
    }


def _metric_columns(runs: ExperimentResults) -> dict[str, list[str]]:
    dataset = runs.experiment.problem.dataset
    assert dataset
    titles = dict(zip(PARTS, (tr("training"), tr("validation"), tr("test")), strict=True))
    seen = [runs.problem_of(index).dataset or dataset for index in runs.results] or [dataset]
    parts = [part for k, part in enumerate(PARTS) if any(one.part_sizes[k] for one in seen)]
    # Targets in different units cannot share one error.
    names = [f"_{column.name}" for column in dataset.target_columns[:4]]

    def scores(metrics: dict[str, float], key: str) -> str:
        keys = [key + name for name in names] if len(names) > 1 else [key]
        digits = 3 if key == "baseline" else 4
        shown = notation.percent if dataset.classifies else partial(notation.number, digits=digits)
        return " / ".join(shown(metrics[k]) for k in keys).replace("nan", "–")

    def column(part: str, key: str) -> list[str]:
        return [
            scores(one.metrics[part], key) if one.metrics and part in one.metrics else ""
            for one in runs.results.values()
        ]

    kept = [
        notation.count(r.restored) if r.restored is not None else "" for r in runs.results.values()
    ]
    columns = {tr("Kept"): kept} if any(kept) else {}
    key, title = _measure(dataset)
    for part in parts:
        pairs = zip(column(part, key), column(part, "baseline"), strict=True)
        heading = f"{title} {titles[part]}"
        columns[tr("{score} (baseline)", score=heading) if part == parts[0] else heading] = [
            own and f"{own} ({baseline})" for own, baseline in pairs
        ]
    if dataset.series:
        if dataset.series.lagging.season:
            columns[tr("No network")] = column(parts[-1], "without_network")
        # R² would flatter any series with a trend.
        columns[f"{tr('MAPE')} {titles[parts[-1]]} (%)"] = column(parts[-1], "mape")
    elif not dataset.classifies:
        columns[f"R² {titles[parts[-1]]}"] = column(parts[-1], "r2")
    return columns


def _reported(run: RunSpec) -> str:
    iterations = "" if run.paper_iterations is None else notation.count(run.paper_iterations)
    seconds = "" if run.paper_seconds is None else f"({notation.number(run.paper_seconds)} s)"
    return f"{iterations} {seconds}".strip()
