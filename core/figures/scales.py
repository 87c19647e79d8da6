"""Axes that may be logarithmic, worked out here so that Matplotlib draws only plain ones.

Its own log axes make dozens of minor ticks and typeset each label, several times the cost.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from core import notation
from core.compiled import Vector
from core.figures.plot import fitting_ticks, round_ticks

# Below this many decades under the largest value there is only rounding.
DECADES = 14
HUGE = 1e99


def power_of_ten(exponent: float) -> str:
    return {0: "1", 1: "10"}.get(round(exponent)) or "10" + notation.superscript(round(exponent))


def extremes(values: Vector) -> tuple[float, float, float]:
    """The least, the least positive and the greatest of those that are not absurd."""
    usable = np.abs(values) < HUGE
    return (
        values.min(where=usable, initial=HUGE),
        values.min(where=usable & (values > 0), initial=HUGE),
        values.max(where=usable, initial=-HUGE),
    )


@dataclass(frozen=True)
class Scale:
    """From values to the unit interval. If it is logarithmic, `low` and `high` are exponents."""

    low: float
    high: float
    log: bool

    @staticmethod
    def over(ranges: list[tuple[float, float, float]], signed: bool = True) -> "Scale":
        """For these `extremes`. Logarithmic, unless `signed` and there are negative values."""
        least, positive, most = np.array([*ranges, (HUGE, HUGE, -HUGE)]).T
        least, positive, most = float(least.min()), float(positive.min()), float(most.max())
        if signed and least < -1e-12 * abs(most):
            return Scale.linear(least, most)
        if most <= 0:
            return Scale(-DECADES, 0, log=True)
        if least > 0 and most < 50 * least:
            # Whole decades would flatten it.
            return Scale(
                math.floor(10 * math.log10(least) - 0.2) / 10,
                math.ceil(10 * math.log10(most) + 0.2) / 10,
                log=True,
            )
        high = math.floor(math.log10(most)) + 1
        # An exact zero is drawn on the edge, well below everything else.
        low = high - DECADES if least <= 0 else math.floor(math.log10(positive))
        return Scale(max(low, high - DECADES), high, log=True)

    @staticmethod
    def linear(least: float, most: float) -> "Scale":
        margin = 0.05 * (most - least)
        if margin <= 1e-10 * abs(most):
            margin = 0.5 * abs(most) or 1.0
        return Scale(least - margin, most + margin, log=False)

    def fraction(self, values: Any) -> Vector:
        heights = np.log10(np.maximum(values, 10.0**self.low)) if self.log else values
        return np.asarray((heights - self.low) / (self.high - self.low))

    def ticks(self, length: float, across: bool = False) -> dict[float, str]:
        """For an axis of this many points, upright unless `across`."""
        if self.log and self.high - self.low < 2:
            # Too short for powers of ten to mark it.
            plain = fitting_ticks(10**self.low, 10**self.high, length)
            if self.high - self.low > 0.7:
                decades = range(math.floor(self.low), math.ceil(self.high))
                steps = (float(f"{m}e{e}") for e in decades for m in (1, 2, 5))
                plain = {
                    v: notation.number(v) for v in steps if self.low <= math.log10(v) <= self.high
                }
            return {float(self.fraction(value)): text for value, text in plain.items() if value > 0}
        if across and not self.log:
            ticks = fitting_ticks(self.low, self.high, length)
        else:
            ticks = round_ticks(
                self.low, self.high, min(length / (30 if across else 20), 8), self.log
            )
        return {
            (value - self.low) / (self.high - self.low): power_of_ten(value) if self.log else text
            for value, text in ticks.items()
        }
