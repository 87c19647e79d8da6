"""The Experiment menu: adding, copying, naming and removing experiments, and going to one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from core.base.errors import InputError
from core.base.i18n import tr
from core.lab import experiment_list
from core.lab.experiment_list import title_of
from core.lab.model import Lab
from core.settings.toml_section import MAX_TEXT
from gui.app.tab_bar import Tabs
from gui.base.dialogs import FormDialog
from gui.controls.menus import add_command, literal
from gui.controls.widgets import label
from gui.lab.lab_files import commit_typing


class ExperimentMenu(QMenu):
    def __init__(self, parent: QWidget, tabs: Tabs) -> None:
        super().__init__(tr("E&xperiment"), parent)
        self._tabs, self._document = tabs, tabs.editor.document
        self.new = self._command(tr("&New experiment"), self._add, "Ctrl+T")
        self.duplicate = self._command(tr("&Duplicate"), self._duplicate, "Ctrl+D")
        self.rename = self._command(tr("&Rename…"), self._rename, "F2")
        self.remove = self._command(tr("Re&move"), self._remove)
        self.addSeparator()
        self._listed: list[QAction] = []
        self.aboutToShow.connect(self._list_experiments)
        self._document.changed.connect(self._enable)
        tabs.shown.connect(self._enable)
        self._enable()

    def _command(self, text: str, act: Callable[[], None], keys: str = "") -> QAction:
        action = add_command(self, text, commit_typing, keys)
        action.triggered.connect(lambda: act())
        return action

    def _enable(self) -> None:
        editor = self._tabs.editor
        is_free = not editor.has_fixed_experiments
        has_room = not experiment_list.is_full(self._document.lab)
        is_in_lab = editor.index is not None
        self.new.setEnabled(is_free and has_room)
        self.duplicate.setEnabled(is_free and has_room)
        self.rename.setEnabled(is_free and (has_room or is_in_lab))
        self.remove.setEnabled(is_free and is_in_lab)

    def _list_experiments(self) -> None:
        while self._listed:
            self.removeAction(action := self._listed.pop())
            action.deleteLater()
        for index, experiment in enumerate(self._document.lab.experiments):
            action = self.addAction(literal(title_of(experiment)))
            action.setCheckable(True)
            action.setChecked(index == self._tabs.editor.index)
            action.triggered.connect(partial(self._go_to, index))
            self._listed.append(action)
        if not self._listed:
            self._listed.append(self.addAction(tr("An example joins the lab when you change it")))
            self._listed[0].setEnabled(False)

    def _go_to(self, index: int, _checked: bool = False) -> None:
        self._tabs.show_experiment(index)

    def _with_example(self) -> tuple[Lab, int]:
        """The lab with the experiment in view in it, and that one's position."""
        lab, editor = self._document.lab, self._tabs.editor
        if editor.index is None:
            return experiment_list.added(lab, editor.experiment), len(lab.experiments)
        return lab, editor.index

    def _add(self) -> None:
        self._document.edit(experiment_list.added(self._document.lab, self._tabs.editor.example))

    def _duplicate(self) -> None:
        experiment = self._tabs.editor.experiment
        # A problem of its own, so that a mistake typed into one is not in the other too.
        twin = replace(experiment, problem=experiment.problem.edited())
        lab, _ = self._with_example()
        if not experiment_list.is_full(lab):
            lab = experiment_list.added(lab, twin)
        self._document.edit(lab)
        self._tabs.editor.show_experiment(len(lab.experiments) - 1)

    def _rename(self) -> None:
        lab, index = self._with_example()
        dialog, title = FormDialog(self._tabs, tr("Rename")), title_of(lab.experiments[index])
        name = QLineEdit(title, maxLength=MAX_TEXT, placeholderText=tr("Named for its problem"))
        name.selectAll()
        warning = label(role="warning", wrap=True)

        def check(text: str) -> None:
            try:
                experiment_list.renamed(lab, index, text)
                warning.clear()
            except InputError as error:
                warning.setText(str(error))
            dialog.ok.setEnabled(not warning.text())

        name.textChanged.connect(check)
        dialog.add_row(tr("Name"), name)
        dialog.add_row("", warning)
        # A table or a lab that was being read may have arrived meanwhile.
        before = self._document.lab
        if dialog.exec() and name.text() != title and self._document.lab is before:
            self._document.edit(experiment_list.renamed(lab, index, name.text()))
        dialog.deleteLater()

    def _remove(self) -> None:
        if (index := self._tabs.editor.index) is not None:
            title = title_of(self._document.lab.experiments[index])
            self._document.edit(experiment_list.removed(self._document.lab, index))
            self._tabs.said.emit(tr("Removed {name}. Undo brings it back.", name=title))
