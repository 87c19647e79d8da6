"""LMS's learning curve, averaged over many seeds, against what theory predicts."""

import numpy as np

from core.explain.theory import SEEDS, Ensemble
from core.figures.chart import Chart
from core.figures.scales import Scale, extremes
from core.i18n import later, tr
from core.palette import ACCENT, INK


class EnsembleCurve(Chart[Ensemble]):
    key = "lms-mean"
    title = later("LMS on average")

    def draw(self, scene: Ensemble) -> None:
        steady = scene.mean[scene.mean < 1e3 * scene.mean[0]]
        up = Scale.over([extremes(steady), extremes(steady / 5)], signed=False)
        self.frame(Scale(0, len(scene.mean) - 1, log=False), up, tr("Iteration"), "F − F*")
        x = np.linspace(0, 1, len(scene.mean))
        for values, name, colour, width, dashes in (
            (scene.one, tr("One run"), "#c3cbd2", 0.7, "-"),
            (scene.mean, tr("Mean of {count}", count=SEEDS), ACCENT, 1.6, "-"),
            (scene.predicted, tr("Predicted"), INK, 1.1, "--"),
        ):
            heights = np.minimum(up.fraction(values), 2)
            self.axes.plot(x, heights, dashes, color=colour, linewidth=width, label=name)
        self.axes.legend(
            fontsize=7.5, loc="upper right", borderaxespad=0.1, ncols=3, columnspacing=1
        )
