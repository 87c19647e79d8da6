"""A column's cells as they stood in the file, so that they can be written out unchanged."""

import pickle
from collections.abc import Iterator, Sequence

from core.tables.cells import Cell

# Even with 2000 columns, a block of each is little to unpack at once.
_BLOCK = 256


class Written:
    """Packed in blocks: as Python strings, the largest table would take 300 MB more."""

    def __init__(self, cells: Sequence[Cell], decimal: str = "") -> None:
        # The mark that the column's numbers were read with; empty for labels.
        self.decimal = decimal
        starts = range(0, len(cells), _BLOCK)
        self._blocks = [pickle.dumps(cells[start : start + _BLOCK]) for start in starts]

    def __iter__(self) -> Iterator[Cell]:
        for block in self._blocks:
            yield from pickle.loads(block)

    def cell(self, row: int) -> Cell:
        cells: list[Cell] = pickle.loads(self._blocks[row // _BLOCK])
        return cells[row % _BLOCK]
