"""A run's log: one row per iteration, within a memory budget."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from core.compiled import Indices, Matrix, Vector

# The most for one log, which holds a million rows of a two-weight run; and for all those of a lab.
RUN_BYTES, LAB_BYTES = 64 * 2**20, 384 * 2**20
FEWEST_ROWS = 8
# Past the budget, this many rows stay whole at each end.
WHOLE_ROWS = 4096
LEADING_COLUMNS = ("iteration", "value", "gradient_norm")


@dataclass(frozen=True, eq=False)
class Trace:
    """The rows written so far. They never change, so any thread may read them."""

    rows: Matrix
    names: tuple[str, ...]
    own_columns: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def columns(self) -> Iterable[str]:
        return (*LEADING_COLUMNS, *self.names, *self.own_columns)

    @property
    def iterations(self) -> Vector:
        return self.rows[:, 0]

    @property
    def values(self) -> Vector:
        return self.rows[:, 1]

    @property
    def gradient_norms(self) -> Vector:
        return self.rows[:, 2]

    @property
    def points(self) -> Matrix:
        return self.rows[:, 3 : 3 + len(self.names)]

    def column(self, name: str) -> Vector:
        return self.rows[:, list(self.columns).index(name)]

    @property
    def last_iteration(self) -> int:
        return int(self.rows[-1, 0])

    def row_at(self, iteration: float) -> int:
        """The last row at or before an iteration."""
        if self.last_iteration == len(self) - 1:
            return int(min(iteration, len(self) - 1))
        # np.searchsorted would first copy the whole column.
        return max(0, bisect_right(self.iterations, iteration) - 1)

    def rows_at(self, iterations: Indices) -> Indices:
        """`row_at` for a run of ascending iterations."""
        if not len(iterations):
            return iterations
        first, last = self.row_at(iterations[0]), self.row_at(iterations[-1])
        return first + np.searchsorted(self.iterations[first : last + 1], iterations, "right") - 1

    def first_repeat(self, period: int) -> int | None:
        """Of the latest rows a whole `period` apart, the first iteration to return to a point."""
        rows = self.rows[self.iterations % period == 0][-WHOLE_ROWS:]
        firsts = np.unique(rows[:, 3 : 3 + len(self.names)], axis=0, return_index=True)[1]
        repeats = np.delete(rows[:, 0], firsts)
        return int(repeats[0]) if len(repeats) else None

    def position_at(self, iteration: float) -> float:
        """The row at an iteration; between two rows, a fraction of the way."""
        row = self.row_at(iteration)
        if row + 1 == len(self):
            return float(row)
        before, after = self.iterations[row : row + 2].tolist()
        return float(row + (iteration - before) / (after - before))


def row_limit(width: int, log_bytes: int) -> int:
    return max(FEWEST_ROWS, log_bytes // (8 * width))


def fair_share(needs: Iterable[int]) -> int:
    """The most bytes for one of these logs. Short ones take what they need, and leave the rest."""
    waiting, left = sorted(needs, reverse=True), LAB_BYTES
    while waiting and waiting[-1] * len(waiting) <= left:
        left -= waiting.pop()
    return min(RUN_BYTES, left // len(waiting)) if waiting else RUN_BYTES


def thin(rows: Matrix, stride: int, log_period: int, room: int) -> tuple[Matrix, int]:
    """Fit rows in three quarters of `room`. Returns those kept and the stride now in force.

    The middle keeps neighbouring pairs of rows, one pair in `stride`, so that a zigzag still shows.
    """
    whole = min(WHOLE_ROWS, room // 8)
    pairs = rows[:, 0].astype(np.int64) // (2 * log_period)
    while True:
        keep = pairs % stride == 0
        keep[:whole] = keep[-whole:] = True
        if np.count_nonzero(keep) <= 0.75 * room:
            return rows[keep], stride
        stride *= 2
