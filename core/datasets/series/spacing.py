"""How far apart a series' periods are, and so which dates come next."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core.base import notation
from core.compiled import Indices, Vector

# Dates are in days since 1970. NUMBER is for any other time: years, seconds or a count of rows.
MONTH, SECOND, WORKDAY, NUMBER = UNITS = "month", "second", "workday", "number"
# How a time is written. The first five are NumPy's units.
STYLES = ("M", "D", "m", "s", "ms", "quarter", "clock", "number")
DAY = 86400
# With fewer of its periods present, a calendar is not what the rows follow.
_FULLEST_GAPS = 0.6
# Periods in a season, by the seconds in a period.
_CYCLES = {7 * DAY: (52,), 14 * DAY: (26,), 28 * DAY: (13,), DAY: (7, 365)}


def instants(days: Any) -> Any:
    return np.round(np.asarray(days) * DAY * 1000).astype(np.int64).astype("M8[ms]")


def in_days(dates: Any) -> Vector:
    return np.asarray(np.asarray(dates).astype("M8[ms]").astype(np.int64) / (DAY * 1000))


@dataclass(frozen=True)
class Spacing:
    unit: str = NUMBER
    # So many of the unit make a period.
    step: float = 1.0
    style: str = "number"
    # For months: which day stands for one. 31 is its last.
    day: int = 1
    # For working days: which they are, from Monday.
    weekdays: str = "1111100"
    # If not, each time is the period after the one before, and `step` is only typical.
    is_even: bool = True

    @property
    def has_dates(self) -> bool:
        return self.unit != NUMBER

    @property
    def cycles(self) -> tuple[int, ...]:
        """The seasons that the calendar suggests, in periods, the likeliest first."""
        lengths: tuple[float, ...] = ()
        if self.unit == MONTH:
            lengths = (12 / self.step,)
        elif self.unit == WORKDAY:
            lengths = (self.weekdays.count("1"),)
        elif self.unit == SECOND:
            lengths = _CYCLES.get(int(self.step), (DAY / self.step, 7 * DAY / self.step))
        return tuple(int(n) for n in lengths if self.is_even and n % 1 == 0 and 2 <= n <= 1000)

    def places(self, times: Vector) -> Indices | None:
        """The period of each of these ascending times, from 0. None if they follow another."""
        if not self.is_even:
            return np.arange(len(times))
        if self.unit == MONTH:
            lengths = np.diff(instants(times).astype("M8[M]").astype(np.int64))
        elif self.unit == WORKDAY:
            days = instants(times).astype("M8[D]")
            lengths = np.busday_count(days[:-1], days[1:], self.weekdays)
        else:
            lengths = np.diff(times) * (DAY if self.unit == SECOND else 1)
        steps = lengths / self.step
        whole = np.round(steps)
        strays = np.count_nonzero((whole < 1) | (np.abs(steps - whole) > 0.2))
        if strays > len(steps) // 20 or len(times) < _FULLEST_GAPS * (whole.sum() + 1):
            return None
        return np.cumsum(np.r_[0, whole], dtype=np.int64)

    def after(self, times: Any, periods: Indices) -> Vector:
        if self.unit == MONTH:
            months = instants(times).astype("M8[M]") + periods * int(self.step)
            return np.minimum(in_days(months) + self.day - 1, in_days(months + 1) - 1)
        if self.unit == WORKDAY:
            days = instants(times).astype("M8[D]")
            return in_days(np.busday_offset(days, periods, "backward", self.weekdays))
        return np.asarray(times + periods * self.step / (DAY if self.unit == SECOND else 1))

    def written(self, times: Vector) -> list[str | float]:
        """Dates have the year first, which reads the same in every country."""
        if self.style == "number":
            numbers = (notation.significant(time, 12) for time in times.tolist())
            return [int(one) if one.is_integer() else one for one in numbers]
        if self.style == "quarter":
            months = instants(times).astype("M8[M]").astype(np.int64).tolist()
            return [f"{1970 + month // 12}-Q{month % 12 // 3 + 1}" for month in months]
        if self.style == "clock":
            texts = np.datetime_as_string(instants(times)).tolist()
            return [text[-12:].removesuffix(".000") for text in texts]
        dates = instants(times).astype(f"M8[{self.style}]")
        return [text.replace("T", " ") for text in np.datetime_as_string(dates).tolist()]


def spacing_of_numbers(times: Vector) -> Spacing:
    """For distinct times, ascending."""
    spacing = Spacing(step=notation.significant(_typical(np.diff(times)), 9))
    return replace(spacing, is_even=spacing.places(times) is not None)


def spacing_of_dates(times: Vector, example: str) -> Spacing:
    """For distinct dates, ascending, and one of them as the table has it."""
    seconds = instants(times).astype(np.int64) / 1000
    finest = (unit for unit, whole in (("ms", 1), ("s", 60), ("m", DAY)) if (seconds % whole).any())
    style = next(finest, "D")
    is_clock = bool(re.match(r"\d+:", example))
    fixed = Spacing(
        SECOND, max(0.001, round(_typical(np.diff(seconds)), 3)), "clock" if is_clock else style
    )
    if abs(fixed.step / DAY - round(fixed.step / DAY)) < 0.1 < fixed.step / DAY - 0.5:
        # Daily readings are not taken at the same minute.
        fixed = replace(fixed, step=float(DAY * round(fixed.step / DAY)))
    candidates = [fixed]
    weekdays = np.bincount((seconds // DAY + 3).astype(int) % 7, minlength=7) > 0
    if fixed.step == DAY and not weekdays.all() and times[-1] - times[0] >= 7:
        mask = "".join(str(int(works)) for works in weekdays)
        candidates.insert(0, Spacing(WORKDAY, 1, "D", weekdays=mask))
    # Whole weeks, such as every fourth, drift through the months.
    if fixed.step >= 28 * DAY and (np.diff(seconds) % fixed.step).any():
        candidates.insert(0, _monthly(times, example))
    fitting = (one for one in candidates if one.places(times) is not None)
    return next(fitting, replace(fixed, is_even=False))


def _monthly(times: Vector, example: str) -> Spacing:
    months = instants(times).astype("M8[M]")
    days = np.floor(times - in_days(months)) + 1
    are_ends = (np.floor(times) + 1 == in_days(months + 1)).mean() > 0.5
    step, style = max(1.0, _typical(np.diff(months.astype(np.int64)))), "D"
    if (days == 1).all() and len(re.findall(r"\d{1,4}|[^\W\d]{3,}", example)) <= 2:
        # 20210301 has a day, and 202103 has none.
        style = "D" if re.fullmatch(r"\d{8}", example) else "M"
    if re.search(r"(?i)(?<![a-z])[qt](?![a-z])", example) and ":" not in example:
        style = "quarter"
    return Spacing(MONTH, step, style, 31 if are_ends else int(np.median(days)))


def _typical(lengths: Any) -> float:
    return float(np.quantile(lengths, 0.5, method="lower")) if len(lengths) else 1.0
