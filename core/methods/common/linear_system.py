"""Solving A x = b so that whether A is singular does not depend on the variables' units."""

import math
from typing import Any

import numpy as np

from core.compiled import Indices, Matrix, Struct, Vector, helper
from core.compiled.linalg import fill, solve


class LinearSystem(Struct):
    # A, which solving destroys.
    matrix: Matrix
    right_side: Vector
    units: Vector
    pivots: Indices


def system_fields(size: int) -> dict[str, Any]:
    return {"matrix": np.zeros((size, size)), "pivots": np.zeros(size, np.int64)}


@helper
def _balance(system: LinearSystem, size: int) -> None:
    """Change units until each row's largest entry is near 1 (Ruiz), so that whether A is singular
    does not depend on them. Powers of two add no rounding."""
    fill(system.units, 1.0, size)
    for _ in range(12):
        is_balanced = True
        for i in range(size):
            largest = 0.0
            for j in range(size):
                largest = max(largest, abs(system.matrix[i, j]))
            if 0 < largest < 1 / 16 or 16 < largest < math.inf:
                factor, is_balanced = 1.0, False
                while not 0.25 <= largest * factor * factor <= 4:
                    factor *= 0.5 if largest > 1 else 2.0
                system.units[i] *= factor
                for j in range(size):
                    system.matrix[i, j] *= factor
                    system.matrix[j, i] *= factor
        if is_balanced:
            return


@helper
def solve_system(system: LinearSystem, b: Vector, x: Vector, size: int) -> bool:
    """False if A is singular to working precision."""
    _balance(system, size)
    for i in range(size):
        system.right_side[i] = b[i] * system.units[i]
    if not solve(system.matrix, system.right_side, x, system.pivots, size):
        return False
    for i in range(size):
        x[i] *= system.units[i]
    return True
