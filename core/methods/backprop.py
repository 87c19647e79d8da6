"""Backpropagation (Hagan et al., eqs. 11.41–11.47):  x ← x − α ∇

In batch mode ∇ is the gradient of F. In pattern mode, the generalised delta rule, it is the
gradient of one pattern's error, or the mean over a few.
"""

from typing import Any

import numpy as np

from core.base.i18n import N_
from core.compiled import Indices, Struct, Vector, helper, kernel
from core.compiled.linalg import add_scaled
from core.compiled.random_numbers import uniform
from core.methods.common.method import Method, learning_rate, needs_patterns
from core.methods.common.run_state import RUNNING, RunState
from core.methods.common.stability import Limit, batch_limit, fixed_rate_contraction, pattern_limit
from core.problems import Problem
from core.problems.network.propagation import BLOCK
from core.settings.parameters import Choice, Number, Parameter, Settings

CYCLIC, RANDOM = range(2)


class Backprop(Struct):
    rate: float
    by_pattern: int
    order: int
    batch_size: int
    # The patterns for the coming update, their mean gradient and their error.
    chosen: Indices
    slope: Vector
    pattern_error: float


@helper
def pattern_at(order: int, seed: int, position: int, count: int) -> int:
    return int(uniform(seed, position) * count) if order == RANDOM else position % count


@helper
def _present(run: RunState, state: Backprop, iteration: int) -> None:
    """Look at the next patterns, so that their error can be tested before they are used."""
    problem = run.objective
    for k in range(state.batch_size):
        position = iteration * state.batch_size + k
        state.chosen[k] = pattern_at(state.order, run.seed, position, problem.patterns)
    error = problem.sample(problem, run.x, state.chosen, state.batch_size, state.slope)
    run.pattern_error = state.pattern_error = error


@kernel
def init(run: RunState, state: Backprop) -> None:
    state.pattern_error = np.nan
    if state.by_pattern:
        _present(run, state, 0)
        if run.validates or run.objective.cost_in_patterns > max(BLOCK, state.batch_size):
            run.log_period = -(-run.objective.patterns // state.batch_size)


@kernel
def step(run: RunState, state: Backprop) -> int:
    if state.by_pattern:
        add_scaled(run.x, run.x, -state.rate, state.slope, run.size)
        _present(run, state, run.iteration + 1)
    else:
        add_scaled(run.x, run.x, -state.rate, run.gradient, run.size)
    return RUNNING


def pattern_parameters(**when: tuple[str, ...]) -> tuple[Parameter, ...]:
    return (
        Choice(
            "order", N_("Order"), "cyclic", when=when,
            options={"cyclic": N_("In order"), "random": N_("Random")},
            help=N_("Take the patterns in turn (the filter's in time order), or at random."),
        ),
        Number(
            "pattern_error_tol", N_("Pattern error below"), None, low=0, log=True,
            blank=N_("off"), when=when,
            help=N_("Stop when one pattern's error ‖e‖ is below this, as the paper does. "
                       "It stops too soon: one pattern can fit by chance."),
        ),
    )  # fmt: skip


def patterns_per_update(settings: Settings) -> int:
    """Of any method. 0 where an update follows the whole of F."""
    by_pattern = "order" in settings and settings.get("update", "pattern") == "pattern"
    return int(settings.get("batch_size", 1)) * by_pattern


def presented(settings: Settings, seed: int, iteration: int, count: int) -> list[int]:
    """Which of `count` patterns the update after an iteration uses, if it uses only a few."""
    size = patterns_per_update(settings)
    positions = range(iteration * size, (iteration + 1) * size if size <= BLOCK else 0)
    with np.errstate(over="ignore"):
        return [pattern_at(settings["order"] == "random", seed, at, count) for at in positions]


def prepare(problem: Problem, settings: Settings) -> dict[str, Any]:
    size = settings.get("batch_size", 1)
    by_pattern = patterns_per_update(settings) > 0
    return {"by_pattern": by_pattern, "batch_size": size, "chosen": np.zeros(size, np.int64)}


def rate_limit(problem: Problem, settings: Settings) -> Limit | None:
    if settings.get("update") == "batch":
        return batch_limit(problem)
    return pattern_limit(problem, settings["order"]) if settings.get("batch_size", 1) == 1 else None


def _rule(values: Settings) -> tuple[str, ...]:
    if not values["by_pattern"]:
        return ("x[k+1] = x[k] − α g = {x} − {rate} {g} = {x_next}",)
    if "z" in values:
        return (
            "t = {t}   z = {z}   o = {o}   e = o − xᵀz = {e}",
            "Δx = 2α e z = 2 · {rate} · {e} {z} = {dx}",
            "x[k+1] = x[k] + Δx = {x_next}",
        )
    return "ΔW = −α s aᵀ,   Δb = −α s,   α = {rate}", "x[k+1] = x[k] + Δx = {x_next}"


METHOD = Method(
    key="backprop",
    title=N_("Backpropagation"),
    parameters=(
        learning_rate(0.25),
        Choice(
            "update", N_("Update"), "batch",
            options={"batch": N_("Batch"), "pattern": N_("Per pattern")},
            help=N_("Follow the gradient of F, or update after each pattern."),
        ),
        *pattern_parameters(update=("pattern",)),
        Number(
            "batch_size", N_("Patterns per update"), 1, low=1, high=1e6, whole=True,
            when={"update": ("pattern",)},
            help=N_("Each update follows the mean gradient of this many patterns."),
        ),
    ),
    state=Backprop,
    init=init,
    step=step,
    stacks=lambda settings: settings.get("update") == "batch",
    rule=_rule,
    contraction=fixed_rate_contraction,
    prepare=prepare,
    needs=(needs_patterns,),
    rate_limit=rate_limit,
)  # fmt: skip
