"""Whether one method's lead over another is more than the luck of the starts and splits.

Both ran on the same J splits, so the test is on their J differences d. Training sets overlap, which
makes the differences agree more than independent ones would. Nadeau and Bengio (2003) allow for it:

    t = mean(d) / √((1/J + test rows / other rows) var(d)),   with J − 1 degrees of freedom.

With no test rows the second term is 0, and this is the ordinary paired t test.
"""

import math
from collections.abc import Sequence

import numpy as np

from core.compiled import Vector

LEVEL = 0.05


def t_tail(t: float, freedom: int) -> float:
    """P(|T| > |t|), by the finite series of Abramowitz and Stegun's 26.7.3 and 26.7.4."""
    angle, is_odd = math.atan(abs(t) / math.sqrt(freedom)), freedom % 2
    k = np.arange(1 + is_odd, freedom - 2, 2)
    series = 1 + float(np.cumprod(k / (k + 1) * math.cos(angle) ** 2).sum())
    within = math.sin(angle) * series
    if is_odd:
        within = 2 / math.pi * (angle + math.cos(angle) * within * (freedom > 1))
    return min(max(1 - within, 0.0), 1.0)


def paired_p(differences: Vector, overlap: float) -> float:
    """`overlap` is the test rows over the other rows."""
    count = len(differences)
    if count < 2 or not differences.any():
        return 1.0
    # Scaled, since the squares of very large or small ones would leave the range of doubles.
    differences = differences / np.abs(differences).max()
    error = math.sqrt((1 / count + overlap) * differences.var(ddof=1))
    return t_tail(float(differences.mean()) / error, count - 1) if error else 0.0


def against_the_best(chances: Sequence[float]) -> Vector:
    """Holm's adjustment. The best was picked after the results were seen, so every pair of methods
    counts as a comparison, not only the pairs that it is in."""
    count, order = len(chances), np.argsort(chances)
    factors = count * (count + 1) // 2 - np.arange(count)
    adjusted = np.empty(count)
    adjusted[order] = np.maximum.accumulate(np.array(chances, float)[order] * factors)
    return np.minimum(adjusted, 1.0)
