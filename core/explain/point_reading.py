"""A surface read at one point (Hagan et al., ch. 8): its Taylor models, and F along a direction.

    F(x + Δx) ≈ F + ∇FᵀΔx + ½ Δxᵀ∇²F Δx      slope = pᵀ∇F / ‖p‖      curvature = pᵀ∇²F p / ‖p‖²

Directions and angles are those of the parameters themselves, whatever the scales of a map's axes.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from core.base import notation
from core.base.i18n import N_
from core.compiled import Matrix, Vector
from core.compiled.linalg import EPSILON
from core.explain.derivatives import Derivatives, ShownPlane
from core.explain.map_overlay import model_rises
from core.problems.surface_grid import BUDGET, SurfaceGrid, side_within, surface_grid
from core.settings.parameters import LARGEST

# The directions that have a name, with their symbols. They keep to it as the point moves.
NAMED_DIRECTIONS = {
    "descent": ("−∇F", N_("Steepest descent")),
    "contour": ("⊥", N_("Along the contour")),
    "first": ("z₁", N_("The eigenvector of least curvature")),
    "second": ("z₂", N_("The eigenvector of greatest curvature")),
}
# How far the section and the 3D picture reach on each side, as a share of the map's side.
REACH = 0.25

Direction = str | tuple[float, float]


def direction_at(degrees: float) -> tuple[float, float]:
    """Anticlockwise from the first axis. Right angles are exact."""
    across, up = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return round(across, 15) + 0.0, round(up, 15) + 0.0


def _named(name: str, found: Derivatives) -> Vector | None:
    if name in ("first", "second"):
        return found.eigen[1][int(name == "second")] if found.order >= 2 else None
    if found.order < 1 or not found.terms[1].any():
        return None
    across, up = _unit(found.terms[1])
    return np.array([-across, -up] if name == "descent" else [-up, across])


def _unit(vector: Vector) -> Vector:
    scaled = vector / np.abs(vector).max()
    return np.asarray(scaled / np.linalg.norm(scaled))


def _sum(terms: Any) -> float:
    """What is left of terms that cancel is rounding, and counts as zero."""
    total = float(np.sum(terms))
    return total if abs(total) > 8 * EPSILON * np.abs(terms).sum() else 0.0


@dataclass(frozen=True, eq=False)
class Reading:
    """It holds numbers only, so that its plots can be drawn in another process."""

    found: Derivatives
    # As it was given, of any length.
    p: Vector
    # False where the direction that was asked for does not exist, and p only stands in for it.
    has_direction: bool
    # The orders of the models that are wanted and exist.
    orders: tuple[int, ...]
    # Signed distances from the point along p, and F there.
    distances: Vector
    section: Vector
    # F around the point, where a 3D picture is wanted.
    patch: SurfaceGrid | None = None

    @property
    def angle(self) -> float:
        """Of p, in degrees."""
        return notation.significant(math.degrees(math.atan2(self.p[-1] + 0.0, self.p[0])), 12)

    def direction_to(self, x: float, y: float) -> tuple[float, float] | None:
        """From the point to a place on the map, in as many digits as a hand can aim."""
        change = (x, y) - self.found.place
        if not (np.isfinite(change).all() and change.any()):
            return None
        across, up = (notation.significant(part, 3) for part in _unit(change))
        return across, up

    @cached_property
    def along(self) -> list[float]:
        """F and its derivatives along p: the slope, the curvature and any others."""
        unit, terms = _unit(self.p), self.found.terms
        weights = (1, unit, np.outer(unit, unit), 1, 1)
        return [_sum(weight * term) for weight, term in zip(weights, terms, strict=False)]

    @property
    def coefficients(self) -> list[float]:
        """Of the Taylor series in the distance along p."""
        return [value / math.factorial(k) for k, value in enumerate(self.along)]

    def model_section(self, order: int, distances: Vector) -> Vector:
        return np.asarray(np.polyval(self.coefficients[order::-1], distances))

    def model(self, order: int, changes: Matrix) -> Matrix:
        """In two coordinates, at each Δx along the last axis."""
        terms = [*self.found.terms[: order + 1], *(np.zeros(2), np.zeros((2, 2)))[order:]]
        return np.asarray(terms[0] + model_rises(terms[1], terms[2], changes))


@np.errstate(all="ignore")
def reading_of(
    plane: ShownPlane,
    found: Derivatives,
    direction: Direction,
    orders: tuple[int, ...],
    with_patch: bool = False,
) -> Reading:
    problem, view = plane.problem, plane.view
    count = int(np.clip(BUDGET / 8 / problem.cost, 21, min(241, 21 + 2e6 / problem.size))) | 1
    if view.is_line:
        given: Vector | None = np.ones(1)
    else:
        given = _named(direction, found) if isinstance(direction, str) else np.array(direction)
    p = given if given is not None and given.any() else np.array([1.0, 0.0])
    unit = _unit(p)
    reach = REACH / np.linalg.norm(unit / plane.spans)
    distances = reach * np.arange(-(count // 2), count // 2 + 1) / (count // 2)
    section = problem.values(found.x + distances[:, None] * (unit @ plane.directions))
    section[~(np.abs(section) < LARGEST)] = np.nan
    orders = tuple(order for order in orders if order <= found.order)
    patch = _patch(plane, found) if with_patch and not view.is_line else None
    return Reading(found, p, p is given, orders, distances, section, patch)


def _patch(plane: ShownPlane, found: Derivatives) -> SurfaceGrid | None:
    low, high = (found.place + side * REACH * plane.spans for side in (-1, 1))
    if not (found.terms and plane.view.checked(plane.view.axes, low.tolist(), high.tolist())):
        return None
    view = replace(plane.view, low=tuple(low.tolist()), high=tuple(high.tolist()))
    if view.plane:
        # Through the point itself, which need not be in the map's plane.
        point = found.x if view.plane.axes else found.x - found.place @ plane.directions
        view = replace(view, plane=replace(view.plane, point=point, source=None))
    return surface_grid(plane.problem, view, min(side_within(plane.problem, BUDGET / 4), 49))
