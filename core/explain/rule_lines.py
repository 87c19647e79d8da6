"""Each line of a rule with its numbers: a typed rule's, or those of a built-in that is `Written`.

The interpreter takes the step again, from what the method had in memory, and keeps every line.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from core.base.i18n import tr
from core.compiled import Matrix
from core.engine.run import advance, new_state, restart
from core.explain.html import equation, note
from core.explain.rule_notation import right_side, symbol
from core.explain.step import Step
from core.methods.common.written import Written
from core.methods.rule.assembly import Program
from core.methods.rule.interpreter import Machine
from core.methods.rule.method import RULE, constant, constants_in, rule_of, typed_method
from core.methods.rule.operations import MATRIX, NUMBER
from core.methods.rule.parser import Line, Rule
from core.methods.rule.statements import identity
from core.problems.formula.tokens import Token

# A line with up to so many signs and names has the numbers put in their places.
SHORT = 7
# After more characters than this, a result would be off the panel, so it goes below.
LONG = 40


def rule_lines(step: Step, problem_values: Mapping[str, Any]) -> list[str] | None:
    """None for a method that is not a rule. It ends with the line that failed, if one did."""
    settings, size = step.run.settings, step.problem.size
    if step.run.method.written:
        written = step.run.method.written(settings, step.values)
        rule = rule_of(written.text)
        constants = {w.text: step.values[written.key_of(w.text)] for w in rule.constants.values()}
        names = {line.name: line.statement.target.text for line in rule.lines}
        memory = {n: step.values[f"{written.key_of(names[n])}_before"] for n in rule.remembered}
    elif isinstance(settings.get(RULE), str):
        written, constants = Written([settings[RULE]]), constants_in(settings)
        rule = rule_of(written.text, constants)
        program, before = Program(rule, size), step.values["registers_before"]
        memory = {n: _read(before, program, program.inputs[n], size) for n in rule.remembered}
    else:
        return None
    given, results = _take_again(step, written.text, rule, constants, memory)
    # What a search has found is not given beforehand.
    listed = {name: given[name] for name in given if not (written.remarks and name == "α")}
    lines = list(_worked(rule, given, results))
    if len(lines) == len(results):
        lines[-1:-1] = [equation(remark, problem_values) for remark in written.remarks]
    return [*_givens(rule, listed), *lines]


def _read(registers: Matrix, program: Program, row: int, size: int) -> Any:
    if program.shapes[row] == MATRIX:
        return registers[row : row + size, :size]
    return registers[row, 0] if program.shapes[row] == NUMBER else registers[row, :size]


def _take_again(
    step: Step, text: str, rule: Rule, constants: Mapping[str, float], memory: Mapping[str, Any]
) -> tuple[dict[str, Any], list[Any]]:
    """The value of each name where the update began, and of each line that it got through."""
    method, size = typed_method(text, constants), step.problem.size
    settings = method.defaults() | {constant(name).key: float(v) for name, v in constants.items()}
    run, program = new_state(step.problem, method, settings, step.seed), Program(rule, size)
    machine = run.method_state
    assert isinstance(machine, Machine)
    restart(run, step.x.copy())
    advance(run, 1)
    registers, run.iteration = machine.registers, step.iteration
    for name, value in memory.items():
        row = program.inputs[name]
        # A number fills its lanes.
        target = _read(registers, program, row, size) if np.ndim(value) else registers[row]
        target[...] = value
    method.step(run, machine)
    given = {name: _read(registers, program, program.inputs[name], size) for name in rule.inputs}
    given |= {"F": step.values["F"], "g": step.values["g"], **memory}
    if not run.hessians:
        given.pop("H", None)
    done = [row for row, end in program.lines if end <= machine.position]
    return given, [_read(registers, program, row, size) for row in done]


def _earlier(rule: Rule, name: str) -> str:
    """The symbol of a name that this update has not yet assigned."""
    is_marked = name.endswith(("prev", "old", "last", "ant"))
    index = "k" if name == "x" else "k−1" if name in rule.remembered and not is_marked else ""
    return symbol(name, index)


def _givens(rule: Rule, given: Mapping[str, Any]) -> Iterator[str]:
    # With how many of them fit across the panel.
    for group, across in (([*rule.constants], 5), (rule.remembered, 3)):
        names = [name for name in group if name in given]
        for first in range(0, len(names), across):
            shown = names[first : first + across]
            template = "    ".join(f"{_earlier(rule, name)} = {{{name}}}" for name in shown)
            yield equation(template, given)
    if "k" in given:
        # The heading's k counts the iterates, from 0.
        yield note(tr("In these lines k = {k}, since updates count from 1.", k=int(given["k"])))
    if "H" in given:
        yield equation("H = ∇²F(x[k]) = {H}", given)


def _worked(rule: Rule, given: Mapping[str, Any], results: list[Any]) -> Iterator[str]:
    values, assigned = dict(given), set()
    last_move = max(place for place, line in enumerate(rule.lines) if line.name == "x")

    def show(word: Token) -> str:
        name = identity(word.text)
        return symbol(name) if name in assigned else _earlier(rule, name)

    for place, line in enumerate(rule.lines[: len(results) + 1]):
        target = symbol(line.name, "k+1" if place == last_move else "")
        if place == len(results):
            yield equation(f"{target} = {right_side(line.statement, show)}", {})
            return
        sides = [target, *_sides(line, show, values), "{0}"]
        numbers = {**values, "0": results[place]}
        if len(re.sub(r"[\[\]^ ]", "", sides[1])) > LONG:
            yield equation(" = ".join(sides[:-1]), numbers) + equation("    = {0}", numbers)
        else:
            yield equation(" = ".join(sides), numbers)
        values[line.name] = results[place]
        assigned.add(line.name)


def _sides(line: Line, show: Callable[[Token], str], values: Mapping[str, Any]) -> list[str]:
    """In symbols; and in numbers too, where they make a short sum."""
    tokens = line.statement.tokens[:-1]
    names = [identity(token.text) for token in tokens if token.kind == "variable"]
    is_sum = {token.kind for token in tokens} <= {"variable", "+", "-", "*"}
    is_plain = all(np.ndim(values.get(name, [[]])) < 2 for name in names)
    sides = [right_side(line.statement, show)]
    has_terms = len(names) + (line.statement.sign.kind != "=") > 1
    if is_sum and is_plain and has_terms and len(tokens) <= SHORT:
        sides.append(right_side(line.statement, lambda word: f"{{{identity(word.text)}}}", " · "))
    return sides
