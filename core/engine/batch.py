"""Many runs of one method, on every core, through the engine's one loop and with no logs.

Each run has a start, and may have a seed and settings of its own. Where the method and the
problem allow, a thread keeps a stack of runs under way, and refills the place of each that ends.
"""

import threading
import time
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from core.compiled import Indices, Matrix, Struct, Vector, helper, kernel
from core.compiled.crew import core_count
from core.compiled.lanes import LANES
from core.compiled.linalg import copy
from core.engine.pool import Pool
from core.engine.run import advance, new_state, rewind
from core.engine.stack import PLACES, Stack, can_stack, new_stack, stack_code
from core.engine.trace import LEADING_COLUMNS
from core.methods import Method
from core.methods.common.run_state import CANCELLED, RUNNING, RunState
from core.problems import Problem
from core.settings.parameters import Settings

LARGEST_CHUNK = 4096
# Between looks at which runs have left a stack.
UPDATES_AT_ONCE = 16
# Fewer runs than this are quicker one at a time.
FEWEST_STACKED = 4
# Fewer updates than this take less time than compiling a stack's code.
WORTH_STACKING = 1_000_000
# Likewise, for evaluations at one point and speeding up the problem.
WORTH_SPEEDING_UP = 200_000
# A chunk's work in Python takes a tenth of this.
SHORTEST_CHUNK_SECONDS = 0.003


class BatchResults(Struct):
    """What each run starts from, and how it ended. Threads share it, each with its own rows."""

    advance: Callable[[Struct, int], None]
    starts: Matrix
    seeds: Indices
    # Settings that differ from run to run: their slots in the method's state, and their values.
    swept_count: int
    swept_slots: Indices
    swept: Matrix

    stops: Indices
    iterations: Indices
    evaluations: Indices
    gradients: Indices
    hessians: Indices
    # F where each run ends, and on its first and last rows.
    values: Vector
    first_values: Vector
    last_values: Vector
    # What to choose a run by: its validation error where there is one, and else F.
    scores: Vector
    ends: Matrix
    # Where they are asked for: F on each row that a log would have, and after those its last.
    curves: Matrix


@helper
def _begin(results: BatchResults, run: RunState, i: int) -> None:
    for s in range(results.swept_count):
        run.method_numbers[results.swept_slots[s]] = results.swept[i, s]
    run.seed = run.objective.seed = results.seeds[i]
    run.rows = 0
    rewind(run, results.starts[i])


@helper
def _record(results: BatchResults, run: RunState, i: int) -> None:
    results.stops[i], results.values[i] = run.stop, run.value
    results.scores[i] = run.validation_value if run.validates else run.value
    results.iterations[i], results.evaluations[i] = run.iteration, run.evaluations
    results.gradients[i], results.hessians[i] = run.gradients, run.hessians
    results.last_values[i] = run.last_value
    copy(results.ends[i], run.x, run.size)
    for row in range(0 if run.stop == CANCELLED else run.room):
        results.curves[i, row] = run.log[min(row, run.rows - 1), 1]


