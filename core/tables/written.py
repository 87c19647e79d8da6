"""A column's cells as they stood in the file, so that they can be written out unchanged."""

import marshal
from collections.abc import Iterator, Sequence

from core.tables.cells import Cell

# Even with 2000 columns, a block of each is little to unpack at once.
_BLOCK = 256


def _packed(cells: Sequence[Cell]) -> bytes:
    # Later versions, and pickle, spend most of their time looking for repeated objects.
    return marshal.dumps(list(cells), 2)


def side_by_side(cells: Sequence[Cell]) -> Sequence[Cell]:
    """A copy that is together in memory. A column's cells lie a row apart, so that each pass over
    them would take twice as long."""
    copy: Sequence[Cell] = marshal.loads(_packed(cells))
    return copy


class Written:
    """Packed in blocks: as Python strings, the largest table would take 300 MB more."""

    def __init__(self, cells: Sequence[Cell], decimal: str = "") -> None:
        # The mark that the column's numbers were read with; empty for labels.
        self.decimal = decimal
        starts = range(0, len(cells), _BLOCK)
        self._blocks = [_packed(cells[start : start + _BLOCK]) for start in starts]

    def __iter__(self) -> Iterator[Cell]:
        for block in self._blocks:
            yield from marshal.loads(block)

    def cell(self, row: int) -> Cell:
        cells: list[Cell] = marshal.loads(self._blocks[row // _BLOCK])
        return cells[row % _BLOCK]
