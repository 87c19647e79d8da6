"""The plot that is pinned to an answer: how a pin names it, and how it is drawn again.

A pin's `plot` is a study's key and the plot's, then the quantity or target that was chosen, if
any: `run/curves/gradient`.
"""

import math
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from core.figures.common.plot import Plot
from core.figures.common.scene import RunsScene, Scene, scene_of
from core.figures.runs.learning_curves import QUANTITIES
from core.figures.studies.diagnosis import InputImportance
from core.figures.studies.fit import focuses
from core.figures.studies.study_plots import StudyPlot, shown_plots
from core.lab.answers import Pin
from core.lab.model import Experiment
from core.lab.variants import pin_of
from core.problems.network.metrics import Assessment
from core.studies.multistart.scene import MultiStartScene
from core.studies.multistart_study import MULTISTARTS
from core.studies.study import AnyStudy
from core.studies.sweep.results import SweepResult
from core.studies.training.tasks import Moment, assessment_at


def pin_plot(
    experiment: Experiment,
    kind: type[Plot[Any]],
    scene: object,
    run: int,
    at: float,
    hidden: Collection[str],
) -> Pin | None:
    """None if the experiment's settings alone could not give that plot again."""
    choice, is_timed = None, isinstance(scene, RunsScene | Assessment)
    if isinstance(scene, RunsScene):
        choice = scene.quantity or None
    elif isinstance(scene, Assessment):
        choice = None if scene.focus is None else str(scene.focus)
    elif isinstance(scene, MultiStartScene):
        run = scene.index
    elif isinstance(scene, SweepResult) and run < len(experiment.runs):
        # The usual sweep is shown before it is part of the lab.
        experiment = experiment.with_run(run, replace(experiment.runs[run], sweep=scene.sweep))
    for study, plot in shown_plots(experiment, hidden):
        if plot.kind is kind:
            name = "/".join(filter(None, (study.key, kind.key, choice)))
            return pin_of(experiment, name, run, int(at) if is_timed and at < math.inf else None)
    return None


def named_in(pin: Pin) -> tuple[str, str, str]:
    """The study's key, the plot's, and the choice. A file may have anything there."""
    study, key, choice, *_ = *pin.plot.split("/"), "", ""
    return study, key, choice


def is_of_multistart(pin: Pin) -> bool:
    return named_in(pin)[0] == MULTISTARTS.key


def find_plot(
    experiment: Experiment, pin: Pin, hidden: Collection[str]
) -> tuple[AnyStudy, StudyPlot] | None:
    """`experiment` is the pinned one."""
    named = named_in(pin)[:2]
    titles = experiment.multistart_titles() if is_of_multistart(pin) else experiment.run_titles()
    found = [
        one for one in shown_plots(experiment, hidden) if (one[0].key, one[1].kind.key) == named
    ]
    own = (one for one in found if one[1].subject in titles[pin.run : pin.run + 1])
    return next(own, found[0] if found else None)


def pinned_scene(plot: StudyPlot, result: Any, pin: Pin) -> tuple[Any, float]:
    """From the result of the plot's study; and the timeline's position."""
    scene, choice = plot.scene(result), named_in(pin)[2]
    at = math.inf if pin.iteration is None else pin.iteration
    if isinstance(scene, RunsScene):
        if isinstance(scene, Scene) and pin.run != scene.selected and pin.run in result.results:
            scene = scene_of(result, pin.run)
        scene = replace(scene, selected=pin.run, quantity=choice * (choice in QUANTITIES))
    elif isinstance(scene, Assessment) and pin.run in result.results:
        focus = {str(one): one for one in focuses(plot.kind, scene.dataset)}.get(choice)
        needs_importance = plot.kind is InputImportance
        moment = Moment(result.problem_of(pin.run), result.results[pin.run], None, needs_importance)
        scene = assessment_at(moment, focus, at)
    return scene, at
