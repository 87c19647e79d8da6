"""A network trained from several fresh starts, of which the best is kept."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from core.compiled import Vector
from core.engine.logged_batch import LoggedBatch
from core.engine.run import Counts, Run
from core.methods.common.run_state import CANCELLED
from core.problems import Problem
from core.studies.jobs import BatchJob


@dataclass(frozen=True, eq=False)
class Restarts:
    """Of the starts that have ended, or been stopped."""

    best: Run | None
    tried: int
    counts: Counts
    seconds: float


def start_of_restart(problem: Problem, start: Vector, seed: int, restart: int) -> Vector:
    """The first is the run's own."""
    return problem.network.fresh_start([seed, restart]) if restart and problem.network else start


def score_of(run: Run) -> float:
    """Test rows play no part."""
    score = run.state.validation_value if run.state.validates else run.trace.values[-1]
    return math.inf if math.isnan(score) else float(score)


class RestartsJob(BatchJob[Restarts]):
    """Every start keeps its log, so that one which is stopped half way can still win."""

    batch: LoggedBatch

    def __init__(self, count: int, new_run: Callable[[int], Run], log_bytes: int) -> None:
        self._best: tuple[float, int, Run] | None = None
        self._counts: list[Counts] = []
        self._whole_runs_left = count
        self.batch = LoggedBatch(count, new_run, self._keep, log_bytes)
        self.batch.start()

    def _keep(self, k: int, run: Run) -> None:
        self._counts.append(run.counts)
        self._whole_runs_left -= run.state.stop != CANCELLED
        # A tie goes to the earlier start, whichever thread ended first.
        self._best = min(filter(None, (self._best, (score_of(run), k, run))))

    @property
    def stopped(self) -> bool:
        return not self.busy and self._whole_runs_left > 0

    def limit_log(self, log_bytes: int) -> None:
        self.batch.log_bytes = log_bytes

    def result(self) -> Restarts:
        each = self._counts.copy()
        counts = Counts(*map(sum, zip(Counts(0, 0, 0), *each, strict=True)))
        best = self._best[2] if self._best else None
        return Restarts(best, len(each), counts, self.batch.seconds)
