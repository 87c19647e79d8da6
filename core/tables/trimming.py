"""Trims a grid to its rows of data, all of one width, and finds the columns' names."""

import re

from core.base.errors import InputError
from core.base.i18n import N_, tr, tr_count
from core.tables import limits
from core.tables.cells import Row, extent, filled, is_gap, kind, spelling, spread
from core.tables.grid import Grid
from core.tables.header import Shape, find_header
from core.tables.options import AUTO, reading_answers

TOTAL = re.compile(r"(grand |sub)?total(e?s| general)?:?|suma?:?", re.IGNORECASE)
_AVERAGE = re.compile(r"(mean|average|promedio):?", re.IGNORECASE)
# These are ordinary labels too, so they count only in a column of numbers.
_STATISTIC = re.compile(r"(total|media|m[aáií][xn]|st\.?d|sd|desv|avg|count).*", re.IGNORECASE)
_MOST_BELOW = 20


def trim(grid: Grid, option: str) -> list[str] | None:
    """Leave only data in the grid. Returns the header's cells, if there is a header."""
    if not grid.rows:
        raise InputError(tr("the table is empty"))
    if any(extent(row) > limits.MAX_COLUMNS for row in spread(grid.rows, 100)):
        raise limits.too_large()
    if grid.declared:
        _make_rectangular(grid, len(grid.declared), len(grid.declared))
        return [spelling(column.name) for column in grid.declared]
    commented = _drop_comments(grid)
    shape = Shape(grid.rows)
    header, start = find_header(grid, shape, AUTO if commented and option == "yes" else option)
    names = None if header is None else grid.rows[header]
    if names is None and commented and option != "no":
        names = commented
    elif names is None and option == AUTO:
        grid.note(
            N_("No header was found, so line {line} is data."),
            line=grid.lines[start],
        ).offering(*reading_answers("header", "no", "yes")[1:])
    end = _end_of_data(grid, shape, start)
    _note_skipped(grid, [index for index in range(start) if index != header])
    # Files joined end to end repeat their header.
    echo = names if names and shape.tally(names)["word"] else None
    _note_skipped(grid, [index for index in range(start, end) if grid.rows[index] == echo])
    _note_skipped(grid, list(range(end, len(grid.rows))))
    grid.keep([index for index in range(start, end) if grid.rows[index] != echo])
    if not grid.rows:
        raise InputError(tr("the table has a header but no rows of data"))
    if names is not None:
        names = _aligned(names, grid, shape)
    _make_rectangular(grid, max(extent(names or ()), shape.width), len(names or ()))
    return None if names is None else [spelling(name) for name in names]


def _note_skipped(grid: Grid, indices: list[int]) -> None:
    if not indices:
        return
    line, text = grid.lines[indices[0]], grid.quote(indices[0])
    if len(indices) == 1:
        grid.note(N_("Line {line} is not data and was skipped: {text}."), line=line, text=text)
    else:
        grid.note(
            N_("{count} lines are not data and were skipped, from line {line}: {text}."),
            count=len(indices),
            line=line,
            text=text,
        )


