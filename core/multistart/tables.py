"""A multi-start's findings as text for people."""

import math

from core import notation
from core.i18n import tr
from core.multistart.findings import Entry, Findings
from core.multistart.survey import starts_for

MOST_ROWS = 60


def shown_entries(findings: Findings) -> list[Entry]:
    """The lowest stationary points, and every other kind of outcome."""
    return [
        entry
        for rank, entry in enumerate(findings.entries)
        if rank < MOST_ROWS or not entry.landing.is_stationary
    ]


def outcome_table(findings: Findings) -> tuple[list[str], list[list[str]]]:
    headings = [tr("Outcome"), "F"]
    for letter in letters(findings).values():
        headings += [
            f"{letter} {name}".strip()
            for name in (tr("Share"), tr("Iterations"), tr("Evaluations"))
        ]
    rows = []
    for entry in shown_entries(findings):
        one = entry.landing
        cells = [entry.title + " ★" * entry.is_best, notation.number(one.value) * one.is_stationary]
        for index, survey in findings.surveys.items():
            outcome = entry.by_survey.get(index)
            cells += (
                [
                    notation.percent(outcome.count / survey.finished),
                    notation.count(round(outcome.median_iterations)),
                    notation.count(round(outcome.median_evaluations)),
                ]
                if outcome
                else ["–"] * 3
            )
        where = notation.point(one.point) * one.is_stationary
        rows.append(
            [*cells, tr("such as {point}", point=where) if one.kind == "plateau" else where]
        )
    return [*headings, tr("Point")], rows


def letters(findings: Findings) -> dict[int, str]:
    """Short labels for the multi-starts, where there is more than one."""
    return {
        index: chr(ord("A") + index) * (len(findings.surveys) > 1) for index in findings.surveys
    }


def advice(findings: Findings, index: int) -> str:
    """How often one multi-start reaches the best outcome, and what being sure of it costs."""
    survey, share = findings.surveys[index], findings.success(index)
    if not survey.finished:
        return tr("No start has finished.")
    if findings.lowest == -math.inf:
        return tr("No start reached a minimum.")
    if not share:
        value = notation.number(findings.lowest)
        return tr("None of these starts reached the lowest F known, {value}.", value=value)
    text = tr("{share} reach the best ★.", share=notation.percent(share))
    # Starts picked by hand say nothing about random ones.
    if survey.spec.starts.sampling == "points":
        return text
    likely, surely = (
        tr("{starts} starts ({cost} evaluations)", starts=notation.count(int(count)),
           cost=notation.count(math.ceil(count * survey.mean_evaluations)))
        for count in (starts_for(chance, share) for chance in (0.95, 0.99))
    )  # fmt: skip
    return (
        text
        + " "
        + tr("For a 95% chance: {likely}; for 99%: {surely}.", likely=likely, surely=surely)
    )
