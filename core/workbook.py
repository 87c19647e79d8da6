"""A whole lab's results, each computed when it is first asked for."""

from core.lab import Lab
from core.multistart.findings import Findings
from core.multistart.survey import survey_of
from core.results import Solution, solve


class Workbook:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self._solutions: dict[int, Solution] = {}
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
