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
# A cut is at least this share of a step from its ends, so that its row is never a whole number.
_SLIVER = 1e-7


class Pen(Struct):
    # The bitmap's side. It is halved whenever `count` passes another `crowd` vertices.
    detail: int
    # Whether to keep every segment, and not only those that leave a mark.
    keeps_all: int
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
def _inside(value: float) -> float:
    return min(max(value, 0.0), 1.0)


@helper
def _cut_along(u: float, v: float, end_u: float, end_v: float) -> tuple[float, float, float, float]:
    """`_cut` for a segment that changes at least as much in u as in v."""
    if (
        min(u, end_u) > 1 or max(u, end_u) < 0 or min(v, end_v) > 1 or max(v, end_v) < 0
        or not abs(end_u - u) + abs(end_v - v) < math.inf
    ):  # fmt: skip
        return math.nan, 0.0, 0.0, 0.0
    if u == end_u:
        return u, v, u, v
    # Measured from a far end, the square would be lost in rounding.
    slope = (end_v - v) / (end_u - u)
    near_u, near_v = (u, v) if abs(u) < abs(end_u) else (end_u, end_v)
    if abs(near_u * slope) > 1e11:
        # Both ends are so far that doubles cannot say where it passes.
        return math.nan, 0.0, 0.0, 0.0
    first, last = _inside(u), _inside(end_u)
    first_v = v if first == u else near_v + (first - near_u) * slope
    last_v = end_v if last == end_u else near_v + (last - near_u) * slope
    if min(first_v, last_v) > 1 or max(first_v, last_v) < 0:
        return math.nan, 0.0, 0.0, 0.0
    if first_v != _inside(first_v):
        first += (_inside(first_v) - first_v) / slope
    if last_v != _inside(last_v):
        last += (_inside(last_v) - last_v) / slope
    return _inside(first), _inside(first_v), _inside(last), _inside(last_v)


@helper
def _cut(x: float, y: float, end_x: float, end_y: float) -> tuple[float, float, float, float]:
    """The ends of the part of a segment that is in the unit square; one is NaN if none is."""
    if abs(end_x - x) >= abs(end_y - y):
        return _cut_along(x, y, end_x, end_y)
    y, x, end_y, end_x = _cut_along(y, x, end_y, end_x)
    return x, y, end_x, end_y


@helper
def _share(x: float, y: float, dx: float, dy: float) -> float:
    """How far along (dx, dy) a cut at (x, y) is."""
    return min(max(x / dx if abs(dx) >= abs(dy) else y / dy, _SLIVER), 1 - _SLIVER)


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
        if not pen.keeps_all and abs(dx) * pen.detail < 1 and abs(dy) * pen.detail < 1:
            continue
        was_down, pen.down = pen.down, 0
        x, y, end_x, end_y = _cut(pen.x, pen.y, xs[i], ys[i])
        if not math.isnan(x + y):
            stays = end_x == xs[i] and end_y == ys[i]
            enter = 0.0 if x == pen.x and y == pen.y else _share(x - pen.x, y - pen.y, dx, dy)
            leave = 1.0 if stays else _share(end_x - pen.x, end_y - pen.y, dx, dy)
            if not stays and pen.exit_row == math.inf:
                pen.exit_x, pen.exit_y, pen.exit_row = end_x, end_y, row - 1 + leave
            if pen.keeps_all or _ink(pen, x, y, end_x, end_y):
                if not was_down:
                    _add(pen, math.nan, math.nan, row - 1 + enter)
                    _add(pen, x, y, row - 1 + enter)
                _add(pen, end_x, end_y, row - 1 + leave)
                pen.down = stays
        pen.x, pen.y = xs[i], ys[i]
        if pen.count > pen.next_crowd and pen.detail > _COARSEST:
            _coarsen(pen)


def clipped(x: Vector, y: Vector) -> Matrix:
    """The parts of a line that are in the unit square, as a pen's vertices."""
    vertices = np.empty((3 * len(x), 3))
    pen = Pen(keeps_all=1, inked=np.zeros(1, np.int64), vertices=vertices, x=math.nan)
    follow(pen, np.ascontiguousarray(x, float), np.ascontiguousarray(y, float), 0, len(x))
    return vertices[: pen.count]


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
        # The step under way is cut first and shortened after, or it would lose its direction.
        if share and len(tail := clipped(np.array(x), np.array(y))) and tail[1, 2] < share:
            if share < tail[2, 2]:
                tail[2] = tail[1] + (tail[2] - tail[1]) * (share - tail[1, 2]) / np.ptp(tail[1:, 2])
            tail[:, 2] += row
            vertices = vertices[: bisect_right(vertices[:, 2], row)]
            joins = len(vertices) and (
                np.abs(vertices[-1, :2] - tail[1, :2]).max() * self.pen.detail <= 2
            )
            vertices = np.concatenate([vertices, tail[int(joins) :]])
        return vertices, np.array([*head, position])
