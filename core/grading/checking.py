"""Tries a master's key on many variants, and lists those in which it makes no sense."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import tr, tr_count
from core.grading.entries import allowed
from core.grading.judging import ZERO, Judge, Status, margin
from core.grading.tasks import TOO_LONG, OutOfTimeError, Trial
from core.lab.braces import doubtful_braces
from core.lab.guide import Texts, hides_panel
from core.lab.model import Lab
from core.lab.questions import NUMBER, TASK, TEXT, Question
from core.lab.variables import listing
from core.lab.writing import experiment_keys
from core.methods import METHODS

USUAL_VARIANTS = 100
_OF_THEORY = re.compile("eigenvalues|lambda_m|condition|optimum|F_min")


@dataclass(frozen=True)
class Fault:
    # Empty if it is the lab's own.
    question: str
    # As it was met in the first of the variants.
    text: str
    # If not, it is a warning.
    is_grave: bool
    # An id that has each of the variants in which it was met; none if it is in no one of them.
    students: list[str] = field(default_factory=list)


class Tried(NamedTuple):
    # The right number, or the right choice's position.
    value: float | None
    faults: list[Fault]


@dataclass(frozen=True)
class KeyCheck:
    # An id for each variant that was tried, and its values. The empty id is the lab without one.
    variants: dict[str, str]
    faults: list[Fault]
    # By question and then id: the right number, or the right choice's position.
    answers: dict[str, dict[str, float]]

    @property
    def is_sound(self) -> bool:
        return not any(fault.is_grave for fault in self.faults)

    def describe(self, fault: Fault) -> str:
        text = ": ".join(filter(None, [fault.question, fault.text.rstrip(".")])) + "."
        if len(fault.students) in (0, len(self.variants)):
            return text
        count, first = len(fault.students), fault.students[0]
        where = tr_count(
            "In {n} of {total} variants: {values}.",
            "In {n} of {total} variants, such as {values}.",
            count, n=count, total=len(self.variants), values=self.variants[first],
        )  # fmt: skip
        return f"{text} {where}"


def students_to_try(lab: Lab, most: int = USUAL_VARIANTS) -> dict[str, str]:
    """Ids with different variants: all of them, if there are no more than `most`."""
    drawn = [one for one in lab.variables if not one.formula]
    possible = math.prod(len({*one.values}) or one.count for one in lab.variables)
    wanted, found = min(most, possible), dict[str, str]()
    for student in chain([""], map(str, range(1, 100 * most))):
        found.setdefault(listing({one.name: one.pick(lab.seed, student) for one in drawn}), student)
        if len(found) == wanted:
            break
    return {student: values for values, student in found.items()}


def check_key(
    master: Lab, most: int = USUAL_VARIANTS, goes_on: Callable[[int, int], bool] | None = None
) -> KeyCheck:
    """`goes_on` is told how many variants are done, of how many, and may stop the check there."""
    judge, students = Judge(master), students_to_try(master, most)
    faults: dict[tuple[str, str], Fault] = {}
    answers: dict[str, dict[str, float]] = {one.id: {} for one in master.questions}
    tried: dict[str, str] = {}
    for student, values in students.items():
        if goes_on and not goes_on(len(tried), len(students)):
            break
        tried[student] = values
        for fault in _faults(judge, student, answers):
            # The same fault has other numbers in each variant.
            kind = fault.question, re.sub(r"-?\d[\d.\xa0]*(e-?\d+)?", "", fault.text)
            if student not in (met := faults.setdefault(kind, fault).students):
                met.append(student)
    found = [*faults.values(), *_lacks(judge.master), *_shared(master, answers)]
    found += _printed(judge, answers)
    return KeyCheck(tried, sorted(found, key=lambda f: not f.is_grave), answers)


def _faults(judge: Judge, student: str, answers: dict[str, dict[str, float]]) -> Iterator[Fault]:
    try:
        lab = judge.variant(student)
    except InputError as error:
        yield Fault("", str(error), True)
        return
    yield from _in_texts(lab)
    for question in lab.questions:
        try:
            value, faults = try_question(lab, question, judge)
        except InputError as error:
            value, faults = None, [Fault(question.id, str(error), True)]
        if value is not None:
            answers[question.id][student] = value
        yield from faults


def try_question(lab: Lab, question: Question, judge: Judge | None = None) -> Tried:
    """Its key in one variant. Raises InputError if that has a mistake."""
    judge = judge or Judge(lab)
    if question.kind in (TASK, TEXT):
        return Tried(None, [*_of_task(judge, lab, question)] if question.kind == TASK else [])
    value, doubts = judge.expected(lab, question)
    faults = [Fault(question.id, *doubt) for doubt in doubts]
    if abs(value) <= ZERO and question.tolerance and not question.absolute:
        text = tr("the answer is 0, which needs an absolute tolerance")
        faults.append(Fault(question.id, text, False))
    return Tried(value, faults)


def _of_task(judge: Judge, lab: Lab, question: Question) -> Iterator[Fault]:
    bench = judge.bench(lab, question)
    trial = Trial(bench)
    yield from (Fault(question.id, *doubt) for doubt in bench.doubts)
    if judge.task(lab, question, experiment_keys(bench.experiment)).status is Status.RIGHT:
        yield Fault(question.id, tr("the lab as it is handed out already does the task"), True)
    if name := question.key.task.solution:
        try:
            why = trial.failing(allowed(bench, bench.run(name)))
        except OutOfTimeError:
            why = tr(TOO_LONG)
        if why:
            yield Fault(question.id, tr("the solution fails. {reason}", reason=why), True)


def _lacks(lab: Lab) -> Iterator[Fault]:
    yield from (Fault("", waiting.reason, True) for waiting in lab.set_aside)
    for one in lab.questions:
        if one.kind == TASK and not (one.key.task.solution or one.key.task.follows):
            yield Fault(one.id, tr("with no solution, nothing shows that it can be done"), False)


def _in_texts(lab: Lab) -> Iterator[Fault]:
    texts: list[tuple[str, Texts]] = [("", lab.guide.instructions)]
    for one in lab.questions:
        texts += [(one.id, own) for own in (one.text, *one.choices, one.key.hint, one.key.feedback)]
    for question, own in texts if lab.variables else ():
        found = (part for text in own.values() for part in doubtful_braces(text, lab.values))
        for part in dict.fromkeys(found):
            text = tr("{part} is shown as it is typed, since it has no value", part=part)
            yield Fault(question, text, False)


def _shared(lab: Lab, answers: dict[str, dict[str, float]]) -> Iterator[Fault]:
    """A choice has few answers in any case."""
    for question in lab.questions:
        values = answers[question.id].values()
        if question.kind == NUMBER and len(values) > 1:
            highest = min(value + margin(question, value) for value in values)
            lowest = max(value - margin(question, value) for value in values)
            if lowest <= highest:
                number = notation.number((lowest + highest) / 2, 4)
                text = tr("{number} is right in every variant, so it can be copied", number=number)
                yield Fault(question.id, text, False)


def _printed(judge: Judge, answers: dict[str, dict[str, float]]) -> Iterator[Fault]:
    """Answers that a student can read off the window. In only some variants, it is chance."""
    if judge.master.practice or "theory" in judge.master.guide.hidden:
        return

    def is_among(shown: Callable[[Lab, Question], Iterator[float]], question: Question) -> bool:
        return all(
            any(math.isclose(value, one) for one in shown(judge.variant(student), question))
            for student, value in answers[question.id].items()
        )

    for question in judge.master.questions:
        if question.kind != NUMBER or not answers[question.id]:
            continue
        if is_among(_limits, question):
            text = tr("the answer is a stability limit, which the window shows beside the rate. "
                      "Hide the theory")  # fmt: skip
            yield Fault(question.id, text, False)
        # A count may be 2 by chance, and so may an eigenvalue.
        elif _OF_THEORY.search(question.key.answer) and is_among(_in_theory, question):
            text = tr("the answer is a number that the Theory panel shows. Hide the theory")
            yield Fault(question.id, text, False)


def _in_theory(lab: Lab, question: Question) -> Iterator[float]:
    """A quadratic's eigenvalues, condition number and minimum."""
    problem = lab.experiments[lab.index_of(question.experiment)].problem
    if problem.is_small_quadratic and not hides_panel(lab.guide.hidden, "theory"):
        yield from problem.eigenvalues
        if (sizes := abs(problem.eigenvalues)).min():
            yield sizes.max() / sizes.min()
        if problem.optimum is not None:
            yield from (*problem.optimum, problem.least_value or 0.0)


def _limits(lab: Lab, question: Question) -> Iterator[float]:
    """Of the experiment's runs, and of any that a student may add."""
    experiment = lab.experiments[lab.index_of(question.experiment)]
    problem, runs = experiment.problem, [(run.method, run.settings) for run in experiment.runs]
    if "runs" not in lab.guide.locked:
        runs += [(method, method.defaults()) for method in METHODS.values()]
    for method, settings in runs if problem.is_quadratic else ():
        if method.obstacle(problem):
            continue
        if limit := method.stability_limit(problem, method.filled(problem, settings)):
            yield limit.rate
