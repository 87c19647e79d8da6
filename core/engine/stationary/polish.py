"""Newton's method on a leash: it settles an end on the stationary point beside it, if there is one.

The Hessian is split into conjugate directions, whose curvatures have the signs of its eigenvalues
(Sylvester's law). A curvature is believed only where the gradient on both sides bears it out.
"""

import math

from core.compiled import helper, kernel
from core.compiled.linalg import EPSILON, add_scaled, copy, dot, fill
from core.engine.stationary.probe import CLEAR, Probe, finest, invisible

# What is this small beside the terms that made it is rounding.
CANCELLED = 1e-12
# How far to each side a curvature is first tested.
SPAN = 1e-4


@helper
def _combine(probe: Probe, row: int, factor: float, other: int, first: int) -> None:
    """Add a multiple of one direction to another, and bring the Hessian between them up to date."""
    b, size = probe.hessian, probe.size
    add_scaled(probe.directions[row], probe.directions[row], factor, probe.directions[other], size)
    add_scaled(b[row], b[row], factor, b[other], size)
    for i in range(first, size):
        b[i, row] += factor * b[i, other]
    probe.magnitudes[row] += factor * factor * probe.magnitudes[other]


@helper
def _swap(probe: Probe, i: int, j: int) -> None:
    b, v, sizes = probe.hessian, probe.directions, probe.magnitudes
    sizes[i], sizes[j] = sizes[j], sizes[i]
    for k in range(probe.size):
        b[i, k], b[j, k] = b[j, k], b[i, k]
        v[i, k], v[j, k] = v[j, k], v[i, k]
    for k in range(probe.size):
        b[k, i], b[k, j] = b[k, j], b[k, i]


@helper
def _pivot(probe: Probe, first: int) -> int:
    """The most curved of the directions left, or −1 if none is curved."""
    b, sizes = probe.hessian, probe.magnitudes
    row, column, largest = -1, -1, 0.0
    for i in range(first, probe.size):
        for j in range(first, i + 1):
            entry = abs(b[i, j]) * (1.0 if i == j else 0.5)
            if entry > largest and entry > CANCELLED * math.sqrt(sizes[i]) * math.sqrt(sizes[j]):
                row, column, largest = i, j, entry
    if row != column:
        # As in xy: F curves along neither axis, but it does between them.
        _combine(probe, row, 1.0, column, first)
        sizes[row] += abs(b[row, row])
    return row


@helper
def _split_hessian(probe: Probe) -> None:
    b, v, size = probe.hessian, probe.directions, probe.size
    probe.objective.hessian(probe.objective, probe.x, b)
    probe.budget -= size
    for i in range(size):
        for j in range(size):
            entry = b[i, j] * probe.widths[i] * probe.widths[j]
            b[i, j] = entry if abs(entry) < 1e300 else 0.0
            v[i, j] = probe.widths[i] if i == j else 0.0
        probe.magnitudes[i] = abs(b[i, i])
    fill(probe.curvatures, 0.0, size)
    for k in range(size):
        pivot = _pivot(probe, k)
        if pivot < 0:
            break
        _swap(probe, k, pivot)
        probe.curvatures[k] = b[k, k]
        for i in range(k + 1, size):
            if b[i, k]:
                _combine(probe, i, -b[i, k] / b[k, k], k, k)


@helper
def _is_within_leash(probe: Probe, change: float) -> bool:
    is_tiny = True
    for i in range(probe.size):
        gap = abs(probe.trial[i] - probe.end[i])
        if not gap <= probe.leash[i]:
            return False
        is_tiny = (
            is_tiny
            and gap <= 1e-7 * min(probe.widths[i], abs(probe.end[i])) + 1e-12 * probe.widths[i]
        )
    return is_tiny or abs(probe.value + change - probe.end_value) <= probe.allowance


@helper
def _step(probe: Probe, k: int) -> float:
    """Newton's step along one direction, if it lessens the slope. Returns the length taken."""
    v, size = probe.directions[k], probe.size
    slope = dot(probe.gradient, v, size)
    length = -slope / probe.curvatures[k]
    if not 1e-3 * finest(probe) < abs(length) < 1:
        return 0.0
    # Where a straight step climbs the side of a bending valley, it is tried again on the floor.
    for attempt in range(2 if k else 1):
        probe.firm_count = k * attempt
        for j in range(size):
            probe.firm[j] = j < probe.firm_count
        change = probe.rise(probe, v, length, 1)
        is_flatter = abs(dot(probe.trial_gradient, v, size)) <= 0.75 * abs(slope)
        if is_flatter and _is_within_leash(probe, change):
            copy(probe.x, probe.trial, size)
            probe.value = probe.objective.evaluate(probe.objective, probe.x, probe.gradient, 1)
            return math.fabs(length)
        if is_flatter:
            break
    return 0.0


