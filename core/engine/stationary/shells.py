"""Where curvature cannot decide, F itself is compared with its values on shells around the point.

A shell spans the soft directions; along the firm ones its points slide to the floor. If its lowest
point is higher than the centre, it encloses a minimum, however flat or sharp. Shells widen until
the difference stands clear of rounding. If it never does, the floor is level.
"""

import math

from core.compiled import Vector, helper, kernel
from core.compiled.linalg import add_scaled, copy, dot, fill
from core.engine.stationary.polish import is_stationary
from core.engine.stationary.probe import (
    CLEAR,
    Probe,
    draw,
    finest,
    is_exact_fit,
    reach,
    rounding_at_trial,
    rounding_at_x,
)

# How the floor goes, away from the centre. TILTED is lower, but by a slope at the centre itself;
# ONE_SIDED is level one way, and rises the other.
UNCLEAR, HIGHER, LEVEL, ONE_SIDED, LOWER, TILTED, UNDEFINED = range(7)
WIDENING = 8.0
# What a shell shows within NEAR is about the point. A level floor is followed as far as FAR.
NEAR, FAR = 0.1, 1e7
# Points on a circle that may be a crease.
ROUND_CREASE = 24


@helper
def _height(probe: Probe, aim: Vector, radius: float, with_gradient: bool) -> float:
    """On the shell, towards `aim`, which is made a unit vector. NaN where F is not defined."""
    size = probe.size
    length = math.sqrt(dot(aim, aim, size))
    fill(probe.ray, 0.0, size)
    for k in range(size):
        if aim[k]:
            aim[k] /= length
            add_scaled(probe.ray, probe.ray, aim[k], probe.directions[k], size)
    to_floor = int(with_gradient or probe.firm_count > 0)
    return probe.sign * probe.rise(probe, probe.ray, radius, to_floor)


@helper
def _aim_anywhere(probe: Probe, aim: Vector) -> None:
    for k in range(probe.size):
        aim[k] = 0.0 if probe.firm[k] else draw(probe)


