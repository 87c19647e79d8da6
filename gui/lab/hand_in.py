"""Asks for the student's name and notes, for the hand-in."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from core.i18n import tr
from core.lab import MAX_NOTES, Lab
from core.section import MAX_TEXT
from gui.controls.widgets import label
from gui.dialogs import FormDialog


class HandInDialog(FormDialog):
    def __init__(self, parent: QWidget, lab: Lab, student: str) -> None:
        super().__init__(parent, tr("Hand in"))
        self._lab = lab
        self.author = QLineEdit(lab.author or student, maxLength=MAX_TEXT)
        self.notes = QPlainTextEdit(lab.notes, tabChangesFocus=True)
        explanation = tr("Writes a PDF report to a folder, with the CSV logs and the lab file.")
        self.add_row("", label(explanation, "note", wrap=True))
        self.add_row(tr("Your name"), self.author)
        self.add_row(tr("Notes and answers"), self.notes)
        self.notes.textChanged.connect(self._check_length)
        self.author.textChanged.connect(self._check_name)
        self._check_name()
        self.resize(600, 380)

    def _check_name(self) -> None:
        self.ok.setEnabled(bool(self.author.text().strip()))

    def _check_length(self) -> None:
        if len(self.notes.toPlainText()) > MAX_NOTES:
            self.notes.undo()

    def lab(self) -> Lab:
        return replace(self._lab, author=self.author.text(), notes=self.notes.toPlainText())
