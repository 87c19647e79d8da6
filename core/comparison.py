"""The table that compares an experiment's runs, as text for people."""

from core import notation
from core.i18n import tr
from core.lab import RunSpec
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
        tr("Final F"): [notation.number(result.value) for result in results.values()],
        tr("Final point"): [notation.point(result.point) for result in results.values()],
        tr("How it ended"): [
            result.ending.describe(with_limits) if result.ending else tr("Running…")
            for result in results.values()
        ],
    }
    if not any(columns[tr("Paper")]):
        del columns[tr("Paper")]
    return list(columns), [list(row) for row in zip(*columns.values(), strict=True)]


def _reported(run: RunSpec) -> str:
    iterations = "" if run.paper_iterations is None else notation.count(run.paper_iterations)
    seconds = "" if run.paper_seconds is None else f"({notation.number(run.paper_seconds)} s)"
    return f"{iterations} {seconds}".strip()
