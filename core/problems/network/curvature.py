"""A network's Jacobian, JᵀJ and exact Hessian, accumulated a block of patterns at a time."""

from core.compiled import Matrix, Vector, helper, kernel
from core.compiled.lanes import exp, log, multiply_add, spread
from core.compiled.linalg import fill
from core.compiled.products import add_row_products, in_matrix, row_product
from core.problems.network.propagation import (
    BLOCK,
    NetworkObjective,
    backward,
    block_count,
    block_error,
    block_size,
    decay_of,
    forward_block,
    output_units,
    pulled_back,
    set_weights,
    through_softmax,
)
from core.problems.network.transfer import SOFTMAX, bend, slope

# Keeps a chance that has underflowed out of a divisor and a logarithm.
_TINY = 1e-100


@helper
def _jacobian_rows(net: NetworkObjective, output: int) -> None:
    """∂e/∂x for one output unit, a row per free parameter, from Marquardt sensitivities."""
    first, end = output_units(net)
    kind = net.transfer[net.depth]
    for unit in range(first, end):
        sign = -1.0 if unit == output else 0.0
        for v in range(net.groups):
            net.s[unit, v] = sign * slope(kind, net.a[unit, v]) * net.t[end - first, v]
    through_softmax(net, net.s)
    _spread_back(net)


@helper
def _chance_rows(net: NetworkObjective, output: int) -> None:
    """In their place for a cross-entropy, whose Hessian in the outputs' n is diag(a) − aaᵀ: a
    column of the Cholesky factor of half of that. Logistic outputs have just its diagonal."""
    first, end = output_units(net)
    is_softmax = net.transfer[net.depth] == SOFTMAX
    for v in range(net.groups):
        own = net.a[output, v]
        rest = spread(_TINY) if is_softmax else 1.0 - own
        for unit in range(output + 1, end if is_softmax else 0):
            rest += net.a[unit, v]
        root = exp(0.5 * log(0.5 * own * rest / (own + rest) + _TINY)) * net.t[end - first, v]
        for unit in range(first, end):
            is_later = is_softmax and unit > output
            net.s[unit, v] = (-1.0 * root) * (net.a[unit, v] / rest) if is_later else spread(0.0)
        net.s[output, v] = root
    _spread_back(net)


@helper
def _spread_back(net: NetworkObjective) -> None:
    """From the last layer's sensitivities to a row for each free parameter."""
    backward(net)
    for p in range(net.end_row):
        for v in range(net.groups):
            net.jacobian[p, v] = net.s[net.target_unit[p], v] * net.a[net.source_unit[p], v]


@kernel
def gauss_newton(net: NetworkObjective, x: Vector, result: Matrix) -> None:
    """JᵀJ; or what stands for it in a cross-entropy, half its Gauss-Newton Hessian."""
    set_weights(net, x)
    first, end = output_units(net)
    # Chances add up to 1, so the last one tells nothing new.
    end -= net.cross_entropy and net.transfer[net.depth] == SOFTMAX
    j, rows, columns = net.jacobian, (net.first_row, net.end_row), (0, net.end_row)
    for p in range(net.first_row, net.end_row):
        fill(result[p], 0.0, p)
        result[p, p] = 0.0 if net.first_block else decay_of(net, p) / net.whole_scale
    for block in range(net.first_block, net.end_block):
        forward_block(net, block)
        for output in range(first, end):
            if net.halt[0]:
                return
            if net.cross_entropy:
                _chance_rows(net, output)
            else:
                _jacobian_rows(net, output)
            add_row_products(result, in_matrix, 1.0, j, rows, j, columns, net.groups)


@kernel
def jacobian(net: NetworkObjective, x: Vector, result: Matrix) -> None:
    """J itself: every output of pattern 1, then of pattern 2, and so on."""
    set_weights(net, x)
    first, end = output_units(net)
    for block in range(block_count(net)):
        forward_block(net, block)
        for output in range(first, end):
            _jacobian_rows(net, output)
            for column in range(block_size(net, block)):
                row = (block * BLOCK + column) * (end - first) + output - first
                for p in range(net.size):
                    result[row, p] = net.jacobian[p][column]


