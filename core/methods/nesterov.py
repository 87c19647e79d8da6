"""Nesterov's momentum, as Sutskever, Martens, Dahl and Hinton (2013) write it:

Δx ← γ Δx − α ∇F(x + γ Δx),  x ← x + Δx
"""

from core.base.i18n import N_
from core.compiled import Vector, kernel
from core.compiled.linalg import add_scaled
from core.methods.common.method import Method, learning_rate
from core.methods.common.run_state import RUNNING, RunState
from core.methods.common.stability import batch_limit
from core.methods.common.written import Written
from core.methods.momentum import Momentum, init, momentum_coefficient


class Nesterov(Momentum):
    ahead: Vector
    slope: Vector


@kernel
def step(run: RunState, state: Nesterov) -> int:
    add_scaled(state.ahead, run.x, state.gamma, state.change, run.size)
    # The one point that it needs. F at x is only for the log, and is counted in its place.
    run.objective.evaluate(run.objective, state.ahead, state.slope, 1)
    for i in range(run.size):
        state.change[i] = state.gamma * state.change[i] - state.rate * state.slope[i]
        run.x[i] += state.change[i]
    return RUNNING


METHOD = Method(
    key="nesterov",
    title=N_("Nesterov momentum"),
    parameters=(learning_rate(0.001), momentum_coefficient(0.98)),
    state=Nesterov,
    init=init,
    step=step,
    stacks=lambda settings: True,
    written=lambda settings, step: Written(
        (
            "y = x + gamma*dx",
            "g_y = grad(y)",
            "dx = gamma*dx - alpha*g_y",
            "x = x + dx",
        ),
        {"alpha": "rate", "dx": "change"},
    ),
    rate_limit=lambda problem, settings: batch_limit(
        problem, (1 + settings["gamma"]) / (1 + 2 * settings["gamma"])
    ),
)
