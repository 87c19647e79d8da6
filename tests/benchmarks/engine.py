"""Route 1: batch backpropagation from (−10, −10) until F < 1e-8, logging every row."""

from dataclasses import replace

import numpy as np

from core.lab.examples import example_experiment
from core.studies.runs.results import solve
from tests.benchmarks.timing import best_seconds, compare

UPDATES = 25_079
P = np.linspace(-2, 2, 41)
# The second hidden neuron never changes, so every peer is spared computing it.
FIXED = 1 / (1 + np.exp(-(10 * P + 5))) - 1


def response(w1, w2, xp=np):
    hidden = 1 / (1 + xp.exp(5 - w1 * P))
    return hidden, 1 / (1 + xp.exp(-(w2 * hidden + FIXED)))


TARGETS = response(10, 1)[1]


def update(w1, w2, xp=np):
    hidden, a = response(w1, w2, xp)
    e = TARGETS - a
    s = e * a * (1 - a)
    step = 5 * 2 / 41
    return w1 + step * w2 * ((s * hidden * (1 - hidden)) @ P), w2 + step * (s @ hidden), e @ e / 41


def numpy_route():
    w1, w2, path = -10.0, -10.0, []
    while True:
        w1, w2, value = update(w1, w2)
        path.append((w1, w2, value))
        if value < 1e-8:
            assert abs(len(path) - UPDATES) < 5
            return


def jax_descent(updates):
    """A function from a start to its path."""
    import jax

    jax.config.update("jax_enable_x64", True)

    def step(w, _):
        w1, w2, value = update(*w, jax.numpy)
        return (w1, w2), (w1, w2, value)

    return lambda w1, w2: jax.lax.scan(step, (w1, w2), length=updates)


def measure():
    import jax

    experiment = example_experiment("paper-network")
    route = replace(experiment, runs=experiment.runs[:1])
    assert abs(solve(route, 0).results[0].iterations - UPDATES) < 5
    ours = best_seconds(lambda: solve(route, 0), 15)
    compare("Route 1", ours, "NumPy loop", best_seconds(numpy_route, 3), "40×")
    descend = jax.jit(jax_descent(UPDATES))
    theirs = best_seconds(lambda: jax.block_until_ready(descend(-10.0, -10.0)))
    compare("Route 1", ours, "JAX `jit` + `scan`", theirs, "5×")
