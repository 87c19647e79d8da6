"""Whether numbers are classes: as codes in one column, or as a 1 in one of several."""

import os
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.datasets import evidence
from core.tables import Column

_FEW, _MANY = 10, evidence.MOST_LABELS


class Verdict(NamedTuple):
    are_classes: bool
    is_sure: bool


def judge_numbers(target: Column, inputs: Sequence[Column], is_named: bool) -> Verdict:
    """Codes recur, count up from 0 or 1, and have no order. Amounts thin out toward their ends,
    and the inputs rise or fall with them. `is_named`: its name is one that a target has."""
    values, rows = target.distinct, int((~target.missing).sum())
    count = len(values)
    if count == 2 and rows > 2:
        are_whole = not (values % 1).any()
        return Verdict(are_whole or rows >= _FEW, are_whole)
    if not 2 < count <= _MANY or (values % 1).any():
        return Verdict(False, True)
    counts_up = values[0] in (0, 1) and values[-1] - values[0] < 1.5 * count
    if rows < 3 * count:
        return Verdict(False, not (counts_up and count <= _FEW and (is_named or rows > count)))
    sizes = np.bincount(target.levels + 1)[1:]
    is_disordered = evidence.disorder(target, inputs) > 0.35
    is_balanced = sizes.min() > 0.6 * sizes.max()
    if count > _FEW:
        are_codes = counts_up and rows >= 5 * count and is_disordered and not _tapers(sizes)
        return Verdict(bool(are_codes), not (are_codes or (counts_up and is_balanced)))
    if is_disordered and (counts_up or count <= 5 or is_named):
        return Verdict(True, bool(counts_up and is_named))
    if count > 3 and _tapers(sizes):
        return Verdict(False, False)
    return Verdict(bool(counts_up or count <= 4 or is_named), False)


def _tapers(sizes: np.typing.NDArray[np.int64]) -> bool:
    """One hump, to within chance, that falls to a thin end."""
    # The square root of a count has a deviation of about a half.
    roots, peak = np.sqrt(sizes), int(sizes.argmax())
    slopes = roots[peak:], roots[peak::-1]
    is_hump = all((side - np.minimum.accumulate(side)).max() < 1.5 for side in slopes)
    return is_hump and min(sizes[0], sizes[-1]) < 0.25 * sizes[peak]


def _is_on(column: Column) -> np.typing.NDArray[np.bool_] | None:
    """For a column of 0 and 1, of −1 and 1, or of FALSE and TRUE."""
    if column.numbers is None:
        is_truth = [label.lower() for label in column.labels] == ["false", "true"]
        return column.levels == 1 if is_truth else None
    return column.numbers == 1 if column.distinct.tolist() in ([0, 1], [-1, 1]) else None


def are_exclusive(columns: Sequence[Column]) -> bool:
    """Whether they may be some of a one-hot set."""
    are_on = [is_on for column in columns if (is_on := _is_on(column)) is not None]
    return len(are_on) == len(columns) and bool(np.sum(are_on, axis=0).max() <= 1)


def one_hot_run(columns: Sequence[Column]) -> list[Column]:
    """Those at the start, if there are any, of which exactly one is 1 in each row."""
    total, whole = np.zeros(len(columns[0].missing), np.int64), ~columns[0].missing
    for count, column in enumerate(columns, 1):
        if (is_on := _is_on(column)) is None:
            break
        total, whole = total + is_on, whole & ~column.missing
        if total.max() > 1:
            break
        if count > 1 and total[whole].all():
            return list(columns[:count])
    return []


def as_one_class(columns: Sequence[Column], taken: Sequence[str]) -> Column | None:
    """Columns that are one-hot, as one whose labels are their names."""
    if len(columns) < 2 or len(one_hot_run(columns)) < len(columns):
        return None
    names = tuple(column.name for column in columns)
    codes = np.argmax(np.array([_is_on(column) for column in columns]), axis=0)
    name = os.path.commonprefix(names).strip(" _-.=:")  # noqa: RUF071
    if len(name) < 3 or name.casefold() in map(str.casefold, taken) or name == "column":
        name = "/".join(names) if len(names) < 4 else f"{names[0]}…{names[-1]}"
    has_gap = np.any([column.missing for column in columns], axis=0)
    return Column(name, codes=np.where(has_gap, -1, codes), labels=names)
