"""F(x1, x2, …), typed by the user."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, ClassVar
from weakref import WeakKeyDictionary

import numpy as np

from core.base.i18n import N_, tr
from core.compiled import Vector
from core.problems.formula import interpreter
from core.problems.formula.differentiation import along, gradient
from core.problems.formula.expression import CONSTANT, Graph
from core.problems.formula.features import Surface
from core.problems.formula.framing import Frame, frame_of, start_in
from core.problems.formula.interpreter import FormulaObjective, Translation
from core.problems.formula.names import MAX_VARIABLES
from core.problems.formula.parser import Parsed, parse
from core.problems.formula.tokens import FormulaError
from core.problems.problem import Problem
from core.settings.parameters import LARGEST, Number
from core.settings.toml_section import Section


@dataclass(frozen=True)
class Preset:
    title: str
    formula: str
    start: tuple[float, float]
    low: tuple[float, float]
    high: tuple[float, float]


PRESETS = {
    "rosenbrock": Preset(
        N_("Rosenbrock"), "100 (x2 - x1^2)^2 + (1 - x1)^2",
        (-1.2, 1.0), (-2.0, -1.0), (2.0, 3.0),
    ),
    "himmelblau": Preset(
        N_("Himmelblau"), "(x1^2 + x2 - 11)^2 + (x1 + x2^2 - 7)^2",
        (0.0, 0.0), (-5.0, -5.0), (5.0, 5.0),
    ),
    "beale": Preset(
        N_("Beale"),
        "(1.5 - x1 + x1 x2)^2 + (2.25 - x1 + x1 x2^2)^2 + (2.625 - x1 + x1 x2^3)^2",
        (1.0, 1.0), (-4.5, -4.5), (4.5, 4.5),
    ),
    "saddle": Preset(N_("Saddle"), "x1^2 - x2^2", (1.5, 0.01), (-2.0, -2.0), (2.0, 2.0)),
    "ravine": Preset(N_("Ravine"), "x1^2 + 25 x2^2", (0.5, 0.5), (-1.0, -1.0), (1.0, 1.0)),
    "quartic": Preset(
        N_("The book's quartic"), "(x2 - x1)^4 + 8 x1 x2 - x1 + x2 + 3",
        (1.5, 0.0), (-2.0, -2.0), (2.0, 2.0),
    ),
}  # fmt: skip


VARIABLES = Number(
    "variables", "", None, low=1, high=MAX_VARIABLES, whole=True, help=""
)  # fmt: skip


def _shape(parsed: Parsed) -> Hashable:
    """The same for one formula, however it is spaced or spelt."""
    return parsed.value, *parsed.graph.nodes


@cache
def _presets_by_shape() -> dict[Hashable, Preset]:
    return {_shape(parse(preset.formula)): preset for preset in PRESETS.values()}


def _program(graph: Graph, inputs: list[int], stages: list[list[int]]) -> dict[str, Any]:
    """A FormulaObjective's fields: only the nodes that are needed, in the order that they are."""
    results = [node for stage in stages for node in stage]
    given = [k for k in graph.needed_by(results) if graph.nodes[k].operation == CONSTANT]
    order = dict.fromkeys([*inputs, *given])
    first, ends = len(order), []
    for stage in stages:
        order |= dict.fromkeys(graph.needed_by(stage))
        ends.append(len(order))
    register = {node: k for k, node in enumerate(order)}
    nodes = [graph.nodes[node] for node in order]
    return {
        "registers": np.array([graph.number(node) or 0 for node in order], float),
        "operations": np.array([node.operation for node in nodes], np.int64),
        "left": np.array([register[node.a] for node in nodes], np.int64),
        "right": np.array([register[node.b] for node in nodes], np.int64),
        "first": first,
        "ends": np.array(ends, np.int64),
        "results": np.array([register[node] for node in results], np.int64),
    }


