"""A block of numbers from the clipboard. Unlike a table's, every cell must be a number."""

import re

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import tr
from core.settings.toml_section import quoted
from core.tables.cells import extent, spelling
from core.tables.delimited import cut_text
from core.tables.options import AUTO


def read_cells(text: str, least_columns: int = 1) -> tuple[list[str], list[list[float]]]:
    """Pasted text as its headings, if it has any, and rows of numbers with either decimal mark."""
    if text.lstrip().startswith("["):
        # A matrix from MATLAB or Python.
        text = re.sub(r"[\[\]]", "", re.sub(r";|\]\s*,?\s*\[", "\n", text)).replace(",", " ")
    separator = AUTO
    if _is_one_column(text):
        # 0,5 alone on its line is one number, unless there have to be two.
        separator = "tab" if least_columns == 1 else "comma"
    grid = cut_text(text, separator, AUTO)
    cells = [[spelling(cell).strip() for cell in row[: extent(row)]] for row in grid.rows]
    numbers = [[notation.parse_number(cell) for cell in row] for row in cells]
    first = int(bool(cells) and all(word[:1].isalpha() for word in cells[0]))
    if first == len(cells):
        raise InputError(tr("There are no numbers to paste."))
    for line, words, row in list(zip(grid.lines, cells, numbers, strict=True))[first:]:
        if None in row:
            value = quoted(words[row.index(None)])
            raise InputError(tr("Line {line}: {value} is not a number.", line=line, value=value))
        if len(row) != len(numbers[first]):
            raise InputError(tr("Line {line} is not as long as the first.", line=line))
    return cells[0] if first else [], [[x for x in row if x is not None] for row in numbers[first:]]


def _is_one_column(text: str) -> bool:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    numbers = lines[1:] if lines and lines[0].isalnum() else lines
    return all(
        len(line.split()) == 1 and notation.parse_number(line) is not None for line in numbers
    )
