"""Steepest descent (Hagan et al., eq. 9.10):  x ← x − α g"""

from core.compiled import kernel
from core.i18n import later
from core.methods.method import Method
from core.methods.run_state import RunState
from core.methods.stability import batch_limit
from core.methods.step_length import StepLength, begin, move, step_parameters


@kernel
def step(run: RunState, own: StepLength) -> int:
    for i in range(run.size):
        own.direction[i] = -run.gradient[i]
    return move(run, own)


METHOD = Method(
    key="steepest-descent",
    title=later("Steepest descent"),
    parameters=step_parameters("fixed"),
    state=StepLength,
    begin=begin,
    step=step,
    columns=("alpha",),
    rate_limit=lambda problem, settings: (
        batch_limit(problem) if settings["step"] == "fixed" else None
    ),
)
