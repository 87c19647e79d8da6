"""What the user has stopped. An export takes it as it stands, rather than running it again."""

from collections.abc import Hashable, Mapping
from typing import Any

from core.lab.model import Experiment, Lab
from core.studies.run_study import RUNS
from core.studies.runs.comparison_table import starts_tried
from core.studies.study import AnyStudy, P, Study, studies


def _repeating() -> list[AnyStudy]:
    return [study for study in studies().values() if study.section.repeats_runs]


class Stopped:
    """Each part is kept until its job is run again, or its settings change."""

    def __init__(self) -> None:
        # By study and experiment, then by the job's key.
        self._kept: dict[tuple[str, str], dict[Hashable, Any]] = {}

    def copy(self) -> "Stopped":
        other = Stopped()
        other._kept = dict(self._kept)
        return other

    def follow_renames(self, before: Lab, after: Lab) -> None:
        if len(before.experiments) == len(after.experiments):
            pairs = zip(before.experiments, after.experiments, strict=True)
            names = {old.name: new.name for old, new in pairs if old.name != new.name}
            for study, name in list(self._kept):
                if name in names:
                    # Copied, since another experiment may share the old name.
                    self._kept[study, names[name]] = self._kept[study, name]

    def note(
        self, study: Study[P, Any], experiment: Experiment, seed: int, parts: Mapping[int, P]
    ) -> None:
        """The newest parts at these places."""
        if (study.key, experiment.name) in self._kept or any(map(study.is_kept, parts.values())):
            newest = self.of(study, experiment, seed) | dict(parts)
            self._kept[study.key, experiment.name] = {
                key: newest[place]
                for place, key in study.jobs(experiment, seed).items()
                if place in newest and study.is_kept(newest[place])
            }

    def forget(self, study: AnyStudy, experiment: Experiment) -> None:
        self._kept.pop((study.key, experiment.name), None)

    def of(self, study: Study[P, Any], experiment: Experiment, seed: int) -> dict[int, P]:
        if not (kept := self._kept.get((study.key, experiment.name))):
            return {}
        keys = study.jobs(experiment, seed).items()
        return {place: kept[key] for place, key in keys if key in kept}

    def without_their_repeats(self, lab: Lab) -> Lab:
        """A study that has yet to be run would repeat a stopped run many times over."""
        for index, experiment in enumerate(lab.experiments):
            runs = self.of(RUNS, experiment, lab.seed).keys()
            for study in _repeating():
                kept = study.runs_at(experiment, self.of(study, experiment, lab.seed))
                if spared := runs - kept:
                    experiment = study.section.sparing(experiment, spared)
            lab = lab.with_experiment(index, experiment)
        return lab

    def ending_there(self, lab: Lab) -> Lab:
        """With iteration limits that end its runs where they were stopped."""
        for index, experiment in enumerate(lab.experiments):
            repeated = {
                run
                for study in _repeating()
                for run in study.runs_at(experiment, study.jobs(experiment, lab.seed))
            }
            for place, result in self.of(RUNS, experiment, lab.seed).items():
                run = experiment.runs[place]
                # The limit would cut its repeats short too, and change which restart wins.
                if place not in repeated and starts_tried(run, result) <= 1:
                    limited = {**run.settings, "max_iterations": result.iterations}
                    run = run.changed(settings=limited, restarts=1)
                    experiment = experiment.with_run(place, run)
            lab = lab.with_experiment(index, experiment)
        return lab
