"""The batch and the classifier, on problems small enough to run with every index checked."""

import numpy as np
import pytest

from core.engine.batch import Batch
from core.engine.stationary import classify
from core.methods import METHODS
from tests.oracles import build, finish, formula, random_network

NINE = " + ".join(f"{k} x{k}^2" for k in range(1, 10))
PROBLEMS = {
    "one variable": lambda: formula("x^4 - x"),
    "more than a group of lanes": lambda: formula(NINE),
    "filter": lambda: build("filter"),
    "network": lambda: random_network([1, 2, 1], ["tansig", "purelin"], 3),
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_batch_ends_where_single_runs_do(name):
    problem = PROBLEMS[name]()
    starts = np.random.default_rng(0).uniform(-1, 1, (3, problem.size))
    for key, method in METHODS.items():
        if method.obstacle(problem):
            continue
        settings = method.filled(problem, method.defaults() | {"max_iterations": 3})
        batch = Batch(problem, method, settings, 0, starts, with_curves=True)
        batch.start()
        batch.finish()
        trace, _ = finish(problem, key, starts[-1], **settings)
        assert batch.results.ends[-1].tolist() == trace.points[-1].tolist(), key


@pytest.mark.parametrize(
    ("text", "end", "kind"),
    [
        ("x^4", [0], "minimum"),
        ("x^3", [0], "saddle"),
        (NINE, [0] * 9, "minimum"),
        ("abs(x) + abs(y)", [0, 0], "minimum"),
        ("x^2 - y^4 + z^2", [0, 0, 0], "saddle"),
        ("-x^2 - y^2", [0, 0], "maximum"),
        ("(x y - 1)^2", [1, 1], "valley"),
        ("exp(-x^2 - y^2)", [9, 9], "plateau"),
    ],
)
def test_each_kind_of_end(text, end, kind):
    end = np.array(end, float)
    assert classify(formula(text), np.full(len(end), 0.5), end)[0] == kind
