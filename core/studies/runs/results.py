"""Runs an experiment's runs, all at once or a slice at a time, and reports on them."""

import time
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.compiled import Vector
from core.engine.endings import Ending, ending_of
from core.engine.restarts import RestartedRun
from core.engine.run import SLICE_SECONDS, Counts, Run
from core.engine.trace import RUN_BYTES, Trace, fair_share, row_limit, thin
from core.engine.tuning import MOST_ITERATIONS, choosing
from core.lab.model import Experiment, RunSpec
from core.methods.common.stability import Limit
from core.problems.network.metrics import Metrics, assess
from core.settings.parameters import Settings

# Free parameters, over all the runs that are under way.
MOST_NUMBERS_AT_ONCE = 400_000


@dataclass(frozen=True, eq=False)
class RunResult:
    trace: Trace
    # With those that were chosen for it.
    settings: Settings
    counts: Counts
    seconds: float
    # None while it is still running.
    ending: Ending | None
    # On a quadratic, the largest rate that is safe with these settings.
    rate_limit: Limit | None = None
    # On a table: the validation error, and the results in the table's own units.
    validation: float | None = None
    metrics: Metrics | None = None
    # Where early stopping went back to the best weights: their iteration, F and themselves.
    restored: int | None = None
    best: tuple[float, Vector] | None = None
    # While its restarts are being tried.
    restarts_done: int | None = None

    @property
    def evaluations(self) -> int:
        return self.counts.evaluations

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
    def end(self) -> Vector:
        return self.best[1] if self.best else np.ascontiguousarray(self.trace.points[-1])

    @property
    def point(self) -> list[float]:
        return list(self.end.tolist())

    @property
    def diverged(self) -> bool:
        return self.ending is not None and self.ending.stop == "diverged"

    @property
    def failed(self) -> bool:
        return self.ending is not None and self.ending.stop in ("diverged", "singular")


@dataclass(frozen=True, eq=False)
class ExperimentResults:
    """An experiment with what its enabled runs have given so far, by their position in it."""

    experiment: Experiment
    seed: int
    results: dict[int, RunResult]

    @property
    def finished(self) -> bool:
        return all(result.ending for result in self.results.values())


