"""Keeps an experiment's results and surface up to date while it is being edited."""

from abc import abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any

from core.compiled.path_thinning import follow
from core.engine.trace import RUN_BYTES
from core.lab.model import Experiment
from core.problems.surface_grid import SurfaceGrid
from core.studies.jobs import LiveJobs
from core.studies.runs.map_grids import GridRequest, MapGrids, map_grid
from core.studies.runs.results import ExperimentResults, Solver
from core.studies.study import DeclaredStudy, StudyResult


@dataclass(frozen=True)
class Request:
    experiment: Experiment
    seed: int
    # Whether runs that were cancelled should start again.
    retry: bool = False
    log_bytes: int = RUN_BYTES


class LiveRuns(Solver):
    def take(self, request: Request) -> None:
        if request.retry:
            self.forget_stopped()
        self.follow(request.experiment, request.seed, request.log_bytes)
        # The plots call compiled code too, and the window must never be the one to wait for it.
        for needed in (follow, *request.experiment.problem.drawing_kernels):
            needed.load()

    def report(self) -> Any:
        return self.runs()


class LiveExperiment(LiveRuns):
    """With a grid, which is a new one only when the map must change. A plane that follows the runs
    is LiveGrid's work, and gets only a first draft here."""

    def __init__(self) -> None:
        super().__init__()
        self._surface: Hashable = None

    def take(self, request: Request) -> None:
        super().take(request)
        experiment, seed = request.experiment, request.seed
        surface: Hashable = experiment.problem.names
        if not experiment.follows_runs:
            surface = experiment.problem, experiment.anchor(seed), experiment.shown_view(seed)
        if surface != self._surface:
            self._grid = map_grid(self.runs(), experiment.first_selection(), is_draft=True)
            self._surface = surface

    def report(self) -> tuple[ExperimentResults, SurfaceGrid]:
        return self.runs(), self._grid


class LiveStudy(LiveJobs[Any]):
    """A declared study of the experiment that is asked for. None lets it rest."""

    def __init__(self, study: DeclaredStudy[Any]) -> None:
        super().__init__()
        self._study = study

    def take(self, request: Request | None) -> None:
        self._request = request
        if request is None:
            self.rest()
            return
        if request.retry:
            self.forget_stopped()
        asked = request.experiment, request.seed
        self.keep_up(self._study.jobs(*asked), partial(self._study.start, *asked))

    def report(self) -> tuple[StudyResult[Any], bool] | None:
        """And whether any of it was stopped."""
        if (request := self._request) is None:
            return None
        result = self._study.result(request.experiment, request.seed, self.parts())
        return result, any(job.stopped for job in self._jobs.values())


class OneShot:
    """A worker's task that answers each request in one go."""

    busy = False

    @abstractmethod
    def answer(self, request: Any) -> Any: ...

    def take(self, request: Any) -> None:
        self._answer = self.answer(request)

    def work(self, seconds: float) -> None:
        pass

    def report(self) -> Any:
        return self._answer

    def halt(self) -> None:
        pass


class LiveGrid(OneShot):
    def __init__(self) -> None:
        self._grids = MapGrids()

    def answer(self, request: GridRequest) -> tuple[GridRequest, SurfaceGrid]:
        return request, self._grids.grid(request)
