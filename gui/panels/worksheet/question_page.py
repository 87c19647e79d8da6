"""One question: its wording, its box, what is pinned to it, and in a practice lab its check."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QWidget

from core.base import notation
from core.base.i18n import tr
from core.base.palette import ACCENT, RIGHT
from core.grading.judging import STATUS_NAMES, Status
from core.lab.questions import TASK, TEXT, heading_of
from gui.base.theme import NOTICE
from gui.controls.icons import icon
from gui.controls.layouts import column, holding, row
from gui.controls.widgets import ElidedLabel, label, set_property, show_message, tip, tool_button
from gui.lab.answering import Answering, needs_id
from gui.panels.worksheet.boxes import Prose, box_for


class QuestionPage(QScrollArea):
    """For one variant of one question. It is made again if either changes."""

    def __init__(self, answering: Answering, place: int) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        lab = answering.document.lab
        question = self.question = lab.questions[place]
        self._answering = answering
        self.wording = Prose(tr("Question {number}", number=place + 1))
        self.box = box_for(lab, question)
        self.box.typed.connect(partial(answering.answer, question))
        self.box.entered.connect(answering.check_now)
        self.verdict, self.reason = label(role="heading"), label(role="note", wrap=True)
        self.verdict.setStyleSheet(f'QLabel[is_right="true"] {{ color: {RIGHT}; }}')
        self.remark = Prose(tr("Hint"))
        self._remark = QFrame()
        self._remark.setObjectName("remark")
        self._remark.setStyleSheet(f"#remark {{ background: {NOTICE}; border-radius: 4px; }}")
        self._remark.setLayout(column(self.remark, margin=6))
        self._pin = self._pin_line()
        heading = label(heading_of(place + 1, question), "heading")
        parts = heading, self.wording, self.box, self.verdict, self.reason, self._remark, self._pin
        lines = column(*parts, margin=0, spacing=5)
        lines.setContentsMargins(8, 4, 8, 4)
        if question.kind == TEXT and not needs_id(lab):
            lines.setStretchFactor(self.box, 1)
        else:
            lines.addStretch(1)
        content = holding(lines)
        content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setWidget(content)
        for part in (content, self.viewport()):
            part.setAutoFillBackground(False)
        self.setFocusProxy(self.box)
        self.box.setVisible(question.kind != TASK and not needs_id(lab))
        self.wording.show_text(
            tr("Enter your student id above the tabs, and this question appears with your numbers.")
            if needs_id(lab)
            else lab.shown(question.text)
        )
        self._said = ""

    def _pin_line(self) -> QWidget:
        self.pinned = ElidedLabel(role="note")
        self.back = tool_button("back", tr("Go back"), self._go_back, labelled=True)
        self.back.setToolTip(tip(tr("Return to the pinned settings. Undo takes that back.")))
        self.unpin = tool_button("remove", tr("Remove the pin"), self._unpin)
        self.repin = tool_button("pin", tr("Put it back"), self._repin, labelled=True)
        self._pin_icon = label()
        self._pin_icon.setPixmap(icon("pin", ACCENT).pixmap(self.back.iconSize()))
        line = row(self._pin_icon, self.pinned, self.back, self.unpin, self.repin, spacing=2)
        line.setStretch(1, 1)
        return holding(line)

    def _go_back(self) -> None:
        # Or else the box would take the next undo for its own.
        self.back.setFocus()
        self._answering.pin_wanted.emit(self._answering.document.lab.pins[self.question.id])

    def _unpin(self) -> None:
        self._answering.pin(self.question, None)

    def _repin(self) -> None:
        self._answering.pin(self.question, self._answering.unpinned[self.question.id])

    def refresh(self) -> None:
        lab, question = self._answering.document.lab, self.question
        self.box.show_answer(lab.answers.get(question.id, ""))
        if needs_id(lab):
            for part in (self.verdict, self.reason, self._remark, self._pin):
                part.hide()
            return
        self._show_check()
        self._show_pin()

    def _show_check(self) -> None:
        answering, question = self._answering, self.question
        lab, verdict = answering.document.lab, answering.verdict(question)
        is_right, is_wrong = answering.is_right(question), answering.is_wrong(question)
        status = tr(STATUS_NAMES[verdict.status]) if verdict and (is_right or is_wrong) else ""
        show_message(self.verdict, status, "warning" if is_wrong else "heading")
        set_property(self.verdict, "is_right", is_right)
        # The box itself says when a number cannot be read.
        reason = verdict.reason if verdict and verdict.status is not Status.UNREADABLE else ""
        if verdict and verdict.status is Status.BY_HAND:
            reason = tr("Ladera cannot check this answer.")
        if question.kind == TASK and question.id not in lab.pins:
            advice = tr("Set it up with the controls below, then pin it as your answer.")
            reason = tr("Pin it, so that it stays your answer.") if is_right else reason or advice
        elif question.kind == TASK and verdict and verdict.status in (Status.WRONG, Status.BLANK):
            reason += " " + tr("That is the pinned set-up. Pin again to try another.")
        show_message(self.reason, reason)
        remark = lab.shown(question.key.feedback) if is_right else ""
        if lab.practice and question.id in answering.hinted:
            remark = lab.shown(question.key.hint)
        self.remark.show_text(remark)
        self._remark.setVisible(bool(remark))
        if self._said != status + remark:
            self._said = status + remark
            # Once it has been laid out.
            QTimer.singleShot(30, self, self._reveal)

    def _reveal(self) -> None:
        """What has just been said, but not at the cost of the box that is being typed in."""
        for part in (self._remark, self.verdict, *([self.box] if self.box.hasFocus() else [])):
            if self._said and part.isVisible():
                self.ensureWidgetVisible(part, 0, 4)

    def _show_pin(self) -> None:
        answering, name = self._answering, self.question.id
        pin = answering.document.lab.pins.get(name)
        text = tr("Pinned") if pin else tr("The pin was removed.")
        if pin and pin.iteration is not None:
            text = tr("Iteration {number}", number=notation.count(int(pin.iteration)))
        self.pinned.setText(text)
        for button in (self.back, self.unpin):
            button.setVisible(bool(pin))
        self.repin.setVisible(not pin)
        self._pin.setVisible(bool(pin) or name in answering.unpinned)
