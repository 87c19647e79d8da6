"""The plots of multi-starts."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from core.figures.common.plot import Plot
from core.figures.studies.basins import Basins
from core.figures.studies.outcome_charts import charts_for
from core.figures.studies.study_plots import StudyPlot
from core.lab.model import Experiment
from core.studies.multistart.comparison import MultiStartComparison
from core.studies.multistart.scene import MultiStartScene, multistart_scene


def plots(experiment: Experiment, hidden: Collection[str]) -> Iterator[StudyPlot]:
    values, *shared = charts_for(experiment.multistart_surface)
    each: list[type[Plot[Any]]] = [Basins, values]
    titles = experiment.multistart_titles()
    for place, name in enumerate(experiment.multistart_names()):
        scene = partial(_scene, place)
        for kind in each:
            yield StudyPlot(f"{name[:44]}-{kind.key}", titles[place], kind, scene)
        for kind in shared if place == 0 else ():
            yield StudyPlot(kind.key, "", kind, scene)


@lru_cache(maxsize=2)
def _scene(place: int, comparison: MultiStartComparison) -> MultiStartScene:
    return replace(multistart_scene(comparison), index=place)
