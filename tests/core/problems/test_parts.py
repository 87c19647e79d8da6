"""A problem is a model, its data and a loss, and where the data came from changes none of it."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from core.problems import PROBLEMS, read_problem
from core.settings.toml_section import Section

OFFERS = ("network", "formula", "data", "patterns", "signals", "table", "dataset", "loss",
          "least_squares", "validation", "coefficients")  # fmt: skip


def problem_of(kind, **keys):
    return read_problem(Section({"kind": kind} | keys))


def table_text(*columns):
    rows = (",".join(map(str, row)) for row in zip(*columns, strict=True))
    return "\n".join([",".join("abc"[: len(columns)]), *rows])


def classifier(**keys):
    a, b = np.random.default_rng(0).normal(size=(2, 40))
    return problem_of("network", table_text=table_text(a, b, np.where(a > b, "up", "down")), **keys)


SIGNALS = table_text(*np.random.default_rng(1).normal(size=(2, 30)))
TEACHER = {"layers": [1, 1], "inputs": [0, 1], "weights": [2, 3]}


@pytest.mark.parametrize(
    ("problem", "offers"),
    [
        (problem_of("quadratic", **PROBLEMS["quadratic"].example), "coefficients"),
        (problem_of("formula", formula="x y"), "formula"),
        (problem_of("filter"), "data signals loss least_squares"),
        (problem_of("filter", table_text=SIGNALS), "data signals table loss least_squares"),
        (problem_of("network", **TEACHER), "network data patterns loss least_squares"),
        (classifier(), "network data patterns table dataset loss least_squares validation"),
        (classifier(error="cross-entropy", split=[1, 0, 0]),
         "network data patterns table dataset loss"),
    ],
)  # fmt: skip
def test_what_each_offers_survives_the_trip_to_a_helper_process(problem, offers):
    points = problem.typical_points(2)
    values = problem.values(points)
    for one in (problem, pickle.loads(pickle.dumps(problem))):
        assert [name for name in OFFERS if getattr(one, name)] == offers.split()
        assert_array_equal(one.values(points), values)


@pytest.mark.parametrize("error", ["mean", "sum", "half-mean"])
def test_the_same_patterns_typed_generated_or_in_a_table_make_the_same_surface(error):
    random = np.random.default_rng(2)
    inputs, x = random.normal(size=12), random.normal(size=10)
    # Standardised, so that scaling the table's columns changes nothing.
    inputs = (inputs - inputs.mean()) / inputs.std()
    shape = {"layers": [1, 3, 1], "error": error}
    weights = random.normal(size=10)
    outputs = np.tanh(np.outer(inputs, weights[:3]) + weights[3:6]) @ weights[6:9] + weights[9]
    weights[9] -= outputs.mean()
    weights[6:] /= outputs.std()
    targets = (outputs - outputs.mean()) / outputs.std()

    typed = problem_of("network", inputs=inputs.tolist(), targets=targets.tolist(), **shape)
    generated = typed.edited(targets=None, weights=weights.tolist())
    text = table_text(inputs, targets)
    table = problem_of("network", table_text=text, split=[1, 0, 0], weight_decay=0, **shape)
    for other in (generated, table):
        assert_allclose(other.values(x[None]), typed.values(x[None]), 1e-11)
        assert_allclose(other.hessian(x), typed.hessian(x), 1e-9, 1e-11)
        assert_allclose(other.residuals(x)[0], typed.residuals(x)[0], 1e-9, 1e-11)


def test_least_squares_changes_only_the_loss():
    problem, stated = classifier(), classifier(error="mean")
    level, twin = problem.scales.level, problem.least_squares
    assert (twin.network, twin.dataset) == (problem.network, problem.dataset)
    assert (twin.loss, twin.settings) == (stated.loss, stated.settings)
    assert twin.scales.level == stated.scales.level != level
    assert problem.loss.name == "cross-entropy"


def test_a_quadratics_coefficients_are_named_and_edited_one_by_one():
    numbers = problem_of("quadratic", A=[[2, 1], [1, 2]], d=[5, 6]).coefficients
    assert " ".join(map(numbers.symbol, range(9))) == "A₁₁ A₁₂ A₂₁ A₂₂ d₁ d₂ λ₁ λ₂ ∠°"
    assert numbers.values == [2, 1, 1, 2, 5, 6, 3, 1, 45]
    assert numbers.edited(2, -1).a.tolist() == [[2, -1], [-1, 2]]
    assert numbers.edited(5, 0).d.tolist() == [5, 0]
    assert_allclose(numbers.edited(6, 7).eigenvalues, [1, 7])
