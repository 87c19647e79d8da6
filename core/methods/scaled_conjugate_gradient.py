"""Scaled conjugate gradient (Møller, 1993): a damped quadratic model in place of a line search.

    δ = pᵀ(∇F(x + σₖp) − g) / σₖ + λ‖p‖², with σₖ = σ / ‖p‖        μ = −pᵀg,  α = μ / δ
    Δ = 2δ (F(x) − F(x + αp)) / μ², the actual fall over the predicted one

If Δ ≥ 0, x ← x + αp and p ← −g + βp, with β = gᵀ(g − g_prev) / μ, or 0 every n iterations.
If Δ ≥ ¾, λ ← λ / 4; if Δ < ¼, λ ← λ + δ(1 − Δ) / ‖p‖². A discarded step counts as an iteration.

The paper's λ̄ only takes an old λ back out of δ. Keeping the undamped curvature does the same.
"""

import math

from core.base.i18n import N_
from core.compiled import Struct, Vector, helper, kernel
from core.compiled.linalg import add_scaled, copy, dot, fill
from core.methods.common.method import Method
from core.methods.common.run_state import RUNNING, STALLED, RunState, value_at
from core.settings.parameters import automatic

# Keeps λ from reaching zero, where δ could be zero too.
SMALLEST_LAMBDA = 1e-300
# A wild or undefined trial counts as this Δ, so that the next step is not lost in rounding.
WORST_COMPARISON = -1e8


class ScaledConjugateGradient(Struct):
    sigma: float
    first_lambda: float
    # λ for the coming step.
    damping: float
    # Of the step last tried: p, β, the gradient where it began, pᵀAp, δ, μ, α and Δ.
    direction: Vector
    beta: float
    previous: Vector
    curvature: float
    delta: float
    mu: float
    alpha: float
    comparison: float
    trial: Vector
    trial_value: float
    accepted: float
    # ∇F(x + σₖp) − g
    gradient_change: Vector


@kernel
def init(run: RunState, state: ScaledConjugateGradient) -> None:
    state.damping = state.first_lambda
    state.alpha = state.beta = state.curvature = state.delta = state.mu = 0.0
    state.comparison = state.trial_value = state.accepted = math.nan
    fill(state.direction, 0.0, run.size)


@helper
def _aim(run: RunState, state: ScaledConjugateGradient) -> None:
    g, p, size = run.gradient, state.direction, run.size
    state.beta = 0.0
    if run.iteration % size:
        beta = (dot(g, g, size) - dot(g, state.previous, size)) / state.mu
        # Along a level direction μ would be 0, and there would be no step.
        if 0 < abs(dot(g, g, size) - beta * dot(p, g, size)) < math.inf:
            state.beta = beta
    for i in range(size):
        p[i] = -g[i] + state.beta * p[i]
    state.mu = -dot(p, g, size)
    copy(state.previous, g, size)


@helper
def _measure_curvature(run: RunState, state: ScaledConjugateGradient) -> None:
    p, y, size = state.direction, state.gradient_change, run.size
    sigma = state.sigma / math.sqrt(dot(p, p, size))
    add_scaled(state.trial, run.x, sigma, p, size)
    run.evaluations += 1
    run.gradients += 1
    run.objective.evaluate(run.objective, state.trial, y, 1)
    add_scaled(y, y, -1.0, run.gradient, size)
    curvature = dot(p, y, size) / sigma
    state.curvature = curvature if math.isfinite(curvature) else 0.0


@helper
def _moves(run: RunState, trial: Vector) -> bool:
    distance = 0.0
    for i in range(run.size):
        distance += abs(trial[i] - run.x[i])
    return distance > 0


@kernel
def step(run: RunState, state: ScaledConjugateGradient) -> int:
    if run.iteration == 0 or state.accepted:
        _aim(run, state)
        _measure_curvature(run, state)
    square = dot(state.direction, state.direction, run.size)
    state.delta = state.curvature + state.damping * square
    if state.delta <= 0:
        state.damping, state.delta = -2 * state.curvature / square, -state.curvature
    state.alpha = state.mu / state.delta
    add_scaled(state.trial, run.x, state.alpha, state.direction, run.size)
    if not _moves(run, state.trial):
        return STALLED
    state.trial_value = value_at(run, state.trial)
    comparison = 2 * (run.value - state.trial_value) / (state.alpha * state.mu)
    state.comparison = comparison if comparison > WORST_COMPARISON else WORST_COMPARISON
    state.accepted = 1.0 if state.comparison >= 0 else 0.0
    if state.accepted:
        copy(run.x, state.trial, run.size)
    else:
        run.measured = 1
    if state.comparison >= 0.75:
        state.damping = max(state.damping / 4, SMALLEST_LAMBDA)
    elif state.comparison < 0.25:
        state.damping += state.delta * (1 - state.comparison) / square
    return RUNNING


METHOD = Method(
    key="scaled-conjugate-gradient",
    title=N_("Scaled conjugate gradient"),
    parameters=(
        automatic(
            "sigma", N_("Probe distance"), 1e-4, (0, 1), symbol="σ",
            help=N_("How far along the direction a second gradient is taken, to measure the "
                       "curvature."),
        ),
        automatic(
            "first_lambda", N_("Initial damping"), 1e-6, (1, -2), symbol="λ",
            help=N_("A small λ trusts the quadratic model; a large one shortens the step."),
        ),
    ),
    state=ScaledConjugateGradient,
    init=init,
    step=step,
    rule=lambda values: (
        "p = −g + β p[k−1] = {direction}   β = {beta}",
        "δ = pᵀAp + λ‖p‖² = {delta}   μ = −pᵀg = {mu}   α = μ / δ = {alpha}",
        "F(x + αp) = {trial_value}   Δ = 2δ (F − F(x + αp)) / μ² = {comparison}",
        "x[k+1] = {x_next}   λ: {damping_before} → {damping}",
    ),
    thorough_starts=16_384,
    columns=("alpha", "beta", "delta", "damping", "comparison", "trial_value", "accepted"),
)  # fmt: skip
