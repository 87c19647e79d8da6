"""Why a run ended, and where: as a key for files, and in plain words."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.base import notation
from core.base.i18n import N_, tr
from core.engine.run import DIVERGED_VALUE, SMALLEST_GRADIENT, Run
from core.engine.stationary import SHAPE_NAMES, classify
from core.engine.trace import Trace
from core.methods.common import run_state
from core.methods.common.stability import Limit
from core.methods.rule.method import RULE
from core.problems import Problem

STOP_KEYS = {
    run_state.DIVERGED: "diverged",
    run_state.UNBOUNDED: "diverged",
    run_state.GOAL: "goal",
    run_state.GRADIENT: "gradient",
    run_state.PATTERN_ERROR: "pattern-error",
    run_state.MAX_ITERATIONS: "max-iterations",
    run_state.STALLED: "stalled",
    run_state.COLLAPSED: "stalled",
    run_state.SINGULAR: "singular",
    run_state.CANCELLED: "cancelled",
    run_state.VALIDATION: "validation",
    run_state.CONVERGED: "converged",
}
# Where a key stands for two codes, what tells the second apart.
CAUSES = {run_state.UNBOUNDED: "unbounded", run_state.COLLAPSED: "collapsed"}
# The same as a list, for a column of codes.
STOP_WORDS = [STOP_KEYS.get(code, "") for code in range(max(STOP_KEYS) + 1)]

# A run has blown up when F has risen, or run away when it has fallen, by this many times its
# usual spread.
BLOWN_UP, RUN_AWAY = 10.0, 1e9

_REASONS = {
    "goal": N_("F fell below the goal"),
    "gradient": N_("gradient nearly zero"),
    "pattern-error": N_("one pattern had almost no error"),
    "stalled": N_("no step can lower F"),
    "collapsed": N_("the simplex shrank below its tolerance"),
    "singular": N_("singular Hessian: Newton has no step"),
    "validation": N_("validation stopped improving"),
    "converged": N_("converged: the error plus the weights' penalty stopped falling"),
    "cancelled": N_("stopped before the end"),
    "max-iterations": N_("iteration limit"),
    "falling": N_("iteration limit: F was still falling"),
    "oscillating": N_("iteration limit: F was oscillating"),
    "bursting": N_("iteration limit: F blew up in bursts, as far as {peak}"),
    "growing": N_("iteration limit: F was growing"),
    "level": N_("iteration limit: F was not changing"),
    "solved": N_("every pattern is right"),
    "unsolved": N_("iteration limit: {wrong} still wrong"),
    "cycling": N_("iteration limit: the weights go round a cycle; {wrong} wrong"),
    "settled": N_("the search found no lower F"),
    "unstable": N_("diverged: rate above its stability limit, {limit}"),
    "too-fast": N_("diverged: the rate is too large"),
    "unbounded": N_("diverged: along this path F falls without bound"),
    "overflow": N_("diverged: the steps were too long, and F blew up"),
    "no-number": N_("diverged: the rule's new x is not a number, as after dividing by 0"),
    "undefined": N_("diverged: F is not defined, or not finite, there"),
}
# Said in place of the stop's own words. They are for people, and are not an `end` in files.
_REMARKS = {
    "slope": N_("gradient under the tolerance, but F still slopes here"),
    "stuck": N_("stuck: F still slopes here, but this method found no step down"),
    "shrunk": N_("the simplex shrank below its tolerance, but F still slopes here"),
    "edge": N_("at the edge of where F is defined"),
    "pole": N_("at a pole: F falls without bound here"),
    "no-solution": N_("singular matrix: the rule's solve has no answer"),
    "corner": N_("F has no gradient here"),
    "underflow": N_("the gradient is too small for the computer's numbers"),
}


@dataclass(frozen=True)
class Ending:
    stop: str
    # A key of SHAPE_NAMES, where there is a verdict.
    shape: str = ""
    # Where there is more to say than the stop, a key of _REASONS.
    cause: str = ""
    remark: str = ""
    limit: Limit | None = None
    peak: float = 0.0
    # Patterns that are wrong, and all of them.
    wrong: tuple[int, int] = (0, 0)

    def describe(self, with_limit: bool = True) -> str:
        """A guided lab may want the student to find the limit."""
        cause = "too-fast" if self.cause == "unstable" and not with_limit else self.cause
        text = _REMARKS[self.remark] if self.remark else _REASONS[cause or self.stop]
        count, total = map(notation.count, self.wrong)
        wrong = tr("{count} of {total}", count=count, total=total)
        reason = tr(text, limit=self.limit, wrong=wrong, peak=notation.number(self.peak, 2))
        if self.shape:
            return f"{tr(SHAPE_NAMES[self.shape])}: {reason}"
        return reason[0].upper() + reason[1:]


def _spread(problem: Problem, first: Any) -> Any:
    return np.maximum(problem.scales.variation, np.abs(first - problem.scales.level))


def has_diverged(
    problem: Problem, stops: Any, first: Any, last: Any, rate: Any, limit: Any
) -> NDArray[np.bool]:
    """For runs with no verdict, whichever test stopped them, from F on their first and last rows.

    `limit` is a sharp one, or NaN. A rate above it counts only if F did rise.
    """
    stopped = np.asarray((stops == run_state.DIVERGED) | (stops == run_state.UNBOUNDED))
    is_stalled = (stops == run_state.STALLED) | (stops == run_state.COLLAPSED)
    # The usual spread costs evaluations, which a run that simply fell does not need.
    if not (problem.has_gradient and np.any((last > first) | is_stalled)):
        return stopped
    with np.errstate(invalid="ignore"):
        rise, spread = last - first, _spread(problem, first)
    unstable = (rate > limit * (1 + 1e-9)) & (rise > 0) & (stops == run_state.MAX_ITERATIONS)
    blown_up = (rise > BLOWN_UP * spread) & np.logical_not(rate < limit)
    run_away = is_stalled & (-rise > RUN_AWAY * spread)
    return np.asarray(stopped | unstable | ((blown_up | run_away) & (spread > 0)))


def sharp_rate(limit: Limit | None) -> float:
    return limit.rate if limit and limit.is_sharp else np.nan


def ending_of(run: Run) -> Ending:
    state, trace, problem = run.state, run.trace, run.problem
    stop, kind = STOP_KEYS[state.stop], ""
    if stop == "cancelled":
        return Ending(stop)
    if not problem.has_gradient:
        return _on_a_staircase(run, stop)
    if stop != "diverged":
        kind = classify(problem, trace.points[0], trace.points[-1], state.stop)[0]
    cause = CAUSES.get(state.stop, "")
    remark = _remark(cause or stop, kind, trace)
    if stop == "singular" and RULE in run.settings:
        remark = "no-solution"
    if kind in SHAPE_NAMES:
        return Ending(stop, kind, cause, remark)
    if kind in ("pole", "edge"):
        return Ending(stop, remark=kind)
    limit, rate = run.method.stability_limit(problem, run.settings), run.settings.get("rate", 0)
    first, last = trace.values[[0, -1]]
    if has_diverged(problem, state.stop, first, last, rate, sharp_rate(limit)):
        if limit and rate > limit.rate and len(trace) > 1 and not last < first:
            return Ending("diverged", cause="unstable", limit=limit)
        return Ending(
            "diverged", cause=_divergence(run), remark="pole" if _fell_into_pole(run) else ""
        )
    if stop != "max-iterations":
        return Ending(stop, cause=cause, remark=remark)
    peak = float(trace.values[len(trace) // 4 :].max())
    if peak > first and peak - first > BLOWN_UP * _spread(problem, first) > 0:
        return Ending(stop, cause="bursting", peak=peak)
    return Ending(stop, cause=_trend(trace))


def _on_a_staircase(run: Run, stop: str) -> Ending:
    """Every step of it is level, so its shape says nothing. Only what the run did is told."""
    trace, count = run.trace, run.problem.pattern_count
    if stop == "diverged":
        return Ending(stop, cause=_divergence(run))
    if trace.values[-1] == 0:
        return Ending(stop, cause="solved")
    wrong = run.problem.wrong_patterns(trace.points[-1])
    if stop != "max-iterations" or not wrong:
        return Ending(
            stop, cause=CAUSES.get(run.state.stop, "settled" if stop == "stalled" else "")
        )
    # The same weights before the same pattern must lead to the same again.
    is_cycle = run.settings.get("order") == "cyclic" and trace.first_repeat(count)
    return Ending(stop, cause="cycling" if is_cycle else "unsolved", wrong=(wrong, count))


def _remark(stop: str, kind: str, trace: Trace) -> str:
    length = trace.gradient_norms[-1]
    if stop == "stalled" and not length < 1 / SMALLEST_GRADIENT:
        return "corner"
    if stop == "stalled" and length <= SMALLEST_GRADIENT and (length or kind in ("", "plateau")):
        return "underflow"
    on_a_slope = {"gradient": "slope", "stalled": "stuck", "collapsed": "shrunk"}
    return on_a_slope.get(stop, "") if kind == "slope" else ""


def _fell_into_pole(run: Run) -> bool:
    """F is off the scale at its last point, but not a hair's breadth to one side."""
    end, hair = run.trace.points[-1], 1e-6 * run.problem.scales.widths
    if not run.trace.values[-1] < -DIVERGED_VALUE:
        return False
    return bool((run.problem.values(np.array([end + hair, end - hair])) > -1e60).any())


