"""The input plane and the hidden neurons, against forward passes in NumPy."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from numpy.testing import assert_allclose

from core.figures import ContourMap, HiddenNeurons, InputPlane, plots_for
from core.figures.common.page import render
from core.figures.common.regions import class_colour
from core.figures.runs.neuron_tiles import HEAT
from core.figures.runs.response import Response
from tests.core.figures.reading import colour_at, drawn, pixel_at, pixels_of, read, scene, texts

SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1]]
BOOK = [[1, 2], [-1, 2], [0, -1]]
PANE = (370, 160)


def network(layers, transfer, inputs, targets, more=""):
    inputs, targets = (np.asarray(one).tolist() for one in (inputs, targets))
    return (
        f'kind = "network"\nlayers = {layers}\ntransfer = {transfer}\n'
        f"inputs = {inputs}\ntargets = {targets}\n{more}"
    )


def still(start):
    return f'method = "annealing"\nmax_iterations = 0\nstart = {np.ravel(start).tolist()}'


def painted(kind, shown, cursor=np.inf, size=None):
    plot = drawn(kind, shown, cursor, size)
    for artist in plot.moving():
        artist.draw(plot.figure.canvas.get_renderer())
    return plot


def points(line):
    return np.column_stack(read(line)).round(6).tolist()


def hue_at(plot, x, y):
    """The class whose colour, made paler, is there."""
    tint = 1 - colour_at(plot, *pixel_at(plot.axes, x, y))
    inks = 1 - np.array([to_rgb(class_colour(code)) for code in range(4)])
    return int((inks @ tint / np.linalg.norm(inks, axis=1)).argmax())


def book_perceptron():
    problem = network([2, 1], ["hardlim"], BOOK, [1, 0, 0], "bias = false")
    return scene(problem, 'method = "perceptron"\nstart = [1, -0.8]')


@pytest.mark.parametrize(
    ("cursor", "w", "wrong", "presented"),
    [(0, (1, -0.8), [0, 2], [0]), (1, (2, 1.2), [1], [1]), (3, (3, 0.2), [], [])],
)
def test_the_perceptron_along_the_timeline(cursor, w, wrong, presented):
    plot = painted(InputPlane, book_perceptron(), cursor, PANE)
    assert_allclose(np.array(points(plot.marks.boundary)) @ w, 0, atol=1e-5)
    assert points(plot.wrong) == [BOOK[q] for q in wrong]
    assert points(plot.presented) == [BOOK[q] for q in presented]
    assert plot.tally.get_text() == f"Wrong: {len(wrong)} of 3"
    assert [points(dots) for dots in plot.dots] == [BOOK[1:], BOOK[:1]]
    (tail, tip) = np.vstack([pixels_of(plot.marks.shafts), pixels_of(plot.marks.dotted)])
    along = np.subtract(*pixels_of(plot.marks.boundary))
    assert (tip - tail) @ along == pytest.approx(0, abs=1e-6)
    assert_allclose((tip - tail) / np.hypot(*(tip - tail)), w / np.hypot(*w))
    assert hue_at(plot, 1.6, 0.5) == 1
    assert colour_at(plot, *pixel_at(plot.axes, -1.6, -0.9)).min() > 0.94


def test_a_solid_arrow_is_the_weight_vector_itself():
    assert points(drawn(InputPlane, book_perceptron(), 0).marks.shafts) == [[0, 0], [1, -0.8]]


@pytest.mark.parametrize(
    ("transfer", "low", "high", "crossing"),
    [("purelin", 0, 1, 0.5), ("purelin", -1, 1, 0), ("purelin", 2, 7, 4.5), ("logsig", 0.1, 0.9, 0),
     ("tansig", 0, 1, np.arctanh(0.5)), ("satlin", 0, 1, 0.5)],
)  # fmt: skip
def test_the_boundary_is_halfway_between_the_targets(transfer, low, high, crossing):
    problem = network([2, 1], [transfer], SQUARE, [low, low, low, high])
    plot = drawn(InputPlane, scene(problem, still([1, 2, crossing - 2.4])))
    assert_allclose(np.array(points(plot.marks.boundary)) @ (1, 2), 2.4, atol=1e-5)
    assert points(plot.wrong) == []


def test_an_adaline_on_targets_0_and_1_ends_with_them_divided():
    problem = network([2, 1], ["purelin"], SQUARE, [0, 0, 0, 1])
    plot = drawn(InputPlane, scene(problem, 'method = "newton"'))
    assert_allclose(np.sum(points(plot.marks.boundary), axis=1), 1.5, atol=1e-5)


@pytest.mark.parametrize("seed", range(6))
def test_a_dragged_boundary_passes_through_its_handles(seed):
    random = np.random.default_rng(seed)
    has_bias, transfer = seed > 1, ("hardlim", "purelin")[seed % 2]
    problem = network([2, 1], [transfer], BOOK, [1, 0, 0], f"bias = {str(has_bias).lower()}")
    start = np.r_[random.normal(size=2) + 1, 0.3][: 2 + has_bias]
    plot = drawn(InputPlane, scene(problem, still(start)), size=PANE)
    handles, held = np.array(points(plot.marks.handles)), seed // 2 % 2
    assert plot.handle_near(*pixel_at(plot.axes, *handles[held])) == held
    handles[held] = (handles[held] + random.uniform(-0.2, 0.2, 2)).round(2)
    moved = np.append(plot.marks.dragged(held, *handles[held]), 0)
    through = handles if has_bias or transfer == "purelin" else handles[held]
    assert_allclose(through @ moved[:2] + moved[2], 0.5 * (seed % 2), atol=0.005)
    assert moved[:2] @ start[:2] > 0.8 * np.hypot(*moved[:2]) * np.hypot(*start[:2])


def test_regions_of_several_classes_and_their_borders():
    w, inputs = np.array([[3, 0], [-2, 3], [-2, -3]]), [[2, 0], [-1, 2], [-1, -2]]
    problem = network([2, 3], ["softmax"], inputs, np.eye(3), "bias = false")
    plot = painted(InputPlane, scene(problem, still(w)))
    assert [hue_at(plot, *at) for at in [(1.5, 1), (-1.5, 1), (-0.4, -2.2)]] == [0, 1, 2]
    scores = np.sort(np.array(points(plot.border)) @ w.T)
    assert len(scores) > 50 and np.abs(scores[:, 2] - scores[:, 1]).max() < 0.1


def test_a_continuous_target_is_a_heat_map():
    problem = network([2, 1], ["purelin"], SQUARE, [0, 1, 2, 3])
    plot = painted(InputPlane, scene(problem, still([2, 1, 0])))
    assert plot.classes is None and points(plot.border) == []
    # A pattern's dot has the colour of the places where the output equals its target.
    for dot, alike in (((0, 1), (0.3, 0.4)), ((1, 0), (0.7, 0.6))):
        colours = (colour_at(plot, *pixel_at(plot.axes, *at)) for at in (dot, alike))
        assert_allclose(*colours, atol=0.02)


def test_a_staircase_is_mapped_with_no_ramps():
    shown = book_perceptron()
    plot = drawn(ContourMap, shown)
    image = np.asarray(plot.axes.images[0].get_array())
    w = np.dstack(np.meshgrid(shown.grid.x, shown.grid.y))
    n = w @ np.transpose(BOOK)
    wrong = ((n >= 0) != [1, 0, 0]).sum(axis=2)[np.abs(n).min(axis=2) > 1e-9]
    pairs = np.column_stack([wrong, image[np.abs(n).min(axis=2) > 1e-9]])
    assert len(np.unique(pairs, axis=0)) == len(np.unique(pairs[:, 1:], axis=0)) == 4
    assert {"0", "0.333", "0.667", "1", "F has jumps"} <= set(texts(plot))


def test_curves_and_contributions_follow_the_timeline():
    p = np.linspace(-2, 2, 9)
    problem = network([1, 3, 1], ["tansig", "purelin"], p, np.sin(p))
    shown = scene(problem, 'method = "bfgs"\nmax_iterations = 6')
    for cursor in (0, 4):
        plot = drawn(HiddenNeurons, shown, cursor, PANE)
        w1, b1, w2, b2 = np.split(shown.runs.results[0].trace.points[cursor], [3, 6, 9])
        across, total = read(plot.contributions.sum)
        a = np.tanh(np.outer(w1, across) + b1[:, None])
        assert_allclose(across[[0, -1]], (-2, 2))
        assert_allclose(total, w2 @ a + b2, atol=1e-6)
        parts = np.array(plot.contributions.parts.get_segments())[..., 1]
        assert_allclose(parts, w2[:, None] * a, atol=1e-9)
        (block,) = plot.tiles.blocks
        inside = (plot.tiles.curves.get_segments() - block.corners[:, None]) / block.side
        assert_allclose((inside[..., 1] - 0.5) / 0.4, a, atol=1e-9)


def tile_share(plot, layer, neuron, across, up):
    """From 0 to 1, by the colour at a place in a neuron's square."""
    block = plot.tiles.blocks[layer]
    place = block.corners[neuron] + block.side * np.array([across, up])
    colour = colour_at(plot, *plot.sheet.transData.transform(place))
    return np.abs(HEAT(np.linspace(0, 1, 101))[:, :3] - colour).sum(axis=1).argmin() / 100


