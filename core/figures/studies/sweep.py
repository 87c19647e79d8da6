"""A sweep: a curve over one setting, or a map over two."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch

from core.base import notation
from core.base.i18n import N_, tr
from core.base.palette import ACCENT, INK, MUTED, WARNING
from core.figures.common.chart import Chart
from core.figures.common.map_plot import MapPlot
from core.figures.common.plot import Plot
from core.figures.common.scales import Scale, extremes, extremes_of_ends
from core.lab.multistart_spec import stand_ins
from core.lab.sweep_spec import MEASURE, Axis, sweepable
from core.problems.map_view import View
from core.studies.sweep.results import DIVERGED, PENDING, UNFINISHED, SweepResult
from core.studies.sweep_study import best_text

DIVERGED_COLOUR, UNFINISHED_COLOUR = "#f6d9d6", "#e4e8ec"
_BEST: dict[str, Any] = {
    "marker": "*",
    "markersize": 13,
    "color": "white",
    "markeredgecolor": INK,
    "zorder": 5,
}
_CURRENT: dict[str, Any] = {
    "marker": "o",
    "markersize": 5.5,
    "color": INK,
    "markeredgecolor": "white",
    "zorder": 6,
}
_LIMIT: dict[str, Any] = {"color": WARNING, "linewidth": 1.3, "linestyle": "--"}


def scale_of(axis: Axis) -> Scale:
    if axis.log:
        return Scale(math.log10(axis.low), math.log10(axis.high), log=True)
    return Scale(axis.low, axis.high, log=False)


def _measure_scale(result: SweepResult) -> Scale:
    if result.sweep.measure == "iterations":
        scale = Scale.over([extremes(np.maximum(result.measured, 1))])
        # A run that starts at its goal takes no iterations, and is drawn on the edge.
        return (
            Scale(-1, math.ceil(scale.high), True, True) if (result.measured == 0).any() else scale
        )
    return Scale.over([extremes_of_ends(result.measured)])


def _name(result: SweepResult, axis: Axis) -> str:
    return sweepable(result.run.method, result.run.settings)[axis.key].caption


def without_limits(result: SweepResult) -> SweepResult:
    """For a lab that leaves the student to find them."""
    return replace(result, limits=np.full_like(result.limits, np.nan))


class SweepCurve(Chart[SweepResult]):
    key = "sweep"
    title = N_("Parameter sweep")
    part = "sweep"

    def draw(self, scene: SweepResult) -> None:
        (axis,), measured = scene.sweep.axes, scene.measured
        across, up = (
            scale_of(axis),
            _measure_scale(scene),
        )
        self.frame(across, up, _name(scene, axis), tr(MEASURE.options[scene.sweep.measure]))
        x, width = np.linspace(0, 1, len(measured)), 1 / (len(measured) - 1)
        known = scene.status != PENDING
        for status, colour in ((UNFINISHED, UNFINISHED_COLOUR), (DIVERGED, DIVERGED_COLOUR)):
            edges = np.flatnonzero(np.diff(np.r_[0, scene.status[known] == status, 0]))
            lefts, rights = x[known][edges[::2]], x[known][edges[1::2] - 1]
            ones = np.ones(len(lefts))
            self.draw_bars(lefts - width / 2, rights - lefts + width, 0 * ones, ones, [colour])
            if len(lefts) and (spans := rights - lefts).max() > 0.06:
                text = tr("Diverged") if status == DIVERGED else tr("Unfinished")
                middle = (lefts + rights)[spans.argmax()] / 2
                self.axes.text(
                    middle, 0.5, text, rotation=90, ha="center", va="center", color=MUTED
                )
        heights = up.fraction(measured)
        self.axes.plot(
            x[known],
            heights[known],
            color=ACCENT,
            linewidth=1.7,
            marker="o",
            markersize=2.5 * (len(x) < 80),
        )
        if axis.key == "rate" and np.isfinite(limit := scene.limits[0]):
            at = float(across.fraction(limit))
            self.axes.plot([at, at], [0, 1], **_LIMIT)
            if 0.1 < at < 1:
                text = f"{notation.number(limit, 4)} {scene.limit_name}".strip() + " "
                self.axes.text(at, 0.02, text, color=WARNING, ha="right", va="bottom")
        if (best := scene.best) is not None:
            self.axes.plot(x[best], heights[best], **_BEST)
        now = float(across.fraction(scene.chosen[axis.key]))
        self.axes.plot(now, np.interp(now, x, heights), **_CURRENT)

    def subject(self) -> str:
        return best_text(self.scene)


class SweepMap(MapPlot[SweepResult]):
    key = "sweep"
    title = N_("Parameter sweep")
    part = "sweep"

    def show(self, scene: SweepResult) -> bool:
        self.scene = scene
        if self.background_is(scene):
            return False
        sweep, measured, side = scene.sweep, scene.measured, scene.sweep.points
        scales = [scale_of(axis) for axis in sweep.axes]
        shades = _measure_scale(scene)
        colours = colormaps["YlGnBu_r"](np.linspace(0.05, 0.95, 64))
        marks = {64 * at: text for at, text in shades.ticks(150).items()}
        length = min(self.size) - 50
        quantities = {"iterations": tr("Iter."), "value": "F", "validation": tr("Valid.")}
        names = _name(scene, sweep.axes[0]), _name(scene, sweep.axes[1])
        self.frame(
            View((0, 1), (0, 0), (1, 1)), names,
            colours, marks, quantities[sweep.measure],
            (scales[0].ticks(length, across=True), scales[1].ticks(length / 1.5)),
        )  # fmt: skip
        bands = np.nan_to_num(shades.fraction(measured) * 64).clip(0, 63).astype(int)
        pixels = np.where(np.isnan(measured)[:, None], to_rgba(UNFINISHED_COLOUR), colours[bands])
        pixels[scene.status == DIVERGED] = to_rgba(DIVERGED_COLOUR)
        pixels[scene.status == PENDING] = 1
        done = (scene.status != PENDING).reshape(side, side)
        cells = stand_ins(done) if scene.running else np.arange(side**2).reshape(side, side)
        self.draw_pixels((255 * pixels[cells]).astype(np.uint8), 0.5 / (side - 1))
        keys = [axis.key for axis in sweep.axes]
        if "rate" in keys:
            edge = [np.linspace(0, 1, side)] * 2
            edge[keys.index("rate")] = scales[keys.index("rate")].fraction(scene.limits)
            self._drawn += self.axes.plot(*edge, **_LIMIT)
        if (best := scene.best) is not None:
            self._drawn += self.axes.plot(
                best % side / (side - 1), best // side / (side - 1), **_BEST
            )
        now = (scale.fraction(scene.chosen[key]) for scale, key in zip(scales, keys, strict=True))
        self._drawn += self.axes.plot(*now, **_CURRENT)
        return True

    def subject(self) -> str:
        return best_text(self.scene)

    def legend_entries(self) -> list[tuple[Artist, str]]:
        return [
            (Patch(color=UNFINISHED_COLOUR), tr("Unfinished")),
            (Patch(color=DIVERGED_COLOUR), tr("Diverged")),
        ]


def sweep_plot(axis_count: int) -> type[Plot[Any]]:
    return SweepMap if axis_count == 2 else SweepCurve


def settings_at(result: SweepResult, x: float, y: float) -> dict[str, float]:
    """The settings tried nearest a place in the plot's unit square."""
    count = result.sweep.points
    if (best := result.best) is not None:
        # The star is many cells wide, and beside it may be a cliff.
        star = best % count / (count - 1), best // count / (count - 1)
        if np.abs(np.subtract(star, (x, y)))[: len(result.sweep.axes)].max() < 0.03:
            x, y = star
    return {
        axis.key: notation.significant(
            axis.values(count)[round(min(max(at, 0), 1) * (count - 1))], 6
        )
        for axis, at in zip(result.sweep.axes, (x, y), strict=False)
    }
