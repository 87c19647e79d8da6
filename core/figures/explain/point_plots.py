"""The plots of a reading at a point: F beside its Taylor models."""

from dataclasses import dataclass, replace

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from core.base import notation
from core.base.i18n import N_, tr
from core.base.palette import ORDERS
from core.compiled import Matrix, Vector
from core.explain.map_overlay import MODEL_MARKS
from core.explain.point_reading import Reading
from core.figures.common.chart import Chart
from core.figures.common.plot import broken_at_poles, framed, moving_line
from core.figures.common.scales import Scale
from core.figures.common.scene import Scene
from core.figures.explain.step_marks import MARKS
from core.figures.runs.surface_3d import Surface

# A model is drawn in 3D as a net of so many threads each way.
THREADS = 7
ERROR_DECADES = 8
# F is broad and pale, so that a model that matches it still shows.
TRUE = "#9dbbd3"


def _model_name(order: int) -> str:
    return "F" + notation.subscript(order)


def _model_line(order: int, x: Vector, y: Vector) -> Line2D:
    return Line2D(*framed(x, y), **MARKS[MODEL_MARKS[order]].style)


def _lengthwise(reading: Reading) -> Scale:
    return Scale(reading.distances[0], reading.distances[-1], log=False)


def _caption(reading: Reading) -> list[str]:
    """On a page there is no panel to say where it was read."""
    place, p = (
        notation.true_minus(notation.point(one)) for one in (reading.found.place, reading.p)
    )
    return [f"{tr('Point')} {place}", *([f"p = {p}"] if len(reading.p) > 1 else [])]


class Section(Chart[Reading]):
    key = "section"
    title = N_("Section along p")

    @np.errstate(all="ignore")
    def draw(self, scene: Reading) -> None:
        if not np.isfinite(scene.section).any():
            self.explain(tr("F is not defined along this line."))
            return
        models = {order: scene.model_section(order, scene.distances) for order in scene.orders}
        across, up = _lengthwise(scene), self._heights(scene, list(models.values()))
        x = across.fraction(scene.distances)
        true = Line2D(*framed(*broken_at_poles(x, up.fraction(scene.section))), color=TRUE, lw=3.2)
        legend = [(self.axes.add_line(true), "F")]
        for order, values in models.items():
            line = _model_line(order, x, up.fraction(values))
            legend.append((self.axes.add_line(line), _model_name(order)))
        if scene.found.terms:
            height = float(up.fraction(scene.found.terms[0]))
            self.axes.add_line(Line2D([0.5], [height], **MARKS["point"].style))
        notes = _caption(scene) * self.for_page
        self.frame(across, up, tr("Distance along p"), "F", legend=legend, notes=notes)

    @staticmethod
    def _heights(reading: Reading, models: list[Vector]) -> Scale:
        """All of F but the far reaches of a pole, and within reason the models."""
        values = reading.section[np.isfinite(reading.section)]
        least, low, high, most = np.quantile(values, (0, 0.1, 0.9, 1)).tolist()
        if room := 4 * (high - low):
            least, most = max(least, low - room), min(most, high + room)
        room = 0.4 * (most - least)
        ends = np.clip(np.nan_to_num(models, nan=least), least - room, most + room)
        return Scale.linear(ends.min(initial=least), ends.max(initial=most))


