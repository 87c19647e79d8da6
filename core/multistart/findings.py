"""What an experiment's multi-starts found, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.compiled import Vector
from core.i18n import tr
from core.lab import Experiment
from core.multistart.outcomes import KIND_NAMES, VALUE_TOLERANCE, Landing, merge
from core.multistart.survey import PENDING, Outcome, Survey
from core.palette import outcome_colour


@dataclass(frozen=True, eq=False)
class Entry:
    """One distinct outcome, and how each multi-start came to it, if it did."""

    landing: Landing
    # Among its kind, from 1.
    number: int
    is_best: bool
    by_survey: dict[int, Outcome]

    @property
    def title(self) -> str:
        name = tr(KIND_NAMES[self.landing.kind])
        return f"{name} {self.number}" if self.landing.is_stationary else name

    @property
    def colour(self) -> str:
        return outcome_colour(self.landing.kind, self.number)


class Findings:
    """`remembered` outcomes keep their numbers and colours taken, so that zooming changes none."""

    def __init__(
        self,
        experiment: Experiment,
        seed: int,
        surveys: dict[int, Survey],
        remembered: Sequence[Landing] = (),
    ) -> None:
        self.experiment, self.seed, self.surveys = experiment, seed, surveys
        found = [(index, one) for index, survey in surveys.items() for one in survey.outcomes]
        floor = max((survey.floor for survey in surveys.values()), default=0.0)
        self.known, groups = merge([*(one.landing for _, one in found), *remembered], floor)
        reached: dict[int, dict[int, Outcome]] = {}
        for (index, outcome), group in zip(found, groups.tolist(), strict=False):
            reached.setdefault(group, {})[index] = outcome
        bottoms = (one.value for one in self.known if one.kind in ("minimum", "plateau"))
        # The lowest known, even if none of these starts reached it.
        self.lowest = lowest = min(bottoms, default=-np.inf)
        counts: dict[str, int] = {}
        self.entries: list[Entry] = []
        places = {}
        for group, one in enumerate(self.known):
            counts[one.kind] = counts.get(one.kind, 0) + 1
            if group in reached:
                is_best = one.kind in ("minimum", "plateau") and (
                    one.value - lowest <= VALUE_TOLERANCE * abs(lowest) + floor
                )
                places[group] = len(self.entries)
                self.entries.append(Entry(one, counts[one.kind], is_best, reached[group]))
        # Per survey: the entry of each of its outcomes, then PENDING, so that −1 maps to itself.
        self.entry_of = {
            index: np.array(
                [places[g] for (i, _), g in zip(found, groups.tolist(), strict=False) if i == index]
                + [PENDING]
            )
            for index in surveys
        }

    @property
    def running(self) -> bool:
        return any(survey.running for survey in self.surveys.values())

    def success(self, index: int) -> float:
        """The share of one multi-start's finished starts that reached the best outcome."""
        survey = self.surveys[index]
        best = [self.entries[entry].is_best for entry in self.entry_of[index][:-1]]
        hits = sum(one.count for one, is_best in zip(survey.outcomes, best, strict=True) if is_best)
        return hits / max(survey.finished, 1)

    @cached_property
    def ranked_values(self) -> dict[int, Vector]:
        """Each multi-start's final values of F, ascending; infinite where a start diverged."""
        ranked = {}
        for index, survey in self.surveys.items():
            failed = np.array([one.landing.kind == "diverged" for one in survey.outcomes] + [True])
            values = np.where(failed[survey.outcome_of], np.inf, survey.values)
            ranked[index] = np.sort(values)[: survey.finished]
        return ranked

    def seconds_left(self) -> float:
        return max(
            (
                survey.seconds * (len(survey.starts) / survey.finished - 1)
                for survey in self.surveys.values()
                if survey.running and survey.finished
            ),
            default=0.0,
        )
