"""Bayesian regularization (Hagan et al., chapter 13):  minimise βE_D + αE_W

E_D and E_W are the sums of the squared errors and of the squared weights. An iteration is a step
of Levenberg-Marquardt. After it, with n weights, N errors and H = 2βJᵀJ + 2αI,

    γ = n − 2α tr(H⁻¹)      α = γ / 2E_W      β = (N − γ) / 2E_D

These hold at a minimum. With few errors to spare, N − γ is tiny long before E_D is, and they would
take all that is not yet learned for noise. So where n > N/2, the first α and β are kept until the
steps gain little.
"""

import math
from typing import Any

from core.base.i18n import N_
from core.compiled import kernel
from core.compiled.linalg import dot, fill
from core.methods import levenberg_marquardt
from core.methods.common.evidence import (
    CALM_STEPS,
    TINY,
    Evidence,
    determine,
    evidence_fields,
    needs_targets,
    pose_step,
)
from core.methods.common.method import Method, needs_matrix, needs_residuals
from core.methods.common.run_state import CONVERGED, RUNNING, RunState
from core.methods.levenberg_marquardt import descend, penalty
from core.problems import Problem
from core.settings.parameters import Number, Settings, automatic

# A step has gained little if it lowered βE_D + αE_W by less than this share.
LITTLE = 0.01


class Bayesian(Evidence):
    first_alpha: float
    tolerance: float
    errors: int
    alpha: float
    beta: float
    gamma: float
    squared_errors: float
    squared_weights: float
    is_waiting: int
    calm_steps: int


def prepare(problem: Problem, settings: Settings) -> dict[str, Any]:
    assert problem.patterns
    return evidence_fields(problem, problem.size) | {"errors": problem.patterns.targets.size}


@kernel
def init(run: RunState, state: Bayesian) -> None:
    state.mu, state.alpha, state.beta = state.first_mu, state.first_alpha, 1.0
    state.gamma, state.is_waiting, state.calm_steps = run.size, 1, 0


@kernel
def step(run: RunState, state: Bayesian) -> int:
    problem, size, x = run.objective, run.size, run.x
    if state.calm_steps == CALM_STEPS:
        return CONVERGED
    if run.iteration == 0:
        run.hessians += 1
        problem.gauss_newton(problem, x, state.plain)
    fill(state.lambdas, state.alpha / state.beta, size)
    pose_step(state, problem, x, run.gradient)
    before = run.value + penalty(state, x, size)
    value = descend(run, state, problem, x, before)
    if math.isnan(value):
        if not state.is_waiting or problem.halted:
            return CONVERGED
        # It is at a minimum for the first α and β, so it is time to estimate them.
        value, state.mu = run.value, state.first_mu
    fall = before - value - penalty(state, x, size)

    run.hessians += 1
    problem.gauss_newton(problem, x, state.plain)
    state.gamma = determine(state, size)
    state.squared_errors, state.squared_weights = value / state.scale, dot(x, x, size)
    if state.is_waiting and 2 * size > state.errors and fall > LITTLE * before:
        return RUNNING
    is_calm = not state.is_waiting and state.beta * fall / state.scale < state.tolerance
    state.is_waiting, state.calm_steps = 0, (state.calm_steps + 1) * is_calm
    state.alpha = max(state.gamma, TINY) / (2 * max(state.squared_weights, TINY))
    state.beta = max(state.errors - state.gamma, 1e-9) / (2 * max(state.squared_errors, TINY))
    return RUNNING


def rule(values: Settings) -> list[str]:
    estimates = "α = γ / 2E[W] = {alpha}   β = (N − γ) / 2E[D] = {beta}   N = {errors}"
    return [
        "α = {alpha_before}   β = {beta_before}",
        "JᵀJ + (α/β) I = {jtj}   Jᵀe + (α/β) x = {jte}",
        "(JᵀJ + (α/β + μ) I) Δx = −(Jᵀe + (α/β) x)   ⇒   Δx = {dx}",
        "x[k+1] = x[k] + Δx = {x_next}   μ = {mu}",
        "E[D] = eᵀe = {squared_errors}   E[W] = xᵀx = {squared_weights}",
        "H = 2βJᵀJ + 2αI   γ = n − 2α tr(H⁻¹) = {gamma}",
        "n > N/2   ⇒   α = {alpha}   β = {beta}" if values.get("is_waiting") else estimates,
    ]


METHOD = Method(
    key="bayesian",
    title=N_("Bayesian regularization"),
    parameters=(
        automatic(
            "alpha", N_("Initial decay"), 0.01, (1, -2), symbol="α",
            help=N_("α for the first step, in which β is 1. Then both are estimated."),
        ),
        *levenberg_marquardt.METHOD.parameters,
        Number(
            "tolerance", N_("Tolerance"), 1e-4, low=0, high=1e6, log=True, first=1e-9,
            help=N_("Stop after three steps in a row that lower βE_D + αE_W by less than this."),
        ),
    ),
    state=Bayesian,
    init=init,
    step=step,
    prepare=prepare,
    rule=rule,
    renamed={"mu": "first_mu", "alpha": "first_alpha"},
    needs=(needs_targets, needs_residuals, needs_matrix),
    sees=lambda problem: problem.unregularized,
    columns=("gamma", "alpha", "beta", "mu"),
    thorough_starts=4096,
)  # fmt: skip
