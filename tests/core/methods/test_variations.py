"""The methods beyond the paper's six, against their sources' rules in NumPy, and SciPy."""

from itertools import count, islice

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize

from core.methods import METHODS
from core.problems import PRESETS
from tests.oracles import (
    ReferenceNetwork,
    begin,
    build,
    finish,
    formula,
    paper_network,
    quadratic,
    random_network,
    take_steps,
)

NETWORK = random_network([2, 3, 1], ["tansig", "purelin"], 20)
REFERENCE, ROSENBROCK = ReferenceNetwork(NETWORK), formula(PRESETS["rosenbrock"].formula)
SCG = "scaled-conjugate-gradient"


def momentum(f, gradient, x, rate, gamma):
    change = 0
    while True:
        change = gamma * change - (1 - gamma) * rate * gradient(x)
        yield (x := x + change)


def variable_rate(f, gradient, x, rate, gamma, eta, rho, zeta):
    change, kept = 0, gamma
    while True:
        change = kept * change - (1 - kept) * rate * gradient(x)
        if f(x + change) > (1 + zeta) * f(x):
            rate, kept = rate * rho, 0
        else:
            x, rate, kept = x + change, rate * (eta if f(x + change) < f(x) else 1), gamma
        yield x


def adagrad(f, gradient, x, rate, epsilon):
    history = []
    while True:
        history.append(gradient(x))
        yield (x := x - rate * history[-1] / (np.linalg.norm(history, axis=0) + epsilon))


def rmsprop(f, gradient, x, rate, rho, epsilon):
    square = 0
    while True:
        square = rho * square + (1 - rho) * gradient(x) ** 2
        yield (x := x - rate * gradient(x) / (np.sqrt(square) + epsilon))


def adam(f, gradient, x, rate, beta1, beta2, epsilon):
    m = v = 0
    for t in count(1):
        m, v = beta1 * m + (1 - beta1) * gradient(x), beta2 * v + (1 - beta2) * gradient(x) ** 2
        yield (x := x - rate * m / (1 - beta1**t) / (np.sqrt(v / (1 - beta2**t)) + epsilon))


def rprop(f, gradient, x, first_step, eta_plus, eta_minus, step_min, step_max):
    size, old, change = first_step, 0, 0
    while True:
        g = gradient(x)
        factor = np.select([g * old > 0, g * old < 0], [eta_plus, eta_minus], 1)
        size = np.clip(size * factor, step_min, step_max)
        change = np.where(g * old < 0, -change, -np.sign(g) * size)
        old = np.where(g * old < 0, 0, g)
        yield (x := x + change)


def moller(f, gradient, w, sigma, first_lambda):
    """Steps 1 to 9 as printed, λ̄ included."""
    scale, bar, success = first_lambda, 0, True
    p = r = -gradient(w)
    for k in count(1):
        square = p @ p
        if success:
            sigma_k = sigma / np.sqrt(square)
            delta = p @ (gradient(w + sigma_k * p) - gradient(w)) / sigma_k
        delta += (scale - bar) * square
        if delta <= 0:
            bar = 2 * (scale - delta / square)
            delta, scale = -delta + scale * square, bar
        mu = p @ r
        comparison = 2 * delta * (f(w) - f(w + mu / delta * p)) / mu**2
        if success := comparison >= 0:
            w, old, bar = w + mu / delta * p, r, 0
            r = -gradient(w)
            p = r if k % len(w) == 0 else r + (r @ r - r @ old) / mu * p
            scale /= 4 if comparison >= 0.75 else 1
        else:
            bar = scale
        if comparison < 0.25:
            scale += delta * (1 - comparison) / square
        yield w


RULES = {
    "momentum": (momentum, {"rate": 0.002, "gamma": 0.7}),
    "variable-rate": (
        variable_rate, {"rate": 0.9, "gamma": 0.6, "eta": 1.3, "rho": 0.4, "zeta": 0.1}
    ),
    "adagrad": (adagrad, {"rate": 0.2, "epsilon": 0.01}),
    "rmsprop": (rmsprop, {"rate": 0.02, "rho": 0.8, "epsilon": 0.01}),
    "adam": (adam, {"rate": 0.03, "beta1": 0.8, "beta2": 0.95, "epsilon": 0.01}),
    "rprop": (
        rprop,
        {"first_step": 0.05, "eta_plus": 1.3, "eta_minus": 0.4, "step_min": 0.01, "step_max": 0.1},
    ),
    SCG: (moller, {"sigma": 1e-3, "first_lambda": 1e-4}),
}  # fmt: skip
EVERY_METHOD = pytest.mark.parametrize("method", [*RULES, "bfgs"])


@pytest.mark.parametrize("method", RULES)
@pytest.mark.parametrize(
    ("problem", "f", "gradient"),
    [
        (NETWORK, REFERENCE.value, REFERENCE.gradient),
        (ROSENBROCK, optimize.rosen, optimize.rosen_der),
    ],
    ids=["network", "rosenbrock"],
)
def test_updates_follow_the_rule(method, problem, f, gradient):
    (rule, settings), start = RULES[method], problem.default_start(0)
    expected = list(islice(rule(f, gradient, start, **settings), 30))
    trace = take_steps(problem, method, start, 30, **settings)
    assert_allclose(trace.points[1:], expected, 1e-5 if method == SCG else 1e-9, 1e-12)


