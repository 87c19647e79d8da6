"""Finds where a formula has something to show: its pits, or else its peaks.

It is a quick look for the sake of a picture, and proves nothing. All the points go through NumPy
together, so it never waits for the compiler. Only ratios of differences in F are used, so the
units of F do not matter.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.compiled import Matrix, Vector
from core.problems.formula.expression import Graph

# A larger formula is only looked at where its own numbers point.
MOST_NODES, ITERATIONS = 500, 20
_START_RADII = (0.03, 0.5, 2, 4, 12, 60, 500)
_STEPS = np.array([1, 3, 0.4, 0.1, 0.01])
_RAY = 2 ** np.arange(-24, 20, 0.5)
# More pits than this are a pattern that goes on, of which a part is shown.
FEW, MOST_KEPT = 8, 40
# A map ends at ±1e12.
FARTHEST = 1e11


@dataclass(frozen=True)
class Surface:
    """A formula's graph, which reads x and then a direction v."""

    graph: Graph
    value: int
    slopes: list[int]
    # The Hessian times v.
    bends: list[int]

    @property
    def size(self) -> int:
        return len(self.slopes)

    def at(self, roots: list[int], points: Matrix) -> Matrix:
        """These nodes, along a first axis, at points whose coordinates are along the last."""
        values = self.graph.values(roots, list(np.moveaxis(points, -1, 0)))
        return np.array([np.broadcast_to(value, points.shape[:-1]) for value in values])

    def values(self, points: Matrix) -> Matrix:
        return np.asarray(self.at([self.value], points)[0])

    def derivatives(self, points: Matrix) -> tuple[Matrix, Matrix]:
        """A gradient and a Hessian for each row."""
        size = self.size
        results = np.empty((2 * size, size, len(points)))
        inputs = [*points.T, *np.eye(size)[:, :, None]]
        for k, value in enumerate(self.graph.values(self.slopes + self.bends, inputs)):
            results[k] = value
        return results[:size, 0].T, results[size:].T


class Features(NamedTuple):
    points: Matrix
    # By point, side (down or up) and variable: how far off F has risen half way to its rim.
    # It is 0 where F goes on rising.
    widths: Matrix


def scattered(count: int, size: int) -> Matrix:
    """Points spread evenly over [−1, 1]ⁿ: multiples of irrational numbers, modulo 1."""
    ratio = 2.0
    for _ in range(12):
        ratio = (1 + ratio) ** (1 / (size + 1))
    steps = ratio ** -np.arange(1, size + 1) if size < 4 else np.sqrt(np.arange(size) + 2.3)
    return np.asarray((0.5 + np.arange(1, count + 1)[:, None] * steps) % 1 * 2 - 1)


def find_features(surface: Surface) -> Features:
    with np.errstate(all="ignore"):
        centres = _centres(surface)
        if surface.graph.degrees(surface.value)[surface.value] <= 2:
            centres = _stationary_point(surface)
        elif len(surface.graph.nodes) <= MOST_NODES:
            starts, reach = _starts(centres)
            for sign in (1, -1):
                if found := _pits(surface, sign, _descend(surface, sign, starts, reach)):
                    return found
    return Features(centres[:1], np.zeros((1, 2, surface.size)))


def _stationary_point(surface: Surface) -> Matrix:
    """Of a quadratic; or the point that is nearest to being one."""
    (slope,), (hessian,) = _finite_derivatives(surface, _origin(surface))
    scale = np.sqrt(np.abs(hessian).max(axis=0))
    scale[scale == 0] = 1
    point = np.linalg.lstsq(hessian / scale / scale[:, None], -slope / scale, 1e-12)[0] / scale
    return np.array([point if np.abs(point).max() < FARTHEST else 0 * scale])


def _finite_derivatives(surface: Surface, points: Matrix) -> list[Matrix]:
    """Linear algebra raises on what is not finite."""
    return [np.where(np.abs(part) < 1e300, part, 0) for part in surface.derivatives(points)]


def _origin(surface: Surface) -> Matrix:
    return np.zeros((1, surface.size))


