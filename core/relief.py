"""A problem's surface, sampled over a view."""

import math
from dataclasses import dataclass

import numpy as np

from core.compiled import Matrix, Vector
from core.problems import Problem
from core.view import Point, View

FINEST = 145
BANDS = 18
# Multiplications allowed for one relief: some tens of milliseconds.
BUDGET = 2e8


@dataclass(frozen=True, eq=False)
class Relief:
    view: View
    x: Vector
    y: Vector
    # A row for each y. NaN where F is not finite.
    values: Matrix
    levels: Vector


def relief_of(problem: Problem, anchor: Point, view: View) -> Relief:
    """`anchor` gives the parameters that are not on the view's axes."""
    origin, directions = np.array(anchor), np.zeros((2, problem.size))
    origin[list(view.axes)] = 0
    directions[0, view.axes[0]] = 1
    directions[1, view.axes[1]] = view.axes[0] != view.axes[1]
    return relief_on(problem, origin, directions, view, BUDGET)


def relief_on(
    problem: Problem, origin: Vector, directions: Matrix, view: View, budget: float
) -> Relief:
    """Over origin + x · directions[0] + y · directions[1]."""
    side = int(np.clip(math.sqrt(budget / problem.cost), 9, FINEST)) | 1
    x, y = (np.linspace(low, high, side) for low, high in zip(view.low, view.high, strict=True))
    values, along = np.empty((side, side)), origin + x[:, None] * directions[0]
    # A few rows at a time, since a point has every free parameter.
    rows = max(1, 2**18 // (side * problem.size))
    for first in range(0, side, rows):
        points = along + y[first : first + rows, None, None] * directions[1]
        values[first : first + rows] = problem.values(points.reshape(-1, problem.size)).reshape(
            -1, side
        )
    values[~(np.abs(values) < 1e100)] = np.nan
    return Relief(view, x, y, values, contour_levels(values))


def contour_levels(values: Matrix) -> Vector:
    """Levels that follow the surface's own distribution, so valleys and plateaus both show."""
    finite = np.sort(values[np.isfinite(values)])
    if not len(finite):
        return np.array([0.0, 1.0])
    low, high = finite[0], finite[-1]
    if high - low <= 1e-13 * max(abs(low), abs(high)) + 1e-200:
        return np.array([low, low + max(abs(low), 1.0) * 1e-3])
    # Squaring the shares spaces a bowl's rings evenly.
    shares = np.linspace(0, 1, BANDS + 1) ** 2
    levels = [low]
    for level in finite[np.round(shares[1:-1] * (len(finite) - 1)).astype(int)]:
        # On a plateau most values are nearly equal, and it would take every level.
        level = max(level, levels[-1] + 0.04 * (levels[-1] - low))
        if levels[-1] < level < high:
            levels.append(level)
    return np.array([*levels, high])
