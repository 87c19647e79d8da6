"""The kinds of performance surface."""

from core.problems.filter import Filter
from core.problems.formula import PRESETS, Formula
from core.problems.formula_parser import FormulaError
from core.problems.network import Network
from core.problems.problem import Problem
from core.problems.quadratic import Quadratic
from core.section import Section

__all__ = [
    "PRESETS",
    "PROBLEMS",
    "Filter",
    "Formula",
    "FormulaError",
    "Network",
    "Problem",
    "Quadratic",
    "read_problem",
]

PROBLEMS: dict[str, type[Problem]] = {
    kind.kind: kind for kind in (Filter, Quadratic, Formula, Network)
}


def read_problem(section: Section) -> Problem:
    return PROBLEMS[section.word("kind", PROBLEMS)](section)
