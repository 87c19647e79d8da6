"""One step of a run, replayed by the engine with its working kept."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from core.compiled import Matrix, Struct, Vector
from core.engine.run import advance
from core.lab.model import RunSpec
from core.methods import levenberg_marquardt
from core.methods.common.run_state import DAMPING, PROBE, RUNNING, SECTION
from core.methods.levenberg_marquardt import Marquardt
from core.problems import Problem
from core.studies.runs.replay import MOST_NOTES, Replay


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

    @property
    def x(self) -> Vector:
        return np.asarray(self.values["x"])

    def noted(self, kind: int) -> Matrix:
        return np.asarray(self.notes[self.notes[:, 0] == kind, 1:])

    @property
    def locating_trials(self) -> int:
        """How many probes located the interval: those before the first section's inner points."""
        is_section = self.notes[:, 0] == SECTION
        return int(is_section.argmax()) - 2 if is_section.any() else len(self.noted(PROBE))

    @property
    def is_penalised(self) -> bool:
        return bool(self.values.get("is_penalised"))

    def heights(self, points: Matrix) -> Vector:
        """What the step tried to lower, at these points."""
        heights = self.run.method.surface(self.problem).values(points)
        return heights + points**2 @ self.values["decays"] if self.is_penalised else heights

    def ends_at(self, dampings: Vector) -> Matrix:
        """Where a Levenberg-Marquardt step would land with each μ; NaN where there is no step."""
        size = self.problem.size
        state = levenberg_marquardt.METHOD.new_state(
            self.problem, levenberg_marquardt.METHOD.defaults()
        )
        assert isinstance(state, Marquardt)
        state.jtj[:], state.jte[:] = self.values["jtj"], self.values["jte"]
        uphill = np.full((len(dampings), size), np.nan)
        levenberg_marquardt.damped_steps(state, size, np.array(dampings), len(uphill), uphill)
        return np.asarray(self.x - uphill)

    @cached_property
    def dampings(self) -> Vector:
        """From a μ whose step is Gauss-Newton's to one whose step is tiny, and past any that was
        tried. It is empty for other methods, and for many parameters."""
        jtj, tried = self.values.get("jtj"), self.noted(DAMPING)[:, 0]
        if jtj is None or not len(tried) or len(jtj) > 50 or not 0 < np.abs(jtj).max() < 1e200:
            return np.empty(0)
        least, *_, most = np.repeat(np.linalg.eigvalsh(jtj), 2)
        # After many good steps μ is so small that it makes no difference.
        low = min(1e-3 * max(least, 1e-12 * most), max(0.3 * tried[0], 1e-20 * most))
        return np.geomspace(max(low, 1e-305), max(1e3 * most, 3 * tried[-1]), 241)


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
    values |= {"dx": state.x - x, "is_quadratic": problem.is_quadratic, "size": problem.size}
    if isinstance(state.method_state, Marquardt) and not values["searching"]:
        lower = np.tril(state.method_state.jtj)
        values["jtj"] = lower + np.tril(lower, -1).T
    refusal = RUNNING if state.iteration > iteration else state.stop
    return Step(problem, run, replay.seed, iteration, values, notes, refusal)