def _drop_comments(grid: Grid) -> Row | None:
    """Returns the comment just above the rows if it could name the columns, as NumPy writes it."""
    marked = {
        index
        for index, row in enumerate(grid.rows)
        if isinstance(row[0], str)
        and row[0].lstrip().startswith(("#", "//"))
        and not is_gap(row[0])
    }
    plain = [row for index, row in enumerate(grid.rows) if index not in marked] if marked else []
    if not plain:
        return None
    width = len(plain[len(plain) // 2])
    comments = sorted(index for index in marked if _is_comment(grid, grid.rows[index], width))
    dropped = set(comments)
    kept = [index for index in range(len(grid.rows)) if index not in dropped]
    names = None
    if kept[0] and any(kind(cell) == "number" for cell in grid.rows[kept[0]]):
        first, *rest = grid.rows[kept[0] - 1]
        bare = str(first).lstrip("#/ ")
        cells = (bare, *rest) if bare else tuple(rest)
        if len(cells) == width and all(kind(cell) == "word" for cell in filled(cells)):
            names = cells
            comments.remove(kept[0] - 1)
    _note_skipped(grid, comments)
    grid.keep(kept)
    return names


def _is_comment(grid: Grid, row: Row, width: int) -> bool:
    """A full row that opens with `#1`, `#ff0000` or a column named `#` is not one."""
    if len(row) != width or (width > 1 and extent(row) == 1):
        return True
    opening = str(row[0]).lstrip()
    return opening.startswith(("# ", "//")) or (opening == "#" and grid.separator == "space")


def _end_of_data(grid: Grid, shape: Shape, start: int) -> int:
    end = len(grid.rows)
    while end > max(start + 1, len(grid.rows) - _MOST_BELOW) and _is_footer(grid, shape, end - 1):
        end -= 1
    return end


def _is_footer(grid: Grid, shape: Shape, index: int) -> bool:
    row = grid.rows[index]
    first = filled(row)[0]
    if kind(first) != "word" or not shape.numeric:
        return False
    word, among_numbers = spelling(first), row.index(first) in shape.numeric
    if TOTAL.fullmatch(word) or _AVERAGE.fullmatch(word):
        return not shape.recurs(index)
    if among_numbers and _STATISTIC.fullmatch(word):
        return True
    if shape.used == 1 or shape.tally(row)["number"]:
        return False
    # A label followed by empty cells is a row of gaps, unless something sets it apart.
    apart = among_numbers or ":" in word or grid.lines[index] > grid.lines[index - 1] + 1
    remark = len(row) != shape.width or (apart and shape.is_narrow(row))
    return remark and not shape.recurs(index)


def _aligned(names: Row, grid: Grid, shape: Shape) -> Row:
    if len(names) >= shape.extent:
        return names
    # R leaves the column of row names out of the header.
    firsts = [spelling(row[0]) for row in grid.rows[:200]]
    counted = firsts == [str(number) for number in range(1, len(firsts) + 1)]
    labelled = 0 not in shape.numeric and len(set(firsts)) == len(firsts)
    if len(names) == shape.width - 1 and (counted or labelled):
        grid.note(N_("The header is one name short, so the first column was left unnamed."))
        return ("", *names)
    widest = max(range(len(grid.rows)), key=lambda index: extent(grid.rows[index]))
    raise _wrong_width(grid, widest, len(names))


def _make_rectangular(grid: Grid, width: int, named: int) -> None:
    limits.check_shape(len(grid.rows), min(width, max(map(extent, spread(grid.rows, 100)))))
    if len(grid.rows) * width > 1.25 * limits.MAX_CELLS:
        raise limits.too_large()
    short = []
    for index, row in enumerate(grid.rows):
        if len(row) == width:
            continue
        # Between spaces, nothing shows which cell is the missing one.
        if extent(row) > width or grid.separator == "space":
            raise _wrong_width(grid, index, width)
        if len(row) < min(width, named or width):
            short.append(grid.lines[index])
        grid.rows[index] = (row + ("",) * (width - len(row)))[:width]
    if short:
        grid.note(
            N_("Rows that end early were filled with gaps: {count}, from line {line}."),
            count=len(short),
            line=short[0],
        )


def _wrong_width(grid: Grid, index: int, width: int) -> InputError:
    return InputError(
        tr_count(
            "line {line} has {count} cell, not {width}: {text}; "
            "check the separator, put quotes around text that contains it, and write gaps as NA",
            "line {line} has {count} cells, not {width}: {text}; "
            "check the separator, put quotes around text that contains it, and write gaps as NA",
            extent(grid.rows[index]),
            line=grid.lines[index],
            count=extent(grid.rows[index]),
            width=width,
            text=grid.quote(index),
        )
    )
