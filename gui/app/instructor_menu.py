"""The Instructor menu, which holds all that a student has no need of."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu, QWidget

from core.base.i18n import tr, tr_lab
from core.lab import labfile
from core.lab.examples import builtin_heading
from gui.controls import help_pages
from gui.controls.menus import add_command, literal
from gui.lab.document import is_for_a_class

if TYPE_CHECKING:
    from gui.app.window import Window

HELP_PAGE = "setting"


class InstructorMenu(QMenu):
    def __init__(self, parent: QWidget, window: "Window") -> None:
        super().__init__(tr("&Instructor"), parent)
        self._window, instructor = window, window.instructor
        self.edit = add_command(self, tr("&Set this lab"), instructor.toggle)
        self.edit.setCheckable(True)
        self.masters = self.addMenu(tr("Copy as a &master"))
        self.masters.aboutToShow.connect(self._list_practice)
        self.addSeparator()
        self._of_a_lab = [
            add_command(self, tr("&View as a student"), instructor.view_as_student),
            add_command(self, tr("&Check the key"), instructor.check_key),
            add_command(self, tr("&Write the students' copy…"), instructor.write_copy),
        ]
        self.addSeparator()
        add_command(self, tr("Mark hand-&ins…"), self._mark, "Ctrl+M")
        self.addSeparator()
        add_command(self, tr("&How to set a lab"), partial(help_pages.show, window, HELP_PAGE))
        self.aboutToShow.connect(self._enable)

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
            title, is_practice = builtin_heading(path)
            if is_practice:
                copy = partial(self._window.instructor.copy_as_master, path)
                self.masters.addAction(literal(tr_lab(title)), copy)
