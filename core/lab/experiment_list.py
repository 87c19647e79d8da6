"""A lab's experiments: adding, naming and removing them.

An experiment that nobody has named is named for its problem. Such a name is kept in English, as a
run's is, and translated where it is shown.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import PureWindowsPath

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import N_, tr, tr_lab
from core.datasets.builtin import EXAMPLES
from core.lab.examples import example_at
from core.lab.homes import home_of
from core.lab.model import Experiment, Lab
from core.lab.reading import MAX_EXPERIMENTS
from core.problems import Problem
from core.settings.toml_section import MAX_TEXT

_COPY_NUMBER = re.compile(r" \(\d+\)$")


def _description(problem: Problem, translate: Callable[[str], str] = str) -> str:
    source = problem.source
    if problem.table and "table" in source:
        # It names a folder in exports, which must not clash with the table's own file.
        return PureWindowsPath(source["table"]).stem[: MAX_TEXT - 6]
    if problem.dataset:
        is_example = "example" in source
        return translate(EXAMPLES[source["example"]].title if is_example else N_("Pasted table"))
    if problem.network:
        layers = "-".join(map(str, problem.network.layers))
        return translate(N_("{layers} network")).format(layers=layers)
    preset = problem.formula and problem.formula.preset
    return translate(preset.title if preset else problem.title)


def _stem(name: str) -> str:
    return _COPY_NUMBER.sub("", name)


def title_of(experiment: Experiment) -> str:
    """Its name, in the current language unless it is the user's own."""
    problem, name = experiment.problem, experiment.name
    stem = _stem(name)
    shown = _description(problem, tr) if stem == _description(problem) else tr_lab(stem)
    return shown + name[len(stem) :]


def _is_unnamed(experiment: Experiment) -> bool:
    description, example = _description(experiment.problem), example_at(home_of(experiment.problem))
    given = {description, example.name if _description(example.problem) == description else None}
    is_numbered = re.fullmatch(r"experiment-\d+", experiment.name)
    return bool(is_numbered or given & {experiment.name, _stem(experiment.name)})


def _taken(lab: Lab, but: int | None) -> set[str]:
    """Without regard to case, since they name folders."""
    others = [one for index, one in enumerate(lab.experiments) if index != but]
    names = [*(one.name for one in others), *map(title_of, others)]
    return {name.casefold() for name in (*names, *(one.name for one in lab.set_aside))}


def free_name(lab: Lab, wanted: str, but: int | None = None) -> str:
    """`wanted`, with a number if any experiment `but` this one has it."""
    taken, stem = _taken(lab, but), _stem(wanted)[: MAX_TEXT - 6]
    if wanted.casefold() not in taken:
        return wanted
    return next(name for k in count(2) if (name := f"{stem} ({k})").casefold() not in taken)


def name_after_edit(lab: Lab, index: int | None, old: Experiment, problem: Problem) -> str:
    """For `old`, which is at `index` or not yet in the lab, once it is on this problem."""
    if _description(problem) != _description(old.problem) and _is_unnamed(old):
        return free_name(lab, _description(problem), index)
    return old.name


def beside(old: Experiment, new: Experiment) -> Experiment | None:
    """`new`, named for its table, if replacing `old` would lose the work on another of the
    user's tables."""
    before, after = (
        [one.problem.source.get(key) for key in ("table", "table_text")] for one in (old, new)
    )
    return replace(new, name=_description(new.problem)) if any(before) and before != after else None


def is_full(lab: Lab) -> bool:
    return len(lab.experiments) + len(lab.set_aside) >= MAX_EXPERIMENTS


def added(lab: Lab, experiment: Experiment) -> Lab:
    if is_full(lab):
        raise InputError(tr("A lab may have up to {most} experiments.", most=MAX_EXPERIMENTS))
    named = replace(experiment, name=free_name(lab, experiment.name))
    return lab.with_experiment(len(lab.experiments), named)


def renamed(lab: Lab, index: int, text: str) -> Lab:
    """With no text, it is named for its problem again."""
    experiment = lab.experiments[index]
    name = notation.one_line(text)[:MAX_TEXT]
    if name.casefold() in _taken(lab, index):
        raise InputError(tr("Another experiment is called {name}.", name=name))
    name = name or free_name(lab, _description(experiment.problem), index)
    return lab.with_experiment(index, replace(experiment, name=name))


def removed(lab: Lab, index: int) -> Lab:
    place = index
    for waiting in lab.set_aside:
        place += waiting.place <= place
    return replace(
        lab,
        experiments=lab.experiments[:index] + lab.experiments[index + 1 :],
        set_aside=tuple(replace(w, place=w.place - (w.place > place)) for w in lab.set_aside),
    )
