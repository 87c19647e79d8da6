"""The common elementary functions, in plain arithmetic, to a few units of the last place.

The C library takes one number at a time. These can be traced into vector code (see `stacking`), so
a run gets the same bits alone and in a stack. Each brings its argument near zero, and sums a Taylor
series there. Extreme and special values are left to the C library.
"""

import math

import numpy as np

from core.compiled.kernel import helper
from core.compiled.structs import Vector

# ln 2 and π/2 in parts. All but the last are short, so that a whole number times one is exact.
_LN2 = 0.6931471803691238, 1.9082149292705877e-10
_HALF_PI = 1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21
_LOG2_E, _QUARTERS = 1 / math.log(2), 2 / math.pi
# Of (eʳ − 1 − r) / r²; in r², of (sin r − r) / r³ and (cos r − 1) / r²;
# of (ln(1 + r) − r) / r²; and in r², of (atan r − r) / r³.
_EXP = tuple(1 / math.factorial(n) for n in range(2, 14))
_SIN = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(1, 9))
_COS = tuple((-1) ** n / math.factorial(2 * n) for n in range(1, 9))
_LOG = tuple((-1) ** (n + 1) / n for n in range(2, 10))
_ATAN = tuple((-1) ** n / (2 * n + 1) for n in range(1, 9))
# Written out, since a bundle's kernels are compiled beside another C library than it runs with.
_ATAN_OF_QUARTERS = (
    0.0,
    0.24497866312686414,
    0.4636476090008061,
    0.6435011087932844,
    0.7853981633974483,
)
# Doubles this large have no fractions. Adding it rounds, and leaves the result in the low bits.
_ROUNDER = 1.5 * 2.0**52
# The bits of 0.705. From there to its double, 128 intervals are told apart by seven bits, and 1 is
# in the middle of one.
_FIRST = (1023 << 52) - (151 << 44)


