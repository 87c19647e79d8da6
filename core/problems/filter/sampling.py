"""The filter's kernels, which take its signals one sample at a time."""

import math

from core.compiled import Indices, Matrix, Vector, helper, kernel
from core.compiled.linalg import dot, fill
from core.compiled.random_numbers import uniform
from core.problems.quadratic import QuadraticObjective


class FilterObjective(QuadraticObjective):
    amplitude: float
    period: float
    gain: float
    phase: float
    signal: float
    harmonic: float
    smoothing: Vector
    memory: int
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
    s = 0.0
    for lag in range(source.memory):
        # Negative positions keep this apart from the run's own draws on the same seed. Times
        # before the first go round to the end of the stream.
        position = -t + lag if t > lag else -t + lag - source.patterns
        s += source.signal * source.smoothing[lag] * (2 * uniform(source.seed, position) - 1)
    leak = math.sin(omega * moment + source.phase)
    if source.harmonic != 0:
        leak += source.harmonic * math.sin(2 * omega * moment + source.phase)
        for i in range(source.size):
            angle = 2 * omega * (moment - source.delays[i])
            source.z[i] += source.harmonic * source.amplitude * math.sin(angle)
    return s, s + source.gain * source.amplitude * leak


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
