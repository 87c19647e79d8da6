"""What the repeats add up to: each method's mean and size, and whether it differs from the best."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.base import notation
from core.compiled import Matrix, Vector
from core.datasets.folds import USUAL_VALIDATION
from core.datasets.split import TEST, TRAINING, VALIDATION
from core.lab.compare_section import Hidden
from core.studies.compare.cases import Cases
from core.studies.compare.repeats import Repeat, Repeats
from core.studies.compare.significance import LEVEL, against_the_best, paired_p
from core.studies.study import StudyResult

# Runs that reach one minimum still differ in F: by up to this much of its unit, or of itself.
SAME_F, SAME_DIGITS = 1e-9, 1e-9
# With fewer pairs, the test has little power.
FEW = 10
USUAL_OVERLAP = USUAL_VALIDATION / (1 - USUAL_VALIDATION)


class Spread(NamedTuple):
    mean: float
    # The sample's, with n − 1.
    sd: float

    @staticmethod
    def of(values: Vector) -> "Spread":
        known = values[np.isfinite(values)]
        with np.errstate(over="ignore"):
            sd = float(known.std(ddof=1)) if len(known) > 1 else math.nan
        return Spread(float(known.mean()) if len(known) else math.nan, sd)


@dataclass(frozen=True, eq=False)
class Entry:
    """One run on one size of network."""

    run: int
    hidden: Hidden | None
    weights: int
    repeats: list[Repeat]
    obstacle: str

    def each(self, name: str) -> Vector:
        return np.array([getattr(repeat, name) for repeat in self.repeats], float)

    def spread(self, name: str = "value") -> Spread:
        return Spread.of(self.each(name))

    @property
    def seconds(self) -> float:
        """The median, which one interruption does not move."""
        return float(np.median(self.each("seconds"))) if self.repeats else math.nan

    @property
    def failed(self) -> int:
        return sum(repeat.has_failed for repeat in self.repeats)

    def quartiles(self, curve: int) -> Matrix | None:
        """Of one of its curves, as three rows. A repeat that has ended stays where it was."""
        curves = [one.curves[curve] for one in self.repeats if curve < len(one.curves)]
        if not curves:
            return None
        table = np.empty((len(curves), max(map(len, curves))))
        for row, one in zip(table, curves, strict=True):
            row[: len(one)], row[len(one) :] = one, one[-1]
        # What has diverged is above all the rest.
        table = np.nan_to_num(table, nan=1e300, posinf=1e300, neginf=-1e300)
        return np.asarray(np.quantile(table, [0.25, 0.5, 0.75], axis=0))


class Verdict(NamedTuple):
    """Of an entry against the best, on the repeats for which both have a result."""

    p: float
    # How much worse it is, on average; exactly 0 if it is the same every time.
    gap: float
    pairs: int
    # In how many of them it did better, and worse.
    wins: int
    losses: int

    @property
    def is_clear(self) -> bool:
        return self.p < LEVEL

    @property
    def is_usually_behind(self) -> bool:
        """A few very bad repeats widen the spread, and can hide that from a test of the mean."""
        return self.losses >= max(FEW, 0.9 * self.pairs)


@dataclass(frozen=True, eq=False)
class Contest:
    best: Entry
    others: dict[Entry, Verdict]

    @property
    def level(self) -> list[Entry]:
        """Those that cannot be told from the best."""
        as_safe = (entry for entry in self.others if entry.failed <= self.best.failed)
        return [entry for entry in as_safe if not self.others[entry].is_clear]


@dataclass(frozen=True, eq=False)
class Standings(StudyResult[Repeats]):
    @cached_property
    def cases(self) -> Cases:
        return Cases(self.experiment, self.seed)

    @property
    def running(self) -> bool:
        return any(part.running for part in self.parts.values())

    @cached_property
    def measure(self) -> str:
        """A key of the test rows' metrics, or "value" for the final F."""
        dataset = self.experiment.problem.dataset
        if not (dataset and (self.cases.has_folds or dataset.part_sizes[TEST])):
            return "value"
        return self.validation_measure

    @property
    def validation_measure(self) -> str:
        dataset = self.experiment.problem.dataset
        return "accuracy" if dataset and dataset.classifies else "rmse"

    def measure_of(self, name: str) -> str:
        """Of a repeat's `value` or `validation`."""
        return self.measure if name == "value" else self.validation_measure

    @cached_property
    def entries(self) -> list[Entry]:
        return [
            Entry(
                run, hidden, part.weights[size], part.finished.get((run, size), []),
                part.obstacles.get((run, size), ""),
            )
            for part in self.parts.values()
            for run in self.experiment.active_runs()
            for size, hidden in enumerate(self.cases.sizes)
        ]  # fmt: skip

    @property
    def progress(self) -> tuple[int, int]:
        """How many repeats have finished, of how many."""
        runnable = [entry for entry in self.entries if not entry.obstacle]
        return sum(len(entry.repeats) for entry in runnable), len(runnable) * self.cases.count

    @cached_property
    def baseline(self) -> Spread:
        by_repeat = {one.number: one.baseline for entry in self.entries for one in entry.repeats}
        return Spread.of(np.array(list(by_repeat.values()), float))

    @cached_property
    def size_contests(self) -> dict[int, Contest]:
        """By run. Only the validation rows have a say."""
        if not self.cases.can_choose_size:
            return {}
        contests = {
            run: self._contest([one for one in self.entries if one.run == run], "validation")
            for run in self.experiment.active_runs()
        }
        return {run: contest for run, contest in contests.items() if contest}

    @cached_property
    def chosen(self) -> Entry | None:
        """The run and size that do best on the validation rows."""
        contest = self._contest([one.best for one in self.size_contests.values()], "validation")
        return contest.best if contest else None

    @cached_property
    def contenders(self) -> list[Entry]:
        """Each run at its chosen size; or at every size, if none could be chosen."""
        return [one.best for one in self.size_contests.values()] or self.entries

    @cached_property
    def contests(self) -> list[Contest]:
        """Between the methods. Test rows never choose a size, so each is then taken by itself."""
        fields = [[one for one in self.entries if one.hidden == size] for size in self.cases.sizes]
        fields = [self.contenders] if self.size_contests else fields
        contests = (self._contest(field, "value") for field in fields)
        return [contest for contest in contests if contest and contest.others]

    def _losses(self, entries: Sequence[Entry], name: str) -> Matrix:
        """Lower is better. A row for each entry, over the repeats that all have finished."""
        shared = set.intersection(*({one.number for one in entry.repeats} for entry in entries))
        measure = self.measure_of(name)
        rows = [
            [getattr(one, name) for one in entry.repeats if one.number in shared]
            for entry in entries
        ]
        return -np.array(rows, float) if measure == "accuracy" else np.array(rows, float)

    def _contest(self, entries: Sequence[Entry], name: str) -> Contest | None:
        """The best is the one that fails least, then has the best mean, then is the smallest."""
        if not (entries := [one for one in entries if np.isfinite(one.each(name)).any()]):
            return None
        losses = self._losses(entries, name)
        if np.isnan(losses).all():
            return None
        ranks = [
            (
                entry.failed,
                notation.significant(np.nan_to_num(Spread.of(row).mean, nan=math.inf), 12),
                entry.weights,
            )
            for entry, row in zip(entries, losses, strict=True)
        ]
        first = ranks.index(min(ranks))
        is_f = name == self.measure == "value"
        same = SAME_DIGITS * np.abs(losses[first]) + is_f * SAME_F * self.parts[0].unit
        gaps = np.delete(losses, first, axis=0) - losses[first]
        gaps[np.abs(gaps) <= same] = 0
        paired = [row[np.isfinite(row)] for row in gaps]
        dataset, overlap = self.experiment.problem.dataset, entries[first].spread("overlap").mean
        if dataset and name == "validation":
            overlap = dataset.split[VALIDATION] / dataset.split[TRAINING] or USUAL_OVERLAP
        chances = against_the_best([paired_p(row, overlap) for row in paired])
        verdicts = [
            Verdict(float(p), Spread.of(row).mean, len(row), int(sum(row < 0)), int(sum(row > 0)))
            for p, row in zip(chances, paired, strict=True)
        ]
        others = [*entries[:first], *entries[first + 1 :]]
        return Contest(entries[first], dict(zip(others, verdicts, strict=True)))
