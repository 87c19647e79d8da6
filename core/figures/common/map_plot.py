"""Square plots over parameters: their frame, colour scale, and contours or curve."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from core.base import notation
from core.base.i18n import tr
from core.base.palette import MUTED
from core.compiled import Vector
from core.figures.common.plane_labels import wrapped
from core.figures.common.plot import (
    SURFACE_MAP,
    Entries,
    Plot,
    S,
    broken_at_poles,
    fitting_ticks,
    framed,
    label_width,
    round_ticks,
    set_ticks,
    text_width,
)
from core.figures.common.scales import Scale
from core.problems.map_view import View
from core.problems.surface_grid import SurfaceGrid

Ticks = dict[float, str]
LINE_COLOUR = "#2f5878"


class MapPlot(Plot[S]):
    page_size = (5.8, 5.0)

    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        super().__init__(figure, for_page)
        # What `frame` clears away.
        self._drawn: list[Artist] = []
        self.scale = self.new_axes()
        self.scale.xaxis.set_visible(False)
        self.scale.yaxis.tick_right()

    def frame(
        self,
        view: View,
        labels: tuple[str, str],
        colours: Any,
        marks: Ticks,
        name: str,
        ticks: tuple[Ticks, Ticks] | None = None,
        legend: Entries = (),
        notes: Sequence[str] = (),
    ) -> None:
        """Start a new background. `colours` are the scale's bands, or None for no scale."""
        for artist in self._drawn:
            artist.remove()
        self._drawn = []
        width, height = self.size
        margins = 33 + self.put_above(legend, notes)
        y_ticks = ticks[1] if ticks else round_ticks(view.low[1], view.high[1], min(height / 40, 8))
        y_ticks = y_ticks if labels[1] else {}
        left, right = label_width(y_ticks) + 22, 10 if colours is None else label_width(marks) + 21
        side = max(min(width - left - right, height - margins), 10)
        spare, bottom = (width - left - right - side) / 2, 28 + (height - margins - side) / 2
        self.place(self.axes, left + spare, bottom, right + spare, height - bottom - side)
        self.axes.yaxis.set_label_coords((13 - left) / side, 0.5)
        set_ticks(
            self.axes.xaxis, ticks[0] if ticks else fitting_ticks(view.low[0], view.high[0], side)
        )
        set_ticks(self.axes.yaxis, y_ticks)
        self.axes.set(xlim=(view.low[0], view.high[0]), ylim=(view.low[1], view.high[1]))
        size = 10 if len(labels[0]) < 10 else 8
        self.axes.set_xlabel(labels[0], fontsize=size)
        # Beside a small map it would run into the notes. The other axis says what it stands for.
        is_crowded = bool(notes) and text_width(labels[1], size) > side
        self.axes.set_ylabel(
            labels[1].partition(" (")[0] if is_crowded else labels[1], fontsize=size
        )
        self.scale.set_visible(colours is not None)
        if colours is not None:
            start = left + spare + side + 6
            self.scale.set_position(
                (start / width, bottom / height, 7 / width, (side - 15) / height)
            )
            self._drawn += [
                self.scale.pcolormesh([0, 1], np.arange(len(colours) + 1), colours[:, None]),
                self.scale.text(0, 1 + 5 / side, name, transform=self.scale.transAxes, va="bottom"),
            ]
            self.scale.set_ylim(0, len(colours))
            set_ticks(self.scale.yaxis, marks)

    def draw_pixels(self, pixels: Any, margin: float) -> None:
        """An image over the whole square, and `margin` of its side beyond."""
        image = AxesImage(
            self.axes, interpolation="nearest", origin="lower", transform=self.axes.transAxes,
            extent=(-margin, 1 + margin, -margin, 1 + margin),
        )  # fmt: skip
        image.set_data(pixels)
        image.set_clip_box(self.axes.bbox)
        self._drawn.append(self.axes.add_image(image))

    def draw_contours(self, grid: SurfaceGrid, colour: str, alpha: float) -> None:
        if len(grid.levels) > 2:
            self._drawn.append(
                self.axes.contour(
                    grid.x, grid.y, grid.values, grid.levels[1:-1], colors=colour,
                    linewidths=0.45, linestyles="solid", alpha=alpha, algorithm="serial",
                )
            )  # fmt: skip

    def draw_surface(
        self, grid: SurfaceGrid, labels: tuple[str, str], notes: Sequence[str] = ()
    ) -> None:
        levels = grid.levels
        colours = SURFACE_MAP(grid.tones((levels[:-1] + levels[1:]) / 2))
        notes = wrapped([*notes, *spacing_notes(grid)], self.size[0] - 8)
        self.frame(grid.view, labels, colours, _level_marks(grid), "F", notes=notes)
        if grid.steps is not None:
            # Contours would put a ramp between two steps.
            pixels = colours[np.searchsorted(levels[1:-1], grid.values)]
            self.draw_pixels((255 * pixels).astype(np.uint8), 0.5 / (len(grid.x) - 1))
        elif np.isfinite(grid.values).any():
            # Rounding may put a value just past the last level, which would leave a hole.
            values = grid.values.clip(levels[0], levels[-1])
            self._drawn.append(
                self.axes.contourf(
                    grid.x, grid.y, values, levels, colors=colours, algorithm="serial"
                )
            )
            self.draw_contours(grid, LINE_COLOUR, 0.4)

    def draw_curve(self, grid: SurfaceGrid, heights: Scale) -> tuple[Vector, Vector]:
        """F over a lone parameter. Returns its outline in the unit square, for filling to."""
        x, y = np.linspace(0, 1, len(grid.x)), heights.fraction(grid.values[0])
        self._drawn += self.axes.plot(
            *framed(*broken_at_poles(x, y)), color=MUTED,
            linewidth=1.2, transform=self.axes.transAxes, scalex=False, scaley=False, zorder=2.2,
        )  # fmt: skip
        return x, y.clip(-1, 2)


def upright(view: View, heights: Scale | None) -> View:
    """The ranges of a map's axes: the view's own, or for a lone parameter its range and F's."""
    if heights is None:
        return view
    return View((0, 1), (view.low[0], heights.low), (view.high[0], heights.high))


def colour_scale(shades: Scale) -> tuple[Any, Ticks]:
    """The bands and the marks for `frame`, where values have the colours of a surface."""
    marks = {64 * at: text for at, text in shades.ticks(120).items()}
    return SURFACE_MAP(np.linspace(0, 1, 64)), marks


def spacing_notes(grid: SurfaceGrid) -> list[str]:
    if grid.steps is not None:
        return [tr("F has jumps")]
    return [] if grid.is_even else [tr("Contours at uneven steps of F")]


def _level_marks(grid: SurfaceGrid) -> Ticks:
    """For the colour scale, on which each band is one unit high."""
    levels, places = grid.levels, np.arange(len(grid.levels))
    if grid.steps is not None and len(grid.steps) == len(levels) - 1:
        named = np.linspace(0, len(grid.steps) - 1, 8).round().astype(int).tolist()
        return {i + 0.5: notation.number(grid.steps[i], 3) for i in named}
    if grid.is_even:
        ticks = round_ticks(levels[0], levels[-1], 7)
        return {float(np.interp(value, levels, places)): text for value, text in ticks.items()}
    gaps = np.diff(levels)
    return {
        float(i): notation.label(float(levels[i]), 1e-3 * gaps[max(i - 1, 0) : i + 1].min())
        for i in np.unique(np.linspace(0, places[-1], 7).round().astype(int))
    }
