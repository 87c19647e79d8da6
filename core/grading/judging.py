"""The one judge of answers: for a practice lab's checks, for marking, and for checking a key."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import N_, tr
from core.grading.bench import Bench, Doubt, Memory
from core.grading.entries import entries
from core.grading.tasks import TOO_LONG, OutOfTimeError, Trial
from core.grading.typed_numbers import Reading, read_number
from core.grading.vocabulary import WORDS
from core.grading.work import Keys, Work
from core.lab.braces import in_prose
from core.lab.calculation import as_number
from core.lab.model import Lab, RunSpec
from core.lab.questions import CHOICE, NUMBER, TASK, Question
from core.lab.variants import as_handed_out, with_student
from core.lab.writing import experiment_keys

# An answer this small is zero but for rounding.
ZERO = 1e-12


class Status(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    BLANK = "blank"
    UNREADABLE = "unreadable"
    BY_HAND = "by-hand"


STATUS_NAMES = {
    Status.RIGHT: N_("Correct"),
    Status.WRONG: N_("Incorrect"),
    Status.BLANK: N_("No answer"),
    Status.UNREADABLE: N_("Unreadable"),
    Status.BY_HAND: N_("To be marked by hand"),
}


@dataclass(frozen=True)
class Judgement:
    """Its texts are in the language that was current when it was made."""

    status: Status
    # Those earned, and those that the question is worth.
    points: float = 0.0
    most: float = 0.0
    # A sentence that never gives the answer away.
    reason: str = ""
    # The number as it was read, or the choice's text.
    read_as: str = ""
    # The right number, the right choice's text or the model answer; and that number or position.
    expected: str = ""
    value: float | None = None


class Expected(NamedTuple):
    value: float
    doubts: list[Doubt]


def choice_of(lab: Lab, question: Question, typed: str) -> int | None:
    """Its position from 1. An answer is that number; or the option's text, or its letter."""
    text, count = typed.strip().casefold(), len(question.choices)
    if (number := re.fullmatch(r"([0-9]{1,2})(\.0|[.)])?", text)) and 1 <= int(number[1]) <= count:
        return int(number[1])
    for place, texts in enumerate(question.choices, 1):
        if text in (in_prose(one, lab.values).strip().casefold() for one in texts.values()):
            return place
    letter = re.fullmatch(r"\(?([a-z])[.)]?", text)
    return place if letter and (place := ord(letter[1]) - ord("a") + 1) <= count else None


def margin(question: Question, value: float) -> float:
    """How far from `value` an answer may be. One that is just on the edge is right."""
    rounding = ZERO * (abs(value) if abs(value) > ZERO else 1)
    return max(question.tolerance * abs(value), question.absolute) + rounding


