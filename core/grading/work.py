"""What marking takes from a student: their id, answers and runs. Their problem, seed, variables and
locks are never read, so their file needs no table, and cannot make the reading slow."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from core.base.errors import InputError
from core.lab.answers import Pin, read_answers, read_pins, read_student
from core.lab.model import MAX_NOTES, Lab
from core.lab.questions import MAX_QUESTIONS
from core.lab.reading import MAX_EXPERIMENTS, name_of
from core.lab.writing import experiment_keys
from core.settings.toml_section import Section

Keys = Mapping[str, Any]


@dataclass(frozen=True)
class Work:
    student: str = ""
    answers: Mapping[str, str] = field(default_factory=dict)
    pins: Mapping[str, Pin] = field(default_factory=dict)
    # Each one's section of the lab file, unchecked.
    experiments: tuple[Keys, ...] = ()
    # By question, the name that its experiment has in their file. They may have changed it.
    about: Mapping[str, str] = field(default_factory=dict)
    author: str = ""
    notes: str = ""
    title: str = ""

    def setup(self, question: str, name: str, place: int) -> Keys:
        """The experiment by which a task is judged: the pinned one, or else the one that has
        this name or place in the master."""
        if question in self.pins:
            return self.pins[question].setup
        names = self.about.get(question), name
        named = (one for wanted in names for one in self.experiments if one["name"] == wanted)
        return next(named, self.experiments[place] if place < len(self.experiments) else {})


def work_of(lab: Lab) -> Work:
    return Work(
        lab.student, lab.answers, lab.pins, tuple(map(experiment_keys, lab.experiments)),
        {one.id: one.experiment for one in lab.questions}, lab.author, lab.notes, lab.title,
    )  # fmt: skip


def work_in(top: Section) -> Work:
    about = {}
    with suppress(InputError):
        for question in top.tables("question", MAX_QUESTIONS):
            about[question.text("id")] = question.text("experiment")
    sections = enumerate(top.tables("experiment", MAX_EXPERIMENTS))
    return Work(
        read_student(top), read_answers(top), read_pins(top),
        tuple({**one.values, "name": name_of(one, place)} for place, one in sections), about,
        top.text("author"), top.text("notes", longest=MAX_NOTES), top.text("title"),
    )  # fmt: skip
