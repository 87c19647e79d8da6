"""Runs a formula's instructions. It is compiled once, so a new formula costs no compiling.

Registers hold x1, x2, the constants, and then the result of each instruction in turn. F's
instructions come first, then those that the gradient adds, then the Hessian's.
"""

import math

import numpy as np

from core.compiled import Indices, Matrix, Vector, helper, kernel
from core.problems.objective import Objective

(
    ADD, SUBTRACT, MULTIPLY, DIVIDE, NEGATE, POWER,
    EXP, LOG, SQRT, ABS, SIGN, SIN, COS, TAN, TANH, LOGSIG,
) = range(16)  # fmt: skip


class FormulaObjective(Objective):
    registers: Vector
    # Per register: its operation, and the registers that it reads.
    operations: Indices
    left: Indices
    right: Indices
    # The first computed register, and one past the last that F, ∇F and the Hessian need.
    first: int
    ends: Indices
    # The registers of F, ∂₁F, ∂₂F, ∂₁₁F, ∂₁₂F and ∂₂₂F.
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
    else:
        result = 1 / (1 + np.exp(-a))
    return result


@helper
def _run(formula: FormulaObjective, x: Vector, order: int) -> None:
    registers = formula.registers
    registers[0], registers[1] = x[0], x[1]
    for k in range(formula.first, formula.ends[order]):
        a, b = registers[formula.left[k]], registers[formula.right[k]]
        registers[k] = operate(formula.operations[k], a, b)


@helper
def _result(formula: FormulaObjective, which: int) -> float:
    value: float = formula.registers[formula.results[which]]
    return value


@kernel
def evaluate(formula: FormulaObjective, x: Vector, gradient: Vector, wanted: int) -> float:
    _run(formula, x, 1 if wanted else 0)
    if wanted:
        gradient[0], gradient[1] = _result(formula, 1), _result(formula, 2)
    return _result(formula, 0)


@kernel
def hessian(formula: FormulaObjective, x: Vector, result: Matrix) -> None:
    _run(formula, x, 2)
    for i in range(2):
        for j in range(2):
            result[i, j] = _result(formula, 3 + i + j)
