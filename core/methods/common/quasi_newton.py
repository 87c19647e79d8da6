"""What BFGS and L-BFGS share. Both go along p = −H g, where H learns the inverse Hessian from each
step s and the change y that it made in the gradient. They differ in how they keep H.
"""

import math

from core.compiled import Vector, helper
from core.compiled.linalg import EPSILON, add_scaled, dot, fill
from core.methods.common.line_search import search_parameters
from core.methods.common.run_state import RUNNING, STALLED, RunState
from core.methods.common.step_length import WOLFE, StepLength, move, step_choice
from core.settings.parameters import Settings

PARAMETERS = (step_choice("wolfe", WOLFE + 1), *search_parameters(step=("optimal", "search")))
# Wolfe's c₂.
FLATTENING = 0.9
PAIR_RULE = "s = {change_before}   y = g − g[k−1] = {gradient_change}   yᵀs = {curvature}"


def implied(given: Settings) -> Settings:
    return {"step": "optimal"} if {"epsilon", "line_tol"} & given.keys() else {}


class QuasiNewton(StepLength):
    # The last step, and the gradient where it began.
    change: Vector
    previous: Vector
    # y and yᵀs, as H last learned from them.
    gradient_change: Vector
    curvature: float
    # 1 while H is I.
    restarted: float


@helper
def forget_last_step(run: RunState, state: QuasiNewton) -> None:
    state.alpha = state.curvature = 0.0
    fill(state.change, 0.0, run.size)
    fill(state.gradient_change, 0.0, run.size)


@helper
def measure_pair(run: RunState, state: QuasiNewton) -> bool:
    """Find y and yᵀs. H stays positive definite only if F curved upwards along the step."""
    s, y, size = state.change, state.gradient_change, run.size
    add_scaled(y, run.gradient, -1.0, state.previous, size)
    state.curvature = dot(y, s, size)
    return state.curvature > EPSILON * math.sqrt(dot(y, y, size) * dot(s, s, size))


@helper
def first_scale(run: RunState, state: QuasiNewton) -> float:
    """H takes the surface's units, generously: it mends too long a step sooner than too short."""
    squares = dot(state.change, state.change, run.size)
    return 10 * squares / state.curvature if state.step == WOLFE else 1.0


@helper
def next_guess(run: RunState, state: QuasiNewton) -> float:
    """After a step that fell short of the line's minimum, the next is apt to as well."""
    if state.restarted:
        return 1.0
    best = -state.alpha * dot(state.previous, state.change, run.size) / state.curvature
    return math.sqrt(min(max(best, 1.0), 4.0))


@helper
def descend(run: RunState, state: QuasiNewton) -> int:
    """Move along the direction, and keep the step."""
    if run.iteration == 1:
        # H is still a rough guess, so the trial goes at most a few times the last step's way.
        squares = dot(state.change, state.change, run.size)
        squares /= dot(state.direction, state.direction, run.size)
        state.guess = min(state.guess, 4 * math.sqrt(squares))
    descends = -math.inf < dot(run.gradient, state.direction, run.size) < 0
    outcome = move(run, state) if descends else STALLED
    if outcome == RUNNING:
        for i in range(run.size):
            state.change[i] = state.alpha * state.direction[i]
    return outcome
