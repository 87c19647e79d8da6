"""Axes that may be logarithmic, worked out here so that Matplotlib draws only plain ones.

Its own log axes make dozens of minor ticks and typeset each label, several times the cost.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.base import notation
from core.compiled import Vector
from core.figures.common.plot import fitting_ticks, round_ticks

# An exact zero is drawn at least this many decades under the largest value.
DECADES = 14
HUGE = 1e99


def power_of_ten(exponent: float) -> str:
    return {0: "1", 1: "10"}.get(round(exponent)) or "10" + notation.superscript(round(exponent))


def extremes(values: Vector, noise: float = 0.0) -> tuple[float, float, float]:
    """The least, the least positive and the greatest of those that are not absurd. Any that is
    smaller than `noise` counts as zero."""
    low, high = values.min(initial=HUGE), values.max(initial=-HUGE)
    if noise < low <= high < HUGE:
        # The usual case, which takes a tenth of the time on a long run.
        return low, low, high
    values = np.where(np.abs(values) < noise, 0.0, values) if noise else values
    usable = np.abs(values) < HUGE
    return (
        values.min(where=usable, initial=HUGE),
        values.min(where=usable & (values > 0), initial=HUGE),
        values.max(where=usable, initial=-HUGE),
    )


def extremes_of_ends(values: Vector) -> tuple[float, float, float]:
    """Of many runs' final F. What is rounding beside the highest counts as zero, unless that
    would flatten a good part of them."""
    sizes = np.abs(values[np.abs(values) < HUGE])
    if not len(sizes):
        return extremes(values)
    quartile = np.quantile(sizes[:: 1 + len(sizes) // 4000], 0.25)
    return extremes(values, max(min(10.0**-DECADES * sizes.max(), quartile), 1e-300))


@dataclass(frozen=True)
class Scale:
    """From values to the unit interval. If it is logarithmic, `low` and `high` are exponents."""

    low: float
    high: float
    log: bool
    # Whether zero, and all else under a logarithmic axis, is drawn on its edge, which says so.
    gathers: bool = False

    def __post_init__(self) -> None:
        # A lone value, or two that rounding has made one, goes in the middle.
        if self.low == self.high:
            margin = 0.5 if self.log else 0.5 * abs(self.low) or 1.0
            object.__setattr__(self, "low", self.low - margin)
            object.__setattr__(self, "high", self.high + margin)

    @staticmethod
    def over(ranges: list[tuple[float, float, float]], signed: bool = True) -> "Scale":
        """For these `extremes`. Logarithmic, unless `signed` and there are negative values."""
        least, positive, most = np.array([*ranges, (HUGE, HUGE, -HUGE)]).T
        least, positive, most = float(least.min()), float(positive.min()), float(most.max())
        if signed and least < -1e-12 * abs(most):
            return Scale.linear(least, most)
        if most <= 0:
            return Scale(-DECADES, 0, log=True, gathers=True)
        if least > 0 and most < 50 * least:
            # Whole decades would flatten it.
            return Scale(
                math.floor(10 * math.log10(least) - 0.2) / 10,
                math.ceil(10 * math.log10(most) + 0.2) / 10,
                log=True,
            )
        low, high = math.floor(math.log10(positive)), math.floor(math.log10(most)) + 1
        if least > 0:
            return Scale(low, high, log=True)
        return Scale(max(min(low - 1, high - DECADES), -323), high, log=True, gathers=True)

    @staticmethod
    def linear(least: float, most: float) -> "Scale":
        margin = 0.05 * (most - least)
        if margin <= 1e-10 * abs(most):
            margin = 0.5 * abs(most) or 1.0
        return Scale(least - margin, most + margin, log=False)

    @staticmethod
    def spanning(values: Vector) -> "Scale":
        """Linear, over those that are not absurd."""
        least, _, most = extremes(np.asarray(values, float))
        return Scale.linear(min(least, most), most)

    def fraction(self, values: Any) -> Vector:
        heights = np.log10(np.maximum(values, 5e-324)) if self.log else values
        shares = (heights - self.low) / (self.high - self.low)
        return np.asarray(np.maximum(shares, 0) if self.gathers else shares)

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
        marks = {
            (value - self.low) / (self.high - self.low): power_of_ten(value) if self.log else text
            for value, text in ticks.items()
        }
        if self.gathers:
            clear = {at: text for at, text in marks.items() if at * length > (34 if across else 11)}
            return {0.0: "≤" + power_of_ten(self.low)} | clear
        return marks
