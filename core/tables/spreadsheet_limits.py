"""Sizes up an xlsx or ods file before it is loaded.

A small file can unpack to gigabytes, or have two cells so far apart that the rectangle around them
fills the memory, which ends the process without an exception.
"""

import io
import re
import zipfile
from typing import IO

from core.base.errors import InputError
from core.base.i18n import tr
from core.tables import limits

_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"[^>/]*+>')
_REPEATED_ROWS = re.compile(rb'number-rows-repeated="(\d{1,12})"')
_REPEATED_CELLS = re.compile(rb'number-columns-repeated="(\d{1,12})"')
_CHUNK = 1 << 19


def check_archive(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.MAX_UNPACKED_BYTES:
            size = limits.MAX_UNPACKED_BYTES >> 20
            raise InputError(tr("a workbook may unpack to up to {size} MB", size=size))
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                with archive.open(name) as sheet:
                    _check_xlsx(sheet)
            elif name == "content.xml":
                with archive.open(name) as content:
                    _check_ods(content)


def _check_xlsx(sheet: IO[bytes]) -> None:
    piece = sheet.read(4096)
    stated = _DIMENSION.search(piece)
    if stated and _column_number(stated[1]) * int(stated[2]) <= limits.MAX_SHEET_AREA:
        return
    # The stated size counts cells that are only formatted, so look at those with a value.
    width = height = 0
    while piece:
        if places := _FILLED_CELL.findall(piece):
            width = max(width, *map(_column_number, {letters for letters, _ in places}))
            height = max(height, int(places[-1][1]))
        if width * height > limits.MAX_SHEET_AREA:
            raise limits.too_large()
        more = sheet.read(_CHUNK)
        piece = more and piece[-200:] + more


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _check_ods(content: IO[bytes]) -> None:
    """Its sheets are all loaded at once, so their areas add up."""
    earlier = area = width = height = 0
    rest = b""
    while piece := content.read(_CHUNK):
        *rows, rest = (rest + piece).split(b"</table:table-row>")
        if len(rest) > 32 * _CHUNK:
            raise limits.too_large()
        for row in rows:
            if b"</table:table>" in row:
                earlier, area, width, height = earlier + area, 0, 0, 0
            height += sum(map(int, _REPEATED_ROWS.findall(row))) or 1
            if (last := row.rfind(b"value-type=")) >= 0:
                cells = row[row.find(b"<table:table-row") : row.find(b">", last)]
                repeats = sum(int(count) - 1 for count in _REPEATED_CELLS.findall(cells))
                width = max(width, cells.count(b"<table:table-cell") + repeats)
                area = width * height
            if earlier + area > limits.MAX_SHEET_AREA:
                raise limits.too_large()
