"""Reads a column of dates or times as days since 1970.

It goes by patterns, not the system's locale, so that a table means the same on every computer.
"""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from core.compiled import Vector
from core.tables.cells import is_gap, spelling, spread
from core.tables.table import Column

DAY_FIRST, MONTH_FIRST = ORDERS = "day-first", "month-first"

_MONTH_NAMES = (
    "january enero", "february febrero", "march marzo", "april abril", "may mayo", "june junio",
    "july julio", "august agosto", "september septiembre setiembre", "october octubre",
    "november noviembre", "december diciembre",
)  # fmt: skip
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, len(name))
}
_CLOCK = re.compile(
    r"(?:^|(?<=\d)t|[ ,_]+)(\d{1,3}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?"
    r" ?(?:([ap])\.? ?m\.?)? ?(?:z|utc|gmt|h|hrs?|([+-])(\d\d):?(\d\d)?)?$"
)
_FILLER = re.compile(
    r"^(mon|tue|wed|thu|fri|sat|sun|lun|martes|mi[eé]|jue|vie|s[aá]b|dom)\w*\.?,? "
    r"|\b(del?|of)\b|(?<=\d)(st|nd|rd|th)\b"
)
_YEAR = r"(?P<y>(?:1[6-9]|2[01])\d\d)"
_ANY_YEAR = r"(?P<y>(?:1[6-9]|2[01])?\d\d)"
_NAME, _GAP = r"(?P<name>[a-z]{3,10})", r"[-/., ]*"
# `a` and `b` are a day and a month, in either order.
_FORMS = [
    re.compile(form)
    for form in (
        rf"{_YEAR}[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)",
        rf"(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.]{_YEAR}",
        r"(?P<a>\d\d?)[-/](?P<b>\d\d?)[-/](?P<y>\d\d)",
        r"(?P<a>\d\d)\.(?P<b>\d\d)\.(?P<y>\d\d)",
        rf"{_YEAR}[-/m](?P<m>\d\d?)",
        rf"(?P<m>\d\d?)[-/]{_YEAR}",
        rf"{_YEAR}(?P<m>\d\d)(?P<d>\d\d)?",
        rf"{_YEAR}{_GAP}[qt](?P<quarter>[1-4])",
        rf"[qt](?P<quarter>[1-4]){_GAP}{_ANY_YEAR}",
        rf"(?P<quarter>[1-4])[qt]{_GAP}{_ANY_YEAR}",
        rf"{_YEAR}-?w(?P<week>\d\d?)",
        rf"{_NAME}{_GAP}{_ANY_YEAR}",
        rf"{_YEAR}{_GAP}{_NAME}(?:{_GAP}(?P<d>\d\d?))?\.?",
        rf"(?P<d>\d\d?){_GAP}{_NAME}(?:{_GAP}{_ANY_YEAR})?\.?",
        rf"{_NAME}{_GAP}(?P<d>\d\d?)[-/., ]+{_ANY_YEAR}",
    )
]
_EPOCH = date(1970, 1, 1).toordinal()
# A year of two digits is in the hundred that begin here. One that is left out is a leap year.
_FIRST_YEAR, _ANY_LEAP_YEAR = 1945, "2000"
# As among numbers, one cell in this many may be a slip.
_CELLS_PER_STRAY = 20
_FEWEST_CODED = 10


class Dates(NamedTuple):
    # Each row's time under each order that suits the column. NaN for a gap.
    readings: dict[str, Vector]

    @property
    def is_doubtful(self) -> bool:
        first, *others = self.readings.values()
        return any(not np.array_equal(first, other, equal_nan=True) for other in others)

    @property
    def likeliest(self) -> str:
        """The order that spaces the dates more evenly; failing that, the day first."""

        def unevenness(order: str) -> float:
            days = self.readings[order]
            steps = np.diff(np.unique(np.floor(days[~np.isnan(days)])))
            return round(float(np.log2(steps.max() / np.median(steps)))) if len(steps) else 0

        return min(self.readings, key=unevenness)


