"""Ends where F never turns: plateaus, poles, and the edge of where F is defined."""

import math

from core.compiled import helper, kernel
from core.compiled.linalg import EPSILON, add_scaled, copy, dot
from core.engine.stationary.probe import (
    CLEAR,
    Probe,
    aim_uphill,
    along_axis,
    finest,
    invisible,
    reach,
    rounding_at_trial,
    rounding_at_x,
)

# Along a ray, F: goes on changing; is level all along, both ways; is level ahead, with a wall
# behind; or dies away to a limit.
CHANGES, CONSTANT, WALLED, DIES_AWAY = range(4)
# A change is negligible at this share of F's usual change along the same ray.
NEGLIGIBLE = 0.01


@helper
def _crossing(probe: Probe, beyond: float, change: float, to_floor: int) -> float:
    """How far along the ray F has changed by this much."""
    within = 0.0
    for _ in range(30):
        middle = (within + beyond) / 2
        if abs(probe.rise(probe, probe.ray, middle, to_floor)) < change:
            within = middle
        else:
            beyond = middle
    return beyond


@helper
def _feature_behind(probe: Probe, least: float, to_floor: int) -> tuple[float, float]:
    """A place on the ray's line where F has changed by at least this, and by how much; or 0, 0."""
    towards = back = across = 0.0
    for i in range(probe.size):
        share = probe.ray[i] / probe.usual_widths[i] ** 2
        towards += (probe.centre[i] - probe.x[i]) * share
        back += (probe.start[i] - probe.x[i]) * share
        across += probe.ray[i] * share
    # Past the middle of the range and past the start, where the features are; then farther back.
    for k in range(17):
        length = (
            towards / across + (k - 3.5) / 8
            if k < 8
            else -reach(probe, probe.usual_widths) * 2.0 ** (k - 14.0)
        )
        length = back / across if k == 8 else length
        change = abs(probe.rise(probe, probe.ray, length, to_floor))
        if change > least and change + probe.residual < math.inf:
            return length, change
    return 0.0, 0.0


@helper
def _is_exponential(probe: Probe, length: float, least: float, most: float, to_floor: int) -> bool:
    """An exponential takes equal distances for equal factors; a wall, ever longer ones."""
    first = _crossing(probe, length, least * (most / least) ** 0.1, to_floor)
    second = _crossing(probe, length, least * (most / least) ** 0.45, to_floor)
    third = _crossing(probe, length, least * (most / least) ** 0.8, to_floor)
    # Along a floor, a jump is only where the floor was lost.
    is_jump = to_floor and abs(third - first) < 1e-4 * abs(length)
    return abs(third - second) <= 4 * abs(second - first) and not is_jump


@kernel
def levels_off(probe: Probe, to_floor: int) -> int:
    """How F goes far out along `ray`."""
    usual = longest = 0.0
    for i in range(probe.size):
        longest = max(longest, abs(probe.ray[i]) / probe.usual_widths[i])
    for i in range(probe.size):
        probe.ray[i] /= longest
        usual += abs(probe.ray[i]) * probe.typical_slopes[i] / 4
    rounding = CLEAR * EPSILON * abs(probe.value) + probe.slack + 1e-300
    most = NEGLIGIBLE * min(usual, probe.variation) + rounding
    length = reach(probe, probe.usual_widths) / 32
    # A tail bends away from its tangent, towards the level; the side of a bowl outruns it.
    slope = abs(dot(probe.gradient, probe.ray, probe.size))
    unseen = rounding + min(invisible(probe), 1e-4 * usual)
    change = gain = largest = 0.0
    for k in range(5):
        earlier, earlier_gain = change, gain
        change = probe.rise(probe, probe.ray, length, to_floor)
        gain, largest = abs(change - earlier), max(largest, abs(change))
        if probe.residual == math.inf or not abs(change) <= min(most, 2 * slope * length + unseen):
            return CHANGES
        if k == 4 and gain > 0.6 * earlier_gain + rounding:
            return CHANGES
        length *= 4
    if largest < 1e-9 * (probe.variation + probe.fall):
        noise = rounding_at_trial(probe, 0.0)
        cancels = largest > rounding and not probe.objective.residual_scale
        rounding += CLEAR * (max(noise, rounding_at_x(probe)) if cancels else noise)
    # It has levelled off if what is left ahead is negligible beside what lies behind.
    is_level = largest <= rounding
    least = 1e8 * rounding + 1e-9 * min(usual, probe.fall) if is_level else largest / NEGLIGIBLE
    seen = length / 4
    length, change = _feature_behind(probe, least, to_floor)
    if not change:
        return CONSTANT if is_level else CHANGES
    # The middle of a flat bowl is level too, if one looks less far ahead than behind.
    if abs(length) > seen and not abs(probe.rise(probe, probe.ray, abs(length), to_floor)) < least:
        return CHANGES
    least = max(rounding, 1e-14 * change)
    if is_level and not _is_exponential(probe, length, least, change, to_floor):
        return WALLED
    probe.slack = unseen + 2 * largest
    return DIES_AWAY


@helper
def far_out(probe: Probe) -> int:
    """DIES_AWAY if F does so along some ray; or else the most telling of the others."""
    size, found = probe.size, CHANGES
    # Outwards along each axis, straight out from the middle, and both ways along what is soft.
    for k in range(3 * size + 1):
        if k < size:
            along_axis(probe, k, 1.0 if probe.x[k] > probe.centre[k] else -1.0)
        elif k == size:
            add_scaled(probe.ray, probe.x, -1.0, probe.centre, size)
        elif (probe.firm[(k - size - 1) // 2] and probe.firm_count < size) or probe.budget < 0:
            continue
        else:
            copy(probe.ray, probe.directions[(k - size - 1) // 2], size)
            for i in range(size if (k - size) % 2 else 0):
                probe.ray[i] = -probe.ray[i]
        outcome = probe.levels_off(probe, int(k > size and probe.firm_count < size))
        if outcome == DIES_AWAY:
            return outcome
        found = max(found, outcome)
    return found


@helper
def is_pole(probe: Probe) -> bool:
    """Going uphill from a pole, F gains as much in a short stretch as in one 100 times longer."""
    slope = aim_uphill(probe)
    length = max(1e-11, 100 * finest(probe))
    near = probe.rise(probe, probe.ray, length, 0)
    if not (near > 1e-3 * probe.fall and probe.descended) or slope * length < near:
        return False
    middle = probe.rise(probe, probe.ray, 100 * length, 0)
    far = probe.rise(probe, probe.ray, 1e4 * length, 0)
    return far - middle <= 1.1 * (middle - near) + CLEAR * EPSILON * near


@helper
def is_edge(probe: Probe) -> bool:
    for k in range(2 * probe.size):
        along_axis(probe, k // 2, 1.0 if k % 2 else -1.0)
        if math.isnan(probe.rise(probe, probe.ray, max(1e-8, 100 * finest(probe)), 0)):
            return True
    return False
