"""Reads each column of a trimmed grid as numbers or as labels."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from core.base.i18n import N_
from core.compiled import Vector
from core.settings.parameters import LARGEST
from core.settings.toml_section import MAX_TEXT, quoted
from core.tables import limits
from core.tables.cells import Cell, amount, as_lines, is_blank, is_gap, kind, spelling, spread
from core.tables.decimals import decimal_marks
from core.tables.grid import Declaration, Grid
from core.tables.table import Column
from core.tables.trimming import TOTAL
from core.tables.written import Written, side_by_side

_CELLS_PER_BLOCK = 20_000
_FEWEST_FOR_A_STRAY = 8


def read_columns(grid: Grid, header: list[str] | None, decimal: str) -> tuple[list[Column], str]:
    """The columns, and the `decimal` option as it was resolved."""
    given = dict(enumerate(header or ()))
    kept = [
        (given.get(index, ""), cells)
        for index, cells in enumerate(_transposed(grid))
        if given.get(index) or not all(map(is_blank, cells))
    ]
    limits.check_shape(len(grid.rows), len(kept))
    names = _distinct([name for name, _ in kept], grid)
    by_name = {spelling(one.name): one for one in grid.declared}
    declared = [by_name.get(name, Declaration(name)) for name, _ in kept]
    numeric = {
        index: cells
        for index, (_, cells) in enumerate(kept)
        if not declared[index].has_labels and _mostly_numbers(cells)
    }
    marks, decimal = decimal_marks(numeric, grid, decimal)
    columns = []
    for index, name in enumerate(names):
        # Letting go of one column at a time spares other threads a long wait at the end.
        cells = kept[index][1]
        numbers = _numbers(name, cells, marks[index], grid) if index in marks else None
        if numbers is None:
            column = _labelled(name, cells, grid)
        else:
            column = Column(name, numbers, written=Written(cells, marks[index]))
        columns.append(replace(column, role=declared[index].role))
        cells.clear()
    _note_totals(columns, grid)
    return columns, decimal


def _transposed(grid: Grid) -> list[list[Cell]]:
    """Moves the cells out of the grid's rows."""
    columns: list[list[Cell]] = [[] for _ in grid.rows[0]]
    step = _CELLS_PER_BLOCK // len(columns) + 1
    for start in range(0, len(grid.rows), step):
        block = grid.rows[start : start + step]
        grid.rows[start : start + step] = [()] * len(block)
        for column, cells in zip(columns, zip(*block, strict=True), strict=True):
            column += side_by_side(cells)
    return columns


def _distinct(given: list[str], grid: Grid) -> list[str]:
    given = [name[: MAX_TEXT - 10] for name in given]
    reserved = {name.casefold() for name in given}
    names: dict[str, None] = {}
    copies: Counter[str] = Counter()
    for number, own in enumerate(given, 1):
        name = stem = own or f"column {number}"
        while name in names or (name != own and name.casefold() in reserved):
            copies[stem] += 1
            name = f"{stem} ({copies[stem] + 1})"
        names[name] = None
    if repeated := [stem for stem in copies if stem in given]:
        grid.note(
            N_("Columns that share a name, such as {name}, were numbered."),
            name=quoted(repeated[0]),
        )
    return list(names)


def _mostly_numbers(cells: Sequence[Cell]) -> bool:
    tally = Counter(map(kind, spread(cells, 100)))
    if not tally["number"]:
        # The sample may hold only gaps.
        kinds = (kind(cell) for cell in cells if cell != "")
        return not tally["word"] and next((k for k in kinds if k != "gap"), "") != "word"
    return tally["number"] >= tally["word"]


def _all_but_plain_numbers(
    cells: Sequence[Cell], decimal: str, values: list[float]
) -> Iterator[str]:
    """Appends to `values` each cell that `float` reads rightly. The caller appends the others."""
    thousands = "," if decimal == "." else "."
    for start in range(0, len(cells), _CELLS_PER_BLOCK):
        block = cells[start : start + _CELLS_PER_BLOCK]
        text = as_lines(block)
        if any(mark in text for mark in (thousands, ",", "_")):
            block = [
                cell.replace(thousands, "?").replace("_", "?").replace(decimal, ".")
                if isinstance(cell, str)
                else cell
                for cell in block
            ]
        numbers = map(float, block)
        while len(values) < start + len(block):
            try:
                # It keeps those before a cell that fails, and then goes on after that one.
                values.extend(numbers)
            except ValueError:
                yield str(cells[len(values)])


