"""Newton-Raphson, undamped (Hagan et al., eq. 9.43):  solve A Δ = −g, then x ← x + Δ"""

import math

import numpy as np

from core.base.i18n import N_
from core.compiled import Indices, Matrix, Struct, Vector, helper, kernel
from core.compiled.linalg import fill, solve
from core.methods.common.method import Method, needs_matrix
from core.methods.common.run_state import RUNNING, SINGULAR, RunState


class Newton(Struct):
    hessian: Matrix
    right_side: Vector
    uphill: Vector
    units: Vector
    pivots: Indices


@helper
def _balance(state: Newton, size: int) -> None:
    """Change units until each row's largest entry is near 1 (Ruiz), so that whether A is singular
    does not depend on them. Powers of two add no rounding."""
    fill(state.units, 1.0, size)
    for _ in range(12):
        is_balanced = True
        for i in range(size):
            largest = 0.0
            for j in range(size):
                largest = max(largest, abs(state.hessian[i, j]))
            if 0 < largest < 1 / 16 or 16 < largest < math.inf:
                factor, is_balanced = 1.0, False
                while not 0.25 <= largest * factor * factor <= 4:
                    factor *= 0.5 if largest > 1 else 2.0
                state.units[i] *= factor
                for j in range(size):
                    state.hessian[i, j] *= factor
                    state.hessian[j, i] *= factor
        if is_balanced:
            return


@kernel
def step(run: RunState, state: Newton) -> int:
    run.hessians += 1
    run.objective.hessian(run.objective, run.x, state.hessian)
    _balance(state, run.size)
    for i in range(run.size):
        state.right_side[i] = run.gradient[i] * state.units[i]
    if not solve(state.hessian, state.right_side, state.uphill, state.pivots, run.size):
        return SINGULAR
    for i in range(run.size):
        run.x[i] -= state.uphill[i] * state.units[i]
    return RUNNING


METHOD = Method(
    key="newton",
    title=N_("Newton-Raphson"),
    parameters=(),
    state=Newton,
    step=step,
    rule=lambda values: (
        "A = ∇²F(x[k]) = {A}",
        "A Δx = −g   ⇒   Δx = {dx}   x[k+1] = {x_next}",
    ),
    contraction=lambda eigenvalues, settings: 0.0,
    prepare=lambda problem, settings: {"pivots": np.zeros(problem.size, np.int64)},
    needs=(needs_matrix,),
    thorough_starts=65_536,
)
