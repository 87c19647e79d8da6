"""Everything that the plots of one experiment show."""

from dataclasses import dataclass

from core.problems import Problem
from core.relief import Relief, relief_of
from core.results import Result, Solution


@dataclass(frozen=True, eq=False)
class Scene:
    solution: Solution
    relief: Relief
    # The run in front, by position in the experiment.
    selected: int
    # The learning curves' quantity; empty for the one that suits the problem.
    quantity: str = ""
    # The 3D surface's azimuth and elevation, in degrees.
    angles: tuple[float, float] = (-35.0, 32.0)
    # While the start is dragged, axes keep their limits, so that only the paths need drawing.
    steady: bool = False

    @property
    def problem(self) -> Problem:
        return self.solution.experiment.problem

    @property
    def featured(self) -> tuple[int, Result] | None:
        """The selected run, or the first if that one is off."""
        results = self.solution.results
        index = self.selected if self.selected in results else next(iter(results), None)
        return None if index is None else (index, results[index])


def scene_of(solution: Solution) -> Scene:
    experiment, seed = solution.experiment, solution.seed
    relief = relief_of(experiment.problem, seed, experiment.shown_view(seed))
    return Scene(solution, relief, experiment.first_selection())
