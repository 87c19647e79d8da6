"""A problem is a model, its data and a loss. Callers ask it for what they need, and it gives None
for whatever it does not have."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from core.compiled import Indices, Kernel, Matrix, Vector
from core.datasets.data import Data, Patterns
from core.datasets.dataset import Dataset
from core.datasets.source import read_source, reading_keys
from core.problems.loss import Loss
from core.problems.objective import Objective, differentiate_all, evaluate_all
from core.problems.scales import Scales
from core.settings.parameters import Parameter
from core.settings.toml_section import Section
from core.tables import Table

if TYPE_CHECKING:
    from core.problems.filter.source import SignalSource
    from core.problems.formula.formula import Formula
    from core.problems.network.network import Network


@dataclass(frozen=True)
class Validation:
    # Makes the error on the rows held back, for one thread.
    objective: Callable[[], Objective]
    patience: int


@dataclass(frozen=True)
class Coefficients:
    """The numbers, beyond its `parameters`, that define a problem and are edited one by one."""

    title: str
    values: list[float]
    # The symbol of the one at an index.
    symbol: Callable[[int], str]
    # The problem with these values, of which the one at this index is new.
    rebuild: Callable[[list[float], int], Problem]

    def edited(self, index: int, value: float) -> Problem:
        return self.rebuild([*self.values[:index], value, *self.values[index + 1 :]], index)


def read_free(section: Section, names: tuple[str, ...]) -> Indices:
    """The positions of those that methods may change."""
    if "free" not in section:
        return np.arange(len(names), dtype=np.int64)
    position = {name: index for index, name in enumerate(names)}
    return np.array([position[name] for name in section.words("free", position, True)], np.int64)


class Problem(ABC):
    """A performance surface, built from its section of a lab file and never changed after."""

    kind: ClassVar[str]
    title: str
    parameters: tuple[Parameter, ...] = ()
    # Its lab-file keys that are not among `parameters`.
    keys: tuple[str, ...] = ()
    # The keys that it starts with when it is chosen in the window.
    example: ClassVar[dict[str, Any]] = {}
    # What its plots call, beyond the kernels in its objective.
    drawing_kernels: ClassVar[tuple[Kernel[..., None], ...]] = ()

    # Every parameter of the surface, and those that methods may change.
    all_names: tuple[str, ...]
    names: tuple[str, ...]
    # Whether its Hessian is the same everywhere.
    is_quadratic = False
    # Whether its `evaluate` can take many points side by side: its loops do not depend on x.
    stacks = False
    # False for a staircase, as behind a hard limit. Its derivatives are then NaN.
    has_gradient = True
    # Whether its method adds a penalty to F, so that runs do not end where F is stationary.
    is_penalised = False
    # Roughly the multiplications in one evaluation of F.
    cost = 1
    # The most points at which F is sampled, to learn its scales.
    scale_samples = 128

    # Its model, where that can be drawn or edited.
    network: Network | None = None
    formula: Formula | None = None
    # Its data; and the same again if they are inputs with targets, or a filter's signals.
    data: Data | None = None
    patterns: Patterns | None = None
    signals: SignalSource | None = None
    # The table that its data were read from; and that table's rows as patterns, split three ways.
    table: Table | None = None
    dataset: Dataset | None = None
    # How the errors on its data make up F.
    loss: Loss | None = None

    def __init__(self, section: Section) -> None:
        section.allow(["kind", *self.keys, *(parameter.key for parameter in self.parameters)])
        self.source = dict(section.values)
        self.context = section.context
        self.settings = section.settings(self.parameters)

    def edited(self, **changes: Any) -> Self:
        """A checked copy with some lab-file keys changed; None removes a key. Its table stays."""
        merged = self.source | changes
        return type(self)(
            Section({k: v for k, v in merged.items() if v is not None}, context=self.context)
        )

    def _read_table(self, section: Section) -> Table:
        """It is kept, so that an edit does not read it again."""
        self.table, self.source = read_source(section)
        self.context = replace(section.context, folder=None, table=self.table)
        return self.table

    def _name(self, all_names: tuple[str, ...], free: Indices) -> None:
        self.all_names, self.names = all_names, tuple(all_names[k] for k in free.tolist())

    @property
    def choices(self) -> dict[str, Any]:
        """Lab-file keys for what was decided by looking at its table, which may change."""
        if not (self.table and self.data):
            return {}
        return reading_keys(self.source, self.table) | self.data.choices

    def reseeded(self, seed: int) -> Self:
        """As it would have been read from a lab with this seed."""
        return self

    @property
    def pattern_count(self) -> int:
        """In one pass over its data; 0 if it has none, or they have no end."""
        return self.data.count if self.data else 0

    @property
    def least_squares(self) -> Self | None:
        """Itself, or the same model and data, with F as a sum of squared residuals."""
        return None

    @property
    def unregularized(self) -> Self:
        """With no weight decay or early stopping, for a method that has a penalty of its own."""
        return self

    @property
    def with_prior(self) -> Self:
        """With a weight decay of 1 beside the summed error, and no early stopping."""
        return self

    @property
    def unvalidated(self) -> Self:
        """With any validation rows among the training rows."""
        return self

    def residuals(self, x: Vector) -> tuple[Vector, Matrix] | None:
        """The errors e = t − a and their Jacobian, where they can be listed."""
        return None

    def wrong_patterns(self, x: Vector) -> int | None:
        """How many, where each is simply right or wrong."""
        return None

    def pattern_inputs(self) -> Matrix | None:
        """Where it is a quadratic with patterns: rows z, in order, whose error has Hessian zzᵀ."""
        return None

    @property
    def validation(self) -> Validation | None:
        return None

    @property
    def coefficients(self) -> Coefficients | None:
        return None

    @property
    def size(self) -> int:
        return len(self.names)

    @abstractmethod
    def objective(self, seed: int = 0) -> Objective:
        """A fresh compiled form, for one thread."""

    def speed_up(self) -> None:  # noqa: B027
        """It is about to be evaluated very many times. This may take a moment, and changes no
        digit of any objective's results."""

    @abstractmethod
    def default_start(self, seed: int) -> Vector: ...

    @abstractmethod
    def default_range(self, name: str) -> tuple[float, float]:
        """What a map shows of one parameter."""

    def typical_points(self, count: int) -> Matrix:
        """Spread evenly over the default ranges, the same every time."""
        random = np.random.default_rng(0)
        strata = np.broadcast_to(np.arange(count)[:, None], (count, self.size))
        shares = (random.permuted(strata, axis=0) + random.random(strata.shape)) / count
        low, high = self.ranges.T
        return np.ascontiguousarray(low + shares * (high - low))

    @cached_property
    def ranges(self) -> Matrix:
        """A row for each parameter's `default_range`."""
        return np.array([self.default_range(name) for name in self.names])

    @cached_property
    def scales(self) -> Scales:
        points = self.typical_points(int(np.clip(2e6 / self.cost, 2, self.scale_samples)))
        values, gradients = np.empty(len(points)), np.empty(points.shape)
        differentiate_all(self.objective(), points, len(points), values, gradients)
        return Scales.of(self.ranges, values, gradients)

    @property
    def units(self) -> tuple[float, float]:
        """Of F and of x, for settings that are left unset."""
        return self.scales.units

    @property
    def faintness(self) -> Vector:
        """What the gradient is divided by for its test, when no tolerance is given."""
        return self.scales.faintness

    def anchor(self, start: Vector, seed: int) -> Vector:
        """The point through which a map slices, when more than two parameters are free.

        On a quadratic it is the minimum nearest the start, which is where descent ends.
        """
        if self.optimum is None:
            return self.default_start(seed)
        return np.asarray(
            start + np.linalg.lstsq(self.hessian(start), -self.gradient(start), 1e-13)[0]
        )

    def fingerprint(self, x: Vector) -> Vector:
        """Numbers that are the same for equivalent points, and differ for others."""
        return x

    def values(self, points: Matrix) -> Vector:
        values = np.empty(len(points))
        evaluate_all(self.objective(), np.ascontiguousarray(points, float), len(points), values)
        return values

    def gradient(self, x: Vector) -> Vector:
        objective, gradient = self.objective(), np.empty(self.size)
        objective.evaluate(objective, np.array(x, float), gradient, 1)
        return gradient

    def hessian(self, x: Vector) -> Matrix:
        objective, hessian = self.objective(), np.empty((self.size, self.size))
        objective.hessian(objective, np.array(x, float), hessian)
        return hessian

    @cached_property
    def eigenvalues(self) -> Vector:
        """Of a quadratic's Hessian, ascending."""
        return np.linalg.eigvalsh(self.hessian(np.zeros(self.size))).astype(float)

    @property
    def is_small_quadratic(self) -> bool:
        """Small enough for its optimum to be worked out in passing."""
        return self.is_quadratic and self.size <= 200 and self.size * self.cost < 1e8

    @property
    def flat_directions(self) -> int:
        sizes = np.abs(self.eigenvalues)
        return int(np.count_nonzero(sizes <= 1e-12 * sizes.max()))

    @cached_property
    def optimum(self) -> Vector | None:
        """A small quadratic's minimum (the shortest, where there are many), if it has one."""
        if not self.is_small_quadratic or self.eigenvalues[0] < -1e-12 * abs(self.eigenvalues[-1]):
            return None
        origin = np.zeros(self.size)
        hessian, slope = self.hessian(origin), self.gradient(origin)
        x = np.linalg.lstsq(hessian, -slope, rcond=1e-13)[0].astype(float)
        return x if np.abs(hessian @ x + slope).max() <= 1e-6 * np.abs(slope).max() else None

    @cached_property
    def least_value(self) -> float | None:
        return None if self.optimum is None else float(self.values(self.optimum[None])[0])
