"""A network's weights as W and b: at the start, the teacher's, or where the timeline is."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QCheckBox, QPushButton

from core.base import notation
from core.base.i18n import tr
from core.figures.common.scene import RunsScene
from core.lab import network_edits
from core.problems.network.typed import TargetKind, target_kind
from gui.controls.layouts import column, discard, row
from gui.controls.widgets import Picker, label, tip
from gui.lab.editor import Editor
from gui.panels.network.page import Page
from gui.panels.network.weight_matrices import LayerMatrices, Shown

START, TEACHER, TIMELINE = "start", "teacher", "timeline"


class WeightsPage(Page):
    # True when the start was edited, which the plots show only at iteration 0; False when the user
    # has turned to something else.
    start_wanted = Signal(bool)

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.source = Picker(tr("Which weights"))
        self.source.activated.connect(self._choose_source)
        self._source = START
        self.note = label(role="note", wrap=True)
        self.layers: list[LayerMatrices] = []
        self._matrices, self._shape = column(spacing=3), object()
        self.random = QPushButton(tr("Random weights"))
        self.random.clicked.connect(self._randomize)
        self.choosing = QCheckBox(tr("Choose free ones"))
        self.choosing.setToolTip(tip(tr("Training changes the free weights, and no others.")))
        self.choosing.clicked.connect(self.refresh)
        self._scene: RunsScene | None = None
        self._iteration, self._has_rewound = 0, False
        # Below the spinners, which must not move under the pointer when it appears.
        self.rewound = label(tr("The plots show the start. Press Run to train."), "note", True)
        self.rewound.hide()
        tools = row(self.random, None, self.choosing)
        self.setLayout(
            column(self.source, self.note, self._matrices, tools, self.rewound, spacing=3)
        )

    def follow(self, scene: RunsScene, iteration: int) -> None:
        self._scene, self._iteration = scene, iteration
        self.rewound.setVisible(self._has_rewound and iteration == 0)
        # The tab leaves its panels alone while a start is dragged.
        if self.isVisible() and (self._source == TIMELINE or scene.steady):
            self.refresh()

    def refresh(self) -> None:
        editor, experiment = self.editor, self.editor.experiment
        problem, options = experiment.problem, {START: tr("Starting weights")}
        if experiment.runs:
            run = experiment.run_titles()[editor.selected]
            options = {START: tr("Start of {run}", run=run), TIMELINE: tr("During {run}", run=run)}
        if target_kind(problem.source) == TargetKind.OWN:
            options[TEACHER] = tr("The teacher's weights")
        self._source = self._source if self._source in options else START
        self.source.set_options(options.items())
        self.source.show_value(self._source)
        self._fit_matrices()
        values, note = self._at_timeline() if self._source == TIMELINE else self._as_set()
        can_choose = self._source == START and not editor.is_locked("problem")
        is_choosing = can_choose and self.choosing.isChecked()
        self.note.setText(tr("Tick the weights that training may change.") if is_choosing else note)
        free, editable = set(() if self._source == TEACHER else problem.names), self._editable()
        is_hidden = editor.is_hidden("start") and self._source != TEACHER
        if is_hidden:
            self.note.setText(tr("This lab hides the starting weights."))
        for layer in self.layers:
            layer.setVisible(not is_hidden)
            layer.setEnabled(values is not None)
            shown = self._as_set()[0] if values is None else values
            layer.show_weights(Shown(shown, free, editable, is_choosing))
        self.choosing.setVisible(can_choose)
        self.random.setVisible(bool(self._drawable()))

    def _fit_matrices(self) -> None:
        network = network_edits.network_of(self.editor.experiment.problem)
        if (network.layers, network.biased) == self._shape:
            return
        self._shape = network.layers, network.biased
        while self.layers:
            discard(self.layers.pop())
        for number, biased in enumerate(network.biased, 1):
            layer = LayerMatrices(
                number, network.layers[number], network.layers[number - 1], biased
            )
            layer.edited.connect(lambda name, value: self._set({name: value}, name))
            layer.freed.connect(self._set_free)
            self.layers.append(layer)
            self._matrices.addWidget(layer)

    def _as_set(self) -> tuple[dict[str, float], str]:
        """The weights on show, and what they are."""
        editor, problem = self.editor, self.editor.experiment.problem
        if self._source == TEACHER:
            note = tr("The targets are the network's response with these weights.")
            return network_edits.nominal_weights(problem, editor.seed), note
        if problem.size == len(problem.all_names):
            note = tr("All are free, and training starts from these values.")
        elif target_kind(problem.source) == TargetKind.OWN:
            note = tr("Blue: free, and starting here. White: fixed, and the teacher's too.")
        else:
            note = tr("Blue: free, and starting here. White: fixed.")
        return network_edits.start_weights(editor.experiment, editor.selected, editor.seed), note

    def _at_timeline(self) -> tuple[dict[str, float] | None, str]:
        scene, editor = self._scene, self.editor
        result = scene.runs.results.get(editor.selected) if scene else None
        if not (scene and result and scene.problem is editor.experiment.problem):
            return None, tr("This run has no results.")
        trace = result.trace
        at = trace.row_at(self._iteration)
        note = tr(
            "At iteration {iteration}. Move the timeline to watch them change.",
            iteration=notation.count(int(trace.iterations[at])),
        )
        return network_edits.weights_at(scene.problem, trace.points[at]), note

    def _editable(self) -> set[str]:
        editor, problem = self.editor, self.editor.experiment.problem
        starts = set(problem.names if self._source == START and editor.experiment.runs else ())
        others = set() if editor.is_locked("problem") else set(problem.all_names) - starts
        if self._source == TIMELINE:
            return set()
        return others if editor.is_locked("start") else others | starts

    def _drawable(self) -> list[str]:
        problem, editable = self.editor.experiment.problem, self._editable()
        names = problem.all_names if self._source == TEACHER else problem.names
        return [name for name in names if name in editable]

    def _choose_source(self) -> None:
        self._source = self.source.currentData()
        self._want_start(False)
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._want_start(False)

    def _want_start(self, is_wanted: bool) -> None:
        if is_wanted or self._has_rewound:
            self._has_rewound = is_wanted
            self.start_wanted.emit(is_wanted)

    def _set(self, values: dict[str, float], gesture: str | None = None) -> None:
        run, seed = self.editor.selected, self.editor.seed
        if self._source == TEACHER:
            self.editor.attempt(
                lambda old: network_edits.with_nominal_weights(old, values, seed), gesture
            )
        else:
            self.editor.attempt(
                lambda old: network_edits.with_start_weights(old, run, values, seed), gesture
            )
            self._want_start(True)

    def _randomize(self) -> None:
        values, problem = self._as_set()[0], self.editor.experiment.problem
        shown = {name: values[name] for name in self._drawable()}
        self._set(network_edits.random_weights(problem, shown, self.editor.seed))

    def _set_free(self, name: str, is_free: bool) -> None:
        editor = self.editor
        free = [other for other in editor.experiment.problem.names if other != name]
        free += [name] if is_free else []
        self.editor.reshape(
            lambda old: network_edits.with_free(old, free, editor.selected, editor.seed)
        )
