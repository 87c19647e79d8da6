"""The problem: its diagram, which parameters are mapped, and its settings."""

from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from core.base import notation
from core.base.i18n import tr
from core.figures.common.scene import Scene, Setup
from core.figures.runs.diagram import Diagram
from core.lab import network_edits
from core.lab.examples import example_problem
from core.lab.model import Experiment
from core.problems import PROBLEMS, Problem
from core.problems.filter.recorded import Recording
from core.problems.plane import SLICE
from core.problems.remarks import remark_on
from gui.controls.layouts import column, holding, row
from gui.controls.widgets import Card, Fold, Picker, label, show_message, tip
from gui.lab.editor import Editor
from gui.lab.exporter import Exporter
from gui.panels.formula_editor import FormulaEditor
from gui.panels.problem_settings import ProblemSettings
from gui.panels.recording_panel import RecordingPanel
from gui.panels.table_opener import TableOpener
from gui.plots.canvas import RedrawQueue
from gui.plots.interactive import DiagramCanvas
from gui.plots.tools import PlotTools

if TYPE_CHECKING:
    from gui.panels.network.editor import NetworkEditor

# Weights beyond this many are chosen in the lab file.
MOST_CHOICES = 300


RECORDED = "recorded"


def _kind_of(problem: Problem) -> str:
    return RECORDED if problem.signals and problem.table else problem.kind


