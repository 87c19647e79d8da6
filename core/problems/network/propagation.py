"""A network's forward and backward passes, a block of patterns at a time.

Inputs and neurons are numbered together as units, layer by layer; one more unit is always 1, so
that a bias is a weight like any other. Each unit has a row, with a column per pattern.

A neuron is live if a free parameter can change its output. Only live neurons have sensitivities,
and only they are recomputed while the same block stays loaded.

Whole layers are multiplied in tiles. Plain loops take what those leave: the last few neurons, very
small layers, and layers that are partly fixed.
"""

import math
from collections.abc import Callable
from typing import Any

from core.compiled import Indices, LaneMatrix, Matrix, Struct, Vector, helper, kernel
from core.compiled.lanes import (
    LANES,
    Lanes,
    exp,
    load,
    log,
    maximum,
    multiply_add,
    spread,
    store,
    total,
)
from core.compiled.products import TILE, add_row_products, combine_rows, row_product
from core.problems.network.transfer import SOFTMAX, activate, slope
from core.problems.objective import Objective

BLOCK = 128
NO_BLOCK = NOWHERE = -1


class NetworkObjective(Objective):
    depth: int
    # Per layer, with the inputs as layer 0: its first unit (and one past the last), its transfer.
    first: Indices
    transfer: Indices
    # Per unit: where its row of weights starts, where its bias is, and whether it is live.
    row: Indices
    bias: Indices
    live: Indices
    weights: Vector
    # Per free parameter: its place in `weights`, and the units that it joins.
    place: Indices
    target_unit: Indices
    source_unit: Indices
    # Whether x is `weights` itself, with none fixed, missing or out of order.
    is_whole: int
    # Per layer: whether all of it is live; and where its W starts in x, if that is taken in tiles.
    all_live: Indices
    tiled_from: Indices
    # The free parameters that no tile covers.
    untiled: Indices
    untiled_count: int
    # The kernels below. Compiled into their callers, they would slow the smallest networks.
    forward_tiles: Callable[[Struct, int], int]
    backward_tiles: Callable[[Struct, int], int]
    gradient_tiles: Callable[[Struct, float, Vector, int], None]

    cross_entropy: int
    # F and one pattern's error, as multiples of the summed eᵀe or cross-entropy.
    whole_scale: float
    pattern_scale: float
    decay: float
    # A row per input and per output, a column per pattern.
    inputs: Matrix
    targets: Matrix

    # The blocks that are summed, and the rows of a matrix: all of them, unless threads share them.
    first_block: int
    end_block: int
    first_row: int
    end_row: int
    # A view of `halted`; or, in a helper's copy, of its team's word to give up.
    halt: Indices

    # The loaded block: which one, its groups of lanes, and whether `a` fits the weights.
    block: int
    groups: int
    current: int
    n: LaneMatrix
    a: LaneMatrix
    s: LaneMatrix
    # The targets, then a row that is 1 for a pattern and 0 for padding.
    t: LaneMatrix
    # `a` and `t` again, to be filled number by number.
    a_numbers: Matrix
    t_numbers: Matrix

    # Scratch for second derivatives.
    n_change: LaneMatrix
    a_change: LaneMatrix
    s_change: LaneMatrix
    jacobian: LaneMatrix

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self.halt = values.get("halt", self.slots[self.fields["halted"].slot :])


@helper
def output_units(net: NetworkObjective) -> tuple[int, int]:
    return net.first[net.depth], net.first[net.depth + 1]


@helper
def set_weights(net: NetworkObjective, x: Vector) -> None:
    # With several blocks none stays loaded, so it is not worth finding out whether x is new.
    if net.is_whole and net.patterns > BLOCK:
        net.current = 0
        _copy_run(net.weights, x, 0, net.size)
        return
    for p in range(net.size):
        if net.weights[net.place[p]] != x[p]:
            net.current = 0
            if net.is_whole:
                _copy_run(net.weights, x, 0, net.size)
                return
            net.weights[net.place[p]] = x[p]


