"""The surface that the selected run crossed, as a map or in 3D."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QWidget

from core.base import notation
from core.base.i18n import tr
from core.figures.common.scene import Scene
from core.figures.runs.contour_map import ContourMap
from core.problems.plane import SLICE
from core.problems.surface_grid import SurfaceGrid
from core.studies.runs.results import ExperimentResults
from gui.controls.layouts import column, holding, row
from gui.controls.playback import PlaybackBar
from gui.controls.widgets import Picker, tool_button
from gui.lab.editor import Editor
from gui.lab.exporter import Exporter
from gui.plots.canvas import Canvas, RedrawQueue
from gui.plots.cursor_readout import CursorReadout
from gui.plots.interactive import SurfaceCanvas, ZoomingCanvas
from gui.plots.pane import Pane
from gui.plots.planes import Planes
from gui.plots.spacing import Spacing

MOST_CHOICES = 500


class SurfacePane(QWidget):
    def __init__(
        self, editor: Editor, playback: PlaybackBar, redraws: RedrawQueue, exporter: Exporter
    ) -> None:
        super().__init__()
        self._editor = editor
        # Those that have ended: sampling F would slow down a run in training.
        self._runs: ExperimentResults | None = None
        self._grid: SurfaceGrid | None = None
        self._angles = Scene.angles
        self.planes = Planes(editor, playback, self)
        self.planes.sampled.connect(self._take)
        self.map, self.solid = ZoomingCanvas(ContourMap, redraws), SurfaceCanvas(redraws)
        self.readout = CursorReadout(self.map, editor)
        self.map.view_changed.connect(editor.look)
        self.solid.turned.connect(self._turn)
        self.spacing = Spacing(self)
        self.spacing.changed.connect(self._show)
        self.fit = tool_button("fit", tr("Fit paths"), self._fit)
        self.home = tool_button("home", tr("Back to the whole surface"), lambda: editor.look(None))
        flat = Pane(self.map, exporter, self.fit, self.home, self.spacing.button)
        raised = Pane(self.solid, exporter, hint=tr("Drag to turn"))
        raised.hide()
        self.in_3d = QCheckBox(tr("3D"))
        self.in_3d.toggled.connect(flat.setHidden)
        self.in_3d.toggled.connect(raised.setVisible)
        self.axes = Picker(tr("Horizontal axis")), Picker(tr("Vertical axis"))
        for picker in self.axes:
            picker.activated.connect(self._choose_axes)
        self._axes_row = holding(row(*self.axes))
        controls = row(self.planes.picker, None, self.in_3d)
        self.setLayout(column(flat, raised, controls, self._axes_row, spacing=2))

    @property
    def canvas(self) -> Canvas:
        """The one on show."""
        return self.solid if self.in_3d.isChecked() else self.map

    def refresh(self) -> None:
        experiment = self._editor.experiment
        self.planes.refresh()
        self.map.view = experiment.zoom or (self._grid.view if self._grid else None)
        self._axes_row.setVisible(experiment.shown_plane == SLICE)
        if experiment.shown_plane == SLICE:
            names, axes = experiment.problem.names, self._editor.view.axes
            offered = dict.fromkeys([*range(min(len(names), MOST_CHOICES)), *axes])
            for picker, chosen in zip(self.axes, axes, strict=True):
                picker.set_options((place, notation.symbol(names[place])) for place in offered)
                picker.show_value(chosen)

    def follow(self, runs: ExperimentResults) -> None:
        ended = {index: result for index, result in runs.results.items() if result.ending}
        is_waiting = self._editor.selected in runs.results.keys() - ended.keys()
        before = self._runs
        is_ready = ended and not is_waiting and runs.experiment.follows_runs
        self._runs = replace(runs, results=ended) if is_ready else None
        if not (self._runs and before and before.experiment.problem is runs.experiment.problem):
            self._grid = self.map.view = None
            for canvas in (self.map, self.solid):
                canvas.clear()
        self.planes.follow(self._runs)

    def seek(self, position: float) -> None:
        for canvas in (self.map, self.solid):
            canvas.seek(position)
        self.planes.follow(self._runs)

    def _take(self, grid: SurfaceGrid) -> None:
        self._grid, self.map.view = grid, self._editor.experiment.zoom or grid.view
        self._show()

    def _show(self) -> None:
        if self._runs and self._grid:
            grid = self.spacing.applied(self._grid)
            scene = Scene(self._runs, self._editor.selected, grid=grid, angles=self._angles)
            for canvas in (self.map, self.solid):
                canvas.show_scene(scene)

    def _turn(self, azimuth: float, elevation: float) -> None:
        if self.solid.scene:
            self._angles = self.solid.scene.turned(azimuth, elevation).angles
            self._show()

    def _fit(self) -> None:
        if self.map.scene and self.map.plot:
            self._editor.look(self.map.plot.fitted_view())

    def _choose_axes(self) -> None:
        editor = self._editor
        across, up = (picker.currentData() for picker in self.axes)
        if across == up:
            up, across = editor.view.axes
        names = editor.experiment.problem.names
        editor.edit(editor.experiment.with_axes(names[across], names[up], editor.seed))
