"""Differential evolution, DE/rand/1/bin (Storn and Price, 1997).

For each member, three others a, b, c give a + scale · (b − c). Each coordinate of the trial comes
from that with the crossover probability (one always does), and the trial replaces the member
unless it is worse. An iteration is one generation; replacements take effect at once.
"""

from typing import Any

import numpy as np

from core.base.i18n import N_
from core.compiled import Vector, helper, kernel
from core.compiled.linalg import copy
from core.methods.common import global_search
from core.methods.common.footprint import Footprint
from core.methods.common.global_search import (
    FROZEN,
    GlobalSearch,
    begin_search,
    draw,
    end_stage,
    try_out,
)
from core.methods.common.method import Method, needs_matrix
from core.methods.common.run_state import RUNNING, STALLED, RunState
from core.methods.levenberg_marquardt import damped_step
from core.problems import Problem
from core.settings.parameters import Number, Settings


class Evolution(GlobalSearch):
    scale: float
    crossover: float
    values: Vector
    # The farthest that any member is from the best, along any axis.
    spread: float


@kernel
def init(run: RunState, state: Evolution) -> None:
    """The start is one member, and the rest are scattered around it."""
    begin_search(run, state)
    state.spread = state.radius
    for member in range(state.members):
        for i in range(run.size):
            offset = state.radius * (2 * draw(state) - 1) if member else 0.0
            state.population[member, i] = run.x[i] + offset


@helper
def _another(state: Evolution, first: int, second: int, third: int) -> int:
    while True:
        member = int(draw(state) * state.members)
        if member != first and member != second and member != third:
            return member


@helper
def _breed(run: RunState, state: Evolution, member: int) -> None:
    a = _another(state, member, member, member)
    b = _another(state, member, a, a)
    c = _another(state, member, a, b)
    certain, people = int(draw(state) * run.size), state.population
    for i in range(run.size):
        if draw(state) < state.crossover or i == certain:
            state.trial[i] = people[a, i] + state.scale * (people[b, i] - people[c, i])


@kernel
def step(run: RunState, state: Evolution) -> int:
    if not run.searching:
        return damped_step(run, state)
    if state.spread < FROZEN * state.radius:
        return STALLED
    for member in range(state.members):
        copy(state.trial, state.population[member], run.size)
        # The first iteration only evaluates the scattered members.
        if run.iteration > 0:
            _breed(run, state, member)
        value = try_out(run, state) if run.iteration or member else run.value
        if run.iteration == 0 or value <= state.values[member]:
            state.values[member] = value
            copy(state.population[member], state.trial, run.size)
    state.spread = 0.0
    for member in range(state.members):
        for i in range(run.size):
            state.spread = max(state.spread, abs(state.population[member, i] - run.x[i]))
    end_stage(run, state)
    return RUNNING


def _prepare(problem: Problem, settings: Settings) -> dict[str, Any]:
    members = settings["population"]
    return global_search.prepare(problem, settings, members) | {"values": np.zeros(members)}


METHOD = Method(
    key="differential-evolution",
    title=N_("Differential evolution"),
    parameters=(
        Number(
            "population", N_("Population"), 20, low=4, high=1000, whole=True,
            help=N_("How many points search together."),
        ),
        Number(
            "scale", N_("Difference scale"), 0.7, low=0, high=2, step=0.05,
            help=N_("Multiplies the difference between two members."),
        ),
        Number(
            "crossover", N_("Crossover"), 0.9, low=0, high=1, step=0.05,
            help=N_("The chance that a coordinate comes from the mutant."),
        ),
        *global_search.search_parameters(30),
    ),
    state=Evolution,
    init=init,
    step=step,
    rule=lambda values: global_search.rule(values, "P = {population}   F(P) = {values}"),
    renamed={"population": "members"},
    prepare=_prepare,
    needs=(needs_matrix,),
    gradient_is_optional=True,
    footprint=Footprint(points="population"),
    columns=("spread",),
    thorough_starts=4096,
)  # fmt: skip
