"""Runs every repeat of a comparison, each as a single run would be, and keeps a few numbers."""

import math
import sys
import time
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from core.base.errors import InputError
from core.compiled import Indices, Matrix
from core.compiled.crew import core_count
from core.datasets.split import TEST
from core.engine.logged_batch import RunPool
from core.engine.run import Counts, Run
from core.engine.tuning import choosing
from core.lab.model import RunSpec
from core.problems import Problem
from core.studies.compare.cases import Cases
from core.studies.jobs import BatchJob
from core.studies.runs.restarts import score_of, start_of_restart
from core.studies.runs.results import MOST_NUMBERS_AT_ONCE, RunResult, result_of

LOG_BYTES = 2**23
# By how much a thread's own clock may fall short.
TICK = 0.016 if sys.platform == "win32" else 0.0
# A curve is kept at these iterations: each of the first few, and then 24 in a decade.
CURVE_ITERATIONS = np.unique(np.r_[0, np.logspace(0, 12, 12 * 24 + 1).round()].astype(np.int64))

# A run's position in the experiment, and a size's in the list.
Place = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Repeat:
    number: int
    # On the test rows, or else the final F. NaN if it diverged and has no weights to go back to.
    value: float
    # The same measure with no network, and on rows held back for validation. NaN for none.
    baseline: float
    validation: float
    # Test rows over the other rows.
    overlap: float
    stop: str
    has_failed: bool
    iterations: int
    evaluations: int
    seconds: float
    # F, and any validation error, at `CURVE_ITERATIONS`. The last column is what it ended with.
    curves: Matrix


@dataclass(frozen=True, eq=False)
class Repeats:
    # Those that have finished, in order.
    finished: dict[Place, list[Repeat]]
    # Why a method cannot run on a size.
    obstacles: dict[Place, str]
    # How many weights each size has; and the size of an ordinary F.
    weights: list[int]
    unit: float
    running: bool


def _curves(result: RunResult) -> Matrix:
    trace = result.trace
    rows = trace.rows_at(CURVE_ITERATIONS[: np.searchsorted(CURVE_ITERATIONS, result.iterations)])
    curves = [np.r_[trace.values[rows], result.value]]
    if result.validation is not None:
        curves.append(np.r_[trace.column("validation")[rows], result.validation])
    return np.array(curves)


def _score(result: RunResult, part: str, key: str = "") -> float:
    scores = (result.metrics or {}).get(part, {})
    score = scores.get(key or ("accuracy" if "accuracy" in scores else "rmse"), math.nan)
    is_lost = result.diverged and result.best is None and not key
    return score if math.isfinite(score) and not is_lost else math.nan


def _repeat(number: int, problem: Problem, result: RunResult) -> Repeat:
    assert result.ending
    sizes = problem.dataset.part_sizes if problem.dataset else (1, 0, 0)
    value = _score(result, "test") if sizes[TEST] else result.value
    curves = _curves(result)
    validation = math.nan if result.validation is None else _score(result, "validation")
    if not math.isfinite(value) or (result.diverged and result.best is None):
        value, curves[:, -1] = math.nan, math.inf
    return Repeat(
        number, value, _score(result, "test", "baseline"), validation,
        sizes[TEST] / sum(sizes[:TEST]), result.ending.stop, result.failed or math.isnan(value),
        result.iterations, result.evaluations, result.seconds, curves,
    )  # fmt: skip


class _Repeating(RunPool):
    """A repeat at a time, so that a comparison that is stopped has whole pairs to compare."""

    def __init__(self, cases: Cases, places: list[Place], threads: int) -> None:
        super().__init__(np.arange(cases.count * len(places)), LOG_BYTES)
        self._cases, self._places = cases, places
        self.done: dict[Place, dict[int, Repeat]] = {place: {} for place in places}
        self.refusals: dict[Place, str] = {}
        widest = max(problem.size for problem in cases.problems)
        threads = min(threads, len(self._order), max(2, MOST_NUMBERS_AT_ONCE // widest))
        # Each holds a coded copy of the table.
        self._problem_of = lru_cache(threads)(cases.problem_of)
        self._start_threads([self._run_one] * threads)

    def _run_one(self, chosen: Indices) -> None:
        number, place = divmod(chosen.item(), len(self._places))
        try:
            self._run_repeat(*self._places[place], number)
        except InputError as error:
            # An early fold of a time series may be too short.
            self.refusals[self._places[place]] = str(error)

    def _run_repeat(self, index: int, size: int, number: int) -> None:
        problem, run = self._problem_of(size, number), self._cases.experiment.runs[index]
        if not (result := self._train(problem, run, number)):
            return
        repeat = _repeat(number, problem, result)
        if self._cases.can_choose_size and result.validation is None:
            # It held no rows back, so it is trained again without some, to be judged on those.
            if not (
                result := self._train(self._cases.validating_problem(size, number), run, number)
            ):
                return
            repeat = replace(repeat, validation=_score(result, "test"))
        self.done[index, size][number] = repeat

    def _train(self, problem: Problem, spec: RunSpec, number: int) -> RunResult | None:
        """Its trials, and then the best of its restarts. None if it was stopped."""
        seed, start = self._cases.seed_of(number), self._cases.start_of(problem, spec, number)
        trials = choosing(problem, spec.method, spec.settings, start[None], seed)
        try:
            while not self.halted:
                self.see_through(next(trials))
            return None
        except StopIteration as end:
            settings = end.value
        best, counts, seconds = None, [], 0.0
        for restart in range(spec.restarts):
            own = start_of_restart(problem, start, seed, restart)
            began = time.thread_time()
            run = self.see_through(Run(problem, spec.method, settings, own, seed, LOG_BYTES))
            if self.halted:
                return None
            counts.append(run.counts)
            # Its own time would count any wait for a core, or for the window to draw.
            seconds += min(run.seconds, time.thread_time() - began + TICK)
            best = min(best or run, run, key=score_of)
        assert best
        total = Counts(*map(sum, zip(*counts, strict=True)))
        return replace(result_of(best), counts=total, seconds=seconds)


class CompareJob(BatchJob[Repeats]):
    """One for all the runs: with no more threads than cores, their times can be compared."""

    batch: _Repeating

    def __init__(self, cases: Cases, threads: int = 0) -> None:
        obstacles = {
            (index, size): run.method.obstacle(problem) or ""
            for size, problem in enumerate(cases.problems)
            for index, run in cases.experiment.active_runs().items()
        }
        self._obstacles = {place: why for place, why in obstacles.items() if why}
        self._weights = [problem.size for problem in cases.problems]
        self._unit = cases.experiment.problem.units[0]
        places = [place for place, why in obstacles.items() if not why]
        self.batch = _Repeating(cases, places, threads or core_count())

    def result(self) -> Repeats:
        running = self.batch.busy
        finished = {
            place: [repeat for _, repeat in sorted(done.copy().items())]
            for place, done in self.batch.done.items()
        }
        obstacles = self._obstacles | self.batch.refusals.copy()
        return Repeats(finished, obstacles, self._weights, self._unit, running)