def _centres(surface: Surface) -> Matrix:
    """Where the formula's linear parts vanish, as x − 100 does: all of them as nearly as they
    can, and then each few in turn. A narrow pit far out can be found in no other way."""
    graph, size = surface.graph, surface.size
    degrees = graph.degrees(surface.value)
    operands = (graph.nodes[node][1:3] for node, degree in degrees.items() if degree > 1)
    linear = sorted({node for pair in operands for node in pair if degrees[node] == 1})
    if not linear:
        return _origin(surface)
    values = surface.at(linear, np.vstack([_origin(surface), np.eye(size)]))
    rows = np.column_stack([values[:, 1:] - values[:, :1], values[:, 0]])
    rows /= np.abs(rows[:, :-1]).max(axis=1, keepdims=True)
    rows = rows[(np.abs(rows) < FARTHEST).all(axis=1)]
    shifted = rows[rows[:, -1] != 0]
    groups = [rows, shifted, *(shifted[k : k + size] for k in range(min(len(shifted), 8)))]
    centres = np.array([np.linalg.lstsq(one[:, :-1], -one[:, -1], 1e-9)[0] for one in groups])
    return np.where(np.abs(centres) < FARTHEST, centres, 0)


def _starts(centres: Matrix) -> tuple[Matrix, Vector]:
    """Near and far, around the origin and the main centre; and how far each may step."""
    size = centres.shape[1]
    around = [np.zeros(size), *(centre for centre in centres[1:2] if centre.any())]
    radii = np.repeat(_START_RADII, 12 if size <= 2 else 3)
    cloud = scattered(len(radii), size) * radii[:, None]
    starts = np.vstack([centres, *(centre + cloud for centre in around)])
    return starts, np.concatenate([np.ones(len(centres)), *[radii] * len(around)])


def _descend(surface: Surface, sign: int, points: Matrix, reach: Vector) -> Matrix:
    """Where Newton's method, always going down sign · F, came to rest."""
    ends, heights = [], sign * surface.values(points)
    moving = np.isfinite(heights)
    for _ in range(ITERATIONS):
        points, heights, reach = points[moving], heights[moving], reach[moving]
        if not len(points):
            break
        slopes, hessians = _finite_derivatives(surface, points)
        bends, axes = np.linalg.eigh(hessians)
        along = np.einsum("pij,pi->pj", axes, -sign * slopes)
        # Where it is straight, as on the side of |x|, the step is as long as is allowed.
        along /= np.maximum(np.abs(bends), np.abs(along) / reach[:, None])
        steps = np.einsum("pij,pj->pi", axes, np.nan_to_num(along))
        trials = points + _STEPS[:, None, None] * steps
        tried = np.nan_to_num(sign * surface.values(trials), nan=np.inf, neginf=np.inf)
        best, each = tried.argmin(axis=0), np.arange(len(points))
        is_lower = tried[best, each] < heights
        points = np.where(is_lower[:, None], trials[best, each], points)
        heights = np.minimum(tried[best, each], heights)
        length = np.abs(steps).max(axis=1)
        reach = np.where(is_lower, np.maximum(reach, length * _STEPS[best]), length / 300)
        moving = length > 1e-5 * (np.abs(points).max(axis=1) + 1e-3)
        ends.append(points[~moving])
    return np.vstack([points[:0], *ends])


def _has_run_off(surface: Surface, sign: int, ends: Matrix) -> NDArray[np.bool]:
    """Far down a slanting valley a start slows, and F rises along every axis; but it is no pit."""
    distances = np.abs(ends).max(axis=1)
    axes = np.linalg.eigh(_finite_derivatives(surface, ends)[1])[1].transpose(2, 0, 1)
    steps = np.array([-1e-2, -1e-4, 1e-4, 1e-2])[:, None, None, None] * distances[:, None] * axes
    heights = sign * surface.values(ends)
    falls = sign * surface.values(ends + steps) < heights - 1e-6 * np.abs(heights)
    return np.asarray(falls.any(axis=(0, 1)) & (distances > 2 * _START_RADII[-1]))


def _pits(surface: Surface, sign: int, ends: Matrix) -> Features | None:
    ends = ends[np.abs(ends).max(axis=1) < FARTHEST]
    ends = ends[~_has_run_off(surface, sign, ends)]
    if not len(ends):
        return None
    points = _distinct(surface, sign, ends)
    depths, widths, is_pole = _measured(surface, sign, points)
    if (depths[~is_pole] > 0).any():
        # A true pit is what was meant, as in a/x + bx, however deep a pole goes.
        depths[is_pole] = 0
    if not (depths > 0).any():
        return None
    # Ripples beside a deep pit are not worth a wider map.
    kept = depths >= 1e-3 * depths[depths > 0][0]
    points, widths = points[kept], widths[kept]
    shown = _some(points, sign * surface.values(points)) if len(points) > FEW else slice(None)
    return Features(points[shown], widths[shown])


def _levels(heights: Vector) -> Vector:
    """Above the lowest, in steps so coarse that rounding does not tell equal pits apart."""
    above = heights - heights.min()
    return np.asarray(np.round(above / (1e-6 * above.max() or 1)))


