"""A start ends in the same place alone, in a stack, in a sweep and on any number of threads."""

import pickle

import numpy as np
import pytest

import ladera
from core.compiled.backend import store
from core.compiled.stacking import tracing
from core.engine import batch as batches
from core.engine.batch import Batch
from core.engine.run import Run
from core.methods import METHODS
from core.methods.rule.method import typed_method
from core.problems.formula.functions import FUNCTIONS
from core.settings.parameters import Number
from tests.oracles import build, formula, paper_network, quadratic

pytestmark = pytest.mark.skipif(store.DEBUGGING, reason="plain Python takes one run at a time")

XOR = {"inputs": [[0, 0], [0, 1], [1, 0], [1, 1]], "targets": [0, 1, 1, 0]}
RULES = {
    "adam": """m = b1*m + (1 - b1)*g
        v = b2*v + (1 - b2)*g^2
        x = x - alpha*(m/(1 - b1^k))/(sqrt(v/(1 - b2^k)) + 1e-8)""",
    "remembered numbers": """t = (1 + sqrt(1 + 4t^2))/2
        m = (t - 1)/t*m - alpha*clip(g, -1, 1)
        x = x + m""",
    "branches": """a = if(mod(k, 7) == 0, alpha*cos(k), alpha*exp(-k/50))
        d = if(g*before < 0, d/2, if(abs(g) > 1, sign(g), tanh(g)))
        before = g
        x = x - a*d""",
    "a constant worked out once": "x = x - alpha^2*g/sqrt(k)",
    "looking ahead": "v = 0.9v - alpha*grad(x + 0.9v)\nx = x + v",
    "at both ends": "x = x - alpha*(g + grad(x - alpha*g))/2",
    "whole vectors": """s = s + sum(g^2) + mean(g)^2
        x = x - alpha*abs(F)*g/(dot(g, g) + norm(x) + max(abs(g)) + s)""",
    "no number": "x = x - alpha*g/floor(abs(x))",
}
WAYS = {
    **{
        key: (method, {})
        for key, method in METHODS.items()
        if method.stacks(method.defaults()) and not method.needs
    },
    "decreasing": (METHODS["steepest-descent"], {"step": "decreasing"}),
    **{name: (typed_method(text), {}) for name, text in RULES.items()},
}


def random_formula(random, functions, size):
    def part():
        a, b = random.integers(1, size + 1, 2)
        return f"({random.uniform(-1, 1):.2f} x{a} + {random.uniform(-1, 1):.2f} x{b}^{b})"

    terms = [
        f"{name}({', '.join(part() for _ in range(FUNCTIONS[name].fewest))})" for name in functions
    ]
    bowl = [f"(x{i + 1} - {random.uniform(-1, 1):.2f})^2" for i in range(size)]
    return formula(" + ".join(terms + bowl))


def random_quadratic(random, size):
    root = random.normal(size=(size, size))
    return quadratic(
        (root @ root.T / size - 0.05 * np.eye(size)).tolist(), random.normal(size=size).tolist()
    )


