"""Minimising F along a direction: interval location, then golden section (Hagan et al., ch. 12)."""

import math

from core.base.i18n import N_
from core.compiled import Struct, Vector, helper
from core.compiled.linalg import EPSILON, add_scaled, dot
from core.methods.common.run_state import PROBE, SECTION, RunState, note, value_at
from core.settings.parameters import Number

# The book's rounding of (√5 − 1) / 2, so that a hand calculation matches digit for digit.
TAU = 0.618
# With it the inner points drift together, so a search is cut off before they could cross.
MAX_SECTIONS = 200
AUTOMATIC_TOLERANCE = 1e-4


def search_parameters(**when: tuple[str, ...]) -> tuple[Number, ...]:
    return (
        Number(
            "epsilon", N_("First trial step"), None, symbol="ε", low=0, low_excluded=True,
            log=True, first=0.01, blank=N_("auto"), when=when,
            help=N_("Where a line search starts doubling from; automatically, the last step."),
        ),
        Number(
            "line_tol", N_("Search tolerance"), None, low=0, low_excluded=True, log=True,
            first=1e-4, blank=N_("auto"), when=when,
            help=N_("A line search ends when its interval is this short; automatically, "
                       "0.01% of the step."),
        ),
    )  # fmt: skip


class LineSearch(Struct):
    # Zero means automatic.
    epsilon: float
    line_tol: float
    direction: Vector
    trial: Vector
    # For a Wolfe search: the gradient there, c₂, and the length of its first trial of all.
    trial_gradient: Vector
    flattening: float
    first_length: float
    # The step length last taken.
    alpha: float


@helper
def _along(run: RunState, search: LineSearch, alpha: float) -> float:
    add_scaled(search.trial, run.x, alpha, search.direction, run.size)
    value = value_at(run, search.trial)
    note(run, PROBE, (alpha, value))
    return math.inf if math.isnan(value) else value


@helper
def _locate(run: RunState, search: LineSearch) -> tuple[float, float, float, float]:
    """An interval that holds a minimum, and the lowest step seen with its F; all 0 if none."""
    length = math.sqrt(dot(search.direction, search.direction, run.size))
    best = search.epsilon or search.alpha or 0.01 / length
    lowest = _along(run, search, best)
    if not lowest < run.value:
        # F did not fall at the first trial. Scan down from a generous step until it does.
        reach = 1.0 + math.sqrt(dot(run.x, run.x, run.size))
        if lowest - run.value <= 4 * EPSILON * abs(run.value):
            best = max(best, reach / length)
        while not lowest < run.value:
            best /= 2
            if not best * length > EPSILON**2 * reach:
                return 0.0, 0.0, 0.0, 0.0
            lowest = _along(run, search, best)
        return 0.0, 2 * best, best, lowest
    behind, ahead = 0.0, _along(run, search, 2 * best)
    while ahead < lowest:
        behind, best, lowest = best, 2 * best, ahead
        ahead = _along(run, search, 2 * best)
    return behind, 2 * best, best, lowest


@helper
def line_minimum(run: RunState, search: LineSearch) -> float:
    """The step that minimises F along the direction, or 0 if no step lowers it."""
    a, b, best, lowest = _locate(run, search)
    if best == 0:
        return 0.0
    c, d = a + (1 - TAU) * (b - a), b - (1 - TAU) * (b - a)
    at_c, at_d = _along(run, search, c), _along(run, search, d)
    for _ in range(MAX_SECTIONS):
        note(run, SECTION, (a, c, d, b, at_c, at_d))
        if b - a < (search.line_tol or AUTOMATIC_TOLERANCE * b) or not c < d:
            break
        if at_c < at_d:
            b, d, at_d = d, c, at_c
            c = a + (1 - TAU) * (b - a)
            at_c = _along(run, search, c)
        else:
            a, c, at_c = c, d, at_d
            d = b - (1 - TAU) * (b - a)
            at_d = _along(run, search, d)
    if lowest < min(at_c, at_d):
        return best
    return c if at_c < at_d else d
