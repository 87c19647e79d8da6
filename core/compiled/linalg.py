"""Compiled linear algebra. Systems are solved; no inverse is ever formed."""

import math

from core.compiled import Indices, Matrix, Vector, helper
from core.compiled.lanes import LANES, load, multiply_add, spread, store, total
from core.compiled.products import BAND, add_row_products, in_matrix

EPSILON = 2.0**-52
# The most free parameters for anything that needs a square matrix of them.
MAX_MATRIX_SIZE = 2000


@helper
def dot(a: Vector, b: Vector, size: int) -> float:
    result, whole = 0.0, size - size % LANES
    if whole:
        sums = spread(0.0)
        for i in range(0, whole, LANES):
            sums = multiply_add(load(a, i), load(b, i), sums)
        result = total(sums)
    for i in range(whole, size):
        result += a[i] * b[i]
    return result


@helper
def add_scaled(result: Vector, base: Vector, factor: float, direction: Vector, size: int) -> None:
    """result = base + factor · direction"""
    whole = size - size % LANES
    for i in range(0, whole, LANES):
        store(result, i, load(base, i) + factor * load(direction, i))
    for i in range(whole, size):
        result[i] = base[i] + factor * direction[i]


@helper
def copy(result: Vector, source: Vector, size: int) -> None:
    for i in range(size):
        result[i] = source[i]


@helper
def fill(result: Vector, value: float, size: int) -> None:
    for i in range(size):
        result[i] = value


@helper
def solve(a: Matrix, b: Vector, x: Vector, order: Indices, size: int) -> bool:
    """Solve a x = b, destroying a and b. False if a is singular to working precision.

    Complete pivoting, because with it a negligible pivot reliably shows a lost rank.
    """
    for i in range(size):
        order[i] = i
    negligible = 0.0
    for k in range(size):
        row, column, pivot = k, k, 0.0
        for i in range(k, size):
            for j in range(k, size):
                if abs(a[i, j]) > pivot:
                    row, column, pivot = i, j, abs(a[i, j])
        if k == 0:
            negligible = 8 * size * EPSILON * pivot
        if not pivot > negligible:
            return False
        for j in range(size):
            a[k, j], a[row, j] = a[row, j], a[k, j]
        for i in range(size):
            a[i, k], a[i, column] = a[i, column], a[i, k]
        b[k], b[row] = b[row], b[k]
        order[k], order[column] = order[column], order[k]
        for i in range(k + 1, size):
            factor = a[i, k] / a[k, k]
            add_scaled(a[i], a[i], -factor, a[k], size)
            b[i] -= factor * b[k]
    for k in range(size - 1, -1, -1):
        for j in range(k + 1, size):
            b[k] -= a[k, j] * b[j]
        b[k] /= a[k, k]
        x[order[k]] = b[k]
    return True


@helper
def solve_lower(lower: Matrix, x: Vector, size: int) -> None:
    """x ← L⁻¹ x"""
    for i in range(size):
        x[i] = (x[i] - dot(lower[i], x, i)) / lower[i, i]


@helper
def solve_upper(lower: Matrix, x: Vector, size: int) -> None:
    """x ← L⁻ᵀ x"""
    for i in range(size - 1, -1, -1):
        x[i] /= lower[i, i]
        add_scaled(x, x, -x[i], lower[i], i)


@helper
def _finish_product(lower: Matrix, i: int, j: int, done: int) -> float:
    """Rows i and j multiplied up to column j. Entry i, j holds any terms before column `done`."""
    if not done:
        return dot(lower[i], lower[j], j)
    result = float(lower[i, j])
    for k in range(done, j):
        result += lower[i, k] * lower[j, k]
    return result


@helper
def solve_damped(a: Matrix, damping: float, b: Vector, x: Vector, lower: Matrix, size: int) -> bool:
    """Solve (a + damping · I) x = b by Cholesky, reading only a's lower triangle. `lower` is not a.

    False unless that matrix is positive definite to working precision.

    Lᵢⱼ = (aᵢⱼ − Σ LᵢₖLⱼₖ) / Lⱼⱼ, summed over k < j. A band of rows is found a panel of columns at a
    time, so that the terms from earlier panels are one matrix product.
    """
    for band in range(0, size, BAND):
        end = min(band + BAND, size)
        for panel in range(0, end, LANES):
            rows, columns = (max(band, panel), end), (panel, min(panel + LANES, end))
            # The first band is too small to gain by it.
            done = panel if band else 0
            if done:
                for i in range(rows[0], end):
                    for j in range(panel, min(columns[1], i + 1)):
                        lower[i, j] = 0.0
                add_row_products(lower, in_matrix, 1.0, lower, rows, lower, columns, done // LANES)
            for j in range(panel, columns[1]):
                if j >= band:
                    diagonal = a[j, j] + damping
                    remainder = diagonal - _finish_product(lower, j, j, done)
                    if not remainder > 4 * EPSILON * abs(diagonal):
                        return False
                    lower[j, j] = math.sqrt(remainder)
                    x[j] = (b[j] - dot(lower[j], x, j)) / lower[j, j]
                # Down the column the products are independent, so the processor overlaps them.
                shrink = 1 / lower[j, j]
                for i in range(max(band, j + 1), end):
                    lower[i, j] = (a[i, j] - _finish_product(lower, i, j, done)) * shrink
    solve_upper(lower, x, size)
    return True
