"""F over the one number that a step searched for: its length α, or its damping μ."""

from dataclasses import dataclass

import numpy as np

from core.compiled import Matrix, Vector
from core.explain.step import Step
from core.methods.common.run_state import DAMPING, PROBE, RUNNING, SECTION, WOLFE_TRIAL
from core.problems.surface_grid import BUDGET

MOST_POINTS = 161


@dataclass(frozen=True, eq=False)
class Profile:
    is_damping: bool
    # F where the step began.
    before: float
    # Rows of α or μ, and F after such a step: all along, those tried in order, and the one taken.
    curve: Matrix
    tried: Matrix
    taken: Matrix
    # How many of the trials went to locate an interval; then that, and each that it was cut to.
    locating: int
    intervals: Matrix
    # Whether the heights are of M, which is F with a penalty on the weights.
    is_penalised: bool = False


@np.errstate(all="ignore")
def profile_of(step: Step) -> Profile | None:
    """None for a step that tried nothing."""
    problem, values = step.run.method.surface(step.problem), step.values
    count = int(np.clip(BUDGET / 4 / problem.cost, 15, min(MOST_POINTS, 15 + 2e6 / problem.size)))
    is_damping, intervals = bool(len(step.dampings)), step.noted(SECTION)[:, [0, 3]]
    if is_damping:
        tried = step.noted(DAMPING)[:, :2]
        along: Vector = np.geomspace(step.dampings[0], step.dampings[-1], count)
        points, chosen = step.ends_at(along), tried[-1, 0]
    else:
        tried = np.vstack([step.noted(PROBE), step.noted(WOLFE_TRIAL)])[:, :2]
        if not len(tried) or not 1e-200 < (longest := tried[:, 0].max()) < 1e99:
            return None
        # After a first trial that was far too long, the rest would be one dot.
        if values["alpha"] > 0:
            longest = min(longest, 8 * values["alpha"])
        along = np.linspace(0, 1.05 * longest, count)
        points, chosen = step.x + along[:, None] * values["direction"], values["alpha"]
    before, after = step.heights(np.array([step.x, values["x_next"]]))
    taken = np.array([[chosen, after]])[: int(step.refusal == RUNNING)]
    curve = np.column_stack([along, step.heights(points)])
    return Profile(
        is_damping, before, curve, tried, taken, step.locating_trials, intervals, step.is_penalised
    )
