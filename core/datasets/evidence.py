"""How a table's columns depend on one another, judged on a sample of its rows.

Numbers count by their ranks, so that skewed units and outliers do not decide anything.
"""

from collections.abc import Sequence

import numpy as np

from core.compiled import Indices, Matrix, Vector
from core.tables import Column

MOST_ROWS, MOST_COLUMNS, MOST_LABELS = 2000, 60, 30
_RIDGE = 1e-6


def sample(count: int, most: int = MOST_ROWS) -> Indices:
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def ranks(values: Vector) -> Vector:
    """Ties share their mean rank, and a gap has the middle one."""
    present = np.sort(values[~np.isnan(values)])
    twice = np.searchsorted(present, values) + np.searchsorted(present, values, "right")
    return np.where(np.isnan(values), len(present), twice) / 2


def standardised(units: Matrix) -> Matrix:
    """Those of its columns that vary, with the mean 0 and the length 1."""
    units = units[:, np.ptp(units, axis=0) > 0]
    units = units / np.abs(units).max(axis=0, initial=0)
    units = units - units.mean(axis=0)
    return np.asarray(units / np.linalg.norm(units, axis=0))


def _units(column: Column, rows: Indices, as_labels: bool = False) -> Matrix:
    if column.amounts is not None and not as_labels:
        return standardised(ranks(column.amounts[rows])[:, None])
    levels = column.levels[rows]
    kinds = np.unique(levels)
    return standardised(
        (levels[:, None] == kinds[: MOST_LABELS * (len(kinds) <= MOST_LABELS)]) * 1.0
    )


def _joined(columns: Sequence[Column], rows: Indices) -> Matrix:
    """No more units than the rows can tell apart."""
    units = [_units(column, rows) for column in columns[:: len(columns) // MOST_COLUMNS + 1]]
    return np.hstack([np.empty((len(rows), 0)), *units])[:, : min(len(rows) // 2, 3 * MOST_COLUMNS)]


def explained(column: Column, others: Sequence[Column], as_labels: bool = False) -> float:
    """The adjusted R² of a linear fit of one column to the others."""
    present = np.flatnonzero(~column.missing)
    rows = present[sample(len(present))]
    if len(rows) < 5:
        return 0.0
    x, y = _joined(others, rows), _units(column, rows, as_labels)
    if not (x.size and y.size):
        return 0.0
    weights = np.linalg.solve(x.T @ x + _RIDGE * np.eye(x.shape[1]), x.T @ y)
    left = float(((y - x @ weights) ** 2).sum()) / y.shape[1]
    return float(1 - left * (len(rows) - 1) / (len(rows) - 1 - x.shape[1]))


def dependence(columns: Sequence[Column]) -> float:
    """How many deviations their correlations are beyond those of independent columns.

    It is Bartlett's test of sphericity, with χ² made normal by Wilson and Hilferty's cube root.
    """
    rows = sample(len(columns[0].missing), MOST_ROWS // 4)
    x = _joined([column for column in columns if column.amounts is not None], rows)
    if (count := x.shape[1]) < 2:
        return 0.0
    freedom = count * (count - 1) / 2
    volume = np.linalg.slogdet(x.T @ x + _RIDGE * np.eye(count))[1]
    square = max(0.0, -(len(rows) - 1 - (2 * count + 5) / 6) * float(volume))
    return float(((square / freedom) ** (1 / 3) - 1 + 2 / (9 * freedom)) * (4.5 * freedom) ** 0.5)


def disorder(column: Column, others: Sequence[Column]) -> float:
    """Of the differences between the rows of each value, the share that does not follow the
    values' order: near 0 for an amount, and large for codes. 0 where chance could explain it."""
    present = np.flatnonzero(~column.missing)
    rows = present[sample(len(present))]
    x, order, kinds = _joined(others, rows), _units(column, rows), _units(column, rows, True)
    count = kinds.shape[1]
    if not x.size or count < 3 or len(rows) <= count:
        return 0.0
    between = ((kinds @ np.linalg.lstsq(kinds, x, 1e-9)[0]) ** 2).sum(axis=0)
    in_order = ((order.T @ x) ** 2).sum(axis=0)
    by_chance = (1 - between).sum() * (count - 2) / (len(rows) - count)
    beyond = float((between - in_order).sum() - by_chance)
    return beyond / float(between.sum()) if beyond > 2 * by_chance + 1e-9 else 0.0
