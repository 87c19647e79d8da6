"""What AdaGrad, RMSProp and Adam share: each parameter's step is divided by its gradients' size."""

import math

from core.base.i18n import N_
from core.compiled import Struct, Vector, helper, kernel
from core.compiled.linalg import fill
from core.methods.common.run_state import RunState
from core.settings.parameters import Number, automatic

GUARD = automatic(
    "epsilon", N_("Division guard"), 1e-8, (1, -1), symbol="ε",
    help=N_("Added to the divisor, so that it is never zero."),
)  # fmt: skip


def square_memory(key: str, default: float, symbol: str) -> Number:
    return Number(
        key, N_("Memory of g²"), default, symbol=symbol, low=0, high=0.999999, step=0.01,
        help=N_("How much of the running mean of the squared gradient is kept at each update."),
    )  # fmt: skip


class Adaptive(Struct):
    rate: float
    epsilon: float
    # The sum, or the running mean, of g².
    squares: Vector
    change: Vector


@helper
def forget(run: RunState, state: Adaptive) -> None:
    fill(state.squares, 0.0, run.size)
    fill(state.change, 0.0, run.size)


@kernel
def init(run: RunState, state: Adaptive) -> None:
    forget(run, state)


@helper
def descend(run: RunState, state: Adaptive, i: int, slope: float, square: float) -> None:
    """xᵢ ← xᵢ − α · slope / (√square + ε)"""
    state.change[i] = -state.rate * slope / (math.sqrt(square) + state.epsilon)
    run.x[i] += state.change[i]
