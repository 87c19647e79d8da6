"""BFGS (Nocedal and Wright, Numerical Optimization, eq. 6.17):  p = −H g,  x ← x + α p

α comes from a line search along p. H starts as I and learns the inverse Hessian from each step s
and the change y that it made in the gradient:

    H ← (I − s yᵀ / yᵀs) H (I − y sᵀ / yᵀs) + s sᵀ / yᵀs
"""

from core.base.i18n import N_
from core.compiled import Matrix, Vector, helper, kernel
from core.compiled.linalg import add_scaled, copy, dot, fill
from core.methods.common import quasi_newton
from core.methods.common.method import Method, needs_matrix
from core.methods.common.quasi_newton import (
    QuasiNewton,
    descend,
    first_scale,
    forget_last_step,
    measure_pair,
    next_guess,
)
from core.methods.common.run_state import STALLED, RunState
from core.methods.common.step_length import move_rule, wolfe_fields


class BFGS(QuasiNewton):
    inverse: Matrix
    # Hy, as H last learned from it.
    predicted: Vector


@helper
def _restart(run: RunState, state: BFGS) -> None:
    state.restarted, state.guess = 1.0, 0.0
    for i in range(run.size):
        fill(state.inverse[i], 0.0, run.size)
        state.inverse[i, i] = 1.0


@kernel
def init(run: RunState, state: BFGS) -> None:
    _restart(run, state)
    forget_last_step(run, state)


@helper
def _learn(run: RunState, state: BFGS) -> None:
    s, y, hy, size = state.change, state.gradient_change, state.predicted, run.size
    state.guess = next_guess(run, state)
    if state.restarted:
        scale = first_scale(run, state)
        for i in range(size):
            state.inverse[i, i] = scale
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
    if run.iteration > 0 and measure_pair(run, state):
        _learn(run, state)
    copy(state.previous, run.gradient, run.size)
    while True:
        for i in range(run.size):
            state.direction[i] = -dot(state.inverse[i], run.gradient, run.size)
        outcome = descend(run, state)
        if outcome != STALLED or state.restarted:
            return outcome
        _restart(run, state)


METHOD = Method(
    key="bfgs",
    title=N_("BFGS"),
    parameters=quasi_newton.PARAMETERS,
    implied=quasi_newton.implied,
    state=BFGS,
    init=init,
    step=step,
    rule=lambda values: (
        quasi_newton.PAIR_RULE,
        "H = {inverse}   p = −Hg = {direction}",
        *move_rule(values),
    ),
    thorough_starts=16_384,
    prepare=lambda problem, settings: wolfe_fields(problem, quasi_newton.FLATTENING),
    needs=(needs_matrix,),
    columns=("alpha", "curvature", "restarted"),
)
