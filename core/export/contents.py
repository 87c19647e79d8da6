"""What goes into a hand-in: the parts of a lab, and which of them are the student's work."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from core.base.files import is_within
from core.lab.experiment_list import title_of
from core.lab.model import Experiment, Lab
from core.studies.run_study import RUNS
from core.studies.stopped import Stopped
from core.studies.study import AnyStudy, studies


@dataclass(frozen=True)
class Part:
    """One study of an experiment. Those that repeat its runs go with the runs."""

    index: int
    study: str
    title: str
    # Whether it goes in unless the student says otherwise.
    is_work: bool
    # The file that goes with it.
    table: Path | None
    is_table_outside: bool


def parts_of(lab: Lab, edited: Lab, folder: Path | None, stopped: Stopped) -> list[Part]:
    """`lab` is `edited` with whatever the tab in view adds to it. `folder` holds its file."""
    parts = []
    for index, experiment in enumerate(lab.experiments):
        table = Path(name) if (name := experiment.problem.source.get("table")) else None
        is_outside = bool(table and folder and not is_within(table, folder))
        for key, summary in _summaries(experiment, lab.seed, stopped).items():
            # With nothing run on it, nobody would have seen that a stranger's lab names this file.
            is_unseen = is_outside and not studies()[key].jobs(experiment, lab.seed)
            is_work = _is_work(edited, index, key) and not is_unseen
            title = f"{title_of(experiment)}: {'; '.join(summary)}"
            parts.append(Part(index, key, title, is_work, table, is_outside))
    if parts and not (edited.experiments or edited.set_aside):
        # There is only the example in view. What its tab added to it comes last.
        parts[-1] = replace(parts[-1], is_work=True)
    return parts


def only(lab: Lab, parts: Iterable[Part]) -> Lab:
    chosen: dict[int, list[str]] = {}
    for part in parts:
        chosen.setdefault(part.index, []).append(part.study)
    experiments = (_keeping(lab.experiments[index], chosen[index]) for index in sorted(chosen))
    return replace(lab, experiments=tuple(experiments))


def _goes_with(study: AnyStudy) -> str:
    return RUNS.key if study.section.repeats_runs else study.key


def _keeping(experiment: Experiment, keys: Collection[str]) -> Experiment:
    for study in studies().values():
        if _goes_with(study) not in keys:
            experiment = study.section.without(experiment)
    return experiment


def _summaries(experiment: Experiment, seed: int, stopped: Stopped) -> dict[str, list[str]]:
    summaries: dict[str, list[str]] = {}
    for study in studies().values():
        if words := study.contents(experiment, len(stopped.of(study, experiment, seed))):
            summaries.setdefault(_goes_with(study), []).extend(words)
    return summaries


def _is_work(lab: Lab, index: int, key: str) -> bool:
    """Everything in the lab is, and nothing that the user has only looked at."""
    return index < len(lab.experiments) and bool(studies()[key].contents(lab.experiments[index], 0))
