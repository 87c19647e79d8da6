"""What each method keeps on the map as the timeline moves: a population, a simplex or a region."""

import math
import time
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Polygon

from core.base.palette import style_of
from core.compiled import Matrix
from core.figures.common.map_coordinates import MapCoordinates
from core.figures.common.plot import framed, moving_line
from core.figures.common.scene import Scene
from core.methods.common.footprint import Footprint
from core.methods.common.run_state import RUNNING
from core.studies.runs.replay import Replay
from core.studies.runs.results import ExperimentResults, RunResult

# Points are not logged but replayed: for so long in one frame, and then on in the next. The first
# row cannot be divided, so it must take no longer than the second figure.
FRAME_SECONDS, SLOWEST_SECONDS = 0.015, 0.05
# A trail has the latest simplices, and with two parameters the first ones too.
LATEST, FIRST = 5, 120
# With more vertices, only the edges from the best are drawn.
MOST_JOINED = 6
# In frames. A renderer would misplace a shape that reaches further.
FAR = 100
_ANGLES = np.linspace(0, 2 * np.pi, 181)
_NOTHING = np.empty((0, 2))


class KeptPoints:
    """The points that one run's method held at each iteration."""

    def __init__(self, runs: ExperimentResults, index: int, field: str) -> None:
        self._runs, self._index, self._field = runs, index, field
        self._known: dict[int, Matrix] = {}
        result = runs.results[index]
        # The first row may cost an evaluation for each parameter.
        share = min(1, runs.experiment.problem.size / max(result.iterations, 1))
        self.is_slow = result.seconds * share > SLOWEST_SECONDS

    @cached_property
    def _replay(self) -> Replay:
        runs, index = self._runs, self._index
        return Replay(runs.experiment, index, runs.seed, runs.results[index])

    def at(self, iterations: list[int], deadline: float) -> list[Matrix]:
        """For ascending iterations; none, if the deadline came first. The next frame will want
        most of them again."""
        self._known = {k: self._known[k] for k in iterations if k in self._known}
        for iteration in (k for k in iterations if k not in self._known):
            state = self._replay.at(iteration, deadline)
            if state.iteration == iteration or state.stop != RUNNING:
                self._known[iteration] = np.array(getattr(state.method_state, self._field))
            if time.perf_counter() > deadline:
                break
        return [self._known[k] for k in iterations] if len(self._known) == len(iterations) else []


def _edges(simplices: Matrix) -> Matrix:
    """Of each simplex's places, as one line with gaps."""
    count = simplices.shape[1]
    pairs = combinations(range(count), 2) if count <= MOST_JOINED else enumerate([0] * count)
    ends = simplices[:, list(pairs)].reshape(-1, 2, 2)
    return np.hstack([ends, np.full((len(ends), 1, 2), np.nan)]).reshape(-1, 2)


class Marks:
    """One run's artists, in the unit square."""

    def __init__(self, axes: Axes, colour: str) -> None:
        common: dict[str, Any] = {"color": colour, "transform": axes.transAxes}
        self.fill = Polygon(_NOTHING, linewidth=0, animated=True, **common)
        axes.add_artist(self.fill)
        self.trail = moving_line(axes, linewidth=0.8, alpha=0.45, **common)
        self.outline = moving_line(axes, linewidth=1.7, **common)
        self.dots = moving_line(
            axes, linestyle="", marker="o", markersize=4.5, markeredgecolor="white",
            markeredgewidth=0.6, **common,
        )  # fmt: skip

    def artists(self) -> list[Artist]:
        return [self.fill, self.trail, self.outline, self.dots]

    def draw(
        self,
        dots: Matrix = _NOTHING,
        outline: Matrix = _NOTHING,
        inside: Matrix = _NOTHING,
        trail: Matrix = _NOTHING,
    ) -> None:
        self.dots.set_data(*dots[(np.abs(dots) < FAR).all(axis=1)].T)
        self.outline.set_data(*framed(*outline.T))
        self.trail.set_data(*framed(*trail.T))
        self.fill.set_xy(inside if (np.abs(inside) < FAR).all() else _NOTHING)