@helper
def _firm_span(probe: Probe, k: int, least: float) -> float:
    """A span over which the slope along a direction is linear, through zero near x; or else 0."""
    v, curvature, span = probe.directions[k], probe.curvatures[k], SPAN
    slope = dot(probe.gradient, v, probe.size)
    # A bending valley's straight tangent can pass for a weak parabola over one span, but not two.
    sides = 3 if abs(curvature) < 1e-5 * abs(probe.curvatures[0]) else 2
    unseen = invisible(probe) + CLEAR * EPSILON * abs(probe.value)
    while span > least and curvature != 0 and abs(slope) <= 0.01 * span * abs(curvature):
        holds = True
        for side in range(0 if probe.objective.is_quadratic else sides):
            length = span if side == 0 else -span if side == 1 else span / 3
            change = probe.rise(probe, v, length, 1)
            ratio = (dot(probe.trial_gradient, v, probe.size) - slope) / (length * curvature)
            # A jump in F leaves no mark on the gradient.
            holds = abs(ratio - 1) < 0.25 and abs(change) <= abs(curvature) * span * span + unseen
            if not holds:
                break
        if holds:
            return span
        span /= 100
    return 0.0


@helper
def _find_firm(probe: Probe, least: float) -> None:
    probe.firm_count, probe.radius, probe.slack, count = 0, SPAN / 8, 0.0, 0
    doubt = 0.0
    for k in range(probe.size):
        slope = dot(probe.gradient, probe.directions[k], probe.size)
        span = _firm_span(probe, k, least) if abs(probe.curvatures[k]) > doubt else 0.0
        # A little way up the side of a bending valley, F seems to curve along it.
        doubt += 0.0 if probe.objective.is_quadratic else 1e3 * abs(slope)
        probe.firm[k] = span > 0
        if span:
            count += 1
            probe.radius = min(probe.radius, span / 8)
            probe.slack += abs(probe.curvatures[k]) * (1e-5 * span) ** 2
            probe.slack += abs(slope * slope / probe.curvatures[k])
    probe.firm_count = count


@helper
def _steps_left(probe: Probe) -> float:
    longest = 0.0
    for k in range(probe.size):
        step = abs(dot(probe.gradient, probe.directions[k], probe.size) / probe.curvatures[k])
        longest = longest if step < longest else step
    return longest


@kernel
def polish(probe: Probe) -> None:
    """Move x, and find which directions are firm there."""
    shortest, previous, idle = math.inf, math.inf, 0
    for _ in range(150):
        _split_hessian(probe)
        moved = 0.0
        for k in range(probe.size):
            moved = max(moved, _step(probe, k))
        # Towards a flat point the steps shrink slowly, and out along a plateau not at all.
        idle = 0 if moved < 0.98 * shortest else idle + 1
        is_over = moved < 1e-12 or idle == 3 or probe.budget < 0
        if is_over or (moved < 0.2 * previous and _steps_left(probe) < 0.01 * SPAN):
            _find_firm(probe, 1e-13)
            if probe.firm_count == probe.size:
                return
        if is_over:
            break
        shortest, previous = min(shortest, moved), moved
    # Close beside a crease or a tip, F can pass for a parabola over a short enough span.
    _find_firm(probe, 1e-7)


@helper
def is_stationary(probe: Probe) -> bool:
    """Whether, along each soft direction, Newton's step is tiny or the slope is rounding."""
    for k in range(probe.size):
        slope = abs(dot(probe.gradient, probe.directions[k], probe.size))
        curvature, share = abs(probe.curvatures[k]), 100 * finest(probe)
        is_rounding = slope <= (share if curvature else share + CANCELLED) * probe.magnitudes[k]
        is_tiny = slope <= 1e-7 * curvature and slope * slope <= curvature * probe.allowance
        if not (probe.firm[k] or is_rounding or is_tiny):
            return False
    return True


@helper
def is_tilted_trough(probe: Probe) -> bool:
    """Of a quadratic, whose slope along a straight direction is the same everywhere. Far down a
    trough rounding hides it, so it is read in the middle of the range."""
    gradient = probe.trial_gradient
    probe.objective.evaluate(probe.objective, probe.centre, gradient, 1)
    for k in range(probe.size):
        slope = terms = 0.0
        for i in range(0 if probe.curvatures[k] else probe.size):
            slope += gradient[i] * probe.directions[k, i]
            terms += abs(gradient[i]) * probe.widths[i]
        if abs(slope) > 1e-9 * terms + CANCELLED * probe.magnitudes[k]:
            return True
    return False
