"""Runs a formula's instructions. It is compiled once, so a new formula costs no compiling.

Registers hold x, a direction v, the constants, and then the result of each instruction in turn. F's
instructions come first, then those that the gradient adds, then those of the Hessian times v.

A formula that is to be evaluated very many times is traced through this same code (`translate`),
which leaves its arithmetic alone as machine code. That gives the same bits.
"""

import math
import threading
from collections.abc import Callable
from contextlib import suppress
from types import SimpleNamespace

import numpy as np

from core.compiled import Indices, Matrix, Struct, Vector, helper, kernel
from core.compiled.backend import store
from core.compiled.elementary import (
    atan2,
    cos,
    cosh,
    exp,
    expm1,
    log,
    log1p,
    power,
    sin,
    sinh,
    tan,
    tanh,
)
from core.compiled.stacking import is_stacked
from core.compiled.stacking.stages import staged_code
from core.compiled.stacking.symbols import UnstackableError
from core.compiled.stacking.tracing import SHARED, Tracer
from core.problems.objective import Objective

(
    ADD, SUBTRACT, MULTIPLY, DIVIDE, NEGATE, POWER, GATE,
    EXP, EXPM1, LOG, LOG1P, SQRT, ABS, SIGN, FLOOR, MAX, SIN, COS, TAN, ASIN, ACOS, ATAN2,
    SINH, COSH, TANH, ASINH, ACOSH, ATANH, LOGSIG,
) = range(29)  # fmt: skip


VALUE, GRADIENT, HESSIAN = range(3)


class Translation(Struct):
    """Shared by a formula's objectives, which take it up as soon as it is ready."""

    is_ready: int
    # (registers, the last stage that is wanted)
    run: Callable[[Vector, int], None]

    def __init__(self) -> None:
        super().__init__()
        # Taken, for good, by the thread that translates.
        self.begun = threading.Lock()


class FormulaObjective(Objective):
    translation: Translation
    registers: Vector
    # Per register: its operation, and the registers that it reads.
    operations: Indices
    left: Indices
    right: Indices
    # The first computed register, and one past the last that F, ∇F and the Hessian need.
    first: int
    ends: Indices
    # The registers of F, of ∇F, and of the Hessian times v.
    results: Indices


@helper
def operate(operation: int, a: float, b: float) -> float:
    """Python calls it too, to fold constants; NumPy's functions give NaN where `math` raises."""
    if operation == ADD:
        result = a + b
    elif operation == SUBTRACT:
        result = a - b
    elif operation == MULTIPLY:
        result = a * b
    elif operation == DIVIDE:
        result = np.divide(a, b)
    elif operation == NEGATE:
        result = -a
    elif operation == POWER:
        # IEEE makes NaN⁰ and 1^NaN equal to 1, which would hide an undefined operand.
        result = math.nan if math.isnan(a) or math.isnan(b) else np.power(a, b)
    elif operation == GATE:
        # A product in which b = 0 wins over an infinite or undefined a.
        result = a * b if b != 0 else 0.0
    elif operation == EXP:
        result = np.exp(a)
    elif operation == LOG:
        result = np.log(a)
    elif operation == SQRT:
        result = np.sqrt(a)
    elif operation == ABS:
        result = abs(a)
    elif operation == SIGN:
        result = np.sign(a)
    elif operation == SIN:
        result = np.sin(a)
    elif operation == COS:
        result = np.cos(a)
    elif operation == TAN:
        result = np.tan(a)
    elif operation == TANH:
        result = np.tanh(a)
    elif operation == EXPM1:
        result = np.expm1(a)
    elif operation == LOG1P:
        result = np.log1p(a)
    elif operation == FLOOR:
        result = np.floor(a)
    elif operation == MAX:
        result = np.maximum(a, b)
    elif operation == ASIN:
        result = np.arcsin(a)
    elif operation == ACOS:
        result = np.arccos(a)
    elif operation == ATAN2:
        result = np.arctan2(a, b)
    elif operation == SINH:
        result = np.sinh(a)
    elif operation == COSH:
        result = np.cosh(a)
    elif operation == ASINH:
        result = np.arcsinh(a)
    elif operation == ACOSH:
        result = np.arccosh(a)
    elif operation == ATANH:
        result = np.arctanh(a)
    else:
        result = 1 / (1 + np.exp(-a))
    return result


