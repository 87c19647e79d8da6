"""Charts of a multi-start: the final values, the best for the effort, and F between outcomes."""

import math
from abc import abstractmethod
from collections.abc import Iterable

import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from core.base import notation
from core.base.i18n import N_, tr
from core.base.palette import INK, MUTED, Style, style_of
from core.compiled import Indices, Vector
from core.figures.common.chart import Chart
from core.figures.common.losses import loss_of, marked
from core.figures.common.plot import framed, in_frame, legend_sample, line_properties
from core.figures.common.scales import Scale, extremes, extremes_of_ends
from core.figures.studies.basins import outcome_colours
from core.problems import Problem
from core.studies.multistart.results import starts_for
from core.studies.multistart.scene import MultiStartScene
from core.studies.multistart.text import letters

BINS = 48
# A histogram of more starts than this is taken from an even sample of them.
MOST_SAMPLED = 30_000


def _style(index: int) -> Style:
    """From black on, since the first colours are the minima's."""
    return style_of(index + 2)


def _losses(scene: MultiStartScene) -> dict[int, str]:
    results = scene.comparison.results
    return {index: loss_of(scene.problem, one.spec.method) for index, one in results.items()}


def _value_scale(scene: MultiStartScene, indices: Iterable[int]) -> Scale:
    """An end outside the box may be anywhere. It counts only if its F is of the size that F has
    inside: at some starts, and at the stationary points found there."""
    comparison, ranges = scene.comparison, []
    for index in indices:
        result, values = comparison.results[index], comparison.ranked_values[index]
        box, end_points = result.spec.starts, (one.end_point for one in result.outcomes)
        inside = [
            one.value
            for one in end_points
            if one.is_stationary and ((box.low <= one.point) & (one.point <= box.high)).all()
        ]
        starts = result.starts[:: 1 + len(result.starts) // 13]
        size = extremes(np.abs(np.r_[inside, scene.problem.values(starts)]))[2]
        if (near := np.abs(values) <= 10 * size).any():
            values = values[near]
        ranges.append(extremes_of_ends(values))
    return Scale.over(ranges)


class FinalValues(Chart[MultiStartScene]):
    key = "final-values"
    title = N_("Final F")

    def draw(self, scene: MultiStartScene) -> None:
        comparison, losses = scene.comparison, _losses(scene)
        result, loss = comparison.results[scene.index], losses[scene.index]
        scale = _value_scale(scene, (index for index in losses if losses[index] == loss))
        rows = np.flatnonzero(result.outcome_of >= 0)
        rows = rows[:: 1 + len(rows) // MOST_SAMPLED]
        outcomes = comparison.compared_of[scene.index][result.outcome_of[rows]]
        ended = np.array(
            [compared.end_point.kind != "diverged" for compared in comparison.outcomes], bool
        )
        places = scale.fraction(result.scores[rows])
        shown = ended[outcomes] & in_frame(places)
        bins = np.minimum(places[shown] * BINS, BINS - 1).astype(int)
        shares = np.zeros((len(comparison.outcomes), BINS))
        np.add.at(shares, (outcomes[shown], bins), 100 / max(len(rows), 1))
        tops = shares.cumsum(axis=0)
        heights = Scale(0, 1.08 * float(tops.max(initial=1.0)), log=False)
        notes = []
        if not shown.all():
            share = notation.percent(1 - shown.mean())
            notes.append(tr("{share} diverged or ended off this scale", share=share))
        self.frame(scale, heights, marked(tr(self.title), loss), tr("% of starts"), notes=notes)
        owners, columns = np.nonzero(shares)
        low, high = (heights.fraction(part[owners, columns]) for part in (tops - shares, tops))
        palette = outcome_colours(comparison, self.in_grey)
        colours = [palette[owner] for owner in owners]
        self.draw_bars(columns / BINS, 0.88 / BINS, low, high, colours)

    def key_of(self, scene: MultiStartScene) -> object:
        return scene.comparison, scene.index

    def subject(self) -> str:
        return letters(self.scene.comparison)[self.scene.index]


def _rank(total: int, miss: float, counts: Vector) -> Indices:
    """The rank that the best of so many starts fails to reach with this chance."""
    return np.asarray(total * (1 - miss ** (1 / counts))).astype(int)


class _BestValues(Chart[MultiStartScene]):
    """The lowest F among k random starts: the median as a line, and up to its 95th percentile."""

    best_name = N_("Best F")

    @abstractmethod
    def cost(self, scene: MultiStartScene, index: int) -> tuple[float, str]:
        """Of one start along the horizontal axis, and that axis's name."""

    def key_of(self, scene: MultiStartScene) -> object:
        return scene.comparison

    def draw(self, scene: MultiStartScene) -> None:
        comparison, heights = scene.comparison, _value_scale(scene, scene.comparison.results)
        ranked = {
            index: values for index, values in comparison.ranked_values.items() if len(values)
        }
        costs = {index: self.cost(scene, index)[0] for index in ranked} or {0: 1.0}
        needs = (
            min(starts_for(0.99, comparison.success(i)), len(ranked[i])) * costs[i] for i in ranked
        )
        low = math.floor(math.log10(min(costs.values())))
        across = Scale(
            low, max(low + 1, math.ceil(math.log10(2 * max(needs, default=1)))), log=True
        )
        losses = _losses(scene)
        is_mixed = len(set(losses.values())) > 1
        legend: list[tuple[Artist, str]] = [
            (
                Line2D([], [], **line_properties(_style(index))),
                marked(letters(comparison)[index] or tr("median"), losses[index] * is_mixed),
            )
            for index in ranked
        ]
        legend.append((Patch(color=MUTED, alpha=0.2, linewidth=0), tr("95% of the time")))
        name = (
            tr("F: two losses, not comparable")
            if is_mixed
            else marked(tr(self.best_name), *losses.values())
        )
        self.frame(across, heights, self.cost(scene, scene.index)[1], name, legend=legend)
        for index, values in ranked.items():
            counts = np.unique(np.geomspace(1, 10**across.high / costs[index] + 1, 90).round())
            x, style = across.fraction(counts * costs[index]), _style(index)
            # These lines are level or upright, so bringing their far ends nearer bends none.
            median, unlucky = (
                heights.fraction(values[_rank(len(values), miss, counts)]).clip(-1, 2)
                for miss in (0.5, 0.05)
            )
            self.axes.fill_between(
                x, median, unlucky, step="post", color=style.colour, alpha=0.16, lw=0
            )
            self.axes.plot(x, median, drawstyle="steps-post", lw=1.7, **line_properties(style))

    def legend_entries(self) -> list[tuple[Artist, str]]:
        titles = self.scene.comparison.experiment.multistart_titles()
        labels = letters(self.scene.comparison).items()
        return [(legend_sample(_style(i)), f"{letter} {titles[i]}".strip()) for i, letter in labels]


class BestByStarts(_BestValues):
    key = "best-by-starts"
    title = N_("Best F by starts used")

    def cost(self, scene: MultiStartScene, index: int) -> tuple[float, str]:
        return 1, tr("Starts used")


class BestByEvaluations(_BestValues):
    key = "best-by-evaluations"
    title = N_("Best F at equal cost")

    def cost(self, scene: MultiStartScene, index: int) -> tuple[float, str]:
        return scene.comparison.results[index].mean_cost, tr("Cost: F or ∇F is 1; ∇²F or J is n")


class ValidationErrors(FinalValues):
    title = N_("Validation error")


class LeastErrorByStarts(BestByStarts):
    title, best_name = N_("Best validation error by starts"), N_("Lowest error")


class LeastErrorByEvaluations(BestByEvaluations):
    title, best_name = N_("Best validation error at equal cost"), N_("Lowest error")


class ProfileChart(Chart[MultiStartScene]):
    key = "profile"
    title = N_("F between two outcomes")

    def key_of(self, scene: MultiStartScene) -> object:
        return scene.profile

    def draw(self, scene: MultiStartScene) -> None:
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
        distance = np.linalg.norm(profile.first.end_point.point - profile.second.end_point.point)
        name = tr("Straight line, {length} long", length=notation.number(float(distance), 3))
        self.frame(
            across,
            heights,
            name,
            marked("F", loss_of(scene.problem)),
            {x: compared.title for x, compared in ends.items()},
        )
        # A long name grows towards the middle, or the figure's edge would cut it.
        for text, side in zip(self.axes.get_xticklabels(), ("left", "right"), strict=True):
            text.set(ha=side if len(text.get_text()) > 14 else "center")
        x, y = across.fraction(profile.along), heights.fraction(profile.values)
        self.axes.fill_between(x, 0, y.clip(-1, 2), color=MUTED, alpha=0.12, linewidth=0)
        self.axes.plot(*framed(x, y), color=INK, linewidth=1.5)
        for at, compared in ends.items():
            self.axes.plot(
                at, np.interp(at, x, y), "o", color=compared.colour, markersize=8,
                markeredgecolor="white",
            )  # fmt: skip


def charts_for(problem: Problem) -> tuple[type[Chart[MultiStartScene]], ...]:
    """First the one for each multi-start; then those that they share, by starts and by cost."""
    if problem.validation:
        return ValidationErrors, LeastErrorByStarts, LeastErrorByEvaluations
    return FinalValues, BestByStarts, BestByEvaluations, ProfileChart
