"""What each repeat is run on: a seed, a problem and a start, which all the methods share."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.compiled import Indices, Vector
from core.datasets.folds import fold_parts, is_in_time_order, tested_on_validation
from core.datasets.split import VALIDATION
from core.lab.compare_section import COMPARE, Hidden, resized
from core.lab.model import SEED, Experiment, RunSpec
from core.problems import Problem
from core.problems.map_view import Point
from core.settings.parameters import Settings
from core.settings.toml_section import Section


def divided(problem: Problem, parts: Indices) -> Problem:
    """Built anew, so that its scaling and gap filling are fitted on these training rows."""
    return type(problem)(Section(problem.source, context=replace(problem.context, parts=parts)))


@dataclass(frozen=True, eq=False)
class Cases:
    experiment: Experiment
    seed: int

    @cached_property
    def settings(self) -> Settings:
        return COMPARE.settings(self.experiment)

    @property
    def has_folds(self) -> bool:
        return bool(self.settings["folds"])

    @property
    def count(self) -> int:
        return int(self.settings["folds"] or self.settings["repeats"])

    @property
    def has_sizes(self) -> bool:
        return bool(self.settings["hidden"])

    @property
    def sizes(self) -> tuple[Hidden | None, ...]:
        network = self.experiment.problem.network
        return self.settings["hidden"] or (network.layers[1:-1] if network else None,)

    @cached_property
    def problems(self) -> list[Problem]:
        """One for each size."""
        problem = self.experiment.problem
        return [resized(problem, one) for one in self.settings["hidden"] or ()] or [problem]

    @property
    def keeps_starts(self) -> bool:
        """On simulated signals, it is those that the seed changes."""
        return bool(self.experiment.problem.signals and not self.experiment.problem.table)

    @cached_property
    def box(self) -> tuple[Point, Point] | None:
        """The map's, where the starts are drawn from it."""
        experiment, problem = self.experiment, self.experiment.problem
        if problem.network or self.keeps_starts:
            return None
        ranges = dict(enumerate(map(problem.default_range, problem.names)))
        if not experiment.follows_runs:
            view = experiment.shown_view(self.seed)
            ranges |= zip(view.axes, zip(view.low, view.high, strict=True), strict=True)
        low, high = zip(*ranges.values(), strict=True)
        return low, high

    def seed_of(self, repeat: int) -> int:
        return (self.seed + repeat) % (int(SEED.high) + 1)

    def problem_of(self, size: int, repeat: int) -> Problem:
        problem = self.problems[size]
        if self.has_folds and problem.dataset:
            return divided(problem, fold_parts(problem.dataset, self.count, repeat, self.seed))
        return problem.reseeded(self.seed_of(repeat))

    @property
    def can_choose_size(self) -> bool:
        dataset = self.experiment.problem.dataset
        if len(self.sizes) < 2 or not dataset:
            return False
        has_rows_to_spare = is_in_time_order(dataset) or not dataset.equal.is_too_small
        return has_rows_to_spare or dataset.split[VALIDATION] > 0

    def validating_problem(self, size: int, repeat: int) -> Problem:
        """The same, with validation rows in place of the test rows."""
        seed, problem = self.seed_of(repeat), self.problems[size]
        dataset = (problem if self.has_folds else problem.reseeded(seed)).dataset
        assert dataset
        parts = (
            fold_parts(dataset, self.count, repeat, self.seed) if self.has_folds else dataset.parts
        )
        return divided(problem, tested_on_validation(dataset, parts, seed))

    def start_of(self, problem: Problem, run: RunSpec, repeat: int) -> Vector:
        seed = self.seed_of(repeat)
        if problem.network:
            return problem.network.fresh_start([seed])
        if self.box:
            return np.random.default_rng(seed).uniform(*self.box, problem.size)
        return np.array(self.experiment.start_of(run, seed))

    def opened(self, repeat: int, experiment: Experiment) -> Experiment:
        """With the starts that make its runs this repeat, once the lab has that repeat's seed."""
        problem, runs = experiment.problem, []
        usual = problem.default_start(self.seed_of(repeat))
        for run in experiment.runs:
            start = self.start_of(problem, run, repeat)
            is_usual = np.array_equal(start, usual)
            runs.append(run.changed(start=None if is_usual else tuple(start.tolist())))
        # A map with no view of its own would follow the starts, and take the box with it.
        is_pinned = self.box and not experiment.follows_runs
        view = experiment.shown_view(self.seed) if is_pinned else experiment.view
        return replace(experiment, runs=tuple(runs), view=view)
