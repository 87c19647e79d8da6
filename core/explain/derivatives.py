"""F and its derivatives at one point of the plane that a map shows, as far as they exist.

A kernel returns numbers at a kink too: the slope of |x| at 0 comes out as 0. So a derivative
counts only if it is continuous there, which is tested by coming closer from both sides.
"""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from core.base.i18n import tr
from core.compiled import Matrix, Vector
from core.problems import Problem
from core.problems.formula.differentiation import gradient
from core.problems.formula.expression import Graph
from core.problems.formula.formula import Formula
from core.problems.map_view import View
from core.problems.surface_grid import BUDGET, SurfaceGrid
from core.settings.parameters import LARGEST

HIGHEST_ORDER = 4
# With more parameters, or past the budget, the Hessian comes from differences of the gradient.
LARGEST_HESSIAN = 300
# A direction along which no likely crease runs.
_ASKEW = np.array([1, 0.6180339887])


@dataclass(frozen=True)
class ShownPlane:
    """The points that a map shows. A place has two coordinates, or one for a lone parameter."""

    problem: Problem
    grid: SurfaceGrid

    @property
    def view(self) -> View:
        return self.grid.view

    @property
    def size(self) -> int:
        return 1 if self.view.is_line else 2

    @property
    def directions(self) -> Matrix:
        return self.view.directions[: self.size]

    @property
    def names(self) -> tuple[str, ...]:
        """Of a place's coordinates."""
        return self.view.symbols(self.problem.names)[: self.size]

    @property
    def spans(self) -> Vector:
        return np.asarray(np.subtract(self.view.high, self.view.low)[: self.size])

    def rounded(self, x: float, y: float) -> tuple[float, float]:
        """A pointer's place in few digits, so that those shown are exactly those that are read."""
        places = self.view.snapped(x, y)
        return places[self.view.axes[0]], places[self.view.axes[1]]

    def point_at(self, place: tuple[float, ...]) -> Vector:
        return self.view.point_at(place[0], place[-1])

    def place_of(self, x: Vector) -> Vector:
        return np.asarray(self.view.project(x[None])[0, : self.size])


@dataclass(frozen=True, eq=False)
class Derivatives:
    x: Vector
    place: Vector
    # F, its gradient and its Hessian within the plane; for a formula of one variable, two more.
    terms: tuple[Any, ...]
    # Why there are no more, if something is amiss.
    trouble: str = ""
    is_estimated: bool = False

    @property
    def order(self) -> int:
        """Of the highest that exists; −1 where F itself does not."""
        return len(self.terms) - 1

    @cached_property
    def eigen(self) -> tuple[Vector, Matrix]:
        """The Hessian's eigenvalues, ascending, and its eigenvectors as rows."""
        hessian = self.terms[2]
        values, columns = np.linalg.eigh(hessian)
        if len(values) == 2 and values.any():
            # The smaller is lost in the larger's rounding, but the determinant still holds it.
            small, large = np.argsort(np.abs(values))
            (a, b), (_, c) = hessian / abs(values[large])
            noise = (1e-7 if self.is_estimated else 1e-13) * b * b
            values[small] = (a * c - b * b) * values[large] * (abs(a * c - b * b) > noise)
        # Signs are arbitrary; fixing them keeps a direction from flipping as the point moves.
        signs = np.where(_ASKEW[: len(values)] @ columns < 0, -1, 1)
        return values, (columns * signs).T


def highest_order(problem: Problem) -> int:
    return HIGHEST_ORDER if problem.formula and problem.size == 1 else 2


def has_small_hessian(problem: Problem) -> bool:
    return problem.size <= LARGEST_HESSIAN and problem.size * problem.cost <= BUDGET / 4


