"""A batch gives each run the numbers that it would have had alone."""

import numpy as np
import pytest

from core.engine.batch import Batch
from core.engine.logged_batch import LoggedBatch
from core.engine.run import Run
from core.lab.examples import example_experiment
from core.methods import METHODS

FILTER, NETWORK = (example_experiment(f"paper-{name}").problem for name in ("filter", "network"))


@pytest.mark.parametrize(
    ("problem", "key", "keys"),
    [
        (FILTER, "lms", {"rate": 0.05}),
        (FILTER, "lms", {"rate": 0.05, "goal": 0.02}),
        (FILTER, "lms", {"rate": 30.0}),
        (NETWORK, "lms", {"rate": 0.5, "order": "random"}),
        (NETWORK, "annealing", {}),
    ],
)
def test_each_run_has_its_own_seed_and_curve(problem, key, keys):
    method, seeds = METHODS[key], np.array([5, 0, 2**53, 7, 5])
    settings = method.defaults() | {"max_iterations": 300} | keys
    starts = np.tile([0.5, -2.0], (5, 1))
    batch = Batch(problem, method, settings, seeds, starts, threads=2, with_curves=True)
    batch.start()
    batch.finish()
    for seed, end, curve in zip(seeds, batch.results.ends, batch.results.curves, strict=True):
        run = Run(problem, method, settings, starts[0], int(seed)).finish()
        values = run.trace.values
        assert end.tolist() == run.state.x.tolist()
        np.testing.assert_array_equal(curve, np.pad(values, (0, 301 - len(values)), "edge"))
    assert len(np.unique(batch.results.ends, axis=0)) == 4


def test_an_error_on_a_thread_is_raised_however_soon_it_came():
    batch = LoggedBatch(3, lambda k: 1 / 0, print)
    batch.start()
    while batch.busy:
        pass
    with pytest.raises(ZeroDivisionError):
        batch.finish()
