"""Precision, recall and F1 for each class, from a confusion matrix."""

from typing import NamedTuple

import numpy as np

from core.compiled import Indices


class ClassScore(NamedTuple):
    """A score is None where it would be 0/0: precision for a class that is never predicted, recall
    for one with no rows, and F1 where both hold."""

    label: str
    precision: float | None
    recall: float | None
    f1: float | None
    rows: int


def class_scores(labels: tuple[str, ...], confusion: Indices) -> list[ClassScore]:
    def share(part: int, whole: int) -> float | None:
        return part / whole if whole else None

    counts = np.column_stack([confusion.diagonal(), confusion.sum(0), confusion.sum(1)]).tolist()
    return [
        ClassScore(
            label, share(right, named), share(right, rows), share(2 * right, named + rows), rows
        )
        for label, (right, named, rows) in zip(labels, counts, strict=True)
    ]


def shown(score: float | None, digits: int = 3) -> str:
    """Never 0 or 1 unless it is exactly that."""
    if score is None:
        return "–"
    margin = 10.0**-digits if 0 < score < 1 else 0.0
    return f"{min(max(score, margin), 1 - margin):.{digits}f}"
