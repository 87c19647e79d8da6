"""The surface in 3D, with every run's path.

It is projected here and drawn on plain axes. A height field needs no depth sort, only the right
order of rows, so this turns several times faster than mplot3d and lets paths move over it alone.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection, QuadMesh
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from numpy.typing import NDArray

from core.base.i18n import N_, tr
from core.base.palette import INK, MUTED, RULE, SOLID_SHADES
from core.compiled import Matrix, Vector
from core.compiled.path_thinning import clipped
from core.figures.common.losses import loss_notes, loss_of
from core.figures.common.map_coordinates import MapCoordinates, tips_of, value_range
from core.figures.common.moving_text import MovingText
from core.figures.common.paths import Paths
from core.figures.common.plane_labels import plane_notes, wrapped
from core.figures.common.plot import SMALL, SMALL_LINE, Plot, round_ticks
from core.figures.common.scene import Scene
from core.problems import Problem
from core.problems.surface_grid import SurfaceGrid
from core.studies.runs.results import RunResult

# The box's height, its sides being 1.
HEIGHT = 0.62
_LIGHT = np.array([-0.45, -0.35, 0.82])
# Shadows take less blue than red, which keeps them from looking muddy.
_SHADOW = np.array([0.22, 0.24, 0.16])
_SOLID_MAP = LinearSegmentedColormap.from_list("solid", SOLID_SHADES)
_FLOOR = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], float)
# Distances towards the eye at which the surface is tested.
_SIGHT = np.linspace(0.05, 0.8, 10)[:, None]
_UP = np.array([0, 0, 1.0])
# A path is cut this share of the box's height above or below it.
_LEEWAY = 0.02


def _between(values: Vector, places: Vector) -> Vector:
    """The values at positions that may be fractional."""
    before, after = values[np.floor(places).astype(int)], values[np.ceil(places).astype(int)]
    return np.asarray(np.where(places % 1 == 0, before, before + places % 1 * (after - before)))


def _rounded_out(low: float, high: float) -> tuple[float, float]:
    """A little wider, so that it stays the same while the surface changes a little."""
    step = 2.0 ** math.floor(math.log2((high - low) / 12))
    return step * math.floor(low / step), step * math.ceil(high / step)


def _with_one_loss(scene: Scene) -> Scene:
    """Without the runs that minimise another F than the surface's, and so have no height on it."""
    specs, results = scene.runs.experiment.runs, scene.runs.results
    losses = {index: loss_of(scene.problem, specs[index].method) for index in results}
    if not scene.featured or len(set(losses.values())) == 1:
        return scene
    alike = {i: one for i, one in results.items() if losses[i] == losses[scene.featured[0]]}
    return replace(scene, runs=replace(scene.runs, results=alike))