@helper
def _update_stack(results: BatchResults, run: RunState, stack: Stack, held: int) -> int:
    """Returns how many places are still held. They are always the first ones."""
    is_few = held < FEWEST_STACKED
    if not is_few:
        stack.repeat(stack.numbers, (held + LANES - 1) // LANES, UPDATES_AT_ONCE)
    for place in range(held - 1, -1, -1):
        if not is_few and stack.numbers[place // LANES * stack.group_length + place % LANES]:
            continue
        stack.get(stack.numbers, place, stack.cells)
        run.stop = RUNNING
        results.advance(run, run.max_iterations if is_few else UPDATES_AT_ONCE)
        if run.stop != RUNNING:
            _record(results, run, stack.holders[place])
            held -= 1
            stack.get(stack.numbers, held, stack.cells)
            stack.holders[place] = stack.holders[held]
        stack.put(stack.numbers, place, stack.cells)
    return held


@kernel
def run_each(
    results: BatchResults, run: RunState, stack: Stack, chosen: Indices, count: int
) -> None:
    taken = held = 0
    while (taken < count or held) and not run.objective.halted:
        if taken == count or 0 < stack.room == held:
            held = _update_stack(results, run, stack, held)
            continue
        i = chosen[taken]
        taken += 1
        _begin(results, run, i)
        # A run joins the stack after its start and its first update.
        results.advance(run, 2 if stack.room else run.max_iterations + 1)
        results.first_values[i] = run.first_value
        if run.stop == RUNNING:
            stack.put(stack.numbers, held, stack.cells)
            stack.holders[held] = i
            held += 1
        else:
            _record(results, run, i)


def _new_results(starts: Matrix, seed: int | Indices) -> BatchResults:
    count = len(starts)
    return BatchResults(
        advance=advance,
        starts=starts,
        seeds=np.full(count, seed, np.int64),
        stops=np.full(count, CANCELLED, np.int64),
        iterations=np.zeros(count, np.int64),
        evaluations=np.zeros(count, np.int64),
        gradients=np.zeros(count, np.int64),
        hessians=np.zeros(count, np.int64),
        first_values=np.full(count, np.nan),
        last_values=np.full(count, np.nan),
        values=np.full(count, np.nan),
        scores=np.full(count, np.nan),
        ends=np.zeros(starts.shape),
    )


# Looks at the runs that a thread has just finished, on that thread.
Review = Callable[[Indices], None]


class Batch(Pool):
    """`seed` is for all the runs, or one for each. `swept` gives settings a value for each."""

    def __init__(
        self,
        problem: Problem,
        method: Method,
        settings: Settings,
        seed: int | Indices,
        starts: Matrix,
        order: Indices | None = None,
        swept: Mapping[str, Vector] | None = None,
        threads: int = 0,
        with_curves: bool = False,
    ) -> None:
        super().__init__(np.arange(len(starts)) if order is None else order, LARGEST_CHUNK)
        self.results = _new_results(starts, seed)
        if swept:
            self.results.swept_count = len(swept)
            self.results.swept_slots = np.array([method.slot_of(key) for key in swept], np.int64)
            self.results.swept = np.column_stack(list(swept.values()))
        count = min(threads or core_count(), len(starts))
        self._states = [new_state(problem, method, settings, 0) for _ in range(count)]
        if with_curves:
            self._make_room_for_curves()
        self._stacks = [Stack() for _ in self._states]
        self._speed_up: Callable[[], None] | None = method.surface(problem).speed_up
        self._new_code = partial(stack_code, problem, method, settings)
        # Taken, for good, by the thread that compiles.
        self._compiling = threading.Lock()
        updates = sum(state.max_iterations for state in self._states[:1]) * len(starts)
        is_worth_it = updates >= WORTH_STACKING and len(starts) >= LANES * count and not with_curves
        self._wants_stacks = is_worth_it and can_stack(problem, method, settings)
        run_each.load()
        # A run's row of the results may be read once it is marked here.
        self.finished = np.zeros(len(starts), bool)
        self._pauses_after: Indices | None = None
        self._goes_on = threading.Event()

    def _make_room_for_curves(self) -> None:
        """Each thread has one log, which its runs use in turn."""
        for state in self._states:
            width = len(LEADING_COLUMNS) + state.size + state.column_count + state.validates
            state.room = state.max_iterations + 1
            state.log = np.empty((state.room, width))
        self.results.curves = np.full((len(self._order), self._states[0].room), np.nan)

    def start(
        self, new_review: Callable[[], Review] = lambda: lambda chosen: None, review_cost: int = 0
    ) -> None:
        """`review_cost` is in evaluations for each run."""
        self._review_cost = review_cost
        self._start_threads(partial(self._run, k, new_review()) for k in range(len(self._states)))

    def resume(self, new_review: Callable[[], Review]) -> None:
        """After a halt, take up the runs that had not finished, each from its start. The review
        is given again: kept, it would tie the batch to its owner, and neither would be freed."""
        self.finish()
        for state in self._states:
            state.objective.halted = 0
        self._reopen(self._order[~self.finished[self._order]])
        self.start(new_review, self._review_cost)

    def pause_after(self, runs: Indices) -> None:
        """Once these have finished, it leaves the cores to others until `go_on`."""
        self._pauses_after = runs

    def go_on(self) -> None:
        self._goes_on.set()

    def halt(self) -> None:
        super().halt()
        self.go_on()
        for state in self._states:
            state.objective.halted = 1

    def _run(self, thread: int, review: Review, chosen: Indices) -> None:
        if self._pauses_after is not None and self.finished[self._pauses_after].all():
            self._goes_on.wait()
        began, stack = time.perf_counter(), self._stacks[thread]
        run_each(self.results, self._states[thread], stack, chosen, len(chosen))
        chosen = chosen[self.results.stops[chosen] != CANCELLED]
        review(chosen)
        self.finished[chosen] = True
        if len(chosen) >= PLACES:
            growth = min(4.0, SHORTEST_CHUNK_SECONDS / max(time.perf_counter() - began, 1e-9))
            self._smallest_chunk = max(int(len(chosen) * growth), PLACES if stack.room else 1)
        if self.halted:
            return
        if self._wants_stacks:
            if self._compiling.acquire(blocking=False):
                self.make_stacks()
                self._wants_stacks = False
        elif speed_up := self._speed_up:
            alone = 0 if self._stacks[thread].room else self.results.evaluations[chosen].sum()
            each = self._review_cost + alone / max(len(chosen), 1)
            if each * len(self._order) >= WORTH_SPEEDING_UP:
                self._speed_up = None
                speed_up()

    def make_stacks(self) -> bool:
        """Other threads go on meanwhile, a run at a time, which gives the same numbers."""
        if code := self._new_code():
            self._stacks = [new_stack(code, state) for state in self._states]
            # No result shows until its chunk is done, so long runs go in small ones.
            is_long = self._states[0].max_iterations * code.length > 1e8
            share = -(-len(self._order) // len(self._states))
            self._smallest_chunk = min(2 * LANES if is_long else PLACES, share)
        return code is not None
