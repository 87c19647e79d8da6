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
from core.figures.common.contours import Contours
from core.figures.common.moving_text import MovingText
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
        # The parts of a surface that `draw_surface` changes within one frame.
        self._surface: list[Contours | AxesImage] = []
        self._labels: list[MovingText] = []
        self.moving_surface: list[Artist] = []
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
        across, up = self._fitted(labels, notes)
        self.axes.set_xlabel(across, fontsize=_label_size(labels))
        self.axes.set_ylabel(up, fontsize=_label_size(labels))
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

    def draw_pixels(self, pixels: Any, margin: float) -> AxesImage:
        """An image over the whole square, and `margin` of its side beyond."""
        image = AxesImage(
            self.axes, interpolation="nearest", origin="lower", transform=self.axes.transAxes,
            extent=(-margin, 1 + margin, -margin, 1 + margin),
        )  # fmt: skip
        image.set_data(pixels)
        image.set_clip_box(self.axes.bbox)
        self._drawn.append(self.axes.add_image(image))
        return image

    def draw_contours(self, grid: SurfaceGrid, colour: str, alpha: float) -> Contours:
        return self._add_contours(
            grid, False, facecolors="none", edgecolors=colour, linewidths=0.45, alpha=alpha,
            zorder=2,
        )  # fmt: skip

    def _add_contours(self, grid: SurfaceGrid, filled: bool, **properties: Any) -> Contours:
        contours = Contours(grid, filled, transform=self.axes.transData, **properties)
        self._drawn.append(self.axes.add_collection(contours, autolim=False))
        return contours

    def draw_surface(
        self, grid: SurfaceGrid, labels: tuple[str, str], notes: Sequence[str], moves: bool
    ) -> bool:
        """True if the background must be drawn again. If the surface `moves`, that holds only the
        ticks and the colour scale, and is kept for as long as they are right."""
        view, levels, marks = grid.view, grid.levels, _level_marks(grid)
        colours = SURFACE_MAP(grid.tones((levels[:-1] + levels[1:]) / 2))
        notes = wrapped([*notes, *spacing_notes(grid)], self.size[0] - 8)
        lines = self.note_lines(notes)
        scale = marks, colours.tolist(), None if grid.steps is None else len(grid.x)
        key = (view.low, view.high, scale, len(lines), view.is_oblique) if moves else grid
        is_new = not self.background_is(key, None if moves and view.is_oblique else labels)
        if is_new:
            self.frame(view, labels, colours, marks, "F", notes=notes)
            self._start_surface(grid, colours)
            self._set_moving(moves, view.is_oblique)
        elif moves:
            for part in self._surface:
                if isinstance(part, Contours):
                    part.trace(grid)
                else:
                    part.set_data(_step_pixels(grid, colours))
            self.note.set_text("\n".join(lines))
            for label, text in zip(self._labels, self._fitted(labels, notes), strict=False):
                label.set_text(text)
        return is_new

    def _start_surface(self, grid: SurfaceGrid, colours: Any) -> None:
        if grid.steps is not None:
            # Contours would put a ramp between two steps.
            self._surface = [self.draw_pixels(_step_pixels(grid, colours), 0.5 / (len(grid.x) - 1))]
        else:
            bands = self._add_contours(
                grid, True, facecolors=colours, edgecolors="none", antialiaseds=False, zorder=1
            )
            self._surface = [bands, self.draw_contours(grid, LINE_COLOUR, 0.4)]

    def _set_moving(self, moves: bool, has_moving_labels: bool) -> None:
        self._labels = []
        if moves and has_moving_labels:
            # They give eigenvalues. An axis would draw its own label into the background.
            for label in (self.axes.xaxis.label, self.axes.yaxis.label):
                copy = MovingText(*label.get_position(), label.get_text())
                copy.update_from(label)
                label.set_text("")
                self._labels.append(copy)
                self._drawn.append(self.axes.add_artist(copy))
        spines = list(self.axes.spines.values())
        self.moving_surface = [*self._surface, *spines, self.note, *self._labels] if moves else []
        for artist in (*spines, *self.moving_surface):
            artist.set_animated(moves)

    def _fitted(self, labels: tuple[str, str], notes: Sequence[str]) -> tuple[str, str]:
        """Beside a small map the upright label would run into the notes. The other one says what
        it stands for."""
        side = self.axes.get_position().height * self.size[1]
        if notes and text_width(labels[1], _label_size(labels)) > side:
            return labels[0], labels[1].partition(" (")[0]
        return labels

    def draw_curve(self, grid: SurfaceGrid, heights: Scale) -> tuple[Vector, Vector]:
        """F over a lone parameter. Returns its outline in the unit square, for filling to."""
        x, y = np.linspace(0, 1, len(grid.x)), heights.fraction(grid.values[0])
        self._drawn += self.axes.plot(
            *framed(*broken_at_poles(x, y)), color=MUTED,
            linewidth=1.2, transform=self.axes.transAxes, scalex=False, scaley=False, zorder=2.2,
        )  # fmt: skip
        return x, y.clip(-1, 2)


def _label_size(labels: tuple[str, str]) -> int:
    return 10 if len(labels[0]) < 10 else 8


def _step_pixels(grid: SurfaceGrid, colours: Any) -> Any:
    return (255 * colours[np.searchsorted(grid.levels[1:-1], grid.values)]).astype(np.uint8)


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
