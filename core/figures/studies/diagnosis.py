"""What a trained network relies on, and where it goes wrong."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from core.base import notation
from core.base.i18n import N_, tr
from core.base.notation import abridged
from core.base.palette import ACCENT, BAR, INK, MUTED, PART_COLOURS, TRACK
from core.datasets.split import PART_NAMES, TEST, TRAINING, VALIDATION
from core.figures.common.chart import Chart
from core.figures.common.plot import SMALL, round_ticks, set_ticks, text_width
from core.figures.common.scales import HUGE, Scale
from core.problems import Problem
from core.problems.network.class_scores import ClassScore, shown
from core.problems.network.metrics import Assessment

# The least and the most height of a named row, in points.
LOWEST_ROW, TALLEST_ROW = 11.0, 24.0
BINS = 24


def _cut(name: str, room: float) -> str:
    """To a width in points."""
    texts = (abridged(name, length) for length in range(int(room / 3), 3, -1))
    return next((one for one in texts if text_width(one or " ", SMALL) <= room), abridged(name, 3))


def _target(name: str, width: float) -> str:
    """To follow a few words in an axis's label."""
    return _cut(name, max(width - 150, 40))


class _RowsChart(Chart[Assessment]):
    """A name for each row, from the top down."""

    page_size = (6.0, 4.2)

    def rows_that_fit(self, margins: float) -> int:
        return max(1, int((self.size[1] - margins) / LOWEST_ROW))

    def frame_rows(
        self, names: Sequence[str], share: float, notes: Sequence[str], bottom: float,
        tails: Sequence[str] = (),
    ) -> float:  # fmt: skip
        """The names take up to this share of the width, and more on a page. Returns the rest."""
        width, height = self.size
        share += 0.17 * self.for_page
        names = [
            _cut(name, share * width - text_width(tail or " ", SMALL)) + tail
            for name, tail in zip(names, tails or [""] * len(names), strict=True)
        ]
        left = 8 + max(text_width(name or " ", SMALL) for name in names)
        top = 6 + self.put_above(notes=[_cut(note, width - 8) for note in notes])
        spare = max(0.0, height - top - bottom - TALLEST_ROW * len(names))
        self.place(self.axes, left, bottom + spare, 12, top)
        set_ticks(self.axes.yaxis, dict(zip(self.middles(len(names)), names, strict=True)))
        self.axes.tick_params(axis="y", length=0, labelcolor=INK)
        self.axes.yaxis.grid(False)
        return width - left - 12

    @staticmethod
    def middles(count: int) -> list[float]:
        return [1 - (row + 0.5) / count for row in range(count)]


class InputImportance(_RowsChart):
    key = "importance"
    title = N_("Which inputs matter")

    @staticmethod
    def suits(problem: Problem) -> bool:
        return bool(problem.dataset and len(problem.dataset.input_columns) > 1)

    def draw(self, scene: Assessment) -> None:
        # In the window, a worker brings it.
        found = (scene.with_importance() if self.for_page else scene).importance
        if found is None:
            self.explain(tr("Shuffling each input…"))
            return
        k, model = scene.focus or 0, scene.model
        unit = 100 if model.classifies else 1
        means, deviations = unit * found.means[:, k], unit * found.deviations[:, k]
        if not (np.abs(means) + deviations < HUGE).all():
            self.explain(tr("These weights give no usable predictions."))
            return
        order = (-means).argsort(kind="stable")[: self.rows_that_fit(64)]
        notes = [
            tr("{part}, {rows} rows; mean ± SD of {count} shuffles", count=found.rises.shape[1],
               part=tr(PART_NAMES[found.part]), rows=notation.count(len(found.rows)))
        ]  # fmt: skip
        if len(order) < len(means):
            notes.append(tr("The first {count} of {all} inputs", count=len(order), all=len(means)))
        width = self.frame_rows([model.inputs[i].name for i in order], 0.38, notes, 28)
        means, deviations = means[order], deviations[order]
        scale = Scale.linear(min(0, (means - deviations).min()), max(0, (means + deviations).max()))
        set_ticks(self.axes.xaxis, scale.ticks(width, across=True))
        name = (
            tr("Fall in accuracy (points)")
            if model.classifies
            else tr("Rise in RMSE: {name}", name=_target(model.targets[k].name, self.size[0]))
        )
        # Under the names too, where the bars leave it too little room.
        shift = max(0.0, text_width(name, 8) - width - 16) / 2
        self.axes.set_xlabel(name)
        self.axes.xaxis.label.set_x(0.5 - shift / width)
        middles, half = np.array(self.middles(len(order))), 0.34 / len(order)
        zero = np.full(len(order), scale.fraction(0.0))
        self.draw_bars(zero, scale.fraction(means) - zero, middles - half, middles + half, [BAR])
        ends = scale.fraction(means - deviations), scale.fraction(means + deviations)
        self.axes.hlines(middles, *ends, color=ACCENT, linewidth=1.2)
        self.axes.plot(scale.fraction(means), middles, "o", color=ACCENT, markersize=3)
        self.axes.plot([zero[0]] * 2, [0, 1], color=MUTED, linewidth=0.8)


