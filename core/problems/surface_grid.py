"""A problem's surface, sampled over a view."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from core.compiled import Matrix, Vector
from core.problems import Problem
from core.problems.map_view import View

FINEST = 145
FINEST_STAIRS = 361
FINEST_LINE = 801
BANDS, MOST_EVEN_BANDS = 18, 32
# Multiplications allowed for one grid: some tens of milliseconds.
BUDGET = 2e8


@dataclass(frozen=True, eq=False)
class SurfaceGrid:
    view: View
    x: Vector
    y: Vector
    # A row for each y; one row for a lone parameter. NaN where F is not finite.
    values: Matrix
    # Round numbers. For a lone parameter, only the ends of the range worth showing.
    levels: Vector
    is_even: bool = True
    # Of a staircase, the values that F takes. Where they are few, `levels` lie between them.
    steps: Vector | None = None
    # Values from other times of a moving plane, which its colours and heights cover too.
    covered: Vector | None = None

    @cached_property
    def span(self) -> tuple[float, float]:
        """Of the values that are shown."""
        low, high = self.levels[[0, -1]].tolist() if self.view.is_line else _span(self._all_values)
        return low, high

    @property
    def _all_values(self) -> Vector:
        return self.values if self.covered is None else np.append(self.values, self.covered)

    def covering(self, values: Vector) -> "SurfaceGrid":
        """With the contours of these values, so that they stay as the plane moves."""
        if not np.isfinite(values).any():
            return self
        if self.steps is not None:
            steps = np.union1d(self.steps, values[np.isfinite(values)])
            return replace(self, levels=_levels_between(steps), steps=steps)
        return replace(self, covered=values).spaced(self.is_even)

    def spaced(self, even: bool) -> "SurfaceGrid":
        if self.covered is None or even:
            return replace(self, levels=contour_levels(self._all_values, even), is_even=even)
        # The outermost bands widen for what the others do not cover.
        levels, (low, high) = contour_levels(self.covered, even), self.span
        if low < levels[0]:
            levels[0] = 0.0 - _rounded_up(-low, levels[1] - low)
        if high > levels[-1]:
            levels[-1] = _rounded_up(high, high - levels[-2])
        return replace(self, levels=levels, is_even=even)

    def tones(self, values: Matrix) -> Matrix:
        """Where values fall along the colours, from 0 to 1."""
        shares = np.interp(values, self.levels, np.linspace(0, 1, len(self.levels)))
        # Most of a bowl is in its lowest few even bands, and would be of one dark colour.
        return np.asarray(np.sqrt(shares) if self.is_even else shares)


def _rounded_up(end: float, band: float) -> float:
    """By about its band's width, so that a scale's last label does not flicker during playback."""
    unit = 10.0 ** math.ceil(math.log10(band / 2))
    return unit * math.ceil(end / unit - 1e-6)


@lru_cache(maxsize=4)
def respaced(grid: SurfaceGrid, even: bool) -> SurfaceGrid:
    """With contours at equal steps of F, or not."""
    if even == grid.is_even or grid.view.is_line or grid.steps is not None:
        return grid
    return grid.spaced(even)


def side_within(problem: Problem, budget: float) -> int:
    """Of the finest grid that so many multiplications pay for."""
    finest = FINEST if problem.has_gradient else FINEST_STAIRS
    return int(np.clip(math.sqrt(budget / problem.cost), 9, finest)) | 1


def surface_grid(problem: Problem, view: View, side: int | None = None) -> SurfaceGrid:
    if view.is_line:
        return _curve_of(problem, view)
    side, directions = side or side_within(problem, BUDGET), view.directions
    x, y = _nodes(view, side)
    values, along = np.empty((side, side)), view.point_at(0, 0) + x[:, None] * directions[0]
    # A few rows at a time, since a point has every free parameter.
    rows = max(1, 2**18 // (side * problem.size))
    for first in range(0, side, rows):
        points = along + y[first : first + rows, None, None] * directions[1]
        values[first : first + rows] = problem.values(points.reshape(-1, problem.size)).reshape(
            -1, side
        )
    values = _drawable(values)
    if not problem.has_gradient:
        steps = np.unique(values[np.isfinite(values)])
        return SurfaceGrid(view, x, y, values, _levels_between(steps), False, steps)
    even = problem.is_quadratic or _looks_quadratic(x, y, values)
    return SurfaceGrid(view, x, y, values, contour_levels(values, even), even)


def _nodes(view: View, side: int) -> list[Vector]:
    """Evenly spaced, or nearly: a run's own point is one of them, since the well that it found
    may be far narrower than a cell. Its index is even, for whoever draws every other node."""
    nodes = [np.linspace(low, high, side) for low, high in zip(view.low, view.high, strict=True)]
    if view.plane and view.plane.source and view.plane.source.run:
        for along, at in zip(nodes, view.project(view.plane.point[None])[0], strict=True):
            index = 2 * round(float(np.interp(at, along, np.arange(side))) / 2)
            if 0 < index < side - 1:
                along[:] = np.interp(range(side), (0, index, side - 1), (along[0], at, along[-1]))
    return nodes


def _levels_between(steps: Vector) -> Vector:
    if len(steps) > MOST_EVEN_BANDS:
        return contour_levels(steps, True)
    if len(steps) < 2:
        return np.array(_span(steps))
    return np.concatenate([steps[:1], (steps[:-1] + steps[1:]) / 2, steps[-1:]])


def _curve_of(problem: Problem, view: View) -> SurfaceGrid:
    count = int(np.clip(BUDGET / 2 / problem.cost, 21, FINEST_LINE)) | 1
    x = np.linspace(view.low[0], view.high[0], count)
    values = _drawable(problem.values(x[:, None]))
    span = list(_span(values))
    if np.isfinite(values).any():
        # A pole would flatten the rest. It is an extreme that a closer look finds far exceeded.
        usual = np.nanquantile(values, (0.04, 0.96))
        for side, sign in enumerate((-1, 1)):
            at = int(np.nanargmax(sign * values))
            closer = np.linspace(x[max(at - 1, 0)], x[min(at + 1, count - 1)], count // 4)
            peak = np.fmax.reduce(sign * problem.values(closer[:, None]))
            if peak - sign * span[side] > abs(span[side] - usual[side]) > np.ptp(usual) > 0:
                span[side] = usual[side]
        span[1] = min(span[1], _below_walls(values, span[1]))
    return SurfaceGrid(view, x, np.zeros(1), values[None], np.array(span))


def _below_walls(values: Vector, top: float) -> float:
    """How high a curve need be shown, where a wall would hide the well beside it."""
    lowest, highest = int(np.nanargmin(values)), int(np.nanargmax(values))
    floor, ends = values[lowest], (0, len(values) - 1)
    is_wall = highest in ends or top < values[highest] or np.isnan(values).any()
    if lowest in ends or not is_wall:
        return top
    rim = min(np.nanmax(values[: lowest + 1]), np.nanmax(values[lowest:]))
    depth = float(max(rim, np.nanmedian(values)) - floor)
    return float(floor) + 4 * depth if 0 < 20 * depth < top - floor else top


def _drawable(values: Matrix) -> Matrix:
    return np.where(np.abs(values) < 1e100, values, np.nan)


def _span(values: Matrix) -> tuple[float, float]:
    """The least and the greatest, kept apart where they are equal."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    is_flat = high - low <= 1e-13 * max(abs(low), abs(high)) + 1e-200
    return low, (low + max(abs(low), 1.0) * 1e-3 if is_flat else high)


