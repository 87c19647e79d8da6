"""The table that compares an experiment's runs, as text for people."""

from functools import partial

from core import notation
from core.data.split import PARTS
from core.i18n import tr
from core.lab import RunSpec
from core.problems import TableNetwork
from core.results import Solution


def comparison(solution: Solution, with_limits: bool = True) -> tuple[list[str], list[list[str]]]:
    """Its headings, and a row for each result."""
    runs, titles = solution.experiment.runs, solution.experiment.run_titles()
    results = solution.results
    columns = {
        tr("Name"): [titles[index] for index in results],
        tr("Iterations"): [notation.count(result.iterations) for result in results.values()],
        tr("Paper"): [_reported(runs[index]) for index in results],
        tr("Evaluations"): [notation.count(result.evaluations) for result in results.values()],
        tr("Time"): [notation.duration(result.seconds) for result in results.values()],
        **(
            _metric_columns
            if isinstance(solution.experiment.problem, TableNetwork)
            else _point_columns
        )(solution),
        tr("How it ended"): [
            result.ending.describe(with_limits) if result.ending else tr("Running…")
            for result in results.values()
        ],
    }
    if not any(columns[tr("Paper")]):
        del columns[tr("Paper")]
    return list(columns), [list(row) for row in zip(*columns.values(), strict=True)]


def _point_columns(solution: Solution) -> dict[str, list[str]]:
    results = solution.results.values()
    return {
        tr("Final F"): [notation.number(result.value) for result in results],
        tr("Final point"): [notation.point(result.point) for result in results],
    }


def _metric_columns(solution: Solution) -> dict[str, list[str]]:
    problem = solution.experiment.problem
    assert isinstance(problem, TableNetwork)
    titles = tr("Training"), tr("Validation"), tr("Test")
    parts = [
        (part, title)
        for part, title, size in zip(PARTS, titles, problem.part_sizes, strict=True)
        if size
    ]
    key, name = ("accuracy", tr("Accuracy")) if problem.classifies else ("rmse", tr("RMSE"))
    wanted = [
        (f"{name}: {title}" if part == "training" else title, part, key) for part, title in parts
    ]
    wanted += [] if problem.classifies else [(f"R²: {parts[-1][1]}", parts[-1][0], "r2")]
    shown = notation.percent if problem.classifies else partial(notation.number, digits=4)
    return {
        title: [shown(r.metrics[part][key]) if r.metrics else "" for r in solution.results.values()]
        for title, part, key in wanted
    }


def _reported(run: RunSpec) -> str:
    iterations = "" if run.paper_iterations is None else notation.count(run.paper_iterations)
    seconds = "" if run.paper_seconds is None else f"({notation.number(run.paper_seconds)} s)"
    return f"{iterations} {seconds}".strip()
