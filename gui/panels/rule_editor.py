"""Where an update is typed. The path follows as it is typed, and each constant has a spinner."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

from PySide6.QtWidgets import QScrollArea, QToolButton, QWidget

from core.base.i18n import tr
from core.base.notation import sentence
from core.base.palette import ACCENT, MODEL, MUTED
from core.lab.model import RunSpec
from core.lab.multistart_spec import MultiStart
from core.lab.rule_edits import Typing, name_after, obstacle_to_rule, safe_rate
from core.methods.rule.cautions import caution
from core.methods.rule.method import CONSTANTS, RULE, constants_in, rule_of, typed_method
from core.methods.rule.operations import RULE_FUNCTIONS
from core.methods.rule.statements import GIVEN, MAX_LENGTH, comment_start
from core.problems import FormulaError
from core.settings.parameters import Parameter
from gui.controls.code_box import CodeBox
from gui.controls.forms import Form
from gui.controls.layouts import column, replace_widget
from gui.controls.widgets import label, show_message, single_shot, tip, tool_button
from gui.lab.editor import Editor

Spec = RunSpec | MultiStart


def _colours(line: str) -> Iterator[tuple[int, int, str]]:
    comment = comment_start(line[:MAX_LENGTH])
    for word in re.finditer(r"\w+", line[:comment]):
        if word[0] in GIVEN:
            yield *word.span(), ACCENT
        elif word[0] in RULE_FUNCTIONS and line.startswith("(", word.end()):
            yield *word.span(), MODEL
    yield comment, len(line), MUTED


def as_rule_button(convert: Callable[[], None]) -> QToolButton:
    return tool_button("edit", tr("Edit as a rule"), convert)


def offer_as_rule(button: QToolButton, editor: Editor, spec: Spec, is_open: bool) -> None:
    """A rule would get round a lab's locks on the method's settings."""
    keys = "as_rule", "runs", RULE, CONSTANTS, *(one.key for one in spec.method.parameters)
    is_offered = is_open and bool(spec.method.written) and not any(map(editor.is_locked, keys))
    button.setVisible(is_offered)
    if is_offered:
        obstacle = obstacle_to_rule(editor.experiment.problem, spec.method, spec.settings)
        button.setEnabled(not obstacle)
        button.setToolTip(tip(" — ".join(filter(None, (button.text(), obstacle)))))


class RuleEditor(QWidget):
    """`change` takes a gesture, and new values for the run's or the multi-start's fields."""

    def __init__(
        self, editor: Editor, spec: Callable[[], Spec], change: Callable[..., None]
    ) -> None:
        super().__init__()
        self._editor, self._spec, self._change = editor, spec, change
        self._typing = Typing()
        self._constants: tuple[Parameter, ...] = ()
        # The text as the lab has it, and as the box does: None while the box is being given it.
        self._text: str | None = None
        self._shown: str | None = None
        self.box = CodeBox(tr("Rule"), _colours)
        self.box.textChanged.connect(self._take)
        self.legend = label(tr("x, F, g, H: where update k begins"), "note", wrap=True)
        self.legend.setToolTip(
            tip(tr("x is the parameters, F the value, g the gradient and H the Hessian; k counts "
                   "from 1. A name that you assign is remembered, and starts at 0. Any other is a "
                   "constant. Besides a formula's functions there are dot(a, b), norm(a), "
                   "grad(point), value(point), H*v, solve(H + mu*I, v) and if(test, a, b)."))
        )  # fmt: skip
        self.mistake = label(role="warning", wrap=True)
        self.caution = label(role="warning", wrap=True)
        self.form = Form(())
        parts = self.box, self.mistake, self.caution, self.legend, self.form
        self.setLayout(column(*parts, spacing=2))
        self._revealing = single_shot(self, 30, self._scroll_into_view)

    def refresh(self) -> None:
        spec, editor = self._spec(), self._editor
        if (text := spec.settings[RULE] if spec.draft is None else spec.draft) != self._text:
            self._text, self._shown = text, None
            self.box.show_text(text)
            self._shown = self.box.toPlainText()
        error = None
        if spec.draft is not None:
            unused = FormulaError(tr("this text is not in use; change it to use it"))
            error = self._mistake_in(self.box.toPlainText()) or unused
        self.box.underline(error)
        self.box.setReadOnly(editor.is_locked(RULE))
        show_message(self.mistake, sentence(error or ""))
        self.box.setHidden(editor.is_hidden(RULE))
        is_readable = error is None and not editor.is_hidden(RULE)
        self.caution.setText(caution(rule_of(spec.settings[RULE], constants_in(spec.settings))))
        self.caution.setVisible(is_readable and bool(self.caution.text()))
        self.legend.setVisible(is_readable and not self.caution.text())
        if (constants := spec.method.parameters[1:]) != self._constants:
            old, self.form, self._constants = self.form, Form(constants), constants
            self.form.edited.connect(self._set)
            replace_widget(old, self.form)
            self._order_focus()
        self.form.show_settings(spec.settings)
        self.form.setEnabled(not editor.is_locked(CONSTANTS))
        self.form.setHidden(editor.is_hidden(CONSTANTS))

    def _order_focus(self) -> None:
        chain: list[QWidget] = [self.box, *self.form.editors.values()]
        for pair in pairwise(chain):
            self.setTabOrder(*pair)

    def _mistake_in(self, text: str) -> FormulaError | None:
        try:
            method = typed_method(text, constants_in(self._spec().settings))
        except FormulaError as error:
            return error
        obstacle = method.obstacle(self._editor.experiment.problem)
        return FormulaError(obstacle) if obstacle else None

    def _take(self) -> None:
        text, settings = self.box.toPlainText(), self._spec().settings
        if self._shown in (None, text):
            return
        self._text = self._shown = text
        if self._mistake_in(text):
            self._change(RULE, draft=text)
            return
        experiment, spec = self._editor.experiment, self._spec()
        start, sweep = (spec.start, spec.sweep) if isinstance(spec, RunSpec) else (None, None)
        rate = partial(safe_rate, experiment, start, self._editor.seed)
        typed, sweep = self._typing.take(settings, sweep, text, rate)
        name, swept = name_after(spec.name, settings, typed), {"sweep": sweep} if sweep else {}
        self._change(RULE, settings=typed, draft=None, name=name, **swept)

    def _set(self, key: str, value: Any) -> None:
        self._change(key, settings={**self._spec().settings, key: value})

    def begin_typing(self) -> None:
        self.box.setFocus()
        self.box.moveCursor(self.box.textCursor().MoveOperation.End)
        self._revealing.start()

    def _scroll_into_view(self) -> None:
        area = self.parentWidget()
        while area and not isinstance(area, QScrollArea):
            area = area.parentWidget()
        if isinstance(area, QScrollArea):
            for part in (self.form, self.box):
                area.ensureWidgetVisible(part, 0, 28)
