"""The filter at work: its signals above, and below, what is left of the noise."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from core.base import notation
from core.base.i18n import N_, tr
from core.base.palette import INK, style_of
from core.compiled import Vector
from core.figures.common.plot import (
    DIGIT,
    Plot,
    fitting_ticks,
    framed,
    label_width,
    moving_line,
    open_frame,
    round_ticks,
    set_ticks,
)
from core.figures.common.scene import Scene
from core.problems import Problem
from core.problems.filter.source import Signals
from core.studies.runs.filter_signals import filtered, samples_per_update
from core.studies.runs.results import RunResult

SHORTEST, LONGEST = 60, 150


def _rounded_up(value: float) -> float:
    decade = 10.0 ** math.floor(math.log10(value))
    return next(m * decade for m in (1, 2, 3, 5, 10) if m * decade >= value)


class FilterSignals(Plot[Scene]):
    key = "signals"
    title = N_("Signals")
    part = "detail"
    page_size = (7.0, 3.8)

    @staticmethod
    def suits(problem: Problem) -> bool:
        return bool(problem.signals)

    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        super().__init__(figure, for_page)
        self.lower = self.new_axes()
        self._limits: object = None
        for axes in (self.axes, self.lower):
            open_frame(axes)
            axes.xaxis.grid(False)
        self.axes.xaxis.set_visible(False)
        self.contaminated = moving_line(self.axes, color="#b4bdc6", linewidth=0.9)
        self.original = moving_line(
            self.axes,
            color=INK,
            linestyle="",
            marker="o",
            markersize=2,
            markeredgewidth=0,
            zorder=3,
        )
        self.restored = moving_line(self.axes, linewidth=1.3)
        self.error = moving_line(self.lower, linewidth=1.2)
        # The samples in view, and the error's size, change as the run plays.
        for axis in (self.lower.xaxis, self.lower.yaxis):
            axis.set_animated(True)
        # Their names stay in the background, since lettering is slow to draw.
        self._x_name = self.figure.text(0, 0, "", ha="center", va="top")
        self._y_name = self.figure.text(0, 0, "", ha="right", va="center", rotation=90)

    def show(self, scene: Scene) -> bool:
        assert scene.problem.signals
        self.scene, self.source = scene, scene.problem.signals
        index, result = scene.featured or (0, None)
        run = scene.runs.experiment.runs[index] if result else None
        self.per_update = samples_per_update(run) if run else 0
        self.length = LONGEST if self.per_update else SHORTEST
        # The original is drawn in ink, so a black run is restored in the first colour.
        colour = style_of(index).colour.replace(style_of(2).colour, style_of(0).colour)
        # In grey, a light run would look like the contaminated signal.
        colour = style_of(0).colour if self.in_grey else colour
        self.restored.set_color(colour)
        self.error.set_color(colour)
        reach = 1.5 * self.source.reach or 1.0
        self.is_recorded = self.source.original_reach is None
        # An error is small beside the signal sought, however loud the noise.
        self._least_error = 0.4 * (self.source.original_reach or 0.0) or reach / 6
        # A diverged run sets no scale past its start.
        self._most_error = self._first_error(result) if result and result.diverged else math.inf
        if self.background_is(reach, self.length, colour, self.is_recorded):
            return False
        width, height = self.size
        lines = self.original, self.contaminated, self.restored
        names = tr("Original"), tr("Contaminated"), tr("Restored")
        top = 2 + self.put_above(list(zip(lines, names, strict=True))[self.is_recorded :])
        split = 26 + 0.42 * (height - 30 - top)
        ticks = round_ticks(-reach, reach, max(3, min(height / 45, 6)))
        room = height - top - split - 7
        if len(ticks) > 3 and room < 9 * len(ticks):
            ticks = {at: text for at, text in ticks.items() if at in (min(ticks), 0, max(ticks))}
        left = max(label_width(ticks), 4 * DIGIT) + 20
        self.place(self.axes, left, split + 7, 14, top)
        self.place(self.lower, left, 26, 14, height - split)
        # Where its name would run into the error's, the legend is enough.
        self.axes.set(ylim=(-reach, reach), ylabel=tr("Signal") if room > 22 else "")
        set_ticks(self.axes.yaxis, ticks)
        name = tr("Sample") if self.is_recorded else tr("Sample (error = restored − original)")
        box = self.lower.get_position()
        self._x_name.set(text=name, position=(box.intervalx.mean(), 11 / height))
        name = tr("Removed") if self.is_recorded else tr("Error")
        self._y_name.set(text=name, position=(12 / width, box.intervaly.mean()))
        self._limits = None
        return True

    def _left_over(self, signals: Signals) -> Vector:
        """Of a recording the original is not known, so it is what the filter took out."""
        if self.is_recorded:
            return signals.contaminated - signals.restored
        return signals.restored - signals.original

    def _first_error(self, result: RunResult) -> float:
        weights = np.tile(result.trace.points[0], (SHORTEST, 1))
        signals = self.source.filtered(self.scene.runs.seed, 1, weights)
        return float(np.abs(self._left_over(signals)).max())

    def _frame(self, first: int, errors: Vector) -> None:
        """The error's axis is linear, and just wide enough; but a small error looks small."""
        largest = min(np.abs(errors).max(where=np.isfinite(errors), initial=0), self._most_error)
        mark = _rounded_up(min(max(largest, self._least_error), 1e100))
        if self._limits == (first, mark):
            return
        self._limits, span = (first, mark), (first - 1, first - 1 + self.length)
        self.axes.set_xlim(span)
        self.lower.set(xlim=span, ylim=(-1.1 * mark, 1.1 * mark))
        set_ticks(self.lower.xaxis, fitting_ticks(*span, self.size[0] / 2, whole=True))
        set_ticks(self.lower.yaxis, {e: notation.label(e, 1e-6 * mark) for e in (-mark, 0, mark)})

    def seek(self, cursor: float) -> None:
        featured, runs = self.scene.featured, self.scene.runs
        first, known = 1, self.length if featured else 0
        if featured and self.per_update:
            seen = int(min(cursor, featured[1].iterations)) * self.per_update
            first, known = max(1, seen - self.length + 1), min(seen, self.length)
        if featured:
            run = runs.experiment.runs[featured[0]]
            signals = filtered(self.source, runs.seed, run, featured[1], first, self.length, cursor)
        else:
            signals = self.source.filtered(
                runs.seed, 1, np.zeros((self.length, self.scene.problem.size))
            )
        times, errors = (
            first + np.arange(self.length, dtype=float),
            self._left_over(signals)[:known],
        )
        self._frame(first, errors)
        self.original.set_data(times, signals.original)
        self.contaminated.set_data(times, signals.contaminated)
        for line, axes, values in (
            (self.restored, self.axes, signals.restored[:known]),
            (self.error, self.lower, errors),
        ):
            line.set_data(*framed(times[: len(values)], values, axes.get_xlim(), axes.get_ylim()))

    def moving(self) -> Sequence[Artist]:
        lines = self.contaminated, self.restored, self.original, self.error
        return self.lower.xaxis, self.lower.yaxis, *lines

    def subject(self) -> str:
        return self.scene.featured_title