@helper
def _start_block(net: NetworkObjective, block: int, count: int) -> None:
    first, end = output_units(net)
    net.block, net.groups = block, (count + LANES - 1) // LANES
    for column in range(net.groups * LANES):
        net.t_numbers[end - first, column] = 1.0 if column < count else 0.0
    # Padding must hold finite numbers that depend on nothing that came before.
    for column in range(count, net.groups * LANES):
        for unit in range(net.first[1]):
            net.a_numbers[unit, column] = 0.0


@helper
def _place_pattern(net: NetworkObjective, column: int, pattern: int) -> None:
    first, end = output_units(net)
    for unit in range(net.first[1]):
        net.a_numbers[unit, column] = net.inputs[unit, pattern]
    for k in range(end - first):
        net.t_numbers[k, column] = net.targets[k, pattern]


@helper
def _copy_run(row: Vector, source: Vector, start: int, count: int) -> None:
    whole = count - count % LANES
    for column in range(0, whole, LANES):
        store(row, column, load(source, start + column))
    for column in range(whole, count):
        row[column] = source[start + column]


@helper
def _log_partition(net: NetworkObjective, v: int) -> Lanes:
    """log Σ exp(n) over the outputs, without overflow."""
    first, end = output_units(net)
    top = net.n[first, v]
    for unit in range(first + 1, end):
        top = maximum(top, net.n[unit, v])
    partition = spread(0.0)
    for unit in range(first, end):
        partition += exp(net.n[unit, v] - top)
    return top + log(partition)


@kernel
def forward_tiles(net: NetworkObjective, layer: int) -> int:
    """n and a of as many neurons as fill tiles. Returns the first that is left."""
    below, first, end = net.first[layer - 1], net.first[layer], net.first[layer + 1]
    kind, groups = net.transfer[layer], net.groups
    layout = net.row[first], first - below, 1, net.bias[first]
    rest = combine_rows(net.n, (first, end), net.a, (below, first), groups, net.weights, layout)
    for unit in range(first, rest):
        for v in range(groups):
            net.a[unit, v] = activate(kind, net.n[unit, v])
    return rest


@helper
def _forward(net: NetworkObjective, every_unit: bool) -> None:
    """a = f(W a_below + b), layer by layer."""
    groups = net.groups
    for layer in range(1, net.depth + 1):
        below, first, kind = net.first[layer - 1], net.first[layer], net.transfer[layer]
        end, rest = net.first[layer + 1], first
        if min(end - first, first - below) >= TILE and (every_unit or net.all_live[layer]):
            rest = net.forward_tiles(net, layer)
        for unit in range(rest, end):
            if every_unit or net.live[unit]:
                row, bias = net.row[unit] - below, net.weights[net.bias[unit]]
                for v in range(groups):
                    n = spread(bias)
                    for source in range(below, first):
                        n = multiply_add(net.weights[row + source], net.a[source, v], n)
                    net.n[unit, v] = n
                    net.a[unit, v] = activate(kind, n)
    if net.transfer[net.depth] == SOFTMAX:
        first, end = output_units(net)
        for v in range(groups):
            log_partition = _log_partition(net, v)
            for unit in range(first, end):
                net.a[unit, v] = exp(net.n[unit, v] - log_partition)
    net.current = 1


@helper
def block_count(net: NetworkObjective) -> int:
    return (net.patterns + BLOCK - 1) // BLOCK


@helper
def block_size(net: NetworkObjective, block: int) -> int:
    return min(BLOCK, net.patterns - block * BLOCK)


@helper
def forward_block(net: NetworkObjective, block: int) -> None:
    is_new = net.block != block
    if is_new:
        (first, end), count = output_units(net), block_size(net, block)
        _start_block(net, block, count)
        for unit in range(net.first[1]):
            _copy_run(net.a_numbers[unit], net.inputs[unit], block * BLOCK, count)
        for k in range(end - first):
            _copy_run(net.t_numbers[k], net.targets[k], block * BLOCK, count)
    if is_new or not net.current:
        _forward(net, is_new)


