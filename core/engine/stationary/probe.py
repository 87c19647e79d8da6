"""What the classifier's parts share: an end, the point beside it, and a way to look around.

Every length here is a share of the parameters' ranges, so units drop out.
"""

import math
from collections.abc import Callable

from core.compiled import Indices, Matrix, Struct, Vector, helper, kernel
from core.compiled.linalg import EPSILON, add_scaled, copy, dot
from core.compiled.random_numbers import uniform
from core.problems.objective import Objective

# The verdicts, and then three reasons for giving none.
UNKNOWN, MINIMUM, SADDLE, MAXIMUM, VALLEY, PLATEAU, SLOPE, EDGE, POLE = range(9)

# A difference in F counts once it is this many times its rounding.
CLEAR = 32.0


class Probe(Struct):
    objective: Objective
    size: int
    # From the problem's Scales.
    centre: Vector
    usual_widths: Vector
    typical_slopes: Vector
    variation: float
    depth: float

    # The run's start and end, and the ranges as they suit it. A point is the end's own if it is
    # within the leash, and its F within the allowance.
    start: Vector
    widths: Vector
    end: Vector
    end_value: float
    leash: Vector
    allowance: float
    # How much F changed over the run, whether it fell, and whether a tolerance stopped it.
    fall: float
    descended: int
    by_tolerance: int
    # The point being judged. Once it is: how far off the true one may be, in x and in F.
    x: Vector
    value: float
    gradient: Vector
    radius: float
    slack: float

    # Conjugate directions, a row each; their curvatures; and the size of the terms that made those.
    hessian: Matrix
    directions: Matrix
    curvatures: Vector
    magnitudes: Vector
    # A direction is firm where F is a parabola along it, with x at the vertex. The rest are soft.
    firm: Indices
    firm_count: int

    # The last point looked at, and how far its F may be from the floor; infinite if that was lost.
    trial: Vector
    trial_gradient: Vector
    residual: float
    ray: Vector
    slides: Vector
    # Evaluations left, and random numbers drawn, for this end.
    budget: int
    draws: int

    # For a shell: 1 to look for its lowest point or −1 for its highest; coefficients of the soft
    # directions; and what was found.
    sign: float
    aim: Vector
    turn: Vector
    candidate: Vector
    best_aim: Vector
    highest: float
    rounding: float
    noise: float
    outward: float

    # Kernels, which would take long to compile into every place that calls them.
    rise: Callable[[Struct, Vector, float, int], float]
    polish: Callable[[Struct], None]
    shell: Callable[[Struct, float, float], float]
    levels_off: Callable[[Struct, int], int]


@kernel
def rise(probe: Probe, ray: Vector, length: float, to_floor: int) -> float:
    """F at x + length · ray, less F at x.

    With `to_floor` the point first slides along the firm directions to where F is level along
    them, which follows a valley round its bends; and its gradient is kept.
    """
    problem, size, trial = probe.objective, probe.size, probe.trial
    add_scaled(trial, probe.x, length, ray, size)
    change, before, factor, probe.residual = math.nan, math.inf, 1.0, 0.0
    way = 0.0
    for count in range(40):
        probe.budget -= 1
        change = problem.evaluate(problem, trial, probe.trial_gradient, to_floor) - probe.value
        if not (to_floor and probe.firm_count):
            break
        left = longest = again = 0.0
        for k in range(size):
            if probe.firm[k]:
                slide = -dot(probe.trial_gradient, probe.directions[k], size) / probe.curvatures[k]
                left += abs(probe.curvatures[k]) * slide * slide
                again += abs(probe.curvatures[k]) * slide * probe.slides[k]
                probe.slides[k], longest = slide, max(longest, abs(slide))
        is_close = left <= 1e-4 * abs(change) and longest < 0.01 * abs(length)
        probe.residual = left if is_close or longest < 1e4 * finest(probe) else math.inf
        # Where a valley turns this sharply, sliding may end on its wall or on another stretch.
        if way > 0.5 * abs(length) + 1e-6:
            probe.residual = math.inf
        if is_close or not left > 0 or (count > 2 and not left < 0.8 * before):
            break
        # The curvatures are those at x. How much of the last slide is left corrects them here.
        factor /= max(1 - again / before, 0.2) if count else 1.0
        before = left
        for k in range(size):
            if probe.firm[k]:
                add_scaled(trial, trial, factor * probe.slides[k], probe.directions[k], size)
        way = 0.0
        for i in range(size):
            way = max(way, abs(trial[i] - probe.x[i] - length * ray[i]) / probe.widths[i])
    return change


@helper
def finest(probe: Probe) -> float:
    """The shortest length that doubles can hold at x."""
    most = 1.0
    for i in range(probe.size):
        most = max(most, abs(probe.x[i]) / probe.widths[i])
    return EPSILON * most


@helper
def reach(probe: Probe, widths: Vector) -> float:
    """A whole range, or as far as x lies from the middle."""
    most = 1.0
    for i in range(probe.size):
        most = max(most, abs(probe.x[i] - probe.centre[i]) / widths[i])
    return most


@helper
def invisible(probe: Probe) -> float:
    """A change in F that no plot of the run or of the surface would show."""
    stake = min(probe.variation, max(probe.fall, 10 * probe.depth))
    # The errors of a close fit are read on a logarithmic scale.
    return min(1e-7 * stake, 1e-3 * probe.value if probe.objective.residual_scale else math.inf)


@helper
def draw(probe: Probe) -> float:
    """Uniform on [−1, 1), and the same for every end."""
    probe.draws += 1
    return 2 * uniform(0, probe.draws) - 1


@helper
def rounding_at_trial(probe: Probe, length: float) -> float:
    """How much F changes there when only the last digits of the point do."""
    problem, point = probe.objective, probe.candidate
    copy(point, probe.trial, probe.size)
    value = problem.evaluate(problem, point, point, 0)
    most = 2 * EPSILON * abs(value)
    for _ in range(4):
        for i in range(probe.size):
            extent = abs(probe.trial[i]) + (length * probe.widths[i] if probe.trial[i] else 0.0)
            point[i] = probe.trial[i] + 4 * EPSILON * extent * draw(probe)
        change = abs(problem.evaluate(problem, point, point, 0) - value)
        most = change if change > most else most
    return most


@helper
def rounding_at_x(probe: Probe) -> float:
    copy(probe.trial, probe.x, probe.size)
    return max(rounding_at_trial(probe, 0.0), rounding_at_trial(probe, 0.0))


@helper
def along_axis(probe: Probe, axis: int, sign: float) -> None:
    for i in range(probe.size):
        probe.ray[i] = sign * probe.widths[i] if i == axis else 0.0


@helper
def aim_uphill(probe: Probe) -> float:
    """Make `ray` the steepest way up. Returns the slope along it."""
    steepest = slope = 0.0
    for i in range(probe.size):
        steepest = max(steepest, abs(probe.gradient[i]) * probe.widths[i])
    for i in range(probe.size):
        share = probe.gradient[i] * probe.widths[i] / steepest
        share = (1.0 if probe.gradient[i] > 0 else -1.0) if math.isnan(share) else share
        probe.ray[i] = share * probe.widths[i]
        slope += probe.gradient[i] * probe.ray[i]
    return slope


@helper
def is_exact_fit(probe: Probe) -> bool:
    """A sum of squares that has reached zero has nowhere lower to go."""
    is_zero = abs(probe.value) <= 1e-24 * probe.variation
    return probe.objective.residual_scale > 0 and probe.firm_count > 0 and is_zero
