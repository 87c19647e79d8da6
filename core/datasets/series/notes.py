"""What a series says about how its table was taken."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from core.base import notation
from core.base.i18n import N_
from core.datasets.series import settings
from core.datasets.series.spacing import WORKDAY
from core.datasets.series.timeline import Timeline
from core.datasets.source import listed
from core.datasets.split import TEST
from core.tables import Column, Note
from core.tables.notes import Answer, answers

if TYPE_CHECKING:
    from core.datasets.series.dataset import Series

_NOT_A_SERIES = Answer(Note(N_("Not a series")), settings.as_series(False))
NO_TIME = N_("No column tells the time, so the first row is taken as the oldest.")
# By whether it takes differences, and logarithms.
_LEARNED = {
    (False, False): N_("The network learns the values."),
    (False, True): N_("The network learns the values' logarithms."),
    (True, False): N_("The network learns the change from each period to the next."),
    (True, True): N_("The network learns the ratio of each period to the one before."),
}


def taken(times: Sequence[Column]) -> Note:
    return Note(N_("Taken as a series. Its time: {names}."), names=listed(times)).offering(
        _NOT_A_SERIES
    )


def offer(times: Sequence[Column]) -> Note:
    return Note(
        N_("With {names} as its time, this could be a series."), names=listed(times)
    ).offering(Answer(Note(N_("Forecast it")), settings.as_series(True)))


def on(series: Series) -> Iterator[Note]:
    lagging = series.lagging
    yield Note(
        N_("Scores are one step ahead, beside those of repeating the last value.")
        if series.part_sizes[TEST]
        else N_("There is no test: no rows are held back for one.")
    )
    yield Note(_LEARNED[lagging.differences, bool(lagging.floors)])
    if lagging.season:
        yield Note(
            N_("What is usual at each point of a season of {count} periods is taken off first."),
            count=lagging.season,
        )
    yield from _on_time(series)
    if (series.values[series.rows, : lagging.targets] == 0).any():
        yield Note(N_("MAPE is undefined for a part that has a value of 0."))
    if series.other_inputs:
        yield Note(
            N_("Earlier values of {names} are inputs too. In a forecast they stay at their last."),
            names=listed(series.other_inputs),
        )
    used = {*series.sources, *series.time_columns}
    if unused := [column for column in series.table.columns if column not in used]:
        yield Note(N_("Not used: {names}."), names=listed(unused))


def _on_time(series: Series) -> Iterator[Note]:
    line, table = series.timeline, series.table
    others = len(table.columns) - len(series.chosen_targets)
    leave = [_NOT_A_SERIES] if others > 0 else []
    if not series.time_columns:
        yield Note(NO_TIME)
    elif not (line.spacing.is_even or series.skips):
        yield Note(
            N_("The times are unevenly spaced. Each is taken as one period after the last, so the "
               "forecast's dates are only typical.")
        ).warning(*leave)  # fmt: skip
    elif line.spacing.unit == WORKDAY:
        yield Note(N_("Days of the week that never appear are not counted as periods."))
    if line.was_sorted:
        yield Note(N_("The rows were put in time order."))
    if note := on_missing(line):
        skip = Answer(Note(N_("Skip them")), {settings.MISSING.key: "skip"})
        yield (note.warning if (line.counts == 0).mean() > 0.1 else note.offering)(skip)
    elif series.skips:
        yield Note(N_("Each row is taken as the period after the one before.")).offering(
            Answer(Note(N_("Fill the gaps")), {settings.MISSING.key: "fill"})
        )
    if note := on_repeats(line, series.adds):
        key = settings.REPEATS.key
        current, other = answers(key, series.settings[key], settings.REPEATS.options)
        yield note.offering(other) if key in series.stated else note.asking(current, other, *leave)
    if left_out := table.rows - series.rows_used:
        yield Note(N_("Rows left out for gaps: {count}."), count=notation.count(left_out))


def _first(line: Timeline, periods: np.ndarray) -> dict[str, object]:
    (first,) = line.spacing.written(line.times[periods][:1])
    return {"count": notation.count(int(periods.sum())), "first": first}


def on_missing(line: Timeline) -> Note | None:
    if line.counts.all():
        return None
    return Note(
        N_("Periods with no value: {count}, the first at {first}. They are filled in from earlier "
           "ones, and never scored."), **_first(line, line.counts == 0),
    )  # fmt: skip


def on_repeats(line: Timeline, adds: bool) -> Note | None:
    if line.counts.max() < 2:
        return None
    return Note(
        N_("Periods with several rows: {count}, the first at {first}. Their values were added up.")
        if adds
        else N_("Periods with several rows: {count}, the first at {first}. Their mean was taken."),
        **_first(line, line.counts > 1),
    )
