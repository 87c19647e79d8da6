"""Everything that the multi-start plots show, kept up to date while the experiment is edited."""

from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from core.compiled import Vector
from core.compiled.path_thinning import follow
from core.lab.model import Experiment
from core.problems import Problem
from core.problems.surface_grid import SurfaceGrid, surface_grid
from core.studies.jobs import LiveJobs
from core.studies.multistart.comparison import ComparedOutcome, MultiStartComparison
from core.studies.multistart.outcomes import EndPoint
from core.studies.multistart.results import MultiStartResult
from core.studies.multistart.sample_paths import SamplePaths, bundle_of, has_bundle
from core.studies.multistart.text import shown_entries
from core.studies.multistart_study import MULTISTARTS
from core.studies.runs.results import RunResult

MOST_REMEMBERED = 100


@dataclass(frozen=True, eq=False)
class Profile:
    """F along the straight line through two outcomes, at 0 and 1."""

    first: ComparedOutcome
    second: ComparedOutcome
    along: Vector
    values: Vector


@dataclass(frozen=True, eq=False)
class MultiStartScene:
    findings: MultiStartComparison
    # By multi-start. The relief is there for up to two parameters.
    reliefs: dict[int, SurfaceGrid]
    bundles: dict[int, SamplePaths]
    profile: Profile | None
    # Which multi-start a map shows, and a path to draw over it.
    index: int = 0
    preview: RunResult | None = None

    @property
    def problem(self) -> Problem:
        return self.findings.experiment.problem


_relief = lru_cache(maxsize=4)(surface_grid)
_bundle = lru_cache(maxsize=4)(bundle_of)


def multistart_scene(findings: MultiStartComparison, chosen: int = 1) -> MultiStartScene:
    """`chosen` is the entry whose profile from the best one is wanted."""
    problem, seed, surveys = findings.experiment.problem, findings.seed, findings.surveys
    reliefs = {
        index: _relief(problem, (0.0,) * problem.size, survey.spec.starts.view)
        for index, survey in surveys.items()
        if problem.size <= 2
    }
    bundles = {
        index: _bundle(problem, survey, seed)
        for index, survey in surveys.items()
        if has_bundle(problem, survey) and not survey.running
    }
    _ = findings.ranked_values
    return MultiStartScene(findings, reliefs, bundles, _profile(findings, chosen))


def _profile(findings: MultiStartComparison, chosen: int) -> Profile | None:
    shown = shown_entries(findings)
    places = [entry for entry in shown if entry.end_point.is_stationary]
    if len(places) < 2:
        return None
    first, second = places[0], places[1]
    if 0 < chosen < len(shown) and shown[chosen].end_point.is_stationary:
        second = shown[chosen]
    problem = findings.experiment.problem
    along = np.linspace(-0.15, 1.15, 261 if problem.cost < 1e6 else 27)
    points = first.end_point.point + along[:, None] * (
        second.end_point.point - first.end_point.point
    )
    return Profile(first, second, along, problem.values(points))


@dataclass(frozen=True)
class SurveyRequest:
    experiment: Experiment
    seed: int
    # The multi-starts to compute, and the entry chosen in the table.
    shown: tuple[int, ...]
    chosen: int = 1
    retry: bool = False


class LiveSurveys(LiveJobs[MultiStartResult]):
    def __init__(self) -> None:
        super().__init__()
        self._problem: Problem | None = None
        self._remembered: list[EndPoint] = []

    def take(self, request: SurveyRequest) -> None:
        experiment, self._request = request.experiment, request
        if experiment.problem is not self._problem:
            self._problem, self._remembered = experiment.problem, []
        if request.retry:
            self.forget_stopped()
        keys = MULTISTARTS.jobs(experiment, request.seed)
        shown = {place: keys[place] for place in request.shown}
        self.keep_up(shown, partial(MULTISTARTS.start, experiment, request.seed))
        follow.load()

    def report(self) -> MultiStartScene:
        request, parts = self._request, self.parts()
        findings = MultiStartComparison(request.experiment, request.seed, parts, self._remembered)
        self._remembered = findings.known[:MOST_REMEMBERED]
        return multistart_scene(findings, request.chosen)
