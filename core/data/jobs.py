"""What the Your data tab asks of its workers."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from core.data.assessment import Assessment, assess
from core.data.source import source_name
from core.lab import Experiment, RunSpec
from core.live import OneShot
from core.methods import METHODS
from core.problems import Filter, Problem, RecordedFilter, TableNetwork
from core.results import Result
from core.section import MAX_TEXT

# Up to this many multiplications for JᵀJ, an iteration of Levenberg-Marquardt is quick.
MARQUARDT_BUDGET = 3e8


def usual_run(problem: TableNetwork) -> RunSpec:
    """Levenberg-Marquardt fits a curve most closely. With many inputs or classes, the gentler
    steps of scaled conjugate gradient generalise better, and it is quicker too."""
    is_curve = not problem.classifies and problem.layers[0] <= 2
    is_small = problem.size**2 * (problem.part_sizes[0] + problem.size) < MARQUARDT_BUDGET
    key = "levenberg-marquardt" if is_curve and is_small else "scaled-conjugate-gradient"
    return RunSpec(key, METHODS[key].defaults())


def on_new_table(experiment: Experiment, problem: TableNetwork) -> Experiment:
    """The user's own choice of runs stays; the one that was chosen for them is chosen again."""
    old = experiment.problem
    is_untouched = isinstance(old, TableNetwork) and experiment.runs in ((), (usual_run(old),))
    kept = experiment.afresh_on(problem)
    # It names a folder in exports, which must not clash with the table's own file.
    name = Path(source_name(problem.source)).stem[:MAX_TEXT]
    return Experiment(name, problem, (usual_run(problem),) if is_untouched else kept.runs)


def on_recording(experiment: Experiment, problem: Problem) -> Experiment:
    """The same runs, each rate the same share of its method's limit, and LMS given every sample."""
    assert isinstance(problem, RecordedFilter)
    old, moved, runs = experiment.problem, experiment.afresh_on(problem), []
    for run in moved.runs:
        settings, by_sample = dict(run.settings), run.method_key == "lms"
        if "rate" in settings and (after := _power(problem, by_sample)) > 0:
            before = _power(old, by_sample) if isinstance(old, Filter) else 1.0
            # A recording is long, so LMS can afford a smaller rate, and rest closer.
            calmer = 0.1 if by_sample and not old.is_from_table else 1.0
            settings["rate"] = min(float(f"{settings['rate'] * calmer * before / after:.2g}"), 1e12)
        if by_sample:
            settings["max_iterations"] = len(problem.measured)
        runs.append(run.changed(settings=settings))
    return replace(moved, runs=tuple(runs))


def _power(problem: Filter, by_sample: bool) -> float:
    """What a stable rate is inversely proportional to."""
    return float(np.trace(problem.r) if by_sample else np.linalg.eigvalsh(problem.r)[-1])


@dataclass(frozen=True)
class Moment:
    problem: TableNetwork
    result: Result
    # None for the weights that the run ended with.
    row: int | None


class Assessor(OneShot):
    def answer(self, moment: Moment) -> Assessment:
        result = moment.result
        x = result.point if moment.row is None else result.trace.points[moment.row]
        assessment = assess(moment.problem, x)
        _ = assessment.metrics
        return assessment
