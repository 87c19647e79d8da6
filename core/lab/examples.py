"""What the window shows before the user has set anything up."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import rtoml

from core.base.errors import InputError
from core.lab import labfile
from core.lab.homes import Home, home_of
from core.lab.model import Experiment, RunSpec
from core.methods import METHODS
from core.problems import PROBLEMS, Problem, read_problem
from core.settings.toml_section import Section

_LABS = {
    Home.SINGLE_LAYER: "paper-filter",
    Home.MULTILAYER: "paper-network",
    Home.TABLES: "table-examples",
}


@cache
def example_experiment(lab: str) -> Experiment:
    # Not `load`, whose reader of other encodings takes 40 ms of a launch to import.
    return labfile.loads(labfile.builtin_labs()[lab].read_text("utf-8")).experiments[0]


@cache
def builtin_heading(path: Path) -> tuple[str, bool]:
    """Its title, and whether it is for practice. Reading the whole lab takes far longer."""
    keys = rtoml.load(path)
    return keys["title"], keys.get("practice", False)


def example_problem(kind: str) -> Problem:
    return read_problem(Section({"kind": kind} | PROBLEMS[kind].example))


def kinds_at(home: Home) -> list[str]:
    """Those that begin there, when they are chosen in the window."""
    kinds = []
    for kind in PROBLEMS:
        # A kind that needs keys, and has no example of them, cannot be chosen.
        with suppress(InputError):
            kinds += [kind] if home_of(example_problem(kind)) is home else []
    return kinds


@cache
def example_at(home: Home) -> Experiment:
    if home in _LABS:
        return example_experiment(_LABS[home])
    keys = ("steepest-descent", "conjugate-gradient", "newton")
    runs = tuple(RunSpec(key, METHODS[key].defaults()) for key in keys)
    problem = example_problem("formula")
    assert problem.formula and problem.formula.preset
    return Experiment(problem.formula.preset.title, problem, runs)
