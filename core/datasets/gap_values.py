"""Numbers such as −999 that a logger or a survey writes in place of a gap."""

import re
from typing import NamedTuple

import numpy as np

from core.tables import Column, Table

_NINES = re.compile(r"-9+(\.9+)?|99+(\.9+)?")
# With fewer other values, one that stands apart is just another level of an experiment.
_FEWEST_OTHERS = 8


class Suspect(NamedTuple):
    column: Column
    value: float
    is_likely: bool


def suspects(table: Table) -> list[Suspect]:
    found = [one for column in table.columns if column.is_number for one in _in_column(column)]
    values = [one.value for one in found]
    # The same odd value in several columns is no coincidence.
    likely = {v for _, v, is_likely in found if is_likely or (v and values.count(v) > 1)}
    return [one._replace(is_likely=one.value in likely) for one in found]


def _in_column(column: Column) -> list[Suspect]:
    """Its least or greatest value, if that is round, recurs and stands apart from the rest."""
    assert column.numbers is not None
    distinct, found = column.distinct, []
    if len(distinct) < 3:
        return []
    # Each end is judged without the other, which may be a code too.
    inner = distinct[1:-1] if len(distinct) > _FEWEST_OTHERS else None
    for value, others in ((float(distinct[0]), distinct[1:]), (float(distinct[-1]), distinct[:-1])):
        is_nines = bool(_NINES.fullmatch(f"{value:.15g}"))
        if value % 1 and not is_nines and abs(value) < 1e30:
            continue
        count = int(np.count_nonzero(column.numbers == value))
        distance = float(np.abs(others[[0, -1]] - value).min())
        apart = distance / float(np.ptp(others if inner is None else inner))
        is_varied = len(others) >= _FEWEST_OTHERS
        is_lone_negative = value < 0 <= others[0]
        if value == 0:
            # Zero often is a measurement, so it is only asked about.
            if count > 1 and is_varied and others[0] > 0 and _is_far_below(column, distance, count):
                found.append(Suspect(column, value, False))
        elif is_nines and apart > (0.5 if is_varied else 2) and (count > 1 or apart > 3):
            found.append(Suspect(column, value, True))
        elif count > 1 and is_varied and is_lone_negative:
            if distance > 3 * np.median(np.diff(others)):
                found.append(Suspect(column, value, apart > 0.1 or value == -1 or is_nines))
        elif count > 1 and is_varied and apart > (1 if value < 0 else 3):
            found.append(Suspect(column, value, apart > (3 if value < 0 else 30)))
    return found


def _is_far_below(column: Column, distance: float, zeros: int) -> bool:
    assert column.numbers is not None
    rest = column.numbers[column.numbers > 0] / column.distinct[-1]
    deviation = rest.std()
    is_apart = distance / column.distinct[-1] > deviation and rest.mean() > 3.5 * deviation
    return bool(is_apart and 4 * zeros < len(rest))