@helper
def compute(operation: int, a: float, b: float) -> float:
    """As kernels do it, with their own versions of the commonest functions."""
    if ADD <= operation <= MULTIPLY:
        # Most are these, which a test finds sooner than a table of jumps does.
        result = operate(operation, a, b)
    elif operation == EXP:
        result = exp(a)
    elif operation == LOG:
        result = log(a)
    elif operation == SIN:
        result = sin(a)
    elif operation == COS:
        result = cos(a)
    elif operation == TANH:
        result = tanh(a)
    elif operation == POWER:
        result = math.nan if math.isnan(a) | math.isnan(b) else power(a, b)
    elif operation == TAN:
        result = tan(a)
    elif operation == ATAN2:
        result = atan2(a, b)
    elif operation == SINH:
        result = sinh(a)
    elif operation == COSH:
        result = cosh(a)
    elif operation == EXPM1:
        result = expm1(a)
    elif operation == LOG1P:
        result = log1p(a)
    elif operation == LOGSIG:
        result = 1 / (1 + exp(-a))
    else:
        result = operate(operation, a, b)
    return result


@helper
def _run(formula: FormulaObjective, first: int, end: int) -> None:
    registers = formula.registers
    last = registers[first - 1]
    for k in range(first, end):
        # Reading back what has only just been stored takes longer than most operations do.
        a = last if formula.left[k] == k - 1 else registers[formula.left[k]]
        b = registers[formula.right[k]]
        registers[k] = last = compute(formula.operations[k], a, b)


@helper
def _work_out(formula: FormulaObjective, first: int, stage: int) -> None:
    if not is_stacked() and formula.translation.is_ready:
        formula.translation.run(formula.registers, stage)
    else:
        _run(formula, first, formula.ends[stage])


@helper
def _result(formula: FormulaObjective, which: int) -> float:
    value: float = formula.registers[formula.results[which]]
    return value


@kernel
def evaluate(formula: FormulaObjective, x: Vector, gradient: Vector, wanted: int) -> float:
    for i in range(formula.size):
        formula.registers[i] = x[i]
    _work_out(formula, formula.first, GRADIENT if wanted else VALUE)
    if wanted:
        for i in range(formula.size):
            gradient[i] = _result(formula, 1 + i)
    return _result(formula, 0)


@kernel
def hessian(formula: FormulaObjective, x: Vector, result: Matrix) -> None:
    """Column j is the Hessian times the j-th unit vector."""
    size = formula.size
    for i in range(size):
        formula.registers[i] = x[i]
    for j in range(size):
        formula.registers[size + j] = 1.0
        _work_out(formula, formula.ends[GRADIENT] if j else formula.first, HESSIAN)
        for i in range(j, size):
            result[i, j] = result[j, i] = _result(formula, 1 + size + i)
        formula.registers[size + j] = 0.0


def translate(formula: FormulaObjective) -> None:
    """One that is too long goes on being interpreted."""
    if store.DEBUGGING or not formula.translation.begun.acquire(blocking=False):
        return
    tracer, size = Tracer(lambda cell: SHARED, ()), formula.size
    inputs = [tracer.make("cell", detail=k) for k in range(2 * size)]
    registers = [*inputs, *map(tracer.number, formula.registers[2 * size :])]
    program = {name: getattr(formula, name).tolist() for name in ("operations", "left", "right")}
    with suppress(UnstackableError):
        traced = SimpleNamespace(registers=registers, **program)
        tracer.follow(_run, traced, formula.first, formula.ends[HESSIAN])
        stages = [
            {k: tracer.number(registers[k]) for k in results.tolist() if k >= formula.first}
            for results in np.split(formula.results, [1, 1 + size])
        ]
        formula.translation.run = staged_code(inputs, stages)  # type: ignore[assignment]
        formula.translation.is_ready = 1
