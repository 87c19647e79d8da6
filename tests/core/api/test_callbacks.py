import itertools
import signal
import sys
import threading

import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der, rosen_hess

import ladera

ROSENBROCK = ladera.formula("100(y - x^2)^2 + (1 - x)^2")
START = [-1.2, 1]
BOX = {"low": [-5, -5], "high": [5, 5], "starts": 25}


def himmelblau(x):
    return (x[0] ** 2 + x[1] - 11) ** 2 + (x[0] + x[1] ** 2 - 7) ** 2


@pytest.mark.parametrize("method", ["bfgs", "newton", "conjugate-gradient", "annealing"])
@pytest.mark.parametrize("given", [(), (rosen_der,), (rosen_der, rosen_hess)], ids=len)
def test_a_function_is_minimised_whichever_derivatives_are_given(method, given):
    run = ladera.minimize(ladera.function(rosen, *given), START, method)
    assert run.end == "minimum"
    assert run.point == pytest.approx([1, 1], abs=1e-5)


@pytest.mark.parametrize("start", [[0.8, 1.7], [-1.19, 1.75], [-0.7, 2]])
def test_the_error_of_differences_is_not_called_a_slope(start):
    run = ladera.minimize(ladera.function(lambda x: (x[1] - x[0] ** 2) ** 2), start)
    assert run.message in ("Gradient nearly zero", "Flat valley: gradient nearly zero")


def test_a_function_follows_its_formulas_path():
    ours, theirs = (
        ladera.minimize(surface, START, "momentum", rate=1e-3, max_iterations=50)
        for surface in (ladera.function(rosen, rosen_der), ROSENBROCK)
    )
    assert ours.path == pytest.approx(theirs.path)
    assert (ours.evaluations, ours.gradients) == (theirs.evaluations, theirs.gradients)


@pytest.mark.parametrize("given", [(), (rosen_der,)], ids=len)
def test_differences_match_the_derivatives(given):
    surface = ladera.function(rosen, *given)
    for x in np.random.default_rng(0).normal(size=(10, 4)) * [1, 3, 0.1, 0]:
        assert surface.gradient(x) == pytest.approx(rosen_der(x), abs=1e-4)
        assert surface.hessian(x) == pytest.approx(rosen_hess(x), abs=1e-2)


def test_differences_follow_the_box_and_stop_at_the_domains_edge():
    tiny = ladera.function(lambda x: np.exp(1e7 * x), low=[-1e-7], high=[1e-7])
    assert tiny.gradient([0]) == pytest.approx([1e7])
    edge = ladera.function(lambda x: np.sqrt(x[0]) ** 2 + 3 * np.sqrt(-x[1]) ** 2)
    assert edge.gradient([0, 0]) == pytest.approx([1, -3])


def test_users_code_may_keep_change_and_reuse_its_arrays():
    kept, buffer = [], np.empty(2)

    def f(x):
        kept.append((x, x - 3))
        x -= 3
        return x @ x

    def gradient(x):
        return np.multiply(2, np.subtract(x, 3, out=x), out=buffer)

    run = ladera.minimize(ladera.function(f, gradient), [0, 1], "newton")
    assert (run.point.tolist(), run.end) == (pytest.approx([3, 3]), "minimum")
    assert all(np.array_equal(*pair) for pair in kept)


def test_a_multistart_calls_a_function_from_one_thread_at_a_time():
    busy = threading.Lock()

    def f(x):
        assert busy.acquire(blocking=False)
        threading.Event().wait(1e-6)
        busy.release()
        return himmelblau(x)

    found = ladera.multistart(ladera.function(f), **BOX)
    assert [one.value for one in found.minima] == pytest.approx([0] * 4, abs=1e-12)


def momentum(x, g, memory, rate=0.1, gamma=0.9):
    memory["change"] = gamma * memory.get("change", 0) - (1 - gamma) * rate * g
    return x + memory["change"]


def test_a_rule_gives_what_the_built_in_method_does():
    keys = {"rate": 2e-3, "gamma": 0.9, "max_iterations": 300}
    ours, theirs = (ladera.minimize(ROSENBROCK, START, m, **keys) for m in (momentum, "momentum"))
    assert ours.path == pytest.approx(theirs.path)
    assert (ours.message, ours.evaluations) == (theirs.message, theirs.evaluations)
    assert (ours.settings["rate"], ours.settings["gamma"]) == (2e-3, 0.9)


def test_a_rules_memory_is_empty_at_each_start():
    wells, keys = (
        ladera.function(himmelblau),
        {"rate": 0.01, "gamma": 0.9, "max_iterations": 500, **BOX},
    )
    ours, theirs = (
        sorted(
            (one.count, one.median_iterations) for one in ladera.multistart(wells, m, **keys).minima
        )
        for m in (momentum, "momentum")
    )
    assert len(ours) == 4
    assert ours == theirs


def test_a_rule_gets_what_it_asks_for_and_is_counted():
    seen = []

    def rule(x, g, k, H, F, value, grad):
        seen.append(k)
        assert (F, value(x + 1)) == pytest.approx((rosen(x), rosen(x + 1)))
        assert grad(x - 1) == pytest.approx(rosen_der(x - 1))
        return x - np.linalg.solve(H, g)

    run = ladera.minimize(ROSENBROCK, START, rule, max_iterations=3)
    assert run.path == pytest.approx(ladera.minimize(ROSENBROCK, START, "newton").path[:4])
    assert seen == [1, 2, 3]
    assert (run.evaluations, run.gradients, run.hessians) == (1 + 3 * 3, 1 + 3 * 2, 3)


