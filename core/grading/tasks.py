"""Judges a task by running one of the student's runs."""

import threading
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import tr
from core.compiled import Matrix, Vector
from core.engine.run import Run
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

# For all of one student's runs, on one task.
SECONDS, LOG_BYTES = 3.0, 2**23
USUAL_WITHIN, FOLLOWED, MOST_WITHIN = 1000, 25, 10**7
# The usual `distance`, as a share of the way from the start; and for `follows`, of the path.
NEAR, SAME_PATH = 1e-3, 1e-4
_STOPS = ("gradient_tol", "goal", "pattern_error_tol", "max_iterations")


class OutOfTimeError(Exception):
    pass


class Trial:
    """One task in one variant. Raises InputError if the key is at fault."""

    def __init__(self, bench: Bench) -> None:
        self.bench, self.task = bench, bench.question.key.task
        task = self.task
        if not (task.below or task.near or task.follows or task.test):
            raise InputError(tr("a task needs one of {keys}", keys="below, near, follows, test"))
        is_given = task.start not in ("", OWN)
        self.start = as_point(bench, bench.value(task.start) if is_given else bench.start)
        self.within = as_whole(bench.value(task.within), 1, MOST_WITHIN) if task.within else None
        self.below = as_number(bench.value(task.below)) if task.below else None
        self.near = as_point(bench, bench.value(task.near)) if task.near else None
        self.distance = as_number(bench.value(task.distance)) if task.distance else None
        if self.distance is None and self.near is not None:
            self.distance = NEAR * float(np.linalg.norm(self.start - self.near))
        numbers = (self.start, self.below, self.near, self.distance)
        if not all(np.isfinite(one).all() for one in numbers if one is not None):
            raise InputError(tr("the key gives no finite number"))
        self._paths = self._paths_to_follow(bench.run(task.follows)) if task.follows else []

    @cached_property
    def _deadline(self) -> float:
        return time.monotonic() + SECONDS

    def failing(self, run: RunSpec) -> str:
        """Why a run does not do the task; empty if it does. Raises OutOfTimeError."""
        task, has_goal = self.task, self.below is not None or self.near is not None
        methods = (RULE,) if task.follows else task.methods
        if methods and run.method_key not in methods:
            titles = (tr(METHODS[key].title if key in METHODS else TITLE) for key in methods)
            return tr("The task is for: {methods}.", methods=", ".join(titles))
        if self._leaves_its_rate_unset(run):
            return tr("The learning rate is on auto: choose it yourself.")
        is_own = task.start == OWN and "start" not in self.bench.lab.guide.locked
        start = np.array(run.start) if is_own and run.start else self.start
        if self._gaps(self.bench.problem, start) < self._gaps(self.bench.problem, self.start) / 2:
            return tr("The start is too near the goal.")
        run = replace(run, start=tuple(start.tolist()))
        return (
            (self._not_following(run) if task.follows else "")
            or (self._not_arriving(run, start) if has_goal else "")
            or (self._not_passing(run) if task.test else "")
        )

    def _leaves_its_rate_unset(self, run: RunSpec) -> bool:
        """Where the lab gave that method a rate, finding one is the student's work."""
        rate = next((one for one in run.method.parameters if one.key == "rate"), None)
        alike = (one for one in self.bench.experiment.runs if one.method_key == run.method_key)
        is_unset = rate and rate.applies(run.settings) and run.settings["rate"] is None
        return bool(is_unset) and any(one.settings["rate"] is not None for one in alike)

    # Running, within the time allowed.

    def _finish(self, work: Run | RunJob) -> None:
        alarm = threading.Timer(self._deadline - time.monotonic(), work.halt)
        alarm.start()
        try:
            work.finish()
        finally:
            alarm.cancel()
        if time.monotonic() >= self._deadline:
            raise OutOfTimeError

    def _result(self, run: RunSpec) -> RunResult:
        self._finish(job := RunJob(self.bench.experiment, run, self.bench.lab.seed, LOG_BYTES))
        return job.result()

    def _rule_log(self, problem: Problem, run: RunSpec, start: Vector, most: int) -> Run:
        """A typed rule has no settings to be chosen for it."""
        settings = _unstopped(run, most).settings
        self._finish(
            own := Run(problem, run.method, settings, start, self.bench.lab.seed, LOG_BYTES)
        )
        return own

    # `below` and `near`.

    def _gaps(self, problem: Problem, x: Vector) -> float:
        """How far a start is from the goal."""
        if self.near is not None:
            return float(np.linalg.norm(x - self.near))
        return 0.0 if self.below is None else float(problem.values(x[None])[0]) - self.below

    def _arrival(self, values: Vector, points: Matrix) -> int | None:
        """The first row that meets the goal."""
        is_there = np.isfinite(values)
        if self.below is not None:
            is_there &= values <= self.below
        if self.near is not None:
            with np.errstate(all="ignore"):
                is_there &= np.linalg.norm(points - self.near, axis=1) <= self.distance
        return int(is_there.argmax()) if is_there.any() else None

    def _not_arriving(self, run: RunSpec, start: Vector) -> str:
        most = self.within or USUAL_WITHIN
        is_goal = self.below is not None and self.near is None
        goal = {"goal": float(np.nextafter(self.below or 0.0, np.inf))} if is_goal else {}
        trace = self._result(_unstopped(run, most, goal)).trace
        if (row := self._arrival(trace.values, trace.points)) is None:
            return tr(
                "From the task's start, on the lab's own problem, it does not get there by "
                "iteration {most}.",
                most=notation.count(most),
            )
        if run.method_key == RULE and not self._finds_its_way(run, start, trace.points[row], most):
            return tr("The rule gets there only from this start, or only on this very surface.")
        return ""

    def _finds_its_way(self, run: RunSpec, start: Vector, end: Vector, most: int) -> bool:
        """A rule that knows where the goal is fails once the surface is moved, and one that knows
        how far to jump fails from another start. An honest one may be unlucky, so it has several
        tries, and more iterations."""
        problem, way = self.bench.problem, end - start

        def arrives(on: Problem, x: Vector, shift: Any, iterations: int) -> bool:
            trace = self._rule_log(on, run, x + shift, iterations).trace
            return self._arrival(trace.values, trace.points - shift) is not None

        shifts = (np.linalg.norm(way) * one for one in _directions(problem.size))
        starts = (start + share * way for share in (0.2, 0.1, 0.05))
        return any(
            arrives(Moved(problem, shift), start, shift, most + most // 10) for shift in shifts
        ) and any(arrives(problem, x, 0.0, 2 * most + 10) for x in starts)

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
            own = self._rule_log(self.bench.problem, run, path[0], len(path) - 1).trace.points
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
        bench = replace(self.bench, student=(run, self._result(run)), doubts=[])
        is_true = as_number(bench.value(self.task.test))
        if np.isnan(is_true) or not is_true or any(doubt.is_grave for doubt in bench.doubts):
            return tr("On the lab's own problem, the run does not do what is asked.")
        return ""


def _unstopped(run: RunSpec, most: int, others: Mapping[str, float] = {}) -> RunSpec:
    """With the task's limit in place of its own stop tests."""
    off = {key: None for key in _STOPS if key in run.settings}
    stops = {**off, "gradient_tol": 0.0, "max_iterations": most, **others}
    return replace(run, settings={**run.settings, **stops}, restarts=1)


def _directions(size: int) -> list[Vector]:
    """Two of unit length, along no axis or diagonal."""
    one = np.cos(1.0 + 2.0 * np.arange(size))
    return [sign * one / np.linalg.norm(one) for sign in (1, -1)]
