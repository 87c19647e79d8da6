"""Differential evolution, DE/rand/1/bin (Storn and Price, 1997).

For each member, three others a, b, c give a + scale · (b − c). Each coordinate of the trial comes
from that with the crossover probability (one always does), and the trial replaces the member
unless it is worse. An iteration is one generation; replacements take effect at once.
"""

from typing import Any

import numpy as np

from core.base.i18n import later
from core.compiled import Vector, helper, kernel
from core.compiled.linalg import copy
from core.methods.common import global_search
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
def begin(run: RunState, own: Evolution) -> None:
    """The start is one member, and the rest are scattered around it."""
    begin_search(run, own)
    own.spread = own.radius
    for member in range(own.members):
        for i in range(run.size):
            offset = own.radius * (2 * draw(own) - 1) if member else 0.0
            own.population[member, i] = run.x[i] + offset


@helper
def _another(own: Evolution, first: int, second: int, third: int) -> int:
    while True:
        member = int(draw(own) * own.members)
        if member != first and member != second and member != third:
            return member


@helper
def _breed(run: RunState, own: Evolution, member: int) -> None:
    a = _another(own, member, member, member)
    b = _another(own, member, a, a)
    c = _another(own, member, a, b)
    certain, people = int(draw(own) * run.size), own.population
    for i in range(run.size):
        if draw(own) < own.crossover or i == certain:
            own.trial[i] = people[a, i] + own.scale * (people[b, i] - people[c, i])


@kernel
def step(run: RunState, own: Evolution) -> int:
    if not run.searching:
        return damped_step(run, own)
    if own.spread < FROZEN * own.radius:
        return STALLED
    for member in range(own.members):
        copy(own.trial, own.population[member], run.size)
        # The first iteration only evaluates the scattered members.
        if run.iteration > 0:
            _breed(run, own, member)
        value = try_out(run, own) if run.iteration or member else run.value
        if run.iteration == 0 or value <= own.values[member]:
            own.values[member] = value
            copy(own.population[member], own.trial, run.size)
    own.spread = 0.0
    for member in range(own.members):
        for i in range(run.size):
            own.spread = max(own.spread, abs(own.population[member, i] - run.x[i]))
    end_stage(run, own)
    return RUNNING


def _prepare(problem: Problem, settings: Settings) -> dict[str, Any]:
    members = settings["population"]
    return global_search.prepare(problem, settings, members) | {"values": np.zeros(members)}


METHOD = Method(
    key="differential-evolution",
    title=later("Differential evolution"),
    parameters=(
        Number(
            "population", later("Population"), 20, low=4, high=1000, whole=True,
            help=later("How many points search together."),
        ),
        Number(
            "scale", later("Difference scale"), 0.7, low=0, high=2, step=0.05,
            help=later("Multiplies the difference between two members."),
        ),
        Number(
            "crossover", later("Crossover"), 0.9, low=0, high=1, step=0.05,
            help=later("The chance that a coordinate comes from the mutant."),
        ),
        *global_search.search_parameters(30),
    ),
    state=Evolution,
    begin=begin,
    step=step,
    rule=lambda values: global_search.rule(values, "P = {population}   F(P) = {values}"),
    renamed={"population": "members"},
    prepare=_prepare,
    needs=(needs_matrix,),
    columns=("spread",),
    thorough_starts=4096,
)  # fmt: skip
