"""Charts of a multi-start: the final values, the best for the effort, and F between outcomes."""

import math
from abc import abstractmethod

import numpy as np
from matplotlib.artist import Artist
from matplotlib.patches import Patch

from core import notation
from core.figures.chart import Chart
from core.figures.plot import legend_sample, line_properties
from core.figures.scales import Scale, extremes
from core.i18n import later, tr
from core.multistart.picture import Picture
from core.multistart.survey import starts_for
from core.multistart.tables import letters
from core.palette import INK, MUTED, Style, style_of

BINS = 48
# A histogram of more starts than this is taken from an even sample of them.
MOST_SAMPLED = 30_000


def _style(index: int) -> Style:
    """From black on, since the first colours are the minima's."""
    return style_of(index + 2)


def _value_scale(scene: Picture) -> Scale:
    return Scale.over([extremes(values) for values in scene.findings.ranked_values.values()])


class FinalValues(Chart[Picture]):
    key = "final-values"
    title = later("Final F")

    def draw(self, scene: Picture) -> None:
        findings, scale = scene.findings, _value_scale(scene)
        edges, width = np.linspace(0, 1, BINS + 1)[:-1], 1 / BINS
        survey = findings.surveys[scene.index]
        rows = np.flatnonzero(survey.outcome_of >= 0)
        rows = rows[:: 1 + len(rows) // MOST_SAMPLED]
        palette = list(dict.fromkeys(entry.colour for entry in findings.entries))
        colour_of = np.array([palette.index(entry.colour) for entry in findings.entries], int)
        entries = findings.entry_of[scene.index][survey.outcome_of[rows]]
        shown = np.array([entry.landing.kind != "diverged" for entry in findings.entries], bool)
        bins = np.clip(scale.fraction(survey.values[rows[shown[entries]]]) * BINS, 0, BINS - 1)
        shares = np.zeros((len(palette), BINS))
        np.add.at(
            shares, (colour_of[entries[shown[entries]]], bins.astype(int)), 100 / max(len(rows), 1)
        )
        tops = shares.cumsum(axis=0)
        tallest = float(tops.max(initial=1.0))
        heights = Scale(0, 1.08 * tallest, log=False)
        self.frame(scale, heights, tr("Final F"), tr("% of starts"))
        colours, columns = np.nonzero(shares)
        low, high = (heights.fraction(part[colours, columns]) for part in (tops - shares, tops))
        self.draw_bars(edges[columns], 0.88 * width, low, high, [palette[c] for c in colours])

    def key_of(self, scene: Picture) -> object:
        return scene.findings, scene.index

    def subject(self) -> str:
        return letters(self.scene.findings)[self.scene.index]


class _BestValues(Chart[Picture]):
    """The lowest F among k random starts: the median as a line, and up to its 95th percentile."""

    @abstractmethod
    def cost(self, scene: Picture, index: int) -> tuple[float, str]:
        """Of one start along the horizontal axis, and that axis's name."""

    def key_of(self, scene: Picture) -> object:
        return scene.findings

    def draw(self, scene: Picture) -> None:
        findings, heights = scene.findings, _value_scale(scene)
        ranked = {index: values for index, values in findings.ranked_values.items() if len(values)}
        costs = {index: self.cost(scene, index)[0] for index in ranked} or {0: 1.0}
        needs = (
            min(starts_for(0.99, findings.success(i)), len(ranked[i])) * costs[i] for i in ranked
        )
        low = math.floor(math.log10(min(costs.values())))
        across = Scale(
            low, max(low + 1, math.ceil(math.log10(2 * max(needs, default=1)))), log=True
        )
        self.frame(across, heights, self.cost(scene, scene.index)[1], tr("Best F"), top=16)
        for index, values in ranked.items():
            counts = np.unique(np.geomspace(1, 10**across.high / costs[index] + 1, 90).round())
            x, style = across.fraction(counts * costs[index]), _style(index)
            median, unlucky = (
                np.minimum(
                    heights.fraction(
                        values[(len(values) * (1 - miss ** (1 / counts))).astype(int)]
                    ),
                    2,
                )
                for miss in (0.5, 0.05)
            )
            self.axes.fill_between(
                x, median, unlucky, step="post", color=style.colour, alpha=0.16, lw=0
            )
            self.axes.plot(x, median, drawstyle="steps-post", lw=1.7, **line_properties(style))
        lines = [legend_sample(_style(index)) for index in ranked]
        names = [letters(findings)[index] or tr("median") for index in ranked]
        self.axes.legend(
            [*lines, Patch(color=MUTED, alpha=0.2, linewidth=0)], [*names, tr("95% of the time")],
            fontsize=7.5, loc="lower right", bbox_to_anchor=(1.03, 1), ncols=4, borderaxespad=0,
            borderpad=0.1, markerscale=0, columnspacing=0.8, handlelength=1.4, handletextpad=0.4,
        )  # fmt: skip

    def legend_entries(self) -> list[tuple[Artist, str]]:
        titles = self.scene.findings.experiment.multistart_titles()
        labels = letters(self.scene.findings).items()
        return [(legend_sample(_style(i)), f"{letter} {titles[i]}".strip()) for i, letter in labels]


class BestByStarts(_BestValues):
    key = "best-by-starts"
    title = later("Best F by starts used")

    def cost(self, scene: Picture, index: int) -> tuple[float, str]:
        return 1, tr("Starts used")


class BestByEvaluations(_BestValues):
    key = "best-by-evaluations"
    title = later("Best F at equal cost")

    def cost(self, scene: Picture, index: int) -> tuple[float, str]:
        return scene.findings.surveys[index].mean_evaluations, tr("Evaluations spent")


class ProfileChart(Chart[Picture]):
    key = "profile"
    title = later("F between two outcomes")

    def key_of(self, scene: Picture) -> object:
        return scene.profile

    def draw(self, scene: Picture) -> None:
        if (profile := scene.profile) is None:
            self.explain(tr("It takes two distinct outcomes."))
            return
        between = profile.values[np.abs(profile.along - 0.5) <= 0.501]
        least, _, most = extremes(between)
        heights = Scale.linear(least, most + 0.15 * (most - least))
        across = Scale(profile.along[0], profile.along[-1], log=False)
        ends = {
            float(across.fraction(at)): one
            for at, one in enumerate((profile.first, profile.second))
        }
        distance = np.linalg.norm(profile.first.landing.point - profile.second.landing.point)
        name = tr("Straight line, {length} long", length=notation.number(float(distance), 3))
        self.frame(across, heights, name, "F", {x: entry.title for x, entry in ends.items()})
        x, y = across.fraction(profile.along), np.minimum(heights.fraction(profile.values), 2)
        self.axes.fill_between(x, 0, y, color=MUTED, alpha=0.12, linewidth=0)
        self.axes.plot(x, y, color=INK, linewidth=1.5)
        for at, entry in ends.items():
            self.axes.plot(
                at, heights.fraction(entry.landing.value), "o", color=entry.colour, markersize=8,
                markeredgecolor="white",
            )  # fmt: skip
