"""A table as patterns: its input and target columns, and its rows split three ways.

Numbers are scaled to the training rows' mean and standard deviation. Coding and splitting wait
until they are needed, which is on a worker's thread.
"""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from core.base import notation
from core.base.i18n import N_, tr, tr_count
from core.compiled import Indices, Matrix
from core.datasets import classes, dataset_notes, preparing, roles, source
from core.datasets.data import Patterns
from core.datasets.encoding import Feature, encode
from core.datasets.equal_rows import equal_rows
from core.datasets.split import (
    DEFAULT_SPLIT,
    PARTS,
    TRAINING,
    VALIDATION,
    bands_of,
    part_sizes,
    split_groups,
    split_rows,
)
from core.settings.parameters import Choice
from core.settings.toml_section import Section, quoted
from core.tables import Column, Note, Table
from core.tables.notes import by_level

if TYPE_CHECKING:
    from core.datasets.series.dataset import Series

# Rows times input and output units.
MAX_NUMBERS = 25_000_000
MAX_CLASSES = 200
GAPS = Choice(
    "gaps", N_("Gaps in inputs"), "fill",
    options={"fill": N_("Fill them"), "leave-out": N_("Leave the rows out")},
    help=N_("A gap is filled with the training rows' mean, or their commonest label."),
)  # fmt: skip
EQUAL_ROWS = Choice(
    "equal_rows", N_("Equal rows"), "auto",
    options={"auto": N_("Detect"), "together": N_("Keep them together"),
             "separate": N_("Split them freely")},
    help=N_("Rows with the same inputs stay on one side of the split, unless there are only a few "
            "different ones, each measured many times."),
)  # fmt: skip
PARAMETERS = (GAPS, EQUAL_ROWS, preparing.DATES)


def read_shares(section: Section, default: tuple[float, ...]) -> tuple[float, ...]:
    split = tuple(section.vector("split", 3).tolist()) if "split" in section else default
    if min(split) < 0 or split[0] <= 0 or abs(sum(split) - 1) > 1e-6:
        section.reject("split", tr("expected three shares that add up to 1, the first above 0"))
    return split


