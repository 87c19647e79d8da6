"""Reads a rule into one graph, with the formulas' parser.

An assignment only says which node a name stands for from there on. A name that is read before it
is assigned is an input of the graph: what the last update left in it, or else a constant.
"""

from dataclasses import dataclass
from typing import NamedTuple

from core.base.i18n import N_
from core.methods.rule import operations as rule_op
from core.methods.rule.operations import RULE_FUNCTIONS, RuleGraph
from core.methods.rule.shapes import Joint, Span, shapes_of
from core.methods.rule.statements import (
    EXAMPLE,
    RuleSource,
    Statement,
    identity,
    read_statements,
)
from core.problems.formula import interpreter as op
from core.problems.formula.expression import Node
from core.problems.formula.functions import Function
from core.problems.formula.parser import Parser
from core.problems.formula.tokens import Token

MAX_CONSTANTS = 20

# Each one's operation, and whether it takes its operands the other way round.
COMPARISONS = {
    "<": (rule_op.LESS, False), ">": (rule_op.LESS, True),
    "<=": (rule_op.AT_MOST, False), ">=": (rule_op.AT_MOST, True),
    "==": (rule_op.EQUAL, False), "!=": (rule_op.UNEQUAL, False),
}  # fmt: skip
_UPDATES = {"+=": op.ADD, "-=": op.SUBTRACT, "*=": op.MULTIPLY, "/=": op.DIVIDE}
_TRANSPOSES = ("T", "t", "top", "intercal")
_HERE = {"F": rule_op.F_HERE, "g": rule_op.G_HERE, "H": rule_op.H_HERE}


class Line(NamedTuple):
    statement: Statement
    # The identity of what it assigns, and its new value.
    name: str
    node: int


@dataclass(frozen=True, eq=False)
class Rule:
    nodes: list[Node]
    shapes: list[int]
    lines: list[Line]
    # The node of each name where an update begins, by its identity.
    inputs: dict[str, int]
    # Those of them that are constants, each where it is first read; and those remembered.
    constants: dict[str, Token]
    remembered: list[str]
    # By node, the text that first made it.
    spans: list[Span]

    @property
    def numbers(self) -> list[Line]:
        """The last line to assign each name, where that leaves a single number in it."""
        last = {line.name: line for line in self.lines if line.name != "x"}
        return [line for line in last.values() if self.shapes[line.node] == rule_op.NUMBER]

    @property
    def stacks(self) -> bool:
        """A stack takes both branches of an `if`, so it would count points that were not tried."""
        used = {node.operation for node in self.nodes}
        may_skip_a_point = rule_op.IF in used and used & {rule_op.VALUE, rule_op.GRAD}
        return not (may_skip_a_point or self.has_matrices)

    @property
    def has_matrices(self) -> bool:
        return rule_op.MATRIX in self.shapes


def parse_rule(text: str, shadowed: frozenset[str] = frozenset()) -> Rule:
    source = RuleSource(text)
    statements = read_statements(source, shadowed)
    parser = _RuleParser(source, {identity(one.target.text) for one in statements})
    lines = [parser.line(one) for one in statements]
    results = {line.name: line.node for line in lines}
    if "x" not in results:
        message = N_("the rule never changes x; end it with a line such as {example}")
        source.refuse(statements[-1].target, message, example=EXAMPLE)
    inputs, nodes = parser.inputs, parser.graph.nodes
    remembered = [name for name in inputs if name in results and name != "x"]
    given = {inputs["x"]: rule_op.VECTOR, inputs.get("I", -1): rule_op.MATRIX}
    carried = {inputs[name]: results[name] for name in remembered}
    shapes = shapes_of(source, nodes, parser.spans, parser.joints, given, carried)
    for line in lines:
        if line.name == "x" and shapes[line.node] == rule_op.MATRIX:
            source.refuse(line.statement.target, N_("{part} must be a vector, not a matrix"))
    return Rule(nodes, shapes, lines, inputs, parser.constants, remembered, parser.spans)


class _RuleParser(Parser):
    graph: RuleGraph

    def __init__(self, source: RuleSource, assigned: set[str]) -> None:
        super().__init__(source, [], {})
        self.graph, self._assigned = RuleGraph(), assigned
        self.inputs = {"x": self.graph.variable(0)}
        self.constants: dict[str, Token] = {}
        self.spans: list[Span] = []
        self.joints: list[Joint] = []
        self._latest: dict[str, int] = {}
        self._open_ifs = 0

    def line(self, statement: Statement) -> Line:
        target, sign, self.tokens = statement
        self.index, self.power_end = 0, -1
        node, name = self.formula(), identity(target.text)
        if sign.kind in _UPDATES:
            node = self.graph.apply(_UPDATES[sign.kind], self._read(target), node)
        self._latest[name] = self.checked(target, node)
        return Line(statement, name, node)

    def _read(self, word: Token) -> int:
        name = identity(word.text)
        if name in _HERE:
            self.inputs[name] = self.graph.call(_HERE[name])
        elif name not in self._latest and name not in self.inputs:
            self.inputs[name] = self.graph.variable(len(self.inputs))
            if name not in self._assigned and name not in ("k", "I"):
                self.constants[name] = word
            if len(self.constants) > MAX_CONSTANTS:
                message = N_("{part} is past the limit of {most} constants")
                self.refuse(word, message, most=MAX_CONSTANTS)
        return (self.inputs | self._latest)[name]

    def checked(self, first: Token, node: int) -> int:
        self.spans += [(first, self.last)] * (len(self.graph.nodes) - len(self.spans))
        # A branch that is never taken may be undefined.
        return node if self._open_ifs else super().checked(first, node)

    def joined(self, sign: Token, operation: int, a: int, b: int) -> int:
        marks = [self.inputs[name] for name in _TRANSPOSES if name in self.constants]
        is_transpose = operation == op.POWER and b in marks
        self.joints.append(Joint(operation, a, b, sign, self.last, is_transpose))
        return super().joined(sign, operation, a, b)

    def quotient(self, sign: Token, above: int, below: int) -> int:
        if self._open_ifs:
            return self.graph.apply(op.DIVIDE, above, below)
        return super().quotient(sign, above, below)

    def sum(self) -> int:
        """Wherever a formula has a sum, a rule may compare two."""
        first, node = self.next, super().sum()
        if self.next.kind in COMPARISONS:
            (operation, is_turned), other = COMPARISONS[self.take().kind], super().sum()
            pair = (other, node) if is_turned else (node, other)
            node = self.checked(first, self.graph.call(operation, *pair))
        if self.next.kind in COMPARISONS:
            self.refuse(self.next, N_("compare two things at a time, as in (a < b)*(b < c)"))
        if self.next.kind == "=":
            self.refuse(self.next, N_("a line has one = sign; to compare, write =="))
        return node

    def atom(self) -> int:
        return self._read(self.take()) if self.next.kind == "variable" else super().atom()

    def function(self, name: Token) -> Function:
        return RULE_FUNCTIONS[name.text]

    def call(self, name: Token) -> int:
        self._open_ifs += name.text == "if"
        node = super().call(name)
        self._open_ifs -= name.text == "if"
        return node
