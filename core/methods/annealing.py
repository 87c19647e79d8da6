"""Simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983).

A walker tries random moves. One that raises F by Δ is still taken with probability exp(−Δ / T).
An iteration is a stage of several moves at one temperature; then T, and the moves, shrink.
"""

import math

from core.base.i18n import later
from core.compiled import Vector, kernel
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
def begin(run: RunState, own: Annealing) -> None:
    begin_search(run, own)
    own.temperature = own.first_temperature or 0.1 * abs(run.value)
    own.reach, own.walker_value = own.radius, run.value
    copy(own.walker, run.x, run.size)
    for move in range(own.members):
        copy(own.population[move], run.x, run.size)


@kernel
def step(run: RunState, own: Annealing) -> int:
    if not run.searching:
        return damped_step(run, own)
    if own.reach < FROZEN * own.radius:
        return STALLED
    for move in range(own.members):
        # Moves of every length up to the reach, so that some fit a narrow valley.
        length = own.reach * draw(own)
        for i in range(run.size):
            own.trial[i] = own.walker[i] + length * (2 * draw(own) - 1)
        value = try_out(run, own)
        if value - own.walker_value <= -own.temperature * math.log(1 - draw(own)):
            own.walker_value = value
            copy(own.walker, own.trial, run.size)
        copy(own.population[move], own.walker, run.size)
    own.temperature *= own.cooling
    own.reach *= math.sqrt(own.cooling)
    end_stage(run, own)
    return RUNNING


_STAGE = "T: {temperature_before} → {temperature}   y: {walker_before} → {walker}"

METHOD = Method(
    key="annealing",
    title=later("Simulated annealing"),
    parameters=(
        Number(
            "temperature", later("Temperature"), None, symbol="T", low=0, low_excluded=True,
            log=True, first=0.01, blank=later("auto"),
            help=later("At the start; automatically, a tenth of F there."),
        ),
        Number(
            "cooling", later("Cooling"), 0.9, low=0, low_excluded=True, high=1, step=0.01,
            help=later("Each iteration multiplies the temperature by this."),
        ),
        Number(
            "moves", later("Moves per stage"), 20, low=1, high=1000, whole=True,
            help=later("Moves tried at each temperature."),
        ),
        *global_search.search_parameters(50),
    ),
    state=Annealing,
    begin=begin,
    step=step,
    rule=lambda values: global_search.rule(values, _STAGE),
    renamed={"temperature": "first_temperature"},
    prepare=lambda problem, settings: global_search.prepare(problem, settings, settings["moves"]),
    needs=(needs_matrix,),
    columns=("temperature", "walker_value"),
    thorough_starts=4096,
)  # fmt: skip
