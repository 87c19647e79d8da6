"""Simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983).

A walker tries random moves. One that raises F by Δ is still taken with probability exp(−Δ / T).
An iteration is a stage of several moves at one temperature; then T, and the moves, shrink.
"""

import math

from core.base.i18n import N_
from core.compiled import Vector, kernel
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
from core.settings.parameters import Number


class Annealing(GlobalSearch):
    # Zero means automatic.
    first_temperature: float
    cooling: float
    temperature: float
    reach: float
    walker: Vector
    walker_value: float


@kernel
def init(run: RunState, state: Annealing) -> None:
    begin_search(run, state)
    state.temperature = state.first_temperature or 0.1 * abs(run.value)
    state.reach, state.walker_value = state.radius, run.value
    copy(state.walker, run.x, run.size)
    for move in range(state.members):
        copy(state.population[move], run.x, run.size)


@kernel
def step(run: RunState, state: Annealing) -> int:
    if not run.searching:
        return damped_step(run, state)
    if state.reach < FROZEN * state.radius:
        return STALLED
    for move in range(state.members):
        # Moves of every length up to the reach, so that some fit a narrow valley.
        length = state.reach * draw(state)
        for i in range(run.size):
            state.trial[i] = state.walker[i] + length * (2 * draw(state) - 1)
        value = try_out(run, state)
        if value - state.walker_value <= -state.temperature * math.log(1 - draw(state)):
            state.walker_value = value
            copy(state.walker, state.trial, run.size)
        copy(state.population[move], state.walker, run.size)
    state.temperature *= state.cooling
    state.reach *= math.sqrt(state.cooling)
    end_stage(run, state)
    return RUNNING


_STAGE = "T: {temperature_before} → {temperature}   y: {walker_before} → {walker}"

METHOD = Method(
    key="annealing",
    title=N_("Simulated annealing"),
    parameters=(
        Number(
            "temperature", N_("Temperature"), None, symbol="T", low=0, low_excluded=True,
            log=True, first=0.01, blank=N_("auto"),
            help=N_("At the start; automatically, a tenth of F there."),
        ),
        Number(
            "cooling", N_("Cooling"), 0.9, low=0, low_excluded=True, high=1, step=0.01,
            help=N_("Each iteration multiplies the temperature by this."),
        ),
        Number(
            "moves", N_("Moves per stage"), 20, low=1, high=1000, whole=True,
            help=N_("Moves tried at each temperature."),
        ),
        *global_search.search_parameters(50),
    ),
    state=Annealing,
    init=init,
    step=step,
    rule=lambda values: global_search.rule(values, _STAGE),
    renamed={"temperature": "first_temperature"},
    prepare=lambda problem, settings: global_search.prepare(problem, settings, settings["moves"]),
    needs=(needs_matrix,),
    gradient_is_optional=True,
    footprint=Footprint(points="population"),
    columns=("temperature", "walker_value"),
    thorough_starts=4096,
)  # fmt: skip
