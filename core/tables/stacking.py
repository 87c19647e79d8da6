"""A monthly series as yearbooks print it: the years down one side, the months along the other."""

import re
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from core.base.errors import InputError
from core.base.i18n import tr
from core.tables.cells import Cell, Row, kind, spelling
from core.tables.dates import month_named
from core.tables.grid import Grid
from core.tables.transposing import rough_value

# A provisional year has a mark after it, as in 2024* or 2024 p/.
_YEAR = re.compile(r"(1[6-9]|2[01])[0-9]{2}(?![0-9])")
_MOST_YEARS = 500


def months_by_years(grid: Grid) -> list[Row]:
    """A row for each month that has a value: its date, and its cell. Empty for any other table."""
    if grid.declared or max([len(grid.rows), *map(len, grid.rows[:_MOST_YEARS])]) > _MOST_YEARS:
        return []
    return _stacked(grid.rows) or _stacked(list(zip_longest(*grid.rows, fillvalue="")))


def _stacked(rows: list[Row]) -> list[Row]:
    """With the months across."""
    for top, header in enumerate(rows):
        months = [month_named(spelling(cell)) for cell in header]
        if [month for month in months if month] == list(range(1, 13)):
            first = months.index(1)
            return _by_year(rows[top + 1 :], first) if first and months[first + 11] == 12 else []
    return []


def _by_year(rows: list[Row], first: int) -> list[Row]:
    """Each row's year is just before its first month."""
    years: dict[str, Row] = {}
    others = []
    for label, *cells in ((*row[first - 1 :], *[""] * 13) for row in rows):
        if not (year := _YEAR.match(spelling(label))):
            others += [cells[0]] if kind(cells[0]) == "number" else []
        elif year[0] in years or not _are_totals(cells[12:], cells[:12]):
            # With a year twice, or another variable, the rows are cases.
            return []
        else:
            years[year[0]] = tuple(cells[:12])
    if len(years) < 2 or not _are_totals(others, [cells[0] for cells in years.values()]):
        return []
    return [
        (f"{year}-{month:02}", cell)
        for year, cells in years.items()
        for month, cell in enumerate(cells, 1)
        if kind(cell) != "gap"
    ]


def _are_totals(cells: Sequence[Cell], parts: Sequence[Cell]) -> bool:
    """Whether each is the parts' sum or mean, and so can be left out."""
    values = [rough_value(cell) for cell in parts if kind(cell) == "number"] or [0.0]
    totals = [sum(values), np.mean(values)]
    return all(
        kind(cell) == "gap" or np.isclose(rough_value(cell), totals, rtol=0.005).any()
        for cell in cells
    )


def stack(grid: Grid) -> None:
    """A remark's line number then counts the months."""
    if not (rows := months_by_years(grid)):
        raise InputError(tr("it does not have the years on one side and the months on the other"))
    grid.rows, grid.lines = rows, list(range(1, len(rows) + 1))