@np.errstate(all="ignore")
def derivatives_at(plane: ShownPlane, x: Vector, order: int) -> Derivatives:
    problem, directions, place = plane.problem, plane.directions, plane.place_of(x)
    if not (np.abs(x) < LARGEST).all():
        return Derivatives(x, place, (), tr("The run has diverged."))
    if not problem.has_gradient:
        value = problem.values(x[None])[0]
        return Derivatives(x, place, (value,), tr("F is a staircase, with no slope to follow."))
    reaches = np.maximum(plane.spans, np.abs(directions) @ np.abs(x))
    is_estimated = order > 1 and not has_small_hessian(problem)

    def term(k: int, at: Vector) -> Any:
        if k == 0:
            return problem.values(at[None])[0]
        if k == 1:
            return directions @ problem.gradient(at)
        if k > 2:
            assert problem.formula
            graph, nodes = _differentiated(problem.formula)
            return np.float64(graph.values([nodes[k]], list(at))[0])
        if not is_estimated:
            hessian = directions @ problem.hessian(at) @ directions.T
            # Mixing the parameters leaves rounding where there should be zeros.
            noise = 1e-13 * np.abs(hessian).max() * plane.view.is_oblique
            return np.where(np.abs(hessian) < noise, 0.0, hessian)
        steps = 1e-6 * reaches
        rows = [
            (term(1, at + step * along) - term(1, at - step * along)) / (2 * step)
            for step, along in zip(steps, directions, strict=True)
        ]
        return (np.array(rows) + np.transpose(rows)) / 2

    terms: list[Any] = []
    probe, noise = (_ASKEW[: plane.size] * reaches) @ directions, 0.0
    for k in range(order + 1):
        value = term(k, x)
        if not (np.abs(value) < LARGEST).all():
            return Derivatives(x, place, tuple(terms), _missing(k, value))
        is_tested = not (problem.is_quadratic or (k == 2 and is_estimated))
        if is_tested and (fault := discontinuity(partial(term, k), x, value, probe, noise)):
            return Derivatives(x, place, (*terms, *([value] if k == 0 else [])), _broken(k, fault))
        terms.append(value)
        # Rounding in one derivative is no smaller than it is in the one before.
        noise = max(noise, 1e-13 * np.abs(value).max()) / reaches.min()
    return Derivatives(x, place, tuple(terms), is_estimated=is_estimated)


def discontinuity(
    function: Callable[[Vector], Any], x: Vector, value: Any, probe: Vector, noise: float
) -> str:
    """An "edge" if it is undefined beside x, a "jump" if it does not tend to its value at x, or
    else empty. `probe` is a step of the map's own size."""

    def change(share: float) -> float:
        sides = [function(x + sign * share * probe) for sign in (-1, 1)]
        return float(np.abs(np.subtract(sides, value)).max())

    if np.isnan(nearest := change(1e-13)):
        return "edge"
    if nearest <= 1e-9 * np.abs(value).max() + noise:
        return ""
    # What is continuous changes far less over a far shorter step, unless that is all rounding.
    is_continuous = nearest < 0.7 * change(1e-10) or nearest < 1e-6 * change(1e-2) < np.inf
    return "" if is_continuous else "jump"


def _missing(order: int, value: Any) -> str:
    if order == 0 and np.isnan(value):
        return tr("F is not defined here.")
    if order == 0:
        return tr("F is infinite here, or too large to show.")
    if order == 1:
        return tr("No gradient can be worked out here: F may have a kink or an upright wall.")
    return tr("No derivative of order {order} can be worked out here.", order=order)


def _broken(order: int, fault: str) -> str:
    if fault == "edge" and order == 0:
        return tr("This is the edge of F's domain, so there is no gradient.")
    if fault == "edge":
        return _missing(order, 0)
    if order == 0:
        return tr("F jumps or has a pole here, so there is no gradient.")
    if order == 1:
        return tr("F has a kink here, so there is no gradient.")
    return tr("The derivative of order {order} jumps here.", order=order)


@lru_cache(maxsize=2)
def _differentiated(formula: Formula) -> tuple[Graph, list[int]]:
    """The nodes of F, F′, F″ and so on, in a copy of the graph, which other threads read."""
    graph, nodes = deepcopy(formula.surface.graph), [formula.surface.value]
    for _ in range(HIGHEST_ORDER):
        nodes += gradient(graph, nodes[-1], [graph.variable(0)])
    return graph, nodes
