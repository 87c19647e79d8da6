"""How columns become a network's numbers: scaled, or one-hot."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import tr
from core.compiled import Indices, Matrix, Vector
from core.settings.toml_section import quoted
from core.tables import Column
from core.tables.cells import Amount, amount, spelling


def labelled(column: Column) -> tuple[tuple[str, ...], Indices]:
    """Any column as labels, and each row's index among them; −1 for a gap."""
    if column.codes is not None:
        return column.labels, column.codes
    assert column.numbers is not None
    values = np.unique(column.numbers[~column.missing])
    codes = np.where(column.missing, -1, np.searchsorted(values, column.numbers))
    return tuple(notation.number(value, 15) for value in values.tolist()), codes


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

    @staticmethod
    def fitted(column: Column, training_rows: Indices, as_labels: bool) -> "Feature":
        if as_labels:
            labels, codes = labelled(column)
            spellings = _spellings(column, labels, codes) if column.is_number else ()
            return Feature(column.name, labels, spellings=spellings)
        assert column.numbers is not None
        values = column.numbers[training_rows]
        # Scaled down first, so that squares of huge values do not overflow.
        size = float(np.abs(values).max()) or 1.0
        centre, spread = size * float((values / size).mean()), size * float((values / size).std())
        return Feature(column.name, (), centre, spread if spread > 1e-13 * size else size)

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
            return np.where(codes < 0, np.nan, codes)
        if column.numbers is None:
            text = next(
                (label for label in column.labels if notation.parse_number(label) is None), ""
            )
            raise InputError(
                tr("column {name} should hold numbers, but it has {text}",
                   name=quoted(self.name), text=quoted(text))
            )  # fmt: skip
        return self.scaled(column.numbers)

    def units(self, values: Vector) -> Matrix:
        """A row per unit, a column per value."""
        if not self.labels:
            return values[None]
        return np.where(np.isnan(values), np.nan, np.arange(self.width)[:, None] == values)

    def scaled(self, values: Vector) -> Vector:
        return (values - self.centre) / self.spread

    def unscaled(self, values: Vector) -> Vector:
        return values * self.spread + self.centre


def encode(features: Sequence[Feature], columns: Sequence[Column]) -> Matrix:
    pairs = zip(features, columns, strict=True)
    return np.vstack([feature.units(feature.values(column)) for feature, column in pairs])
