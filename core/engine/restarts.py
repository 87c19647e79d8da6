"""A network trained from several fresh starts, of which the best is kept."""

import math

from core.compiled import Vector
from core.engine.logged_batch import LoggedBatch
from core.engine.run import SLICE_SECONDS, Counts, Run
from core.methods import Method
from core.methods.common.run_state import CANCELLED
from core.problems import Problem
from core.settings.parameters import Settings


def _score(run: Run) -> float:
    """Test rows play no part."""
    score = run.state.validation_value if run.state.validates else run.trace.values[-1]
    return math.inf if math.isnan(score) else float(score)


class RestartedRun(Run):
    """It stays at its own start while a batch trains them all, and then becomes the best of them.

    Every start keeps its log, so that one which is stopped half way can still win.
    """

    def __init__(
        self,
        problem: Problem,
        method: Method,
        settings: Settings,
        start: Vector,
        seed: int,
        count: int,
        log_bytes: int,
    ) -> None:
        super().__init__(problem, method, settings, start, seed, log_bytes)
        network = problem.network
        assert network

        def new_run(k: int) -> Run:
            point = network.fresh_start([seed, k]) if k else start
            return Run(problem, method, settings, point, seed, log_bytes)

        self._best: tuple[float, int, Run] | None = None
        self._counts: list[Counts] = []
        self._whole_runs_left, self._finished = count, False
        self.batch = LoggedBatch(count, new_run, self._keep, log_bytes)
        self.batch.start()

    @property
    def finished(self) -> bool:
        return self._finished

    @property
    def tried(self) -> int:
        """How many starts have ended, or been stopped."""
        return len(self._counts)

    @property
    def counts(self) -> Counts:
        """Of all those starts."""
        return Counts(*map(sum, zip(Counts(0, 0, 0), *self._counts.copy(), strict=True)))

    def _keep(self, k: int, run: Run) -> None:
        self._counts.append(run.counts)
        self._whole_runs_left -= run.state.stop != CANCELLED
        # A tie goes to the earlier start, whichever thread ended first.
        self._best = min(filter(None, (self._best, (_score(run), k, run))))

    def advance_briefly(self) -> None:
        self.batch.wait(SLICE_SECONDS)
        self.seconds = self.batch.seconds
        if not self.batch.busy:
            self.batch.finish()
            self._finished = True
            if self._best:
                self.state = self._best[2].state
            if self._whole_runs_left:
                self.state.stop = CANCELLED

    def halt(self) -> None:
        self.batch.halt()

    def limit_log(self, log_bytes: int) -> None:
        super().limit_log(log_bytes)
        self.batch.log_bytes = log_bytes