@helper
def _aim_at_start(probe: Probe, start: int) -> bool:
    """Both ways along each soft direction, and after those at random. False for a firm one."""
    if start >= 2 * probe.size:
        _aim_anywhere(probe, probe.aim)
        return True
    fill(probe.aim, 0.0, probe.size)
    probe.aim[start // 2] = 1.0 if start % 2 else -1.0
    return not probe.firm[start // 2]


@helper
def _descend(probe: Probe, radius: float) -> float:
    """Go down the shell from `aim`. It uses no gradient, so that it can follow a crease."""
    aim, turn, moved, size = probe.aim, probe.turn, probe.candidate, probe.size
    soft = size - probe.firm_count
    lowest, angle = _height(probe, aim, radius, False), 0.4
    for _ in range(300):
        before, steepest = lowest, 0.0
        for _ in range(1 if soft == 2 else 8):
            _aim_anywhere(probe, turn)
            add_scaled(turn, turn, -dot(turn, aim, size), aim, size)
            for side in (-angle, angle):
                add_scaled(moved, aim, side / math.sqrt(dot(turn, turn, size)), turn, size)
                height = _height(probe, moved, radius, False)
                steepest = max(steepest, abs(height - lowest))
                if height < lowest:
                    lowest = height
                    copy(aim, moved, size)
                    break
        # Nothing so close by could change its sign.
        is_settled = steepest <= 0.1 * abs(lowest)
        if (is_settled and lowest >= before - 0.01 * abs(before)) or probe.budget < 0:
            break
        angle *= 0.4 if lowest == before else 1.0
        if angle < 1e-16:
            break
    return lowest


@helper
def _round_crease(probe: Probe, radius: float, height: float) -> float:
    """Move `aim`, which is at `height`, to the lowest point on its great circle through `best_aim`.

    A descent can stick in a narrow crease. Where two have, that circle is the crease.
    """
    aim, turn, moved, size = probe.aim, probe.turn, probe.candidate, probe.size
    add_scaled(turn, aim, -dot(aim, probe.best_aim, size), probe.best_aim, size)
    length = math.sqrt(dot(turn, turn, size))
    for k in range(1, ROUND_CREASE if length > 1e-3 else 0):
        angle = 2 * math.pi * k / ROUND_CREASE
        for i in range(size):
            moved[i] = math.cos(angle) * probe.best_aim[i] + math.sin(angle) * turn[i] / length
        there = _height(probe, moved, radius, False)
        if there < height:
            height = there
            copy(aim, moved, size)
    return height


@helper
def _measure(probe: Probe, radius: float) -> float:
    """At `best_aim`: the height, its rounding, and the change that the slope there would give."""
    height = _height(probe, probe.best_aim, radius, True)
    probe.outward = radius * dot(probe.trial_gradient, probe.ray, probe.size)
    # One look can find no rounding by chance, but it does not lessen outwards.
    probe.noise = max(probe.noise, rounding_at_trial(probe, radius))
    probe.rounding = probe.residual + probe.noise
    return height


@kernel
def shell(probe: Probe, radius: float, low_enough: float) -> float:
    """Its lowest height, or any below `low_enough`. Infinite if the floor was lost."""
    size, soft = probe.size, probe.size - probe.firm_count
    lowest, probe.highest = math.inf, -math.inf
    for start in range(2 * size + (0 if soft == 1 else 8 if soft == 2 else 48)):
        if _aim_at_start(probe, start):
            height = _height(probe, probe.aim, radius, False)
            if math.isnan(height) or probe.residual == math.inf:
                has_slid = probe.firm_count and radius > 1e-6
                return height if math.isnan(height) and not has_slid else math.inf
            probe.highest = max(probe.highest, height)
            if height < lowest or lowest == math.inf:
                lowest = height
                copy(probe.best_aim, probe.aim, size)
    lowest = _measure(probe, radius)
    is_plain = lowest < low_enough - CLEAR * probe.rounding
    if soft == 1 or is_plain or probe.highest - lowest <= probe.rounding:
        return lowest
    for start in range(-1, min(2 * size, 2 * probe.firm_count + 8)):
        copy(probe.aim, probe.best_aim, size)
        if start < 0 or _aim_at_start(probe, start):
            height = _descend(probe, radius)
            if soft > 2:
                height = _round_crease(probe, radius, height)
            if height < lowest:
                lowest = height
                copy(probe.best_aim, probe.aim, size)
    lowest = _measure(probe, radius)
    return lowest if probe.rounding < math.inf else math.inf


@helper
def _soft_slope(probe: Probe) -> float:
    total = 0.0
    for k in range(probe.size):
        if not probe.firm[k]:
            total += abs(dot(probe.gradient, probe.directions[k], probe.size))
    return total


@helper
def _shrinking(probe: Probe, radius: float, height: float) -> float:
    """The share of a shell's height that is left at half its radius."""
    half = abs(probe.shell(probe, radius / 2, -math.inf))
    return max(half, probe.rounding) / abs(height)


@helper
def _rises_opposite(probe: Probe, radius: float) -> bool:
    """Whether the floor is higher across the shell from its lowest point."""
    soft = probe.size - probe.firm_count
    # Farther out, a bending floor no longer comes out opposite.
    if soft > 2 or radius > NEAR:
        return False
    for k in range(probe.size):
        probe.aim[k] = probe.best_aim[k] = -probe.best_aim[k]
    if soft == 2:
        _descend(probe, radius)
        copy(probe.best_aim, probe.aim, probe.size)
    return _measure(probe, radius) > 8 * CLEAR * probe.rounding


@helper
def _next_radius(probe: Probe, radius: float) -> float:
    """Wider; but it does not skip the run's own start, where a lone bump may be."""
    wider = WIDENING * radius
    for i in range(min(probe.size, 3)):
        back = abs(probe.start[i] - probe.x[i]) / probe.widths[i]
        wider = back if max(2 * radius, NEAR) < back < wider else wider
    return wider


@helper
def _is_higher(probe: Probe, height: float) -> bool:
    # Among three soft directions or more, the search can stick in a narrow crease.
    is_sure = probe.size - probe.firm_count <= 2 or height > 0.01 * probe.highest
    return height > CLEAR * probe.rounding and is_sure


@helper
def look_around(probe: Probe) -> int:
    """How the floor goes. Where it is higher or lower, `radius` is the shell that showed it.

    It leaves `highest` 1 if some point within NEAR was higher than the centre, and else 0.
    """
    stationary, slope, near = (
        is_stationary(probe),
        _soft_slope(probe),
        NEAR * reach(probe, probe.widths),
    )
    radius = max(2e-9 if stationary else 1e-12, 100 * finest(probe))
    # The lowest height so far; and the last of the level shells just within, and its rounding.
    floor = level_radius = level_rounding = height = 0.0
    found, is_split = UNCLEAR, False
    probe.noise = rounding_at_x(probe)
    while radius < (FAR if level_radius else near) and probe.budget > 0:
        height = probe.shell(probe, radius, floor)
        clear = CLEAR * probe.rounding
        is_blind = radius < 1e-6 and clear > 1e-6 * (
            abs(probe.value) + probe.fall + probe.variation
        )
        if not height < math.inf or is_blind:
            found = UNDEFINED if math.isnan(height) and radius < 1e-6 else UNCLEAR
            break
        is_split = is_split or (probe.highest > clear and radius < near)
        is_level = 1e-3 * floor - clear / 4 <= height - floor <= clear - 1e-3 * floor
        falls = height < floor and not is_level
        is_lower = falls and stationary and slope * radius <= -0.01 * height
        # Where terms cancel, or F jumps, it can show a shape that its own gradient denies.
        is_denied = abs(probe.outward) < 0.01 * abs(height)
        if (is_lower or _is_higher(probe, height)) and not is_denied:
            is_split = is_split or probe.highest > clear
            share = _shrinking(probe, radius, height) if is_lower or level_radius > 1e-7 else 0.5
            is_faint = share > 2e-5 and abs(height) * share <= CLEAR * probe.rounding
            if level_radius > 1e-7 and is_faint:
                # Too faint yet to tell its shape.
                radius *= 2
                continue
            # Had the shape been there all along, it would have been under the rounding within.
            within = abs(height) * share ** math.log2(radius / (level_radius or radius))
            if level_radius > 1e-7 and not (share > 2e-5 and within < 1e3 * CLEAR * level_rounding):
                break
            if 1e-3 < share < 0.8 or not is_lower:
                probe.radius, probe.slack = radius, probe.slack + 2 * abs(height) + clear
                found = LOWER if is_lower else HIGHER
                break
        if falls and (height < -0.01 * probe.allowance or radius > 1e-3):
            found = UNCLEAR if is_lower and is_denied else TILTED
            break
        if is_level and radius > 1e-3 and probe.highest > clear and _rises_opposite(probe, radius):
            found = ONE_SIDED
            break
        if level_radius > near and not is_level and not falls:
            break
        level_radius, level_rounding = radius if is_level else 0.0, clear / CLEAR
        floor, radius = min(floor, height), _next_radius(probe, radius)
    probe.highest = 1.0 if is_split else 0.0
    # Level for how far? Less will do where there was nothing to search, or nothing lower to find.
    enough = near * (1.0 if floor < -CLEAR * level_rounding else 0.03)
    # A floor that bends, as a sphere does, is soon lost.
    is_short = probe.size - probe.firm_count == 1 or (height == math.inf and probe.firm_count > 0)
    enough = enough if is_short else max(enough, 0.5 * near)
    if found == UNCLEAR and level_radius > (1e-7 if is_exact_fit(probe) else enough):
        found = LEVEL
    probe.slack -= 2 * floor
    return found
