"""The one classifier: what kind of place a run ended at, or nothing where that cannot be told."""

import math

from core.compiled import Indices, Matrix, Struct, Vector, helper, kernel
from core.compiled.linalg import EPSILON, copy
from core.engine.stationary import asymptotes, shells
from core.engine.stationary.polish import is_stationary, is_tilted_trough
from core.engine.stationary.probe import (
    CLEAR,
    EDGE,
    MAXIMUM,
    MINIMUM,
    PLATEAU,
    POLE,
    SADDLE,
    SLOPE,
    UNKNOWN,
    VALLEY,
    Probe,
    aim_uphill,
    finest,
    invisible,
    is_exact_fit,
    reach,
    rounding_at_x,
)
from core.methods.common.run_state import COLLAPSED, DIVERGED, GOAL, GRADIENT, STALLED, UNBOUNDED

# The leash: these shares of a parameter's range, and of the way that the run moved it.
OF_RANGE, OF_TRAVEL = 0.02, 0.1
# A slope is gentle at this share of the usual one.
GENTLE = 0.01


class Verdicts(Struct):
    """A row for each end. `points` and `values` come in as the ends', and leave polished."""

    starts: Matrix
    start_values: Vector
    stops: Indices
    points: Matrix
    values: Vector
    kinds: Indices
    # How far off each coordinate, and F, may be.
    margins: Matrix
    slacks: Vector


@helper
def _is_level(probe: Probe, share: float) -> bool:
    """Whether every slope is under this share of the usual one.

    A steep wall elsewhere makes any slope seem gentle, so the run's own fall has a say too.
    """
    own = share * probe.fall + (1e3 if probe.by_tolerance else 1e-4 * share) * abs(probe.value)
    for i in range(probe.size):
        gentle = min(share * probe.typical_slopes[i], own / probe.widths[i])
        if not abs(probe.gradient[i]) <= gentle + 1e-150:
            return False
    return True


@helper
def _is_on_a_ramp(probe: Probe) -> bool:
    """Whether F goes as its gradient says, both ways, for far more than the allowance."""
    slope = aim_uphill(probe)
    length = max(30 * probe.allowance / slope, 1e-6, 1e4 * finest(probe))
    for side in (-length, length):
        if not abs(probe.rise(probe, probe.ray, side, 0) / (side * slope) - 1) < 0.1:
            return False
    return length < OF_RANGE


@helper
def _by_shells(probe: Probe, rises: bool, falls: bool, far: int) -> int:
    """`rises` and `falls` tell of the firm directions."""
    soft = probe.size - probe.firm_count
    probe.sign = -1.0 if falls else 1.0
    for _ in range(2):
        floor = shells.look_around(probe)
        if floor != shells.LOWER or rises or falls or probe.highest or probe.sign < 0:
            break
        # Nothing higher was met; that needs a search of its own.
        probe.sign = -1.0
    if floor == shells.HIGHER and (soft <= 3 or _is_level(probe, GENTLE)):
        return MINIMUM if probe.sign > 0 else MAXIMUM
    if floor == shells.ONE_SIDED and probe.sign > 0:
        # It may be a tail that bends, unless a wall was seen where it ends.
        return VALLEY if far == asymptotes.WALLED or is_exact_fit(probe) else UNKNOWN
    if floor == shells.LEVEL and probe.sign > 0:
        is_all_level = probe.highest == 0
        if is_all_level and far == asymptotes.CONSTANT and not rises:
            return PLATEAU
        # Far out, a floor that still sinks towards its limit is lost in rounding.
        distance = min(reach(probe, probe.usual_widths), reach(probe, probe.widths))
        is_coarse = abs(probe.value) > 1e-20 * (probe.fall + probe.variation)
        if rises and far == asymptotes.CHANGES and distance > 30 and is_coarse:
            return UNKNOWN
        # Among many soft directions, a narrow way down could have been missed.
        return VALLEY if soft <= 2 or is_all_level or is_exact_fit(probe) else UNKNOWN
    if floor == shells.LOWER:
        return SADDLE
    return EDGE if floor == shells.UNDEFINED else SLOPE if floor == shells.TILTED else UNKNOWN


