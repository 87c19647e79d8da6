"""What annealing and differential evolution share: x is the best point so far, a population
explores, and Levenberg-Marquardt may finish the job.

While they search, a small gradient does not stop them: leaving such places is their purpose.
"""

from typing import Any

import numpy as np

from core.base.i18n import later, tr
from core.compiled import Matrix, helper
from core.compiled.linalg import copy
from core.compiled.random_numbers import uniform
from core.methods import levenberg_marquardt
from core.methods.common.run_state import RunState, value_at
from core.methods.levenberg_marquardt import Marquardt
from core.problems import Problem
from core.settings.parameters import Choice, Number, Parameter, Settings

# A search has ended when its moves are this small a part of its radius.
FROZEN = 1e-9


class GlobalSearch(Marquardt):
    radius: float
    polish: int
    polish_after: int
    members: int
    population: Matrix
    best_value: float
    stream: int
    draws: int


def search_parameters(polish_after: int) -> tuple[Parameter, ...]:
    return (
        Number(
            "radius", later("Search radius"), None, low=0, low_excluded=True, high=1e12, log=True,
            first=1, blank=later("auto"),
            help=later("How far from the start it looks at first; automatically, half the map, "
                       "and less with more parameters."),
        ),
        Choice(
            "polish", later("Polish"), "levenberg-marquardt",
            options={"levenberg-marquardt": later("Levenberg-Marquardt"), "none": later("None")},
            help=later("Finish from the best point found. Where F is not a sum of squares, the "
                       "Hessian takes the place of JᵀJ."),
        ),
        Number(
            "polish_after", later("Polish after"), polish_after, low=0, high=1e12, whole=True,
            log=True, first=1, when={"polish": ("levenberg-marquardt",)},
            help=later("Iterations of searching before the polish."),
        ),
    )  # fmt: skip


def prepare(problem: Problem, settings: Settings, members: int) -> dict[str, Any]:
    low, high = problem.default_range(problem.names[0])
    marquardt = levenberg_marquardt.METHOD.filled(problem, levenberg_marquardt.METHOD.defaults())
    return {
        "radius": settings["radius"] or (high - low) / max(2, problem.size),
        "polish": settings["polish"] != "none",
        "members": members,
        "population": np.zeros((members, problem.size)),
        "first_mu": marquardt["mu"],
        "theta": marquardt["theta"],
        "mu_max": marquardt["mu_max"],
    }


@helper
def begin_search(run: RunState, own: GlobalSearch) -> None:
    own.mu, own.best_value, own.draws = own.first_mu, run.value, 0
    run.searching = not own.polish or own.polish_after > 0
    # Each start has its own stream, so that a multi-start's successes are independent.
    own.stream = run.seed
    for i in range(run.size):
        own.stream = int(uniform(own.stream, int(run.x[i] % 1e6 * 2**30)) * 2**53)


@helper
def draw(own: GlobalSearch) -> float:
    own.draws += 1
    return uniform(own.stream, own.draws)


@helper
def try_out(run: RunState, own: GlobalSearch) -> float:
    """F at the trial point, which becomes x if it is the best so far."""
    value = value_at(run, own.trial)
    if value < own.best_value:
        own.best_value = value
        copy(run.x, own.trial, run.size)
    return np.inf if np.isnan(value) else value


@helper
def end_stage(run: RunState, own: GlobalSearch) -> None:
    run.searching = not own.polish or run.iteration + 1 < own.polish_after


def rule(values: Settings, exploring: str) -> tuple[str, ...]:
    if not values["searching"]:
        return levenberg_marquardt.RULE
    return exploring, tr("x is the best point found so far."), "x[k+1] = {x_next}"