def dates_in(column: Column) -> Dates | None:
    """None unless nearly all its cells are dates or times. Numbers may be, as 20210301 is."""
    if column.numbers is not None:
        values = column.numbers[~column.missing]
        if not len(values) or values.min() < 190001 or (values % 1).any():
            return None
        if len(column.distinct) < _FEWEST_CODED:
            return None
    sample = spread(_texts(column, 60), 60)
    if 2 * np.isnan(_days(sample)).all(axis=1).sum() >= len(sample):
        return None
    days = times_of(column)
    known = np.isfinite(days).sum(axis=0)
    present = int((~column.missing).sum())
    if column.codes is not None:
        gaps = [code for code, label in enumerate(column.labels) if is_gap(label, True)]
        present -= int(np.isin(column.codes, gaps).sum())
    if present - known.max() > (0 if column.is_number else present // _CELLS_PER_STRAY):
        return None
    return Dates({order: days[:, k] for k, order in enumerate(ORDERS) if known[k] == known.max()})


def is_date(text: str) -> bool:
    return not np.isnan(_days([spelling(text)])).all()


def month_named(text: str) -> int:
    """From 1; or 0 if it is no month's name."""
    return _MONTHS.get(text.lower().rstrip("."), 0)


def times_of(column: Column) -> Vector:
    """A row for each row, a column for each of ORDERS. NaN for whatever is not a date."""
    days = np.vstack([_days(_texts(column)), [np.nan, np.nan]])
    return days[column.levels]


def _texts(column: Column, most: int | None = None) -> Sequence[str]:
    if column.numbers is None:
        return column.labels
    values = column.distinct[:: len(column.distinct) // most + 1 if most else 1]
    return [spelling(value) for value in values.tolist()]


def _days(texts: Sequence[str]) -> Vector:
    # Readings taken through the day share their dates.
    known: dict[str, tuple[float, float]] = {"": (0.0, 0.0)}
    days = []
    for text in texts:
        day, fraction = _without_clock(text.lower())
        if day not in known:
            known[day] = _day(day)
        days.append((known[day][0] + fraction, known[day][1] + fraction))
    return np.array(days).reshape(-1, 2)


def _without_clock(text: str) -> tuple[str, float]:
    if ":" not in text or not (found := _CLOCK.search(text)):
        return text, 0.0
    hour, minute, second, half, sign, zone_hour, zone_minute = found.groups("0")
    hours = int(hour) if half == "0" else int(hour) % 12 + 12 * (half == "p")
    zone = (-1 if sign == "-" else 1) * (60 * int(zone_hour) + int(zone_minute))
    seconds = 60 * (60 * hours + int(minute) - zone) + float(second.replace(",", "."))
    return text[: found.start()], seconds / 86400


def _day(text: str) -> tuple[float, float]:
    text = _FILLER.sub("", text).strip()
    for form in _FORMS:
        if found := form.fullmatch(text):
            parts = {key: value for key, value in found.groupdict().items() if value}
            if "a" not in parts:
                return (_ordinal(parts),) * 2
            a, b = parts["a"], parts["b"]
            return _ordinal(parts | {"d": a, "m": b}), _ordinal(parts | {"d": b, "m": a})
    return np.nan, np.nan


def _ordinal(parts: dict[str, str]) -> float:
    year = int(parts.get("y", _ANY_LEAP_YEAR))
    if year < 100:
        year = _FIRST_YEAR + (year - _FIRST_YEAR) % 100
    try:
        if "week" in parts:
            return date.fromisocalendar(year, int(parts["week"]), 1).toordinal() - _EPOCH
        if "quarter" in parts:
            month = 3 * int(parts["quarter"]) - 2
        else:
            month = _MONTHS.get(parts["name"], 0) if "name" in parts else int(parts["m"])
        return date(year, month, int(parts.get("d", 1))).toordinal() - _EPOCH
    except ValueError:
        return np.nan
