"""LMS's learning curve, averaged over many seeds, against what theory predicts."""

import numpy as np
from matplotlib.lines import Line2D

from core.base.i18n import N_, tr
from core.base.palette import ACCENT, INK
from core.figures.common.chart import Chart
from core.figures.common.plot import framed
from core.figures.common.scales import Scale, extremes
from core.studies.runs.ensemble import SEEDS, Ensemble


class EnsembleCurve(Chart[Ensemble]):
    key = "lms-mean"
    title = N_("LMS on average")

    def draw(self, scene: Ensemble) -> None:
        steady = scene.mean[scene.mean < 1e3 * scene.mean[0]]
        up = Scale.over([extremes(steady), extremes(steady / 5)], signed=False)
        x, legend = np.linspace(0, 1, len(scene.mean)), []
        for values, name, colour, width, dashes in (
            (scene.one, tr("One run"), "#c3cbd2", 0.7, "-"),
            (scene.mean, tr("Mean of {count}", count=SEEDS), ACCENT, 1.6, "-"),
            (scene.predicted, tr("Predicted"), INK, 1.1, "--"),
        ):
            line = Line2D(*framed(x, up.fraction(values)), color=colour, lw=width, ls=dashes)
            legend.append((self.axes.add_line(line), name))
        across = Scale(0, len(scene.mean) - 1, log=False)
        self.frame(across, up, tr("Iteration"), "F − F*", legend=legend)
