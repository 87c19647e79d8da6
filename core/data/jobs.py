"""What the Your data tab asks of its workers."""

from dataclasses import dataclass, replace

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
    name = source_name(problem.source)[:MAX_TEXT]
    return Experiment(name, problem, (usual_run(problem),) if is_untouched else kept.runs)


def on_recording(experiment: Experiment, problem: Problem) -> Experiment:
    """The same runs, with rates scaled to the new signals' power, and LMS given all of them."""
    assert isinstance(problem, RecordedFilter)
    old, moved = experiment.problem, experiment.afresh_on(problem)
    powers = [np.trace(one.r) for one in (old, problem) if isinstance(one, Filter)]
    scale = powers[0] / powers[1] if len(powers) == 2 and min(powers) > 0 else 1.0
    runs = []
    for run in moved.runs:
        settings = dict(run.settings)
        if "rate" in settings:
            settings["rate"] = min(float(f"{settings['rate'] * scale:.2g}"), 1e12)
        if run.method_key == "lms":
            settings["max_iterations"] = len(problem.measured)
        runs.append(run.changed(settings=settings))
    return replace(moved, runs=tuple(runs))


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
