import json
import pickle

import numpy as np
import pytest
from scipy import optimize

import ladera
from core.cli.main import main

ROSENBROCK = "100(y - x^2)^2 + (1 - x)^2"
INPUTS = np.linspace(-1, 1, 9)[:, None]


def command(tmp_path, capsys, section, keys):
    lab = tmp_path / "lab.ladera"
    lines = "\n".join(f"{key} = {json.dumps(value)}" for key, value in keys.items())
    lab.write_text(
        f'format = 1\nseed = 3\n[[experiment]]\n[experiment.problem]\nkind = "formula"\n'
        f'formula = "{ROSENBROCK}"\n[[experiment.{section}]]\n{lines}\n'
    )
    main(["run", str(lab), "--json"])
    return capsys.readouterr()


@pytest.fixture(autouse=True)
def english_commands(monkeypatch):
    monkeypatch.setenv("LANGUAGE", "en")


@pytest.mark.parametrize(
    ("section", "call", "keys"),
    [
        ("run", ladera.minimize, {"method": "adam", "start": [-1, 2]}),
        ("run", ladera.minimize, {"method": "annealing"}),
        ("multistart", ladera.multistart, {"method": "bfgs", "sampling": "random", "starts": 9}),
    ],
)
def test_attributes_are_the_command_lines_json(tmp_path, capsys, section, call, keys):
    printed = json.loads(command(tmp_path, capsys, section, keys).out)
    (expected,) = printed["experiments"][0][f"{section}s"]
    result = call(ladera.formula(ROSENBROCK), seed=3, **keys)
    del expected["seconds"]
    ours = {key: getattr(result, key) for key in expected}
    assert json.loads(json.dumps(ours, default=np.ndarray.tolist)) == expected


@pytest.mark.parametrize(
    "keys",
    [{"start": [1]}, {"start": [1, 2, 3]}, {"rat": 1}, {"method": "bgfs"}, {"method": "lms"},
     {"max_iterations": 1.5}, {"gradient_tol": -1}, {"start": ["1", "2"]}],
)  # fmt: skip
def test_errors_are_the_command_lines(tmp_path, capsys, keys):
    keys = {"method": "bfgs"} | keys
    with pytest.raises(ValueError, match=r".") as raised:
        ladera.minimize(ladera.formula(ROSENBROCK), **keys)
    assert command(tmp_path, capsys, "run", keys).err.endswith(f"run[1]: {raised.value}\n")


@pytest.mark.parametrize(
    "surface", [ladera.quadratic(np.eye(2)), ladera.function(sum, variables=2)]
)
@pytest.mark.parametrize(
    "point",
    [[], np.ones(1), np.ones(3), np.ones((2, 1)), np.ones((2, 2)), [np.nan, 1], [1, np.inf], 1.0,
     np.array([1j, 1]), np.array([True, False]), "12", [None, 1], {1: 2, (3,): 4}, [[1], 2],
     np.ma.array([1.0, 2.0], mask=[0, 1]), [10**400, 1], iter([1, 2])],
    ids=lambda point: type(point).__name__,
)  # fmt: skip
def test_a_bad_point_is_refused_wherever_it_is_given(surface, point):
    for key, call in [
        ("start", lambda: ladera.minimize(surface, point)),
        ("low", lambda: ladera.multistart(surface, low=point, high=[9, 9])),
        ("points", lambda: ladera.multistart(surface, points=[point])),
        *(
            ("x", lambda at=at: at(point))
            for at in (surface.value, surface.gradient, surface.hessian)
        ),
    ]:
        with pytest.raises(ValueError, match=f"^{key}"):
            call()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ladera.quadratic(np.ones((2, 3))), r"A\[1\]"),
        (lambda: ladera.quadratic(np.eye(2), np.ones(3)), "d = "),
        (lambda: ladera.quadratic(np.eye(2), kind="filter"), "kind"),
        (lambda: ladera.formula("x +"), "."),
        (lambda: ladera.formula(3), "formula = 3"),
        (lambda: ladera.network([1, 2, 1], INPUTS, INPUTS[1:]), "9 rows, not 8"),
        (lambda: ladera.network([2, 2, 1], INPUTS, INPUTS), "2 numbers"),
        (lambda: ladera.network([1, 2, 1], INPUTS, INPUTS * np.nan), "NaN"),
        (lambda: ladera.function("x^2"), "expected a function"),
        (lambda: ladera.function(sum, gradiant=sum), '"gradient"'),
        (lambda: ladera.function(sum, low=[1], high=[0]), "high"),
        (lambda: ladera.minimize(ladera.function(sum)), "start"),
        (lambda: ladera.minimize(sum, [1]), "ladera.function"),
        (lambda: ladera.minimize(ladera.filter(), seed=-1), "seed"),
        (lambda: ladera.minimize(ladera.filter(), enabled=False), "enabled"),
        (lambda: ladera.minimize(ladera.filter()).plot("curve"), '"curves"'),
    ],
)
def test_other_bad_input_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()


@pytest.mark.parametrize("dtype", [np.int8, np.float32, np.longdouble, object])
def test_any_real_array_will_do(dtype):
    a, d = np.array([[4, 1], [1, 3]]), np.array([1, 0, -2])[::2]
    start = np.array([5, 5], dtype)
    surface = ladera.quadratic(np.asfortranarray(a, dtype), d.astype(dtype))
    run = ladera.minimize(surface, start, "newton", max_iterations=np.int64(5))
    assert run.point == pytest.approx(np.linalg.solve(a, -d))
    assert start.tolist() == run.path[0].tolist() == [5, 5]
    assert run.log["value"][0] == surface.value(start) == 107.5


def test_a_networks_gradient_is_that_of_its_value():
    surface = ladera.network(np.array([1, 3, 1]), INPUTS, np.sin(INPUTS[:, 0]))
    x = np.random.default_rng(0).normal(size=len(surface.names))
    assert surface.gradient(x) == pytest.approx(optimize.approx_fprime(x, surface.value), abs=1e-5)


def test_a_result_can_be_sent_to_another_process():
    run = ladera.minimize(ladera.formula(ROSENBROCK))
    copy = pickle.loads(pickle.dumps(run))
    assert (copy.message, copy.settings) == (run.message, run.settings)
    assert np.array_equal(copy.log["value"], run.log["value"])


@pytest.mark.parametrize(
    ("layers", "name"), [([2, 1], "perceptron"), ([2, 2, 1], "differential-evolution")]
)
def test_a_hard_limit_gets_a_method_that_needs_no_gradient(layers, name):
    inputs, transfer = [[0, 0], [0, 1], [1, 0], [1, 1]], ["hardlim"] * len(layers[1:])
    gate = ladera.network(layers, inputs, [0, 0, 0, 1], transfer=transfer)
    run = ladera.minimize(gate)
    assert (run.name, run.value) == (name, 0)
    assert ladera.multistart(gate, starts=4).name == name
