"""Where each weight of a layered network sits, and what it is called."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from core.compiled import Indices, Vector

T = TypeVar("T", bound=np.generic)


def weight_count(layers: tuple[int, ...]) -> int:
    return sum((below + 1) * size for below, size in pairwise(layers))


def weight_name(layer: int, neuron: int, source: int | None = None) -> str:
    """All counted from 1. With no source, it is the neuron's bias."""
    return f"b{layer}_{neuron}" if source is None else f"w{layer}_{neuron}_{source}"


class Layout:
    """Weights run W¹ row by row, b¹, W², b², … Units are numbered from the first input.

    A layer without bias keeps the places of its b, which hold 0 and are not among `present`.
    """

    def __init__(self, layers: tuple[int, ...], biased: tuple[bool, ...] = ()) -> None:
        self.layers, self.biased = layers, biased or (True,) * (len(layers) - 1)
        self.first = np.cumsum([0, *layers], dtype=np.int64)
        self.units = int(self.first[-1])
        self.row = np.zeros(self.units, np.int64)
        self.bias = np.zeros(self.units, np.int64)
        targets, sources, start = [], [], 0
        for layer, (below, size) in enumerate(pairwise(layers), 1):
            neurons = np.arange(size) + self.first[layer]
            self.row[neurons] = start + below * np.arange(size)
            self.bias[neurons] = start + below * size + np.arange(size)
            start += (below + 1) * size
            targets += [np.repeat(neurons, below), neurons]
            sources += [np.tile(np.arange(below) + self.first[layer - 1], size)]
            sources += [np.full(size, self.units)]
        # The units that each weight joins. A bias comes from the extra unit that is always 1.
        self.target_unit: Indices = np.concatenate(targets)
        self.source_unit: Indices = np.concatenate(sources)
        self.count = start
        has_bias = np.repeat([True, *self.biased], layers)[self.target_unit]
        self.present: Indices = np.flatnonzero(has_bias | (self.source_unit < self.units))

    @cached_property
    def names(self) -> tuple[str, ...]:
        names: list[str] = []
        for layer, (below, size) in enumerate(pairwise(self.layers), 1):
            neurons = range(1, size + 1)
            names += (weight_name(layer, i, j) for i in neurons for j in range(1, below + 1))
            names += (weight_name(layer, i) for i in neurons)
        return tuple(names)

    @cached_property
    def present_names(self) -> tuple[str, ...]:
        return tuple(self.names[place] for place in self.present.tolist())

    def matrices(self, weights: NDArray[T]) -> list[tuple[NDArray[T], NDArray[T]]]:
        """Each layer's W and b, as views of a vector with an entry for every place."""
        parts = []
        for neuron, (below, size) in zip(self.first[1:], pairwise(self.layers), strict=False):
            row, bias = self.row[neuron], self.bias[neuron]
            parts.append((weights[row:bias].reshape(size, below), weights[bias : bias + size]))
        return parts

    def layer_of(self, unit: int) -> int:
        return int(np.searchsorted(self.first, unit, "right")) - 1

    def nguyen_widrow(self, seeds: Sequence[int]) -> Vector:
        """Hidden rows get a random direction and length 0.7 · S^(1/R); the last layer is small."""
        random = np.random.default_rng(seeds)
        parts = []
        for below, size in pairwise(self.layers[:-1]):
            length = 0.7 * size ** (1 / below)
            rows = random.normal(size=(size, below))
            rows *= length / np.linalg.norm(rows, axis=1, keepdims=True)
            parts += [rows.ravel(), random.uniform(-length, length, size)]
        return np.concatenate([*parts, random.uniform(-0.5, 0.5, weight_count(self.layers[-2:]))])
