"""A table once it has been read."""

import hashlib
import re
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from core.base.i18n import tr
from core.base.notation import in_words
from core.compiled import Indices, Vector
from core.tables.cells import Cell
from core.tables.notes import Note, as_options
from core.tables.written import Written

T = TypeVar("T")

# What a file's own header may say of a column.
TARGET, IGNORED = "target", "ignored"

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid)$|^id[\W_]"
    r"|^(#|no\.?|n\.?[º°]|index|índice|row|rownames?|fila|folio|unnamed: 0)$)|[a-z]I[dD]$"
)
# In fewer rows, a count or labels that never repeat may well be the data.
_TELLING_ROWS = 10
_MANY_LABELS = 50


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
    # TARGET or IGNORED, where the file says so.
    role: str = ""
    # Its name in the file, if it has been renamed.
    heading: str = ""
    # Numbers such as −999 that were taken for gaps.
    gap_values: tuple[float, ...] = ()
    # Once it has been taken for dates: days since 1970, and which of `dates.ORDERS` gave them.
    times: Vector | None = field(default=None, repr=False)
    date_order: str = ""

    @property
    def title(self) -> str:
        """Its name in the user's language."""
        return in_words(self.name)

    @property
    def original_name(self) -> str:
        """The file's own. Guesses go by it, so that renaming a column changes none."""
        return self.heading or self.name

    @property
    def description(self) -> str:
        if self.amounts is None:
            return tr("text (labels: {n})", n=len(self.labels))
        return tr("number") if self.is_number else tr("date or time")

    @property
    def amounts(self) -> Vector | None:
        """Its numbers, or else its times. None for labels."""
        return self.times if self.numbers is None else self.numbers

    @cached_property
    def distinct(self) -> Vector:
        """The numbers or the labels' codes that it has, ascending."""
        values = self.codes if self.numbers is None else self.numbers
        assert values is not None
        return np.unique(values[~self.missing]).astype(float)

    @property
    def levels(self) -> Indices:
        """Each row's label, or its number's place in `distinct`; −1 for a gap."""
        if self.codes is not None:
            return self.codes
        assert self.numbers is not None
        return np.where(self.missing, -1, np.searchsorted(self.distinct, self.numbers))

    @property
    def is_number(self) -> bool:
        return self.numbers is not None

    @property
    def missing(self) -> NDArray[np.bool_]:
        if self.amounts is not None:
            return np.isnan(self.amounts)
        assert self.codes is not None
        return self.codes < 0

    @cached_property
    def looks_like_identifier(self) -> bool:
        """Whether it seems to tell rows apart, judged by itself alone."""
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
    # Whether the file states its columns' types, as Weka's and Orange's do.
    is_declared: bool = False
    # The file as it was when it was read, which is what a hand-in must carry.
    data: bytes = field(default=b"", repr=False)
    _worked_out: dict[str, tuple[Hashable, Any]] = field(
        default_factory=dict, init=False, repr=False
    )

    def remembered(self, topic: str, given: Hashable, work_out: Callable[[], T]) -> T:
        """The last answer on each topic is kept, so that an edit does not go through the rows."""
        kept = self._worked_out.get(topic)
        if kept is None or kept[0] != given:
            kept = self._worked_out[topic] = given, work_out()
        answer: T = kept[1]
        return answer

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
        return [note.spelt(as_options) for note in self.notes]
