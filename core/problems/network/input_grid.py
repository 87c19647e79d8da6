"""Points along one of a network's inputs, or over two, and what its neurons do there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from core.base import notation
from core.compiled import Indices, Matrix, Vector
from core.datasets.encoding import Feature
from core.problems import Problem
from core.problems.loss import Loss
from core.problems.map_view import View
from core.problems.network import propagation
from core.problems.network.network import Network

# Past this ratio between the inputs' ranges, equal scales would flatten the patterns to a line.
MOST_STRETCH = 12
# Multiplications allowed for finding which inputs matter most.
INFLUENCE_BUDGET = 1e8


@dataclass(frozen=True)
class InputAxis:
    """One input, over a range in the user's own units."""

    unit: int
    feature: Feature
    low: float
    high: float


def plane_view(inputs: Matrix) -> View:
    """Around the patterns, in round steps so that a small change to one leaves it alone."""
    low, high = inputs.min(axis=0), inputs.max(axis=0)
    spans = high - low
    is_flat = spans <= 1e-9 * np.abs(inputs).max()
    if is_flat.all():
        spans = np.full(2, max(2.0, float(np.abs(inputs).max())))
    elif is_flat.any() or spans.max() <= MOST_STRETCH * spans.min():
        spans = np.full(2, spans.max())
    steps = 2.0 ** np.floor(np.log2(spans / 4))
    centre = np.round((low + high) / 2 / steps) * steps
    half = np.ceil(0.7 * spans / steps) * steps
    (left, bottom), (right, top) = (centre - half).tolist(), (centre + half).tolist()
    return View((0, 1), (left, bottom), (right, top))


def input_axes(problem: Problem) -> list[InputAxis]:
    """Those that are numbers. A column of labels has nothing between its values."""
    assert problem.patterns
    inputs = problem.patterns.inputs
    count, lows, highs = inputs.shape[1], inputs.min(axis=0), inputs.max(axis=0)
    if problem.dataset:
        features = problem.dataset.features[0]
        are_numbers = [column.is_number for column in problem.dataset.input_columns]
    else:
        are_numbers = [True] * count
        features = [Feature(notation.component("p", j, count)) for j in range(count)]
        if count == 2:
            view = plane_view(inputs)
            lows, highs = np.array([view.low, view.high])
    ends = np.column_stack([lows, highs]) + np.outer(lows == highs, (-1, 1))
    units = np.cumsum([0, *(feature.width for feature in features)]).tolist()
    return [
        InputAxis(unit, feature, *feature.unscaled(ends[unit]).tolist())
        for unit, feature, is_number in zip(units, features, are_numbers, strict=False)
        if is_number
    ]


@np.errstate(all="ignore")
def most_influential(problem: Problem, axes: list[InputAxis], x: Vector) -> list[InputAxis]:
    """The two that change the outputs most when each is put at its mean."""
    network, patterns = problem.network, problem.patterns
    assert network and patterns
    if len(axes) <= 2:
        return axes
    inputs, means = patterns.inputs, patterns.inputs.mean(axis=0)
    rows = int(np.clip(INFLUENCE_BUDGET / len(axes) / network.layout.count, 2, 200))
    sample = inputs[:: -(-len(inputs) // rows)]
    usual, changes = network.response(x, sample), []
    for some in np.array_split([axis.unit for axis in axes], 1 + len(axes) * sample.size // 10**6):
        levelled = np.tile(sample, (len(some), 1, 1))
        levelled[np.arange(len(some)), :, some] = means[some, None]
        outputs = network.response(x, levelled.reshape(-1, len(means)))
        changes += list(((outputs.reshape(-1, *usual.shape) - usual) ** 2).sum(axis=(1, 2)))
    return [axes[k] for k in sorted(np.argsort(np.negative(changes), kind="stable")[:2])]


def grid_over(problem: Problem, axes: Sequence[InputAxis], shares: Vector) -> Matrix:
    """Coded inputs at these shares of each axis, the first changing fastest. The other inputs
    are at their means."""
    assert problem.patterns
    inputs = np.tile(problem.patterns.inputs.mean(axis=0), (len(shares) ** len(axes), 1))
    for axis, mesh in zip(axes, np.meshgrid(*[shares] * len(axes)), strict=True):
        inputs[:, axis.unit] = axis.feature.scaled(axis.low + mesh.ravel() * (axis.high - axis.low))
    return inputs


def unit_reader(
    network: Network, inputs: Matrix, units: Indices
) -> Callable[[Vector], tuple[Matrix, Matrix]]:
    """Gives n and a at any x: a row for each of these neurons, a column for each row of inputs."""
    targets = np.zeros((network.layers[-1], len(inputs)))
    objective = network.objective(np.ascontiguousarray(inputs.T), targets, Loss())

    def read(x: Vector) -> tuple[Matrix, Matrix]:
        n, a = np.empty((2, len(units), len(inputs)))
        propagation.read_units(objective, np.array(x, float), units, len(units), n, a)
        return n, a

    return read
