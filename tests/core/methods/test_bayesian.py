"""Bayesian regularization against the book's formulas, written out in NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.engine.endings import ending_of
from core.methods import METHODS
from tests.oracles import begin, build, quadratic, take_steps

POINTS = np.linspace(-1, 1, 21)[:, None]


def noisy_sine(hidden, count=21, noise=0.1, **keys):
    inputs = np.linspace(-1, 1, count)[:, None]
    targets = 1 + np.sin(np.pi * inputs) + noise * np.random.default_rng(0).normal(size=(count, 1))
    return build("network", layers=[1, hidden, 1], inputs=inputs, targets=targets, **keys)


def errors_and_jacobian(problem, x):
    """Of a network with one hidden layer of tanh, by complex steps."""
    (width, hidden, outputs), patterns = problem.network.layers, problem.patterns

    def errors(x):
        w1, b1, w2, b2 = np.split(x, np.cumsum([width * hidden, hidden, hidden * outputs]))
        a = np.tanh(patterns.inputs @ w1.reshape(hidden, width).T + b1)
        return (patterns.targets - a @ w2.reshape(outputs, hidden).T - b2).ravel()

    return errors(x), np.array([errors(x + 1e-30j * u).imag * 1e30 for u in np.eye(len(x))]).T


def by_the_book(problem, x, steps):
    alpha, beta, mu, eye = 0.01, 1.0, 0.01, np.eye(len(x))

    def index(x):
        return beta * np.sum(errors_and_jacobian(problem, x)[0] ** 2) + alpha * x @ x

    for _ in range(steps):
        e, j = errors_and_jacobian(problem, x)
        while True:
            matrix = beta * j.T @ j + (alpha + beta * mu) * eye
            trial = x - np.linalg.solve(matrix, beta * j.T @ e + alpha * x)
            if index(trial) < index(x):
                break
            mu *= 5
        x, mu = trial, mu / 5
        e, j = errors_and_jacobian(problem, x)
        gamma = len(x) - 2 * alpha * np.trace(np.linalg.inv(2 * beta * j.T @ j + 2 * alpha * eye))
        alpha, beta = gamma / (2 * x @ x), (len(e) - gamma) / (2 * e @ e)
        yield [*x, gamma, alpha, beta, mu]


@pytest.mark.parametrize("error", ["mean", "sum", "half-mean"])
@pytest.mark.parametrize("layers", [(1, 3, 1), (3, 4, 2)])
def test_every_iterate_is_the_books(layers, error):
    random = np.random.default_rng(1)
    inputs = random.normal(size=(140, layers[0]))
    targets = np.sin(inputs @ random.normal(size=layers[::2])) + random.normal(0, 0.1, (140, 1))
    problem = build("network", layers=layers, inputs=inputs, targets=targets, error=error)
    trace = take_steps(problem, "bayesian", problem.default_start(0), 12)
    assert trace.own_columns == ("gamma", "alpha", "beta", "mu")
    assert_allclose(trace.rows[1:, 3:], list(by_the_book(problem, trace.points[0], 12)), 1e-6, 1e-9)


@pytest.mark.parametrize("hidden", [5, 20, 40])
@pytest.mark.long
def test_spare_weights_change_neither_gamma_nor_the_fit(hidden):
    problem = noisy_sine(hidden)
    run = begin(problem, "bayesian").finish()
    between = np.linspace(-1, 1, 200)[:, None]
    misfit = problem.network.response(run.state.x, between) - 1 - np.sin(np.pi * between)
    assert 5 < run.trace.column("gamma")[-1] < 9
    assert np.sqrt(np.mean(misfit**2)) < 0.08
    # 1/2β estimates the noise's variance.
    assert 0.05 < (2 * run.trace.column("beta")[-1]) ** -0.5 < 0.15


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("layers", "targets"),
    [([1, 1], 2 * POINTS + 1), ([1, 3, 1], 0 * POINTS), ([1, 10, 1], np.sin(2 * np.pi * POINTS))],
)
@pytest.mark.long
def test_exact_targets_are_fitted_exactly(layers, targets, seed):
    problem = build("network", layers=layers, inputs=POINTS, targets=targets)
    run = begin(problem, "bayesian", seed=seed, gradient_tol=0, max_iterations=300).finish()
    assert np.isfinite(run.trace.rows).all() and run.trace.values[-1] < 1e-6
    assert 0 <= run.trace.column("gamma")[-1] <= min(problem.size, len(POINTS))
    assert ending_of(run).stop != "diverged"


@pytest.mark.long
def test_it_ends_at_a_minimum_of_its_own_index_and_says_nothing_of_f():
    problem = noisy_sine(3, 60)
    run = begin(problem, "bayesian", tolerance=1e-9).finish()
    ending, x, (_, alpha, beta, _) = ending_of(run), run.state.x, run.trace.rows[-1, -4:]
    assert (ending.stop, ending.shape, ending.remark) == ("converged", "", "")
    assert np.linalg.norm(problem.gradient(x)) > 1e-4
    assert_allclose(beta * 60 * problem.gradient(x), -2 * alpha * x, atol=1e-3)


@pytest.mark.long
def test_a_tables_decay_and_patience_play_no_part():
    ends = [
        begin(build("network", example="sine", **keys), "bayesian").finish()
        for keys in ({"patience": 1, "weight_decay": 0.5}, {"patience": 50, "weight_decay": 0})
    ]
    assert_allclose(ends[0].trace.rows, ends[1].trace.rows, rtol=0)
    assert ending_of(ends[0]).stop == "converged"
    assert_allclose(ends[0].state.x, ends[0].trace.points[-1], rtol=0)


def test_it_needs_errors_to_count():
    assert "targets" in METHODS["bayesian"].obstacle(quadratic(np.eye(2)))
