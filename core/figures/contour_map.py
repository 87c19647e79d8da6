"""The contour map, with every run's path."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from core.figures.paths import Paths, RunPath, onto_map, start_places
from core.figures.plot import moving_line
from core.figures.populations import Populations
from core.figures.scene import Scene
from core.figures.step_marks import StepMarks
from core.figures.terrain import MapPlot
from core.i18n import later, tr
from core.palette import INK, MUTED, style_of
from core.view import View

# How near, in points, a click must be to a mark.
REACH = 9
# So much of a diverged path is enough to see it go.
DIVERGED_ROWS = 6


class ContourMap(MapPlot[Scene]):
    key = "map"
    title = later("Contour map")

    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        super().__init__(figure, for_page)
        self.paths = Paths(self)
        self.starts = moving_line(
            self.axes, linestyle="", marker="o", markersize=9, markerfacecolor="white",
            markeredgecolor=INK, markeredgewidth=1.6, zorder=4.9,
            transform=self.axes.transAxes,
        )  # fmt: skip
        self.populations = Populations(self.axes)
        self.marks = StepMarks(self.axes)
        self.exits: dict[int, Line2D] = {}

    def show(self, scene: Scene) -> bool:
        self.scene, view = scene, scene.relief.view
        self.paths.show(scene, view, onto_map(view))
        self.starts.set_data(*start_places(scene).T)
        self.populations.show(scene)
        self.marks.show(scene)
        for mark in self.exits.values():
            mark.remove()
        self.exits = {
            index: self._exit_mark(index, *place)
            for index, path in self.paths.by_run.items()
            if (place := _exit_of(path, view))
        }
        if self.background_is(scene.relief):
            return False
        self.draw_terrain(scene.relief, self.parameter_labels(scene.problem, view))
        if scene.problem.size > 2:
            note = tr("A slice; paths are projected onto it")
            self._ground.append(
                self.axes.text(0.02, 0.98, note, transform=self.axes.transAxes, va="top",
                               color=MUTED, fontsize=7.5, zorder=2.5,
                               bbox={"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 2})
            )  # fmt: skip
        return True

    def _exit_mark(self, index: int, x: float, y: float) -> Line2D:
        arrow = max(zip((x, 1 - x, y, 1 - y), "><^v", strict=True))[1]
        mark = moving_line(
            self.axes, marker=arrow, markersize=10, color=style_of(index).colour, clip_on=False,
            markeredgecolor="white", transform=self.axes.transAxes, zorder=6,
        )  # fmt: skip
        mark.set_data([x], [y])
        return mark

    def seek(self, cursor: float) -> None:
        self.paths.seek(cursor)
        self.populations.seek(cursor)
        for index, mark in self.exits.items():
            path = self.paths.by_run[index]
            left_at = path.stroke.pen.exit_row if path.stroke else 0
            mark.set_visible(left_at <= path.position or left_at == np.inf)

    def moving(self) -> Sequence[Artist]:
        lines = self.paths.artists()
        heads = len(lines) - len(self.paths.by_run)
        return [
            *self.populations.dots.values(),
            *lines[:heads],
            self.starts,
            *lines[heads:],
            *self.exits.values(),
            *self.marks.lines.values(),
        ]

    def legend_entries(self) -> list[tuple[Artist, str]]:
        return self.paths.legend_entries() + self.marks.legend_entries()

    def start_near(self, x: float, y: float) -> int | None:
        """The run whose start is under a pixel; the selected one if several are."""
        near = self._near(self.starts, x, y)
        runs = [index for index, hit in zip(self.scene.solution.results, near, strict=True) if hit]
        return self.scene.selected if self.scene.selected in runs else next(iter(runs), None)

    def exit_near(self, x: float, y: float) -> bool:
        return any(m.get_visible() and self._near(m, x, y).any() for m in self.exits.values())

    def _near(self, marks: Line2D, x: float, y: float) -> np.ndarray:
        pixels = self.axes.transAxes.transform(np.column_stack(marks.get_data()))
        return np.asarray(np.hypot(*(pixels - (x, y)).T) <= REACH * self.figure.dpi / 72)

    def fitted_view(self) -> View:
        """Widened to hold every path, or the first steps of one that diverged."""
        corners = []
        for result in self.scene.solution.results.values():
            points = result.trace.points[: DIVERGED_ROWS if result.diverged else None]
            points = points[(np.abs(points) <= 1e11).all(axis=1)]
            corners += [points.min(axis=0), points.max(axis=0)] if len(points) else []
        view = self.scene.relief.view
        return view.including(corners) if corners else view


def _exit_of(path: RunPath, view: View) -> tuple[float, float] | None:
    """Where a path leaves the frame; or, if it never shows at all, the edge nearest its start."""
    if path.stroke is None:
        return None
    pen = path.stroke.pen
    if pen.exit_row < np.inf:
        return pen.exit_x, pen.exit_y
    start = np.ravel(onto_map(view)(path.result.trace.rows[:1]))
    if pen.count == 0 and not path.stroke.is_behind and (np.abs(start - 0.5) > 0.5).any():
        x, y = np.clip(start, 0, 1)
        return x, y
    return None
