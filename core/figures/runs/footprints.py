"""What each method keeps on the map as the timeline moves: a population, a simplex or a region."""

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
from core.studies.runs.replay import Replay
from core.studies.runs.results import ExperimentResults, RunResult

# Points are not logged but replayed. Past this much of a run, that would hold up the drawing.
SLOWEST_SECONDS = 0.05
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
        self.last = int(result.iterations * min(1, SLOWEST_SECONDS / max(result.seconds, 1e-9)))
        # Even the first row may cost an evaluation for each parameter.
        if self.last < min(result.iterations, runs.experiment.problem.size):
            self.last = -1

    @cached_property
    def _replay(self) -> Replay:
        runs, index = self._runs, self._index
        return Replay(runs.experiment, index, runs.seed, runs.results[index])

    def at(self, iterations: list[int]) -> list[Matrix]:
        """For ascending iterations. The next frame will want most of them again."""
        self._known = {k: self._known[k] if k in self._known else self._find(k) for k in iterations}
        return list(self._known.values())

    def _find(self, iteration: int) -> Matrix:
        return np.array(getattr(self._replay.at(iteration).method_state, self._field))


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
        self.fill = Polygon(_NOTHING, alpha=0.16, linewidth=0, animated=True, **common)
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
    def __init__(self, axes: Axes) -> None:
        self.axes = axes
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
                self.by_run[index] = Marks(self.axes, style_of(index).colour)

    def artists(self) -> list[Artist]:
        return [artist for marks in self.by_run.values() for artist in marks.artists()]

    @np.errstate(all="ignore")
    def seek(self, cursor: float) -> None:
        for index, marks in self.by_run.items():
            result, footprint = self.scene.runs.results[index], self._footprint(index)
            iteration = int(min(cursor, result.iterations))
            if footprint.radius:
                rim = self._rim(result, iteration, footprint.radius)
                marks.draw(outline=rim, inside=rim)
            elif iteration > self._kept[result].last:
                marks.draw()
            elif footprint.is_simplex:
                self._draw_simplex(marks, self._kept[result], iteration)
            else:
                marks.draw(self._placed(*self._kept[result].at([iteration])))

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

    def _draw_simplex(self, marks: Marks, kept: KeptPoints, iteration: int) -> None:
        size = self.scene.problem.size
        first = range(min(iteration, FIRST) if size == 2 else 0)
        latest = range(max(0, iteration - LATEST), iteration + 1)
        simplices = kept.at(sorted({*first, *latest}))
        places = self._placed(np.vstack(simplices)).reshape(-1, size + 1, 2)
        inside = places[-1] if size == 2 else _NOTHING
        marks.draw(places[-1], _edges(places[-1:]), inside, _edges(places[:-1]))
