"""What the window shows before the user has set anything up."""

from functools import cache

from core.lab import labfile
from core.lab.model import Experiment, Lab
from core.problems import PROBLEMS, Problem, read_problem
from core.settings.toml_section import Section


@cache
def example_experiment(lab: str) -> Experiment:
    return labfile.load(labfile.builtin_labs()[lab]).experiments[0]


def example_problem(kind: str) -> Problem:
    return read_problem(Section({"kind": kind} | PROBLEMS[kind].example))


@cache
def first_lab() -> Lab:
    network = example_experiment("paper-network").with_some_multistart()
    return Lab(experiments=(example_experiment("paper-filter"), network))
