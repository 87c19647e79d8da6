"""Learning curves: F, its excess over the minimum, or the gradient's length, by iteration."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from core.base.i18n import N_, tr
from core.compiled import Matrix, Vector
from core.figures.common.paths import Paths
from core.figures.common.plot import (
    Entries,
    Plot,
    fitting_ticks,
    label_width,
    open_frame,
    set_ticks,
)
from core.figures.common.scales import Scale, extremes, power_of_ten
from core.figures.common.scene import RunsScene
from core.problems import Problem
from core.studies.runs.calm_rows import calm_rows
from core.studies.runs.results import RunResult
from core.studies.runs.timeline import Timeline

QUANTITIES = {"value": "F", "excess": "F − F*", "gradient": "‖∇F‖"}
# A curve leaves the frame where F is up by more than so many times its size.
RISE = 1e3
# What is this share of a run's first value is rounding.
NOISE = 1e-24

Extremes = tuple[float, float, float]


def quantities_for(problem: Problem) -> list[str]:
    """The default first. Where the minimum F* is known, F − F* shows how fast a run converges."""
    if not problem.has_gradient:
        return ["value"]
    return ["excess", "value", "gradient"] if problem.least_value else ["value", "gradient"]


def iteration_ticks(timeline: Timeline, width: float) -> dict[float, str]:
    if not timeline.log:
        ticks = fitting_ticks(0, timeline.last, width, whole=True)
    else:
        decades = range(1, len(str(timeline.last)), 1 + int(len(str(timeline.last)) * 22 / width))
        ticks = {0: "0"} | {10.0**decade: power_of_ten(decade) for decade in decades}
    return {float(timeline.fraction(value)): text for value, text in ticks.items()}


def frame_iterations(
    plot: Plot[RunsScene], timeline: Timeline, scale: Scale, name: str, legend: Entries
) -> None:
    """The axes of a quantity by iteration."""
    (width, height), top = plot.size, 6 + plot.put_above(legend)
    ticks = scale.ticks(height - 29 - top)
    left = label_width(ticks) + 19
    plot.place(plot.axes, left, 26, 12, top)
    set_ticks(plot.axes.xaxis, iteration_ticks(timeline, width - left - 12))
    set_ticks(plot.axes.yaxis, ticks)
    plot.axes.set(xlabel=tr("Iteration"), ylabel=name)


class LearningCurves(Plot[RunsScene]):
    key = "curves"
    title = N_("Learning curves")
    part = "curves"

    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        super().__init__(figure, for_page)
        open_frame(self.axes)
        self.paths = Paths(self, "plain")
        self.limits: tuple[Timeline, Scale] | None = None
        self._shown: tuple[Problem, str] | None = None
        self._extremes: dict[tuple[RunResult, bool], Extremes] = {}

    def show(self, scene: RunsScene) -> bool:
        options = quantities_for(scene.problem)
        quantity = scene.quantity if scene.quantity in options else options[0]
        column = 2 if quantity == "gradient" else 1
        floor = (scene.problem.least_value or 0.0) if quantity == "excess" else 0.0
        if self._shown != (scene.problem, quantity):
            self._shown, self.limits, self._extremes = (scene.problem, quantity), None, {}
        if self.limits is None or not scene.steady:
            self.limits = self._fit(scene, column, floor)
        timeline, scale = self.limits

        def project(rows: Matrix) -> tuple[Vector, Vector]:
            return timeline.fraction(rows[:, 0]), scale.fraction(rows[:, column] - floor)

        self.paths.show(scene, (self.limits, self._shown), project)
        self.paths.mark_exits()
        if self.background_is(self.limits, quantity, self.key_of(scene)):
            return False
        frame_iterations(self, timeline, scale, *self.captions(scene, quantity))
        return True

    def captions(self, scene: RunsScene, quantity: str) -> tuple[str, Entries]:
        """The upright axis's name, and a legend."""
        return QUANTITIES[quantity], ()

    def key_of(self, scene: RunsScene) -> object:
        """What else the captions depend on."""
        return None

    def _fit(self, scene: RunsScene, column: int, floor: float) -> tuple[Timeline, Scale]:
        results = scene.runs.results.values()
        all_diverged = all(result.diverged for result in results)
        self._extremes = {
            key: self._extremes.get(key) or self._extremes_of(*key, column, floor)
            for key in ((result, all_diverged) for result in results)
        }
        timeline = Timeline.of(scene.runs).rounded_up()
        scale = Scale.over(list(self._extremes.values()), signed=not floor)
        if not scene.problem.has_gradient:
            # A staircase goes down to 0 in a few equal steps.
            scale = Scale.linear(0, max((most for *_, most in self._extremes.values()), default=1))
        if self.limits and not scene.runs.finished and self.limits[1].log == scale.log:
            # Until the runs end the axes only grow, so that they do not flicker.
            before, below = self.limits
            timeline = max(timeline, before, key=lambda span: span.last)
            lower = min(scale, below, key=lambda one: one.low)
            scale = replace(lower, high=max(scale.high, below.high))
        return timeline, scale

    def seek(self, cursor: float) -> None:
        self.paths.seek(cursor)

    def moving(self) -> Sequence[Artist]:
        return [*self.paths.artists(), *self.paths.exits.values()]

    def legend_entries(self) -> list[tuple[Artist, str]]:
        return self.paths.legend_entries()

    def columns_with(self, result: RunResult, column: int) -> list[int]:
        """Those of the log that are drawn on the axis of this one."""
        return [column]

    def _extremes_of(
        self, result: RunResult, all_diverged: bool, column: int, floor: float
    ) -> Extremes:
        """Beside a run that did not diverge, one that did sets no scale past its start."""
        rows = slice(1) if result.diverged and not all_diverged else calm_rows(result, RISE)
        columns = self.columns_with(result, column)
        values = np.concatenate([result.trace.rows[:, one][rows] for one in columns])
        values -= floor
        if all_diverged:
            falls = column == 1 and result.value < 0
            values = np.append(values, (-10 if falls else 10) * (abs(values[0]) + falls))
        return extremes(values, max(NOISE * abs(values[0]), 1e-15 * abs(floor)))
