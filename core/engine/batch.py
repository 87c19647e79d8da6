"""Many runs of one method, on every core, through the engine's one loop and with no logs.

Each run has a start, and may have a seed and settings of its own.
"""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from core.compiled import Indices, Matrix, Struct, Vector, kernel
from core.compiled.linalg import copy
from core.engine.pool import Pool, core_count
from core.engine.run import advance, new_state, rewind
from core.engine.trace import LEADING_COLUMNS
from core.methods import Method
from core.methods.common.run_state import CANCELLED, RunState
from core.problems import Problem
from core.settings.parameters import Settings

LARGEST_CHUNK = 4096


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


@kernel
def run_each(results: BatchResults, run: RunState, chosen: Indices, count: int) -> None:
    for k in range(count):
        i = chosen[k]
        for s in range(results.swept_count):
            run.method_numbers[results.swept_slots[s]] = results.swept[i, s]
        run.seed = run.objective.seed = results.seeds[i]
        run.rows = 0
        rewind(run, results.starts[i])
        results.advance(run, run.max_iterations + 1)
        results.stops[i], results.values[i] = run.stop, run.value
        results.scores[i] = run.validation_value if run.validates else run.value
        results.iterations[i], results.evaluations[i] = run.iteration, run.evaluations
        results.gradients[i], results.hessians[i] = run.gradients, run.hessians
        results.first_values[i], results.last_values[i] = run.first_value, run.last_value
        copy(results.ends[i], run.x, run.size)
        if run.stop == CANCELLED:
            return
        for row in range(run.room):
            results.curves[i, row] = run.log[min(row, run.rows - 1), 1]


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
        run_each.load()
        # A run's row of the results may be read once it is marked here.
        self.finished = np.zeros(len(starts), bool)

    def _make_room_for_curves(self) -> None:
        """Each thread has one log, which its runs use in turn."""
        for state in self._states:
            width = len(LEADING_COLUMNS) + state.size + state.column_count + state.validates
            state.room = state.max_iterations + 1
            state.log = np.empty((state.room, width))
        self.results.curves = np.full((len(self._order), self._states[0].room), np.nan)

    def start(self, new_review: Callable[[], Review] = lambda: lambda chosen: None) -> None:
        self._start_threads(partial(self._run, state, new_review()) for state in self._states)

    def halt(self) -> None:
        super().halt()
        for state in self._states:
            state.objective.halted = 1

    def _run(self, state: RunState, review: Review, chosen: Indices) -> None:
        run_each(self.results, state, chosen, len(chosen))
        chosen = chosen[self.results.stops[chosen] != CANCELLED]
        review(chosen)
        self.finished[chosen] = True
