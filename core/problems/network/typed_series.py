"""A case for a network that forecasts: a series' latest values, typed by hand."""

from collections.abc import Sequence

import numpy as np

from core.base.errors import InputError
from core.base.i18n import tr
from core.datasets.series.dataset import Series
from core.datasets.split import TRAINING
from core.problems.network.saved_model import Model
from core.problems.network.typed_case import Field, Prediction, typed_column, written


def recent_fields(series: Series, decimal: str) -> list[Field]:
    """The newest first, for each series in turn. They begin as the table's own last values."""
    recent = series.values[::-1][: series.lagging.depth]
    trained = series.values[: series.rows[series.parts == TRAINING][-1] + 1]
    ends = np.column_stack([np.fmin.reduce(trained), np.fmax.reduce(trained)]).tolist()
    spans = [tuple(written(end, decimal, 6) for end in pair) for pair in ends]
    return [
        Field(
            f"{source.name}[t-{lag}]",
            "" if np.isnan(value) else written(value, decimal, 15),
            span=span,
        )
        for source, span, values in zip(series.sources, spans, recent.T.tolist(), strict=True)
        for lag, value in enumerate(values, 1)
    ]


def predict_next(model: Model, texts: Sequence[str], decimal: str) -> Prediction:
    assert model.series
    lagging, sources = model.series.lagging, model.series.sources
    count, marks = len(texts) // len(sources), dict[int, tuple[str, bool]]()
    numbers = np.full(len(texts), np.nan)
    for place, text in enumerate(texts):
        source = sources[place // count]
        try:
            (numbers[place],) = source.values(typed_column(source, text, decimal))
        except InputError as error:
            marks[place] = str(error), True
    recent = numbers.reshape(-1, count).T[::-1]
    # Blanks at the oldest end only shorten the past.
    recent = recent[np.cumsum(~np.isnan(recent[:, : lagging.targets]).any(axis=1)) > 0]
    why = next(iter(marks.values()))[0] if marks else ""
    if not why and (len(recent) < lagging.reach or np.isnan(recent).all(axis=0).any()):
        why = tr("Type the last {count} values or more.", count=lagging.reach)
    if why:
        return Prediction([], [], False, marks, [], why)
    z = lagging.filled(recent)
    following = lagging.decoded(lagging.ahead(model.respond, z, np.array([len(z)]), 1))[0, 0]
    if not np.isfinite(following).all():
        return Prediction([], [], False, {}, [], tr("These weights give no usable predictions."))
    pairs = zip(sources, following.tolist(), strict=False)
    values = [(f"{one.name}[t]", written(value, decimal, 6)) for one, value in pairs]
    return Prediction(values, [], False, {}, model.unfamiliar(z))
