"""Newton-Raphson, undamped (Hagan et al., eq. 9.43):  solve A Δ = −g, then x ← x + Δ"""

from core.base.i18n import N_
from core.compiled import Vector, kernel
from core.methods.common.linear_system import LinearSystem, solve_system, system_fields
from core.methods.common.method import Method, needs_matrix
from core.methods.common.run_state import RUNNING, SINGULAR, RunState
from core.methods.common.written import Written


class Newton(LinearSystem):
    uphill: Vector


@kernel
def step(run: RunState, state: Newton) -> int:
    run.hessians += 1
    run.objective.hessian(run.objective, run.x, state.matrix)
    if not solve_system(state, run.gradient, state.uphill, run.size):
        return SINGULAR
    for i in range(run.size):
        run.x[i] -= state.uphill[i]
    return RUNNING


METHOD = Method(
    key="newton",
    title=N_("Newton-Raphson"),
    parameters=(),
    state=Newton,
    step=step,
    written=lambda settings, step: Written(
        (
            "dx = -solve(H, g)",
            "x = x + dx",
        ),
    ),
    contraction=lambda eigenvalues, settings: 0.0,
    prepare=lambda problem, settings: system_fields(problem.size),
    needs=(needs_matrix,),
    thorough_starts=65_536,
)
