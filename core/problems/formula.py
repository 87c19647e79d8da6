"""F(x1, x2), typed by the user."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from core.compiled import Vector
from core.i18n import later, tr
from core.parameters import LARGEST
from core.problems import interpreter
from core.problems.differentiation import derivative
from core.problems.expression import CONSTANT, X1, X2, Graph, Node
from core.problems.formula_parser import FormulaError, parse
from core.problems.interpreter import FormulaObjective
from core.problems.problem import Problem
from core.section import Section


@dataclass(frozen=True)
class Preset:
    title: str
    formula: str
    start: tuple[float, float]
    low: tuple[float, float]
    high: tuple[float, float]


PRESETS = {
    "rosenbrock": Preset(
        later("Rosenbrock"), "100 (x2 - x1^2)^2 + (1 - x1)^2",
        (-1.2, 1.0), (-2.0, -1.0), (2.0, 3.0),
    ),
    "himmelblau": Preset(
        later("Himmelblau"), "(x1^2 + x2 - 11)^2 + (x1 + x2^2 - 7)^2",
        (0.0, 0.0), (-5.0, -5.0), (5.0, 5.0),
    ),
    "beale": Preset(
        later("Beale"),
        "(1.5 - x1 + x1 x2)^2 + (2.25 - x1 + x1 x2^2)^2 + (2.625 - x1 + x1 x2^3)^2",
        (1.0, 1.0), (-4.5, -4.5), (4.5, 4.5),
    ),
    "saddle": Preset(later("Saddle"), "x1^2 - x2^2", (1.5, 0.01), (-2.0, -2.0), (2.0, 2.0)),
    "ravine": Preset(later("Ravine"), "x1^2 + 25 x2^2", (0.5, 0.5), (-1.0, -1.0), (1.0, 1.0)),
    "quartic": Preset(
        later("The book's quartic"), "(x2 - x1)^4 + 8 x1 x2 - x1 + x2 + 3",
        (1.5, 0.0), (-2.0, -2.0), (2.0, 2.0),
    ),
}  # fmt: skip


@cache
def _presets_by_graph() -> dict[tuple[int, tuple[Node, ...]], Preset]:
    graphs = ((parse(preset.formula), preset) for preset in PRESETS.values())
    return {(root, tuple(graph.nodes)): preset for (graph, root), preset in graphs}


def _program(graph: Graph, results: list[int]) -> dict[str, Any]:
    """A FormulaObjective's fields: only the nodes that are needed, in the order that they are."""
    given = [k for k in graph.needed_by(results) if graph.nodes[k].operation == CONSTANT]
    order = dict.fromkeys([X1, X2, *given])
    first, ends = len(order), []
    for count in (1, 3, 6):
        order |= dict.fromkeys(graph.needed_by(results[:count]))
        ends.append(len(order))
    register = {node: k for k, node in enumerate(order)}
    nodes = [graph.nodes[node] for node in order]
    return {
        "registers": np.array([node.number for node in nodes], float),
        "operations": np.array([node.operation for node in nodes], np.int64),
        "left": np.array([register[node.a] for node in nodes], np.int64),
        "right": np.array([register[node.b] for node in nodes], np.int64),
        "first": first,
        "ends": np.array(ends, np.int64),
        "results": np.array([register[node] for node in results], np.int64),
    }


class Formula(Problem):
    kind = "formula"
    title = later("Formula")
    keys = ("formula",)
    is_defined_everywhere = False
    names = all_names = ("x1", "x2")

    def __init__(self, section: Section) -> None:
        super().__init__(section)
        text = section.required("formula")
        if not isinstance(text, str):
            section.reject("formula", tr("expected a formula in quotes"))
        self.text = text
        try:
            graph, value = parse(text)
        except FormulaError as error:
            if not section.place:
                raise
            message = f"{section.place}: formula: {error}"
            raise FormulaError(message, error.position, error.length) from None
        # The same formula, however it is spaced or spelt.
        self.preset = _presets_by_graph().get((value, tuple(graph.nodes)))
        slopes = [derivative(graph, value, x) for x in (X1, X2)]
        bends = [derivative(graph, slopes[i], x) for i, x in ((0, X1), (0, X2), (1, X2))]
        self._program = _program(graph, [value, *slopes, *bends])
        self.cost = len(self._program["registers"])
        # An entry that is not a constant becomes NaN.
        self._curvature = np.array([graph.number(node) for node in bends], float)[[[0, 1], [1, 2]]]
        numbers = np.append(self._program["registers"], self._curvature)
        self.is_quadratic = graph.degree(value) <= 2 and bool((np.abs(numbers) <= LARGEST).all())

    def objective(self, seed: int = 0) -> FormulaObjective:
        return FormulaObjective(
            **self._program | {"registers": self._program["registers"].copy()},
            size=2,
            evaluate=interpreter.evaluate,
            hessian=interpreter.hessian,
            is_quadratic=self.is_quadratic,
            curvature=self._curvature,
        )

    def default_start(self, seed: int) -> Vector:
        return np.array(self.preset.start) if self.preset else np.ones(2)

    def default_range(self, name: str) -> tuple[float, float]:
        axis = self.names.index(name)
        return (self.preset.low[axis], self.preset.high[axis]) if self.preset else (-2.0, 2.0)
