"""What a step tried: F along the line that it searched, or as its damping varies."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D

from core.base.i18n import N_, tr
from core.base.palette import INK, MODEL, MUTED
from core.compiled import Matrix
from core.explain.step_profile import Profile
from core.figures.common.chart import Chart
from core.figures.common.plot import framed, in_frame
from core.figures.common.scales import Scale
from core.figures.explain.step_marks import MARKS

# The intervals are bars under the curve, in this share of the chart's height.
MOST_INTERVALS, BAND = 8, 0.36


class StepProfile(Chart[Profile]):
    key = "step-search"
    title = N_("What the step tried")

    @np.errstate(all="ignore")
    def draw(self, scene: Profile) -> None:
        first, last = scene.curve[[0, -1], 0].tolist()
        ends = np.log10([first, last]).tolist() if scene.is_damping else (first, last)
        across, up = Scale(ends[0], ends[1], log=scene.is_damping), self._heights(scene)

        def placed(rows: Matrix) -> Matrix:
            return np.array([across.fraction(rows[:, 0]), up.fraction(rows[:, 1])])

        def dots(rows: Matrix, **style: Any) -> Line2D:
            points = placed(rows)
            points = points[:, in_frame(points).all(axis=0)]
            return self.axes.add_line(Line2D(*points, **MARKS["trials"].style | style))

        self.axes.add_line(Line2D(*framed(*placed(scene.curve)), color=INK, linewidth=1.4))
        legend: list[tuple[Artist, str]] = []
        if scene.is_damping:
            level = Line2D([0, 1], [up.fraction(scene.before)] * 2, color=MUTED, lw=1, ls=":")
            name = tr("M before") if scene.is_penalised else tr("F before")
            legend.append((self.axes.add_line(level), name))
        if len(scene.intervals):
            hollow = {"markerfacecolor": "white", "markeredgecolor": MODEL, "markeredgewidth": 1.1}
            located = dots(scene.tried[: scene.locating], markersize=5, **hollow)
            legend.append((located, tr("Interval location")))
            legend.append((dots(scene.tried[scene.locating :], markersize=5), tr("Golden section")))
            self._draw_intervals(across.fraction(scene.intervals[:MOST_INTERVALS]))
        else:
            legend.append((dots(scene.tried, markersize=6), tr("Points tried")))
        beyond = np.nan_to_num(placed(scene.tried), nan=2.0)
        beyond = beyond[0, (beyond[1] > 1) & in_frame(beyond[0])]
        if len(beyond):
            style: dict[str, Any] = {**MARKS["trials"].style, "marker": "^", "markersize": 7}
            above = self.axes.add_line(Line2D(beyond, np.full(len(beyond), 0.97), **style))
            legend.append((above, tr("Off the scale")))
        legend.append((dots(scene.taken, color=INK, marker="*", markersize=10), tr("Step taken")))
        height = "M(x + Δx)" if scene.is_penalised else "F(x + Δx)"
        names = ("μ", height) if scene.is_damping else ("α", "F(x + αp)")
        lowest = BAND * bool(len(scene.intervals))
        ticks = {at: text for at, text in up.ticks(self.size[1] - 50).items() if at >= lowest}
        self.frame(across, up, *names, y_ticks=ticks, legend=legend)

    def _draw_intervals(self, intervals: Matrix) -> None:
        heights = BAND * (1 - (np.arange(len(intervals)) + 1) / (MOST_INTERVALS + 1))
        x = np.pad(intervals.clip(0, 1), ((0, 0), (0, 1)), constant_values=np.nan).ravel()
        self.intervals = self.axes.add_line(
            Line2D(x, np.repeat(heights, 3), color=MODEL, lw=2, alpha=0.55, solid_capstyle="butt")
        )

    @staticmethod
    def _heights(profile: Profile) -> Scale:
        """The fall that could be had sets the scale, and not a trial far up a wall."""
        values = np.concatenate([profile.curve[:, 1], profile.taken[:, 1], [profile.before]])
        values = values[np.abs(values) < 1e99]
        least, most = values.min(initial=1e99), values.max(initial=-1e99)
        if least < profile.before:
            most = min(most, least + 3 * (profile.before - least))
        scale = Scale.linear(min(least, most), most)
        room = BAND / (1 - BAND) * (scale.high - scale.low) * bool(len(profile.intervals))
        return Scale(scale.low - room, scale.high, log=False)
