"""A drawing of the filter or the network, with the free weights marked."""

from typing import Any, Protocol

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyBboxPatch

from core.base import notation
from core.base.i18n import N_
from core.base.palette import ACCENT, INK, MUTED
from core.figures.common.plot import Plot, text_width
from core.figures.runs.badges import Layout, Place
from core.problems import Problem
from core.problems.map_view import View
from core.problems.network.network import Network
from core.problems.network.transfer import HARD_LIMITS

MOST_UNITS = 5
# Up to this many weights, every one is named.
MOST_NAMED = 9
FIXED_COLOUR = "#a9b3bc"
_ACROSS = np.linspace(-1, 1, 21)
_GLYPHS = {
    **dict.fromkeys(("logsig", "tansig"), np.tanh(3 * _ACROSS)),
    "purelin": _ACROSS,
    **dict.fromkeys(("relu", "poslin"), np.abs(_ACROSS) + _ACROSS - 1),
    "softmax": 2 * np.exp(-6 * _ACROSS**2) - 1,
    **dict.fromkeys(("satlin", "satlins"), np.clip(2.5 * _ACROSS, -1, 1)),
    **dict.fromkeys(HARD_LIMITS, np.sign(_ACROSS)),
}


def _size(text: str, font_size: float, boxed: bool) -> tuple[float, float]:
    lines = text.split("\n")
    width = max(text_width(line, font_size) for line in lines)
    return width + 3.5 * boxed, font_size * (1.2 * len(lines) - 0.2) + 4.5 * boxed


def _badge_share(neuron: int, source: int, neurons: int, sources: int) -> float:
    """How far along its wire a badge would best be: where the wires are farthest apart."""
    if neurons == sources == 2:
        return 0.72 if neuron == source else 0.26
    if max(neurons, sources) <= 2:
        return 0.5
    if neurons > sources:
        return 0.5 + 0.28 * ((neuron + source + 1) % 2)
    return 0.5 - 0.28 * ((neuron + source + 1) % 2)


class Mapped(Protocol):
    @property
    def problem(self) -> Problem: ...
    @property
    def view(self) -> View | None: ...


