"""A table as a lab takes it: with its columns renamed, its gap values out and its dates as time."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import N_, tr
from core.datasets.gap_values import Suspect, suspects
from core.datasets.source import column_named, listed
from core.settings.parameters import Choice, is_number
from core.settings.toml_section import MAX_TEXT, Section, quoted
from core.tables import Column, Note, Table
from core.tables.cells import spelling
from core.tables.dates import DAY_FIRST, MONTH_FIRST, ORDERS, Dates, dates_in
from core.tables.notes import Answer, answers

DATES = Choice(
    "dates", N_("Dates"), "auto",
    options={"auto": N_("Detect"), DAY_FIRST: N_("Day first"), MONTH_FIRST: N_("Month first"),
             "labels": N_("As labels")},
    help=N_("Dates are read as time. This says which comes first in one such as 03/04/2021."),
)  # fmt: skip
KEYS = ("rename", "gap_values")

# The values that are gaps in each column.
Gaps = dict[Column, tuple[float, ...]]


@dataclass(frozen=True)
class Prepared:
    table: Table
    notes: list[Note]
    choices: dict[str, Any]


def prepared(section: Section, table: Table) -> Prepared:
    stated = repr([section.values.get(key) for key in (*KEYS, DATES.key)])
    return table.remembered("prepared", stated, lambda: _prepare(section, table))


def _prepare(section: Section, table: Table) -> Prepared:
    table = replace(table, columns=_renamed(section, table))
    found, is_stated = suspects(table), "gap_values" in section
    likely = [one for one in found if one.is_likely]
    gaps = _stated_gaps(section, table) if is_stated else _as_gaps(likely, table)
    notes = [
        _gap_note([one for one in found if one.value == value], gaps, table, is_stated)
        for value in dict.fromkeys(one.value for one in found)
    ]
    columns = [without(one, gaps[one]) if one in gaps else one for one in table.columns]
    columns, order, date_notes = _dated(columns, section.setting(DATES))
    choices = {"gap_values": _as_key(gaps, table), DATES.key: order}
    if "rename" in section:
        choices["rename"] = [[one.heading, one.name] for one in columns if one.heading]
    return Prepared(replace(table, columns=tuple(columns)), notes + date_notes, choices)


def _renamed(section: Section, table: Table) -> tuple[Column, ...]:
    pairs = section.values.get("rename", [])
    pairs = list(map(list, pairs.items())) if isinstance(pairs, dict) else pairs
    if not isinstance(pairs, list) or not all(
        isinstance(pair, list) and len(pair) == 2 and isinstance(pair[1], str) for pair in pairs
    ):
        section.reject("rename", tr('expected pairs such as [["column 1", "length"]]'))
    names = {_column(section, "rename", table, old): spelling(new) for old, new in pairs}
    if not all(0 < len(name) <= MAX_TEXT for name in names.values()):
        section.fail(tr("A column's name takes 1 to {most} characters.", most=MAX_TEXT))
    columns = tuple(
        replace(one, name=names[one], heading=one.name)
        if names.get(one, one.name) != one.name
        else one
        for one in table.columns
    )
    taken = [one.name.casefold() for one in columns]
    for one in columns:
        if one.heading and taken.count(one.name.casefold()) > 1:
            section.fail(tr("Two columns would be called {name}.", name=quoted(one.name)))
    return columns


def _column(section: Section, key: str, table: Table, name: object) -> Column:
    try:
        return column_named(table, name)
    except InputError as error:
        section.fail(f"{key}: {error}")


def without(column: Column, values: tuple[float, ...]) -> Column:
    if column.numbers is None or not values:
        return column
    numbers = np.where(np.isin(column.numbers, values), np.nan, column.numbers)
    return replace(column, numbers=numbers, gap_values=values)


def _stated_gaps(section: Section, table: Table) -> Gaps:
    gaps: Gaps = {}
    entries = section.values["gap_values"]
    for entry in entries if isinstance(entries, list) else [entries]:
        is_pair = isinstance(entry, list) and len(entry) == 2
        value = entry[1] if is_pair else entry
        if not is_number(value):
            section.reject("gap_values", tr('expected a list such as [-999, ["age", 0]]'))
        columns = [_column(section, "gap_values", table, entry[0])] if is_pair else table.columns
        for column in columns:
            gaps[column] = (*gaps.get(column, ()), float(value))
    return gaps


def _as_gaps(found: list[Suspect], table: Table) -> Gaps:
    """A value is a gap in every column, unless it is an ordinary one in some."""
    gaps: Gaps = {}
    for value in dict.fromkeys(one.value for one in found):
        odd = [one.column for one in found if one.value == value]
        others = [one for one in table.columns if one.is_number and one not in odd]
        is_ordinary = value in (0, -1) or any(
            len(one.distinct) and one.distinct[0] <= value <= one.distinct[-1]
            and not (value < -1 and value == one.distinct[0] and (one.distinct[1:] >= 0).all())
            for one in others
        )  # fmt: skip
        for column in odd if is_ordinary else table.columns:
            gaps[column] = (*gaps.get(column, ()), value)
    return gaps


def _as_key(gaps: Gaps, table: Table) -> list[Any]:
    key: list[Any] = []
    for value in dict.fromkeys(value for values in gaps.values() for value in values):
        names = [one.original_name for one in gaps if value in gaps[one]]
        plain = int(value) if value % 1 == 0 and abs(value) < 1e15 else value
        key += [plain] if len(names) == len(table.columns) else [[name, plain] for name in names]
    return key


def _gap_note(found: list[Suspect], gaps: Gaps, table: Table, is_stated: bool) -> Note:
    """On one value, and the columns in which it stands apart."""
    value, columns = found[0].value, [one.column for one in found]
    is_gap = value in gaps.get(columns[0], ())
    kept = {column: tuple(one for one in gaps[column] if one != value) for column in gaps}
    taken = kept | {column: (*kept.get(column, ()), value) for column in _as_gaps(found, table)}
    yes = Answer(Note(N_("It is a gap")), {"gap_values": _as_key(taken, table)}, is_gap)
    no = Answer(Note(N_("It is a value")), {"gap_values": _as_key(kept, table)}, not is_gap)
    current, other = (yes, no) if is_gap else (no, yes)
    note = Note(
        N_("{value} stands apart in {names}, and was taken for a gap.")
        if is_gap
        else N_("{value} stands apart in {names}, and may mark a gap. It was kept as a value."),
        value=notation.number(value, 15),
        names=listed(columns),
    )
    return note.offering(other) if is_stated else note.asking(current, other)


def order_note(column: Column, dates: Dates, order: str) -> Note:
    """For dates that are doubtful."""
    one, other = dates.readings.values()
    return Note(
        N_("In {name}, {value} was read with the day first.")
        if order == DAY_FIRST
        else N_("In {name}, {value} was read with the month first."),
        name=quoted(column.name),
        value=column.text(int(np.argmax(np.abs(one - other) > 0))),
    )


def _dated(columns: list[Column], option: str) -> tuple[list[Column], str, list[Note]]:
    """With the option's value that gives the same. Dates that have one reading keep it."""
    if option == "labels":
        return columns, option, []
    found = {column: dates for column in columns if (dates := dates_in(column))}
    doubtful = [column for column in found if found[column].is_doubtful]
    evident = {min(dates.readings) for dates in found.values() if len(dates.readings) == 1}
    order, notes = option, []
    if option == "auto" and len(evident) == 1:
        (order,) = evident
    elif option == "auto" and doubtful:
        column = doubtful[0]
        order = found[column].likeliest
        note = order_note(column, found[column], order)
        notes = [note.asking(*answers(DATES.key, order, {k: DATES.options[k] for k in ORDERS}))]
    elif option == "auto":
        order = DAY_FIRST

    def dated(column: Column) -> Column:
        readings = found[column].readings
        own = order if order in readings else min(readings)
        return replace(column, times=readings[own], date_order=own)

    return [dated(one) if one in found else one for one in columns], order, notes