def _distinct(surface: Surface, sign: int, ends: Matrix) -> Matrix:
    """The lowest and the nearest to the origin, lowest first, with a ridge between any two."""
    ends = ends[np.argsort(np.linalg.norm(ends, axis=1), kind="stable")]
    apart = np.abs(ends[:, None] - ends).max(axis=2) > 1e-4 * (np.abs(ends).max(axis=1) + 1e-3)
    ends = ends[~np.tril(~apart, -1).any(axis=1)]
    heights = sign * surface.values(ends)
    chosen = np.union1d(np.argsort(heights, kind="stable")[:FEW], np.arange(len(ends))[:MOST_KEPT])
    chosen = np.union1d(chosen, len(ends) - 1)
    ends, heights = ends[chosen], heights[chosen]
    shares = np.array([0.001, 0.007, 0.04, 0.17, 0.43])[:, None, None, None]
    between = sign * surface.values(ends + shares * (ends[:, None] - ends))
    # A start that rests on a valley's floor is a little above it, next to the valley's side.
    side = sign * surface.values(ends * 1.0003 + 3e-6 * scattered(1, surface.size)) - heights
    rim = heights + 1e-13 * np.abs(heights) + np.abs(np.nan_to_num(side))
    # Beside a pole F is anything at all, so it lends no rim to an end far above it.
    is_pole = heights[:, None] < heights - 1e3 * (np.abs(heights) + rim - heights)
    lent = np.where(is_pole & (heights[:, None] < 0), -np.inf, rim[:, None])
    joined = np.asarray((between <= np.maximum(lent, lent.T)).all(axis=0))
    joined &= joined.T
    order = np.argsort(np.maximum(heights, rim.min()), kind="stable")
    return np.asarray(ends[order][~np.tril(joined[order][:, order], -1).any(axis=1)])


def _measured(
    surface: Surface, sign: int, points: Matrix
) -> tuple[Vector, Matrix, NDArray[np.bool]]:
    """How far F rises all around each point, or 0; `Features.widths`; and which are poles."""
    size, heights = surface.size, sign * surface.values(points)
    directions = np.vstack([-np.eye(size), np.eye(size)])
    probes = points[:, None, None] + directions[:, None] * _RAY[:, None]
    rises = sign * surface.values(probes) - heights[:, None, None]
    # The domain's edge is a rim, so a point on it is no pit.
    rises = np.where(np.isnan(rises), np.fmax(0, np.fmax.accumulate(rises, axis=2)), rises)
    rises[np.abs(rises) <= 1e-12 * np.abs(heights)[:, None, None]] = 0
    is_rim = (rises[..., :-1] > 0) & (rises[..., 1:] < 1.02 * rises[..., :-1])
    has_rim = is_rim.any(axis=2)
    rims = np.take_along_axis(rises, is_rim.argmax(axis=2)[..., None], 2)
    widths = np.where(has_rim, _RAY[(rises >= rims / 2).argmax(axis=2)], 0)
    # At a pole most of the rise comes at once, however closely one looks: it has no width.
    close = np.searchsorted(_RAY[:-15], 2e-5 * (np.abs(points).max(axis=1) + 1e-2))
    first, later = (rises[np.arange(len(points)), :, close + more] for more in (0, 13))
    is_pole = np.asarray(((first > 0.3 * later) & (first > 0)).any(axis=1))
    widths[is_pole] = 0
    # F may ignore a variable; along the others it must begin to rise close by.
    is_level = np.tile(~rises.any(axis=2).reshape(-1, 2, size).any(axis=1), 2)
    first_rise = (rises > 0).argmax(axis=2)
    falls = (rises < 0) & (np.arange(len(_RAY)) < first_rise[..., None])
    is_far = 1e-2 * (np.abs(points).max(axis=1) + 1e-2)[:, None, None] < _RAY
    tops = np.where((falls & is_far).any(axis=2), 0, rises.max(axis=2))
    depths = np.where(is_level, np.inf, tops).min(axis=1)
    return np.where(is_level.all(axis=1), 0, depths), widths.reshape(-1, 2, size), is_pole


def _some(points: Matrix, heights: Vector) -> Vector:
    """Of many pits: the best with its two neighbours, and its equals that are not much farther."""
    distances, levels = np.linalg.norm(points, axis=1), _levels(heights)
    best = np.lexsort((distances, levels))[0]
    # Where they only get deeper farther out, there is no best.
    if distances[best] > 0.7 * distances.max() > 3 * distances.min():
        best = distances.argmin()
    neighbours = np.argsort(np.linalg.norm(points - points[best], axis=1), kind="stable")[:3]
    equals = (levels == levels[best]) & (distances <= 3.5 * distances[best])
    return np.union1d(neighbours, np.flatnonzero(equals))
