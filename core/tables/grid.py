"""A file cut into cells, before anything is known of what they mean."""

from dataclasses import dataclass, field
from typing import NamedTuple

from core.settings.toml_section import quoted
from core.tables import limits
from core.tables.cells import Row, extent, filled, spelling
from core.tables.notes import Note


class Declaration(NamedTuple):
    """What a file's header says of a column."""

    name: str
    # Even if they are numbers.
    has_labels: bool = False
    role: str = ""


@dataclass
class Grid:
    # The `separator` option's word; empty for a sheet.
    separator: str = ""
    rows: list[Row] = field(default_factory=list)
    # Each row's line in the file, from 1.
    lines: list[int] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    # If there are any, the rows are nothing but data.
    declared: list[Declaration] = field(default_factory=list)
    _cells: int = 0

    def add(self, line: int, row: Row) -> None:
        """Empty rows are left out."""
        if extent(row):
            self.rows.append(row)
            self.lines.append(line)
            self._cells += len(row)
            # With room for titles and trailing separators; the exact count comes later.
            if self._cells > 1.25 * limits.MAX_CELLS:
                raise limits.too_large()

    def keep(self, indices: list[int]) -> None:
        self.rows = [self.rows[index] for index in indices]
        self.lines = [self.lines[index] for index in indices]

    def note(self, message: str, /, **values: object) -> Note:
        self.notes.append(Note(message, **values))
        return self.notes[-1]

    def quote(self, index: int) -> str:
        return quoted(" ".join(map(spelling, filled(self.rows[index]))))
