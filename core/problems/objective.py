"""A problem as compiled code sees it."""

from collections.abc import Callable
from typing import Any

from core.compiled import Indices, Matrix, Struct, Vector, kernel


class Objective(Struct):
    """Each function takes the objective itself first. It has scratch space: one per thread."""

    size: int
    # Set from another thread to abandon a long computation, whose result is then meaningless.
    halted: int
    # Of its noise, where it has any. A batch sets it for each run.
    seed: int
    # (x, gradient, gradient is wanted) → F
    evaluate: Callable[[Struct, Vector, Vector, int], float]
    # (x, Hessian)
    hessian: Callable[[Struct, Vector, Matrix], None]
    # Whether the gradient comes from differences, and so says nothing of what is finer than them.
    is_differenced: int

    # Where the problem has patterns. (x, pattern numbers, how many, gradient) → their RMS ‖e‖
    sample: Callable[[Struct, Vector, Indices, int, Vector], float]
    patterns: int
    # How many of them one evaluation of F has to visit.
    cost_in_patterns: int

    # Where it has residuals. (x, lower triangle of JᵀJ); and F = residual_scale · eᵀe.
    gauss_newton: Callable[[Struct, Vector, Matrix], None]
    residual_scale: float

    # Where it is a quadratic, its Hessian.
    is_quadratic: int
    curvature: Matrix

    def __init__(self, **values: Any) -> None:
        # Compiled code would jump to address 0.
        if missing := sorted({"evaluate", "hessian"} - values.keys()):
            raise TypeError(f"{type(self).__name__} needs the kernel {' and '.join(missing)}")
        super().__init__(**values)


@kernel
def evaluate_all(objective: Objective, points: Matrix, count: int, values: Vector) -> None:
    for i in range(count):
        values[i] = objective.evaluate(objective, points[i], values, 0)


@kernel
def differentiate_all(
    objective: Objective, points: Matrix, count: int, values: Vector, gradients: Matrix
) -> None:
    for i in range(count):
        values[i] = objective.evaluate(objective, points[i], gradients[i], 1)
