"""A table once it has been read."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from core.base.i18n import tr
from core.compiled import Indices, Vector
from core.tables.cells import Cell
from core.tables.written import Written

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid)$|^id[\W_]"
    r"|^(#|no\.?|n\.?[º°]|index|índice|row|rownames?|fila|folio|unnamed: 0)$)|[a-z]I[dD]$"
)
# In fewer rows, a count or labels that never repeat may well be the data.
_TELLING_ROWS = 10
_MANY_LABELS = 50


class Note:
    """Something the user should know about the reading. Calling it translates it."""

    def __init__(self, message: str, /, **values: object) -> None:
        self.message, self.values = message, values

    def __call__(self) -> str:
        return tr(self.message, **self.values)


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    # A number column has `numbers`, with NaN for a gap.
    numbers: Vector | None = None
    # A text column has indices into `labels`, with -1 for a gap.
    codes: Indices | None = None
    labels: tuple[str, ...] = ()
    # None for a column that was not read from anywhere.
    written: Written | None = field(default=None, repr=False)

    @property
    def is_number(self) -> bool:
        return self.numbers is not None

    @property
    def missing(self) -> NDArray[np.bool_]:
        if self.numbers is not None:
            return np.isnan(self.numbers)
        assert self.codes is not None
        return self.codes < 0

    @property
    def looks_like_identifier(self) -> bool:
        """Whether it tells rows apart, and so says nothing about a new one."""
        present = ~self.missing
        count, named = int(present.sum()), bool(_ID_NAME.search(self.name))
        if self.numbers is None:
            unique = len(self.labels) > 0.9 * count and count >= _TELLING_ROWS
            return named or unique or len(self.labels) > max(_MANY_LABELS, count / 2)
        values = self.numbers[present]
        if count < 2 or (values % 1).any():
            return False
        if named:
            return len(np.unique(values)) > 2 or count == 2
        return count >= _TELLING_ROWS and values[0] in (0, 1) and bool((np.diff(values) == 1).all())

    def cells(self) -> Iterator[Cell]:
        """As they were written. A number that no one typed is a float."""
        if self.written:
            return iter(self.written)
        if self.numbers is not None:
            return map(float, self.numbers)
        return map(self.text, range(len(self.missing)))

    def text(self, row: int) -> str:
        """The cell for a preview; empty for a gap."""
        if self.numbers is not None:
            value = self.numbers[row]
            return "" if np.isnan(value) else f"{value + 0.0:.15g}"
        assert self.codes is not None
        return "" if self.codes[row] < 0 else self.labels[int(self.codes[row])]


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    rows: int
    # Every option as it was resolved. Given back as options, it reads the same table.
    reading: Mapping[str, str]
    sheets: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
    # The file as it was when it was read, which is what a hand-in must carry.
    data: bytes = field(default=b"", repr=False)

    @cached_property
    def digest(self) -> str:
        """The same for the same names and values, however the file spells them."""
        whole = hashlib.sha256()
        for column in self.columns:
            whole.update(ascii((column.name, column.labels)).encode())
            values = column.codes if column.numbers is None else column.numbers
            whole.update(np.ascontiguousarray(values, "<f8").tobytes())
        return whole.hexdigest()[:16]

    def remarks(self) -> list[str]:
        return [note() for note in self.notes]
