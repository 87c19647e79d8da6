"""The curves of a network learning a table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from core.base.i18n import N_, tr
from core.base.palette import INK, MUTED, style_of
from core.figures.common.losses import loss_of, marked
from core.figures.common.paths import Paths
from core.figures.common.plot import Entries, in_frame, legend_sample, moving_line
from core.figures.common.scene import RunsScene
from core.figures.runs.learning_curves import LearningCurves
from core.studies.runs.results import RunResult


class TrainingCurves(LearningCurves):
    title = N_("Training and validation")
    part = "curves"

    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        super().__init__(figure, for_page)
        self.validation = Paths(self, "faint")
        self.best = moving_line(
            self.axes, linestyle="", marker="*", markersize=11, color="white", markeredgecolor=INK,
            transform=self.axes.transAxes, zorder=6, clip_on=False,
        )  # fmt: skip
        self._bests = np.empty((0, 3))

    def columns_with(self, result: RunResult, column: int) -> list[int]:
        return [column] if result.validation is None else [column, -1]

    def key_of(self, scene: RunsScene) -> object:
        return scene.problem, self._losses, self._shows(scene)

    @staticmethod
    def _shows(scene: RunsScene) -> tuple[bool, bool, bool]:
        """Whether any run has a decay in its F, a validation curve, and weights to go back to."""
        runs = scene.runs.experiment.active_runs().values()
        surfaces = [run.method.surface(scene.problem) for run in runs]
        validations = [one.validation for one in surfaces if one.validation]
        has_decay = any(one.loss and one.loss.decay for one in surfaces)
        return has_decay, bool(validations), any(one.patience for one in validations)

    def captions(self, scene: RunsScene, quantity: str) -> tuple[str, Entries]:
        has_decay, validates, keeps = self._shows(scene)
        legend: list[tuple[Artist | tuple[Artist, ...], str]] = [
            (Line2D([], [], color=MUTED), tr("Training + decay") if has_decay else tr("Training"))
        ]
        if validates:
            legend += [(Line2D([], [], color=MUTED, alpha=0.35, linewidth=3.2), tr("Validation"))]
        if keeps:
            legend += [
                (Line2D([], [], ls="", marker="*", ms=9, color="white", mec=INK), tr("Kept"))
            ]
        losses = list(dict.fromkeys(self._losses.values()))
        if len(losses) < 2:
            return marked("F", *losses) if any(losses) else tr("F, in scaled units"), legend
        for loss in losses:
            runs = (index for index, own in self._losses.items() if own == loss)
            legend.append((tuple(legend_sample(style_of(index)) for index in runs), loss))
        return tr("F: two losses, not comparable"), legend

    def legend_entries(self) -> list[tuple[Artist, str]]:
        entries, losses = super().legend_entries(), self._losses.values()
        if len(set(losses)) < 2:
            return entries
        return [
            (line, marked(name, loss)) for (line, name), loss in zip(entries, losses, strict=True)
        ]

    def show(self, scene: RunsScene) -> bool:
        specs = scene.runs.experiment.runs
        self._losses = {
            index: loss_of(scene.problem, specs[index].method)
            for index in sorted(scene.runs.results)
        }
        changed = super().show(scene)
        assert self.limits is not None
        timeline, scale = self.limits
        validated = {i: one for i, one in scene.runs.results.items() if one.validation is not None}
        runs = replace(scene.runs, results=validated)
        self.validation.show(
            RunsScene(runs, scene.selected), self.limits,
            lambda rows: (timeline.fraction(rows[:, 0]), scale.fraction(rows[:, -1])),
        )  # fmt: skip
        kept = (result for result in runs.results.values() if result.restored is not None)
        self._bests = np.reshape(
            [
                (r.restored, timeline.fraction(r.restored), scale.fraction(r.validation))
                for r in kept
            ],
            (-1, 3),
        )
        return changed

    def seek(self, cursor: float) -> None:
        super().seek(cursor)
        self.validation.seek(cursor)
        shown = (self._bests[:, 0] <= cursor) & in_frame(self._bests[:, 2])
        self.best.set_data(*self._bests[shown, 1:].T)

    def moving(self) -> Sequence[Artist]:
        return [*self.validation.artists(), *super().moving(), self.best]
