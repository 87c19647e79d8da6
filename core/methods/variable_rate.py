"""Variable learning rate (Hagan et al., p. 12-12):  try Δx ← γ Δx − (1 − γ) α g

F rises by more than the fraction ζ:  discard the step, α ← ρα, and set γ to 0.
F falls:                              keep the step,    α ← ηα, and restore γ.
F rises by less:                      keep the step and α,      and restore γ.

A discarded step counts as an iteration.
"""

import math

from core.base.i18n import N_, tr
from core.compiled import Vector, kernel
from core.compiled.linalg import add_scaled, copy, fill
from core.methods.common.method import Method, learning_rate
from core.methods.common.run_state import RUNNING, RunState, value_at
from core.methods.momentum import Momentum, momentum_coefficient, smooth_change
from core.settings.parameters import Number, automatic

# Keeps α finite, since no multiplying by ρ would bring it back from infinity.
LARGEST_ALPHA = 1e300


class VariableRate(Momentum):
    eta: float
    rho: float
    zeta: float
    # α and γ for the coming step.
    alpha: float
    momentum: float
    # The step last tried, x + change.
    trial: Vector
    trial_value: float
    accepted: float


@kernel
def init(run: RunState, state: VariableRate) -> None:
    state.alpha, state.momentum = state.rate, state.gamma
    state.trial_value = state.accepted = math.nan
    fill(state.change, 0.0, run.size)


@kernel
def step(run: RunState, state: VariableRate) -> int:
    smooth_change(run, state.change, state.alpha, state.momentum)
    add_scaled(state.trial, run.x, 1.0, state.change, run.size)
    state.trial_value = value_at(run, state.trial)
    # The book's F is never negative; a formula's can be.
    state.accepted = 1.0 if state.trial_value <= run.value + state.zeta * abs(run.value) else 0.0
    if state.accepted:
        copy(run.x, state.trial, run.size)
        state.momentum = state.gamma
        if state.trial_value < run.value:
            state.alpha = min(state.eta * state.alpha, LARGEST_ALPHA)
    else:
        state.alpha, state.momentum = state.rho * state.alpha, 0.0
        run.measured = 1
    return RUNNING


METHOD = Method(
    key="variable-rate",
    title=N_("Variable learning rate"),
    parameters=(
        learning_rate(0.25),
        momentum_coefficient(0.8),
        Number(
            "eta", N_("Growth factor"), 1.05, symbol="η", low=1, high=100, step=0.05,
            help=N_("The rate is multiplied by this after a step that lowers F."),
        ),
        Number(
            "rho", N_("Shrink factor"), 0.7, symbol="ρ", low=0, low_excluded=True, high=1,
            step=0.05, help=N_("The rate is multiplied by this after a discarded step."),
        ),
        automatic(
            "zeta", N_("Allowed rise"), 0.04, symbol="ζ", low_excluded=False, high=100,
            log=False, step=0.01,
            help=N_("A step that raises F by more than this fraction is discarded."),
        ),
    ),
    # Where F's floor is far from 0, a fraction of F is a great rise, and the run never settles.
    cautious={"zeta": 0.0},
    state=VariableRate,
    init=init,
    step=step,
    stacks=lambda settings: True,
    rule=lambda values: (
        "Δx = γ Δx[k−1] − (1 − γ) α g,   γ = {momentum_before},   α = {alpha_before}",
        "Δx[k−1] = {change_before}   ⇒   Δx = {change}   x + Δx = {trial}",
        "F(x + Δx) = {trial_value}",
        tr("The step is kept.") if values["accepted"] else tr("F rose too much: discard it."),
        "x[k+1] = {x_next}   α ← {alpha}   γ ← {momentum}",
    ),
    columns=("alpha", "momentum", "trial_value", "accepted"),
)  # fmt: skip
