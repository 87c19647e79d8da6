"""Everything that the multi-start plots show, kept up to date while the experiment is edited."""

import time
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from core.compiled import Indices, Vector
from core.compiled.path_thinning import follow
from core.lab.model import Experiment
from core.lab.multistart_spec import Starts
from core.problems import Problem
from core.problems.surface_grid import SurfaceGrid, surface_grid
from core.studies.jobs import LiveJobs
from core.studies.multistart.comparison import ComparedOutcome, MultiStartComparison
from core.studies.multistart.outcomes import EndPoint
from core.studies.multistart.results import MultiStartJob, MultiStartResult
from core.studies.multistart.sample_paths import SamplePaths, has_sample_paths, sample_paths
from core.studies.multistart.text import shown_outcomes
from core.studies.multistart_study import MULTISTARTS
from core.studies.runs.results import RunResult

MOST_REMEMBERED = 100
# A first report waits up to so long for a whole map, with this many starts to a side.
COARSE_SECONDS, COARSE_SIDE = 0.03, 16


@dataclass(frozen=True, eq=False)
class Profile:
    """F along the straight line through two outcomes, at 0 and 1."""

    first: ComparedOutcome
    second: ComparedOutcome
    along: Vector
    values: Vector


@dataclass(frozen=True, eq=False)
class MultiStartScene:
    comparison: MultiStartComparison
    # By multi-start. The grid is there for up to two parameters.
    grids: dict[int, SurfaceGrid]
    samples: dict[int, SamplePaths]
    profile: Profile | None
    # Which multi-start a map shows, and a path to draw over it.
    index: int = 0
    preview: RunResult | None = None
    # A setting is being turned, so a map keeps its scale and lettering.
    steady: bool = False

    @property
    def problem(self) -> Problem:
        return self.comparison.experiment.problem


_grid = lru_cache(maxsize=4)(surface_grid)
_sample_paths = lru_cache(maxsize=4)(sample_paths)


def multistart_scene(comparison: MultiStartComparison, chosen: int = 1) -> MultiStartScene:
    """`chosen` is the compared outcome whose profile from the best one is wanted."""
    problem, seed, results = comparison.experiment.problem, comparison.seed, comparison.results
    grids = {
        index: _grid(problem, result.spec.starts.view)
        for index, result in results.items()
        if problem.size <= 2
    }
    samples = {
        index: _sample_paths(problem, result, seed)
        for index, result in results.items()
        if has_sample_paths(problem, result) and not result.running
    }
    _ = comparison.ranked_values
    return MultiStartScene(comparison, grids, samples, _profile(comparison, chosen))


def _profile(comparison: MultiStartComparison, chosen: int) -> Profile | None:
    shown = shown_outcomes(comparison)
    places = [compared for compared in shown if compared.end_point.is_stationary]
    if len(places) < 2:
        return None
    first, second = places[0], places[1]
    if 0 < chosen < len(shown) and shown[chosen].end_point.is_stationary:
        second = shown[chosen]
    problem = comparison.experiment.problem
    along = np.linspace(-0.15, 1.15, 261 if problem.cost < 1e6 else 27)
    points = first.end_point.point + along[:, None] * (
        second.end_point.point - first.end_point.point
    )
    return Profile(first, second, along, problem.values(points))


@dataclass(frozen=True)
class MultiStartRequest:
    experiment: Experiment
    seed: int
    # The multi-starts to compute, and the compared outcome chosen in the table.
    shown: tuple[int, ...]
    chosen: int = 1
    retry: bool = False


def _coarse_starts(starts: Starts) -> Indices:
    """Those of a first picture of a basin map, if there is to be one."""
    if starts.sampling != "grid" or len(starts.low) != 2:
        return np.arange(0)
    # Starts are run in order of such lattices.
    lines = np.arange(0, starts.side, 1 << max(0, (starts.side // COARSE_SIDE).bit_length() - 1))
    return np.ravel(starts.side * lines[:, None] + lines)


class LiveMultiStarts(LiveJobs[MultiStartResult]):
    def __init__(self) -> None:
        super().__init__()
        self._problem: Problem | None = None
        self._remembered: list[EndPoint] = []
        self._is_new = False

    def take(self, request: MultiStartRequest) -> None:
        experiment, self._request = request.experiment, request
        if experiment.problem is not self._problem:
            self._problem, self._remembered = experiment.problem, []
        keys = MULTISTARTS.jobs(experiment, request.seed)
        shown = {place: keys[place] for place in request.shown}
        self.keep_up(shown, partial(MULTISTARTS.start, experiment, request.seed))
        for job in self._jobs.values():
            if request.retry and job.stopped and isinstance(job, MultiStartJob):
                job.resume()
        follow.load()
        self._is_new = True

    def work(self, seconds: float) -> None:
        """A request's first turn lasts until its maps are whole, and their batches then pause, so
        that the first report is made at once."""
        jobs = [job for job in self._jobs.values() if isinstance(job, MultiStartJob) and job.busy]
        wanted = {job.batch: _coarse_starts(job.spec.starts) for job in jobs if self._is_new}
        wanted = {batch: coarse for batch, coarse in wanted.items() if len(coarse)}
        self._is_new, deadline = False, time.perf_counter() + COARSE_SECONDS
        for batch, coarse in wanted.items():
            batch.pause_after(coarse)
        for batch, coarse in wanted.items():
            while (
                batch.busy and time.perf_counter() < deadline and not batch.finished[coarse].all()
            ):
                batch.wait(0.001)
        if not wanted:
            for job in jobs:
                job.batch.go_on()
            super().work(seconds)

    def report(self) -> MultiStartScene:
        request, parts = self._request, self.parts()
        comparison = MultiStartComparison(request.experiment, request.seed, parts, self._remembered)
        self._remembered = comparison.known[:MOST_REMEMBERED]
        return multistart_scene(comparison, request.chosen)
