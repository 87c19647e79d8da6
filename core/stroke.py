"""Reduces a path of any length to the segments that leave a mark.

Taking every n-th point would stride over a zigzag. Here every segment is drawn on a bitmap, and is
kept if it inks a new pixel. So what is kept is bounded by the picture, not by the path, and any
first part of it is a true picture of the path's first part.
"""

import math
import time
from bisect import bisect_right
from collections.abc import Callable

import numpy as np

from core.compiled import Indices, Matrix, Struct, Vector, helper, kernel

# From rows of a log to the unit square.
Projection = Callable[[Matrix], tuple[Vector, Vector]]

_CHUNK = 2**14
_COARSEST = 64


class Pen(Struct):
    # The bitmap's side. It is halved whenever `count` passes another `crowd` vertices.
    detail: int
    crowd: int
    next_crowd: int
    inked: Indices
    # x, y and the row reached, which is fractional at the frame. NaN in x and y lifts the pen.
    vertices: Matrix
    count: int
    # The last point that moved to another pixel, and whether the last vertex is there.
    x: float
    y: float
    down: int
    # Where the path first left the square.
    exit_x: float
    exit_y: float
    exit_row: float


@helper
def _add(pen: Pen, x: float, y: float, row: float) -> None:
    pen.vertices[pen.count, 0], pen.vertices[pen.count, 1] = x, y
    pen.vertices[pen.count, 2] = row
    pen.count += 1


@helper
def _within(start: float, change: float, enter: float, leave: float) -> tuple[float, float]:
    """Narrow [enter, leave] to where start + t · change lies in [0, 1]."""
    if change == 0:
        return (enter, leave) if 0 <= start <= 1 else (1.0, 0.0)
    first, second = -start / change, (1 - start) / change
    return max(enter, min(first, second)), min(leave, max(first, second))


@helper
def _inside(value: float) -> float:
    return min(max(value, 0.0), 1.0)


@helper
def _ink(pen: Pen, x: float, y: float, end_x: float, end_y: float) -> bool:
    scale = pen.detail - 1
    steps = int(max(abs(end_x - x), abs(end_y - y)) * scale) + 1
    step_x, step_y, fresh = (end_x - x) / steps, (end_y - y) / steps, False
    for k in range(steps):
        pixel = int((end_x - k * step_x) * scale) * pen.detail + int((end_y - k * step_y) * scale)
        word, bit = pixel >> 6, 1 << (pixel & 63)
        if not pen.inked[word] & bit:
            pen.inked[word] |= bit
            fresh = True
    return fresh


@helper
def _coarsen(pen: Pen) -> None:
    """A path this tangled is a cloud, which a coarser bitmap fills with far fewer lines."""
    pen.detail //= 2
    pen.next_crowd += pen.crowd
    for word in range(pen.detail * pen.detail // 64 + 1):
        pen.inked[word] = 0


@kernel
def follow(pen: Pen, xs: Vector, ys: Vector, first_row: int, count: int) -> None:
    for i in range(count):
        dx, dy, row = xs[i] - pen.x, ys[i] - pen.y, first_row + i
        if abs(dx) * pen.detail < 1 and abs(dy) * pen.detail < 1:
            continue
        was_down, pen.down = pen.down, 0
        enter, leave = _within(pen.x, dx, 0.0, 1.0)
        enter, leave = _within(pen.y, dy, enter, leave)
        if abs(dx) + abs(dy) < math.inf and enter <= leave:
            x, y = _inside(pen.x + enter * dx), _inside(pen.y + enter * dy)
            end_x, end_y = _inside(pen.x + leave * dx), _inside(pen.y + leave * dy)
            if leave < 1 and pen.exit_row == math.inf:
                pen.exit_x, pen.exit_y, pen.exit_row = end_x, end_y, row - 1 + leave
            if _ink(pen, x, y, end_x, end_y):
                if not was_down:
                    _add(pen, math.nan, math.nan, row - 1 + enter)
                    _add(pen, x, y, row - 1 + enter)
                _add(pen, end_x, end_y, row - 1 + leave)
                pen.down = leave == 1
        pen.x, pen.y = xs[i], ys[i]
        if pen.count > pen.next_crowd and pen.detail > _COARSEST:
            _coarsen(pen)


class Stroke:
    """One path under one projection. It can be extended as the log grows."""

    def __init__(self, project: Projection, detail: int) -> None:
        self.project = project
        self.rows, self._followed = np.empty((0, 3)), 0
        self.pen = Pen(
            detail=detail,
            crowd=2 * detail,
            next_crowd=max(4000, 6 * detail),
            inked=np.zeros(detail * detail // 64 + 1, np.int64),
            vertices=np.empty((0, 3)),
            x=math.nan,
            exit_row=math.inf,
        )

    def continues_into(self, rows: Matrix) -> bool:
        return rows.base is self.rows.base and len(rows) >= len(self.rows)

    @property
    def is_behind(self) -> bool:
        return self._followed < len(self.rows)

    def extend(self, rows: Matrix, deadline: float = math.inf) -> None:
        """Past the deadline, a `perf_counter` time, the rest is left for the next call."""
        pen, self.rows = self.pen, rows
        for first in range(self._followed, len(rows), _CHUNK):
            x, y = self._projected(rows[first : first + _CHUNK])
            if pen.count + 3 * len(x) > len(pen.vertices):
                grown = np.empty((2 * pen.count + 3 * len(x), 3))
                grown[: pen.count] = pen.vertices[: pen.count]
                pen.vertices = grown
            follow(pen, x, y, first, len(x))
            self._followed = first + len(x)
            if time.perf_counter() > deadline:
                return

    def _projected(self, rows: Matrix) -> tuple[Vector, Vector]:
        with np.errstate(all="ignore"):
            x, y = self.project(rows)
        return np.ascontiguousarray(x), np.ascontiguousarray(y)

    def up_to(self, position: float) -> tuple[Matrix, Vector]:
        """The vertices as far as a row, which may be fractional; and the path's head there."""
        row = int(position)
        x, y = (values.tolist() for values in self._projected(self.rows[row : row + 2]))
        share = position - row
        head = (
            (x[0] + share * (x[-1] - x[0]), y[0] + share * (y[-1] - y[0]))
            if share
            else (x[0], y[0])
        )
        vertices = self.pen.vertices[: self.pen.count]
        vertices = vertices[: bisect_right(vertices[:, 2], position)]
        if share and all(0 <= value <= 1 for value in (*head, x[0], y[0])):
            tail = [(x[0], y[0], row), (*head, position)]
            gap = np.abs(vertices[-1, :2] - tail[0][:2]).max() if len(vertices) else 0
            lift = [] if gap * self.pen.detail <= 2 else [(math.nan, math.nan, row)]
            vertices = np.concatenate([vertices, lift + tail])
        return vertices, np.array([*head, position])
