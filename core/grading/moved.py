"""A problem whose surface has been moved as a whole: F(x − shift)."""

import numpy as np

from core.compiled import Matrix, Vector, helper, kernel
from core.problems import Problem
from core.problems.objective import Objective
from core.settings.toml_section import Section


class MovedObjective(Objective):
    original: Objective
    shift: Vector
    point: Vector


@helper
def _move_back(form: MovedObjective, x: Vector) -> None:
    for i in range(form.size):
        form.point[i] = x[i] - form.shift[i]


@kernel
def evaluate(form: MovedObjective, x: Vector, gradient: Vector, wanted: int) -> float:
    _move_back(form, x)
    return form.original.evaluate(form.original, form.point, gradient, wanted)


@kernel
def hessian(form: MovedObjective, x: Vector, result: Matrix) -> None:
    _move_back(form, x)
    form.original.hessian(form.original, form.point, result)


class Moved(Problem):
    """It offers F and its derivatives, which is all that a typed rule can use."""

    kind = "moved"

    def __init__(self, original: Problem, shift: Vector) -> None:
        super().__init__(Section({}))
        self._original, self._shift = original, shift
        self.title, self.cost = original.title, original.cost
        self.names, self.all_names = original.names, original.all_names

    def objective(self, seed: int = 0) -> Objective:
        return MovedObjective(
            size=self.size, evaluate=evaluate, hessian=hessian, shift=self._shift,
            original=self._original.objective(seed), point=np.zeros(self.size),
        )  # fmt: skip

    def default_start(self, seed: int) -> Vector:
        return self._original.default_start(seed) + self._shift

    def default_range(self, name: str) -> tuple[float, float]:
        low, high = np.add(self._original.default_range(name), self._shift[self.names.index(name)])
        return float(low), float(high)
