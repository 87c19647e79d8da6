"""The kinds of performance surface."""

from core.problems.filter.problem import FilterProblem
from core.problems.formula.formula import PRESETS, FormulaProblem
from core.problems.formula.tokens import FormulaError
from core.problems.network.problem import NetworkProblem
from core.problems.problem import Problem
from core.problems.quadratic import Quadratic
from core.settings.toml_section import Section

__all__ = ["PRESETS", "PROBLEMS", "FormulaError", "Problem", "Quadratic", "read_problem"]

# Lab files and the window offer whatever is listed here.
PROBLEMS: dict[str, type[Problem]] = {
    kind.kind: kind for kind in (FilterProblem, Quadratic, FormulaProblem, NetworkProblem)
}


def read_problem(section: Section) -> Problem:
    return PROBLEMS[section.word("kind", PROBLEMS)](section)
