"""A layer's decision boundaries and weight vectors, and the handles that move the start's."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from core.base.palette import INK, MODEL, MUTED
from core.compiled import Matrix, Vector
from core.figures.common.plot import moving_line
from core.problems.map_view import View
from core.problems.network.boundary import Boundary
from core.studies.runs.results import RunResult

MOST_WITH_ARROWS = 4
# An arrow's least length and the length of its head, as shares of the frame's side.
SHORTEST, HEAD = 0.12, 0.045
# The share of the frame, at its top, where the count of wrong patterns is written.
TALLY = 0.1


def joined(lines: Sequence[Any]) -> Matrix:
    """As one line with gaps."""
    gap = np.full((1, 2), np.nan)
    return np.vstack([np.empty((0, 2)), *(part for line in lines for part in (line, gap))])


class BoundaryMarks:
    def __init__(self, axes: Axes, with_handles: bool) -> None:
        self.first = moving_line(axes, color=MUTED, linewidth=0.9, linestyle=(0, (4, 3)))
        self.boundary = moving_line(axes, color=INK, linewidth=1.8)
        # A weight vector's shaft is dotted where it is not to scale.
        self.shafts = moving_line(axes, color=MODEL, linewidth=1.8)
        self.dotted = moving_line(axes, color=MODEL, linewidth=1.8, linestyle=(0, (1, 1)))
        self.heads = moving_line(axes, color=MODEL, linewidth=1.8, solid_capstyle="round")
        self.handles = moving_line(
            axes, linestyle="", marker="D", markersize=6.5, markerfacecolor="white",
            markeredgecolor=INK, markeredgewidth=1.4,
        )  # fmt: skip
        self.lines = [self.first, self.boundary, self.shafts, self.dotted, self.heads]
        self.with_handles = with_handles
        # While a hand holds a handle, the results lag behind it and must not put it back.
        self.is_held = False
        self._places: dict[int, Matrix] = {}

    def show(
        self, boundaries: list[Boundary], view: View, featured: tuple[int, RunResult] | None
    ) -> None:
        self._boundaries, self._view = boundaries if featured else [], view
        self._side = view.high[0] - view.low[0]
        self._start = featured[1].trace.points[0] if featured else np.empty(0)
        self.put(self._start)
        self.first.set_data(*self.boundary.get_data())
        is_offered = self.with_handles and len(boundaries) <= MOST_WITH_ARROWS
        self._places = {
            k: self._handles_of(k, one)
            for k, one in enumerate(self._boundaries)
            if is_offered and one.is_movable
        }
        self.handles.set_data(*np.reshape(list(self._places.values()), (-1, 2)).T)

    def _handles_of(self, k: int, boundary: Boundary) -> Matrix:
        """Where the hand left them, if the start's boundary still passes there."""
        (w, c), view = boundary.line(self._start), self._view
        if (left := self._places.get(k)) is not None:
            shares = np.array(view.fractions(left))
            is_on = np.abs(left @ w - c).max() < 0.005 * self._side * np.hypot(*w)
            is_ordered = (left[1] - left[0]) @ (w[1], -w[0]) > 0
            if self.is_held or (is_on and is_ordered and 0 <= shares.min() <= shares.max() <= 1):
                return left
        ends = boundary.chord(self._start, view)
        if ends is None:
            # With no line in sight they wait along the bottom.
            height = view.low[1] + 0.05 * (k + 1) * (view.high[1] - view.low[1])
            ends = np.array([[view.low[0], height], [view.high[0], height]])
        return np.asarray([[0.88, 0.12], [0.12, 0.88]] @ ends)

    def dragged(self, handle: int, x: float, y: float) -> tuple[float, ...] | None:
        """The start, with a handle moved to a place in the plane. None if the handle is gone."""
        if handle // 2 >= len(self._places):
            return None
        k, held, place = list(self._places)[handle // 2], handle % 2, self._view.snapped(x, y)
        boundary, ends, self.is_held = self._boundaries[k], self._places[k], True
        ends[held] = place[0], place[1]
        if boundary.only_turns(self._start):
            ends[1 - held] = -ends[held]
        return tuple(boundary.through(self._start, ends).tolist())

    def put(self, x: Vector) -> None:
        drawn: list[list[Any]] = [[], [], [], []]
        chords, shafts, dotted, heads = drawn
        view = self._view
        # At unequal scales a right angle would not look like one.
        is_square = np.isclose(view.high[1] - view.low[1], self._side, atol=0)
        for boundary in self._boundaries:
            if (ends := boundary.chord(x, view)) is None:
                continue
            chords.append(ends)
            if is_square and len(self._boundaries) <= MOST_WITH_ARROWS:
                w = boundary.line(x)[0]
                tail, tip, is_to_scale = self._arrow(ends, w)
                (shafts if is_to_scale else dotted).append([tail, tip])
                u, v = HEAD * self._side * w / np.hypot(*w)
                heads.append(tip - [[u + v / 2, v - u / 2], [0, 0], [u - v / 2, v + u / 2]])
        for line, parts in zip(self.lines[1:], drawn, strict=True):
            line.set_data(*joined(parts).T)

    def _arrow(self, ends: Matrix, w: Vector) -> tuple[Vector, Vector, bool]:
        """From the boundary's nearest point to the origin, or near that where there is room."""
        along, length = ends[1] - ends[0], np.hypot(*w)
        tail = ends[0] + np.clip(-ends[0] @ along / (along @ along), 0.25, 0.75) * along
        right, top = self._view.high
        top -= min(TALLY * self._side, (top - tail[1]) / 2)
        with np.errstate(all="ignore"):
            edges = np.where(w > 0, (right, top), self._view.low)
            room = 0.97 * np.nanmin(np.abs((edges - tail) / w)) * length
        drawn = min(max(length, SHORTEST * self._side), room)
        return tail, tail + drawn * w / length, bool(drawn == length)
