"""LMS from one start under many seeds, beside what theory predicts of its mean."""

from dataclasses import dataclass

import numpy as np

from core.compiled import Vector
from core.engine.batch import Batch
from core.problems import Problem
from core.studies.jobs import BatchJob
from core.studies.runs.results import ExperimentResults

SEEDS = 200
LONGEST, SHORTEST = 4000, 200


@dataclass(frozen=True, eq=False)
class Ensemble:
    """All curves are of F − F*."""

    run: int
    one: Vector
    mean: Vector
    predicted: Vector
    misadjustment: float
    observed_misadjustment: float


def has_ensemble(problem: Problem) -> bool:
    # A recording has no noise of its own to average over, and the theory is for white noise.
    is_white = problem.signals and problem.signals.is_white
    return bool(is_white and problem.size <= 20 and problem.least_value)


class EnsembleJob(BatchJob[Ensemble | None]):
    """It has a result only once every seed has been run."""

    batch: Batch

    def __init__(self, runs: ExperimentResults, index: int) -> None:
        problem, run = runs.experiment.problem, runs.experiment.runs[index]
        assert problem.signals and problem.least_value
        self._index, self._least = index, problem.least_value
        given = runs.results[index].settings
        rate, start = given["rate"], np.array(runs.experiment.start_of(run, runs.seed))
        eigenvalues, vectors = np.linalg.eigh(2 * problem.signals.r)
        slowest = rate * eigenvalues[eigenvalues > 1e-9 * eigenvalues[-1]].min(initial=1e99)
        length = int(np.clip(14 / max(slowest, 1e-9), SHORTEST, LONGEST))

        self._misadjustment = rate * float(np.trace(problem.signals.r))
        modes = eigenvalues / 2 * (vectors.T @ (start - problem.anchor(start, 0))) ** 2
        with np.errstate(all="ignore"):
            decay = (1 - rate * eigenvalues) ** (2 * np.arange(length + 1)[:, None]) @ modes
        self._predicted = decay + self._misadjustment * self._least

        settings = {**given, "max_iterations": length, "gradient_tol": 0.0}
        settings |= {"goal": None, "pattern_error_tol": None}
        seeds, starts = runs.seed + np.arange(SEEDS), np.tile(start, (SEEDS, 1))
        self.batch = Batch(problem, run.method, settings, seeds, starts, with_curves=True)
        self.batch.start()

    def result(self) -> Ensemble | None:
        if not self.batch.finished.all():
            return None
        curves, least = self.batch.results.curves, self._least
        with np.errstate(all="ignore"):
            mean = curves.mean(axis=0) - least
            observed = float(mean[(1 - len(mean)) // 3 :].mean() / least)
        return Ensemble(
            self._index, curves[0] - least, mean, self._predicted, self._misadjustment, observed
        )