def test_each_square_is_its_own_neurons_map():
    problem = network([2, 7, 2, 1], ["tansig", "logsig", "logsig"], SQUARE, [0, 1, 1, 0])
    x = np.random.default_rng(1).normal(size=40)
    plot = painted(HiddenNeurons, scene(problem, still(x)), size=(500, 200))
    w1, b1, w2, b2, w3, b3 = np.split(x, [14, 21, 35, 37, 39])
    for place in np.array([(0.8, 0.2), (0.2, 0.3), (0.7, 0.8)]):
        first = np.tanh(w1.reshape(7, 2) @ (1.5 * place - 0.25) + b1)
        second = 1 / (1 + np.exp(-w2.reshape(2, 7) @ first - b2))
        layers = (first + 1) / 2, second, 1 / (1 + np.exp(-w3 @ second - b3))
        for layer, shares in enumerate(layers):
            seen = [tile_share(plot, layer, k, *place) for k in range(len(shares))]
            assert_allclose(seen, shares, atol=0.04)
    assert any("p₁: −0.25 … 1.25" in text for text in texts(plot))


@pytest.mark.parametrize("size", [PANE, (200, 240), (112, 68), None])
@pytest.mark.parametrize("layers", [[1, 1, 1], [1, 70, 9, 2], [2, 1, 1], [2, 100, 50, 3],
                                    [5, *[4] * 12, 1]], ids=str)  # fmt: skip
