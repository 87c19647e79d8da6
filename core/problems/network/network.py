"""A fully connected network of any layers, with any of its weights free."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from core.base import notation
from core.base.i18n import N_, tr
from core.compiled import Matrix, Vector
from core.compiled.lanes import lane_matrix
from core.compiled.linalg import MAX_MATRIX_SIZE
from core.problems.network import curvature, propagation
from core.problems.network.propagation import BLOCK, NO_BLOCK, NetworkObjective
from core.problems.network.transfer import TRANSFERS
from core.problems.network.weight_layout import Layout, weight_count
from core.problems.problem import Problem
from core.settings.parameters import Choice, Parameter
from core.settings.toml_section import Section, quoted

MAX_WEIGHTS = 100_000
MAX_UNITS = 5000
MAX_LAYERS = 20
ERROR = Choice(
    "error", N_("Performance index"), "mean",
    options={
        "mean": N_("Mean of eᵀe"),
        "sum": N_("Sum of eᵀe"),
        "half-mean": N_("Mean of ½eᵀe"),
        "cross-entropy": N_("Cross-entropy"),
    },
    help=N_("How the errors e = t − a of all the patterns make up F."),
)  # fmt: skip


class Network(Problem):
    kind = "network"
    title = N_("Network")
    keys: ClassVar[tuple[str, ...]] = ("layers", "transfer", "weights", "free", "inputs", "targets")
    parameters: ClassVar[tuple[Parameter, ...]] = (ERROR,)
    drawing_kernels = (propagation.respond,)
    coefficient_title = N_("Nominal weights, where the fixed ones stay")
    has_patterns = True
    # Times the sum of the squared weights, biases apart, is added to F.
    decay = 0.0

    def __init__(self, section: Section) -> None:
        super().__init__(section)
        self.layers, self.transfer = self._read_shape(section)
        self.layout = Layout(self.layers)
        self.all_names = self.layout.names
        self.places = self._read_free(section)
        self.has_residuals = self.error != "cross-entropy"
        self.pattern_count = self._read_patterns(section)
        self.cost = self.pattern_count * (len(self.all_names) + 10 * self.layout.units)
        self.is_quadratic = self._is_linear() and self.size <= MAX_MATRIX_SIZE

    def _read_shape(self, section: Section) -> tuple[tuple[int, ...], tuple[str, ...]]:
        self.error: str = self.settings["error"]
        layers = read_layers(section)
        return layers, read_transfer(section, len(layers) - 1)

    def _read_patterns(self, section: Section) -> int:
        """Returns how many there are."""
        self.inputs = section.matrix("inputs", self.layers[0])
        self._check_weights(section, "targets" not in section or self.size < len(self.all_names))
        self._given_targets = None
        if "targets" in section:
            self._given_targets = section.matrix("targets", self.layers[-1], len(self.inputs))
        if not self.has_residuals:
            self._check_cross_entropy(section)
        return len(self.inputs)

    def _check_weights(self, section: Section, needed: bool) -> None:
        if needed and "weights" not in section:
            section.fail(tr('"weights" is needed when "free" is given or "targets" is not'))
        self.weights = (
            section.vector("weights", len(self.all_names)) if "weights" in section else None
        )

    def _check_cross_entropy(self, section: Section) -> None:
        if self.transfer[-1] not in ("softmax", "logsig"):
            section.reject("error", tr("it needs softmax or logsig in the last layer"))
        targets = self._given_targets
        if targets is not None:
            sums_fit = self.transfer[-1] == "logsig" or np.allclose(targets.sum(1), 1, 0, 1e-9)
            if not (sums_fit and targets.min() >= 0 and targets.max() <= 1):
                section.reject("targets", tr("cross-entropy needs probabilities as targets"))

    @cached_property
    def _free_layers(self) -> tuple[int, int]:
        units = self.layout.target_unit[self.places]
        return self.layout.layer_of(units.min()), self.layout.layer_of(units.max())

    def _is_linear(self) -> bool:
        lowest, highest = self._free_layers
        return lowest == highest and set(self.transfer[lowest - 1 :]) == {"purelin"}

    @cached_property
    def targets(self) -> Matrix:
        if self._given_targets is not None:
            return self._given_targets
        return self.response(self.default_start(0), self.inputs)

    @cached_property
    def _columns(self) -> tuple[Matrix, Matrix]:
        return np.ascontiguousarray(self.inputs.T), np.ascontiguousarray(self.targets.T)

    @cached_property
    def _constant_hessian(self) -> Matrix:
        hessian = np.empty((self.size, self.size))
        curvature.hessian(self._objective(*self._columns), np.zeros(self.size), hessian)
        return hessian

    def objective(self, seed: int = 0) -> NetworkObjective:
        objective = self._objective(*self._columns)
        if self.is_quadratic:
            objective.is_quadratic, objective.curvature = 1, self._constant_hessian
        return objective

    def _objective(self, inputs: Matrix, targets: Matrix) -> NetworkObjective:
        layout, patterns, error = self.layout, inputs.shape[1], self.error
        live = np.zeros(layout.units, np.int64)
        live[layout.target_unit[self.places]] = 1
        live[layout.first[self._free_layers[0] + 1] :] = 1
        rows = {
            name: lane_matrix(layout.units + 1, BLOCK)
            for name in ("n", "a", "s", "n_change", "a_change", "s_change")
        }
        rows["a"][layout.units] = 1
        t = lane_matrix(self.layers[-1] + 1, BLOCK)
        pattern_scale = 0.5 if error == "half-mean" else 1.0
        whole_scale = 1.0 if error == "sum" else pattern_scale / patterns
        return NetworkObjective(
            size=self.size,
            evaluate=propagation.evaluate,
            hessian=curvature.hessian,
            sample=propagation.sample,
            patterns=patterns,
            cost_in_patterns=patterns,
            gauss_newton=curvature.gauss_newton,
            residual_scale=whole_scale * self.has_residuals,
            depth=len(self.transfer),
            first=layout.first,
            transfer=np.array([0, *map(TRANSFERS.index, self.transfer)], np.int64),
            row=layout.row,
            bias=layout.bias,
            live=live,
            weights=np.zeros(self.size) if self.weights is None else self.weights.copy(),
            place=self.places,
            target_unit=layout.target_unit[self.places],
            source_unit=layout.source_unit[self.places],
            cross_entropy=not self.has_residuals,
            whole_scale=whole_scale,
            decay=self.decay,
            pattern_scale=pattern_scale,
            inputs=inputs,
            targets=targets,
            block=NO_BLOCK,
            t=t,
            a_numbers=rows["a"],
            t_numbers=t,
            jacobian=lane_matrix(min(self.size, MAX_MATRIX_SIZE), BLOCK),
            **rows,
        )

    def coefficient_symbols(self) -> list[str]:
        return [] if self.weights is None else list(map(notation.symbol, self.all_names[:100]))

    def coefficients(self) -> list[float]:
        return [] if self.weights is None else list(self.weights.tolist())

    def with_coefficient(self, index: int, value: float) -> Self:
        weights = self.coefficients()
        weights[index] = value
        return self.edited(weights=weights)

    def default_start(self, seed: int) -> Vector:
        return self.fresh_start([seed]) if self.weights is None else self.weights[self.places]

    def fresh_start(self, seeds: Sequence[int]) -> Vector:
        return self.layout.nguyen_widrow(seeds)[self.places]

    def typical_points(self, count: int) -> Matrix:
        if self.size <= 2 or self.is_quadratic:
            return super().typical_points(count)
        return np.array([self.fresh_start([0, k]) for k in range(min(count, 8))])

    @property
    def units(self) -> tuple[float, float]:
        """Transfer functions fix the size of the weights, so only small targets make it faint."""
        if self.is_quadratic:
            return super().units
        power = float(np.mean(self.targets[:1000] ** 2))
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
        random = np.random.default_rng(0)
        first, second = self.inputs[random.integers(len(self.inputs), size=(2, 16))]
        return self.response(x, first + random.random((16, 1)) * (second - first))

    def default_range(self, name: str) -> tuple[float, float]:
        return (-2.0, 2.0) if self.is_quadratic else (-15.0, 15.0)

    def response(self, x: Vector, inputs: Matrix) -> Matrix:
        """The outputs at x, a row for each row of `inputs`."""
        return self.responder(inputs)(x)

    def responder(self, inputs: Matrix) -> Callable[[Vector], Matrix]:
        """`response` for fixed inputs, to be called many times."""
        shape = len(inputs), self.layers[-1]
        objective = self._objective(np.ascontiguousarray(inputs.T), np.zeros(shape[::-1]))

        def respond(x: Vector) -> Matrix:
            outputs = np.empty(shape)
            propagation.respond(objective, np.array(x, float), outputs)
            return outputs

        return respond

    def jacobian(self, x: Vector) -> Matrix:
        """Of the errors e = t − a. For up to MAX_MATRIX_SIZE free parameters."""
        if self.size > MAX_MATRIX_SIZE:
            raise ValueError("too many free parameters for a Jacobian")
        result = np.empty((self.targets.size, self.size))
        curvature.jacobian(self.objective(), np.array(x, float), result)
        return result

    def pattern_inputs(self) -> Matrix:
        if self.layers[-1] > 1:
            raise NotImplementedError
        scale = 2 * self.objective().pattern_scale
        return np.asarray(np.sqrt(scale) * self.jacobian(np.zeros(self.size)))


def read_layers(section: Section) -> tuple[int, ...]:
    sizes = section.required("layers")
    if (
        not isinstance(sizes, list)
        or not 2 <= len(sizes) <= MAX_LAYERS
        or not all(type(size) is int and size > 0 for size in sizes)
    ):
        section.reject(
            "layers",
            tr("expected 2 to {most} sizes, inputs first, such as [1, 2, 1]", most=MAX_LAYERS),
        )
    return check_size(section, tuple(sizes))


def check_size(section: Section, layers: tuple[int, ...]) -> tuple[int, ...]:
    if weight_count(layers) > MAX_WEIGHTS or sum(layers) > MAX_UNITS:
        limit = tr(
            "the limit is {weights} weights and {units} inputs and neurons",
            weights=notation.count(MAX_WEIGHTS),
            units=notation.count(MAX_UNITS),
        )
        section.fail(f"layers = {quoted(layers)}: {limit}")
    return layers


def read_transfer(section: Section, depth: int) -> tuple[str, ...]:
    if "transfer" not in section:
        return ("tansig",) * (depth - 1) + ("purelin",)
    transfer = section.words("transfer", TRANSFERS)
    if len(transfer) != depth:
        section.reject("transfer", tr("expected {depth}: one per layer of neurons", depth=depth))
    if "softmax" in transfer[:-1]:
        section.reject("transfer", tr("softmax can only be last"))
    return transfer
