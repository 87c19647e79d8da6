"""The repeats of a comparison: their spread, their median curves, and their error by size."""

import math
from typing import Any, ClassVar, NamedTuple

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D

from core.base import notation
from core.base.i18n import N_, tr
from core.base.palette import INK, MUTED, style_of
from core.compiled import Matrix, Vector
from core.figures.common.chart import Chart
from core.figures.common.losses import loss_of, marked
from core.figures.common.plot import Entries, framed, legend_sample, line_properties
from core.figures.common.scales import Scale, extremes, extremes_of_ends
from core.lab.compare_section import size_name
from core.studies.compare.repeats import CURVE_ITERATIONS
from core.studies.compare.standings import Entry, Standings
from core.studies.compare.text import measure_name, shown_scale

FEWEST_BOXES, MOST_BOXES, MOST_LINES = 8, 24, 12
_BASELINE: dict[str, Any] = {"color": MUTED, "linestyle": "--", "linewidth": 1}
_CHOSEN: dict[str, Any] = {"marker": "*", "ms": 12, "mec": INK, "mew": 0.7, "ls": "", "zorder": 5}


def _name(scene: Standings, entry: Entry) -> str:
    title = notation.short(scene.experiment.run_titles()[entry.run], 30)
    return f"{title} [{size_name(entry.hidden or ())}]" if scene.cases.has_sizes else title


def _left_out(count: int, most: int) -> list[str]:
    return [tr("The first {most} of {count}", most=most, count=count)] if count > most else []


def _scale_of(values: Vector, measure: str) -> Scale:
    """A logarithmic one only for results of very different sizes."""
    low, high = float(values.min()), float(values.max())
    if measure == "accuracy":
        return Scale.linear(max(0, min(low, high - 1)), min(100, max(high, 1)))
    is_wide = high > 20 * low and (measure == "value" or low > 0)
    return Scale.over([extremes_of_ends(values)]) if is_wide else Scale.linear(low, high)


class _CompareChart(Chart[Standings]):
    part = "compare"

    def _has_nothing(self, scene: Standings, has_something: object) -> bool:
        if not has_something:
            self.explain(tr("Running…") if scene.running else tr("No run finished."))
        return not has_something

    def _band(self, x: Vector, low: Vector, high: Vector, colour: str, alpha: float) -> None:
        corners = np.column_stack([np.r_[x, x[::-1]], np.clip(np.r_[low, high[::-1]], -1, 2)])
        band = PolyCollection([corners], facecolors=colour, alpha=alpha, linewidths=0)
        self.axes.add_collection(band, autolim=False)


class _Box(NamedTuple):
    """Tukey's: the quartiles, and whiskers to the last results within 1.5 boxes of them."""

    outline: Matrix
    whiskers: Matrix
    median: Matrix
    dots: Matrix

    @staticmethod
    def of(sample: Vector, across: Scale, middle: float, half: float) -> "_Box":
        low, median, high = np.quantile(sample, [0.25, 0.5, 0.75])
        reach = 1.5 * (high - low)
        inside = np.r_[low, high, sample[(sample >= low - reach) & (sample <= high + reach)]]
        first, low, median, high, last = across.fraction(
            np.array([inside.min(), low, median, high, inside.max()])
        )
        top, bottom = middle + half, middle - half
        # Steps of the golden ratio scatter them evenly, and the same way every time.
        heights = middle + 1.2 * half * (np.arange(1, len(sample) + 1) * 0.618034 % 1 - 0.5)
        return _Box(
            np.column_stack([[low, high, high, low, low], [bottom, bottom, top, top, bottom]]),
            np.column_stack([[first, low, np.nan, high, last], [middle] * 5]),
            np.array([[median, bottom], [median, top]]),
            np.column_stack([across.fraction(sample), heights]),
        )


