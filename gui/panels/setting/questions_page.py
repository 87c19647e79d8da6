"""The list of questions, above the one that is being edited."""

from functools import partial

from PySide6.QtWidgets import QMenu

from core.base import notation
from core.base.i18n import tr
from core.lab import question_edits as edits
from core.lab.questions import KINDS
from gui.controls.layouts import column, row, sidebar
from gui.controls.widgets import Picker, label, tool_button
from gui.lab.lab_files import commit_typing
from gui.panels.setting.desk import DeskPage
from gui.panels.setting.question_form import QuestionForm


class QuestionsPage(DeskPage):
    def build(self) -> None:
        self.list = Picker(tr("Questions"))
        self.list.activated.connect(self.show_question)
        self.add = tool_button("add", tr("Add a question"))
        self.add.setMenu(menu := QMenu(self.add))
        for kind, title in KINDS.items():
            menu.addAction(tr(title), partial(self._add, kind))
        self.earlier = tool_button("up", tr("Move it up"), partial(self._move, -1))
        self.later = tool_button("open", tr("Move it down"), partial(self._move, 1))
        self.remove = tool_button("remove", tr("Remove this question"), self._remove)
        self.first = tool_button("add", tr("Add a question"), labelled=True)
        self.first.setMenu(menu)
        self.empty = label(
            tr("A question asks for a number, a choice or free text. Or it sets a task, which is "
               "judged by running the student's own set-up."), "note", wrap=True,
        )  # fmt: skip
        self.form = QuestionForm(self.desk)
        head = row(self.list, self.earlier, self.later, self.remove, self.add, spacing=0)
        head.setStretch(0, 1)
        self.setLayout(column(head, sidebar(self.empty, row(self.first, None), self.form)))

    def show_question(self, index: int) -> None:
        commit_typing()
        self.desk.question = index
        self.refresh()

    def _add(self, kind: str) -> None:
        editor = self.desk.editor()
        editor.keep_example()
        if self.desk.attempt(lambda lab: edits.added(lab, kind, editor.experiment.name)):
            self.show_question(len(self.desk.lab.questions) - 1)
            self.form.text.setFocus()

    def _move(self, step: int) -> None:
        commit_typing()
        desk, index = self.desk, self.desk.question
        desk.forget_typing("question")
        desk.attempt(lambda lab: edits.swapped(lab, index, index + step))
        self.show_question(index + step)

    def _remove(self) -> None:
        commit_typing()
        self.desk.forget_typing("question")
        self.desk.attempt(lambda lab: edits.removed(lab, self.desk.question))

    def refresh(self) -> None:
        desk, lab = self.desk, self.desk.lab
        count = len(lab.questions)
        desk.question = max(0, min(desk.question, count - 1))
        self.list.set_options(
            (k, f"{k + 1}. {notation.short(lab.shown(one.text), 70) or tr(KINDS[one.kind])}")
            for k, one in enumerate(lab.questions)
        )
        self.list.show_value(desk.question)
        self.earlier.setEnabled(desk.question > 0)
        self.later.setEnabled(desk.question < count - 1)
        for widget in (self.list, self.earlier, self.later, self.remove, self.add, self.form):
            widget.setVisible(count > 0)
        self.empty.setVisible(count == 0)
        self.first.setVisible(count == 0)
        if count:
            self.form.refresh()

    def shut_down(self) -> None:
        super().shut_down()
        if self.layout():
            self.form.job.shut_down()
