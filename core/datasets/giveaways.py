"""Inputs that give the target away, such as a total's parts or the mark behind a pass or fail.

Only training rows are looked at, and nothing is changed: it may be just what the user wants.
"""

from collections.abc import Sequence

import numpy as np

from core.compiled import Indices, Vector
from core.datasets import evidence
from core.tables import Column

_FEWEST_ROWS, _FEWEST_FOR_ORDER = 14, 30
_MOST_TERMS = 3


def giveaways(
    inputs: Sequence[Column], target: Column, classifies: bool, training: Indices
) -> list[Column]:
    """One input that tells the target, or a few of which it is a sum. Never all of them."""
    rows = training[evidence.sample(len(training))]
    others = sum(column.times is None for column in inputs) - 1
    if others < 1 or len(rows) < _FEWEST_ROWS:
        return []
    for column in inputs:
        known = rows[~column.missing[rows]]
        if len(known) < max(_FEWEST_ROWS, len(rows) / 2):
            continue
        if target.numbers is None or classifies:
            if _tells_class(column, target.levels[known], known):
                return [column]
        # Beside just one other input, a strong law is likelier than a leak.
        elif _share_told(column, target.numbers[known], known) > (0.995 if others > 1 else 0.9995):
            return [column]
    return [] if classifies else _terms(inputs, target, rows)


def _tells_class(column: Column, classes: Indices, rows: Indices) -> bool:
    values = (column.levels if column.amounts is None else column.amounts)[rows]
    kinds, levels = np.unique(values, return_inverse=True)
    sizes = np.unique(classes, return_counts=True)[1]
    pairs = np.unique(np.column_stack([levels, classes]), axis=0)
    if len(pairs) > len(kinds) or len(rows) - sizes.max() < 5:
        return False
    if 4 * len(kinds) <= len(rows):
        return True
    cuts = np.flatnonzero(np.diff(pairs[:, 1]))
    if column.amounts is None or len(rows) < _FEWEST_FOR_ORDER or len(cuts) >= len(sizes):
        return False
    # Each class has a stretch of its own. Clusters that lie apart are just easy; but stretches that
    # touch were cut from this column, and those that are mere points were copied from the class.
    steps = np.diff(kinds)
    around = [np.median(steps[max(0, cut - 5) : cut + 6]) for cut in cuts.tolist()]
    return bool((steps[cuts] < 6 * np.array(around)).all() or steps[cuts].sum() > 0.8 * steps.sum())


def _share_told(column: Column, target: Vector, rows: Indices) -> float:
    if not (y := evidence.standardised(target[:, None]).ravel()).size:
        return 0.0
    if column.amounts is None:
        levels = np.unique(column.levels[rows], return_inverse=True)[1]
        told = float((np.bincount(levels, y) ** 2 / np.bincount(levels)).sum())
        return told if 4 * levels.max() < len(rows) else 0.0
    values = column.amounts[rows]
    told = float(((y @ evidence.standardised(values[:, None])) ** 2).sum())
    # Or it is the target on another scale, such as its logarithm.
    both = evidence.standardised(np.column_stack([evidence.ranks(values), evidence.ranks(target)]))
    in_step = both.shape[1] == 2 and abs(both[:, 0] @ both[:, 1]) > 0.9999
    return 1.0 if in_step and len(rows) >= _FEWEST_FOR_ORDER and column.is_number else told


def _terms(inputs: Sequence[Column], target: Column, rows: Indices) -> list[Column]:
    numeric = {
        column: values
        for column in inputs[: evidence.MOST_COLUMNS]
        if column.numbers is not None and np.ptp(values := column.numbers[rows]) > 0
    }
    assert target.numbers is not None
    y = evidence.standardised(target.numbers[rows, None]).ravel()
    if len(numeric) < 2 or len(rows) < 2 * len(numeric) + 5 or not y.size:
        return []
    x = evidence.standardised(np.column_stack(list(numeric.values())))
    weights = np.linalg.lstsq(x, y, 1e-9)[0]
    terms = [column for column, weight in zip(numeric, weights, strict=True) if abs(weight) > 2e-3]
    is_exact = ((y - x @ weights) ** 2).sum() < 1e-5
    return terms if is_exact and len(terms) <= min(_MOST_TERMS, len(inputs) - 2) else []