def check(random, problem, method, keys, count=90):
    """Returns the stops that it met."""
    settings = method.defaults() | keys | {"max_iterations": int(random.integers(60, 300))}
    starts = random.normal(size=(count, problem.size)) * random.choice([0.3, 2, 30], (count, 1))
    starts[:4] = np.array([0, 1e-160, 1e7, 1e200])[:, None]
    low = np.sort(problem.values(starts))[count // 10]
    settings["goal"] = random.choice([None, low])
    settings["gradient_tol"] = random.choice([None, 1e-2, 0])
    filled = method.filled(problem, settings)
    numbers = [
        one.key for one in method.parameters if isinstance(one, Number) and one.applies(filled)
    ]
    sweep = {key: filled[key] * random.uniform(0, 1, count) ** 0.5 for key in numbers}
    stops = set()
    for threads, swept in ((1, {}), (3, sweep)):
        batch = Batch(
            problem, method, settings, 0, starts, random.permutation(count), swept, threads
        )
        assert batch.make_stacks()
        batch.start()
        batch.finish()
        got = batch.results
        columns = (got.stops, got.iterations, got.evaluations, got.gradients, got.hessians,
                   got.values, got.first_values, got.last_values, got.ends)  # fmt: skip
        for i, row in enumerate(np.column_stack(columns)):
            own = settings | {key: values[i] for key, values in swept.items()}
            run = Run(problem, method, own, starts[i]).finish()
            alone = run.state
            expected = (alone.stop, alone.iteration, *run.counts,
                        alone.value, alone.first_value, alone.last_value, *alone.x)  # fmt: skip
            assert row.tolist() == list(expected) or np.array_equal(row, expected, equal_nan=True)
        stops |= set(got.stops)
    return stops


@pytest.mark.parametrize("way", WAYS)
def test_every_method_ends_where_it_would_alone(way):
    random = np.random.default_rng(list(way.encode()))
    usual = ["exp", "sin", "cos", "tanh", "abs", "max", "hypot", "log", "pow"]
    problems = (
        random_formula(random, random.choice(usual, 2), int(random.integers(1, 4))),
        random_quadratic(random, int(random.choice([2, 5, 9]))),
    )
    assert len(set().union(*(check(random, one, *WAYS[way]) for one in problems))) > 1


@pytest.mark.parametrize("name", {one: name for name, one in reversed(FUNCTIONS.items())}.values())
def test_every_function_gives_the_bits_that_it_gives_alone(name):
    random = np.random.default_rng(list(name.encode()))
    problem = random_formula(random, [name], 2)
    assert len(check(random, problem, METHODS["momentum"], {"rate": 0.001}, count=40)) > 1


@pytest.mark.parametrize(
    ("key", "keys", "problem"),
    [
        ("backprop", {"rate": 5.0}, paper_network()),
        ("nesterov", {"rate": 0.1}, build("network", layers=[2, 2, 1], **XOR)),
        ("variable-rate", {}, build("network", layers=[2, 2, 1], **XOR)),
        ("adam", {}, build("network", layers=[2, 2, 1], transfer=["tansig", "logsig"], **XOR)),
        ("rprop", {}, build("network", layers=[2, 3, 1], transfer=["relu", "purelin"], **XOR)),
        (
            "momentum",
            {},
            build("network", layers=[2, 1], transfer=["logsig"], error="cross-entropy", **XOR),
        ),
    ],
)
def test_a_network_ends_where_it_would_alone(key, keys, problem):
    random = np.random.default_rng(1)
    assert len(set().union(*(check(random, problem, METHODS[key], keys, 40) for _ in range(3)))) > 1


@pytest.mark.parametrize("text", ["x^2 + y^4", "log(x) + y^2", "x", "1/0.5^x"])
def test_a_formula_may_be_level_or_undefined_at_the_origin(text):
    assert check(np.random.default_rng(0), formula(text), METHODS["nesterov"], {})


@pytest.mark.parametrize(
    "text", ["3", " + ".join(f"sin({k} x + y)^1.5" for k in range(60))], ids=["level", "long"]
)
def test_what_cannot_be_stacked_goes_a_run_at_a_time(text, monkeypatch):
    monkeypatch.setattr(tracing, "MOST_SYMBOLS", 1000)
    problem, method = formula(text), METHODS["momentum"]
    batch = Batch(problem, method, method.defaults(), 0, np.zeros((16, 2)))
    assert not batch.make_stacks()
    problem.speed_up()
    batch.start()
    batch.finish()
    assert batch.finished.all()


def test_a_rule_that_tries_several_points_goes_a_run_at_a_time():
    method = typed_method("x = x - alpha*(grad(x + 0.1) + grad(x - 0.1))")
    batch = Batch(formula("x^2 + y^4"), method, method.defaults(), 0, np.zeros((16, 2)))
    assert not batch.make_stacks()


def test_a_large_batch_is_stacked_and_a_small_one_is_not(monkeypatch):
    made, new_stack = [], batches.new_stack
    monkeypatch.setattr(batches, "new_stack", lambda *given: made.append(1) or new_stack(*given))
    surface = ladera.formula("(x^2 + y - 11)^2 + (x + y^2 - 7)^2")
    for count, is_stacked in ((16, False), (4096, True)):
        found = ladera.multistart(surface, method="momentum", rate=0.005, starts=count)
        assert len(found.minima) == 4
        assert bool(made) == is_stacked


def test_a_stack_stops_when_it_is_halted():
    method, problem = METHODS["momentum"], formula("x + sin(y)")
    settings = method.defaults() | {"max_iterations": 10**12}
    batch = Batch(problem, method, settings, 0, np.ones((200, 2)), threads=2)
    assert batch.make_stacks()
    batch.start()
    batch.wait(0.01)
    batch.halt()
    batch.finish()
    assert not batch.finished.any()


@pytest.mark.parametrize("name", {one: name for name, one in reversed(FUNCTIONS.items())}.values())
def test_a_formula_gives_the_same_bits_once_it_is_sped_up(name):
    random = np.random.default_rng(list(name.encode()))
    problem = random_formula(random, [name, "exp"], 3)
    points = random.normal(size=(40, 3)) * random.choice([0, 1e-170, 0.3, 2, 1e3, 1e7], (40, 1))

    def numbers():
        derivatives = [np.append(problem.gradient(x), problem.hessian(x)) for x in points]
        return np.column_stack([problem.values(points), derivatives])

    before = numbers()
    problem.speed_up()
    assert problem.objective().translation.is_ready
    np.testing.assert_array_equal(numbers(), before)


@pytest.mark.parametrize("key", ["bfgs", "momentum"])
def test_only_a_large_map_speeds_its_formula_up_and_it_can_still_be_sent_away(key):
    surface = ladera.formula("(x^2 + y - 11)^2 + (x + y^2 - 7)^2")
    for count, is_sped_up in ((16, False), (128**2, True)):
        assert len(ladera.multistart(surface, method=key, starts=count).minima) == 4
        assert surface._problem.objective().translation.is_ready == is_sped_up
    assert pickle.loads(pickle.dumps(surface)).value([3, 2]) == 0
