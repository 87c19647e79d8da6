"""One pattern's way through a network and back, read from the kernel's own scratch rows."""

from dataclasses import dataclass

import numpy as np

from core.compiled import Vector
from core.problems import Problem
from core.problems.loss import Loss
from core.problems.map_view import View
from core.problems.network.network import Network


@dataclass(frozen=True, eq=False)
class LayerValues:
    problem: Problem
    network: Network
    loss: Loss
    view: View
    pattern: int
    # By unit, the inputs first.
    n: Vector
    a: Vector
    s: Vector
    targets: Vector
    # What the whole step did to each free weight, by name.
    changes: dict[str, float]

    def of_layer(self, values: Vector, layer: int) -> Vector:
        first = self.network.layout.first
        return values[first[layer] : first[layer + 1]]

    @property
    def errors(self) -> Vector:
        return self.targets - self.of_layer(self.a, len(self.network.transfer))


def layer_values_of(
    problem: Problem, view: View, x: Vector, change: Vector, pattern: int
) -> LayerValues:
    network, patterns, loss = problem.network, problem.patterns, problem.loss
    assert network and patterns and loss
    net = network.objective(*patterns.training, loss)
    # Sensitivities are wanted for every neuron, not only those that a free weight needs.
    net.live[:] = 1
    net.sample(net, np.array(x), np.array([pattern], np.int64), 1, np.empty(network.size))
    n, a, s = (rows[:-1, 0].copy() for rows in (net.n, net.a, net.s))
    changes = dict(zip(problem.names, change.tolist(), strict=True))
    s, targets = s * loss.pattern_scale, patterns.targets[pattern]
    return LayerValues(problem, network, loss, view, pattern, n, a, s, targets, changes)
