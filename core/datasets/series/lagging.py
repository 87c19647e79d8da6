"""What a network is given of a series' past, and how its output becomes the next value.

A tanh network cannot reach a level that it has not seen, so it learns departures from a plain rule:

    z(t) = y(t), or log y(t)
    w(t) = z(t), or z(t) − z(t − 1)
    u(t) = w(t) − the mean of w(t − s), w(t − 2s), …    with a season of s periods; or else w(t)

Its inputs are u(t − k) for each lag k, and its target is u(t). Every step looks only backwards.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.compiled import Indices, Matrix

# From a row of inputs for each case to a row of outputs.
Respond = Callable[[Matrix], Matrix]


@dataclass(frozen=True)
class Lagging:
    """Its arrays have a row for each period and a column for each series: the targets, and then
    any other inputs, which have no logarithm or season. Several may be stacked."""

    lags: tuple[int, ...] = (1,)
    targets: int = 1
    differences: bool = True
    season: int = 0
    # How many of them are averaged, at most.
    seasons: int = 1
    # For logarithms: where each target's goes on as a straight line, so that 0 has one too.
    floors: tuple[float, ...] = ()

    @property
    def reach(self) -> int:
        """The fewest periods that a forecast can start from."""
        return max(*self.lags, self.season) + self.differences

    @property
    def depth(self) -> int:
        """The most that it depends on."""
        return max(self.lags) + self.season * self.seasons + self.differences

    def coded(self, values: Matrix) -> Matrix:
        z = np.array(values, float)
        for k, floor in enumerate(self.floors):
            y = z[..., k]
            z[..., k] = np.log(np.maximum(y, floor)) + np.minimum(y / floor - 1, 0)
        return z

    @np.errstate(all="ignore")
    def decoded(self, z: Matrix) -> Matrix:
        values = np.array(z, float)
        for k, floor in enumerate(self.floors):
            above = z[..., k] - np.log(floor)
            values[..., k] = floor * np.where(above > 0, np.exp(above), 1 + above)
        return values

    def expected(self, z: Matrix, periods: Any) -> Matrix:
        """z at these periods by the plain rule. NaN where the past is too short for it."""
        rule = _at(z, periods - 1) if self.differences else np.zeros_like(_at(z, periods))
        if self.season:
            before = periods[:, None] - self.season * np.arange(1, self.seasons + 1)
            own = z[..., : self.targets]
            w = _at(own, before) - (_at(own, before - 1) if self.differences else 0)
            with np.errstate(invalid="ignore"):
                rule[..., : self.targets] += np.nansum(w, axis=-2) / (~np.isnan(w)).sum(axis=-2)
        return rule

    def departures(self, z: Matrix, periods: Indices) -> Matrix:
        """u. In the first season there is nothing to depart from, and it is 0."""
        u = _at(z, periods) - self.expected(z, periods)
        return np.where(np.isnan(u), 0.0, u)

    def filled(self, values: Matrix) -> Matrix:
        """z, with each gap filled from before it: by the plain rule, or with the last value."""
        z = self.coded(values)
        gaps = np.isnan(z)
        # Only another input can begin with a gap.
        z[0] = np.nan_to_num(z[gaps.argmin(axis=0), np.arange(z.shape[1])])
        for period in np.flatnonzero(gaps[1:].any(axis=1)) + 1:
            guess = z[period - 1].copy()
            if self.season and period >= self.season + self.differences:
                guess[: self.targets] = self.expected(z, np.array([period]))[0, : self.targets]
            z[period] = np.where(gaps[period], guess, z[period])
        return z

    @np.errstate(all="ignore")
    def ahead(self, respond: Respond, z: Matrix, origins: Indices, steps: int) -> Matrix:
        """The targets' z for the periods from each origin on, knowing only those before it. Each
        forecast is fed back as if it had happened. Other inputs stay at their last value."""
        depth, lags = self.depth, np.array(self.lags)
        past = _at(z, origins[:, None] + np.arange(-depth, 0))
        paths = np.concatenate([past, np.repeat(past[:, -1:], steps, axis=1)], axis=1)
        for period in range(depth, depth + steps):
            inputs = self.departures(paths, period - lags).transpose(0, 2, 1)
            rule = self.expected(paths, np.array([period]))[:, 0, : self.targets]
            paths[:, period, : self.targets] = rule + respond(inputs.reshape(len(origins), -1))
        # Nothing follows from a forecast that has overflowed.
        future = paths[:, depth:, : self.targets]
        return np.where(np.cumsum(~np.isfinite(future), axis=1) > 0, np.nan, future)


def _at(z: Matrix, periods: Any) -> Matrix:
    """NaN before the first."""
    return np.where((periods < 0)[..., None], np.nan, z[..., np.maximum(periods, 0), :])
