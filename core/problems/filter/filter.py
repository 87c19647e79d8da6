"""Adaptive noise cancellation with one linear neuron.

The neuron sees z = (v(t), v(t−1), …) of the supply v = amplitude · sin(ωt), and its target is
o = s + m: white noise s, plus the leak m = gain · amplitude · sin(ωt + phase). Averaging over
time, with P = amplitude² / 2:

    R[i, j] = P cos(ω(i − j))     h[i] = gain · P cos(ωi + phase)     c = signal²/3 + gain² P

and F = c − 2wᵀh + wᵀRw. Taps that are not free stay at zero.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar

import numpy as np

from core.base.i18n import N_
from core.compiled import Indices, Matrix, Vector, helper, kernel
from core.compiled.linalg import dot, fill
from core.compiled.random_numbers import uniform
from core.problems.problem import Problem
from core.problems.quadratic import QuadraticObjective, quadratic_fields
from core.settings.parameters import Number, Parameter
from core.settings.toml_section import Section

# The stream never repeats in practice. Pattern q is the sample at t = q + 1.
STREAM_LENGTH = 2**48


class FilterObjective(QuadraticObjective):
    amplitude: float
    period: float
    gain: float
    phase: float
    signal: float
    # Where the signals are recorded: how many samples, and they themselves.
    recorded: int
    reference: Vector
    measured: Vector
    delays: Vector
    z: Vector


@helper
def _observe(source: FilterObjective, t: int) -> tuple[float, float]:
    """Fill z for time t, and return s(t) and o(t). Of a recording, s is not known."""
    if source.recorded:
        now = (t - 1) % source.recorded
        for i in range(source.size):
            then = now - int(source.delays[i])
            source.z[i] = source.reference[then] if then >= 0 else 0.0
        return math.nan, source.measured[now]
    # Reducing t first keeps the sines exact however late the sample.
    moment, omega = t % source.period, 2 * math.pi / source.period
    for i in range(source.size):
        source.z[i] = source.amplitude * math.sin(omega * (moment - source.delays[i]))
    # Negative positions keep this apart from the run's own draws on the same seed.
    s = source.signal * (2 * uniform(source.seed, -t) - 1)
    return s, s + source.gain * source.amplitude * math.sin(omega * moment + source.phase)


@kernel
def sample(
    source: FilterObjective, w: Vector, patterns: Indices, count: int, gradient: Vector
) -> float:
    fill(gradient, 0.0, source.size)
    squares = 0.0
    for q in range(count):
        error = _observe(source, patterns[q] + 1)[1] - dot(w, source.z, source.size)
        squares += error * error
        for i in range(source.size):
            gradient[i] -= 2 * error * source.z[i] / count
    return math.sqrt(squares / count)


@kernel
def gauss_newton(source: FilterObjective, w: Vector, result: Matrix) -> None:
    for i in range(source.size):
        for j in range(i + 1):
            result[i, j] = 0.5 * source.curvature[i, j]


@kernel
def record(source: FilterObjective, first: int, count: int, weights: Matrix, out: Matrix) -> None:
    for q in range(count):
        out[0, q], out[1, q] = _observe(source, first + q)
        out[2, q] = out[1, q] - dot(weights[q], source.z, source.size)


@dataclass(frozen=True)
class Signals:
    original: Vector
    contaminated: Vector
    restored: Vector


TAPS = Number(
    "taps", N_("Taps"), 2, low=1, high=200, whole=True,
    help=N_("How many samples of the supply the neuron sees: v(t), v(t−1), …"),
)  # fmt: skip


class Filter(Problem):
    kind = "filter"
    title = N_("Adaptive filter")
    keys: ClassVar[tuple[str, ...]] = ("free",)
    drawing_kernels = (record,)
    parameters: ClassVar[tuple[Parameter, ...]] = (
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
        TAPS,
    )  # fmt: skip
    has_patterns = has_residuals = is_quadratic = True

    def __init__(self, section: Section) -> None:
        super().__init__(section)
        self.all_names = tuple(f"w1_1_{tap + 1}" for tap in range(self.settings["taps"]))
        self.delays = self._read_free(section).astype(float)
        self.cost = self.size**2
        self._describe_signals(section)

    def _describe_signals(self, section: Section) -> None:
        """Set R, h and c, and how far the contaminated signal reaches."""
        gain, power = self.settings["gain"], self.settings["amplitude"] ** 2 / 2
        self.omega = 2 * math.pi / self.settings["period"]
        self.phase = math.radians(self.settings["phase"])
        lags = np.abs(self.delays[:, None] - self.delays) % self.settings["period"]
        self.r = power * np.cos(self.omega * lags)
        self.h = gain * power * np.cos(self.omega * self.delays + self.phase)
        self.c = self.settings["signal"] ** 2 / 3 + gain**2 * power
        self.signal_reach: float = self.settings["signal"] + abs(gain) * self.settings["amplitude"]

    def _signal_fields(self) -> dict[str, Any]:
        given = {key: self.settings[key] for key in ("amplitude", "period", "gain", "signal")}
        return given | {"phase": self.phase, "patterns": STREAM_LENGTH}

    def objective(self, seed: int = 0) -> FilterObjective:
        return FilterObjective(
            **quadratic_fields(2 * self.r, -2 * self.h, self.c),
            **self._signal_fields(),
            seed=seed,
            delays=self.delays,
            z=np.zeros(self.size),
            sample=sample,
            gauss_newton=gauss_newton,
            residual_scale=1.0,
        )

    def default_start(self, seed: int) -> Vector:
        return np.where(self.delays == 1, -2.0, 0.0)

    def default_range(self, name: str) -> tuple[float, float]:
        return -2.0, 1.0

    def pattern_inputs(self) -> Matrix:
        cycle = Fraction(self.settings["period"]).limit_denominator(100).numerator
        times = np.linspace(1, cycle, min(cycle, 4096))
        angles = self.omega * (times[:, None] - self.delays)
        return np.asarray(math.sqrt(2) * self.settings["amplitude"] * np.sin(angles))

    def signals(self, seed: int, first: int, weights: Matrix) -> Signals:
        """From time `first` on, with one row of `weights` for each sample."""
        out = np.empty((3, len(weights)))
        record(self.objective(seed), first, len(weights), np.ascontiguousarray(weights), out)
        return Signals(*out)

    def observation(self, seed: int, time: int, w: Vector) -> tuple[Vector, float, float]:
        """z, o and e at one time."""
        source, out = self.objective(seed), np.empty((3, 1))
        record(source, time, 1, np.array([w]), out)
        return source.z, float(out[1, 0]), float(out[2, 0])
