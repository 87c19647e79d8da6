"""Along one input: what each neuron of the last hidden layer adds to an output, and their sum."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.legend import Legend

from core.base import notation
from core.base.i18n import tr
from core.base.notation import short
from core.base.palette import INK, MUTED
from core.compiled import Matrix, Vector
from core.figures.common.plot import (
    SMALL,
    Plot,
    fitting_ticks,
    label_width,
    moving_line,
    open_frame,
    round_ticks,
    set_ticks,
)
from core.figures.common.scales import extremes
from core.figures.runs.neuron_tiles import MOST_IN_A_LAYER, neuron_colours
from core.problems import Problem
from core.problems.network.input_grid import InputAxis, unit_reader

MOST_TARGETS = 150


class Contributions:
    def __init__(self, plot: Plot[Any]) -> None:
        self.plot, self.axes = plot, plot.axes
        open_frame(self.axes)
        self.parts = LineCollection([], animated=True, linewidths=1.0, alpha=0.85)
        self.axes.add_collection(self.parts, autolim=False)
        self.targets = moving_line(
            self.axes, linestyle="", marker="o", markersize=3.5, markerfacecolor="white",
            markeredgecolor=MUTED, markeredgewidth=0.7,
        )  # fmt: skip
        self.bias = moving_line(self.axes, color=MUTED, linewidth=1.0, linestyle=(0, (3, 2)))
        self.sum = moving_line(self.axes, color=INK, linewidth=1.9)
        self.artists = [self.parts, self.bias, self.targets, self.sum]
        self._legend: Legend | None = None
        self.range: tuple[float, float] | None = None

    def take(self, problem: Problem, axis: InputAxis, inputs: Matrix, output: int) -> None:
        network, patterns = problem.network, problem.patterns
        assert network and patterns
        self._network, self._axis, self._output = network, axis, output
        self._across = np.linspace(axis.low, axis.high, len(inputs))
        self._read = unit_reader(network, inputs, np.arange(*network.layout.first[-3:-1]))
        self.parts.set_color(neuron_colours(network.layers[-2]))
        is_linear = network.transfer[-1] == "purelin"
        symbol = "a" if is_linear else "n"
        self._name = notation.component(symbol, output, network.layers[-1])
        self._spread, self._shift = 1.0, 0.0
        if dataset := problem.dataset:
            target = dataset.features[1][0 if dataset.classifies else output]
            name = short(target.labels[output] if target.labels else target.name, 16)
            self._name = f"{symbol}: {name}"
            if is_linear and not dataset.classifies:
                self._name, self._spread, self._shift = name, target.spread, target.centre
                # A mean far from zero would leave the sum no room beside its parts.
                if abs(target.centre) > 3 * target.spread:
                    level = round(target.centre, -math.floor(math.log10(target.spread)))
                    self._name += f" {'−' if level > 0 else '+'} {notation.number(abs(level), 15)}"
                    self._shift -= level
        # Off the slice, or before a transfer function, a target is not what the sum aims at.
        has_targets = is_linear and network.layers[0] == 1
        rows = slice(0, patterns.count * has_targets, -(-patterns.count // MOST_TARGETS))
        self.targets.set_data(
            axis.feature.unscaled(patterns.inputs[rows, axis.unit]),
            patterns.targets[rows, output] * self._spread + self._shift,
        )

    @np.errstate(all="ignore")
    def _curves(self, x: Vector) -> Matrix:
        """A row for each neuron, then the bias and the sum."""
        w, b = self._network.matrices(x)[-1]
        parts = self._spread * w[self._output, :, None] * self._read(x)[1]
        bias = np.full(len(self._across), self._spread * b[self._output] + self._shift)
        return np.vstack([parts[:MOST_IN_A_LAYER], bias, parts.sum(axis=0) + bias])

    def fit(self, points: Sequence[Vector]) -> None:
        """In round steps, so that it seldom changes."""
        if len(points) or not self.range:
            values = [self._curves(x).ravel() for x in points]
            low, _, high = extremes(np.concatenate([[0], self.targets.get_ydata(), *values]))
            step = 2.0 ** math.floor(math.log2(max(high - low, 1e-9 * self._spread) / 5))
            self.range = step * math.floor(low / step - 0.1), step * math.ceil(high / step + 0.1)

    @property
    def key(self) -> object:
        return self.range, self._name, len(self.targets.get_xydata()) > 0  # type: ignore[arg-type]

    def hide(self) -> None:
        self.axes.set_visible(False)
        if self._legend:
            self._legend.remove()
            self._legend = None

    def frame(self, left: float, bottom: float, top: float) -> None:
        """With these margins taken by the rest of the figure."""
        assert self.range
        (width, height), axis, axes = self.plot.size, self._axis, self.axes
        axes.set_visible(True)
        ticks = round_ticks(*self.range, min((height - bottom - top - 40) / 22, 7))
        margin = label_width(ticks) + 19
        self.plot.place(axes, left + margin, bottom + 22, 8, top + 14)
        inner = max(width - left - margin - 8, 10)
        axes.yaxis.set_label_coords((12 - margin) / inner, 0.5)
        set_ticks(axes.xaxis, fitting_ticks(axis.low, axis.high, inner))
        set_ticks(axes.yaxis, ticks)
        axes.set(xlim=(axis.low, axis.high), ylim=self.range)
        axes.set(xlabel=short(axis.feature.name), ylabel=self._name)
        self._legend = self.plot.figure.legend(
            [self.parts, self.bias, self.sum], ["w·a", "b", tr("Sum")], loc="lower center",
            bbox_to_anchor=(0.5, 1), bbox_transform=axes.transAxes, ncols=3, fontsize=SMALL,
            borderpad=0, borderaxespad=0.3, handlelength=1.5, handletextpad=0.4, columnspacing=0.9,
        )  # fmt: skip
        for line in self._legend.get_lines():
            line.set_animated(False)

    def put(self, x: Vector) -> None:
        assert self.range
        # A renderer would misplace a segment that has a far end.
        reach = 1e3 * (self.range[1] - self.range[0])
        *parts, bias, total = self._curves(x).clip(-reach, reach)
        self.parts.set_segments([np.column_stack([self._across, part]) for part in parts])
        self.bias.set_data(self._across, bias)
        self.sum.set_data(self._across, total)
