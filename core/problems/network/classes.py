"""How a network's outputs are read as classes, where its typed targets take just two levels."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from core.compiled import Indices, Matrix, Vector
from core.problems.network.transfer import HARD_LIMITS, LEVELS

# Each output doubles the number of classes that there could be.
MOST_BITS = 30


@dataclass(frozen=True, eq=False)
class Classes:
    # Each output's two levels.
    low: Vector
    high: Vector
    # Whether the largest output names the class. If not, each output is a binary digit of it.
    by_largest: bool
    # Whether the outputs are the levels themselves, so that no other target can be met.
    is_exact: bool

    @staticmethod
    def of(targets: Matrix, transfer: str) -> "Classes | None":
        """None for targets that are quantities."""
        count, is_exact = targets.shape[1], transfer in HARD_LIMITS
        low, high = targets.min(axis=0), targets.max(axis=0)
        if not (is_exact or ((targets == low) | (targets == high)).all()):
            return None
        # An output that has had only one target so far takes its other level from the others.
        usual = LEVELS.get(transfer) or ((0.0, 1.0) if (targets == 0).any() else (-1.0, 1.0))
        is_unknown = (low == high) | is_exact
        if not is_exact and not np.isin(low[is_unknown], usual).all():
            return None
        low, high = np.where(is_unknown, usual[0], low), np.where(is_unknown, usual[1], high)
        by_largest = count > 1 and not is_exact and bool(((targets == high).sum(1) == 1).all())
        return Classes(low, high, by_largest, is_exact) if by_largest or count < MOST_BITS else None

    @property
    def thresholds(self) -> Vector:
        return (self.low + self.high) / 2

    def shares(self, outputs: Matrix) -> Matrix:
        """0 at the low level and 1 at the high."""
        return (outputs - self.low) / (self.high - self.low)

    def codes(self, outputs: Matrix) -> Indices:
        """The class of each row. An output at its threshold is high, as in hardlim(0) = 1."""
        if self.by_largest:
            return np.asarray(self.shares(outputs).argmax(axis=1))
        return np.asarray((outputs >= self.thresholds) @ (1 << np.arange(len(self.low))[::-1]))

    def wrong(self, outputs: Matrix, targets: Matrix) -> Any:
        """Whether each pattern is misclassified."""
        if self.is_exact:
            return (outputs != targets).any(axis=1)
        return (self.codes(outputs) != self.codes(targets)) | np.isnan(outputs).any(axis=1)

    def margins(self, outputs: Matrix) -> Matrix:
        """A column for each output, which is zero on a boundary between classes."""
        shares = self.shares(outputs)
        if not self.by_largest:
            return 2 * shares - 1
        second, first = np.sort(shares, axis=1).T[-2:, :, None]
        return np.asarray(shares - np.where(shares == first, second, first))
