"""Transfer functions, each beside its derivatives. Those are written in terms of a = f(n).

At a corner the slope is taken as 0. A hard limit's is NaN: a 0 would make every point of its
staircase pass for a stationary one.
"""

import math

from core.compiled import helper
from core.compiled.lanes import Lanes, exp, expm1, if_less, maximum, spread

TRANSFERS = (
    "logsig", "tansig", "purelin", "relu", "softmax",
    "poslin", "satlin", "satlins", "hardlim", "hardlims",
)  # fmt: skip
LOGSIG, TANSIG, PURELIN, RELU, SOFTMAX, POSLIN, SATLIN, SATLINS, HARDLIM, HARDLIMS = range(10)
HARD_LIMITS = ("hardlim", "hardlims")
# The least and the greatest output of those that have both.
LEVELS = {
    **dict.fromkeys(("logsig", "softmax", "satlin", "hardlim"), (0.0, 1.0)),
    **dict.fromkeys(("tansig", "satlins", "hardlims"), (-1.0, 1.0)),
}


@helper
def _floor(kind: int) -> float:
    """Of a function made of straight pieces."""
    return -1.0 if kind == SATLINS or kind == HARDLIMS else 0.0  # noqa: SIM109


@helper
def activate(kind: int, n: Lanes) -> Lanes:
    """f(n). Softmax couples a layer's neurons, so here it passes as linear and is applied after."""
    if kind == LOGSIG:
        return 1.0 / (1.0 + exp(-1.0 * n))
    if kind == TANSIG:
        excess = expm1(2.0 * n)
        return excess / (excess + 2.0)
    if kind >= HARDLIM:
        return if_less(n, 0.0, _floor(kind), 1.0)
    if kind >= SATLIN:
        return maximum(if_less(1.0, n, 1.0, n), _floor(kind))
    return maximum(n, 0.0) if kind == RELU or kind == POSLIN else n  # noqa: SIM109


@helper
def slope(kind: int, a: Lanes) -> Lanes:
    """f′(n)"""
    if kind == LOGSIG:
        return a * (1.0 - a)
    if kind == TANSIG:
        return 1.0 - a * a
    if kind >= HARDLIM:
        return spread(math.nan)
    if kind >= SATLIN:
        return if_less(_floor(kind), a, if_less(a, 1.0, 1.0, 0.0), 0.0)
    return if_less(0.0, a, 1.0, 0.0) if kind == RELU or kind == POSLIN else spread(1.0)  # noqa: SIM109


@helper
def bend(kind: int, a: Lanes) -> Lanes:
    """f″(n) / f′(n)"""
    if kind == LOGSIG:
        return 1.0 - 2.0 * a
    return -2.0 * a if kind == TANSIG else spread(0.0)


def net_input_for(transfer: str, a: float) -> float:
    """The n at which a neuron's output crosses a. NaN if it never does, or not by its n alone."""
    low, high = LEVELS.get(transfer, (-math.inf if transfer == "purelin" else 0.0, math.inf))
    if transfer == "softmax" or not low < a < high:
        return math.nan
    if transfer == "logsig":
        return math.log(a / (1 - a))
    if transfer == "tansig":
        return math.atanh(a)
    return 0.0 if transfer in HARD_LIMITS else a
