"""A network, its patterns and a loss, as a surface over the free weights."""

from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from core.base.i18n import N_
from core.compiled import Matrix, Vector
from core.compiled.backend import store
from core.compiled.lanes import LANES
from core.compiled.linalg import MAX_MATRIX_SIZE
from core.datasets.data import Patterns
from core.datasets.merging import merged
from core.datasets.source import has_source
from core.datasets.split import VALIDATION
from core.problems.loss import Loss
from core.problems.network import curvature, on_table, propagation, typed
from core.problems.network.network import Network
from core.problems.network.propagation import NetworkObjective
from core.problems.network.transfer import HARD_LIMITS
from core.problems.problem import Problem, Validation
from core.settings.toml_section import Section


class NetworkProblem(Problem):
    kind = "network"
    title = N_("Network")
    keys, parameters = typed.KEYS, typed.PARAMETERS
    example: ClassVar = {
        "layers": [2, 1], "bias": False, "weights": [1.5, -1],
        "inputs": [[1, 1], [1, -1], [-1, -0.5]], "targets": [1, -1, -1],
    }  # fmt: skip
    drawing_kernels = (propagation.respond, propagation.read_units)

    network: Network
    patterns: Patterns
    loss: Loss

    def __init__(self, section: Section) -> None:
        if has_source(section):
            section = on_table.with_example_defaults(section)
            self.title, self.keys = on_table.TITLE, on_table.KEYS
            self.parameters = on_table.PARAMETERS
            super().__init__(section)
            table = self._read_table(section)
            self.network, self.dataset, self.loss = on_table.read_parts(
                section, self.settings, table
            )
            self.patterns = self.dataset
        else:
            super().__init__(section)
            self.network, self.patterns, self.loss = typed.read_parts(section, self.settings)
            # Not for a table, whose Hessian would take a pass over the rows before anything showed.
            self.is_quadratic = self.network.is_linear and self.network.size <= MAX_MATRIX_SIZE
        self.data, layout = self.patterns, self.network.layout
        self._name(layout.present_names, np.searchsorted(layout.present, self.network.places))
        lowest = layout.layer_of(layout.target_unit[self.network.places].min())
        self.has_gradient = set(HARD_LIMITS).isdisjoint(self.network.transfer[lowest - 1 :])
        self.cost = self.patterns.count * self.network.pattern_cost

    @cached_property
    def stacks(self) -> bool:  # type: ignore[override]
        """One run on a few dozen patterns already keeps all but the widest processors busy."""
        is_idle = self.patterns.count <= 2 * LANES or store.processor_level() == "x86-64-v4"
        # A larger one gains too little to be worth compiling.
        return is_idle and self.size <= 32 and self.cost <= 3000

    def objective(self, seed: int = 0) -> NetworkObjective:
        objective = self.network.shared_objective(*self.patterns.training, self.loss)
        if self.is_quadratic:
            objective.is_quadratic, objective.curvature = 1, self._constant_hessian
        return objective

    @cached_property
    def _constant_hessian(self) -> Matrix:
        objective = self.network.shared_objective(*self.patterns.training, self.loss)
        hessian = np.empty((self.size, self.size))
        objective.hessian(objective, np.zeros(self.size), hessian)
        return hessian

    @property
    def validation(self) -> Validation | None:
        if not ((dataset := self.dataset) and dataset.part_sizes[VALIDATION]):
            return None
        loss = replace(self.loss, decay=0.0)
        return Validation(
            lambda: self.network.shared_objective(*dataset.validation, loss),
            self.settings["patience"],
        )

    @property
    def least_squares(self) -> Self | None:
        if self.loss.is_squared:
            return self
        # A cross-entropy that nobody asked for gives way.
        return None if self.settings["error"] else self._with_squared_errors

    @cached_property
    def _with_squared_errors(self) -> Self:
        return self._twin(replace(self.loss, name="mean"), error="mean")

    @cached_property
    def unregularized(self) -> Self:
        if self.is_penalised:
            return self
        keys = {"weight_decay": 0.0, "patience": 0} if self.dataset else {}
        twin = self._twin(replace(self.loss, decay=0.0), **keys)
        twin.is_penalised = True
        return twin

    @cached_property
    def with_prior(self) -> Self:
        decay = self.loss.whole_scale(self.pattern_count)
        if not self.dataset or (self.loss.decay, self.settings["patience"]) == (decay, 0):
            return self
        return self._twin(replace(self.loss, decay=decay), weight_decay=decay, patience=0)

    @cached_property
    def unvalidated(self) -> Self:
        if not (self.dataset and self.validation):
            return self
        twin = self._twin(self.loss)
        twin.data = twin.patterns = twin.dataset = merged(self.dataset)
        twin.cost = self.cost * twin.dataset.count // self.dataset.count
        return twin

    def _twin(self, loss: Loss, **keys: Any) -> Self:
        twin = copy(self)
        twin.loss, twin.source, twin.settings = loss, self.source | keys, {**self.settings, **keys}
        # What was worked out for one loss does not hold for another.
        for name in vars(self):
            if isinstance(getattr(type(self), name, None), cached_property):
                del vars(twin)[name]
        return twin

    def residuals(self, x: Vector) -> tuple[Vector, Matrix] | None:
        if self.size > MAX_MATRIX_SIZE:
            return None
        errors = self.patterns.targets - self.network.response(x, self.patterns.inputs)
        jacobian = np.empty((errors.size, self.size))
        curvature.jacobian(self.objective(), np.array(x, float), jacobian)
        return errors.ravel(), jacobian

    def wrong_patterns(self, x: Vector) -> int | None:
        if self.network.transfer[-1] not in HARD_LIMITS:
            return None
        outputs = self.network.response(x, self.patterns.inputs)
        return int((outputs != self.patterns.targets).any(axis=1).sum())

    def pattern_inputs(self) -> Matrix | None:
        if self.network.layers[-1] > 1 or not (residuals := self.residuals(np.zeros(self.size))):
            return None
        return np.asarray(np.sqrt(2 * self.loss.pattern_scale) * residuals[1])

    @property
    def choices(self) -> dict[str, Any]:
        if not self.table:
            return self.patterns.choices
        if "layers" in self.source:
            return super().choices
        return super().choices | {"hidden": list(self.network.layers[1:-1])}

    def reseeded(self, seed: int) -> Self:
        if not (self.dataset or self.patterns.is_noisy) or seed == self.context.seed:
            return self
        return type(self)(Section(self.source, context=replace(self.context, seed=seed)))

    def default_start(self, seed: int) -> Vector:
        return self.network.start(seed)

    def typical_points(self, count: int) -> Matrix:
        if self.size <= 2 or self.is_quadratic:
            return super().typical_points(count)
        return np.array([self.network.fresh_start([0, k]) for k in range(min(count, 8))])

    @property
    def units(self) -> tuple[float, float]:
        """Transfer functions fix the size of the weights, so only small targets make it faint."""
        if self.is_quadratic:
            return super().units
        power = float(np.mean(self.patterns.targets[:1000] ** 2))
        return (10.0 ** round(np.log10(power)) if 1e-60 < power < 1e-3 else 1.0), 1.0

    @property
    def faintness(self) -> Vector:
        return super().faintness if self.is_quadratic else np.full(self.size, self.units[0])

    def fingerprint(self, x: Vector) -> Vector:
        """Its response between the patterns, which no swap of neurons or flip of signs changes.

        With two free weights, such twins are separate places on the map, and stay apart.
        """
        return x if self.size <= 2 else self._probe(x).ravel()

    def _probe(self, x: Vector) -> Matrix:
        random, inputs = np.random.default_rng(0), self.patterns.inputs
        first, second = inputs[random.integers(len(inputs), size=(2, 16))]
        return self.network.response(x, first + random.random((16, 1)) * (second - first))

    def default_range(self, name: str) -> tuple[float, float]:
        reach = 2.0 if self.is_quadratic else 15.0 if self.has_gradient else 4.0
        return -reach, reach
