"""The step inspector."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLabel

from core.base import notation
from core.base.i18n import N_, tr
from core.explain.html import note
from core.explain.inspector import Inspection, Inspector, StepRequest
from core.figures.common.scene import RunsScene, Scene
from core.figures.explain.backprop_diagram import BackpropDiagram
from core.figures.explain.step_marks import key_to
from core.figures.explain.step_profile import StepProfile
from core.settings.parameters import Number
from gui.controls.layouts import column, holding, row, split
from gui.controls.spinner import Spinner
from gui.controls.widgets import ElidedLabel, label
from gui.lab.editor import Editor
from gui.lab.exporter import Exporter
from gui.plots.canvas import Canvas, RedrawQueue
from gui.plots.tools import PlotTools
from gui.tabs.side_panels import Sheet, SidePanel

PATTERN = Number(
    "pattern", N_("Pattern"), 1, low=1, high=1e9, whole=True,
    help=N_("A batch update adds up every pattern. This is the one to follow."),
)  # fmt: skip


class StepPanel(SidePanel):
    # The overlay or None, and whether eigenvectors are wanted.
    marked = Signal(object, bool)

    def __init__(self, editor: Editor, redraws: RedrawQueue, exporter: Exporter) -> None:
        super().__init__(editor, Inspector())
        self.worker.reported.connect(self._show)
        self.inspection: Inspection | None = None
        self._request: StepRequest | None = None
        self.title, self.key = ElidedLabel(role="heading"), QLabel(wordWrap=True)
        self.eigenvectors = QCheckBox(tr("Eigenvectors"))
        self.eigenvectors.toggled.connect(self._mark)
        self.pattern = Spinner(PATTERN)
        self.pattern.edited.connect(self._choose_pattern)
        self._pattern_row = holding(row(label(tr("Pattern")), self.pattern))
        self.diagram = Canvas(BackpropDiagram, redraws)
        self.diagram.hold_height(186)
        self._export = PlotTools(self.diagram, exporter)
        self.profile = Canvas(StepProfile, redraws)
        self._profile_export = PlotTools(self.profile, exporter)
        self.sheet = Sheet(tr("Step inspector"))
        top = row(self.title, self._pattern_row, self._export, self._profile_export)
        top.setStretchFactor(self.title, 1)
        marks = row(self.key, self.eigenvectors)
        marks.setStretchFactor(self.key, 1)
        body = split(Qt.Orientation.Vertical, (self.profile, 1), (self.sheet, 1))
        layout = column(top, self.diagram, body, marks, margin=4, spacing=2)
        layout.setStretchFactor(body, 1)
        self.setLayout(layout)
        self._show_parts(None)

    def follow(self, scene: RunsScene, iteration: int) -> None:
        runs, selected, problem = scene.runs, scene.selected, scene.problem
        # Without a map beside it, there is nothing to mark.
        view = scene.view if isinstance(scene, Scene) else None
        self.eigenvectors.setVisible(bool(view) and problem.size > 1 and problem.has_gradient)
        self.key.setVisible(bool(view))
        result = runs.results.get(selected)
        is_stuck = result and result.ending and result.ending.stop in ("singular", "stalled")
        last = result.iterations - (not is_stuck) if result else -1
        if last < 0 or (result and result.iterations == 0 and not result.failed):
            self._request = None
            self.title.setText("")
            self.sheet.show_html(note(tr("Select a run that takes at least one step.")))
            self._show_parts(None)
            return
        pattern = int(self.pattern.value or 1) - 1
        step = min(iteration, last)
        self._submit(StepRequest(runs.experiment, runs.seed, selected, step, pattern, view, result))

    def _choose_pattern(self, number: int) -> None:
        if self._request:
            self._submit(replace(self._request, pattern=number - 1))

    def _show(self, inspection: Inspection) -> None:
        if self._request is None or not self.isVisible():
            return
        run = self._request.experiment.run_titles()[self._request.run]
        first, second = (notation.count(inspection.iteration + k) for k in (0, 1))
        self.title.setText(f"{run}: k = {first} → {second}")
        self.sheet.show_html(inspection.html)
        self._show_parts(inspection)

    def _show_parts(self, inspection: Inspection | None) -> None:
        self.inspection = inspection
        layer_values = inspection.layer_values if inspection else None
        is_drawn = (
            layer_values is not None
            and max(layer_values.network.layers) <= 2
            and len(layer_values.network.layers) <= 3
        )
        profile = inspection and inspection.profile
        self.canvases = ([self.diagram] if is_drawn else []) + ([self.profile] if profile else [])
        self.profile.setVisible(bool(profile))
        self._profile_export.setVisible(bool(profile))
        if profile:
            self.profile.show_scene(profile)
        self.diagram.setVisible(is_drawn)
        self._export.setVisible(is_drawn)
        self._pattern_row.setVisible(
            bool(inspection and layer_values and not inspection.pattern_is_given)
        )
        if is_drawn:
            self.diagram.show_scene(layer_values)
        self.key.setText(key_to(inspection.overlay) if inspection else "")
        self._mark()

    def _mark(self) -> None:
        self.marked.emit(self.inspection and self.inspection.overlay, self.eigenvectors.isChecked())

    def rest(self) -> None:
        self._request = None
        self._show_parts(None)