@helper
def _forward_change(net: NetworkObjective, p: int) -> None:
    """How every n and a changes with free parameter p."""
    for layer in range(1, net.depth + 1):
        below, first, kind = net.first[layer - 1], net.first[layer], net.transfer[layer]
        for unit in range(first, net.first[layer + 1]):
            row = net.row[unit] - below
            for v in range(net.groups):
                change = net.a[net.source_unit[p], v] if unit == net.target_unit[p] else spread(0.0)
                if net.target_unit[p] < first:
                    for source in range(below, first):
                        weight = net.weights[row + source]
                        change = multiply_add(weight, net.a_change[source, v], change)
                net.n_change[unit, v] = change
                # A fixed neuron does not change, even if it is a hard limit and has no slope.
                gain = slope(kind, net.a[unit, v]) if net.live[unit] else spread(0.0)
                net.a_change[unit, v] = gain * change
    through_softmax(net, net.a_change)


@helper
def _output_change(net: NetworkObjective) -> None:
    """How the last layer's sensitivities change."""
    first, end = output_units(net)
    kind = net.transfer[net.depth]
    for unit in range(first, end):
        for v in range(net.groups):
            a, change = net.a[unit, v], net.a_change[unit, v] * net.t[end - first, v]
            if not net.cross_entropy:
                bending = bend(kind, a) * net.n_change[unit, v] * net.s[unit, v]
                change = 2.0 * slope(kind, a) * change + bending
            net.s_change[unit, v] = change
    if kind == SOFTMAX and not net.cross_entropy:
        through_softmax(net, net.s_change)
        for v in range(net.groups):
            mean, along = spread(0.0), spread(0.0)
            for unit in range(first, end):
                mean += net.a[unit, v] * net.n_change[unit, v]
                along += net.s[unit, v] * net.n_change[unit, v]
            for unit in range(first, end):
                bending = (net.n_change[unit, v] - mean) * net.s[unit, v] - net.a[unit, v] * along
                net.s_change[unit, v] += bending


@helper
def _backward_change(net: NetworkObjective, p: int) -> None:
    """How the hidden layers' sensitivities change."""
    for layer in range(net.depth - 1, 0, -1):
        kind = net.transfer[layer]
        for unit in range(net.first[layer], net.first[layer + 1]):
            if net.live[unit]:
                for v in range(net.groups):
                    above = pulled_back(net, net.s_change, layer, unit, v)
                    if unit == net.source_unit[p]:
                        above += net.s[net.target_unit[p], v]
                    a = net.a[unit, v]
                    bending = bend(kind, a) * net.n_change[unit, v] * net.s[unit, v]
                    net.s_change[unit, v] = slope(kind, a) * above + bending


@kernel
def hessian(net: NetworkObjective, x: Vector, result: Matrix) -> None:
    """Backpropagation differentiated along each free parameter in turn (Pearlmutter, 1994)."""
    set_weights(net, x)
    for p in range(net.first_row, net.end_row):
        fill(result[p], 0.0, p)
        result[p, p] = 0.0 if net.first_block else 2 * decay_of(net, p)
    for block in range(net.first_block, net.end_block):
        forward_block(net, block)
        block_error(net)
        backward(net)
        for p in range(net.first_row, net.end_row):
            if net.halt[0]:
                return
            _forward_change(net, p)
            _output_change(net)
            _backward_change(net, p)
            for q in range(p + 1):
                target, source = net.target_unit[q], net.source_unit[q]
                change = row_product(net.s_change, target, net.a, source, net.groups)
                change += row_product(net.s, target, net.a_change, source, net.groups)
                result[p, q] += net.whole_scale * change
                result[q, p] = result[p, q]
