"""Conjugate gradient (Hagan et al., eqs. 9.60–9.63):  p = −g + β p_prev,  x ← x + α p

The `paper` choice follows eq. 11 of Granada et al. as printed: p = −(g + β g_prev).
"""

import math

from core.base.i18n import N_
from core.compiled import Vector, helper, kernel
from core.compiled.linalg import copy, dot
from core.methods.common.method import Method
from core.methods.common.run_state import STALLED, RunState
from core.methods.common.step_length import (
    WOLFE,
    StepLength,
    is_exact,
    move,
    step_parameters,
    wolfe_fields,
    written_move,
)
from core.methods.common.written import Written
from core.problems import Problem
from core.settings.parameters import Choice, Number, Settings

FLETCHER_REEVES, POLAK_RIBIERE, HESTENES_STIEFEL, PAPER = range(4)
# With more parameters than this, a run is over before it has taken as many iterations.
MANY = 1000


class ConjugateGradient(StepLength):
    formula: int
    restart: int
    has_powell_test: int
    beta: float
    previous: Vector


@kernel
def init(run: RunState, state: ConjugateGradient) -> None:
    state.alpha = state.beta = 0.0


@helper
def _beta(run: RunState, state: ConjugateGradient) -> float:
    g, size = run.gradient, run.size
    change_g = change_p = 0.0
    for i in range(size):
        change_g += (g[i] - state.previous[i]) * g[i]
        change_p += (g[i] - state.previous[i]) * state.direction[i]
    if state.formula == HESTENES_STIEFEL:
        return change_g / change_p
    above = change_g if state.formula == POLAK_RIBIERE else dot(g, g, size)
    return above / dot(state.previous, state.previous, size)


@helper
def _aim(run: RunState, state: ConjugateGradient, beta: float) -> None:
    state.beta = beta
    for i in range(run.size):
        memory = -state.previous[i] if state.formula == PAPER else state.direction[i]
        state.direction[i] = -run.gradient[i] + (beta * memory if beta else 0.0)


@kernel
def step(run: RunState, state: ConjugateGradient) -> int:
    restarts = run.iteration == 0 or (state.restart > 0 and run.iteration % state.restart == 0)
    searches = state.step <= WOLFE and not is_exact(run, state)
    if searches and state.has_powell_test:
        # Powell (1977): successive gradients should be nearly orthogonal.
        overlap = abs(dot(run.gradient, state.previous, run.size))
        restarts |= overlap > 0.2 * dot(run.gradient, run.gradient, run.size)
    beta = 0.0 if restarts else _beta(run, state)
    _aim(run, state, beta if math.isfinite(beta) else 0.0)
    # A line search only looks forwards, so it needs a direction that goes down.
    if searches and dot(run.gradient, state.direction, run.size) >= 0:
        _aim(run, state, 0.0)
    copy(state.previous, run.gradient, run.size)
    while True:
        outcome = move(run, state)
        if outcome != STALLED or state.beta == 0:
            return outcome
        _aim(run, state, 0.0)


BETA = Choice(
    "beta", N_("Formula"), "fletcher-reeves", symbol="β",
    options={
        "fletcher-reeves": N_("Fletcher-Reeves"),
        "polak-ribiere": N_("Polak-Ribière"),
        "hestenes-stiefel": N_("Hestenes-Stiefel"),
        "paper": N_("The paper's"),
    },
    help=N_("How much of the previous direction is kept. The paper keeps the previous "
               "gradient instead, so its directions are not conjugate."),
)  # fmt: skip
RESTART = Number(
    "restart", N_("Restart every"), None, low=0, high=1e12, whole=True, first=0,
    blank=N_("auto"),
    help=N_("Go back to −g every so many iterations; 0 is never. Automatically, never on a "
               "quadratic, and otherwise the number of free parameters. With more than 1000, a "
               "line search also restarts when two gradients in a row are far from orthogonal."),
)  # fmt: skip


def _period(restart: int | None, is_quadratic: bool, size: int) -> int:
    return (0 if is_quadratic else size) if restart is None else restart


def _prepare(problem: Problem, settings: Settings) -> dict[str, float]:
    restart = _period(settings["restart"], problem.is_quadratic, problem.size)
    return wolfe_fields(problem, 0.1) | {
        "formula": BETA.encode(settings["beta"]),
        "restart": restart,
        "has_powell_test": settings["restart"] is None and restart > MANY,
    }


_BETAS = {
    "polak-ribiere": "dot(g - g_prev, g)/dot(g_prev, g_prev)",
    "hestenes-stiefel": "dot(g - g_prev, g)/dot(g - g_prev, p)",
}


def _written(settings: Settings, step: Settings) -> Written:
    """Of a step that has been taken, it is known whether it restarted."""
    if step.get("beta") == 0:
        return written_move(["p = -g"], settings, step)
    beta = _BETAS.get(settings["beta"], "dot(g, g)/dot(g_prev, g_prev)")
    if "beta" not in step:
        period = _period(settings["restart"], step["is_quadratic"], step["size"])
        beta = f"if({f'mod(k - 1, {period}) == 0' if period else 'k == 1'}, 0, {beta})"
    aim = "p = -(g + beta*g_prev)" if settings["beta"] == "paper" else "p = -g + beta*p"
    return written_move([f"beta = {beta}", aim, "g_prev = g"], settings, step, g_prev="previous")


METHOD = Method(
    key="conjugate-gradient",
    title=N_("Conjugate gradient"),
    parameters=(*step_parameters("optimal"), BETA, RESTART),
    state=ConjugateGradient,
    init=init,
    step=step,
    written=_written,
    contraction=lambda eigenvalues, settings: 0.0 if settings["step"] == "optimal" else None,
    prepare=_prepare,
    columns=("alpha", "beta"),
    thorough_starts=16_384,
)
