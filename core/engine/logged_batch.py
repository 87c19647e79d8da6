"""A batch of a few long runs, each a whole `Run` with its own problem, seed and log."""

from collections.abc import Callable

import numpy as np

from core.compiled import Indices
from core.engine.pool import Pool, core_count
from core.engine.run import Run
from core.engine.trace import RUN_BYTES

# Each run under way holds a log.
MOST_AT_ONCE = 4


class LoggedBatch(Pool):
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
        super().__init__(np.arange(count), largest_chunk=1)
        self._new_run, self._keep, self.log_bytes = new_run, keep, log_bytes
        self.under_way: set[Run] = set()

    def start(self) -> None:
        self._start_threads([self._run_one] * min(len(self._order), core_count(), MOST_AT_ONCE))

    def halt(self) -> None:
        super().halt()
        for run in self.under_way.copy():
            run.halt()

    def _run_one(self, chosen: Indices) -> None:
        k = chosen.item()
        run = self._new_run(k)
        self.under_way.add(run)
        if self.halted:
            run.halt()
        while not run.finished:
            run.limit_log(self.log_bytes)
            run.advance_briefly()
        self.under_way.remove(run)
        with self._lock:
            self._keep(k, run)
