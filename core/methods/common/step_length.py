"""How far to go along a direction: a fixed rate, a decreasing one, the optimal step, or Wolfe's."""

import math
from collections.abc import Sequence

from core.base.i18n import N_, tr
from core.compiled import helper, kernel
from core.compiled.linalg import EPSILON, add_scaled, dot
from core.methods.common.line_search import LineSearch, line_minimum, search_parameters
from core.methods.common.method import learning_rate
from core.methods.common.run_state import RUNNING, STALLED, UNBOUNDED, RunState
from core.methods.common.wolfe import wolfe_step
from core.methods.common.written import Written
from core.problems import Problem
from core.settings.parameters import Choice, Number, Parameter, Settings

STEPS = {
    "optimal": N_("Optimal"),
    "search": N_("Golden section"),
    "wolfe": N_("Strong Wolfe"),
    "fixed": N_("Fixed"),
    "decreasing": N_("Decreasing"),
}
OPTIMAL, SEARCH, WOLFE, FIXED, DECREASING = range(len(STEPS))


def step_choice(default: str, count: int = len(STEPS)) -> Choice:
    return Choice(
        "step", N_("Step"), default, options=dict(list(STEPS.items())[:count]),
        help=N_("The optimal step is exact on a quadratic, and a golden section elsewhere. A "
                   "strong Wolfe step is only good enough, and takes far fewer evaluations."),
    )  # fmt: skip


def wolfe_fields(problem: Problem, flattening: float) -> dict[str, float]:
    return {"flattening": flattening, "first_length": problem.units[1]}


def step_parameters(default: str) -> tuple[Parameter, ...]:
    return (
        step_choice(default),
        learning_rate(0.25, step=("fixed", "decreasing")),
        Number(
            "decay", N_("Decay"), 0.05, low=0, high=1e6, log=True, first=1e-4,
            when={"step": ("decreasing",)},
            help=N_("After k updates the rate is α / (1 + decay · k)."),
        ),
        *search_parameters(step=("optimal", "search")),
    )  # fmt: skip


class StepLength(LineSearch):
    step: int
    rate: float
    decay: float
    # α gᵀp of the last Wolfe step: the fall that its slope promised.
    promised: float
    # The α to try first, where the method knows one; or else 0.
    guess: float


@kernel
def init(run: RunState, state: StepLength) -> None:
    state.alpha = 0.0


@helper
def _exact_step(run: RunState, state: StepLength) -> float:
    """α = −gᵀp / pᵀAp; 0 where F is level along p, and infinite where it does not curve upwards."""
    a, p = run.objective.curvature, state.direction
    run.hessians = 1
    curvature = p_size = x_size = 0.0
    for i in range(run.size):
        curvature += p[i] * dot(a[i], p, run.size)
        p_size += math.sqrt(abs(a[i, i])) * abs(p[i])
        x_size += math.sqrt(abs(a[i, i])) * abs(run.x[i])
    slope = dot(run.gradient, p, run.size)
    # Along a valley's floor pᵀAx and pᵀAp are only rounding, whose sign means nothing.
    rounding = 4 * run.size * EPSILON * p_size
    if abs(slope) <= rounding * x_size:
        return 0.0
    if curvature > rounding * p_size:
        return -slope / curvature
    # A slope this small has underflowed, or is what rounding leaves of a network's errors.
    return math.inf if abs(slope) > 1e-28 * abs(run.value) + 1e-280 else 0.0


@helper
def _wolfe_length(run: RunState, state: StepLength) -> float:
    """The first trial expects as much of this step as the last one gave."""
    slope = dot(run.gradient, state.direction, run.size)
    if run.iteration == 0:
        trial = state.first_length / math.sqrt(dot(state.direction, state.direction, run.size))
    else:
        trial = state.guess or state.promised / slope
    alpha = wolfe_step(run, state, trial)
    state.promised = alpha * slope or state.promised
    return alpha


@helper
def is_exact(run: RunState, state: StepLength) -> bool:
    return state.step == OPTIMAL and run.objective.is_quadratic != 0


@helper
def move(run: RunState, state: StepLength) -> int:
    """x ← x + α · direction"""
    if state.step == FIXED:
        state.alpha = state.rate
    elif state.step == DECREASING:
        state.alpha = state.rate / (1 + state.decay * run.iteration)
    else:
        if state.step == WOLFE:
            state.alpha = _wolfe_length(run, state)
        else:
            state.alpha = (
                _exact_step(run, state) if is_exact(run, state) else line_minimum(run, state)
            )
        if state.alpha == 0:
            return STALLED
        if state.alpha == math.inf:
            return UNBOUNDED
    add_scaled(run.x, run.x, state.alpha, state.direction, run.size)
    return RUNNING


def _length_rule(values: Settings) -> str:
    if values["step"] == OPTIMAL and values["is_quadratic"]:
        return "α[k] = −gᵀp / pᵀAp = {alpha}    A = {A}"
    if values["step"] == WOLFE:
        return "α[k] = {alpha}    c₁ = 0.0001    c₂ = {flattening}"
    return "α[k] = argmin F(x + αp) = {alpha}"


def move_rule(values: Settings) -> tuple[str, ...]:
    """For the inspector of a method that is not `Written`: how it chose α, and the step along p."""
    return _length_rule(values), "x[k+1] = x[k] + α p = {x} + {alpha} {direction} = {x_next}"


def written_move(aim: Sequence[str], settings: Settings, step: Settings, **keys: str) -> Written:
    """The lines that `aim` along p, and then those that choose α and take the step."""
    kind, along = settings["step"], "x = x + alpha*p"
    keys |= {"p": "direction", "alpha0": "rate"}
    if kind == "fixed":
        return Written((*aim, along), keys | {"alpha": "rate"})
    if kind == "decreasing":
        return Written((*aim, "alpha = alpha0/(1 + decay*(k - 1))", along), keys)
    if kind == "optimal" and step["is_quadratic"]:
        return Written((*aim, "alpha = -dot(g, p)/dot(p, H*p)", along), keys)
    obstacle = tr(
        "A rule cannot say a line search. Choose a fixed or decreasing step, or the optimal step "
        "on a quadratic."
    )
    remark = _length_rule({**step, "step": list(STEPS).index(kind)})
    return Written((*aim, along), keys, obstacle, (remark,))
