"""The Your data tab's controls: where the table comes from, and the network that learns it."""

import re
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QPushButton, QWidget

from core.base import notation
from core.base.i18n import later, tr
from core.datasets import source
from core.datasets.builtin import EXAMPLES
from core.problems import TableNetwork
from core.settings.parameters import Number
from core.tables import READING, SHEET, Table
from gui.controls.forms import Form
from gui.controls.layouts import column, holding, row
from gui.controls.widgets import Card, ElidedLabel, Fold, Picker, label, tip
from gui.lab.editor import Editor
from gui.panels.table_opener import TableOpener

_SHARES = (
    Number("validation", later("Validation (%)"), 15.0, low=0, high=99, step=5,
           help=later("Rows held back to decide when to stop, and which restart is best.")),
    Number("test", later("Test (%)"), 15.0, low=0, high=99, step=5,
           help=later("Rows that nothing is fitted or chosen on. They judge the result.")),
)  # fmt: skip


class SourcePanel(QWidget):
    """Open or paste a table, and say how it is to be read."""

    # Lab-file keys that name another table; and changes to how this one is read.
    chosen = Signal(object)
    reread = Signal(object)

    def __init__(self, opener: TableOpener, with_examples: bool) -> None:
        super().__init__()
        self.open, self.paste = QPushButton(tr("Open…")), QPushButton(tr("Paste"))
        self.open.clicked.connect(lambda: self._offer(opener.from_file()))
        self.paste.clicked.connect(lambda: self._offer(opener.from_clipboard()))
        buttons = row(self.open, self.paste)
        if with_examples:
            self.examples = QMenu(self)
            for key, example in EXAMPLES.items():
                self.examples.addAction(
                    tr(example.title), partial(self._offer, {"example": key} | example.keys)
                )
            button = QPushButton(tr("Examples"))
            button.setMenu(self.examples)
            buttons.addWidget(button)
        self.name, self.remarks = ElidedLabel(role="heading"), label(role="note", wrap=True)
        self.form = Form(READING)
        self.form.edited.connect(lambda key, value: self.reread.emit({key: value}))
        self.sheet = Picker(tr("Sheet"))
        self.sheet.activated.connect(lambda: self.reread.emit({SHEET: self.sheet.currentData()}))
        self._options = holding(column(self.form, self.sheet, spacing=2))
        self.reading = Fold(tr("How it is read"), self._options)
        self.setLayout(column(buttons, self.name, self.remarks, self.reading, spacing=2))
        opener.busy_changed.connect(self._show_busy)
        self._name = ""

    def _offer(self, keys: dict[str, Any] | None) -> None:
        if keys:
            self.chosen.emit(keys)

    def _show_busy(self, busy: bool) -> None:
        self.name.setText(tr("Reading…") if busy else self._name)

    def show_table(self, keys: dict[str, Any], table: Table, *remarks: str) -> None:
        self._name = source.source_name(keys)
        self.name.setText(self._name)
        self.remarks.setText("\n".join([*remarks, *table.remarks()[:6]]))
        self.remarks.setVisible(bool(self.remarks.text()))
        self.reading.setVisible("example" not in keys)
        self.form.show_settings(
            {one.key: table.reading.get(one.key, one.default) for one in READING}
        )
        self.sheet.set_options((name, name) for name in table.sheets)
        self.sheet.show_value(table.reading.get(SHEET))
        self.sheet.setVisible(len(table.sheets) > 1)


class NetworkPanel(Card):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.shape = ElidedLabel(role="note")
        self.hidden = QLineEdit(placeholderText=tr("none"))
        self.hidden.setAccessibleName(tr("Hidden layers"))
        self.hidden.setToolTip(tip(tr("Neurons in each hidden layer, such as 10, or 8 8.")))
        self.hidden.editingFinished.connect(self._set_hidden)
        task, transfer, *others, _ = TableNetwork.parameters
        self.forms = Form((transfer,)), Form((task, *others, *_SHARES))
        for form in self.forms:
            form.edited.connect(self._set)
        self.more = Fold(tr("Task, overfitting and split"), self.forms[1])
        header = row(label(tr("Network"), "heading"), self.shape, spacing=8)
        header.setStretch(1, 1)
        hidden = row(label(tr("Hidden layers")), self.hidden)
        self.setLayout(column(header, hidden, self.forms[0], self.more, margin=5, spacing=2))

    @property
    def _problem(self) -> TableNetwork:
        problem = self._editor.experiment.problem
        assert isinstance(problem, TableNetwork)
        return problem

    def refresh(self) -> None:
        problem = self._problem
        task = tr("classification") if problem.classifies else tr("regression")
        self.shape.setText(f"{'-'.join(map(str, problem.layers))}, {task}")
        self.shape.setToolTip(tr("{count} weights", count=notation.count(len(problem.all_names))))
        self.hidden.setText(" ".join(map(str, problem.layers[1:-1])))
        shown = problem.settings | {
            "validation": 100 * problem.split[1],
            "test": 100 * problem.split[2],
        }
        if len(problem.transfer) > 1:
            shown["hidden_transfer"] = problem.transfer[0]
        for form in self.forms:
            form.show_settings(shown)
        self.setEnabled(not self._editor.is_locked("problem"))

    def _set_hidden(self) -> None:
        if self.hidden.isModified():
            self.hidden.setModified(False)
            words = re.findall(r"[^\s,;\-x×\[\]]+", self.hidden.text())
            self._set("hidden", [int(w) if w.isdecimal() and len(w) < 10 else w for w in words])

    def _set(self, key: str, value: Any) -> None:
        problem, changes = self._problem, {key: value}
        if key in ("validation", "test"):
            held = {"validation": problem.split[1], "test": problem.split[2], key: value / 100}
            changes = {"split": [round(1 - sum(held.values()), 12), *held.values()]}
            if sum(held.values()) >= 1:
                self._editor.refuse(tr("Some rows must be left for training."))
                return
        edit = problem.reshaped if key in ("hidden", "hidden_transfer", "task") else problem.edited
        self._editor.attempt(lambda old: old.with_problem(edit(**changes)), key)
