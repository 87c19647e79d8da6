"""A comparison's plots."""

from collections.abc import Collection, Iterator
from typing import Any

from core.figures.common.plot import Plot
from core.figures.studies import compare_charts as charts
from core.figures.studies.study_plots import StudyPlot
from core.lab.model import Experiment
from core.studies.compare.cases import Cases


def plots(experiment: Experiment, hidden: Collection[str]) -> Iterator[StudyPlot]:
    cases = Cases(experiment, 0)
    validates, has_curves = bool(experiment.problem.validation), "curves" not in hidden
    offered: dict[type[Plot[Any]], bool] = {
        charts.BoxPlot: True,
        charts.ValidationBySize: cases.can_choose_size,
        charts.ResultBySize: len(cases.sizes) > 1,
        charts.MedianCurves: has_curves,
        charts.MedianValidation: has_curves and validates,
    }
    for kind, is_offered in offered.items():
        if is_offered and experiment.active_runs():
            yield StudyPlot(kind.key, "", kind)