class ProblemPanel(Card):
    # Whether the plots should show the start, because its weights are being edited.
    start_wanted = Signal(bool)

    def __init__(
        self, editor: Editor, kinds: list[str], redraws: RedrawQueue, exporter: Exporter
    ) -> None:
        super().__init__()
        self._editor = editor
        titles = {kind: PROBLEMS[kind].title for kind in kinds}
        self._filters = [kind for kind in kinds if example_problem(kind).signals]
        titles |= {RECORDED: Recording.title} if self._filters else {}
        self.kind = Picker(tr("Problem"), ((kind, tr(title)) for kind, title in titles.items()))
        self.opener = TableOpener(self, exporter.preferences)
        self.recording = RecordingPanel(editor, self.opener)
        self.recording.chosen.connect(self.take_table)
        self.kind.activated.connect(self._choose_kind)
        self.diagram = DiagramCanvas(redraws)
        self.diagram.hold_height(108)
        self.diagram.weight_clicked.connect(self._map_weight)
        self._export = PlotTools(self.diagram, exporter)
        self.axes = Picker(tr("Horizontal axis")), Picker(tr("Vertical axis"))
        for side, picker in enumerate(self.axes):
            picker.setToolTip(picker.accessibleName())
            picker.activated.connect(partial(self._choose_axis, side))
        self.all_free = QCheckBox(tr("All free"))
        self.all_free.setToolTip(tip(tr("Train every weight, not only the two on the map.")))
        self.all_free.clicked.connect(self._set_all_free)
        self._axes_row = holding(row(*self.axes, self.all_free))
        self._next_axis = 0
        # Going back to a kind of problem finds it as it was left.
        self._left: dict[str, Problem] = {}
        self.formula = FormulaEditor(editor)
        self.remark = label(role="note", wrap=True)
        self.settings: ProblemSettings | None = None
        self.fold = Fold(tr("Problem settings"), self._build_settings)
        self.network: NetworkEditor | None = None
        self.network_fold = Fold(tr("Edit the network"), self._build_network_editor)
        self.network_fold.button.clicked.connect(self._note_unfolding)
        self._position: tuple[Scene, int] | None = None
        self.heading = label(role="heading")
        header = row(self.kind, self.heading, self._export)
        (self.heading if len(titles) > 1 else self.kind).hide()
        self.setLayout(
            column(
                header,
                self.recording,
                self.diagram,
                self.formula,
                self._axes_row,
                self.fold,
                self.network_fold,
                self.remark,
                margin=5,
                spacing=2,
            )
        )

    def refresh(self) -> None:
        problem, axes = self._editor.experiment.problem, self._editor.view.axes
        is_locked = self._editor.is_locked("problem")
        self.kind.show_value(_kind_of(problem))
        self.recording.show_problem(problem)
        self.heading.setText(tr(problem.title))
        for widget in (self.diagram, self._export):
            # A lab's instructions, or a recording's controls, take its room.
            lab = self._editor.document.lab
            is_crowded = lab.guide.text or lab.questions or problem.table
            widget.setVisible(Diagram.suits(problem) and not (is_locked or is_crowded))
        self.diagram.show_scene(Setup(problem, None if self._is_oblique else self._editor.view))
        self.formula.setVisible(bool(problem.formula))
        self.fold.setVisible(not (problem.formula or problem.network))
        self.network_fold.setVisible(bool(problem.network))
        if problem.formula:
            self.formula.show_formula(problem.formula)
        self.setVisible(not self._editor.is_hidden("problem"))
        for control in filter(None, (self.kind, self.recording, self.formula, self.settings)):
            control.setEnabled(not is_locked)
        mapped = [problem.names[axis] for axis in axes]
        self._axes_row.setVisible(len(problem.all_names) > 2 and not is_locked)
        names = dict.fromkeys([*problem.all_names[:MOST_CHOICES], *mapped])
        for picker, name in zip(self.axes, mapped, strict=True):
            picker.set_options((other, notation.symbol(other)) for other in names)
            picker.show_value(name)
        self.all_free.setVisible("free" in problem.keys)
        self.all_free.setChecked(problem.size == len(problem.all_names))
        obstacle = self._obstacle()
        remark = (obstacle or remark_on(problem)) if self._editor.refused_formula is None else ""
        show_message(self.remark, remark, "warning" if obstacle else "note")
        if problem.network:
            self._refresh_network()
        elif self.settings:
            if not self.settings.fits(problem):
                self.fold.rebuild()
            self.settings.show_problem(problem)

    def _obstacle(self) -> str:
        """Why the plots are empty. The runs' own cards may be out of sight."""
        experiment = self._editor.experiment
        reasons = [run.method.obstacle(experiment.problem) for run in experiment.runs]
        if not (reasons and all(reasons)):
            return ""
        run = self._editor.selected
        return f"{experiment.run_titles()[run]}: {reasons[run]}"

    def _refresh_network(self) -> None:
        is_wanted = self._editor.document.network_page is not None
        if self.network_fold.is_open != (is_wanted or self._editor.refused_formula is not None):
            self.network_fold.toggle()
        if self.network and self.network_fold.is_open:
            self.network.refresh()

    def _build_network_editor(self) -> QWidget:
        from gui.panels.network.editor import NetworkEditor

        self.network = NetworkEditor(self._editor)
        self.network.weights.start_wanted.connect(self.start_wanted)
        if self._position:
            self.network.weights.follow(*self._position)
        return self.network

    def _note_unfolding(self) -> None:
        page = (
            self.network.bar.currentIndex() if self.network and self.network_fold.is_open else None
        )
        self._editor.document.network_page = page
        self._refresh_network()

    def follow(self, scene: Scene, iteration: int) -> None:
        self._position = scene, iteration
        if self.network:
            self.network.weights.follow(scene, iteration)

    def showEvent(self, event: QShowEvent) -> None:
        # It may have been folded or unfolded in another tab.
        if self._editor.experiment.problem.network:
            self._refresh_network()

    def _build_settings(self) -> QWidget:
        self.settings = ProblemSettings(self._editor)
        self.settings.setEnabled(not self._editor.is_locked("problem"))
        return self.settings

    def _choose_kind(self) -> None:
        current, kind = self._editor.experiment.problem, self.kind.currentData()
        self._left[_kind_of(current)] = current
        if kind == RECORDED and kind not in self._left:
            # The list goes back to what holds until a table has been read.
            self.refresh()
            if keys := self.opener.from_file():
                self.take_table(keys)
        elif kind != _kind_of(current):
            problem = self._left.get(kind) or example_problem(kind)
            if problem.network:
                self._editor.document.network_page = 0
            self._editor.edit(self._editor.experiment.afresh_on(problem))
            # With no diagram and no formula, its settings are all there is to show.
            if not (Diagram.suits(problem) or problem.formula or self.fold.is_open):
                self.fold.toggle()

    @property
    def is_reading(self) -> bool:
        return self.opener.is_busy

    def take_table(self, keys: dict[str, Any]) -> bool:
        problem = self._editor.experiment.problem
        kind = problem.kind if problem.signals else self._filters[0]
        keys = {"kind": kind, "taps": problem.settings.get("taps", 2)} | keys
        self.opener.open(keys, self._editor.seed, self._use_recording)
        return True

    def _use_recording(self, problem: Problem) -> None:
        self._editor.use_table(self._editor.experiment.afresh_on(problem))
        if not self.fold.is_open:
            self.fold.toggle()

    def shut_down(self) -> None:
        self.opener.shut_down()

    def _choose_axis(self, side: int, _index: int = 0) -> None:
        self._map(side, self.axes[side].currentData())

    def _map_weight(self, name: str) -> None:
        """Each click replaces the older of the two."""
        mapped = [picker.currentData() for picker in self.axes]
        if name not in mapped:
            self._map(self._next_axis, name)
        elif self._is_oblique:
            self._map(mapped.index(name), name)

    @property
    def _is_oblique(self) -> bool:
        """Whether the map's directions mix the weights."""
        experiment = self._editor.experiment
        return experiment.follows_runs and experiment.shown_plane != SLICE

    def _map(self, side: int, name: str) -> None:
        names = [self._editor.experiment.problem.names[axis] for axis in self._editor.view.axes]
        if name == names[1 - side]:
            names.reverse()
        names[side], self._next_axis = name, 1 - side
        self._editor.attempt(
            lambda old: old.with_axes(names[0], names[1], self._editor.seed).sliced()
        )

    def _set_all_free(self, everything: bool) -> None:
        across, up = (picker.currentData() for picker in self.axes)
        editor, mapped = self._editor, list(dict.fromkeys((across, up)))

        def freed(old: Experiment) -> Experiment:
            if old.problem.network:
                names = old.problem.all_names if everything else mapped
                return network_edits.with_free(old, names, editor.selected, editor.seed)
            return old.with_problem(old.problem.edited(free=None if everything else mapped))

        attempt = editor.reshape if editor.experiment.problem.network else editor.attempt
        attempt(lambda old: freed(old).with_axes(across, up, editor.seed))
