"""A whole lab's results, each computed when it is first asked for."""

from dataclasses import replace

from core.lab.model import Lab
from core.problems.network.metrics import Assessment, assess
from core.studies.multistart.comparison import MultiStartComparison
from core.studies.multistart.results import run_multistart
from core.studies.runs.results import ExperimentResults, log_share, solve
from core.studies.stopped import Stopped
from core.studies.sweep.results import SweepResult, sweep_of


class LabResults:
    def __init__(self, lab: Lab, stopped: Stopped | None = None) -> None:
        self.stopped = stopped.copy() if stopped else Stopped()
        self.lab = self.stopped.without_their_sweeps(lab)
        self._solutions: dict[int, ExperimentResults] = {}
        self._sweeps: dict[tuple[int, int], SweepResult] = {}
        self._findings: dict[int, MultiStartComparison] = {}

    def solution(self, index: int) -> ExperimentResults:
        if index not in self._solutions:
            experiment, seed = self.lab.experiments[index], self.lab.seed
            rest, stopped = experiment, self.stopped.runs(experiment, seed)
            for run in stopped:
                rest = rest.with_run(run, replace(rest.runs[run], enabled=False))
            results = solve(rest, seed, log_share(self.lab.experiments)).results | stopped
            self._solutions[index] = ExperimentResults(
                experiment, seed, dict(sorted(results.items()))
            )
        return self._solutions[index]

    def solutions(self) -> list[ExperimentResults]:
        return list(map(self.solution, range(len(self.lab.experiments))))

    def findings(self, index: int) -> MultiStartComparison:
        if index not in self._findings:
            experiment, seed = self.lab.experiments[index], self.lab.seed
            stopped = self.stopped.surveys(experiment, seed)
            surveys = {
                place: stopped.get(place) or run_multistart(experiment.problem, one, seed)
                for place, one in enumerate(experiment.multistarts)
            }
            self._findings[index] = MultiStartComparison(experiment, seed, surveys)
        return self._findings[index]

    def sweep(self, index: int, run: int) -> SweepResult:
        if (index, run) not in self._sweeps:
            experiment, seed = self.lab.experiments[index], self.lab.seed
            stopped = self.stopped.sweeps(experiment, seed).get(run)
            self._sweeps[index, run] = stopped or sweep_of(experiment, run, seed)
        return self._sweeps[index, run]

    def assessment(self, index: int, run: int) -> Assessment:
        problem = self.lab.experiments[index].problem
        assert problem.dataset
        return assess(problem, self.solution(index).results[run].point)
