"""Keeps the explanation of a step up to date while the cursor moves."""

from collections.abc import Hashable
from dataclasses import dataclass

from core.explain.layer_values import LayerValues, layer_values_of
from core.explain.map_overlay import Overlay, overlay_of
from core.explain.step import step_at
from core.explain.step_profile import Profile, profile_of
from core.explain.worked_step import weight_table, working
from core.lab.model import Experiment
from core.problems.map_view import View
from core.studies.runs.replay import Replay
from core.studies.runs.results import RunResult
from core.studies.tasks import OneShot


@dataclass(frozen=True)
class StepRequest:
    experiment: Experiment
    seed: int
    run: int
    iteration: int
    # For a batch update, the pattern to follow through the network.
    pattern: int = 0
    # What the map shows, where that is not simply the experiment's view.
    view: View | None = None
    # What the run gave, which says which of its restarts to follow.
    result: RunResult | None = None


@dataclass(frozen=True, eq=False)
class Inspection:
    iteration: int
    html: str
    overlay: Overlay
    layer_values: LayerValues | None
    # Whether the step itself chose the pattern.
    pattern_is_given: bool
    profile: Profile | None


class Inspector(OneShot):
    def __init__(self) -> None:
        self._key: Hashable = None
        self._replay: Replay | None = None

    def answer(self, request: StepRequest) -> Inspection:
        experiment, seed = request.experiment, request.seed
        run, problem, view = (
            experiment.runs[request.run],
            experiment.problem,
            request.view or experiment.shown_view(seed),
        )
        result = request.result
        key = experiment.numbers_of(run, seed), result and result.trace.points[0].tobytes()
        if self._replay is None or key != self._key:
            self._replay, self._key = Replay(experiment, request.run, seed, result), key
        step = step_at(self._replay, run.method.surface(problem), run, request.iteration)
        layer_values, is_given = None, bool(step.values.get("by_pattern"))
        if problem.network and "by_pattern" in step.values:
            pattern = step.values["chosen_before"][0] if is_given else request.pattern
            pattern = min(int(pattern), problem.pattern_count - 1)
            layer_values = layer_values_of(problem, view, step.x, step.values["dx"], pattern)
        text = working(step, layer_values) + (weight_table(step) if layer_values else "")
        overlay = overlay_of(step, view)
        return Inspection(step.iteration, text, overlay, layer_values, is_given, profile_of(step))

    def halt(self) -> None:
        if replay := self._replay:
            self._replay, replay.state.objective.halted = None, 1