@pytest.mark.parametrize(
    "rule", [lambda x: x, lambda g, x: x, lambda x, F: x, lambda x, g, rate: x, max]
)
def test_a_rule_with_the_wrong_arguments_is_refused(rule):
    with pytest.raises(ValueError, match="a rule takes x and g"):
        ladera.minimize(ROSENBROCK, START, rule)


@pytest.mark.parametrize("bad", [None, "1", 1j, [1, 2, 3], np.ones((2, 1)), [[1], 2], []], ids=repr)
def test_a_wrong_return_is_named(bad):
    for name, surface, method in [
        ("f", ladera.function(lambda x: bad), "bfgs"),
        ("gradient", ladera.function(rosen, lambda x: bad), "bfgs"),
        ("hessian", ladera.function(rosen, rosen_der, lambda x: bad), "newton"),
        ("lambda", ROSENBROCK, lambda x, g: bad),
    ]:
        with pytest.raises(ValueError, match=f"^{name} returned"):
            ladera.minimize(surface, START, method)


def failing(function, error, at):
    calls = itertools.count(1)

    def wrapper(*arguments):
        count = next(calls)
        assert count <= at, "called again after it had raised"
        if count == at:
            raise error
        return function(*arguments)

    return wrapper


@pytest.mark.parametrize("kind", [KeyError, StopIteration, KeyboardInterrupt, SystemExit])
@pytest.mark.parametrize("at", [1, 2, 130, 150, 170, 700])
def test_an_exception_comes_back_from_any_stage(kind, at):
    error = kind("mine")

    def function():
        return ladera.function(failing(rosen, error, at), rosen_der)

    def rule():
        return failing(lambda x, g: x - 1e-5 * g, error, at)

    for call in [
        lambda: ladera.minimize(function(), START, "adam"),
        lambda: ladera.minimize(function(), START).plot(),
        lambda: ladera.minimize(function(), START, lambda x, g, grad: x - 1e-5 * grad(x + 1)),
        lambda: ladera.multistart(function(), **BOX),
        lambda: ladera.minimize(ROSENBROCK, START, rule()),
        lambda: ladera.multistart(ROSENBROCK, rule(), **BOX),
    ]:
        with pytest.raises(kind) as raised:
            call()
        assert raised.value is error
    assert ladera.minimize(ladera.function(rosen), START).end == "minimum"


@pytest.mark.skipif(sys.platform == "win32", reason="it needs an interval timer")
@pytest.mark.parametrize(
    ("call", "keys"), [(ladera.minimize, {}), (ladera.multistart, {"starts": 1})]
)
def test_a_real_interrupt_is_never_lost(call, keys):
    """Most of them arrive in compiled code, and wait there for the next callback."""
    inputs = np.linspace(-1, 1, 300)
    surface = ladera.network([1, 4, 1], inputs, np.sin(inputs))

    def rule(x, g, k):
        if k == 1:
            signal.setitimer(signal.ITIMER_REAL, 0.003)
        return x

    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        for _ in range(20):
            with pytest.raises(KeyboardInterrupt):
                call(surface, method=rule, max_iterations=10**6, **keys)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def test_a_function_may_itself_minimise():
    def outer(x):
        inner = ladera.function(lambda y: (y[0] - x[0]) ** 2 + (x[0] - 2) ** 2)
        return ladera.minimize(inner, [0], "newton").value

    assert ladera.function(outer).gradient([5]) == pytest.approx([6])


@pytest.mark.parametrize("rule", [lambda x, g, k=0.1: x - k * g, lambda x, g, seed=3: x - g / seed])
def test_a_setting_that_would_never_reach_its_rule_is_refused(rule):
    with pytest.raises(ValueError, match="has another meaning"):
        ladera.minimize(ROSENBROCK, START, rule)


@pytest.mark.parametrize(
    ("key", "ours"), [("tol", "gradient_tol"), ("lr", "rate"), ("x0", "start")]
)
def test_another_librarys_keyword_leads_to_ours(key, ours):
    with pytest.raises(ValueError, match=f'nearest valid one is "{ours}"'):
        ladera.minimize(ROSENBROCK, method="adam", **{key: 1})


def test_one_number_may_bound_every_variable():
    run = ladera.minimize(ladera.function(himmelblau, low=-5, high=5), [3, 3])
    assert run.point == pytest.approx([3, 2])


def test_true_and_false_are_targets():
    inputs, targets = np.eye(2), np.array([True, False])
    assert ladera.network([2, 1], inputs, targets).value([0, 0, 0]) == 0.5


def test_a_function_is_called_little_beyond_what_its_run_needs():
    points = []
    surface = ladera.function(lambda x: points.append(x) or np.sum(np.cosh(x)), np.sinh)
    run = ladera.minimize(surface, [1.0, -2.0])
    assert run.end == "minimum" and len(points) < run.evaluations + 50


@pytest.mark.parametrize(("restart", "is_by_overlap"), [(None, True), (1200, False)])
def test_conjugate_gradient_on_very_many_variables_restarts_by_powells_test(restart, is_by_overlap):
    def gradient(x):
        return 4 * x**3 + x

    run = ladera.minimize(
        ladera.function(lambda x: np.sum(x**4 + x**2 / 2), gradient),
        np.random.default_rng(0).normal(size=1200) * 3, "conjugate-gradient",
        max_iterations=12, gradient_tol=0, **{"restart": restart} if restart else {},
    )  # fmt: skip
    g = gradient(run.path[:-1])
    overlaps = np.abs((g[1:] * g[:-1]).sum(axis=1)) > 0.2 * (g[1:] ** 2).sum(axis=1)
    assert overlaps.any() and not overlaps.all()
    assert (run.log["beta"][2:] == 0).tolist() == (overlaps & is_by_overlap).tolist()
