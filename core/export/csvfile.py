"""CSV files. Every number is written with the digits that read back exactly."""

import csv
import io
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from core.compiled import Indices, Matrix
from core.files import replacing

# Columns of numbers; or one of text, as its possible texts and each row's (−1 for a gap).
Block = Matrix | tuple[Sequence[str], Indices]

_NUMBERS_PER_CHUNK = 100_000


@dataclass(frozen=True)
class Dialect:
    decimal: str = "."
    # Without the byte-order mark, Excel reads accents wrongly.
    encoding: str = "utf-8"

    @staticmethod
    def spreadsheet(decimal: str) -> "Dialect":
        return Dialect("," if decimal == "," else ".", "utf-8-sig")

    @property
    def separator(self) -> str:
        return ";" if self.decimal == "," else ","


def write_rows(path: Path, rows: Iterable[Sequence[object]], dialect: Dialect) -> None:
    with replacing(path) as file:
        file.write(_text(rows, dialect))


def write_blocks(
    path: Path, header: Iterable[str], blocks: Sequence[Block], dialect: Dialect, gaps: bool = False
) -> None:
    with replacing(path) as file:
        file.writelines(block_lines(header, blocks, dialect, gaps))


def block_lines(
    header: Iterable[str], blocks: Sequence[Block], dialect: Dialect, gaps: bool = False
) -> Iterator[bytes]:
    """The file, a part at a time. With `gaps`, NaN is an empty cell."""
    yield _text([list(header)], dialect)
    plain, separator = replace(dialect, encoding="utf-8"), dialect.separator.encode()
    # Neighbouring columns of numbers are printed together.
    parts: list[Any] = []
    for is_text, group in groupby(blocks, lambda block: isinstance(block, tuple)):
        if not is_text:
            parts.append(list(group))
            continue
        for texts, codes in group:
            cells = [_text([["", text]], plain)[1:-2] for text in (*texts, "")]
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


def _text(rows: Iterable[Sequence[object]], dialect: Dialect) -> bytes:
    text = io.StringIO()
    cells = ([_cell(value, dialect) for value in row] for row in rows)
    csv.writer(text, delimiter=dialect.separator).writerows(cells)
    return text.getvalue().encode(dialect.encoding)


def _cell(value: object, dialect: Dialect) -> object:
    if isinstance(value, float):
        return repr(float(value)).replace(".", dialect.decimal)
    return inert(value) if isinstance(value, str) else value


def inert(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
