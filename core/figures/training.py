"""A network learning a table: its curves, and the surface that it crossed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from core.data.landscape import Landscape
from core.figures.curves import LearningCurves
from core.figures.paths import Paths
from core.figures.plot import moving_line
from core.figures.scales import extremes
from core.figures.scene import RunsScene
from core.figures.terrain import MapPlot, component_labels
from core.i18n import later, tr
from core.palette import INK, MUTED
from core.results import Result
from core.trace import LEADING_COLUMNS


class TrainingCurves(LearningCurves):
    title = later("Training and validation")

    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        super().__init__(figure, for_page)
        self.validation = Paths(self, "faint")
        self.best = moving_line(
            self.axes, linestyle="", marker="*", markersize=11, color="white", markeredgecolor=INK,
            transform=self.axes.transAxes, zorder=6, clip_on=False,
        )  # fmt: skip
        self._bests = np.empty((0, 3))

    def extremes_of(self, result: Result, column: int, floor: float) -> tuple[float, float, float]:
        own = super().extremes_of(result, column, floor)
        if result.validation is None or result.diverged:
            return own
        return extremes(np.r_[own, extremes(result.trace.rows[:, -1])])

    def show(self, scene: RunsScene) -> bool:
        changed = super().show(scene)
        assert self.limits is not None
        timeline, scale = self.limits
        solution = (
            scene.solution if scene.problem.validates else replace(scene.solution, results={})
        )
        self.validation.show(
            RunsScene(solution, scene.selected), self.limits,
            lambda rows: (timeline.fraction(rows[:, 0]), scale.fraction(rows[:, -1])),
        )  # fmt: skip
        kept = (result for result in solution.results.values() if result.restored is not None)
        self._bests = np.reshape(
            [
                (r.restored, timeline.fraction(r.restored), scale.fraction(r.validation))
                for r in kept
            ],
            (-1, 3),
        )
        if changed:
            has_decay = scene.problem.settings.get("weight_decay")
            entries = {
                tr("Training + decay") if has_decay else tr("Training"): Line2D([], [], color=MUTED)
            }
            if scene.problem.validates:
                entries[tr("Validation")] = Line2D([], [], color=MUTED, alpha=0.35, linewidth=3.2)
                entries[tr("Kept")] = Line2D(
                    [], [], ls="", marker="*", ms=9, color="white", mec=INK
                )
            self.axes.legend(
                entries.values(), entries, fontsize=7.5, loc="upper right", borderaxespad=0.1
            )
            self.axes.set_ylabel(tr("F, in scaled units"))
        return changed

    def seek(self, cursor: float) -> None:
        super().seek(cursor)
        self.validation.seek(cursor)
        self.best.set_data(*self._bests[self._bests[:, 0] <= cursor, 1:].T)

    def moving(self) -> Sequence[Artist]:
        return [*self.validation.artists(), *super().moving(), self.best]


class SurfaceAround(MapPlot[Landscape]):
    key = "surface"
    title = later("Surface")

    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        super().__init__(figure, for_page)
        self.paths = Paths(self)
        self.marks = [
            moving_line(self.axes, marker=shape, markersize=size, color="white", mec=INK, zorder=6)
            for shape, size in (("o", 8), ("*", 12))
        ]

    def show(self, scene: Landscape) -> bool:
        plane, view, size = scene.plane, scene.relief.view, scene.problem.size
        first = len(LEADING_COLUMNS)
        self.paths.show_results(
            {scene.run: scene.result}, scene.run, scene,
            lambda rows: view.fractions(plane.project(rows[:, first : first + size])),
        )  # fmt: skip
        if self.background_is(scene):
            return False
        if scene.axes is None:
            labels = component_labels(plane, brief=not self.for_page)
        else:
            labels = self.parameter_labels(scene.problem, replace(view, axes=scene.axes))
        self.draw_terrain(scene.relief, labels)
        start, end = plane.project(
            np.clip([scene.result.trace.points[0], scene.result.point], -1e9, 1e9)
        )
        for mark, at in zip(self.marks, (start, end), strict=True):
            mark.set_data(at[:1], at[1:])
        return True

    def seek(self, cursor: float) -> None:
        self.paths.seek(cursor)

    def moving(self) -> Sequence[Artist]:
        return [*self.paths.artists(), *self.marks]