@helper
def forward_pattern(net: NetworkObjective, x: Vector, pattern: int) -> None:
    """One pattern alone, in the first column."""
    set_weights(net, x)
    _start_block(net, NO_BLOCK, 1)
    _place_pattern(net, 0, pattern)
    _forward(net, True)


@helper
def through_softmax(net: NetworkObjective, rows: LaneMatrix) -> None:
    """Multiply the outputs' rows by softmax's Jacobian, diag(a) − aaᵀ, if the network has one."""
    first, end = output_units(net)
    if net.transfer[net.depth] == SOFTMAX:
        for v in range(net.groups):
            mean = spread(0.0)
            for unit in range(first, end):
                mean = multiply_add(net.a[unit, v], rows[unit, v], mean)
            for unit in range(first, end):
                rows[unit, v] = net.a[unit, v] * (rows[unit, v] - mean)


@helper
def _squared_error(net: NetworkObjective) -> float:
    first, end = output_units(net)
    kind, squares = net.transfer[net.depth], spread(0.0)
    for unit in range(first, end):
        for v in range(net.groups):
            e = (net.t[unit - first, v] - net.a[unit, v]) * net.t[end - first, v]
            squares = multiply_add(e, e, squares)
            net.s[unit, v] = -2.0 * slope(kind, net.a[unit, v]) * e
    through_softmax(net, net.s)
    return total(squares)


@helper
def _cross_entropy(net: NetworkObjective) -> float:
    """Taken from n, not from log a, so that it stays exact when an output saturates."""
    first, end = output_units(net)
    is_softmax, losses = net.transfer[net.depth] == SOFTMAX, spread(0.0)
    for v in range(net.groups):
        present = net.t[end - first, v]
        log_partition = _log_partition(net, v) if is_softmax else spread(0.0)
        for unit in range(first, end):
            n, t = net.n[unit, v], net.t[unit - first, v]
            if is_softmax:
                losses += present * t * (log_partition - n)
            else:
                positive = maximum(n, 0.0)
                losses += present * (positive - t * n + log(1.0 + exp(n - 2.0 * positive)))
            net.s[unit, v] = present * (net.a[unit, v] - t)
    return total(losses)


@helper
def block_error(net: NetworkObjective) -> float:
    """The block's summed error. Leaves the last layer's sensitivities in s."""
    return _cross_entropy(net) if net.cross_entropy else _squared_error(net)


@helper
def pulled_back(net: NetworkObjective, rows: LaneMatrix, layer: int, unit: int, v: int) -> Lanes:
    """(Wᵀ rows) of the layer above, for one unit of `layer`."""
    column, result = unit - net.first[layer], spread(0.0)
    for above in range(net.first[layer + 1], net.first[layer + 2]):
        result = multiply_add(net.weights[net.row[above] + column], rows[above, v], result)
    return result


@kernel
def backward_tiles(net: NetworkObjective, layer: int) -> int:
    """s of as many neurons as fill tiles. Returns the first that is left."""
    first, end, top = net.first[layer], net.first[layer + 1], net.first[layer + 2]
    kind, groups = net.transfer[layer], net.groups
    transposed = net.row[end], 1, end - first, NOWHERE
    rest = combine_rows(net.s, (first, end), net.s, (end, top), groups, net.weights, transposed)
    for unit in range(first, rest):
        for v in range(groups):
            net.s[unit, v] = slope(kind, net.a[unit, v]) * net.s[unit, v]
    return rest


@helper
def backward(net: NetworkObjective) -> None:
    """s = Ḟ(n) Wᵀ s_above, from the last hidden layer down."""
    for layer in range(net.depth - 1, 0, -1):
        first, end, kind = net.first[layer], net.first[layer + 1], net.transfer[layer]
        rest = first
        if end - first >= 2 * TILE and net.all_live[layer]:
            rest = net.backward_tiles(net, layer)
        for unit in range(rest, end):
            if net.live[unit]:
                for v in range(net.groups):
                    above = pulled_back(net, net.s, layer, unit, v)
                    net.s[unit, v] = slope(kind, net.a[unit, v]) * above


