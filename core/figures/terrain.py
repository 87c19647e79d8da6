"""A map's background: contour bands, their scale, and axes named after the parameters."""

from typing import Any, TypeVar

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from core import notation
from core.figures.plot import (
    TERRAIN_MAP,
    Plot,
    fitting_ticks,
    label_width,
    round_ticks,
    set_ticks,
)
from core.lab import View
from core.problems import Problem
from core.relief import Relief

S = TypeVar("S")


def band_colours(relief: Relief) -> Any:
    return TERRAIN_MAP(np.linspace(0, 1, len(relief.levels) - 1))


class MapPlot(Plot[S]):
    """A square plot over two parameters."""

    page_size = (5.8, 5.0)

    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        super().__init__(figure, for_page)
        self._ground: list[Artist] = []

    def frame(self, problem: Problem, view: View, right: float) -> tuple[float, float, float]:
        """Lay out the axes, leaving `right` points. Returns their left, bottom and side."""
        for artist in self._ground:
            artist.remove()
        self._ground = []
        (width, height), one_axis = self.size, view.axes[0] == view.axes[1]
        y_ticks = {} if one_axis else round_ticks(view.low[1], view.high[1], min(height / 40, 8))
        left, bottom = label_width(y_ticks) + 22, 28.0
        side = max(min(width - left - right, height - bottom - 5), 10)
        spare_x, spare_y = (width - left - right - side) / 2, (height - bottom - 5 - side) / 2
        self.place(self.axes, left + spare_x, bottom + spare_y, right + spare_x, 5 + spare_y)
        self.axes.yaxis.set_label_coords((13 - left) / side, 0.5)
        set_ticks(self.axes.xaxis, fitting_ticks(view.low[0], view.high[0], side))
        set_ticks(self.axes.yaxis, y_ticks)
        self.axes.set(xlim=(view.low[0], view.high[0]), ylim=(view.low[1], view.high[1]))
        x_name, y_name = (notation.symbol(problem.names[axis]) for axis in view.axes)
        self.axes.set_xlabel(x_name, fontsize=10)
        self.axes.set_ylabel("" if one_axis else y_name, fontsize=10)
        return left + spare_x, bottom + spare_y, side

    def draw_contours(self, relief: Relief, colour: str, alpha: float) -> None:
        if len(relief.levels) > 2:
            self._ground.append(
                self.axes.contour(
                    relief.x, relief.y, relief.values, relief.levels[1:-1], colors=colour,
                    linewidths=0.45, linestyles="solid", alpha=alpha, algorithm="serial",
                )
            )  # fmt: skip


class TerrainPlot(MapPlot[S]):
    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        super().__init__(figure, for_page)
        self.scale = self.new_axes()
        self.scale.xaxis.set_visible(False)
        self.scale.yaxis.tick_right()

    def draw_terrain(self, problem: Problem, relief: Relief) -> None:
        levels, colours = relief.levels.tolist(), band_colours(relief)
        marked = np.unique(np.linspace(0, len(levels) - 1, 6).round().astype(int))
        for digits in range(2, 16):
            ticks = {float(i): notation.number(levels[i], digits).replace("-", "−") for i in marked}
            if len(set(ticks.values())) == len(ticks):
                break
        left, bottom, side = self.frame(problem, relief.view, label_width(ticks) + 19)
        if np.isfinite(relief.values).any():
            self._ground.append(
                self.axes.contourf(
                    relief.x, relief.y, relief.values, levels, colors=colours, algorithm="serial"
                )
            )
            self.draw_contours(relief, "#2f5878", 0.4)
        width, height = self.size
        self.place(
            self.scale,
            left + side + 6,
            bottom,
            width - left - side - 13,
            height - bottom - side + 13,
        )
        self.scale.set_position(self.scale.get_position().shrunk(0.7, 1))
        bands = np.arange(len(levels))
        self._ground.append(self.scale.pcolormesh([0, 1], bands, colours[:, None]))
        self._ground.append(self.scale.text(0.5, 1.01, "F", transform=self.scale.transAxes,
                                            ha="center", va="bottom", fontsize=9))  # fmt: skip
        self.scale.set_ylim(0, bands[-1])
        set_ticks(self.scale.yaxis, ticks)
