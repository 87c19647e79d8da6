"""Adam (Kingma and Ba, 2015, algorithm 1), for each parameter, at update k = 1, 2, …

m ← β₁ m + (1 − β₁) g      m̂ = m / (1 − β₁ᵏ)
s ← β₂ s + (1 − β₂) g²     ŝ = s / (1 − β₂ᵏ)      x ← x − α m̂ / (√ŝ + ε)
"""

from core.base.i18n import later
from core.compiled import Vector, kernel
from core.compiled.linalg import fill
from core.methods.common.adaptive import GUARD, Adaptive, descend, forget, square_memory
from core.methods.common.method import Method, learning_rate
from core.methods.common.run_state import RUNNING, RunState
from core.settings.parameters import Number


class Adam(Adaptive):
    beta1: float
    beta2: float
    mean: Vector
    # 1 − β₁ᵏ and 1 − β₂ᵏ, which make up for the means having started at zero.
    correction1: float
    correction2: float


@kernel
def begin(run: RunState, own: Adam) -> None:
    forget(run, own)
    fill(own.mean, 0.0, run.size)
    own.correction1 = own.correction2 = 0.0


@kernel
def step(run: RunState, own: Adam) -> int:
    k = run.iteration + 1.0
    own.correction1, own.correction2 = 1 - own.beta1**k, 1 - own.beta2**k
    for i in range(run.size):
        g = run.gradient[i]
        own.mean[i] = own.beta1 * own.mean[i] + (1 - own.beta1) * g
        own.squares[i] = own.beta2 * own.squares[i] + (1 - own.beta2) * g * g
        descend(run, own, i, own.mean[i] / own.correction1, own.squares[i] / own.correction2)
    return RUNNING


METHOD = Method(
    key="adam",
    title=later("Adam"),
    parameters=(
        learning_rate(0.1, is_length=True),
        Number(
            "beta1", later("Memory of g"), 0.9, symbol="β₁", low=0, high=0.999, step=0.05,
            help=later("How much of the running mean of the gradient is kept at each update."),
        ),
        square_memory("beta2", 0.999, "β₂"),
        GUARD,
    ),
    state=Adam,
    begin=begin,
    step=step,
    rule=lambda values: (
        "m = β₁ m[k−1] + (1 − β₁) g = {mean}",
        "s = β₂ s[k−1] + (1 − β₂) g² = {squares}",
        "m′ = m / {correction1}    s′ = s / {correction2}",
        "Δx = −α m′ / (√s′ + ε) = {change}",
        "x[k+1] = x[k] + Δx = {x_next}",
    ),
    columns=("correction1", "correction2"),
)  # fmt: skip
