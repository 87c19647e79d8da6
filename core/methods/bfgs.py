"""BFGS (Nocedal and Wright, Numerical Optimization, eq. 6.17):  p = −H g,  x ← x + α p

α comes from a line search along p. H starts as I and learns the inverse Hessian from each step s
and the change y that it made in the gradient:

    H ← (I − s yᵀ / yᵀs) H (I − y sᵀ / yᵀs) + s sᵀ / yᵀs
"""

import math

from core.base.i18n import N_
from core.compiled import Matrix, Vector, helper, kernel
from core.compiled.linalg import EPSILON, add_scaled, copy, dot, fill
from core.methods.common.line_search import search_parameters
from core.methods.common.method import Method, needs_matrix
from core.methods.common.run_state import RUNNING, STALLED, RunState
from core.methods.common.step_length import (
    WOLFE,
    StepLength,
    move,
    move_rule,
    step_choice,
    wolfe_fields,
)


class BFGS(StepLength):
    inverse: Matrix
    # The last step, and the gradient where it began.
    change: Vector
    previous: Vector
    # y, Hy and yᵀs, as H last learned from them.
    gradient_change: Vector
    predicted: Vector
    curvature: float
    # 1 while H is I.
    restarted: float


@helper
def _restart(run: RunState, state: BFGS) -> None:
    state.restarted, state.guess = 1.0, 0.0
    for i in range(run.size):
        fill(state.inverse[i], 0.0, run.size)
        state.inverse[i, i] = 1.0


@kernel
def init(run: RunState, state: BFGS) -> None:
    _restart(run, state)
    state.alpha = state.curvature = 0.0
    fill(state.change, 0.0, run.size)
    fill(state.gradient_change, 0.0, run.size)


@helper
def _learn(run: RunState, state: BFGS) -> None:
    s, y, hy, size = state.change, state.gradient_change, state.predicted, run.size
    add_scaled(y, run.gradient, -1.0, state.previous, size)
    state.curvature = dot(y, s, size)
    # H stays positive definite only if F curved upwards along the step.
    if not state.curvature > EPSILON * math.sqrt(dot(y, y, size) * dot(s, s, size)):
        return
    if state.restarted:
        state.guess = 1.0
        # H takes the surface's units, generously: it mends too long a step sooner than too short.
        for i in range(size if state.step == WOLFE else 0):
            state.inverse[i, i] = 10 * dot(s, s, size) / state.curvature
    else:
        # After a step that fell short of the line's minimum, the next is apt to as well.
        best = -state.alpha * dot(state.previous, s, size) / state.curvature
        state.guess = math.sqrt(min(max(best, 1.0), 4.0))
    for i in range(size):
        hy[i] = dot(state.inverse[i], y, size)
    weight = 1 + dot(y, hy, size) / state.curvature
    for i in range(size):
        row = state.inverse[i]
        add_scaled(row, row, (weight * s[i] - hy[i]) / state.curvature, s, size)
        add_scaled(row, row, -s[i] / state.curvature, hy, size)
    state.restarted = 0.0


@kernel
def step(run: RunState, state: BFGS) -> int:
    if run.iteration > 0:
        _learn(run, state)
    copy(state.previous, run.gradient, run.size)
    while True:
        for i in range(run.size):
            state.direction[i] = -dot(state.inverse[i], run.gradient, run.size)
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
        if outcome != STALLED or state.restarted:
            return outcome
        _restart(run, state)


METHOD = Method(
    key="bfgs",
    title=N_("BFGS"),
    parameters=(step_choice("wolfe", WOLFE + 1), *search_parameters(step=("optimal", "search"))),
    implied=lambda given: {"step": "optimal"} if {"epsilon", "line_tol"} & given.keys() else {},
    state=BFGS,
    init=init,
    step=step,
    rule=lambda values: (
        "s = {change_before}   y = g − g[k−1] = {gradient_change}   yᵀs = {curvature}",
        "H = {inverse}   p = −Hg = {direction}",
        *move_rule(values),
    ),
    thorough_starts=16_384,
    prepare=lambda problem, settings: wolfe_fields(problem, 0.9),
    needs=(needs_matrix,),
    columns=("alpha", "curvature", "restarted"),
)
