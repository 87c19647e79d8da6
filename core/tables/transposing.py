"""Tables with a pattern in each column, as MATLAB and the textbook lay them out."""

from collections import Counter
from itertools import zip_longest

from core.tables.cells import Row, extent, filled, kind, spread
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


def looks_transposed(grid: Grid) -> bool:
    """Far wider than long, with rows of one kind of cell and no names above the columns."""
    if len(grid.rows) > _MOST_VARIABLES or len(rows := _body(grid)) < 2:
        return False
    has_names = all(kind(row[0]) == "word" for row in rows[1:])
    cells = [spread(filled(row[has_names:]), 200) for row in rows]
    width = max(map(extent, rows)) - has_names
    tallies = [Counter(map(kind, row)) for row in cells]
    if any(min(tally["number"], tally["word"]) > tally.total() // 20 for tally in tallies):
        return False
    # Words that never repeat are a header; those that do are the patterns' classes.
    words = [
        row for row, tally in zip(cells, tallies, strict=True) if tally["word"] > tally["number"]
    ]
    if len(words) == len(rows) or any(len(set(row)) == len(row) for row in words):
        return False
    if has_names and len({row[0] for row in rows}) < len(rows):
        return False
    # A handful of patterns is likelier to be a truth table than a tiny table of measurements.
    is_binary = len({cell for row in cells for cell in row}) == 2
    if is_binary and width == 2 ** (len(rows) - 1) >= _FEWEST_PATTERNS:
        return True
    return width >= max(2 * len(rows), 2 * _FEWEST_PATTERNS)


def transpose(grid: Grid) -> None:
    """A remark's line number is then that of a column in the file."""
    rows = _body(grid)
    grid.rows, grid.lines = [], []
    for number, row in enumerate(zip_longest(*rows, fillvalue=""), 1):
        grid.add(number, row)
