"""Which of a table's columns tell the time, and its rows as one period after another."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.compiled import Indices, Matrix, Vector
from core.datasets.roles import CLOCK_NAME
from core.datasets.series.spacing import Spacing, in_days, spacing_of_dates, spacing_of_numbers
from core.tables import Column, Table
from core.tables.dates import times_of

# Nothing in 1, 2, 3, … shows that they count periods, and are not what a curve is drawn along.
PERIOD_NAME = re.compile(
    r"(year|a[ñn]o|month|mes|quarter|trimestre|week|semana|per[ií]odo?|date|fecha)(e?s)?\b", re.I
)
_YEARS = 1600, 2200
# As in III, Q3, T3, Trim. III, 3T and 3er trimestre.
_QUARTER = re.compile(r"(?:[qt][a-z]*\W*)??(iv|i{1,3}|[1-4])(?:\W*[a-zº]{0,3}\W*[qt][a-z]*)?\.?")
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}


def _are_years(column: Column) -> bool:
    distinct = column.distinct
    if not (column.is_number and len(distinct) > 1 and _YEARS[0] <= distinct[0] < _YEARS[1]):
        return False
    assert column.numbers is not None
    steps = np.diff(column.numbers[~column.missing])
    is_named = bool(PERIOD_NAME.match(column.original_name))
    is_listed = bool((steps >= 0).all() or (steps <= 0).all())
    is_even = np.median(np.diff(distinct)) <= 1 and distinct[-1] < 2100
    return bool(distinct[-1] <= _YEARS[1] and (is_named or (is_listed and is_even)))


def _months(column: Column) -> Vector | None:
    """Each row's month from 0, in a column of months' names or numbers, or of quarters."""
    if column.numbers is not None:
        is_whole = not (column.distinct % 1).any() and column.distinct[:1].tolist() == [1]
        months_each = {4: 3, 12: 1}.get(len(column.distinct), 0)
        is_cycle = is_whole and months_each and column.distinct[-1] == len(column.distinct)
        return (column.numbers - 1) * months_each if is_cycle else None
    if column.times is not None or not 4 <= len(column.labels) <= 12:
        return None
    names = _as_quarters(column.labels) or column.labels
    days = times_of(replace(column, labels=tuple(f"{name} 1970" for name in names)))[:, 0]
    return None if (np.isnan(days) & ~column.missing).any() else np.round(days / 30.4)


def _as_quarters(labels: Sequence[str]) -> list[str]:
    """Q1 to Q4, if that is what they all are."""
    found = [_QUARTER.fullmatch(label.lower()) for label in labels]
    names = [f"Q{_ROMAN.get(one[1], one[1])}" for one in found if one]
    return names if len(names) == len(labels) else []


def _carried_down(years: Vector) -> Vector:
    """A sheet often names each year once, beside its first month."""
    return years[np.maximum.accumulate(np.where(np.isnan(years), 0, np.arange(len(years))))]


def time_columns(table: Table, others: Sequence[Column] = ()) -> list[Column]:
    """Dates; years, with their months or quarters; months' names; or evenly spaced numbers."""
    columns = [one for one in table.columns if one not in others]
    if dated := [one for one in columns if one.times is not None]:
        days = [one for one in dated if not _is_clock(one)]
        return [*days[:1], *[one for one in dated if _is_clock(one)][:1]]
    within = [one for one in columns if _months(one) is not None]
    if years := [one for one in columns if _are_years(one)]:
        return years[:1] + within[:1] * (len(years[0].distinct) < 0.6 * table.rows)
    # With no year, I to IV are as likely to be grades or groups.
    if named := [one for one in within if not one.is_number and _are_periods(one)]:
        return named[:1]
    for column in sorted(columns[:2], key=lambda one: not is_named_as_time(one)):
        if column.numbers is not None and len(column.distinct) == table.rows > 2:
            if PERIOD_NAME.match(column.original_name):
                return [column]
            steps = np.diff(column.numbers)
            is_listed = (steps > 0).all() or (steps < 0).all()
            if is_listed and np.isclose(steps, np.median(steps), rtol=0.02).mean() > 0.8:
                return [column]
    return []


def _are_periods(column: Column) -> bool:
    is_roman = all(label.lower() in _ROMAN for label in column.labels)
    return not is_roman or is_named_as_time(column)


