"""What is said of an answer, in the marking window and in the student's feedback."""

import reprlib
from collections.abc import Iterator
from itertools import islice
from typing import Any

from core.base import notation
from core.base.i18n import tr
from core.grading.judging import STATUS_NAMES, Status
from core.grading.marking.gradebook import Cell, points_text
from core.grading.work import Keys
from core.lab.questions import CHOICE, NUMBER, TEXT
from core.methods.rule.method import CONSTANTS, RULE
from core.settings.parameters import is_number

_RUNS_SHOWN, _KEYS_SHOWN = 8, 30


def verdict(cell: Cell) -> str:
    if cell.points is None:
        return tr("Not marked yet")
    said = tr("Marked by hand") if cell.is_by_hand else tr(STATUS_NAMES[cell.judgement.status])
    if not cell.is_by_hand and cell.judgement.status is Status.BY_HAND:
        return tr("It carries no points")
    return f"{said} · {points_text(cell.points)} / {points_text(cell.question.points)}"


def facts(cell: Cell, shows_key: bool) -> Iterator[tuple[str, str]]:
    """Labels and plain texts, which say nothing of any other student."""
    judgement, question = cell.judgement, cell.question
    is_chosen = question.kind == CHOICE and judgement.read_as
    if cell.typed:
        yield tr("Answer"), judgement.read_as if is_chosen else cell.typed
    if question.kind == NUMBER and judgement.read_as:
        yield tr("Read as"), judgement.read_as
    if shows_key and judgement.expected and question.kind != TEXT:
        yield tr("Expected"), judgement.expected + _tolerance(cell)
    # Why a key failed may quote it.
    if judgement.reason and (shows_key or judgement.status is not Status.BY_HAND):
        yield tr("Reason"), judgement.reason


def _tolerance(cell: Cell) -> str:
    question = cell.question
    if question.kind != NUMBER:
        return ""
    if question.absolute > question.tolerance * abs(cell.judgement.value or 0):
        return f" ± {notation.number(question.absolute)}"
    return f" ± {notation.number(100 * question.tolerance)}%" if question.tolerance else ""


def setup_text(setup: Keys) -> str:
    """A student's experiment. Nothing in it has been checked."""
    runs = setup.get("run")
    listed = (one for one in runs if isinstance(one, dict)) if isinstance(runs, list) else ()
    active = (one for one in listed if one.get("enabled") is not False)
    return "\n".join(map(_run_text, islice(active, _RUNS_SHOWN)))


def _run_text(keys: dict[str, Any]) -> str:
    if isinstance(constants := keys.get(CONSTANTS), dict):
        keys = constants | keys
    unsaid = ("method", RULE, CONSTANTS, "sweep")
    stated = islice((key for key in keys if key not in unsaid), _KEYS_SHOWN)
    settings = ", ".join(f"{key[:40]} = {_value_text(keys[key])}" for key in stated)
    rule = f"\n{keys[RULE][:4000].strip()}" if isinstance(keys.get(RULE), str) else ""
    return f"• {_value_text(keys.get('method', '?'))}: {settings}{rule}"


def _value_text(value: object) -> str:
    if isinstance(value, list) and all(map(is_number, value)):
        return notation.point(value, 8, most=12)
    if isinstance(value, float):
        return notation.number(value, 8)
    return notation.short(value if isinstance(value, str) else reprlib.repr(value), 120)
