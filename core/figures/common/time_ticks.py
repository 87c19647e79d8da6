"""Ticks on the calendar's own marks, in the user's language."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import numpy as np

from core.base.i18n import N_, tr
from core.datasets.series.spacing import in_days, instants
from core.figures.common.plot import SMALL, text_width
from core.figures.common.scales import Scale

_MONTHS = N_("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec")
# NumPy's unit, about how many days it lasts, and how many of it may lie between ticks.
_STEPS = (
    ("s", 1 / 86400, (1, 2, 5, 10, 15, 30)),
    ("m", 1 / 1440, (1, 2, 5, 10, 15, 30)),
    ("h", 1 / 24, (1, 2, 3, 6, 12)),
    ("D", 1, (1, 2, 7, 14)),
    ("M", 30.4, (1, 2, 3, 6)),
    ("Y", 365.25, (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)),
)
# The first Monday, in days since 1970; and the days that a calendar has.
_MONDAY, _FIRST, _LAST = 4, -719_000, 2_932_000


def time_ticks(scale: Scale, length: float, has_days: bool = True) -> dict[float, str]:
    """The closest that fit an axis of this many points. The scale is in days since 1970."""
    low, high = max(scale.low, _FIRST), min(scale.high, _LAST)
    for unit, days, counts in _STEPS if has_days else _STEPS[:3]:
        for count in counts:
            if not 0 < (high - low) / (days * count) <= length / 24:
                continue
            first, last = instants([low, high]).astype(f"M8[{unit}]").astype(np.int64).tolist()
            origin = {"Y": -1970, "D": _MONDAY}.get(unit, 0)
            marks = np.arange(first + (origin - first) % count, last + 1, count)
            times = in_days(marks.astype(f"M8[{unit}]"))
            times = times[times >= low]
            labels = list(_labels(instants(times).tolist(), unit, has_days))
            widths = np.array([text_width(text, SMALL + 1) for text in labels])
            places = scale.fraction(times)
            if (np.diff(places) * length > (widths[1:] + widths[:-1]) / 2 + 8).all():
                # One that would hang over the figure's edge is left out.
                fits = (1 - places) * length + 10 > widths / 2
                return {float(places[k]): labels[k] for k in np.flatnonzero(fits)}
    return {}


def _labels(moments: list[Any], unit: str, has_days: bool) -> Iterator[str]:
    """Each gives its year or its day only where that is new."""
    months, before = tr(_MONTHS).split(), datetime.min
    for moment in moments:
        month, year = (
            months[moment.month - 1],
            f" {moment.year}" if moment.year != before.year else "",
        )
        if unit == "Y":
            yield str(moment.year)
        elif unit == "M":
            yield month + year
        elif unit == "D":
            yield f"{moment.day} {month}{year}"
        else:
            day = f"{moment.day} {month} " if has_days and moment.date() != before.date() else ""
            yield day + moment.strftime("%H:%M:%S" if unit == "s" else "%H:%M")
        before = moment
