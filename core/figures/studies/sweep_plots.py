"""The plots of sweeps."""

from collections.abc import Collection, Iterator
from functools import partial

from core.figures.studies.study_plots import StudyPlot
from core.figures.studies.sweep import sweep_plot, without_limits
from core.lab.model import Experiment
from core.studies.study import StudyResult
from core.studies.sweep.results import SweepResult


def plots(experiment: Experiment, hidden: Collection[str]) -> Iterator[StudyPlot]:
    names, titles = experiment.run_names(), experiment.run_titles()
    for index, run in experiment.active_runs().items():
        if run.sweep:
            kind, scene = sweep_plot(len(run.sweep.axes)), partial(_scene, index, hidden)
            yield StudyPlot(f"{names[index][:40]}-sweep", titles[index], kind, scene)


def _scene(index: int, hidden: Collection[str], sweeps: StudyResult[SweepResult]) -> SweepResult:
    return without_limits(sweeps.parts[index]) if "theory" in hidden else sweeps.parts[index]
