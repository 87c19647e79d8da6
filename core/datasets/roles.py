"""Which columns are targets and inputs, until the user says."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from core.datasets import evidence
from core.datasets.classes import one_hot_run
from core.tables import Column, Table
from core.tables.table import IGNORED, TARGET

TARGET_NAME = re.compile(
    r"target|label|class|species|output|outcome|objetivo|etiqueta|clase|especie|salida",
    re.IGNORECASE,
)
# 1, 2, 3, … under such a name is a measurement. Nothing in the numbers can show that.
CLOCK_NAME = re.compile(
    r"(t|x|time|tiempo|day|d[ií]a|hour|hora|minut[eo]|week|semana)s?\b", re.IGNORECASE
)
Y_NAME = re.compile(r"y_?\d*", re.IGNORECASE)
_NUMBERED = re.compile(r"(.*?)[ _.\[(]*\d+[\])]?")
_TELLING_ROWS = 10
# In deviations: below the one, columns pass for independent; above the other, they are not.
_INDEPENDENT, _DEPENDENT = 2.5, 3.0


class Guess(NamedTuple):
    targets: list[Column]
    # Others that may be meant. With none, there is no doubt.
    rivals: list[Column]


def usable(table: Table) -> list[Column]:
    """Not an identifier or a constant, and not mostly gaps."""

    def work_out() -> list[Column]:
        filled = [
            column
            for column in table.columns
            if column.role != IGNORED
            and column.missing.sum() <= table.rows / 2
            and len(column.distinct) > 1
        ]
        return [column for column in filled if not _is_identifier(column, table, filled)]

    return table.remembered("usable", None, work_out)


def _is_identifier(column: Column, table: Table, filled: list[Column]) -> bool:
    """Whether it only tells rows apart, and so says nothing about a new one."""
    if column.times is not None or column.role == TARGET:
        return False
    count, distinct = int((~column.missing).sum()), column.distinct
    is_first, is_last = column is table.columns[0], column is table.columns[-1]
    if column.numbers is None:
        is_unique = len(distinct) == count > 3 and is_first and len(filled) > 2
        return column.looks_like_identifier or is_unique
    if CLOCK_NAME.match(column.original_name) or (distinct % 1).any():
        return False
    is_count = bool((np.diff(distinct) == 1).all())
    is_unique = len(distinct) == count >= _TELLING_ROWS
    digits = {len(f"{value:.0f}") for value in distinct[[0, -1]]}
    is_code = is_unique and len(digits) == 1 and distinct[0] >= 1e5 and not is_last
    if is_count and is_unique and is_first:
        # Rows may have been shuffled, or numbered from 101. Years are not row numbers.
        is_numbering = distinct[0] == 0 or distinct[0] % 100 == 1
        if is_numbering and not 1800 < distinct[0] < 2100:
            return True
    if not (column.looks_like_identifier or (is_code and (is_first or min(digits) > 7))):
        return False
    if is_count and len(distinct) == count:
        return True
    # Whatever its name, as with a drain current Id, what follows from the others was measured.
    others = [one for one in filled if one is not column and not one.looks_like_identifier]
    is_uneven = len(np.unique(np.diff(distinct))) > 2
    if is_last and is_uneven and len(digits) > 1:
        return False
    steps = np.diff(column.numbers[~column.missing])
    # A sorted table's identifiers follow whatever it is sorted by.
    is_listed = is_first and bool((steps >= 0).all() and np.median(np.diff(distinct)) <= 2)
    return is_listed or not is_uneven or evidence.explained(column, others) < 0.5


def guess_targets(table: Table) -> Guess:
    return table.remembered("targets", None, lambda: _guess(table))


def _guess(table: Table) -> Guess:
    if declared := [column for column in table.columns if column.role == TARGET]:
        return Guess(declared if all(one.is_number for one in declared) else declared[-1:], [])
    columns = usable(table) or list(table.columns)
    candidates = [column for column in columns if column.times is None] or columns
    first, last = candidates[0], candidates[-1]
    if named := [column for column in candidates if TARGET_NAME.fullmatch(column.original_name)]:
        return Guess(named[-1:], [])
    if len(candidates) == 1:
        return Guess([last], [])
    closing, leading = _run(candidates[::-1], Y_NAME)[::-1], _run(candidates, Y_NAME)
    if 0 < len(closing) < len(candidates):
        return Guess(closing, [])
    if 0 < len(leading) < len(candidates):
        return Guess(leading, [] if len(_families(candidates[len(leading) :])) == 1 else [last])
    if outputs := _truth_outputs(candidates):
        return Guess(outputs, [last] if len(outputs) > 1 else [])
    # A program that codes a text input as 0s and 1s may also put those last.
    if 0 < len(hot := one_hot_run(candidates[::-1])[::-1]) < len(candidates):
        return Guess(hot, [candidates[-len(hot) - 1]])
    families = _families(candidates)
    if len(families) == 2 and len(families[0]) == 1 < len(families[1]) and not _is_sweep(first):
        return Guess([first], [last])
    if len(families) == 2 and len(families[1]) == 1 < len(families[0]):
        return Guess([last], [])
    are_numbers = all(column.is_number for column in families[-1])
    if len(families) == 2 and 1 < len(families[1]) <= len(families[0]) and are_numbers:
        return Guess(families[1], [last])
    return _by_evidence(table, candidates)


def _run(columns: list[Column], name: re.Pattern[str]) -> list[Column]:
    """Those at the start that have such a name. Labels can only be a target alone."""
    fits = [bool(name.fullmatch(column.original_name)) for column in columns]
    run = columns[: [*fits, False].index(False)]
    return run if all(column.is_number for column in run) else run[:1]


def _truth_outputs(columns: list[Column]) -> list[Column]:
    """In a table of bits, those that follow the fewest that could tell every row apart."""
    rows = len(columns[0].missing)
    bits = (rows - 1).bit_length()
    if not 1 < bits < len(columns) or any(len(one.distinct) != 2 for one in columns):
        return []
    patterns = np.unique([column.levels for column in columns[:bits]], axis=1)
    outputs = columns[bits:]
    can_be_targets = len(outputs) == 1 or all(column.is_number for column in outputs)
    # A bitmap's first pixels may tell a few rows apart by chance, but not in counting order.
    is_listed = rows == 2**bits or np.array_equal(patterns, [one.levels for one in columns[:bits]])
    return (
        outputs
        if patterns.shape[1] == rows and can_be_targets and is_listed and len(outputs) <= 2 * rows
        else []
    )


def _families(columns: list[Column]) -> list[list[Column]]:
    """Neighbours whose names differ only in a number, as x1 and x2 do, go together."""

    def stem(column: Column) -> object:
        found = _NUMBERED.fullmatch(column.original_name)
        return found[1] if found else column

    return [list(family) for _, family in groupby(columns, stem)]


def _is_sweep(column: Column) -> bool:
    """Rising evenly, as what the experimenter sets does."""
    if column.numbers is None or len(column.numbers) < 3:
        return False
    steps = np.diff(column.numbers)
    return bool(steps.min() > 0 and steps.max() < 1.5 * steps.min())


def _by_evidence(table: Table, candidates: list[Column]) -> Guess:
    """The last, as is usual, unless the first is plainly what the others lead to."""
    # A closing count of the rows, or their time, is not what was measured.
    if (
        _is_sweep(candidates[-1])
        and len(candidates) > 1
        and not any(map(_is_sweep, candidates[:-1]))
    ):
        return Guess(_by_evidence(table, candidates[:-1]).targets, candidates[-1:])
    if len(candidates) == 1:
        return Guess(candidates, [])
    first, *middle, last = candidates
    ending = table.columns[-1]
    # A table that closes with its rows' names leads with what was measured of them.
    if not ending.is_number and ending.times is None and ending.looks_like_identifier:
        return Guess([first], [last])
    if not middle:
        # What was set comes in order, or takes fewer values than what was measured.
        is_set = first.numbers is not None and (
            (np.diff(first.numbers) >= 0).all() or 2 * len(first.distinct) < len(last.distinct)
        )
        return Guess(
            [last], [] if is_set or len(last.distinct) == 2 or not last.is_number else [first]
        )
    if not last.is_number and all(column.is_number for column in (first, *middle)):
        return Guess([last], [])
    if table.rows < _TELLING_ROWS:
        return Guess([last], [first] if len(last.distinct) > 2 else [])
    as_class = 2 <= len(first.distinct) <= min(evidence.MOST_LABELS, table.rows / 5)
    of_first = evidence.explained(first, [*middle, last], as_class)
    of_last = evidence.explained(last, [first, *middle])
    # Inputs that were set or drawn freely are independent, and only the target ties them together.
    but_first, but_last = evidence.dependence(candidates[1:]), evidence.dependence(candidates[:-1])
    are_free = last.is_number and first.is_number and not _is_sweep(first)
    ties_them = but_first < _INDEPENDENT and but_last > _DEPENDENT
    if are_free and ties_them and of_first > max(0.5, of_last - 0.02) and of_last > 0.1:
        return Guess([first], [last])
    # One column of classes, then nothing but measurements that tell them apart.
    are_measures = all(one.is_number and len(one.distinct) > len(first.distinct) for one in middle)
    if as_class and are_measures and last.is_number and len(middle) > 1:
        is_text = not first.is_number and len(middle) > 2 and len(first.distinct) > 2
        if of_first > max(0.5, of_last) or (is_text and of_first > 0.25 and of_last < 0.5):
            return Guess([first], [last])
    if but_last < _INDEPENDENT and of_last > max(0.5, of_first):
        return Guess([last], [])
    labelled = [column for column in middle if not column.is_number]
    rivals = [middle[-1] if _is_sweep(first) else first, *labelled * (len(labelled) == 1)]
    return Guess([last], list(dict.fromkeys(rivals)))


def usual_inputs(table: Table, targets: Sequence[Column]) -> list[Column]:
    others = [column for column in table.columns if column not in targets]
    # In a table such as x = 1, 2, 3, … and y, the count is the input.
    counts = [column for column in others if column.is_number and not column.missing.all()]
    return [column for column in usable(table) if column not in targets] or counts
