"""Newton's method in a trust region (Nocedal and Wright, algorithm 4.1).

The step p minimises the model  m(p) = F + gᵀp + ½ pᵀAp  over ‖p‖ ≤ Δ. Then ρ, the fall of F over
the fall of the model, decides:

ρ < ¼:                     Δ ← Δ / 4
ρ > ¾, with p at the edge: Δ ← 2Δ
ρ > η:                     x ← x + p

A discarded step counts as an iteration.
"""

import math

from core.base.i18n import N_, tr
from core.compiled import Vector, helper, kernel
from core.compiled.linalg import EPSILON, add_scaled, copy, fill
from core.methods.common.ball_minimum import BallModel, ball_minimum
from core.methods.common.footprint import Footprint
from core.methods.common.method import Method, needs_matrix
from core.methods.common.run_state import RUNNING, STALLED, RunState, value_at
from core.settings.parameters import Number, Settings, automatic

# Its square must be finite.
LARGEST_RADIUS = 1e150


class TrustRegion(BallModel):
    first_radius: float
    # Zero means none.
    max_radius: float
    eta: float
    # The step last tried, and what came of it.
    trial: Vector
    trial_value: float
    actual: float
    rho: float
    accepted: float
    is_at_edge: int
    # Whether both falls were lost in F's rounding.
    is_blind: int


@helper
def _limited(state: TrustRegion, radius: float) -> float:
    return min(radius, state.max_radius or LARGEST_RADIUS)


@kernel
def init(run: RunState, state: TrustRegion) -> None:
    state.radius, state.predicted = _limited(state, state.first_radius), math.inf
    state.rho = state.accepted = math.nan


@helper
def _take_hessian(run: RunState, state: TrustRegion) -> None:
    """Where F has no curvature, as at a cusp, the model is its tangent plane."""
    run.hessians += 1
    run.objective.hessian(run.objective, run.x, state.hessian)
    total = 0.0
    for i in range(run.size):
        for j in range(run.size):
            total += abs(state.hessian[i, j])
    if not total < 1e300:
        for i in range(run.size):
            fill(state.hessian[i], 0.0, run.size)


@helper
def _moves(run: RunState, state: TrustRegion) -> bool:
    if state.predicted > 0 and state.radius > EPSILON**2 * state.first_radius:
        for i in range(run.size):
            if state.trial[i] != run.x[i]:
                return True
    return False


@kernel
def step(run: RunState, state: TrustRegion) -> int:
    is_new_point, last_predicted = state.accepted != 0, state.predicted
    state.accepted = math.nan
    if is_new_point:
        _take_hessian(run, state)
    # A discarded step that fits in the smaller region too is still the model's best.
    if is_new_point or state.length > state.radius:
        ball_minimum(run, state)
        add_scaled(state.trial, run.x, 1.0, state.change, run.size)
        if not _moves(run, state):
            return STALLED
        state.trial_value = value_at(run, state.trial)
    state.is_at_edge = state.length > 0.999 * state.radius
    state.actual = run.value - state.trial_value
    state.rho = state.actual / state.predicted
    # Near a minimum F is lost in its rounding before the gradient is. Newton's steps are then
    # taken on trust, for as long as they converge.
    rounding = 4 * EPSILON * abs(run.value)
    state.is_blind = state.predicted <= rounding and abs(state.actual) <= rounding
    if state.is_blind:
        if state.is_at_edge or state.predicted > last_predicted / 2:
            return STALLED
        state.rho = 1.0
    if not state.rho >= 0.25:
        state.radius /= 4
    elif state.rho > 0.75 and state.is_at_edge:
        state.radius = _limited(state, 2 * state.radius)
    state.accepted = 1.0 if state.rho > state.eta else 0.0
    if state.accepted:
        copy(run.x, state.trial, run.size)
    else:
        run.measured = 1
    return RUNNING


def _place(values: Settings) -> str:
    if values["is_hard"]:
        return tr("The model curves down, so p also goes that way as far as the region's edge.")
    if values["is_at_edge"]:
        return tr("The model is lowest at the region's edge.")
    return tr("The model is lowest inside the region: this is Newton's step.")


def _decision(values: Settings) -> str:
    if values["is_blind"]:
        return tr("Both falls are lost in rounding: take ρ as 1, and keep the step.")
    if math.isnan(values["trial_value"]):
        return tr("F is not defined there: discard the step and shrink the region.")
    if not values["accepted"]:
        return tr("ρ ≤ η: discard the step and shrink the region.")
    if values["radius"] < values["radius_before"]:
        return tr("η < ρ < ¼: keep the step, but shrink the region.")
    if values["radius"] > values["radius_before"]:
        return tr("ρ > ¾ at the edge: keep the step and widen the region.")
    return tr("ρ ≥ ¼: keep the step and the radius.")


def _rule(values: Settings) -> tuple[str, ...]:
    model = "m(p) = F + gᵀp + ½ pᵀAp   A = {hessian}   ‖p‖ ≤ Δ = {radius_before}"
    result = "x[k+1] = {x_next}   Δ ← {radius}"
    if math.isnan(values["accepted"]):
        return model, result
    equation = "p = {change}" if values["is_hard"] else "(A + λI) p = −g   ⇒   p = {change}"
    return (
        model,
        _place(values),
        "λ = {shift}   " + equation + "   ‖p‖ = {length}",
        tr("ρ is the actual fall over the predicted fall."),
        "ρ = (F − F(x + p)) / (F − m(p)) = {actual} / {predicted} = {rho}",
        _decision(values),
        result,
    )


METHOD = Method(
    key="trust-region",
    title=N_("Trust region"),
    parameters=(
        automatic(
            "radius", N_("Initial radius"), 1.0, (0, 1), symbol="Δ", high=1e12,
            help=N_("How far from the start the quadratic model is trusted at first."),
        ),
        Number(
            "max_radius", N_("Largest radius"), None, low=0, low_excluded=True, high=1e12,
            log=True, first=1, blank=N_("off"), help=N_("The region never grows beyond this."),
        ),
        Number(
            "eta", N_("Least ratio"), 0.15, symbol="η", low=0, high=0.24, step=0.01,
            help=N_("A step is kept if F falls by more than this share of the predicted fall."),
        ),
    ),
    state=TrustRegion,
    init=init,
    step=step,
    rule=_rule,
    renamed={"radius": "first_radius"},
    needs=(needs_matrix,),
    columns=("radius", "rho", "accepted"),
    footprint=Footprint(radius="radius", trials=("trial",)),
    thorough_starts=16_384,
)  # fmt: skip
