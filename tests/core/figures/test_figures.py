import numpy as np
import pytest
from matplotlib.figure import Figure

from core.figures import ContourMap, FilterSignals, plots_for
from core.figures.common.page import page_figure, render
from core.figures.common.plot import round_ticks
from core.figures.common.scene import scene_of
from core.lab import labfile
from core.studies.runs.results import solve

NET = 'kind = "network"\ninputs = [[0, 1], [1, 0], [1, 1]]\n'
AWKWARD = {
    "one tap": ('kind = "filter"\ntaps = 1', 'method = "lms"'),
    "many taps": ('kind = "filter"\ntaps = 9', 'method = "lms"\norder = "random"'),
    "silent": ('kind = "filter"\namplitude = 0\nsignal = 0', 'method = "newton"'),
    "runaway": ('kind = "filter"', 'method = "lms"\nrate = 1e12'),
    "far start": ('kind = "filter"', 'method = "lms"\nstart = [1e90, -1e90]'),
    "no steps": ('kind = "filter"', 'method = "lms"\nmax_iterations = 0'),
    "no runs": ('kind = "filter"', 'method = "lms"\nenabled = false'),
    "flat": ('kind = "quadratic"\nA = [[0, 0], [0, 0]]', 'method = "newton"'),
    "falling": ('kind = "quadratic"\nA = [[-1, 0], [0, 1]]', 'method = "steepest-descent"'),
    "huge": ('kind = "quadratic"\nA = [[1e100, 0], [0, 1e100]]', 'method = "newton"'),
    "wide": (
        NET + "layers = [2, 9, 4, 2]\ntargets = [[0, 1], [1, 0], [0, 0]]",
        'method = "backprop"\nrate = 1e6',
    ),
}


def scene(problem, run):
    text = f"format = 1\n[[experiment]]\n[experiment.problem]\n{problem}\n[[experiment.run]]\n{run}"
    return scene_of(solve(labfile.loads(text).experiments[0], 0))


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_results_draw_without_warnings(case):
    shown = scene(*AWKWARD[case])
    for kind in plots_for(shown.problem):
        for cursor in (0.5, np.inf):
            figure = page_figure(kind, shown, cursor)
            figure.draw_without_rendering()
            width, height = figure.get_tightbbox().size
            assert 1 < width < 9
            assert 0.5 < height < 8


def test_a_runs_name_stays_text_in_a_legend():
    svg = render(ContourMap, scene('kind = "filter"', "method = 'lms'\nname = '_$\\frac$'"), "svg")
    assert "_$\\frac$" in svg.decode()


def test_the_signals_are_those_that_lms_saw():
    shown = scene('kind = "filter"', 'method = "lms"\nmax_iterations = 400')
    plot = FilterSignals(Figure())
    plot.show(shown)
    plot.seek(400)
    logged = shown.runs.results[0].trace.column("pattern_error")
    assert np.abs(plot.restored.get_ydata()) == pytest.approx(logged[250:400])


@pytest.mark.parametrize("seed", range(20))
def test_tick_labels_tell_the_truth_at_any_zoom(seed):
    random = np.random.default_rng(seed)
    low = random.normal() * 10
    width = 10 ** random.uniform(-9, 6)
    for value, text in round_ticks(low, low + width, 6).items():
        assert abs(float(text.replace("−", "-")) - value) < 1e-3 * width
