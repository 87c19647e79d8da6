"""Large networks, against JAX, and against NumPy and SciPy with all the threads they want."""

import os
import subprocess
import sys

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.linalg.blas import dsyrk

from core.compiled.crew import core_count
from core.engine.run import Run
from core.methods import METHODS
from tests.benchmarks.timing import best_seconds, compare
from tests.benchmarks.training import one_layer_model, random_network

RATE, ITERATIONS = 0.01, 3


def train(problem, key, updates, **settings):
    method = METHODS[key]
    settings = method.defaults() | settings | {"max_iterations": updates}
    return Run(problem, method, settings, problem.default_start(0)).finish()


def jax_training(problem, updates, batch_size):
    """It takes the same steps, but logs nothing."""
    import jax

    jax.config.update("jax_enable_x64", True)
    data = jax.numpy.array(problem.patterns.inputs), jax.numpy.array(problem.patterns.targets)

    def loss(layers, a, targets):
        for w, b in layers[:-1]:
            a = jax.numpy.tanh(a @ w + b)
        errors = targets - a @ layers[-1][0] - layers[-1][1]
        return (errors**2).sum() * (problem.loss.pattern_scale if batch_size else 1) / len(a)

    @jax.jit
    def descend(layers, data):
        def step(layers, k):
            rows = (k * batch_size + jax.numpy.arange(batch_size)) % len(data[0])
            slopes = jax.grad(loss)(layers, *(part[rows] if batch_size else part for part in data))
            return jax.tree.map(lambda x, slope: x - RATE * slope, layers, slopes), None

        return jax.lax.scan(step, layers, jax.numpy.arange(updates))[0]

    start = [(w.T, b) for w, b in problem.network.matrices(problem.default_start(0))]
    return lambda: jax.block_until_ready(descend(start, data))


def backpropagation(layers, rows, updates, batch_size, target):
    problem = random_network(layers, rows)
    settings = {"update": "pattern", "batch_size": batch_size} if batch_size else {}

    def ours():
        return train(problem, "backprop", updates, rate=RATE, **settings)

    theirs = jax_training(problem, updates, batch_size)
    ended = np.concatenate([part.ravel() for w, b in theirs() for part in (w.T, b)])
    np.testing.assert_allclose(ours().state.x, ended, atol=1e-8)
    name = "-".join(map(str, layers))
    kind = f"updates of {batch_size} rows" if batch_size else "batch updates"
    work = f"{name} on {rows} rows, {updates} {kind}"
    compare(work, best_seconds(ours), "JAX", best_seconds(theirs), target)


def scipy_marquardt(problem):
    (errors, jacobian), x, mu = one_layer_model(problem), problem.default_start(0), 0.01
    for _ in range(ITERATIONS):
        j, e = jacobian(x), errors(x)
        square, slope = dsyrk(1.0, j.T), j.T @ e
        diagonal = square.diagonal().copy()
        while True:
            np.fill_diagonal(square, diagonal + mu)
            factor = cho_factor(square, check_finite=False)
            trial = x - cho_solve(factor, slope, check_finite=False)
            if (errors(trial) ** 2).sum() < e @ e:
                break
            mu *= 5
        x, mu = trial, mu / 5
    return x


def marquardt():
    problem = random_network([28, 50, 1], 3000)
    ours = best_seconds(lambda: train(problem, "levenberg-marquardt", ITERATIONS), 3)
    environment = os.environ | {"OPENBLAS_NUM_THREADS": str(core_count())}
    theirs = float(subprocess.check_output([sys.executable, "-m", __name__], env=environment))
    ended = train(problem, "levenberg-marquardt", ITERATIONS).state.x
    np.testing.assert_allclose(ended, scipy_marquardt(problem), atol=1e-6)
    work = f"A Levenberg-Marquardt iteration, {problem.size} weights, 3000 rows"
    compare(work, ours / ITERATIONS, "NumPy and SciPy", theirs / ITERATIONS, "2×")


def measure():
    backpropagation([64, 128, 64, 1], 5000, 30, 0, "1×")
    backpropagation([64, 128, 64, 1], 5000, 2000, 32, "1×")
    backpropagation([20, 50, 1], 20_000, 50, 0, "2×")
    marquardt()


if __name__ == "__main__":
    network = random_network([28, 50, 1], 3000)
    print(best_seconds(lambda: scipy_marquardt(network), 3))
