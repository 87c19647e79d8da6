"""Every way that a run can end, and what is said about it."""

import numpy as np
import pytest

from core.methods import METHODS
from tests.oracles import (
    PENALISING,
    SMOOTH_METHODS,
    build,
    finish,
    paper_network,
    quadratic,
    random_network,
)

FILTER, NETWORK = build("filter"), paper_network()
BOWL, DOME = quadratic([[2, 0], [0, 1]]), quadratic([[-2, 0], [0, -1]])
SADDLE, VALLEY = quadratic([[1, 0], [0, -1]]), quadratic([[1, -1], [-1, 1]])
SLOPE, FALLING_VALLEY = quadratic([[0, 0], [0, 0]], [1, 2]), quadratic([[1, 1], [1, 1]], [1, -1])
LINEAR_OUTPUT = random_network([1, 2, 1], ["tansig", "purelin"], 9)
SD, CG, LM = "steepest-descent", "conjugate-gradient", "levenberg-marquardt"
LIMIT, OPTIMAL = "max-iterations", {"step": "optimal"}

# problem, method, start, settings; then the stop, and its shape or cause
CASES = [
    (BOWL, SD, (1, 1), {}, "gradient", "minimum"),
    (BOWL, SD, (1, 1), {"goal": 1e-9}, "goal", "minimum"),
    (BOWL, SD, (9, 9), {"goal": 50}, "goal", ""),
    (SADDLE, "newton", (1, 1), {}, "gradient", "saddle"),
    (SADDLE, SD, (1, 0), {}, "gradient", "saddle"),
    (DOME, "newton", (1, 1), {}, "gradient", "maximum"),
    (VALLEY, SD, (1, 0), {}, "gradient", "valley"),
    (build("filter", taps=3), CG, None, {}, "gradient", "valley"),
    (build("filter", amplitude=0), SD, None, {}, "gradient", "valley"),
    (NETWORK, SD, (10, 300), {}, "max-iterations", "falling"),
    (NETWORK, LM, (3, 8), {"gradient_tol": 0}, "stalled", "minimum"),
    (NETWORK, CG, (3, 8), {"gradient_tol": 0}, "stalled", "minimum"),
    (FILTER, LM, None, {"gradient_tol": 0}, "stalled", "minimum"),
    (NETWORK, LM, (3, 8), {"mu": 1, "mu_max": 0.1}, "stalled", ""),
    (VALLEY, "newton", (1, 0), {}, "singular", ""),
    (SLOPE, "newton", (1, 0), {}, "singular", ""),
    (build("filter", taps=3), "newton", None, {}, "singular", ""),
    (FILTER, "lms", None, {"pattern_error_tol": 0.01}, "pattern-error", ""),
    (FILTER, SD, None, {"rate": 1e6}, "diverged", "unstable"),
    (FILTER, "lms", None, {"rate": 1e6}, "diverged", "unstable"),
    (FILTER, SD, None, {"rate": 0.93}, "diverged", "unstable"),
    (FILTER, SD, None, {"rate": 0.93, "max_iterations": 5}, LIMIT, "growing"),
    (FILTER, CG, None, {"rate": 1e6, "step": "fixed"}, "diverged", "overflow"),
    (LINEAR_OUTPUT, "backprop", None, {"rate": 1e6}, "diverged", "overflow"),
    (LINEAR_OUTPUT, "lms", None, {"rate": 1e6}, "diverged", "overflow"),
    (NETWORK, "backprop", (-10, -10), {"rate": 1e6}, "gradient", "plateau"),
    (DOME, SD, (1, 1), {}, "diverged", "unbounded"),
    (SADDLE, SD, (1, 1), {}, "diverged", "unbounded"),
    (DOME, SD, (1, 1), OPTIMAL, "diverged", "unbounded"),
    (SLOPE, SD, (1, 1), OPTIMAL, "diverged", "unbounded"),
    (FALLING_VALLEY, CG, (1, 0), {}, "diverged", "unbounded"),
    (FALLING_VALLEY, CG, (0.3, 0.41), {}, "diverged", "unbounded"),
    (NETWORK, SD, (np.nan, 1), {}, "diverged", "undefined"),
    (BOWL, SD, (1, 1), {"rate": 1e-4}, LIMIT, "falling"),
    (SLOPE, SD, (1, 1), {}, LIMIT, "falling"),
    (BOWL, SD, (1, 1), {"rate": 1}, LIMIT, "oscillating"),
    (NETWORK, "backprop", (9, 1), {"rate": 150}, LIMIT, "oscillating"),
    (LINEAR_OUTPUT, "backprop", None, {"rate": 2, "max_iterations": 12}, "diverged", "overflow"),
    (BOWL, SD, (1, 1), {"rate": 0}, LIMIT, "level"),
]


@pytest.mark.parametrize(("problem", "method", "start", "settings", "stop", "detail"), CASES)
def test_ending(problem, method, start, settings, stop, detail):
    _, ending = finish(problem, method, start, **settings)
    assert (ending.stop, ending.shape or ending.cause) == (stop, detail)
    assert ending.describe()[0].isupper()
    assert "{" not in ending.describe()


@pytest.mark.parametrize(
    ("start", "settings", "stop"),
    [
        ((1e60, 0), {"goal": 1e200, "gradient_tol": 1e200}, "diverged"),
        ((0, -2), {"goal": 9, "gradient_tol": 9, "pattern_error_tol": 9}, "goal"),
        ((0, -2), {"gradient_tol": 9, "pattern_error_tol": 9}, "gradient"),
        ((0, -2), {"pattern_error_tol": 9}, "pattern-error"),
        ((0, -2), {}, "max-iterations"),
    ],
)
def test_the_stop_tests_run_in_order_on_the_start_too(start, settings, stop):
    trace, ending = finish(FILTER, "lms", start, max_iterations=0, **settings)
    assert (ending.stop, len(trace)) == (stop, 1)


@pytest.mark.parametrize(
    "method",
    [
        key
        for key in SMOOTH_METHODS
        if METHODS[key].uses_gradient and "polish" not in METHODS[key].defaults()
    ],
)
def test_an_exactly_zero_gradient_stalls(method):
    trace, ending = finish(NETWORK, method, (10, 1), gradient_tol=0)
    shape = "" if method in PENALISING else "minimum"
    assert (ending.stop, ending.shape, len(trace)) == ("stalled", shape, 1)


@pytest.mark.parametrize("method", [SD, CG])
@pytest.mark.parametrize(
    "problem", [BOWL, VALLEY, FILTER, build("filter", taps=3), build("filter", taps=7, period=11)]
)
def test_exact_steps_taken_down_to_rounding_stay_at_the_minimum(problem, method):
    start = np.linspace(0.3, -1.7, problem.size)
    trace, ending = finish(problem, method, start, gradient_tol=0, **OPTIMAL)
    assert ending.stop == "stalled"
    assert trace.values[-1] == pytest.approx(problem.least_value)
    assert np.abs(trace.points[-1]).max() < 3


@pytest.mark.parametrize("seed", range(12))
def test_rounding_does_not_confuse_a_level_valley_with_a_falling_one(seed):
    random = np.random.default_rng(seed)
    root, (shift, start) = random.normal(size=(2, 4)), random.normal(size=(2, 4))
    a = root.T @ root
    _, level = finish(quadratic(a, a @ shift), CG, start, gradient_tol=0)
    _, falling = finish(quadratic(a, shift), CG, start)
    assert (level.stop, level.shape) == ("stalled", "valley")
    assert (falling.stop, falling.cause) == ("diverged", "unbounded")
