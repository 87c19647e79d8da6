"""What every kind of problem offers."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from core.compiled import Indices, Kernel, Matrix, Vector
from core.problems.objective import Objective, differentiate_all, evaluate_all
from core.problems.scales import Scales
from core.settings.parameters import Parameter
from core.settings.toml_section import Section


class Problem(ABC):
    """A performance surface, built from its section of a lab file and never changed after."""

    kind: ClassVar[str]
    title: ClassVar[str]
    parameters: ClassVar[tuple[Parameter, ...]] = ()
    # Its lab-file keys that are not among `parameters`.
    keys: ClassVar[tuple[str, ...]] = ()

    # What its plots call, beyond the kernels in its objective.
    drawing_kernels: ClassVar[tuple[Kernel[..., None], ...]] = ()

    coefficient_title: ClassVar[str] = ""

    # Every parameter of the surface, and those that methods may change.
    all_names: tuple[str, ...]
    names: tuple[str, ...]

    is_from_table = False
    # How the patterns' errors make up F, where there is a choice.
    error = ""
    has_patterns = False
    # In one pass over them; 0 for a stream with no end.
    pattern_count = 0
    has_residuals = False
    is_quadratic = False
    is_defined_everywhere = True
    # Roughly the multiplications in one evaluation of F.
    cost = 1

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

    @property
    def choices(self) -> dict[str, Any]:
        """Lab-file keys for what was decided by looking at its table, which may change."""
        return {}

    def reseeded(self, seed: int) -> Self:
        """As it would have been read from a lab with this seed."""
        return self

    @property
    def offers_residuals(self) -> bool:
        """Whether it, or `least_squares`, has them."""
        return self.has_residuals

    @cached_property
    def least_squares(self) -> Self:
        """What a method that needs residuals works on."""
        return self

    @property
    def validates(self) -> bool:
        return False

    def validation(self) -> tuple[Objective, int]:
        """Where it validates: the error on the rows held back, and the patience with it."""
        raise NotImplementedError

    def _read_free(self, section: Section) -> Indices:
        """Set `names`, and return their positions among `all_names`."""
        position = {name: index for index, name in enumerate(self.all_names)}
        self.names = section.words("free", position, True) if "free" in section else self.all_names
        return np.array([position[name] for name in self.names], np.int64)

    @property
    def size(self) -> int:
        return len(self.names)

    @abstractmethod
    def objective(self, seed: int = 0) -> Objective:
        """A fresh compiled form, for one thread."""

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
        low, high = self._ranges.T
        return np.ascontiguousarray(low + shares * (high - low))

    @cached_property
    def _ranges(self) -> Matrix:
        return np.array([self.default_range(name) for name in self.names])

    @cached_property
    def scales(self) -> Scales:
        points = self.typical_points(int(np.clip(2e6 / self.cost, 2, 128)))
        values, gradients = np.empty(len(points)), np.empty(points.shape)
        differentiate_all(self.objective(), points, len(points), values, gradients)
        return Scales.of(self._ranges, values, gradients)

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

    def coefficient_symbols(self) -> list[str]:
        """The numbers, beyond `parameters`, that define it and can be edited one by one."""
        return []

    def coefficients(self) -> list[float]:
        return []

    def with_coefficient(self, index: int, value: float) -> Self:
        raise NotImplementedError

    def fingerprint(self, x: Vector) -> Vector:
        """Numbers that are the same for equivalent points, and differ for others."""
        return x

    def pattern_inputs(self) -> Matrix:
        """Where it is a quadratic with patterns: rows z, in order, whose error has Hessian zzᵀ."""
        raise NotImplementedError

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
