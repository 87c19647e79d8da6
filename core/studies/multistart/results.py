"""Runs a multi-start, and sums up what it has found so far."""

import math
import threading
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from core.compiled import Indices, Matrix, Vector
from core.engine.batch import Batch, BatchResults, Review
from core.engine.endings import has_diverged, sharp_rate
from core.engine.stationary import USUAL_EVALUATIONS, Classifier
from core.engine.tuning import suited
from core.lab.multistart_spec import MultiStart
from core.methods.backprop import patterns_per_update
from core.problems import Problem
from core.studies.jobs import BatchJob
from core.studies.multistart.outcomes import EndPoint, end_point, keys_of, kinds_of, merge

PENDING = -1


@dataclass(frozen=True, eq=False)
class Outcome:
    end_point: EndPoint
    count: int
    median_iterations: float
    median_evaluations: float


@dataclass(frozen=True, eq=False)
class MultiStartResult:
    """A row per start. Only the rows that have an outcome may be read."""

    # With the settings that were chosen for it.
    spec: MultiStart
    # What the method descends, which on a table may be another loss than the experiment's.
    surface: Problem
    starts: Matrix
    ends: Matrix
    stops: Indices
    iterations: Indices
    evaluations: Indices
    gradients: Indices
    hessians: Indices
    values: Vector
    # What starts are compared by: the validation error where there is one, and else F.
    scores: Vector
    # Stationary points by F, then the other kinds; and which one each start came to, or PENDING.
    outcomes: list[Outcome]
    outcome_of: Indices
    seconds: float
    running: bool

    @cached_property
    def finished(self) -> int:
        return sum(outcome.count for outcome in self.outcomes)

    @property
    def stopped(self) -> bool:
        return not self.running and self.finished < len(self.starts)

    def mean(self, counts: Indices) -> float:
        return int(counts.sum(where=self.outcome_of >= 0)) / self.finished if self.finished else 1.0

    @cached_property
    def mean_evaluations(self) -> float:
        return self.mean(self.evaluations)

    @cached_property
    def mean_cost(self) -> float:
        """F or a gradient counts 1, and a Hessian or Jacobian 1 for each parameter."""
        cost = self.mean_evaluations + self.mean(self.gradients)
        cost += self.surface.size * self.mean(self.hessians)
        if batch_size := patterns_per_update(self.spec.settings):
            cost *= batch_size / max(self.surface.objective().cost_in_patterns, batch_size)
        return cost

    @cached_property
    def reached(self) -> Vector:
        """Each start's score; infinite where it diverged or is pending."""
        failed = np.array([one.end_point.kind == "diverged" for one in self.outcomes] + [True])
        return np.where(failed[self.outcome_of] | np.isnan(self.scores), np.inf, self.scores)


def starts_for(chance: float, share: float) -> float:
    """How many random starts give this chance that at least one succeeds."""
    if not 0 < share < 1:
        return 1 if share else math.inf
    return math.ceil(math.log1p(-chance) / math.log1p(-share) - 1e-9)


class MultiStartJob(BatchJob[MultiStartResult]):
    batch: Batch

    def __init__(self, problem: Problem, spec: MultiStart, seed: int, threads: int = 0) -> None:
        problem = spec.method.surface(problem)
        starts, order = spec.starts.draw(problem, seed), spec.starts.order()
        spec = replace(spec, settings=suited(problem, spec.method, spec.settings, starts, seed))
        self.problem, self.spec = problem, spec
        self.batch = Batch(
            problem, spec.method, spec.settings, seed, starts, order, threads=threads
        )
        self._limit = sharp_rate(spec.method.stability_limit(problem, spec.settings))
        # By key: its number, in order of discovery; and its lowest end's F, start, kind, point,
        # margins and slack.
        self._numbers: dict[int, int] = {}
        self._lowest: list[tuple[float, int, int, Vector, Vector, float]] = []
        self._end_points: dict[int, EndPoint] = {}
        self._number_of = np.full(len(starts), PENDING, np.int32)
        self._lock = threading.Lock()
        self._last: MultiStartResult | None = None
        self.batch.start(self._new_review, USUAL_EVALUATIONS)

    def resume(self) -> None:
        self.batch.resume(self._new_review)
        self._last = None

    def _new_review(self) -> Review:
        return partial(self._review, Classifier(self.problem), self.batch.results)

    def _review(self, classifier: Classifier, results: BatchResults, chosen: Indices) -> None:
        stops, first = results.stops[chosen], results.first_values[chosen]
        verdicts = classifier.classify(
            results.starts[chosen], first, results.ends[chosen], results.values[chosen], stops
        )
        rate, last = self.spec.settings.get("rate") or 0.0, results.last_values[chosen]
        diverged = has_diverged(self.problem, stops, first, last, rate, self._limit)
        keys = keys_of(kinds_of(self.problem, verdicts, diverged), verdicts)
        values = results.scores[chosen] if self.problem.validation else verdicts.values
        values = np.where(np.isnan(values), np.inf, values)
        by_key = np.lexsort((chosen, values, keys))
        distinct, firsts, counts = np.unique(keys[by_key], return_index=True, return_counts=True)
        with self._lock:
            numbers = []
            for key, k in zip(distinct.tolist(), by_key[firsts].tolist(), strict=True):
                margins = verdicts.margins[k].copy(), float(verdicts.slacks[k])
                point = verdicts.points[k].copy()
                end = float(values[k]), int(chosen[k]), key & 15, point, *margins
                numbers.append(self._numbers.setdefault(key, len(self._lowest)))
                if numbers[-1] == len(self._lowest):
                    self._lowest.append(end)
                elif end[:2] < self._lowest[numbers[-1]][:2]:
                    self._lowest[numbers[-1]] = end
            self._number_of[chosen[by_key]] = np.repeat(np.array(numbers, np.int32), counts)

    def result(self) -> MultiStartResult:
        if self._last and not self._last.running:
            return self._last
        running, results = self.batch.busy, self.batch.results
        with self._lock:
            lowest, number_of = list(self._lowest), self._number_of.copy()
        self._end_points = {
            start: self._end_points.get(start)
            or end_point(self.problem, kind, value, point, gaps, slack)
            for value, start, kind, point, gaps, slack in lowest
        }
        distinct, groups = merge(list(self._end_points.values()))
        outcome_of = np.append(groups, PENDING)[number_of]
        # A stable sort of 16-bit numbers is a radix sort, in linear time.
        by_outcome = np.argsort(
            outcome_of.astype(np.int16 if len(distinct) < 2**15 else int), kind="stable"
        )
        ends = np.cumsum(np.bincount(outcome_of + 1, minlength=len(distinct) + 1))
        outcomes = [
            Outcome(
                one,
                len(rows),
                _median(results.iterations[rows]),
                _median(results.evaluations[rows]),
            )
            for one, rows in zip(distinct, np.split(by_outcome, ends)[1:], strict=False)
        ]
        self._last = MultiStartResult(
            self.spec, self.problem, results.starts, results.ends, results.stops,
            results.iterations, results.evaluations, results.gradients, results.hessians,
            results.values, results.scores, outcomes, outcome_of, self.batch.seconds, running,
        )  # fmt: skip
        return self._last


def _median(counts: Indices) -> float:
    return float(np.median(counts)) if len(counts) > 1 else float(counts[0])


def run_multistart(
    problem: Problem, spec: MultiStart, seed: int, threads: int = 0
) -> MultiStartResult:
    return MultiStartJob(problem, spec, seed, threads).finish()
