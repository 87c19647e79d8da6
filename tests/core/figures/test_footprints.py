"""The simplex and the trust region, read off the map's own axes."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from core.explain.inspector import Inspector, StepRequest
from core.explain.map_overlay import Overlay
from core.figures.explain.step_marks import StepMarks
from core.figures.runs import footprints
from core.figures.runs.contour_map import ContourMap, FunctionCurve
from core.problems.map_view import View
from core.problems.plane import Plane
from tests.core.figures.reading import drawn, read, scene

BANANA = 'kind = "formula"\nformula = "100(y - x^2)^2 + (1 - x)^2"'
VIEW = "[experiment.view]\nlow = [-3, -5]\nhigh = [3, 7]"
SIMPLEX = 'method = "nelder-mead"\nstart = [-1.2, 1]\nedge = 0.5'
REGION = 'method = "trust-region"\nstart = [-1.2, 1]'


def marks_at(shown, iteration, kind=ContourMap, seconds=0.0):
    results = {0: replace(shown.runs.results[0], seconds=seconds)}
    plot = drawn(kind, replace(shown, runs=replace(shown.runs, results=results)))
    plot.seek(iteration)
    return plot.footprints.by_run[0]


def scipys_simplex(problem, iteration):
    first = [(-1.2, 1), (-0.7, 1), (-1.2, 1.5)]
    return minimize(
        lambda x: problem.values(x[None])[0], first[0], method="Nelder-Mead",
        options={"initial_simplex": first, "maxiter": iteration + 1},
    ).final_simplex[0]  # fmt: skip


def corners(points):
    """Shifted first, since halves and quarters fall just where rounding turns."""
    return {tuple(point) for point in np.round(points + np.pi, 5) if np.isfinite(point).all()}


@pytest.mark.parametrize("iteration", [0, 7])
def test_the_simplex_is_that_of_the_cursor_and_the_trail_those_before(iteration):
    shown = scene(BANANA, SIMPLEX, rest=VIEW)
    marks = marks_at(shown, iteration)
    *earlier, now = (corners(scipys_simplex(shown.problem, k)) for k in range(iteration + 1))
    assert corners(np.column_stack(read(marks.outline))) == now
    assert corners(np.column_stack(read(marks.trail))) == set().union(*earlier)


def test_a_long_replay_goes_on_over_frames_until_the_simplex_is_drawn(monkeypatch):
    monkeypatch.setattr(footprints, "FRAME_SECONDS", -1)
    shown = scene(BANANA, SIMPLEX, rest=VIEW)
    results = {0: replace(shown.runs.results[0], seconds=0.2)}
    shown = replace(shown, runs=replace(shown.runs, results=results))
    plot, frames = drawn(ContourMap, shown, 0, size=(400, 400)), 0
    for iteration in (60, 30):
        plot.seek(iteration)
        while plot.is_behind:
            assert len(plot.footprints.by_run[0].dots.get_xdata()) == 0
            plot.show(shown)
            plot.seek(iteration)
            frames += 1
        outline = np.column_stack(read(plot.footprints.by_run[0].outline))
        assert corners(outline) == corners(scipys_simplex(shown.problem, iteration))
    assert frames > 0
    assert len(marks_at(shown, 60, seconds=0.2).dots.get_xdata()) == 3


def test_marks_stay_while_a_slice_moves_but_not_on_another_plane():
    problem = 'kind = "formula"\nformula = "x^2 + 2y^2 + 3z^2 + x z"'
    shown = scene(problem, 'method = "trust-region"')
    for axes, is_kept in (((0, 1), True), ((0, 2), False)):
        here, earlier = (
            View(pair, (-2, -2), (2, 2), Plane.of_axes(np.full(3, at), pair))
            for pair, at in (((0, 1), 1.0), (axes, 0.5))
        )
        overlay = Overlay(earlier, point=np.array([[0.5, 0.5]]))
        marks = StepMarks(Figure().add_subplot())
        moved = SimpleNamespace(view=here, overlay=overlay, eigenvectors=False)
        marks.show(moved, drawn(ContourMap, shown).coordinates)
        assert any(line.get_visible() for line in marks.lines.values()) == is_kept


@pytest.mark.parametrize("iteration", [0, 2, 5])
def test_the_region_is_a_circle_in_the_parameters_on_unequal_axes(iteration):
    shown = scene(BANANA, REGION, rest=VIEW)
    trace, rim = shown.runs.results[0].trace, read(marks_at(shown, iteration).outline)
    offsets = np.column_stack(rim) - trace.points[iteration]
    assert_allclose(np.hypot(*offsets.T), trace.column("radius")[iteration], 1e-6)
    assert_allclose(offsets.max(axis=0), -offsets.min(axis=0), 1e-6)


def test_on_a_curve_the_region_is_an_interval():
    run = 'method = "trust-region"\nstart = [0.5]\nradius = 0.25'
    shown = scene('kind = "formula"\nformula = "x^4 - 3x^2 + x"', run)
    across = read(marks_at(shown, 0, FunctionCurve).outline)[0]
    assert set(np.round(across[np.isfinite(across)], 6)) == {0.25, 0.75}


def inspect(run, iteration):
    shown = scene(BANANA, run, rest=VIEW)
    request = StepRequest(shown.runs.experiment, 0, 0, iteration, view=shown.view)
    answer = Inspector().answer(request)
    return shown, answer.html, answer.overlay.trials * (6, 12) + (-3, -5)


def test_the_inspector_names_each_move_and_marks_its_trials():
    names = ["Reflect:", "Expand:", "Contract outside:", "Contract inside:", "Shrink:"]
    for iteration in range(12):
        shown, text, trials = inspect(SIMPLEX, iteration)
        move = int(shown.runs.results[0].trace.column("move")[iteration + 1])
        assert [name for name in names if name in text] == [names[move - 1]]
        *others, worst = scipys_simplex(shown.problem, iteration)
        centroid = np.mean(others, axis=0)
        assert_allclose(trials[:3], [worst, centroid, 2 * centroid - worst], atol=1e-9)


def test_the_inspector_shows_a_discarded_step_where_it_was_tried():
    trace = scene(BANANA, REGION).runs.results[0].trace
    iteration = int(np.argmax(trace.column("accepted") == 0)) - 1
    shown, text, trials = inspect(REGION, iteration)
    assert "discard the step" in text
    x, p = trace.points[iteration], trials[0] - trace.points[iteration]
    predicted = -shown.problem.gradient(x) @ p - p @ shown.problem.hessian(x) @ p / 2
    actual = trace.values[iteration] - shown.problem.values(trials)[0]
    assert trace.column("rho")[iteration + 1] == pytest.approx(actual / predicted)
