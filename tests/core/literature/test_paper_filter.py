"""The paper's adaptive filter: known results, and the places where the paper is wrong."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.oracles import begin, build, finish, take_steps

FILTER = build("filter")
OPTIMUM = (-0.05773502691896, -0.1154700538379)


def limit(method, **settings):
    run = begin(FILTER, method, **settings)
    found = run.method.stability_limit(FILTER, run.settings)
    return found and found.rate


def test_the_surface():
    assert_allclose(FILTER.signals.r, [[0.72, -0.36], [-0.36, 0.72]])
    assert_allclose(FILTER.signals.h, [0, -0.06235382907248], atol=1e-13)
    assert FILTER.signals.c == pytest.approx(0.0205333333)
    assert_allclose(FILTER.eigenvalues, [0.72, 2.16])
    assert_allclose(FILTER.optimum, OPTIMUM)
    assert FILTER.least_value == pytest.approx(0.0133333333)
    assert FILTER.default_start(0).tolist() == [0, -2]
    assert FILTER.default_range("w1_1_2") == (-2, 1)


@pytest.mark.parametrize(
    ("method", "settings", "updates"),
    [
        ("steepest-descent", {"rate": 0.25}, 70),
        ("steepest-descent", {"step": "optimal"}, 13),
        ("newton", {}, 1),
        ("conjugate-gradient", {}, 2),
        ("conjugate-gradient", {"beta": "polak-ribiere"}, 2),
        ("conjugate-gradient", {"beta": "hestenes-stiefel"}, 2),
        ("conjugate-gradient", {"step": "fixed", "rate": 0.25}, 27),
    ],
)
def test_update_counts(method, settings, updates):
    trace, ending = finish(FILTER, method, **settings)
    assert (trace.last_iteration, ending.stop, ending.shape) == (updates, "gradient", "minimum")
    assert_allclose(trace.points[-1], OPTIMUM, atol=2e-6)


def test_lms_hovers_around_the_optimum():
    trace, ending = finish(FILTER, "lms", rate=0.1, max_iterations=5000)
    assert (ending.stop, ending.cause) == ("max-iterations", "oscillating")
    assert_allclose(trace.points[200:].mean(axis=0), OPTIMUM, atol=0.01)
    assert 0.01 < trace.points[200:].std(axis=0).min() < 0.1


def test_each_method_has_its_own_stability_limit():
    assert limit("steepest-descent") == limit("backprop") == pytest.approx(0.9259259259)
    assert limit("lms") == limit("backprop", update="pattern") == pytest.approx(0.694, abs=5e-4)
    assert limit("lms", order="random") == pytest.approx(0.587, abs=5e-4)
    assert limit("steepest-descent", step="optimal") is None


@pytest.mark.parametrize(
    ("method", "settings", "below", "above"),
    [
        ("steepest-descent", {}, 0.92, 0.93),
        ("lms", {}, 0.69, 0.70),
        ("lms", {"order": "random"}, 0.6, 0.8),
    ],
)
def test_runs_either_side_of_the_limit(method, settings, below, above):
    stable, calm = finish(FILTER, method, rate=below, max_iterations=3000, **settings)
    unstable, wild = finish(FILTER, method, rate=above, max_iterations=3000, **settings)
    assert calm.stop != "diverged"
    assert np.median(stable.values) < 5
    assert (wild.stop, wild.cause) == ("diverged", "unstable")
    assert unstable.values[-1] > 1e6


@pytest.mark.parametrize("updates", [100, 1000, 100_000])
def test_the_papers_safe_rate_never_converges(updates):
    trace, ending = finish(FILTER, "steepest-descent", rate=2 / 2.16, max_iterations=updates)
    assert (ending.stop, ending.cause) == ("max-iterations", "oscillating")
    assert trace.gradient_norms[-1] > 1


def test_the_largest_diagonal_entry_gives_a_rate_that_diverges():
    diagonal = FILTER.hessian(np.zeros(2)).diagonal().max()
    _, ending = finish(FILTER, "steepest-descent", rate=2 / diagonal)
    assert diagonal == pytest.approx(1.44)
    assert (ending.stop, ending.cause) == ("diverged", "unstable")
    assert "0.9259" in ending.describe()


def test_no_beta_gives_both_of_the_papers_conjugate_gradient_counts():
    counts = {
        (beta, step): finish(FILTER, "conjugate-gradient", beta=beta, step=step)[0].last_iteration
        for beta, step in product(["fletcher-reeves", "paper"], ["optimal", "fixed"])
    }
    # The first direction is −g, so for two steps the paper's rule is the right one.
    assert counts["paper", "optimal"] == 2
    for beta in ("fletcher-reeves", "paper"):
        assert (counts[beta, "optimal"], counts[beta, "fixed"]) not in [(47, 89), (48, 90)]


def test_widrow_hoff_moves_along_the_input_not_the_gradient():
    moves = np.diff(take_steps(FILTER, "lms", None, 9).points, axis=0)
    z = np.sin(2 * np.pi * (np.arange(1, 10)[:, None] - [0, 1]) / 3)
    assert_allclose(moves[:, 0] * z[:, 1], moves[:, 1] * z[:, 0], atol=1e-14)
    assert np.abs(moves).max(axis=1).min() > 0


def test_the_linear_coefficient_is_not_rounded():
    assert FILTER.gradient(np.zeros(2))[1] == pytest.approx(0.124708, abs=5e-7)