class ClassScores(_RowsChart):
    key = "classes"
    title = N_("Precision and recall")

    @staticmethod
    def suits(problem: Problem) -> bool:
        return bool(problem.dataset and problem.dataset.classifies)

    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        super().__init__(figure, for_page)
        self.axes.grid(False)
        self.axes.spines[:].set_visible(False)
        self.axes.tick_params(axis="x", length=0, labelcolor=INK)

    def draw(self, scene: Assessment) -> None:
        sizes = scene.dataset.part_sizes
        usual = next(part for part in (TEST, VALIDATION, TRAINING) if sizes[part])
        part = usual if scene.focus is None else scene.focus
        scores, room = scene.class_scores(part), self.rows_that_fit(56)
        defined = [one.f1 for one in scores if one.f1 is not None]
        notes = [
            tr("{part} (rows in brackets); mean F1 {mean}", part=tr(PART_NAMES[part]),
               mean=shown(sum(defined) / len(defined), 2))
        ]  # fmt: skip
        if len(scores) > room:
            notes.append(tr("The {count} of {all} classes with the lowest F1", count=room,
                            all=len(scores)))  # fmt: skip
            scores = sorted(scores, key=_weakness)[:room]
        if any(None in one for one in scores):
            notes.append(tr("– undefined: never predicted, or no rows"))
        tails = [f" ({notation.count(one.rows)})" for one in scores]
        width = self.frame_rows([one.label for one in scores], 0.36, notes, 16, tails)
        names = enumerate((tr("Precision"), tr("Recall"), "F1"))
        set_ticks(self.axes.xaxis, {(k + 0.5) / 3: _cut(name, width / 2.2) for k, name in names})
        values = np.array([one[1:4] for one in scores], float).ravel()
        middles, half = np.repeat(self.middles(len(scores)), 3), 0.43 / len(scores)
        lefts, full = np.tile(np.arange(3) / 3 + 0.01, len(scores)), 1 / 3 - 0.02
        self.draw_bars(lefts, full, middles - half, middles + half, [TRACK])
        self.draw_bars(lefts, full * np.nan_to_num(values), middles - half, middles + half, [BAR])
        for left, middle, value in zip(lefts, middles, values, strict=True):
            text = shown(None if math.isnan(value) else value, 2)
            self.axes.text(
                left + full / 2, middle, text, ha="center", va="center_baseline", fontsize=SMALL
            )


def _weakness(score: ClassScore) -> tuple[float, int]:
    """Among equals, the class with more rows says more."""
    return math.inf if score.f1 is None else score.f1, -score.rows


class ErrorHistogram(Chart[Assessment]):
    key = "errors"
    title = N_("Error histogram")

    @staticmethod
    def suits(problem: Problem) -> bool:
        return bool(problem.dataset and not problem.dataset.classifies)

    def draw(self, scene: Assessment) -> None:
        k = scene.focus or 0
        errors = scene.actual[:, k] - scene.outputs[:, k]
        if not len(usable := errors[np.abs(errors) < HUGE]):
            self.explain(tr("These weights give no usable predictions."))
            return
        # A few wild errors would squeeze the rest into one bar.
        reach = 8 * np.quantile(np.abs(usable), 0.9) or HUGE
        near = np.append(usable[np.abs(usable) <= reach], 0.0)
        low, high = (near.min(), near.max()) if np.ptp(near) > 1e-200 else (-1.0, 1.0)
        bins = min(BINS, max(6, round(2 * math.sqrt(len(near)))))
        edges = np.array(MaxNLocator(bins, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high))
        edges[0], edges[-1] = min(edges[0], low), max(edges[-1], high)
        parts = [part for part in (TEST, VALIDATION, TRAINING) if scene.dataset.part_sizes[part]]
        counts = [np.histogram(errors[scene.dataset.parts == part], edges)[0] for part in parts]
        tops = np.cumsum(counts, axis=0)
        across, up = Scale.linear(edges[0], edges[-1]), Scale(0, 1.05 * tops.max(), log=False)
        lefts, widths = across.fraction(edges[:-1]), np.diff(across.fraction(edges))
        legend: list[tuple[Artist, str]] = []
        for part, own, top in zip(parts, counts, tops, strict=True):
            bounds = up.fraction(top - own), up.fraction(top)
            self.draw_bars(lefts + 0.04 * widths, 0.92 * widths, *bounds, [PART_COLOURS[part]])
            legend.insert(0, (Patch(color=PART_COLOURS[part]), tr(PART_NAMES[part])))
        self.axes.plot([across.fraction(0.0)] * 2, [0, 1], color=INK, linewidth=0.9)
        far = len(errors) - int(tops[-1].sum())
        notes = [tr("Errors off this scale: {count}", count=notation.count(far))] if far > 0 else []
        marks = round_ticks(0, up.high, min(self.size[1] / 30, 8), whole=True)
        name = _target(scene.model.targets[k].name, self.size[0])
        self.frame(
            across, up, tr("Actual − predicted: {name}", name=name), tr("Rows"), None,
            {float(up.fraction(value)): text for value, text in marks.items()}, legend, notes,
        )  # fmt: skip
