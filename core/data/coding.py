"""How columns become a network's numbers: scaled, or one-hot."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core import notation
from core.compiled import Indices, Matrix, Vector
from core.errors import InputError
from core.i18n import tr
from core.section import quoted
from core.tables import Column


def labelled(column: Column) -> tuple[tuple[str, ...], Indices]:
    """Any column as labels, and each row's index among them; −1 for a gap."""
    if column.codes is not None:
        return column.labels, column.codes
    assert column.numbers is not None
    values = np.unique(column.numbers[~column.missing])
    codes = np.where(column.missing, -1, np.searchsorted(values, column.numbers))
    return tuple(notation.number(value, 15) for value in values.tolist()), codes


@dataclass(frozen=True)
class Feature:
    """A column's coding: a unit per label if it has labels, else (value − centre) / spread."""

    name: str
    labels: tuple[str, ...] = ()
    centre: float = 0.0
    spread: float = 1.0

    @staticmethod
    def fitted(column: Column, training_rows: Indices, as_labels: bool) -> "Feature":
        if as_labels:
            return Feature(column.name, labelled(column)[0])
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
        known = {label.casefold(): code for code, label in enumerate(self.labels)}
        labels, codes = labelled(column)
        return np.array([*(known.get(label.casefold(), -1) for label in labels), -1])[codes]

    def encode(self, column: Column) -> Matrix:
        """A row per unit, a column per row of the table. NaN where a value is missing."""
        if self.labels:
            codes = self.codes(column)
            return np.where(codes < 0, np.nan, np.arange(self.width)[:, None] == codes)
        if column.numbers is None:
            text = next(
                (label for label in column.labels if notation.parse_number(label) is None), ""
            )
            raise InputError(
                tr("column {name} should hold numbers, but it has {text}",
                   name=quoted(self.name), text=quoted(text))
            )  # fmt: skip
        return self.scaled(column.numbers)[None]

    def scaled(self, values: Vector) -> Vector:
        return (values - self.centre) / self.spread

    def unscaled(self, values: Vector) -> Vector:
        return values * self.spread + self.centre


def encode(features: Sequence[Feature], columns: Sequence[Column]) -> Matrix:
    return np.vstack(
        [feature.encode(column) for feature, column in zip(features, columns, strict=True)]
    )
