"""The runs' lines on one Axes, drawn up to a cursor."""

from collections.abc import Callable, Hashable

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from core.compiled import Matrix
from core.figures.plot import legend_sample, line_properties, moving_line
from core.figures.scene import Scene
from core.lab import View
from core.palette import style_of
from core.results import Result
from core.stroke import Projection, Stroke

# A path with no more rows than this has a dot at each.
DOTTED_ROWS = 80

# From a stroke's vertices to the coordinates of the Axes' own unit square.
Placement = Callable[[Result, Matrix], Matrix]


def onto_map(view: View) -> Projection:
    def project(rows: Matrix) -> tuple[Matrix, Matrix]:
        x, y = (
            (rows[:, 3 + axis] - low) / (high - low)
            for axis, low, high in zip(view.axes, view.low, view.high, strict=True)
        )
        return x, (np.full_like(x, 0.5) if view.axes[0] == view.axes[1] else y)

    return project


def start_places(scene: Scene) -> Matrix:
    """Each result's start, in the map's unit square."""
    project, results = onto_map(scene.relief.view), scene.solution.results.values()
    return np.reshape([project(result.trace.rows[:1]) for result in results], (-1, 2))


class RunPath:
    def __init__(self, axes: Axes, index: int, haloed: bool) -> None:
        style, common = style_of(index), {"transform": axes.transAxes, "clip_on": False}
        self.halo = moving_line(axes, color="white", alpha=0.7, visible=haloed, **common)
        self.line = moving_line(
            axes, markersize=3, markeredgewidth=0, **line_properties(style), **common
        )
        self.head = moving_line(
            axes, color=style.colour, marker=style.marker, markersize=6.5 if haloed else 5.5,
            markeredgecolor="white", markeredgewidth=0.8, **common,
        )  # fmt: skip
        self.artists = (self.halo, self.line, self.head)
        self.stroke: Stroke | None = None
        self.result: Result
        self.position = -1.0

    def seek(self, cursor: float, place: Placement) -> None:
        position = self.result.trace.position_at(cursor)
        if self.stroke is None or position == self.position:
            return
        self.position = position
        vertices, head = self.stroke.up_to(position)
        shown = bool((np.abs(head[:2] - 0.5) <= 0.5).all())
        placed = place(self.result, np.vstack([vertices, head]) if shown else vertices)
        x, y = placed[: len(vertices), 0], placed[: len(vertices), 1]
        self.halo.set_data(x, y)
        self.line.set_data(x, y)
        dotted = (
            self.halo.get_visible() and len(self.result.trace) <= DOTTED_ROWS and len(vertices) > 0
        )
        self.line.set_marker("o" if dotted else "")
        self.line.set_markevery(vertices[:, 2] % 1 == 0 if dotted else None)
        self.head.set_data(placed[len(vertices) :, 0], placed[len(vertices) :, 1])


class Paths:
    def __init__(self, axes: Axes, for_page: bool, haloed: bool = True) -> None:
        self.axes, self.haloed, self.detail = axes, haloed, 2048 if for_page else 512
        self.by_run: dict[int, RunPath] = {}
        self._key: Hashable = None
        self._titles: list[str] = []
        self._order: list[int] = []

    def show(self, scene: Scene, key: Hashable, project: Projection) -> None:
        """`key` stands for the projection: strokes are kept for as long as it is the same."""
        results = scene.solution.results
        for index in self.by_run.keys() - results.keys():
            for artist in self.by_run.pop(index).artists:
                artist.remove()
        self._order = sorted(results, key=lambda index: index == scene.selected)
        for depth, index in enumerate(self._order):
            if index not in self.by_run:
                self.by_run[index] = RunPath(self.axes, index, self.haloed)
            path, rows = self.by_run[index], results[index].trace.rows
            if key != self._key or path.stroke is None or not path.stroke.continues_into(rows):
                path.stroke = Stroke(project, self.detail)
            path.stroke.extend(rows)
            path.result, path.position = results[index], -1.0
            width = 1.9 if index == scene.selected else 1.4
            path.line.set_linewidth(width)
            path.halo.set_linewidth(width + 1.6)
            path.halo.set_zorder(3)
            path.line.set_zorder(4 + depth / 1000)
            path.head.set_zorder(5 + depth / 1000)
        self._key, self._titles = key, scene.solution.experiment.run_titles()

    def seek(self, cursor: float, place: Placement = lambda result, vertices: vertices) -> None:
        for path in self.by_run.values():
            path.seek(cursor, place)

    def artists(self) -> list[Artist]:
        return [self.by_run[index].artists[layer] for layer in range(3) for index in self._order]

    def legend_entries(self) -> list[tuple[Artist, str]]:
        return [(legend_sample(style_of(i)), self._titles[i]) for i in sorted(self.by_run)]
