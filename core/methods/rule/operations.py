"""What a rule can do beyond a formula."""

import math

from core.problems.formula import interpreter as op
from core.problems.formula.expression import ZERO, Graph, Node
from core.problems.formula.functions import FUNCTIONS, Function

NUMBER, VECTOR, MATRIX = range(3)
(
    # Element by element, as all the formulas' operations are.
    LESS, AT_MOST, EQUAL, UNEQUAL, COPY, IF,
    # On whole vectors.
    F_HERE, G_HERE, H_HERE, VALUE, GRAD, DOT, NORM, LARGEST, MEAN, SUM,
    DIAG, OUTER, SOLVE, MATRIX_TIMES,
    # They jump over a branch of an `if` that no element takes.
    SKIP_IF_NONE, SKIP_IF_ALL,
) = range(op.LOGSIG + 1, op.LOGSIG + 23)  # fmt: skip


class RuleGraph(Graph):
    def call(self, operation: int, a: int = ZERO, b: int = ZERO, c: int = ZERO) -> int:
        """A node that is never folded. A third operand is kept as its `number`."""
        return self._add(Node(operation, a, b, c))

    def apply(self, operation: int, a: int, b: int = ZERO) -> int:
        # The order matters, since a factor may be a matrix.
        if operation == op.MULTIPLY and self.number(a) is None and self.number(b) is None:
            return self.call(operation, a, b)
        return super().apply(operation, a, b)


def operands(node: Node) -> tuple[int, ...]:
    return (node.a, node.b, int(node.number)) if node.operation == IF else (node.a, node.b)


def _call(operation: int, arguments: int) -> Function:
    return Function(lambda graph, *nodes: graph.call(operation, *nodes), arguments, arguments)


def _mod(graph: Graph, a: int, b: int) -> int:
    times = graph.apply(op.FLOOR, graph.apply(op.DIVIDE, a, b))
    return graph.apply(op.SUBTRACT, a, graph.apply(op.MULTIPLY, b, times))


def _clip(graph: RuleGraph, a: int, low: int, high: int) -> int:
    return FUNCTIONS["min"].build(graph, FUNCTIONS["max"].build(graph, a, low), high)


def _max(graph: RuleGraph, *nodes: int) -> int:
    """Of one vector, its largest element."""
    return FUNCTIONS["max"].build(graph, *nodes) if nodes[1:] else graph.call(LARGEST, *nodes)


def _min(graph: RuleGraph, *nodes: int) -> int:
    return graph.apply(op.NEGATE, _max(graph, *(graph.apply(op.NEGATE, one) for one in nodes)))


RULE_FUNCTIONS = FUNCTIONS | {
    "max": Function(_max, 1, math.inf),
    "min": Function(_min, 1, math.inf),
    "clip": Function(_clip, 3, 3),
    "mean": _call(MEAN, 1),
    "if": _call(IF, 3),
    "value": _call(VALUE, 1),
    "grad": _call(GRAD, 1),
    "dot": _call(DOT, 2),
    "norm": _call(NORM, 1),
    "sum": _call(SUM, 1),
    "diag": _call(DIAG, 1),
    "outer": _call(OUTER, 2),
    "solve": _call(SOLVE, 2),
    "mod": Function(_mod, 2, 2),
}
