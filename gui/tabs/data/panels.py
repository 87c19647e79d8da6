"""The Your data tab's controls: where the table comes from, and the network that learns it."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit

from core.base import notation
from core.base.i18n import N_, tr
from core.datasets.dataset import EQUAL_ROWS, GAPS
from core.lab.guide import NO_GUIDE
from core.lab.table_edits import reshaped, with_choices
from core.problems.network import on_table
from core.settings.parameters import Number
from core.tables.notes import Answer, Note
from gui.controls.forms import Form
from gui.controls.layouts import column, row
from gui.controls.widgets import Card, ElidedLabel, Fold, label, tip
from gui.lab.editor import Editor
from gui.tabs.data.series_panel import SeriesPanel

_SHARES = (
    Number("validation", N_("Validation (%)"), 15.0, low=0, high=99, step=5,
           help=N_("Rows held back to decide when to stop, and which restart is best.")),
    Number("test", N_("Test (%)"), 15.0, low=0, high=99, step=5,
           help=N_("Rows that nothing is fitted or chosen on. They judge the result.")),
)  # fmt: skip


class NetworkPanel(Card):
    # A change that takes a pass over the table's cells, as an Answer.
    answered = Signal(object)

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.shape = ElidedLabel(role="note")
        self.hidden = QLineEdit(placeholderText=tr("none"))
        self.hidden.setAccessibleName(tr("Hidden layers"))
        self.hidden.setToolTip(tip(tr("Neurons in each hidden layer, such as 10, or 8 8.")))
        self.hidden.editingFinished.connect(self._set_hidden)
        task, transfer, *others, _ = on_table.PARAMETERS
        self.forms = Form((transfer,)), Form((task, *others, *_SHARES))
        for form in self.forms:
            form.edited.connect(self._set)
        self.more = Fold(tr("Task, overfitting and split"), self.forms[1])
        self.series = SeriesPanel()
        self.series.answered.connect(self.answered)
        header = row(label(tr("Network"), "heading"), self.shape, spacing=8)
        header.setStretch(1, 1)
        hidden = row(label(tr("Hidden layers")), self.hidden)
        self.setLayout(
            column(header, hidden, self.forms[0], self.series, self.more, margin=5, spacing=2)
        )

    def refresh(self) -> None:
        problem = self._editor.experiment.problem
        network, dataset = problem.network, problem.dataset
        assert network and dataset
        task = tr("classification") if dataset.classifies else tr("regression")
        task = tr("forecast") if dataset.series else task
        self.series.show_dataset(dataset)
        self.shape.setText(f"{'-'.join(map(str, network.layers))}, {task}")
        self.shape.setToolTip(tr("{count} weights", count=notation.count(len(problem.all_names))))
        self.hidden.setText(" ".join(map(str, network.layers[1:-1])))
        shown = problem.settings | {
            "validation": 100 * dataset.split[1],
            "test": 100 * dataset.split[2],
        }
        if len(network.transfer) > 1:
            shown["hidden_transfer"] = network.transfer[0]
        unused = (GAPS.key, EQUAL_ROWS.key) if dataset.series else ()
        for form in self.forms:
            form.show_settings(shown, replace(NO_GUIDE, hidden=unused))
        self.setEnabled(not self._editor.is_locked("problem"))

    def _set_hidden(self) -> None:
        if self.hidden.isModified():
            self.hidden.setModified(False)
            words = re.findall(r"[^\s,;\-x×\[\]]+", self.hidden.text())
            self._set("hidden", [int(w) if w.isdecimal() and len(w) < 10 else w for w in words])

    def _set(self, key: str, value: Any) -> None:
        problem, changes = self._editor.experiment.problem, {key: value}
        if key == "dates":
            self.answered.emit(Answer(Note(""), changes))
            return
        if problem.dataset and key in ("validation", "test"):
            _, validation, test = problem.dataset.split
            held = {"validation": validation, "test": test, key: value / 100}
            changes = {"split": [round(1 - sum(held.values()), 12), *held.values()]}
            if sum(held.values()) >= 1:
                self._editor.refuse(tr("Some rows must be left for training."))
                return
        reshapes = key in ("hidden", "hidden_transfer", "task")
        edit = partial(reshaped, problem) if reshapes else problem.edited
        self._editor.attempt(lambda old: with_choices(old, edit(**changes)), key)
