"""Handing in: who the student is, what they have yet to answer, what goes in, and where to."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPushButton, QWidget

from core.base import hand_in_file
from core.base.i18n import tr, tr_count, tr_lab
from core.base.palette import WARNING
from core.export.contents import Part, only, parts_of
from core.export.hand_in import hand_in_path, write_hand_in
from core.lab.model import Lab
from core.lab.questions import TASK
from core.lab.variables import normal_id
from core.lab.variants import with_student
from core.lab.writing import experiment_keys
from core.studies.lab_results import LabResults
from gui.base import dialogs
from gui.controls.layouts import holding, row
from gui.controls.widgets import Fold, label, tip
from gui.lab.answering import NOTES, Answering, needs_id
from gui.lab.document import Document
from gui.lab.exporter import Exporter
from gui.lab.student import identify, text_field


class HandInDialog(dialogs.FormDialog):
    def __init__(self, parent: QWidget, answering: Answering, in_view: Lab) -> None:
        super().__init__(parent, tr("Hand in"))
        document, self._answering = answering.document, answering
        self._document, self._lab = document, document.stopped.without_their_repeats(in_view)
        self.student = text_field(tr("Student id"), in_view.student)
        self.author = text_field(tr("Your name"), in_view.author)
        folder = document.path.parent if document.path else None
        parts = parts_of(self._lab, document.lab, folder, document.stopped)
        # A file from outside must not be out of sight, nor work that would be left out.
        self._parts = sorted(parts, key=lambda part: not part.is_table_outside)
        self.contents = self._list_contents()
        fold = Fold(tr("What goes in"), self.contents)
        if any(part.is_table_outside or not part.is_work for part in parts):
            fold.toggle()
        self.missing = label(self._unanswered(), "warning", wrap=True)
        self.notes = QPushButton(tr("Write notes and answers…"), autoDefault=False)
        self.notes.clicked.connect(self._write_notes)
        explanation = label(tr("Writes one file, with the report, the lab and its tables."), "note")
        self.add_wide(explanation)
        self._is_class = bool(in_view.variables or in_view.questions or in_view.student)
        if self._is_class:
            self.add_row(tr("Student id"), self.student)
        self.add_row(tr("Your name"), self.author)
        # Another id would change the numbers under the answers.
        self.student.setEnabled(not (in_view.variables and in_view.student))
        (self.student if self._is_class and not in_view.student else self.author).setFocus()
        notes = holding(row(self.notes, None))
        for part in (self.missing, notes, fold):
            self.add_wide(part)
        self.missing.setVisible(bool(self.missing.text()))
        notes.setVisible(not in_view.questions)
        self.ok.setText(tr("Hand in anyway") if self.missing.text() else tr("Hand in"))
        for field in (self.student, self.author):
            field.textChanged.connect(self._check)
        self.contents.itemChanged.connect(self._check)
        self._check()
        fold.button.clicked.connect(lambda: QTimer.singleShot(0, self, self.adjustSize))

    def _unanswered(self) -> str:
        questions = enumerate(self._lab.questions, 1)
        left = {str(k): one for k, one in questions if not self._answering.is_answered(one)}
        blank = [number for number, one in left.items() if one.kind != TASK]
        tasks, lines = [number for number in left if number not in blank], []
        if needs_id(self._lab):
            lines.append(tr("The numbers so far were samples. Your id will give you others."))
        if blank:
            lines.append(
                tr_count("Question {numbers} has no answer.", "Questions {numbers} have no answer.",
                         len(blank), numbers=", ".join(blank))
            )  # fmt: skip
        if tasks:
            lines.append(
                tr_count("Task {numbers} has no pin, so your runs are judged as they are now.",
                         "Tasks {numbers} have no pin, so your runs are judged as they are now.",
                         len(tasks), numbers=", ".join(tasks))
            )  # fmt: skip
        return "\n".join(lines)

    def _write_notes(self) -> None:
        """Beside the plots, which this dialog covers."""
        self.reject()
        self._answering.turn_to(NOTES)

    def _list_contents(self) -> QListWidget:
        contents = QListWidget()
        contents.setWordWrap(True)
        contents.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        contents.setSpacing(2)
        contents.setAlternatingRowColors(True)
        contents.setFixedHeight(7 * self.fontMetrics().height())
        for part in self._parts:
            item = QListWidgetItem(_described(part), contents)
            item.setToolTip(tip(item.text()))
            item.setCheckState(Qt.CheckState.Checked if part.is_work else Qt.CheckState.Unchecked)
            if part.is_table_outside:
                item.setForeground(QColor(WARNING))
        for waiting in self._lab.set_aside:
            text = tr("{name}: its settings only, since it has no table", name=tr_lab(waiting.name))
            QListWidgetItem(text, contents)
        return contents

    @property
    def _chosen(self) -> list[Part]:
        ticks = (self.contents.item(row).checkState() for row in range(len(self._parts)))
        parts = zip(self._parts, ticks, strict=True)
        return [part for part, tick in parts if tick == Qt.CheckState.Checked]

    def _check(self) -> None:
        has_id = normal_id(self.student.text()) or not (self._lab.variables or self._lab.questions)
        has_contents = self._chosen or self._lab.set_aside
        self.ok.setEnabled(bool(has_id and self.author.text().strip() and has_contents))

    def ask(self) -> Lab | None:
        """The lab to hand in, unless the student cancels. A name is kept even then."""
        is_accepted, before = self.exec(), self._document.lab
        student = self.student.text() if is_accepted else before.student
        if not (identify(self, self._document, student, self.author.text()) and is_accepted):
            return None
        now = self._document.lab
        lab = replace(only(self._lab, self._chosen), author=now.author)
        return with_student(lab, now.student)


def write_where_chosen(window: QWidget, exporter: Exporter, document: Document, lab: Lab) -> None:
    inputs, preferences = document.lab.inputs(document.path), exporter.preferences
    # Where a class opens its lab is no place for one student's answers.
    folder = preferences.documents if document.is_handout else preferences.folder
    suggestion = hand_in_path(folder, lab, document.path, inputs)
    kinds = {tr("Hand-ins"): hand_in_file.SUFFIX}
    if chosen := dialogs.choose_new_file(window, tr("Hand in"), suggestion, kinds, inputs=inputs):
        write = partial(write_hand_in, LabResults(lab, document.stopped))
        is_whole = _holds_all_of(document.stopped.ending_there(lab), document.lab)
        then = partial(document.note_handed_in, document.lab) if is_whole else None
        exporter.write({chosen[0]: write}, chosen[0], then)


def _holds_all_of(handed_in: Lab, lab: Lab) -> bool:
    given = [experiment_keys(one) for one in handed_in.experiments]
    return all(experiment_keys(one) in given for one in lab.experiments)


def _described(part: Part) -> str:
    if part.table is None:
        return part.title
    if part.is_table_outside:
        table = tr("With a copy of this file from outside the lab's folder:") + f"\n{part.table}"
    else:
        table = tr("With a copy of {name}", name=part.table.name)
    return f"{part.title}\n{table}"
