"""Tables with a pattern in each column, as MATLAB and the textbook lay them out."""

from itertools import compress, zip_longest

import numpy as np

from core.compiled import Vector
from core.tables.cells import Cell, Row, amount, extent, filled, kind, spelling, spread
from core.tables.grid import Grid

_FEWEST_PATTERNS, _MOST_VARIABLES = 4, 60


def _body(grid: Grid) -> list[Row]:
    """Without the titles and comments around it."""
    width = max(map(extent, grid.rows), default=0)
    return [
        row
        for row in grid.rows
        if 2 * extent(row) > width and not str(row[0]).lstrip().startswith(("# ", "%", "//"))
    ]


def looks_transposed(grid: Grid) -> bool | None:
    """None if there is no reason to ask: it is not far wider than long, or it has a header."""
    if len(grid.rows) > _MOST_VARIABLES or len(rows := _body(grid)) < 2:
        return None
    has_names = all(kind(row[0]) == "word" for row in rows[1:])
    width = max(map(extent, rows)) - has_names
    cells = [spread(filled(row[has_names:]), 200) for row in rows]
    values = [[rough_value(cell) for cell in row if kind(cell) == "number"] for row in cells]
    words = [[cell for cell in row if kind(cell) == "word"] for row in cells]
    is_text = [len(text) > len(numbers) for text, numbers in zip(words, values, strict=True)]
    # Words that never repeat are a header; those that do are the patterns' classes.
    has_header = any(len(set(text)) == len(text) for text in compress(words, is_text))
    if has_header and has_names and is_text == [True, *[False] * (len(rows) - 1)]:
        # A few named rows under many named columns, as variables under months are.
        is_wide = len({row[0] for row in rows}) == len(rows) > 2 and width >= 3 * len(rows)
        return len(rows) <= _FEWEST_PATTERNS + 1 if is_wide else None
    has_labels = all(words) or (has_names and len({row[0] for row in rows}) < len(rows))
    is_mixed = any(20 * min(len(a), len(b)) > width for a, b in zip(words, values, strict=True))
    if has_header or has_labels or is_mixed:
        return None
    are_bits = len({value for row in values for value in row}) <= 3
    if are_bits and width == 2 ** (len(rows) - 1) >= _FEWEST_PATTERNS:
        return True
    if width < max(2 * len(rows), 2 * _FEWEST_PATTERNS):
        return None
    if len(rows) <= _FEWEST_PATTERNS or any(is_text):
        return True
    # A few images or spectra, one to a row, are wide too. But their rows are all of one kind.
    numbers = [np.array(row) for row in values if row]
    if are_bits or len(numbers) < 2 or _are_names(numbers):
        return False
    has_classes = 4 * len(np.unique(numbers[-1])) < len(np.unique(numbers[0]))
    return has_names or has_classes or _rows_are_variables(numbers)


def rough_value(cell: Cell) -> float:
    read = amount(spelling(cell), ".") or amount(spelling(cell), ",")
    return float(np.clip(read.value, -1e100, 1e100)) if read else 0.0


def _are_names(rows: list[Vector]) -> bool:
    """As wavelengths are: they rise, far above all that is under them."""
    return bool((np.diff(rows[0]) > 0).all() and rows[0][0] > max(row.max() for row in rows[1:]))


def _rows_are_variables(rows: list[Vector]) -> bool:
    """They differ in size by more than the columns do; or the columns are many, and all alike."""
    width = min(map(len, rows))
    matrix = np.array([row[:width] for row in rows])
    ranks = np.searchsorted(np.sort(matrix, axis=None), matrix)
    of_rows, of_columns = width * ranks.mean(axis=1).var(), len(rows) * ranks.mean(axis=0).var()
    are_alike = width >= 5 * len(rows) and of_columns < 2 * ranks.var()
    return bool(of_rows > 3 * of_columns or are_alike)


def transpose(grid: Grid) -> None:
    """A remark's line number is then that of a column in the file."""
    rows = _body(grid)
    grid.rows, grid.lines = [], []
    for number, row in enumerate(zip_longest(*rows, fillvalue=""), 1):
        grid.add(number, row)