class Diagram(Plot[Mapped]):
    """Drawn in points, from the bottom left."""

    key = "diagram"
    title = N_("Diagram")
    part = "problem"
    page_size = (3.6, 1.7)
    # For a network: the room at each side, the most between neurons, and that above and below.
    margins = 16.0, 32.0
    most_named = MOST_NAMED
    widest_gap, bias_room = 36.0, 52.0

    @staticmethod
    def suits(problem: Problem) -> bool:
        return bool(problem.network or problem.signals)

    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        super().__init__(figure, for_page)
        self.axes.set_axis_off()
        # Where each weight can be clicked.
        self.places: dict[str, Place] = {}

    def show(self, scene: Mapped) -> bool:
        problem, network = scene.problem, scene.problem.network
        self.mapped = self.highlighted(scene)
        shape = (network.layers, network.transfer) if network else ()
        if self.background_is(
            shape, problem.all_names, problem.names, frozenset(self.mapped), self.key_of()
        ):
            return False
        for artist in [*self.axes.texts, *self.axes.patches, *self.axes.collections]:
            artist.remove()
        self.free, self.places = set(problem.names), {}
        self.names_all = len(problem.all_names) <= self.most_named
        self._lines: list[tuple[Any, str, float, int]] = []
        self._layout = Layout(*self.size)
        self._badges: list[tuple[str, Place, Place]] = []
        self.axes.set(xlim=(0, self.size[0]), ylim=(0, self.size[1]))
        if network:
            self._draw_network(network)
        elif problem.signals:
            self._draw_filter(problem)
        # The mapped weights choose first, and then the biases, whose wires leave no choice.
        for badge in sorted(self._badges, key=lambda b: (b[0] not in self.mapped, b[0][0])):
            self._badge(*badge)
        for layer in (1, 3):
            if chosen := [line[:3] for line in self._lines if line[3] == layer]:
                lines, colours, widths = zip(*chosen, strict=True)
                self.axes.add_collection(
                    LineCollection(lines, colors=colours, linewidths=widths, zorder=layer), False
                )
        return True

    def highlighted(self, scene: Mapped) -> set[str]:
        axes = scene.view.axes if scene.view and not scene.view.is_oblique else ()
        return {scene.problem.names[axis] for axis in axes}

    def key_of(self) -> object:
        """What else the drawing depends on."""
        return None

    def weight_text(self, name: str) -> str:
        return notation.symbol(name)

    def bias_shift(self, index: int, count: int) -> Place:
        return 0.0, -19.0 if index == count - 1 else 19.0

    def end_text(self, layer: int, index: int, symbol: str) -> str:
        """Beside an input or an output."""
        return symbol

    def annotate(self, layer: int, index: int, at: Place, is_last: bool) -> None:
        """Write beside a neuron."""

    def weight_near(self, x: float, y: float) -> str | None:
        point = self.data_at(x, y)
        distances = {name: np.hypot(*np.subtract(at, point)) for name, at in self.places.items()}
        name = min(distances, key=distances.__getitem__, default=None)
        return name if name and distances[name] < 14 else None

    def _text(self, at: Place, text: str, ha: str = "center", **properties: Any) -> None:
        self.axes.text(*at, text, ha=ha, va="center", zorder=4, **properties)
        width, height = _size(text, properties.get("fontsize", 8), "bbox" in properties)
        shift = {"left": 0.5, "center": 0, "right": -0.5}[ha] * width
        self._layout.take((at[0] + shift, at[1]), width, height)

    def _wire(self, *points: Place, arrow: bool = False) -> None:
        self._lines.append((points, MUTED, 0.9, 1))
        if arrow:
            tip, along = np.array(points[-1]), np.subtract(points[-1], points[-2])
            dx, dy = along / np.hypot(*along)
            barbs = [tip - 4 * np.array([dx - side * dy, dy + side * dx]) for side in (0.5, -0.5)]
            self._lines.append(([barbs[0], tip, barbs[1]], MUTED, 0.9, 1))

    def _node(self, at: Place, radius: float) -> None:
        self.axes.add_artist(Circle(at, radius, fc="#eef4f9", ec=INK, lw=0.9, zorder=2))
        self._layout.take(at, 1.6 * radius, 1.6 * radius)

    def _weight(self, name: str, start: Place, end: Place, share: float = 0.5) -> None:
        is_free, is_mapped = name in self.free, name in self.mapped
        width = 2.0 if is_mapped else 1.1 if self.names_all else 0.6
        self._lines.append(((start, end), ACCENT if is_free else FIXED_COLOUR, width, 1))
        x, y = np.add(start, share * np.subtract(end, start))
        self.places[name] = x, y
        if self.names_all or is_mapped:
            self._badges.append((name, start, end))

    def _badge(self, name: str, start: Place, end: Place) -> None:
        """On its wire if there is room, and otherwise nearby, on a thread."""
        text, wanted = self.weight_text(name), self.places[name]
        size, edge = _size(text, 8, boxed=True), ACCENT if name in self.free else FIXED_COLOUR
        at = self._layout.room_along(start, end, wanted, *size)
        if at is None:
            if (at := self._layout.room_near(wanted, *size)) is None:
                return
            self._lines.append(((wanted, at), edge, 0.6, 1))
        self.places[name], is_mapped = at, name in self.mapped
        self._text(
            at, text, fontsize=8,
            color="white" if is_mapped else ACCENT if name in self.free else MUTED,
            bbox={"boxstyle": "round,pad=0.17,rounding_size=0.35", "linewidth": 0.7,
                  "facecolor": ACCENT if is_mapped else "white", "edgecolor": edge},
        )  # fmt: skip

    def _draw_network(self, network: Network) -> None:
        width, height = self.size
        columns = np.linspace(self.margins[0], width - self.margins[1], len(network.layers))
        shown = [min(size, MOST_UNITS) for size in network.layers]
        has_biases = self.names_all and 2 in shown[1:]
        # A layer that is cut short has its count under it.
        room = 26 if max(network.layers) <= MOST_UNITS else 36
        gap = min(
            self.widest_gap,
            (height - (self.bias_room if has_biases else room)) / max(max(shown) - 1, 1),
        )
        radius = min(9, 0.42 * gap, 0.3 * (columns[1] - columns[0]))
        rows = [height / 2 + gap * ((count - 1) / 2 - np.arange(count)) for count in shown]
        for layer, (x, ys) in enumerate(zip(columns, rows, strict=True)):
            if shown[layer] < network.layers[layer]:
                self._text((x, 5), f"× {network.layers[layer]}", color=MUTED, fontsize=7)
            for i, y in enumerate(ys, 1):
                if layer == 0:
                    symbol = notation.component("p", i - 1, len(ys))
                    self._text((x - 4, y), self.end_text(0, i - 1, symbol), "right")
                    self._node((x, y), 1.8)
                    continue
                for j, source in enumerate(rows[layer - 1], 1):
                    share = _badge_share(i, j, len(ys), shown[layer - 1])
                    self._weight(f"w{layer}_{i}_{j}", (columns[layer - 1], source), (x, y), share)
                if self.names_all and len(ys) <= 2:
                    dx, dy = self.bias_shift(i - 1, len(ys))
                    if network.biased[layer - 1]:
                        self._weight(f"b{layer}_{i}", (x + dx, y + dy), (x, y), 0)
                    self.annotate(layer, i - 1, (x, y), i == len(ys))
                elif f"b{layer}_{i}" in self.mapped:
                    self._weight(f"b{layer}_{i}", (x + radius + 9, y + 7), (x, y), 0)
                self._node((x, y), radius)
                glyph = np.column_stack([_ACROSS, 0.8 * _GLYPHS[network.transfer[layer - 1]]])
                self._lines.append((0.55 * radius * glyph + (x, y), INK, 0.9, 3))
                if layer == len(columns) - 1:
                    self._wire((x, y), (x + 19, y), arrow=True)
                    symbol = notation.component("a", i - 1, len(ys))
                    self._text((x + 21, y), self.end_text(layer, i - 1, symbol), "left")

    def _draw_filter(self, problem: Problem) -> None:
        width, height = self.size
        taps = problem.all_names[:4]
        top, rail = height - 26, 26.0
        ys = np.linspace(top, 9, max(len(taps), 2))[: len(taps)]
        if len(taps) == 2:
            ys[1] = max(9, top - 42)
        neuron, junction = (0.57 * width, ys.mean()), (0.8 * width, ys.mean())
        self._text((2, top), "v(t)", ha="left")
        self._wire((19, top), (rail + 4, top), (rail + 4, ys[-1]))
        for tap, (name, y) in enumerate(zip(taps, ys, strict=True)):
            self._weight(
                name, (rail + 4, y), neuron, 0.42 if len(taps) < 3 else 0.3 + 0.3 * (tap % 2)
            )
            if tap:
                middle, half = (y + ys[tap - 1]) / 2, min(6, (ys[tap - 1] - y) * 0.3)
                self.axes.add_artist(
                    FancyBboxPatch((rail - 2, middle - half), 12, 2 * half, "round,pad=0.5",
                                   fc="white", ec=MUTED, lw=0.8, zorder=2)
                )  # fmt: skip
                self._text((rail + 4, middle), "D", fontsize=7, color=MUTED)
        if len(taps) < len(problem.all_names):
            self._text((12, 9), "⋮", color=MUTED)
        x, y = junction
        self._text((2, height - 8), "o = s + m", ha="left")
        self._wire((47, height - 8), (x, height - 8), (x, y + 7), arrow=True)
        self._wire(neuron, (x - 7, y), arrow=True)
        self._wire(junction, (width - 12, y), arrow=True)
        self._node(neuron, 9)
        self._node(junction, 7)
        for at, text in (
            (neuron, "Σ"), (junction, "+"), ((x - 12, y - 6), "−"), ((width - 6, y), "e"),
            (((neuron[0] + x) / 2, y + 6), "a"),
        ):  # fmt: skip
            self._text(at, text)