def test_squares_stay_apart_and_in_the_figure(layers, size):
    random = np.random.default_rng(0)
    data = random.normal(size=(6, layers[0])), random.normal(size=(6, layers[-1]))
    problem = network(layers, ["relu"] * (len(layers) - 2) + ["purelin"], *data)
    plot = painted(HiddenNeurons, scene(problem, 'method = "rprop"\nmax_iterations = 1'), size=size)
    lows = np.vstack([block.corners for block in plot.tiles.blocks])
    highs = np.vstack([block.corners + block.side for block in plot.tiles.blocks])
    assert lows.min() >= 0 and (size == (112, 68) or (highs <= plot.size).all())
    assert ((lows[:, None] < highs) & (highs[:, None] > lows)).all(axis=2).sum() == len(lows)


@pytest.mark.parametrize("runs", [(), ('method = "steepest-descent"\nrate = 1e9',)])
@pytest.mark.parametrize("inputs", [[[1, 2]], [[0, 0]] * 2, [[1e-9, 5], [0, 1e6]], [[3], [3]]])
def test_odd_patterns_and_lost_runs_still_draw(inputs, runs):
    layers = [len(inputs[0]), 2, 1]
    shown = scene(network(layers, ["purelin"] * 2, inputs, [1, 0][: len(inputs)]), *runs)
    for kind in {InputPlane, HiddenNeurons} & set(plots_for(shown.problem)):
        assert render(kind, replace(shown, steady=True), "svg").count(b"<path") > 3


def test_a_wild_start_leaves_the_fit_a_good_part_of_the_response_plot():
    problem = network([1, 1], ["purelin"], [-1, 0, 1], [-1, 0, 1])
    low, high = drawn(
        Response, scene(problem, 'method = "newton"\nstart = [90, 0]')
    ).axes.get_ylim()
    assert 2 / (high - low) > 0.4
