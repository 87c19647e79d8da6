"""The functions and constants that a formula may use, by every name that they go by."""

import math
from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from core.problems.formula import interpreter as op
from core.problems.formula.expression import ONE, ZERO, Graph

CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}


class Function(NamedTuple):
    # (graph, the arguments' nodes) → its node
    build: Callable[..., int]
    fewest: int = 1
    most: float = 1


def _plain(operation: int, arguments: int = 1) -> Function:
    return Function(lambda graph, *nodes: graph.apply(operation, *nodes), arguments, arguments)


def _reciprocal(operation: int) -> Function:
    return Function(lambda graph, a: graph.apply(op.DIVIDE, ONE, graph.apply(operation, a)))


def _mirrored(function: Function) -> Function:
    """−f(−a), which makes min of max, and ceil of floor."""

    def build(graph: Graph, *nodes: int) -> int:
        negated = (graph.apply(op.NEGATE, node) for node in nodes)
        return graph.apply(op.NEGATE, function.build(graph, *negated))

    return function._replace(build=build)


def logarithm(base: float) -> Function:
    def build(graph: Graph, a: int) -> int:
        below = graph.apply(op.LOG, graph.constant(base))
        return graph.apply(op.DIVIDE, graph.apply(op.LOG, a), below)

    return Function(build)


def root(degree: int) -> Function:
    """The real one: an odd root of a negative number is negative."""

    def build(graph: Graph, a: int) -> int:
        exponent = graph.constant(1 / degree)
        if degree % 2 == 0:
            return graph.apply(op.POWER, a, exponent)
        size = graph.apply(op.POWER, graph.apply(op.ABS, a), exponent)
        return graph.apply(op.MULTIPLY, graph.apply(op.SIGN, a), size)

    return Function(build)


def _largest(graph: Graph, *nodes: int) -> int:
    return reduce(lambda a, b: graph.apply(op.MAX, a, b), nodes)


def _square(graph: Graph, a: int) -> int:
    return graph.apply(op.MULTIPLY, a, a)


def _hypot(graph: Graph, a: int, b: int) -> int:
    return graph.apply(op.SQRT, graph.apply(op.ADD, _square(graph, a), _square(graph, b)))


def _hardlim(graph: Graph, a: int) -> int:
    return graph.apply(op.SIGN, graph.apply(op.ADD, graph.apply(op.SIGN, a), ONE))


_MAX = Function(_largest, 2, math.inf)
_BY_NAMES = {
    "exp": _plain(op.EXP),
    "expm1": _plain(op.EXPM1),
    "log ln": _plain(op.LOG),
    "log1p": _plain(op.LOG1P),
    "log2": logarithm(2),
    "log10": logarithm(10),
    "sqrt √ raiz raíz": _plain(op.SQRT),
    "cbrt ∛": root(3),
    "square": Function(_square),
    "pow power potencia": _plain(op.POWER, 2),
    "hypot": Function(_hypot, 2, 2),
    "abs fabs absolute": _plain(op.ABS),
    "sign sgn signo": _plain(op.SIGN),
    "floor": _plain(op.FLOOR),
    "ceil ceiling": _mirrored(_plain(op.FLOOR)),
    "max máx maximum": _MAX,
    "min mín minimum": _mirrored(_MAX),
    "sin sen seno": _plain(op.SIN),
    "cos": _plain(op.COS),
    "tan tg": _plain(op.TAN),
    "csc cosec": _reciprocal(op.SIN),
    "sec": _reciprocal(op.COS),
    "cot": _reciprocal(op.TAN),
    "asin arcsin arcsen aseno": _plain(op.ASIN),
    "acos arccos": _plain(op.ACOS),
    "atan arctan arctg": Function(lambda graph, a: graph.apply(op.ATAN2, a, ONE)),
    "atan2 arctan2": _plain(op.ATAN2, 2),
    "sinh senh senoh": _plain(op.SINH),
    "cosh": _plain(op.COSH),
    "tanh tansig": _plain(op.TANH),
    "csch": _reciprocal(op.SINH),
    "sech": _reciprocal(op.COSH),
    "coth": _reciprocal(op.TANH),
    "asinh arcsinh arsinh": _plain(op.ASINH),
    "acosh arccosh arcosh": _plain(op.ACOSH),
    "atanh arctanh artanh": _plain(op.ATANH),
    "logsig sigmoid": _plain(op.LOGSIG),
    "relu poslin": Function(lambda graph, a: _largest(graph, a, ZERO)),
    "purelin": Function(lambda graph, a: a),
    "hardlim": Function(_hardlim),
}
FUNCTIONS = {name: function for names, function in _BY_NAMES.items() for name in names.split()}
