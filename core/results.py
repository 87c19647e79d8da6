"""Runs an experiment's runs, all at once or a slice at a time, and reports on them."""

import time
from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from core.data.assessment import Metrics, assess
from core.endings import Ending, ending_of
from core.engine import Run
from core.lab import Experiment, RunSpec
from core.problems import Network, TableNetwork
from core.restarts import RestartedRun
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
    # On a table: the validation error, and the results in the table's own units.
    validation: float | None = None
    metrics: Metrics | None = None
    # Where early stopping went back to the best weights: their iteration, F and themselves.
    restored: int | None = None
    best: tuple[float, list[float]] | None = None
    # While its restarts are being tried.
    restarts_done: int | None = None

    @property
    def iterations(self) -> int:
        return self.trace.last_iteration

    @property
    def row(self) -> int:
        """Of the log, for the point that it ended with."""
        return -1 if self.restored is None else self.trace.row_at(self.restored)

    @property
    def value(self) -> float:
        return self.best[0] if self.best else float(self.trace.values[-1])

    @property
    def point(self) -> list[float]:
        return self.best[1] if self.best else list(self.trace.points[-1].tolist())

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
        for key in self._running.keys() - wanted:
            # It may have threads of its own.
            self._running[key].halt()
            self._running.pop(key).finish()
        for index, key in self._keys.items():
            if key not in self._done and key not in self._running:
                self._running[key] = _begin(experiment, specs[index], seed)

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


def _begin(experiment: Experiment, spec: RunSpec, seed: int) -> Run:
    problem, start = experiment.problem, np.array(experiment.start_of(spec, seed))
    if spec.restarts > 1 and isinstance(problem, Network):
        return RestartedRun(problem, spec.method, spec.settings, start, seed, spec.restarts)
    return Run(problem, spec.method, spec.settings, start, seed)


def _result(run: Run) -> Result:
    state, limit = run.state, run.method.stability_limit(run.problem, run.settings)
    validation = state.validation_value if state.validates else None
    result = Result(run.trace, run.evaluations, run.seconds, None, limit, validation)
    if not run.finished:
        return replace(result, restarts_done=run.tried if isinstance(run, RestartedRun) else None)
    result = replace(result, ending=ending_of(run))
    if state.validates and state.patience:
        result = replace(
            result, restored=state.best_iteration, best=(state.best_value, state.best_x.tolist())
        )
    if isinstance(run.problem, TableNetwork):
        result = replace(result, metrics=assess(run.problem, result.point).metrics)
    return result


def solve(experiment: Experiment, seed: int) -> Solution:
    solver = Solver()
    solver.follow(experiment, seed)
    solver.work(np.inf)
    return solver.solution()
