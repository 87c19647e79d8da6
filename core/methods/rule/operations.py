"""What a rule can do beyond a formula."""

from core.problems.formula import interpreter as op
from core.problems.formula.expression import ZERO, Graph, Node
from core.problems.formula.functions import FUNCTIONS, Function

NUMBER, VECTOR, MATRIX = range(3)
(
    # Element by element, as all the formulas' operations are.
    LESS, AT_MOST, EQUAL, UNEQUAL, COPY, IF,
    # On whole vectors.
    F_HERE, G_HERE, H_HERE, VALUE, GRAD, DOT, NORM, SUM, DIAG, OUTER, SOLVE, MATRIX_TIMES,
    # They jump over a branch of an `if` that no element takes.
    SKIP_IF_NONE, SKIP_IF_ALL,
) = range(op.LOGSIG + 1, op.LOGSIG + 21)  # fmt: skip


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


RULE_FUNCTIONS = FUNCTIONS | {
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
