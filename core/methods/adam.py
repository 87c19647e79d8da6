"""Adam (Kingma and Ba, 2015, algorithm 1), for each parameter, at update k = 1, 2, …

m ← β₁ m + (1 − β₁) g      m̂ = m / (1 − β₁ᵏ)
s ← β₂ s + (1 − β₂) g²     ŝ = s / (1 − β₂ᵏ)      x ← x − α m̂ / (√ŝ + ε)
"""

from core.base.i18n import N_
from core.compiled import Vector, kernel
from core.compiled.elementary import power
from core.compiled.linalg import fill
from core.methods.common.adaptive import GUARD, Adaptive, descend, forget, square_memory
from core.methods.common.method import Method, learning_rate
from core.methods.common.run_state import RUNNING, RunState
from core.methods.common.written import Written
from core.settings.parameters import Number


class Adam(Adaptive):
    beta1: float
    beta2: float
    mean: Vector
    # 1 − β₁ᵏ and 1 − β₂ᵏ, which make up for the means having started at zero.
    correction1: float
    correction2: float


@kernel
def init(run: RunState, state: Adam) -> None:
    forget(run, state)
    fill(state.mean, 0.0, run.size)
    state.correction1 = state.correction2 = 0.0


@kernel
def step(run: RunState, state: Adam) -> int:
    k = run.iteration + 1.0
    state.correction1, state.correction2 = 1 - power(state.beta1, k), 1 - power(state.beta2, k)
    for i in range(run.size):
        g = run.gradient[i]
        state.mean[i] = state.beta1 * state.mean[i] + (1 - state.beta1) * g
        state.squares[i] = state.beta2 * state.squares[i] + (1 - state.beta2) * g * g
        descend(
            run, state, i, state.mean[i] / state.correction1, state.squares[i] / state.correction2
        )
    return RUNNING


METHOD = Method(
    key="adam",
    title=N_("Adam"),
    parameters=(
        learning_rate(0.1, is_length=True),
        Number(
            "beta1", N_("Memory of g"), 0.9, symbol="β₁", low=0, high=0.999, step=0.05,
            help=N_("How much of the running mean of the gradient is kept at each update."),
        ),
        square_memory("beta2", 0.999, "β₂"),
        GUARD,
    ),
    state=Adam,
    init=init,
    step=step,
    stacks=lambda settings: True,
    written=lambda settings, step: Written(
        (
            "m = beta1*m + (1 - beta1)*g",
            "s = beta2*s + (1 - beta2)*g^2",
            "m_hat = m/(1 - beta1^k)",
            "s_hat = s/(1 - beta2^k)",
            "dx = -alpha*m_hat/(sqrt(s_hat) + epsilon)",
            "x = x + dx",
        ),
        {"alpha": "rate", "m": "mean", "s": "squares"},
    ),
    columns=("correction1", "correction2"),
)  # fmt: skip
