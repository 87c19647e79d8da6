"""What the Your data tab asks of its workers."""

from dataclasses import dataclass, replace

from core.problems import Problem
from core.problems.network.metrics import Assessment, assess
from core.studies.runs.results import RunResult
from core.studies.tasks import OneShot


@dataclass(frozen=True)
class Moment:
    problem: Problem
    result: RunResult
    # None for the weights that the run ended with.
    row: int | None


class Assessor(OneShot):
    def answer(self, moment: Moment) -> Assessment:
        result = moment.result
        x = result.point if moment.row is None else result.trace.points[moment.row]
        assessment = replace(assess(moment.problem, x), end=result.end)
        # Worked out here, so that the window's thread only reads them.
        _ = assessment.metrics, assessment.shortfalls, assessment.dataset.giveaways
        return assessment
