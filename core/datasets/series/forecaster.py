"""What a trained network needs, besides its weights, to carry a series on."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from core.base.errors import InputError
from core.base.i18n import N_, tr
from core.compiled import Matrix
from core.datasets import preparing
from core.datasets.encoding import Feature
from core.datasets.series import notes, settings
from core.datasets.series.lagging import Lagging, Respond
from core.datasets.series.spacing import NUMBER, SECOND, STYLES, UNITS, Spacing
from core.datasets.series.timeline import Timeline, read_times, spacing_of, time_columns, timeline
from core.datasets.source import column_named
from core.datasets.split import TEST
from core.settings.parameters import Number
from core.settings.toml_section import Section, quoted
from core.tables import Column, Note, Table

if TYPE_CHECKING:
    from core.datasets.series.dataset import Series

# The share of new values that a band is meant to hold, and its normal quantile.
COVERAGE, _DEVIATIONS = 0.9, 1.645
_FEWEST_ERRORS, _MOST_ERRORS = 3, 400


@dataclass(frozen=True, eq=False)
class Forecast:
    time_name: str
    names: list[str]
    past: Timeline
    # A row for each step, a column for each target. An end of the band is NaN if it is unknown.
    values: Matrix
    lows: Matrix
    highs: Matrix

    @property
    def times(self) -> Any:
        return self.past.spacing.after(self.past.times[-1], np.arange(1, len(self.values) + 1))


@dataclass(frozen=True, eq=False)
class Forecaster:
    lagging: Lagging
    # The columns that it reads: the targets, and then any other inputs. They are not scaled.
    sources: list[Feature]
    time_columns: list[Feature]
    spacing: Spacing
    adds: bool
    horizon: int
    # Half the band's width in z: a row for each step, as far as it is known.
    band: Matrix

    @staticmethod
    def of(series: Series) -> Forecaster:
        """With no band."""
        sources, times = (
            [
                Feature(one.name, heading=one.heading, gap_values=one.gap_values,
                        date_order=one.date_order)
                for one in columns
            ]
            for columns in (series.sources, series.time_columns)
        )  # fmt: skip
        line, lagging = series.timeline, series.lagging
        band = np.zeros((0, lagging.targets))
        sources = [replace(one, date_order="") for one in sources]
        return Forecaster(lagging, sources, times, line.spacing, series.adds, series.horizon, band)

    @np.errstate(all="ignore")
    def with_band(self, series: Series, respond: Respond) -> Forecaster:
        """Each test period is forecast from 1, 2, … periods before it. At each step, the band is a
        multiple of those errors' root mean square."""
        # Not the validation periods, which some methods train on.
        held = series.rows[series.parts == TEST]
        if len(held) < _FEWEST_ERRORS:
            return self
        held, lagging = held[held > held[-1] - _MOST_ERRORS], self.lagging
        first = max(lagging.reach, int(held[0]) - self.horizon + 1)
        paths = lagging.ahead(respond, series.coded, np.arange(first, held[-1] + 1), self.horizon)
        widths = []
        for step in range(self.horizon):
            if len(reached := held[held - step >= first]) < _FEWEST_ERRORS:
                break
            errors = series.coded[reached, : lagging.targets] - paths[reached - step - first, step]
            # Student's quantile, to its first term. Forecasts that overlap share their errors.
            freedom = max(len(reached) / (1 + step / 3), 1.0)
            multiple = _DEVIATIONS + (_DEVIATIONS**3 + _DEVIATIONS) / (4 * freedom)
            widths.append(multiple * np.sqrt((errors**2).mean(axis=0)))
        # A later step is never surer than an earlier one, whatever a few errors suggest.
        band = np.maximum.accumulate(np.reshape(widths, (-1, lagging.targets)))
        return replace(self, band=band[(band < 1e100).all(axis=1)])

    def forecast(self, respond: Respond, past: Timeline, z: Matrix) -> Forecast:
        """`z` is the past, coded and filled."""
        lagging = self.lagging
        (path,) = lagging.ahead(respond, z, np.array([len(z)]), self.horizon)
        widths = np.full(path.shape, np.nan)
        widths[: len(self.band)] = self.band[: self.horizon]
        values, lows, highs = (
            lagging.decoded(path + side * widths if side else path) for side in (0, -1, 1)
        )
        names = [one.name for one in self.sources[: lagging.targets]]
        return Forecast(time_name(self.time_columns), names, past, values, lows, highs)

    def read(
        self, table: Table, columns: list[str], has_names: bool
    ) -> tuple[Timeline, list[Note]]:
        """A table of recent values. `columns` names those of the table that was learned from."""
        orders = [one.date_order for one in self.time_columns if one.date_order]
        keys = {"dates": next(iter(orders), "auto"), "gap_values": []}
        table = preparing.prepared(Section(keys), table).table
        # A single column is the series, whatever it is called.
        by_name = has_names and table.reading.get("header") != "no"
        by_name &= len(table.columns) > 1 or len(columns) > 1
        sources = self._found(self.sources, table, columns, by_name)
        times = time_columns(table, sources) if self.time_columns else []
        with suppress(InputError):
            times = self._found(self.time_columns, table, columns, by_name)
        values = np.column_stack(list(map(Feature.values, self.sources, sources)))
        if (is_empty := np.isnan(values).all(axis=0)).any():
            name = self.sources[int(is_empty.argmax())].name
            raise InputError(tr("{name} has nothing but gaps", name=quoted(name)))
        read = read_times(times, table.rows)
        spacing = self.spacing if times else Spacing()
        if not read or bool(read[1]) != spacing.has_dates:
            raise InputError(
                tr("{name} does not tell the time as the network's own table did, by dates or by "
                   "numbers.", name=quoted(times[0].title))
            )  # fmt: skip
        if (own := spacing_of(*read, is_even=True)).unit == spacing.unit:
            # The first of each month, say, where the network learned from their ends.
            spacing = replace(spacing, day=own.day, style=own.style)
        line = timeline(read[0], values, self.lagging.targets, spacing, self.adds)
        if line is None:
            raise InputError(tr("These times are not spaced as those that the network learned."))
        if len(line.times) < self.lagging.reach:
            raise InputError(
                tr("This network needs the last {count} periods or more; the table has {rows}.",
                   count=self.lagging.reach, rows=len(line.times))
            )  # fmt: skip
        found = [*table.notes, notes.on_missing(line), notes.on_repeats(line, self.adds)]
        if not times:
            found.append(Note(notes.NO_TIME))
        if len(line.times) < self.lagging.depth:
            found.append(
                Note(N_("The forecast is surer with more of the past, up to {count} periods."),
                     count=self.lagging.depth)
            )  # fmt: skip
        return line, [note for note in found if note]

    def _found(
        self, wanted: list[Feature], table: Table, columns: list[str], by_name: bool
    ) -> list[Column]:
        if by_name:
            present = {column.name.casefold() for column in table.columns}
            names = [
                one.heading if one.heading.casefold() in present else one.name for one in wanted
            ]
            return [column_named(table, name) for name in names]
        own = [one.name for one in self.sources]
        for layout in columns, own, [*(one.name for one in self.time_columns), *own]:
            if len(layout) == len(table.columns) and all(one.name in layout for one in wanted):
                return [table.columns[layout.index(one.name)] for one in wanted]
        raise InputError(
            tr("With no column names to go by, the table needs the original's {whole} columns, or "
               "just the series ({inputs}); it has {count}.",
               whole=len(columns), inputs=len(own), count=len(table.columns))
        )  # fmt: skip

    def keys(self) -> dict[str, Any]:
        """For a saved network."""
        return asdict(self) | {"band": self.band.tolist()}


