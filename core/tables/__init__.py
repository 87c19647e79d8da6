"""Reads tables as people save them; `csvfile` writes them.

`delimited` or `workbook` cuts a file into a `Grid` of cells, `layout` finds the header and the data
in it, and `columns` reads each column as numbers or as labels.
"""

from core.tables.notes import Note
from core.tables.options import READING, SHEET, AmbiguousTable
from core.tables.reader import SUFFIXES, parse_table, read_table
from core.tables.table import Column, Table

__all__ = [
    "READING",
    "SHEET",
    "SUFFIXES",
    "AmbiguousTable",
    "Column",
    "Note",
    "Table",
    "parse_table",
    "read_table",
]
