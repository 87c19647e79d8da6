"""The contour map, or for a lone parameter the curve of F, with every run's path."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from core.base.i18n import N_, tr
from core.base.palette import INK, SURFACE_SHADES
from core.figures.common.losses import loss_notes
from core.figures.common.map_coordinates import MapCoordinates, tips_of
from core.figures.common.map_plot import MapPlot, upright
from core.figures.common.paths import Paths
from core.figures.common.plane_labels import axis_labels, plane_notes
from core.figures.common.plot import moving_line
from core.figures.common.scene import Scene
from core.figures.explain.step_marks import StepMarks
from core.figures.runs.footprints import Footprints
from core.problems import Problem
from core.problems.map_view import View

# How near, in points, a click must be to a mark.
REACH = 9
# So much of a diverged path is enough to see it go.
DIVERGED_ROWS = 6


class ContourMap(MapPlot[Scene]):
    key = "map"
    title = N_("Contour map")
    dot_size = 3.0

    @staticmethod
    def suits(problem: Problem) -> bool:
        return problem.size > 1

    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        super().__init__(figure, for_page)
        self.paths = Paths(self)
        self.starts = moving_line(
            self.axes, linestyle="", marker="o", markersize=9, markerfacecolor="white",
            markeredgecolor=INK, markeredgewidth=1.6, zorder=4.9,
            transform=self.axes.transAxes,
        )  # fmt: skip
        # The point that a run's plane passes through. Only there is the map's F surely the run's.
        self.contact = moving_line(
            self.axes, linestyle="", marker="*", markersize=17, color="white", markeredgecolor=INK,
            markeredgewidth=0.8, transform=self.axes.transAxes,
        )  # fmt: skip
        self.footprints = Footprints(self.axes, for_page)
        self.layers.append(self.footprints)
        self.marks = StepMarks(self.axes)
        self.exits = self.paths.exits
        self.coordinates: MapCoordinates | None = None

    def show(self, scene: Scene) -> bool:
        self.scene = scene
        if not (scene.steady and self.coordinates and self.coordinates.view == scene.view):
            self.coordinates = MapCoordinates.of(scene.grid, tips_of(scene.runs))
        coordinates, results = self.coordinates, scene.runs.results.values()
        self.paths.show(scene, (scene.view.projection, coordinates.heights), coordinates.project)
        self.paths.mark_exits()
        for path in self.paths.by_run.values():
            path.line.set_markersize(self.dot_size)
        starts = [coordinates.project(result.trace.rows[:1]) for result in results]
        self.starts.set_data(*np.reshape(starts, (-1, 2)).T)
        self.contact.set_data([], [])
        if (plane := scene.view.plane) and plane.source and plane.source.run and not scene.steady:
            self.contact.set_data(*scene.view.fractions(plane.point[None]))
        self.footprints.show(scene, coordinates)
        self.marks.show(scene, coordinates)
        return self.draw_map(coordinates, axis_labels(scene.problem, scene.view, scene.runs.hidden))

    def draw_map(self, coordinates: MapCoordinates, labels: tuple[str, str]) -> bool:
        """True if the background must be drawn again."""
        scene = self.scene
        notes = plane_notes(scene.problem, scene.view, scene.runs.hidden)
        notes += ([tr("Paths are projected")] if notes else []) + loss_notes(scene)
        moves = scene.is_plane_moving and not self.for_page
        return self.draw_surface(scene.grid, labels, notes, moves)

    def seek(self, cursor: float) -> None:
        self.paths.seek(cursor)
        self.footprints.seek(cursor)

    def moving(self) -> Sequence[Artist]:
        lines = self.paths.artists()
        heads = len(lines) - len(self.paths.by_run)
        return [
            *self.moving_surface,
            *self.footprints.artists(),
            *lines[:heads],
            self.starts,
            self.contact,
            *lines[heads:],
            *self.exits.values(),
            *self.marks.lines.values(),
        ]

    def legend_entries(self) -> list[tuple[Artist, str]]:
        return self.paths.legend_entries() + self.marks.legend_entries()

    def start_near(self, x: float, y: float) -> int | None:
        """The run whose start is under a pixel; the selected one if several are."""
        near = self._near(self.starts, x, y)
        runs = [index for index, hit in zip(self.scene.runs.results, near, strict=True) if hit]
        return self.scene.selected if self.scene.selected in runs else next(iter(runs), None)

    def exit_near(self, x: float, y: float) -> bool:
        return any(m.get_visible() and self._near(m, x, y).any() for m in self.exits.values())

    def _near(self, marks: Line2D, x: float, y: float) -> np.ndarray:
        pixels = self.axes.transAxes.transform(np.column_stack(marks.get_data()))
        return np.asarray(np.hypot(*(pixels - (x, y)).T) <= REACH * self.figure.dpi / 72)

    def fitted_view(self) -> View:
        """Widened to hold every path, or the first steps of one that diverged."""
        view, corners = self.scene.view, []
        for result in self.scene.runs.results.values():
            points = result.trace.points[: DIVERGED_ROWS if result.diverged else None]
            points = points[(np.abs(points) <= 1e11).all(axis=1)]
            if len(places := view.project(points)):
                corners += [*points[places.argmin(axis=0)], *points[places.argmax(axis=0)]]
        return view.including(corners) if corners else view


class FunctionCurve(ContourMap):
    title = N_("Curve of F")
    # The steps lie along the curve, so it takes larger dots to tell them.
    dot_size = 5.0

    @staticmethod
    def suits(problem: Problem) -> bool:
        return problem.size == 1

    def draw_map(self, coordinates: MapCoordinates, labels: tuple[str, str]) -> bool:
        if self.background_is(self.scene.grid, coordinates):
            return False
        assert coordinates.heights
        self.frame(upright(coordinates.view, coordinates.heights), labels, None, {}, "")
        x, y = self.draw_curve(self.scene.grid, coordinates.heights)
        self._drawn.append(
            self.axes.fill_between(
                x,
                -1,
                y,
                color=SURFACE_SHADES[2],
                alpha=0.45,
                linewidth=0,
                transform=self.axes.transAxes,
            )
        )
        return True
