"""Multi-starts as CSV and as JSON."""

from pathlib import Path
from typing import Any

import numpy as np

from core.engine.endings import STOP_WORDS
from core.problems.network.metrics import assess
from core.studies.multistart.comparison import ComparedOutcome, MultiStartComparison
from core.tables.csvfile import Dialect, write_blocks, write_rows

_PLACES = {
    "minimum": "minima",
    "valley": "valleys",
    "plateau": "plateaus",
    "saddle": "saddles",
    "maximum": "maxima",
}
_OTHERS = ("unfinished", "diverged", "singular", "elsewhere")


def write_starts(findings: MultiStartComparison, index: int, dialect: Dialect, path: Path) -> None:
    """A row per finished start. `outcome` is a row of the outcomes' file."""
    survey, names = findings.surveys[index], findings.experiment.problem.names
    done = np.flatnonzero(survey.outcome_of >= 0)
    columns = survey.starts, survey.ends, survey.values, survey.iterations, survey.evaluations
    rows = np.column_stack([done + 1, *(c[done] for c in columns), survey.outcome_of[done] + 1])
    header = ["start", *(f"{side}_{name}" for side in ("start", "end") for name in names)]
    header += ["value", "iterations", "evaluations", "outcome", "kind", "stop"]
    header += ["gradients", "hessians"]
    counts = np.column_stack([survey.gradients[done], survey.hessians[done]]).astype(float)
    kinds = [outcome.end_point.kind for outcome in survey.outcomes]
    words = (kinds, survey.outcome_of[done]), (STOP_WORDS, survey.stops[done])
    write_blocks(path, header, [rows.astype(float, copy=False), *words, counts], dialect)


def write_outcomes(
    findings: MultiStartComparison, index: int, dialect: Dialect, path: Path
) -> None:
    survey = findings.surveys[index]
    rows: list[list[object]] = [
        ["outcome", "kind", "best", "value", "count", "share", "median_iterations"]
    ]
    rows[0] += ["median_evaluations", *findings.experiment.problem.names, "outside"]
    for number, outcome in enumerate(survey.outcomes):
        one, entry = outcome.end_point, findings.entries[findings.entry_of[index][number]]
        value, *point = (
            (one.value, *one.point)
            if one.is_stationary or entry.is_best
            else [None] * (len(one.point) + 1)
        )
        rows.append(
            [
                *(number + 1, one.kind, int(entry.is_best), value),
                *(outcome.count, outcome.count / survey.finished),
                *(outcome.median_iterations, outcome.median_evaluations, *point),
                int(entry.is_outside),
            ]
        )
    write_rows(path, rows, dialect)


def multistart_json(findings: MultiStartComparison, index: int) -> dict[str, Any]:
    survey = findings.surveys[index]
    entries = [entry for entry in findings.entries if index in entry.by_survey]
    return {
        "name": findings.experiment.multistart_names()[index],
        "method": survey.spec.method_key,
        "starts": len(survey.starts),
        "seconds": survey.seconds,
        "best": _best(findings, index),
        "success": findings.success(index),
        "mean_evaluations": survey.mean_evaluations,
        "mean_gradients": survey.mean(survey.gradients),
        "mean_hessians": survey.mean(survey.hessians),
        "settings": survey.spec.method.in_force(survey.surface, survey.spec.settings),
        **{
            key: [_place(e, index) for e in entries if e.end_point.kind == kind and not e.is_apart]
            for kind, key in _PLACES.items()
        },
        "outside": [
            {"kind": entry.end_point.kind} | _place(entry, index)
            for entry in entries
            if entry.is_apart
        ],
        **{
            kind: sum(one.count for one in survey.outcomes if one.end_point.kind == kind)
            for kind in _OTHERS
        },
    }


def _best(findings: MultiStartComparison, index: int) -> dict[str, Any]:
    """The lowest F; or on a table, the start with the lowest validation error."""
    survey, problem = findings.surveys[index], findings.experiment.problem
    if problem.dataset and survey.finished:
        start = int(np.argmin(np.nan_to_num(survey.scores, nan=np.inf)))
        metrics = assess(problem, survey.ends[start]).metrics
        return {
            "value": float(survey.values[start]),
            "point": survey.ends[start].tolist(),
            "metrics": metrics,
        }
    if (best := findings.best_start(index)) is None:
        return {"value": None, "point": None}
    return {"value": float(survey.values[best]), "point": survey.ends[best].tolist()}


def _place(entry: ComparedOutcome, index: int) -> dict[str, Any]:
    outcome = entry.by_survey[index]
    return {
        "value": outcome.end_point.value,
        "point": outcome.end_point.point.tolist(),
        "count": outcome.count,
        "outside": entry.is_outside,
        "median_iterations": outcome.median_iterations,
        "median_evaluations": outcome.median_evaluations,
    }
