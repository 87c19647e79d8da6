"""A step that meets the strong Wolfe conditions (Nocedal and Wright, section 3.5):

    F(x + αp) ≤ F(x) + c₁ α gᵀp        |∇F(x + αp)ᵀp| ≤ c₂ |gᵀp|

Each trial gives F and its slope, and the next is the minimum of the cubic through two of them.
"""

import math

from core.compiled import helper
from core.compiled.linalg import EPSILON, add_scaled, copy, dot
from core.methods.common.line_search import LineSearch
from core.methods.common.run_state import WOLFE_TRIAL, RunState, note

SUFFICIENT_FALL = 1e-4
MAX_TRIALS = 200

# α, F and the slope there.
Trial = tuple[float, float, float]


@helper
def _try(run: RunState, search: LineSearch, alpha: float) -> Trial:
    add_scaled(search.trial, run.x, alpha, search.direction, run.size)
    run.evaluations += 1
    run.gradients += 1
    value = run.objective.evaluate(run.objective, search.trial, search.trial_gradient, 1)
    slope = dot(search.trial_gradient, search.direction, run.size)
    note(run, WOLFE_TRIAL, (alpha, value, slope))
    return alpha, value, slope


@helper
def _cubic_minimum(first: Trial, second: Trial) -> float:
    """As a share of the way from the first to the second. NaN if the cubic has none."""
    span = second[0] - first[0]
    # In units of the first slope, so that nothing overflows on a steep surface.
    end, chord = second[2] / first[2], (second[1] - first[1]) / (span * first[2])
    bend = 1 + end - 3 * chord
    return 1 / (1 + bend + math.sqrt(bend * bend - end))


@helper
def _between(low: Trial, high: Trial) -> float:
    share = _cubic_minimum(low, high)
    if high[1] > low[1]:
        # Up a steep wall the cubic is too bold, and the parabola too timid (Moré and Thuente).
        parabola = 0.5 / (1 - (high[1] - low[1]) / ((high[0] - low[0]) * low[2]))
        share = share if share < parabola else (share + parabola) / 2
    share = min(max(share, 0.002), 0.95) if 0 <= share <= 1 else 0.3
    return low[0] + share * (high[0] - low[0])


@helper
def wolfe_step(run: RunState, search: LineSearch, alpha: float) -> float:
    """Starting from `alpha`. At a corner or an edge, the lowest step met; 0 if none lowers F."""
    slope = dot(run.gradient, search.direction, run.size)
    rounding = 4 * EPSILON * abs(run.value)
    low, high = (0.0, run.value, slope), (math.inf, math.nan, math.nan)
    for count in range(MAX_TRIALS):
        if run.objective.halted:
            break
        trial = _try(run, search, alpha)
        falls = trial[1] <= run.value + SUFFICIENT_FALL * alpha * slope and trial[1] < low[1]
        # Near a minimum F is lost in its rounding before the slope is.
        if (falls or abs(trial[1] - run.value) <= rounding) and (
            abs(trial[2]) <= -search.flattening * slope or trial[1] < -1e100
        ):
            copy(run.gradient, search.trial_gradient, run.size)
            run.value, run.measured = trial[1], 1
            return alpha
        is_too_short = high[0] == math.inf and abs(trial[1] - low[1]) <= rounding and trial[2] < 0
        if (falls or is_too_short) and trial[2] * (high[0] - low[0]) < 0:
            behind, low = low, trial
        elif falls:
            behind, low, high = low, trial, low
        else:
            behind, high = low, trial
        if high[0] == math.inf:
            share = _cubic_minimum(behind, low)
            share = min(max(share, 1.5), 10.0) if share > 0 else 4.0
            alpha = behind[0] + share * (low[0] - behind[0])
        else:
            # Halving now and then bounds the work where no cubic fits.
            alpha = (low[0] + high[0]) / 2 if count % 4 == 3 and low[0] else _between(low, high)
            width = abs(high[0] - low[0])
            if not (width > 8 * EPSILON * alpha and -slope * width > rounding / 4):
                break
    if not low[1] < run.value:
        return 0.0
    # The engine will evaluate that step again, and count a gradient that was already counted.
    run.gradients -= 1
    return low[0]
