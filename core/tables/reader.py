"""From a file or pasted text to a table."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from core.base.errors import InputError, cannot_read
from core.base.files import decode
from core.base.hand_in_file import packed_table
from core.base.i18n import N_
from core.tables import limits
from core.tables.columns import read_columns
from core.tables.delimited import cut_text, not_a_table
from core.tables.grid import Grid
from core.tables.options import AUTO, ONE_ROW, SHEET, STACK, checked, reading_answers
from core.tables.spreadsheet import cut_workbook, is_workbook
from core.tables.stacking import months_by_years, stack
from core.tables.table import Table
from core.tables.transposing import looks_transposed, transpose
from core.tables.trimming import trim

# For file dialogs. A file is read by its content, whatever its name.
SUFFIXES = (
    ".csv",
    ".tsv",
    ".txt",
    ".dat",
    ".data",
    ".arff",
    ".tab",
    ".xlsx",
    ".xlsm",
    ".xls",
    ".ods",
)


def read_table(path: Path, options: Mapping[str, str] = {}, may_transpose: bool = False) -> Table:
    """One that looks transposed is turned round only with `may_transpose`, or by its option."""
    reading = checked(options)
    try:
        if (data := packed_table(path, limits.MAX_BYTES)) is None:
            with path.open("rb") as file:
                data = file.read(limits.MAX_BYTES + 1)
    except OSError as error:
        raise cannot_read(error) from error
    try:
        limits.check_bytes(len(data))
        if is_workbook(data):
            grid, sheet, sheets = cut_workbook(data, reading[SHEET])
            return replace(_table(grid, reading, may_transpose, sheet, sheets), data=data)
        if (text := decode(data)) is None:
            raise not_a_table()
        return replace(parse_table(text, reading, may_transpose), data=data)
    except InputError as error:
        error.args = (f"{path.name}: {error.args[0]}", *error.args[1:])
        raise


def parse_table(text: str, options: Mapping[str, str] = {}, may_transpose: bool = False) -> Table:
    reading = checked(options)
    limits.check_bytes(len(text))
    grid = cut_text(text, reading["separator"], reading["decimal"], reading["header"] != ONE_ROW)
    return _table(grid, reading, may_transpose)


def _table(
    grid: Grid,
    options: Mapping[str, str],
    may_transpose: bool,
    sheet: str = "",
    sheets: tuple[str, ...] = (),
) -> Table:
    turned, is_one_row = options["transpose"], options["header"] == ONE_ROW
    has_names = "yes" if is_one_row else options["header"]
    if turned == AUTO and may_transpose and months_by_years(grid):
        turned = STACK
        grid.note(
            N_("The years and their months were joined into one series. Is that right?")
        ).asking(*reading_answers("transpose", STACK, "no"))
    if turned == STACK:
        stack(grid)
        has_names = "no"
    if turned == AUTO:
        is_open = not grid.declared and has_names != "yes"
        guess = looks_transposed(grid) if is_open else None
        turned = "yes" if guess and may_transpose else "no"
        if guess is not None:
            grid.note(
                N_("The table is far wider than it is long, so it was transposed. Is each of the "
                   "file's columns a pattern?")
                if turned == "yes"
                else N_("The table is far wider than it is long. Is each column a pattern?")
            ).asking(*reading_answers("transpose", turned, "yes", "no"))  # fmt: skip
    if turned == "yes":
        transpose(grid)
    header = trim(grid, has_names)
    columns, decimal = read_columns(grid, header, options["decimal"])
    reading = {
        "separator": grid.separator or "none",
        "decimal": decimal,
        "header": "no" if header is None else ONE_ROW if is_one_row else "yes",
        "transpose": turned,
        SHEET: sheet,
    }
    notes, is_declared = tuple(grid.notes), bool(grid.declared)
    return Table(tuple(columns), len(grid.lines), reading, sheets, notes, is_declared)
