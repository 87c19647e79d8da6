"""A table as patterns: its input and target columns, and its rows split three ways.

Numbers are scaled to the training rows' mean and standard deviation. Coding and splitting wait
until they are needed, which is on a worker's thread.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from core.base import notation
from core.base.i18n import tr, tr_count
from core.compiled import Indices, Matrix
from core.datasets import roles, source
from core.datasets.data import Patterns
from core.datasets.encoding import Feature, encode, labelled
from core.datasets.split import PARTS, TRAINING, VALIDATION, bands_of, part_sizes, split_rows
from core.settings.toml_section import Section, quoted
from core.tables import Column, Table

DEFAULT_SPLIT = (0.7, 0.15, 0.15)
# Rows times input and output units.
MAX_NUMBERS = 25_000_000
MAX_CLASSES = 200


def _names(columns: Sequence[Column]) -> str:
    return ", ".join([*(column.name[:24] for column in columns[:4]), *["…"] * (len(columns) > 4)])


class Dataset(Patterns):
    def __init__(self, section: Section, table: Table, task: str) -> None:
        self.table, self._seed = table, section.context.seed
        self._read_roles(section, task)
        self.rows: Indices = np.flatnonzero(
            ~np.any([column.missing for column in (*self.input_columns, *self.target_columns)], 0)
        )
        if len(self.rows) < 2:
            section.fail(tr("fewer than two rows have a value in every chosen column"))
        self._read_split(section)
        self.count = self.part_sizes[TRAINING]
        # How many units the inputs and the targets take, once coded.
        self.widths = (
            sum(len(column.labels) or 1 for column in self.input_columns),
            self._class_count(section) if self.classifies else len(self.target_columns),
        )
        if len(self.rows) * sum(self.widths) > MAX_NUMBERS:
            section.fail(
                tr("the limit is {most} numbers (rows × inputs and outputs); use fewer columns",
                   most=notation.count(MAX_NUMBERS))
            )  # fmt: skip

    def _read_roles(self, section: Section, task: str) -> None:
        table = self.table
        given = {
            key: source.read_columns(section, key, table)
            for key in source.ROLE_KEYS
            if key in section
        }
        self.target_columns = given.get("target_columns") or roles.usual_targets(table)
        self.input_columns = given.get("input_columns") or roles.usual_inputs(
            table, self.target_columns
        )
        if not self.input_columns:
            section.fail(tr("no column is left to be an input"))
        if both := [column for column in self.input_columns if column in self.target_columns]:
            section.fail(tr("{name} is both an input and a target", name=quoted(both[0].name)))
        has_text = not all(column.is_number for column in self.target_columns)
        if has_text and task == "regression":
            section.reject("task", tr("a regression needs numbers in the target, which has text"))
        self.classifies = has_text or task == "classification"
        if self.classifies and len(self.target_columns) > 1:
            section.fail(tr("a classification has one target column"))

    def _class_count(self, section: Section) -> int:
        (column,) = self.target_columns
        count = (
            len(column.labels)
            if column.numbers is None
            else len(np.unique(column.numbers[~column.missing]))
        )
        if not 2 <= count <= MAX_CLASSES:
            section.fail(
                " ".join([
                    tr_count("{name} has {count} value; a classification takes 2 to {most}.",
                             "{name} has {count} different values; a classification takes 2 to "
                             "{most}.", count,
                             name=quoted(column.name), count=count, most=MAX_CLASSES),
                    *self.table.remarks()[:2],
                ])
            )  # fmt: skip
        return count

    def _read_split(self, section: Section) -> None:
        self.split = (
            tuple(section.vector("split", 3).tolist()) if "split" in section else DEFAULT_SPLIT
        )
        if min(self.split) < 0 or self.split[0] <= 0 or abs(sum(self.split) - 1) > 1e-6:
            section.reject("split", tr("expected three shares that add up to 1, the first above 0"))
        self.part_sizes = part_sizes(len(self.rows), self.split)

    @property
    def choices(self) -> dict[str, Any]:
        return {
            "target_columns": [column.name for column in self.target_columns],
            "input_columns": [column.name for column in self.input_columns],
            "task": "classification" if self.classifies else "regression",
            "split": list(self.split),
        }

    @cached_property
    def parts(self) -> Indices:
        """The part that each of `rows` is in."""
        first = self.target_columns[0]
        if self.classifies:
            return split_rows(labelled(first)[1][self.rows], self.split, self._seed)
        assert first.numbers is not None
        return split_rows(bands_of(first.numbers[self.rows]), self.split, self._seed)

    @cached_property
    def features(self) -> tuple[list[Feature], list[Feature]]:
        """Of the inputs and of the targets, fitted on the training rows alone."""
        training = self.rows[self.parts == TRAINING]
        return (
            [
                Feature.fitted(column, training, not column.is_number)
                for column in self.input_columns
            ],
            [Feature.fitted(column, training, self.classifies) for column in self.target_columns],
        )

    def _coded(self, part: int) -> tuple[Matrix, Matrix]:
        rows = self.rows[self.parts == part]
        inputs, targets = (
            encode(features, columns).take(rows, axis=1)
            for features, columns in zip(
                self.features, (self.input_columns, self.target_columns), strict=True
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
            tr("Target: {names}.", names=_names(self.target_columns)),
            *self._left_out(),
        ]  # fmt: skip

    def remarks(self) -> list[str]:
        return [*self.table.remarks(), *self._left_out()]

    def _left_out(self) -> list[str]:
        lines = []
        if gaps := self.table.rows - len(self.rows):
            lines.append(tr("Rows left out for gaps: {count}.", count=notation.count(gaps)))
        used = {*self.input_columns, *self.target_columns}
        if unused := [column for column in self.table.columns if column not in used]:
            lines.append(tr("Not used: {names}.", names=_names(unused)))
        return lines

    def __getstate__(self) -> dict[str, Any]:
        """A helper process gets the table once, and codes it again."""
        return {k: v for k, v in vars(self).items() if k not in ("training", "validation")}
