"""What the user has stopped. An export takes it as it stands, rather than running it again."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

from core.lab.model import Experiment, Lab, RunSpec
from core.studies.multistart.comparison import MultiStartComparison
from core.studies.multistart.results import MultiStartResult
from core.studies.runs.comparison_table import starts_tried
from core.studies.runs.results import ExperimentResults, RunResult
from core.studies.sweep.results import SweepResult


def _run_keys(experiment: Experiment, seed: int) -> dict[int, Hashable]:
    return {i: experiment.numbers_of(run, seed) for i, run in experiment.active_runs().items()}


def _sweep_keys(experiment: Experiment, seed: int) -> dict[int, Hashable]:
    runs = experiment.active_runs().items()
    return {i: (experiment.numbers_of(run, seed), run.sweep) for i, run in runs if run.sweep}


def _survey_keys(experiment: Experiment, seed: int) -> dict[int, Hashable]:
    return {
        i: (experiment.problem, seed, one.method_key, one.starts, *one.settings.items())
        for i, one in enumerate(experiment.multistarts)
    }


_KEYS = {"run": _run_keys, "sweep": _sweep_keys, "survey": _survey_keys}


class Stopped:
    """Each is held until it is run again, or its settings change."""

    def __init__(self) -> None:
        # By kind and experiment, then by the numbers that gave it.
        self._held: dict[tuple[str, str], dict[Hashable, Any]] = {}

    def copy(self) -> "Stopped":
        other = Stopped()
        other._held = dict(self._held)
        return other

    def note_runs(self, solution: ExperimentResults) -> None:
        ended = {
            index: result if result.ending and result.ending.stop == "cancelled" else None
            for index, result in solution.results.items()
        }
        self._note("run", solution.experiment, solution.seed, ended)

    def forget_runs(self, experiment: Experiment) -> None:
        self._held.pop(("run", experiment.name), None)

    def note_surveys(self, findings: MultiStartComparison) -> None:
        ended = {
            index: survey if not survey.running and survey.finished < len(survey.starts) else None
            for index, survey in findings.surveys.items()
        }
        self._note("survey", findings.experiment, findings.seed, ended)

    def note_sweep(self, experiment: Experiment, seed: int, result: SweepResult) -> None:
        """A whole one too, since the sweep of a stopped run is not run again."""
        held, runs = None if result.running else result, enumerate(experiment.runs)
        self._note("sweep", experiment, seed, {i: held for i, run in runs if run == result.run})

    def _note(self, kind: str, experiment: Experiment, seed: int, ended: Mapping[int, Any]) -> None:
        """None is for one that ran to its end, or is running."""
        if (kind, experiment.name) in self._held or any(ended.values()):
            now, keys = (
                self._find(kind, experiment, seed) | dict(ended),
                _KEYS[kind](experiment, seed),
            )
            self._held[kind, experiment.name] = {keys[i]: now[i] for i in keys if now.get(i)}

    def _find(self, kind: str, experiment: Experiment, seed: int) -> dict[int, Any]:
        if not (held := self._held.get((kind, experiment.name))):
            return {}
        return {i: held[key] for i, key in _KEYS[kind](experiment, seed).items() if key in held}

    def runs(self, experiment: Experiment, seed: int) -> dict[int, RunResult]:
        return self._find("run", experiment, seed)

    def sweeps(self, experiment: Experiment, seed: int) -> dict[int, SweepResult]:
        return self._find("sweep", experiment, seed)

    def surveys(self, experiment: Experiment, seed: int) -> dict[int, MultiStartResult]:
        return self._find("survey", experiment, seed)

    def without_their_sweeps(self, lab: Lab) -> Lab:
        """A sweep that has yet to be run would repeat a stopped run many times over."""
        for place, experiment in enumerate(lab.experiments):
            swept = self.sweeps(experiment, lab.seed)
            for index in self.runs(experiment, lab.seed).keys() - swept.keys():
                experiment = experiment.with_run(index, replace(experiment.runs[index], sweep=None))
            lab = lab.with_experiment(place, experiment)
        return lab

    def ending_there(self, lab: Lab) -> Lab:
        """With iteration limits that end its runs where they were stopped."""
        for place, experiment in enumerate(lab.experiments):
            for index, result in self.runs(experiment, lab.seed).items():
                experiment = experiment.with_run(index, _cut(experiment.runs[index], result))
            lab = lab.with_experiment(place, experiment)
        return lab


def _cut(run: RunSpec, result: RunResult) -> RunSpec:
    # The limit would cut a sweep's runs short too, and change which restart wins.
    if run.sweep or starts_tried(run, result) > 1:
        return run
    return run.changed(settings={**run.settings, "max_iterations": result.iterations}, restarts=1)
