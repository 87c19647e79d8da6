"""Cross-validation: other ways of dividing a dataset's rows than its own split."""

import numpy as np

from core.compiled import Indices
from core.datasets.dataset import Dataset
from core.datasets.split import TEST, TRAINING, VALIDATION, part_sizes, split_groups, split_rows

# A part for rows that are neither learned from nor scored.
UNUSED = 3
# Of the rows that are not for the test.
USUAL_VALIDATION = 15 / 85


def is_in_time_order(dataset: Dataset) -> bool:
    return dataset.series is not None


def most_folds(dataset: Dataset) -> int:
    if is_in_time_order(dataset):
        return len(dataset.rows) // 2
    return len(dataset.rows) if dataset.groups is None else dataset.equal.distinct


def fold_parts(dataset: Dataset, count: int, fold: int, seed: int) -> Indices:
    """Each row's part, with one fold as the test. The other rows are shared between training and
    validation in the proportion of the dataset's own split."""
    held = dataset.split[VALIDATION] / (1 - dataset.split[TEST])
    if is_in_time_order(dataset):
        return _with_validation(dataset, _rolling(len(dataset.rows), count, fold), held, seed)
    rest = _folds_of(dataset.strata, dataset.groups, count, seed) != fold
    return _with_validation(dataset, np.where(rest, TRAINING, TEST), held, seed + fold)


def _with_validation(dataset: Dataset, parts: Indices, held: float, seed: int) -> Indices:
    """With this share of the training rows held back."""
    rows, parts, shares = np.flatnonzero(parts == TRAINING), parts.copy(), (1 - held, held, 0.0)
    if is_in_time_order(dataset):
        parts[rows] = np.repeat(range(3), part_sizes(len(rows), shares))
    elif dataset.groups is None:
        parts[rows] = split_rows(dataset.strata[rows], shares, seed)
    else:
        groups = np.unique(dataset.groups[rows], return_inverse=True)[1]
        parts[rows] = split_groups(groups, dataset.strata[rows], shares, seed)
    return parts


def _folds_of(strata: Indices, groups: Indices | None, count: int, seed: int) -> Indices:
    """Rows, or groups of equal rows, are sorted by stratum and size, and dealt out like cards."""
    groups = np.arange(len(strata)) if groups is None else groups
    _, firsts, sizes = np.unique(groups, return_index=True, return_counts=True)
    luck = np.random.default_rng([seed, 2]).random(len(sizes))
    folds = np.empty(len(sizes), np.int64)
    folds[np.lexsort((luck, sizes, strata[firsts]))] = np.arange(len(sizes)) % count
    return folds[groups]


def _rolling(rows: int, count: int, fold: int) -> Indices:
    """The folds divide the later half of a series, and each is forecast from the rows before it."""
    first, end = (rows // 2 + (rows - rows // 2) * k // count for k in (fold, fold + 1))
    return np.repeat([TRAINING, TEST, UNUSED], (first, end - first, rows - end))


def tested_on_validation(dataset: Dataset, parts: Indices, seed: int) -> Indices:
    """For a run that holds no rows back by itself. Its test rows are left out."""
    if VALIDATION not in parts:
        parts = _with_validation(dataset, parts, USUAL_VALIDATION, seed)
    return np.array([TRAINING, TEST, UNUSED, UNUSED])[parts]
