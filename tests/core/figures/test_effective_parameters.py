import numpy as np
import pytest
from matplotlib.figure import Figure

from core.figures import plots_for_methods
from core.figures.common.scene import RunsScene
from core.figures.runs.effective_parameters import EffectiveParameters
from core.lab.model import Experiment, RunSpec
from core.methods import METHODS
from core.studies.runs.results import solve
from tests.oracles import build


def experiment(*keys):
    runs = tuple(RunSpec(key, METHODS[key].defaults()) for key in keys)
    return Experiment("", build("network", example="sine", hidden=[8]), runs)


def test_only_a_method_that_estimates_gamma_brings_the_plot():
    assert plots_for_methods(experiment("l-bfgs", "momentum")) == []


@pytest.mark.parametrize(("key", "weights"), [("bayesian", 25), ("bayesian-committee", 28)])
def test_it_ends_at_the_logged_gamma_under_the_line_of_all_the_weights(key, weights):
    runs = solve(experiment("l-bfgs", key), 0)
    assert plots_for_methods(runs.experiment) == [EffectiveParameters]
    plot = EffectiveParameters(Figure((5, 4)), for_page=True)
    plot.show(RunsScene(runs, 0))
    plot.seek(np.inf)
    ticks = plot.axes.yaxis
    slope, at_zero = np.polyfit(
        ticks.get_ticklocs(), [float(one.get_text()) for one in ticks.get_ticklabels()], 1
    )
    heights = np.array([plot.paths.by_run[1].head.get_ydata()[0], plot.all_weights.get_ydata()[0]])
    assert plot.axes.get_ylim() == plot.axes.get_xlim() == (0, 1)
    assert list(plot.paths.by_run) == [1]
    assert slope * heights + at_zero == pytest.approx(
        [runs.results[1].trace.column("gamma")[-1], weights]
    )
