"""Theory beside the run."""

from PySide6.QtCore import Qt

from core.base.i18n import tr
from core.explain.theory import Theorist, Theory
from core.figures.common.scene import RunsScene
from core.figures.explain.lms_ensemble import EnsembleCurve
from gui.controls.layouts import column, split
from gui.lab.editor import Editor
from gui.lab.exporter import Exporter
from gui.plots.canvas import Canvas, RedrawQueue
from gui.plots.pane import Pane
from gui.tabs.side_panels import Sheet, SidePanel


class TheoryPanel(SidePanel):
    def __init__(self, editor: Editor, redraws: RedrawQueue, exporter: Exporter) -> None:
        super().__init__(editor, Theorist())
        self.worker.reported.connect(self._show)
        self._is_running = False
        self.sheet = Sheet(tr("Theory"))
        self._pane = Pane(Canvas(EnsembleCurve, redraws), exporter)
        self._pane.hide()
        self.setLayout(
            column(split(Qt.Orientation.Vertical, (self.sheet, 3), (self._pane, 2)), margin=2)
        )

    @property
    def is_settled(self) -> bool:
        return super().is_settled and not self._is_running

    def follow(self, scene: RunsScene, iteration: int) -> None:
        if scene.runs.finished and not scene.steady:
            self._submit((scene.runs, scene.selected))

    def _show(self, theory: Theory | None) -> None:
        self._is_running = theory is None
        if theory is None:
            return
        self.sheet.show_html(theory.html)
        self._pane.setVisible(theory.ensemble is not None)
        self.canvases = [self._pane.canvas] if theory.ensemble is not None else []
        if theory.ensemble:
            self._pane.canvas.show_scene(theory.ensemble)
