"""A typed rule as a method. Its text is the setting `rule`, and a constant a is `constants.a`."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np

from core.base import notation
from core.base.i18n import N_, tr
from core.compiled.lanes import LANES, lane_matrix
from core.compiled.linalg import MAX_MATRIX_SIZE
from core.methods.common.linear_system import system_fields
from core.methods.common.method import Method, needs_matrix
from core.methods.rule import interpreter
from core.methods.rule.assembly import Program
from core.methods.rule.interpreter import Machine
from core.methods.rule.operations import GRAD, VALUE
from core.methods.rule.parser import MAX_CONSTANTS, Rule, parse_rule
from core.methods.rule.statements import MAX_LINES, identity, is_predefined
from core.problems import Problem
from core.settings.parameters import Number, Settings, Text

RULE, CONSTANTS = "rule", "constants"
TITLE = N_("Typed rule")
# Ten of the largest matrices.
MAX_CELLS = 10 * MAX_MATRIX_SIZE**2

_FIELDS = [f"constant{place}" for place in range(MAX_CONSTANTS)]
_LOGGED = [f"logged{place}" for place in range(MAX_LINES)]
_State = type("State", (Machine,), {"__annotations__": dict.fromkeys(_FIELDS + _LOGGED, float)})
_HELP = N_("A constant of the rule: a name that it reads and never assigns.")
# What a name usually stands for: its value, and a spinner's step unless that is by decades.
_USUAL = (
    ("(b|β)2", 0.999, 0.001),
    ("(b|β|γ|ρ)[0-9]*|mom.*|inercia", 0.9, 0.01),
    ("ε.*|eps.*|tol.*", 1e-8, 0),
    ("[nNT]|period.*|restart|every|warmup", 10, 1),
)
_RATE = "(α|η|a|h|lr|rate|step|tasa|paso|learning_rate)[0-9]*"


def is_rate(name: str) -> bool:
    return bool(re.fullmatch(_RATE, identity(name)))


@lru_cache(maxsize=1024)
def constant(name: str) -> Number:
    """Its default is only a guess, for a name that has just been typed."""
    usual = (rest for names, *rest in _USUAL if re.fullmatch(names, identity(name)))
    value, step = next(usual, (0.1, 0))
    return Number(
        f"{CONSTANTS}.{name}", "", float(value), symbol=name, log=not step, step=step, first=1e-4,
        help=_HELP,
    )  # fmt: skip


def constants_in(settings: Settings) -> dict[str, float]:
    prefix = f"{CONSTANTS}."
    return {key.removeprefix(prefix): settings[key] for key in settings if key.startswith(prefix)}


@lru_cache(maxsize=512)
def _parsed(text: str, shadowed: frozenset[str]) -> Rule:
    return parse_rule(text, shadowed)


def rule_of(text: str, constants: Iterable[str] = ()) -> Rule:
    """Raises FormulaError. Among the names of `constants`, e or max is not the usual one."""
    return _parsed(text, frozenset(filter(is_predefined, constants)))


def typed_method(text: str, constants: Iterable[str] = ()) -> Method:
    return _method(text, rule_of(text, constants))


@lru_cache(maxsize=512)
def _method(text: str, rule: Rule) -> Method:
    constants = [constant(word.text) for word in rule.constants.values()]
    program = cache(partial(Program, rule))
    # The prefix keeps a number called value or x1 apart from the log's other columns.
    columns = tuple(f"{RULE}.{line.statement.target.text}" for line in rule.numbers)

    def needs_room(problem: Problem) -> str | None:
        if program(problem.size).cells <= MAX_CELLS:
            return None
        return tr(
            "On this problem the rule would hold more than {most} numbers.",
            most=notation.count(MAX_CELLS),
        )

    return Method(
        key=RULE,
        title=TITLE,
        parameters=(Text(RULE, N_("Rule"), text, help=""), *constants),
        state=_State,
        init=interpreter.init,
        step=interpreter.step,
        stacks=lambda settings: rule.stacks,
        renamed={one.key: field for one, field in zip(constants, _FIELDS, strict=False)},
        columns=columns,
        column_fields=tuple(_LOGGED[: len(columns)]),
        prepare=lambda problem, settings: _fields(rule, program(problem.size), problem.size),
        needs=(*([needs_matrix] if rule.has_matrices else []), needs_room),
        thorough_starts=4096,
    )


def _fields(rule: Rule, program: Program, size: int) -> dict[str, Any]:
    registers = lane_matrix(len(program.shapes), size)
    for row, number in program.numbers.items():
        registers[row, :LANES] = number
    if "I" in program.inputs:
        np.fill_diagonal(registers[program.inputs["I"] :][:size, :size], 1)
    most_tried = sum(one in (VALUE, GRAD) for one in program.code[:: interpreter.WIDTH])
    return system_fields(size * rule.has_matrices) | {
        "code": np.array(program.code, np.int64),
        "body": program.body,
        "end": len(program.code),
        "registers": registers,
        "shapes": np.array(program.shapes, np.int64),
        "constant_count": len(rule.constants),
        "first_slot": Machine.slot_count,
        "memory_end": program.memory_end,
        "result": program.results["x"],
        "logged": np.array([program.results[line.name] for line in rule.numbers], np.int64),
        "logged_count": len(rule.numbers),
        "first_logged_slot": Machine.slot_count + MAX_CONSTANTS,
        "tried": np.zeros((most_tried, size)),
        "tried_gradient": np.zeros(most_tried, np.int64),
    }
