"""Who the student is. It is kept in their lab and nowhere else, since computers are shared."""

from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QPushButton, QWidget

from core.base.errors import InputError
from core.base.i18n import tr
from core.lab.variables import normal_id
from core.lab.variants import as_handed_out, with_student
from core.settings.toml_section import MAX_TEXT
from gui.base import dialogs
from gui.base.theme import follow_font
from gui.controls.layouts import row
from gui.controls.widgets import label
from gui.lab.answering import needs_id
from gui.lab.document import Document


def identify(
    parent: QWidget, document: Document, student: str, author: str, afresh: bool = False
) -> bool:
    """False, having said why, if the lab has no variant for that id."""
    lab = replace(document.lab, author=author.strip())
    if afresh:
        given = replace(as_handed_out(lab), handed_out=lab.handed_out)
        lab = replace(given, answers={}, pins={}, notes="")
    try:
        lab = with_student(lab, student if normal_id(student) else "")
    except InputError as error:
        dialogs.complain(parent, error)
        return False
    if afresh or lab.student != document.lab.student:
        document.start_over(lab)
    else:
        document.write(lab)
    return True


def text_field(name: str, text: str = "") -> QLineEdit:
    field = QLineEdit(text, maxLength=MAX_TEXT)
    field.setAccessibleName(name)
    return field


class IdNotice(QFrame):
    """Across the window, for as long as the lab's numbers are nobody's."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.setProperty("notice", True)
        self.words = label(role="heading", wrap=True)
        self.student, self.author, self.ok = text_field(""), text_field(""), QPushButton()
        line = row(self.words, self.student, self.author, self.ok, margin=5, spacing=8)
        line.setStretch(0, 1)
        self.setLayout(line)
        follow_font(self, self._measure)
        self.student.textChanged.connect(self._enable)
        self.student.returnPressed.connect(self._go_on)
        self.author.returnPressed.connect(self.ok.click)
        self.ok.clicked.connect(self._enter)
        document.replaced.connect(self._restart)
        document.changed.connect(self.refresh)
        self.hide()

    def _measure(self) -> None:
        for field in (self.student, self.author):
            field.setFixedWidth(10 * self.fontMetrics().height())

    def _restart(self) -> None:
        self.hide()

    def refresh(self) -> None:
        lab = self._document.lab
        is_wanted = needs_id(lab) and not self._document.is_setting
        if is_wanted:
            self.words.setText(
                tr("These are sample numbers. Enter your student id to get your own.")
            )
            self.ok.setText(tr("Begin"))
            for field, name in ((self.student, tr("Student id")), (self.author, tr("Your name"))):
                field.setPlaceholderText(name)
                field.setAccessibleName(name)
            if self.isHidden():
                # Not `clear`, which the next user could undo.
                self.student.setText("")
                self.author.setText(lab.author)
                self._enable()
                QTimer.singleShot(0, self, self.student.setFocus)
        self.setVisible(is_wanted)

    def _enable(self) -> None:
        self.ok.setEnabled(bool(normal_id(self.student.text())))

    def _go_on(self) -> None:
        if self.author.text():
            self.ok.click()
        else:
            self.author.setFocus()

    def _enter(self) -> None:
        identify(self, self._document, self.student.text(), self.author.text())


class StudentDialog(dialogs.FormDialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, tr("Student"))
        self._document, lab = document, document.lab
        self.student = text_field(tr("Student id"), lab.student)
        self.author = text_field(tr("Your name"), lab.author)
        self.consequence = label(role="warning", wrap=True)
        self.afresh = QCheckBox(tr("Remove the answers, pins and notes"))
        self.add_row(tr("Student id"), self.student)
        self.add_row(tr("Your name"), self.author)
        self.add_row("", self.consequence)
        self.add_row("", self.afresh)
        self.student.textChanged.connect(self._explain)
        self._explain()

    def _explain(self) -> None:
        lab = self._document.lab
        is_other = normal_id(self.student.text()) != normal_id(lab.student)
        has_work = bool(lab.answers or lab.pins or lab.notes)
        words = [tr("Another id has other numbers.")]
        if has_work:
            words.append(tr("The answers so far were for the old ones, so check each again."))
        self.consequence.setText(" ".join(words))
        self.consequence.setVisible(is_other and bool(lab.variables))
        self.afresh.setVisible(is_other and has_work)
        self.afresh.setChecked(self.afresh.isChecked() and is_other)
        self.adjustSize()

    def ask(self) -> None:
        if self.exec():
            typed = self.student.text(), self.author.text(), self.afresh.isChecked()
            identify(self, self._document, *typed)
