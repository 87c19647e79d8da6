"""A neuron's decision boundary in the plane of two inputs: the line wᵀp + b = n, where n is the
net input at which its output crosses from one class to the other."""

import math
from dataclasses import dataclass

import numpy as np

from core.compiled import Indices, Matrix, Vector
from core.problems.map_view import View
from core.problems.network.classes import Classes
from core.problems.network.network import Network
from core.problems.network.transfer import net_input_for


@dataclass(frozen=True, eq=False)
class Boundary:
    network: Network
    # Of w₁, w₂ and b, among all the weights.
    places: Indices
    crossing: float

    @staticmethod
    def all_of(network: Network, classes: Classes | None) -> "list[Boundary]":
        """One for each neuron of a lone layer that divides the plane by itself."""
        if len(network.transfer) > 1 or not classes or classes.by_largest:
            return []
        layout, first = network.layout, network.layers[0]
        found = (
            Boundary(
                network,
                np.array([layout.row[unit], layout.row[unit] + 1, layout.bias[unit]]),
                net_input_for(network.transfer[0], threshold),
            )
            for unit, threshold in enumerate(classes.thresholds.tolist(), first)
        )
        return [one for one in found if math.isfinite(one.crossing)]

    def line(self, x: Vector) -> tuple[Vector, float]:
        """w and c, where the boundary is wᵀp = c and the high class is on the side wᵀp ≥ c."""
        weights = self.network.all_weights(x)[self.places]
        return weights[:2], self.crossing - float(weights[2])

    @np.errstate(all="ignore")
    def chord(self, x: Vector, view: View) -> Matrix | None:
        """Its two ends in a view, with the high class to the left of the way from first to last."""
        w, c = self.line(x)
        normal, distance = w / np.hypot(*w), c / np.hypot(*w)
        foot, along = distance * normal, np.array([normal[1], -normal[0]])
        reaches = (np.array([view.low, view.high]) - foot) / along
        first, last = reaches.min(axis=0).max(), reaches.max(axis=0).min()
        return foot + np.outer([first, last], along) if -np.inf < first < last < np.inf else None

    @property
    def is_movable(self) -> bool:
        return bool(np.isin(self.places[:2], self.network.places).all())

    def only_turns(self, x: Vector) -> bool:
        """Whether a fixed bias keeps it through the origin."""
        return self.places[2] not in self.network.places and self.line(x)[1] == 0

    def through(self, x: Vector, ends: Matrix) -> Vector:
        """x with the line through two points, ordered as in `chord`. w stays as long as it was,
        unless the bias is fixed, when only its length can shift the line."""
        (w, c), weights = self.line(x), self.network.all_weights(x)
        if not (along := ends[1] - ends[0]).any():
            return x
        normal = np.array([-along[1], along[0]]) / np.hypot(*along)
        length, distance = float(np.hypot(*w)) or 1.0, float(normal @ ends[0])
        if c and distance and self.places[2] not in self.network.places:
            length = c / distance
        # Finer digits than these mean nothing to a hand on a mouse.
        w = np.round(length * normal, 3 - math.floor(math.log10(abs(length)))) + 0.0
        pixel = 1e-3 * abs(length) * np.hypot(*along)
        bias = round(self.crossing - w @ ends.mean(axis=0), -math.floor(math.log10(pixel))) + 0.0
        weights[self.places] = *w, bias
        return weights[self.network.places]
