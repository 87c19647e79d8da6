"""Where in the window a problem belongs. That follows from what it offers."""

from enum import Enum, auto

from core.problems import Problem


class Home(Enum):
    SINGLE_LAYER = auto()
    MULTILAYER = auto()
    TABLES = auto()
    # Whatever is F itself, with no network or signals behind it.
    FORMULAS = auto()


def home_of(problem: Problem) -> Home:
    if problem.dataset:
        return Home.TABLES
    if problem.network and len(problem.network.layers) > 2:
        return Home.MULTILAYER
    return Home.SINGLE_LAYER if problem.network or problem.signals else Home.FORMULAS
