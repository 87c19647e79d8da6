"""A comparison's plots."""

from collections.abc import Collection, Iterator
from typing import Any

from core.figures.common.plot import Plot
from core.figures.studies import compare_charts as charts
from core.figures.studies.study_plots import StudyPlot
from core.lab.compare_section import COMPARE
from core.lab.model import Experiment


def plots(experiment: Experiment, hidden: Collection[str]) -> Iterator[StudyPlot]:
    has_sizes = len(COMPARE.settings(experiment)["hidden"] or ()) > 1
    validates, has_curves = bool(experiment.problem.validation), "curves" not in hidden
    offered: dict[type[Plot[Any]], bool] = {
        charts.BoxPlot: True,
        charts.ValidationBySize: has_sizes and validates,
        charts.ResultBySize: has_sizes,
        charts.MedianCurves: has_curves,
        charts.MedianValidation: has_curves and validates,
    }
    for kind, is_offered in offered.items():
        if is_offered and experiment.active_runs():
            yield StudyPlot(kind.key, "", kind)
