"""Rprop (Riedmiller and Braun, 1993). Each parameter has its own step size Δ.

g kept its sign:     Δ ← min(η⁺Δ, Δmax),  x ← x − sign(g) Δ
g changed its sign:  Δ ← max(η⁻Δ, Δmin),  undo the last change, and remember g as 0
either one is 0:                          x ← x − sign(g) Δ
"""

import numpy as np

from core.base.i18n import N_, tr
from core.compiled import Struct, Vector, helper, kernel
from core.compiled.linalg import fill
from core.methods.common.method import Method
from core.methods.common.run_state import RUNNING, RunState
from core.settings.parameters import Number, automatic


class Rprop(Struct):
    first_step: float
    eta_plus: float
    eta_minus: float
    step_min: float
    step_max: float
    steps: Vector
    # Of the gradient last remembered. Signs, since a product of tiny gradients would underflow.
    signs: Vector
    change: Vector


@kernel
def init(run: RunState, state: Rprop) -> None:
    fill(state.steps, state.first_step, run.size)
    fill(state.signs, 0.0, run.size)
    fill(state.change, 0.0, run.size)


@helper
def _move(run: RunState, state: Rprop, i: int) -> None:
    sign = np.sign(run.gradient[i])
    if sign * state.signs[i] < 0:
        state.steps[i] = max(state.eta_minus * state.steps[i], state.step_min)
        state.change[i], state.signs[i] = -state.change[i], 0.0
    else:
        if sign * state.signs[i] > 0:
            state.steps[i] = min(state.eta_plus * state.steps[i], state.step_max)
        state.change[i], state.signs[i] = -sign * state.steps[i], sign
    run.x[i] += state.change[i]


@kernel
def step(run: RunState, state: Rprop) -> int:
    for i in range(run.size):
        _move(run, state, i)
    return RUNNING


METHOD = Method(
    key="rprop",
    title=N_("Rprop"),
    parameters=(
        automatic(
            "first_step", N_("First step"), 0.1, (0, 1), symbol="Δ₀",
            help=N_("Every parameter's step size at the start."),
        ),
        Number(
            "eta_plus", N_("Growth factor"), 1.2, symbol="η⁺", low=1, high=100, step=0.05,
            help=N_("A step size is multiplied by this while its gradient keeps its sign."),
        ),
        Number(
            "eta_minus", N_("Shrink factor"), 0.5, symbol="η⁻", low=0, low_excluded=True,
            high=1, step=0.05,
            help=N_("A step size is multiplied by this when its gradient changes sign."),
        ),
        # The authors' 1e-6 is too coarse for the gradient to reach its default tolerance.
        automatic(
            "step_min", N_("Smallest step"), 1e-12, (0, 1),
            help=N_("No step size shrinks below this."),
        ),
        automatic(
            "step_max", N_("Largest step"), 50.0, (0, 1),
            help=N_("No step size grows above this."),
        ),
    ),
    state=Rprop,
    init=init,
    step=step,
    stacks=lambda settings: True,
    rule=lambda values: (
        "sign(g[k−1]) = {signs_before}    Δ: {steps_before} → {steps}",
        (tr("Δ grows where g kept its sign; elsewhere it shrinks, and the step is undone.")),
        "Δx = {change}",
        "x[k+1] = x[k] + Δx = {x_next}",
    ),
    thorough_starts=16_384,
)  # fmt: skip
