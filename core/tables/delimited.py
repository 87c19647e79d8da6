"""Cuts text into a grid."""

import csv
import re

from core.base.errors import InputError
from core.base.i18n import N_, tr
from core.tables import limits
from core.tables.cells import filled, kind
from core.tables.declared import cut_arff, is_arff, take_orange_header
from core.tables.grid import Grid
from core.tables.options import AUTO
from core.tables.separators import MARKS, detect, split_spaces

_DECLARATION = re.compile(r'"?sep=(.)"?[,;\s]*', re.IGNORECASE)
# Code fences, and the rules drawn under a header.
_DECORATION = re.compile(r"```.*|(?=.*[-=]{3})[-=|:+ ]+")
_MARKUP = re.compile(r'\s*(<[?!a-zA-Z][^>]*>\s*<|\[?\s*\{\s*"|\[\s*\[|%PDF|\{\\rtf)')
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_END_LINES = 30
# No single call handles more characters than this, so other threads keep running.
_CHUNK = 1 << 20


def cut_text(text: str, separator: str, decimal: str, may_declare: bool = True) -> Grid:
    head = text[:4000].rstrip("\0")
    if len(_CONTROL.findall(head)) > 1 + len(head) / 20 or _MARKUP.match(head):
        raise not_a_table()
    lines = _lines(text)
    if is_arff(lines):
        return cut_arff(lines)
    if declared := _DECLARATION.fullmatch(lines[0].rstrip("\n")):
        lines[0] = "\n"
        if separator == AUTO:
            separator = {mark: name for name, mark in MARKS.items()}.get(declared[1], AUTO)
    for index in {*range(len(lines))[:_END_LINES], *range(len(lines))[-_END_LINES:]}:
        if _DECORATION.fullmatch(lines[index].strip()):
            lines[index] = "\n"
    grid = Grid()
    grid.separator = detect(lines, decimal, grid) if separator == AUTO else separator
    if grid.separator == "space":
        for number, line in enumerate(lines, 1):
            grid.add(number, split_spaces(line))
    else:
        _read_marked(lines, grid)
    if may_declare:
        take_orange_header(grid)
    if grid.separator == "tab" and not grid.declared:
        _collapse_tabs(grid)
    return grid


def not_a_table() -> InputError:
    return InputError(tr("it is not a table that can be read; save it as CSV (UTF-8) or xlsx"))


def _lines(text: str) -> list[str]:
    lines: list[str] = []
    rest = ""
    for start in range(0, len(text), _CHUNK):
        piece = rest + text[start : start + _CHUNK]
        # A line end of two characters may straddle two pieces.
        held = "\r" if piece.endswith("\r") and start + _CHUNK < len(text) else ""
        piece = piece.removesuffix(held).replace("\r\n", "\n").replace("\r", "\n")
        for stray in "\0\x1a\ufeff":
            piece = piece.replace(stray, "")
        parts = piece.split("\n")
        too_long = max(map(len, parts)) > limits.MAX_LINE_LENGTH
        if too_long or len(lines) + len(parts) > limits.MAX_LINES:
            raise limits.too_large()
        rest = parts.pop() + held
        lines += [part + "\n" for part in parts]
    return [*lines, rest + "\n"]


def _read_marked(lines: list[str], grid: Grid) -> None:
    # No NUL is left in the text, so with that as the separator each line is one cell.
    mark = MARKS.get(grid.separator, "\0")
    # The extra line shows up a quote left open on the last one.
    reader = csv.reader([*lines, "\n"], delimiter=mark, skipinitialspace=True)
    done, noted = 0, False
    try:
        for row in reader:
            span = lines[done : reader.line_num]
            if reader.line_num > done + 1:
                # Strictness would refuse `"a" ,b`, so it is kept for rows that swallow lines.
                next(csv.reader(span, delimiter=mark, skipinitialspace=True, strict=True))
                if not noted:
                    message = N_("Lines {first} to {last} are one row, joined by quotes.")
                    grid.note(message, first=done + 1, last=reader.line_num)
                    noted = True
            grid.add(done + 1, tuple(_with_leading_spaces(row, span, mark)))
            done = reader.line_num
    except csv.Error as error:
        raise InputError(
            tr("line {line}: a quote is never closed, or a cell is too long", line=done + 1)
        ) from error


def _with_leading_spaces(row: list[str], span: list[str], mark: str) -> list[str]:
    """They were skipped only to find a quote behind them, as in `1, "a, b"`."""
    text = mark + mark.join(span)
    if " " not in text or f"{mark} " not in text:
        return row
    spaced = next(csv.reader(span, delimiter=mark))
    return spaced if list(map(str.lstrip, spaced)) == list(map(str.lstrip, row)) else row


def _collapse_tabs(grid: Grid) -> None:
    """Tabs doubled to line columns up are one separator, if every row then has the same width."""
    if not grid.rows:
        return
    width = len(filled(grid.rows[len(grid.rows) // 2]))
    table = []
    for row in grid.rows:
        count = len(filled(row)) if "" in row else len(row)
        if count == width:
            table.append(row)
        elif not str(row[0]).startswith("#") and (table or count > min(2, width - 1)):
            return
    named = all(kind(cell) == "word" for cell in filled(table[0]))
    # Rows of one length with no header to go by have real gaps, each in another place.
    if len({len(row) for row in table}) < 2 and not (named and table[0][0]):
        return
    if any("" in row[:width] for row in table):
        grid.rows = [filled(row) for row in grid.rows]
        grid.note(N_("Repeated tabs were read as one."))
