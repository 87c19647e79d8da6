"""Momentum (Hagan et al., eq. 12.9):  Δx ← γ Δx − (1 − γ) α g,  x ← x + Δx"""

import numpy as np

from core.base.i18n import N_
from core.compiled import Struct, Vector, helper, kernel
from core.compiled.linalg import add_scaled, fill
from core.methods.common.method import Method, learning_rate
from core.methods.common.run_state import RUNNING, RunState
from core.methods.common.stability import Limit, batch_limit
from core.methods.common.written import Written
from core.problems import Problem
from core.settings.parameters import Number, Settings


class Momentum(Struct):
    rate: float
    gamma: float
    change: Vector


@helper
def smooth_change(run: RunState, change: Vector, alpha: float, gamma: float) -> None:
    for i in range(run.size):
        # Without momentum the last change is forgotten even if it was not finite.
        kept = gamma * change[i] if gamma else 0.0
        change[i] = kept - (1 - gamma) * alpha * run.gradient[i]


@kernel
def init(run: RunState, state: Momentum) -> None:
    fill(state.change, 0.0, run.size)


@kernel
def step(run: RunState, state: Momentum) -> int:
    smooth_change(run, state.change, state.rate, state.gamma)
    add_scaled(run.x, run.x, 1.0, state.change, run.size)
    return RUNNING


def momentum_coefficient(default: float) -> Number:
    return Number(
        "gamma", N_("Momentum"), default, symbol="γ", low=0, high=0.999, step=0.05,
        help=N_("How much of the last change is kept in the next one."),
    )  # fmt: skip


def _rate_limit(problem: Problem, settings: Settings) -> Limit:
    """Where a root of z² − (1 + γ − (1 − γ) α λmax) z + γ reaches −1."""
    gamma: float = settings["gamma"]
    return batch_limit(problem, (1 + gamma) / (1 - gamma))


def _contraction(eigenvalues: Vector, settings: Settings) -> float:
    """The largest root of that polynomial, over every eigenvalue."""
    gamma = settings["gamma"]
    half = (1 + gamma - (1 - gamma) * settings["rate"] * eigenvalues) / 2
    return float(np.abs(np.abs(half) + np.sqrt(half**2 - gamma + 0j)).max())


METHOD = Method(
    key="momentum",
    title=N_("Momentum"),
    parameters=(learning_rate(0.05), momentum_coefficient(0.95)),
    state=Momentum,
    init=init,
    step=step,
    stacks=lambda settings: True,
    written=lambda settings, step: Written(
        (
            "dx = gamma*dx - (1 - gamma)*alpha*g",
            "x = x + dx",
        ),
        {"alpha": "rate", "dx": "change"},
    ),
    contraction=_contraction,
    rate_limit=_rate_limit,
)
