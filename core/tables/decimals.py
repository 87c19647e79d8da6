"""Whether the point or the comma marks the decimals in each column."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from core.base.i18n import N_, tr
from core.settings.toml_section import quoted
from core.tables.cells import Cell, amount, as_lines, spread
from core.tables.grid import Grid
from core.tables.options import AUTO, AmbiguousTable, reading_answers

MARKS = {"point": ".", "comma": ","}

_EITHER = r"[^\d\n.,]*+[1-9]\d{0,2}[.,]\d{3}[^\d\n.,]*+$"
_DOUBTFUL = re.compile(_EITHER, re.MULTILINE)
_TELLING = re.compile(rf"^(?!{_EITHER})[^.,\n]*+[.,].*", re.MULTILINE)
_CHUNK = 20_000
_VOTERS = 25


def decimal_marks(
    columns: Mapping[int, Sequence[Cell]], grid: Grid, option: str
) -> tuple[dict[int, str], str]:
    """Each column's mark, and the option's value that gives the same."""
    if option != AUTO:
        return dict.fromkeys(columns, MARKS[option]), option
    marks, doubts = {}, {}
    for index, cells in columns.items():
        if not any("." in text or "," in text for text in _pieces(cells)):
            continue
        if mark := _evident(cells):
            marks[index] = mark
        elif (row := _first_doubtful(cells)) is not None:
            doubts[index] = row
    evident = set(marks.values())
    common = min(evident) if len(evident) == 1 else "."
    for index, row in doubts.items():
        value, line = str(columns[index][row]).strip(), grid.lines[row]
        if len(evident) != 1 and not _point_is_usual(value, columns[index], grid.separator):
            raise AmbiguousTable(
                tr(
                    "line {line}: {value} may have decimals or thousands",
                    line=line,
                    value=quoted(value),
                ),
                "decimal",
                tuple(MARKS),
            )
        guessed = not evident and grid.separator not in ("comma", "space") and index == min(doubts)
        if (guessed or common not in value) and (read := amount(value, common)):
            grid.note(
                N_("Line {line}: {value} was read as {number}."),
                line=line,
                value=quoted(value),
                number=f"{read.value:.15g}",
            ).asking(*reading_answers("decimal", *sorted(MARKS, key=lambda w: MARKS[w] != common)))
    resolved = AUTO if len(evident) > 1 else "point" if common == "." else "comma"
    return {index: marks.get(index, common) for index in columns}, resolved


def _pieces(cells: Sequence[Cell]) -> Iterator[str]:
    for start in range(0, len(cells), _CHUNK):
        yield as_lines(cells[start : start + _CHUNK])


def _evident(cells: Sequence[Cell]) -> str | None:
    """The mark shown by values that can be read in only one way, such as 0,5 or 1,234.5."""
    telling = (match[0] for text in _pieces(cells) for match in _TELLING.finditer(text))
    readings = ([mark for mark in ".," if amount(text, mark)] for text in telling)
    votes = Counter(islice((marks[0] for marks in readings if len(marks) == 1), _VOTERS))
    return votes.most_common(1)[0][0] if votes else None


def _first_doubtful(cells: Sequence[Cell]) -> int | None:
    for row, cell in enumerate(cells):
        if isinstance(cell, str) and _DOUBTFUL.match(cell) and amount(cell, "."):
            return row
    return None


def _point_is_usual(value: str, cells: Sequence[Cell], separator: str) -> bool:
    """Whether habit settles a value such as 1.234 or 1,234 when no other value does."""
    # Thousands marks leave small numbers bare; three fixed decimals never do.
    bare = any(str(cell).strip().isdigit() for cell in spread(cells, 2000))
    if "," in value:
        return separator == "comma" and bare
    return separator in ("comma", "space", "none") or (separator != "semicolon" and not bare)
