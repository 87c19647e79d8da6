"""The ranges in which a formula's features show, and a start from which there is a way down."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.base import notation
from core.compiled import Matrix, Vector
from core.problems.formula.features import Surface, find_features, scattered

USUAL = 2.0
# The usual ranges are left for a feature outside this, or for features narrower than that.
INSIDE, NARROW = 1.9, 0.5


@dataclass(frozen=True, eq=False)
class Frame:
    low: Vector
    high: Vector
    # What it was chosen to show, a row each.
    features: Matrix


def frame_of(surface: Surface) -> Frame:
    points, widths = find_features(surface)
    least, most = points.min(axis=0), points.max(axis=0)

    def reaching(times: float) -> tuple[Vector, Vector]:
        low, high = points - times * widths[:, 0], points + times * widths[:, 1]
        return low.min(axis=0), high.max(axis=0)

    # Without a rim along it, a variable has no scale of its own.
    has_scale = widths.any(axis=(0, 1))
    near, far = reaching(1)
    is_narrow = has_scale & (far - near < NARROW)
    # A lone pit is shown with its rim.
    near, far = reaching(2) if len(points) == 1 else (near, far)
    is_outside = (least < -INSIDE) | (most > INSIDE) | (near < -1.2 * USUAL) | (far > 1.2 * USUAL)
    low, high = np.full(surface.size, -USUAL), np.full(surface.size, USUAL)
    if (is_outside | is_narrow).any():
        middle = (least + most) / 2
        unscaled = np.maximum(USUAL, np.abs(middle) / 2) - (most - least) / 2
        margin = np.maximum(0.22 * (most - least), np.where(has_scale, 0, unscaled))
        # A side without a rim gets as much room as the other.
        margin = np.maximum(margin, np.where(widths.all(axis=1), 0, widths.max(axis=1)).max(axis=0))
        near, far = reaching(3)
        low, high = _rounded(np.minimum(least - margin, near), np.maximum(most + margin, far))
    with np.errstate(all="ignore"):
        low, high = _short_of_poles(surface, points, low, high)
    return Frame(*_cropped(surface, low, high), points)


def _short_of_poles(
    surface: Surface, pits: Matrix, low: Vector, high: Vector
) -> tuple[Vector, Vector]:
    """Beyond the pole of a/x + bx, F comes back from −∞, which would dwarf the pit."""
    pit, edges, shares = pits[0], np.array([low, high]), np.linspace(0, 1, 400)
    for side, axis in np.ndindex(2, surface.size):
        way = np.tile(pit, (len(shares), 1))
        way[:, axis] += shares * (edges[side, axis] - pit[axis])
        values = surface.values(way)
        values = np.where(np.isfinite(values), values, values[0])
        top = int(values.argmax())
        is_beyond = (pits[:, axis] - way[top, axis]) * (2 * side - 1) > 0
        is_pit = (values[:top] >= values[0] - 1e-6 * abs(values[0])).all()
        if top > 8 and 0 < values.argmin() - top <= 2 and is_pit and not is_beyond.any():
            edges[side, axis] = way[top, axis]
    return (low, high) if (edges == [low, high]).all() else _rounded(edges[0], edges[1], 8)


def _grain(low: Vector, high: Vector, parts: float) -> Vector:
    """The power of ten that cuts each range into at least so many parts."""
    return np.asarray(10 ** np.floor(np.log10((high - low) / parts)))


def _tidy(numbers: Vector) -> Vector:
    """0.3 for 0.30000000000000004."""
    return np.array([notation.significant(number, 14) + 0.0 for number in numbers])


def _rounded(low: Vector, high: Vector, parts: float = 3) -> tuple[Vector, Vector]:
    """Outwards, to round numbers that a map can show."""
    high = np.maximum(high, low + 1e-8 * (np.abs(low) + 1))
    grain = _grain(low, high, parts)
    low, high = np.floor(low / grain + 0.01) * grain, np.ceil(high / grain - 0.01) * grain
    return _tidy(low), _tidy(high)


def _cropped(surface: Surface, low: Vector, high: Vector) -> tuple[Vector, Vector]:
    """Without most of where F is undefined. A strip of that stays, to show the edge."""
    points = (low + high) / 2 + scattered(512, surface.size) * (high - low) / 2
    defined = points[~np.isnan(surface.values(points))]
    if not 16 <= len(defined) < len(points):
        return low, high
    least, most = defined.min(axis=0), defined.max(axis=0)
    near, far = _rounded(least - 0.1 * (most - least), most + 0.1 * (most - least), 8)
    return np.maximum(low, near), np.minimum(high, far)


def _stays_above_pits(surface: Surface, frame: Frame, points: Matrix) -> NDArray[np.bool]:
    """On the straight way to the lowest pit. Where it does not, a pole or a slope would take the
    run elsewhere."""
    pit = frame.features[np.argmin(surface.values(frame.features))]
    way = surface.values(points + np.linspace(0, 1, 40)[:, None, None] * (pit - points))
    return np.asarray((way >= way[-1] - 1e-9 * np.abs(way[-1])).all(axis=0))


def start_in(surface: Surface, frame: Frame) -> Vector:
    """All ones if that will do; or else a point well up a slope, and off the steepest walls."""
    low, high = frame.low, frame.high
    size, grain = surface.size, _grain(low, high, 20)
    cloud = (low + high) / 2 + 0.42 * scattered(128, size) * (high - low)
    points = np.vstack([np.ones(size), np.round(cloud / grain) * grain])
    with np.errstate(all="ignore"):
        heights, *slopes = surface.at([surface.value, *surface.slopes], points)
        steepness = np.abs(np.transpose(slopes) * (high - low)).max(axis=1)
        usable = np.isfinite(heights + steepness) & ((low < points) & (points < high)).all(axis=1)
        if not usable.any():
            return _tidy(points[1])
        if (above := usable & _stays_above_pits(surface, frame, points)).sum() >= 8:
            usable = above
        floor, lower, upper = np.quantile(heights[usable], [0, 0.4, 0.75], method="nearest")
        upper = min(upper, floor + 10 * (lower - floor)) if lower > floor else upper
        sloping = usable & (steepness > 0.5 * (upper - floor))
    # Beside a pit there would be no path to see.
    sloping &= (np.abs(points[:, None] - frame.features) > 0.1 * (high - low)).any(2).all(1)
    if sloping[0] and lower <= heights[0] <= upper + 10 * (upper - floor):
        return np.ones(size)
    usable &= heights <= upper
    sloping &= usable
    return _tidy(points[np.where(sloping if sloping.any() else usable, heights, -np.inf).argmax()])
