"""The plane of a network's two inputs: its patterns, and what it answers everywhere else."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from core.base import notation
from core.base.i18n import N_, tr
from core.base.palette import INK, MUTED, WARNING
from core.compiled import Matrix, Vector
from core.figures.common.map_plot import MapPlot, colour_scale
from core.figures.common.picking import nearest
from core.figures.common.plane_labels import wrapped
from core.figures.common.plot import SURFACE_MAP, moving_line
from core.figures.common.regions import (
    MOST_CLASSES_NAMED,
    class_colour,
    class_palette,
    moving_image,
    tinted,
)
from core.figures.common.scales import Scale
from core.figures.common.scene import Scene
from core.figures.runs.boundary_marks import BoundaryMarks, joined
from core.methods.backprop import presented
from core.problems import Problem
from core.problems.map_view import View
from core.problems.network.boundary import Boundary
from core.problems.network.classes import Classes
from core.problems.network.input_grid import plane_view, unit_reader
from core.problems.network.transfer import HARD_LIMITS, net_input_for

MOST_PATTERNS, MOST_BORDERS = 2000, 16
# Multiplications allowed for one frame's picture, and the most points along its side.
BUDGET, FINEST = 1e7, 96
# Shapes tell the classes apart in a grey print.
MARKERS = "os^Dv<>p"
# Where these saturate, borders are found better from the net inputs.
STEEP = ("logsig", "tansig", "softmax", *HARD_LIMITS)


class InputPlane(MapPlot[Scene]):
    key = "input-plane"
    title = N_("Input plane")
    part = "detail"

    @staticmethod
    def suits(problem: Problem) -> bool:
        return bool(problem.network and problem.network.layers[0] == 2 and not problem.dataset)

    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        super().__init__(figure, for_page)
        axes = self.axes
        axes.set_autoscale_on(False)
        self.image = moving_image(axes, interpolation="bilinear")
        self.origin = moving_line(axes, color=MUTED, linewidth=0.5, alpha=0.5)
        self.border = moving_line(axes, color=INK, linewidth=1.5)
        self.marks = BoundaryMarks(axes, with_handles=not for_page)
        self.dots: list[Any] = []
        self.wrong = moving_line(
            axes, linestyle="", marker="o", markerfacecolor="none", markeredgecolor=WARNING,
            markeredgewidth=1.5, zorder=4,
        )  # fmt: skip
        self.presented = moving_line(
            axes, linestyle="", marker="s", markerfacecolor="none", markeredgecolor=INK,
            markeredgewidth=1.1, zorder=4,
        )  # fmt: skip
        self.view: View | None = None
        self._taken: object = None
        self.tally = axes.annotate(
            "", (1, 1), (-3, -3), "axes fraction", "offset points", ha="right", va="top",
            animated=True, zorder=2.5,
            bbox={"boxstyle": "round,pad=0.25", "facecolor": "white", "linewidth": 0, "alpha": 0.8},
        )  # fmt: skip

    def show(self, scene: Scene) -> bool:
        self.scene, problem = scene, scene.problem
        self._row: int | None = None
        assert problem.patterns
        if not (scene.steady and self.view):
            self.view = plane_view(problem.patterns.inputs)
        if (problem, self.view) != self._taken:
            self._taken = problem, self.view
            self._take(problem, self.view)
        self.marks.show(self.boundaries, self.view, scene.featured)
        legend = [] if self.for_page else self.legend_entries()
        names = [name for _, name in legend]
        # The pane's header has no room for the run's name beside its two lists.
        notes = [] if self.for_page else wrapped([scene.featured_title], self.size[0] - 8)[:2]
        if self.background_is(self.view, self._shades, names, self._outputs, notes):
            return False
        labels = "p₁", "p₂"
        if shades := self._shades:
            name = "a₁" if self._outputs > 1 else "a"
            self.frame(self.view, labels, *colour_scale(shades), name, legend=legend, notes=notes)
        else:
            self.frame(self.view, labels, None, {}, "", legend=legend, notes=notes)
        return True

    def _take(self, problem: Problem, view: View) -> None:
        network, patterns = problem.network, problem.patterns
        assert network and patterns
        self._inputs, self._targets = patterns.inputs, patterns.targets
        self._outputs = network.layers[-1]
        self.classes = Classes.of(self._targets, network.transfer[-1])
        self.boundaries = Boundary.all_of(network, self.classes)
        first = self._targets[:, 0]
        self._shades = None if self.classes else Scale.linear(first.min(), first.max())
        side = int(np.clip(math.sqrt(BUDGET * patterns.count / problem.cost), 16, FINEST))
        self._x, self._y = np.linspace(view.low, view.high, side).T
        mesh = np.dstack(np.meshgrid(self._x, self._y)).reshape(-1, 2)
        self._over_plane = unit_reader(network, mesh, np.arange(*network.layout.first[-2:]))
        self._at_patterns, self._transfer = network.responder(self._inputs), network.transfer[-1]
        (left, bottom), (right, top) = view.low, view.high
        across, up = (self._x[1] - left) / 2, (self._y[1] - bottom) / 2
        self.image.set_extent((left - across, right + across, bottom - up, top + up))
        self.origin.set_data([left, right, np.nan, 0, 0], [0, 0, np.nan, bottom, top])
        self._place_dots()

    def _place_dots(self) -> None:
        for artist in self.dots:
            artist.remove()
        count = len(self._inputs)
        self._shown = np.arange(0, count, -(-count // MOST_PATTERNS))
        size = 7.5 if count <= 30 else 5 if count <= 200 else 3
        self.wrong.set_markersize(1.85 * size)
        self.presented.set_markersize(size + 11)
        inputs, targets = self._inputs[self._shown], self._targets[self._shown]
        self._named: list[tuple[Artist, str]] = []
        if shades := self._shades:
            colours = SURFACE_MAP(shades.fraction(targets[:, 0]))
            self.dots = [
                self.axes.scatter(
                    inputs[:, 0], inputs[:, 1], size**2, colours,
                    edgecolors=INK, linewidths=0.6, animated=True, zorder=3,
                )
            ]  # fmt: skip
            return
        assert self.classes
        codes = self.classes.codes(targets)
        # With few outputs a class keeps its colour, whichever others have patterns.
        is_few = self.classes.by_largest or self._outputs <= 3
        self._codes = np.arange(codes.max() + 2) if is_few else np.unique(codes)
        self._is_used = np.isin(self._codes, codes) | (self._outputs == 1)
        self.dots = []
        for code in np.unique(codes):
            place = int(np.searchsorted(self._codes, code))
            dots = moving_line(
                self.axes, linestyle="", marker=MARKERS[place % len(MARKERS)], markersize=size,
                color=class_colour(place), markeredgecolor=INK, markeredgewidth=size / 12,
                zorder=3,
            )  # fmt: skip
            dots.set_data(*inputs[codes == code].T)
            self.dots.append(dots)
            # Targets that a hard limit cannot give may differ within a class.
            t, *others = np.unique(targets[codes == code], axis=0)
            text = notation.point(t, 3, 4) if self._outputs > 1 else notation.number(t[0])
            self._named.append((_sample(dots), f"t = {text}" + (", …" if others else "")))

    def seek(self, cursor: float) -> None:
        if not (featured := self.scene.featured):
            self.tally.set_text("")
            self.image.set_data(np.full((1, 1, 3), 255, np.uint8))
            for line in (self.border, self.wrong, self.presented):
                line.set_data([], [])
            return
        result = featured[1]
        if (row := result.trace.row_at(cursor)) == self._row:
            return
        self._row, x = row, result.trace.points[row]
        self._paint(x)
        self.marks.put(x)
        is_wrong = np.zeros(len(self._inputs), bool)
        self.tally.set_text("")
        if self.classes:
            is_wrong = self.classes.wrong(self._at_patterns(x), self._targets)
            count, total = map(notation.count, (int(is_wrong.sum()), len(is_wrong)))
            self.tally.set_text(tr("Wrong: {count} of {total}", count=count, total=total))
            self.tally.set_color(WARNING if is_wrong.any() else INK)
        self.wrong.set_data(*self._inputs[self._shown[is_wrong[self._shown]]].T)
        iteration = int(result.trace.iterations[row])
        chosen = presented(result.settings, self.scene.runs.seed, iteration, len(is_wrong))
        self.presented.set_data(*self._inputs[chosen if iteration < result.iterations else []].T)

    @np.errstate(all="ignore")
    def _paint(self, x: Vector) -> None:
        n, a = self._over_plane(x)
        outputs, side = a.T, len(self._x)
        is_lost = ~np.isfinite(outputs).all(axis=1)
        outputs[is_lost] = 0
        borders: list[Any] = []
        if shades := self._shades:
            pixels = SURFACE_MAP(shades.fraction(outputs[:, 0]))[:, :3]
        else:
            assert self.classes
            margins = self.classes.margins(outputs)
            pixels = self._class_pixels(self.classes, outputs, margins)
            if not (self.boundaries or is_lost.any()):
                borders = self._borders(self.classes, n.T, margins)
        pixels[is_lost] = 1
        self.image.set_data((255 * pixels).astype(np.uint8).reshape(side, side, 3))
        self.border.set_data(*joined(borders).T)

    def _borders(self, classes: Classes, n: Matrix, margins: Matrix) -> list[Any]:
        if self._transfer in STEEP and classes.by_largest:
            margins = classes.margins(n)
        elif self._transfer in STEEP and self._transfer != "softmax":
            margins = n - [net_input_for(self._transfer, a) for a in classes.thresholds]
        fields = margins.T[:MOST_BORDERS].reshape(-1, len(self._y), len(self._x))
        # A tie belongs to the high side.
        return [
            line
            for field in fields
            for line in contour_generator(self._x, self._y, field).lines(-1e-12)
        ]

    def _class_pixels(self, classes: Classes, outputs: Matrix, margins: Matrix) -> Matrix:
        codes = classes.codes(outputs)
        places = np.searchsorted(self._codes, codes).clip(max=len(self._codes) - 1)
        sureness = margins.max(axis=1) if classes.by_largest else np.abs(margins).min(axis=1)
        if self.boundaries:
            # As in the book, a lone neuron has its positive side shaded.
            sureness = 0.8 * (codes if self._outputs == 1 else np.ones(len(codes)))
        pixels = tinted(class_palette(len(self._codes))[places], sureness)
        # No pattern has these outputs as its target.
        pixels[(self._codes[places] != codes) | ~self._is_used[places]] = 0.96
        return pixels

    def moving(self) -> Sequence[Artist]:
        return [
            self.image, self.origin, *self.axes.spines.values(), self.border, *self.marks.lines,
            self.tally, *self.dots, self.wrong, self.presented, self.marks.handles,
        ]  # fmt: skip

    def subject(self) -> str:
        return self.scene.featured_title if self.for_page else ""

    def legend_entries(self) -> list[tuple[Artist, str]]:
        entries = self._named[: MOST_CLASSES_NAMED if self.for_page else 6]
        if self.classes:
            entries.append((_sample(self.wrong), tr("Wrong")))
        if (featured := self.scene.featured) and presented(featured[1].settings, 0, 0, 1):
            entries.append((_sample(self.presented), tr("Presented")))
        return entries

    def pattern_near(self, x: float, y: float) -> int | None:
        """The position among the patterns of the nearest one under a pixel."""
        near = nearest(self.axes, self._inputs[self._shown], x, y)
        return None if near is None else int(self._shown[near])

    def handle_near(self, x: float, y: float) -> int | None:
        return nearest(self.axes, np.asarray(self.marks.handles.get_xydata()), x, y)

    def output_near(self, x: float, y: float) -> int:
        """One mark stands for all of a pattern's targets."""
        return 0


def _sample(marks: Line2D) -> Line2D:
    sample = Line2D([], [])
    sample.update_from(marks)
    sample.set_markersize(7)
    return sample