class Formula:
    """The text, with its derivatives and the region where its features are."""

    def __init__(self, section: Section) -> None:
        text = section.required("formula")
        if not isinstance(text, str):
            section.reject("formula", tr("expected a formula in quotes"))
        self.text = text
        try:
            parsed = parse(text)
        except FormulaError as error:
            if not section.place:
                raise
            message = f"{section.place}: formula: {error}"
            raise FormulaError(message, error.position, error.length) from None
        self.spellings = parsed.spellings
        # Up to the last variable that F reads. One that it skips is there all the same.
        self.least_size = max(self.spellings, default=0) + 1
        size = section.setting(VARIABLES) or parsed.variables or 2
        if size < self.least_size:
            section.reject("variables", tr("the formula has {count}", count=self.least_size))
        self.size: int = size
        self._shape = _shape(parsed) if size == 2 else None
        self._differentiate(parsed.graph, parsed.value)

    @property
    def preset(self) -> Preset | None:
        return None if self._shape is None else _presets_by_shape().get(self._shape)

    def _differentiate(self, graph: Graph, value: int) -> None:
        size = self.size
        inputs = [graph.variable(k) for k in range(2 * size)]
        slopes = gradient(graph, value, inputs[:size])
        bends = along(graph, slopes, dict(zip(inputs[:size], inputs[size:], strict=True)))
        self.surface = Surface(graph, value, slopes, bends)
        self._program = _program(graph, inputs, [[value], slopes, bends])
        self.cost = len(self._program["registers"])
        self.is_quadratic, self._curvature = False, np.zeros((size, size))
        if graph.degrees(value)[value] <= 2:
            lower = np.tril(self.surface.derivatives(np.zeros((1, size)))[1][0])
            self._curvature = lower + np.tril(lower, -1).T
            numbers = np.append(self._program["registers"], self._curvature)
            self.is_quadratic = bool((np.abs(numbers) <= LARGEST).all())

    def objective(self) -> FormulaObjective:
        return FormulaObjective(
            **self._program | {"registers": self._program["registers"].copy()},
            translation=_TRANSLATIONS.setdefault(self, Translation()),
            size=self.size,
            evaluate=interpreter.evaluate,
            hessian=interpreter.hessian,
            is_quadratic=self.is_quadratic,
            curvature=self._curvature,
        )

    @cached_property
    def frame(self) -> Frame:
        if self.preset:
            low, high = np.array([self.preset.low, self.preset.high])
            return Frame(low, high, np.empty((0, 2)))
        return frame_of(self.surface)

    def suitable_start(self) -> Vector:
        """For the window. In a lab file the default is all ones, wherever the features are."""
        return np.array(self.preset.start) if self.preset else start_in(self.surface, self.frame)


# Apart from the formulas, since machine code cannot be sent with them to another process.
_TRANSLATIONS: WeakKeyDictionary[Formula, Translation] = WeakKeyDictionary()


class FormulaProblem(Problem):
    kind = "formula"
    title = N_("Formula")
    keys = ("formula", "variables")
    example: ClassVar = {"formula": PRESETS["quartic"].formula}
    stacks = True

    formula: Formula

    def __init__(self, section: Section) -> None:
        super().__init__(section)
        self.formula = Formula(section)
        self.names = self.all_names = tuple(f"x{k + 1}" for k in range(self.formula.size))
        self.cost, self.is_quadratic = self.formula.cost, self.formula.is_quadratic

    def objective(self, seed: int = 0) -> FormulaObjective:
        return self.formula.objective()

    def speed_up(self) -> None:
        interpreter.translate(self.objective())

    def default_start(self, seed: int) -> Vector:
        return self.formula.suitable_start() if self.formula.preset else np.ones(self.size)

    def anchor(self, start: Vector, seed: int) -> Vector:
        """Through its main feature, unless the default start is in view and no higher."""
        default = super().anchor(start, seed)
        if self.optimum is not None or self.formula.preset:
            return default
        frame = self.formula.frame
        there, here = self.formula.surface.values(np.array([frame.features[0], default]))
        is_in_view = ((frame.low < default) & (default < frame.high)).all()
        return default if is_in_view and here <= there else np.array(frame.features[0])

    def default_range(self, name: str) -> tuple[float, float]:
        frame, axis = self.formula.frame, self.names.index(name)
        return float(frame.low[axis]), float(frame.high[axis])
