"""The line search against SciPy's."""

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

from tests.oracles import ReferenceNetwork, finish, paper_network, random_network, take_steps


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("settings", "accuracy"),
    [({}, 2e-4), ({"epsilon": 1e-30}, 2e-4), ({"epsilon": 0.03}, 2e-4), ({"line_tol": 1e-9}, 1e-6)],
)
def test_it_finds_the_minimum_along_the_line(seed, settings, accuracy):
    problem = random_network([2, 3, 1], ["tansig", "purelin"], 20, seed=seed)
    reference, x = ReferenceNetwork(problem), problem.default_start(0)
    direction = -reference.gradient(x)
    best = minimize_scalar(lambda alpha: reference.value(x + alpha * direction), (0, 0.01))
    trace = take_steps(problem, "steepest-descent", x, 1, step="optimal", **settings)
    assert trace.column("alpha")[1] == pytest.approx(best.x, rel=accuracy)


@pytest.mark.parametrize("epsilon", [1e3, 1e100])
def test_a_first_trial_that_overshoots_is_shortened(epsilon):
    problem = random_network([2, 3, 1], ["tansig", "purelin"], 20)
    reference, x = ReferenceNetwork(problem), problem.default_start(0)
    trace = take_steps(problem, "steepest-descent", x, 1, step="optimal", epsilon=epsilon)
    nearby = (reference.value(x + share * (trace.points[1] - x)) for share in (0, 0.999, 1.001))
    assert trace.values[1] < min(nearby)


@pytest.mark.long
@pytest.mark.parametrize("beta", ["fletcher-reeves", "polak-ribiere", "hestenes-stiefel", "paper"])
@pytest.mark.parametrize("start", [(-10, -10), (-11, 5), (3, 8), (15, -15)])
def test_every_searched_step_lowers_the_error(beta, start):
    trace, ending = finish(paper_network(), "conjugate-gradient", start, beta=beta, gradient_tol=0)
    assert len(trace) > 2
    assert (np.diff(trace.values) < 0).all()
    assert ending.stop in ("stalled", "max-iterations")
