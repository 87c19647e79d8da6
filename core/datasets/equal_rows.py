"""Rows with equal inputs. A test row that has a twin among the training rows tests only memory.

But where a few settings were each measured many times, new cases will have those same settings,
and holding one out whole would leave the network with nothing to learn it from.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.compiled import Indices
from core.tables import Column

# With fewer rows, or fewer different ones, a test would have two or three and mean nothing.
FEWEST_TO_SPLIT = 20
_MOST_BITS = 6
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class EqualRows:
    # For each row, its group; None if no two are equal.
    groups: Indices | None
    rows: int
    distinct: int
    # Whether most rows that recur do so with other targets, as measurements do and copies do not.
    are_replicates: bool
    # Whether they are every combination of some bits.
    is_truth_table: bool

    @property
    def are_few(self) -> bool:
        return self.distinct < FEWEST_TO_SPLIT and self.rows >= 2 * self.distinct

    @property
    def is_too_small(self) -> bool:
        if self.rows < FEWEST_TO_SPLIT:
            return True
        return (self.are_few or self.is_truth_table) and not self.are_replicates


def _fingerprints(columns: Sequence[Column], rows: Indices) -> np.typing.NDArray[np.uint64]:
    """64 bits for each row, which is far quicker than sorting the rows themselves."""
    prints = np.zeros(len(columns[0].missing), np.uint64)
    for column in columns:
        values = column.levels if column.amounts is None else column.amounts
        # Adding 0 makes −0 and 0 the same.
        prints ^= np.where(np.isnan(values), np.inf, values + 0.0).view(np.uint64)
        prints ^= prints >> np.uint64(32)
        prints *= _MIXER
        prints ^= prints >> np.uint64(29)
    return prints[rows]


def equal_rows(inputs: Sequence[Column], targets: Sequence[Column], rows: Indices) -> EqualRows:
    prints, count = _fingerprints(inputs, rows), len(rows)
    ordered = np.sort(prints)
    distinct = 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))
    are_bits = len(inputs) <= _MOST_BITS and all(len(column.distinct) == 2 for column in inputs)
    is_truth_table = are_bits and distinct == 2 ** len(inputs)
    if distinct == count:
        return EqualRows(None, count, count, False, is_truth_table)
    _, firsts, groups = np.unique(prints, return_index=True, return_inverse=True)
    # Numbered in the order that they appear, so that the split does not depend on the hash.
    groups, firsts = np.argsort(np.argsort(firsts))[groups], np.sort(firsts)
    results = _fingerprints(targets, rows)
    varies = np.bincount(groups, results != results[firsts][groups]) > 0
    are_replicates = 4 * varies.sum() >= np.count_nonzero(np.bincount(groups) > 1)
    return EqualRows(groups, count, distinct, bool(are_replicates), is_truth_table)
