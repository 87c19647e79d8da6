"""Basins of attraction: each start coloured by where it ends, and shaded by how long that took.

Over a lone parameter the colours fill the room under the curve of F.
Beyond two parameters there is no map, so some paths are shown on their principal plane instead.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke

from core.base import notation
from core.base.i18n import N_, tr
from core.base.palette import INK, MUTED
from core.compiled import Indices, Matrix, Vector
from core.compiled.path_thinning import Stroke
from core.figures.common.flattened import Flattened
from core.figures.common.greyscale import distinct_greys
from core.figures.common.losses import loss_of, marked
from core.figures.common.map_coordinates import MapCoordinates
from core.figures.common.map_plot import MapPlot, spacing_notes, upright
from core.figures.common.plane_labels import axis_labels, component_labels
from core.figures.common.plot import moving_line
from core.lab.multistart_spec import stand_ins
from core.problems.surface_grid import SurfaceGrid
from core.studies.multistart.comparison import ComparedOutcome, MultiStartComparison
from core.studies.multistart.sample_paths import SamplePaths
from core.studies.multistart.scene import MultiStartScene
from core.studies.multistart.text import letters, shown_outcomes

# More scattered starts than this are painted as pixels, not as dots.
MOST_DOTS = 6000
MOST_MARKED = 12
SHADES = 32
# No more starts than this are dots on the curve of a lone parameter.
MOST_ON_CURVE = 48
_LEVELS = np.linspace(0, 1, SHADES)[:, None]


class Mark(NamedTuple):
    # In the unit square.
    at: tuple[float, float]
    shape: str
    number: str


def shades_of(colours: Sequence[str]) -> Matrix:
    """A row for each: from a tint, for the quickest starts, to a dark tone for the slowest."""
    tint = np.clip(0.62 - 1.05 * _LEVELS, 0, 1)
    tone = np.clip(1.05 * _LEVELS - 0.62, 0, 1)
    channels = np.frombuffer(bytes.fromhex("".join(colours).replace("#", "")), np.uint8) / 255
    return np.asarray((channels.reshape(-1, 1, 3) * (1 - tint) + tint) * (1 - tone))


def outcome_colours(comparison: MultiStartComparison, in_grey: bool) -> list[str]:
    outcomes = comparison.outcomes
    return distinct_greys(len(outcomes)) if in_grey else [one.colour for one in outcomes]


class Basins(MapPlot[MultiStartScene]):
    key = "basins"
    title = N_("Basins of attraction")

    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        super().__init__(figure, for_page)
        self._contoured: SurfaceGrid | None = None
        self._contours: list[Any] = []
        # The grid and size of the frame, and the ends of the multi-start last drawn in it.
        self._framed: object = None
        self._ends: Matrix | None = None
        self._sketch: list[Artist] = []
        # What a sketch lays over its starts, and the marks that the second holds.
        self._flat_contours: Flattened | None = None
        self._flat_marks: tuple[Flattened, object] | None = None
        # How many of what is drawn belong to the frame and the contours.
        self._frame_count = 0
        # It shows through wherever a start is unfinished.
        self.axes.patch.set(hatch="/////", hatchcolor="#b9c1c9", hatch_linewidth=0.6)
        unit: dict[str, Any] = {"transform": self.axes.transAxes}
        self.halo = moving_line(self.axes, color="white", linewidth=3.6, **unit)
        self.path = moving_line(self.axes, color=INK, linewidth=1.6, markersize=3.5, **unit)
        self.start = moving_line(
            self.axes, marker="o", markersize=8, markerfacecolor="white", markeredgecolor=INK,
            markeredgewidth=1.5, **unit,
        )  # fmt: skip

    def show(self, scene: MultiStartScene) -> bool:
        self.scene, self.result = scene, scene.comparison.results[scene.index]
        problem, grid = scene.problem, scene.grids.get(scene.index)
        paths = scene.samples.get(scene.index) if problem.size > 1 else None
        self.view = paths.view if paths else self.result.spec.starts.view
        spots = (
            (compared.end_point.point, compared.end_point.value) for compared in self._marked()
        )
        self.coordinates = MapCoordinates.of(grid, spots) if grid else MapCoordinates(self.view)
        self._show_preview()
        self._colours = outcome_colours(scene.comparison, self.in_grey)
        is_rough = scene.steady and self._framed is not None
        if self.background_is(self.result, paths, grid, self._colours, self.coordinates, is_rough):
            return False
        self._compared_of = scene.comparison.compared_of[scene.index]
        is_grid = problem.size == 2 and self.result.spec.starts.sampling == "grid" and not paths
        framed = (grid, self.size) if is_grid else None
        is_glimpse = self.result.running and self.result.ends is not self._ends
        is_sketch = (is_glimpse or is_rough) and is_grid and framed == self._framed
        self._framed, self._ends, self._sketch = framed, self.result.ends, []
        if is_sketch:
            self._draw_sketch()
            return False
        self._flat_contours = self._flat_marks = None
        sample = np.flatnonzero(self.result.outcome_of[:: 1 + len(self.result.starts) // 8000] >= 0)
        sample *= 1 + len(self.result.starts) // 8000
        taken = self.result.iterations[sample] if len(sample) else np.zeros(1)
        self._steps = np.quantile(taken, _LEVELS[:, 0] * 0.998, method="nearest")
        is_map = problem.size <= 2
        self.axes.patch.set_visible(is_map and self.result.spec.starts.sampling == "grid")
        labels = (
            axis_labels(problem, self.view)
            if is_map
            else component_labels(paths.plane if paths else None)
        )
        marks = self._shade_marks(int(taken.max()))
        shaded = is_map and paths is None and not self.in_grey
        self.frame(
            upright(self.view, self.coordinates.heights), labels,
            shades_of([MUTED])[0] if shaded else None, marks, tr("Iter."),
            notes=spacing_notes(grid) if grid else (),
        )  # fmt: skip
        if grid and problem.size == 1:
            self._draw_line(grid)
        elif grid:
            self._draw_levels(grid)
        self._frame_count = len(self._drawn)
        if paths:
            self._draw_samples(paths)
        elif problem.size == 2:
            self._draw_starts()
        self._draw_marks(self._marks(paths))
        return True

    def _draw_sketch(self) -> None:
        """A new map's first picture, painted over the last one's and by its scale of iterations.

        Lettering takes most of a redraw, and a dragged rate cannot wait for it.
        """
        for artist in self._drawn[self._frame_count :]:
            artist.remove()
        del self._drawn[self._frame_count :]
        marks = self._marks(None)
        self._flat_contours = self._flat_contours or Flattened(self._contours, self.figure)
        places = [(np.round(at, 3).tolist(), *rest) for at, *rest in marks]
        if not self._flat_marks or places != self._flat_marks[1]:
            self._draw_marks(marks)
            layers = [*self._drawn[self._frame_count :], *self.axes.spines.values()]
            self._flat_marks = Flattened(sorted(layers, key=Artist.get_zorder), self.figure), places
        self._draw_starts()
        self._sketch = [self.axes.patch, self._drawn[-1], self._flat_contours, self._flat_marks[0]]

    def _draw_levels(self, grid: SurfaceGrid) -> None:
        """The basins change far more often than the contours over them."""
        if grid is self._contoured:
            self._drawn += [self.axes.add_collection(one, autolim=False) for one in self._contours]
        else:
            count = len(self._drawn)
            self.draw_contours(grid, INK, 0.3)
            self._contoured, self._contours = grid, self._drawn[count:]

    def _colour_of(self, outcome: ComparedOutcome) -> str:
        return self._colours[self.scene.comparison.outcomes.index(outcome)]

    def _paint(self, starts: Indices) -> Any:
        """RGBA bytes for these starts: white while pending, clear where unfinished."""
        outcomes = self.scene.comparison.outcomes
        palette = np.full((len(outcomes) + 1, SHADES, 4), 255, np.uint8)
        # In grey, lightness is needed for the outcome, and so cannot show the iterations.
        palette[:-1, :, :3] = 255 * (
            to_rgba_array(self._colours)[:, None, :3] if self.in_grey else shades_of(self._colours)
        )
        palette[
            [k for k, one in enumerate(outcomes) if one.end_point.kind == "unfinished"], :, 3
        ] = 0
        rows = self._compared_of[self.result.outcome_of[starts]]
        return palette[rows, self._shade(self.result.iterations[starts])]

    def _shade(self, iterations: Any) -> Any:
        """Equal counts share the middle of their run of shades."""
        ends = (np.searchsorted(self._steps, iterations, side) for side in ("left", "right"))
        return np.minimum(sum(ends) // 2, SHADES - 1)

    def _shade_marks(self, most: int) -> dict[float, str]:
        """Some counts, each beside the shade that it is painted in."""
        marks: dict[float, str] = {}
        for count in map(int, self._steps[[-1, 0, 16, 8, 24]]):
            at = float(self._shade(count)) + 0.5
            if all(abs(at - other) > 2 for other in marks):
                is_open = at > SHADES - 1 and most > count
                # Padded alike, so that maps side by side are the same size.
                marks[at] = (("≥" if is_open else "") + notation.count(count)).ljust(6)
        return marks

    def _draw_line(self, grid: SurfaceGrid) -> None:
        """Under the curve, the colour of the nearest start; or a few starts, as dots on it."""
        assert self.coordinates.heights
        x, y = self.draw_curve(grid, self.coordinates.heights)
        finished = np.flatnonzero(self.result.outcome_of >= 0)
        starts, is_few = self.result.starts[finished], len(self.result.starts) <= MOST_ON_CURVE
        self.axes.patch.set_visible(not is_few and len(finished) > 0)
        if is_few:
            places = self.coordinates.places(starts, self.scene.problem.values(starts))
            self._draw_dots(finished, *places)
        elif len(finished):
            order = np.argsort(starts[:, 0])
            along = self.view.fractions(starts[order])[0]
            nearest = np.searchsorted((along[1:] + along[:-1]) / 2, (np.arange(1024) + 0.5) / 1024)
            self.draw_pixels(self._paint(finished[order][nearest][None]), 0)
            # A strip stays uncovered where F is below the frame or has no value.
            self._drawn.append(
                self.axes.fill_between(
                    x, np.fmax(y, 0.03), 2, color="white", linewidth=0, zorder=1,
                    transform=self.axes.transAxes,
                )
            )  # fmt: skip

    def _draw_starts(self) -> None:
        result, starts = self.result, self.result.spec.starts
        done = result.outcome_of >= 0
        if starts.sampling == "grid" and starts.side > 1:
            # Coarser while it runs, when drawing has to share the cores.
            every = 1 if self.for_page else -(-starts.side // (320 if result.running else 640))
            while result.running and (starts.side / every) ** 2 > 16 * max(result.finished, 256):
                every *= 2
            cells = np.arange(len(done)).reshape(-1, starts.side)[::every, ::every]
            # While it runs, a coarser neighbour stands in for each pending cell.
            chosen = cells.ravel()[stand_ins(done[cells])] if result.running else cells
            self.draw_pixels(self._paint(chosen), 0.5 / (starts.side - 1))
            return
        finished = np.flatnonzero(done)
        x, y = self.view.fractions(result.starts[finished])
        if len(done) > MOST_DOTS:
            side = int(np.clip(np.sqrt(len(done) / 12), 32, 512))
            rows, columns = (np.clip(along * side, 0, side - 1).astype(int) for along in (y, x))
            cells = np.full((side, side), -1)
            cells[rows, columns] = finished
            self.axes.patch.set_visible(True)
            self.draw_pixels(
                np.where(cells[..., None] < 0, 255, self._paint(cells)).astype(np.uint8), 0
            )
            return
        self._draw_dots(finished, x, y)

    def _draw_dots(self, starts: Indices, x: Vector, y: Vector) -> None:
        colours = self._paint(starts) / 255
        ended = colours[:, 3] > 0
        size = min(50, 0.45 * min(self.size) ** 2 / len(self.result.starts))
        dots: dict[str, Any] = {"transform": self.axes.transAxes, "linewidths": 0.6, "zorder": 2.3}
        self._drawn += [
            self.axes.scatter(x[ended], y[ended], size, colours[ended], edgecolors="none", **dots),
            self.axes.scatter(x[~ended], y[~ended], size / 2, MUTED, marker="x", **dots),
        ]

    def _draw_samples(self, paths: SamplePaths) -> None:
        if not paths.lines:
            return
        outcomes = self.scene.comparison.outcomes
        ends = [outcomes[self._compared_of[self.result.outcome_of[k]]] for k in paths.lines]
        colours, (x, y) = list(map(self._colour_of, ends)), np.array(list(paths.tips.values())).T
        unit: dict[str, Any] = {"transform": self.axes.transAxes, "zorder": 3}
        lines = LineCollection(
            list(paths.lines.values()), colors=colours, linewidths=2 if len(ends) < 10 else 1.1,
            linestyles=[":" if one.end_point.kind == "unfinished" else "-" for one in ends], **unit,
        )  # fmt: skip
        self._drawn += [
            self.axes.add_collection(lines, autolim=False),
            self.axes.scatter(x[0], y[0], 30, "white", edgecolors=colours, linewidths=1.3, **unit),
            self.axes.scatter(x[1], y[1], 36, colours, edgecolors="white", linewidths=0.7, **unit),
        ]

    def _marked(self) -> list[ComparedOutcome]:
        """The best outcome whatever its kind, and then the lowest isolated points."""
        reached = [
            one for one in self.scene.comparison.outcomes if self.scene.index in one.by_multistart
        ]
        places = [one for one in reached if len(one.end_point.fingerprint)][:MOST_MARKED]
        best = next((one for one in reached if one.is_best), None)
        return list(dict.fromkeys([best, *places])) if best else places

    def _marks(self, paths: SamplePaths | None) -> list[Mark]:
        """Each with its number; at the edge, if it lies beyond. None covers a lower one."""
        marks: list[Mark] = []
        for compared in self._marked():
            one = compared.end_point
            if self.scene.problem.size > 2 and not (paths and paths.plane):
                break
            point = (
                paths.plane.project(one.point[None]) if paths and paths.plane else one.point[None]
            )
            x, y = (
                float(along[0]) for along in self.coordinates.places(point, np.array([one.value]))
            )
            beyond = max(zip((x - 1, -x, y - 1, -y), "><^v", strict=True))
            at = np.clip((x, y), 0.025, 0.975) if beyond[0] > 0 else np.array((x, y))
            if any((np.abs(at - other.at) * min(self.size) < (26, 14)).all() for other in marks):
                continue
            shape = "*" if compared.is_best else "o" if one.kind == "minimum" else "X"
            number = str(compared.number) if len(one.fingerprint) else ""
            marks.append(Mark(tuple(at), beyond[1] if beyond[0] > 0 else shape, number))
        return marks

    def _draw_marks(self, marks: list[Mark]) -> None:
        for at, shape, number in marks:
            self._drawn += self.axes.plot(
                *at, marker=shape, color="white", markersize=15 if shape == "*" else 9,
                markeredgecolor=INK, markeredgewidth=1.0, transform=self.axes.transAxes, zorder=4,
                clip_on=False,
            )  # fmt: skip
            shift = -12 if at[0] > 0.9 else 11, -2 - 3 * (at[1] > 0.9)
            self._drawn.append(
                self.axes.annotate(
                    number, at, shift, "axes fraction", "offset points", ha="center", va="center",
                    fontsize=9, fontweight="bold",
                    path_effects=[withStroke(linewidth=2.2, foreground="white")],
                )
            )  # fmt: skip

    def _show_preview(self) -> None:
        vertices, first = np.empty((0, 3)), np.empty((3, 0))
        if (result := self.scene.preview) and self.scene.problem.size <= 2:
            stroke = Stroke(self.coordinates.project, 512)
            stroke.extend(result.trace.rows)
            vertices, first = stroke.up_to(len(result.trace) - 1)[0], stroke.up_to(0)[1][:, None]
        # Only iterates have dots, not the places where steps cross the frame.
        dotted = bool(result and len(result.trace) < 80 and len(vertices))
        self.path.set(
            marker="o" if dotted else "", markevery=vertices[:, 2] % 1 == 0 if dotted else None
        )
        for line in (self.halo, self.path):
            line.set_data(vertices[:, 0], vertices[:, 1])
        self.start.set_data(first[0], first[1])

    def moving(self) -> Sequence[Artist]:
        return *self._sketch, self.halo, self.path, self.start

    @property
    def heading(self) -> str:
        return (
            tr(self.title)
            if self.scene.problem.size <= 2
            else tr("Paths, on their principal plane")
        )

    def subject(self) -> str:
        comparison, index = self.scene.comparison, self.scene.index
        title = f"{letters(comparison)[index]} {comparison.experiment.multistart_titles()[index]}"
        return marked(title.strip(), loss_of(self.scene.problem, self.result.spec.method))

    def legend_entries(self) -> list[tuple[Artist, str]]:
        outcomes = [
            e for e in shown_outcomes(self.scene.comparison) if self.scene.index in e.by_multistart
        ]
        return [
            (
                Patch(facecolor="white", edgecolor=MUTED, hatch="/////")
                if compared.end_point.kind == "unfinished"
                else Patch(color=self._colour_of(compared)),
                compared.title
                + (
                    f", F = {notation.number(compared.end_point.value, 3)}"
                    if compared.end_point.is_stationary
                    else ""
                ),
            )
            for compared in outcomes[:MOST_MARKED]
        ]

    def start_near(self, x: float, y: float) -> int | None:
        """The start under a pixel."""
        if not self.contains(x, y):
            return None
        at = self.axes.transAxes.inverted().transform((x, y))
        starts, paths = self.result.spec.starts, self.scene.samples.get(self.scene.index)
        if paths is not None and not self.view.is_line:
            gaps = {start: np.hypot(*(tips[0] - at)) for start, tips in paths.tips.items()}
            return min((s for s in gaps if gaps[s] < 0.025), key=gaps.__getitem__, default=None)
        if self.scene.problem.size > 2:
            return None
        if starts.sampling == "grid":
            column, row = np.rint(at * (starts.side - 1)).astype(int)
            return int(column + row * starts.side * (not self.view.is_line))
        across, up = self.view.fractions(self.result.starts)
        squares = (across - at[0]) ** 2 + (up - at[1]) ** 2 * (not self.view.is_line)
        return int(squares.argmin()) if squares.min() < 0.025**2 else None