class Footprints:
    def __init__(self, axes: Axes, for_page: bool) -> None:
        self.axes, self._for_page = axes, for_page
        # Whether the last frame was drawn without some points, for want of time.
        self.is_behind = False
        self.by_run: dict[int, Marks] = {}
        self._kept: dict[RunResult, KeptPoints] = {}

    def show(self, scene: Scene, coordinates: MapCoordinates) -> None:
        self.scene, self.coordinates, runs = scene, coordinates, scene.runs
        for artist in self.artists():
            artist.remove()
        earlier, self._kept, self.by_run = self._kept, {}, {}
        for index, result in runs.results.items():
            footprint = self._footprint(index)
            if footprint.points and result.ending:
                self._kept[result] = earlier.get(result) or KeptPoints(
                    runs, index, footprint.points
                )
            if footprint.radius or result in self._kept:
                marks = self.by_run[index] = Marks(self.axes, style_of(index).colour)
                # A region can cover the map, whose colours must still be those of its scale.
                marks.fill.set_alpha(0.05 if footprint.radius else 0.16)

    def artists(self) -> list[Artist]:
        return [artist for marks in self.by_run.values() for artist in marks.artists()]

    @np.errstate(all="ignore")
    def seek(self, cursor: float) -> None:
        self.is_behind = False
        deadline = math.inf if self._for_page else time.perf_counter() + FRAME_SECONDS
        for index, marks in self.by_run.items():
            result, footprint = self.scene.runs.results[index], self._footprint(index)
            iteration = int(min(cursor, result.iterations))
            if footprint.radius:
                rim = self._rim(result, iteration, footprint.radius)
                marks.draw(outline=rim, inside=rim)
            elif self._kept[result].is_slow:
                marks.draw()
            elif not (kept := self._kept[result].at(self._wanted(footprint, iteration), deadline)):
                marks.draw()
                self.is_behind = True
            elif footprint.is_simplex:
                self._draw_simplex(marks, kept)
            else:
                marks.draw(self._placed(*kept))

    def _footprint(self, index: int) -> Footprint:
        return self.scene.runs.experiment.runs[index].method.footprint

    def _placed(self, points: Matrix) -> Matrix:
        values = self.scene.problem.values(points) if self.coordinates.heights else points[:, 0]
        return np.column_stack(self.coordinates.places(points, values))

    def _rim(self, result: RunResult, iteration: int, column: str) -> Matrix:
        """A ball's shadow on any plane is a disc of the same radius; on a line, an interval."""
        trace, view = result.trace, self.coordinates.view
        row = trace.row_at(iteration)
        centre = np.ravel(view.fractions(trace.points[row : row + 1]))
        reach = trace.column(column)[row] / np.subtract(view.high, view.low)
        if view.is_line:
            left, right = np.clip(centre[0] + reach * (-1, 1), -1, 2)
            return np.array([(left, -1), (left, 2), (right, 2), (right, -1)])
        return np.asarray(centre + reach * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]))

    def _wanted(self, footprint: Footprint, iteration: int) -> list[int]:
        if not footprint.is_simplex:
            return [iteration]
        first = range(min(iteration, FIRST) if self.scene.problem.size == 2 else 0)
        return sorted({*first, *range(max(0, iteration - LATEST), iteration + 1)})

    def _draw_simplex(self, marks: Marks, simplices: list[Matrix]) -> None:
        size = self.scene.problem.size
        places = self._placed(np.vstack(simplices)).reshape(-1, size + 1, 2)
        inside = places[-1] if size == 2 else _NOTHING
        marks.draw(places[-1], _edges(places[-1:]), inside, _edges(places[:-1]))
