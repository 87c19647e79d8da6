"""AdaGrad (Duchi, Hazan and Singer, 2011), for each parameter:

s ← s + g²,  x ← x − α g / (√s + ε)
"""

from core.base.i18n import N_
from core.compiled import kernel
from core.methods.common.adaptive import GUARD, Adaptive, descend, init
from core.methods.common.method import Method, learning_rate
from core.methods.common.run_state import RUNNING, RunState


@kernel
def step(run: RunState, state: Adaptive) -> int:
    for i in range(run.size):
        g = run.gradient[i]
        state.squares[i] += g * g
        descend(run, state, i, g, state.squares[i])
    return RUNNING


METHOD = Method(
    key="adagrad",
    title=N_("AdaGrad"),
    parameters=(learning_rate(0.25, is_length=True), GUARD),
    state=Adaptive,
    init=init,
    step=step,
    rule=lambda values: (
        "s = s[k−1] + g² = {squares_before} + g² = {squares}",
        "Δx = −α g / (√s + ε) = {change}",
        "x[k+1] = x[k] + Δx = {x_next}",
    ),
)
