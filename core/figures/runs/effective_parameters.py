"""γ by iteration: how many of a network's weights the data determine."""

from collections.abc import Sequence
from dataclasses import replace

from matplotlib.artist import Artist
from matplotlib.figure import Figure

from core.base import notation
from core.base.i18n import N_, tr
from core.base.palette import MUTED
from core.compiled import Matrix, Vector
from core.figures.common.paths import Paths
from core.figures.common.plot import Plot, open_frame
from core.figures.common.scales import Scale
from core.figures.common.scene import RunsScene
from core.figures.runs.learning_curves import frame_iterations
from core.lab.model import Experiment
from core.studies.runs.timeline import Timeline


class EffectiveParameters(Plot[RunsScene]):
    key = "effective-parameters"
    title = N_("Effective parameters")
    part = "detail"

    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        super().__init__(figure, for_page)
        open_frame(self.axes)
        self.axes.set_autoscale_on(False)
        self.paths = Paths(self, "plain")
        (self.all_weights,) = self.axes.plot(
            [], [], color=MUTED, linewidth=1, linestyle="--", transform=self.axes.transAxes
        )

    @staticmethod
    def runs_of(experiment: Experiment) -> list[int]:
        """Those whose method estimates its own penalty, and so γ."""
        runs, problem = experiment.active_runs(), experiment.problem
        return [i for i, run in runs.items() if run.method.surface(problem).is_penalised]

    def show(self, scene: RunsScene) -> bool:
        shown = self.runs_of(scene.runs.experiment)
        results = {i: one for i, one in scene.runs.results.items() if i in shown}
        runs = replace(scene.runs, results=results)
        # Before the first estimate, every weight that is trained counts.
        counts = (one.trace.column("gamma")[0] for one in results.values() if len(one.trace))
        most = int(max(counts, default=scene.problem.size))
        timeline, scale = Timeline.of(runs).rounded_up(), Scale(0, 1.06 * most, log=False)
        # A method that logs it does so first.
        column = 3 + scene.problem.size

        def project(rows: Matrix) -> tuple[Vector, Vector]:
            return timeline.fraction(rows[:, 0]), scale.fraction(rows[:, column])

        self.paths.show(RunsScene(runs, scene.selected), (timeline, scale, column), project)
        if self.background_is(timeline, scale):
            return False
        self.all_weights.set_data([0, 1], [scale.fraction(most)] * 2)
        legend = [(self.all_weights, tr("All the weights: {count}", count=notation.count(most)))]
        frame_iterations(self, timeline, scale, tr("Effective parameters, γ"), legend)
        return True

    def seek(self, cursor: float) -> None:
        self.paths.seek(cursor)

    def moving(self) -> Sequence[Artist]:
        return self.paths.artists()

    def legend_entries(self) -> list[tuple[Artist, str]]:
        return self.paths.legend_entries()
