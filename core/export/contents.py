"""What goes into a hand-in: the parts of a lab, and which of them are the student's work."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from core.base.files import is_within
from core.base.i18n import tr_count, tr_lab
from core.lab import labfile
from core.lab.examples import first_lab
from core.lab.model import Experiment, Lab
from core.studies.stopped import Stopped


@dataclass(frozen=True)
class Part:
    """An experiment's runs, or its multi-starts."""

    index: int
    is_multistart: bool
    title: str
    # Whether it goes in unless the student says otherwise.
    is_work: bool
    # The file that goes with it.
    table: Path | None
    is_table_outside: bool


def parts_of(lab: Lab, own: Lab, folder: Path | None, stopped: Stopped) -> list[Part]:
    """`lab` is `own` with whatever the tab in view adds to it. `folder` holds its file."""
    parts = []
    for index, experiment in enumerate(lab.experiments):
        table = Path(name) if (name := experiment.problem.source.get("table")) else None
        is_outside = bool(table and folder and not is_within(table, folder))
        for is_multistart, summary in _summaries(experiment, lab.seed, stopped):
            # With nothing run on it, nobody would have seen that a stranger's lab names this file.
            is_unseen = is_outside and not (is_multistart or experiment.active_runs())
            is_work = _is_work(own, index, is_multistart) and not is_unseen
            title = f"{tr_lab(experiment.name)}: {summary}"
            parts.append(Part(index, is_multistart, title, is_work, table, is_outside))
    if _began_as_the_first_lab(own) and not any(part.is_work for part in parts):
        parts[0] = replace(parts[0], is_work=True)
    return parts


def only(lab: Lab, parts: Iterable[Part]) -> Lab:
    chosen = {(part.index, part.is_multistart) for part in parts}
    experiments = (
        replace(
            experiment,
            runs=experiment.runs if (index, False) in chosen else (),
            multistarts=experiment.multistarts if (index, True) in chosen else (),
        )
        for index, experiment in enumerate(lab.experiments)
        if {(index, False), (index, True)} & chosen
    )
    return replace(lab, experiments=tuple(experiments))


def _summaries(experiment: Experiment, seed: int, stopped: Stopped) -> Iterator[tuple[bool, str]]:
    def halted(count: int) -> list[str]:
        text = tr_count("{n} stopped, as it stands", "{n} stopped, as they stand", count, n=count)
        return [text] * bool(count)

    if experiment.runs or not experiment.multistarts:
        runs = experiment.active_runs().values()
        count, sweeps = len(runs), sum(run.sweep is not None for run in runs)
        words = [tr_count("{n} run", "{n} runs", count, n=count)]
        words += halted(len(stopped.runs(experiment, seed)))
        words += [tr_count("{n} sweep", "{n} sweeps", sweeps, n=sweeps)] * bool(sweeps)
        yield False, "; ".join(words)
    if count := len(experiment.multistarts):
        words = [tr_count("{n} multi-start", "{n} multi-starts", count, n=count)]
        yield True, "; ".join(words + halted(len(stopped.surveys(experiment, seed))))


def _began_as_the_first_lab(lab: Lab) -> bool:
    opening = [experiment.name for experiment in first_lab().experiments]
    names = [experiment.name for experiment in lab.experiments[: len(opening)]]
    return names == opening and not lab.guide.text


def _is_work(lab: Lab, index: int, is_multistart: bool) -> bool:
    """Everything in the lab is, but for the opening examples as they came."""
    if index >= len(lab.experiments) or (is_multistart and not lab.experiments[index].multistarts):
        return False
    opening = first_lab().experiments
    if index >= len(opening) or not _began_as_the_first_lab(lab):
        return True

    def stated(experiment: Experiment) -> str:
        part = (
            replace(experiment, runs=()) if is_multistart else replace(experiment, multistarts=())
        )
        # As text, since a problem that was saved and opened is another object.
        return labfile.dumps(Lab(experiments=(replace(part, view=None),)))

    return stated(lab.experiments[index]) != stated(opening[index])
