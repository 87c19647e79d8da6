"""The adaptive filter, against averages of its signals over time."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.oracles import build, take_steps

DEFAULTS = {"amplitude": 1.2, "period": 3, "gain": 0.1, "phase": 90, "signal": 0.2, "taps": 2}
VARIATIONS = pytest.mark.parametrize(
    "changes",
    [
        {},
        {"amplitude": 2, "period": 7.5, "gain": -0.4, "phase": -35, "signal": 1},
        {"period": 2.5, "taps": 1},
        {"period": 12, "taps": 10},
        {"period": 5, "taps": 4, "free": ["w1_1_4", "w1_1_2"]},
    ],
)


def supply_and_leak(changes, count):
    keys, t = DEFAULTS | changes, np.arange(1, count + 1)
    delays = [int(name[-1]) - 1 for name in keys["free"]] if "free" in keys else range(keys["taps"])
    omega, amplitude = 2 * np.pi / keys["period"], keys["amplitude"]
    leak = keys["gain"] * amplitude * np.sin(omega * t + np.radians(keys["phase"]))
    return amplitude * np.sin(omega * (t[:, None] - np.array(delays))), leak


@VARIATIONS
def test_the_surface_is_the_mean_square_error_over_time(changes):
    problem, (z, leak) = build("filter", **changes), supply_and_leak(changes, 60)
    w = np.random.default_rng(0).normal(size=problem.size)
    error, noise = leak - z @ w, (DEFAULTS | changes)["signal"] ** 2 / 3
    assert problem.values(w[None]) == pytest.approx([np.mean(error**2) + noise])
    assert_allclose(problem.gradient(w), -2 * error @ z / 60, atol=1e-12)
    assert_allclose(problem.hessian(w), 2 * z.T @ z / 60, atol=1e-12)


@VARIATIONS
def test_lms_and_the_signals_follow_the_widrow_hoff_rule(changes):
    problem, (z, leak) = build("filter", **changes), supply_and_leak(changes, 40)
    w = np.ones(problem.size)
    trace = take_steps(problem, "lms", w, 40, rate=0.03, seed=7)
    signals = problem.signals.filtered(7, 1, trace.points[:-1])
    assert_allclose(signals.contaminated - signals.original, leak, atol=1e-12)
    for t in range(40):
        error = signals.contaminated[t] - w @ z[t]
        assert signals.restored[t] == pytest.approx(error)
        assert trace.column("pattern_error")[t] == pytest.approx(abs(error))
        w = w + 2 * 0.03 * error * z[t]
        assert_allclose(trace.points[t + 1], w, atol=1e-12)
    assert_allclose(trace.values, problem.values(trace.points))


def test_the_signal_is_white_and_uniform_and_the_optimum_restores_it():
    problem = build("filter")
    weights = np.tile(problem.optimum, (20_000, 1))
    signals = problem.signals.filtered(0, 1, weights)
    s = signals.original
    assert_allclose(signals.restored, s, atol=1e-12)
    assert_allclose(np.sort(s), np.linspace(-0.2, 0.2, len(s)), atol=0.006)
    assert abs(np.corrcoef(s[1:], s[:-1])[0, 1]) < 0.03
    assert_array_equal(problem.signals.filtered(0, 101, weights[:5]).original, s[100:105])
    assert not np.array_equal(problem.signals.filtered(1, 1, weights).original, s)


@pytest.mark.parametrize("taps", [3, 5])
def test_one_sinusoid_excites_only_two_directions(taps):
    problem = build("filter", taps=taps)
    assert np.count_nonzero(problem.eigenvalues > 1e-12) == 2
    assert problem.least_value == pytest.approx(0.04 / 3)
