"""Many runs of one method, on every core, through the engine's one loop and with no logs."""

import os
import threading
import time
from collections.abc import Callable, Mapping

import numpy as np

from core.compiled import Indices, Matrix, Struct, Vector, kernel
from core.compiled.linalg import copy
from core.engine.run import advance, new_state, rewind
from core.methods import Method
from core.methods.common.run_state import CANCELLED, RunState
from core.problems import Problem
from core.settings.parameters import Settings

# Long enough that taking a chunk costs nothing, short enough that the threads end together.
CHUNK_SECONDS = 0.01
LARGEST_CHUNK = 4096


class BatchResults(Struct):
    """What each run starts from, and how it ended. Threads share it, each with its own rows."""

    advance: Callable[[Struct, int], None]
    starts: Matrix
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


@kernel
def run_each(results: BatchResults, run: RunState, chosen: Indices, count: int) -> None:
    for k in range(count):
        i = chosen[k]
        for s in range(results.swept_count):
            run.method_numbers[results.swept_slots[s]] = results.swept[i, s]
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


def _new_results(starts: Matrix) -> BatchResults:
    count = len(starts)
    return BatchResults(
        advance=advance,
        starts=starts,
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


def core_count() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


# Looks at the runs that a thread has just finished, on that thread.
Review = Callable[[Indices], None]


class Batch:
    """Each run depends only on its own start and settings, so the threads cannot change it."""

    def __init__(
        self,
        problem: Problem,
        method: Method,
        settings: Settings,
        seed: int,
        starts: Matrix,
        order: Indices,
        swept: Mapping[str, Vector] | None = None,
        threads: int = 0,
    ) -> None:
        self.results, self._order = _new_results(starts), order
        if swept:
            self.results.swept_count = len(swept)
            self.results.swept_slots = np.array([method.slot_of(key) for key in swept], np.int64)
            self.results.swept = np.column_stack(list(swept.values()))
        count = min(threads or core_count(), len(starts))
        self._states = [new_state(problem, method, settings, seed) for _ in range(count)]
        run_each.load()
        # A run's row in the ledger may be read once it is marked here.
        self.finished = np.zeros(len(starts), bool)
        self.halted = False
        self._taken, self._lock = 0, threading.Lock()
        self._threads: list[threading.Thread] = []
        self._error: BaseException | None = None
        self._began = self._ended = 0.0

    def start(self, new_review: Callable[[], Review] = lambda: lambda chosen: None) -> None:
        self._threads = [
            threading.Thread(
                target=self._work, args=(state, new_review()), name="batch", daemon=True
            )
            for state in self._states
        ]
        self._began = self._ended = time.perf_counter()
        for thread in self._threads:
            thread.start()

    @property
    def busy(self) -> bool:
        return any(thread.is_alive() for thread in self._threads)

    @property
    def seconds(self) -> float:
        return (time.perf_counter() if self.busy else self._ended) - self._began

    def wait(self, seconds: float) -> None:
        deadline = time.perf_counter() + seconds
        for thread in self._threads:
            thread.join(max(0.0, deadline - time.perf_counter()))
        if self._error:
            error, self._error = self._error, None
            raise error

    def finish(self) -> None:
        try:
            # In short waits, so that Ctrl+C is heard.
            while self.busy:
                self.wait(0.2)
        except BaseException:
            self.halt()
            raise

    def halt(self) -> None:
        """Abandon the unfinished runs. Safe from any thread."""
        self.halted = self.halted or self.busy
        for state in self._states:
            state.objective.halted = 1

    def _work(self, state: RunState, review: Review) -> None:
        size = 1
        try:
            while len(chosen := self._take(size)) and not state.objective.halted:
                began = time.perf_counter()
                run_each(self.results, state, chosen, len(chosen))
                chosen = chosen[self.results.stops[chosen] != CANCELLED]
                review(chosen)
                self.finished[chosen] = True
                self._ended = time.perf_counter()
                growth = min(4.0, CHUNK_SECONDS / max(self._ended - began, 1e-9))
                size = int(np.clip(size * growth, 1, LARGEST_CHUNK))
        except BaseException as error:
            self._error = error
            self.halt()

    def _take(self, size: int) -> Indices:
        with self._lock:
            # Smaller towards the end, so that no thread is left alone with a long chunk.
            size = max(1, min(size, (len(self._order) - self._taken) // (2 * len(self._states))))
            self._taken += size
            return self._order[self._taken - size : self._taken]
