"""The committee against its formulas in NumPy, and its members against the wide network."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.methods import METHODS
from core.problems.network.members import member_count, members_of
from tests.core.methods.test_bayesian import errors_and_jacobian
from tests.oracles import begin, build, paper_network, take_steps

KEY = "bayesian-committee"


def noisy(layers, rows=150, **keys):
    """Only the first input matters."""
    random = np.random.default_rng(0)
    inputs = random.normal(size=(rows, layers[0]))
    targets = np.sin(2 * inputs[:, :1]) + random.normal(0, 0.1, (rows, layers[-1]))
    return build("network", layers=layers, inputs=inputs, targets=targets, **keys)


def test_one_member_follows_the_formulas():
    problem = noisy([2, 3, 1])
    trace = take_steps(
        problem, KEY, problem.default_start(0), 8, warm_up=2, tolerance=0, networks=1
    )
    x, decays, mu = trace.points[0], np.full(13, 0.05), 1.0
    groups = np.array([0, 1, 0, 1, 0, 1, 2, 2, 2, 3, 3, 3, 4])
    for k in range(8):
        e, j = errors_and_jacobian(problem, x)
        shares = 1 - decays * np.diag(np.linalg.inv(j.T @ j + np.diag(decays)))
        if k >= 2:
            gammas, squares = np.bincount(groups, shares), np.bincount(groups, x**2)
            usual = np.r_[[squares[:2].sum() / gammas[:2].sum()] * 2, 1, 1, 1]
            beta = (len(e) - shares.sum()) / (2 * e @ e)
            decays = ((gammas + 1) / (2 * (squares + usual)))[groups] / beta
        while True:
            trial = x - np.linalg.solve(j.T @ j + np.diag(decays + mu), j.T @ e + decays * x)
            after = errors_and_jacobian(problem, trial)[0]
            if after @ after + decays @ trial**2 < e @ e + decays @ x**2:
                break
            mu *= 4
        x, mu = trial, mu / 4
        assert_allclose(trace.points[k + 1], x, 1e-6, 1e-9)
        assert trace.column("gamma")[k + 1] == pytest.approx(shares.sum())


@pytest.mark.parametrize(
    "keys", [{"layers": [3, 12, 2]}, {"layers": [3, 6, 9, 1], "bias": [True, False, False]}]
)
@pytest.mark.long
def test_the_network_is_the_mean_of_its_members(keys):
    problem = noisy(**keys)
    run, members = begin(problem, KEY, networks=3).finish(), members_of(problem.network, 3)
    state, inputs = run.state.method_state, problem.patterns.inputs
    outputs = np.array([members.network.response(own, inputs) for own in state.weights])
    assert state.votes.sum() == pytest.approx(1) and np.ptp(outputs, axis=0).max() > 1e-3
    mean = np.tensordot(state.votes, outputs, 1)
    assert_allclose(problem.network.response(run.state.x, inputs), mean, atol=1e-12)


@pytest.mark.long
def test_a_member_that_is_stuck_is_left_out():
    problem = noisy([1, 10, 1])
    start = problem.default_start(0)
    # With no weights, the second member can only learn the mean.
    start[np.r_[5:10, 15:20, 25:30]] = 0
    run = begin(problem, KEY, start, networks=2).finish()
    assert run.state.method_state.votes.tolist() == [1, 0] and run.state.value < 0.012


@pytest.mark.long
def test_an_input_that_does_not_help_fades_away():
    problem = noisy([4, 12, 1])
    first_layer = problem.network.matrices(begin(problem, KEY).finish().state.x)[0][0]
    used, *idle = np.linalg.norm(first_layer, axis=0)
    assert max(idle) < 0.15 * used


@pytest.mark.parametrize(
    ("layers", "most", "count"),
    [((2, 12, 1), 5, 4), ((2, 7, 1), 4, 1), ((2, 6, 4, 1), 9, 2), ((2, 1), 4, 1)],
)
def test_members_have_equal_shares(layers, most, count):
    assert member_count(layers, most) == count


@pytest.mark.parametrize(("last", "classes"), [("softmax", 2), ("softmax", 4), ("logsig", 3)])
def test_without_hidden_layers_a_cross_entropys_gauss_newton_is_half_its_hessian(last, classes):
    random = np.random.default_rng(0)
    problem = build(
        "network", layers=[3, classes], transfer=[last], error="cross-entropy",
        inputs=random.normal(size=(133, 3)),
        targets=np.eye(classes)[random.integers(classes, size=133)],
    )  # fmt: skip
    for x in (random.normal(size=problem.size), 300 * random.normal(size=problem.size)):
        objective, matrix = problem.objective(), np.zeros((problem.size,) * 2)
        objective.gauss_newton(objective, x, matrix)
        assert_allclose(np.tril(matrix), np.tril(problem.hessian(x)) * 133 / 2, atol=1e-9)


def test_it_needs_every_weight():
    assert "free" in METHODS[KEY].obstacle(paper_network())
