"""Reading a surface at a point, against the book's chapter 8 and finite differences."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.explain import derivatives
from core.explain.cursor_reading import CursorReader, CursorRequest
from core.explain.derivatives import ShownPlane
from core.explain.point_reader import PointReader, PointRequest
from core.explain.point_reading import direction_at
from core.problems.map_view import View
from core.problems.plane import Plane
from core.problems.surface_grid import surface_grid
from tests.core.explain.test_inspector import text_of
from tests.oracles import build, formula, paper_network, quadratic

QUARTIC = "(x2 - x1)^4 + 8 x1 x2 - x1 + x2 + 3"


def plane_of(problem, low=(-2, -2), high=(2, 2), plane=None):
    view = View((0, int(problem.size > 1)), low, high, plane)
    return ShownPlane(problem, surface_grid(problem, view))


def lone(text):
    return build("formula", formula=text, variables=1)


def report(problem, place, *others, **view):
    return PointReader().answer(PointRequest(plane_of(problem, **view), place, *others))


def test_eq_8_14_the_slope_along_the_contour_is_zero():
    shown = report(formula("x1^2 + 2 x2^2"), (0.5, 0.5), (2, -1))
    assert shown.reading.along == [0.75, 0, pytest.approx(12 / 5)]
    assert "F₁ = 0.75 + 1 Δx₁ + 2 Δx₂" in text_of(shown.html)
    assert "F₂ = F₁ + 1 Δx₁² + 2 Δx₂²" in text_of(shown.html)


@pytest.mark.parametrize(
    ("name", "p", "slope", "curvature"),
    [
        ("descent", (-1.35, -0.3), -math.hypot(1.35, 0.3), 2 + 0.81 / 1.9125),
        ("contour", (-0.3, 1.35), 0, 2 - 0.81 / 1.9125),
        ("first", (1, -1), 1.05 / 2**0.5, 1),
        ("second", (1, 1), 1.65 / 2**0.5, 3),
    ],
)
def test_eq_8_54_the_named_directions_on_axes_of_unequal_scale(name, p, slope, curvature):
    shown = report(quadratic([[2, 1], [1, 2]]), (0.8, -0.25), name, low=(-1, -50), high=(1, 50))
    assert shown.reading.angle == pytest.approx(math.degrees(math.atan2(p[1], p[0])))
    assert shown.reading.along[1:] == pytest.approx([slope, curvature], rel=1e-12, abs=0)
    tail, tip = shown.overlay.direction * (2, 100) - (1, 50)
    assert_allclose(
        [*tail, *(tip - tail) / np.hypot(*(tip - tail))], [0.8, -0.25, *p / np.hypot(*p)]
    )
    assert "differ in scale" in shown.html


@pytest.mark.parametrize(
    ("a", "d", "eigenvalues", "words"),
    [
        ([[2, 0], [0, 2]], None, [2, 2], "every direction is an eigenvector"),
        (
            [[10, 2], [2, 4]],
            [-2, -1],
            [3.394448724536, 10.60555127546],
            "minimum at (0.16667, 0.16667)",
        ),
        ([[-0.5, -1.5], [-1.5, -0.5]], None, [-2, 1], "saddle point at (0, 0)"),
        ([[-2, 1], [1, -2]], None, [-3, -1], "maximum at (0, 0)"),
        ([[1, -1], [-1, 1]], None, [0, 2], "straight"),
        ([[0.1, 0.3], [0.3, 0.9]], [1, -1], [0, 1], "straight"),
        ([[1e-18, 5e-10], [5e-10, 1]], None, [7.5e-19, 1], "minimum at"),
    ],
)
def test_the_books_quadratics(a, d, eigenvalues, words):
    shown = report(quadratic(a, d), (0.7, -0.3))
    values, vectors = shown.reading.found.eigen
    assert_allclose(values, eigenvalues, 1e-10)
    assert_allclose(vectors @ a, values[:, None] * vectors, atol=1e-14)
    assert words in text_of(shown.html)


def test_p8_2_the_quartic_about_its_local_minimum():
    shown = report(formula(QUARTIC), (-0.4187827176417, 0.4187827176417))
    value, gradient, hessian = shown.reading.found.terms
    assert_allclose([value, *gradient], [2.926658218081, 0, 0], atol=1e-11)
    assert_allclose(hessian[0], [8.418190300576, -0.4181903005761])


@pytest.mark.parametrize("x", [0.0, 1.0, -2.5])
def test_eq_8_4_cosine_to_the_fourth_order(x):
    shown = report(lone("cos(x)"), (x,), "descent", (0, 1, 2, 3, 4))
    change, total = np.linspace(-2, 2, 241) - x, 0
    for order, name in enumerate(("constant", "linear", "model", "cubic", "quartic")):
        total = total + math.cos(x + order * math.pi / 2) * change**order / math.factorial(order)
        assert_allclose(getattr(shown.overlay, name)[:, 1], total, atol=1e-12)


@pytest.mark.parametrize(
    "text", ["exp(sin(x)) / (2 + x^2)", "x^x", "max(x^5, 0) + |x - 3|^3", "atan(x) tanh(x) log(x)"]
)
def test_higher_derivatives_agree_with_differences_of_the_second(text):
    problem, h = lone(text), 1e-4
    left, middle, right = (problem.hessian([0.8 + k * h])[0, 0] for k in (-1, 0, 1))
    expected = (right - left) / (2 * h), (right - 2 * middle + left) / h**2
    assert_allclose(report(problem, (0.8,)).reading.found.terms[3:], expected, 1e-5)


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_in_any_plane_slope_and_curvature_are_those_of_f_itself(seed, is_large, monkeypatch):
    monkeypatch.setattr(derivatives, "LARGEST_HESSIAN", 2 if is_large else 300)
    random = np.random.default_rng(seed)
    problem = build("network", layers=[1, 3, 1], inputs=[[-1], [0], [2]], targets=[[1], [0], [3]])
    plane = Plane(random.normal(size=10), np.linalg.qr(random.normal(size=(10, 2)))[0].T)
    place, p = random.normal(size=(2, 2))
    shown = report(problem, tuple(place), tuple(p), plane=plane)

    def along(distances):
        places = place + np.multiply.outer(distances, p / np.hypot(*p))
        return problem.values(plane.point + places @ plane.directions)

    left, middle, right = along(np.array([-1e-4, 0, 1e-4]))
    expected = middle, (right - left) / 2e-4, (right - 2 * middle + left) / 1e-8
    assert_allclose(shown.reading.along, expected, 1e-5)
    assert_allclose(shown.reading.section, along(shown.reading.distances))
    assert ("differences" in shown.html) == is_large
    assert "off the map" not in text_of(shown.html)


def test_each_models_contours_are_level_and_one_passes_through_the_point():
    shown = report(formula(QUARTIC), (0.4, 0.6), low=(-2, -1), high=(2, 2))
    for line, hessian in (
        (shown.overlay.linear, np.zeros((2, 2))),
        (shown.overlay.model, np.array([[0.48, 7.52], [7.52, 0.48]])),
    ):
        change = line[np.isfinite(line[:, 0])] * (4, 3) - (2, 1) - (0.4, 0.6)
        values = 5.1216 + change @ (3.768, 4.232) + 0.5 * ((change @ hessian) * change).sum(axis=1)
        levels = np.array([5.1216, *shown.request.plane.grid.levels])
        gaps = np.abs(values[:, None] - levels)
        assert gaps.min(axis=1).max() < 1e-3
        assert 0 in gaps.argmin(axis=1) and len(set(gaps.argmin(axis=1))) > 2


@pytest.mark.parametrize(
    ("text", "place", "order", "words"),
    [
        ("|x| + y^2", (0, 1), 0, "kink"),
        ("1e9 + 1e-3 |x - y|", (0.3, 0.3), 0, "kink"),
        ("max(x, y)", (0.1, 0.1), 0, "kink"),
        ("sqrt(x^2 + y^2)", (0, 0), 0, "kink"),
        ("cbrt(x) + y", (0, 1), 0, "upright"),
        ("sign(x) + y", (0, 1), 0, "jumps"),
        ("floor(x) + y", (1, 1), 0, "jumps"),
        ("tan(x) + y", (math.pi / 2, 1), 0, "pole"),
        ("1/x + y", (0, 1), -1, "infinite"),
        ("log(x) + y", (-1, 1), -1, "not defined"),
        ("sqrt(x) + y", (0, 1), 0, "edge"),
        ("x^2.5 + y", (0, 1), 0, "edge"),
        ("x |x| + y", (0, 1), 1, "order 2"),
        ("|x|^1.5 + y", (0, 1), 1, "order 2"),
        ("|x|^3", (0,), 2, "order 3"),
        ("|x| + y^2", (1e-9, 1), 2, ""),
        ("1/x + y", (1e-6, 1), 2, ""),
        ("x^4 - 4x^3 + 6x^2 - 4x + 1 + 0 sin(y)", (1, 1), 2, ""),
        ("sin(x)^2 + cos(x)^2 + 0 y", (0.3, 1), 2, ""),
        ("sin(x)^2 + cos(x)^2", (0.3,), 4, ""),
        ("x^6", (0,), 4, ""),
    ],
)
def test_it_says_where_there_is_no_model(text, place, order, words):
    problem = lone(text) if len(place) == 1 else formula(text)
    shown = report(problem, place, "descent", (0, 1, 2), True)
    found = shown.reading.found
    assert (found.order, bool(found.trouble)) == (order, bool(words))
    assert words in found.trouble and found.trouble in text_of(shown.html)
    assert shown.reading.orders == (0, 1, 2)[: order + 1]
    assert ("Slope" in shown.html) == (order > 0 and len(place) == 2)
    cursor = CursorReader().answer(CursorRequest(shown.request.plane, (place[0], place[-1])))
    assert ("∇F =" in cursor.text or "F′ =" in cursor.text) == (order > 0)


def test_a_smooth_surface_is_never_said_to_have_a_kink():
    random = np.random.default_rng(0)
    for problem, reach in (
        (paper_network(), 15),
        (paper_network(("b1_1", "b1_2")), 80),
        (formula("exp(-x^2 - y^2) + 1e6"), 30),
        (formula("1e-30 sin(1e3 x) tanh(y)"), 40),
        (lone("logsig(x) exp(-x^2)"), 40),
    ):
        for width in (reach, 1e-7):
            plane = plane_of(problem, (-width, -width), (width, width))
            for x in random.uniform(-reach, reach, (40, problem.size)):
                order = derivatives.highest_order(problem)
                assert derivatives.derivatives_at(plane, x, order).trouble == "", x


def test_a_kink_across_the_plane_spoils_only_what_is_said_of_the_whole_space():
    problem = formula("x^2 + 3 y^2 + |z|")
    for z, words in ((0.0, "not smooth"), (2.0, "‖∇F‖ = 6.4031")):
        shown = report(problem, (1, 1), plane=Plane.of_axes(np.array([0, 0, z]), (0, 1)))
        assert_allclose(shown.reading.found.terms[1], [2, 6])
        assert words in text_of(shown.html)


def test_at_a_stationary_point_there_is_no_steepest_descent():
    shown = report(formula("x^2 - y^2"), (0, 0))
    assert "no such direction" in shown.html and shown.reading.along == [0, 0, 2]


def test_right_angles_are_exact():
    assert [direction_at(angle) for angle in (90, 180, -90)] == [(0, 1), (-1, 0), (0, -1)]


def test_the_cursor_gives_f_itself_and_not_the_grids():
    plane = plane_of(formula("sin(500 x) + y^2"))
    cursor = CursorReader().answer(CursorRequest(plane, (0.123, -1.5)))
    value, slope = math.sin(61.5) + 2.25, 500 * math.cos(61.5)
    assert cursor.text == f"F(0.123, −1.5) = {value:.5g}\n∇F = ({slope:.4g}, −3)"
    assert cursor.heading == pytest.approx((slope, -3))


def test_behind_a_hard_limit_there_is_f_and_no_slope():
    keys = {"layers": [1, 1], "transfer": ["hardlim"], "inputs": [[-1], [1]], "targets": [[0], [1]]}
    shown = report(build("network", **keys), (1.0, 1.5))
    assert shown.reading.along == [0.5] and "staircase" in shown.html
