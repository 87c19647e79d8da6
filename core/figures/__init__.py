"""Plots. Each draws on a Matplotlib figure, for the window and for export alike."""

from typing import Any

from core.figures.common.plot import Plot
from core.figures.runs.contour_map import ContourMap, FunctionCurve
from core.figures.runs.diagram import Diagram
from core.figures.runs.effective_parameters import EffectiveParameters
from core.figures.runs.hidden_neurons import HiddenNeurons
from core.figures.runs.input_plane import InputPlane
from core.figures.runs.learning_curves import LearningCurves
from core.figures.runs.response import Response
from core.figures.runs.signals import FilterSignals
from core.figures.runs.surface_3d import Surface
from core.lab.model import Experiment
from core.problems import Problem

# The window and the exports show whichever of these suit a problem.
PLOTS: list[type[Plot[Any]]] = [
    ContourMap,
    FunctionCurve,
    Surface,
    LearningCurves,
    FilterSignals,
    InputPlane,
    Response,
    HiddenNeurons,
    Diagram,
]


def plots_for(problem: Problem) -> list[type[Plot[Any]]]:
    return [plot for plot in PLOTS if plot.suits(problem)]


def plots_for_methods(experiment: Experiment) -> list[type[Plot[Any]]]:
    """Those that only some methods' runs have."""
    return [EffectiveParameters] if EffectiveParameters.runs_of(experiment) else []
