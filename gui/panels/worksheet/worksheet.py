"""The card above a tab's controls. It shows one page at a time: the lab's instructions, a question,
or the student's notes. A lab with only instructions shows nothing else."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QMenu, QPushButton, QSizePolicy, QStackedWidget

from core.base import notation
from core.base.i18n import tr
from core.lab.answers import Pin
from core.lab.model import MAX_NOTES
from core.lab.questions import TASK, Question, heading_of
from gui.base.turns import Steps
from gui.controls.help_pages import Page
from gui.controls.layouts import column, discard, holding, row
from gui.controls.menus import give_menu, literal
from gui.controls.widgets import Card, ElidedLabel, label, set_property, tip, tool_button
from gui.lab.answering import INSTRUCTIONS, NOTES, Answering, needs_id
from gui.lab.editor import Editor
from gui.lab.student import StudentDialog
from gui.panels.worksheet.boxes import TextBox
from gui.panels.worksheet.strip import Mark, Standing, Strip

if TYPE_CHECKING:
    from gui.panels.worksheet.question_page import QuestionPage


class Worksheet(Card):
    # The student has chosen a page.
    turned = Signal()

    def __init__(
        self, answering: Answering, editor: Editor, pins: Callable[[], Iterable[tuple[str, Pin]]]
    ) -> None:
        """`pins` gives one for each plot in view, with its title."""
        super().__init__()
        self._answering, self._editor, self._pins = answering, editor, pins
        self._variant: object = None
        self._instructions = ""
        self.questions: dict[int, QuestionPage] = {}
        self.guide, self.notes = Page(tr("Instructions")), TextBox(tr("Notes"), MAX_NOTES)
        self.guide.viewport().setAutoFillBackground(False)
        self.notes.setContentsMargins(6, 2, 6, 4)
        self.notes.typed.connect(answering.write_notes)
        self._stack = QStackedWidget()
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._stack.setMinimumHeight(60)
        self._stack.addWidget(self.guide)
        self._stack.addWidget(self.notes)
        self.strip = Strip()
        self.strip.setContentsMargins(5, 4, 5, 0)
        self.strip.chosen.connect(answering.turn_to)
        self._head, self._foot = holding(self._head_line()), holding(self._foot_line())
        self.setLayout(column(self._head, self.strip, self._stack, self._foot, spacing=0))
        answering.changed.connect(self.refresh)
        answering.focus_wanted.connect(self._take_focus)
        editor.changed.connect(self.refresh)

    def _head_line(self) -> QLayout:
        self.student, self.progress = ElidedLabel(), label(role="note")
        self.identify = tool_button("edit", tr("Change the id or the name"), self._identify)
        line = row(self.identify, self.student, self.progress, spacing=2)
        line.setContentsMargins(2, 2, 7, 0)
        line.setStretch(1, 1)
        return line

    def _foot_line(self) -> QLayout:
        self.pin = tool_button("pin", tr("Pin"), labelled=True)
        self.pin.setToolTip(tip(tr("Attach a plot and the present settings to this answer.")))
        give_menu(self.pin, self._list_plots)
        self.hint = tool_button("hint", tr("Hint"), self._show_hint, labelled=True)
        self.go = tool_button("run", tr("Show it"), self._show_experiment, labelled=True)
        self.go.setToolTip(tip(tr("Show the experiment that this question is about.")))
        self.next = QPushButton(tr("Next"))
        self.next.clicked.connect(self._go_on)
        line = row(self.go, self.pin, self.hint, None, self.next, spacing=0)
        line.setContentsMargins(3, 2, 4, 4)
        return line

    @property
    def question(self) -> Question | None:
        page = self._answering.page
        return self._answering.document.lab.questions[page] if page >= 0 else None

    def prepare(self) -> Steps:
        return self.guide.prepare(self._answering.document.lab.instructions)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        answering = self._answering
        self.setVisible(bool(answering.pages))
        # One out of sight catches up when it is shown.
        if not (answering.pages and self.isVisible()):
            return
        lab = answering.document.lab
        if (variant := (lab.questions, lab.values, needs_id(lab), lab.student)) != self._variant:
            self._variant = variant
            while self.questions:
                self._stack.removeWidget(page := self.questions.popitem()[1])
                discard(page)
        self._show_page(answering.page)
        self.strip.setVisible(answering.pages != [INSTRUCTIONS])
        self.strip.show_marks([*map(self._mark, answering.pages)], answering.page)
        self._show_head()
        self._show_foot()

    def _show_page(self, page: int) -> None:
        lab = self._answering.document.lab
        if page == INSTRUCTIONS:
            if (text := lab.instructions) != self._instructions:
                self._instructions = text
                self.guide.show_markdown(text)
            self._stack.setCurrentWidget(self.guide)
        elif page == NOTES:
            self.notes.show_answer(lab.notes)
            self._stack.setCurrentWidget(self.notes)
        else:
            from gui.panels.worksheet.question_page import QuestionPage

            if page not in self.questions:
                self.questions[page] = QuestionPage(self._answering, page)
                self._stack.addWidget(self.questions[page])
            self.questions[page].refresh()
            self._stack.setCurrentWidget(self.questions[page])

    def _mark(self, page: int) -> Mark:
        answering, lab = self._answering, self._answering.document.lab
        if page == INSTRUCTIONS:
            return Mark(page, "page", tr("Instructions"))
        if page == NOTES:
            return Mark(
                page, "edit", tr("Notes"), Standing.ANSWERED if lab.notes else Standing.OPEN
            )
        from core.grading.judging import STATUS_NAMES, Status

        question = lab.questions[page]
        standing, words = Standing.OPEN, tr(STATUS_NAMES[Status.BLANK])
        if answering.is_right(question):
            standing, words = Standing.RIGHT, tr(STATUS_NAMES[Status.RIGHT])
        elif answering.is_answered(question) and answering.is_wrong(question):
            standing, words = Standing.WRONG, tr(STATUS_NAMES[Status.WRONG])
        elif answering.is_answered(question):
            standing, words = Standing.ANSWERED, tr("Answered")
        return Mark(page, str(page + 1), f"{heading_of(page + 1, question)} · {words}", standing)

    def _show_head(self) -> None:
        answering, lab = self._answering, self._answering.document.lab
        self._head.setVisible(bool(lab.questions or lab.variables))
        is_sample = bool(lab.variables) and not lab.student
        who = " · ".join(filter(None, (lab.student, lab.author))) or tr("Your name")
        self.student.setText(tr("Sample numbers") if is_sample else who)
        set_property(self.student, "role", "warning" if is_sample else "")
        if checked := [one for one in lab.questions if answering.is_checked(one)]:
            earned = sum(one.points for one in checked if answering.is_right(one))
            points = map(notation.number, (earned, sum(one.points for one in checked)))
            text = tr("{earned} of {most} points", earned=next(points), most=next(points))
        else:
            done = sum(map(answering.is_answered, lab.questions))
            text = tr("{done} of {count} answered", done=done, count=len(lab.questions))
        self.progress.setText(text if lab.questions else "")

    def _show_foot(self) -> None:
        answering, lab, question = self._answering, self._answering.document.lab, self.question
        self._foot.setVisible(bool(lab.questions))
        question = None if needs_id(lab) else question
        place = answering.place_of(question) if question else None
        is_about_one = bool(question and (question.experiment or question.kind == TASK))
        is_away = place not in (None, self._editor.index) and (
            is_about_one or self._editor.index is None
        )
        self.go.setVisible(is_away)
        self.pin.setVisible(bool(question) and not is_away and self._editor.index is not None)
        self.hint.setVisible(bool(question and lab.practice and question.key.hint))
        self.next.setText(tr("Hand in…") if self._is_at_end else tr("Next"))

    @property
    def _is_at_end(self) -> bool:
        return self._answering.page in (NOTES, len(self._answering.document.lab.questions) - 1)

    def _go_on(self) -> None:
        if self._is_at_end:
            self._answering.hand_in_wanted.emit()
        else:
            self._answering.turn_to(self._answering.page + 1)

    def _take_focus(self) -> None:
        if self.isVisible():
            self._stack.currentWidget().setFocus(Qt.FocusReason.OtherFocusReason)
            self.turned.emit()

    def _list_plots(self, menu: QMenu) -> None:
        if question := self.question:
            for title, pin in self._pins():
                menu.addAction(literal(title), partial(self._attach, question, pin))

    def _attach(self, question: Question, pin: Pin) -> None:
        self._answering.pin(question, pin)
        self._answering.check_now()

    def _show_hint(self) -> None:
        if self.question:
            self._answering.show_hint(self.question)

    def _show_experiment(self) -> None:
        if self.question:
            self._answering.show_experiment_of(self.question)

    def _identify(self) -> None:
        dialog = StudentDialog(self.window(), self._answering.document)
        dialog.ask()
        dialog.deleteLater()

    def shut_down(self) -> None:
        self._answering.changed.disconnect(self.refresh)
        self._answering.focus_wanted.disconnect(self._take_focus)
        self._editor.changed.disconnect(self.refresh)