def _looks_quadratic(x: Vector, y: Vector, values: Matrix) -> bool:
    """As a formula may be: every third difference is rounding."""

    def differences(rows: Matrix, nodes: Vector, order: int) -> Matrix:
        for k in range(1, order + 1):
            gaps = (nodes[k:] - nodes[:-k]) / (k * (nodes[1] - nodes[0]))
            rows = np.diff(rows) / gaps
        return rows

    thirds = (differences(differences(values, x, k).T, y, 3 - k) for k in range(4))
    return all(np.abs(third).max() <= 1e-13 * np.abs(values).max() for third in thirds)


def contour_levels(values: Matrix, even: bool) -> Vector:
    """Round numbers, so that their labels are exact. Uneven ones follow the surface's own
    distribution, so that valleys and plateaus both show."""
    low, high = _span(values)
    if even:
        least = (high - low) / MOST_EVEN_BANDS
        decade = 10.0 ** math.floor(math.log10(least))
        step = next(m * decade for m in (1, 2, 2.5, 5, 10) if m * decade >= least)
        first, last = math.floor(low / step + 1e-6), math.ceil(high / step - 1e-6)
        return step * (first + np.arange(last - first + 1, dtype=float))
    finite, levels = np.sort(values[np.isfinite(values)]), [low]
    # Squaring the shares spaces a bowl's rings evenly.
    shares = np.linspace(0, 1, BANDS + 1)[1:-1] ** 2
    for level in finite[np.round(shares * (len(finite) - 1)).astype(int)] if len(finite) else ():
        # On a plateau most values are nearly equal, and it would take every level.
        level = max(level, levels[-1] + 0.04 * (levels[-1] - low))
        margin = 1e-13 * abs(level) + 1e-200
        if levels[-1] + margin < level < high - margin:
            levels.append(level)
    levels.append(high)
    gaps = np.diff(levels)
    units = 10 ** np.floor(np.log10(0.3 * np.minimum([*gaps, np.inf], [np.inf, *gaps])))
    counts = np.divide(levels, units)
    ends = np.floor(counts[0] + 1e-6), np.ceil(counts[-1] - 1e-6)
    return np.asarray(units * np.r_[ends[0], np.rint(counts[1:-1]), ends[1]])
