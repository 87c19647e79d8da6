"""Brings a run back to any iteration, with everything that its method had in memory then."""

import math
import time
from typing import Any

import numpy as np

from core.compiled import Struct
from core.engine.run import advance, new_state, restart
from core.engine.tuning import suited
from core.lab.model import Experiment
from core.methods.common.run_state import NOTE_WIDTH, RUNNING, RunState
from core.settings.parameters import Settings
from core.studies.runs.results import RunResult

MOST_NOTES = 400
MOST_CHECKPOINTS, CHECKPOINT_BYTES = 24, 2**27
CHECKPOINT_SECONDS = 0.002


def _memory(*structs: Struct) -> list[Any]:
    held = (value for struct in structs for value in (struct.slots, *struct.referents.values()))
    return [value for value in held if isinstance(value, np.ndarray)]


class Replay:
    """The engine runs again from the nearest checkpoint, and repeats itself exactly."""

    def __init__(
        self, experiment: Experiment, index: int, seed: int, result: RunResult | None = None
    ) -> None:
        """A `result` says which of the restarts won, and spares the trial runs."""
        run = experiment.runs[index]
        problem, start = experiment.problem, np.array(experiment.start_of(run, seed))
        if result:
            # An unset tolerance is scaled for each parameter, which its number does not say.
            settings: Settings = {**result.settings, "gradient_tol": run.settings["gradient_tol"]}
            start = result.trace.points[0].copy()
        else:
            settings = suited(problem, run.method, run.settings, start[None], seed)
        self.settings = run.method.filled(run.method.surface(problem), settings)
        self.state = new_state(problem, run.method, settings, seed)
        self.state.notes, self.seed = np.zeros((MOST_NOTES, NOTE_WIDTH)), seed
        # Early stopping would go back to the best weights, as if the last step had led there.
        self.state.patience = 0
        restart(self.state, start)
        advance(self.state, 1)
        self._checkpoints: dict[int, list[Any]] = {}
        # How many steps are taken at a time, and how many such slices part the checkpoints.
        self._steps = self._spacing = 1
        self._keep()

    def _keep(self) -> None:
        memory = _memory(self.state, self.state.method_state)
        room = CHECKPOINT_BYTES // sum(array.nbytes for array in memory)
        if len(self._checkpoints) >= min(MOST_CHECKPOINTS, max(2, room)):
            self._checkpoints = dict(sorted(self._checkpoints.items())[::2])
            self._spacing *= 2
        self._checkpoints[self.state.iteration] = [array.copy() for array in memory]

    def _nearest(self, iteration: int) -> int:
        return max(k for k in self._checkpoints if k <= iteration)

    def at(self, iteration: int, deadline: float = math.inf) -> RunState:
        """The state after so many updates, or at the run's end. It is valid until the next call.
        If `perf_counter` passes the deadline it is an earlier one, from which that call goes on."""
        state, nearest = self.state, self._nearest(iteration)
        if not nearest <= state.iteration <= iteration or state.stop != RUNNING:
            for array, kept in zip(
                _memory(state, state.method_state), self._checkpoints[nearest], strict=True
            ):
                array[...] = kept
        while state.iteration < iteration and state.stop == RUNNING:
            began, steps = time.perf_counter(), min(self._steps, iteration - state.iteration)
            advance(state, steps)
            now, since = time.perf_counter(), state.iteration - self._nearest(state.iteration)
            if steps == self._steps and now - began < CHECKPOINT_SECONDS:
                self._steps *= 2
            elif steps == self._steps <= since // self._spacing and state.stop == RUNNING:
                self._keep()
            if now > deadline:
                break
        return state