@helper
def _verdict(probe: Probe, calm: float) -> int:
    """`calm` is how gentle the slopes of a plateau must be."""
    is_quadratic = probe.objective.is_quadratic
    if not (is_quadratic or _is_level(probe, GENTLE)):
        for i in range(probe.size):
            # It ran away, to where doubles are too coarse for any slope.
            if abs(probe.end[i] - probe.start[i]) > 1e9 * probe.widths[i]:
                return UNKNOWN
        if asymptotes.is_pole(probe):
            return POLE
        if asymptotes.is_edge(probe):
            return EDGE
    # Most runs that were cut short end so, and a search all round would take long to say the same.
    if calm < GENTLE and not _is_level(probe, calm) and _is_on_a_ramp(probe):
        return SLOPE
    probe.polish(probe)
    rises = falls = False
    weakest = math.inf
    for k in range(probe.size):
        if probe.firm[k]:
            rises, falls = rises or probe.curvatures[k] > 0, falls or probe.curvatures[k] < 0
            weakest = min(weakest, abs(probe.curvatures[k]))
    is_firm, far = probe.firm_count == probe.size, asymptotes.CHANGES
    # A ripple too faint to see may be part of a plateau.
    is_ripple = weakest < 100 * invisible(probe)
    is_plain = is_quadratic or is_exact_fit(probe) or (is_firm and not is_ripple)
    if not is_plain and _is_level(probe, calm):
        far = asymptotes.far_out(probe)
        if far == asymptotes.DIES_AWAY:
            return PLATEAU
    if not (is_firm or is_quadratic or (rises and falls)):
        kind = _by_shells(probe, rises, falls, far)
        # The slope across a crease is no sign that its floor has not levelled off.
        is_creased = kind == VALLEY and not (is_plain or _is_level(probe, calm))
        return PLATEAU if is_creased and asymptotes.far_out(probe) == asymptotes.DIES_AWAY else kind
    if not is_stationary(probe) or (is_quadratic and not is_firm and is_tilted_trough(probe)):
        return SLOPE
    if rises and falls:
        return SADDLE
    if is_firm:
        return MINIMUM if rises else MAXIMUM
    return UNKNOWN if falls else VALLEY


@helper
def _take_up(probe: Probe, start: Vector, end: Vector) -> None:
    for i in range(probe.size):
        probe.start[i], probe.end[i], probe.x[i] = start[i], end[i], end[i]
        # A start far outside the usual range, or a run that is a speck within it, shows the units
        # better than that range does.
        travel = abs(end[i] - start[i])
        width = max(probe.usual_widths[i], abs(start[i] - probe.centre[i]))
        own = min(100 * max(abs(start[i]), abs(end[i])), 1000 * travel)
        is_speck = own < width and travel > 1e-9 * (width + abs(end[i]))
        least = 0.1 if probe.objective.is_differenced else 1e-6
        probe.widths[i] = max(own, least * width) if is_speck else width
        probe.leash[i] = OF_RANGE * probe.widths[i] + OF_TRAVEL * travel


@helper
def _rounding(probe: Probe) -> float:
    """Of F at x. It may be far above F's own last digit, where large terms cancel."""
    least = EPSILON * abs(probe.value)
    if probe.objective.is_quadratic:
        terms = abs(probe.curvatures[0]) * probe.size * (finest(probe) / EPSILON) ** 2
        return float(least + EPSILON * terms)
    return least if probe.objective.residual_scale else rounding_at_x(probe)


@kernel
def judge(probe: Probe, ends: Verdicts, count: int, budget: int) -> None:
    problem, size = probe.objective, probe.size
    for row in range(count):
        end, stop = ends.points[row], ends.stops[row]
        _take_up(probe, ends.starts[row], end)
        probe.value = probe.end_value = problem.evaluate(problem, end, probe.gradient, 1)
        if (stop == DIVERGED) | (stop == UNBOUNDED) or problem.halted:
            continue
        # A run stopped by a tolerance was still on its way. Any other must have arrived.
        probe.by_tolerance = (stop == GRADIENT) | (stop == GOAL)
        probe.descended = probe.value < ends.start_values[row]
        is_stalled = (stop == STALLED) | (stop == COLLAPSED)
        share = 0.005 if probe.by_tolerance else 1e-6 if is_stalled else 1e-10
        probe.fall = abs(ends.start_values[row] - probe.value)
        probe.allowance = share * probe.fall + CLEAR * EPSILON * abs(probe.value)
        probe.budget, probe.draws, probe.firm_count = budget, 0, 0
        kind = _verdict(probe, GENTLE if share >= 1e-6 else 1e-6)
        # The error of a difference passes for a faint slope.
        is_doubtful = kind == SLOPE and problem.is_differenced and probe.by_tolerance
        ends.kinds[row] = UNKNOWN if probe.budget < 0 or is_doubtful else kind
        if MINIMUM <= ends.kinds[row] <= PLATEAU:
            copy(end, probe.x, size)
            ends.values[row] = probe.value
            for i in range(size):
                ends.margins[row, i] = probe.radius * probe.widths[i]
            ends.slacks[row] = probe.slack + CLEAR * _rounding(probe)
