"""L-BFGS against the dense BFGS formula, against `bfgs`, and against SciPy's L-BFGS-B."""

from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from core.methods import METHODS
from tests.core.methods.test_wolfe import PROBLEMS, sum_of_squares
from tests.oracles import begin, random_network, take_steps


@pytest.mark.parametrize("memory", [1, 3, 30])
def test_each_direction_is_the_bfgs_formula_over_the_last_pairs(memory):
    problem, start = sum_of_squares("Wood")
    trace = take_steps(problem, "l-bfgs", start, 14, memory=memory)
    points, pairs = trace.points, []
    for (here, there), alpha in zip(pairwise(points), trace.column("alpha")[1:], strict=True):
        inverse = np.eye(4)
        if pairs:
            s, y = pairs[-1]
            inverse *= (y @ s) / (y @ y)
        for s, y in pairs[-memory:]:
            left = np.eye(4) - np.outer(s, y) / (y @ s)
            inverse = left @ inverse @ left.T + np.outer(s, s) / (y @ s)
        assert_allclose(there - here, -alpha * inverse @ problem.gradient(here), 1e-6, 1e-12)
        pairs.append((there - here, problem.gradient(there) - problem.gradient(here)))
    assert trace.column("pairs")[-1] == min(memory, 13)


@pytest.mark.parametrize("step", ["wolfe", "optimal"])
@pytest.mark.parametrize("name", ["Rosenbrock", "Helical valley", "Broyden banded"])
def test_with_full_memory_and_the_same_scaling_it_is_bfgs(name, step):
    problem, start = sum_of_squares(name)
    limited = take_steps(problem, "l-bfgs", start, 12, step=step, memory=12, scaling="first")
    assert_allclose(limited.points, take_steps(problem, "bfgs", start, 12, step=step).points, 1e-6)


def test_it_solves_all_that_scipys_does_with_no_more_evaluations():
    ratios = []
    for name in PROBLEMS:
        problem, start = sum_of_squares(name)
        ours = begin(problem, "l-bfgs", start, gradient_tol=1e-6).finish()
        theirs = minimize(
            lambda x, problem=problem: (problem.values(x[None])[0], problem.gradient(x)),
            start, jac=True, method="L-BFGS-B",
            options={"gtol": 1e-6 / len(start) ** 0.5, "ftol": 0},
        )  # fmt: skip
        assert ours.state.value <= theirs.fun * (1 + 1e-4) + 1e-8, name
        ratios.append(ours.counts.evaluations / theirs.nfev)
    assert np.exp(np.log(ratios).mean()) <= 1.05


@pytest.mark.long
def test_it_trains_a_hundred_thousand_weights_which_the_others_refuse():
    problem = random_network([367, 271, 1], ["tansig", "purelin"], 16)
    assert problem.size == 100_000
    assert not METHODS["l-bfgs"].obstacle(problem)
    assert all("2000" in METHODS[key].obstacle(problem) for key in ("trust-region", "nelder-mead"))
    values = take_steps(problem, "l-bfgs", None, 30).values
    assert values[-1] < 1e-4 * values[0]
