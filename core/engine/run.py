"""The one loop. It advances a run, and owns counting, logging and stopping."""

import math
import time
from typing import NamedTuple

import numpy as np

from core.compiled import Vector, helper, kernel
from core.compiled.linalg import copy, dot
from core.engine.trace import LEADING_COLUMNS, RUN_BYTES, Trace, row_limit, thin
from core.methods import Method
from core.methods.common.run_state import (
    CANCELLED,
    DIVERGED,
    GOAL,
    GRADIENT,
    MAX_ITERATIONS,
    PATTERN_ERROR,
    RUNNING,
    STALLED,
    VALIDATION,
    RunState,
)
from core.problems import Problem
from core.settings.parameters import Settings

DIVERGED_VALUE = 1e100
# Below this, or above its inverse, a gradient cannot be squared.
SMALLEST_GRADIENT = 1e-150
SMALLEST_GOAL = 1e-300
# Python regains control about this often, to report, cancel, or hear Ctrl+C.
SLICE_SECONDS = 0.002


@helper
def _is_ordinary(squares: float) -> bool:
    return 1e-280 < squares < 1e280


@helper
def _length(gradient: Vector, size: int, squares: float) -> float:
    if _is_ordinary(squares):
        return math.sqrt(squares)
    # The squares have left the range of doubles, which the length may not have.
    length = 0.0
    for i in range(size):
        length = math.hypot(length, gradient[i])
    return length


@helper
def _measure(run: RunState) -> None:
    if not run.measured:
        run.value = run.objective.evaluate(run.objective, run.x, run.gradient, 1)
    run.gradient_squares, run.last_value = dot(run.gradient, run.gradient, run.size), run.value
    run.gradient_norm = _length(run.gradient, run.size, run.gradient_squares)


@helper
def _validate(run: RunState) -> None:
    run.validation_value = run.validation.evaluate(run.validation, run.x, run.best_x, 0)
    run.failures += 1
    if run.validation_value < run.best_validation or run.iteration == 0:
        run.best_validation, run.best_value = run.validation_value, run.value
        run.best_iteration, run.failures = run.iteration, 0
        copy(run.best_x, run.x, run.size)


@helper
def _end(run: RunState, stop: int) -> None:
    run.stop = CANCELLED if run.objective.halted else stop
    if run.validates and run.patience and run.iteration > 0:
        copy(run.x, run.best_x, run.size)
        run.value, run.validation_value = run.best_value, run.best_validation


@helper
def _is_flat(run: RunState) -> bool:
    squares = 0.0
    for i in range(run.size):
        squares += (run.gradient[i] / run.faintness[i] / run.gradient_tol) ** 2
    return squares < 1 and run.gradient_norm < run.gradient_tol


@helper
def _stop_test(run: RunState) -> int:
    size = 0.0
    for i in range(run.size):
        size += abs(run.x[i])
    if not (abs(run.value) <= DIVERGED_VALUE and size < math.inf):
        return DIVERGED
    if run.value < run.goal:
        return GOAL
    # By the squares first, which spares a stack the square root.
    may_be_flat = run.gradient_squares < 1.000001 * run.gradient_tol * run.gradient_tol + 1e-280
    if may_be_flat and not run.searching and _is_flat(run):
        return GRADIENT
    if run.pattern_error < run.pattern_error_tol:
        return PATTERN_ERROR
    if 0 < run.patience <= run.failures:
        return VALIDATION
    if run.iteration >= run.max_iterations:
        return MAX_ITERATIONS
    if _is_ordinary(run.gradient_squares):
        return RUNNING
    has_gradient = SMALLEST_GRADIENT < run.gradient_norm < 1 / SMALLEST_GRADIENT
    return RUNNING if has_gradient or run.searching else STALLED


@helper
def _write_row(run: RunState) -> None:
    row = run.log[run.rows]
    row[0], row[1], row[2] = run.iteration, run.value, run.gradient_norm
    for i in range(run.size):
        row[3 + i] = run.x[i]
    for k in range(run.column_count):
        row[3 + run.size + k] = run.method_numbers[run.column_slots[k]]
    if run.validates:
        row[3 + run.size + run.column_count] = run.validation_value
    run.rows += 1


# A run that comes to one of these leaves its stack, for `advance` to take that update.
SELDOM = _is_flat, _end


@kernel
def advance(run: RunState, steps: int) -> None:
    """Take up to `steps` updates; evaluating the start counts as one. Pauses on a full log."""
    for _ in range(steps):
        if run.stop != RUNNING or 0 < run.room == run.rows:
            return
        run.measured, counted = 0, run.evaluations
        outcome = run.step(run, run.method_state) if run.iteration >= 0 else RUNNING
        if outcome != RUNNING:
            _end(run, outcome)
            return
        run.iteration += 1
        if not run.measured:
            run.evaluations += run.evaluations == counted
            run.gradients += not run.searching
        if (
            run.log_period > 1
            and run.iteration % run.log_period
            and run.iteration < run.max_iterations
            and not run.pattern_error < run.pattern_error_tol
        ):
            continue
        _measure(run)
        if run.objective.halted:
            _end(run, CANCELLED)
            return
        if run.validates:
            _validate(run)
        if run.iteration == 0:
            run.first_value = run.value
            run.init(run, run.method_state)
            run.gradients = not run.searching
        if run.room:
            _write_row(run)
        outcome = _stop_test(run)
        if outcome != RUNNING:
            _end(run, outcome)


