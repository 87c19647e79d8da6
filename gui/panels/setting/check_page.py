"""Trying the key on many variants, and writing the students' copy."""

import html
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QProgressBar, QPushButton, QWidget

from core.base import notation
from core.base.i18n import N_, tr, tr_count
from core.base.notation import sentence
from core.base.palette import ACCENT, TRACK
from core.grading.checking import USUAL_VARIANTS, Fault, KeyCheck, check_key
from core.grading.spread import spread_of
from core.lab.model import Lab
from core.lab.questions import Question
from core.lab.variants import with_student
from core.lab.writing import experiment_keys
from core.settings.parameters import Number
from gui.base.background_job import BackgroundJob
from gui.controls.layouts import column, holding, replace_widget, row, sidebar
from gui.controls.spinner import Spinner
from gui.controls.widgets import Card, Picker, label, set_property, tool_button
from gui.panels.setting.desk import Desk, DeskPage

VARIANTS = Number(
    "variants", N_("Variants"), USUAL_VARIANTS, low=1, high=10_000, whole=True,
    help=N_("How many different variants to try the key on."),
)  # fmt: skip
MOST_LINKS = 6


class Bars(QWidget):
    def __init__(self, counts: list[int]) -> None:
        super().__init__()
        self._counts = counts
        self.setFixedHeight(2 * self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        width, whole = self.width() / len(self._counts), self.height()
        with QPainter(self) as painter:
            for place, count in enumerate(self._counts):
                for height, colour in ((whole, TRACK), (whole * count / max(self._counts), ACCENT)):
                    bar = QRectF(place * width, whole - height, width - 2, height)
                    painter.fillRect(bar, QColor(colour))


def _subject(lab: Lab) -> object:
    """What a check is of. Turning to another variant leaves it standing."""
    blank = [replace(one, view=None, zoom=None) for one in lab.experiments if not one.all_templates]
    drawn = [experiment_keys(one) | {"view": None} for one in lab.experiments if one.all_templates]
    return lab.seed, lab.variables, lab.questions, lab.guide, blank, drawn


class CheckPage(DeskPage):
    # A question's position, to be shown.
    question_chosen = Signal(int)
    copy_wanted = Signal()
    _progressed = Signal(int, int)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.job, self._stopping = BackgroundJob(self), threading.Event()
        self.check: KeyCheck | None = None
        self._checked: object = None
        self.count = Spinner(VARIANTS)
        self.start = QPushButton(tr("Check the key"))
        self.start.clicked.connect(lambda: self.run_check())
        self.bar = QProgressBar()
        self.bar.setAccessibleName(tr("Variants"))
        self.stop = tool_button("remove", tr("Stop computing"), lambda: self._stopping.set())
        self._running = holding(row(self.bar, self.stop))
        self._running.hide()
        self.verdict, self._findings = label(wrap=True), QWidget()
        self.write = QPushButton(tr("Write the students' copy…"))
        self.write.clicked.connect(self.copy_wanted)
        head = row(label(tr(VARIANTS.label)), self.count, self.start)
        head.setStretch(1, 1)
        self.setLayout(
            column(head, self._running, self.verdict, sidebar(self._findings), self.write)
        )
        self._progressed.connect(self._show_progress)
        self.job.busy_changed.connect(self._running.setVisible)

    def run_check(self, then: Callable[[KeyCheck], object] | None = None) -> None:
        """`then` follows a check that was not stopped, of a lab that is still the same."""
        self.count.commit()
        self._stopping.set()
        lab, stopping = self.desk.lab, threading.Event()
        self._stopping = stopping

        def goes_on(done: int, total: int) -> bool:
            self._progressed.emit(done, total)
            return not stopping.is_set()

        def end(check: KeyCheck) -> None:
            self.check, self._checked = check, _subject(lab)
            self._list(lab, check)
            self.refresh()
            if then and not stopping.is_set() and self._checked == _subject(self.desk.lab):
                then(check)

        self.bar.setRange(0, 0)
        job = partial(check_key, lab, int(self.count.value or 1), goes_on)
        self.job.start(job, end, lambda error: self.desk.refused.emit(str(error)))

    def _show_progress(self, done: int, total: int) -> None:
        self.bar.setRange(0, total)
        self.bar.setValue(done)

    def refresh(self) -> None:
        check, role = self.check, "note"
        if check is None:
            text = tr("Ladera works out every answer for many students, and lists the variants "
                      "that have no sensible one.")  # fmt: skip
        elif self._checked != _subject(self.desk.lab):
            text = tr("The lab has changed since this check.")
        else:
            tried, role = len(check.variants), "heading" if check.is_sound else "warning"
            text = tr_count(
                "The key was tried on {n} variant.", "The key was tried on {n} variants.",
                tried, n=tried,
            )  # fmt: skip
            text += " " + (tr("It has no fault.") if check.is_sound else tr("It has faults."))
        self.verdict.setText(text)
        set_property(self.verdict, "role", role)

    def _list(self, lab: Lab, check: KeyCheck) -> None:
        cards = [self._fault(check, fault) for fault in check.faults]
        cards += [_spread(one, check) for one in lab.questions if check.answers[one.id]]
        old, self._findings = self._findings, holding(column(*cards))
        replace_widget(old, self._findings)

    def _fault(self, check: KeyCheck, fault: Fault) -> QWidget:
        card, students = Card(), fault.students if len(fault.students) < len(check.variants) else []
        text = check.describe(fault)
        text = sentence(text) if not fault.question else text
        body = column(label(text, "warning" if fault.is_grave else "", wrap=True), margin=5)
        names = [html.escape(check.variants[one]) for one in students[:MOST_LINKS]]
        links = [
            f'<a href="{place}">{name.replace(" = ", "&nbsp;=&nbsp;")}</a>'
            for place, name in enumerate(names)
        ] or ([f'<a href="0">{tr("Go to it")}</a>'] if fault.question else [])
        view = partial(self._view, fault.question, students or [self.desk.lab.student])
        if links:
            body.addWidget(listed := QLabel(" · ".join(links), wordWrap=True))
            listed.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
            listed.linkActivated.connect(view)
        if len(students) > MOST_LINKS:
            every = Picker(tr("Variants"), ((one, check.variants[one]) for one in students))
            every.setPlaceholderText(tr("All {count} of them", count=len(students)))
            every.setCurrentIndex(-1)
            every.activated.connect(view)
            body.addWidget(every)
        card.setLayout(body)
        return card

    def _view(self, question: str, students: list[str], place: int | str) -> None:
        if self.desk.attempt(lambda lab: with_student(lab, students[int(place)])):
            names = [one.id for one in self.desk.lab.questions]
            if question in names:
                self.question_chosen.emit(names.index(question))

    def shut_down(self) -> None:
        super().shut_down()
        self._stopping.set()
        self.job.shut_down()


def _spread(question: Question, check: KeyCheck) -> QWidget:
    spread = spread_of(check.answers[question.id].values(), len(question.choices))
    number = partial(notation.number, digits=4)
    text = tr_count(
        "{n} answer", "{n} different answers", spread.distinct, n=spread.distinct
    )  # fmt: skip
    if question.choices:
        marks = row(*(label(f"{k}: {count}×", "note") for k, count in enumerate(spread.counts, 1)))
    else:
        middle = tr("median {value}", value=number(spread.median))
        low, median, high = (
            label(one, "note") for one in (number(spread.low), middle, number(spread.high))
        )
        marks = row(low, None, median, None, high)
    card, head = Card(), row(label(question.id, "heading"), None, label(text, "note"))
    card.setLayout(column(head, Bars(spread.counts), marks, margin=5, spacing=2))
    return card
