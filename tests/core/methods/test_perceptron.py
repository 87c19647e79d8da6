import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from core.explain.inspector import Inspector, StepRequest
from core.explain.theory import theory_of
from core.lab.model import Experiment, RunSpec
from core.methods import METHODS
from core.methods.backprop import presented
from core.studies.multistart.files import multistart_json
from core.studies.multistart_study import STUDY as MULTISTARTS
from core.studies.runs.results import solve
from tests.core.figures.reading import book
from tests.oracles import build, differences, finish

SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1]]
AND, XOR = [0, 0, 0, 1], [0, 1, 1, 0]


def layer(inputs, targets, transfer="hardlim", **keys):
    targets = np.reshape(targets, (len(inputs), -1))
    shape = {"layers": [len(inputs[0]), targets.shape[1]], "transfer": [transfer]}
    return build("network", **shape, inputs=inputs, targets=targets, **keys)


def alone(problem, start, key="perceptron", **settings):
    return Experiment("", problem, (RunSpec(key, METHODS[key].defaults() | settings, start=start),))


def test_the_books_test_problem():
    problem = layer([[1, 2], [-1, 2], [0, -1]], [1, 0, 0], bias=False)
    trace, ending = finish(problem, "perceptron", (1, -0.8))
    assert_allclose(trace.points, [[1, -0.8], [2, 1.2], [3, -0.8], [3, 0.2]])
    assert (ending.stop, ending.shape, ending.describe()) == ("goal", "", "Every pattern is right")


def test_the_books_apple_and_orange():
    problem = layer([[1, -1, -1], [1, 1, -1]], [0, 1])
    trace, _ = finish(problem, "perceptron", (0.5, -1, -0.5, 0.5))
    steps = [[-0.5, 0, 0.5, -0.5], [0.5, 1, -0.5, 0.5], [-0.5, 2, 0.5, -0.5]]
    assert trace.points[1:].tolist() == steps


def test_the_books_problem_from_zero_weights_where_hardlim_of_zero_is_one():
    problem = layer([[2, 2], [1, -2], [-2, 2], [-1, 1]], [0, 1, 0, 1])
    trace, _ = finish(problem, "perceptron", (0, 0, 0))
    assert trace.points[[1, 4, -1]].tolist() == [[-2, -2, -1], [-3, -1, 0], [-2, -3, 1]]


