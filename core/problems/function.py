"""F as the user's own NumPy function, with central differences for the derivatives not given."""

import math
import reprlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from core.base.errors import InputError
from core.base.i18n import N_, tr
from core.compiled import Matrix, Vector, helper, kernel
from core.compiled.callback import Callback
from core.compiled.linalg import EPSILON, MAX_MATRIX_SIZE, copy
from core.problems.map_view import RANGE_RULE, is_range
from core.problems.objective import Objective
from core.problems.problem import Problem
from core.settings.parameters import Number
from core.settings.toml_section import Section

VARIABLES = Number("variables", "", None, low=1, high=100_000, whole=True, help="")
VALUE, GRADIENT, HESSIAN = range(3)
# A call to Python takes about as long as this many multiplications.
CALL_COST = 1000


class FunctionObjective(Objective):
    python: Callback
    point: Vector
    # F, and then the gradient.
    answer: Vector
    second_derivatives: Matrix


@helper
def _ask(form: FunctionObjective, x: Vector, request: int) -> None:
    if not form.halted:
        copy(form.point, x, form.size)
        form.python.call(request)
    if form.python.failed:
        form.halted = 1


@kernel
def evaluate(form: FunctionObjective, x: Vector, gradient: Vector, wanted: int) -> float:
    _ask(form, x, GRADIENT if wanted else VALUE)
    for i in range(form.size if wanted else 0):
        gradient[i] = form.answer[1 + i]
    return np.nan if form.halted else form.answer[0]


@kernel
def hessian(form: FunctionObjective, x: Vector, result: Matrix) -> None:
    _ask(form, x, HESSIAN)
    for i in range(form.size):
        copy(result[i], form.second_derivatives[i], form.size)


def returned(name: str, result: Any, shape: tuple[int, ...]) -> Any:
    """What the user's code gave, once it is certain to be real numbers of this shape."""
    try:
        array = np.asarray(result)
    except ValueError:
        array = np.asarray(None)
    is_single = array.size == 1 and max(shape, default=1) == 1
    if array.dtype.kind in "fiu" and (array.shape == shape or is_single):
        return array.astype(float, copy=False).reshape(shape)
    wanted = tr("real numbers of shape {shape}", shape=shape) if shape else tr("one real number")
    got = f"{array.dtype} {array.shape}" if array.ndim else reprlib.repr(result)
    raise InputError(
        tr("{name} returned {got}; expected {wanted}", name=name, got=got, wanted=wanted)
    )


def differences(function: Callable[[Vector], Any], x: Vector, steps: Vector) -> Any:
    """The derivative along each axis. Beside the edge of F's domain it is one-sided."""
    rows = []
    for i, step in enumerate(steps.tolist()):
        ahead, behind = x.copy(), x.copy()
        ahead[i] += step
        behind[i] -= step
        span = float(ahead[i] - behind[i])
        after, before = function(ahead), function(behind)
        slope = (after - before) / span
        if not (math.isfinite(slope) if isinstance(slope, float) else np.isfinite(slope).all()):
            here = function(x.copy())
            slope = np.where(np.isfinite(after), after - here, here - before) * 2 / span
        rows.append(slope)
    return np.array(rows)


class Function(Problem):
    """It has no place in `PROBLEMS`, since a lab file never runs code."""

    kind = "function"
    title = N_("Function")
    keys = ("f", "gradient", "hessian", "variables", "low", "high")
    # One call may take seconds, and a whole run only a few dozen.
    scale_samples = 16

    def __init__(self, section: Section) -> None:
        super().__init__(section)
        self._f = section.required("f")
        self._gradient, self._hessian = map(section.values.get, ("gradient", "hessian"))
        size = section.setting(VARIABLES)
        self.names = self.all_names = tuple(f"x{i + 1}" for i in range(size))
        low, high = section.vector("low", size), section.vector("high", size)
        if not is_range(low, high):
            section.reject("high", tr(RANGE_RULE))
        self.ranges = np.column_stack([low, high])
        # Near zero, a step for the differences cannot be a share of x itself.
        self._least_length = np.minimum((high - low) / 4, 1.0)
        self.cost = (CALL_COST + 10 * size) * (2 if self._gradient else 1 + 2 * size)

    def _value_at(self, x: Vector) -> float:
        """Like the next two, it may let the user's code change x."""
        value = self._f(x)
        return value if isinstance(value, float) else float(returned("f", value, ()))

    def _gradient_at(self, x: Vector, share: float = EPSILON ** (1 / 3)) -> Any:
        if self._gradient:
            # A copy, since it may fill the same array each time.
            return returned("gradient", self._gradient(x), x.shape).copy()
        return differences(self._value_at, x, self._steps(x, share))

    def _hessian_at(self, x: Vector) -> Any:
        if self._hessian:
            matrix = returned("hessian", self._hessian(x), x.shape * 2)
        else:
            share = EPSILON ** (1 / 3 if self._gradient else 1 / 4)
            matrix = differences(partial(self._gradient_at, share=share), x, self._steps(x, share))
        return (matrix + matrix.T) / 2

    def _steps(self, x: Vector, share: float) -> Vector:
        return share * np.maximum(np.abs(x), self._least_length)

    def objective(self, seed: int = 0) -> Objective:
        point, answer = np.zeros(self.size), np.zeros(1 + self.size)
        # No method asks for a larger Hessian.
        matrix = np.zeros((self.size if self.size <= MAX_MATRIX_SIZE else 0,) * 2)

        # To the engine, as with a formula, NaN only says that F is not defined there.
        @np.errstate(all="ignore")
        def compute(request: int) -> None:
            try:
                if request == HESSIAN:
                    matrix[:] = self._hessian_at(point.copy())
                    return
                answer[0] = self._value_at(point.copy())
                if request == GRADIENT:
                    answer[1:] = self._gradient_at(point.copy())
            except Exception as error:
                error.add_note(f"x = {np.array2string(point, threshold=10)}")
                raise

        return FunctionObjective(
            size=self.size, evaluate=evaluate, hessian=hessian, python=Callback(compute),
            point=point, answer=answer, second_derivatives=matrix,
            is_differenced=not self._gradient,
        )  # fmt: skip

    def default_start(self, seed: int) -> Vector:
        return np.ones(self.size)

    def anchor(self, start: Vector, seed: int) -> Vector:
        return start

    def default_range(self, name: str) -> tuple[float, float]:
        low, high = self.ranges[int(name[1:]) - 1].tolist()
        return low, high
