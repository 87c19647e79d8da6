"""All that is to be said of an experiment on a table: of its data, and of what was learned."""

from collections.abc import Callable
from typing import Any

from core.base.i18n import tr
from core.problems.network.learning import on_series
from core.problems.network.metrics import assess
from core.studies.runs.results import ExperimentResults
from core.tables.notes import Answer, by_level


def findings(runs: ExperimentResults, how: Callable[[Answer], str] | None = None) -> list[str]:
    """The weightiest first. `how` spells out the answers, for those who must type them."""
    problem, titles, lines = runs.experiment.problem, runs.experiment.run_titles(), []
    notes = problem.data.notes if problem.data else []
    if problem.dataset:
        notes = by_level([*problem.dataset.giveaways, *notes])
        for index, result in runs.results.items():
            assessment = assess(runs.problem_of(index), result.point)
            for note in (*assessment.shortfalls, *on_series(assessment)):
                is_alone = len(runs.results) == 1
                lines.append(
                    note() if is_alone else tr("{run}: {note}", run=titles[index], note=note())
                )
    return [*lines, *(note.spelt(how) for note in notes)]


def data_json(runs: ExperimentResults, how: Callable[[Answer], str]) -> dict[str, Any]:
    dataset = runs.experiment.problem.dataset
    assert dataset
    return {
        "task": dataset.task,
        "targets": [column.name for column in dataset.chosen_targets],
        "inputs": [column.name for column in dataset.input_columns],
        "rows": dataset.rows_used,
        "notes": findings(runs, how),
    } | (
        {"lags": list(series.lagging.lags), **series.settings} if (series := dataset.series) else {}
    )
