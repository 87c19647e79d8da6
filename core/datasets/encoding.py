"""How columns become a network's numbers: scaled, or one-hot."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import tr
from core.compiled import Indices, Matrix, Vector
from core.datasets.preparing import without
from core.settings.toml_section import quoted
from core.tables import Column
from core.tables.cells import Amount, amount, is_gap, spelling
from core.tables.dates import ORDERS, times_of

# In spreads from the centre. Its square is still a number.
_FURTHEST = 1e120


def labelled(column: Column) -> tuple[tuple[str, ...], Indices]:
    """Any column as labels, and each row's index among them; −1 for a gap."""
    if column.codes is not None:
        return column.labels, column.codes
    return tuple(notation.number(value, 15) for value in column.distinct.tolist()), column.levels


def _spellings(column: Column, labels: tuple[str, ...], codes: Indices) -> tuple[str, ...]:
    found, rows = np.unique(codes, return_index=True)
    if column.written is None:
        return labels
    return tuple(spelling(column.written.cell(row)) for row in rows[found >= 0].tolist())


def _amount(label: str) -> Amount | None:
    read = amount(label, ".") or amount(label, ",")
    # Longer numbers are rounded, so two accounts could pass for one.
    return read if read and abs(read.value) < 1e15 else None


@dataclass(frozen=True)
class Feature:
    """A column's coding: a unit per label if it has labels, else (value − centre) / spread."""

    name: str
    labels: tuple[str, ...] = ()
    centre: float = 0.0
    spread: float = 1.0
    # Where the labels are numbers, how the table wrote each: +1, 07 or 2,50.
    spellings: tuple[str, ...] = ()
    # Its name in the file, if it was renamed.
    heading: str = ""
    # For dates, which are in days since 1970: which of `dates.ORDERS` they are read in.
    date_order: str = ""
    gap_values: tuple[float, ...] = ()
    # What a gap becomes: a label's index, or a scaled value. With None, the row has no result.
    fill: float | None = None
    # The least and the greatest of an input's training values, where they are known.
    span: tuple[float, ...] = ()

    @staticmethod
    def of_input(column: Column, training_rows: Indices, fills_gaps: bool) -> "Feature":
        known = training_rows[~column.missing[training_rows]]
        feature = Feature.fitted(column, known, column.amounts is None)
        fill, span = 0.0, feature.span
        if column.amounts is None:
            fill = float(np.bincount(column.levels[known], minlength=1).argmax())
        elif len(known):
            span = float(column.amounts[known].min()), float(column.amounts[known].max())
        return replace(
            feature,
            date_order="" if column.is_number else column.date_order,
            gap_values=column.gap_values,
            fill=fill if fills_gaps else None,
            span=span,
        )

    @staticmethod
    def fitted(column: Column, training_rows: Indices, as_labels: bool) -> "Feature":
        if as_labels:
            labels, codes = labelled(column)
            spellings = _spellings(column, labels, codes) if column.is_number else ()
            return Feature(column.name, labels, spellings=spellings, heading=column.heading)
        assert column.amounts is not None
        values = column.amounts[training_rows] if len(training_rows) else np.zeros(1)
        # Scaled down first, so that squares of huge values do not overflow.
        size = float(np.abs(values).max()) or 1.0
        centre, spread = size * float((values / size).mean()), size * float((values / size).std())
        spread = spread if spread > 1e-13 * size else size
        return Feature(column.name, (), centre, spread, heading=column.heading)

    @property
    def width(self) -> int:
        return len(self.labels) or 1

    def codes(self, column: Column) -> Indices:
        """Each row's label; −1 for a gap, or for a label that this coding does not have."""
        if column.is_number and column.written and not self.spellings:
            # A few rows whose labels happen to look like numbers were read as numbers.
            known = {cell: self._code(spelling(cell)) for cell in set(column.written)}
            return np.array([known[cell] for cell in column.written])
        labels, codes = labelled(column)
        return np.array([*map(self._code, labels), -1])[codes]

    def _code(self, label: str) -> int:
        """By its spelling, or else by its value, since a spreadsheet turns 07 into 7."""
        code = self._known.get(label.casefold())
        return self._known.get(_amount(label) or "", -1) if code is None else code

    @cached_property
    def _known(self) -> dict[str | Amount, int]:
        known: dict[str | Amount, int] = {}
        for code, label in enumerate(self.labels):
            known[label.casefold()] = code
            if value := _amount(label):
                known[value] = -1 if value in known else code
        return known

    def values(self, column: Column) -> Vector:
        """One number a row: its label's index, or its scaled value. NaN where there is none."""
        if self.labels:
            codes = self.codes(column)
            values = np.where(codes < 0, np.nan, codes)
        elif self.date_order and self.span:
            # New dates lie beyond the training rows', where a network's curve means nothing.
            values = self.scaled(np.clip(self._amounts(column), self.span[0], self.span[1]))
        else:
            values = self.scaled(self._amounts(column))
        return values if self.fill is None else np.where(self.gaps(column), self.fill, values)

    def gaps(self, column: Column) -> NDArray[np.bool_]:
        """A label that it does not know is no gap."""
        if not self.labels:
            return np.isnan(self._amounts(column))
        if column.is_number and column.written and column.missing.any():
            blank = np.array([is_gap(spelling(cell), True) for cell in column.written])
            return np.asarray(blank & (self.codes(column) < 0))
        return column.missing

    def outside(self, column: Column) -> NDArray[np.bool_]:
        """Which rows are beyond the range that it was trained on."""
        if not self.span:
            return np.zeros(len(column.missing), bool)
        amounts = self._amounts(column)
        return np.asarray((amounts < self.span[0]) | (amounts > self.span[1]))

    def _amounts(self, column: Column) -> Vector:
        if self.date_order:
            return self._times(column)
        if column.numbers is None:
            text = next(
                (label for label in column.labels if notation.parse_number(label) is None), ""
            )
            raise InputError(
                tr("column {name} should hold numbers, but it has {text}",
                   name=quoted(self.name), text=quoted(text))
            )  # fmt: skip
        numbers = without(column, self.gap_values).numbers
        assert numbers is not None
        return numbers

    def _times(self, column: Column) -> Vector:
        """In the order that it was trained with, unless more of these dates suit the other."""
        if column.times is not None:
            return column.times
        readings, own = times_of(column), ORDERS.index(self.date_order)
        known = np.isfinite(readings).sum(axis=0)
        if not known.any() and not column.missing.all():
            raise InputError(
                tr("column {name} should hold dates, but it has {text}", name=quoted(self.name),
                   text=quoted(column.text(int(column.missing.argmin()))))
            )  # fmt: skip
        return readings[:, own if known[own] == known.max() else 1 - own]

    def units(self, values: Vector) -> Matrix:
        """A row per unit, a column per value."""
        if not self.labels:
            return values[None]
        return np.where(np.isnan(values), np.nan, np.arange(self.width)[:, None] == values)

    @np.errstate(over="ignore")
    def scaled(self, values: Vector) -> Vector:
        """A row that did not train may be any number of spreads away, but must stay finite."""
        return np.clip((values - self.centre) / self.spread, -_FURTHEST, _FURTHEST)

    def unscaled(self, values: Vector) -> Vector:
        return values * self.spread + self.centre


def encode(features: Sequence[Feature], columns: Sequence[Column]) -> Matrix:
    pairs = zip(features, columns, strict=True)
    return np.vstack([feature.units(feature.values(column)) for feature, column in pairs])
