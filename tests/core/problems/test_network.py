"""Networks' values and derivatives, against a NumPy forward pass and its numerical derivatives."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.oracles import (
    ReferenceNetwork,
    build,
    complex_step,
    differences,
    paper_network,
    random_network,
    weight_names,
)

# layers, transfers, patterns, error
SQUARED = [
    ([1, 1], ["purelin"], 1, "mean"),
    ([1, 2, 1], ["logsig", "logsig"], 7, "sum"),
    ([2, 3, 2], ["tansig", "purelin"], 8, "half-mean"),
    ([3, 2, 3], ["logsig", "tansig"], 9, "mean"),
    ([2, 3, 2, 2], ["relu", "tansig", "logsig"], 17, "sum"),
    ([2, 2, 2], ["purelin", "relu"], 16, "mean"),
    ([2, 2, 3], ["tansig", "softmax"], 127, "mean"),
    ([2, 3], ["softmax"], 128, "half-mean"),
    ([1, 2, 2, 2, 1], ["tansig", "purelin", "logsig", "purelin"], 129, "mean"),
    ([9, 2], ["logsig"], 300, "sum"),
    ([2, 3, 2], ["satlin", "satlins"], 21, "mean"),
    ([2, 3, 3, 1], ["satlins", "poslin", "tansig"], 19, "sum"),
    # Around the edges of tiles: four neurons, four groups of lanes, and a band of 24 rows.
    ([4, 4, 4], ["tansig", "purelin"], 32, "mean"),
    ([5, 7, 5, 1], ["tansig", "logsig", "purelin"], 33, "sum"),
    ([4, 29, 5], ["logsig", "softmax"], 1, "mean"),
    ([7, 5, 3, 6], ["relu", "tansig", "tansig"], 179, "half-mean"),
]
ENTROPY = [
    ([2, 3, 3], ["tansig", "softmax"], 5, "cross-entropy"),
    ([2, 2, 2], ["logsig", "softmax"], 130, "cross-entropy"),
    ([2, 2, 1], ["relu", "logsig"], 9, "cross-entropy"),
    ([1, 2, 3], ["tansig", "logsig"], 257, "cross-entropy"),
    ([5, 9, 5], ["tansig", "softmax"], 41, "cross-entropy"),
]


def cases(shapes):
    return pytest.mark.parametrize(
        "case",
        [
            pytest.param(
                (*shape, free, 10 * n + k), id="-".join(map(str, [*shape[1], shape[2], k]))
            )
            for n, shape in enumerate(shapes)
            for k, free in enumerate([None, 1, 4])
        ],
    )


def prepared(case):
    problem = random_network(*case)
    x = np.random.default_rng(case[-1]).normal(0.1, 0.6, problem.size)
    return problem, ReferenceNetwork(problem), x


@cases(SQUARED + ENTROPY)
def test_response_value_and_gradient(case):
    problem, reference, x = prepared(case)
    assert_allclose(
        problem.network.response(x, problem.patterns.inputs), reference.outputs(x), 1e-12, 1e-14
    )
    # One objective serves all three points, so anything that it keeps between calls shows.
    points = np.array([x, -x, x])
    assert_allclose(problem.values(points), [reference.value(p) for p in points], 1e-12)
    assert_allclose(problem.gradient(x), reference.gradient(x), 1e-10, 1e-13)
    assert_allclose(problem.gradient(x), differences(reference.value, x, 1e-5), 1e-6, 1e-7)


@cases(SQUARED + ENTROPY)
def test_hessian(case):
    problem, _, x = prepared(case)
    hessian = problem.hessian(x)
    assert_allclose(hessian, differences(problem.gradient, x, 1e-5), 1e-6, 1e-7)
    assert_array_equal(hessian, hessian.T)


@cases(SQUARED)
def test_jacobian_and_its_square(case):
    problem, reference, x = prepared(case)
    expected = complex_step(reference.residuals, x)
    assert_allclose(problem.residuals(x)[1], expected, 1e-10, 1e-13)
    objective, square = problem.objective(), np.full((problem.size, problem.size), np.nan)
    objective.gauss_newton(objective, x, square)
    assert_allclose(np.tril(square), np.tril(expected.T @ expected), 1e-10, 1e-13)
    squares = (reference.residuals(x) ** 2).sum()
    assert objective.residual_scale * squares == pytest.approx(reference.value(x))


@cases(SQUARED + ENTROPY)
def test_pattern_and_mini_batch_gradients(case):
    problem, reference, x = prepared(case)
    slopes = complex_step(reference.pattern_losses, x)
    objective, gradient = problem.objective(), np.empty(problem.size)
    for count in (1, 3, 9, 131):
        chosen = np.random.default_rng(count).integers(len(slopes), size=count)
        error = objective.sample(objective, x, chosen, count, gradient)
        assert_allclose(gradient, slopes[chosen].mean(axis=0), 1e-9, 1e-13)
        squares = ((reference.targets - reference.outputs(x))[chosen] ** 2).sum(axis=1)
        entropy = reference.pattern_losses(x)[chosen].mean()
        assert error == pytest.approx(np.sqrt(squares.mean()) if problem.least_squares else entropy)
        assert objective.evaluate(objective, x, gradient, 1) == pytest.approx(reference.value(x))


@pytest.mark.parametrize(
    "chosen",
    [
        lambda names: names[1:],
        lambda names: names[::-1],
        lambda names: [name for name in names if name.startswith("w2")],
        lambda names: [name for name in names if not name.startswith("w2")],
        lambda names: [name for name in names if name.startswith("b1")],
        lambda names: sorted(names, key=lambda name: -int(name[1])),
    ],
)
def test_wide_layers_that_are_partly_fixed_or_out_of_order(chosen):
    whole = random_network([5, 6, 9, 4], ["tansig", "logsig", "purelin"], 43)
    problem = whole.edited(free=chosen(list(whole.names)))
    reference, objective = ReferenceNetwork(problem), problem.objective()
    gradient = np.full(problem.size, np.nan)
    for x in np.random.default_rng(0).normal(size=(2, problem.size)):
        assert objective.evaluate(objective, x, gradient, 1) == pytest.approx(reference.value(x))
        assert_allclose(gradient, reference.gradient(x), 1e-10, 1e-13)


def test_wide_layers_without_bias_are_those_with_biases_of_zero():
    whole = random_network([5, 6, 9, 4], ["tansig", "logsig", "purelin"], 43)
    kept = np.array([not name.startswith(("b1", "b3")) for name in whole.names])
    x = whole.default_start(0) * kept
    problem = whole.edited(bias=[False, True, False], weights=x[kept].tolist())
    assert_allclose(problem.gradient(x[kept]), ReferenceNetwork(whole).gradient(x)[kept], 1e-10)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_bad_point_does_not_spoil_the_next(bad):
    values = paper_network().values(np.array([[3, 8], [bad, bad], [3, 8]]))
    assert np.isnan(values[1])
    assert values[0] == values[2]


@pytest.mark.parametrize(
    ("transfer", "weights", "target", "loss"),
    [("logsig", [900, 0], [0], 900), ("softmax", [900, -900, 0, 0], [0, 1], 1800)],
)
def test_cross_entropy_stays_exact_when_an_output_saturates(transfer, weights, target, loss):
    shape = {"layers": [1, len(target)], "transfer": [transfer], "error": "cross-entropy"}
    problem = build("network", **shape, inputs=[[1]], targets=[target])
    assert problem.values(np.array([weights])) == pytest.approx([loss])


def test_names_run_row_by_row_then_biases():
    problem = random_network([2, 2, 1], ["tansig", "purelin"], 3)
    assert " ".join(problem.names) == "w1_1_1 w1_1_2 w1_2_1 w1_2_2 b1_1 b1_2 w2_1_1 w2_1_2 b2_1"


@pytest.mark.parametrize(
    ("transfer", "free", "expected"),
    [
        (["tansig", "purelin"], ["w2_1_1", "b2_1"], True),
        (["purelin", "purelin"], ["w1_1_1", "b1_2"], True),
        (["purelin", "purelin"], ["w1_1_1", "w2_1_1"], False),
        (["tansig", "purelin"], ["w1_1_1"], False),
    ],
)
def test_a_network_is_a_quadratic_when_its_hessian_is_constant(transfer, free, expected):
    problem = random_network([1, 2, 1], transfer, 9).edited(free=free)
    x = np.ones(problem.size)
    assert problem.is_quadratic == np.allclose(problem.hessian(x), problem.hessian(-x)) == expected


@pytest.mark.parametrize(
    ("inputs", "hidden", "length"), [(1, 2, 1.4), (1, 5, 3.5), (2, 4, 1.4), (3, 10, 1.508104283022)]
)
def test_nguyen_widrow_start(inputs, hidden, length):
    layers = [inputs, hidden, 1]
    problem = build("network", layers=layers, inputs=np.ones((1, inputs)), targets=[0])
    start = problem.default_start(4)
    rows, biases, _ = np.split(start, [inputs * hidden, inputs * hidden + hidden])
    assert len(start) == len(weight_names(layers))
    assert_allclose(np.linalg.norm(rows.reshape(hidden, inputs), axis=1), length)
    assert np.abs(biases).max() <= length
    assert_array_equal(start, problem.default_start(4))
    assert not np.array_equal(start, problem.default_start(5))
