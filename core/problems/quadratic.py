"""F = ½xᵀAx + dᵀx + c"""

import math
from typing import Any, ClassVar, Self

import numpy as np

from core.base.i18n import N_, tr
from core.base.notation import subscript
from core.compiled import Matrix, Vector, kernel
from core.compiled.linalg import copy, dot
from core.problems.objective import Objective
from core.problems.problem import Coefficients, Problem
from core.settings.parameters import Number
from core.settings.toml_section import Section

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


_ANGLE = Number("angle", "", 0.0, help="")


def _read_matrix(section: Section) -> Matrix:
    rows = section.required("A")
    if "angle" in section:
        section.reject("angle", tr('it goes with "eigenvalues", not with "A"'))
    if isinstance(rows, list) and len(rows) > MAX_VARIABLES:
        section.reject("A", tr("the limit is {most} variables", most=MAX_VARIABLES))
    return section.matrix("A", len(rows) if isinstance(rows, list) else 0)


def _from_eigenvalues(section: Section) -> Matrix:
    """The first eigenvector makes `angle` degrees with the x1 axis."""
    if "A" in section:
        section.reject("A", tr('give either "A" or "eigenvalues"'))
    first, second = section.vector("eigenvalues", 2)
    twice = math.radians(2 * (section.setting(_ANGLE) % 180))
    # Rounded, so that at 45° or 90° the entries that should be zero are.
    cosine, sine = round(math.cos(twice), 15), round(math.sin(twice), 15)
    mirror = np.array([[cosine, sine], [sine, -cosine]])
    return np.asarray((first + second) / 2 * np.eye(2) + (first - second) / 2 * mirror)


class Quadratic(Problem):
    kind = "quadratic"
    title = N_("Quadratic")
    keys = ("A", "d", "eigenvalues", "angle")
    parameters = (
        Number("c", N_("Constant"), 0.0, symbol="c", step=0.1, help=N_("F at the origin.")),
    )
    example: ClassVar = {"A": [[2, 1], [1, 2]], "d": [0, 0]}
    is_quadratic = stacks = True

    def __init__(self, section: Section) -> None:
        super().__init__(section)
        given = _from_eigenvalues(section) if "eigenvalues" in section else _read_matrix(section)
        size = len(given)
        # xᵀAx depends only on A's symmetric part, and that part is the Hessian.
        self.a = (given + given.T) / 2
        self.d = section.vector("d", size) if "d" in section else np.zeros(size)
        self.names = self.all_names = tuple(f"x{i + 1}" for i in range(size))
        self.cost = size * size

    @property
    def _shape(self) -> list[float]:
        """With two variables: the eigenvalues and the first one's angle."""
        if "eigenvalues" in self.source:
            return [*self.source["eigenvalues"], self.source.get("angle", 0.0)]
        if self.size != 2:
            return []
        (a, b), (_, d) = self.a.tolist()
        radius = math.hypot((a - d) / 2, b)
        return [
            (a + d) / 2 + radius,
            (a + d) / 2 - radius,
            math.degrees(math.atan2(2 * b, a - d)) / 2,
        ]

    @property
    def coefficients(self) -> Coefficients:
        values = [*self.a.ravel().tolist(), *self.d.tolist(), *self._shape]
        return Coefficients("F = ½ xᵀAx + dᵀx + c", values, self._symbol, self._rebuild)

    def _symbol(self, index: int) -> str:
        i, j = divmod(index, self.size)
        if i < self.size:
            return "A" + subscript(i + 1) + subscript(j + 1)
        if i == self.size:
            return "d" + subscript(j + 1)
        return ("λ₁", "λ₂", "∠°")[index - self.a.size - self.size]

    def _rebuild(self, values: list[float], index: int) -> Self:
        a, (i, j) = self.a.copy(), divmod(index, self.size)
        if i < self.size:
            a[i, j] = a[j, i] = values[index]
            return self.edited(A=a.tolist(), eigenvalues=None, angle=None)
        if i == self.size:
            return self.edited(d=values[a.size : a.size + self.size])
        return self.edited(A=None, eigenvalues=values[-3:-1], angle=values[-1])

    def objective(self, seed: int = 0) -> Objective:
        return QuadraticObjective(**quadratic_fields(self.a, self.d, self.settings["c"]))

    def default_start(self, seed: int) -> Vector:
        return np.ones(self.size)

    def default_range(self, name: str) -> tuple[float, float]:
        return -2.0, 2.0
