"""Runs an experiment's runs, all at once or a slice at a time, and reports on them."""

import time
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from core.compiled import Vector
from core.engine.endings import Ending, ending_of
from core.engine.run import SLICE_SECONDS, Counts, Run
from core.engine.trace import RUN_BYTES, Trace, fair_share, row_limit, thin
from core.engine.tuning import MOST_ITERATIONS, choosing
from core.lab.model import Experiment, RunSpec
from core.methods.common.run_state import CANCELLED
from core.methods.common.stability import Limit
from core.problems import Problem
from core.problems.network.metrics import Metrics, assess
from core.settings.parameters import Settings
from core.studies.jobs import Job, LiveJobs
from core.studies.runs.restarts import RestartsJob, start_of_restart

# Free parameters, over all the runs that are under way.
MOST_NUMBERS_AT_ONCE = 400_000
# A step cannot be cut short. A run that is this many seconds ahead waits for the others, or they
# would get only a slice for each of its steps.
LONGEST_LEAD = 0.1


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
    def running(self) -> bool:
        return self.ending is None

    @property
    def stopped(self) -> bool:
        return self.ending is not None and self.ending.stop == "cancelled"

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
    # What a guided lab hides, for whatever shows these.
    hidden: tuple[str, ...] = ()

    def concealing(self, hidden: tuple[str, ...]) -> "ExperimentResults":
        """As a student may see them. What is not in them no view can give away."""
        results = self.results
        if "theory" in hidden:
            results = {index: _without_limit(result) for index, result in results.items()}
        return replace(self, results=results, hidden=hidden) if hidden else self

    @property
    def finished(self) -> bool:
        return all(result.ending for result in self.results.values())

    def problem_of(self, index: int) -> Problem:
        """As that run's method sees it, which may have other rows for training."""
        return self.experiment.runs[index].method.surface(self.experiment.problem)


def _without_limit(result: RunResult) -> RunResult:
    if (ending := result.ending) and ending.limit:
        result = replace(result, ending=replace(ending, cause="too-fast", limit=None))
    return replace(result, rate_limit=None) if result.rate_limit else result


def run_keys(experiment: Experiment, seed: int) -> dict[int, Hashable]:
    return {i: experiment.numbers_of(run, seed) for i, run in experiment.active_runs().items()}


