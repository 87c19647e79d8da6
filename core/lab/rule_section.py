"""The keys of a run or a multi-start whose method is a typed rule."""

from typing import Any

from core.base.i18n import N_, tr
from core.methods import Method
from core.methods.rule.method import CONSTANTS, RULE, constant, rule_of, typed_method
from core.methods.rule.statements import GIVEN, RuleSource, identity
from core.problems import FormulaError
from core.settings.parameters import Number, Text
from core.settings.toml_section import Section, quoted

# What was last typed in place of the rule, while that has a mistake. It never runs.
DRAFT = "draft"
_MISSING = N_("{part} is never assigned, so give it a value, as in constants = {example}")


def read_rule(section: Section) -> tuple[Method, dict[str, Any]]:
    """The method, and the settings that hold its constants. It need not read them all, so that
    a line can be commented out."""
    section.required(RULE)
    text = section.setting(Text(RULE, "", "", help=""))
    if not isinstance(section.values.get(CONSTANTS, {}), dict):
        section.reject(CONSTANTS, tr("expected names and numbers, as in { alpha = 0.1 }"))
    table = section.table(CONSTANTS) if CONSTANTS in section else Section({})
    given: dict[str, float] = {}
    for name in map(str, table.values):
        if identity(name) in given:
            table.fail(tr("{name} is given twice", name=quoted(name)))
        given[identity(name)] = table.setting(Number(name, "", None, help=""))
    try:
        rule = rule_of(text, given)
        for name, word in rule.constants.items():
            if name not in given:
                RuleSource(text).refuse(word, _MISSING, example=f"{{ {word.text} = 0.1 }}")
    except FormulaError as error:
        section.fail(f"{RULE}: {error}")
    for name in given.keys() & {*GIVEN, *(line.name for line in rule.lines)}:
        table.fail(tr("{name} is not a constant: it changes as the rule runs", name=quoted(name)))
    values = {constant(word.text).key: given[name] for name, word in rule.constants.items()}
    unread = (name for name in map(str, table.values) if identity(name) not in rule.constants)
    values |= {constant(name).key: given[identity(name)] for name in unread}
    return typed_method(text, given), values


def read_draft(section: Section) -> str | None:
    draft: str | None = section.setting(Text(DRAFT, "", None, help=""))
    return draft
