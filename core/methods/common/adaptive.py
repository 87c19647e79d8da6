"""What AdaGrad, RMSProp and Adam share: each parameter's step is divided by its gradients' size."""

import math

from core.base.i18n import later
from core.compiled import Struct, Vector, helper, kernel
from core.compiled.linalg import fill
from core.methods.common.run_state import RunState
from core.settings.parameters import Number, automatic

GUARD = automatic(
    "epsilon", later("Division guard"), 1e-8, (1, -1), symbol="ε",
    help=later("Added to the divisor, so that it is never zero."),
)  # fmt: skip


def square_memory(key: str, default: float, symbol: str) -> Number:
    return Number(
        key, later("Memory of g²"), default, symbol=symbol, low=0, high=0.999999, step=0.01,
        help=later("How much of the running mean of the squared gradient is kept at each update."),
    )  # fmt: skip


class Adaptive(Struct):
    rate: float
    epsilon: float
    # The sum, or the running mean, of g².
    squares: Vector
    change: Vector


@helper
def forget(run: RunState, own: Adaptive) -> None:
    fill(own.squares, 0.0, run.size)
    fill(own.change, 0.0, run.size)


@kernel
def begin(run: RunState, own: Adaptive) -> None:
    forget(run, own)


@helper
def descend(run: RunState, own: Adaptive, i: int, slope: float, square: float) -> None:
    """xᵢ ← xᵢ − α · slope / (√square + ε)"""
    own.change[i] = -own.rate * slope / (math.sqrt(square) + own.epsilon)
    run.x[i] += own.change[i]
