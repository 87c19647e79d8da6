"""Matrix products, a tile at a time.

A plain product loads two numbers for each multiply-add, and each sum waits for the one before. A
tile keeps several sums in registers, so that they overlap and each load serves several of them.

The smallest tile is four sums, which fill half the registers of AVX2. Where there is room, four of
those go side by side. Every sum has its terms in the same order in either, and in the plain loops
that take the edges, so the shape of a tile changes no result.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from core.compiled import LaneMatrix, Matrix, Vector, helper
from core.compiled.lanes import (
    LANES,
    Lanes,
    add_totals,
    has_many_registers,
    load,
    multiply_add,
    spread,
    total,
)

# Of Lanes, or of numbers.
Four: TypeAlias = tuple[Lanes, Lanes, Lanes, Lanes]
# (result, i, j) → the vector that holds that entry, and where. A row's entries follow each other.
Locate: TypeAlias = Callable[[Any, int, int], tuple[Vector, int]]

# The side of a tile, for callers to know. The code below is written out for four.
TILE = 4
# So many rows stay in the fastest cache while the others pass by. A multiple of LANES.
BAND = 24


@helper
def four_zeros() -> Four:
    return spread(0.0), spread(0.0), spread(0.0), spread(0.0)


@helper
def add_times(sums: Four, factors: Four, x: Lanes) -> Four:
    """sums + factors · x"""
    return (
        multiply_add(factors[0], x, sums[0]),
        multiply_add(factors[1], x, sums[1]),
        multiply_add(factors[2], x, sums[2]),
        multiply_add(factors[3], x, sums[3]),
    )


@helper
def _four_numbers(vector: Vector, at: int, step: int) -> Four:
    return vector[at], vector[at + step], vector[at + 2 * step], vector[at + 3 * step]


@helper
def _four_rows(rows: Matrix, i: int, k: int) -> Four:
    return load(rows[i], k), load(rows[i + 1], k), load(rows[i + 2], k), load(rows[i + 3], k)


@helper
def _put(rows: LaneMatrix, i: int, v: int, sums: Four) -> None:
    rows[i, v], rows[i + 1, v], rows[i + 2, v], rows[i + 3, v] = sums


@helper
def combine_rows(
    result: LaneMatrix,
    outputs: tuple[int, int],
    rows: LaneMatrix,
    inputs: tuple[int, int],
    groups: int,
    weights: Vector,
    layout: tuple[int, int, int, int],
) -> int:
    """result[outputs] = W rows[inputs] + b, for as many outputs as fill tiles. Returns the next.

    Both are ranges of rows. `layout` is where W starts in `weights`, the steps to its next row and
    to its next column, and where b starts, or −1 if there is none.
    """
    (first, end), (corner, down, across, bias) = outputs, layout
    end -= (end - first) % 4
    v = 0
    while v < groups:
        is_wide = has_many_registers() and v + 4 <= groups
        for i in range(first, end, 4):
            at, a = corner + (i - first) * down, four_zeros()
            if bias >= 0:
                b0, b1, b2, b3 = _four_numbers(weights, bias + i - first, 1)
                a = spread(b0), spread(b1), spread(b2), spread(b3)
            if is_wide:
                b = c = d = a
                for k in range(inputs[0], inputs[1]):
                    w, at = _four_numbers(weights, at, down), at + across
                    a, b = add_times(a, w, rows[k, v]), add_times(b, w, rows[k, v + 1])
                    c, d = add_times(c, w, rows[k, v + 2]), add_times(d, w, rows[k, v + 3])
                _put(result, i, v + 1, b)
                _put(result, i, v + 2, c)
                _put(result, i, v + 3, d)
            else:
                for k in range(inputs[0], inputs[1]):
                    a, at = add_times(a, _four_numbers(weights, at, down), rows[k, v]), at + across
            _put(result, i, v, a)
        v += 4 if is_wide else 1
    return end


@helper
def row_product(left: Matrix, i: int, right: Matrix, j: int, groups: int) -> float:
    sums = spread(0.0)
    for v in range(groups):
        sums = multiply_add(load(left[i], v * LANES), load(right[j], v * LANES), sums)
    return total(sums)


@helper
def in_matrix(matrix: Matrix, i: int, j: int) -> tuple[Vector, int]:
    return matrix[i], j


@helper
def _add_four(place: tuple[Vector, int], scale: float, sums: Four) -> None:
    add_totals(place[0], place[1], scale, sums[0], sums[1], sums[2], sums[3])


@helper
def add_row_products(
    result: Any,
    locate: Locate,
    scale: float,
    left: Matrix,
    rows: tuple[int, int],
    right: Matrix,
    columns: tuple[int, int],
    groups: int,
) -> None:
    """Entry i, j of result += scale · left[i] · right[j], over these ranges, where j ≤ i."""
    for band in range(rows[0], rows[1], BAND):
        end = min(band + BAND, rows[1])
        for j in range(columns[0], min(columns[1] - 3, end - 3), 4):
            i = max(band, j + 3)
            while i < end:
                a = b = c = d = four_zeros()
                is_wide = has_many_registers() and i + 4 <= end
                if is_wide:
                    for v in range(groups):
                        x, y = _four_rows(left, i, v * LANES), _four_rows(right, j, v * LANES)
                        a, b = add_times(a, y, x[0]), add_times(b, y, x[1])
                        c, d = add_times(c, y, x[2]), add_times(d, y, x[3])
                    _add_four(locate(result, i + 1, j), scale, b)
                    _add_four(locate(result, i + 2, j), scale, c)
                    _add_four(locate(result, i + 3, j), scale, d)
                else:
                    for v in range(groups):
                        a = add_times(a, _four_rows(right, j, v * LANES), load(left[i], v * LANES))
                _add_four(locate(result, i, j), scale, a)
                i += 4 if is_wide else 1
        # What is left of each row, short of four entries.
        for i in range(band, end):
            count = max(0, min(columns[1], i + 1) - columns[0])
            for j in range(columns[0] + count - count % 4, columns[0] + count):
                vector, at = locate(result, i, j)
                vector[at] += scale * row_product(left, i, right, j, groups)
