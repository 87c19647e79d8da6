"""Finds a sheet's formulas that were never calculated, as in a workbook written by a script.

The library that reads the values gives such a cell as empty or 0, and does not say why.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from html import unescape
from typing import IO

from core.base.i18n import N_
from core.tables.notes import Note

_XLSX_FORMULA = re.compile(
    rb"<(?:\w+:)?c\b([^<>]*+)>\s*+<(?:\w+:)?f\b[^<>]*+>(?:[^<]*+</(?:\w+:)?f>)?"
    rb"\s*+(?:<(?:\w+:)?v>([^<]*+))?"
)
_ODS_SHEET = re.compile(rb"<table:table\s([^<>]*+)>")
# A text result that is empty has no value either, but it has a paragraph.
_ODS_FORMULA = re.compile(
    rb'<table:table-cell((?:\s++[\w:-]++="[^"]*+")++)\s*+(?:/>|>\s*+</table:table-cell>)'
)
_CHUNK = 1 << 19


def uncalculated(data: bytes, sheet: str) -> Note | None:
    """`data` is an xlsx or ods file that has been read, so it is sound and of a bearable size."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        count = (_in_ods if "content.xml" in archive.namelist() else _in_xlsx)(archive, sheet)
    if not count:
        return None
    return Note(
        N_("Formulas with no stored result ({count}) were read as empty or 0. Open the file in "
              "a spreadsheet, recalculate it and save it."),
        count=count,
    )  # fmt: skip


def _in_xlsx(archive: zipfile.ZipFile, sheet: str) -> int:
    parts = {name.lower(): name for name in archive.namelist()}
    book, links = (
        archive.read(parts[name]) if name in parts else b""
        for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
    )
    targets = {link.get("Id"): link.get("Target", "") for link in _tags(b"Relationship", links)}
    own = next(
        (entry.get("id") for entry in _tags(b"sheet", book) if entry.get("name") == sheet), ""
    )
    part = parts.get("xl/" + targets.get(own, "").lower().lstrip("/").removeprefix("xl/"))
    if part is None:
        return 0
    total = empty = zeros = 0
    with archive.open(part) as file:
        for piece in _pieces(file, b"row>"):
            # Most sheets have no formula, and this is far quicker than the pattern.
            has_any = b"<f" in piece or b":f" in piece
            for attributes, value in _XLSX_FORMULA.findall(piece) if has_any else ():
                total += 1
                empty += not value and b't="str"' not in attributes
                zeros += value == b"0"
    # XlsxWriter stores 0 for every formula, and asks the spreadsheet to work them out.
    is_pending = any(tag.get("fullCalcOnLoad") in ("1", "true") for tag in _tags(b"calcPr", book))
    return total if is_pending and empty + zeros == total else empty


def _in_ods(archive: zipfile.ZipFile, sheet: str) -> int:
    count, current = 0, ""
    with archive.open("content.xml") as file:
        for piece in _pieces(file, b"</table:table-row>"):
            # The split leaves each sheet's attributes at an odd place.
            for place, text in enumerate(_ODS_SHEET.split(piece)):
                if place % 2:
                    current = _attributes(text).get("name", "")
                elif current == sheet and b"table:formula=" in text:
                    cells = map(_attributes, _ODS_FORMULA.findall(text))
                    count += sum("formula" in one and "value-type" not in one for one in cells)
    return count


def _pieces(file: IO[bytes], end: bytes) -> Iterator[bytes]:
    """Whole rows, some at a time."""
    rest = b""
    while more := file.read(_CHUNK):
        rows, mark, rest = (rest[-32 * _CHUNK :] + more).rpartition(end)
        yield rows + mark


def _tags(name: bytes, xml: bytes) -> Iterator[dict[str, str]]:
    return map(_attributes, re.findall(rb'<(?:\w+:)?%s(\s(?:[^"<>]|"[^"]*+")*+)>' % name, xml))


def _attributes(tag: bytes) -> dict[str, str]:
    """By name, without its namespace."""
    pairs = re.findall(r'\b([\w-]++)="([^"]*+)"', tag.decode(errors="replace"))
    return {name: unescape(value) for name, value in pairs}
