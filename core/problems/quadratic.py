"""F = ½xᵀAx + dᵀx + c"""

from typing import Any, Self

import numpy as np

from core.algebra import copy, dot
from core.compiled import Matrix, Vector, kernel
from core.i18n import later, tr
from core.notation import subscript
from core.parameters import Number
from core.problems.objective import Objective
from core.problems.problem import Problem
from core.section import Section

MAX_VARIABLES = 200


class QuadraticObjective(Objective):
    d: Vector
    c: float


@kernel
def evaluate(form: QuadraticObjective, x: Vector, gradient: Vector, wanted: int) -> float:
    value = 0.0
    for i in range(form.size):
        row = dot(form.curvature[i], x, form.size)
        value += x[i] * (0.5 * row + form.d[i])
        if wanted:
            gradient[i] = row + form.d[i]
    return value + form.c


@kernel
def hessian(form: QuadraticObjective, x: Vector, result: Matrix) -> None:
    for i in range(form.size):
        copy(result[i], form.curvature[i], form.size)


def quadratic_fields(a: Matrix, d: Vector, c: float) -> dict[str, Any]:
    """What a QuadraticObjective holds."""
    fields = {"size": len(d), "curvature": a, "d": d, "c": c, "is_quadratic": 1}
    return fields | {"evaluate": evaluate, "hessian": hessian}


class Quadratic(Problem):
    kind = "quadratic"
    title = later("Quadratic")
    keys = ("A", "d")
    parameters = (
        Number("c", later("Constant"), 0.0, symbol="c", step=0.1, help=later("F at the origin.")),
    )
    coefficient_title = "F = ½ xᵀAx + dᵀx + c"
    is_quadratic = True

    def __init__(self, section: Section) -> None:
        super().__init__(section)
        rows = section.required("A")
        size = len(rows) if isinstance(rows, list) else 0
        if size > MAX_VARIABLES:
            section.reject("A", tr("the limit is {most} variables", most=MAX_VARIABLES))
        given = section.matrix("A", size)
        # xᵀAx depends only on A's symmetric part, and that part is the Hessian.
        self.a = (given + given.T) / 2
        self.d = section.vector("d", size) if "d" in section else np.zeros(size)
        self.names = self.all_names = tuple(f"x{i + 1}" for i in range(size))
        self.cost = size * size

    @property
    def _entries(self) -> list[tuple[int, int]]:
        return [(i, j) for i in range(self.size) for j in range(self.size)]

    def coefficient_symbols(self) -> list[str]:
        of_a = ["A" + subscript(i + 1) + subscript(j + 1) for i, j in self._entries]
        return of_a + ["d" + subscript(i + 1) for i in range(self.size)]

    def coefficients(self) -> list[float]:
        return [*self.a.ravel().tolist(), *self.d.tolist()]

    def with_coefficient(self, index: int, value: float) -> Self:
        a, d = self.a.copy(), self.d.copy()
        if index < a.size:
            i, j = self._entries[index]
            a[i, j] = a[j, i] = value
        else:
            d[index - a.size] = value
        return self.edited(A=a.tolist(), d=d.tolist())

    def objective(self, seed: int = 0) -> Objective:
        return QuadraticObjective(**quadratic_fields(self.a, self.d, self.settings["c"]))

    def default_start(self, seed: int) -> Vector:
        return np.ones(self.size)

    def default_range(self, name: str) -> tuple[float, float]:
        return -2.0, 2.0
