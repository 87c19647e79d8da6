"""What the Your data tab asks of its workers."""

from dataclasses import dataclass
from pathlib import Path

from core.datasets.source import source_name
from core.lab.model import Experiment, RunSpec
from core.methods import METHODS
from core.problems import TableNetwork
from core.problems.network.metrics import Assessment, assess
from core.settings.toml_section import MAX_TEXT
from core.studies.runs.results import RunResult
from core.studies.tasks import OneShot

# Up to this many multiplications for JᵀJ, an iteration of Levenberg-Marquardt is quick.
MARQUARDT_BUDGET = 3e8


def default_run(problem: TableNetwork) -> RunSpec:
    """Levenberg-Marquardt fits a curve most closely. With many inputs or classes, the gentler
    steps of scaled conjugate gradient generalise better, and it is quicker too."""
    is_curve = not problem.classifies and problem.layers[0] <= 2
    is_small = problem.size**2 * (problem.part_sizes[0] + problem.size) < MARQUARDT_BUDGET
    key = "levenberg-marquardt" if is_curve and is_small else "scaled-conjugate-gradient"
    return RunSpec(key, METHODS[key].defaults())


def on_new_table(experiment: Experiment, problem: TableNetwork) -> Experiment:
    """The user's own choice of runs stays; the one that was chosen for them is chosen again."""
    old = experiment.problem
    is_untouched = isinstance(old, TableNetwork) and experiment.runs in ((), (default_run(old),))
    kept = experiment.afresh_on(problem)
    # It names a folder in exports, which must not clash with the table's own file.
    name = Path(source_name(problem.source)).stem[:MAX_TEXT]
    return Experiment(name, problem, (default_run(problem),) if is_untouched else kept.runs)


@dataclass(frozen=True)
class Moment:
    problem: TableNetwork
    result: RunResult
    # None for the weights that the run ended with.
    row: int | None


class Assessor(OneShot):
    def answer(self, moment: Moment) -> Assessment:
        result = moment.result
        x = result.point if moment.row is None else result.trace.points[moment.row]
        assessment = assess(moment.problem, x)
        _ = assessment.metrics
        return assessment
