"""Transfer functions, each beside its derivatives. Those are written in terms of a = f(n)."""

from core.compiled import helper
from core.compiled.lanes import Lanes, exp, expm1, if_less, maximum, spread

TRANSFERS = ("logsig", "tansig", "purelin", "relu", "softmax")
LOGSIG, TANSIG, PURELIN, RELU, SOFTMAX = range(len(TRANSFERS))


@helper
def activate(kind: int, n: Lanes) -> Lanes:
    """f(n). Softmax couples a layer's neurons, so here it passes as linear and is applied after."""
    if kind == LOGSIG:
        return 1.0 / (1.0 + exp(-1.0 * n))
    if kind == TANSIG:
        excess = expm1(2.0 * n)
        return excess / (excess + 2.0)
    return maximum(n, 0.0) if kind == RELU else n


@helper
def slope(kind: int, a: Lanes) -> Lanes:
    """f′(n)"""
    if kind == LOGSIG:
        return a * (1.0 - a)
    if kind == TANSIG:
        return 1.0 - a * a
    return if_less(0.0, a, 1.0, 0.0) if kind == RELU else spread(1.0)


@helper
def bend(kind: int, a: Lanes) -> Lanes:
    """f″(n) / f′(n)"""
    if kind == LOGSIG:
        return 1.0 - 2.0 * a
    return -2.0 * a if kind == TANSIG else spread(0.0)