def _divergence(run: Run) -> str:
    values, points = run.trace.values, run.trace.points
    is_sudden = len(points) > 1 and np.abs(points[-2]).max() < 1e10 and abs(values[-2]) < 1e20
    if RULE in run.settings and is_sudden and not np.isfinite(points[-1]).all():
        return "no-number"
    if run.state.stop == run_state.UNBOUNDED or values[-1] < values[0]:
        return "unbounded"
    if len(values) > 1 and np.isnan(values[-1]) and not np.abs(points[-1]).max() < 1e50:
        # It overflowed on the way that it was already going.
        return "unbounded" if values[-2] < values[0] else "overflow"
    return "overflow" if values[-1] > values[0] else "undefined"


def _trend(trace: Trace) -> str:
    recent = slice(-min(max(len(trace) // 4, 3), 4000), None)
    values, points = trace.values[recent], trace.points[recent]
    changes, rounding = np.diff(values), 1e-13 * np.abs(values).max()
    # At the stability limit itself, rounding makes F creep a little with every swing.
    swings = np.abs(np.diff(points, axis=0)).sum(axis=0) > 1.5 * np.ptp(points, axis=0)
    wide = np.ptp(points, axis=0) > 1e-6 * np.abs(trace.points[[0, -1]]).max(axis=0)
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
