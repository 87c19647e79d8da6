"""The plots of the runs side by side."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import lru_cache, partial

from core.figures import plots_for, plots_for_methods
from core.figures.common.scene import RunsScene, Scene, scene_of
from core.figures.runs.contour_map import ContourMap
from core.figures.runs.surface_3d import Surface
from core.figures.studies.fit import fit_plots, focuses
from core.figures.studies.study_plots import StudyPlot
from core.figures.studies.training import TrainingCurves
from core.lab.model import Experiment
from core.problems.network.metrics import Assessment
from core.studies.run_study import assessment_of
from core.studies.runs.results import ExperimentResults

MOST_TARGETS = 8


def plots(experiment: Experiment, hidden: Collection[str]) -> Iterator[StudyPlot]:
    problem, names, titles = experiment.problem, experiment.run_names(), experiment.run_titles()
    own = [
        StudyPlot(kind.key, "", kind, partial(RunsScene, selected=0))
        for kind in plots_for_methods(experiment)
    ]
    if not problem.dataset:
        if experiment.runs or not experiment.multistarts:
            yield from (StudyPlot(kind.key, "", kind, _scene) for kind in plots_for(problem))
        yield from own
        return
    yield StudyPlot("curves", "", TrainingCurves, partial(RunsScene, selected=0))
    yield from own
    count = min(len(problem.dataset.target_columns), MOST_TARGETS)
    for run in experiment.active_runs():
        name, title = names[run][:40], titles[run]
        for kind in fit_plots(problem):
            is_by_target = count > 1 and 0 in focuses(kind, problem.dataset)
            for focus in range(count) if is_by_target else [None]:
                suffix = kind.key if focus is None else f"{kind.key}-{focus + 1}"
                yield StudyPlot(f"{name}-{suffix}", title, kind, partial(_fit, run, focus))
        if problem.size > 1 and Surface.part not in hidden:
            for suffix, surface in (("surface", ContourMap), ("surface-3d", Surface)):
                yield StudyPlot(f"{name}-{suffix}", title, surface, partial(_scene, selected=run))


@lru_cache(maxsize=1)
def _scene(runs: ExperimentResults, selected: int | None = None) -> Scene:
    return scene_of(runs, selected)


def _fit(run: int, focus: int | None, runs: ExperimentResults) -> Assessment:
    return replace(assessment_of(runs, run), focus=focus)
