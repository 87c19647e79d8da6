"""How large a table may be, so that reading one never exhausts a lab machine."""

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import tr

MAX_BYTES = 100 << 20
MAX_UNPACKED_BYTES = 400 << 20
MAX_ROWS = 1_000_000
MAX_COLUMNS = 2000
MAX_CELLS = 5_000_000
# Titles, comments and empty lines are allowed for on top of the rows.
MAX_LINES = 2 * MAX_ROWS + 100
MAX_LINE_LENGTH = 500_000
# The rectangle around a sheet's cells is held in memory whole, however empty it is.
MAX_SHEET_AREA = 4 * MAX_CELLS


def too_large() -> InputError:
    return InputError(
        tr(
            "a table may have up to {rows} rows, {columns} columns and {cells} cells",
            rows=notation.count(MAX_ROWS),
            columns=notation.count(MAX_COLUMNS),
            cells=notation.count(MAX_CELLS),
        )
    )


def check_shape(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise too_large()


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(tr("a table may have up to {size} MB", size=MAX_BYTES >> 20))
