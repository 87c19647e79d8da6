"""The paper's 1-2-1 network: its three routes, its per-pattern run and its two minima."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.engine.stationary import classify
from tests.oracles import GLOBAL_MINIMUM, LOCAL_MINIMUM, begin, finish, paper_network

NETWORK = paper_network()
BATCH = {"rate": 5, "max_iterations": 10**6}


def test_route_1_reaches_the_global_minimum():
    trace, ending = finish(NETWORK, "backprop", (-10, -10), **BATCH, goal=1e-8, gradient_tol=0)
    assert (ending.stop, ending.shape) == ("goal", "minimum")
    assert trace.last_iteration == pytest.approx(25_079, rel=1e-4)
    assert_allclose(trace.points[-1], (9.9854, 1.0004), atol=5e-5)


def test_route_2_ends_on_a_plateau():
    trace, ending = finish(NETWORK, "backprop", (-11, 5), **BATCH, gradient_tol=1e-8)
    assert (ending.stop, ending.shape, trace.last_iteration) == ("gradient", "plateau", 117)
    assert trace.points[-1, 0] == pytest.approx(-10.561, abs=5e-4)
    assert trace.points[-1, 1] == pytest.approx(4.6e-5, abs=5e-7)
    assert trace.values[-1] == pytest.approx(0.019053, abs=5e-7)
    # The signs of the eigenvalues alone would call this end a saddle.
    assert -1e-11 < np.linalg.eigvalsh(NETWORK.hessian(trace.points[-1]))[0] < 0


def test_route_3_ends_in_the_local_minimum():
    trace, ending = finish(NETWORK, "backprop", (3, 8), **BATCH, gradient_tol=1e-8)
    assert (ending.stop, ending.shape) == ("gradient", "minimum")
    assert trace.last_iteration == pytest.approx(462_512, rel=1e-4)
    assert len(trace) == trace.last_iteration + 1
    assert_allclose(trace.points[-1], (0.8829, 38.616), 6e-5)
    assert trace.values[-1] == pytest.approx(0.0022786, abs=5e-8)


@pytest.mark.parametrize("w2", [38.4, 38.7])
def test_scattered_ends_polish_to_the_one_local_minimum(w2):
    shape, settled = classify(NETWORK, (3, 8), (0.883, w2))
    least, most = np.linalg.eigvalsh(NETWORK.hessian(settled))
    assert shape == "minimum"
    assert_allclose(settled, LOCAL_MINIMUM, 1e-6)
    assert least / most == pytest.approx(8e-5, abs=5e-6)


def test_the_per_pattern_run_reproduces_the_paper_and_stops_too_soon():
    settings = {"update": "pattern", "order": "random", "pattern_error_tol": 1e-8, "rate": 5}
    counts, ends = [], []
    for seed in range(200):
        trace, ending = finish(
            NETWORK, "backprop", (-10, -10), seed=seed, **settings, gradient_tol=0,
            max_iterations=30_000,
        )  # fmt: skip
        assert ending.stop == "pattern-error"
        counts.append(trace.last_iteration)
        ends.append(trace.points[-1].tolist())
    low, high = np.percentile(counts, [5, 95])
    # Either percentile of 200 draws has a standard error of about 25, here and in the reference.
    assert_allclose([low, high], [14_340, 14_910], atol=100)
    assert low < 14_793 < high
    assert_allclose(np.median(ends, axis=0), (6.1, 1.15), 0.02)


def test_levenberg_marquardt_with_theta_5_reaches_the_global_minimum():
    # The gradient of the sum of squares is 2Jᵀe.
    problem = paper_network(error="sum")
    trace, ending = finish(problem, "levenberg-marquardt", (-10, -10), gradient_tol=1e-8)
    assert (ending.stop, ending.shape, trace.last_iteration) == ("gradient", "minimum", 14)
    assert_allclose(trace.points[-1], GLOBAL_MINIMUM, 1e-6)


def test_levenberg_marquardt_with_theta_10_reaches_the_local_minimum():
    trace, ending = finish(NETWORK, "levenberg-marquardt", (-10, -10), theta=10, gradient_tol=1e-8)
    assert ending.shape == "minimum"
    assert_allclose(trace.points[-1], LOCAL_MINIMUM, 1e-4)


def test_a_grid_of_starts_finds_two_minima_and_two_plateaus():
    minima, plateaus = Counter(), Counter()
    for start in product(np.linspace(-15, 15, 16), repeat=2):
        trace = begin(NETWORK, "levenberg-marquardt", start, gradient_tol=1e-10).finish().trace
        shape, settled = classify(NETWORK, trace.points[0], trace.points[-1])
        if shape == "minimum":
            minima[*settled.round(3).tolist()] += 1 / 256
        else:
            assert shape == "plateau", start
            plateaus[round(trace.values[-1], 4), abs(round(trace.points[-1, 1], 3))] += 1
    assert minima == pytest.approx({(10, 1): 0.4, (0.883, 38.619): 0.4}, abs=0.1)
    assert plateaus.keys() == {(0.0191, 0), (0.0032, 0.755)}
