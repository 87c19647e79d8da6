"""Chooses a series' lags, season, differences and logarithm from the periods before its test.

Each way is judged by a linear autoregression, which takes no time to fit, and by Schwarz's
criterion: n log(mean squared error) + log(n) for each weight. Lower is better.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from core.compiled import Matrix, Vector
from core.datasets.series.lagging import Lagging

FEWEST_PATTERNS = 4
_MOST_LAGS, _PATTERNS_PER_LAG, _MOST_PERIODS, _MOST_OTHERS = 12, 5, 3000, 20
_SEASONS = (1, 2, 4, 8)
# What must be gained to learn the values themselves, since a random walk can pass for steady; and
# to use a season that the calendar does not suggest, or another column, since many are tried.
_FOR_LEVELS, _FOR_A_FIND = 8.0, 6.0
# And for any other step away from the plainest way.
_FOR_A_CHANGE = 2.0
# And, over their number, for a season that only a few periods vouch for.
_FOR_FEW = 25.0


@dataclass(frozen=True)
class Stated:
    """None for what is to be chosen."""

    lags: tuple[int, ...] | None = None
    differences: bool | None = None
    logarithm: bool | None = None
    season: int | None = None
    seasons: int | None = None


def choose(values: Matrix, cycles: Sequence[int], stated: Stated, training: int) -> Lagging:
    """`values` has a column for each target. `cycles` are the seasons of the calendar. The first
    `training` periods must hold a season, and some patterns after it."""
    lowest = np.nanmin(values, axis=0)
    floors = tuple((lowest / 10).tolist()) if (lowest > 1e-100).all() else ()
    values = values[-_MOST_PERIODS:]
    # Gaps are bridged here, since only the choice depends on it.
    periods = np.arange(len(values))
    known = [~np.isnan(one) for one in values.T]
    values = np.column_stack(
        [np.interp(periods, periods[k], one[k]) for one, k in zip(values.T, known, strict=True)]
    )
    # Many lags would fit a short series by luck, so the rest is chosen as if none were stated.
    chosen = _best_season(_Judge(values, floors, stated, cycles), training - FEWEST_PATTERNS)
    return replace(chosen, lags=stated.lags or chosen.lags)


def _best_season(judge: "_Judge", longest: int) -> Lagging:
    values, stated, cycles = judge.values, judge.stated, judge.cycles
    if stated.season is not None:
        return judge.best(stated.season, stated.season + 1)[1]
    chosen = judge.best(0, 1)[1]
    for season in dict.fromkeys([*cycles, *_strongest_cycle(values)]):
        start = max(season, chosen.season) + 1
        if season <= longest and (count := len(values) - start) >= FEWEST_PATTERNS:
            # Both on the same periods.
            score, lagging = judge.best(season, start)
            needed = _FOR_A_FIND * bool(season not in cycles or chosen.season) + _FOR_FEW / count
            if score + needed < judge.best(chosen.season, start)[0]:
                chosen = lagging
    return chosen


def _strongest_cycle(values: Matrix) -> list[int]:
    """The highest peak in the autocorrelation of the changes, and of the detrended values."""
    count, found = len(values), []
    for one in np.diff(values[:, 0]), _detrended(values[:, 0]):
        one = (one - one.mean()) / (np.abs(one).max() or 1)
        longest = min(count * 2 // 5, 400)
        r = np.correlate(np.r_[one, np.zeros(longest + 1)], one, "valid")
        peaks = [k for k in range(2, longest + 1) if r[k - 1] < r[k] >= r[k + 1]]
        if peaks and r[best := max(peaks, key=r.__getitem__)] > 2 * r[0] / np.sqrt(count):
            found.append(best)
    return found


def _detrended(values: Vector) -> Vector:
    time = np.arange(len(values)) - (len(values) - 1) / 2
    return np.asarray(values - values.mean() - time * (time @ values) / (time @ time))


def _has_trend(values: Matrix, season: int) -> bool:
    """Large swings can hide one from a line, but not from the change over a whole season."""
    if 0 < season < len(values) - 1:
        changes = values[season:] - values[:-season]
        if (np.abs(changes.mean(axis=0)) > changes.std(axis=0) / 2).any():
            return True
    return any(np.var(_detrended(one)) < 0.85 * np.var(one) for one in values.T)


@dataclass(frozen=True, eq=False)
class _Judge:
    values: Matrix
    floors: tuple[float, ...]
    stated: Stated
    cycles: Sequence[int]

    def best(self, season: int, start: int) -> tuple[float, Lagging]:
        """With this season, judged on the periods from `start`."""
        start = min(start, len(self.values) - 1)
        judged = (self._judged(form, start) for form in self._forms(season))
        return min(judged, key=lambda pair: pair[0])

    def _forms(self, season: int) -> Iterator[Lagging]:
        stated, values = self.stated, self.values
        has_trend = _has_trend(values, season)
        logarithms = [False, True] if self.floors else [False]
        most = len(values) // max(season, 1)
        # Later periods will have more seasons behind them, so a tie goes to the longer mean.
        averaged = [count for count in _SEASONS[::-1] if count < 2 * most + 2] if season else [1]
        for difference, logarithm, seasons in product(
            [True, False] if stated.differences is None else [stated.differences],
            logarithms if stated.logarithm is None else [stated.logarithm],
            [stated.seasons] if stated.seasons and season else averaged,
        ):
            # Taking off the last season alone removes a trend, as differences do.
            is_steady = difference or not has_trend or (season and seasons == 1)
            if not (is_steady or stated.differences is False):
                continue
            floors = self.floors if logarithm else ()
            yield Lagging((1,), values.shape[1], difference, season, seasons, floors)

    def _judged(self, form: Lagging, start: int) -> tuple[float, Lagging]:
        z = form.coded(self.values)
        u, count = form.departures(z, np.arange(len(z))), len(z) - start
        # The logarithm's errors are in other units: this is its Jacobian.
        score = 2 * float(z[start:].sum()) + _FOR_A_CHANGE if form.floors else 0.0
        score += 0 if form.differences else _FOR_A_CHANGE if form.season else _FOR_LEVELS
        near = tuple(range(1, max(1, min(_MOST_LAGS, count // _PATTERNS_PER_LAG)) + 1))
        cycle = form.season or next(iter(self.cycles), 0)
        options = []
        for far in [(), (cycle,), (cycle, cycle + 1)] if 1 < cycle < count / 3 else [()]:
            lags = (*far, *(lag for lag in near if lag not in far))
            nested = np.sum([_nested(one, _lagged(one, lags), start) for one in u.T], axis=0)
            options += [(float(nested[k]), lags[: k + 1]) for k in range(len(far), len(lags))]
        least, lags = min(options)
        return score + least, replace(form, lags=tuple(sorted(lags)))


def _lagged(u: Vector, lags: Sequence[int]) -> Matrix:
    padded = np.r_[np.full(max(lags), u.mean()), u]
    return np.column_stack([padded[max(lags) - lag : len(padded) - lag] for lag in lags])


def _nested(target: Vector, inputs: Matrix, start: int) -> Vector:
    """The criterion with the first input, the first two, and so on."""
    both = np.column_stack([inputs, target])[start:]
    count, sizes = len(both), np.abs(both).max(axis=0) + 1e-150
    both = (both - both.mean(axis=0)) / sizes
    # The last row of Cholesky's factor holds what each input explains beyond those before it.
    last = np.linalg.cholesky(both.T @ both + 1e-9 * count * np.eye(len(sizes)))[-1]
    squares = np.cumsum(last[::-1] ** 2)[::-1][1:]
    weights = np.arange(2, len(sizes) + 1)
    # The last factor is Hurvich and Tsai's, for few patterns.
    penalty = np.log(count) * weights * count / np.maximum(count - weights - 1, 0.5)
    return np.asarray(count * (np.log(squares / count) + 2 * np.log(sizes[-1])) + penalty)


def with_others(
    values: Matrix, lagging: Lagging, keeps_lags: bool, keeps_all: bool
) -> tuple[Lagging, list[int]]:
    """`values` has other columns after the targets. Those whose past helps, by their place among
    the others, and the lags to take them at."""
    values = values[-_MOST_PERIODS:]
    u = lagging.departures(lagging.filled(values), np.arange(len(values)))
    targets, start = lagging.targets, min(lagging.reach, len(values) - 1)
    others = range(values.shape[1] - targets)

    def judged(used: list[int]) -> tuple[float, tuple[int, ...]]:
        options = []
        for near in range(1 if keeps_lags or not used else 5):
            lags = tuple(sorted({*lagging.lags, *range(1, near + 1)}))
            columns = [*range(targets), *(targets + k for k in used)]
            inputs = np.hstack([_lagged(u[:, k], lags) for k in columns])
            score = sum(float(_nested(u[:, k], inputs, start)[-1]) for k in range(targets))
            options.append((score + _FOR_A_FIND * len(used), lags))
        return min(options)

    used = list(others) if keeps_all else []
    best = judged(used)
    for other in () if keeps_all else others[:_MOST_OTHERS]:
        if (trial := judged([*used, other])) < best:
            best, used = trial, [*used, other]
    return replace(lagging, lags=best[1]), used
