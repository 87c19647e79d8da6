"""Exact derivatives of a formula, added to its own graph so that they share its parts."""

from core.problems import interpreter as op
from core.problems.expression import CONSTANT, ONE, VARIABLE, ZERO, Graph


def derivative(graph: Graph, root: int, variable: int) -> int:
    """The chain rule, from the variables up:  d f(a, b) = ∂f/∂a · da + ∂f/∂b · db"""
    slopes = {ZERO: ZERO}
    for node in graph.needed_by([root]):
        operation, a, b, _ = graph.nodes[node]
        if operation in (VARIABLE, CONSTANT):
            slopes[node] = ONE if node == variable else ZERO
        elif operation in (op.ADD, op.SUBTRACT, op.NEGATE):
            slopes[node] = graph.apply(operation, slopes[a], slopes[b])
        else:
            slopes[node] = ZERO
            for operand, partial in ((a, _by_first), (b, _by_second)):
                # A term that is always zero is left out, since its other factor may be undefined.
                if slopes[operand] != ZERO and (factor := partial(graph, node)) != ZERO:
                    term = graph.apply(op.MULTIPLY, factor, slopes[operand])
                    slopes[node] = graph.apply(op.ADD, slopes[node], term)
    return slopes[root]


def _by_first(graph: Graph, f: int) -> int:
    """∂f/∂a"""
    operation, a, b, _ = graph.nodes[f]
    apply = graph.apply
    match operation:
        case op.MULTIPLY:
            return b
        case op.DIVIDE:
            return apply(op.DIVIDE, ONE, b)
        case op.POWER if b != ZERO:
            return apply(op.MULTIPLY, b, apply(op.POWER, a, apply(op.SUBTRACT, b, ONE)))
        case op.EXP:
            return f
        case op.LOG:
            return apply(op.DIVIDE, ONE, a)
        case op.SQRT:
            return apply(op.DIVIDE, graph.constant(0.5), f)
        case op.ABS:
            return apply(op.SIGN, a)
        case op.SIN:
            return apply(op.COS, a)
        case op.COS:
            return apply(op.NEGATE, apply(op.SIN, a))
        case op.TAN:
            return apply(op.ADD, ONE, apply(op.MULTIPLY, f, f))
        case op.TANH:
            return apply(op.SUBTRACT, ONE, apply(op.MULTIPLY, f, f))
        case op.LOGSIG:
            return apply(op.MULTIPLY, f, apply(op.SUBTRACT, ONE, f))
    # sign(a) and a⁰ are level.
    return ZERO


def _by_second(graph: Graph, f: int) -> int:
    """∂f/∂b, of a product, a quotient or a power."""
    operation, a, b, _ = graph.nodes[f]
    if operation == op.MULTIPLY:
        return a
    if operation == op.DIVIDE:
        return graph.apply(op.NEGATE, graph.apply(op.DIVIDE, f, b))
    return graph.apply(op.MULTIPLY, f, graph.apply(op.LOG, a))
