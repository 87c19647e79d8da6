"""Why a run ended, and where: as a key for files, and in plain words."""

import math
from dataclasses import dataclass

import numpy as np

from core import notation
from core.engine import Run
from core.i18n import later, tr
from core.methods import run_state
from core.stationary import SHAPE_NAMES, at_edge, classify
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
    run_state.VALIDATION: "validation",
}

_REASONS = {
    "goal": later("F fell below the goal"),
    "gradient": later("gradient nearly zero"),
    "pattern-error": later("one pattern had almost no error"),
    "stalled": later("no step can lower F"),
    "edge": later("at the edge of where F is defined"),
    "singular": later("singular Hessian: Newton has no step"),
    "validation": later("validation stopped improving"),
    "cancelled": later("stopped before the end"),
    "falling": later("iteration limit: F was still falling"),
    "oscillating": later("iteration limit: F was oscillating"),
    "growing": later("iteration limit: F was growing"),
    "level": later("iteration limit: F was not changing"),
    "unstable": later("diverged: rate above its stability limit, {limit}"),
    "too-fast": later("diverged: the rate is too large"),
    "unbounded": later("diverged: F has no minimum, and falls without bound"),
    "overflow": later("diverged: the steps were too long, and F grew without bound"),
    "undefined": later("diverged: F or its gradient is not finite there"),
}


@dataclass(frozen=True)
class Ending:
    stop: str
    # One of SHAPES, where the run ended at a stationary point.
    shape: str = ""
    # For `diverged`, `max-iterations` and some `stalled`, a key of _REASONS.
    cause: str = ""
    limit: float = math.nan
    # A quadratic's plateau is the floor of a valley, every point of it a minimum.
    is_quadratic: bool = False

    def describe(self, with_limit: bool = True) -> str:
        """A guided lab may want the student to find the limit."""
        cause = "too-fast" if self.cause == "unstable" and not with_limit else self.cause
        reason = tr(_REASONS[cause or self.stop], limit=notation.number(self.limit, 4))
        if self.shape:
            is_valley = self.shape == "plateau" and self.is_quadratic
            name = tr("Flat valley") if is_valley else tr(SHAPE_NAMES[self.shape])
            return f"{name}: {tr('iteration limit') if self.cause == 'level' else reason}"
        return reason[0].upper() + reason[1:]


def ending_of(run: Run) -> Ending:
    stop, trace = STOP_KEYS[run.state.stop], run.trace
    if stop in ("diverged", "max-iterations"):
        if run.method.is_unstable(run.problem, run.settings) and len(trace) > 1:
            limit = run.method.stability_limit(run.problem, run.settings) or 0.0
            return Ending("diverged", cause="unstable", limit=limit)
        if stop == "max-iterations":
            # With the gradient test off, a run can sit at a stationary point to the very end.
            trend = _trend(trace)
            at_rest = trend == "level" and len(trace) > 1
            shape = classify(run.problem, trace.points[-1], run_state.GOAL)[0] if at_rest else ""
            return Ending(stop, shape, trend)
        if run.state.stop == run_state.UNBOUNDED or trace.values[-1] < -1e100:
            return Ending(stop, cause="unbounded")
        undefined = len(trace) == 1 or (
            np.isnan(trace.rows[-1, 1:3]).any() and np.abs(trace.points[-1]).max() < 1e50
        )
        return Ending(stop, cause="undefined" if undefined else "overflow")
    if stop == "stalled" and at_edge(run.problem, trace.points[-1:])[0]:
        return Ending(stop, cause="edge")
    shape = classify(run.problem, trace.points[-1], run.state.stop)[0]
    return Ending(stop, shape, is_quadratic=shape == "plateau" and run.problem.is_quadratic)


def _trend(trace: Trace) -> str:
    recent = slice(-min(max(len(trace) // 4, 3), 4000), None)
    values, points = trace.values[recent], trace.points[recent]
    changes, rounding = np.diff(values), 1e-13 * np.abs(values).max()
    # At the stability limit itself, rounding makes F creep a little with every swing.
    swings = np.abs(np.diff(points, axis=0)).sum(axis=0) > 1.5 * np.ptp(points, axis=0)
    wide = np.ptp(points, axis=0) > 1e-6 * (1 + np.abs(points).max())
    if (swings & wide).any() and np.abs(changes).max() <= rounding:
        return "oscillating"
    if np.ptp(points, axis=0).max() <= 1e-13 * np.abs(points).max():
        return "level"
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
