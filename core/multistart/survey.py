"""Runs a multi-start, and sums up what it has found so far."""

import math
import threading
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from core.batch import Batch, Ledger, Review
from core.compiled import Indices, Matrix, Vector
from core.multistart.outcomes import VALUE_FLOOR, Landing, keys_of, kinds_of, landing, merge
from core.multistart.spec import MultiStart
from core.problems import Problem
from core.stationary import Polisher

PENDING = -1


@dataclass(frozen=True, eq=False)
class Outcome:
    landing: Landing
    count: int
    median_iterations: float
    median_evaluations: float


@dataclass(frozen=True, eq=False)
class Survey:
    """A row per start. Only the rows that have an outcome may be read."""

    spec: MultiStart
    starts: Matrix
    ends: Matrix
    stops: Indices
    iterations: Indices
    evaluations: Indices
    values: Vector
    scores: Vector
    # Stationary points by F, then the other kinds; and which one each start came to, or PENDING.
    outcomes: list[Outcome]
    outcome_of: Indices
    # Differences in F below this are rounding.
    floor: float
    seconds: float
    running: bool

    @cached_property
    def finished(self) -> int:
        return sum(outcome.count for outcome in self.outcomes)

    @cached_property
    def mean_evaluations(self) -> float:
        return (
            int(self.evaluations.sum(where=self.outcome_of >= 0)) / self.finished
            if self.finished
            else 1.0
        )


def starts_for(chance: float, share: float) -> float:
    """How many random starts give this chance that at least one succeeds."""
    if not 0 < share < 1:
        return 1 if share else math.inf
    return math.ceil(math.log1p(-chance) / math.log1p(-share) - 1e-9)


class Surveyor:
    def __init__(self, problem: Problem, spec: MultiStart, seed: int, threads: int = 0) -> None:
        problem = spec.method.surface(problem)
        self.problem, self.spec = problem, spec
        starts, order = spec.starts.draw(problem, seed), spec.starts.order()
        self.batch = Batch(
            problem, spec.method, spec.settings, seed, starts, order, threads=threads
        )
        typical = np.abs(problem.values(starts[order[: 1 + 8 * (problem.cost < 1e6)]]))
        typical = typical[np.isfinite(typical)]
        self._floor = VALUE_FLOOR * float(np.median(typical)) if len(typical) else 0.0
        self._unstable = spec.method.is_unstable(problem, spec.settings)
        # By key: its number, in order of discovery, and its lowest end with that end's start.
        self._numbers: dict[int, int] = {}
        self._lowest: list[tuple[float, int, int, Matrix]] = []
        self._landings: dict[int, Landing] = {}
        self._number_of = np.full(len(starts), PENDING, np.int32)
        self._lock = threading.Lock()
        self._last: Survey | None = None

    def start(self) -> "Surveyor":
        self.batch.start(self._new_review)
        return self

    def _new_review(self) -> Review:
        return partial(self._review, Polisher(self.problem), self.batch.ledger)

    def _review(self, polisher: Polisher, ledger: Ledger, chosen: Indices) -> None:
        stops = ledger.stops[chosen]
        polished = polisher.polish(ledger.ends[chosen], ledger.values[chosen], stops)
        keys = keys_of(kinds_of(polished, stops, self._unstable), polished, self._floor)
        values = np.nan_to_num(polished.values, nan=np.inf, posinf=np.inf, neginf=-np.inf)
        by_key = np.lexsort((chosen, values, keys))
        distinct, firsts, counts = np.unique(keys[by_key], return_index=True, return_counts=True)
        with self._lock:
            numbers = []
            for key, k in zip(distinct.tolist(), by_key[firsts].tolist(), strict=True):
                end = float(values[k]), int(chosen[k]), key & 15, polished.points[k].copy()
                numbers.append(self._numbers.setdefault(key, len(self._lowest)))
                if numbers[-1] == len(self._lowest):
                    self._lowest.append(end)
                elif end[:2] < self._lowest[numbers[-1]][:2]:
                    self._lowest[numbers[-1]] = end
            self._number_of[chosen[by_key]] = np.repeat(np.array(numbers, np.int32), counts)

    def survey(self) -> Survey:
        if self._last and not self._last.running:
            return self._last
        running, ledger = self.batch.busy, self.batch.ledger
        with self._lock:
            lowest, number_of = list(self._lowest), self._number_of.copy()
        self._landings = {
            start: self._landings.get(start) or landing(self.problem, kind, value, point)
            for value, start, kind, point in lowest
        }
        distinct, groups = merge(list(self._landings.values()), self._floor)
        outcome_of = np.append(groups, PENDING)[number_of]
        # A stable sort of 16-bit numbers is a radix sort, in linear time.
        by_outcome = np.argsort(
            outcome_of.astype(np.int16 if len(distinct) < 2**15 else int), kind="stable"
        )
        ends = np.cumsum(np.bincount(outcome_of + 1, minlength=len(distinct) + 1))
        outcomes = [
            Outcome(
                one, len(rows), _median(ledger.iterations[rows]), _median(ledger.evaluations[rows])
            )
            for one, rows in zip(distinct, np.split(by_outcome, ends)[1:], strict=False)
        ]
        self._last = Survey(
            self.spec, ledger.starts, ledger.ends, ledger.stops, ledger.iterations,
            ledger.evaluations, ledger.values, ledger.scores, outcomes, outcome_of, self._floor,
            self.batch.seconds, running,
        )  # fmt: skip
        return self._last


def _median(counts: Indices) -> float:
    return float(np.median(counts)) if len(counts) > 1 else float(counts[0])


def survey_of(problem: Problem, spec: MultiStart, seed: int, threads: int = 0) -> Survey:
    surveyor = Surveyor(problem, spec, seed, threads).start()
    surveyor.batch.finish()
    return surveyor.survey()
