"""A student's progress through the open lab: the page that they are on, and the checks of their
answers. Each tab's worksheet shows this."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from core.base import i18n
from core.base.errors import InputError
from core.lab.answers import Pin
from core.lab.model import Lab
from core.lab.questions import TASK, TEXT, Question
from gui.base.background_job import BackgroundJob
from gui.controls.widgets import single_shot
from gui.lab.document import Document

if TYPE_CHECKING:
    from core.grading.judging import Judge, Judgement

# Pages, beside the questions' positions.
INSTRUCTIONS, NOTES = -1, -2
# Typing has paused after this long.
PAUSE_MS = 800


def needs_id(lab: Lab) -> bool:
    """Its numbers are not yet anyone's own."""
    return bool(lab.variables) and not (lab.student or lab.is_master)


class Answering(QObject):
    changed = Signal()
    # The student asks for an experiment, by position; to go back to a Pin; and to hand in.
    experiment_wanted = Signal(int)
    pin_wanted = Signal(object)
    hand_in_wanted = Signal()
    # The page in view should take the keyboard.
    focus_wanted = Signal()

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.document, self._job = document, BackgroundJob(self)
        self._pause = single_shot(self, PAUSE_MS, self.check_now)
        self._judge: tuple[object, Judge] | None = None
        self._restart()
        document.replaced.connect(self._restart)
        document.changed.connect(self._follow)
        document.written.connect(self._follow)

    def _restart(self) -> None:
        self._page = INSTRUCTIONS
        self._notes_wanted = False
        # By question: whose hint is shown; the pin last removed; a verdict, with what it was on.
        self.hinted: set[str] = set()
        self.unpinned: dict[str, Pin] = {}
        self._verdicts: dict[str, tuple[object, Judgement]] = {}

    @property
    def pages(self) -> list[int]:
        lab = self.document.lab
        if self.document.is_setting:
            # The editor shows them, and needs the room.
            return []
        self._notes_wanted |= bool(lab.notes)
        has_notes = self._notes_wanted or bool(lab.questions)
        instructions = [INSTRUCTIONS] if lab.guide.text else []
        return [*instructions, *range(len(lab.questions)), *([NOTES] if has_notes else [])]

    @property
    def page(self) -> int:
        pages = self.pages
        return self._page if self._page in pages or not pages else pages[0]

    @property
    def is_settled(self) -> bool:
        return not (self._pause.isActive() or self._job.is_busy)

    def turn_to(self, page: int) -> None:
        """A question that is about one experiment brings it up."""
        self._page, lab = page, self.document.lab
        self._notes_wanted |= page == NOTES
        self.changed.emit()
        if page >= 0 and ((question := lab.questions[page]).experiment or question.kind == TASK):
            self.show_experiment_of(question)
        # Once a tab that has just been built is in view.
        QTimer.singleShot(0, self, self.focus_wanted.emit)

    def place_of(self, question: Question) -> int | None:
        """Of its experiment, unless that has left the lab."""
        try:
            return self.document.lab.index_of(question.experiment)
        except InputError:
            return None

    def show_experiment_of(self, question: Question) -> None:
        if (place := self.place_of(question)) is not None:
            self.experiment_wanted.emit(place)

    def answer(self, question: Question, text: str) -> None:
        self.document.write(self.document.lab.with_answer(question.id, text))

    def write_notes(self, text: str) -> None:
        self.document.write(replace(self.document.lab, notes=text))

    def pin(self, question: Question, pin: Pin | None) -> None:
        """The one that it replaces can be had back."""
        if old := self.document.lab.pins.get(question.id):
            self.unpinned[question.id] = old
        self.document.write(self.document.lab.with_pin(question.id, pin))

    def show_hint(self, question: Question) -> None:
        self.hinted ^= {question.id}
        self.changed.emit()

    def is_answered(self, question: Question) -> bool:
        lab = self.document.lab
        if question.kind == TASK:
            verdict = self.verdict(question)
            is_untouched = verdict is not None and verdict.status == "blank"
            return (question.id in lab.pins and not is_untouched) or self.is_right(question)
        return bool(lab.answers.get(question.id, "").strip())

    def is_checked(self, question: Question) -> bool:
        return self.document.lab.practice and question.has_key and question.kind != TEXT

    def verdict(self, question: Question) -> "Judgement | None":
        """Only on the answer as it now is."""
        on, verdict = self._verdicts.get(question.id, (None, None))
        return verdict if on == self._to_check(question) else None

    def is_right(self, question: Question) -> bool:
        verdict = self.verdict(question)
        return verdict is not None and verdict.status == "right"

    def is_wrong(self, question: Question) -> bool:
        verdict = self.verdict(question)
        return verdict is not None and verdict.status == "wrong"

    def _to_check(self, question: Question) -> object:
        """All that a verdict depends on; or None if there is nothing to check."""
        lab = self.document.lab
        work: object = None
        if not self.is_checked(question) or needs_id(lab):
            return None
        if question.kind != TASK:
            work = lab.answers.get(question.id, "").strip()
        elif (
            not (work := lab.pins.get(question.id)) and (at := self.place_of(question)) is not None
        ):
            now = lab.experiments[at]
            is_as_given = any(
                (one.name, one.runs) == (now.name, now.runs) for one in lab.handed_out
            )
            work = None if is_as_given else now.runs
        return (work, lab.student, self._key, i18n.language()) if work else None

    @property
    def _key(self) -> object:
        lab = self.document.lab
        return lab.questions, lab.handed_out or lab.experiments, lab.variables, lab.seed, lab.guide

    def _waiting(self) -> list[Question]:
        questions = self.document.lab.questions
        return [one for one in questions if self._to_check(one) and not self.verdict(one)]

    def _follow(self) -> None:
        if self._waiting():
            self._pause.start()
        self.changed.emit()

    def check_now(self) -> None:
        """One at a time, the one in view first."""
        self._pause.stop()
        if not (waiting := self._waiting()):
            return
        # Most labs never check anything, so a launch does without these.
        from core.grading.judging import Judge
        from core.grading.work import work_of

        lab = self.document.lab
        question = min(waiting, key=lambda one: lab.questions.index(one) != self.page)
        if not self._judge or self._judge[0] != self._key:
            self._judge = self._key, Judge(lab)
        judge = self._judge[1]
        self._job.start(
            lambda: judge.judge(work_of(lab), [question.id])[question.id],
            partial(self._take, question, self._to_check(question)),
            lambda error: None,
        )

    def _take(self, question: Question, on: object, verdict: "Judgement") -> None:
        if on == self._to_check(question):
            self._verdicts[question.id] = on, verdict
            if self.is_wrong(question):
                self.hinted.add(question.id)
            elif self.is_right(question):
                self.hinted.discard(question.id)
            self.changed.emit()
        if not self._pause.isActive():
            self.check_now()

    def shut_down(self) -> None:
        self._pause.blockSignals(True)
        self._job.shut_down()
