"""A network trained from several fresh starts, of which the best is kept."""

import numpy as np

from core.batch import Batch
from core.compiled import Vector
from core.engine import SLICE_SECONDS, Counts, Run
from core.methods import Method
from core.methods.run_state import CANCELLED, RUNNING
from core.parameters import Settings
from core.problems import Network


class RestartedRun(Run):
    """The starts run as a multi-start, with no logs; the winner is then run again with its log.

    The winner has the lowest validation error, or the lowest F where there is no validation. Test
    rows play no part.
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
        starts = np.array([start, *(problem.fresh_start([seed, k]) for k in range(1, count))])
        self._batch: Batch | None = Batch(problem, method, settings, seed, starts, np.arange(count))
        self._batch.start()
        self._ledger = self._batch.ledger

    @property
    def finished(self) -> bool:
        return self._batch is None and self.state.stop != RUNNING

    @property
    def tried(self) -> int | None:
        """How many starts have ended, until the winner is known."""
        return int(batch.finished.sum()) if (batch := self._batch) else None

    @property
    def counts(self) -> Counts:
        """Of all the starts. Running the winner again for its log is no need of the method's."""
        return Counts(*(int(getattr(self._ledger, name).sum()) for name in Counts._fields))

    def advance_briefly(self) -> None:
        if (batch := self._batch) is None:
            super().advance_briefly()
            return
        batch.wait(SLICE_SECONDS)
        self.seconds = batch.seconds
        if not batch.busy:
            ledger = batch.ledger
            scores = np.where(batch.finished, ledger.scores, np.inf)
            self._batch = None
            if batch.halted:
                self.state.stop = CANCELLED
            else:
                self.begin(ledger.starts[np.argmin(np.nan_to_num(scores, nan=np.inf))])

    def halt(self) -> None:
        super().halt()
        if batch := self._batch:
            batch.halt()
