"""What a rule can validly say, but seldom means. The editor tells how it has been read."""

import re
from collections.abc import Iterator
from itertools import chain

from core.base.i18n import tr
from core.methods.rule import operations as rule_op
from core.methods.rule.parser import Rule
from core.problems.formula import interpreter as op
from core.problems.formula.expression import ZERO

# Names that a constant has when one of the given names was meant.
_MEANT = {"X": "x", "f": "F", "G": "g", "K": "k", "xk": "x", "gk": "g", "Hk": "H"}
_EARLIER = re.compile(r".+(prev|old|last|_ant)|(prev|old|last)_.+")
_FUNCTIONS = {*range(rule_op.LESS)} - {op.ADD, op.SUBTRACT, op.MULTIPLY, op.DIVIDE, op.NEGATE}


def caution(rule: Rule) -> str:
    """The first, if there is one."""
    return next(chain(_of_lines(rule), _of_constants(rule), _of_functions(rule)), "")


def _of_lines(rule: Rule) -> Iterator[str]:
    for place, line in enumerate(rule.lines):
        is_changed = any(later.name == line.name for later in rule.lines[place + 1 :])
        if line.node == ZERO and is_changed and line.name not in rule.remembered:
            yield tr(
                "{name} = 0 runs in every update, so {name} remembers nothing. Without that "
                "line it starts at 0.",
                name=line.statement.target.text,
            )


def _of_constants(rule: Rule) -> Iterator[str]:
    exponents = {node.b for node in rule.nodes if node.operation == op.POWER}
    for name, word in rule.constants.items():
        is_counter = name == "t" and rule.inputs[name] in exponents
        if meant := "k" if is_counter else _MEANT.get(name):
            yield tr(
                "{name} is a constant here. Did you mean {meant}?", name=word.text, meant=meant
            )
        elif _EARLIER.fullmatch(name):
            yield tr("{name} is a constant until a line assigns it.", name=word.text)
        elif re.fullmatch("[xg][0-9]+", name) and name[1:] != "0":
            yield tr("{name} is a constant here, and not an element of a vector.", name=word.text)


def _of_functions(rule: Rule) -> Iterator[str]:
    for node, shape, (first, last) in zip(rule.nodes, rule.shapes, rule.spans, strict=False):
        has_bars = (first.kind, last.kind) == ("open", "close")
        if node.operation == op.ABS and shape == rule_op.VECTOR and has_bars:
            yield tr("|v| is taken element by element. A vector's length is norm(v).")
        elif shape == rule_op.MATRIX and node.operation in _FUNCTIONS:
            yield tr("A function of a matrix is taken element by element.")
