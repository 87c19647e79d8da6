"""Newton's method with a leash, to settle an end point on the stationary point beside it.

It is not offered to users. It stalls once the gradient is near rounding, or is given up on.
"""

import math
from dataclasses import replace

from core.algebra import add_scaled, copy, dot, solve
from core.compiled import kernel
from core.methods import newton
from core.methods.run_state import RUNNING, SINGULAR, STALLED, RunState

# Both are relative to the Hessian's largest entry. The shift lets it cross a flat valley.
SETTLED, SHIFT = 1e-11, 1e-12
LONGEST_STEP = 0.1


class Polish(newton.Newton):
    # The Hessian's largest entry.
    first_curvature: float
    curvature: float


@kernel
def begin(run: RunState, own: Polish) -> None:
    # An exactly zero gradient ends the run before any step has measured them.
    own.first_curvature = own.curvature = math.nan


@kernel
def step(run: RunState, own: Polish) -> int:
    run.objective.hessian(run.objective, run.x, own.hessian)
    own.curvature = 0.0
    for i in range(run.size):
        for j in range(i + 1):
            own.curvature = max(own.curvature, abs(own.hessian[i, j]))
    if run.iteration == 0:
        own.first_curvature = own.curvature
    reach = 1 + math.sqrt(dot(run.x, run.x, run.size))
    if run.gradient_norm <= SETTLED * own.curvature * reach:
        return STALLED
    for i in range(run.size):
        own.hessian[i, i] += SHIFT * own.curvature
    copy(own.right_side, run.gradient, run.size)
    if not solve(own.hessian, own.right_side, own.uphill, own.pivots, run.size):
        return SINGULAR
    length = math.sqrt(dot(own.uphill, own.uphill, run.size))
    add_scaled(run.x, run.x, -min(1.0, LONGEST_STEP * reach / length), own.uphill, run.size)
    return RUNNING


METHOD = replace(
    newton.METHOD,
    key="polish",
    state=Polish,
    begin=begin,
    step=step,
    columns=("first_curvature", "curvature"),
)
SETTINGS = {"max_iterations": 40}
