"""The runs' lines on one Axes, drawn up to a cursor."""

import math
import time
from collections.abc import Callable, Hashable
from typing import Any, Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from core.base.palette import style_of
from core.compiled import Matrix
from core.compiled.path_thinning import Projection, Stroke
from core.figures.common.plot import Plot, in_frame, legend_sample, line_properties, moving_line
from core.figures.common.scene import RunsScene
from core.studies.runs.results import RunResult

# A path with no more rows than this has a dot at each.
DOTTED_ROWS = 80
# In the window, a path that takes longer than this to reduce appears a part at a time.
TURN_SECONDS = 0.015

# Under each line: nothing, a white edge, or a faint copy that shows where it is hidden.
# `faint` is only that copy, and broad.
Look = Literal["plain", "faint", "halo", "ghost"]
# From a stroke's vertices to those to draw in the Axes' own unit square, and which are hidden.
Placement = Callable[[RunResult, Matrix], tuple[Matrix, NDArray[np.bool]]]


def _flat(result: RunResult, vertices: Matrix) -> tuple[Matrix, NDArray[np.bool]]:
    return vertices, np.zeros(len(vertices), bool)


class RunPath:
    def __init__(self, axes: Axes, index: int, look: Look) -> None:
        style, common = style_of(index), {"transform": axes.transAxes, "clip_on": False}
        colour, alpha = (style.colour, 0.3) if look in ("ghost", "faint") else ("white", 0.7)
        self.halo = moving_line(axes, color=colour, alpha=alpha, visible=look != "plain", **common)
        self.line = moving_line(
            axes, markersize=3, markeredgewidth=0, **line_properties(style), **common
        )
        self.head = moving_line(
            axes, color=style.colour, marker=style.marker, markersize=5.5 + (look != "plain"),
            markeredgecolor="white", markeredgewidth=0.8, **common,
        )  # fmt: skip
        self.artists = (self.halo, self.line, self.head)
        for artist in self.artists[1:]:
            artist.set_visible(look != "faint")
        self.stroke: Stroke | None = None
        self.result: RunResult
        self.position = -1.0

    def seek(self, cursor: float, place: Placement) -> None:
        position = self.result.trace.position_at(cursor)
        if self.stroke is None or position == self.position:
            return
        self.position = position
        vertices, head = self.stroke.up_to(position)
        vertices, hidden = place(self.result, vertices)
        x, y, rows = vertices.T
        self.halo.set_data(x, y)
        self.line.set_data(np.where(hidden, np.nan, x), y)
        dotted = self.halo.get_visible() and len(self.result.trace) <= DOTTED_ROWS and len(rows) > 0
        if (marker := "o" if dotted else "") != self.line.get_marker():
            self.line.set_marker(marker)
        self.line.set_markevery(rows % 1 == 0 if dotted else None)
        shown = bool(in_frame(head[:2]).all())
        heads, hidden = place(self.result, head[None][: int(shown)])
        self.head.set_alpha(0.45 if hidden.any() else 1.0)
        self.head.set_data(heads[:, 0], heads[:, 1])

    def exit(self) -> tuple[float, float] | None:
        """Where it leaves the frame; or, if it never shows at all, the edge nearest its start."""
        if self.stroke is None:
            return None
        pen = self.stroke.pen
        if pen.exit_row < np.inf:
            return pen.exit_x, pen.exit_y
        start = self.stroke.up_to(0)[1][:2]
        if pen.count == 0 and not self.stroke.is_behind and (np.abs(start - 0.5) > 0.5).any():
            x, y = np.clip(start, 0, 1)
            return x, y
        return None


class Paths:
    def __init__(self, plot: Plot[Any], look: Look = "halo") -> None:
        self.axes, self.look = plot.axes, look
        self._exit_places: dict[int, tuple[float, float]] = {}
        self.detail, self._seconds = (2048, math.inf) if plot.for_page else (512, TURN_SECONDS)
        plot.layers.append(self)
        self.by_run: dict[int, RunPath] = {}
        self._key: Hashable = None
        self._titles: list[str] = []
        self._order: list[int] = []
        self.exits: dict[int, Line2D] = {}

    def show(self, scene: RunsScene, key: Hashable, project: Projection) -> None:
        self.show_results(scene.runs.results, scene.selected, key, project)
        self._titles = scene.runs.experiment.run_titles()

    def show_results(
        self, results: dict[int, RunResult], selected: int, key: Hashable, project: Projection
    ) -> None:
        """`key` stands for the projection: strokes are kept for as long as it is the same."""
        for index in self.by_run.keys() - results.keys():
            for artist in self.by_run.pop(index).artists:
                artist.remove()
        deadline = time.perf_counter() + self._seconds
        self._order = sorted(results, key=lambda index: index == selected)
        for depth, index in enumerate(self._order):
            if index not in self.by_run:
                self.by_run[index] = RunPath(self.axes, index, self.look)
            path, rows = self.by_run[index], results[index].trace.rows
            if key != self._key or path.stroke is None or not path.stroke.continues_into(rows):
                path.stroke = Stroke(project, self.detail)
            path.stroke.extend(rows, deadline)
            path.result, path.position = results[index], -1.0
            width = 1.9 if index == selected else 1.4
            path.line.set_linewidth(width)
            path.halo.set_linewidth(width + 1.6 * (self.look != "ghost"))
            path.halo.set_zorder(3)
            path.line.set_zorder(4 + depth / 1000)
            path.head.set_zorder(5 + depth / 1000)
        self._key = key

    def mark_exits(self) -> None:
        """A triangle where each path leaves the frame."""
        places = {index: place for index, path in self.by_run.items() if (place := path.exit())}
        if places == self._exit_places:
            return
        self._exit_places = places
        while self.exits:
            self.exits.popitem()[1].remove()
        for index, (x, y) in places.items():
            self.exits[index] = moving_line(
                self.axes, marker=max(zip((x, 1 - x, y, 1 - y), "><^v", strict=True))[1],
                markersize=8 if self.look == "plain" else 10, color=style_of(index).colour,
                clip_on=False, markeredgecolor="white", transform=self.axes.transAxes, zorder=6,
            )  # fmt: skip
            self.exits[index].set_data([x], [y])

    @property
    def is_behind(self) -> bool:
        return any(path.stroke and path.stroke.is_behind for path in self.by_run.values())

    def seek(self, cursor: float, place: Placement = _flat) -> None:
        for path in self.by_run.values():
            path.seek(cursor, place)
        for index, mark in self.exits.items():
            path = self.by_run[index]
            left_at = path.stroke.pen.exit_row if path.stroke else 0
            mark.set_visible(left_at <= path.position or left_at == np.inf)

    def artists(self) -> list[Artist]:
        return [self.by_run[index].artists[layer] for layer in range(3) for index in self._order]

    def legend_entries(self) -> list[tuple[Artist, str]]:
        return [(legend_sample(style_of(i)), self._titles[i]) for i in sorted(self.by_run)]