@pytest.mark.parametrize("start", [(-1.2, 1), (0, 1), (-1, 3)])
def test_scaled_conjugate_gradient_where_the_model_misleads(start):
    run = begin(ROSENBROCK, SCG, start, max_iterations=30, gradient_tol=0).finish()
    rule = moller(optimize.rosen, optimize.rosen_der, np.array(start, float), 1e-4, 1e-6)
    assert_allclose(run.trace.points[1:], list(islice(rule, 30)), 1e-5)
    accepted = run.trace.column("accepted")[1:]
    assert not accepted.all()
    # Every row, every trial, and a probe for every new direction.
    assert run.state.evaluations == 1 + 30 + 1 + accepted[:-1].sum()


def test_bfgs_learns_the_same_matrix_as_scipy():
    run = begin(NETWORK, "bfgs", step="optimal", line_tol=1e-7)
    update = optimize.BFGS(init_scale=1.0)
    update.initialize(NETWORK.size, "inv_hess")
    x = NETWORK.default_start(0)
    for _ in range(15):
        run.advance(1)
        assert_allclose(run.state.method_state.inverse, update.get_matrix(), 1e-6, 1e-8)
        p, new = -update.dot(REFERENCE.gradient(x)), run.state.x.copy()
        assert_allclose(new, x + run.state.method_state.alpha * p, 1e-7)
        assert abs(REFERENCE.gradient(new) @ p) < 1e-4 * abs(REFERENCE.gradient(x) @ p)
        update.update(new - x, REFERENCE.gradient(new) - REFERENCE.gradient(x))
        x = new


def test_bfgs_retraces_conjugate_gradient_on_a_quadratic():
    root = np.random.default_rng(0).normal(size=(20, 9))
    problem = quadratic(root.T @ root, np.ones(9))
    ours, theirs = (finish(problem, m, step="optimal")[0] for m in ("bfgs", "conjugate-gradient"))
    assert_allclose(ours.points, theirs.points, atol=1e-8)


@pytest.mark.parametrize("method", ["bfgs", SCG])
def test_second_order_methods_end_where_scipy_does(method):
    theirs = optimize.minimize(optimize.rosen, (-1.2, 1), jac=optimize.rosen_der, tol=1e-9)
    trace, ending = finish(ROSENBROCK, method, gradient_tol=0)
    assert (ending.stop, ending.shape) == ("stalled", "minimum")
    assert_allclose(trace.points[-1], theirs.x, 1e-6)


@pytest.mark.parametrize("method", ["bfgs", SCG])
@pytest.mark.parametrize("taps", [2, 3, 7])
def test_running_down_to_rounding_stays_at_the_minimum(method, taps):
    problem = build("filter", taps=taps)
    trace, ending = finish(problem, method, gradient_tol=0)
    assert ending.stop == "stalled"
    assert trace.values[-1] == pytest.approx(problem.least_value)
    assert np.abs(trace.points[-1]).max() < 3


def test_variable_rate_measures_a_rise_against_a_negative_value_too():
    trace = take_steps(formula("x^2 - 100"), "variable-rate", (1,), 1, rate=1.1, gamma=0)
    assert_allclose(trace.points[1], [-1.2])


@EVERY_METHOD
def test_settings_can_be_written_into_a_state_and_stay_there(method):
    settings = RULES[method][1] if method in RULES else {"epsilon": 0.02, "line_tol": 1e-3}
    choices = {} if method in RULES else {"step": "optimal"}
    assert {*settings, *choices} == {parameter.key for parameter in METHODS[method].parameters}
    own = (
        begin(NETWORK, method, max_iterations=30, **settings, **choices).finish().state.method_state
    )
    assert {key: getattr(own, key) for key in settings} == settings


@EVERY_METHOD
@pytest.mark.parametrize(
    ("problem", "start", "least", "share"),
    [
        (build("filter"), None, 0.04 / 3, 1e-4),
        (paper_network(), (3, 8), 0, 0.8),
        (NETWORK, None, 0, 0.1),
        *(
            (formula(preset.formula), None, 0.9438271147555 if key == "quartic" else 0, 0.02)
            for key, preset in PRESETS.items()
            if key != "saddle"
        ),
    ],
)
def test_defaults_leave_only_a_share_of_the_excess(method, problem, start, least, share):
    trace, ending = finish(problem, method, start)
    assert ending.stop in ("gradient", "max-iterations")
    assert trace.values[-1] - least < share * (trace.values[0] - least)


@pytest.mark.parametrize("gamma", [0, 0.5, 0.9])
def test_momentum_diverges_just_past_its_limit(gamma):
    problem = build("filter")
    limit = METHODS["momentum"].stability_limit(problem, {"gamma": gamma}).rate
    below, above = (finish(problem, "momentum", rate=k * limit, gamma=gamma) for k in (0.98, 1.02))
    assert below[1].stop == "gradient"
    assert above[0].values[-1] > 1e6


def test_without_momentum_it_is_steepest_descent():
    ours = take_steps(NETWORK, "momentum", None, 9, rate=0.1, gamma=0)
    theirs = take_steps(NETWORK, "steepest-descent", None, 9, rate=0.1)
    assert_array_equal(ours.points, theirs.points)
