"""What annealing and differential evolution share: x is the best point so far, a population
explores, and Levenberg-Marquardt may finish the job.

While they search, a small gradient does not stop them: leaving such places is their purpose.
"""

from typing import Any

import numpy as np

from core.base.i18n import N_, tr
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
            "radius", N_("Search radius"), None, low=0, low_excluded=True, high=1e12, log=True,
            first=1, blank=N_("auto"),
            help=N_("How far from the start it looks at first; automatically, half the map, "
                       "and less with more parameters."),
        ),
        Choice(
            "polish", N_("Polish"), "levenberg-marquardt",
            options={"levenberg-marquardt": N_("Levenberg-Marquardt"), "none": N_("None")},
            help=N_("Finish from the best point found. Where F is not a sum of squares, the "
                       "Hessian takes the place of JᵀJ."),
        ),
        Number(
            "polish_after", N_("Polish after"), polish_after, low=0, high=1e12, whole=True,
            log=True, first=1, when={"polish": ("levenberg-marquardt",)},
            help=N_("Iterations of searching before the polish."),
        ),
    )  # fmt: skip


def prepare(problem: Problem, settings: Settings, members: int) -> dict[str, Any]:
    low, high = problem.default_range(problem.names[0])
    marquardt = levenberg_marquardt.METHOD.filled(problem, levenberg_marquardt.METHOD.defaults())
    return {
        "radius": settings["radius"] or (high - low) / max(2, problem.size),
        "polish": settings["polish"] != "none" and problem.has_gradient,
        "members": members,
        "population": np.zeros((members, problem.size)),
        "first_mu": marquardt["mu"],
        "theta": marquardt["theta"],
        "mu_max": marquardt["mu_max"],
    }


@helper
def begin_search(run: RunState, state: GlobalSearch) -> None:
    state.mu, state.best_value, state.draws = state.first_mu, run.value, 0
    run.searching = not state.polish or state.polish_after > 0
    # Each start has its own stream, so that a multi-start's successes are independent.
    state.stream = run.seed
    for i in range(run.size):
        state.stream = int(uniform(state.stream, int(run.x[i] % 1e6 * 2**30)) * 2**53)


@helper
def draw(state: GlobalSearch) -> float:
    state.draws += 1
    return uniform(state.stream, state.draws)


@helper
def try_out(run: RunState, state: GlobalSearch) -> float:
    """F at the trial point, which becomes x if it is the best so far."""
    value = value_at(run, state.trial)
    if value < state.best_value:
        state.best_value = value
        copy(run.x, state.trial, run.size)
    return np.inf if np.isnan(value) else value


@helper
def end_stage(run: RunState, state: GlobalSearch) -> None:
    run.searching = not state.polish or run.iteration + 1 < state.polish_after


def rule(values: Settings, exploring: str) -> tuple[str, ...]:
    if not values["searching"]:
        return levenberg_marquardt.RULE
    return exploring, tr("x is the best point found so far."), "x[k+1] = {x_next}"
