"""A wide network as the mean of several narrow ones, which share out its hidden neurons.

No weight joins two of them, and the last layer's net input is the mean of theirs.
"""

import math
from dataclasses import dataclass

import numpy as np

from core.compiled import Indices
from core.problems.network.network import Network
from core.problems.network.weight_layout import Layout


@dataclass(frozen=True, eq=False)
class Members:
    count: int
    # The shape that they all have.
    network: Network
    # For each member in turn, where its weights are among the wide network's.
    places: Indices
    # For each of a member's weights: 1 in the last layer, which the mean scales, and else 0.
    is_last: Indices


def member_count(layers: tuple[int, ...], most: int) -> int:
    """As many as can share every hidden layer equally."""
    common = math.gcd(*layers[1:-1]) or 1
    return max(count for count in range(1, min(most, common) + 1) if common % count == 0)


def members_of(wide: Network, most: int) -> Members:
    """Of a network whose weights are all free."""
    count, (inputs, *hidden, outputs) = member_count(wide.layers, most), wide.layers
    layout = Layout((inputs, *(size // count for size in hidden), outputs), wide.biased)
    positions = np.zeros(wide.layout.count, np.int64)
    positions[wide.places] = np.arange(wide.size)
    places = np.zeros((count, layout.count), np.int64)
    for k in range(count):
        own = [slice(k * size, (k + 1) * size) for size in layout.layers[1:-1]]
        units = [slice(None), *own, slice(None)]
        pairs = zip(layout.matrices(places[k]), wide.layout.matrices(positions), strict=True)
        for layer, ((weights, biases), (all_weights, all_biases)) in enumerate(pairs):
            weights[:] = all_weights[units[layer + 1], units[layer]]
            biases[:] = all_biases[units[layer + 1]]
    is_last = layout.target_unit[layout.present] >= layout.first[-2]
    network = Network(layout, wide.transfer, layout.present, None)
    return Members(count, network, places[:, layout.present].ravel(), is_last.astype(np.int64))
