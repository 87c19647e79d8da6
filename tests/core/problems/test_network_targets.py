"""Networks without bias, and targets made from a formula."""

import numpy as np
import pytest

import ladera
from core.base.errors import InputError
from core.lab import labfile
from core.problems import FormulaError, read_problem
from core.settings.toml_section import Context, Section


def network(seed=0, **keys):
    return read_problem(Section({"kind": "network"} | keys, context=Context(seed=seed)))


def test_an_adaline_without_bias_has_the_surface_worked_out_by_hand():
    problem = network(layers=[2, 1], bias=False, inputs=[[1, 1], [1, -1]], targets=[1, -1])
    assert problem.all_names == problem.names == ("w1_1_1", "w1_1_2")
    w = np.random.default_rng(0).normal(size=(5, 2))
    assert problem.values(w) == pytest.approx(1 - 2 * w[:, 1] + (w**2).sum(1))
    assert problem.optimum == pytest.approx([0, 1])


def test_weights_leave_out_the_biases_that_are_not_there():
    problem = network(
        layers=[1, 2, 1], bias=[False, True], weights=[1, 2, 3, 4, 5], free=["b2_1", "w1_2_1"],
        points=5,
    )  # fmt: skip
    p = np.linspace(-2, 2, 5)
    assert problem.patterns.targets[:, 0] == pytest.approx(3 * np.tanh(p) + 4 * np.tanh(2 * p) + 5)
    assert (problem.names, problem.default_start(0).tolist()) == (("b2_1", "w1_2_1"), [5, 2])
    assert problem.gradient(np.array([6.0, 2.0]))[0] == pytest.approx(2)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("1 + sin(pi p / 4)", lambda p: 1 + np.sin(np.pi * p / 4)), ("3", lambda p: 3 + 0 * p),
     ("sin(2πp)", lambda p: np.sin(2 * np.pi * p)), ("g(p) = 0,5 p²", lambda p: p * p / 2),
     ("exp(-|P|)", lambda p: np.exp(-abs(p))), ("x^3", lambda p: p**3), ("p1", lambda p: p),
     ("p(p - 1)", lambda p: p * (p - 1)), ("t = p^2", lambda p: p * p)],
)  # fmt: skip
def test_a_formula_is_sampled_evenly(text, expected):
    patterns = network(layers=[1, 2, 1], target=text, range=[-1, 3], points=6).patterns
    p = np.linspace(-1, 3, 6)
    assert (
        pytest.approx(np.array([p, expected(p)]))
        == np.hstack([patterns.inputs, patterns.targets]).T
    )


@pytest.mark.parametrize(
    ("text", "values"),
    [("p1 + 10 p2", [0, 10, 1, 11]), ("p2", [0, 1, 0, 1]), ("y", [0, 1, 0, 1]),
     ("p1p2", [0, 0, 0, 1]), ("p(2) - p(1)", [0, 1, -1, 0]), ("p", [0, 0, 1, 1])],
)  # fmt: skip
def test_two_inputs_make_a_grid(text, values):
    patterns = network(layers=[2, 1], target=text, range=[0, 1], points=2).patterns
    assert patterns.inputs.tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert patterns.targets[:, 0].tolist() == values


@pytest.mark.parametrize(
    ("text", "inputs", "part"),
    [("1 + p2", 1, "p2"), ("a p", 2, "a"), ("sin(p", 1, "("), ("p + y", 1, None), ("1/p", 1, "1/p"),
     ("p1 + q", 2, "q"), ("p + p2", 2, None), ("p0 + p1", 1, None), (" ", 1, None)],
)  # fmt: skip
def test_a_mistake_is_pointed_at(text, inputs, part):
    with pytest.raises(FormulaError) as caught:
        network(layers=[inputs, 1], target=text)
    first, length = caught.value.position, caught.value.length
    assert first + length <= len(text)
    assert part in (None, text[first : first + length])


@pytest.mark.parametrize(
    ("keys", "said"),
    [({"targets": [1], "inputs": [1]}, "only one of"), ({"inputs": [1], "points": 3}, "only one"),
     ({"range": [1, 1]}, "low end"), ({"layers": [4, 1]}, "more than 10"), ({"bias": [1]}, "true"),
     ({"layers": [1, 2]}, "one output"), ({"target": "log(p)"}, "p = -2"),
     ({"noise": -1}, "from 0"),
     ({"transfer": ["logsig"], "error": "cross-entropy"}, "probabilities")],
)  # fmt: skip
def test_what_cannot_be_made_is_refused(keys, said):
    with pytest.raises(InputError, match=said):
        network(**{"layers": [1, 1], "target": "p"} | keys)


def test_noise_has_its_size_and_follows_the_seed():
    problem = network(layers=[1, 1], target="p", points=4000, noise=0.3)
    noise = problem.patterns.targets - problem.patterns.inputs
    assert (noise.mean(), noise.std()) == pytest.approx((0, 0.3), abs=0.015)
    assert (problem.edited().patterns.targets == problem.patterns.targets).all()
    assert (problem.reseeded(1).patterns.targets != problem.patterns.targets).all()
    assert (problem.patterns.truth(problem.patterns.inputs) == problem.patterns.inputs).all()


def test_a_saved_lab_states_the_grid_and_the_library_agrees():
    lab = labfile.loads(
        'format = 1\nseed = 5\n[[experiment]]\n[experiment.problem]\nkind = "network"\n'
        'layers = [1, 1]\ntarget = "2p"\nnoise = 0.5'
    )
    text = labfile.dumps(lab)
    assert "points = 21" in text
    patterns = labfile.loads(text).experiments[0].problem.patterns
    run = ladera.minimize(ladera.network([1, 1], target="2p", noise=0.5), method="newton", seed=5)
    assert run.point == pytest.approx(np.polyfit(patterns.inputs[:, 0], patterns.targets[:, 0], 1))


def test_a_perceptron_whose_error_is_off_the_scale_has_words_for_it():
    surface = ladera.network([1, 1], [1], [1e99], transfer=["hardlim"])
    assert ladera.minimize(surface, method="differential-evolution").message.startswith("Diverged")
