"""AdaGrad (Duchi, Hazan and Singer, 2011), for each parameter:

s ← s + g²,  x ← x − α g / (√s + ε)
"""

from core.base.i18n import N_
from core.compiled import kernel
from core.methods.common.adaptive import GUARD, Adaptive, descend, init
from core.methods.common.method import Method, learning_rate
from core.methods.common.run_state import RUNNING, RunState
from core.methods.common.written import Written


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
    stacks=lambda settings: True,
    written=lambda settings, step: Written(
        (
            "s = s + g^2",
            "dx = -alpha*g/(sqrt(s) + epsilon)",
            "x = x + dx",
        ),
        {"alpha": "rate", "s": "squares"},
    ),
)
