"""Runs a rule's instructions, a whole vector at a time. It is compiled once, for every rule.

A register is a row of one matrix. A vector fills its row, a matrix takes a row for each of its own,
and a number is repeated across the first lanes, so that it can meet a vector's lanes as it is.
"""

import math

from core.compiled import Indices, Matrix, Vector, helper, kernel
from core.compiled.lanes import LANES, load, spread, store
from core.compiled.linalg import add_scaled, copy, dot, fill
from core.compiled.stacking import is_stacked
from core.methods.common.linear_system import LinearSystem, solve_system
from core.methods.common.run_state import RUNNING, SINGULAR, RunState
from core.methods.rule.operations import (
    AT_MOST,
    COPY,
    DIAG,
    DOT,
    EQUAL,
    F_HERE,
    G_HERE,
    GRAD,
    H_HERE,
    IF,
    LARGEST,
    LESS,
    MATRIX,
    MATRIX_TIMES,
    MEAN,
    NORM,
    NUMBER,
    OUTER,
    SKIP_IF_ALL,
    SKIP_IF_NONE,
    SOLVE,
    SUM,
    UNEQUAL,
    VALUE,
)
from core.problems.formula.interpreter import ADD, DIVIDE, MULTIPLY, SQRT, SUBTRACT, compute

# An instruction is its operation, then the registers of its result and of three operands. A jump
# has its destination in place of the second operand.
WIDTH = 5
# The first registers. The constants come next, and then what is remembered.
X, K, FIRST_CONSTANT = range(3)


class Machine(LinearSystem):
    """The constants' settings follow these fields, where a sweep can write them; and then the
    numbers for the log."""

    code: Indices
    # The instructions before `body` read only constants, so they run once for each start.
    body: int
    end: int
    # The next one: short of `end` if an update failed.
    position: int
    is_fresh: int

    registers: Matrix
    shapes: Indices
    constant_count: int
    first_slot: int
    memory_end: int
    # The register of the new x.
    result: int
    # The registers of the numbers that are logged, and the first of the fields that they go to.
    logged: Indices
    logged_count: int
    first_logged_slot: int

    has_hessian: int
    # In this update: whether F or its derivatives at x were read, and the other points that were
    # tried, with whether each one's gradient was.
    reads_here: int
    tried_count: int
    tried: Matrix
    tried_gradient: Indices


@kernel
def init(run: RunState, state: Machine) -> None:
    registers = state.registers
    for i in range(state.constant_count):
        store(registers[FIRST_CONSTANT + i], 0, spread(run.method_numbers[state.first_slot + i]))
    for row in range(FIRST_CONSTANT + state.constant_count, state.memory_end):
        fill(registers[row], 0.0, max(run.size, LANES))
    for i in range(state.logged_count):
        run.method_numbers[state.first_logged_slot + i] = math.nan
    state.is_fresh, state.has_hessian = 1, 0


@helper
def _arithmetic(
    operation: int, out: Vector, a: Vector, b: Vector, a_moves: int, b_moves: int, count: int
) -> None:
    for i in range(0, count, LANES):
        left, right = load(a, i * a_moves), load(b, i * b_moves)
        if operation == MULTIPLY:
            store(out, i, left * right)
        elif operation == ADD:
            store(out, i, left + right)
        elif operation == SUBTRACT:
            store(out, i, left - right)
        else:
            store(out, i, left / right)


@helper
def _entry(state: Machine, register: int, i: int, j: int) -> float:
    shape = state.shapes[register]
    entry: float = state.registers[register + i * (shape == MATRIX), j * (shape != NUMBER)]
    return entry


@helper
def _chosen(state: Machine, test: int, then: int, otherwise: int, i: int, j: int) -> float:
    if _entry(state, test, i, j) != 0:
        return _entry(state, then, i, j)
    return _entry(state, otherwise, i, j)


@helper
def _operate(operation: int, a: float, b: float) -> float:
    if operation < LESS:
        return compute(operation, a, b)
    if operation == LESS:
        return 1.0 if a < b else 0.0
    if operation == AT_MOST:
        return 1.0 if a <= b else 0.0
    if operation == EQUAL:
        return 1.0 if a == b else 0.0
    if operation == UNEQUAL:
        return 1.0 if a != b else 0.0
    return a


@helper
def _each_element(
    state: Machine, operation: int, out: int, a: int, b: int, c: int, size: int
) -> None:
    shape = state.shapes[out]
    for i in range(size if shape == MATRIX else 1):
        for j in range(1 if shape == NUMBER else size):
            if operation == IF:
                entry = _chosen(state, a, b, c, i, j)
            else:
                entry = _operate(operation, _entry(state, a, i, j), _entry(state, b, i, j))
            if shape == NUMBER:
                store(state.registers[out], 0, spread(entry))
            else:
                state.registers[out + i, j] = entry


@helper
def _are_equal(a: Vector, b: Vector, size: int) -> bool:
    i = 0
    while i < size and a[i] == b[i]:
        i += 1
    return i == size


@helper
def _place_among_tried(state: Machine, point: Vector, size: int) -> int:
    for place in range(state.tried_count):
        if _are_equal(state.tried[place], point, size):
            return place
    return state.tried_count


@helper
def _try(run: RunState, state: Machine, point: Vector, gradient: Vector, wanted: int) -> float:
    """F at a point, and its gradient if that is wanted."""
    if _are_equal(point, run.x, run.size):
        state.reads_here = 1
        copy(gradient, run.gradient, run.size * wanted)
        return run.value
    place = _place_among_tried(state, point, run.size)
    if place == state.tried_count:
        copy(state.tried[place], point, run.size)
        state.tried_count, state.tried_gradient[place] = place + 1, 0
    state.tried_gradient[place] |= wanted
    return run.objective.evaluate(run.objective, point, gradient, wanted)


