"""A series as patterns: one for each period, split in time order."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from core.base import notation
from core.base.i18n import tr
from core.compiled import Indices, Matrix
from core.datasets import dataset_notes, preparing, roles, source
from core.datasets.dataset import MAX_NUMBERS, Dataset, read_shares
from core.datasets.encoding import Feature
from core.datasets.equal_rows import EqualRows
from core.datasets.series import choosing, notes, settings
from core.datasets.series.lagging import Lagging
from core.datasets.series.timeline import (
    Timeline,
    are_calendar,
    is_named_as_time,
    read_times,
    spacing_of,
    time_columns,
    timeline,
)
from core.datasets.split import DEFAULT_SPLIT, PARTS, TEST, TRAINING, part_sizes
from core.settings.toml_section import Section, quoted
from core.tables import Column, Note, Table
from core.tables.notes import by_level

FEWEST_PERIODS = 8
_USUAL_HORIZON = 10


def read_dataset(section: Section, table: Table, task: str) -> Dataset:
    """A series if the lab says so, or if the table has nothing but times and one value."""
    asks = any(key in section for key in settings.KEYS)
    if asks and task == "classification":
        section.reject("task", tr("a time series needs numbers in the target, and has no classes"))
    prepared = preparing.prepared(section, table).table
    times = prepared.remembered("time", None, lambda: time_columns(prepared))
    is_free = task == "auto" and not any(
        key in section for key in ("input_columns", "layers", "weights")
    )
    if task == settings.TASK or asks:
        return Series(section, table)
    if is_free and _is_plainly_series(section, prepared, times):
        series = Series(section, table)
        series.guesses += [notes.taken(times)] if series.time_columns else []
        return series
    dataset = Dataset(section, table, task)
    is_timed = times and (are_calendar(times) or is_named_as_time(times[0]))
    if is_timed and _has_periods(times) and dataset.could_be_series:
        dataset.guesses.append(notes.offer(times))
    return dataset


def _is_plainly_series(section: Section, table: Table, times: list[Column]) -> bool:
    others = [one for one in roles.usable(table) if one not in times]
    if len(table.columns) == 1:
        return table.columns[0].is_number and table.columns[0].times is None
    # Beside time alone, even a constant or a count is the series.
    others = others or [one for one in table.columns if one not in times]
    if len(others) != 1 or not others[0].is_number or not times:
        return False
    if (
        "target_columns" in section
        and source.read_columns(section, "target_columns", table) != others
    ):
        return False
    return are_calendar(times) and _has_periods(times)


def _has_periods(times: list[Column]) -> bool:
    """With a handful of dates, each measured many times, it is the dates that are compared."""
    return bool(np.prod([len(one.distinct) for one in times]) >= FEWEST_PERIODS)


class Series(Dataset):
    """Its `rows` are periods, and its input and target columns have a value for each period."""

    classifies, groups = False, None

    def __init__(self, section: Section, table: Table) -> None:
        self._prepared = preparing.prepared(section, table)
        self.table, self.guesses = self._prepared.table, []
        self.stated = {key for key in (*settings.KEYS, "input_columns") if key in section}
        others = self._read_columns(section)
        self.timeline = self._read_timeline(section, others)
        self._read_parts(section)
        self._read_lagging(section, others)
        lagging, count = self.lagging, len(self.chosen_targets)
        self.widths = len(lagging.lags) * len(self.sources), count
        if len(self._known) * sum(self.widths) > MAX_NUMBERS:
            section.fail(tr("the series is too long for so many lags"))
        is_pattern = self._known >= lagging.reach
        self.rows, self.parts = self._known[is_pattern], self._known_parts[is_pattern]
        self.part_sizes = tuple(np.bincount(self.parts, minlength=3)[:3].tolist())
        self.count = self.part_sizes[TRAINING]
        # No two periods are the same case.
        self.equal = EqualRows(None, len(self.rows), len(self.rows), False, False)
        if self.count < 2:
            section.fail(
                tr("The lags and the season look {reach} periods back, but only {count} are for "
                   "training. Use shorter ones, or a longer series.",
                   reach=lagging.reach, count=self._training_end)
            )  # fmt: skip
        cycles = self.timeline.spacing.cycles
        usual = lagging.season if lagging.season in cycles else next(iter(cycles), lagging.season)
        self.horizon: int = section.setting(settings.HORIZON) or usual or _USUAL_HORIZON
        values = self.timeline.values
        self.target_columns = [
            Column(one.name, values[:, k], heading=one.heading)
            for k, one in enumerate(self.chosen_targets)
        ]

    def _read_columns(self, section: Section) -> list[Column]:
        """Returns those that may be other inputs."""
        table = self.table

        def stated(key: str) -> list[Column]:
            is_given = section.values.get(key, []) != []
            return source.read_columns(section, key, table) if is_given else []

        targets, times = stated("target_columns"), stated("time_columns")
        if "time_columns" not in section and len(table.columns) > 1:
            times = table.remembered("clock", tuple(targets), lambda: time_columns(table, targets))
        numbers = [one for one in roles.usable(table) if one.is_number and one not in times]
        if not targets:
            guess = roles.guess_targets(table)
            spare = numbers or [one for one in table.columns if one not in times] or guess.targets
            targets = [one for one in guess.targets if one in numbers] or spare[-1:]
            if rivals := [one for one in guess.rivals if one in numbers and one not in targets]:
                self.guesses.append(dataset_notes.target_question(roles.Guess(targets, rivals)))
        others = stated("input_columns") if "input_columns" in section else numbers
        others = [one for one in others if one not in (*targets, *times)]
        if text := [one for one in (*targets, *others) if not one.is_number]:
            section.fail(
                tr("a time series takes numbers, and {name} has none", name=quoted(text[0].title))
            )
        if both := [one for one in targets if one in times]:
            section.fail(tr("{name} is both the time and a target", name=quoted(both[0].title)))
        self.chosen_targets, self.time_columns = targets, times
        return others

    def _read_timeline(self, section: Section, others: list[Column]) -> Timeline:
        self.skips = section.setting(settings.MISSING) == "skip"
        self.adds = section.setting(settings.REPEATS) == "sum"
        columns, count = (*self.chosen_targets, *others), len(self.chosen_targets)

        def work_out() -> Timeline | None:
            read = read_times(self.time_columns, self.table.rows)
            if read is None or len(self.time_columns) > 2:
                section.fail(tr("time_columns: expected dates, numbers, or years and their months"))
            values = np.column_stack([one.numbers for one in columns])  # type: ignore[misc]
            times, example = read
            spacing = spacing_of(times, example, not self.skips)
            if self.skips:
                times = np.where(np.isnan(values[:, :count]).any(axis=1), np.nan, times)
            return timeline(times, values, count, spacing, self.adds) or timeline(
                times, values, count, replace(spacing, is_even=False), self.adds
            )

        self._given = tuple(self.time_columns), columns, count, self.skips, self.adds
        found = self.table.remembered("timeline", self._given, work_out)
        periods = int(np.count_nonzero(found.counts)) if found else 0
        if not found or periods < FEWEST_PERIODS:
            section.fail(
                tr("a time series needs values at {fewest} different times or more; this has "
                   "{count}", fewest=FEWEST_PERIODS, count=periods)
            )  # fmt: skip
        return found

    def _read_parts(self, section: Section) -> None:
        """Of all the periods, so that the test is the same whatever the lags."""
        self.split = read_shares(section, DEFAULT_SPLIT)
        self._known = np.flatnonzero(self.timeline.counts)
        self._known_parts = np.repeat(range(3), part_sizes(len(self._known), self.split))
        if (given := section.context.parts) is not None:
            # They are for the periods that had a past to start from.
            self._known_parts = np.r_[np.full(len(self._known) - len(given), TRAINING), given]
        self._training_end = int(self._known[self._known_parts == TRAINING][-1]) + 1

    def _read_lagging(self, section: Section, others: list[Column]) -> None:
        stated, count = settings.read_stated(section), len(self.chosen_targets)
        # A short series needs its validation periods too, to show its season.
        end = int(self._known[self._known_parts < TEST][-1]) + 1
        seen, keeps_all = self.timeline.values[:end], "input_columns" in section
        if np.count_nonzero(self._known_parts == TRAINING) < choosing.FEWEST_PATTERNS:
            section.fail(tr("too few periods are left for training"))
        if stated.logarithm and not np.nanmin(seen[:, :count]) > 1e-100:
            section.reject("logarithm", tr("it needs values above 0"))
        cycles = self.timeline.spacing.cycles
        if self.time_columns and self.time_columns[0].amounts is None:
            # The names of months or of quarters.
            cycles = (len(self.time_columns[0].labels),)

        def work_out() -> tuple[Lagging, list[int], Matrix]:
            lagging = choosing.choose(seen[:, :count], cycles, stated, self._training_end)
            used: list[int] = []
            if others:
                lagging, used = choosing.with_others(seen, lagging, bool(stated.lags), keeps_all)
            kept = [*range(count), *(count + k for k in used)]
            return lagging, used, lagging.filled(self.timeline.values[:, kept])

        given = self._given, self._training_end, end, stated, keeps_all
        # `coded` is the series as the lagging takes them, with no gaps.
        self.lagging, used, self.coded = self.table.remembered("lagging", given, work_out)
        self.other_inputs = [others[k] for k in used]
        self.sources = [*self.chosen_targets, *self.other_inputs]
        self.values = self.timeline.values[:, [*range(count), *(count + k for k in used)]]

    @property
    def series(self) -> "Series":
        return self

    @property
    def task(self) -> str:
        return settings.TASK

    @property
    def chosen_inputs(self) -> list[Column]:
        return self.other_inputs

    @property
    def rows_used(self) -> int:
        """With the first, which are only inputs."""
        return int(self.timeline.counts.sum())

    @cached_property
    def _departures(self) -> Matrix:
        return self.lagging.departures(self.coded, np.arange(len(self.coded)))

    @cached_property
    def input_columns(self) -> list[Column]:  # type: ignore[override]
        return [
            Column(f"{source.name}[t-{lag}]", np.r_[np.full(lag, np.nan), u[:-lag]])
            for source, u in zip(self.sources, self._departures.T, strict=True)
            for lag in self.lagging.lags
        ]

    @cached_property
    def learned_columns(self) -> list[Column]:
        return [
            replace(one, numbers=self._departures[:, k])
            for k, one in enumerate(self.target_columns)
        ]

    @cached_property
    def features(self) -> tuple[list[Feature], list[Feature]]:
        training = self.rows[self.parts == TRAINING]
        inputs, targets = (
            [Feature.fitted(column, training, False) for column in columns]
            for columns in (self.input_columns, self.learned_columns)
        )
        return inputs, targets

    def in_own_units(self, outputs: Matrix, among: Any = ...) -> Matrix:
        rule = self.lagging.expected(self.coded, self.rows[among])[:, : self.lagging.targets]
        return self.lagging.decoded(rule + outputs)

    def earlier(self, periods: int) -> Matrix:
        """For each of `rows`, the targets' last known values, at least so many periods before."""
        places = np.searchsorted(self._known, self.rows - periods, "right") - 1
        return self.timeline.values[self._known[np.maximum(places, 0)], : self.lagging.targets]

    @property
    def period_parts(self) -> Indices:
        """The part that each period is in; −1 for those that are only inputs."""
        parts = np.full(len(self.coded), -1)
        parts[self.rows] = self.parts
        return parts

    @property
    def settings(self) -> dict[str, Any]:
        """The value in force of each of `settings.PARAMETERS`."""
        lagging = self.lagging
        return {
            settings.HORIZON.key: self.horizon,
            settings.SEASON.key: lagging.season,
            settings.SEASONS.key: lagging.seasons,
            settings.DIFFERENCES.key: "yes" if lagging.differences else "no",
            settings.LOGARITHM.key: "yes" if lagging.floors else "no",
            settings.MISSING.key: "skip" if self.skips else "fill",
            settings.REPEATS.key: "sum" if self.adds else "mean",
        }

    @property
    def choices(self) -> dict[str, Any]:
        return {
            "target_columns": [column.name for column in self.chosen_targets],
            "input_columns": [column.name for column in self.other_inputs],
            "time_columns": [column.original_name for column in self.time_columns],
            "task": self.task,
            "split": list(self.split),
            "lags": list(self.lagging.lags),
            **self.settings,
            **self._prepared.choices,
        }

    def description(self) -> list[str]:
        sizes = dict(zip(PARTS, map(notation.count, self.part_sizes), strict=True))
        first = notation.count(int(np.count_nonzero(self._known < self.lagging.reach)))
        return [
            tr("{periods} periods, in time order: {first} to start from, {training} training, "
               "{validation} validation, {test} test.",
               periods=notation.count(len(self._known)), first=first, **sizes),
            tr("Forecast of {names}. Lags: {lags}.",
               names=notation.in_words(source.listed(self.chosen_targets)),
               lags=settings.spelt_lags(self.lagging.lags).strip("[]")),
        ]  # fmt: skip

    @property
    def notes(self) -> list[Note]:
        return by_level([*self.table.notes, *self._prepared.notes, *self.guesses, *notes.on(self)])

    @cached_property
    def giveaways(self) -> list[Note]:
        """None: every input is from an earlier period."""
        return []
