"""RMSProp (Tieleman and Hinton, 2012), for each parameter:

s ← ρ s + (1 − ρ) g²,  x ← x − α g / (√s + ε)
"""

from core.base.i18n import N_
from core.compiled import kernel
from core.methods.common.adaptive import GUARD, Adaptive, descend, init, square_memory
from core.methods.common.method import Method, learning_rate
from core.methods.common.run_state import RUNNING, RunState
from core.methods.common.written import Written


class RMSProp(Adaptive):
    rho: float


@kernel
def step(run: RunState, state: RMSProp) -> int:
    for i in range(run.size):
        g = run.gradient[i]
        state.squares[i] = state.rho * state.squares[i] + (1 - state.rho) * g * g
        descend(run, state, i, g, state.squares[i])
    return RUNNING


METHOD = Method(
    key="rmsprop",
    title=N_("RMSProp"),
    parameters=(learning_rate(0.01, is_length=True), square_memory("rho", 0.9, "ρ"), GUARD),
    state=RMSProp,
    init=init,
    step=step,
    stacks=lambda settings: True,
    written=lambda settings, step: Written(
        (
            "s = rho*s + (1 - rho)*g^2",
            "dx = -alpha*g/(sqrt(s) + epsilon)",
            "x = x + dx",
        ),
        {"alpha": "rate", "s": "squares"},
    ),
)
