"""The surface that a map shows, sampled on whichever plane its experiment asks for."""

from dataclasses import dataclass, replace

import numpy as np

from core.compiled import Vector
from core.lab.model import Experiment
from core.problems.map_view import View
from core.problems.plane import FIXED, Plane, Source
from core.problems.surface_grid import BUDGET, SurfaceGrid, side_within, surface_grid
from core.studies.runs.results import ExperimentResults
from core.studies.runs.run_planes import LANDMARKS, RunPlanes, aligned

# Multiplications for a draft, which keeps up with playback; and for a grid that is left on show,
# which may take some tenths of a second.
DRAFT_BUDGET, FULL_BUDGET = 4e7, 2e9
DRAFT_SIDE, LANDMARK_SIDE = 49, 21
# A coarser grid than this shows little, so it is worth a second or two.
LEGIBLE_SIDE, LEGIBLE_BUDGET = 21, 2.2e10


def fixed_grid(experiment: Experiment, seed: int) -> SurfaceGrid:
    """Over two parameters, with any others held at the problem's anchor."""
    view = experiment.shown_view(seed)
    if experiment.problem.size > 2:
        plane = Plane.of_axes(np.array(experiment.anchor(seed)), view.axes)
        view = replace(view, plane=replace(plane, source=Source(FIXED)))
    return surface_grid(experiment.problem, view)


@dataclass(frozen=True)
class GridRequest:
    planes: RunPlanes
    row: float | None
    zoom: View | None
    is_draft: bool = False

    @staticmethod
    def of(runs: ExperimentResults, selected: int, cursor: float = np.inf) -> "GridRequest | None":
        """None where the plane does not follow the runs."""
        experiment, results = runs.experiment, runs.results
        if not (experiment.follows_runs and results):
            return None
        selected = selected if selected in results else next(iter(results))
        planes = RunPlanes(
            experiment.shown_plane,
            experiment.runs[selected].method.surface(experiment.problem),
            experiment.view.axes if experiment.view else (0, 1),
            experiment.run_titles()[selected],
            results[selected],
            tuple(result for index, result in results.items() if index != selected),
        )
        return GridRequest(planes, planes.row_at(cursor), experiment.zoom)

    @property
    def side(self) -> int:
        if self.is_draft:
            return min(side_within(self.planes.problem, DRAFT_BUDGET), DRAFT_SIDE)
        legible = min(side_within(self.planes.problem, LEGIBLE_BUDGET), LEGIBLE_SIDE)
        return max(side_within(self.planes.problem, FULL_BUDGET), legible)

    @property
    def is_slow(self) -> bool:
        return self.side**2 * self.planes.problem.cost > BUDGET


class MapGrids:
    """Answers one request after another. It keeps what they share, and the directions' signs
    while they move. At the runs' end it forgets earlier signs, as an export knows none."""

    def __init__(self) -> None:
        self._last: tuple[GridRequest, Plane] | None = None
        self._covered: tuple[object, Vector] = None, np.empty(0)

    def grid(self, request: GridRequest) -> SurfaceGrid:
        last, before = self._last or (None, None)
        if last and last.planes == request.planes:
            request = replace(request, planes=last.planes)
        planes = request.planes
        if last and before and last.planes is planes and last.row == request.row:
            plane = before
        else:
            plane = planes.last if request.row is None else planes.at(request.row)
            if before and request.row == 0 and _has_landmarks(planes):
                # So that playback arrives at the end pointing as that does.
                plane = aligned(plane, planes.landmarks[0])
            elif request.row is not None or planes.is_running:
                plane = aligned(plane, before if last and last.planes.kind == planes.kind else None)
        self._last = request, plane
        grid = surface_grid(planes.problem, _view(request, plane), request.side)
        return grid.covering(self._landmark_values(request))

    def _landmark_values(self, request: GridRequest) -> Vector:
        """F on the plane at other times, so that a colour keeps its meaning during playback."""
        planes, key = request.planes, (request.planes, request.zoom)
        if key != self._covered[0]:
            landmarks = planes.landmarks if _has_landmarks(planes) else ()
            views = (_view(request, plane) for plane in landmarks)
            grids = (surface_grid(planes.problem, view, LANDMARK_SIDE) for view in views)
            self._covered = key, np.ravel([grid.values for grid in grids])
        return self._covered[1]


def _has_landmarks(planes: RunPlanes) -> bool:
    return LANDMARKS * LANDMARK_SIDE**2 * planes.problem.cost <= 2 * BUDGET


def _view(request: GridRequest, plane: Plane) -> View:
    if request.zoom:
        return replace(request.zoom, axes=request.planes.axes, plane=plane)
    return request.planes.frame(plane)


def map_grid(
    runs: ExperimentResults, selected: int, cursor: float = np.inf, is_draft: bool = False
) -> SurfaceGrid:
    if request := GridRequest.of(runs, selected, cursor):
        return MapGrids().grid(replace(request, is_draft=is_draft))
    return fixed_grid(runs.experiment, runs.seed)