class ModelErrors(Chart[Reading]):
    """For a lone parameter, whose map is already the section."""

    key = "model-errors"
    title = N_("Error of each model")

    @np.errstate(all="ignore")
    def draw(self, scene: Reading) -> None:
        if not scene.orders:
            self.explain(tr("No model to show."))
            return
        errors = {
            order: np.abs(scene.section - scene.model_section(order, scene.distances))
            for order in scene.orders
        }
        largest = np.fmax.reduce(np.array(list(errors.values())), axis=None, initial=0)
        # An exact model's error is rounding, which must not fill the chart.
        largest = max(largest, 1e-5 * np.fmax.reduce(np.abs(scene.section), initial=1e-200))
        top = float(np.ceil(np.log10(min(largest, 1e200))))
        across, up = _lengthwise(scene), Scale(top - ERROR_DECADES, top, log=True, gathers=True)
        x, legend = across.fraction(scene.distances), []
        for order, values in errors.items():
            line = _model_line(order, x, up.fraction(values))
            legend.append((self.axes.add_line(line), _model_name(order)))
        names = tr("Distance from the point"), tr("|F − model|")
        self.frame(across, up, *names, legend=legend, notes=_caption(scene) * self.for_page)


@dataclass(frozen=True, eq=False, kw_only=True)
class PatchScene(Scene):
    reading: Reading


def patch_scene(scene: Scene, reading: Reading, angles: tuple[float, float]) -> PatchScene | None:
    """The surroundings of the point, with no runs on them."""
    if reading.patch is None:
        return None
    runs = replace(scene.runs, results={})
    return PatchScene(runs, scene.selected, grid=reading.patch, angles=angles, reading=reading)


class ModelSurfaces(Surface):
    """Each model is a net over the true surface, and faint where it runs beneath it."""

    key = "model-surfaces"
    title = N_("Models in 3D")

    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        super().__init__(figure, for_page)
        common = {"transform": self.axes.transAxes, "zorder": 4}
        self.nets = {
            order: [
                moving_line(self.axes, color=ORDERS[order], linewidth=width, alpha=alpha, **common)
                for width, alpha in ((1.0, 1.0), (0.7, 0.35))
            ]
            for order in range(3)
        }
        self.point = moving_line(self.axes, **MARKS["point"].style, **common)

    @np.errstate(all="ignore")
    def show(self, scene: Scene) -> bool:
        assert isinstance(scene, PatchScene)
        changed, reading, grid = super().show(scene), scene.reading, scene.grid
        side = len(grid.x)
        picked = np.linspace(0, side - 1, THREADS).round().astype(int)
        fixed, running = np.meshgrid(picked, np.arange(side), indexing="ij")
        columns, rows = np.vstack([fixed, running]), np.vstack([running, fixed])
        changes = np.dstack([grid.x[columns], grid.y[rows]]) - reading.found.place
        true = self._height(grid.values[rows, columns])
        for order, lines in self.nets.items():
            for line in lines:
                line.set_visible(order in reading.orders)
            if order in reading.orders:
                heights = self._height(reading.model(order, changes))
                nodes = np.dstack([columns / (side - 1), rows / (side - 1), heights])
                self._weave(lines, nodes, heights < true - 0.004)
        here = np.array([[0.5, 0.5, self._height(np.array(reading.found.terms[0]))]])
        self.point.set_data(*self._project(here).T)
        return changed

    def _weave(self, lines: list[Line2D], nodes: Matrix, is_beneath: NDArray[np.bool]) -> None:
        """`nodes` has a row for each thread. What leaves the box is left out."""
        is_outside = ~(np.abs(nodes[..., 2] - 0.5) <= 0.56)
        is_hidden = self._are_hidden(nodes.reshape(-1, 3).clip(-1, 2)).reshape(is_outside.shape)
        for line, is_left_out in zip(
            lines, (is_outside | is_beneath | is_hidden, is_outside), strict=True
        ):
            points = np.where(is_left_out[..., None], np.nan, self._project(nodes))
            gapped = np.pad(points, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
            line.set_data(*gapped.reshape(-1, 2).T)

    def moving(self) -> list[Artist]:
        nets = (line for lines in self.nets.values() for line in lines)
        return [*self.moving_surface, *nets, self.point]

    def legend_entries(self) -> list[tuple[Artist, str]]:
        fronts = ((order, lines[0]) for order, lines in self.nets.items())
        return [(line, tr(MARKS[MODEL_MARKS[k]].name)) for k, line in fronts if line.get_visible()]