class Dataset(Patterns):
    def __init__(self, section: Section, table: Table, task: str) -> None:
        self._prepared, self._seed = preparing.prepared(section, table), section.context.seed
        self.table, self.guesses = self._prepared.table, list(self._prepared.notes)
        self._read_roles(section)
        self._read_task(section, task)
        self._read_rows(section)
        # How many units the inputs and the targets take, once coded.
        self.widths = (
            sum(len(one.labels) if one.amounts is None else 1 for one in self.input_columns),
            self._class_count(section) if self.classifies else len(self.target_columns),
        )
        if len(self.rows) * sum(self.widths) > MAX_NUMBERS:
            section.fail(
                tr("the limit is {most} numbers (rows × inputs and outputs); use fewer columns",
                   most=notation.count(MAX_NUMBERS))
            )  # fmt: skip
        self._read_split(section)
        self.count = self.part_sizes[TRAINING]

    def _read_roles(self, section: Section) -> None:
        table = self.table
        targets, inputs = (
            source.read_columns(section, key, table) if key in section else []
            for key in source.ROLE_KEYS
        )
        if not targets:
            guess = roles.guess_targets(table)
            targets, rivals = ([one for one in part if one not in inputs] for part in guess)
            if not targets:
                spare = [one for one in roles.usable(table) if one not in inputs]
                targets, rivals = rivals[:1] or spare[-1:] or guess.targets, []
            if rivals:
                self.guesses.append(dataset_notes.target_question(roles.Guess(targets, rivals)))
        # These are the table's own. In `target_columns`, one-hot ones have become one class.
        self.chosen_targets = self.target_columns = targets
        self.input_columns = inputs or roles.usual_inputs(table, targets)
        if not self.input_columns:
            section.fail(tr("no column is left to be an input"))
        if both := [column for column in self.input_columns if column in targets]:
            section.fail(tr("{name} is both an input and a target", name=quoted(both[0].title)))

    def _read_task(self, section: Section, task: str) -> None:
        targets, table = self.chosen_targets, self.table
        if task != "regression" and len(targets) > 1:
            names = [column.name for column in table.columns]
            if merged := table.remembered(
                "one-hot", tuple(targets), lambda: classes.as_one_class(targets, names)
            ):
                self.target_columns = [merged]
                self.guesses.append(dataset_notes.one_hot_note(targets))
        has_text = not all(column.is_number for column in self.target_columns)
        if has_text and task == "regression":
            section.reject("task", tr("a regression needs numbers in the target, which has text"))
        self.classifies = has_text or task == "classification"
        if task == "auto" and not has_text and len(targets) == 1:
            (target,) = targets
            is_named = bool(roles.TARGET_NAME.fullmatch(target.original_name))
            # By the whole table, so that ticking an input never changes the task.
            self.classifies, is_sure = table.remembered(
                "task",
                target,
                lambda: classes.judge_numbers(target, roles.usual_inputs(table, targets), is_named),
            )
            if self.classifies or not is_sure:
                self.guesses.append(dataset_notes.task_note(target, self.classifies, is_sure))
        if self.classifies and len(self.target_columns) > 1:
            section.fail(tr("a classification has one target column, or several that are one-hot"))

    def _read_rows(self, section: Section) -> None:
        self.fills_gaps = section.setting(GAPS) == "fill"
        gaps = np.array([column.missing for column in self.input_columns])
        usable = ~np.any([column.missing for column in self.target_columns], 0) & ~gaps.all(axis=0)
        has_gaps = gaps.any(axis=0)
        # How many rows have a target and some of their inputs.
        self.incomplete = int(np.count_nonzero(usable & has_gaps))
        self.rows: Indices = np.flatnonzero(usable if self.fills_gaps else usable & ~has_gaps)
        if len(self.rows) < 2:
            section.fail(tr("fewer than two rows have a value in every chosen column"))
        if (is_empty := gaps.all(axis=1)).any():
            name = self.input_columns[int(is_empty.argmax())].title
            section.fail(tr("{name} has nothing but gaps", name=quoted(name)))

    def _class_count(self, section: Section) -> int:
        (column,) = self.target_columns
        count = len(column.distinct if column.is_number else column.labels)
        if not 2 <= count <= MAX_CLASSES:
            section.fail(
                " ".join([
                    tr_count("{name} has {count} value; a classification takes 2 to {most}.",
                             "{name} has {count} different values; a classification takes 2 to "
                             "{most}.", count,
                             name=quoted(column.title), count=count, most=MAX_CLASSES),
                    *(note() for note in self.table.notes[:2]),
                ])
            )  # fmt: skip
        return count

    def _read_split(self, section: Section) -> None:
        inputs, targets = self.input_columns, self.target_columns
        self._chosen = tuple(inputs), tuple(targets), self.fills_gaps
        self.equal = self.table.remembered(
            "equal rows", self._chosen, lambda: equal_rows(inputs, targets, self.rows)
        )
        option = section.setting(EQUAL_ROWS)
        self.keeps_equal_rows = not self.equal.are_few if option == "auto" else option == "together"
        self.split = read_shares(
            section, (1.0, 0.0, 0.0) if self.equal.is_too_small else DEFAULT_SPLIT
        )
        # Each row's group, where some rows go through the split together.
        self.groups = self.equal.groups if self.keeps_equal_rows else None
        self._given_parts = section.context.parts
        self.part_sizes = (
            part_sizes(len(self.rows), self.split)
            if self.groups is None and self._given_parts is None
            else tuple(np.bincount(self.parts, minlength=3)[:3].tolist())
        )

    @property
    def task(self) -> str:
        return "classification" if self.classifies else "regression"

    @property
    def series(self) -> Series | None:
        """Itself, if it is a time series."""
        return None

    @property
    def could_be_series(self) -> bool:
        return not self.classifies

    @property
    def chosen_inputs(self) -> list[Column]:
        """Among the table's own columns."""
        return self.input_columns

    @property
    def learned_columns(self) -> list[Column]:
        """What the network's outputs stand for."""
        return self.target_columns

    def in_own_units(self, outputs: Matrix, among: Any = ...) -> Matrix:
        """From the learned columns' values to the targets', for `rows` or some among them."""
        return outputs

    @property
    def rows_used(self) -> int:
        return len(self.rows)

    @property
    def choices(self) -> dict[str, Any]:
        return {
            "target_columns": [column.name for column in self.chosen_targets],
            "input_columns": [column.name for column in self.input_columns],
            "task": self.task,
            "split": list(self.split),
            EQUAL_ROWS.key: "together" if self.keeps_equal_rows else "separate",
            **self._prepared.choices,
        }

    @cached_property
    def parts(self) -> Indices:
        """The part that each of `rows` is in."""
        if self._given_parts is not None:
            return self._given_parts
        given = self._chosen, self.classifies, self.keeps_equal_rows, self.split, self._seed
        return self.table.remembered("split", given, self._divide)

    @property
    def strata(self) -> Indices:
        """For each of `rows`, its class or its band of the target. Every part gets its share."""
        first = self.target_columns[0]
        if self.classifies:
            return first.levels[self.rows]
        assert first.numbers is not None
        return bands_of(first.numbers[self.rows], self.groups)

    def _divide(self) -> Indices:
        if self.groups is None:
            return split_rows(self.strata, self.split, self._seed)
        return split_groups(self.groups, self.strata, self.split, self._seed)

    @cached_property
    def features(self) -> tuple[list[Feature], list[Feature]]:
        """Of the inputs and of the targets, fitted on the training rows alone."""
        training = self.rows[self.parts == TRAINING]
        return (
            [Feature.of_input(column, training, self.fills_gaps) for column in self.input_columns],
            [Feature.fitted(column, training, self.classifies) for column in self.target_columns],
        )

    def _coded(self, part: int) -> tuple[Matrix, Matrix]:
        rows = self.rows[self.parts == part]
        inputs, targets = (
            encode(features, columns).take(rows, axis=1)
            for features, columns in zip(
                self.features, (self.input_columns, self.learned_columns), strict=True
            )
        )
        return inputs, targets

    @cached_property
    def training(self) -> tuple[Matrix, Matrix]:
        return self._coded(TRAINING)

    @cached_property
    def validation(self) -> tuple[Matrix, Matrix]:
        return self._coded(VALIDATION)

    def description(self) -> list[str]:
        """Which rows and columns are learned from."""
        sizes = dict(zip(PARTS, map(notation.count, self.part_sizes), strict=True))
        return [
            tr("{rows} rows: {training} training, {validation} validation, {test} test.",
               rows=notation.count(len(self.rows)), **sizes),
            tr("Target: {names}.", names=notation.in_words(source.listed(self.chosen_targets))),
            tr("Inputs: {names}.", names=notation.in_words(source.listed(self.input_columns))),
        ]  # fmt: skip

    @property
    def notes(self) -> list[Note]:
        """The weightiest first. They are quick to list; `giveaways` may not be."""
        own = (*dataset_notes.on_rows(self), *dataset_notes.on_columns(self))
        return by_level([*self.table.notes, *self.guesses, *own])

    @cached_property
    def giveaways(self) -> list[Note]:
        return list(dataset_notes.on_giveaways(self))

    def __getstate__(self) -> dict[str, Any]:
        """A helper process gets the table once, and codes it again."""
        return {k: v for k, v in vars(self).items() if k not in ("training", "validation")}
