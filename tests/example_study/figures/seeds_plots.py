"""Each seed's final F."""

from functools import partial

from matplotlib.lines import Line2D

from core.base.i18n import N_, tr
from core.base.palette import ACCENT
from core.figures.common.chart import Chart
from core.figures.common.scales import Scale, extremes
from core.figures.studies.study_plots import StudyPlot


class FinalBySeed(Chart):
    key = "seeds"
    title = N_("Final F by seed")

    def draw(self, scene):
        if not len(scene.values):
            self.explain(tr("No run finished."))
            return
        across = Scale(scene.seeds[0] - 1, scene.seeds[-1] + 1, log=False)
        up = Scale.over([extremes(scene.values)])
        places = across.fraction(scene.seeds), up.fraction(scene.values)
        self.axes.add_line(Line2D(*places, color=ACCENT, ls="", marker="o"))
        self.frame(across, up, tr("Seed"), tr("Final F"))


def plots(experiment, hidden):
    names, titles = experiment.run_names(), experiment.run_titles()
    for place in experiment.active_runs():
        yield StudyPlot(f"{names[place]}-seeds", titles[place], FinalBySeed, partial(_part, place))


def _part(place, result):
    return result.parts[place]
