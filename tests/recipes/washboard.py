"""F = Σ ½xᵢ² + depth · (1 − cos 3xᵢ): a bowl with ripples. The example in "Adding a problem"."""

import math

import numpy as np

from core.base.i18n import N_
from core.compiled import Matrix, Vector, kernel
from core.problems.objective import Objective
from core.problems.problem import Problem
from core.settings.parameters import Number
from core.settings.toml_section import Section


class WashboardObjective(Objective):
    depth: float


@kernel
def evaluate(form: WashboardObjective, x: Vector, gradient: Vector, wanted: int) -> float:
    value = 0.0
    for i in range(form.size):
        value += 0.5 * x[i] * x[i] + form.depth * (1 - math.cos(3 * x[i]))
        if wanted:
            gradient[i] = x[i] + 3 * form.depth * math.sin(3 * x[i])
    return value


@kernel
def hessian(form: WashboardObjective, x: Vector, result: Matrix) -> None:
    for i in range(form.size):
        for j in range(form.size):
            result[i, j] = 1 + 9 * form.depth * math.cos(3 * x[i]) if i == j else 0.0


class Washboard(Problem):
    kind = "washboard"
    title = N_("Washboard")
    parameters = (Number("depth", N_("Depth"), 0.05, low=0, step=0.05, help=N_("Of the ripples.")),)

    def __init__(self, section: Section) -> None:
        super().__init__(section)
        self.names = self.all_names = ("x1", "x2")

    def objective(self, seed: int = 0) -> Objective:
        return WashboardObjective(
            size=self.size, evaluate=evaluate, hessian=hessian, depth=self.settings["depth"]
        )

    def default_start(self, seed: int) -> Vector:
        return np.array([2.5, -2.0])

    def default_range(self, name: str) -> tuple[float, float]:
        return -3.0, 3.0
