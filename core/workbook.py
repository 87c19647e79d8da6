"""A whole lab's results, each computed when it is first asked for."""

from core.data.assessment import Assessment, assess
from core.lab import Lab
from core.multistart.findings import Findings
from core.multistart.survey import survey_of
from core.problems import TableNetwork
from core.results import Solution, solve
from core.sweep.results import SweepResult, sweep_of


class Workbook:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self._solutions: dict[int, Solution] = {}
        self._sweeps: dict[tuple[int, int], SweepResult] = {}
        self._findings: dict[int, Findings] = {}

    def solution(self, index: int) -> Solution:
        if index not in self._solutions:
            self._solutions[index] = solve(self.lab.experiments[index], self.lab.seed)
        return self._solutions[index]

    def solutions(self) -> list[Solution]:
        return list(map(self.solution, range(len(self.lab.experiments))))

    def findings(self, index: int) -> Findings:
        if index not in self._findings:
            experiment, seed = self.lab.experiments[index], self.lab.seed
            surveys = (survey_of(experiment.problem, one, seed) for one in experiment.multistarts)
            self._findings[index] = Findings(experiment, seed, dict(enumerate(surveys)))
        return self._findings[index]

    def sweep(self, index: int, run: int) -> SweepResult:
        if (index, run) not in self._sweeps:
            self._sweeps[index, run] = sweep_of(self.lab.experiments[index], run, self.lab.seed)
        return self._sweeps[index, run]

    def assessment(self, index: int, run: int) -> Assessment:
        problem = self.lab.experiments[index].problem
        assert isinstance(problem, TableNetwork)
        return assess(problem, self.solution(index).results[run].point)
