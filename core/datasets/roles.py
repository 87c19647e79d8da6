"""Which columns are targets and inputs, until the user says."""

import re
from collections.abc import Sequence

import numpy as np

from core.tables import Column, Table

_TARGET_NAME = re.compile(
    r"target|label|class|species|output|outcome|objetivo|etiqueta|clase|especie|salida",
    re.IGNORECASE,
)
_CLOCK = re.compile(
    r"(t|x|time|tiempo|day|d[ií]a|hour|hora|minut[eo]|week|semana)s?\b", re.IGNORECASE
)
_Y = re.compile(r"y_?\d*", re.IGNORECASE)


def _usable(table: Table) -> list[Column]:
    """Not an identifier or a constant, and not mostly gaps, which would cost most of the rows."""
    return [
        column
        for column in table.columns
        if (not column.looks_like_identifier or _is_clock(column))
        and column.missing.sum() <= table.rows / 2
        and _varies(column)
    ]


def _is_clock(column: Column) -> bool:
    """1, 2, 3, … under such a name is a measurement."""
    return column.is_number and _CLOCK.match(column.name) is not None


def _varies(column: Column) -> bool:
    if column.numbers is None:
        return len(column.labels) > 1
    return bool(np.nanmin(column.numbers) < np.nanmax(column.numbers))


def usual_targets(table: Table) -> list[Column]:
    """One named like a target; or closing columns named y; or else the last.

    A table that closes with its rows' names leads with what was measured of them.
    """
    usable, last = _usable(table) or list(table.columns), table.columns[-1]
    if named := [column for column in usable if _TARGET_NAME.fullmatch(column.name)]:
        return named[-1:]
    closing = [column for column in usable[1:] if _Y.fullmatch(column.name) and column.is_number]
    if closing and closing == usable[-len(closing) :]:
        return closing
    return [usable[0] if last.looks_like_identifier and not last.is_number else usable[-1]]


def usual_inputs(table: Table, targets: Sequence[Column]) -> list[Column]:
    others = [column for column in table.columns if column not in targets]
    # In a table such as x = 1, 2, 3, … and y, the count is the input.
    counts = [column for column in others if column.is_number and not column.missing.all()]
    return [column for column in _usable(table) if column not in targets] or counts
