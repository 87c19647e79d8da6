"""Learning curves: F, its excess over the minimum, or the gradient's length, by iteration."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from core import notation
from core.compiled import Matrix, Vector
from core.figures.paths import Paths
from core.figures.plot import (
    Plot,
    fitting_ticks,
    label_width,
    open_frame,
    round_ticks,
    set_ticks,
)
from core.figures.scene import Scene
from core.i18n import later, tr
from core.problems import Problem
from core.results import Result
from core.timeline import Timeline

QUANTITIES = {"value": "F", "excess": "F − F*", "gradient": "‖∇F‖"}
# Below this many decades under the start, a curve shows only rounding.
DECADES = 16


def quantities_for(problem: Problem) -> list[str]:
    """The default first. Where the minimum F* is known, F − F* shows how fast a run converges."""
    return ["excess", "value", "gradient"] if problem.least_value else ["value", "gradient"]


@dataclass(frozen=True)
class Scale:
    """The vertical axis. On a logarithmic one, `low` and `high` are exponents."""

    low: float
    high: float
    log: bool

    def fraction(self, values: Vector) -> Vector:
        heights = np.log10(np.maximum(values, 10.0**self.low)) if self.log else values
        return np.asarray((heights - self.low) / (self.high - self.low))

    def ticks(self, height: float) -> dict[float, str]:
        ticks = round_ticks(self.low, self.high, min(height / 20, 8), self.log)
        return {
            (value - self.low) / (self.high - self.low): power_of_ten(value) if self.log else text
            for value, text in ticks.items()
        }


def power_of_ten(exponent: float) -> str:
    return {0: "1", 1: "10"}.get(round(exponent)) or "10" + notation.superscript(round(exponent))


def iteration_ticks(timeline: Timeline, width: float) -> dict[float, str]:
    if not timeline.log:
        ticks = fitting_ticks(0, timeline.last, width, whole=True)
    else:
        decades = range(1, len(str(timeline.last)), 1 + int(len(str(timeline.last)) * 22 / width))
        ticks = {0: "0"} | {10.0**decade: power_of_ten(decade) for decade in decades}
    return {float(timeline.fraction(value)): text for value, text in ticks.items()}


class LearningCurves(Plot[Scene]):
    key = "curves"
    title = later("Learning curves")

    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        super().__init__(figure, for_page)
        open_frame(self.axes)
        self.paths = Paths(self.axes, for_page, haloed=False)
        self._limits: tuple[Timeline, Scale] | None = None
        self._shown: tuple[Problem, str] | None = None
        self._extremes: dict[Result, tuple[float, float, float]] = {}

    def show(self, scene: Scene) -> bool:
        options = quantities_for(scene.problem)
        quantity = scene.quantity if scene.quantity in options else options[0]
        column = 2 if quantity == "gradient" else 1
        floor = (scene.problem.least_value or 0.0) if quantity == "excess" else 0.0
        if self._shown != (scene.problem, quantity):
            self._shown, self._limits, self._extremes = (scene.problem, quantity), None, {}
        if self._limits is None or not scene.steady:
            self._limits = self._fit(scene, column, floor)
        timeline, scale = self._limits

        def project(rows: Matrix) -> tuple[Vector, Vector]:
            return timeline.fraction(rows[:, 0]), scale.fraction(rows[:, column] - floor)

        self.paths.show(scene, (self._limits, self._shown), project)
        if self.background_is(self._limits, quantity):
            return False
        width, height = self.size
        ticks = scale.ticks(height - 35)
        left = label_width(ticks) * (0.85 if scale.log else 1) + 20
        self.place(self.axes, left, 26, 12, 6)
        set_ticks(self.axes.xaxis, iteration_ticks(timeline, width - left - 12))
        set_ticks(self.axes.yaxis, ticks)
        self.axes.set(xlabel=tr("Iteration"), ylabel=QUANTITIES[quantity])
        return True

    def _fit(self, scene: Scene, column: int, floor: float) -> tuple[Timeline, Scale]:
        self._extremes = {
            result: self._extremes.get(result) or _extremes(result, column, floor)
            for result in scene.solution.results.values()
        }
        least, least_positive, most = np.reshape(
            [*self._extremes.values(), (1e99, 1e99, -1e99)], (-1, 3)
        ).T
        timeline = Timeline.of(scene.solution).rounded_up()
        scale = _scale(least.min(), least_positive.min(), most.max(), signed=not floor)
        if self._limits and not scene.solution.finished and self._limits[1].log == scale.log:
            # Until the runs end the axes only grow, so that they do not flicker.
            before, below = self._limits
            timeline = max(timeline, before, key=lambda span: span.last)
            scale = Scale(min(scale.low, below.low), max(scale.high, below.high), scale.log)
        return timeline, scale

    def seek(self, cursor: float) -> None:
        self.paths.seek(cursor)

    def moving(self) -> Sequence[Artist]:
        return self.paths.artists()

    def legend_entries(self) -> list[tuple[Artist, str]]:
        return self.paths.legend_entries()


def _extremes(result: Result, column: int, floor: float) -> tuple[float, float, float]:
    """The least, least positive and greatest value. A diverged run sets no scale past its start."""
    values = result.trace.rows[: 1 if result.diverged else None, column] - floor
    if result.diverged:
        values = np.append(values, 10 * values)
    usable = np.abs(values) < 1e99
    return (
        values.min(where=usable, initial=1e99),
        values.min(where=usable & (values > 0), initial=1e99),
        values.max(where=usable, initial=-1e99),
    )


def _scale(least: float, least_positive: float, most: float, signed: bool) -> Scale:
    if signed and least < -1e-12 * abs(most):
        margin = 0.05 * (most - least) or 0.5 * abs(least)
        return Scale(least - margin, most + margin, log=False)
    if most <= 0:
        return Scale(-DECADES, 0, log=True)
    high = math.floor(math.log10(most)) + 1
    # An exact zero is drawn on the bottom edge, well below everything else.
    low = high - DECADES if least <= 0 else math.floor(math.log10(least_positive))
    return Scale(max(low, high - DECADES - 4), high, log=True)
