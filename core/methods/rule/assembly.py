"""From a rule's graph to the interpreter's instructions and registers."""

from collections import defaultdict

from core.compiled.lanes import LANES
from core.methods.rule import operations as rule_op
from core.methods.rule.interpreter import FIRST_CONSTANT, WIDTH, K, X
from core.methods.rule.operations import MATRIX, NUMBER, VECTOR, operands
from core.methods.rule.parser import Line, Rule
from core.problems.formula import interpreter as op
from core.problems.formula.expression import CONSTANT


class Program:
    def __init__(self, rule: Rule, size: int) -> None:
        self._rule, self._size = rule, size
        self.code: list[int] = []
        # Of each register. A matrix has `size` of them.
        self.shapes: list[int] = []
        # Registers that hold a number from the text.
        self.numbers: dict[int, float] = {}
        # Those of the names where an update begins.
        self.inputs: dict[str, int] = {}
        # For each line, the register of its result and where its instructions end.
        self.lines: list[tuple[int, int]] = []
        # The registers of the nodes that are known here. A line's working is reused by the next.
        self._known: dict[int, int] = {}
        self._spare: dict[int, list[int]] = defaultdict(list)
        self._working: list[int] = []

        self._place_inputs()
        self._settle_constants()
        self.body = len(self.code)
        self.results = {line.name: self._assign(line) for line in rule.lines}
        for name in rule.remembered:
            self._emit(rule_op.COPY, self.inputs[name], self.results[name])

    @property
    def cells(self) -> int:
        return len(self.shapes) * max(self._size, LANES)

    def _new(self, shape: int) -> int:
        first = len(self.shapes)
        self.shapes += [shape] * (self._size if shape == MATRIX else 1)
        return first

    def _emit(self, operation: int, out: int, a: int = K, b: int = K, c: int = K) -> None:
        self.code += operation, out, a, b, c

    def _place_inputs(self) -> None:
        rule = self._rule
        self.shapes += [VECTOR, NUMBER]
        self.inputs = {"x": X, "k": K}
        assert len(self.shapes) == FIRST_CONSTANT
        for name in (*rule.constants, *rule.remembered):
            self.inputs[name] = self._new(rule.shapes[rule.inputs[name]])
        self.memory_end = len(self.shapes)
        for name in ("F", "g", "H", "I"):
            if name in rule.inputs:
                self.inputs[name] = self._new(rule.shapes[rule.inputs[name]])
        self._own = {node: self.inputs[name] for name, node in rule.inputs.items()}
        # F, g and H are fetched by instructions, so that only what is used is counted.
        self._known = {at: row for at, row in self._own.items() if rule.nodes[at].operation < 0}

    def _settle_constants(self) -> None:
        rule = self._rule
        fixed = {rule.inputs[name] for name in rule.constants}
        for at, node in enumerate(rule.nodes):
            if node.operation == CONSTANT:
                self._known[at] = self._new(NUMBER)
                self.numbers[self._known[at]] = node.number
                fixed.add(at)
            elif 0 <= node.operation < rule_op.IF and {node.a, node.b} <= fixed:
                self._compute(at, self._new(NUMBER))
                fixed.add(at)

    def _assign(self, line: Line) -> int:
        """Each line has a register of its own, for the inspector and for the next update."""
        shape = self._rule.shapes[line.node]
        out = self._new(VECTOR if line.name == "x" else shape)
        if line.node in self._known or line.node in self._own or self.shapes[out] != shape:
            self._emit(rule_op.COPY, out, self._value(line.node, keep=True))
        else:
            self._value(line.node, out)
        self._known = {at: row for at, row in self._known.items() if row not in self._working}
        while self._working:
            row = self._working.pop()
            self._spare[self.shapes[row]].append(row)
        self.lines.append((out, len(self.code)))
        return out

    def _value(self, root: int, out: int | None = None, keep: bool = False) -> int:
        """Compute what is not yet known of a node, leaving the branches of an `if` to it."""
        needed, waiting = set(), [root]
        while waiting:
            if (at := waiting.pop()) not in needed and at not in self._known:
                needed.add(at)
                node = self._rule.nodes[at]
                waiting += [node.a] if node.operation == rule_op.IF else operands(node)
        for at in sorted(needed):
            if at in self._own:
                self._compute(at, self._own[at])
            elif at == root and (keep or out is not None):
                self._compute(at, out or self._new(self._rule.shapes[at]))
            else:
                self._compute(at, self._borrow(self._rule.shapes[at]))
        return self._known[root]

    def _borrow(self, shape: int) -> int:
        self._working.append(self._spare[shape].pop() if self._spare[shape] else self._new(shape))
        return self._working[-1]

    def _compute(self, at: int, out: int) -> None:
        node, shapes = self._rule.nodes[at], self._rule.shapes
        operation, a = node.operation, self._known[node.a]
        if operation == rule_op.IF:
            then = self._branch(rule_op.SKIP_IF_NONE, a, node.b)
            self._emit(
                operation, out, a, then, self._branch(rule_op.SKIP_IF_ALL, a, int(node.number))
            )
        else:
            if operation == op.MULTIPLY and shapes[node.a] == MATRIX and shapes[node.b] != NUMBER:
                operation = rule_op.MATRIX_TIMES
            self._emit(operation, out, a, self._known[node.b])
        self._known[at] = out

    def _branch(self, jump: int, test: int, root: int) -> int:
        """What it computes is not known afterwards, since it may have been skipped."""
        known, place = dict(self._known), len(self.code)
        self._emit(jump, test, test)
        register = self._value(root)
        self.code[place + WIDTH - 2], self._known = len(self.code), known
        return register