def _numbers(name: str, cells: Sequence[Cell], decimal: str, grid: Grid) -> Vector | None:
    """The column's values, or None, with a note, if many cells are not numbers.

    A slip of the keyboard should cost its row, not turn a measurement into hundreds of labels.
    """
    values: list[float] = []
    signs: dict[str, list[int]] = {}
    strays: list[int] = []
    most_strays = max(len(cells) // 20, len(cells) >= _FEWEST_FOR_A_STRAY)
    for cell in _all_but_plain_numbers(cells, decimal, values):
        if cell and (read := amount(cell, decimal)):
            if read.sign:
                signs.setdefault(read.sign, []).append(len(values))
            values.append(read.value)
        elif not cell or is_gap(cell, among_numbers=True):
            values.append(math.nan)
        else:
            strays.append(len(values))
            values.append(math.nan)
            if len(strays) > most_strays:
                break
    if strays:
        is_text = len(strays) > most_strays
        grid.note(
            N_("Column {name} was read as text: line {line} has {value}, not a number.")
            if is_text
            else N_("Column {name}: cells that are not numbers ({count}) count as gaps, such "
                       "as {value} on line {line}."),
            name=quoted(name), count=len(strays), line=grid.lines[strays[0]],
            value=quoted(str(cells[strays[0]]).strip()),
        )  # fmt: skip
        if is_text:
            return None
    numbers = np.array(values)
    if signs and not _signs_agree(name, cells, numbers, signs, grid):
        return None
    if (huge := np.flatnonzero(np.abs(numbers) > LARGEST)).size:
        numbers[huge] = math.nan
        grid.note(
            N_("Column {name}: values beyond ±1e100 count as gaps, from line {line}."),
            name=quoted(name),
            line=grid.lines[huge[0]],
        )
    return numbers


def _signs_agree(
    name: str, cells: Sequence[Cell], numbers: Vector, signs: dict[str, list[int]], grid: Grid
) -> bool:
    """Dollars and euros, or 12% and a bare 12, are not on one scale."""
    sign, rows = next(iter(signs.items()))
    others = [found[0] for other, found in signs.items() if other != sign]
    if sign == "%":
        bare = np.abs(numbers) > 0
        bare[rows] = False
        others += np.flatnonzero(bare)[:1].tolist()
    if others:
        grid.note(
            N_("Column {name} was read as text: it mixes {one} with {other} (line {line})."),
            name=quoted(name),
            one=quoted(spelling(cells[rows[0]])),
            other=quoted(spelling(cells[others[0]])),
            line=grid.lines[others[0]],
        )
    elif sign == "%":
        grid.note(N_("Column {name} has percentages: 50% was read as 0.5."), name=quoted(name))
    return not others


def _labelled(name: str, cells: Sequence[Cell], grid: Grid) -> Column:
    counts: Counter[Cell] = Counter()
    for start in range(0, len(cells), _CELLS_PER_BLOCK):
        counts.update(cells[start : start + _CELLS_PER_BLOCK])
    keys: dict[Cell, str] = {}
    uses: dict[str, int] = {}
    for cell, count in counts.items():
        if not is_gap(text := spelling(cell)):
            keys[cell] = text.casefold()
            uses[text] = uses.get(text, 0) + count
    labels: dict[str, str] = {}
    for text, count in uses.items():
        rival = labels.setdefault(text.casefold(), text)
        if (-count, text) < (-uses[rival], rival):
            labels[text.casefold()] = text
    codes = {key: code for code, key in enumerate(sorted(labels))}
    if len(labels) < len(uses):
        variant = next(text for text in uses if labels[text.casefold()] != text)
        grid.note(
            N_("Column {name}: spellings such as {one} and {other} count as one label."),
            name=quoted(name),
            one=quoted(labels[variant.casefold()]),
            other=quoted(variant),
        )
    coded = {cell: codes[key] for cell, key in keys.items()}
    return Column(
        name,
        codes=np.array([coded.get(cell, -1) for cell in cells], np.int64),
        labels=tuple(labels[key] for key in codes),
        written=Written(cells),
    )


def _note_totals(columns: list[Column], grid: Grid) -> None:
    """Totals with no label, or amid the data, are too uncertain to drop."""
    rows = []
    if (first := columns[0]).codes is not None and len(first.labels) > 1:
        totals = [code for code, label in enumerate(first.labels) if TOTAL.fullmatch(label)]
        rows = np.flatnonzero(np.isin(first.codes, totals)).tolist()
    ends = [
        (column.numbers[-1], np.nansum(column.numbers[:-1]))
        for column in columns
        if column.numbers is not None and np.count_nonzero(np.abs(column.numbers) > 0) > 4
    ]
    sums = [math.isclose(last, total, rel_tol=1e-4) for last, total in ends if not math.isnan(last)]
    if 2 * sum(sums) > len(sums):
        rows.append(-1)
    if rows:
        grid.note(
            N_("Line {line} looks like a total, but was kept. Delete it if it is not data."),
            line=grid.lines[rows[0]],
        )
