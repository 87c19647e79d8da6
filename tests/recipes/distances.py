"""How far each run is from the optimum. The example in "Adding a plot"."""

import numpy as np

from core.base.i18n import N_, tr
from core.base.palette import style_of
from core.figures.common.chart import Chart
from core.figures.common.plot import framed
from core.figures.common.scales import Scale, extremes
from core.figures.common.scene import Scene
from core.problems import Problem


class Distances(Chart[Scene]):
    key = "distances"
    title = N_("Distance to the optimum")
    part = "detail"

    @staticmethod
    def suits(problem: Problem) -> bool:
        return problem.optimum is not None

    def draw(self, scene: Scene) -> None:
        traces = {index: result.trace for index, result in scene.runs.results.items()}
        distances = {
            index: np.linalg.norm(trace.points - scene.problem.optimum, axis=1)
            for index, trace in traces.items()
        }
        longest = max((trace.iterations[-1] for trace in traces.values()), default=0)
        # A chart is drawn in the unit square, into which its scales map the data.
        across = Scale(0, max(longest, 1), log=False)
        up = Scale.over([extremes(one) for one in distances.values()], signed=False)
        for index, trace in traces.items():
            line = framed(across.fraction(trace.iterations), up.fraction(distances[index]))
            self.axes.plot(*line, color=style_of(index).colour)
        self.frame(across, up, tr("Iteration"), "‖x − x*‖")
