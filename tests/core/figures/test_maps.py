"""The contour map, the 3D surface and the curve of one variable draw what is there."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.collections import QuadMesh

from core.explain.inspector import Inspector, StepRequest
from core.export.pictures import illustrations
from core.figures import ContourMap, FunctionCurve, LearningCurves, Surface, plots_for
from core.figures.common.contours import Contours
from core.figures.common.page import render
from core.problems.surface_grid import contour_levels, respaced
from tests.core.figures.reading import (
    book,
    colour_at,
    drawn,
    pixel_at,
    pixels_of,
    read,
    ruler,
    scale_reading,
    scene,
    texts,
    ticks,
    value_of,
)  # fmt: skip

A, D = np.array([[3.0, 0.8], [0.8, 1.0]]), np.array([1.0, -0.5])
BOWL = f'kind = "quadratic"\nA = {A.tolist()}\nd = {D.tolist()}'
DESCENT = 'method = "steepest-descent"\nrate = 0.5\nstart = [1.5, -0.5]\nmax_iterations = 6'
VIEW = "[experiment.view]\nlow = [-2, -1]\nhigh = [2.5, 3]"
UNEVEN = "Contours at uneven steps of F"


def bowl(x, y):
    return 1.5 * x**2 + 0.8 * x * y + 0.5 * y**2 + x - 0.5 * y


def descent(start, rate, steps, gradient=lambda x: A @ x + D):
    points = [np.array(start, float)]
    for _ in range(steps):
        points.append(points[-1] - rate * gradient(points[-1]))
    return np.array(points)


@pytest.fixture(scope="module")
def shown():
    return scene(BOWL, DESCENT, rest=VIEW)


def contours(plot):
    return next(one for one in plot.axes.findobj(Contours) if not one.filled)


@pytest.mark.parametrize("even", [True, False])
def test_each_contour_is_where_f_has_its_level(shown, even):
    plot = drawn(ContourMap, replace(shown, grid=respaced(shown.grid, even)))
    lines = contours(plot)
    assert len(lines.levels) > 10
    for level, path in zip(lines.levels, lines.get_paths(), strict=True):
        assert bowl(*path.vertices.T) == pytest.approx(level, abs=1e-3)
    assert (np.ptp(np.diff(lines.levels)) < 1e-9) == even == (UNEVEN not in texts(plot))
    assert (plot.axes.get_xlabel(), plot.axes.get_ylabel()) == ("x₁", "x₂")


def test_a_colour_reads_as_f_on_the_colour_scale(shown):
    plot = drawn(ContourMap, shown)
    step = np.diff(contours(plot).levels)[0]
    points = np.random.default_rng(0).uniform((-1.9, -0.9), (2.4, 2.9), (200, 2))
    # Away from the contours' own ink.
    points = points[np.abs(bowl(*points.T) / step % 1 - 0.5) < 0.15]
    assert len(points) > 30
    for x, y in points:
        colour = colour_at(plot, *pixel_at(plot.axes, x, y))
        assert scale_reading(plot, colour) == pytest.approx(bowl(x, y), abs=step / 2)


@pytest.mark.parametrize(
    "text", ["exp(x) + y^4", "1000 + 1e-4*(x^4 + y^2)", "-180*exp(-x^2 - y^4)"]
)
def test_the_labels_of_an_uneven_scale_are_its_levels(text):
    shown = scene(f'kind = "formula"\nformula = "{text}"', rest=VIEW)
    plot, levels = drawn(ContourMap, shown), shown.grid.levels
    assert UNEVEN in texts(plot)
    assert UNEVEN in render(ContourMap, shown, "svg").decode()
    marked = levels[plot.scale.get_yticks().astype(int)]
    assert list(map(value_of, ticks(plot.scale, 1)[1])) == pytest.approx(marked, rel=1e-12)


@pytest.mark.parametrize(
    "problem",
    [
        'kind = "quadratic"\neigenvalues = [2, 0]\nangle = 45',
        'kind = "formula"\nformula = "x*y+x^2"',
    ],
)
def test_contours_are_even_on_a_quadratic(problem):
    assert np.ptp(np.diff(contours(drawn(ContourMap, scene(problem))).levels)) < 1e-9


@pytest.mark.parametrize("even", [True, False])
def test_levels_rise_and_span_any_values(even):
    random = np.random.default_rng(0)
    for _ in range(300):
        shape = random.random((9, 9)).round(random.integers(0, 9)) ** random.choice([1, 9, 300])
        values = random.choice([0, 1, -1e6]) + shape * 10 ** random.uniform(-18, 90)
        levels = contour_levels(values, even)
        assert (np.diff(levels) > 0).all()
        slack = 1e-5 * np.ptp(levels) + 1e-13 * np.abs(levels).max()
        assert levels[0] - slack <= values.min() <= values.max() <= levels[-1] + slack


def test_the_path_goes_through_the_iterates(shown):
    points, plot = descent((1.5, -0.5), 0.5, 6), drawn(ContourMap, shown, 3.25)
    expected = np.vstack([points[:4], 0.75 * points[3] + 0.25 * points[4]])
    line = np.column_stack(read(plot.paths.by_run[0].line))
    np.testing.assert_allclose(
        np.unique(line.round(9), axis=0), np.unique(expected.round(9), axis=0), atol=1e-8
    )
    assert np.ravel(read(plot.starts)) == pytest.approx(points[0])


@pytest.mark.parametrize("rate", [1.0, 1.5, 7, 1e6])
def test_every_line_of_a_diverging_path_is_part_of_a_step(rate):
    hessian, slope = np.array([[1.44, -0.72], [-0.72, 1.44]]), np.array([0, 0.1247076581])
    run = f'method = "steepest-descent"\nstart = [0, -2]\nrate = {rate}\nmax_iterations = 9000'
    plot = drawn(ContourMap, scene('kind = "filter"', run))
    # In the eigenvectors' terms, step k runs between these, without rounding from far ends.
    optimum, basis = np.linalg.solve(hessian, -slope), np.array([[1, 1], [1, -1]]) / np.sqrt(2)
    first = basis @ ((0, -2) - optimum)
    pen = plot.paths.by_run[0].stroke.pen
    rows = pen.vertices[: pen.count][np.isfinite(pen.vertices[: pen.count, 0]), 2]
    points = np.column_stack(read(plot.paths.by_run[0].line))
    assert len(points) > 1
    for (u, v), row in zip((points - optimum) @ basis.T, rows, strict=True):
        a, b = (first * (1 - rate * np.array([0.72, 2.16])) ** (int(row) + k) for k in (0, 1))
        assert u == pytest.approx(a[0] + (v - a[1]) * (b[0] - a[0]) / (b[1] - a[1]), abs=2e-3)


def side_view(shown, azimuth):
    """The 3D plot from its side, and a function from its pixels to a parameter and F."""
    plot = drawn(Surface, replace(shown, angles=(azimuth, 0.0)))
    labels = [one for one in plot.axes.texts if one.get_text()[0] not in "Fxw"]
    at = plot.axes.transAxes.transform([one.get_position() for one in labels])
    is_height = at[:, 0] == at[:, 0].min()
    names = np.array([one.get_text() for one in labels])
    # Labels under the box stand 2 points to one side of their places.
    shifts = [2 * 96 / 72 * (1 if one.get_ha() == "right" else -1) for one in labels]
    across = ruler((at[:, 0] + shifts)[~is_height], names[~is_height])
    up = ruler(at[is_height, 1], names[is_height])
    return plot, lambda pixels: (across(pixels[..., 0]), up(pixels[..., 1]))


@pytest.mark.parametrize("axis", [0, 1])
def test_the_surface_and_its_path_stand_at_f(shown, axis):
    plot, reading = side_view(shown, 90.0 * axis)
    nodes = plot.axes.findobj(QuadMesh)[0].get_coordinates()
    along, heights = reading(plot.axes.transAxes.transform(nodes.reshape(-1, 2)))
    grid = np.meshgrid(np.linspace(-2, 2.5, len(nodes)), np.linspace(-1, 3, len(nodes)))
    order, own = (
        np.lexsort((f, x.round(6)))
        for x, f in ((along, heights), (grid[axis].ravel(), bowl(*grid).ravel()))
    )
    np.testing.assert_allclose(along[order], grid[axis].ravel()[own], atol=1e-6)
    np.testing.assert_allclose(heights[order], bowl(*grid).ravel()[own], atol=1e-6)
    points = descent((1.5, -0.5), 0.5, 6)
    along, heights = reading(pixels_of(plot.paths.by_run[0].halo))
    np.testing.assert_allclose([along, heights], [points[:, axis], bowl(*points.T)], atol=1e-6)


def test_a_step_out_of_the_box_keeps_its_slope():
    run = 'method = "steepest-descent"\nrate = 9\nstart = [0.5, 0.5]'
    plot, reading = side_view(scene(BOWL, run, rest=VIEW), 0.0)
    x, heights = reading(pixels_of(plot.paths.by_run[0].halo))
    first, second = descent((0.5, 0.5), 9, 1)
    slope = (bowl(*second) - bowl(*first)) / (second[0] - first[0])
    assert len(x) == 2
    np.testing.assert_allclose(heights, bowl(*first) + slope * (x - 0.5), atol=1e-5)


def test_a_path_off_a_slice_is_at_its_own_f():
    problem = 'kind = "formula"\nformula = "x1^2 + 2*x2^2 + 9*x3^2"'
    run = 'method = "steepest-descent"\nrate = 0.02\nstart = [1, 1, 2]\nmax_iterations = 3'
    plot, reading = side_view(scene(problem, run, rest=VIEW), 0.0)
    points = descent((1, 1, 2), 0.02, 3, lambda x: x * (2, 4, 18))
    heights = reading(pixels_of(plot.paths.by_run[0].halo))[1]
    np.testing.assert_allclose(heights, points**2 @ (1, 2, 9), atol=1e-6)


def inspected(kind, shown):
    request = StepRequest(shown.runs.experiment, 0, 0, 0)
    return drawn(kind, replace(shown, overlay=Inspector().answer(request).overlay)).marks.lines


def test_an_arrow_to_a_far_point_keeps_its_direction():
    run = 'method = "steepest-descent"\nrate = 1e9\nstart = [1.5, -0.5]'
    lines, gradient = inspected(ContourMap, scene(BOWL, run, rest=VIEW)), A @ (1.5, -0.5) + D
    for name in ("step", "downhill"):
        tail, tip = np.column_stack(read(lines[name]))[:2]
        assert tail == pytest.approx((1.5, -0.5))
        direction = (tip - tail) / np.linalg.norm(tip - tail)
        assert direction == pytest.approx(-gradient / np.linalg.norm(gradient))


QUARTIC = 'kind = "formula"\nformula = "x^4 - 3x^2 + x"'
LINE = "[experiment.view]\naxes = ['x1']\nlow = [-2, -2]\nhigh = [2.2, 2.2]"
quartic = np.polynomial.Polynomial([0, 1, -3, 0, 1])


def curve_of(plot):
    return next(line for line in plot.axes.lines if not line.get_animated())


def test_one_variable_is_a_curve_with_the_steps_on_it():
    run = 'method = "steepest-descent"\nrate = 0.1\nstart = [-0.2]\nmax_iterations = 4'
    shown = scene(QUARTIC, run, rest=LINE)
    assert plots_for(shown.problem) == [FunctionCurve, LearningCurves]
    plot = drawn(FunctionCurve, shown)
    x, y = read(curve_of(plot))
    assert (x[0], x[-1]) == pytest.approx((-2, 2.2))
    np.testing.assert_allclose(y, quartic(x), atol=1e-8)
    steps = descent([-0.2], 0.1, 4, quartic.deriv())[:, 0]
    np.testing.assert_allclose(read(plot.paths.by_run[0].line), [steps, quartic(steps)], atol=1e-8)


def test_newtons_parabola_touches_the_curve():
    lines = inspected(FunctionCurve, scene(QUARTIC, 'method = "newton"\nstart = [0.9]', rest=LINE))
    value, slope, bend = (quartic.deriv(k)(0.9) for k in range(3))
    x, y = read(lines["model"])
    np.testing.assert_allclose(y, value + slope * (x - 0.9) + bend / 2 * (x - 0.9) ** 2, atol=1e-3)
    end = 0.9 - slope / bend
    np.testing.assert_allclose(np.array(read(lines["step"]))[:, 1], (end, quartic(end)))
    assert read(lines["downhill"])[0][1] > 0.9


@pytest.mark.parametrize(
    ("text", "function"), [("1/(x-0.3)", lambda x: 1 / (x - 0.3)), ("tan(x)", np.tan)]
)
def test_a_pole_is_not_joined_across_and_sets_no_scale(text, function):
    plot = drawn(FunctionCurve, scene(f'kind = "formula"\nformula = "{text}"', rest=LINE))
    assert np.ptp(plot.axes.get_ylim()) < 50
    x, y = curve_of(plot).get_data()
    middles = np.column_stack([x[1:] + x[:-1], y[1:] + y[:-1]]) / 2
    x, y = (
        (plot.axes.transAxes - plot.axes.transData).transform(middles[np.isfinite(middles[:, 0])]).T
    )
    np.testing.assert_allclose(y, function(x), rtol=0.02, atol=1e-3)


@pytest.mark.parametrize(
    "problem",
    [
        'kind = "filter"\ntaps = 1',
        'kind = "quadratic"\nA = [[2]]',
        'kind = "network"\nlayers = [1, 1]\ninputs = [0, 1]\nweights = [2, 1]\nfree = ["b1_1"]',
    ],
)
def test_one_parameter_is_exported_as_a_curve(problem):
    kinds = {one.name: one.kind for one in illustrations(book(problem, 'method = "newton"'), 0)}
    assert kinds["map"] is FunctionCurve
    assert "surface" not in kinds


def test_a_populations_dots_are_its_members():
    shown = scene(BOWL, 'method = "differential-evolution"\nmax_iterations = 8', rest=VIEW)
    result = replace(shown.runs.results[0], seconds=0.0)
    shown = replace(shown, runs=replace(shown.runs, results={0: result}))
    x, y = read(drawn(ContourMap, shown).footprints.by_run[0].dots)
    assert len(x) > 3
    assert bowl(x, y).min() == pytest.approx(result.value)


@pytest.mark.parametrize(
    ("text", "floor"), [("4((1/x)^12-(1/x)^6)", -1), ("(1-exp(-2(x-1.5)))^2", 0)]
)
def test_a_wall_does_not_flatten_the_well_beside_it(text, floor):
    shown = scene(f'kind = "formula"\nformula = "{text}"', 'method = "bfgs"\nstart = [1.2]')
    low, high = drawn(FunctionCurve, shown).axes.get_ylim()
    assert floor - 2 < low < floor < floor + 1 < high < floor + 20
