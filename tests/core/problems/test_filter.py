"""The adaptive filter, against averages of its signals over time."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.oracles import build, take_steps

DEFAULTS = {"amplitude": 1.2, "period": 3, "gain": 0.1, "phase": 90, "signal": 0.2, "taps": 2}
DEFAULTS |= {"harmonic": 0}
VARIATIONS = pytest.mark.parametrize(
    "changes",
    [
        {},
        {"amplitude": 2, "period": 7.5, "gain": -0.4, "phase": -35, "signal": 1},
        {"period": 2.5, "taps": 1},
        {"period": 12, "taps": 10},
        {"period": 5, "taps": 4, "free": ["w1_1_4", "w1_1_2"]},
        {"harmonic": 0.5, "taps": 3},
        {"harmonic": 0.5, "period": 4, "phase": 20},
        {"harmonic": 2, "period": 10 / 3, "phase": -70, "taps": 5, "waveform": "eeg"},
        {"harmonic": 1, "period": 5, "taps": 4, "free": ["w1_1_4", "w1_1_2"]},
    ],
)


def supply_and_leak(changes, count):
    keys, t = DEFAULTS | changes, np.arange(1, count + 1)
    delays = [int(name[-1]) - 1 for name in keys["free"]] if "free" in keys else range(keys["taps"])
    omega, amplitude = 2 * np.pi / keys["period"], keys["amplitude"]

    def wave(angle, phase=0):
        return amplitude * (np.sin(angle + phase) + keys["harmonic"] * np.sin(2 * angle + phase))

    leak = keys["gain"] * wave(omega * t, np.radians(keys["phase"]))
    return wave(omega * (t[:, None] - np.array(delays))), leak


def test_an_eeg_is_smooth_and_as_strong_as_the_white_signal():
    source = build("filter", waveform="eeg").signals
    s = source.filtered(3, 1, np.zeros((200_000, 2))).original
    assert np.mean(s**2) == pytest.approx(0.2**2 / 3, rel=0.05)
    assert np.corrcoef(s[1:], s[:-1])[0, 1] > 0.9
    assert_array_equal(source.filtered(3, 30, np.zeros((5, 2))).original, s[29:34])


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
