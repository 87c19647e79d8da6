"""Levenberg-Marquardt (Hagan et al., eq. 12.32):  solve (JᵀJ + μI) Δ = −Jᵀe

If F falls, accept the step and divide μ by θ; otherwise multiply μ by θ and solve again with the
same J. An iteration is an accepted step.
"""

import math

from core.base.i18n import N_
from core.compiled import Matrix, Struct, Vector, helper, kernel
from core.compiled.linalg import add_scaled, copy, solve_damped
from core.methods.common.method import Method, needs_matrix, needs_residuals
from core.methods.common.run_state import DAMPING, RUNNING, STALLED, RunState, note
from core.problems.objective import Objective
from core.settings.parameters import Number, automatic

# Keeps μ from reaching zero, which no multiplying would leave.
SMALLEST_MU = 1e-300


class Marquardt(Struct):
    first_mu: float
    theta: float
    mu_max: float
    mu: float
    jtj: Matrix
    factor: Matrix
    jte: Vector
    uphill: Vector
    trial: Vector
    # Where a step must lower F + Σ decayᵢ xᵢ², and not F alone.
    is_penalised: int
    decays: Vector


@kernel
def init(run: RunState, state: Marquardt) -> None:
    state.mu = state.first_mu


@helper
def penalty(state: Marquardt, x: Vector, size: int) -> float:
    result = 0.0
    for i in range(size if state.is_penalised else 0):
        result += state.decays[i] * x[i] * x[i]
    return result


@helper
def descend(run: RunState, state: Marquardt, problem: Objective, x: Vector, level: float) -> float:
    """Move x by the first step that ends below `level`. Returns F there, or NaN if none does."""
    size = problem.size
    while state.mu <= state.mu_max and not problem.halted:
        value = reached = math.nan
        if solve_damped(state.jtj, state.mu, state.jte, state.uphill, state.factor, size):
            add_scaled(state.trial, x, -1.0, state.uphill, size)
            run.evaluations += 1
            value = problem.evaluate(problem, state.trial, run.gradient, 0)
            reached = value + penalty(state, state.trial, size)
        note(run, DAMPING, (state.mu, reached))
        if reached < level:
            copy(x, state.trial, size)
            state.mu = max(state.mu / state.theta, SMALLEST_MU)
            return value
        state.mu *= state.theta
    return math.nan


@helper
def damped_step(run: RunState, state: Marquardt) -> int:
    problem, size = run.objective, run.size
    run.hessians += 1
    if problem.residual_scale:
        problem.gauss_newton(problem, run.x, state.jtj)
    else:
        # Only a global search's polish gets here: Marquardt's damping of Newton's method.
        problem.hessian(problem, run.x, state.jtj)
    for i in range(size):
        state.jte[i] = run.gradient[i] / (2 * problem.residual_scale or 1.0)
    return STALLED if math.isnan(descend(run, state, problem, run.x, run.value)) else RUNNING


@kernel
def step(run: RunState, state: Marquardt) -> int:
    return damped_step(run, state)


@kernel
def damped_steps(state: Marquardt, size: int, dampings: Vector, count: int, uphill: Matrix) -> None:
    """−Δ of the last step, had μ been each of these. A row stays as it was if it has none."""
    for k in range(count):
        if solve_damped(state.jtj, dampings[k], state.jte, state.uphill, state.factor, size):
            copy(uphill[k], state.uphill, size)


RULE = (
    "JᵀJ = {jtj}   Jᵀe = {jte}",
    "(JᵀJ + μI) Δx = −Jᵀe   ⇒   Δx = {dx}",
    "x[k+1] = x[k] + Δx = {x_next}   μ ← μ / θ = {mu}",
)

METHOD = Method(
    key="levenberg-marquardt",
    title=N_("Levenberg-Marquardt"),
    parameters=(
        automatic(
            "mu", N_("Initial damping"), 0.01, (1, -2), symbol="μ",
            help=N_("A small μ gives Gauss-Newton steps; a large one, short gradient steps."),
        ),
        Number(
            "theta", N_("Damping factor"), 5.0, symbol="θ", low=1.01, high=1e6,
            help=N_("μ is divided by θ after a step that lowers F, and multiplied otherwise."),
        ),
        automatic(
            "mu_max", N_("Largest damping"), 1e10, (1, -2),
            help=N_("The run has stalled when μ passes this."),
        ),
    ),
    state=Marquardt,
    init=init,
    step=step,
    rule=lambda values: RULE,
    renamed={"mu": "first_mu"},
    needs=(needs_residuals, needs_matrix),
    columns=("mu",),
    thorough_starts=65_536,
)  # fmt: skip
