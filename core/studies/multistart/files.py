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


def write_starts(
    comparison: MultiStartComparison, index: int, dialect: Dialect, path: Path
) -> None:
    """A row per finished start. `outcome` is a row of the outcomes' file."""
    result, names = comparison.results[index], comparison.experiment.problem.names
    done = np.flatnonzero(result.outcome_of >= 0)
    columns = result.starts, result.ends, result.values, result.iterations, result.evaluations
    rows = np.column_stack([done + 1, *(c[done] for c in columns), result.outcome_of[done] + 1])
    header = ["start", *(f"{side}_{name}" for side in ("start", "end") for name in names)]
    header += ["value", "iterations", "evaluations", "outcome", "kind", "stop"]
    header += ["gradients", "hessians"]
    last = [counts[done].astype(float) for counts in (result.gradients, result.hessians)]
    if result.surface.validation:
        header.append("validation")
        last.append(result.scores[done])
    counts = np.column_stack(last)
    kinds = [outcome.end_point.kind for outcome in result.outcomes]
    words = (kinds, result.outcome_of[done]), (STOP_WORDS, result.stops[done])
    write_blocks(path, header, [rows.astype(float, copy=False), *words, counts], dialect)


def write_outcomes(
    comparison: MultiStartComparison, index: int, dialect: Dialect, path: Path
) -> None:
    result = comparison.results[index]
    rows: list[list[object]] = [
        ["outcome", "kind", "best", "value", "count", "share", "median_iterations"]
    ]
    rows[0] += ["median_evaluations", *comparison.experiment.problem.names, "outside"]
    for number, outcome in enumerate(result.outcomes):
        one, compared = (
            outcome.end_point,
            comparison.outcomes[comparison.compared_of[index][number]],
        )
        value, *point = (
            (one.value, *one.point)
            if one.is_stationary or compared.is_best
            else [None] * (len(one.point) + 1)
        )
        rows.append(
            [
                *(number + 1, one.kind, int(compared.is_best), value),
                *(outcome.count, outcome.count / result.finished),
                *(outcome.median_iterations, outcome.median_evaluations, *point),
                int(compared.is_outside),
            ]
        )
    write_rows(path, rows, dialect)


def multistart_json(comparison: MultiStartComparison, index: int) -> dict[str, Any]:
    result = comparison.results[index]
    outcomes = [compared for compared in comparison.outcomes if index in compared.by_multistart]
    others = [*_OTHERS, *(["solved"] if not result.surface.has_gradient else [])]
    others += ["validation"] if result.surface.validation else []
    return {
        "name": comparison.experiment.multistart_names()[index],
        "method": result.spec.method_key,
        "starts": len(result.starts),
        "seconds": result.seconds,
        "best": _best(comparison, index),
        "success": comparison.success(index),
        "mean_evaluations": result.mean_evaluations,
        "mean_gradients": result.mean(result.gradients),
        "mean_hessians": result.mean(result.hessians),
        "settings": result.spec.method.in_force(result.surface, result.spec.settings),
        **{
            key: [_place(e, index) for e in outcomes if e.end_point.kind == kind and not e.is_apart]
            for kind, key in _PLACES.items()
        },
        "outside": [
            {"kind": compared.end_point.kind} | _place(compared, index)
            for compared in outcomes
            if compared.is_apart
        ],
        **{
            kind: sum(one.count for one in result.outcomes if one.end_point.kind == kind)
            for kind in others
        },
    }


def _best(comparison: MultiStartComparison, index: int) -> dict[str, Any]:
    """The lowest F; or on a table, the start with the lowest validation error."""
    result = comparison.results[index]
    problem = result.surface
    if (start := comparison.best_start(index)) is None:
        return {"value": None, "point": None}
    best = {"value": float(result.values[start]), "point": result.ends[start].tolist()}
    return best | (
        {"metrics": assess(problem, result.ends[start]).metrics} if problem.dataset else {}
    )


def _place(compared: ComparedOutcome, index: int) -> dict[str, Any]:
    outcome = compared.by_multistart[index]
    return {
        "value": outcome.end_point.value,
        "point": outcome.end_point.point.tolist(),
        "count": outcome.count,
        "outside": compared.is_outside,
        "median_iterations": outcome.median_iterations,
        "median_evaluations": outcome.median_evaluations,
    }