class BoxPlot(_CompareChart):
    key = "compare-boxes"
    title = N_("Spread of the results")

    def draw(self, scene: Standings) -> None:
        # No more than have room for their names, which would otherwise cover each other.
        most = int(np.clip((self.size[1] - 40) // 8, FEWEST_BOXES, MOST_BOXES))
        entries, factor = scene.contenders[:most], shown_scale(scene)
        samples = [factor * one[np.isfinite(one)] for one in (e.each("value") for e in entries)]
        if self._has_nothing(scene, sum(map(len, samples))):
            return
        values, baseline = np.concatenate(samples), factor * scene.baseline.mean
        notes, legend = _left_out(len(scene.contenders), most), []
        # A baseline far from every result would squeeze the boxes together.
        is_near = abs(baseline - values.mean()) <= 1.5 * np.ptp(values)
        across = _scale_of(np.r_[values, [baseline] if is_near else []], scene.measure)
        if not math.isnan(baseline):
            name = f"{tr('Baseline')}: {notation.number(baseline, 3)}"
            if is_near:
                (line,) = self.axes.plot(across.fraction(np.full(2, baseline)), [0, 1], **_BASELINE)
                legend.append((line, name))
            else:
                notes.append(name)
        step, names, boxes = 1 / len(entries), {}, []
        for place, (entry, sample) in enumerate(zip(entries, samples, strict=True)):
            middle = 1 - (place + 0.5) * step
            names[middle] = _name(scene, entry)
            if entry.failed:
                names[middle] += f" (×{entry.failed})"
            if len(sample):
                box = _Box.of(sample, across, middle, min(0.3 * step, 0.1))
                boxes.append((box, style_of(entry.run).colour))
        self._draw_boxes(boxes)
        notes += [tr("×: diverged or failed")] if any(entry.failed for entry in entries) else []
        up = Scale(0, 1, log=False)
        self.frame(across, up, measure_name(scene), "", None, names, legend, notes)
        self.axes.yaxis.grid(False)

    def _draw_boxes(self, coloured: list[tuple[_Box, str]]) -> None:
        """Each part of all the boxes is one artist, since making one takes longer than drawing."""
        boxes = [box for box, _ in coloured]
        colours = to_rgba_array([colour for _, colour in coloured])
        outlines = [box.outline for box in boxes]
        line: dict[str, Any] = {"colors": colours, "linewidths": 1, "clip_on": False}
        for collection in (
            PolyCollection(outlines, facecolors=colours.tolist(), alpha=0.18, linewidths=0),
            LineCollection(outlines, capstyle="projecting", **line),
            LineCollection([box.whiskers for box in boxes], **line),
            LineCollection([box.median for box in boxes], colors=colours, linewidths=2.2),
        ):
            self.axes.add_collection(collection, autolim=False)
        x, y = np.vstack([box.dots for box in boxes]).T
        self.axes.scatter(
            x, y, s=2.8**2, linewidths=0, alpha=0.65, zorder=2,
            c=colours.repeat([len(box.dots) for box in boxes], axis=0),
            clip_on=False,
        )  # fmt: skip


class MedianCurves(_CompareChart):
    key = "compare-curves"
    title = N_("Median learning curves")
    # Which of a repeat's curves it draws.
    curve: ClassVar = 0

    def draw(self, scene: Standings) -> None:
        found = {one: one.quartiles(self.curve) for one in scene.contenders[:MOST_LINES]}
        bands = {entry: band for entry, band in found.items() if band is not None}
        if self._has_nothing(scene, bands):
            return
        ends = {entry: entry.each("iterations").max() for entry in bands}
        # 1 + k on a logarithmic axis has a place for the start.
        across = Scale(0, math.log10(1 + max(*ends.values(), 9)), log=True)
        # Nothing far above the starts sets the scale, or one divergence would flatten the rest.
        start = max(band[2, 0] for band in bands.values())
        heights = np.concatenate([band.ravel() for band in bands.values()])
        up = Scale.over([extremes(heights[heights <= start + 9 * abs(start)], 1e-16 * abs(start))])
        problem, runs = scene.experiment.problem, scene.experiment.runs
        losses = {entry: loss_of(problem, runs[entry.run].method) for entry in bands}
        is_mixed, legend = len({*losses.values()}) > 1, []
        for entry, band in bands.items():
            style = style_of(entry.run)
            x = across.fraction(1 + np.minimum(CURVE_ITERATIONS[: band.shape[1]], ends[entry]))
            low, median, high = np.clip(up.fraction(band), -1e6, 1e6)
            self._band(x, low, high, style.colour, 0.16)
            self.axes.plot(*framed(x, median), linewidth=1.6, **line_properties(style))
            self.axes.plot(x[-1], median[-1], style.marker, color=style.colour, ms=4)
            name = marked(_name(scene, entry), losses[entry] * is_mixed)
            legend.append((legend_sample(style), name))
        decades = range(0, math.floor(across.high) + 1, 1 + int(across.high * 45 / self.size[0]))
        ticks = {0.0: "0"} | {
            float(across.fraction(1 + 10**n)): notation.number(10**n) for n in decades
        }
        quantity = tr("F, in scaled units") if problem.dataset else "F"
        quantity = tr("Validation error") if self.curve else quantity
        notes = [tr("Median and middle half of the repeats")]
        notes += [tr("F: two losses, not comparable")] if is_mixed else []
        notes += _left_out(len(scene.contenders), MOST_LINES)
        self.frame(across, up, tr("Iteration"), quantity, ticks, None, legend, notes)


class MedianValidation(MedianCurves):
    key = "compare-validation"
    title = N_("Median validation curves")
    curve = 1


class ResultBySize(_CompareChart):
    key = "compare-sizes"
    title = N_("Result by size")
    # Which of a repeat's numbers it draws.
    name: ClassVar = "value"

    def draw(self, scene: Standings) -> None:
        runs = list(scene.experiment.active_runs())
        entries = sorted(
            (one for one in scene.entries if one.run in runs[:MOST_LINES]), key=lambda e: e.weights
        )
        factor, sizes = shown_scale(scene, self.name), [*dict.fromkeys(e.hidden for e in entries)]
        means, deviations = factor * np.reshape([e.spread(self.name) for e in entries], (-1, 2)).T
        if self._has_nothing(scene, np.isfinite(means).any()):
            return
        lows, highs = means - np.nan_to_num(deviations), means + np.nan_to_num(deviations)
        # A bar that reaches below zero would rule out a logarithmic axis.
        known = np.r_[means, highs, lows[(lows > 0) | (means < 0)]]
        up = _scale_of(known[np.isfinite(known)], scene.measure_of(self.name))
        step, shown, legend = 1 / len(sizes), runs[:MOST_LINES], []
        for place, run in enumerate(shown):
            own, style = np.array([one.run == run for one in entries]), style_of(run)
            aside = min(0.5 / len(shown), 0.07) * (place - (len(shown) - 1) / 2)
            x = step * (np.arange(len(sizes)) + 0.5 + aside)
            y, low, high = (up.fraction(one[own]) for one in (means, lows, highs))
            self.axes.vlines(x, np.maximum(low, 0), high, style.colour, linewidth=1, alpha=0.5)
            self.axes.plot(x, y, marker=style.marker, ms=4.5, lw=1.4, **line_properties(style))
            if contest := scene.size_contests.get(run):
                at = sizes.index(contest.best.hidden)
                self.axes.plot(x[at], y[at], color=style.colour, **_CHOSEN)
            title = notation.short(scene.experiment.run_titles()[run], 30)
            legend.append((legend_sample(style), title))
        self._frame(scene, up, [size_name(one or ()) for one in sizes], legend, len(runs))

    def _frame(
        self, scene: Standings, up: Scale, sizes: list[str], legend: Entries, runs: int
    ) -> None:
        if scene.size_contests:
            legend = [
                *legend,
                (Line2D([], [], color="white", **_CHOSEN), tr("Chosen by validation")),
            ]
        every = math.ceil(len(sizes) * 6 * (max(map(len, sizes)) + 1) / (self.size[0] - 50))
        ticks = {(k + 0.5) / len(sizes): sizes[k] for k in range(0, len(sizes), max(1, every))}
        notes = [tr("Mean ± standard deviation"), *_left_out(runs, MOST_LINES)]
        names = tr("Neurons in the hidden layers"), measure_name(scene, self.name)
        self.frame(Scale(0, 1, log=False), up, *names, ticks, None, legend, notes)


class ValidationBySize(ResultBySize):
    key = "compare-sizes-validation"
    title = N_("Validation by size")
    name = "validation"
