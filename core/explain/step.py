"""One step of a run, replayed by the engine with its working kept."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from core.compiled import Matrix, Struct, Vector
from core.engine.run import advance
from core.lab.model import RunSpec
from core.methods import levenberg_marquardt
from core.methods.common.run_state import RUNNING
from core.methods.levenberg_marquardt import Marquardt
from core.problems import Problem
from core.studies.runs.replay import MOST_NOTES, Replay

# The damping values along the curve of Levenberg-Marquardt steps.
_DAMPINGS = np.geomspace(1e-12, 1e8, 241)


@dataclass(frozen=True, eq=False)
class Step:
    problem: Problem
    run: RunSpec
    seed: int
    iteration: int
    # Names for a method's rule: the settings, x, g and F, their successors x_next and F_next, and
    # each field of the method's state, after the step and (with `_before`) before it.
    values: dict[str, Any]
    # A row per trial that the method noted: its kind, then its numbers.
    notes: Matrix
    # The stop code if the step could not be taken, else RUNNING.
    refusal: int
    # For Levenberg-Marquardt, where the step would land for each damping.
    damped_ends: Matrix | None

    @property
    def x(self) -> Vector:
        return np.asarray(self.values["x"])

    def noted(self, kind: int) -> Matrix:
        return np.asarray(self.notes[self.notes[:, 0] == kind, 1:])


def _fields(own: Struct, suffix: str = "") -> dict[str, Any]:
    kinds = (field for field in own.fields.values() if field.is_array or field.kind in (int, float))
    return {field.name + suffix: np.array(getattr(own, field.name)) for field in kinds}


def step_at(replay: Replay, problem: Problem, run: RunSpec, iteration: int) -> Step:
    """The step from `iteration` to the next, which the run must have reached and not ended at."""
    state = replay.at(iteration)
    iteration, x = state.iteration, state.x.copy()
    values = {"x": x, "g": problem.gradient(x), "F": problem.values(x[None])[0], "k": iteration}
    values |= _fields(state.method_state, "_before") | {"searching": state.searching}
    state.note_count, state.note_room = 0, MOST_NOTES
    advance(state, 1)
    notes = state.notes[: state.note_count].copy()
    state.note_room = 0
    values = dict(replay.settings) | _fields(state.method_state) | values
    values |= {"x_next": state.x.copy(), "F_next": problem.values(state.x[None])[0]}
    values |= {"dx": state.x - x, "is_quadratic": problem.is_quadratic}
    ends = None
    if isinstance(state.method_state, Marquardt) and not values["searching"]:
        lower = np.tril(state.method_state.jtj)
        values["jtj"] = lower + np.tril(lower, -1).T
        if problem.size <= 50:
            ends = np.full((len(_DAMPINGS), problem.size), np.nan)
            levenberg_marquardt.damped_steps(
                state.method_state, problem.size, _DAMPINGS, len(ends), ends
            )
            ends = x - ends
    refusal = RUNNING if state.iteration > iteration else state.stop
    return Step(problem, run, replay.seed, iteration, values, notes, refusal, ends)
