"""The choice of a map's plane, and the worker that keeps its surface up with the runs."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from core.base.i18n import tr
from core.problems.plane import FIXED, HESSIAN, PLANES, SLICE
from core.problems.surface_grid import SurfaceGrid
from core.studies.runs.map_grids import GridRequest
from core.studies.runs.results import ExperimentResults
from core.studies.tasks import LiveGrid
from gui.base.worker import Worker
from gui.controls.playback import PlaybackBar
from gui.controls.widgets import Picker, tip
from gui.lab.editor import Editor
from gui.plots.canvas import Canvas


class Planes(QObject):
    """While anything moves, and first of all where F is slow to evaluate, grids are drafts."""

    # A grid on the plane that was asked for.
    sampled = Signal(object)

    def __init__(self, editor: Editor, playback: PlaybackBar, parent: QObject) -> None:
        super().__init__(parent)
        self._editor, self._playback = editor, playback
        self.worker = Worker(LiveGrid(), self)
        self.worker.reported.connect(self._receive)
        # The last that was submitted, and whether a draft will do for it.
        self._asked: GridRequest | None = None
        self._is_moving = False
        self.picker = Picker(tr("Plane"), fits=True)
        self.picker.setToolTip(
            tip(tr("A map shows two directions of the many that F has. This chooses which."))
        )
        self.picker.activated.connect(self._choose)

    @property
    def is_settled(self) -> bool:
        return self._asked is None or self.worker.is_current

    def refresh(self) -> None:
        experiment = self._editor.experiment
        # Eigenvalues are part of the theory, which a lab may leave to the student.
        has_hessian = experiment.shown_plane == HESSIAN or not self._editor.is_hidden("theory")
        kinds = (kind for kind in experiment.planes if kind != HESSIAN or has_hessian)
        self.picker.set_options((kind, tr(PLANES[kind])) for kind in kinds)
        self.picker.show_value(experiment.shown_plane if experiment.follows_runs else FIXED)
        self.picker.setVisible(bool(experiment.planes))
        self.picker.setEnabled(bool(experiment.active_runs()))

    def _choose(self) -> None:
        editor, planes = self._editor, self._asked.planes if self._asked else None
        experiment = editor.experiment.with_plane(self.picker.currentData())
        is_first_slice = experiment.plane == SLICE and experiment.view is None
        if is_first_slice and planes and planes.problem.names == experiment.problem.names:
            view = experiment.home_view(editor.seed, planes.most_moved)
            experiment = replace(experiment, view=view)
        editor.edit(experiment)

    def follow(self, runs: ExperimentResults | None) -> None:
        """With None, the plane stays where it is."""
        position = self._playback.position
        request = GridRequest.of(runs, self._editor.selected, position) if runs else None
        if not (runs and request):
            self.worker.halt()
            self._asked = None
            return
        is_playing = self._playback.is_playing and request.row is not None
        self._is_moving = is_playing or not runs.finished
        if self._asked and request == replace(self._asked, is_draft=False):
            self._refine()
        else:
            self._submit(replace(request, is_draft=self._is_moving or request.is_slow))

    def seek(self, runs: ExperimentResults | None, canvases: Sequence[Canvas]) -> None:
        """Follow the cursor. During playback a grid is asked for once the first canvas has drawn
        the last one, and the paths wait for it, so that each frame is sampled and drawn once."""
        is_paced = self._playback.is_playing and self._asked and not self._asked.is_slow
        if is_paced and not canvases[0].is_up_to_date:
            return
        self.follow(runs)
        if not is_paced or self.is_settled:
            for canvas in canvases:
                canvas.seek(self._playback.position)

    def _submit(self, request: GridRequest) -> None:
        # A draft of the same problem is let finish, or playback might never show one.
        if (old := self._asked) and old.is_slow:
            is_other = old.planes.problem is not request.planes.problem
            if is_other or not old.is_draft:
                self.worker.halt()
        self._asked = request
        self.worker.submit(request)

    def _refine(self) -> None:
        if (asked := self._asked) and self.worker.is_current and not self._is_moving:
            full = replace(asked, is_draft=False)
            if full.side > asked.side:
                self._submit(full)

    def _receive(self, answer: tuple[GridRequest, SurfaceGrid]) -> None:
        request, grid = answer
        if self._asked and request.planes.problem.names == self._asked.planes.problem.names:
            self.sampled.emit(grid)
            self._refine()

    def shut_down(self) -> None:
        self.worker.shut_down()