@pytest.mark.parametrize("seed", range(12))
def test_against_the_rule_in_numpy(seed):
    random = np.random.default_rng(seed)
    transfer, low = (("hardlim", 0), ("hardlims", -1))[seed % 2]
    order, has_bias = ("cyclic", "random")[seed // 2 % 2], bool(seed % 3)
    count, inputs, neurons = random.integers(3, 200), *random.integers(1, 4, 2)
    p = random.normal(size=(count, inputs))
    t = np.where(p @ random.normal(size=(inputs, neurons)) + 0.3 * has_bias >= 0, 1, low)
    w, b = random.normal(size=(neurons, inputs)), random.normal(size=neurons) * has_bias
    settings = {"rate": 0.4, "order": order, "max_iterations": 60}

    def packed():
        return np.r_[w.ravel(), b[: neurons * has_bias]]

    problem = layer(p, t, transfer, bias=has_bias)
    trace, ending = finish(problem, "perceptron", packed(), seed=seed, **settings)
    for k, point in enumerate(trace.points):
        assert_allclose(point, packed(), atol=1e-12)
        errors = t - np.where(p @ w.T + b >= 0, 1, low)
        assert trace.values[k] == pytest.approx((errors**2).sum() / count)
        assert errors.any() == (k < len(trace) - 1 or ending.cause != "solved")
        (q,) = presented(settings, seed, k, count) if order == "random" else [k % count]
        w, b = w + 0.4 * np.outer(errors[q], p[q]), b + 0.4 * errors[q] * has_bias


@pytest.mark.parametrize(
    ("targets", "settings", "message"),
    [
        (XOR, {}, "Iteration limit: the weights go round a cycle; 2 of 4 wrong"),
        (XOR, {"order": "random"}, r"Iteration limit: \d of 4 still wrong"),
        (AND, {"max_iterations": 4}, "Iteration limit: 3 of 4 still wrong"),
    ],
)
def test_an_unfinished_run_says_only_what_happened(targets, settings, message):
    _, ending = finish(layer(SQUARE, targets), "perceptron", (0, 0, 0), **settings)
    assert (ending.stop, ending.shape) == ("max-iterations", "")
    assert re.fullmatch(message, ending.describe())


def test_an_automatic_limit_shows_a_few_turns_of_a_cycle_and_waits_for_a_narrow_gap():
    result = solve(alone(layer(SQUARE, XOR), (0, 0, 0)), 0).results[0]
    assert result.ending.cause == "cycling" and 12 <= result.iterations <= 60
    p = np.c_[np.linspace(0, 5, 60), np.ones(60)]
    result = solve(alone(layer(p, 1 * (p[:, 0] > 4)), (0, 0, 0)), 0).results[0]
    assert result.ending.cause == "solved" and result.iterations > 1000


def test_many_more_wrong_than_at_the_start_is_not_divergence():
    problem = layer([[1, 1], *[[1, 1.1]] * 40], [1, *[0] * 40])
    trace, ending = finish(problem, "perceptron", (0, 0, -1), max_iterations=1)
    assert (trace.values[1] / trace.values[0], ending.stop) == (pytest.approx(40), "max-iterations")


def test_what_can_run_on_a_staircase():
    problem = layer(SQUARE, AND)
    able = {key for key, method in METHODS.items() if not method.obstacle(problem)}
    assert able - {"nelder-mead"} == {"perceptron", "annealing", "differential-evolution"}
    assert "staircase" in METHODS["lms"].obstacle(problem)
    assert np.isnan(problem.gradient(np.ones(3))).all()
    assert "must be 0 or 1" in METHODS["perceptron"].obstacle(layer(SQUARE, [-1, -1, -1, 1]))
    assert "hardlim" in METHODS["perceptron"].obstacle(layer(SQUARE, AND, "purelin"))


def test_a_global_search_solves_xor_with_two_layers_of_hard_limits():
    keys = {"layers": [2, 3, 1], "transfer": ["hardlims", "hardlim"]}
    problem = build("network", **keys, inputs=SQUARE, targets=XOR)
    trace, ending = finish(problem, "differential-evolution", radius=3)
    assert ending.cause == "solved"
    assert_array_equal(problem.network.response(trace.points[-1], np.array(SQUARE, float)).T, [XOR])


def test_weights_above_a_fixed_hard_limit_have_derivatives():
    keys = {"layers": [2, 2, 1], "transfer": ["hardlim", "logsig"], "free": ["w2_1_1", "b2_1"]}
    weights = [1, 1, 1, 1, -0.5, -1.5, 1, -1, 0]
    problem = build("network", **keys, weights=weights, inputs=SQUARE, targets=XOR)
    x = np.array([0.3, -0.2])
    assert problem.has_gradient
    assert_allclose(problem.gradient(x), differences(lambda y: problem.values(y[None])[0], x))
    assert_allclose(problem.hessian(x), differences(problem.gradient, x), 1e-6)


def test_the_inspector_works_a_step_and_the_theory_claims_no_curvature():
    experiment = alone(layer([[1, 2], [-1, 2], [0, -1]], [1, 0, 0], bias=False), (1, -0.8))
    html = Inspector().answer(StepRequest(experiment, 0, 0, 1)).html
    text = " ".join(re.sub("<[^>]*>", " ", html).split())
    assert "n = W p = 2 1.2 −1 2 = 0.4 a = hardlim(n) = 1 e = t − a = −1" in text
    assert "W ← W + e pᵀ = 2 1.2 + ( −1 ) −1 2 = 3 −0.8" in text
    assert "g" not in text.split()
    theory = theory_of(solve(experiment, 0), 0).html
    assert "staircase" in theory and "λ" not in theory


@pytest.mark.parametrize(("targets", "solved"), [(AND, 16), (XOR, 0)])
def test_a_multistart_counts_the_solved_and_finds_no_minima(targets, solved):
    problem = f'kind = "network"\nlayers = [2, 1]\ntransfer = ["hardlim"]\ninputs = {SQUARE}'
    rest = '[[experiment.multistart]]\nmethod = "perceptron"\nstarts = 16'
    found = multistart_json(
        book(f"{problem}\ntargets = {targets}", rest=rest).of(MULTISTARTS, 0), 0
    )
    assert (found["solved"], found["unfinished"]) == (solved, 16 - solved)
    assert found["minima"] == found["plateaus"] == found["valleys"] == []