@helper
def _count_tried(run: RunState, state: Machine) -> int:
    """Returns how many of them had their gradient taken."""
    gradients = 0
    for place in range(state.tried_count):
        gradients += state.tried_gradient[place]
    run.evaluations += state.tried_count
    run.gradients += gradients
    return gradients


@helper
def _count(run: RunState, state: Machine, following: Vector) -> None:
    """Each point counts once. The engine adds the gradient at the new x."""
    gradients = _count_tried(run, state)
    place = _place_among_tried(state, following, run.size)
    if _are_equal(following, run.x, run.size):
        run.measured = 1
    elif not state.reads_here:
        # As in Nesterov's method, the new x is measured only for the log.
        run.gradients -= gradients > 0
    elif place == state.tried_count:
        run.evaluations += 1
    else:
        # Not by index, which differs between the runs of a stack.
        for other in range(state.tried_count):
            run.gradients -= state.tried_gradient[other] * (other == place)


@helper
def _larger(a: float, b: float) -> float:
    return b if (b > a) | math.isnan(b) else a


@helper
def _reduced(operation: int, a: Vector, b: Vector, count: int) -> float:
    if operation == DOT:
        return dot(a, b, count)
    if operation == NORM:
        return math.sqrt(dot(a, a, count))
    total = 0.0
    largest: float = a[0]
    for i in range(count):
        total += a[i]
        largest = _larger(largest, a[i])
    if operation == LARGEST:
        return largest
    return total / count if operation == MEAN else total


@helper
def _matrix_row(
    run: RunState, state: Machine, operation: int, out: int, a: int, b: int, i: int
) -> None:
    r, size = state.registers, run.size
    fill(r[out + i], 0.0, size)
    if operation == DIAG:
        r[out + i, i] = r[a, i]
    elif operation == OUTER:
        for j in range(size):
            r[out + i, j] = r[a, i] * r[b, j]
    elif not run.objective.halted:
        for j in range(size):
            add_scaled(r[out + i], r[out + i], r[a + i, j], r[b + j], size)


@helper
def _load_hessian(run: RunState, state: Machine, out: int) -> None:
    if not state.has_hessian:
        run.objective.hessian(run.objective, run.x, state.matrix)
        for i in range(run.size):
            copy(state.registers[out + i], state.matrix[i], run.size)
        run.hessians += 1
    state.has_hessian = state.reads_here = 1


@helper
def _on_whole_vectors(
    run: RunState, state: Machine, operation: int, out: int, a: int, b: int
) -> bool:
    """False if a system is singular."""
    r, size = state.registers, run.size
    if operation == F_HERE:
        store(r[out], 0, spread(run.value))
        state.reads_here = 1
    elif operation == H_HERE:
        _load_hessian(run, state, out)
    elif operation == VALUE:
        store(r[out], 0, spread(_try(run, state, r[a], r[out], 0)))
    elif operation == GRAD:
        _try(run, state, r[a], r[out], 1)
    elif DOT <= operation <= SUM:
        store(r[out], 0, spread(_reduced(operation, r[a], r[b], size if state.shapes[a] else 1)))
    elif operation == SOLVE:
        for i in range(size):
            copy(state.matrix[i], r[a + i], size)
        return solve_system(state, r[b], r[out], size)
    else:
        for i in range(size):
            if state.shapes[out] == MATRIX:
                _matrix_row(run, state, operation, out, a, b, i)
            elif operation == MATRIX_TIMES:
                r[out, i] = dot(r[a + i], r[b], size)
            else:
                r[out, i] = r[a + i, i]
    return True


@helper
def _is_skipped(operation: int, test: Vector, count: int) -> bool:
    holding = 0
    for i in range(count):
        holding += test[i] != 0
    return holding == (count if operation == SKIP_IF_ALL else 0)


@kernel
def step(run: RunState, state: Machine) -> int:
    r, code, shapes, size = state.registers, state.code, state.shapes, run.size
    copy(r[X], run.x, size)
    store(r[K], 0, spread(run.iteration + 1.0))
    at, end = 0 if state.is_fresh else state.body, state.end
    state.is_fresh = state.reads_here = state.tried_count = 0
    # A quadratic's never changes.
    state.has_hessian *= run.objective.is_quadratic
    while at < end:
        operation, out, a, b = code[at], code[at + 1], code[at + 2], code[at + 3]
        shape = shapes[out]
        count = size if shape else 1
        if operation <= DIVIDE and shape != MATRIX:
            _arithmetic(operation, r[out], r[a], r[b], shapes[a], shapes[b], count)
        elif operation == COPY and shape != MATRIX:
            for i in range(0, count, LANES):
                store(r[out], i, load(r[a], i * shapes[a]))
        elif operation == G_HERE:
            copy(r[out], run.gradient, size)
            state.reads_here = 1
        elif operation == SQRT and shape != NUMBER and shape != MATRIX:
            for i in range(size):
                r[out, i] = math.sqrt(r[a, i])
        elif operation <= IF:
            _each_element(state, operation, out, a, b, code[at + 4], size)
        elif operation >= SKIP_IF_NONE:
            if not is_stacked() and _is_skipped(operation, r[a], size if shapes[a] else 1):
                at = b - WIDTH
        elif not _on_whole_vectors(run, state, operation, out, a, b):
            state.position = at
            _count_tried(run, state)
            return SINGULAR
        at += WIDTH
    state.position = at
    if state.tried_count:
        _count(run, state, r[state.result])
    for i in range(state.logged_count):
        run.method_numbers[state.first_logged_slot + i] = r[state.logged[i], 0]
    copy(run.x, r[state.result], size)
    return RUNNING
