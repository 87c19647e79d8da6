"""A batch of a few long runs, each a whole `Run` with its own problem, seed and log."""

from collections.abc import Callable

import numpy as np

from core.compiled import Indices
from core.compiled.crew import core_count
from core.engine.pool import Pool
from core.engine.run import Run
from core.engine.trace import RUN_BYTES

# Each run under way holds a log.
MOST_AT_ONCE = 4


class RunPool(Pool):
    """Each thread takes one piece of work at a time, which may need several runs."""

    def __init__(self, order: Indices, log_bytes: int) -> None:
        super().__init__(order, largest_chunk=1)
        self.log_bytes = log_bytes
        self.under_way: set[Run] = set()

    def halt(self) -> None:
        super().halt()
        for run in self.under_way.copy():
            run.halt()

    def see_through(self, run: Run) -> Run:
        """To its end, or until the pool is halted."""
        self.under_way.add(run)
        if self.halted:
            run.halt()
        while not run.finished:
            run.limit_log(self.log_bytes)
            run.advance_briefly()
        self.under_way.remove(run)
        return run


class LoggedBatch(RunPool):
    """`new_run(k)` makes the k-th run when its turn comes, and `keep(k, run)` takes what it wants
    of it once it has ended or been stopped. Both are called on the threads, `keep` on one at a
    time."""

    def __init__(
        self,
        count: int,
        new_run: Callable[[int], Run],
        keep: Callable[[int, Run], None],
        log_bytes: int = RUN_BYTES,
    ) -> None:
        super().__init__(np.arange(count), log_bytes)
        self._new_run, self._keep = new_run, keep

    def start(self) -> None:
        self._start_threads([self._run_one] * min(len(self._order), core_count(), MOST_AT_ONCE))

    def _run_one(self, chosen: Indices) -> None:
        k = chosen.item()
        run = self.see_through(self._new_run(k))
        with self._lock:
            self._keep(k, run)
