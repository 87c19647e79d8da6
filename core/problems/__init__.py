"""The kinds of performance surface."""

from core.datasets.source import has_source
from core.problems.filter.filter import Filter
from core.problems.filter.recorded import RecordedFilter
from core.problems.formula.formula import PRESETS, Formula
from core.problems.formula.tokens import FormulaError
from core.problems.network.network import Network
from core.problems.network.on_table import TableNetwork
from core.problems.problem import Problem
from core.problems.quadratic import Quadratic
from core.settings.toml_section import Section

__all__ = [
    "PRESETS",
    "PROBLEMS",
    "Filter",
    "Formula",
    "FormulaError",
    "Network",
    "Problem",
    "Quadratic",
    "RecordedFilter",
    "TableNetwork",
    "read_problem",
]

PROBLEMS: dict[str, type[Problem]] = {
    kind.kind: kind for kind in (Filter, Quadratic, Formula, Network)
}

_ON_TABLES: dict[str, type[Problem]] = {"network": TableNetwork, "filter": RecordedFilter}


def read_problem(section: Section) -> Problem:
    kind = section.word("kind", PROBLEMS)
    return (_ON_TABLES.get(kind, PROBLEMS[kind]) if has_source(section) else PROBLEMS[kind])(
        section
    )
