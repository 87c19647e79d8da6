"""Tells the header from the titles above it, and from the units and data below."""

import re
from collections import Counter
from itertools import pairwise

from core.base.i18n import N_
from core.tables.cells import Row, amount, extent, filled, kind, spelling, spread
from core.tables.grid import Grid
from core.tables.options import AUTO, reading_answers

_UNIT = re.compile(
    r"[(\[].*[)\]]|[-%‰°]|[°º] ?[CFK]|\w{1,4}/\w{1,4}\S?|(?i:units?|unidad(es)?)"
    r"|[kcmµμnMG]?(m[23²³]?|g|s|l|L|V|A|W|Wh|N|J|Pa|Hz|mol|bar|Ω)|K|h|min|pp[mb]|rpm|deg|rad|dB"
)
_MOST_ABOVE = 200


class Shape:
    """What a sample of rows says a row of data looks like."""

    def __init__(self, rows: list[Row]) -> None:
        sample = spread(rows[len(rows) // 2 :], 60)
        widths = Counter(map(len, sample))
        self.width = max(widths, key=lambda width: (widths[width], width))
        self.sample = [row for row in sample if len(row) == self.width]
        self.extent = max(map(extent, self.sample))
        tallies = [Counter(map(kind, column)) for column in zip(*self.sample, strict=True)]
        self.numeric = {i for i, n in enumerate(tallies) if n["number"] >= max(1, n["word"])}
        self.used = sum(bool(filled(column)) for column in zip(*self.sample, strict=True))
        self._rows = rows

    def tally(self, row: Row) -> Counter[str]:
        """The kinds of cell that the row has in the columns of numbers."""
        return Counter(kind(cell) for index, cell in enumerate(row) if index in self.numeric)

    def is_narrow(self, row: Row) -> bool:
        """As a title is, or a line such as `Samples: 150`."""
        cells = filled(row)
        few = len(cells) <= 2 and len(cells) < self.used and extent(row) < self.extent
        return few and kind(cells[0]) == "word"

    def recurs(self, index: int) -> bool:
        """Whether the row's words are labels that other rows have too."""
        row, others = self._rows[index], spread(self._rows, 2000)
        words = {i: spelling(c).casefold() for i, c in enumerate(row[:50]) if kind(c) == "word"}
        repeated = sum(
            any(
                other != row and i < len(other) and spelling(other[i]).casefold() == word
                for other in others
            )
            for i, word in words.items()
        )
        return 2 * repeated >= len(words) > 0


def find_header(grid: Grid, shape: Shape, option: str) -> tuple[int | None, int]:
    """The index of the header, if there is one, and that of the first row of data."""
    header, start, sure = _guess(grid, shape)
    if option != AUTO:
        first = start if header is None else header
        return (None, first) if option == "no" else (first, max(start, first + 1))
    if header is not None and not sure:
        grid.note(
            N_("Line {line} was taken as the header."),
            line=grid.lines[header],
        ).asking(*reading_answers("header", "yes", "no"))
    return header, start


def _guess(grid: Grid, shape: Shape) -> tuple[int | None, int, bool]:
    rows = grid.rows[:_MOST_ABOVE]
    top = _below_details(grid, shape)
    wide = [index for index in range(top, len(rows)) if not shape.is_narrow(rows[index])] or [top]
    if not shape.numeric:
        return (None, wide[0], True) if shape.recurs(wide[0]) else (wide[0], wide[0] + 1, False)
    data = next((index for index in wide if _is_data(rows[index], shape)), wide[0])
    named = [
        index
        for index in range(top, data)
        if shape.tally(rows[index])["word"] and 2 * len(filled(rows[index])) >= shape.used
        if not shape.is_narrow(rows[index]) or len(filled(rows[index])) > 1
    ]
    if not named:
        if _has_numbered_names(grid, shape, data):
            return data, data + 1, False
        # A row with only a label is data, not a title, if other rows have that label.
        while data > top and (shape.recurs(data - 1) or kind(filled(rows[data - 1])[0]) == "gap"):
            data -= 1
        return None, data, True

    def merit(index: int) -> tuple[bool, bool, int, bool, int]:
        row = rows[index]
        labels = index != named[0] and (_is_units(row) or shape.recurs(index))
        # A row with a fraction where the numbers are is data, whatever its other cells are.
        measured = any(kind(c) == "number" and not spelling(c).isdecimal() for c in row)
        return extent(row) <= shape.width, not labels, len(set(filled(row))), not measured, index

    header = max(named, key=merit)
    start = header + 1
    while start < data and _is_caption(start, rows, shape):
        start += 1
    return header, start, not shape.tally(rows[header])["number"]


def _is_data(row: Row, shape: Shape) -> bool:
    tally = shape.tally(row)
    return tally["number"] > tally["word"]


def _is_units(row: Row) -> bool:
    cells = filled(row)
    return 2 * sum(bool(_UNIT.fullmatch(spelling(cell))) for cell in cells) >= len(cells)


def _is_caption(index: int, rows: list[Row], shape: Shape) -> bool:
    row, tally = rows[index], shape.tally(rows[index])
    if _is_units(row) and not tally["number"]:
        return True
    return bool(tally["word"]) and not tally["number"] and not shape.recurs(index)


def _below_details(grid: Grid, shape: Shape) -> int:
    """Lines such as `Samples,150` can pass for data, but an empty line and a header end them."""
    for index, (above, row) in enumerate(pairwise(grid.rows[:_MOST_ABOVE]), 1):
        if len(filled(above)) > 2 or kind(filled(above)[0]) != "word" or row == grid.rows[0]:
            break
        tally = shape.tally(row)
        apart = grid.lines[index] > grid.lines[index - 1] + 1
        # In a file with every other line empty, an empty line marks nothing.
        joined = grid.lines[index + 1 : index + 2] == [grid.lines[index] + 1]
        if apart and joined and tally["word"] and not tally["number"] and not shape.recurs(index):
            return index
    return 0


def _has_numbered_names(grid: Grid, shape: Shape, index: int) -> bool:
    """As `id, 2019, 2020` has. One odd cell among measurements does not make a header."""
    row = grid.rows[index]
    if not shape.tally(row)["word"]:
        return _is_series(row, shape, len(grid.rows))
    names = [spelling(cell) for cell in row if kind(cell) == "number"]
    rising = all(map(str.isdecimal, names)) and all(float(a) < float(b) for a, b in pairwise(names))
    return (rising or len(names) > 20) and not shape.recurs(index)


def _is_series(row: Row, shape: Shape, rows: int) -> bool:
    """Whether the numbers are names, as years, wavelengths or 0, 1, 2 are above unlike values."""

    def values(cells: Row) -> list[float]:
        texts = (spelling(cell) for index, cell in enumerate(cells) if index in shape.numeric)
        return [read.value for text in texts if (read := amount(text, ".") or amount(text, ","))]

    names = values(row)
    steps = {b - a for a, b in pairwise(names)}
    if rows < 3 or len(steps) != 1 or min(steps) <= 0 or any(name % 1 for name in names):
        return False
    below = [value for other in shape.sample if other is not row for value in values(other)]
    if names[0] >= 200:
        return not any(names[0] / 2 < value < names[-1] * 2 for value in below)
    fractional = 2 * sum(value % 1 > 0 for value in below) > len(below)
    return len(names) > 2 and names[:2] == [0, 1] and fractional