@helper
def rewind(run: RunState, start: Vector) -> None:
    copy(run.x, start, run.size)
    run.iteration, run.stop = -1, RUNNING
    run.evaluations = run.gradients = run.hessians = 0
    run.pattern_error, run.log_period = math.nan, 1


@kernel
def restart(run: RunState, start: Vector) -> None:
    rewind(run, start)


def new_state(problem: Problem, method: Method, settings: Settings, seed: int) -> RunState:
    """Everything a run needs but a start and a log."""
    problem = method.surface(problem)
    faintness = problem.faintness if settings["gradient_tol"] is None else np.ones(problem.size)
    settings = method.filled(problem, settings)
    own = method.new_state(problem, settings)
    slots = [own.fields[name].slot for name in method.column_fields or method.columns]
    tests = {key: settings.get(key) for key in ("goal", "gradient_tol", "pattern_error_tol")}
    if not problem.has_gradient:
        # No gradient test can end a run on a staircase, but with no error left it is done.
        tests["goal"] = max(tests["goal"] or 0.0, SMALLEST_GOAL)
    state = RunState(
        objective=problem.objective(seed),
        size=problem.size,
        x=np.zeros(problem.size),
        gradient=np.zeros(problem.size),
        faintness=faintness,
        seed=seed,
        method_state=own,
        init=method.init,
        step=method.step,
        max_iterations=settings["max_iterations"],
        **{key: math.nan if value is None else value for key, value in tests.items()},
        method_numbers=own.floats,
        column_slots=np.array(slots, np.int64),
        column_count=len(slots),
    )
    if validation := problem.validation:
        state.validation, state.patience = validation.objective(), validation.patience
        state.validates, state.best_x = 1, np.zeros(problem.size)
    return state


class Counts(NamedTuple):
    """What a method needed: distinct points, gradients, and Hessians or Jacobians."""

    evaluations: int
    gradients: int
    hessians: int


class Run:
    """One optimization with its log. However it is paused, it gives the same numbers."""

    def __init__(
        self,
        problem: Problem,
        method: Method,
        settings: Settings,
        start: Vector,
        seed: int = 0,
        log_bytes: int = RUN_BYTES,
    ) -> None:
        self.problem, self.method, self._log_bytes = method.surface(problem), method, log_bytes
        self.settings = method.filled(self.problem, settings)
        self._columns = (*method.columns, *(["validation"] if problem.validation else []))
        self.state = new_state(problem, method, settings, seed)
        self.seconds = 0.0
        self.begin(start)

    def begin(self, start: Vector) -> None:
        self._stride = self._steps_per_slice = 1
        width = len(LEADING_COLUMNS) + self.problem.size + len(self._columns)
        self.state.room = min(self.state.max_iterations + 1, row_limit(width, self._log_bytes))
        self.state.log, self.state.rows = np.empty((self.state.room, width)), 0
        restart(self.state, np.array(start, float))
        advance(self.state, 1)

    @property
    def finished(self) -> bool:
        return self.state.stop != RUNNING

    @property
    def counts(self) -> Counts:
        return Counts(self.state.evaluations, self.state.gradients, self.state.hessians)

    @property
    def trace(self) -> Trace:
        return Trace(self.state.log[: self.state.rows], self.problem.names, self._columns)

    def advance(self, steps: int) -> None:
        state = self.state
        target = state.iteration + steps
        while not self.finished and state.iteration < target:
            if state.rows == state.room:
                self._make_room()
            began = time.perf_counter()
            advance(state, target - state.iteration)
            self.seconds += time.perf_counter() - began

    def advance_briefly(self) -> None:
        before = self.seconds
        self.advance(self._steps_per_slice)
        growth = min(16.0, SLICE_SECONDS / max(self.seconds - before, 1e-9))
        self._steps_per_slice = max(1, int(self._steps_per_slice * growth))

    def finish(self) -> "Run":
        while not self.finished:
            self.advance_briefly()
        return self

    def halt(self) -> None:
        """End it as cancelled at the next chance, even inside a step. Safe from any thread."""
        self.state.objective.halted = 1

    def limit_log(self, log_bytes: int) -> None:
        """Give up memory to other runs."""
        self._log_bytes = log_bytes
        if (room := row_limit(self.state.log.shape[1], log_bytes)) < self.state.room:
            self.state.room = room
            self._make_room()

    def _make_room(self) -> None:
        state = self.state
        kept = state.log[: state.rows]
        if state.rows >= state.room:
            kept, self._stride = thin(kept, self._stride, state.log_period, state.room)
        # A new array, since other threads may still be reading the old one.
        state.log = np.empty((state.room, kept.shape[1]))
        state.log[: len(kept)] = kept
        state.rows = len(kept)
