"""Everything that the plots of one experiment show."""

from dataclasses import dataclass, replace
from typing import Self

from core.explain.map_overlay import Overlay
from core.problems import Problem
from core.problems.map_view import View
from core.problems.plane import PRINCIPAL
from core.problems.surface_grid import SurfaceGrid
from core.studies.runs.map_grids import map_grid
from core.studies.runs.results import ExperimentResults, RunResult


@dataclass(frozen=True, eq=False)
class RunsScene:
    runs: ExperimentResults
    # The run in front, by position in the experiment.
    selected: int
    # The learning curves' quantity; empty for the one that suits the problem.
    quantity: str = ""
    # While the start is dragged, axes keep their limits, so that only the paths need drawing.
    steady: bool = False

    @property
    def problem(self) -> Problem:
        return self.runs.experiment.problem

    @property
    def featured(self) -> tuple[int, RunResult] | None:
        """The selected run, or the first if that one is off."""
        results = self.runs.results
        index = self.selected if self.selected in results else next(iter(results), None)
        return None if index is None else (index, results[index])

    @property
    def featured_title(self) -> str:
        return self.runs.experiment.run_titles()[self.featured[0]] if self.featured else ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene(RunsScene):
    grid: SurfaceGrid
    # The 3D surface's azimuth and elevation, in degrees.
    angles: tuple[float, float] = (-35.0, 38.0)
    # The marks of the open panel.
    overlay: Overlay | None = None
    eigenvectors: bool = False

    @property
    def view(self) -> View:
        return self.grid.view

    @property
    def is_plane_moving(self) -> bool:
        """Whether the next frame is likely to have another grid, in the same frame."""
        source = self.view.plane.source if self.view.plane else None
        if not (source and source.run) or self.steady:
            return False
        return source.kind != PRINCIPAL and not source.is_end

    def turned(self, azimuth: float, elevation: float) -> Self:
        """With the 3D surface turned by so many degrees."""
        angles = self.angles[0] + azimuth, min(max(self.angles[1] + elevation, 2.0), 88.0)
        return replace(self, angles=angles)


@dataclass(frozen=True)
class Setup:
    """All that a diagram needs, which is known before anything is computed."""

    problem: Problem
    # None where the map will be on a plane that mixes the weights.
    view: View | None


def scene_of(runs: ExperimentResults, selected: int | None = None) -> Scene:
    """At the end of the timeline."""
    selected = runs.experiment.first_selection() if selected is None else selected
    return Scene(runs, selected, grid=map_grid(runs, selected))
