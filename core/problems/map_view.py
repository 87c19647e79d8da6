"""The part of a surface that a map shows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from core.base import notation
from core.base.i18n import N_
from core.compiled import Matrix, Vector
from core.problems.plane import Plane

Point = tuple[float, ...]
RANGE_RULE = N_('each number must be above its "low", and within ±1e12')


def is_range(low: ArrayLike, high: ArrayLike) -> bool:
    """Along every axis."""
    size = np.maximum(np.abs(low), np.abs(high))
    with np.errstate(all="ignore"):
        is_wide = 1e-11 * np.maximum(size, 1e-3) < np.subtract(high, low)
    return bool(np.all(is_wide & (size <= 1e12)))


@dataclass(frozen=True)
class View:
    """What a map shows: two free parameters, by position, and their ranges."""

    axes: tuple[int, int]
    low: tuple[float, float]
    high: tuple[float, float]
    # Beyond two parameters, the plane that is drawn. The ranges are then of its coordinates, which
    # need not be parameters: use `project`, `along` and `point_at` rather than `axes`.
    plane: Plane | None = None

    @staticmethod
    def checked(
        axes: tuple[int, int], low: Sequence[float], high: Sequence[float]
    ) -> "View | None":
        """None where the ranges are too wide or too narrow to draw."""
        if not is_range(low, high):
            return None
        return View(axes, (float(low[0]), float(low[1])), (float(high[0]), float(high[1])))

    @property
    def is_line(self) -> bool:
        """A lone parameter is on both axes, with one range, and is drawn against F."""
        return self.axes[0] == self.axes[1]

    def _moved(self, low: Sequence[float], high: Sequence[float]) -> "View":
        if self.is_line:
            low, high = (low[0], low[0]), (high[0], high[0])
        moved = View.checked(self.axes, low, high)
        return replace(moved, plane=self.plane) if moved else self

    @property
    def is_oblique(self) -> bool:
        """Whether its directions mix the parameters."""
        return self.plane is not None and self.plane.axes is None

    @property
    def projection(self) -> "View":
        """Equal for views that put every point in the same place, as parallel slices do."""
        return self if self.is_oblique else replace(self, plane=None)

    @property
    def directions(self) -> Matrix:
        """Across and up the map, as two unit rows in the whole space."""
        return self.plane.directions if self.plane else np.eye(max(self.axes) + 1)[list(self.axes)]

    def symbols(self, names: Sequence[str]) -> tuple[str, str]:
        """Of its coordinates, given the parameters' names."""
        across, up = (notation.symbol(names[axis]) for axis in self.axes)
        return ("u", "v") if self.is_oblique else (across, up)

    def project(self, points: Matrix) -> Matrix:
        """Rows of the whole space, as the map's two coordinates."""
        return self.plane.project(points) if self.plane else points[:, self.axes]

    def along(self, vectors: Matrix) -> Matrix:
        """The parts across and up the map of a direction or a gradient, or of each row of them."""
        if self.is_oblique:
            return np.asarray(vectors @ self.directions.T)
        return vectors[..., list(self.axes)]

    def restricted(self, matrix: Matrix) -> Matrix:
        """A Hessian's 2 × 2 part within the map."""
        return self.along(self.along(matrix).T).T

    def point_at(self, x: float, y: float) -> Vector:
        """The point of the whole space whose F is drawn there."""
        if self.is_line:
            return np.array([x])
        return np.asarray((self.plane.origin if self.plane else 0) + (x, y) @ self.directions)

    def fractions(self, points: Any) -> tuple[Any, Any]:
        """Points of the whole space, in the unit square. A lone parameter runs along its middle."""
        x, y = (
            (along - low) / (high - low)
            for along, low, high in zip(self.project(points).T, self.low, self.high, strict=True)
        )
        return x, (np.full_like(x, 0.5) if self.is_line else y)

    def zoomed(self, factor: float, centre: tuple[float, float]) -> "View":
        low, high = ([c + (v - c) * factor for v, c in zip(corner, centre, strict=True)]
                     for corner in (self.low, self.high))  # fmt: skip
        return self._moved(low, high)

    def snapped(self, x: float, y: float) -> dict[int, float]:
        """A pointer's place inside the view, by parameter, without digits finer than a pixel."""
        places = reversed(list(zip(self.axes, (x, y), self.low, self.high, strict=True)))
        return {
            axis: round(min(max(at, low), high), 3 - math.floor(math.log10(high - low) + 0.5))
            for axis, at, low, high in places
        }

    def dragged(self, point: Point, x: float, y: float) -> Point:
        """A point moved to a pointer's place, along the map's own directions and no others."""
        places = self.snapped(x, y)
        if not self.is_oblique:
            return tuple(places.get(axis, value) for axis, value in enumerate(point))
        change = [places[axis] for axis in self.axes] - self.project(np.array([point]))[0]
        return tuple((point + change @ self.directions).tolist())

    @property
    def centre(self) -> tuple[float, float]:
        return (self.low[0] + self.high[0]) / 2, (self.low[1] + self.high[1]) / 2

    def panned(self, widths: float, heights: float) -> "View":
        dx, dy = widths * (self.high[0] - self.low[0]), heights * (self.high[1] - self.low[1])
        low, high = ((x + dx, y + dy) for x, y in (self.low, self.high))
        return self._moved(low, high)

    def including(self, points: Any) -> "View":
        """Widened, where need be, to show these points of the whole space."""
        shown = self.project(np.reshape(points, (-1, np.shape(points)[-1])))
        shown = shown[(np.abs(shown) <= 1e11).all(axis=1)]
        if not len(shown):
            return self
        least, most = shown.min(axis=0), shown.max(axis=0)
        margin = 0.07 * (np.maximum(most, self.high) - np.minimum(least, self.low))
        low = np.where(least <= self.low, least - margin, self.low)
        high = np.where(most >= self.high, most + margin, self.high)
        return self._moved(low.tolist(), high.tolist())
