"""What multi-starts found, as text for people."""

import math

import numpy as np

from core.base import notation
from core.base.i18n import tr, tr_count
from core.studies.multistart.comparison import ComparedOutcome, MultiStartComparison
from core.studies.multistart.results import starts_for

MOST_ROWS, MOST_APART = 60, 6


def shown_outcomes(comparison: MultiStartComparison) -> list[ComparedOutcome]:
    """The lowest stationary points, every other kind of outcome, and a few of those set apart."""
    main = [compared for compared in comparison.outcomes if not compared.is_apart]
    apart = sorted(
        comparison.outcomes[len(main) :],
        key=lambda compared: (
            not compared.is_best,
            -sum(one.count for one in compared.by_multistart.values()),
        ),
    )
    return [
        compared
        for rank, compared in enumerate(main)
        if rank < MOST_ROWS or not compared.end_point.is_stationary
    ] + sorted(apart[:MOST_APART], key=lambda compared: compared.end_point.value)


def outcome_table(comparison: MultiStartComparison) -> tuple[list[str], list[list[str]]]:
    validated = [bool(result.surface.validation) for result in comparison.results.values()]
    names = dict.fromkeys(tr("Validation error") if one else "F" for one in validated or [False])
    headings = [tr("Outcome"), " / ".join(names)]
    for letter in letters(comparison).values():
        headings += [
            f"{letter} {name}".strip()
            for name in (tr("Share"), tr("Iterations"), tr("Evaluations"))
        ]
    rows = []
    for compared in shown_outcomes(comparison):
        one = compared.end_point
        has_value = one.is_stationary or compared.is_best
        has_value |= (any(validated) or one.kind == "converged") and one.kind != "diverged"
        value = ("" if one.is_stationary else "≥ ") + notation.number(one.value)
        loss = f" ({one.loss.title})" if one.loss and comparison.mixes_losses else ""
        star = " ★" if compared.is_best else ""
        cells = [compared.title + loss + star, value if has_value else ""]
        for index, result in comparison.results.items():
            outcome = compared.by_multistart.get(index)
            cells += (
                [
                    notation.percent(outcome.count / result.finished),
                    notation.count(round(outcome.median_iterations)),
                    notation.count(round(outcome.median_evaluations)),
                ]
                if outcome
                else ["–"] * 3
            )
        where = notation.point(one.point) * has_value
        is_one_place = len(one.fingerprint) or not where
        rows.append([*cells, where if is_one_place else tr("such as {point}", point=where)])
    # Weights that early stopping chose are no place in particular.
    return (
        (headings, [row[:-1] for row in rows])
        if comparison.experiment.problem.validation
        else ([*headings, tr("Point")], rows)
    )


def letters(comparison: MultiStartComparison) -> dict[int, str]:
    """Short labels for the multi-starts, where there is more than one."""
    return {
        index: chr(ord("A") + index) * (len(comparison.results) > 1) for index in comparison.results
    }


def advice(comparison: MultiStartComparison, index: int) -> str:
    """How often one multi-start reaches the best outcome, and what being sure of it costs."""
    result, share = comparison.results[index], comparison.success(index)
    if not result.finished:
        return tr("No start has finished.")
    if comparison.lowest(index) == -math.inf:
        return tr("Every start diverged.")
    if result.surface.validation:
        return _spread(comparison, index)
    if not share:
        value = notation.number(comparison.lowest(index))
        return tr("None of these starts reached the lowest F known, {value}.", value=value)
    text = tr("{share} reach the best ★.", share=notation.percent(share))
    apart = [
        e.end_point.value for e in comparison.outcomes if e.is_apart and index in e.by_multistart
    ]
    if min(apart, default=math.inf) < comparison.lowest(index):
        value = notation.number(min(apart))
        text += " " + tr("Outside the box, F went as low as {value}.", value=value)
    # Starts picked by hand say nothing about random ones.
    if result.spec.starts.sampling == "points":
        return text
    likely, surely = (
        _starts_and_cost(int(count), math.ceil(count * result.mean_evaluations))
        for count in (starts_for(chance, share) for chance in (0.95, 0.99))
    )
    return (
        text
        + " "
        + tr("For a 95% chance: {likely}; for 99%: {surely}.", likely=likely, surely=surely)
    )


def _spread(comparison: MultiStartComparison, index: int) -> str:
    """No two starts end alike under early stopping, so there is no share that reaches the best."""
    errors, best = comparison.ranked_values[index], comparison.best_start(index)
    if best is None:
        return tr("Every start diverged.")
    errors = errors[np.isfinite(errors)]
    return tr(
        "Start {best} has the lowest validation error, {lowest}; the median is {median} and the "
        "highest {highest}.",
        best=best + 1, lowest=notation.number(errors[0], 3),
        median=notation.number(float(np.median(errors)), 3), highest=notation.number(errors[-1], 3),
    )  # fmt: skip


def _starts_and_cost(starts: int, evaluations: int) -> str:
    tries = tr_count("{n} start", "{n} starts", starts, n=notation.count(starts))
    cost = tr_count("{n} evaluation", "{n} evaluations", evaluations, n=notation.count(evaluations))
    return f"{tries} ({cost})"
