"""Scaled conjugate gradient (Møller, 1993): a damped quadratic model in place of a line search.

    δ = pᵀ(∇F(x + σₖp) − g) / σₖ + λ‖p‖², with σₖ = σ / ‖p‖        μ = −pᵀg,  α = μ / δ
    Δ = 2δ (F(x) − F(x + αp)) / μ², the actual fall over the predicted one

If Δ ≥ 0, x ← x + αp and p ← −g + βp, with β = gᵀ(g − g_prev) / μ, or 0 every n iterations.
If Δ ≥ ¾, λ ← λ / 4; if Δ < ¼, λ ← λ + δ(1 − Δ) / ‖p‖². A discarded step counts as an iteration.

The paper's λ̄ only takes an old λ back out of δ. Keeping the undamped curvature does the same.
"""

import math

from core.base.i18n import later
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
def begin(run: RunState, own: ScaledConjugateGradient) -> None:
    own.damping = own.first_lambda
    own.alpha = own.beta = own.curvature = own.delta = own.mu = 0.0
    own.comparison = own.trial_value = own.accepted = math.nan
    fill(own.direction, 0.0, run.size)


@helper
def _aim(run: RunState, own: ScaledConjugateGradient) -> None:
    g, p, size = run.gradient, own.direction, run.size
    own.beta = 0.0
    if run.iteration % size:
        beta = (dot(g, g, size) - dot(g, own.previous, size)) / own.mu
        # Along a level direction μ would be 0, and there would be no step.
        if 0 < abs(dot(g, g, size) - beta * dot(p, g, size)) < math.inf:
            own.beta = beta
    for i in range(size):
        p[i] = -g[i] + own.beta * p[i]
    own.mu = -dot(p, g, size)
    copy(own.previous, g, size)


@helper
def _measure_curvature(run: RunState, own: ScaledConjugateGradient) -> None:
    p, y, size = own.direction, own.gradient_change, run.size
    sigma = own.sigma / math.sqrt(dot(p, p, size))
    add_scaled(own.trial, run.x, sigma, p, size)
    run.evaluations += 1
    run.gradients += 1
    run.objective.evaluate(run.objective, own.trial, y, 1)
    add_scaled(y, y, -1.0, run.gradient, size)
    curvature = dot(p, y, size) / sigma
    own.curvature = curvature if math.isfinite(curvature) else 0.0


@helper
def _moves(run: RunState, trial: Vector) -> bool:
    distance = 0.0
    for i in range(run.size):
        distance += abs(trial[i] - run.x[i])
    return distance > 0


@kernel
def step(run: RunState, own: ScaledConjugateGradient) -> int:
    if run.iteration == 0 or own.accepted:
        _aim(run, own)
        _measure_curvature(run, own)
    square = dot(own.direction, own.direction, run.size)
    own.delta = own.curvature + own.damping * square
    if own.delta <= 0:
        own.damping, own.delta = -2 * own.curvature / square, -own.curvature
    own.alpha = own.mu / own.delta
    add_scaled(own.trial, run.x, own.alpha, own.direction, run.size)
    if not _moves(run, own.trial):
        return STALLED
    own.trial_value = value_at(run, own.trial)
    comparison = 2 * (run.value - own.trial_value) / (own.alpha * own.mu)
    own.comparison = comparison if comparison > WORST_COMPARISON else WORST_COMPARISON
    own.accepted = 1.0 if own.comparison >= 0 else 0.0
    if own.accepted:
        copy(run.x, own.trial, run.size)
    else:
        run.measured = 1
    if own.comparison >= 0.75:
        own.damping = max(own.damping / 4, SMALLEST_LAMBDA)
    elif own.comparison < 0.25:
        own.damping += own.delta * (1 - own.comparison) / square
    return RUNNING


METHOD = Method(
    key="scaled-conjugate-gradient",
    title=later("Scaled conjugate gradient"),
    parameters=(
        automatic(
            "sigma", later("Probe distance"), 1e-4, (0, 1), symbol="σ",
            help=later("How far along the direction a second gradient is taken, to measure the "
                       "curvature."),
        ),
        automatic(
            "first_lambda", later("Initial damping"), 1e-6, (1, -2), symbol="λ",
            help=later("A small λ trusts the quadratic model; a large one shortens the step."),
        ),
    ),
    state=ScaledConjugateGradient,
    begin=begin,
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
