"""What the plots of a reading at a point, and of a step's search, draw."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.explain.derivatives import ShownPlane
from core.explain.inspector import Inspector, StepRequest
from core.explain.point_reader import PointReader, PointRequest
from core.figures.common.page import render
from core.figures.explain.point_plots import ModelErrors, ModelSurfaces, Section, patch_scene
from core.figures.explain.step_profile import StepProfile
from core.figures.runs.contour_map import ContourMap
from core.lab.examples import example_experiment
from tests.core.figures.reading import drawn, read, scene, texts

RUN = 'method = "newton"'


def read_at(text, place, *others, view="low = [-2, -10]\nhigh = [2, 10]"):
    problem = f'kind = "formula"\nformula = "{text}"\nvariables = {len(place)}'
    shown = scene(problem, RUN, rest=f"[experiment.view]\n{view}")
    request = PointRequest(ShownPlane(shown.problem, shown.grid), place, *others)
    return shown, PointReader().answer(request)


def test_the_section_and_its_models_are_drawn_over_true_distances():
    _, report = read_at("exp(x) + y", (0, 1), (3, 4))
    true, linear, quadratic, point = drawn(Section, report.reading).axes.lines
    for line, expected in (
        (true, lambda t: np.exp(0.6 * t) + 1 + 0.8 * t),
        (linear, lambda t: 2 + 1.4 * t),
        (quadratic, lambda t: 2 + 1.4 * t + 0.18 * t**2),
        (point, lambda t: 2),
    ):
        distances, values = read(line)
        assert_allclose(values, expected(distances), atol=1e-6)
    assert np.ptp(read(true)[0]) > 3
    assert "Point (0, 1) · p = (3, 4)" in texts(drawn(Section, report.reading))


def test_a_pole_neither_flattens_the_section_nor_is_joined_across():
    _, report = read_at("1/x + y", (0.3001, 0), (1, 0))
    line = drawn(Section, report.reading).axes.lines[0]
    assert np.abs(read(line)[1]).max() < 60
    assert np.nanmax(np.abs(np.diff(line.get_ydata()))) < 0.5


def test_each_models_error_is_drawn():
    _, report = read_at("exp(x)", (0,), "descent", (1, 3), view="low = [-4]\nhigh = [4]")
    plot = drawn(ModelErrors, report.reading)
    for line, series in zip(plot.axes.lines, ([1, 1], [1 / 6, 1 / 2, 1, 1]), strict=True):
        x, errors = read(line, log="y")
        far = np.abs(x) > 0.2
        assert_allclose(errors[far], np.abs(np.exp(x) - np.polyval(series, x))[far], 1e-5)


def test_the_maps_arrow_and_eigenvectors_are_true_on_axes_of_unequal_scale():
    shown, report = read_at("x^2 + x y + y^2", (0.5, 1), (1, 2))
    plot = drawn(ContourMap, replace(shown, overlay=report.overlay, eigenvectors=True))
    assert_allclose(np.ravel(read(plot.marks.lines["point"])), (0.5, 1))
    x, y = read(plot.marks.lines["direction"])
    assert (y[1] - y[0]) / (x[1] - x[0]) == pytest.approx(2) and x[1] > x[0]
    x, y = read(plot.marks.lines["eigenvectors"])
    assert_allclose((np.diff(y) / np.diff(x))[::2], [-1, 1])
    for letter, slope in (("z₁", -1), ("z₂", 1)):
        (x,), (y,) = read(plot.marks.lines[letter])
        assert (y - 1) / (x - 0.5) == pytest.approx(slope)


def test_in_3d_a_quadratics_model_lies_on_it_and_its_tangent_plane_beneath():
    shown, report = read_at("25 x^2 + y^2", (0.5, 1), "descent", (1, 2), True)
    plot = drawn(ModelSurfaces, patch_scene(shown, report.reading, (-35, 80)))
    nodes = plot.axes.collections[-1].get_coordinates().reshape(-1, 2)

    def gaps(line):
        points = line.get_xydata()[np.isfinite(line.get_xydata()[:, 0])]
        return np.linalg.norm(points[:, None] - nodes, axis=2).min(axis=1)

    assert len(gaps(plot.nets[2][0])) > 500 and gaps(plot.nets[2][0]).max() < 1e-12
    assert len(gaps(plot.nets[1][0])) < 40 < len(gaps(plot.nets[1][1]))
    assert gaps(plot.point).max() < 1e-12


@pytest.mark.parametrize("place", [(0.0, 0.0), (-5.0, 1.0), (1.0, 1.0)])
def test_they_are_drawn_in_another_process_whatever_the_point(place):
    shown, report = read_at("sqrt(x) + |y|", place, "first", (0, 1, 2), True)
    solid = patch_scene(shown, report.reading, shown.angles)
    for kind, part in ((Section, report.reading), *[(ModelSurfaces, solid)] * bool(solid)):
        assert render(kind, pickle.loads(pickle.dumps(part)), "svg").startswith(b"<?xml")
    said = "F is not defined along this line." in texts(drawn(Section, report.reading))
    assert said == (place[0] < 0)


def test_p12_4_the_line_search_is_drawn_along_the_line_and_on_the_map():
    shown = Inspector().answer(StepRequest(example_experiment("guided-03-line-search"), 0, 2, 0))
    plot = drawn(StepProfile, shown.profile)
    curve, located, cut, intervals, taken = plot.axes.lines
    alphas, values = read(curve)
    assert_allclose(values, 0.5025 - 1.9125 * alphas + 2.3175 * alphas**2, atol=1e-6)
    assert_allclose(
        read(located), [[0.075, 0.15, 0.3, 0.6], [0.3720984375, 0.26776875, 0.137325, 0.1893]]
    )
    assert_allclose(read(cut)[0][:3], [0.3219, 0.4281, 0.4937658])
    assert_allclose(read(intervals)[0][:6], [0.15, 0.6, 0.3219, 0.6, 0.3219, 0.4937658])
    assert read(taken)[0] == pytest.approx(0.4126, abs=0.01)
    ends = shown.overlay.interval[[0, -1]] * 2 - 1
    assert_allclose(ends, (0.8, -0.25) - np.outer([0.15, 0.6], (1.35, 0.3)))


@pytest.mark.parametrize("iteration", [0, 3, 9])
def test_marquardts_steps_run_from_gauss_newtons_to_steepest_descent(iteration):
    experiment = example_experiment("guided-08-marquardt")
    shown, problem = (
        Inspector().answer(StepRequest(experiment, 0, 0, iteration)),
        experiment.problem,
    )
    view = shown.overlay.view
    x, newton = shown.overlay.gauss_newton * np.subtract(view.high, view.low) + view.low
    errors, jacobian = problem.residuals(x)
    assert_allclose(newton, x - np.linalg.lstsq(jacobian, errors)[0], 1e-6)
    steps = shown.overlay.damped * np.subtract(view.high, view.low) + view.low - x
    assert_allclose(steps[0], newton - x, 0.01)
    downhill = -problem.gradient(x)
    assert_allclose(steps[-2] / np.hypot(*steps[-2]), downhill / np.hypot(*downhill), atol=2e-3)
    mus, values = read(drawn(StepProfile, shown.profile).axes.lines[0], log="x")
    for mu, value in list(zip(mus, values, strict=True))[-90::20]:
        step = np.linalg.solve(jacobian.T @ jacobian + mu * np.eye(2), -jacobian.T @ errors)
        assert value == pytest.approx(problem.values((x + step)[None])[0], 1e-5)


@pytest.mark.parametrize("iteration", range(4))
def test_newtons_model_can_be_seen_at_every_step(iteration):
    experiment = example_experiment("guided-04-newton")
    overlay = Inspector().answer(StepRequest(experiment, 0, 0, iteration)).overlay
    x, change = overlay.step[0] * 4 - 2, (overlay.model - overlay.step[0]) * 4
    gradient, hessian = experiment.problem.gradient(x), experiment.problem.hessian(x)
    rises = change @ gradient + 0.5 * ((change @ hessian) * change).sum(axis=1)
    assert np.nanmax(np.abs(np.diff(rises))) < 0.01 and np.nanmax(np.abs(change)) > 0.6
