"""Groups polished end points into distinct outcomes.

Two steps keep it quick and independent of the order in which starts finish. Each end gets a key by
rounding, on the thread that ran it. The few distinct keys are then merged within a tolerance, in
order of F.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.compiled import Indices, Vector
from core.i18n import later
from core.methods import run_state
from core.problems import Problem
from core.stationary import PLATEAU, SHAPE_NAMES, SHAPES, UNKNOWN, Polished

# What a start can come to: a stationary point, by its index in SHAPES, or one of the others.
KINDS = ("elsewhere", *SHAPES[1:], "unfinished", "diverged", "singular")
UNFINISHED, DIVERGED, SINGULAR = range(len(SHAPES), len(KINDS))
KIND_NAMES = SHAPE_NAMES | {
    "elsewhere": later("Stopped, not classified"),
    "unfinished": later("Unfinished"),
    "diverged": later("Diverged"),
    "singular": later("Singular"),
}
_STOP_KINDS = {
    run_state.MAX_ITERATIONS: UNFINISHED,
    run_state.PATTERN_ERROR: UNFINISHED,
    run_state.DIVERGED: DIVERGED,
    run_state.UNBOUNDED: DIVERGED,
    run_state.SINGULAR: SINGULAR,
}

PLACE_TOLERANCE, VALUE_TOLERANCE = 1e-4, 1e-4
# Relative to F at a typical start. Values of F closer than this are equal, however small.
VALUE_FLOOR = 1e-10


@dataclass(frozen=True, eq=False)
class Landing:
    """Where some starts came to. For a kind that is not one place, the lowest of them."""

    kind: str
    value: float
    point: Vector
    # Equal for equivalent points. Empty where the place does not matter.
    fingerprint: Vector

    @property
    def is_stationary(self) -> bool:
        return self.kind in SHAPE_NAMES

    @property
    def rank(self) -> tuple[bool, float, int]:
        if self.is_stationary:
            return False, self.value, 0
        return True, 0.0, KINDS.index(self.kind)


def kinds_of(polished: Polished, stops: Indices, unstable: bool) -> Indices:
    """`unstable` says that the rate is above its limit, so that unfinished runs are diverging."""
    kinds = polished.shapes.copy()
    for stop, kind in _STOP_KINDS.items():
        kinds[stops == stop] = DIVERGED if unstable and stop == run_state.MAX_ITERATIONS else kind
    return kinds


def keys_of(kinds: Indices, polished: Polished, floor: float) -> Indices:
    """Equal for ends that are certainly the same outcome. The low four bits are the kind."""
    is_place = (kinds != UNKNOWN) & (kinds < PLATEAU)
    odd = np.random.default_rng(0).integers(2**62, size=polished.points.shape[1]) * 2 + 1
    with np.errstate(all="ignore"):
        cells = np.rint(polished.points / (0.1 * PLACE_TOLERANCE)).astype(np.int64)
        # The leading 24 bits of F, lifted clear of the noise around zero.
        levels = (polished.values + 1e3 * floor).view(np.int64) >> 34
    keys = np.select([is_place, kinds == PLATEAU], [cells @ odd, levels], 0)
    return keys << 4 | kinds


def landing(problem: Problem, kind: int, value: float, point: Vector) -> Landing:
    is_place = UNKNOWN < kind < PLATEAU
    fingerprint = problem.fingerprint(point) if is_place else np.empty(0)
    return Landing(KINDS[kind], value, point.copy(), fingerprint)


def merge(landings: Sequence[Landing], floor: float) -> tuple[list[Landing], Indices]:
    """The distinct ones, by rank, and which of those each landing is."""
    distinct: list[Landing] = []
    groups = np.zeros(len(landings), np.int64)
    # Per kind: the distinct ones so far, their fingerprints, and the first still close in F.
    members: dict[str, list[int]] = {}
    prints: dict[str, Vector] = {}
    oldest: dict[str, int] = {}

    def order(index: int) -> tuple[object, ...]:
        one = landings[index]
        return *one.rank, one.value if math.isfinite(one.value) else math.inf, *one.point[:8]

    for index in sorted(range(len(landings)), key=order):
        one = landings[index]
        if one.kind not in members:
            members[one.kind], oldest[one.kind] = [], 0
            prints[one.kind] = np.empty((len(landings), len(one.fingerprint)))
        known, first = members[one.kind], oldest[one.kind]
        lowest = one.value - VALUE_TOLERANCE * abs(one.value) - floor
        while one.is_stationary and first < len(known) and distinct[known[first]].value < lowest:
            first = oldest[one.kind] = first + 1
        gaps = np.abs(prints[one.kind][first : len(known)] - one.fingerprint)
        same = np.flatnonzero((gaps <= PLACE_TOLERANCE * (1 + np.abs(one.fingerprint))).all(axis=1))
        if len(same):
            groups[index] = known[first + same[0]]
        else:
            groups[index], prints[one.kind][len(known)] = len(distinct), one.fingerprint
            known.append(len(distinct))
            distinct.append(one)
    return distinct, groups
