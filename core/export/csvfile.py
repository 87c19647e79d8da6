"""CSV files. Every number is written with the digits that read back exactly."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import orjson

from core.compiled import Indices, Matrix
from core.files import replacing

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


def write_numbers(
    path: Path,
    header: Iterable[str],
    rows: Matrix,
    dialect: Dialect,
    words: Sequence[tuple[Sequence[str], Indices]] = (),
) -> None:
    """`words` are text columns after the numbers: each one's possible texts, and each row's."""
    punctuation = bytes.maketrans(b",.", (dialect.separator + dialect.decimal).encode())
    plain = replace(dialect, encoding="utf-8")
    cells = [
        np.array([_text([["", text]], plain)[:-2] for text in texts], object) for texts, _ in words
    ]
    step = max(1, _NUMBERS_PER_CHUNK // rows.shape[1])
    with replacing(path) as file:
        file.write(_text([list(header)], dialect))
        for start in range(0, len(rows), step):
            part = slice(start, start + step)
            text = _lines(np.ascontiguousarray(rows[part], float)).translate(punctuation)
            if words:
                lines = np.array(text.splitlines(), object)
                for texts, (_, codes) in zip(cells, words, strict=True):
                    lines += texts[codes[part]]
                text = b"\r\n".join(lines) + b"\r\n"
            file.write(text)


def _lines(rows: Matrix) -> bytes:
    # A JSON array of arrays is nearly CSV already, and orjson prints ten times faster than repr.
    text = orjson.dumps(rows, option=orjson.OPT_SERIALIZE_NUMPY)[2:-1]
    text = text.replace(b".0,", b",").replace(b".0]", b"]").replace(b"],[", b"\r\n")
    if missing := rows[~np.isfinite(rows)].tolist():
        text = text.replace(b"null", b"%a") % tuple(missing)
    return text[:-1] + b"\r\n"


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
