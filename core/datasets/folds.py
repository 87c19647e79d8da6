"""Cross-validation: other ways of dividing a dataset's rows than its own split."""

import numpy as np

from core.compiled import Indices
from core.datasets.dataset import Dataset
from core.datasets.split import TEST, TRAINING, VALIDATION, split_groups, split_rows

# A part for rows that are neither learned from nor scored.
UNUSED = 3


def is_in_time_order(dataset: Dataset) -> bool:
    return dataset.task == "forecast"


def most_folds(dataset: Dataset) -> int:
    if is_in_time_order(dataset):
        return len(dataset.rows) // 2
    return len(dataset.rows) if dataset.groups is None else dataset.equal.distinct


def fold_parts(dataset: Dataset, count: int, fold: int, seed: int) -> Indices:
    """Each row's part, with one fold as the test. The other rows are shared between training and
    validation in the proportion of the dataset's own split."""
    held = dataset.split[VALIDATION] / (1 - dataset.split[TEST])
    if is_in_time_order(dataset):
        return _rolling(len(dataset.rows), count, fold, held)
    strata, groups, shares = dataset.strata, dataset.groups, (1 - held, held, 0.0)
    rest = _folds_of(strata, groups, count, seed) != fold
    parts = np.full(len(strata), TEST)
    parts[rest] = (
        split_rows(strata[rest], shares, seed + fold)
        if groups is None
        else split_groups(
            np.unique(groups[rest], return_inverse=True)[1], strata[rest], shares, seed + fold
        )
    )
    return parts


def _folds_of(strata: Indices, groups: Indices | None, count: int, seed: int) -> Indices:
    """Rows, or groups of equal rows, are sorted by stratum and size, and dealt out like cards."""
    groups = np.arange(len(strata)) if groups is None else groups
    _, firsts, sizes = np.unique(groups, return_index=True, return_counts=True)
    luck = np.random.default_rng([seed, 2]).random(len(sizes))
    folds = np.empty(len(sizes), np.int64)
    folds[np.lexsort((luck, sizes, strata[firsts]))] = np.arange(len(sizes)) % count
    return folds[groups]


def _rolling(rows: int, count: int, fold: int, held: float) -> Indices:
    """The folds divide the later half of a series, and each is forecast from the rows before it."""
    first, end = (rows // 2 + (rows - rows // 2) * k // count for k in (fold, fold + 1))
    validation = min(round(held * first), first - 1)
    sizes = first - validation, validation, end - first, rows - end
    return np.repeat([TRAINING, VALIDATION, TEST, UNUSED], sizes)


def tested_on_validation(parts: Indices) -> Indices:
    """For a method that would otherwise learn from its validation rows."""
    return np.array([TRAINING, TEST, UNUSED, UNUSED])[parts]
