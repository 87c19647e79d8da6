"""Files that declare their columns: Weka's ARFF (and KEEL's), and Orange's headers."""

import csv
import re
from collections.abc import Sequence

from core.base.errors import InputError
from core.base.i18n import tr
from core.settings.toml_section import quoted
from core.tables.cells import Row, filled, kind, spelling
from core.tables.grid import Declaration, Grid
from core.tables.table import IGNORED, TARGET

_ATTRIBUTE = re.compile(r"""@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*)""", re.IGNORECASE)
_ORANGE_TYPES = {"c", "d", "s", "t", "continuous", "discrete", "string", "text", "time", "basket"}
_ORANGE_ROLES = {"class": TARGET, "c": TARGET} | dict.fromkeys(
    ("meta", "m", "ignore", "i", "weight", "w"), IGNORED
)
_ORANGE_PREFIX = re.compile(r"(?=[^#])([cmiw]?)([CDST]?)#(.+)")


def is_arff(lines: Sequence[str]) -> bool:
    first = next((line for line in map(str.strip, lines) if line[:1] not in ("", "%")), "")
    return first.lower().startswith(("@relation", "@attribute"))


def cut_arff(lines: Sequence[str]) -> Grid:
    grid, names, outputs, in_data = Grid("comma"), [], [], False
    zeros: list[str] = []
    labelled: list[bool] = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if line[:1] in ("", "%"):
            continue
        if in_data:
            grid.add(number, _sparse(line, zeros, number) if line[0] == "{" else _cells(line))
        elif found := _ATTRIBUTE.match(line):
            names.append(found[1].strip("'\""))
            labelled.append(found[2].startswith("{"))
            zeros.append((*_cells(found[2].strip("{} ")), "")[0] if labelled[-1] else "0")
        elif line.lower().startswith("@output"):
            outputs = list(_cells(line.partition(" ")[2]))
        else:
            in_data = line.lower().startswith("@data")
    # Weka learns the last attribute unless it is told otherwise.
    grid.declared = [
        Declaration(name, is_labels, TARGET if name in outputs else "")
        for name, is_labels in zip(names, labelled, strict=True)
    ]
    return grid


def _cells(line: str) -> tuple[str, ...]:
    if "'" not in line and '"' not in line:
        return tuple(map(str.strip, re.split("[,\t]" if "," not in line else ",", line)))
    quote = min("'\"", key=lambda mark: (line + mark).index(mark))
    text = line[: csv.field_size_limit()].removesuffix("\\")
    cells = next(csv.reader([text], quotechar=quote, escapechar="\\", skipinitialspace=True))
    return tuple(map(str.strip, cells))


def _sparse(line: str, zeros: list[str], number: int) -> Row:
    """`{1 3.5, 4 yes}` lists only the cells that are not 0, or the first label."""
    cells = zeros.copy()
    for entry in filter(str.strip, line.strip("{}").split(",")):
        place, _, value = entry.strip().partition(" ")
        if not (place.isdecimal() and len(place) < 9 and int(place) < len(cells)):
            raise InputError(
                tr("line {line}: {value} names no attribute", line=number, value=quoted(entry))
            )
        cells[int(place)] = value.strip("'\" ")
    return tuple(cells)


def take_orange_header(grid: Grid) -> None:
    """Names, then types, then roles; or the three in one, as in `cD#kind`."""
    # Below any titles, which have one cell each.
    top = next((k for k, row in enumerate(grid.rows) if len(filled(row)) > 1), 0)
    rows, lines = grid.rows[top : top + 5], grid.lines[top : top + 5]
    if len(rows) < 2:
        return
    names, types, roles = ([*map(spelling, row)] for row in [*rows[:3], ()][:3])
    prefixed = [_ORANGE_PREFIX.fullmatch(name) for name in names]
    if any(found and found[2] for found in prefixed) and 2 * sum(map(bool, prefixed)) > len(names):
        grid.declared = [
            Declaration(found[3], found[2] == "D", _ORANGE_ROLES.get(found[1], ""))
            if found
            else Declaration(name)
            for name, found in zip(names, prefixed, strict=True)
        ]
        grid.keep(list(range(top + 1, len(grid.rows))))
        return
    # A discrete column may list its labels in place of its type.
    typed = [word in _ORANGE_TYPES for word in types if word and " " not in word]
    flags = [word for cell in filled(tuple(roles)) for word in str(cell).split() if "=" not in word]
    has_roles = all(flag in _ORANGE_ROLES for flag in flags)
    # Letters alone may be data, but not above numbers.
    has_numbers = any(kind(cell) == "number" for row in rows[3:] for cell in row)
    is_marked = (
        any(len(word) > 1 for word in flags) or (has_numbers and "" in roles)
        if has_roles
        else lines[2] > lines[1] + 1
    )
    if not (typed and all(typed) and is_marked and len(types) == len(names)):
        return
    roles = [*(roles if has_roles else ()), *[""] * len(names)]
    grid.declared = [
        Declaration(
            name,
            written in ("d", "discrete") or " " in written,
            next((_ORANGE_ROLES[word] for word in role.split() if word in _ORANGE_ROLES), ""),
        )
        for name, written, role in zip(names, types, roles, strict=False)
    ]
    grid.keep(list(range(top + 2 + has_roles, len(grid.rows))))