@helper
def _in_gradient(layer: tuple[Vector, int, int], target: int, source: int) -> tuple[Vector, int]:
    gradient, origin, width = layer
    return gradient, origin + target * width + source


@kernel
def gradient_tiles(net: NetworkObjective, scale: float, gradient: Vector, is_first: int) -> None:
    for layer in range(1, net.depth + 1):
        below, first, end = net.first[layer - 1], net.first[layer], net.first[layer + 1]
        start, width = net.tiled_from[layer], first - below
        if start != NOWHERE:
            if is_first:
                for p in range(start, start + (end - first) * width):
                    gradient[p] = 0.0
            result = gradient, start - first * width - below, width
            add_row_products(
                result, _in_gradient, scale, net.s, (first, end), net.a, (below, first), net.groups
            )


@helper
def _add_gradient(net: NetworkObjective, scale: float, gradient: Vector, is_first: bool) -> None:
    """∂F/∂W = s a_belowᵀ, summed over the block's patterns."""
    backward(net)
    for k in range(net.untiled_count):
        p = net.untiled[k]
        part = scale * row_product(net.s, net.target_unit[p], net.a, net.source_unit[p], net.groups)
        gradient[p] = part if is_first else gradient[p] + part
    if net.untiled_count < net.size:
        net.gradient_tiles(net, scale, gradient, int(is_first))


@helper
def decay_of(net: NetworkObjective, p: int) -> float:
    """A free parameter's weight decay; a bias has none."""
    return net.decay if net.source_unit[p] < net.first[net.depth + 1] else 0.0


@helper
def _penalty(net: NetworkObjective, x: Vector, gradient: Vector, share: float) -> float:
    """The weight decay's part of F. Adds `share` of its gradient."""
    penalty = 0.0
    for p in range(net.size if net.decay else 0):
        penalty += decay_of(net, p) * x[p] * x[p]
        if share:
            gradient[p] += 2 * share * decay_of(net, p) * x[p]
    return penalty


@kernel
def evaluate(net: NetworkObjective, x: Vector, gradient: Vector, wanted: int) -> float:
    set_weights(net, x)
    error = 0.0
    for block in range(net.first_block, net.end_block):
        if net.halted:
            break
        forward_block(net, block)
        error += block_error(net)
        if wanted:
            _add_gradient(net, net.whole_scale, gradient, block == net.first_block)
    penalty = 0.0 if net.first_block else _penalty(net, x, gradient, float(wanted))
    return net.whole_scale * error + penalty


@kernel
def sample(
    net: NetworkObjective, x: Vector, patterns: Indices, count: int, gradient: Vector
) -> float:
    set_weights(net, x)
    error, scale = 0.0, net.pattern_scale / count
    for start in range(0, count, BLOCK):
        size = min(BLOCK, count - start)
        _start_block(net, NO_BLOCK, size)
        for column in range(size):
            _place_pattern(net, column, patterns[start + column])
        _forward(net, True)
        error += block_error(net)
        _add_gradient(net, scale, gradient, start == 0)
    _penalty(net, x, gradient, net.pattern_scale / (net.whole_scale * net.patterns))
    return error / count if net.cross_entropy else math.sqrt(error / count)


@kernel
def respond(net: NetworkObjective, x: Vector, outputs: Matrix) -> None:
    set_weights(net, x)
    first, end = output_units(net)
    for block in range(block_count(net)):
        if net.halted:
            break
        forward_block(net, block)
        for column in range(block_size(net, block)):
            for unit in range(first, end):
                outputs[block * BLOCK + column, unit - first] = net.a_numbers[unit, column]


@kernel
def read_units(
    net: NetworkObjective, x: Vector, units: Indices, count: int, n: Matrix, a: Matrix
) -> None:
    """The net input and the output of some neurons: a row for each, a column for each pattern."""
    set_weights(net, x)
    for block in range(block_count(net)):
        forward_block(net, block)
        for k in range(count):
            for column in range(block_size(net, block)):
                n[k, block * BLOCK + column] = net.n[units[k]][column]
                a[k, block * BLOCK + column] = net.a_numbers[units[k], column]
