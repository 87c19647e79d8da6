"""The lowest point of a quadratic in a ball (Moré and Sorensen, 1983; Nocedal and Wright, 4.3):

    minimise  gᵀp + ½ pᵀAp  over  ‖p‖ ≤ Δ

It solves (A + λI) p = −g for a λ ≥ 0 that leaves A + λI positive semidefinite, with ‖p‖ = Δ unless
λ = 0. Newton's method on 1/‖p‖ = 1/Δ finds λ, within bounds that close in on it.

In the hard case g has no part along the direction z in which A curves down most, as on the ridge
that leads to a saddle. Then no such λ makes p long enough, and p goes the rest of the way along z.
"""

import math

from core.compiled import Matrix, Struct, Vector, helper
from core.compiled.linalg import (
    EPSILON,
    add_scaled,
    copy,
    dot,
    solve_damped,
    solve_lower,
    solve_upper,
)
from core.compiled.random_numbers import uniform
from core.methods.common.run_state import RunState

# The share of the model's greatest fall that may be missed.
TOLERANCE = 1e-9
MOST_FACTORINGS = 100


class BallModel(Struct):
    hessian: Matrix
    radius: float
    # The best p so far, with its λ and length, how far the model falls there, and whether it
    # has a part along z.
    change: Vector
    shift: float
    length: float
    predicted: float
    is_hard: int
    # L, where LLᵀ = A + λI.
    factor: Matrix
    p: Vector
    z: Vector
    scratch: Vector


@helper
def _norm(v: Vector, size: int) -> float:
    return math.sqrt(dot(v, v, size))


@helper
def _offer(run: RunState, model: BallModel, shift: float, is_hard: int) -> None:
    """Keep p, cut to the radius, if the model is lower there than at any step so far."""
    p, size = model.p, run.size
    length = _norm(p, size)
    share = model.radius / length if length > model.radius else 1.0
    bend = 0.0
    for i in range(size):
        bend += p[i] * dot(model.hessian[i], p, size)
    fall = -share * (dot(run.gradient, p, size) + share * bend / 2)
    # Of two that rounding cannot tell apart, the later is the more exact.
    if math.inf > fall > (1 - TOLERANCE) * model.predicted:
        model.predicted, model.shift, model.is_hard = fall, shift, is_hard
        model.length = share * length
        for i in range(size):
            model.change[i] = share * p[i]


@helper
def _lowest_curvature(model: BallModel, size: int) -> tuple[float, float]:
    """Turn z towards A's lowest eigenvector, by inverse iteration. Gives zᵀAz and its rounding."""
    z = model.z
    for _ in range(3):
        for half in range(2):
            if half:
                solve_upper(model.factor, z, size)
            else:
                solve_lower(model.factor, z, size)
            length = _norm(z, size)
            for i in range(size):
                z[i] /= length
    curvature = terms = 0.0
    for i in range(size):
        for j in range(size):
            term = z[i] * model.hessian[i, j] * z[j]
            curvature, terms = curvature + term, terms + abs(term)
    return curvature, 8 * size * EPSILON * terms


@helper
def _bounds(run: RunState, model: BallModel) -> tuple[float, float]:
    """On λ, from Gershgorin's discs."""
    steep = run.gradient_norm / model.radius
    low = reach = 0.0
    for i in range(run.size):
        row = 0.0
        for j in range(run.size):
            row += abs(model.hessian[i, j])
        low, reach = max(low, -model.hessian[i, i]), max(reach, row)
    return max(low, steep - reach), 1.01 * (steep + reach)


@helper
def ball_minimum(run: RunState, model: BallModel) -> None:
    p, z, size, radius = model.p, model.z, run.size, model.radius
    low, high = _bounds(run, model)
    shift, model.predicted = low, 0.0
    for i in range(size):
        z[i] = uniform(0, i) + 0.5
    for _ in range(MOST_FACTORINGS):
        following = math.nan
        if solve_damped(model.hessian, shift, run.gradient, p, model.factor, size):
            for i in range(size):
                p[i] = -p[i]
            _offer(run, model, shift, 0)
            length, descent = _norm(p, size), -dot(run.gradient, p, size)
            # No point in the ball is lower than half of this.
            enough = (1 - TOLERANCE) * (descent + shift * radius * radius) / 2
            is_inside = length < radius
            if model.predicted >= enough and length < (1 + TOLERANCE) * radius:
                return
            copy(model.scratch, p, size)
            solve_lower(model.factor, model.scratch, size)
            following = shift + (length / _norm(model.scratch, size)) ** 2 * (length / radius - 1)
            if is_inside:
                high = shift
                curvature, rounding = _lowest_curvature(model, size)
                # Along a level valley's floor there is nothing to gain.
                if curvature < -rounding:
                    low, along = max(low, -curvature), dot(p, z, size)
                    left = (radius - length) * (radius + length)
                    way = left / (along + math.copysign(math.sqrt(along * along + left), along))
                    add_scaled(p, p, way, z, size)
                    _offer(run, model, shift, int(not following > low))
                    if model.predicted >= enough and not following > low:
                        return
                if not following > low:
                    following = low + 0.01 * (high - low)
            else:
                low = shift
        else:
            low = shift
        if run.objective.halted or high - low <= 4 * EPSILON * high:
            return
        is_within = low < following < high
        shift = following if is_within else max(math.sqrt(low) * math.sqrt(high), 0.001 * high)
