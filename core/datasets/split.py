"""Divides rows into training, validation and test."""

from collections.abc import Sequence

import numpy as np

from core.base.i18n import N_
from core.compiled import Indices, Vector

PARTS = ("training", "validation", "test")
PART_NAMES = (N_("Training"), N_("Validation"), N_("Test"))
TRAINING, VALIDATION, TEST = range(3)
DEFAULT_SPLIT = (0.7, 0.15, 0.15)
# Stratifying a regression means balancing up to this many bands of the target.
BANDS, FEWEST_IN_A_BAND = 10, 7


def part_sizes(count: int, shares: Sequence[float]) -> tuple[int, int, int]:
    """Training keeps at least one row."""
    validation, test = (round(count * share) for share in shares[1:])
    test = min(test, count - 1)
    validation = min(validation, count - 1 - test)
    return count - validation - test, validation, test


def bands_of(values: Vector, groups: Indices | None = None) -> Indices:
    count = len(values) if groups is None else int(groups.max()) + 1
    bands = min(BANDS, count // FEWEST_IN_A_BAND) or 1
    return np.searchsorted(np.quantile(values, np.arange(1, bands) / bands), values)


def split_rows(strata: Indices, shares: Sequence[float], seed: int) -> Indices:
    """Each row's part. Every stratum is shared out in the same proportions, to within a row or
    two, and its first row is always for training."""
    random = np.random.default_rng([seed, 1])
    shuffled = random.permutation(len(strata))
    order = shuffled[np.argsort(strata[shuffled], kind="stable")]
    sizes = np.bincount(strata)
    ranks = np.empty(len(strata))
    ranks[order] = np.arange(len(strata)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    places = np.where(ranks > 0, ranks + random.random(len(sizes))[strata], 0) / sizes[strata]
    parts = np.empty(len(strata), np.int64)
    parts[shuffled[np.argsort(places[shuffled], kind="stable")]] = np.repeat(
        range(3), part_sizes(len(strata), shares)
    )
    return parts


def split_groups(groups: Indices, strata: Indices, shares: Sequence[float], seed: int) -> Indices:
    """As `split_rows`, with each group of rows going to one part, by its first row's stratum."""
    _, firsts, sizes = np.unique(groups, return_index=True, return_counts=True)
    # A group that would fill a held-back part by itself is for training.
    fits = sizes <= max(max(shares[1:]) * len(groups), np.median(sizes))
    parts = np.full(len(sizes), TRAINING)
    kept = np.unique(strata[firsts[fits]], return_inverse=True)[1]
    parts[fits] = split_rows(kept, shares, seed)
    return parts[groups]
