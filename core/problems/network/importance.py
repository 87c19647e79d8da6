"""Which inputs a network relies on: how much worse it does when one column is shuffled.

A label's one-hot units move together. Shuffling one column changes only its own share of the first
layer's net input, so the other columns' shares are added up once.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.compiled import Indices, Matrix
from core.datasets.dataset import Dataset
from core.datasets.split import TEST, TRAINING, VALIDATION
from core.problems.network.network import Network
from core.problems.network.saved_model import Model
from core.problems.network.weight_layout import Layout

SHUFFLES = 20
SEED = 0
# A larger part is sampled, the more thinly the more a pass costs.
MOST_ROWS, FEWEST_ROWS = 5000, 500
_MULTIPLICATIONS = 1e9


@dataclass(frozen=True, eq=False)
class Importance:
    # The part whose rows were shuffled, and their positions among the dataset's usable rows.
    part: int
    rows: Indices
    # By input, shuffle and target: the rise in the RMSE, or in the share of wrong classes.
    rises: Any

    @property
    def means(self) -> Matrix:
        return np.asarray(self.rises.mean(axis=1))

    @property
    @np.errstate(all="ignore")
    def deviations(self) -> Matrix:
        return np.asarray(self.rises.std(axis=1, ddof=1))


def shuffles(count: int) -> Indices:
    """A row for each. Every input gets the same ones, so that they are compared fairly."""
    random = np.random.default_rng(SEED)
    return np.array([random.permutation(count) for _ in range(SHUFFLES)])


def _shortened(model: Model) -> tuple[Matrix, Callable[[Matrix], Matrix]]:
    """A matrix that mixes the input units, and the rest of the network, which takes the mixture.

    That is the first layer's W where it has fewer neurons than inputs, and else the identity.
    """
    network, weights = model.network, model.weights
    (W, _), width, neurons = network.matrices(weights)[0], *network.layers[:2]
    if neurons < width:
        layers = (neurons, *network.layers[1:])
        weights = np.concatenate([np.eye(neurons).ravel(), weights[W.size :]])
        layout = Layout(layers, network.biased)
        network = Network(layout, network.transfer, np.arange(len(weights), dtype=np.int64), None)
    return W if neurons < width else np.eye(width), lambda mixed: network.response(weights, mixed.T)


@np.errstate(all="ignore")
def importance_of(model: Model, dataset: Dataset, actual: Any) -> Importance:
    """`actual` has each usable row's class or targets."""
    # One row cannot be shuffled.
    part = next((one for one in (TEST, VALIDATION) if dataset.part_sizes[one] > 1), TRAINING)
    rows, layers = np.flatnonzero(dataset.parts == part), model.network.layers
    cost = len(model.weights) - max(layers[0] - layers[1], 0) * layers[1] + 20 * sum(layers[1:])
    affordable = _MULTIPLICATIONS / (cost * len(model.inputs) * SHUFFLES)
    if len(rows) > (most := int(np.clip(affordable, FEWEST_ROWS, MOST_ROWS))):
        rows = np.sort(np.random.default_rng(SEED).choice(rows, most, replace=False))
    pairs = zip(model.inputs, dataset.input_columns, strict=True)
    units = [one.units(one.values(column)[dataset.rows[rows]]) for one, column in pairs]
    mixing, respond = _shortened(model)
    mixed, actual, orders = mixing @ np.vstack(units), actual[rows], shuffles(len(rows))

    def errors(mixture: Matrix) -> Matrix:
        """A row for each pass over the rows, a column for each target."""
        outputs = respond(mixture).reshape(-1, len(rows), layers[-1])
        if model.classifies:
            wrong = np.where(np.isnan(outputs).any(axis=2), np.nan, outputs.argmax(2) != actual)
            return np.asarray(wrong.mean(axis=1)[:, None])
        predicted = [one.unscaled(outputs[..., k]) for k, one in enumerate(model.targets)]
        misses = dataset.in_own_units(np.dstack(predicted), rows) - actual
        return np.asarray(np.sqrt((misses**2).mean(axis=1)))

    # Several passes at a time, where they are short.
    step = max(1, 200_000 // (len(rows) * (len(mixed) + layers[-1])))
    rises, first, usual = [], 0, errors(mixed)
    for own in units:
        share = mixing[:, first : first + len(own)] @ own
        first += len(own)
        passes = (
            mixed[:, None] + (share[:, orders[k : k + step]] - share[:, None])
            for k in range(0, SHUFFLES, step)
        )
        rises.append(np.vstack([errors(one.reshape(len(mixed), -1)) for one in passes]) - usual)
    return Importance(part, rows, np.array(rises))
