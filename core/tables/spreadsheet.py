"""Cuts one sheet of an xlsx, xls or ods file into a grid."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from typing import TYPE_CHECKING

from core.base.errors import InputError
from core.base.i18n import N_, tr
from core.settings.toml_section import nearest, quoted
from core.tables import limits
from core.tables.cells import Cell, kind
from core.tables.formulas import uncalculated
from core.tables.grid import Grid
from core.tables.notes import Answer, Note
from core.tables.options import SHEET
from core.tables.spreadsheet_limits import check_archive

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_ZIP, _COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SAMPLE_CELLS, _MOST_OFFERED = 4000, 3


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _COMPOUND))


def cut_workbook(data: bytes, wanted: str) -> tuple[Grid, str, tuple[str, ...]]:
    """The grid, the name of its sheet, and the names of all the sheets that hold something."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with _explaining_failures():
        if data.startswith(_ZIP):
            check_archive(data)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            names, empty, chosen, best = [], [], None, (False, -1)
            for entry in book.sheets_metadata:
                if entry.typ != SheetTypeEnum.WorkSheet:
                    continue
                sheet = book.get_sheet_by_name(entry.name, load_merged_cells=False)
                if not sheet.height:
                    empty.append(entry.name)
                    continue
                names.append(entry.name)
                visible, numbers = entry.visible == SheetVisibleEnum.Visible, _numbers_in(sheet)
                # A later sheet must have far more numbers, as data has beside a page of notes.
                if entry.name == wanted if wanted else (visible, numbers) > best:
                    chosen, best = sheet, (visible, 2 * numbers)
        if not names:
            # A sheet of nothing but formulas looks empty until they are calculated.
            notes = (uncalculated(data, name) for name in empty if data.startswith(_ZIP))
            raise InputError(next((note() for note in notes if note), tr("the table is empty")))
        if chosen is None:
            raise InputError(
                tr(
                    "no sheet named {name} has data; the nearest that has is {nearest}",
                    name=quoted(wanted),
                    nearest=quoted(nearest(wanted, names)),
                )
            )
        grid = _cut(chosen)
        if data.startswith(_ZIP) and (note := uncalculated(data, chosen.name)):
            if len(grid.rows) < 2:
                raise InputError(note())
            grid.notes.append(note)
    if len(names) > 1 and not wanted:
        others = [name for name in names if name != chosen.name]
        grid.note(
            N_("Sheet {name} was read. Other sheets with data: {others}."),
            name=quoted(chosen.name),
            others=", ".join(map(quoted, others)),
        ).offering(
            *(Answer(Note("{sheet}", sheet=name), {SHEET: name}) for name in others[:_MOST_OFFERED])
        )
    return grid, chosen.name, tuple(names)


@contextmanager
def _explaining_failures() -> Iterator[None]:
    from python_calamine import PasswordError

    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except PasswordError as error:
        raise InputError(tr("it has a password; save a copy without one")) from error
    # A panic in the library's Rust code is a BaseException that cannot be imported.
    except BaseException as error:
        if "limit exceeded" in str(error):
            raise limits.too_large() from error
        raise InputError(tr("it is damaged, or it is not an xlsx, xls or ods file")) from error


def _numbers_in(sheet: "CalamineSheet") -> int:
    rows = sheet.to_python(nrows=_SAMPLE_CELLS // sheet.width + 2)
    return sum(kind(_cell(value)) == "number" for row in rows for value in row)


def _cut(sheet: "CalamineSheet") -> Grid:
    if sheet.width > limits.MAX_COLUMNS or sheet.width * sheet.height > limits.MAX_SHEET_AREA:
        raise limits.too_large()
    grid = Grid()
    for line, row in enumerate(sheet.iter_rows(), 1):
        if row.count("") < len(row):
            grid.add(line, tuple([v if isinstance(v, float) else _cell(v) for v in row]))
    return grid


def _cell(value: str | float | date | time | timedelta) -> Cell:
    """Truth values and dates become text, as they would in a CSV file."""
    if isinstance(value, bool):
        return str(value).upper()
    return float(value) if isinstance(value, int | float) else str(value)
