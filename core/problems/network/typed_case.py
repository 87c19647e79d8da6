"""One case typed by hand. It goes through the model as a row of a table does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import tr
from core.datasets.dataset import Dataset
from core.datasets.encoding import Feature
from core.datasets.split import TRAINING
from core.problems.network.saved_model import Model
from core.tables import Column
from core.tables.cells import amount, is_gap, spelling


@dataclass(frozen=True)
class Field:
    name: str
    # What the typical row has.
    typical: str
    labels: tuple[str, ...] = ()
    # The least and the greatest of the training rows' values.
    span: tuple[str, ...] = ()
    # For a date: where a calendar should open.
    day: date | None = None

    def text(self, typed: Mapping[str, str]) -> str:
        """What was typed for it, unless that is a label which the table no longer has."""
        text = typed.get(self.name, self.typical)
        return self.typical if self.labels and text not in ("", *self.labels) else text


@dataclass(frozen=True)
class Prediction:
    # Each target's name and value. Empty where there is no prediction, and `obstacle` says why.
    values: list[tuple[str, str]]
    # Each class and its output, the largest first.
    scores: list[tuple[str, float]]
    are_chances: bool
    # By input: what is to be said of it, and whether that is a warning.
    marks: dict[int, tuple[str, bool]]
    # The names of the inputs that are outside the training range.
    outside: list[str]
    obstacle: str = ""


def written(value: float, decimal: str, digits: int) -> str:
    return notation.number(value, digits).replace(".", decimal)


def fields_of(dataset: Dataset, decimal: str) -> list[Field]:
    """The typical row is the training row nearest to the medians and the commonest labels."""
    rows = dataset.rows[dataset.parts == TRAINING]
    pairs = list(zip(dataset.features[0], dataset.input_columns, strict=True))
    distances = np.zeros(len(rows))
    for feature, column in pairs:
        values, gaps = feature.values(column)[rows], column.missing[rows]
        if feature.labels:
            distances += values != np.bincount(values.astype(int)).argmax()
        else:
            distances += np.abs(values - np.median(values))
        distances += 1e6 * gaps
    typical = int(rows[distances.argmin()])

    def field(feature: Feature, column: Column) -> Field:
        def text(row: int) -> str:
            cell = "" if column.missing[row] else column.text(row)
            if column.numbers is None or not cell:
                return cell
            # Every digit, or the row at an end of the range could fall outside it.
            return repr(float(column.numbers[row])).removesuffix(".0").replace(".", decimal)

        if column.amounts is None or not feature.span:
            return Field(feature.name, text(typical), feature.labels)
        if not feature.date_order:
            span = tuple(written(end, decimal, 6) for end in feature.span)
            return Field(feature.name, text(typical), span=span)
        ends = (int(np.argmax(column.amounts == end)) for end in feature.span)
        day = date(1970, 1, 1) + timedelta(feature.centre)
        return Field(feature.name, text(typical), span=tuple(map(text, ends)), day=day)

    return [field(*pair) for pair in pairs]


def typed_column(feature: Feature, text: str, decimal: str) -> Column:
    """Raises InputError. A number may have the other decimal mark, where that leaves no doubt."""
    text = spelling(text)
    if feature.labels or feature.date_order:
        is_blank = is_gap(text, among_numbers=not feature.labels)
        column = Column(feature.name, codes=np.array([-1 if is_blank else 0]), labels=(text,))
        try:
            feature.values(column)
        except InputError as error:
            raise InputError(tr("expected a date such as 2021-03-31")) from error
        return column
    if is_gap(text):
        return Column(feature.name, np.array([np.nan]))
    read = amount(text, decimal) or amount(text, "," if decimal == "." else ".")
    if not read or abs(read.value) > 1e100:
        raise InputError(tr("expected a number"))
    return Column(feature.name, np.array([read.value]))


def _filled_with(feature: Feature, decimal: str) -> str:
    if feature.fill is None:
        return tr("needs a value")
    if feature.labels:
        value = feature.labels[int(feature.fill)]
    elif feature.date_order:
        value = tr("the mean")
    else:
        value = written(float(feature.unscaled(np.array(feature.fill))), decimal, 5)
    return tr("filled with {value}", value=value)


def predict_case(model: Model, texts: Sequence[str], decimal: str) -> Prediction:
    columns, outside = [], []
    marks: dict[int, tuple[str, bool]] = {}
    for place, (feature, text) in enumerate(zip(model.inputs, texts, strict=True)):
        try:
            columns.append(column := typed_column(feature, text, decimal))
        except InputError as error:
            marks[place] = str(error), True
            continue
        if feature.gaps(column)[0]:
            marks[place] = _filled_with(feature, decimal), feature.fill is None
        elif feature.outside(column)[0]:
            marks[place] = tr("outside the range"), True
            outside.append(feature.name)
    outputs = model.outputs(columns)[0] if len(columns) == len(texts) else np.array([np.nan])
    are_chances = model.network.transfer[-1] == "softmax"
    if not np.isfinite(outputs).all():
        faults = (
            f"{notation.abridged(model.inputs[place].name)}: {said}"
            for place, (said, is_warning) in marks.items()
            if is_warning and model.inputs[place].name not in outside
        )
        is_blank = len(marks) == len(texts) and not outside
        other = tr("Type at least one value.") if is_blank else ""
        why = next(faults, other or tr("These weights give no usable predictions."))
        return Prediction([], [], are_chances, {} if why == other else marks, outside, why)
    if not model.classifies:
        pairs = zip(model.targets, outputs.tolist(), strict=True)
        values = [(target.name, written(value, decimal, 6)) for target, value in pairs]
        return Prediction(values, [], are_chances, marks, outside)
    (target,), names = model.targets, model.class_names
    scores = [(names[k], float(outputs[k])) for k in (-outputs).argsort(kind="stable")]
    return Prediction([(target.name, scores[0][0])], scores, are_chances, marks, outside)
