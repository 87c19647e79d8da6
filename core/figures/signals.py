"""The filter at work: its signals above, and below, what is left of the noise."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from core import notation
from core.compiled import Vector
from core.figures.plot import (
    Plot,
    fitting_ticks,
    label_width,
    moving_line,
    open_frame,
    round_ticks,
    set_ticks,
)
from core.figures.scene import Scene
from core.filtering import filtered, samples_per_update
from core.i18n import later, tr
from core.palette import INK, MUTED, style_of
from core.problems import Filter
from core.problems.filter import Signals
from core.results import Result

SHORTEST, LONGEST = 60, 150


class FilterSignals(Plot[Scene]):
    key = "signals"
    title = later("Signals")
    page_size = (7.0, 3.8)

    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        super().__init__(figure, for_page)
        self.lower = self.new_axes()
        self._error_reach = 1.0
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
        self.caption = self.lower.text(
            1, 1, "", transform=self.lower.transAxes, ha="right", va="top", color=MUTED,
            fontsize=7.5, animated=True,
            bbox={"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1},
        )  # fmt: skip

    def show(self, scene: Scene) -> bool:
        assert isinstance(scene.problem, Filter)
        self.scene, self.problem = scene, scene.problem
        index, result = scene.featured or (0, None)
        run = scene.solution.experiment.runs[index] if result else None
        self.per_update = samples_per_update(run) if run else 0
        self.length = LONGEST if self.per_update else SHORTEST
        # The original is drawn in ink, so a black run is restored in the first colour.
        colour = style_of(index).colour.replace(style_of(2).colour, style_of(0).colour)
        self.restored.set_color(colour)
        self.error.set_color(colour)
        reach = 1.5 * self.problem.signal_reach or 1.0
        self.is_recorded = self.problem.is_from_table
        if not scene.steady:
            self._error_reach = max(reach, self._first_error(result))
        if self.background_is(reach, self._error_reach, self.length, colour, self.is_recorded):
            return False
        width, height = self.size
        reaches = reach, float(self._squeezed(self._error_reach))
        decade = 10.0 ** np.floor(np.log10(self._error_reach))
        marked = [
            sign * decade * part for sign in (-1, 1) for part in (1, 0.1)[: 1 + (height > 190)]
        ]
        ticks = [
            round_ticks(-reach, reach, max(3, min(height / 45, 6))),
            {self._squeezed(e): notation.number(e).replace("-", "−") for e in (0, *marked)},
        ]
        left, split = max(map(label_width, ticks)) + 20, 26 + 0.4 * (height - 44)
        self.place(self.axes, left, split + 4, 12, 14)
        self.place(self.lower, left, 26, 12, height - split)
        lower_name = tr("Removed") if self.is_recorded else tr("Error")
        for k, (axes, label) in enumerate(((self.axes, tr("Signal")), (self.lower, lower_name))):
            axes.set(xlim=(0, self.length), ylim=(-reaches[k], reaches[k]), ylabel=label)
            set_ticks(axes.yaxis, ticks[k])
        set_ticks(self.lower.xaxis, fitting_ticks(0, self.length, width - left, whole=True))
        self.lower.set_xlabel(tr("Sample"))
        legend = self.axes.legend(
            [self.original, self.contaminated, self.restored][self.is_recorded :],
            [tr("Original"), tr("Contaminated"), tr("Restored")][self.is_recorded :],
            loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, borderaxespad=0, borderpad=0.1,
            fontsize=7.5, handlelength=1.6, markerscale=1.5,
        )  # fmt: skip
        for sample in legend.get_lines():
            sample.set_animated(False)
        return True

    def _left_over(self, signals: Signals) -> Vector:
        """Of a recording the original is not known, so it is what the filter took out."""
        if self.is_recorded:
            return signals.contaminated - signals.restored
        return signals.restored - signals.original

    def _squeezed(self, error: Any) -> Any:
        """Linear for small errors and logarithmic for large, so that both start and end show."""
        return np.arcsinh(40 * error / self._error_reach)

    def _first_error(self, result: Result | None) -> float:
        """How large the error is at the start, rounded up."""
        if result is None:
            return 0.0
        weights = np.tile(result.trace.points[0], (SHORTEST, 1))
        signals = self.problem.signals(self.scene.solution.seed, 1, weights)
        return float(f"{1.3 * np.abs(self._left_over(signals)).max():.1g}")

    def seek(self, cursor: float) -> None:
        featured, solution = self.scene.featured, self.scene.solution
        first, known = 1, self.length if featured else 0
        if featured and self.per_update:
            seen = int(min(cursor, featured[1].iterations)) * self.per_update
            first, known = max(1, seen - self.length + 1), min(seen, self.length)
        if featured:
            run = solution.experiment.runs[featured[0]]
            signals = filtered(
                self.problem, solution.seed, run, featured[1], first, self.length, cursor
            )
        else:
            signals = self.problem.signals(
                solution.seed, 1, np.zeros((self.length, self.problem.size))
            )
        times = np.arange(1, self.length + 1)
        restored = np.clip(signals.restored[:known], -1e9, 1e9)
        self.original.set_data(times, signals.original)
        self.contaminated.set_data(times, signals.contaminated)
        self.restored.set_data(times[: len(restored)], restored)
        left_over = np.clip(self._left_over(signals)[: len(restored)], -1e9, 1e9)
        self.error.set_data(times[: len(restored)], self._squeezed(left_over))
        caption = tr("from sample {first}", first=notation.count(first)) if first > 1 else ""
        caption = caption or ("" if self.is_recorded else tr("restored − original"))
        self.caption.set_text(caption)

    def moving(self) -> Sequence[Artist]:
        return self.contaminated, self.restored, self.original, self.error, self.caption

    def subject(self) -> str:
        featured = self.scene.featured
        return self.scene.solution.experiment.run_titles()[featured[0]] if featured else ""
