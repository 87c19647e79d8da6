"""How the right answers to one question are spread over the variants."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

BINS = 16


class Spread(NamedTuple):
    low: float
    median: float
    high: float
    distinct: int
    # How many fall in each of some equal parts of the range, or on each choice.
    counts: list[int]


def spread_of(answers: Collection[float], choices: int = 0) -> Spread:
    values = np.array([*answers])
    low, high = float(values.min()), float(values.max())
    if choices:
        counts = np.bincount(values.astype(int) - 1, minlength=choices)
    else:
        shares = (values - low) / (high - low) if high > low else np.full(len(values), 0.5)
        counts = np.histogram(shares, BINS, (0, 1))[0]
    distinct = len({f"{value:.9g}" for value in values})
    return Spread(low, float(np.median(values)), high, distinct, counts.tolist())