def time_name(columns: list[Any]) -> str:
    return "-".join(column.name for column in columns) or "period"


def read_forecaster(section: Section, sources: list[Feature], times: list[Feature]) -> Forecaster:
    def whole(keys: Section, key: str, low: int, high: int) -> int:
        number = Number(key, "", low, low=low, high=high, whole=True, help="")
        return int(keys.setting(number))

    keys = section.table("lagging")
    targets = whole(keys, "targets", 1, max(1, len(sources)))
    floors = keys.vector("floors", targets).tolist() if keys.values.get("floors") else []
    is_plain = not any(one.labels or one.date_order for one in sources)
    if min(floors, default=1) <= 0 or not is_plain:
        section.fail(tr("they do not fit the columns"))
    lagging = Lagging(
        settings.read_lags(keys), targets, keys.flag("differences", True),
        whole(keys, "season", 0, 1000), whole(keys, "seasons", 1, 20), tuple(floors),
    )  # fmt: skip
    keys = section.table("spacing")
    unit, weekdays = keys.word("unit", UNITS), keys.text("weekdays")
    if len(weekdays) != 7 or set(weekdays) - {"0"} != {"1"}:
        keys.reject("weekdays", tr("they do not fit the columns"))
    least, most = {NUMBER: (1e-300, 1e100), SECOND: (1e-3, 1e11)}.get(unit, (1, 1e4))
    spacing = Spacing(
        unit, keys.setting(Number("step", "", 1.0, low=least, high=most, help="")),
        "number" if unit == NUMBER else keys.word("style", STYLES),
        whole(keys, "day", 1, 31), weekdays, keys.flag("is_even", True),
    )  # fmt: skip
    band = section.matrix("band", targets) if section.values.get("band") else np.zeros((0, targets))
    horizon = section.setting(settings.HORIZON) or 1
    return Forecaster(lagging, sources, times, spacing, section.flag("adds", False), horizon, band)
