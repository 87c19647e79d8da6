"""The Instructor menu, which holds all that a student has no need of."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from core.base.i18n import tr, tr_lab
from core.lab import labfile
from gui.controls import help_pages
from gui.lab.document import is_for_a_class

if TYPE_CHECKING:
    from gui.app.window import Window

HELP_PAGE = "setting"


class InstructorMenu(QMenu):
    def __init__(self, parent: QWidget, window: "Window") -> None:
        super().__init__(tr("&Instructor"), parent)
        self._window, instructor = window, window.instructor
        self.edit = self._command(tr("&Set this lab"), instructor.toggle)
        self.edit.setCheckable(True)
        self.masters = self.addMenu(tr("Copy as a &master"))
        self.masters.aboutToShow.connect(self._list_practice)
        self.addSeparator()
        self._of_a_lab = [
            self._command(tr("&View as a student"), instructor.view_as_student),
            self._command(tr("&Check the key"), instructor.check_key),
            self._command(tr("&Write the students' copy…"), instructor.write_copy),
        ]
        self.addSeparator()
        self._command(tr("Mark hand-&ins…"), self._mark).setShortcut("Ctrl+M")
        self.addSeparator()
        self._command(tr("&How to set a lab"), partial(help_pages.show, window, HELP_PAGE))
        self.aboutToShow.connect(self._enable)

    def _command(self, text: str, act: Callable[[], object]) -> QAction:
        action = self.addAction(text)
        action.triggered.connect(lambda: act())
        return action

    def _mark(self) -> None:
        from gui.app.marking.window import open_marking

        open_marking(self._window)

    def _enable(self) -> None:
        document, may_set = self._window.document, self._window.instructor.may_set
        self.edit.setChecked(document.is_setting)
        self.edit.setEnabled(may_set)
        self.masters.setEnabled(not document.is_trial)
        for action in self._of_a_lab:
            action.setEnabled(may_set and (document.is_setting or is_for_a_class(document.lab)))

    def _list_practice(self) -> None:
        for path in labfile.builtin_labs().values() if self.masters.isEmpty() else ():
            if (lab := labfile.load(path)).practice:
                copy = partial(self._window.instructor.copy_as_master, path)
                self.masters.addAction(tr_lab(lab.title).replace("&", "&&"), copy)
