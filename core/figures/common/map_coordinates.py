"""Where points of a problem go on a map: over two parameters, or over one and F."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from core.compiled import Matrix, Vector
from core.engine.trace import LEADING_COLUMNS
from core.figures.common.plot import in_frame
from core.figures.common.scales import Scale
from core.problems.map_view import View
from core.problems.surface_grid import SurfaceGrid
from core.studies.runs.results import ExperimentResults

# A point and F there.
Spot = tuple[Sequence[float] | Vector, float]


@dataclass(frozen=True)
class MapCoordinates:
    view: View
    # Of the upright axis, where that is F.
    heights: Scale | None = None

    @staticmethod
    def of(grid: SurfaceGrid, spots: Iterable[Spot]) -> "MapCoordinates":
        if not grid.view.is_line:
            return MapCoordinates(grid.view)
        low, high = value_range(grid, spots)
        return MapCoordinates(grid.view, Scale.linear(low - 0.07 * (high - low), high))

    def places(self, points: Matrix, values: Vector) -> tuple[Vector, Vector]:
        """In the unit square."""
        x, y = self.view.fractions(points)
        return x, (self.heights.fraction(values) if self.heights else y)

    def project(self, rows: Matrix) -> tuple[Vector, Vector]:
        """`places` for rows of a log."""
        return self.places(rows[:, len(LEADING_COLUMNS) :], rows[:, 1])


def tips_of(runs: ExperimentResults) -> Iterable[Spot]:
    """Each run's start, and its end unless it diverged."""
    for result in runs.results.values():
        yield result.trace.points[0], result.trace.values[0]
        if not result.diverged:
            yield result.point, result.value


def value_range(grid: SurfaceGrid, spots: Iterable[Spot]) -> tuple[float, float]:
    """The grid's own, widened within reason to hold the spots in view, which may lie off a
    slice or down a well too narrow for its grid."""
    low, high = grid.span
    step, below, above = (high - low) / 10, 0, 0
    # A start may be far up a wall that the grid leaves out.
    highest = np.fmax.reduce(grid.values, axis=None, initial=high + 20 * step)
    for point, value in spots:
        in_view = in_frame(np.ravel(grid.view.fractions(np.array([point])))).all()
        if in_view and low - 20 * step < value < highest:
            below = max(below, math.ceil((low - value) / step - 0.1))
            above = max(above, math.ceil((value - high) / step - 0.1))
    return low - below * step, high + above * step