class Solver:
    """Follows an experiment as it is edited, redoing only the runs whose numbers changed."""

    def __init__(self) -> None:
        self._keys: dict[int, Hashable] = {}
        self._running: dict[Hashable, _Job] = {}
        self._done: dict[Hashable, RunResult] = {}

    def follow(self, experiment: Experiment, seed: int, log_bytes: int = RUN_BYTES) -> None:
        self._experiment, self._seed = experiment, seed
        specs = experiment.active_runs()
        self._keys = {index: experiment.numbers_of(run, seed) for index, run in specs.items()}
        wanted = set(self._keys.values())
        self._done = {
            key: _within(result, log_bytes) for key, result in self._done.items() if key in wanted
        }
        for key, job in list(self._running.items()):
            if key not in wanted:
                self._running.pop(key).abandon()
            else:
                job.limit_log(log_bytes)
        for index, key in self._keys.items():
            if key not in self._done and key not in self._running:
                self._running[key] = job = _Job(experiment, specs[index], seed, log_bytes)
                if len(self._running) <= self._at_once:
                    job.begin()

    @property
    def _at_once(self) -> int:
        """Each run under way holds some twenty vectors, so very wide ones wait their turn."""
        return max(2, MOST_NUMBERS_AT_ONCE // self._experiment.problem.size)

    @property
    def busy(self) -> bool:
        return bool(self._running)

    def work(self, seconds: float) -> None:
        """Advance the unfinished runs in turn, for about this long."""
        deadline = time.perf_counter() + seconds
        while self._running:
            for key, job in list(self._running.items())[: self._at_once]:
                if job.advance_briefly():
                    self._done[key] = self._running.pop(key).result()
            if time.perf_counter() > deadline:
                return

    def halt(self) -> None:
        """Cancel the unfinished runs, keeping what they have done. Safe from any thread."""
        for job in list(self._running.values()):
            job.halt()

    def forget_cancelled(self) -> None:
        self._done = {
            key: result
            for key, result in self._done.items()
            if result.ending and result.ending.stop != "cancelled"
        }

    def solution(self) -> ExperimentResults:
        results = {
            index: self._done.get(key) or self._running[key].result()
            for index, key in self._keys.items()
        }
        return ExperimentResults(self._experiment, self._seed, results)


class _Job:
    """A run, after the trials that choose its unset settings. It holds no memory until its turn."""

    def __init__(self, experiment: Experiment, spec: RunSpec, seed: int, log_bytes: int) -> None:
        self._problem, self._spec, self._seed = experiment.problem, spec, seed
        self._start, self._log_bytes = np.array(experiment.start_of(spec, seed)), log_bytes
        self._trials = choosing(self._problem, spec.method, spec.settings, self._start[None], seed)
        self._halted = False
        self._trial: Run | None = None
        self._run: Run | None = None

    def _at_start(self) -> Run:
        spec = self._spec
        return Run(self._problem, spec.method, spec.settings, self._start, self._seed, 0)

    @cached_property
    def _waiting(self) -> RunResult:
        return _so_far(self._at_start())

    def begin(self) -> None:
        """Evaluate the start, which cannot be sliced, while a request can still be dropped."""
        self._take_next()
        if self._run is None:
            _ = self._waiting

    def result(self) -> RunResult:
        return _result(self._run) if self._run else self._waiting

    def _take_next(self) -> None:
        """The next trial, or after the last one the run itself."""
        try:
            self._trial = next(self._trials)
        except StopIteration as end:
            problem, spec, self._trial = self._problem, self._spec, None
            rest = spec.method, end.value, self._start, self._seed
            if spec.restarts > 1 and problem.network:
                self._run = RestartedRun(problem, *rest, spec.restarts, self._log_bytes)
            else:
                self._run = Run(problem, *rest, self._log_bytes)

    def advance_briefly(self) -> bool:
        """True once it has finished."""
        deadline = time.perf_counter() + SLICE_SECONDS
        while self._run is None and not self._halted:
            if time.perf_counter() > deadline:
                return False
            if self._trial and not self._trial.finished:
                self._trial.advance_briefly()
            else:
                self._take_next()
        self._run = self._run or self._at_start()
        if self._halted:
            self._run.halt()
        self._run.advance_briefly()
        return self._run.finished

    def limit_log(self, log_bytes: int) -> None:
        self._log_bytes = log_bytes
        if self._run:
            self._run.limit_log(log_bytes)

    def halt(self) -> None:
        self._halted = True
        for run in filter(None, (self._trial, self._run)):
            run.halt()

    def abandon(self) -> None:
        self.halt()
        if self._run:
            # It may have threads of its own.
            self._run.finish()


def _within(result: RunResult, log_bytes: int) -> RunResult:
    """With its log thinned, if more runs have come to share the memory."""
    rows = result.trace.rows
    if len(rows) <= (room := row_limit(rows.shape[1], log_bytes)):
        return result
    return replace(result, trace=replace(result.trace, rows=thin(rows, 1, 1, room)[0]))


def _so_far(run: Run) -> RunResult:
    state, limit = run.state, run.method.stability_limit(run.problem, run.settings)
    validation = state.validation_value if state.validates else None
    tried = run.tried if isinstance(run, RestartedRun) else None
    return RunResult(
        run.trace, run.settings, run.counts, run.seconds, None, limit, validation,
        restarts_done=tried,
    )  # fmt: skip


def _result(run: Run) -> RunResult:
    state, result = run.state, _so_far(run)
    if not run.finished:
        return result
    result = replace(result, ending=ending_of(run))
    if state.validates and state.patience:
        result = replace(
            result, restored=state.best_iteration, best=(state.best_value, state.best_x)
        )
    if run.problem.dataset:
        result = replace(result, metrics=assess(run.problem, result.point).metrics)
    return result


def log_share(experiments: Iterable[Experiment]) -> int:
    """The most bytes for one run's log, so that all of theirs fit one budget."""
    return fair_share(
        # A row has a dozen numbers at most beside the parameters.
        8 * (experiment.problem.size + 12) * (1 + (limit or MOST_ITERATIONS))
        for experiment in experiments
        for limit in (run.settings["max_iterations"] for run in experiment.runs if run.enabled)
    )


def solve(experiment: Experiment, seed: int, log_bytes: int = RUN_BYTES) -> ExperimentResults:
    solver = Solver()
    solver.follow(experiment, seed, log_bytes)
    solver.work(np.inf)
    return solver.solution()
