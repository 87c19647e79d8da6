"""The students' copy in a window of its own, so that nothing done there can reach the master."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QPushButton

from core.base.errors import InputError
from core.base.i18n import tr
from core.base.palette import EIGENVECTORS
from core.lab.model import Lab
from core.lab.variants import with_student
from gui.app.banner import Banner
from gui.app.window import Window
from gui.lab.student import text_field


class StudentView(Window):
    def __init__(self, main: Window) -> None:
        super().__init__(main.preferences)
        self._main, self._copy = main, Lab()
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.student, self.back = text_field(""), QPushButton()
        self.student.setMaximumWidth(10 * self.fontMetrics().height())
        self.student.editingFinished.connect(self._turn)
        self.back.clicked.connect(self.close)
        self.banner = Banner(EIGENVECTORS, self.student, self.back)
        self.strips.insertWidget(0, self.banner)
        self.document.changed.connect(self._describe_view)
        self.preparation.start()

    def show_copy(self, copy: Lab, student: str, spared: Sequence[Path]) -> None:
        """`spared` are files that no save may replace."""
        self._copy, self.files.spared = copy, list(spared)
        if self.files.may_discard():
            self._open(student)

    def _turn(self) -> None:
        if self.document.is_trial and self.student.isModified():
            self.student.setModified(False)
            self._open(self.student.text())

    def _open(self, student: str) -> None:
        try:
            self.document.open(with_student(self._copy, student), None, is_trial=True)
        except InputError as error:
            self.complain(error)

    def _describe_view(self) -> None:
        # Another lab may be opened here, as in any window.
        self.banner.setVisible(self.document.is_trial)
        self.banner.heading.setText(tr("As a student sees it"))
        self.banner.words.setText(tr("Nothing that you do here changes your lab."))
        self.back.setText(tr("Back to your lab"))
        self.student.setPlaceholderText(tr("any id"))
        self.student.setAccessibleName(tr("Student id"))
        if not self.student.isModified():
            self.student.setText(self.document.lab.student)

    def set_language(self, code: str) -> None:
        """The language is the whole program's, so the main window passes it on."""
        self._main.set_language(code)

    def follow_language(self, code: str) -> None:
        super().set_language(code)
        self._describe_view()

    def closeEvent(self, event: QCloseEvent) -> None:
        super().closeEvent(event)
        if event.isAccepted():
            self._main.instructor.view = None
            self._main.activateWindow()
