"""The populations of global searches, as dots on a map."""

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from core.base.palette import style_of
from core.figures.common.map_coordinates import MapCoordinates
from core.figures.common.plot import moving_line
from core.figures.common.scene import Scene
from core.methods.common.global_search import GlobalSearch
from core.studies.runs.replay import Replay
from core.studies.runs.results import RunResult

# A population is not logged but replayed, which for a slower run would hold up the drawing.
SLOWEST_SECONDS = 0.05


class Populations:
    def __init__(self, axes: Axes) -> None:
        self.axes = axes
        self.dots: dict[int, Line2D] = {}
        self._replays: dict[RunResult, Replay] = {}

    def show(self, scene: Scene, coordinates: MapCoordinates) -> None:
        self.scene, self.coordinates, runs = scene, coordinates, scene.runs
        searches = {
            index: result
            for index, result in runs.results.items()
            if issubclass(runs.experiment.runs[index].method.state, GlobalSearch)
            and result.ending
            and result.seconds < SLOWEST_SECONDS
        }
        self._replays = {
            result: self._replays.get(result) or Replay(runs.experiment, index, runs.seed)
            for index, result in searches.items()
        }
        for dots in self.dots.values():
            dots.remove()
        self.dots = {
            index: moving_line(
                self.axes, linestyle="", marker="o", markersize=4.5, color=style_of(index).colour,
                markeredgecolor="white", markeredgewidth=0.6, transform=self.axes.transAxes,
            )
            for index in searches
        }  # fmt: skip

    def seek(self, cursor: float) -> None:
        for index, dots in self.dots.items():
            result = self.scene.runs.results[index]
            own = self._replays[result].at(int(min(cursor, result.iterations))).method_state
            assert isinstance(own, GlobalSearch)
            points = own.population
            values = self.scene.problem.values(points) if self.coordinates.heights else points[:, 0]
            dots.set_data(*self.coordinates.places(points, values))
