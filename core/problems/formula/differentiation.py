"""Exact derivatives of a formula, added to its own graph so that they share its parts.

Each pass adds a few nodes for each that it reads, however many variables there are.
"""

from collections.abc import Iterator

from core.problems.formula import interpreter as op
from core.problems.formula.expression import ONE, ZERO, Graph

_LEVEL = (op.SIGN, op.FLOOR)


def gradient(graph: Graph, root: int, variables: list[int]) -> list[int]:
    """Backpropagation: from F down, each node passes ∂F/∂node on to its operands."""
    slopes = {root: ONE}
    for node in reversed(graph.needed_by([root])):
        if slopes.get(node, ZERO) == ZERO:
            continue
        # The side that max does not take counts for nothing, even under an infinite slope.
        times = op.GATE if graph.nodes[node].operation == op.MAX else op.MULTIPLY
        for operand, partial in _partials(graph, node):
            term = graph.apply(times, slopes[node], partial)
            slopes[operand] = graph.apply(op.ADD, slopes.get(operand, ZERO), term)
    return [slopes.get(variable, ZERO) for variable in variables]


def along(graph: Graph, roots: list[int], direction: dict[int, int]) -> list[int]:
    """The roots' derivatives, given the variables'. Of the gradient's, that is the Hessian times
    the direction. The chain rule, from the variables up:  d f(a, b) = ∂f/∂a · da + ∂f/∂b · db"""
    slopes = dict(direction)
    for node in graph.needed_by(roots):
        operation = graph.nodes[node].operation
        for operand, partial in _partials(graph, node):
            if operand in slopes:
                # What does not move counts for nothing, even where its partial is infinite.
                factors = partial, slopes[operand]
                if operation in (op.MAX, op.GATE) or graph.number(partial) is not None:
                    factors = slopes[operand], partial
                term = graph.apply(op.GATE, *factors)
                slopes[node] = graph.apply(op.ADD, slopes.get(node, ZERO), term)
    return [slopes.get(root, ZERO) for root in roots]


def _partials(graph: Graph, f: int) -> Iterator[tuple[int, int]]:
    """Each operand that F can change with, and ∂f/∂operand."""
    operation, a, b, _ = graph.nodes[f]
    for operand, by in ((a, _by_first), (b, _by_second)):
        # A term that is always zero is left out, since its other factor may be undefined.
        is_live = graph.number(operand) is None and operation not in _LEVEL
        if is_live and (partial := by(graph, f)) != ZERO:
            yield operand, partial


def _by_first(graph: Graph, f: int) -> int:
    """∂f/∂a"""
    operation, a, b, _ = graph.nodes[f]
    apply = graph.apply
    match operation:
        case op.ADD | op.SUBTRACT:
            return ONE
        case op.NEGATE:
            return graph.constant(-1)
        case op.MULTIPLY | op.GATE:
            return b
        case op.DIVIDE:
            return apply(op.DIVIDE, ONE, b)
        case op.POWER if b != ZERO:
            return apply(op.MULTIPLY, b, apply(op.POWER, a, apply(op.SUBTRACT, b, ONE)))
        case op.EXP:
            return f
        case op.EXPM1:
            return apply(op.EXP, a)
        case op.LOG:
            return apply(op.DIVIDE, ONE, a)
        case op.LOG1P:
            return apply(op.DIVIDE, ONE, apply(op.ADD, ONE, a))
        case op.SQRT:
            return apply(op.DIVIDE, graph.constant(0.5), f)
        case op.ABS:
            return apply(op.SIGN, a)
        case op.MAX:
            return _is_above(graph, a, b)
        case op.SIN:
            return apply(op.COS, a)
        case op.COS:
            return apply(op.NEGATE, apply(op.SIN, a))
        case op.TAN:
            return apply(op.ADD, ONE, apply(op.MULTIPLY, f, f))
        case op.ASIN:
            return apply(op.DIVIDE, ONE, apply(op.SQRT, _squares(graph, ONE, op.SUBTRACT, a)))
        case op.ACOS:
            width = apply(op.SQRT, _squares(graph, ONE, op.SUBTRACT, a))
            return apply(op.DIVIDE, graph.constant(-1), width)
        case op.ATAN2:
            return apply(op.DIVIDE, b, _squares(graph, a, op.ADD, b))
        case op.SINH:
            return apply(op.COSH, a)
        case op.COSH:
            return apply(op.SINH, a)
        case op.TANH:
            return _squares(graph, ONE, op.SUBTRACT, f)
        case op.ASINH:
            return apply(op.DIVIDE, ONE, apply(op.COSH, f))
        case op.ACOSH:
            return apply(op.DIVIDE, ONE, apply(op.SINH, f))
        case op.ATANH:
            return apply(op.DIVIDE, ONE, _squares(graph, ONE, op.SUBTRACT, a))
        case op.LOGSIG:
            return apply(op.MULTIPLY, f, apply(op.SUBTRACT, ONE, f))
    # a⁰ is level.
    return ZERO


def _by_second(graph: Graph, f: int) -> int:
    """∂f/∂b"""
    operation, a, b, _ = graph.nodes[f]
    apply = graph.apply
    match operation:
        case op.ADD:
            return ONE
        case op.SUBTRACT:
            return graph.constant(-1)
        case op.MULTIPLY:
            return a
        case op.DIVIDE:
            return apply(op.NEGATE, apply(op.DIVIDE, f, b))
        case op.POWER:
            return apply(op.MULTIPLY, f, apply(op.LOG, a))
        case op.MAX:
            return _is_above(graph, b, a)
        case op.ATAN2:
            return apply(op.NEGATE, apply(op.DIVIDE, a, _squares(graph, a, op.ADD, b)))
    # A gate in a gradient is opened by a step, which is level.
    return ZERO


def _squares(graph: Graph, a: int, operation: int, b: int) -> int:
    """a² ± b²"""
    return graph.apply(operation, graph.apply(op.MULTIPLY, a, a), graph.apply(op.MULTIPLY, b, b))


def _is_above(graph: Graph, a: int, b: int) -> int:
    """1 where a > b, 0 where a < b, and ½ at the crease."""
    sign = graph.apply(op.SIGN, graph.apply(op.SUBTRACT, a, b))
    return graph.apply(op.MULTIPLY, graph.constant(0.5), graph.apply(op.ADD, sign, ONE))
