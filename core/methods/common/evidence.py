"""MacKay's evidence framework, which lets the data say how much weight decay they need.

Minimising βE_D + Σ αᵢxᵢ² is minimising E_D + Σ λᵢxᵢ², with the decays λᵢ = αᵢ/β. So a step is
Levenberg-Marquardt's, with JᵀJ + Λ for JᵀJ and Jᵀe + Λx for Jᵀe. The share of weight i that the
data determine, and not its decay, is γᵢ = 1 − λᵢ [(JᵀJ + Λ)⁻¹]ᵢᵢ.
"""

from typing import Any

import numpy as np

from core.base.i18n import tr
from core.compiled import Matrix, Vector, helper
from core.compiled.lanes import LANES, load, multiply_add, spread, store
from core.compiled.linalg import copy, fill, solve_damped
from core.compiled.products import add_times, four_zeros
from core.methods.levenberg_marquardt import Marquardt
from core.problems import Problem
from core.problems.objective import Objective

# Beside the largest entry of JᵀJ, a smaller decay is lost in rounding.
LEAST_DECAY = 1e-13
# Keeps a sum of squares that has reached zero out of a divisor.
TINY = 1e-150
# One short step may be due to a large μ, so it takes this many in a row to end the training.
CALM_STEPS = 3


class Evidence(Marquardt):
    # F = scale · E_D
    scale: float
    # JᵀJ alone. In `jtj` it has the decays added.
    plain: Matrix
    # Each λᵢ and γᵢ.
    lambdas: Vector
    shares: Vector
    # Some columns of the Cholesky factor's inverse, a row of lanes for each weight.
    columns: Vector


def evidence_fields(problem: Problem, size: int) -> dict[str, Any]:
    assert problem.loss
    scale = problem.loss.whole_scale(problem.pattern_count)
    return {"scale": scale, "columns": np.zeros((size + 1) * LANES), "is_penalised": 1}


def needs_targets(problem: Problem) -> str | None:
    return None if problem.patterns else tr("It needs a network with inputs and targets.")


@helper
def pose_step(state: Evidence, problem: Objective, x: Vector, gradient: Vector) -> None:
    """Set up the system for a step from x, where F has this gradient."""
    scale = state.scale
    for i in range(problem.size):
        copy(state.jtj[i], state.plain[i], i)
        state.jtj[i, i] = state.plain[i, i] + state.lambdas[i]
        state.jte[i] = gradient[i] / (2 * scale) + state.lambdas[i] * x[i]
        state.decays[i] = scale * state.lambdas[i]


@helper
def _inverse_diagonal(lower: Matrix, columns: Vector, result: Vector, size: int) -> None:
    """Of L Lᵀ: the squared lengths of the columns of L⁻¹, a lane for each."""
    for first in range(0, size, LANES):
        count, squares = min(LANES, size - first), spread(0.0)
        fill(columns, 0.0, size * LANES)
        for lane in range(count):
            columns[(first + lane) * LANES + lane] = 1.0
        for top in range(first, size, 4):
            # Four rows share the loads of what is above them. Past the end, the last is repeated.
            last, sums = size - 1, four_zeros()
            a, b = lower[top], lower[min(top + 1, last)]
            c, d = lower[min(top + 2, last)], lower[min(top + 3, last)]
            for k in range(first, top):
                sums = add_times(sums, (a[k], b[k], c[k], d[k]), load(columns, k * LANES))
            for i in range(top, min(top + 4, size)):
                known, sums = sums[0], (sums[1], sums[2], sums[3], sums[0])
                for k in range(top, i):
                    known = multiply_add(lower[i, k], load(columns, k * LANES), known)
                row = (load(columns, i * LANES) - known) * (1 / lower[i, i])
                store(columns, i * LANES, row)
                squares = multiply_add(row, row, squares)
        store(columns, size * LANES, squares)
        for lane in range(count):
            result[first + lane] = columns[size * LANES + lane]


@helper
def determine(state: Evidence, size: int) -> float:
    """Find each γᵢ, and return their sum."""
    # The decays are added to JᵀJ only while it is factorised.
    system, diagonal, least = state.plain, state.shares, TINY
    for i in range(size):
        diagonal[i] = system[i, i]
        least = max(least, LEAST_DECAY * diagonal[i])
    for _ in range(8):
        for i in range(size):
            system[i, i] = diagonal[i] + max(state.lambdas[i], least)
        # Only the factor is wanted.
        if solve_damped(system, 0.0, state.jte, state.trial, state.factor, size):
            break
        least *= 10
    for i in range(size):
        system[i, i] = diagonal[i]
    _inverse_diagonal(state.factor, state.columns, state.shares, size)
    gamma = 0.0
    for i in range(size):
        share = 1 - max(state.lambdas[i], least) * state.shares[i]
        state.shares[i] = share if share > 0 else 0.0
        gamma += state.shares[i]
    return gamma