def is_named_as_time(column: Column) -> bool:
    name = column.original_name
    return bool(PERIOD_NAME.match(name) or CLOCK_NAME.match(name)) and name.lower() != "x"


def are_calendar(columns: Sequence[Column]) -> bool:
    """Whether these can be nothing but the periods of a series."""
    first = columns[0]
    is_named = bool(PERIOD_NAME.match(first.original_name))
    return first.times is not None or not first.is_number or is_named or _are_years(first)


def _example(column: Column) -> str:
    return column.text(int(column.missing.argmin()))


def _is_clock(column: Column) -> bool:
    return column.times is not None and bool(re.match(r"\d+:", _example(column)))


def _unwound(times: Vector, turn: float) -> Vector:
    """Hours with no day, or months with no year, begin again after each turn."""
    known = np.flatnonzero(~np.isnan(times))
    steps, unwound = np.diff(times[known]), times.copy()
    unwound[known[1:]] -= turn * np.cumsum(np.round(steps / turn) * (np.abs(steps) < turn))
    return unwound


def read_times(columns: Sequence[Column], rows: int) -> tuple[Vector, str] | None:
    """Each row's time, and for dates an example of how to write one. None if they tell no time."""
    if not columns:
        return np.arange(1.0, rows + 1), ""
    first, last = columns[0], columns[-1]
    if first.times is not None and last.times is not None:
        if len(columns) == 2:
            return first.times + last.times, _example(first)
        return _unwound(first.times, 1) if _is_clock(first) else first.times, _example(first)
    if first.numbers is None:
        months = _months(first) if len(columns) == 1 else None
        return None if months is None else (_unwound(months, 12) + 1, "")
    if not _are_years(first):
        return (first.numbers, "") if len(columns) == 1 else None
    months = 12 * (first.numbers - 1970)
    if len(columns) == 2:
        if (within := _months(last)) is None:
            return None
        months = _carried_down(months) + within
    elif not (first.distinct % 1).any() or np.nanmax(np.abs(months - np.round(months))) > 0.1:
        return first.numbers, ""
    # Years with decimals, such as 1949.083, are months too.
    known, days = ~np.isnan(months), np.full(rows, np.nan)
    whole = np.round(months[known]).astype(np.int64)
    days[known] = in_days(whole.astype("M8[M]"))
    return days, "1970-01" if (whole % 3).any() else "1970-Q1"


@dataclass(frozen=True, eq=False)
class Timeline:
    """From the first period that has every target to the last."""

    spacing: Spacing
    times: Vector
    # A row for each period, a column for each series. NaN for a gap.
    values: Matrix
    # How many of the table's rows are in each period.
    counts: Indices
    was_sorted: bool


def spacing_of(times: Vector, example: str, is_even: bool) -> Spacing:
    distinct = np.unique(times[~np.isnan(times)])
    spacing = spacing_of_dates(distinct, example) if example else spacing_of_numbers(distinct)
    return replace(spacing, is_even=spacing.is_even and is_even)


def timeline(
    times: Vector, values: Matrix, targets: int, spacing: Spacing, adds: bool
) -> Timeline | None:
    """Rows of one period are averaged, or their targets added. None if the times do not follow
    the spacing, or no row is whole."""
    is_whole = ~np.isnan(times) & ~np.isnan(values[:, :targets]).any(axis=1)
    if not is_whole.any():
        return None
    kept = (times >= times[is_whole].min()) & (times <= times[is_whole].max())
    times, values = times[kept], values[kept]
    distinct, which = np.unique(times, return_inverse=True)
    if (places := spacing.places(distinct)) is None:
        return None
    periods, count = places[which], int(places[-1]) + 1
    sums = np.column_stack([np.bincount(periods, np.nan_to_num(one), count) for one in values.T])
    known = np.column_stack([np.bincount(periods, ~np.isnan(one), count) for one in values.T])
    is_added = adds & (np.arange(values.shape[1]) < targets)
    merged = np.where(known > 0, sums / np.where(is_added, 1, np.maximum(known, 1)), np.nan)
    before = np.searchsorted(places, np.arange(count), "right") - 1
    missed = np.arange(count) - places[before]
    dates = np.where(missed > 0, spacing.after(distinct[before], missed), distinct[before])
    counts = np.bincount(periods[is_whole[kept]], minlength=count)
    return Timeline(spacing, dates, merged, counts, bool((np.diff(times) < 0).any()))
