"""Each method's updates against its textbook rule in NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.oracles import (
    ReferenceNetwork,
    complex_step,
    differences,
    finish,
    linear_neuron,
    paper_network,
    quadratic,
    random_network,
    take_steps,
)

NETWORK = random_network([2, 2, 2], ["tansig", "logsig"], 7, "half-mean", free=4)
REFERENCE, START = ReferenceNetwork(NETWORK), NETWORK.default_start(0)


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("backprop", {}),
        ("steepest-descent", {}),
        ("steepest-descent", {"step": "decreasing", "decay": 0.3}),
    ],
)
def test_gradient_steps(method, settings):
    trace, x = take_steps(NETWORK, method, START, 6, rate=0.7, **settings), START
    for k in range(7):
        g = REFERENCE.gradient(x)
        assert_allclose(trace.rows[k, :7], [k, REFERENCE.value(x), np.linalg.norm(g), *x], 1e-10)
        x = x - 0.7 / (1 + settings.get("decay", 0) * k) * g


@pytest.mark.parametrize("size", [1, 3, 7, 10])
def test_pattern_steps_log_the_whole_problem(size):
    trace = take_steps(NETWORK, "backprop", START, 9, rate=0.7, update="pattern", batch_size=size)
    x = START
    for k in range(10):
        norm = np.linalg.norm(REFERENCE.gradient(x))
        assert_allclose(trace.rows[k], [k, REFERENCE.value(x), norm, *x], 1e-10)
        chosen = np.arange(k * size, (k + 1) * size) % 7
        x = x - 0.7 * complex_step(REFERENCE.pattern_losses, x)[chosen].mean(axis=0)


def test_random_order_draws_every_pattern_evenly():
    # With no learning, each pattern's error is its own number.
    problem = linear_neuron(np.ones(5), np.arange(5))
    errors = take_steps(problem, "lms", None, 5000, rate=0, order="random").column("pattern_error")
    pairs = np.bincount((5 * errors[:-1] + errors[1:]).astype(int), minlength=25)
    assert_allclose(pairs, 200, atol=60)


def test_a_patterns_error_is_tested_before_its_update():
    problem = linear_neuron([1, 1, 1], [4, 2, 9], bias=False)
    trace, ending = finish(problem, "lms", rate=0.25, pattern_error_tol=1e-9)
    assert ending.stop == "pattern-error"
    assert_array_equal(trace.points, [[0], [2]])


def test_newton_step_on_a_network():
    step = np.linalg.solve(differences(REFERENCE.gradient, START), -REFERENCE.gradient(START))
    assert_allclose(take_steps(NETWORK, "newton", START, 1).points[1], START + step, 1e-6)


@pytest.mark.parametrize("beta", ["fletcher-reeves", "polak-ribiere", "hestenes-stiefel", "paper"])
@pytest.mark.parametrize(("restart", "every"), [(0, 99), (3, 3), (None, 4)])
def test_conjugate_directions(beta, restart, every):
    settings = {"step": "fixed", "rate": 0.3, "beta": beta, "restart": restart}
    x, p, old = START, None, None
    for k, point in enumerate(take_steps(NETWORK, "conjugate-gradient", x, 7, **settings).points):
        assert_allclose(point, x, 1e-7)
        g = REFERENCE.gradient(x)
        if k % every == 0:
            p = -g
        elif beta == "paper":
            p = -(g + g @ g / (old @ old) * old)
        else:
            above = g @ g if beta == "fletcher-reeves" else (g - old) @ g
            p = -g + above / ((g - old) @ p if beta == "hestenes-stiefel" else old @ old) * p
        x, old = x + 0.3 * p, g


@pytest.mark.parametrize("beta", ["fletcher-reeves", "polak-ribiere", "hestenes-stiefel"])
def test_conjugate_gradient_solves_a_quadratic_in_as_many_steps_as_variables(beta):
    root = np.random.default_rng(0).normal(size=(20, 9))
    trace, _ = finish(quadratic(root.T @ root, np.ones(9)), "conjugate-gradient", beta=beta)
    assert trace.last_iteration == 9
    assert_allclose(trace.points[-1], np.linalg.solve(root.T @ root, -np.ones(9)), 1e-6)


@pytest.mark.parametrize("error", ["mean", "sum", "half-mean"])
@pytest.mark.parametrize("theta", [5, 10])
def test_levenberg_marquardt_counts_only_accepted_steps(error, theta):
    problem = paper_network(error=error)
    reference, x, mu = ReferenceNetwork(problem), np.array([-10.0, -10.0]), 0.01
    trace = take_steps(problem, "levenberg-marquardt", x, 10, theta=theta)
    assert len(trace) == 11
    for row in trace.rows:
        assert_allclose(row[3:], [*x, mu], 1e-6)
        j, e = complex_step(reference.residuals, x), reference.residuals(x)
        while True:
            trial = x + np.linalg.solve(j.T @ j + mu * np.eye(2), -j.T @ e)
            if reference.value(trial) < reference.value(x):
                break
            mu *= theta
        x, mu = trial, mu / theta
