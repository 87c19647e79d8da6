"""Simulated signals: noise from a power supply leaks into a measurement.

The reference is the supply v = amplitude · sin(ωt). The contaminated signal is o = s + m: white
noise s, plus the leak m = gain · amplitude · sin(ωt + phase). With P = amplitude² / 2:

    R[i, j] = P cos(ω(i − j))     h[i] = gain · P cos(ωi + phase)     c = signal²/3 + gain² P
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from core.base.i18n import N_
from core.compiled import Matrix, Vector
from core.problems.filter.source import SignalSource
from core.settings.parameters import Number, Settings

# The stream never repeats in practice. Pattern q is the sample at t = q + 1.
STREAM_LENGTH = 2**48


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
            help=N_("The signal s(t) is white and uniform between minus and plus this."),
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
        self.start = np.where(delays == 1, -2.0, 0.0)
        self.original_reach = settings["signal"]
        self.reach = settings["signal"] + abs(gain) * settings["amplitude"]

    def _fields(self) -> dict[str, Any]:
        given = {key: self.settings[key] for key in ("amplitude", "period", "gain", "signal")}
        return given | {"phase": self.phase, "patterns": STREAM_LENGTH}

    def pattern_inputs(self) -> Matrix:
        cycle = Fraction(self.settings["period"]).limit_denominator(100).numerator
        times = np.linspace(1, cycle, min(cycle, 4096))
        angles = self.omega * (times[:, None] - self.delays)
        return np.asarray(math.sqrt(2) * self.settings["amplitude"] * np.sin(angles))
