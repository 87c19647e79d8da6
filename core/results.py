"""Runs an experiment's runs, all at once or a slice at a time, and reports on them."""

import time
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from core.endings import Ending, ending_of
from core.engine import Run
from core.lab import Experiment
from core.trace import Trace


@dataclass(frozen=True, eq=False)
class Result:
    trace: Trace
    evaluations: int
    seconds: float
    # None while it is still running.
    ending: Ending | None
    # On a quadratic, the rate above which these settings diverge.
    rate_limit: float | None = None

    @property
    def iterations(self) -> int:
        return self.trace.last_iteration

    @property
    def value(self) -> float:
        return float(self.trace.values[-1])

    @property
    def point(self) -> list[float]:
        return list(self.trace.points[-1].tolist())

    @property
    def diverged(self) -> bool:
        return self.ending is not None and self.ending.stop == "diverged"

    @property
    def failed(self) -> bool:
        return self.ending is not None and self.ending.stop in ("diverged", "singular")


@dataclass(frozen=True, eq=False)
class Solution:
    """An experiment with what its enabled runs have given so far, by their position in it."""

    experiment: Experiment
    seed: int
    results: dict[int, Result]

    @property
    def finished(self) -> bool:
        return all(result.ending for result in self.results.values())


class Solver:
    """Follows an experiment as it is edited, redoing only the runs whose numbers changed."""

    def __init__(self) -> None:
        self._keys: dict[int, Hashable] = {}
        self._running: dict[Hashable, Run] = {}
        self._done: dict[Hashable, Result] = {}

    def follow(self, experiment: Experiment, seed: int) -> None:
        self._experiment, self._seed = experiment, seed
        specs = experiment.active_runs()
        self._keys = {index: experiment.numbers_of(run, seed) for index, run in specs.items()}
        wanted = set(self._keys.values())
        self._done = {key: result for key, result in self._done.items() if key in wanted}
        self._running = {key: run for key, run in self._running.items() if key in wanted}
        for index, key in self._keys.items():
            if key not in self._done and key not in self._running:
                spec = specs[index]
                start = np.array(experiment.start_of(spec, seed))
                self._running[key] = Run(
                    experiment.problem, spec.method, spec.settings, start, seed
                )

    @property
    def busy(self) -> bool:
        return bool(self._running)

    def work(self, seconds: float) -> None:
        """Advance the unfinished runs in turn, for about this long."""
        deadline = time.perf_counter() + seconds
        while self._running:
            for key, run in list(self._running.items()):
                run.advance_briefly()
                if run.finished:
                    self._done[key] = _result(self._running.pop(key))
            if time.perf_counter() > deadline:
                return

    def halt(self) -> None:
        """Cancel the unfinished runs, keeping what they have done. Safe from any thread."""
        for run in list(self._running.values()):
            run.halt()

    def forget_cancelled(self) -> None:
        self._done = {
            key: result
            for key, result in self._done.items()
            if result.ending and result.ending.stop != "cancelled"
        }

    def solution(self) -> Solution:
        results = {
            index: self._done.get(key) or _result(self._running[key])
            for index, key in self._keys.items()
        }
        return Solution(self._experiment, self._seed, results)


def _result(run: Run) -> Result:
    ending = ending_of(run) if run.finished else None
    limit = run.method.stability_limit(run.problem, run.settings)
    return Result(run.trace, run.state.evaluations, run.seconds, ending, limit)


def solve(experiment: Experiment, seed: int) -> Solution:
    solver = Solver()
    solver.follow(experiment, seed)
    solver.work(np.inf)
    return solver.solution()
