"""What an experiment's multi-starts found, side by side."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.base.i18n import tr
from core.base.palette import outcome_colour
from core.compiled import Vector
from core.lab.model import Experiment
from core.problems.loss import Loss
from core.studies.multistart.outcomes import KIND_NAMES, EndPoint, merge
from core.studies.multistart.results import PENDING, MultiStartResult, Outcome

# A place outside the box is set apart, unless it draws this share of the starts.
MAIN_SHARE = 0.2
# A start with no verdict has reached the lowest F if it is within this share of F's usual spread.
AS_LOW = 1e-9


@dataclass(frozen=True, eq=False)
class ComparedOutcome:
    """One distinct outcome, and how each multi-start came to it, if it did."""

    end_point: EndPoint
    # Among its kind, from 1.
    number: int
    # It holds the lowest F that any start reached, or is as low.
    is_best: bool
    is_outside: bool
    is_apart: bool
    by_multistart: dict[int, Outcome]

    @property
    def title(self) -> str:
        name = tr(KIND_NAMES[self.end_point.kind])
        title = f"{name} {self.number}" if self.end_point.is_stationary else name
        return tr("{outcome}, outside the box", outcome=title) if self.is_outside else title

    @property
    def colour(self) -> str:
        return outcome_colour(self.end_point.kind, self.number)


class MultiStartComparison:
    """`remembered` outcomes keep their numbers and colours taken, so that zooming changes none."""

    def __init__(
        self,
        experiment: Experiment,
        seed: int,
        results: dict[int, MultiStartResult],
        remembered: Sequence[EndPoint] = (),
    ) -> None:
        self.experiment, self.seed, self.results = experiment, seed, results
        found = [(index, one) for index, result in results.items() for one in result.outcomes]
        known, groups = merge([*(one.end_point for _, one in found), *remembered])
        reached: dict[int, dict[int, Outcome]] = {group: {} for group in range(len(known))}
        for (index, outcome), group in zip(found, groups.tolist(), strict=False):
            reached[group][index] = outcome
        outside = [self._is_outside(one) for one in known]
        main = {*groups[len(found) :].tolist()} | {
            group
            for group, outcomes in reached.items()
            if not outside[group]
            or any(one.count >= MAIN_SHARE * results[i].finished for i, one in outcomes.items())
        }
        self.known = [known[group] for group in sorted(main) if known[group].is_stationary]
        # Two losses cannot be compared, so each has its own best.
        self._lowest: dict[Loss | None, float] = {}
        best: list[EndPoint] = []
        for loss in {result.surface.loss for result in results.values()}:
            ended = [g for g in reached if known[g].kind != "diverged" and known[g].loss == loss]
            rivals = [known[group] for group in [g for g in ended if g in main] or ended]
            self._lowest[loss] = min((one.value for one in rivals), default=-np.inf)
            best += self._best_among(rivals, loss)
        self.mixes_losses = len(self._lowest) > 1
        counts: Counter[str] = Counter()
        self.outcomes: list[ComparedOutcome] = []
        places = {}
        for group in sorted(reached, key=lambda group: group not in main):
            one = known[group]
            counts[one.kind] += 1
            if reached[group]:
                places[group] = len(self.outcomes)
                flags = one in best, outside[group], group not in main
                self.outcomes.append(ComparedOutcome(one, counts[one.kind], *flags, reached[group]))
        # By multi-start: where its outcomes are in that list, then PENDING, so that −1 stays −1.
        self.compared_of = {
            index: np.array(
                [places[g] for (i, _), g in zip(found, groups.tolist(), strict=False) if i == index]
                + [PENDING]
            )
            for index in results
        }

    def _best_among(self, rivals: list[EndPoint], loss: Loss | None) -> list[EndPoint]:
        lowest = self._lowest[loss]
        # A plateau's slack is how far it slopes, and is no doubt about its lowest F.
        tied = [one for one in rivals if one.value - one.slack * (one.kind != "plateau") <= lowest]
        best = [one for one in tied if one.is_stationary] or tied
        if loss:
            # A network that fits exactly with a saturated neuron has fitted no worse for that.
            surface = next(one.surface for one in self.results.values() if one.surface.loss == loss)
            most = lowest + AS_LOW * surface.scales.variation
            best += [one for one in rivals if one.kind == "plateau" and one.value <= most]
        return best

    def _is_outside(self, one: EndPoint) -> bool:
        """Of an isolated point. A network's twins are one outcome, which has no single place."""
        boxes = [result.spec.starts for result in self.results.values()]
        return one.fingerprint is one.point and all(
            box.sampling not in ("points", "nguyen-widrow")
            and (np.abs(np.clip(one.point, box.low, box.high) - one.point) > one.margins).any()
            for box in boxes
        )

    @property
    def running(self) -> bool:
        return any(result.running for result in self.results.values())

    def lowest(self, index: int) -> float:
        """The lowest known of the F that a multi-start minimises; −∞ if every start diverged."""
        return self._lowest[self.results[index].surface.loss]

    def success(self, index: int) -> float:
        """The share of one multi-start's finished starts that reached the best outcome."""
        result = self.results[index]
        hits = 0
        for compared in self.outcomes:
            if compared.is_best and (outcome := compared.by_multistart.get(index)):
                if compared.end_point.is_stationary:
                    hits += outcome.count
                else:
                    reached = result.scores[result.outcome_of == result.outcomes.index(outcome)]
                    most = self.lowest(index) + AS_LOW * result.surface.scales.variation
                    hits += int((reached <= most).sum())
        return hits / max(result.finished, 1)

    @cached_property
    def ranked_values(self) -> dict[int, Vector]:
        """Each multi-start's scores, ascending; infinite where a start diverged."""
        return {
            index: np.sort(result.reached)[: result.finished]
            for index, result in self.results.items()
        }

    def best_start(self, index: int) -> int | None:
        """The one with the lowest score, but for those that diverged or are set apart."""
        result = self.results[index]
        apart = np.array([self.outcomes[k].is_apart for k in self.compared_of[index][:-1]] + [True])
        for values in (np.where(apart[result.outcome_of], np.inf, result.reached), result.reached):
            if (values < np.inf).any():
                return int(values.argmin())
        return None

    def seconds_left(self) -> float:
        return max(
            (
                result.seconds * (len(result.starts) / result.finished - 1)
                for result in self.results.values()
                if result.running and result.finished
            ),
            default=0.0,
        )
