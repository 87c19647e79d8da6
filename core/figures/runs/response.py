"""A network's response at each run's current weights, against its targets."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from core.base.i18n import N_, tr
from core.base.palette import MUTED, style_of
from core.compiled import Matrix, Vector
from core.datasets.data import Patterns
from core.figures.common.picking import nearest
from core.figures.common.plot import (
    Plot,
    fitting_ticks,
    framed,
    label_width,
    legend_sample,
    line_properties,
    moving_line,
    open_frame,
    round_ticks,
    set_ticks,
)
from core.figures.common.scene import Scene
from core.problems import Problem
from core.problems.map_view import View
from core.problems.network.network import Network

# Along an input each target has a place of its own, where it can be dragged.
MOST_TARGETS, MOST_TARGETS_ALONG_INPUT = 300, 1000
MOST_OUTPUTS = 6
CURVE_POINTS = 160
TRUTH_COLOUR = "#cfd7de"


def padded_range(values: Matrix, margin: float) -> tuple[float, float]:
    low, high = float(np.nanmin(values, initial=1e100)), float(np.nanmax(values, initial=-1e100))
    spread = high - low if high - low > 1e-9 * abs(high) else max(abs(high), 1.0)
    return (low - margin * spread, high + margin * spread) if low <= high else (0.0, 1.0)


class Response(Plot[Scene]):
    """Along the input where there is one; otherwise, pattern by pattern."""

    key = "response"
    title = N_("Network response")
    part = "detail"

    @staticmethod
    def suits(problem: Problem) -> bool:
        return bool(problem.network and problem.patterns)

    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        super().__init__(figure, for_page)
        open_frame(self.axes)
        self.truth = self.axes.add_line(Line2D([], [], color=TRUTH_COLOUR, linewidth=4))
        self.targets = self.axes.add_line(
            Line2D([], [], linestyle="", marker="o", markersize=5, markerfacecolor="white",
                   markeredgecolor=MUTED, markeredgewidth=0.9)
        )  # fmt: skip
        self.lines: dict[int, Line2D] = {}
        self._rows: dict[int, int] = {}
        self._problem: Problem | None = None
        self._is_held = False
        self.view: View | None = None

    def show(self, scene: Scene) -> bool:
        network, patterns = scene.problem.network, scene.problem.patterns
        assert network and patterns
        self.scene, self._rows = scene, {}
        results = scene.runs.results
        for index in self.lines.keys() - results.keys():
            self.lines.pop(index).remove()
        for index in results:
            if index not in self.lines:
                self.lines[index] = moving_line(self.axes, **line_properties(style_of(index)))
            self.lines[index].set_linewidth(1.9 if index == scene.selected else 1.3)
        # While a pattern is dragged the problem changes, and the frame must not.
        is_steady = scene.steady and self._problem is not None
        if scene.problem is not self._problem:
            self._problem = scene.problem
            self._take(network, patterns, is_steady)
        elif not is_steady and self._is_held:
            self._take(network, patterns, False)
        if not is_steady:
            self._range = self._fitting_range(scene)
        low, high = zip(self._span, self._range, strict=True)
        self.view = View.checked((0, 1), low, high) if network.layers[0] == 1 else None
        if self.background_is(scene.problem, self._span, self._range):
            return False
        self._draw_frame(network.layers[0] == 1)
        return True

    def _fitting_range(self, scene: Scene) -> tuple[float, float]:
        """The targets, and within reason the runs' first and last responses, in round steps."""
        low, high = padded_range(self._targets, 0.1)
        step, least, most = (high - low) / 4, low, high
        for result in list(scene.runs.results.values())[:12]:
            for row in (0,) if result.diverged else (0, -1):
                outputs = np.nan_to_num(self._respond(result.trace.points[row]), nan=low)
                # A wild start must not flatten the fit.
                reach = (2 if row == 0 else 8) * step
                outputs = outputs.clip(low - reach, high + reach)
                least, most = min(least, outputs.min()), max(most, outputs.max())
        below, above = np.ceil(np.array([low - least, most - high]) / step - 1e-9) * step
        return low - below, high + above

    def _take(self, network: Network, patterns: Patterns, is_held: bool) -> None:
        count, one_input = patterns.count, network.layers[0] == 1
        most = MOST_TARGETS_ALONG_INPUT if one_input else MOST_TARGETS
        chosen = np.unique(np.linspace(0, count - 1, most).round().astype(int))
        self._chosen = chosen
        across = patterns.inputs[chosen, 0] if one_input else chosen + 1.0
        targets = self._targets = patterns.targets[chosen]
        self.targets.set_data(*_joined(across, targets))
        self.targets.set_markersize(5 if count <= 100 else 3)
        # A crowd of targets would hide it.
        self.truth.set_zorder(1.9 if count <= 100 else 2.1)
        self._is_held = is_held
        if not is_held:
            self._span = padded_range(across, max(0.02, 0.5 / count))
        self._across = np.linspace(*self._span, CURVE_POINTS) if one_input else across
        self._truth = np.empty(0), np.empty(0)
        # A teacher's exact answers trace it well enough themselves.
        if one_input and patterns.truth and (patterns.is_noisy or patterns.choices):
            along = np.linspace(across.min(), across.max(), 3 * CURVE_POINTS)
            self._truth = _joined(along, patterns.truth(along[:, None]))
        self._respond = network.responder(
            self._across[:, None] if one_input else patterns.inputs[chosen]
        )

    def _draw_frame(self, one_input: bool) -> None:
        (width, height), (left, right), (low, high) = self.size, self._span, self._range
        entries = [(self.targets, tr("Target"))]
        self.truth.set_data(*framed(*self._truth, self._span, self._range))
        if len(self._truth[0]):
            entries.append((self.truth, tr("True function")))
        top = 2 + self.put_above(entries)
        ticks = round_ticks(low, high, min((height - top) / 26, 7))
        margin = label_width(ticks) + 20
        self.place(self.axes, margin, 26, 12, top)
        set_ticks(self.axes.xaxis, fitting_ticks(left, right, width - margin, not one_input))
        set_ticks(self.axes.yaxis, ticks)
        self.axes.set(
            xlim=(left, right), ylim=(low, high), ylabel=tr("Output a"),
            xlabel=tr("Input p") if one_input else tr("Pattern"),
        )  # fmt: skip

    def seek(self, cursor: float) -> None:
        for index, result in self.scene.runs.results.items():
            row = result.trace.row_at(cursor)
            if self._rows.get(index) != row:
                self._rows[index] = row
                x, y = _joined(self._across, self._respond(result.trace.points[row]))
                self.lines[index].set_data(*framed(x, y, self._span, self._range))

    def _mark_near(self, x: float, y: float) -> tuple[int, int] | None:
        """Its output, and its place among the targets that are drawn."""
        marks = np.asarray(self.targets.get_xydata())
        near = nearest(self.axes, marks[~np.isnan(marks[:, 0])], x, y)
        return None if near is None else divmod(near, len(self._chosen))

    def pattern_near(self, x: float, y: float) -> int | None:
        return int(self._chosen[mark[1]]) if (mark := self._mark_near(x, y)) else None

    def output_near(self, x: float, y: float) -> int:
        return mark[0] if (mark := self._mark_near(x, y)) else 0

    def moving(self) -> Sequence[Artist]:
        return [self.lines[i] for i in sorted(self.lines, key=lambda i: i == self.scene.selected)]

    def legend_entries(self) -> list[tuple[Artist, str]]:
        titles = self.scene.runs.experiment.run_titles()
        return [(legend_sample(style_of(index)), titles[index]) for index in sorted(self.lines)]


def _joined(across: Vector, outputs: Matrix) -> tuple[Vector, Vector]:
    """A curve per output, as one line with gaps."""
    outputs = outputs[:, :MOST_OUTPUTS]
    ended = np.vstack([outputs, np.full(outputs.shape[1], np.nan)])
    return np.tile(np.append(across, np.nan), outputs.shape[1]), ended.T.ravel()
