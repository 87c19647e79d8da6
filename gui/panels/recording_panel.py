"""The filter's recorded signals: their table, and which columns they are."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from core.base.i18n import tr
from core.datasets import source
from core.problems import Problem
from gui.controls.layouts import column
from gui.controls.widgets import Picker
from gui.lab.editor import Editor
from gui.panels.table_opener import TableOpener
from gui.panels.table_source import SourcePanel


class RecordingPanel(QWidget):
    # Lab-file keys that name a table.
    chosen = Signal(object)

    def __init__(self, editor: Editor, opener: TableOpener) -> None:
        super().__init__()
        self._editor = editor
        self.source = SourcePanel(opener, False)
        self.source.chosen.connect(self.chosen)
        self.source.reread.connect(self._reread)
        self.pickers = Picker(tr("Reference")), Picker(tr("Contaminated"))
        form = QFormLayout()
        for key, picker in zip(source.SIGNAL_KEYS, self.pickers, strict=True):
            picker.activated.connect(partial(self._choose, key, picker))
            form.addRow(picker.accessibleName(), picker)
        self.setLayout(column(self.source, form, spacing=2))

    def show_problem(self, problem: Problem) -> None:
        self.setVisible(bool(problem.signals and problem.table))
        if problem.signals and (table := problem.table):
            self.source.show_table(problem.source, table, table.notes)
            for key, picker in zip(source.SIGNAL_KEYS, self.pickers, strict=True):
                picker.set_options((c.name, c.title[:40]) for c in table.columns if c.is_number)
                picker.show_value(problem.signals.choices[key])

    def _choose(self, key: str, picker: Picker, _index: int = 0) -> None:
        change = {key: picker.currentData()}
        self._editor.attempt(lambda old: old.afresh_on(old.problem.edited(**change)))

    def _reread(self, options: dict[str, str]) -> None:
        self.chosen.emit(source.source_keys(self._editor.experiment.problem.source) | options)