class Judge:
    """For one master. It remembers the latest runs, which students' variants often share, and so
    serves one thread at a time."""

    def __init__(self, master: Lab) -> None:
        self.master, self._memory = as_handed_out(master), Memory()

    def variant(self, student: str) -> Lab:
        """Raises InputError if it is not a valid lab."""
        return with_student(self.master, student)

    def bench(self, lab: Lab, question: Question) -> Bench:
        experiment = lab.experiments[lab.index_of(question.experiment)]
        return Bench(lab, question, experiment, WORDS, self._memory)

    def expected(self, lab: Lab, question: Question) -> Expected:
        """A number, or the right choice's position, in a variant. Raises InputError."""
        bench, formula = self.bench(lab, question), question.key.answer
        if not formula:
            raise InputError(tr("the key {key} is missing", key='"answer"'))
        is_named = question.kind == CHOICE and formula not in (*lab.values, *WORDS)
        named = choice_of(lab, question, formula) if is_named else None
        value = named or as_number(bench.value(formula))
        if not math.isfinite(value):
            raise InputError(tr("the key gives no finite number"))
        if question.kind == CHOICE and value not in range(1, len(question.choices) + 1):
            raise InputError(tr("the key gives {value}, which is no choice's position",
                                value=notation.number(value)))  # fmt: skip
        return Expected(float(value), bench.doubts)

    def judge(self, work: Work, only: Iterable[str] | None = None) -> dict[str, Judgement]:
        """By id, each question or `only` some. It raises nothing: where the key is at fault, the
        answer is left to be marked by hand."""
        wanted = None if only is None else set(only)
        questions = [one for one in self.master.questions if wanted is None or one.id in wanted]
        try:
            lab = self.variant(work.student)
        except InputError as error:
            return {one.id: _scored(one, _no_key(error)) for one in questions}
        return {one.id: _scored(one, self._judge(lab, one, work)) for one in questions}

    def _judge(self, lab: Lab, question: Question, work: Work) -> Judgement:
        typed = work.answers.get(question.id, "").strip()
        try:
            if question.kind == TASK:
                place = lab.index_of(question.experiment)
                return self.task(
                    lab, question, work.setup(question.id, lab.experiments[place].name, place)
                )
            if question.kind in (NUMBER, CHOICE):
                return self._closed(lab, question, typed)
        except InputError as error:
            return _no_key(error) if typed or question.kind == TASK else Judgement(Status.BLANK)
        status = Status.BY_HAND if typed else Status.BLANK
        return Judgement(status, expected=in_prose(question.key.answer, lab.values))

    def _closed(self, lab: Lab, question: Question, typed: str) -> Judgement:
        value, doubts = self.expected(lab, question)
        if question.kind == NUMBER:
            judgement = _number(question, read_number(typed), value)
        else:
            judgement = _choice(lab, question, choice_of(lab, question, typed), int(value))
        if not typed:
            judgement = replace(judgement, status=Status.BLANK, reason="")
        grave = next((doubt.text for doubt in doubts if doubt.is_grave), "")
        if grave and judgement.status is Status.WRONG:
            judgement = replace(judgement, status=Status.BY_HAND, reason=_no_key(grave).reason)
        return replace(judgement, value=value)

    def task(self, lab: Lab, question: Question, setup: Keys) -> Judgement:
        """It is done if any run does it. Raises InputError if the key is at fault."""
        bench = self.bench(lab, question)
        trial, own = Trial(bench), list(entries(bench, setup))
        given = list(entries(bench, experiment_keys(bench.experiment)))
        made = [one for one in own if not any(_is_same(one, other) for other in given)]
        # What is said is about the latest run that could have been meant for this task.
        made.reverse()
        made.sort(key=lambda one: isinstance(one, RunSpec) and not trial.takes(one))
        reasons = []
        for run in (*made, *(one for one in own if one not in made)):
            try:
                reasons.append(str(run) if isinstance(run, InputError) else trial.failing(run))
            except OutOfTimeError:
                return Judgement(Status.BY_HAND, reason=tr(TOO_LONG))
            if not reasons[-1]:
                return Judgement(Status.RIGHT)
        if not made:
            return Judgement(Status.BLANK, reason=tr("No run has been added or changed."))
        if grave := next((doubt.text for doubt in bench.doubts if doubt.is_grave), ""):
            return _no_key(grave)
        return Judgement(Status.WRONG, reason=reasons[0])


def _is_same(one: RunSpec | InputError, other: RunSpec | InputError) -> bool:
    if isinstance(one, InputError) or isinstance(other, InputError):
        return False
    return (one.method_key, one.settings, one.start, one.restarts) == (
        other.method_key, other.settings, other.start, other.restarts,
    )  # fmt: skip


def _scored(question: Question, judgement: Judgement) -> Judgement:
    earned = question.points if judgement.status is Status.RIGHT else 0.0
    return replace(judgement, points=earned, most=question.points)


def _no_key(cause: object) -> Judgement:
    reason = tr("The key has no answer for this variant: {cause}.", cause=str(cause).rstrip("."))
    return Judgement(Status.BY_HAND, reason=reason)


def _number(question: Question, reading: Reading, value: float) -> Judgement:
    meant = list(reading.values)
    asks_for_percent = any(re.search("%|per ?cent|por ?c[ei]", t) for t in question.text.values())
    if reading.is_percent and (asks_for_percent or abs(value) > 1):
        meant += [100 * one for one in reading.values]
    right = [one for one in meant if abs(one - value) <= margin(question, value)]
    status, reason = Status.RIGHT, ""
    if not meant:
        status, reason = Status.UNREADABLE, tr("Type a number, such as 0.5, 5e-1 or 1/2.")
    elif not right and abs(value) <= ZERO and question.tolerance and not question.absolute:
        # No share of zero says how near is near enough.
        status = Status.BY_HAND if min(map(abs, meant)) < question.tolerance else Status.WRONG
    elif not right:
        status = Status.WRONG
    read_as = str(Reading(tuple(right[:1])) if right else reading)
    expected = notation.number(value * (abs(value) > ZERO), 6)
    return Judgement(status, reason=reason, read_as=read_as, expected=expected)


def _choice(lab: Lab, question: Question, chosen: int | None, right: int) -> Judgement:
    texts = [lab.shown(one) for one in question.choices]
    if chosen is None:
        reason = tr("It is none of the choices.")
        return Judgement(Status.UNREADABLE, reason=reason, expected=texts[right - 1])
    status = Status.RIGHT if chosen == right else Status.WRONG
    return Judgement(status, read_as=texts[chosen - 1], expected=texts[right - 1])
