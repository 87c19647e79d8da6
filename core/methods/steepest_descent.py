"""Steepest descent (Hagan et al., eq. 9.10):  x ← x − α g"""

from core.base.i18n import N_
from core.compiled import Vector, kernel
from core.methods.common.method import Method
from core.methods.common.run_state import RunState
from core.methods.common.stability import batch_limit, fixed_rate_contraction
from core.methods.common.step_length import (
    StepLength,
    init,
    move,
    step_parameters,
    wolfe_fields,
    written_move,
)
from core.settings.parameters import Settings


@kernel
def step(run: RunState, state: StepLength) -> int:
    for i in range(run.size):
        state.direction[i] = -run.gradient[i]
    return move(run, state)


def _contraction(eigenvalues: Vector, settings: Settings) -> float | None:
    if settings["step"] in ("optimal", "search"):
        return float((eigenvalues[-1] - eigenvalues[0]) / (eigenvalues[-1] + eigenvalues[0]))
    return fixed_rate_contraction(eigenvalues, settings) if settings["step"] == "fixed" else None


METHOD = Method(
    key="steepest-descent",
    title=N_("Steepest descent"),
    parameters=step_parameters("fixed"),
    state=StepLength,
    init=init,
    step=step,
    stacks=lambda settings: settings["step"] in ("fixed", "decreasing"),
    written=lambda settings, step: written_move(["p = -g"], settings, step),
    contraction=_contraction,
    prepare=lambda problem, settings: wolfe_fields(problem, 0.1),
    columns=("alpha",),
    rate_limit=lambda problem, settings: (
        batch_limit(problem) if settings["step"] == "fixed" else None
    ),
)
