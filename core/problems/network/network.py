"""A fully connected network of any layers, with any of its weights free."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from core.base import notation
from core.base.i18n import tr
from core.compiled import Indices, Matrix, Vector
from core.compiled.lanes import lane_matrix
from core.compiled.linalg import MAX_MATRIX_SIZE
from core.compiled.products import TILE
from core.problems.loss import Loss
from core.problems.network import curvature, propagation
from core.problems.network.propagation import BLOCK, NO_BLOCK, NOWHERE, NetworkObjective
from core.problems.network.sharing import on_every_core
from core.problems.network.transfer import TRANSFERS
from core.problems.network.weight_layout import Layout, weight_count
from core.problems.problem import read_free
from core.settings.toml_section import Section, quoted

MAX_WEIGHTS = 100_000
MAX_UNITS = 5000
MAX_LAYERS = 20


@dataclass(frozen=True, eq=False)
class Network:
    """The model alone. Wherever it takes an x, that holds the free weights."""

    layout: Layout
    transfer: tuple[str, ...]
    # The positions of the free weights among all of them.
    places: Indices
    # Nominal values for all of them, if any were given.
    weights: Vector | None

    @property
    def layers(self) -> tuple[int, ...]:
        return self.layout.layers

    @property
    def size(self) -> int:
        return len(self.places)

    @property
    def biased(self) -> tuple[bool, ...]:
        return self.layout.biased

    @property
    def pattern_cost(self) -> int:
        """Roughly, the multiply-adds of one pattern's forward pass."""
        return self.layout.count + 10 * self.layout.units

    def _nominal(self) -> Vector:
        return np.zeros(self.layout.count) if self.weights is None else self.weights.copy()

    @cached_property
    def _free_layers(self) -> tuple[int, int]:
        units = self.layout.target_unit[self.places]
        return self.layout.layer_of(units.min()), self.layout.layer_of(units.max())

    @property
    def is_linear(self) -> bool:
        lowest, highest = self._free_layers
        return lowest == highest and set(self.transfer[lowest - 1 :]) == {"purelin"}

    @cached_property
    def _plan(self) -> dict[str, Any]:
        """The fields of its objective that say what must be computed, and what in tiles."""
        layout = self.layout
        live = np.zeros(layout.units, np.int64)
        live[layout.target_unit[self.places]] = 1
        live[layout.first[self._free_layers[0] + 1] :] = 1
        in_x = np.full(layout.count, NOWHERE)
        in_x[self.places] = np.arange(self.size)
        tiled_from, is_untiled = np.full(len(self.layers), NOWHERE), np.ones(self.size, bool)
        for layer, (w, _) in enumerate(layout.matrices(in_x), 1):
            is_in_order = w[0, 0] != NOWHERE and (np.diff(w.ravel()) == 1).all()
            if is_in_order and w.shape[1] >= TILE and w.size >= TILE * TILE:
                tiled_from[layer], is_untiled[w] = w[0, 0], False
        return {
            "live": live,
            "all_live": np.minimum.reduceat(live, layout.first[:-1]),
            "is_whole": np.array_equal(in_x, np.arange(layout.count)),
            "tiled_from": tiled_from,
            "untiled": np.flatnonzero(is_untiled),
            "untiled_count": np.count_nonzero(is_untiled),
        }

    def objective(self, inputs: Matrix, targets: Matrix, loss: Loss) -> NetworkObjective:
        """Its compiled form, on patterns given as columns."""
        return NetworkObjective(**self._fields(inputs, targets, loss))

    def shared_objective(self, inputs: Matrix, targets: Matrix, loss: Loss) -> NetworkObjective:
        """The same, on every core if it is large."""
        new_fields = partial(self._fields, inputs, targets, loss)
        return on_every_core(new_fields, self.pattern_cost, (self, id(inputs), id(targets), loss))

    def _fields(self, inputs: Matrix, targets: Matrix, loss: Loss) -> dict[str, Any]:
        layout, patterns = self.layout, inputs.shape[1]
        rows = {
            name: lane_matrix(layout.units + 1, BLOCK)
            for name in ("n", "a", "s", "n_change", "a_change", "s_change")
        }
        rows["a"][layout.units] = 1
        t = lane_matrix(self.layers[-1] + 1, BLOCK)
        whole_scale = loss.whole_scale(patterns)
        return dict(
            size=self.size,
            evaluate=propagation.evaluate,
            hessian=curvature.hessian,
            sample=propagation.sample,
            patterns=patterns,
            cost_in_patterns=patterns,
            gauss_newton=curvature.gauss_newton,
            residual_scale=whole_scale * loss.is_squared,
            depth=len(self.transfer),
            first=layout.first,
            transfer=np.array([0, *map(TRANSFERS.index, self.transfer)], np.int64),
            row=layout.row,
            bias=layout.bias,
            weights=self._nominal(),
            place=self.places,
            target_unit=layout.target_unit[self.places],
            source_unit=layout.source_unit[self.places],
            forward_tiles=propagation.forward_tiles,
            backward_tiles=propagation.backward_tiles,
            gradient_tiles=propagation.gradient_tiles,
            cross_entropy=not loss.is_squared,
            whole_scale=whole_scale,
            decay=loss.decay,
            pattern_scale=loss.pattern_scale,
            inputs=inputs,
            targets=targets,
            end_block=-(-patterns // BLOCK),
            end_row=self.size,
            block=NO_BLOCK,
            t=t,
            a_numbers=rows["a"],
            t_numbers=t,
            jacobian=lane_matrix(min(self.size, MAX_MATRIX_SIZE), BLOCK),
            **rows,
            **self._plan,
        )

    def all_weights(self, x: Vector) -> Vector:
        weights = self._nominal()
        weights[self.places] = x
        return weights

    def matrices(self, x: Vector) -> list[tuple[Matrix, Vector]]:
        """Each layer's W and b. A layer without bias has zeros."""
        return self.layout.matrices(self.all_weights(x))

    def start(self, seed: int) -> Vector:
        return self.fresh_start([seed]) if self.weights is None else self.weights[self.places]

    def fresh_start(self, seeds: Sequence[int]) -> Vector:
        return self.layout.nguyen_widrow(seeds)[self.places]

    def response(self, x: Vector, inputs: Matrix) -> Matrix:
        """The outputs at x, a row for each row of `inputs`."""
        return self.responder(inputs)(x)

    def responder(self, inputs: Matrix) -> Callable[[Vector], Matrix]:
        """`response` for fixed inputs, to be called many times."""
        shape = len(inputs), self.layers[-1]
        objective = self.objective(np.ascontiguousarray(inputs.T), np.zeros(shape[::-1]), Loss())

        def respond(x: Vector) -> Matrix:
            outputs = np.empty(shape)
            propagation.respond(objective, np.array(x, float), outputs)
            return outputs

        return respond


def read_network(
    section: Section,
    layers: tuple[int, ...],
    transfer: tuple[str, ...],
    needs_weights: bool = False,
) -> Network:
    """With the section's `bias`, `free` and `weights`."""
    layout = Layout(layers, _read_bias(section, len(transfer)))
    places, count = layout.present[read_free(section, layout.present_names)], len(layout.present)
    if "weights" in section:
        weights = np.zeros(layout.count)
        weights[layout.present] = section.vector("weights", count)
        return Network(layout, transfer, places, weights)
    if needs_weights or len(places) < count:
        section.fail(tr('"weights" is needed when "free" is given or "targets" is not'))
    return Network(layout, transfer, places, None)


def _read_bias(section: Section, depth: int) -> tuple[bool, ...]:
    given = section.values.get("bias", True)
    flags = given if isinstance(given, list) else [given] * depth
    if len(flags) != depth or not all(isinstance(flag, bool) for flag in flags):
        section.reject("bias", tr("expected true or false, or a list with one for each layer"))
    return tuple(flags)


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
