"""What an instructor does to a lab's questions. Each edit raises InputError if it is refused."""

from dataclasses import replace
from itertools import count
from typing import Any

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import tr
from core.lab.guide import Texts
from core.lab.model import Lab, put
from core.lab.questions import (
    CHOICE,
    MAX_KEY_RUNS,
    MAX_QUESTIONS,
    TASK,
    Question,
    Task,
    key_run_name,
    question_keys,
    read_questions,
)
from core.lab.writing import experiment_keys
from core.settings.toml_section import Section

_NO_CHOICES: tuple[Texts, ...] = ({}, {})


def with_text(texts: Texts, language: str, text: str) -> Texts:
    return {code: one for code, one in {**texts, language: text}.items() if one}


def with_question(lab: Lab, index: int, question: Question) -> Lab:
    """Replace one, or add one at the end. It is checked as a lab file's would be."""
    questions = put(lab.questions, index, question)
    read_questions(Section({"question": [*map(question_keys, questions)]}))
    return replace(lab, questions=questions)


def added(lab: Lab, kind: str, experiment: str) -> Lab:
    if len(lab.questions) >= MAX_QUESTIONS:
        raise InputError(tr("A lab may have up to {most} questions.", most=MAX_QUESTIONS))
    taken = {one.id.casefold() for one in lab.questions}
    name = next(f"q{k}" for k in count(len(taken) + 1) if f"q{k}" not in taken)
    question = of_kind(Question(name, kind, {}, experiment=experiment), kind)
    return with_question(lab, len(lab.questions), question)


def of_kind(question: Question, kind: str) -> Question:
    """It keeps its texts and points. One kind's key means nothing to another."""
    choices = (question.choices or _NO_CHOICES) if kind == CHOICE else ()
    key = question.key if kind == question.kind else replace(question.key, answer="", task=Task())
    return replace(question, kind=kind, choices=choices, key=key)


def removed(lab: Lab, index: int) -> Lab:
    name = lab.questions[index].id
    questions = lab.questions[:index] + lab.questions[index + 1 :]
    return replace(lab, questions=questions).with_answer(name, "").with_pin(name, None)


def swapped(lab: Lab, first: int, second: int) -> Lab:
    old = lab.questions
    return replace(lab, questions=put(put(old, first, old[second]), second, old[first]))


def choices_text(question: Question, language: str) -> str:
    return "\n".join(one.get(language, "").replace("\n", " ") for one in question.choices).rstrip()


def with_choices(question: Question, language: str, text: str) -> Question:
    """One on each line. Those of the other language keep their places."""
    lines, old = text.split("\n"), question.choices
    choices = [
        with_text(old[k] if k < len(old) else {}, language, "".join(lines[k : k + 1]).strip())
        for k in range(max(len(lines), len(old), 2))
    ]
    while len(choices) > 2 and not choices[-1]:
        choices.pop()
    return replace(question, choices=tuple(choices))


def with_task(question: Question, **changes: Any) -> Question:
    return replace(question, key=replace(question.key, task=replace(question.key.task, **changes)))


def taking_run(lab: Lab, index: int, place: int, run: int) -> Lab:
    """Move a run of the experiment at `place` into a question's key, and so out of the students'
    copy. It becomes the solution of a task that has none."""
    question, experiment = lab.questions[index], lab.experiments[place]
    if lab.index_of(question.experiment) != place:
        raise InputError(tr("This question is about another experiment. Go to that one first."))
    if len(experiment.runs) < 2:
        raise InputError(tr("The students need a run too. Add or duplicate one for the key."))
    if len(question.key.runs) >= MAX_KEY_RUNS:
        raise InputError(tr("A key may have up to {most} runs.", most=MAX_KEY_RUNS))
    taken = {key_run_name(one) for other in lab.questions for one in other.key.runs}
    taken |= {*experiment.run_names()}
    name = next(f"key{k}" for k in count(1) if f"key{k}" not in taken)
    keys = {**experiment_keys(experiment)["run"][run], "name": name}
    rest = experiment.without_run(run)
    # Without a start of its own it follows the lab's, which may differ by student.
    is_usual = experiment.start_of(experiment.runs[run], lab.seed) == rest.start_of(
        rest.runs[0], lab.seed
    )
    left_out = {"sweep", "enabled", *(["start"] if is_usual else [])}
    keys = {key: value for key, value in keys.items() if key not in left_out}
    question = replace(question, key=replace(question.key, runs=(*question.key.runs, keys)))
    if question.kind == TASK and not question.key.task.solution:
        question = with_task(question, solution=name)
    return with_question(lab.with_experiment(place, rest), index, question)


def without_key_run(question: Question, place: int) -> Question:
    runs, task = question.key.runs, question.key.task
    gone = {
        one: ""
        for one in ("solution", "follows")
        if getattr(task, one) == key_run_name(runs[place])
    }
    key = replace(question.key, runs=runs[:place] + runs[place + 1 :])
    return with_task(replace(question, key=key), **gone)


def with_key_rate(question: Question, place: int, text: str) -> Question:
    """A number, or a formula that suits every variant. Blank leaves it automatic."""
    run = {key: value for key, value in question.key.runs[place].items() if key != "rate"}
    if text := text.strip().removeprefix("{").removesuffix("}"):
        number = notation.parse_number(text)
        run["rate"] = f"{{{text}}}" if number is None else number
    return replace(question, key=replace(question.key, runs=put(question.key.runs, place, run)))
