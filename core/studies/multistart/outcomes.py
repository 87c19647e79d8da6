"""Groups judged end points into distinct outcomes.

Two steps keep it quick and independent of the order in which starts finish. Each end gets a key by
rounding, on the thread that ran it. The few distinct keys are then merged, in order of F, wherever
the classifier's own margins of error overlap.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.base.i18n import N_
from core.compiled import Indices, Vector
from core.engine import stationary
from core.engine.stationary import SHAPE_NAMES
from core.engine.stationary.probe import EDGE, MAXIMUM, PLATEAU, POLE, UNKNOWN
from core.engine.stationary.verdict import Verdicts
from core.methods.common import run_state
from core.problems import Problem
from core.problems.loss import Loss

# What a start can come to: a verdict, by its code, or one of the others.
KINDS = (
    "elsewhere",
    *stationary.KINDS[1 : PLATEAU + 1],
    "unfinished",
    "diverged",
    "singular",
    "solved",
    "validation",
    "converged",
)
UNFINISHED, DIVERGED, SINGULAR, SOLVED, VALIDATION, CONVERGED = range(PLATEAU + 1, len(KINDS))
KIND_NAMES = SHAPE_NAMES | {
    "elsewhere": N_("Stopped, not classified"),
    "unfinished": N_("Unfinished"),
    "diverged": N_("Diverged"),
    "singular": N_("Singular"),
    "validation": N_("Validation stopped improving"),
    "converged": N_("Converged, with its penalty"),
    "solved": N_("Every pattern right"),
}
_STOP_KINDS = {
    run_state.MAX_ITERATIONS: UNFINISHED,
    run_state.PATTERN_ERROR: UNFINISHED,
    run_state.SINGULAR: SINGULAR,
    run_state.VALIDATION: VALIDATION,
    run_state.CONVERGED: CONVERGED,
}


@dataclass(frozen=True, eq=False)
class EndPoint:
    """Where some starts came to. For a kind that is not one place, the lowest of them."""

    kind: str
    # F; or where a table has validation rows, the error on those.
    value: float
    point: Vector
    # Equal for equivalent points. Empty where the place does not matter.
    fingerprint: Vector
    # How far off the fingerprint and the value may be.
    margins: Vector
    slack: float
    # Which F it is of, where methods on one problem can minimise different ones.
    loss: Loss | None

    @property
    def is_stationary(self) -> bool:
        return self.kind in SHAPE_NAMES

    @property
    def rank(self) -> tuple[bool, float, int]:
        if self.is_stationary:
            return False, self.value, 0
        return True, 0.0, KINDS.index(self.kind)


def kinds_of(problem: Problem, verdicts: Verdicts, diverged: NDArray[np.bool]) -> Indices:
    kinds = np.full(len(diverged), UNKNOWN)
    for stop, kind in _STOP_KINDS.items():
        kinds[verdicts.stops == stop] = kind
    if not problem.has_gradient:
        kinds[verdicts.values == 0] = SOLVED
    kinds[verdicts.kinds == EDGE] = UNKNOWN
    kinds[diverged | (verdicts.kinds == POLE)] = DIVERGED
    return np.where((verdicts.kinds > UNKNOWN) & (verdicts.kinds <= PLATEAU), verdicts.kinds, kinds)


def keys_of(kinds: Indices, verdicts: Verdicts) -> Indices:
    """Equal for ends that are certainly the same outcome. The low four bits are the kind."""
    is_place = (kinds > UNKNOWN) & (kinds <= MAXIMUM)
    is_region = (kinds > MAXIMUM) & (kinds <= PLATEAU)
    if not (is_place | is_region).any():
        return kinds
    odd = np.arange(1, 2 * verdicts.points.shape[1] + 2, 2) ** 9 * 0x5851F42D4C957F2D
    # Cells are a power of two wide, and well within the margin.
    _, powers = np.frexp(np.column_stack([verdicts.margins, verdicts.slacks]) / 8)
    with np.errstate(all="ignore"):
        cells = np.ldexp(np.column_stack([verdicts.points, verdicts.values]), -powers)
        parts = (np.rint(cells).astype(np.int64) + (powers.astype(np.int64) << 40)) * odd
    keys = np.where(is_place, parts[:, :-1].sum(axis=1), parts[:, -1])
    return np.asarray(keys * (is_place | is_region) << 4 | kinds)


def end_point(
    problem: Problem, kind: int, value: float, point: Vector, margins: Vector, slack: float
) -> EndPoint:
    fingerprint = problem.fingerprint(point) if UNKNOWN < kind <= MAXIMUM else np.empty(0)
    if fingerprint is not point:
        moved = problem.fingerprint(point + margins) - fingerprint if len(fingerprint) else 0.0
        margins = np.full(len(fingerprint), np.abs(moved).max())
    return EndPoint(KINDS[kind], value, point, fingerprint, margins, slack, problem.loss)


def merge(end_points: Sequence[EndPoint]) -> tuple[list[EndPoint], Indices]:
    """The distinct ones, by rank, and which of those each landing is."""

    def order(index: int) -> tuple[object, ...]:
        one = end_points[index]
        return *one.rank, one.value if math.isfinite(one.value) else math.inf, *one.point[:8]

    distinct: list[EndPoint] = []
    groups = np.zeros(len(end_points), np.int64)
    known: dict[tuple[str, Loss | None], _Known] = {}
    slacks: dict[str, float] = {}
    for one in end_points:
        slacks[one.kind] = max(slacks.get(one.kind, 0.0), one.slack)
    for index in sorted(range(len(end_points)), key=order):
        one = end_points[index]
        if (key := (one.kind, one.loss)) not in known:
            known[key] = _Known(len(end_points), len(one.fingerprint), slacks[one.kind])
        groups[index] = known[key].group_of(one, len(distinct))
        if groups[index] == len(distinct):
            distinct.append(one)
    return distinct, groups


class _Known:
    """The distinct landings of one kind so far, which come in order of F."""

    def __init__(self, most: int, length: int, most_slack: float) -> None:
        self._groups: list[int] = []
        # Those before the first are too low for any that is yet to come.
        self._first, self._most_slack = 0, most_slack
        self._tops = np.empty(most)
        self._prints, self._margins = np.empty((2, most, length))

    def group_of(self, one: EndPoint, new: int) -> int:
        count = len(self._groups)
        if count and not one.is_stationary:
            return self._groups[0]
        while self._first < count and self._tops[self._first] < one.value - self._most_slack:
            self._first += 1
        if (first := self._first) < count:
            near = first + np.flatnonzero(self._tops[first:count] >= one.value - one.slack)
            gaps = np.abs(self._prints[near] - one.fingerprint)
            if len(same := near[(gaps <= self._margins[near] + one.margins).all(axis=1)]):
                # A flat region is one outcome, however far its gentle slope goes on.
                self._tops[same[0]] = max(self._tops[same[0]], one.value + one.slack)
                return self._groups[int(same[0])]
        self._tops[count] = one.value + one.slack
        self._prints[count], self._margins[count] = one.fingerprint, one.margins
        self._groups.append(new)
        return new
