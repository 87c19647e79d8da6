"""A network trained from several fresh starts, of which the best is kept."""

import math
import threading
import time

from core.compiled import Vector
from core.engine.batch import core_count
from core.engine.run import SLICE_SECONDS, Counts, Run
from core.methods import Method
from core.methods.common.run_state import CANCELLED
from core.problems import Network
from core.settings.parameters import Settings

# Each start under way has a log of its own.
MOST_AT_ONCE = 4


def _score(run: Run) -> float:
    """Test rows play no part."""
    score = run.state.validation_value if run.state.validates else run.trace.values[-1]
    return math.inf if math.isnan(score) else float(score)


class RestartedRun(Run):
    """It stays at its own start while threads train them all, and then becomes the best of them.

    Every start keeps its log, so that one which is stopped half way can still win.
    """

    def __init__(
        self,
        problem: Network,
        method: Method,
        settings: Settings,
        start: Vector,
        seed: int,
        count: int,
        log_bytes: int,
    ) -> None:
        super().__init__(problem, method, settings, start, seed, log_bytes)

        def new_run(k: int) -> Run:
            own = problem.fresh_start([seed, k]) if k else start
            return Run(problem, method, settings, own, seed, log_bytes)

        self._new_run = new_run
        self._waiting, self._lock = list(reversed(range(count))), threading.Lock()
        self._under_way: set[Run] = set()
        self._best: tuple[float, int, Run] | None = None
        self._counts: list[Counts] = []
        self._halted = self._is_cut_short = False
        self._error: Exception | None = None
        self._threads = [
            threading.Thread(target=self._work, name="restarts", daemon=True)
            for _ in range(min(count, core_count(), MOST_AT_ONCE))
        ]
        self._began = time.perf_counter()
        for thread in self._threads:
            thread.start()

    @property
    def finished(self) -> bool:
        return not self._threads

    @property
    def tried(self) -> int:
        """How many starts have ended, or been stopped."""
        return len(self._counts)

    @property
    def counts(self) -> Counts:
        """Of all those starts."""
        with self._lock:
            return Counts(*map(sum, zip(Counts(0, 0, 0), *self._counts, strict=True)))

    def _work(self) -> None:
        try:
            while (k := self._take()) is not None:
                self._train(k)
        except Exception as error:
            self._error = error
            self.halt()

    def _take(self) -> int | None:
        with self._lock:
            return self._waiting.pop() if self._waiting and not self._halted else None

    def _train(self, k: int) -> None:
        run = self._new_run(k)
        with self._lock:
            self._under_way.add(run)
            if self._halted:
                run.halt()
        while not run.finished:
            run.limit_log(self._log_bytes)
            run.advance_briefly()
            self.seconds = time.perf_counter() - self._began
        with self._lock:
            self._under_way.remove(run)
            self._counts.append(run.counts)
            self._is_cut_short |= run.state.stop == CANCELLED
            # A tie goes to the earlier start, whichever thread ended first.
            self._best = min(filter(None, (self._best, (_score(run), k, run))))

    def advance_briefly(self) -> None:
        if self.finished:
            return
        self._threads[-1].join(SLICE_SECONDS)
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        if self._threads:
            return
        if self._best:
            self.state = self._best[2].state
        if self._is_cut_short or self._waiting or self._error:
            self.state.stop = CANCELLED
        if self._error:
            raise self._error

    def halt(self) -> None:
        with self._lock:
            self._halted = True
            for run in self._under_way:
                run.halt()
