"""What kind of stationary point a run ended beside.

An end is polished first, since unpolished ends mislead: on a plateau the smallest eigenvalue has
the sign of rounding, and in a flat basin ends scatter far from the minimum.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.algebra import copy
from core.batch import new_ledger, run_each
from core.compiled import Indices, Matrix, Vector, kernel
from core.engine import new_state
from core.i18n import later
from core.methods import polish, run_state
from core.problems import Problem
from core.problems.objective import Objective

SHAPES = ("", "minimum", "saddle", "maximum", "plateau")
UNKNOWN, MINIMUM, SADDLE, MAXIMUM, PLATEAU = range(len(SHAPES))
SHAPE_NAMES = {
    "minimum": later("Minimum"),
    "saddle": later("Saddle point"),
    "maximum": later("Maximum"),
    "plateau": later("Plateau"),
}

# An eigenvalue this much smaller than the largest counts as zero.
FLAT_RATIO = 1e-6
# Polishing costs a Hessian per step; past this many multiplications an end is left unclassified.
POLISH_BUDGET = 2e7
# The ways of stopping that may be at a stationary point.
_AT_REST = (run_state.GRADIENT, run_state.STALLED, run_state.GOAL)


@kernel
def hessians_at(
    objective: Objective, points: Matrix, count: int, scratch: Matrix, result: Matrix
) -> None:
    for k in range(count):
        objective.hessian(objective, points[k], scratch)
        copy(result[k], scratch[0], objective.size * objective.size)


@dataclass(frozen=True)
class Polished:
    shapes: Indices
    points: Matrix
    values: Vector


class Polisher:
    """For one thread."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        affordable = problem.size * (problem.cost + problem.size**2) <= POLISH_BUDGET
        # With early stopping, a run does not end where it came to rest.
        affordable = affordable and not problem.validates
        self._state = new_state(problem, polish.METHOD, polish.SETTINGS, 0) if affordable else None
        hessians_at.load()

    def polish(self, ends: Matrix, values: Vector, stops: Indices) -> Polished:
        """An end that is not at rest, or cannot be classified, stays as it is, of UNKNOWN shape."""
        result = Polished(np.full(len(ends), UNKNOWN), ends.copy(), values.copy())
        resting = np.flatnonzero(np.isin(stops, _AT_REST))
        if self._state is None:
            return result
        if len(stalled := np.flatnonzero(stops == run_state.STALLED)):
            resting = np.setdiff1d(resting, stalled[at_edge(self._problem, ends[stalled])])
        most = max(1, 2**20 // self._state.size**2)
        for first in range(0, len(resting), most):
            chosen = resting[first : first + most]
            part = self._polish(self._state, ends[chosen])
            # A goal can be met anywhere on a slope; only a point close by is the run's own.
            moved = np.linalg.norm(part.points - ends[chosen], axis=1)
            is_near = moved < 0.02 * (1 + np.linalg.norm(ends[chosen], axis=1))
            known = (part.shapes != UNKNOWN) & (is_near | (stops[chosen] != run_state.GOAL))
            result.shapes[chosen[known]] = part.shapes[known]
            result.points[chosen[known]] = part.points[known]
            result.values[chosen[known]] = part.values[known]
        return result

    @staticmethod
    def _polish(state: run_state.RunState, ends: Matrix) -> Polished:
        (count, size), ledger = ends.shape, new_ledger(ends, len(polish.METHOD.columns))
        run_each(ledger, state, np.arange(count), count)
        hessians = np.empty((count, size * size))
        hessians_at(state.objective, ledger.ends, count, np.empty((size, size)), hessians)
        shapes = _shapes(hessians.reshape(count, size, size), ledger.stops, ledger.kept)
        return Polished(shapes, ledger.ends, ledger.values)


def at_edge(problem: Problem, ends: Matrix) -> NDArray[np.bool]:
    """Whether F is undefined just beside each end. The Hessian there would pass for a plateau's."""
    if problem.is_defined_everywhere:
        return np.zeros(len(ends), bool)
    nudges = 1e-9 * np.vstack([np.eye(problem.size), -np.eye(problem.size)])
    beside = ends[:, None] + nudges * (1 + np.abs(ends[:, None]))
    values = problem.values(beside.reshape(-1, problem.size)).reshape(len(ends), -1)
    return np.asarray(np.isnan(values).any(axis=1))


def _shapes(hessians: Matrix, stops: Indices, curvatures: Matrix) -> Indices:
    finite = np.asarray(np.isfinite(hessians).all(axis=(1, 2)))
    eigenvalues = np.linalg.eigvalsh(np.where(finite[:, None, None], hessians, 0.0))
    flat = FLAT_RATIO * np.abs(eigenvalues).max(axis=1)
    falls, rises = eigenvalues[:, 0] < -flat, eigenvalues[:, -1] > flat
    # Where every direction flattens at once the ratio says nothing, but the curvature dies away.
    died_away = curvatures[:, 1] <= FLAT_RATIO * curvatures[:, 0]
    conditions = [
        ~finite | (stops == run_state.DIVERGED),
        died_away,
        stops != run_state.STALLED,
        falls & rises,
        np.abs(eigenvalues).min(axis=1) <= flat,
        rises,
    ]
    return np.select(conditions, [UNKNOWN, PLATEAU, UNKNOWN, SADDLE, PLATEAU, MINIMUM], MAXIMUM)


def classify(problem: Problem, x: Vector, stop: int = run_state.GRADIENT) -> tuple[str, Vector]:
    """The kind of stationary point beside x, if any, and where it is."""
    result = Polisher(problem).polish(np.array([x], float), np.zeros(1), np.array([stop]))
    return SHAPES[result.shapes[0]], result.points[0]