class Solver(LiveJobs[RunResult]):
    """Runs take turns on the caller's thread, so that all of their paths grow together."""

    def __init__(self) -> None:
        super().__init__()
        # How many seconds each has had beyond the one that has had the fewest.
        self._leads: WeakKeyDictionary[Job[RunResult], float] = WeakKeyDictionary()

    def follow(self, experiment: Experiment, seed: int, log_bytes: int = RUN_BYTES) -> None:
        self._experiment, self._seed = experiment, seed

        def start(index: int) -> RunJob:
            job = RunJob(experiment, experiment.runs[index], seed, log_bytes)
            if len(self._jobs) < self._at_once or len(self._unfinished()) < self._at_once:
                job.begin()
            return job

        for job in self._jobs.values():
            job.limit_log(log_bytes)
        self.keep_up(run_keys(experiment, seed), start)

    @property
    def _at_once(self) -> int:
        """Each run under way holds some twenty vectors, so very wide ones wait their turn."""
        return max(2, MOST_NUMBERS_AT_ONCE // self._experiment.problem.size)

    def _unfinished(self) -> list[Job[RunResult]]:
        return [job for job in self._jobs.values() if job.busy]

    def work(self, seconds: float) -> None:
        deadline = time.perf_counter() + seconds
        while jobs := self._unfinished()[: self._at_once]:
            least = min(self._leads.setdefault(job, 0.0) for job in jobs)
            for job in jobs:
                self._leads[job] -= least
                if self._leads[job] < LONGEST_LEAD:
                    began = time.perf_counter()
                    job.work(0)
                    self._leads[job] += time.perf_counter() - began
            if time.perf_counter() > deadline:
                return

    def runs(self) -> ExperimentResults:
        return ExperimentResults(self._experiment, self._seed, self.parts())


class RunJob(Job[RunResult]):
    """A run, after the trials that choose its unset settings. It holds no memory until its turn."""

    def __init__(self, experiment: Experiment, spec: RunSpec, seed: int, log_bytes: int) -> None:
        self._problem, self._spec, self._seed = experiment.problem, spec, seed
        self._start, self._log_bytes = np.array(experiment.start_of(spec, seed)), log_bytes
        self._trials = choosing(self._problem, spec.method, spec.settings, self._start[None], seed)
        self._halted = False
        self._trial: Run | None = None
        self._run: Run | None = None
        self._restarts: RestartsJob | None = None
        self._waiting: RunResult | None = None
        self._final: RunResult | None = None

    @property
    def busy(self) -> bool:
        return self._final is None

    @property
    def stopped(self) -> bool:
        return self._final is not None and self._final.stopped

    def _at_start(self) -> Run:
        spec = self._spec
        return Run(self._problem, spec.method, spec.settings, self._start, self._seed, 0)

    def _before_it_begins(self) -> RunResult:
        self._waiting = self._waiting or _so_far(self._at_start())
        return self._waiting

    def begin(self) -> None:
        """Evaluate the start, which cannot be sliced, while a request can still be dropped."""
        self._take_next()
        if self._run is None:
            self._before_it_begins()

    def result(self) -> RunResult:
        if self._final:
            return self._final
        shown = result_of(self._run) if self._run else self._before_it_begins()
        return _over_restarts(shown, self._restarts) if self._restarts else shown

    def _take_next(self) -> None:
        """The next trial, or after the last one the run itself."""
        try:
            self._trial = next(self._trials)
        except StopIteration as end:
            new_run, self._trial = partial(self._new_run, end.value), None
            # With restarts, this one only stands at the start until the best is known.
            self._run = new_run(0)
            if self._spec.restarts > 1 and self._problem.network:
                self._restarts = RestartsJob(self._spec.restarts, new_run, self._log_bytes)

    def _new_run(self, settings: Settings, restart: int) -> Run:
        problem, seed = self._problem, self._seed
        start = start_of_restart(problem, self._start, seed, restart)
        return Run(problem, self._spec.method, settings, start, seed, self._log_bytes)

    def work(self, seconds: float) -> None:
        """One slice, however long is allowed."""
        if self._final:
            return
        deadline = time.perf_counter() + SLICE_SECONDS
        while self._run is None and not self._halted:
            if time.perf_counter() > deadline:
                return
            if self._trial and not self._trial.finished:
                self._trial.advance_briefly()
            else:
                self._take_next()
        self._run = self._run or self._at_start()
        if self._halted:
            self.halt()
        if restarts := self._restarts:
            restarts.work(SLICE_SECONDS)
            if not restarts.busy:
                best = restarts.finish().best or self._run
                if restarts.stopped:
                    best.state.stop = CANCELLED
                self._end(_over_restarts(result_of(best), restarts))
        else:
            self._run.advance_briefly()
            if self._run.finished:
                self._end(result_of(self._run))

    def _end(self, result: RunResult) -> None:
        """Only the log outlives the run."""
        self._final = result
        self._run = self._trial = self._restarts = self._waiting = None
        self._trials.close()

    def limit_log(self, log_bytes: int) -> None:
        self._log_bytes = log_bytes
        if self._restarts:
            self._restarts.limit_log(log_bytes)
        if self._run:
            self._run.limit_log(log_bytes)
        elif self._final:
            self._final = _within(self._final, log_bytes)

    def halt(self) -> None:
        self._halted = True
        for run in filter(None, (self._trial, self._run)):
            run.halt()
        if restarts := self._restarts:
            restarts.halt()

    def abandon(self) -> None:
        self.halt()
        if self._restarts:
            self._restarts.abandon()


def _within(result: RunResult, log_bytes: int) -> RunResult:
    """With its log thinned, if more runs have come to share the memory."""
    rows = result.trace.rows
    if len(rows) <= (room := row_limit(rows.shape[1], log_bytes)):
        return result
    return replace(result, trace=replace(result.trace, rows=thin(rows, 1, 1, room)[0]))


def _so_far(run: Run) -> RunResult:
    state, limit = run.state, run.method.stability_limit(run.problem, run.settings)
    validation = state.validation_value if state.validates else None
    return RunResult(run.trace, run.settings, run.counts, run.seconds, None, limit, validation)


def _over_restarts(result: RunResult, job: RestartsJob) -> RunResult:
    """With the cost of them all."""
    done = job.result()
    return replace(result, counts=done.counts, seconds=done.seconds, restarts_done=done.tried)


def result_of(run: Run) -> RunResult:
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
    return solver.runs()
