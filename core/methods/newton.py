"""Newton-Raphson, undamped (Hagan et al., eq. 9.43):  solve A Δ = −g, then x ← x + Δ"""

import numpy as np

from core.algebra import add_scaled, copy, solve
from core.compiled import Indices, Matrix, Struct, Vector, kernel
from core.i18n import later
from core.methods.method import Method, needs_matrix
from core.methods.run_state import RUNNING, SINGULAR, RunState


class Newton(Struct):
    hessian: Matrix
    right_side: Vector
    uphill: Vector
    pivots: Indices


@kernel
def step(run: RunState, own: Newton) -> int:
    run.hessians += 1
    run.objective.hessian(run.objective, run.x, own.hessian)
    copy(own.right_side, run.gradient, run.size)
    if not solve(own.hessian, own.right_side, own.uphill, own.pivots, run.size):
        return SINGULAR
    add_scaled(run.x, run.x, -1.0, own.uphill, run.size)
    return RUNNING


METHOD = Method(
    key="newton",
    title=later("Newton-Raphson"),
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
