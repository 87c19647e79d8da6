"""CSV files. Every number is written with the digits that read back exactly."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from core.base.files import replacing, write_bytes
from core.compiled import Indices, Matrix

# Columns of numbers; or one of text, as its possible texts and each row's (−1 for a gap).
Block = Matrix | tuple[Sequence[str], Indices]

_NUMBERS_PER_CHUNK = 100_000
# These begin as a formula does, but a spreadsheet takes them for what they are.
_HARMLESS = re.compile(r"\s*([+-]+|[+-][$€£]?[\d.,]+([eE][+-]?\d+)?\s?[%$€£]?)\s*")


@dataclass(frozen=True)
class Dialect:
    decimal: str = "."
    # Without the byte-order mark, Excel reads accents wrongly.
    encoding: str = "utf-8"
    separator: str = ","

    @staticmethod
    def spreadsheet(decimal: str, list_separator: str = ",") -> "Dialect":
        """Excel splits on the system's list separator, unless that is the decimal mark too."""
        decimal = "," if decimal == "," else "."
        separator = list_separator if list_separator in (";", "|", "\t") else ","
        return Dialect(decimal, "utf-8-sig", ";" if separator == decimal else separator)

    @property
    def is_for_spreadsheet(self) -> bool:
        return self != Dialect()


def write_rows(path: Path, rows: Iterable[Sequence[object]], dialect: Dialect) -> None:
    write_bytes("".join(_line(row, dialect) for row in rows).encode(dialect.encoding), path)


def write_blocks(
    path: Path, header: Iterable[str], blocks: Sequence[Block], dialect: Dialect, gaps: bool = False
) -> None:
    with replacing(path) as file:
        file.write(header_line(header, dialect))
        file.writelines(body_lines(blocks, dialect, gaps))


def header_line(header: Iterable[str], dialect: Dialect) -> bytes:
    return _line(header, dialect).encode(dialect.encoding)


def body_lines(blocks: Sequence[Block], dialect: Dialect, gaps: bool = False) -> Iterator[bytes]:
    """The rows, some at a time. With `gaps`, NaN is an empty cell."""
    separator = dialect.separator.encode()
    # Neighbouring columns of numbers are printed together.
    parts: list[Any] = []
    for is_text, group in groupby(blocks, lambda block: isinstance(block, tuple)):
        if not is_text:
            parts.append(list(group))
            continue
        for texts, codes in group:
            cells = [text_cell(text, dialect.separator).encode() for text in (*texts, "")]
            parts.append((np.array(cells, object), codes))
    count = len(blocks[0][1] if isinstance(blocks[0], tuple) else blocks[0])
    width = sum(1 if isinstance(block, tuple) else block.shape[1] for block in blocks)
    step = max(1, _NUMBERS_PER_CHUNK // width)
    for start in range(0, count, step):
        rows = slice(start, start + step)
        columns = [
            part[0][part[1][rows]]
            if isinstance(part, tuple)
            else _lines(np.hstack([numbers[rows] for numbers in part], dtype=float), dialect, gaps)
            for part in parts
        ]
        lines = columns[0] if len(columns) == 1 else map(separator.join, zip(*columns, strict=True))
        yield b"\r\n".join(lines) + b"\r\n"


def _lines(rows: Matrix, dialect: Dialect, gaps: bool) -> list[bytes]:
    # A JSON array of arrays is nearly CSV already, and orjson prints ten times faster than repr.
    text = orjson.dumps(np.ascontiguousarray(rows), option=orjson.OPT_SERIALIZE_NUMPY)[2:-1]
    text = text.replace(b".0,", b",").replace(b".0]", b"]")
    if missing := rows[~np.isfinite(rows)].tolist():
        words = (b"" if gaps and math.isnan(value) else b"%a" % value for value in missing)
        text = text.replace(b"null", b"%s") % tuple(words)
    marks = bytes.maketrans(b",.", (dialect.separator + dialect.decimal).encode())
    return text[:-1].translate(marks).split(b"]%s[" % dialect.separator.encode())


def _line(row: Iterable[object], dialect: Dialect) -> str:
    return dialect.separator.join(_cell(value, dialect) for value in row) + "\r\n"


def _cell(value: object, dialect: Dialect) -> str:
    if isinstance(value, float):
        return repr(float(value)).replace(".", dialect.decimal)
    return "" if value is None else text_cell(str(value), dialect.separator)


def text_cell(text: str, separator: str) -> str:
    """One cell. `csv.writer` quotes alike, but only whole rows."""
    text = inert(text)
    if separator in text or '"' in text or "\n" in text or "\r" in text:
        return '"' + text.replace('"', '""') + '"'
    return text


def inert(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _HARMLESS.fullmatch(text)
    return "'" + text if is_formula else text
