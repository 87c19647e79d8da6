"""BFGS (Nocedal and Wright, Numerical Optimization, eq. 6.17):  p = −H g,  x ← x + α p

α comes from a line search along p. H starts as I and learns the inverse Hessian from each step s
and the change y that it made in the gradient:

    H ← (I − s yᵀ / yᵀs) H (I − y sᵀ / yᵀs) + s sᵀ / yᵀs
"""

import math

from core.base.i18n import later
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
def _restart(run: RunState, own: BFGS) -> None:
    own.restarted, own.guess = 1.0, 0.0
    for i in range(run.size):
        fill(own.inverse[i], 0.0, run.size)
        own.inverse[i, i] = 1.0


@kernel
def begin(run: RunState, own: BFGS) -> None:
    _restart(run, own)
    own.alpha = own.curvature = 0.0
    fill(own.change, 0.0, run.size)
    fill(own.gradient_change, 0.0, run.size)


@helper
def _learn(run: RunState, own: BFGS) -> None:
    s, y, hy, size = own.change, own.gradient_change, own.predicted, run.size
    add_scaled(y, run.gradient, -1.0, own.previous, size)
    own.curvature = dot(y, s, size)
    # H stays positive definite only if F curved upwards along the step.
    if not own.curvature > EPSILON * math.sqrt(dot(y, y, size) * dot(s, s, size)):
        return
    if own.restarted:
        own.guess = 1.0
        # H takes the surface's units, generously: it mends too long a step sooner than too short.
        for i in range(size if own.step == WOLFE else 0):
            own.inverse[i, i] = 10 * dot(s, s, size) / own.curvature
    else:
        # After a step that fell short of the line's minimum, the next is apt to as well.
        best = -own.alpha * dot(own.previous, s, size) / own.curvature
        own.guess = math.sqrt(min(max(best, 1.0), 4.0))
    for i in range(size):
        hy[i] = dot(own.inverse[i], y, size)
    weight = 1 + dot(y, hy, size) / own.curvature
    for i in range(size):
        row = own.inverse[i]
        add_scaled(row, row, (weight * s[i] - hy[i]) / own.curvature, s, size)
        add_scaled(row, row, -s[i] / own.curvature, hy, size)
    own.restarted = 0.0


@kernel
def step(run: RunState, own: BFGS) -> int:
    if run.iteration > 0:
        _learn(run, own)
    copy(own.previous, run.gradient, run.size)
    while True:
        for i in range(run.size):
            own.direction[i] = -dot(own.inverse[i], run.gradient, run.size)
        if run.iteration == 1:
            # H is still a rough guess, so the trial goes at most a few times the last step's way.
            squares = dot(own.change, own.change, run.size)
            squares /= dot(own.direction, own.direction, run.size)
            own.guess = min(own.guess, 4 * math.sqrt(squares))
        descends = -math.inf < dot(run.gradient, own.direction, run.size) < 0
        outcome = move(run, own) if descends else STALLED
        if outcome == RUNNING:
            for i in range(run.size):
                own.change[i] = own.alpha * own.direction[i]
        if outcome != STALLED or own.restarted:
            return outcome
        _restart(run, own)


METHOD = Method(
    key="bfgs",
    title=later("BFGS"),
    parameters=(step_choice("wolfe", WOLFE + 1), *search_parameters(step=("optimal", "search"))),
    implied=lambda given: {"step": "optimal"} if {"epsilon", "line_tol"} & given.keys() else {},
    state=BFGS,
    begin=begin,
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
