"""Judges a task by running one of the student's runs."""

import threading
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import N_, tr
from core.compiled import Matrix, Vector
from core.engine.run import Run
from core.engine.trace import Trace
from core.grading.bench import Bench
from core.grading.moved import Moved
from core.grading.vocabulary import as_point
from core.lab.calculation import as_number, as_whole
from core.lab.model import RunSpec
from core.lab.questions import OWN
from core.methods import METHODS
from core.methods.rule.method import RULE, TITLE
from core.problems import Problem
from core.studies.runs.results import RunJob, RunResult

# For one run, and for all of a student's on one task.
SECONDS, LOG_BYTES = 3.0, 2**23
USUAL_WITHIN, FOLLOWED, MOST_WITHIN = 1000, 25, 10**7
# The usual `distance`, as a share of the way from the start; and for `follows`, of the path.
NEAR, SAME_PATH = 1e-3, 1e-4
TOO_LONG = N_("The runs take too long to judge.")
_STOPS = ("gradient_tol", "goal", "pattern_error_tol", "max_iterations")


class OutOfTimeError(Exception):
    pass


class Goal(NamedTuple):
    below: float | None
    near: Vector | None = None
    distance: float = 0.0

    def gap(self, problem: Problem, x: Vector) -> float:
        if self.near is not None:
            return float(np.linalg.norm(x - self.near))
        return float(problem.values(x[None])[0]) - (self.below or 0.0)

    def first_row(self, trace: Trace, shift: Any = 0.0) -> int | None:
        """That meets it, on a surface that has been moved by `shift`."""
        is_there = np.isfinite(trace.values)
        if self.below is not None:
            is_there &= trace.values <= self.below
        if self.near is not None:
            with np.errstate(all="ignore"):
                gaps = np.linalg.norm(trace.points - shift - self.near, axis=1)
            is_there &= gaps <= self.distance
        return int(is_there.argmax()) if is_there.any() else None


