"""A table's patterns for a method that needs no validation rows, and so trains on them too."""

from copy import copy
from dataclasses import replace

import numpy as np

from core.compiled import Indices
from core.datasets.dataset import Dataset
from core.datasets.encoding import Feature
from core.datasets.split import TRAINING, VALIDATION
from core.tables import Column


def merged(dataset: Dataset) -> Dataset:
    """The test rows stay. So does the scaling, so that the same weights are the same network."""
    (inputs, targets), twin = dataset.features, copy(dataset)
    training, validation, test = dataset.part_sizes
    twin.parts = np.where(dataset.parts == VALIDATION, TRAINING, dataset.parts)
    twin.count, twin.part_sizes = training + validation, (training + validation, 0, test)
    rows = dataset.rows[twin.parts == TRAINING]
    pairs = zip(inputs, dataset.input_columns, strict=True)
    twin.features = [_widened(one, column, rows) for one, column in pairs], targets
    return twin


def _widened(feature: Feature, column: Column, rows: Indices) -> Feature:
    """With the range and the filling of gaps that these rows give."""
    fresh = Feature.of_input(column, rows, True)
    if feature.fill is not None:
        fill = fresh.fill if feature.labels else (fresh.centre - feature.centre) / feature.spread
        feature = replace(feature, fill=fill)
    return replace(feature, span=fresh.span) if feature.span else feature
