"""A network's layers and its error measure, and ready-made networks to start from."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from core.base.i18n import N_, tr, tr_lab
from core.lab import network_edits
from core.lab.network_edits import Layer
from core.lab.network_examples import network_examples
from core.problems.network.network import MAX_LAYERS, MAX_UNITS
from core.problems.network.transfer import TRANSFERS
from core.settings.parameters import Number
from gui.base.theme import follow_font, interface_zoom
from gui.controls.forms import Form
from gui.controls.layouts import column, row
from gui.controls.spinner import Spinner
from gui.controls.widgets import Picker, label, tip, tool_button
from gui.lab.editor import Editor
from gui.panels.network.page import Page

INPUTS = Number(
    "inputs", N_("Inputs"), 1, low=1, high=MAX_UNITS, whole=True,
    help=N_("How many numbers each pattern p has."),
)  # fmt: skip
NEURONS = Number(
    "neurons", N_("Neurons"), 1, low=1, high=MAX_UNITS, whole=True,
    help=N_("In this layer. Those of the last layer are the network's outputs."),
)  # fmt: skip


def _narrow(field: QWidget) -> None:
    follow_font(field, lambda: field.setFixedWidth(round(58 * interface_zoom())))


class LayerRow:
    def __init__(self, number: int) -> None:
        name = tr("Layer {number}", number=number)
        self.size, self.transfer, self.bias = Spinner(NEURONS), Picker(name), QCheckBox()
        self.transfer.setToolTip(tr("Transfer function"))
        self.bias.setAccessibleName(tr("Bias"))
        self.bias.setToolTip(tip(tr("Whether the layer's neurons have a bias b.")))
        self.remove = tool_button("remove", tr("Remove this layer"))
        self.widgets: list[QWidget] = [
            label(name), self.size, self.transfer, self.bias, self.remove,
        ]  # fmt: skip

    def show_layer(self, layer: Layer, is_last: bool) -> None:
        self.size.show_value(layer.size)
        self.transfer.set_options((f, f) for f in TRANSFERS if is_last or f != "softmax")
        self.transfer.show_value(layer.transfer)
        self.bias.setChecked(layer.biased)
        self.remove.setVisible(not is_last)


class LayersPage(Page):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        names = (tr_lab(example.name) for example in network_examples())
        self.examples = Picker(tr("Examples"), enumerate(names))
        self.examples.setPlaceholderText(tr("Start from an example…"))
        self.examples.setToolTip(tip(tr("It replaces the network, its targets and its runs.")))
        self.examples.activated.connect(self._use_example)
        self.inputs = Spinner(INPUTS)
        self.inputs.edited.connect(self._set_inputs)
        self.rows: list[LayerRow] = []
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(6)
        self._grid.setVerticalSpacing(3)
        self._grid.setColumnStretch(2, 1)
        self._grid.addWidget(label(tr("Inputs")), 0, 0)
        self._grid.addWidget(self.inputs, 0, 1)
        _narrow(self.inputs)
        for place, heading in ((1, tr("Neurons")), (2, tr("Function")), (3, tr("Bias"))):
            self._grid.addWidget(label(heading, "note"), 1, place)
        self.add = tool_button("add", tr("Add a hidden layer"), self._add, labelled=True)
        self.form = Form(editor.experiment.problem.parameters)
        self.form.edited.connect(self.set_key)
        self.setLayout(column(self.examples, self._grid, row(self.add, None), self.form, spacing=3))

    def refresh(self) -> None:
        problem = self.editor.experiment.problem
        layers = network_edits.layers_of(problem)
        self.setEnabled(not self.editor.is_locked("problem"))
        self.examples.setCurrentIndex(-1)
        self.inputs.show_value(network_edits.network_of(problem).layers[0])
        while len(self.rows) < len(layers):
            self._add_row(len(self.rows))
        for index, one in enumerate(self.rows):
            for widget in one.widgets:
                widget.setVisible(index < len(layers))
            if index < len(layers):
                one.show_layer(layers[index], index == len(layers) - 1)
        self.add.setEnabled(len(layers) + 1 < MAX_LAYERS)
        self.form.show_settings(problem.settings)

    def _add_row(self, index: int) -> None:
        self.rows.append(new := LayerRow(index + 1))
        _narrow(new.size)
        new.size.edited.connect(partial(self._set, index, "size"))
        new.transfer.activated.connect(
            lambda: self._set(index, "transfer", new.transfer.currentData())
        )
        new.bias.clicked.connect(lambda: self._set(index, "biased", new.bias.isChecked()))
        new.remove.clicked.connect(lambda: self._remove(index))
        before: QWidget = self.rows[index - 1].remove if index else self.inputs
        for place, widget in enumerate(new.widgets):
            self._grid.addWidget(widget, index + 2, place)
            if place:
                self.setTabOrder(before, before := widget)
        self._grid.setAlignment(new.bias, Qt.AlignmentFlag.AlignCenter)

    def _set(self, index: int, key: str, value: object) -> None:
        # A row that is being hidden commits its text, and its layer is gone.
        if index < len(network_edits.layers_of(self.editor.experiment.problem)):
            self.editor.reshape(
                lambda old: network_edits.with_layer(old, index, self.editor.seed, **{key: value}),
                ("layer", index) if key == "size" else None,
            )

    def _set_inputs(self, count: int) -> None:
        self.editor.reshape(
            lambda old: network_edits.with_inputs(old, count, self.editor.seed), "inputs"
        )

    def _add(self) -> None:
        self.editor.reshape(lambda old: network_edits.with_hidden_layer(old, self.editor.seed))

    def _remove(self, index: int) -> None:
        self.editor.reshape(lambda old: network_edits.without_layer(old, index, self.editor.seed))

    def _use_example(self, index: int) -> None:
        example, keep_runs = network_examples()[index], self.editor.is_locked("runs")
        self.editor.attempt(lambda old: network_edits.on_example(old, example, keep_runs))