class Surface(Plot[Scene]):
    key = "surface"
    title = N_("3D surface")
    part = "surface"
    page_size = (6.0, 4.8)

    @staticmethod
    def suits(problem: Problem) -> bool:
        return problem.size > 1

    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        super().__init__(figure, for_page)
        self.axes.set_axis_off()
        self.paths = Paths(self, "ghost")
        self._caption = MovingText(0.5, 1, ha="center", va="top", color=MUTED, size=SMALL)
        self.figure.add_artist(self._caption)
        self._mesh: QuadMesh | None = None
        self.moving_surface: list[Artist] = []
        self._drawn: list[Artist] = []
        self._taken: tuple[SurfaceGrid, tuple[float, float]] | None = None

    def show(self, scene: Scene) -> bool:
        self.scene = scene = _with_one_loss(scene)
        grid = scene.grid
        self.paths.show(scene, grid.view.projection, MapCoordinates(grid.view).project)
        moves = scene.is_plane_moving and not self.for_page
        if not (scene.steady and self._taken and self._taken[0] is grid):
            self._range = value_range(grid, tips_of(scene.runs))
            self._range = _rounded_out(*self._range) if moves else self._range
        view, notes = grid.view, self._notes()
        # Under a moving plane only the box is background, and it is kept while it is right.
        box = (view.low, view.high, view.symbols(scene.problem.names), len(notes))
        is_new = not self.background_is(box if moves else grid, self._range, scene.angles)
        is_other_grid = (grid, self._range) != self._taken
        if is_other_grid:
            self._take(grid)
        if is_new:
            self._above_box = 5.0 + SMALL_LINE * len(notes) if notes else 0.0
            self._aim(*map(math.radians, scene.angles))
            for artist in self._drawn:
                artist.remove()
            self._drawn = []
            self._draw_box()
            self._caption.set(y=1 - 2 / self.size[1], visible=bool(notes), animated=moves)
        if is_new or is_other_grid:
            mesh = self._draw_mesh(moves)
            self.moving_surface = [mesh, self._caption] if moves else []
            self._caption.set_text("\n".join(notes))
        return is_new

    def _notes(self) -> list[str]:
        scene = self.scene
        notes = plane_notes(scene.problem, scene.view, scene.runs.hidden, brief=not self.for_page)
        if notes:
            notes += [tr("Paths are at their own F"), *loss_notes(self.scene)]
        return wrapped(notes, self.size[0] - 8)

    def _take(self, grid: SurfaceGrid) -> None:
        self._taken = grid, self._range
        every = 1 + len(grid.x) // (150 if self.for_page else 80)
        values = grid.values[::every, ::every]
        across, up = ((one[::every] - one[0]) / (one[-1] - one[0]) for one in (grid.x, grid.y))
        heights = np.nan_to_num(self._height(values))
        self._nodes = np.dstack([*np.meshgrid(across, up), heights])
        middle = (values[:-1, :-1] + values[1:, :-1] + values[:-1, 1:] + values[1:, 1:]) / 4
        scaled = self._nodes * (1, 1, HEIGHT)
        normals = np.cross(scaled[1:, 1:] - scaled[:-1, :-1], scaled[1:, :-1] - scaled[:-1, 1:])
        lit = normals @ _LIGHT / np.linalg.norm(normals, axis=2)
        self._colours = _SOLID_MAP(grid.tones(middle))
        self._colours[..., :3] *= 1 - (1 - lit[..., None]) * _SHADOW

    def _height(self, values: Matrix) -> Matrix:
        low, high = self._range
        return np.asarray((values - low) / (high - low))

    def _aim(self, azimuth: float, elevation: float) -> None:
        """Fit the box to the figure, at a scale that turning it does not change."""
        right = np.array([math.cos(azimuth), math.sin(azimuth), 0])
        self._away = np.array([-math.sin(azimuth), math.cos(azimuth), 0])
        up = self._away * math.sin(elevation) + _UP * HEIGHT * math.cos(elevation)
        width, height = self.size
        tall = math.sqrt(2) * math.sin(elevation) + HEIGHT * math.cos(elevation)
        scale_y = max(height - 8 - self._above_box, 10) / tall
        # A pane is usually wider than the box; some stretching uses the room.
        scale_x = min(max(width - 40, 10) / math.sqrt(2), 1.5 * scale_y)
        scale_y = min(scale_y, 1.15 * scale_x)
        self._matrix = np.column_stack([right * scale_x / width, up * scale_y / height])
        self._centre = np.array([0.5 + 10 / width, 0.5 + (3 - self._above_box / 2) / height])

    def _project(self, points: Matrix) -> Matrix:
        return np.asarray((points - 0.5) @ self._matrix + self._centre)

    def _draw_mesh(self, moves: bool) -> QuadMesh:
        far_first = tuple(slice(None, None, -1 if self._away[i] > 0 else 1) for i in (1, 0))
        if self._mesh:
            self._mesh.remove()
        self._mesh = QuadMesh(
            self._project(self._nodes[far_first]), antialiased=False, rasterized=True,
            facecolors=self._colours[far_first].reshape(-1, 4), transform=self.axes.transAxes,
            zorder=2, animated=moves,
        )  # fmt: skip
        self.axes.add_collection(self._mesh, autolim=False)
        return self._mesh

    def _draw_box(self) -> None:
        view = self.scene.grid.view
        nearest = int(np.argmin(_FLOOR @ self._away))
        near, right, far, left = np.roll(_FLOOR, -nearest, axis=0)
        lines = [(near, right), (right, far), (far, left), (left, near)]
        lines += [(corner, corner + _UP) for corner in (left, far, right)]
        roomy = min(self.size) > 230
        for value, text in round_ticks(*self._range, 5 if roomy else 3).items():
            rise = _UP * self._height(np.array(value))
            lines += [(left + rise, far + rise), (far + rise, right + rise)]
            if self.scene.angles[1] < 70 and (rise[2] > 0.12 or roomy):
                self._label(left + rise, (-3, 0), text, "right")
        self._label(left + _UP, (0, 8), "F", "center", named=True)
        for corner, side in ((left, -1), (right, 1)):
            axis = int(corner[0] == near[0])
            low, high = view.low[axis], view.high[axis]
            length = np.hypot(*(self._project(corner) - self._project(near)) * self.size)
            align = "right" if side < 0 else "left"
            for value, text in round_ticks(low, high, 6 if roomy else 3).items():
                point = near.copy()
                point[axis] = (value - low) / (high - low)
                if length > 45 and 0.04 < point[axis] < 0.96:
                    self._label(point, (2 * side, -6), text, align)
            name = view.symbols(self.scene.problem.names)[axis]
            self._label(0.45 * near + 0.55 * corner, (10 * side, -19), name, align, named=True)
        box = LineCollection(
            list(self._project(np.array(lines))), colors=RULE, linewidths=0.7, zorder=1,
            transform=self.axes.transAxes,
        )  # fmt: skip
        self._drawn.append(self.axes.add_collection(box, autolim=False))

    def _label(
        self, point: Matrix, shift: tuple[float, float], text: str, align: str, named: bool = False
    ) -> None:
        x, y = self._project(point) + np.divide(shift, self.size)
        self._drawn.append(
            self.axes.text(
                x, y, text, ha=align, va="center", transform=self.axes.transAxes,
                fontsize=9 if named else 7, color=INK if named else MUTED,
            )
        )  # fmt: skip

    @np.errstate(all="ignore")
    def _lift(self, result: RunResult, vertices: Matrix) -> tuple[Matrix, NDArray[np.bool]]:
        """An iterate is at its own F, and a step is the straight line to the next, as far as it
        is in the box."""
        heights = self._height(_between(result.trace.values, vertices[:, 2]))
        heights[np.isnan(vertices[:, 0])] = np.nan
        shares = (heights + _LEEWAY) / (1 + 2 * _LEEWAY)
        if (np.abs(shares - 0.5) > 0.5).any():
            _, shares, places = clipped(np.linspace(0, 1, len(shares)), shares).T
            vertices = np.column_stack([_between(column, places) for column in vertices.T])
            heights = shares * (1 + 2 * _LEEWAY) - _LEEWAY
        points = np.column_stack([vertices[:, :2], heights])
        return np.column_stack([self._project(points), vertices[:, 2]]), self._are_hidden(points)

    def _are_hidden(self, points: Matrix) -> NDArray[np.bool]:
        """Whether the surface rises above the line of sight. A few long jumps are left whole."""
        if len(points) < 30:
            return np.zeros(len(points), bool)
        rise = math.tan(math.radians(self.scene.angles[1])) / HEIGHT
        sight = np.nan_to_num(points)[:, None] + _SIGHT * (rise * _UP - self._away)
        cells = np.rint(sight[..., :2] * (len(self._nodes) - 1)).astype(int)
        inside = ((cells >= 0) & (cells < len(self._nodes))).all(axis=2)
        cells *= inside[..., None]
        surface = self._nodes[cells[..., 1], cells[..., 0], 2]
        return np.asarray((inside & (surface > sight[..., 2] + 0.02)).any(axis=1))

    def seek(self, cursor: float) -> None:
        self.paths.seek(cursor, self._lift)

    def moving(self) -> Sequence[Artist]:
        return [*self.moving_surface, *self.paths.artists()]

    def legend_entries(self) -> list[tuple[Artist, str]]:
        return self.paths.legend_entries()
