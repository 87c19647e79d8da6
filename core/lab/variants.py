"""A lab as another student, or another seed, has it; and the copies that are made of a master."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from core.base import notation
from core.base.i18n import tr
from core.datasets import source
from core.lab.answers import Pin
from core.lab.braces import names_in
from core.lab.calculation import variables_in
from core.lab.model import Experiment, Lab
from core.lab.questions import NO_KEY, question_keys
from core.lab.reading import read_experiment
from core.lab.templates import leaves
from core.lab.toml_text import as_read
from core.lab.variables import Variable, read_variables
from core.lab.writing import experiment_keys, problem_keys
from core.problems import Problem
from core.settings.toml_section import MAX_TEXT, Context, Section


def reread(lab: Lab, keys: Mapping[str, Any], problem: Problem, place: int = 0) -> Experiment:
    """An experiment's keys, with the lab's values. If they name a table it is that of `problem`,
    which is not read again."""
    context = Context(seed=lab.seed, with_limits="theory" not in lab.guide.hidden)
    section = Section(keys, f"experiment[{place + 1}]", context)
    own = section.table("problem").values
    if problem.table and ("table" in own or "table_text" in own):
        context = replace(context, table=problem.table)
        held = {key: problem.source[key] for key in source.SOURCES if key in problem.source}
        others = {key: own[key] for key in own if key not in (*source.SOURCES, source.DIGEST)}
        keys = {**keys, "problem": others | held}
    elif "table" in own or "table_text" in own:
        section.fail(tr("its table is no longer in the lab"))
    return read_experiment(Section(keys, section.place, context), place, lab.values)[0]


def redrawn(lab: Lab) -> Lab:
    """With each template's value as the lab's variables, seed and student now give it. Raises
    InputError if that variant is not a valid lab."""

    def again(experiments: Iterable[Experiment]) -> tuple[Experiment, ...]:
        return tuple(
            _keeping_problem(reread(lab, experiment_keys(one), one.problem, place), one)
            if one.all_templates
            else one
            for place, one in enumerate(experiments)
        )

    # A variable that only a text reads must have a value too.
    _ = lab.values
    experiments = again(lab.experiments)
    is_same = lab.handed_out == lab.experiments
    return replace(
        lab, experiments=experiments, handed_out=experiments if is_same else again(lab.handed_out)
    )


def _keeping_problem(new: Experiment, old: Experiment) -> Experiment:
    """Results are remembered by the problem that they belong to."""
    is_same = as_read(problem_keys(new.problem)) == as_read(problem_keys(old.problem))
    return replace(new, problem=old.problem) if is_same else new


def with_student(lab: Lab, student: str) -> Lab:
    """Raises InputError if their variant is not a valid lab."""
    student = notation.one_line(student)[:MAX_TEXT]
    other = replace(lab, student=student)
    return other if other.values == lab.values else redrawn(other)


def with_variables(lab: Lab, variables: Sequence[Variable]) -> Lab:
    """Raises InputError if they are not valid, or lack one that an experiment reads."""
    if len(stated := {one.name: one.stated for one in variables}) < len(variables):
        Section({}, "variables").fail(tr("a name appears twice"))
    return redrawn(replace(lab, variables=read_variables(Section(stated, "variables"))))


def as_handed_out(lab: Lab) -> Lab:
    """A practice lab without the student's edits, to which its key refers."""
    return replace(lab, experiments=lab.handed_out or lab.experiments, handed_out=())


def _unanswered(lab: Lab) -> Lab:
    blank = replace(as_handed_out(lab), author="", notes="", answers={}, pins={}, practice=False)
    return with_student(blank, "")


def as_master(lab: Lab, seed: int) -> Lab:
    """A practice lab, to be set for marks. Another seed gives every student other numbers."""
    return replace(_unanswered(lab), guide=replace(lab.guide, is_copy=False)).with_seed(seed)


def _handed(lab: Lab) -> Lab:
    locked = tuple(dict.fromkeys([*lab.guide.locked, "seed"]))
    return replace(lab, guide=replace(lab.guide, locked=locked, is_copy=True))


def copy_for_class(lab: Lab) -> Lab:
    """A practice lab keeps its key, by which students check their answers."""
    if not lab.practice:
        return students_copy(lab)
    blank = _handed(_unanswered(lab))
    return replace(blank, practice=True, handed_out=blank.experiments)


def students_copy(master: Lab) -> Lab:
    """With no key, nor any derived variable that only the key reads. Its seed is locked, since
    marking takes the master's."""
    lab = _unanswered(master)
    lab = replace(lab, questions=tuple(replace(one, key=NO_KEY) for one in lab.questions))
    needed, kept = _names_read(lab), list[Variable]()
    for variable in reversed(lab.variables):
        if variable.name in needed or not variable.formula:
            kept.insert(0, variable)
            needed |= variables_in(variable.formula or "0", lab.values)
    return _handed(replace(lab, variables=tuple(kept)))


def _names_read(lab: Lab) -> set[str]:
    parts = [
        lab.guide.instructions,
        *map(question_keys, lab.questions),
        *map(experiment_keys, lab.experiments),
        *(one.keys for one in lab.set_aside),
    ]
    texts = (value for part in parts for _, value in leaves(part) if isinstance(value, str))
    return set().union(*(names_in(text, lab.values) for text in texts))


def pin_of(experiment: Experiment, plot: str = "", run: int = 0, at: float | None = None) -> Pin:
    """`at` is the timeline's iteration."""
    keys = experiment_keys(experiment)
    if "table_text" in keys["problem"]:
        keys["problem"]["table_text"] = ""
    return Pin(keys, plot, run, at)


def pinned(lab: Lab, pin: Pin) -> tuple[int, Experiment]:
    """The position of the experiment that was pinned, and that experiment as it then was. Raises
    InputError if it has left the lab, or no longer suits it."""
    index = lab.index_of(Section(pin.setup).text("name"))
    return index, _keeping_problem(
        reread(lab, pin.setup, lab.experiments[index].problem, index), lab.experiments[index]
    )
