"""The curves, signals, response, sweeps and diagrams draw what is there."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.patches import Circle

from core.explain.layer_values import layer_values_of
from core.figures import Diagram, FilterSignals, LearningCurves, Response
from core.figures.common.scales import Scale
from core.figures.common.scene import Setup
from core.figures.explain.backprop_diagram import BackpropDiagram
from core.figures.explain.lms_ensemble import EnsembleCurve
from core.figures.studies.sweep import DIVERGED_COLOUR, SweepCurve, SweepMap
from core.problems.map_view import View
from core.studies.runs.ensemble import Ensemble
from core.studies.sweep_study import SWEEPS
from tests.core.figures.reading import (
    book,
    colour_at,
    drawn,
    pixel_at,
    read,
    scale_reading,
    scene,
    texts,
    ticks,
    value_of,
)  # fmt: skip
from tests.oracles import build

CURVATURES = np.array([3.0, 0.5])
BOWL = 'kind = "quadratic"\nA = [[3, 0], [0, 0.5]]\nc = 0.004'
SIDEBAR = 203, 81


def descent(rate, steps=12, start=(1, -2)):
    method = f'method = "steepest-descent"\nrate = {rate}'
    return f"{method}\nstart = {list(start)}\nmax_iterations = {steps}"


def iterates(rate, k):
    return (1, -2) * (1 - rate * CURVATURES) ** np.asarray(k)[..., None]


def excess(rate, k):
    return iterates(rate, k) ** 2 @ CURVATURES / 2


@pytest.mark.parametrize("quantity", ["value", "excess", "gradient"])
def test_learning_curves(quantity):
    plot = drawn(LearningCurves, replace(scene(BOWL, descent(0.4)), quantity=quantity))
    k = np.arange(13)
    expected = {
        "value": excess(0.4, k) + 0.004,
        "excess": excess(0.4, k),
        "gradient": np.linalg.norm(CURVATURES * iterates(0.4, k), axis=1),
    }
    np.testing.assert_allclose(
        read(plot.paths.by_run[0].line, "y"), [k, expected[quantity]], atol=1e-9
    )


@pytest.mark.parametrize("rate", [0.7, 3, 1e5])
def test_a_diverged_run_leaves_the_axis_as_it_was(rate):
    alone, both = (
        drawn(LearningCurves, replace(scene(BOWL, descent(0.4, 60), *more), quantity="value"))
        for more in ((), (descent(rate, 60),))
    )
    assert ticks(alone.axes, 1)[1] == ticks(both.axes, 1)[1]
    assert read(both.paths.by_run[0].head, "y")[1] == pytest.approx([0.004])
    assert list(both.paths.exits) == [1]


def test_a_far_start_does_not_lift_the_floor():
    runs = descent(0.4, 60), descent(0.4, 60, (1e12, 1e12))
    plot = drawn(LearningCurves, replace(scene(BOWL, *runs), quantity="value"))
    assert read(plot.paths.by_run[0].head, "y")[1] == pytest.approx([0.004])


def test_an_edge_that_holds_zero_says_so():
    plot = drawn(LearningCurves, scene(BOWL, 'method = "newton"\nstart = [1, -2]'))
    assert plot.paths.by_run[0].head.get_ydata() == [0]
    assert (plot.axes.get_yticks()[0], ticks(plot.axes, 1)[1][0][0]) == (0, "≤")


@pytest.mark.parametrize(("cursor", "first"), [(600, 451), (200, 51), (150, 1)])
def test_signals_have_their_sample_numbers_and_a_true_error(cursor, first):
    run = 'method = "lms"\nrate = 0.2\nstart = [0, -2]\nmax_iterations = 600'
    shown = scene('kind = "filter"', run)
    plot, t = drawn(FilterSignals, shown, cursor), np.arange(1, 601)
    signal = shown.problem.signals.filtered(0, 1, np.zeros((600, 2))).original
    seen = signal + 0.12 * np.sin(2 * np.pi * t / 3 + np.pi / 2)
    w, restored = np.array([0, -2.0]), []
    for time, o in zip(t, seen, strict=True):
        z = 1.2 * np.sin(2 * np.pi * np.array([time, time - 1]) / 3)
        restored.append(o - w @ z)
        w += 0.4 * restored[-1] * z
    part, errors = slice(first - 1, first + 149), restored - signal
    np.testing.assert_allclose(read(plot.error), [t[part], errors[part]], atol=1e-8)
    assert plot.lower.get_ylim()[1] < 2.2 * np.abs(errors[part]).max()
    assert plot.axes.get_xlim() == plot.lower.get_xlim()
    for line, values in (
        (plot.original, signal),
        (plot.contaminated, seen),
        (plot.restored, restored),
    ):
        x, y = line.get_xydata()[np.isfinite(line.get_xdata())].T
        np.testing.assert_allclose(y, np.interp(x, t, values), atol=1e-8)


def test_the_signals_axis_follows_a_change_of_method():
    start = "start = [-0.06, -0.12]\nrate = 0.01\nmax_iterations = 9"
    plot = drawn(FilterSignals, scene('kind = "filter"', f'method = "lms"\n{start}'))
    plot.show(scene('kind = "filter"', f'method = "steepest-descent"\n{start}'))
    plot.seek(9)
    assert plot.lower.get_xlim() == (0, len(plot.error.get_xdata()))


def test_the_response_is_the_networks_output():
    problem = (
        'kind = "network"\nlayers = [1, 2, 1]\ntransfer = ["tansig", "purelin"]\n'
        "inputs = [-1, 0, 0.5, 2]\ntargets = [-1, 0.5, 2, 1]"
    )
    run = (
        'method = "backprop"\nrate = 0.05\nmax_iterations = 9\nstart = [2, -1, 0.5, 1, 1, 0.4, 0.2]'
    )
    shown = scene(problem, run)
    for cursor in (0, 9):
        plot, w = drawn(Response, shown, cursor), shown.runs.results[0].trace.points[cursor]
        p, a = read(plot.lines[0])
        assert len(p) > 100
        np.testing.assert_allclose(
            a, np.tanh(p[:, None] * w[:2] + w[2:4]) @ w[4:6] + w[6], atol=1e-8
        )
    np.testing.assert_allclose(read(plot.targets), [[-1, 0, 0.5, 2], [-1, 0.5, 2, 1]], atol=1e-8)


def test_the_ensembles_three_curves():
    k = np.arange(40)
    curves = {"One run": 2 * 0.9**k, "Mean of 200": 3 * 0.85**k, "Predicted": 0.95**k}
    plot = drawn(EnsembleCurve, Ensemble(0, *curves.values(), 0.1, 0.1))
    legend = plot.figure.legends[0]
    colours = [line.get_color() for line in legend.get_lines()]
    assert [text.get_text()[:4] for text in legend.get_texts()] == ["One ", "Mean", "Pred"]
    for colour, values in zip(colours, curves.values(), strict=True):
        line = next(line for line in plot.axes.lines if line.get_color() == colour)
        np.testing.assert_allclose(read(line, "y"), [k, values], atol=1e-9)


def test_a_sweeps_curve():
    sweep = (
        '\n[experiment.run.sweep]\nvary = ["rate"]\nlow = [0.1]\nhigh = [0.6]\nmeasure = "value"'
    )
    plot = drawn(SweepCurve, book(BOWL, descent(0.4) + sweep + "\nlog = []").of(SWEEPS, 0).parts[0])
    rates, values = read(plot.axes.lines[0], "y")
    assert (rates[0], rates[-1]) == pytest.approx((0.1, 0.6))
    np.testing.assert_allclose(values, [excess(rate, 12) + 0.004 for rate in rates], rtol=1e-6)


def test_a_sweeps_map():
    run = descent(0.4, 400).replace("steepest-descent", "momentum") + "\ngradient_tol = 1e-6"
    sweep = (
        '\n[experiment.run.sweep]\nvary = ["rate", "gamma"]\nlow = [0.1, 0]\n'
        "high = [2.1, 0.8]\nlog = []\npoints = 11"
    )
    plot = drawn(SweepMap, book(BOWL, run + sweep).of(SWEEPS, 0).parts[0])
    for rate, momentum in ((0.3, 0.08), (0.3, 0.72), (0.9, 0.64), (1.5, 0.56), (1.9, 0.08)):
        x, change, count = np.array([1, -2.0]), 0, 0
        while 1e-6 <= np.linalg.norm(CURVATURES * x) < 1e50:
            change = momentum * change - (1 - momentum) * rate * CURVATURES * x
            x, count = x + change, count + 1
        colour = colour_at(plot, *pixel_at(plot.axes, rate, momentum))
        if np.abs(x).max() > 1:
            assert colour == pytest.approx(to_rgb(DIVERGED_COLOUR), abs=0.01)
        else:
            assert scale_reading(plot, colour, log=True) == pytest.approx(count, rel=0.06)


def network(layers):
    random = np.random.default_rng(0)
    inputs, targets = (random.normal(size=(3, layers[k])) for k in (0, -1))
    return build("network", layers=layers, inputs=inputs, targets=targets)


def badges(plot):
    return {one.get_text(): one for one in plot.axes.texts if one.get_bbox_patch()}


def assert_apart(plot):
    boxes = [one.get_bbox_patch().get_window_extent() for one in badges(plot).values()]
    assert not any(a.padded(-0.5).overlaps(b) for a, b in combinations(boxes, 2))
    assert all(plot.figure.bbox.padded(1).contains(*at) for box in boxes for at in box.corners())


def test_a_weights_badge_is_on_the_wire_between_its_neurons():
    problem = network([2, 3, 1])
    axes = problem.names.index("w1_3_1"), problem.names.index("w2_1_2")
    plot = drawn(Diagram, Setup(problem, View(axes, (0, 0), (1, 1))))
    centres = sorted((one.center for one in plot.axes.findobj(Circle)), key=lambda c: (c[0], -c[1]))
    wires = [line for one in plot.axes.findobj(LineCollection) for line in one.get_segments()]
    assert set(badges(plot)) == {"w¹₃,₁", "w²₁,₂"}
    for name, ends in (("w¹₃,₁", (centres[0], centres[4])), ("w²₁,₂", (centres[3], centres[5]))):
        assert any(np.shape(wire) == (2, 2) and np.allclose(wire, ends) for wire in wires)
        x, y = badges(plot)[name].get_position()
        assert y == pytest.approx(np.interp(x, *np.transpose(ends), np.nan, np.nan))


@pytest.mark.parametrize(
    "layers",
    [
        [1, 5, 1],
        [1, 2, 1],
        [2, 2, 1],
        [1, 3, 1],
        [5, 1],
        [1, 4],
        [2, 3],
        [3, 5, 5, 2],
        [1, 1, 1, 1, 1],
    ],
    ids=str,
)
def test_badges_never_overlap(layers):
    problem = network(layers)
    pairs = list(combinations(range(problem.size), 2))
    for k in (0, *np.random.default_rng(0).choice(len(pairs), 5)):
        plot = drawn(Diagram, Setup(problem, View(pairs[k], (0, 0), (1, 1))), size=SIDEBAR)
        assert_apart(plot)
        assert {plot.weight_text(problem.names[axis]) for axis in pairs[k]} <= set(badges(plot))


@pytest.mark.parametrize("taps", [1, 2, 3, 4, 9])
def test_a_filters_badges_never_overlap(taps):
    problem = build("filter", taps=taps)
    plot = drawn(Diagram, Setup(problem, View((0, min(1, taps - 1)), (0, 0), (1, 1))), size=SIDEBAR)
    assert len(badges(plot)) == min(taps, 4)
    assert_apart(plot)


@pytest.mark.parametrize("layers", [[1, 2, 1], [2, 2, 1], [2, 2, 2], [2, 2]], ids=str)
def test_a_steps_badges_never_overlap(layers):
    problem = network(layers)
    x = problem.default_start(0)
    layer_values = layer_values_of(problem, View((0, 1), (0, 0), (1, 1)), x, -1.2345e-5 * x, 0)
    plot = drawn(BackpropDiagram, layer_values, size=(385, 139))
    assert len(badges(plot)) == problem.size
    assert_apart(plot)


def test_a_steps_numbers_stand_by_their_neurons():
    keys = {"transfer": ["tansig", "purelin"], "inputs": [0.5], "targets": [2]}
    problem = build("network", layers=[1, 2, 1], **keys)
    w = np.array([2, -1, 0.5, 1, 1.5, 0.4, 0.2])
    plot = drawn(
        BackpropDiagram, layer_values_of(problem, View((0, 1), (0, 0), (1, 1)), w, w / 8, 0)
    )
    n = 0.5 * w[:2] + w[2:4]
    output = np.tanh(n) @ w[4:6] + w[6]
    s = -2 * (2 - output)
    expected = np.column_stack(
        [[*n, output], [*np.tanh(n), output], [*(s * w[4:6] / np.cosh(n) ** 2), s]]
    )
    notes = [one for one in plot.axes.texts if one.get_fontsize() == 7]
    notes.sort(key=lambda one: (one.get_position()[0], -one.get_position()[1]))
    assert [one.get_text()[0] for one in notes] == list("nas" * 3)
    assert [value_of(one.get_text()[4:]) for one in notes] == pytest.approx(expected.ravel(), 1e-3)
    assert "Δw²₁,₂\n0.05" in texts(plot)


def test_under_loud_noise_the_error_is_drawn_to_the_signals_scale():
    run = 'method = "newton"\nstart = [0, -2]'
    plot = drawn(FilterSignals, scene('kind = "filter"\namplitude = 325', run))
    assert plot.lower.get_ylim()[1] < 0.2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("value", [0.0, -3.0, 40.0])
def test_a_scale_over_one_value_has_it_in_the_middle(value, log):
    scale = Scale(np.float64(value), np.float64(value), log)
    assert scale.fraction(10**value if log else value) == pytest.approx(0.5)
    assert len(scale.ticks(200)) > 1


@pytest.mark.parametrize("height", [88, 100, 115, 140])
def test_the_signals_labels_keep_apart_in_a_short_plot(height):
    plot = drawn(FilterSignals, scene('kind = "filter"', 'method = "newton"'), size=(216, height))
    boxes = [one.get_window_extent() for one in plot.axes.get_yticklabels()]
    # Digits take some three quarters of a line's height.
    assert len(boxes) >= 3
    assert np.diff([box.y0 for box in boxes]).min() >= 0.7 * boxes[0].height
    names = plot.axes.yaxis.label, plot._y_name
    upper, lower = (one.get_window_extent() for one in names)
    assert not plot.axes.get_ylabel() or upper.y0 > lower.y1 + 2
