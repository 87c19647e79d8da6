"""One question and its key, whose value in the variant in view is worked out as it is typed."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import N_, tr
from core.base.notation import sentence
from core.grading.checking import Tried, try_question
from core.lab import question_edits as edits
from core.lab.braces import in_prose
from core.lab.experiment_list import title_of
from core.lab.model import Lab
from core.lab.questions import (
    ABSOLUTE,
    CHOICE,
    KINDS,
    NUMBER,
    POINTS,
    TASK,
    TEXT,
    TOLERANCE,
    Question,
    key_run_name,
)
from core.methods import METHODS
from core.methods.rule.method import RULE
from core.problems import FormulaError
from gui.base.background_job import BackgroundJob
from gui.controls.code_box import CodeBox
from gui.controls.layouts import column, discard, holding, row
from gui.controls.menus import give_menu
from gui.controls.spinner import Spinner
from gui.controls.widgets import Fold, Picker, label, set_property, single_shot, tip, tool_button
from gui.panels.setting.desk import Box, Desk, Field, Line, form
from gui.panels.setting.lab_page import Preview
from gui.panels.setting.words import fill_words

# By a task's key: its label, and an example or what it is when left blank.
GOALS = {
    "near": (N_("Come to"), N_("a point, such as optimum")),
    "below": (N_("Bring F below"), N_("such as F_min + 0.01")),
    "test": (N_("Make true"), N_("such as iterations('student') < 20")),
    "within": (N_("In at most"), N_("1000 iterations")),
    "distance": (N_("As near as"), N_("a thousandth of the way")),
    "start": (N_("Starting at"), N_("the first run's start; or own")),
}


class QuestionForm(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._fields = desk, list[Field]()
        self.job, self._asked = BackgroundJob(self), object()
        self._timer = single_shot(self, 200, self._try)
        self.name = self._field(
            "id", Line(tr("Name"), longest=60), lambda q: q.id,
            lambda q, text: replace(q, id=text.strip()),
        )  # fmt: skip
        self.name.setToolTip(tip(tr("It heads this question's column in the gradebook.")))
        self.kind = Picker(tr("Kind"), ((key, tr(title)) for key, title in KINDS.items()))
        self.kind.activated.connect(self._choose_kind)
        self.about = Picker(tr("Experiment"))
        self.about.activated.connect(lambda: self._set("experiment", self.about.currentData()))
        self.numbers = {one.key: Spinner(one) for one in (POINTS, TOLERANCE, ABSOLUTE)}
        for key, spinner in self.numbers.items():
            spinner.edited.connect(partial(self._set, key))
        self.text = self._texts("text", tr("Question"), 3)
        self.preview = Preview()
        self.preview.setFixedHeight(self.text.box.maximumHeight())
        self.choices = self._field(
            "choices", Box(tr("Choices"), 3, tr("The choices, one on each line")),
            lambda q: edits.choices_text(q, desk.language),
            lambda q, text: edits.with_choices(q, desk.language, text), by_language=True,
        )  # fmt: skip
        self._build_key()
        self.hint = self._texts("hint", tr("Hint"), 2)
        self.feedback = self._texts("feedback", tr("Feedback"), 2)
        self.hint.box.setPlaceholderText(tr("Offered in a practice lab"))
        self.feedback.box.setPlaceholderText(tr("Shown once it is marked"))
        self._lay_out()

    def _build_key(self) -> None:
        def answered(question: Question, text: str) -> Question:
            return replace(question, key=replace(question.key, answer=text.strip()))

        self.formula = CodeBox(tr("Key"), lambda line: ())
        self.answer = self._field("answer", self.formula, lambda q: q.key.answer, answered)
        self.model = self._field(
            "answer", Box(tr("Model answer"), 3, tr("A model answer, to mark by")),
            lambda q: q.key.answer, answered,
        )  # fmt: skip
        self.goals = {
            key: self._field(
                key, Line(tr(title), tr(hint)), partial(_goal, key), partial(_with_goal, key)
            )
            for key, (title, hint) in GOALS.items()
        }
        self.method = Picker(tr("Method"))
        self.method.activated.connect(self._choose_method)
        self.runs = {"follows": Picker(tr("Follow")), "solution": Picker(tr("Solution"))}
        for key, picker in self.runs.items():
            picker.activated.connect(partial(self._choose_run, key))
        self.words = tool_button("open", tr("Insert a word"), labelled=True)
        give_menu(self.words, lambda menu: fill_words(menu, self._names(), self._insert))
        self.value = label(wrap=True)
        self.take = tool_button("add", tr("Move the selected run into the key"), self._take, True)
        self.take.setToolTip(tip(tr("It leaves the experiment, so students never see it.")))
        self._key_runs, self._run_rows = column(spacing=2), list[QWidget]()
        self._listed: object = None
        self.rates: list[Field] = []

    def _lay_out(self) -> None:
        first = row(self.name, self.kind, label(tr(POINTS.label)), self.numbers[POINTS.key])
        first.setStretch(0, 2)
        first.setStretch(1, 3)
        task, margins, more = form(), form(), form()
        for key, (title, _) in GOALS.items():
            task.addRow(tr(title), self.goals[key])
        for picker in (self.method, *self.runs.values()):
            task.addRow(picker.accessibleName(), picker)
        for one in (TOLERANCE, ABSOLUTE):
            margins.addRow(tr(one.label), self.numbers[one.key])
        more.addRow(tr("Hint"), self.hint)
        more.addRow(tr("Feedback"), self.feedback)
        self._task, self._margins = holding(task), holding(margins)
        self._own_runs = holding(column(self._key_runs, row(self.take, None), spacing=2))
        self.more = Fold(tr("Hint and feedback"), holding(more))
        self.setLayout(
            column(first, self.about, self.text, self.preview, self.choices,
                   row(label(tr("Key"), "heading"), None, self.words), self.answer, self.model,
                   self._task, self.value, self._margins, self._own_runs, self.more)
        )  # fmt: skip

    @property
    def _question(self) -> Question:
        return self._desk.lab.questions[self._desk.question]

    def _field(
        self,
        name: str,
        box: Line | Box | CodeBox,
        read: Callable[[Question], str],
        write: Callable[[Question, str], Question],
        by_language: bool = False,
    ) -> Field:
        desk = self._desk

        def written(lab: Lab, text: str) -> Lab:
            return edits.with_question(lab, desk.question, write(self._question, text))

        field = Field(
            desk, box, lambda: f"question {desk.question} {name} {desk.language * by_language}",
            lambda lab: read(lab.questions[desk.question]), written,
        )  # fmt: skip
        self._fields.append(field)
        return field

    def _texts(self, name: str, title: str, lines: int) -> Field:
        """The question's wording, or a text of its key."""

        def owner(question: Question) -> Any:
            return question if name == "text" else question.key

        def write(question: Question, text: str) -> Question:
            texts = edits.with_text(getattr(owner(question), name), self._desk.language, text)
            new: Any = replace(owner(question), **{name: texts})
            return replace(question, text=texts) if name == "text" else replace(question, key=new)

        def read(question: Question) -> str:
            return str(getattr(owner(question), name).get(self._desk.language, ""))

        return self._field(name, Box(title, lines), read, write, by_language=True)

    def _change(self, change: Callable[[Question], Question], gesture: object = None) -> None:
        index = self._desk.question
        if index < len(self._desk.lab.questions):
            self._desk.attempt(
                lambda lab: edits.with_question(lab, index, change(self._question)),
                gesture and (index, str(gesture)),
            )

    def _set(self, key: str, value: Any) -> None:
        self._change(lambda question: replace(question, **{key: value}), key)

    def _choose_kind(self) -> None:
        self._desk.forget_typing(f"question {self._desk.question} ")
        self._change(lambda question: edits.of_kind(question, self.kind.currentData()))

    def _choose_method(self) -> None:
        self._change(partial(edits.with_task, methods=tuple(self.method.currentData().split())))

    def _choose_run(self, key: str, _index: int) -> None:
        name = self.runs[key].currentData()
        self._change(lambda question: edits.with_task(question, **{key: name}))

    def _take(self) -> None:
        editor = self._desk.editor()
        if editor.keep_example() and (place := editor.index) is not None:
            index, run = self._desk.question, editor.selected
            self._desk.attempt(lambda lab: edits.taking_run(lab, index, place, run))

    def _run_names(self) -> list[str]:
        lab, question = self._desk.lab, self._question
        about = (one for one in lab.experiments if question.experiment in ("", one.name))
        own = next((one.run_names() for one in about), [])
        return [*map(key_run_name, question.key.runs), *own]

    def _names(self) -> list[str]:
        return [*self._desk.lab.values, *(f"'{name}'" for name in self._run_names())]

    def _insert(self, word: str) -> None:
        if self._question.kind != TASK:
            self.formula.insertPlainText(word)
            self.formula.setFocus()
            return
        boxes = [one.box for one in self.goals.values()]
        box = next((one for one in boxes if one is self.focusWidget()), boxes[0])
        assert isinstance(box, Line)
        box.insert(word)
        box.setFocus()

    def refresh(self) -> None:
        lab, question = self._desk.lab, self._question
        kind, task = question.kind, question.key.task
        self._list_key_runs(question)
        for field in self._fields:
            field.refresh()
        self.text.box.setPlaceholderText(lab.shown(question.text) or tr("What is asked"))
        self.preview.follow(shown := in_prose(self.text.text, lab.values))
        self.kind.show_value(kind)
        titles = {one.name: title_of(one) for one in lab.experiments}
        about = question.experiment or next(iter(titles), "")
        self.about.set_options((titles | {about: titles.get(about, about)}).items())
        self.about.show_value(about)
        for key, spinner in self.numbers.items():
            spinner.show_value(getattr(question, key))
        methods = {"": tr("Any"), RULE: tr("A typed rule")}
        methods |= {key: tr(one.title) for key, one in METHODS.items()}
        allowed = " ".join(task.methods)
        methods.setdefault(allowed, ", ".join(methods[key] for key in task.methods))
        self.method.set_options(methods.items())
        self.method.show_value(allowed)
        for key, picker in self.runs.items():
            names = filter(None, [*self._run_names(), getattr(task, key)])
            picker.set_options(({"": "—"} | {name: name for name in names}).items())
            picker.show_value(getattr(task, key))
        is_formula = kind in (NUMBER, CHOICE)
        choice = tr("The right choice's position from 1, or a formula for it")
        self.formula.setPlaceholderText(choice if kind == CHOICE else tr("Such as 2 / lambda_max"))
        wanted: dict[QWidget, bool] = {
            self.about: len(titles) > 1 or about not in titles,
            # Plain words need no preview.
            self.preview: shown != self.text.text or any(mark in shown for mark in "$*`|#"),
            self.choices: kind == CHOICE,
            self.answer: is_formula,
            self.model: kind == TEXT,
            self.value: kind != TEXT,
            self._own_runs: kind != TEXT,
            self._margins: kind == NUMBER,
            self._task: kind == TASK,
            self.words: kind != TEXT,
        }
        for widget, is_wanted in wanted.items():
            widget.setVisible(is_wanted)
        keys = [(one.kind, one.key, one.choices, one.experiment) for one in lab.questions]
        asked = self._desk.question, keys, question.absolute, lab.experiments, lab.values, lab.guide
        if asked != self._asked:
            self._asked = asked
            self.formula.underline(None)
            self.value.setEnabled(False)
            self._timer.start()

    def _list_key_runs(self, question: Question) -> None:
        runs = question.key.runs
        listed = [(key_run_name(one), str(one.get("method")), _has_rate(one)) for one in runs]
        if listed == self._listed:
            return
        self._listed = listed
        self._fields = [one for one in self._fields if one not in self.rates]
        self.rates = []
        while self._run_rows:
            discard(self._run_rows.pop())
        for place, (name, key, has_rate) in enumerate(listed):
            method = METHODS.get(key)
            drop = partial(self._change, partial(edits.without_key_run, place=place))
            remove = tool_button("remove", tr("Remove this run"), drop)
            title = label(
                f"{name}: {tr(method.title) if method else tr('A typed rule')}", wrap=True
            )
            line = row(title, remove)
            line.setStretch(0, 1)
            if has_rate:
                rate = self._field(
                    f"rate {name}", Line(tr("Learning rate"), tr("auto")), partial(_rate, place),
                    partial(_with_rate, place),
                )  # fmt: skip
                rate.setToolTip(tip(tr("A number, or a formula such as 1/lambda_max.")))
                self.rates.append(rate)
                line.insertWidget(1, label("α"))
                line.insertWidget(2, rate, 1)
            self._run_rows.append(holding(line))
            self._key_runs.addWidget(self._run_rows[-1])

    @property
    def is_settled(self) -> bool:
        return not (self._timer.isActive() or self.job.is_busy)

    def _try(self) -> None:
        lab = self._desk.lab
        if self._desk.question >= len(lab.questions):
            return
        key = self._question.key
        if not any((key.answer, key.task.near, key.task.below, key.task.test, key.task.follows)):
            is_task = self._question.kind == TASK
            goal = tr("Give it a goal: a point, a value of F, a test, or a run to follow.")
            self._say(goal if is_task else tr("Its value will appear here."), "note")
        else:
            job = partial(try_question, lab, self._question)
            self.job.start(job, partial(self._show_value, self._asked), self._show_mistake)

    def _show_value(self, asked: object, tried: Tried) -> None:
        if asked is not self._asked or self._desk.question >= len(self._desk.lab.questions):
            return
        question, lines = self._question, [sentence(fault.text) for fault in tried.faults]
        is_sound = not any(fault.is_grave for fault in tried.faults)
        if tried.value is not None:
            value = notation.number(tried.value, 6)
            if question.kind == CHOICE:
                value += f". {self._desk.lab.shown(question.choices[int(tried.value) - 1])}"
            lines.insert(0, tr("In this variant: {value}", value=value))
        elif is_sound and question.key.task.solution:
            lines.insert(0, tr("The solution does the task in this variant."))
        elif not (lines or question.key.task.follows):
            self._say(tr("Add a run that does the task, and move it into the key."), "note")
            return
        self._say("\n".join(lines), "heading" if is_sound else "warning")

    def _show_mistake(self, error: InputError) -> None:
        self._say(sentence(error), "warning")
        if isinstance(error, FormulaError) and not self._timer.isActive():
            typed = self.answer.text
            skipped = len(typed) - len(typed.lstrip())
            if skipped + error.position + error.length <= len(typed):
                self.formula.underline(FormulaError("", skipped + error.position, error.length))

    def _say(self, text: str, role: str) -> None:
        self.value.setText(text)
        self.value.setEnabled(True)
        set_property(self.value, "role", role)


def _goal(key: str, question: Question) -> str:
    return str(getattr(question.key.task, key))


def _with_goal(key: str, question: Question, text: str) -> Question:
    return edits.with_task(question, **{key: text.strip()})


def _has_rate(run: Mapping[str, Any]) -> bool:
    method = METHODS.get(str(run.get("method")))
    parameters = method.parameters if method else ()
    return any(one.key == "rate" and one.applies(run) for one in parameters)


def _rate(place: int, question: Question) -> str:
    return str(question.key.runs[place].get("rate", "")).removeprefix("{").removesuffix("}")


def _with_rate(place: int, question: Question, text: str) -> Question:
    return edits.with_key_rate(question, place, text)