def _log_table() -> tuple[Vector, Vector, Vector]:
    """For each interval, a short number c such that cz is near 1; and −ln c, in two parts."""
    middles = (_FIRST + (np.arange(1, 256, 2) << 44)).view(float)
    rows = []
    for z in middles.tolist():
        n = 2 * round(128 / z) if z < 1 else round(256 / z)
        # The series of 2 atanh, in whole numbers, to 90 binary places.
        whole = sum(((256 - n) ** p << 91) // (p * (256 + n) ** p) for p in range(1, 32, 2))
        high = (whole + 2**57) >> 58
        rows.append((n / 256, high / 2**32, (whole - (high << 58)) / 2**90 * (n != 256)))
    inverses, highs, lows = np.array(rows).T.copy()
    return inverses, highs, lows


_INVERSES, _LOG_HIGHS, _LOG_LOWS = _log_table()


@helper
def bits_of(x: float) -> int:
    return np.float64(x).view(np.int64)  # type: ignore[return-value]


@helper
def from_bits(bits: int) -> float:
    return np.int64(bits).view(np.float64)


@helper
def entry(table: Vector, index: int) -> float:
    return table[index]  # type: ignore[no-any-return]


@helper
def _nearest(x: float) -> float:
    return (x + _ROUNDER) - _ROUNDER


@helper
def _upper_half(x: float) -> float:
    """Its first 26 bits. The product of two such numbers is exact."""
    return from_bits(bits_of(x) & -(1 << 27))


@helper
def _eight_terms(c: tuple[float, ...], r: float) -> float:
    """By Estrin's scheme, whose chain of dependent operations is shorter than Horner's."""
    r2 = r * r
    low = (c[0] + c[1] * r) + (c[2] + c[3] * r) * r2
    return low + ((c[4] + c[5] * r) + (c[6] + c[7] * r) * r2) * (r2 * r2)


@helper
def _exp_parts(x: float, high: float, low: float) -> tuple[float, float]:
    """2ᵏ and eʳ − 1, where high + low = k ln 2 + r. x is near that sum."""
    rounded = x * _LOG2_E + (_ROUNDER + 1023)
    k = rounded - (_ROUNDER + 1023)
    r = (high - k * _LN2[0]) + (low - k * _LN2[1])
    c, r2 = _EXP, r * r
    last = ((c[8] + c[9] * r) + (c[10] + c[11] * r) * r2) * ((r2 * r2) * (r2 * r2))
    return from_bits(bits_of(rounded) << 52), r + r2 * (_eight_terms(c, r) + last)


@helper
def exp(x: float) -> float:
    if abs(x) < 700:
        scale, excess = _exp_parts(x, x, -0.0)
        return scale * (1 + excess)
    return 0.0 if x < -746 else np.exp(x)


@helper
def _exp_less_one(x: float) -> float:
    scale, excess = _exp_parts(x, x, -0.0)
    return scale * excess + (scale - 1)


@helper
def expm1(x: float) -> float:
    if abs(x) < 700:
        return _exp_less_one(x) if x else x
    return -1.0 if x < 0 else np.expm1(x)


@helper
def sinh(x: float) -> float:
    if abs(x) < 700:
        less_one = _exp_less_one(abs(x))
        size = 0.5 * (less_one + less_one / (less_one + 1))
        return size if x > 0 else -size if x < 0 else x
    return np.sinh(x)  # type: ignore[no-any-return]


@helper
def cosh(x: float) -> float:
    if abs(x) < 700:
        less_one = _exp_less_one(abs(x))
        return 1 + 0.5 * less_one * (less_one / (less_one + 1))
    return np.cosh(x)  # type: ignore[no-any-return]


@helper
def tanh(x: float) -> float:
    size = abs(x)
    if size < 20:
        less_one = _exp_less_one(2 * size)
        size = less_one / (less_one + 2)
    else:
        size = 1.0
    return size if x > 0 else -size if x < 0 else x


@helper
def _log_parts(x: float) -> tuple[float, float, float]:
    """Three that add up to ln x, of which the first two are exact.

    With x = 2ᵏz and cz = 1 + r, they are k ln 2 − ln c, r, and what is left.
    """
    above = bits_of(x) - _FIRST
    k, i = float(above >> 52), (above >> 45) & 127
    z, c = from_bits(bits_of(x) - (above & -(1 << 52))), entry(_INVERSES, i)
    r = (_upper_half(z) * c - 1) + (z - _upper_half(z)) * c
    rest = (k * _LN2[1] + entry(_LOG_LOWS, i)) + r * r * _eight_terms(_LOG, r)
    return k * _LN2[0] + entry(_LOG_HIGHS, i), r, rest


@helper
def log(x: float) -> float:
    if (x > 1e-300) & (x < 1e300):
        most, r, rest = _log_parts(x)
        return (most + r) + rest
    return np.log(x)  # type: ignore[no-any-return]


@helper
def log1p(x: float) -> float:
    if (x > -1) & (x < 1e300):
        rounded = 1 + x
        most, r, rest = _log_parts(rounded)
        return (most + r) + (rest + (x - (rounded - 1)) / rounded) if x else x
    return np.log1p(x)  # type: ignore[no-any-return]


@helper
def power(x: float, y: float) -> float:
    """e to the y ln x. That exponent may be in the hundreds, so it needs digits to spare."""
    is_usual = (x > 1e-300) & (x < 1e300)
    most, r, rest = _log_parts(x)
    exponent = y * (most + r)
    if is_usual & (abs(exponent) < 700) & (abs(y * rest) < 0.01):
        high, y_high = _upper_half(most + r), _upper_half(y)
        low = (y - y_high) * high + y * ((most - high) + r) + y * rest
        scale, excess = _exp_parts(exponent, y_high * high, low)
        return scale * (1 + excess)
    return 0.0 if is_usual & (exponent < -760) else np.power(x, y)


@helper
def _sine(x: float, quarters: float) -> float:
    """Of x plus that many quarter turns."""
    k = _nearest(x * _QUARTERS)
    r = (x - k * _HALF_PI[0]) - k * _HALF_PI[1] - k * _HALF_PI[2]
    # From −2 to 2.
    quadrant = k + quarters - 4 * _nearest((k + quarters) * 0.25)
    z = r * r
    if abs(quadrant) == 1:
        return quadrant * (1 + z * _eight_terms(_COS, z))
    return (1 - abs(quadrant)) * (r + r * z * _eight_terms(_SIN, z))


@helper
def sin(x: float) -> float:
    if abs(x) < 1e5:
        return _sine(x, 0.0) if x else x
    return np.sin(x)  # type: ignore[no-any-return]


@helper
def cos(x: float) -> float:
    return _sine(x, 1.0) if abs(x) < 1e5 else np.cos(x)


@helper
def tan(x: float) -> float:
    return sin(x) / cos(x)


@helper
def _either(test: bool, then: float, otherwise: float) -> float:
    """A helper is traced once for each way through it, so choices in a row are made here."""
    return then if test else otherwise


@helper
def atan2(y: float, x: float) -> float:
    is_steep = abs(y) > abs(x)
    above, below = _either(is_steep, abs(x), abs(y)), _either(is_steep, abs(y), abs(x))
    if (above > 1e-150) & (below < 1e150):
        # From the quarter that is nearest to their quotient.
        quarter = angle = 0.0
        for n in range(1, 5):
            is_past = above > (n - 0.5) / 4 * below
            quarter = _either(is_past, n / 4, quarter)
            angle = _either(is_past, _ATAN_OF_QUARTERS[n], angle)
        r = (above - quarter * below) / (below + quarter * above)
        angle += r + r * (r * r) * _eight_terms(_ATAN, r * r)
        angle = _either(is_steep, math.pi / 2 - angle, angle)
        angle = _either(x < 0, math.pi - angle, angle)
        return _either(y < 0, -angle, angle)
    return np.arctan2(y, x)  # type: ignore[no-any-return]
