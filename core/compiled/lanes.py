"""Lanes: eight numbers that compiled code treats as one, a pattern in each lane.

A network sees a few dozen patterns. At that size an automatically vectorised loop spends its time
in overlap checks and remainders, and does not vectorise `exp` at all.

The primitives say here what they mean, and run as written when kernels are being debugged.
`numba_lanes` gives each its vector instruction.
"""

import math
from typing import Any, TypeAlias

import numpy as np

from core.compiled.kernel import helper
from core.compiled.structs import LaneMatrix, Vector

LANES = 8

# + − × ÷ work lane by lane, between Lanes or with a number.
Lanes: TypeAlias = Any


class _LaneArray(np.ndarray[Any, Any]):
    """Like a number, it never changes: `a += b` makes a new one."""

    def __iadd__(self, other: Any) -> Any:  # type: ignore[misc]
        return NotImplemented

    __isub__ = __imul__ = __itruediv__ = __iadd__


def as_lanes(numbers: Any) -> Lanes:
    return numbers.copy().view(_LaneArray)


def spread(number: float) -> Lanes:
    return as_lanes(np.full(LANES, number, float))


def load(vector: Vector, start: int) -> Lanes:
    return as_lanes(vector[start : start + LANES])


def store(vector: Vector, start: int, lanes: Lanes) -> None:
    vector[start : start + LANES] = lanes


def total(lanes: Lanes) -> float:
    return np.asarray(lanes).sum()  # type: ignore[no-any-return]


def add_totals(
    vector: Vector, start: int, scale: float, a: Lanes, b: Lanes, c: Lanes, d: Lanes
) -> None:
    """Four totals take far fewer instructions together than apart."""
    vector[start : start + 4] += scale * np.array([total(a), total(b), total(c), total(d)])


def has_many_registers() -> bool:
    """Whether 32 Lanes fit in the processor's registers, as with AVX-512, and not 8 or fewer."""
    return True


def multiply_add(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    return a * b + c


def if_less(a: Lanes, b: Lanes, then: Lanes, otherwise: Lanes) -> Lanes:
    return as_lanes(np.where(a < b, then, otherwise))


def log(lanes: Lanes) -> Lanes:
    return np.log(lanes)


def low_bits_as_exponent(lanes: Lanes) -> Lanes:
    return (lanes.view(np.int64) << 52).view(np.float64)


def lane_matrix(rows: int, columns: int) -> LaneMatrix:
    """Zeros, with each group of lanes on its own cache line."""
    # An odd number of groups per row keeps rows from competing for the same cache sets.
    length = (-(-columns // LANES) | 1) * LANES
    memory = np.zeros(rows * length + LANES)
    start = -memory.ctypes.data // 8 % LANES
    return memory[start : start + rows * length].reshape(rows, length)


# Adding it rounds to a whole number k, and leaves k's biased exponent in the low bits.
_ROUNDER = 1.5 * 2.0**52 + 1023
_LOG2_E = 1 / math.log(2)
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
# Of (eʳ − 1 − r) / r² for |r| ≤ ½ ln 2: Taylor's, with the terms past r⁹ folded in by Chebyshev
# economisation.
_SERIES = (
    0.5000000000000001, 0.1666666666666667, 0.04166666666662416, 0.008333333333326141,
    0.0013888888917198588, 0.00019841269874802173, 2.4801521319879713e-05, 2.7557255423879875e-06,
    2.7620076916090204e-07, 2.5105207064628328e-08,
)  # fmt: skip


@helper
def _exp_parts(x: Lanes) -> tuple[Lanes, Lanes]:
    """2ᵏ and eʳ − 1, where x = k ln 2 + r. x is clamped to ±700; NaN passes through."""
    x = maximum(if_less(700.0, x, 700.0, x), -700.0)
    rounded = multiply_add(x, _LOG2_E, _ROUNDER)
    k = rounded - _ROUNDER
    r = multiply_add(k, -_LN2_LOW, multiply_add(k, -_LN2_HIGH, x))
    # Estrin's scheme: the chain of dependent operations is a third as long as Horner's.
    c, r2 = _SERIES, r * r
    r4 = r2 * r2
    low = multiply_add(multiply_add(r, c[3], c[2]), r2, multiply_add(r, c[1], c[0]))
    middle = multiply_add(multiply_add(r, c[7], c[6]), r2, multiply_add(r, c[5], c[4]))
    tail = multiply_add(multiply_add(multiply_add(r, c[9], c[8]), r4, middle), r4, low)
    return low_bits_as_exponent(rounded), multiply_add(tail, r2, r)


@helper
def exp(x: Lanes) -> Lanes:
    scale, excess = _exp_parts(x)
    return multiply_add(scale, excess, scale)


@helper
def expm1(x: Lanes) -> Lanes:
    scale, excess = _exp_parts(x)
    return multiply_add(scale, excess, scale - 1.0)


@helper
def maximum(a: Lanes, b: Lanes) -> Lanes:
    """The larger of the two; NaN in `a` passes through."""
    return if_less(a, b, b, a)
