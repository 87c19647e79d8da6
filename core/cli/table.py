"""The command that shows how a table is read."""

import argparse
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import orjson

from core.base import notation
from core.base.i18n import tr
from core.datasets.source import OPTIONS
from core.tables import READING, SHEET, Column, read_table
from core.tables.dates import dates_in


def add_parser(commands: "argparse._SubParsersAction[Any]") -> None:
    parser = commands.add_parser("table", help=tr("show how a table is read"))
    add_reading_options(parser)
    parser.add_argument("--json", action="store_true", help=tr("print JSON in place of the table"))
    parser.set_defaults(action=_show)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help=tr("a text or spreadsheet file"))
    for choice in READING:
        words = "|".join(choice.options)
        parser.add_argument(f"--{choice.key}", metavar=words, help=tr(choice.help))
    parser.add_argument(f"--{SHEET}", metavar="NAME", help=tr("the sheet to read"))


def reading_options(options: argparse.Namespace) -> dict[str, str]:
    """Those that were given."""
    return {key: word for key in OPTIONS if (word := getattr(options, key))}


def print_columns(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def _show(options: argparse.Namespace) -> None:
    table = read_table(options.file, reading_options(options))
    if options.json:
        summary = {
            "rows": table.rows,
            "columns": list(map(_as_json, table.columns)),
            "reading": table.reading,
            "sheets": table.sheets,
            "notes": table.remarks(),
        }
        print(orjson.dumps(summary).decode())
        return
    rows, columns = notation.count(table.rows), len(table.columns)
    print(tr("Rows: {rows}. Columns: {columns}.", rows=rows, columns=columns))
    read = {one.key: (tr(one.label), tr(one.options[table.reading[one.key]])) for one in READING}
    if sheet := table.reading[SHEET]:
        # A sheet's cells are apart already.
        read["separator"] = tr("Sheet"), sheet
    print(*(f"{label}: {value}." for label, value in read.values()))
    lines = [[tr("Column"), tr("Type"), tr("Gaps"), tr("Sum")], *map(_as_line, table.columns)]
    print_columns(lines)
    for remark in table.remarks():
        print(remark)


def _sum(column: Column) -> float | None:
    return None if column.numbers is None else math.fsum(column.numbers[~column.missing])


def _as_json(column: Column) -> dict[str, Any]:
    return {
        "name": column.name,
        "type": "number" if column.is_number else "text",
        "missing": int(column.missing.sum()),
        "sum": _sum(column),
    }


def _as_line(column: Column) -> list[str]:
    total = _sum(column)
    is_time = not column.is_number and dates_in(column)
    kind = tr("date or time") if is_time else column.description
    gaps = notation.count(int(column.missing.sum()))
    return [column.title, kind, gaps, "" if total is None else notation.number(total, 12)]
