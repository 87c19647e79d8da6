"""Simulated signals: noise from a power supply leaks into a measurement.

The reference is the supply v = amplitude · sin(ωt). The contaminated signal is o = s + m: white
noise s, plus the leak m = gain · amplitude · sin(ωt + phase). With P = amplitude² / 2:

    R[i, j] = P cos(ω(i − j))     h[i] = gain · P cos(ωi + phase)     c = signal²/3 + gain² P

The supply may have a second harmonic too, which leaks in the same way. And s may be smoothed into
something like an EEG, which leaves its power, and so F, as it was.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from core.base.i18n import N_
from core.compiled import Matrix, Vector
from core.problems.filter.source import SignalSource
from core.settings.parameters import Choice, Number, Settings

# The stream never repeats in practice. Pattern q is the sample at t = q + 1.
STREAM_LENGTH = 2**48


def _eeg_smoothing() -> Vector:
    """A rhythm of 20 samples, which is the brain's 10 Hz at 200 a second, on a slow drift."""
    lags = np.arange(48)
    weights = np.exp(-lags / 14) * (np.sin(2 * np.pi * lags / 20) + 0.25)
    return np.asarray(weights / np.linalg.norm(weights))


# s(t) is the sum of these times the latest white samples.
SMOOTHING = {"white": np.ones(1), "eeg": _eeg_smoothing()}


class Simulation(SignalSource):
    title = N_("Adaptive filter")
    parameters = (
        Number(
            "amplitude", N_("Supply amplitude"), 1.2, low=0, high=1e6, step=0.1,
            help=N_("Amplitude of the supply v(t), the sinusoid that the filter sees."),
        ),
        Number(
            "period", N_("Samples per period"), 3.0, low=2, low_excluded=True, high=1e6,
            step=0.5, help=N_("Samples in one period of the supply."),
        ),
        Number(
            "gain", N_("Leak gain"), 0.1, low=-1e6, high=1e6, step=0.05,
            help=N_("The fraction of the supply that leaks into the measurement."),
        ),
        Number(
            "phase", N_("Leak phase (°)"), 90.0, low=-360, high=360, step=5,
            help=N_("Phase of the leak relative to the supply, in degrees."),
        ),
        Number(
            "signal", N_("Signal amplitude"), 0.2, low=0, high=1e6, step=0.05,
            help=N_("A white signal s(t) is uniform between minus and plus this."),
        ),
        Choice(
            "waveform", N_("Signal"), "white",
            options={"white": N_("White"), "eeg": N_("Like an EEG")},
            help=N_("Independent samples, or a smooth random rhythm of the same power."),
        ),
        Number(
            "harmonic", N_("Second harmonic"), 0.0, low=0, high=100, step=0.1,
            help=N_("The size of a sinusoid of twice the frequency in the supply, relative to "
                    "the first. Cancelling both takes four taps."),
        ),
    )  # fmt: skip
    weight_range = (-2.0, 1.0)

    def __init__(self, settings: Settings, delays: Vector) -> None:
        self.settings, self.delays = settings, delays
        gain, power = settings["gain"], settings["amplitude"] ** 2 / 2
        self.omega = 2 * math.pi / settings["period"]
        self.phase = math.radians(settings["phase"])
        lags = np.abs(delays[:, None] - delays) % settings["period"]
        self.r = power * np.cos(self.omega * lags)
        self.h = gain * power * np.cos(self.omega * delays + self.phase)
        self.c = settings["signal"] ** 2 / 3 + gain**2 * power
        if settings["harmonic"]:
            self._average_over_a_period()
        self.is_white = settings["waveform"] == "white"
        self.start = np.where(delays == 1, -2.0, 0.0)
        # A smoothed signal seldom passes 2.5 standard deviations.
        self.original_reach = settings["signal"] * (1 if self.is_white else 1.5)
        leak = abs(gain) * settings["amplitude"] * (1 + settings["harmonic"])
        self.reach = self.original_reach + leak

    def _supply(self, angles: Matrix, phase: float = 0.0) -> Matrix:
        """For an amplitude of 1."""
        harmonic = self.settings["harmonic"]
        return np.asarray(np.sin(angles + phase) + harmonic * np.sin(2 * angles + phase))

    def _average_over_a_period(self) -> None:
        """Products of the signals have frequencies up to 4ω, so five evenly spaced phases give
        their means exactly. With three or four samples a period, only those phases occur."""
        period, amplitude = self.settings["period"], self.settings["amplitude"]
        count = int(period) if period in (3, 4) else 5
        angles = 2 * np.pi * np.arange(count)[:, None] / count
        z = amplitude * self._supply(angles - self.omega * self.delays)
        leak = self.settings["gain"] * amplitude * self._supply(angles, self.phase)[:, 0]
        self.r, self.h = z.T @ z / count, leak @ z / count
        self.c = self.settings["signal"] ** 2 / 3 + float(leak @ leak) / count

    def _fields(self) -> dict[str, Any]:
        keys = "amplitude", "period", "gain", "signal", "harmonic"
        smoothing = SMOOTHING[self.settings["waveform"]]
        return {key: self.settings[key] for key in keys} | {
            "phase": self.phase,
            "patterns": STREAM_LENGTH,
            "smoothing": smoothing,
            "memory": len(smoothing),
        }

    def pattern_inputs(self) -> Matrix:
        cycle = Fraction(self.settings["period"]).limit_denominator(100).numerator
        times = np.linspace(1, cycle, min(cycle, 4096))
        angles = self.omega * (times[:, None] - self.delays)
        return np.asarray(math.sqrt(2) * self.settings["amplitude"] * self._supply(angles))
