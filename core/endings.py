"""Why a run ended, and where: as a key for files, and in plain words."""

import math
from dataclasses import dataclass

import numpy as np

from core import notation
from core.compiled import Indices, Matrix, Vector
from core.engine import Run
from core.i18n import later, tr
from core.methods import polish, run_state
from core.problems import Problem
from core.problems.problem import FLAT_RATIO
from core.trace import Trace

STOP_KEYS = {
    run_state.DIVERGED: "diverged",
    run_state.UNBOUNDED: "diverged",
    run_state.GOAL: "goal",
    run_state.GRADIENT: "gradient",
    run_state.PATTERN_ERROR: "pattern-error",
    run_state.MAX_ITERATIONS: "max-iterations",
    run_state.STALLED: "stalled",
    run_state.SINGULAR: "singular",
    run_state.CANCELLED: "cancelled",
}

SHAPES = ("", "minimum", "saddle", "maximum", "plateau")
UNKNOWN, MINIMUM, SADDLE, MAXIMUM, PLATEAU = range(len(SHAPES))
SHAPE_NAMES = {
    "minimum": later("Minimum"),
    "saddle": later("Saddle point"),
    "maximum": later("Maximum"),
    "plateau": later("Plateau"),
}

_REASONS = {
    "goal": later("F fell below the goal"),
    "gradient": later("gradient nearly zero"),
    "pattern-error": later("one pattern had almost no error"),
    "stalled": later("no step can lower F"),
    "edge": later("at the edge of where F is defined"),
    "singular": later("singular Hessian: Newton has no step"),
    "cancelled": later("stopped before the end"),
    "falling": later("iteration limit: F was still falling"),
    "oscillating": later("iteration limit: F was oscillating"),
    "growing": later("iteration limit: F was growing"),
    "level": later("iteration limit: F was not changing"),
    "unstable": later("diverged: rate above its stability limit, {limit}"),
    "unbounded": later("diverged: F has no minimum, and falls without bound"),
    "overflow": later("diverged: the steps were too long, and F grew without bound"),
    "undefined": later("diverged: F or its gradient is not finite there"),
}

# Polishing costs a Hessian per step; past this many multiplications an end is left unclassified.
POLISH_BUDGET = 2e8


@dataclass(frozen=True)
class Ending:
    stop: str
    # One of SHAPES, where the run ended at a stationary point.
    shape: str = ""
    # For `diverged`, `max-iterations` and some `stalled`, a key of _REASONS.
    cause: str = ""
    limit: float = math.nan

    def describe(self) -> str:
        reason = tr(_REASONS[self.cause or self.stop], limit=notation.number(self.limit, 4))
        if self.shape:
            return f"{tr(SHAPE_NAMES[self.shape])}: {reason}"
        return reason[0].upper() + reason[1:]


def ending_of(run: Run) -> Ending:
    stop, trace = STOP_KEYS[run.state.stop], run.trace
    if stop in ("diverged", "max-iterations"):
        limit = run.method.stability_limit(run.problem, run.settings)
        if limit is not None and run.settings["rate"] > limit * (1 + 1e-9) and len(trace) > 1:
            return Ending("diverged", cause="unstable", limit=limit)
        if stop == "max-iterations":
            return Ending(stop, cause=_trend(trace))
        if run.state.stop == run_state.UNBOUNDED or trace.values[-1] < -1e100:
            return Ending(stop, cause="unbounded")
        undefined = len(trace) == 1 or (
            np.isnan(trace.rows[-1, 1:3]).any() and np.abs(trace.points[-1]).max() < 1e50
        )
        return Ending(stop, cause="undefined" if undefined else "overflow")
    if stop == "stalled" and _at_edge(run):
        return Ending(stop, cause="edge")
    if stop in ("gradient", "stalled", "goal"):
        end = trace.points[-1]
        shape, settled = classify(run.problem, end)
        # A goal can be met anywhere on a slope; only a stationary point close by is worth naming.
        if stop != "goal" or np.linalg.norm(settled - end) < 0.02 * (1 + np.linalg.norm(end)):
            return Ending(stop, shape)
    return Ending(stop)


def _at_edge(run: Run) -> bool:
    """Whether F is undefined just downhill. The Hessian there would pass for a plateau's."""
    x = run.state.x
    beyond = x - 1e-9 * (1 + np.abs(x)) * np.sign(run.state.gradient)
    return bool(np.isnan(run.problem.values(beyond[None])[0]))


def can_classify(problem: Problem) -> bool:
    return problem.size * (problem.cost + problem.size**2) <= POLISH_BUDGET


def classify(problem: Problem, x: Vector) -> tuple[str, Vector]:
    """The kind of stationary point beside x, and where it is."""
    if not can_classify(problem):
        return "", x
    run = Run(problem, polish.METHOD, polish.SETTINGS, x).finish()
    own, settled = run.state.own.floats, run.state.x
    curvatures = own[run.state.column_slots][None]
    shape = shapes(problem.hessian(settled)[None], np.array([run.state.stop]), curvatures)[0]
    return SHAPES[shape], settled


def shapes(hessians: Matrix, stops: Indices, curvatures: Matrix) -> Indices:
    """Classify polished points, from their Hessians and how each polish ended."""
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


def _trend(trace: Trace) -> str:
    recent = slice(-min(max(len(trace) // 4, 3), 4000), None)
    values, points = trace.values[recent], trace.points[recent]
    changes, rounding = np.diff(values), 1e-13 * np.abs(values).max()
    # At the stability limit itself, rounding makes F creep a little with every swing.
    swings = np.abs(np.diff(points, axis=0)).sum(axis=0) > 1.5 * np.ptp(points, axis=0)
    wide = np.ptp(points, axis=0) > 1e-6 * (1 + np.abs(points).max())
    if (swings & wide).any() and np.abs(changes).max() <= rounding:
        return "oscillating"
    if np.ptp(values) <= rounding:
        return "level"
    third = max(1, len(values) // 3)
    early, late = values[:third], values[-third:]
    spread = early.std() + late.std() if len(values) > 8 else np.inf
    if (changes <= rounding).all() or early.mean() - late.mean() > spread:
        return "falling"
    if (changes >= -rounding).all() or late.mean() - early.mean() > spread:
        return "growing"
    return "oscillating"