class Trial:
    """One task in one variant. Raises InputError if the key is at fault."""

    def __init__(self, bench: Bench) -> None:
        task = bench.question.key.task
        self.bench, self.task, self._spent = bench, task, 0.0
        if not (task.below or task.near or task.follows or task.test):
            raise InputError(tr("a task needs one of {keys}", keys="below, near, follows, test"))
        self.methods = (RULE,) if task.follows else task.methods
        is_given = task.start not in ("", OWN)
        self.start = as_point(bench, self._finite(task.start) if is_given else bench.start)
        self.within = as_whole(self._finite(task.within), 1, MOST_WITHIN) if task.within else None
        self.distance = as_number(self._finite(task.distance)) if task.distance else None
        below = as_number(self._finite(task.below)) if task.below else None
        self.goal = None if below is None else Goal(below)
        if task.near:
            near = as_point(bench, self._finite(task.near))
            usual = NEAR * float(np.linalg.norm(self.start - near))
            self.goal = Goal(below, near, usual if self.distance is None else self.distance)
        self._paths = self._paths_to_follow(bench.run(task.follows)) if task.follows else []

    def _finite(self, formula: str) -> Any:
        if not np.isfinite(value := self.bench.value(formula)).all():
            raise InputError(tr("the key gives no finite number"))
        return value

    def takes(self, run: RunSpec) -> bool:
        return not self.methods or run.method_key in self.methods

    def failing(self, run: RunSpec) -> str:
        """Why a run does not do the task; empty if it does. Raises OutOfTimeError."""
        problem, goal, start = self.bench.problem, self.goal, self.start
        if not self.takes(run):
            titles = (tr(METHODS[key].title if key in METHODS else TITLE) for key in self.methods)
            return tr("The task is for: {methods}.", methods=", ".join(titles))
        if self._leaves_its_rate_unset(run):
            return tr("The learning rate is on auto: choose it yourself.")
        if self.task.start == OWN and run.start:
            start = np.array(run.start)
            if goal and goal.gap(problem, start) < goal.gap(problem, self.start) / 2 > 0:
                return tr("The start is too near the goal.")
        run = replace(run, start=tuple(start.tolist()))
        return (
            self._not_following(run)
            or (self._not_arriving(run, goal) if goal else "")
            or (self._not_passing(run) if self.task.test else "")
        )

    def _leaves_its_rate_unset(self, run: RunSpec) -> bool:
        """Where the lab gave that method a rate, finding one is the student's work."""
        rate = next((one for one in run.method.parameters if one.key == "rate"), None)
        alike = (one for one in self.bench.experiment.runs if one.method_key == run.method_key)
        is_unset = rate and rate.applies(run.settings) and run.settings["rate"] is None
        return bool(is_unset) and any(one.settings["rate"] is not None for one in alike)

    # Running, within the time allowed.

    def _finish(self, work: Run | RunJob) -> None:
        """A run that ends is charged only half the time at most, since the first of a kind may
        have waited for its code to be compiled."""
        if self._spent >= SECONDS:
            raise OutOfTimeError
        alarm, began = threading.Timer(SECONDS, work.halt), time.monotonic()
        alarm.start()
        try:
            work.finish()
        finally:
            alarm.cancel()
        self._spent += min(time.monotonic() - began, SECONDS / 2)

    def _result(self, run: RunSpec) -> RunResult:
        job = RunJob(self.bench.experiment, run, self.bench.lab.seed, LOG_BYTES)
        job.begin()
        self._finish(job)
        if job.stopped:
            raise OutOfTimeError
        return job.result()

    def _rule_trace(self, problem: Problem, run: RunSpec, start: Vector, most: int) -> Trace:
        """A typed rule has no settings to be chosen for it."""
        settings = _unstopped(run, most).settings
        own = Run(problem, run.method, settings, start, self.bench.lab.seed, LOG_BYTES)
        self._finish(own)
        if own.state.objective.halted:
            raise OutOfTimeError
        return own.trace

    # `below` and `near`.

    def _not_arriving(self, run: RunSpec, goal: Goal) -> str:
        most, is_level = self.within or USUAL_WITHIN, goal.near is None
        stop = {"goal": float(np.nextafter(goal.below or 0.0, np.inf))} if is_level else {}
        trace = self._result(_unstopped(run, most, stop)).trace
        if (row := goal.first_row(trace)) is None:
            return tr(
                "From the task's start, on the lab's own problem, it does not get there by "
                "iteration {most}.",
                most=notation.count(most),
            )
        return self._not_finding_its_way(run, goal, trace.points[row], most)

    def _not_finding_its_way(self, run: RunSpec, goal: Goal, end: Vector, most: int) -> str:
        """A rule that knows where the goal is fails once the surface is moved, and one that knows
        how far to jump fails from another start. An honest one may be unlucky, so it has several
        tries, and more iterations: many more, if it makes no jump from beside the goal."""
        problem, start = self.bench.problem, np.array(run.start)
        way = end - start

        def arrives(on: Problem, x: Vector, shift: Any, iterations: int) -> bool:
            trace = self._rule_trace(on, run, x + shift, iterations)
            return goal.first_row(trace, shift) is not None

        def from_others(iterations: int) -> bool:
            starts = (start + share * way for share in (0.2, 0.1, 0.05))
            return any(arrives(problem, x, 0.0, iterations) for x in starts)

        def stays_near() -> bool:
            path = self._rule_trace(problem, run, end - way / 10, most).points
            return bool(np.abs(path - end).max() < np.abs(way).max() / 2)

        shifts = (np.linalg.norm(way) * one for one in _directions(problem.size))
        is_honest = run.method_key != RULE or (
            any(arrives(Moved(problem, one), start, one, most + most // 10) for one in shifts)
            and (from_others(2 * most + 10) or (stays_near() and from_others(20 * most + 100)))
        )
        if is_honest:
            return ""
        return tr("The rule gets there only from this start, or only on this very surface.")

    # `follows`.

    def _paths_to_follow(self, model: RunSpec) -> list[Matrix]:
        """From the task's start, and from two others. A setting that the model leaves unset is
        chosen once."""
        bench, most = self.bench, self.within or FOLLOWED
        first = bench.result(_unstopped(replace(model, start=tuple(self.start.tolist())), most))
        if first.failed or len(first.trace) < 2:
            raise InputError(tr("the run to follow diverges, or does not move"))
        reach = np.abs(first.trace.points - self.start).max() / 4
        others = (
            bench.result(replace(model, settings=first.settings, start=tuple(x.tolist())))
            for x in (self.start + reach * one for one in _directions(bench.problem.size))
        )
        return [one.trace.points for one in (first, *others) if not one.failed]

    def _not_following(self, run: RunSpec) -> str:
        for place, path in enumerate(self._paths):
            own = self._rule_trace(self.bench.problem, run, path[0], len(path) - 1).points
            # One that has come to rest stays where it is.
            own = own[np.minimum(np.arange(len(path)), len(own) - 1)]
            allowed = self.distance or SAME_PATH * np.abs(path - path[0]).max()
            with np.errstate(all="ignore"):
                is_off = ~(np.abs(own - path).max(axis=1) <= allowed)
            if is_off.any() and place:
                return tr("The rule follows the method from this start, but not from others.")
            if is_off.any():
                return tr("The rule parts from the method at iteration {k}.", k=is_off.argmax())
        return ""

    # `test`.

    def _not_passing(self, run: RunSpec) -> str:
        """It stops as the experiment's first run does."""
        runs = self.bench.experiment.runs
        given = {**run.method.defaults(), **(runs[0].settings if runs else {})}
        stops = {key: given[key] for key in _STOPS if key in run.settings}
        stops["max_iterations"] = self.within or stops["max_iterations"]
        run = replace(run, settings={**run.settings, **stops})
        result = self._result(run)
        bench = replace(self.bench, student=(run, result), doubts=[])
        is_true = as_number(bench.value(self.task.test))
        if np.isnan(is_true) or not is_true or any(doubt.is_grave for doubt in bench.doubts):
            return tr("On the lab's own problem, the run does not do what is asked.")
        # No rule can spell out the many weights that a table needs.
        fall = result.trace.values[0] - result.value
        if self.goal or self._paths or bench.problem.dataset or result.failed or not fall > 0:
            return ""
        as_low = Goal(result.value + NEAR**2 * fall)
        return self._not_finding_its_way(run, as_low, result.end, result.iterations)


def _unstopped(run: RunSpec, most: int, others: Mapping[str, float] = {}) -> RunSpec:
    """With the task's limit in place of its own stop tests."""
    off = {key: None for key in _STOPS if key in run.settings}
    stops = {**off, "gradient_tol": 0.0, "max_iterations": most, **others}
    return replace(run, settings={**run.settings, **stops}, restarts=1)


def _directions(size: int) -> list[Vector]:
    """Two of unit length, along no axis or diagonal."""
    one = np.cos(1.0 + 2.0 * np.arange(size))
    return [sign * one / np.linalg.norm(one) for sign in (1, -1)]
