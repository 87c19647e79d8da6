"""Worked examples of Hagan et al., Neural Network Design, 2nd ed., recomputed to full precision."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.engine.stationary import classify
from tests.oracles import (
    LOCAL_MINIMUM,
    begin,
    build,
    finish,
    formula,
    linear_neuron,
    paper_network,
    quadratic,
    take_steps,
)

ELLIPSE, ELLIPSE_START = quadratic([[2, 1], [1, 2]]), (0.8, -0.25)
NARROW = quadratic([[2, 0], [0, 50]])
P9_1 = quadratic([[10, -6], [-6, 10]], [4, 4])
FRUIT = linear_neuron([[1, -1, -1], [1, 1, -1]], [-1, 1], bias=False)
QUARTIC = formula("(x2 - x1)^4 + 8 x1 x2 - x1 + x2 + 3")
LOCAL, SADDLE, GLOBAL = -0.4187827176417, -0.1347972182027, 0.5535799358444
PREDICTOR = quadratic([[6, -2], [-2, 6]], [2, 2], 3)


def same(actual, expected):
    assert_allclose(actual, expected, 1e-10, 1e-13)


def test_eq_8_14_directional_derivative():
    gradient = quadratic([[2, 0], [0, 4]]).gradient([0.5, 0.5])
    same([*gradient, gradient @ [2, -1]], [1, 2, 0])


@pytest.mark.parametrize(
    ("a", "eigenvalues", "shape"),
    [
        ([[2, 0], [0, 2]], [2, 2], "minimum"),
        ([[2, 1], [1, 2]], [1, 3], "minimum"),
        ([[-0.5, -1.5], [-1.5, -0.5]], [-2, 1], "saddle"),
        ([[1, -1], [-1, 1]], [0, 2], "valley"),
    ],
)
def test_eqs_8_52_to_8_59_shapes(a, eigenvalues, shape):
    same(quadratic(a).eigenvalues, eigenvalues)
    assert classify(quadratic(a), (1, 0.3), (0.001, 0.002))[0] == shape
    assert (quadratic(a).optimum is None) == (shape == "saddle")


def stationary_point(problem, start):
    return take_steps(problem, "newton", start, 12).points[-1]


@pytest.mark.parametrize(
    ("near", "x", "value"),
    [(-1.1, -1.061802821343, 2.452187748061), (1.1, 1.097556281918, 1.372212122358)],
)
def test_eq_8_17_scalar_minima(near, x, value):
    # The y² gives Newton a Hessian that is not singular.
    problem = formula("3x^4 - 7x^2 - x/2 + 6 + y^2")
    point = stationary_point(problem, (near, 0))
    same([*point, *problem.values(point[None])], [x, 0, value])


def test_p8_4_stationary_points():
    problem, points = formula("x^4 - (2/3)x^3 - 2x^2 + 2x + 4"), [(-1,), (0.5,), (1,)]
    same([problem.gradient(point) for point in points], np.zeros((3, 1)))
    same([problem.hessian(point)[0, 0] for point in points], [12, -3, 4])
    same(problem.values(np.array(points))[::2], [5 / 3, 13 / 3])


@pytest.mark.parametrize(
    ("x", "value", "diagonal", "eigenvalues", "shape"),
    [
        (LOCAL, 2.926658218081, 8.418190300576, [8, 8.836380601152], "minimum"),
        (SADDLE, 3.129514667163, 0.8721739216892, [-6.255652156622, 8], "saddle"),
        (GLOBAL, 0.9438271147555, 14.70963577773, [8, 21.41927155547], "minimum"),
    ],
)
def test_p8_5_quartic(x, value, diagonal, eigenvalues, shape):
    point = stationary_point(QUARTIC, np.round([x, -x], 2))
    same([*point, *QUARTIC.values(point[None])], [x, -x, value])
    same(QUARTIC.hessian(point), [[diagonal, 8 - diagonal], [8 - diagonal, diagonal]])
    same(np.linalg.eigvalsh(QUARTIC.hessian(point)), eigenvalues)
    assert classify(QUARTIC, point, point)[0] == shape


def test_p8_6_linear_neuron():
    problem, origin = linear_neuron([2, -1], [0.5, 0], error="sum"), np.zeros(2)
    same(problem.hessian(origin), [[10, 2], [2, 4]])
    same(problem.gradient(origin), [-2, -1])
    same(problem.values(origin[None]), [0.25])
    same(problem.optimum, [1 / 6, 1 / 6])
    same(problem.eigenvalues, [3.394448724536, 10.60555127546])


def test_p8_7_falling_valley():
    problem = quadratic([[1, 1], [1, 1]], [1, -1])
    same(problem.eigenvalues, [0, 2])
    assert problem.optimum is None


def test_eq_9_12_steepest_descent():
    same(NARROW.gradient([0.5, 0.5]), [1, 25])
    points = take_steps(NARROW, "steepest-descent", (0.5, 0.5), 2, rate=0.01).points
    same(points, [[0.5, 0.5], [0.49, 0.25], [0.4802, 0.125]])


@pytest.mark.parametrize(
    ("rate", "end", "stop"),
    [
        (0.039, [0.00014861481654, 0.002960264610167], "max-iterations"),
        (0.041, [9.621396767316e-05, 65.75062892315], "diverged"),
    ],
)
def test_eq_9_28_either_side_of_the_limit(rate, end, stop):
    trace, ending = finish(NARROW, "steepest-descent", (0.5, 0.5), rate=rate, max_iterations=100)
    same(trace.points[-1], end)
    assert ending.stop == stop


@pytest.mark.parametrize(
    ("problem", "eigenvalues", "optimum", "least", "limit"),
    [
        (NARROW, [2, 50], [0, 0], 0, 0.04),
        (P9_1, [4, 16], [-1, -1], -4, 0.125),
        (FRUIT, [0, 2, 4], [0, 1, 0], 0, 0.5),
        (PREDICTOR, [4, 8], [-0.5, -0.5], 2, 0.25),
    ],
    ids=["eq9.28", "P9.1", "eq10.47", "P10.6"],
)
def test_optima_and_stable_rates(problem, eigenvalues, optimum, least, limit):
    same([*problem.eigenvalues, *problem.optimum], [*eigenvalues, *optimum])
    same(problem.least_value, least)
    start = np.linspace(-1, -2.5, problem.size)
    assert finish(problem, "steepest-descent", start, rate=0.96 * limit)[1].stop == "gradient"
    same(finish(problem, "steepest-descent", start, rate=1.04 * limit)[1].limit.rate, limit)


def test_eq_9_33_line_minimisation():
    trace = take_steps(ELLIPSE, "steepest-descent", ELLIPSE_START, 5, step="optimal")
    same(trace.column("alpha")[1], 0.4126213592233)
    expected = [
        [0.2429611650485, -0.373786407767],
        [0.1718301695406, -0.05369692798145],
        [0.05218507272761, -0.08028472727324],
        [0.03690700895546, -0.01153344029858],
        [0.01120871236784, -0.01724417287361],
    ]
    same(trace.points[1:], expected)


def test_eq_9_47_newton():
    same(finish(NARROW, "newton", (0.5, 0.5))[0].points, [[0.5, 0.5], [0, 0]])


@pytest.mark.parametrize(
    ("start", "x1", "limit"),
    [
        ((1.5, 0), [0.6086956521739, 0.5598243459181, 0.5536744630755, 0.5535799580063], GLOBAL),
        (
            (-1.5, 0),
            [-0.5652173913043, -0.4656763929576, -0.4261947024283, -0.4190195061774],
            LOCAL,
        ),
        ((0.75, 0.75), [-0.125, -0.1346153846154, -0.13479714992, -0.1347972182027], SADDLE),
    ],
)
def test_figs_9_6_to_9_8_newton_on_the_quartic(start, x1, limit):
    same(take_steps(QUARTIC, "newton", start, 4).points[1:], np.outer(x1, [1, -1]))
    same(stationary_point(QUARTIC, start), [limit, -limit])


def test_eq_9_64_conjugate_gradient():
    trace, _ = finish(ELLIPSE, "conjugate-gradient", ELLIPSE_START)
    same(trace.points[1:], [[0.2429611650485, -0.373786407767], [0, 0]])
    same(trace.column("alpha")[1:], [0.4126213592233, 0.8078431372549])
    same(trace.column("beta")[2], 0.1397162786314)
    same(ELLIPSE.gradient(trace.points[1]), [0.1121359223301, -0.5046116504854])


def test_p9_2_stops_at_an_exactly_zero_gradient():
    trace, ending = finish(P9_1, "steepest-descent", (0, -2), step="optimal", gradient_tol=0)
    same(trace.points, [[0, -2], [-1, -1]])
    same(trace.column("alpha")[1], 0.0625)
    assert (ending.stop, ending.shape) == ("stalled", "minimum")


def test_p9_5_singular_hessian():
    valley = quadratic([[1, -1], [-1, 1]])
    assert finish(valley, "newton", (1, 0))[1].stop == "singular"
    trace = take_steps(valley, "steepest-descent", (1, 0), 150, rate=0.1)
    same(trace.points[[1, 2, -1]], [[0.9, 0.1], [0.82, 0.18], [0.5, 0.5]])


def test_eq_10_47_apples_and_oranges():
    same(FRUIT.hessian(np.zeros(3)) / 2, [[1, 0, -1], [0, 1, 0], [-1, 0, 1]])
    trace = take_steps(FRUIT, "lms", None, 200, rate=0.2)
    same(trace.points[1:4], [[-0.4, 0.4, 0.4], [0.16, 0.96, -0.16], [0.016, 1.104, -0.016]])
    same(trace.column("pattern_error")[:3], [1, 1.4, 0.36])
    same(trace.points[-1], [0, 1, 0])


@pytest.mark.parametrize(("rate", "norm"), [(0.3, 1), (0.4, 1.601535995413e29)])
def test_apples_and_oranges_diverge_below_the_limit_of_the_mean_weight(rate, norm):
    run = begin(FRUIT, "lms", rate=rate, max_iterations=400, gradient_tol=0).finish()
    same(np.linalg.norm(run.trace.points[-1]), norm)
    assert run.method.stability_limit(FRUIT, run.settings).rate == pytest.approx(1 / 3)


def test_p10_1_tapped_delay_line():
    taps = np.lib.stride_tricks.sliding_window_view([0.0, 0, 5, -4, 0, 0, 0], 3)[:, ::-1]
    neuron = linear_neuron(taps, np.zeros(5), bias=False)
    same(neuron.network.response([2, -1, 3], taps)[:, 0], [10, -13, 19, -12, 0])


def one_pattern(layers, target):
    return build(
        "network", layers=layers, transfer=["logsig", "purelin"], inputs=[1], targets=[target]
    )


@pytest.mark.parametrize("update", ["batch", "pattern"])
def test_chapter_11_backpropagation_step(update):
    problem = one_pattern([1, 2, 1], 1 + np.sin(np.pi / 4))
    start = [-0.27, -0.41, -0.48, -0.13, 0.09, -0.17, 0.48]
    same(problem.network.response(start, problem.patterns.inputs), [[0.4462820280894]])
    same(problem.gradient(start)[[2, 3, 6]], [-0.04945093230795, 0.09972199035046, -2.521649506194])
    end = take_steps(problem, "backprop", start, 1, rate=0.1, update=update).points[1]
    same(end[:4], [-0.2650549067692, -0.419972199035, -0.4750549067692, -0.139972199035])
    same(end[4:], [0.1708998874801, -0.07715599649973, 0.7321649506194])


def test_p11_5_sensitivities():
    problem, x = one_pattern([1, 1, 1], 1), [1, 1, -2, 1]
    same(problem.network.response(x, problem.patterns.inputs), [[-0.7615941559558]])
    same(problem.gradient(x)[[0, 3]], [0.7398243458386, -3.523188311912])


def test_chapter_12_performance_surface():
    points = np.array([(10, 1), LOCAL_MINIMUM, (0.88, 38.6), (-4, -4), (-3, 10)])
    expected = [0, 0.09342212140342, 0.09343182223281, 1.433574316886, 5.028840369517]
    same(paper_network(error="sum").values(points), expected)
    same(paper_network(("b1_1", "b1_2"), error="sum").values(np.array([[5, -5]])), [0])


def test_p12_2_momentum_steadies_an_unstable_rate():
    points = take_steps(NARROW, "momentum", (0.5, 0.5), 200, rate=0.041, gamma=0.2).points
    same(points[1:4], [[0.4672, -0.32], [0.42999168, 0.0408], [0.394342561792, 0.046048]])
    same([*points[200], points[200, 0] / points[199, 0]], [1.249438566575e-08, 0, 0.9160779729361])
    assert finish(NARROW, "momentum", rate=0.059, gamma=0.2)[1].stop == "gradient"
    same(finish(NARROW, "momentum", rate=0.061, gamma=0.2)[1].limit.rate, 0.06)


def test_p12_3_variable_rate():
    settings = {"rate": 0.05, "gamma": 0.2, "eta": 1.5, "rho": 0.5, "zeta": 0.05}
    run = begin(NARROW, "variable-rate", (0.5, 0.5), **settings)
    for expected in (
        [-0.04, -1, 0.46, -0.5],
        [-0.0632, 1.3, 0.3968, 0.8],
        [-0.0345, 0.9375, 0.4255, 0.4375],
    ):
        run.advance(1)
        same([*run.state.method_state.change, *run.state.method_state.trial], expected)
    same(run.trace.values, [6.5, 6.4616, 6.4616, 4.9662065])
    same(run.trace.column("trial_value")[1:], [6.4616, 16.15745024, 4.9662065])
    same(run.trace.column("accepted")[1:], [1, 0, 1])
    same(run.trace.column("alpha")[1:], [0.075, 0.0375, 0.05625])
    same(run.trace.column("momentum")[1:], [0.2, 0, 0.2])


@pytest.mark.parametrize(
    ("tolerance", "alpha", "value", "trials"),
    [(0.5, 0.4281, 0.108486071175, 6), (0.2, 0.4281, 0.108486071175, 8)],
)
def test_p12_4_interval_location_and_golden_section(tolerance, alpha, value, trials):
    run = begin(
        ELLIPSE, "steepest-descent", ELLIPSE_START, step="optimal", epsilon=0.075,
        line_tol=tolerance,
    )  # fmt: skip
    # The book searches a quadratic, where the engine would take the exact step.
    run.state.objective.is_quadratic = 0
    run.advance(1)
    same([run.trace.column("alpha")[1], run.trace.values[1]], [alpha, value])
    assert run.state.evaluations == 1 + trials


def test_p12_5_marquardt_step():
    # No transfer is n², but the step needs only J and e, which this linear neuron shares.
    jacobian = np.array([[-4, -4, -1, -1], [-16, -8, -4, -1]])
    trace = take_steps(linear_neuron(-jacobian, [-2, -7], False), "levenberg-marquardt", None, 1)
    expected = [-0.3531343169218, -0.1242474380114, -0.08828357923063, -0.002450999638826]
    assert_allclose(trace.points[1], expected, 1e-9)
