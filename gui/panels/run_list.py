"""The runs: a colour-keyed panel for each, of which the selected one is open."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QAction, QMouseEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QMenu, QWidget

from core.base.i18n import tr
from core.lab.model import MAX_RUNS, RunSpec
from core.lab.rule_edits import first_rule
from core.methods import FAMILIES, METHODS, Method
from core.methods.rule.method import RULE, typed_method
from core.methods.rule.statements import EXAMPLE
from core.studies.runs.results import ExperimentResults
from core.studies.training.description import fewer_networks
from gui.base.theme import size_icon
from gui.base.turns import Steps, Turns
from gui.controls.icons import icon, run_icon
from gui.controls.layouts import column, discard, row
from gui.controls.menus import give_menu
from gui.controls.spinner import Spinner
from gui.controls.widgets import (
    Card,
    ElidedLabel,
    label,
    set_property,
    show_message,
    tip,
    tool_button,
)
from gui.lab.editor import Editor
from gui.panels.rule_editor import as_rule_button, offer_as_rule
from gui.panels.run_settings import RunSettings

# Any more are built in later turns.
CARDS_IN_SIGHT = 16


def fill_method_menu(editor: Editor, choose: Callable[[str], None], menu: QMenu) -> None:
    """Every method, by family. One that cannot run on the problem is disabled and says why."""

    def offer(method: Method, title: str) -> QAction:
        obstacle = method.obstacle(editor.experiment.problem)
        text = f"{title} — {obstacle}" if obstacle else title
        action = menu.addAction(text, partial(choose, method.key))
        action.setEnabled(not obstacle)
        return action

    for family, methods in FAMILIES.items():
        menu.addSection(tr(family))
        for method in methods:
            offer(method, tr(method.title))
    if not editor.is_locked(RULE):
        menu.addSeparator()
        offer(typed_method(EXAMPLE), tr("Type your own rule")).setIcon(icon("edit"))


class RunCard(Card):
    def __init__(self, editor: Editor, index: int, convert: Callable[[], None]) -> None:
        super().__init__()
        self._editor, self._index = editor, index
        self.check = QCheckBox()
        self.check.setIcon(run_icon(index))
        size_icon(self.check)
        self.check.clicked.connect(self._enable)
        self.title = ElidedLabel()
        self.opener = tool_button("closed", tr("Show its settings"), partial(editor.select, index))
        self.duplicate = tool_button("copy", tr("Duplicate this run"), self._duplicate)
        self.remove = tool_button("remove", tr("Remove this run"), self._remove)
        self.note = label(role="note", wrap=True)
        self.as_rule = as_rule_button(convert)
        buttons = self.opener, self.as_rule, self.duplicate, self.remove
        header = row(self.check, self.title, *buttons, spacing=0)
        header.setStretchFactor(self.title, 1)
        self.body = column(header, self.note, spacing=1)
        self.body.setContentsMargins(5, 0, 3, 0)
        self.setLayout(self.body)

    def refresh(self, title: str) -> None:
        experiment = self._editor.experiment
        run, is_selected = experiment.runs[self._index], self._index == self._editor.selected
        self.obstacle = run.method.obstacle(experiment.problem)
        self.title.setText(title)
        self.title.setToolTip(tip(f"{title} · {tr(run.method.title)}"))
        self.check.setAccessibleName(title)
        self.check.setChecked(run.enabled and not self.obstacle)
        self.check.setEnabled(not self.obstacle)
        self.title.setEnabled(not self.obstacle)
        self.opener.setVisible(not is_selected)
        is_editable = is_selected and not self._editor.is_locked("runs")
        self.duplicate.setVisible(is_editable and len(experiment.runs) < MAX_RUNS)
        self.remove.setVisible(is_editable)
        offer_as_rule(self.as_rule, self._editor, run, is_selected and not self.obstacle)
        set_property(self, "selected", is_selected)
        if self.obstacle or not run.enabled or not is_selected:
            self.say(self.obstacle or "", "note")
        if run.draft is not None:
            self.say("" if is_selected else tr("Its rule has a mistake."), "warning")

    def say(self, text: str, role: str) -> None:
        show_message(self.note, text, role)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._editor.select(self._index)

    def _enable(self, enabled: bool) -> None:
        experiment = self._editor.experiment
        run = replace(experiment.runs[self._index], enabled=enabled)
        self._editor.edit(experiment.with_run(self._index, run))

    def _duplicate(self) -> None:
        self._editor.add_run(self._editor.experiment.runs[self._index])

    def _remove(self) -> None:
        self._editor.edit(self._editor.experiment.without_run(self._index))


class RunList(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.cards: list[RunCard] = []
        self.settings: RunSettings | None = None
        self._open: object = None
        self.turns = Turns(self)
        self.add = tool_button("add", tr("Add a run"), labelled=True)
        self.menu = give_menu(self.add, partial(fill_method_menu, editor, self._add))
        self._stack = column(spacing=2)
        header = row(label(tr("Runs"), "heading"), None, self.add)
        header.setContentsMargins(6, 0, 0, 0)
        self.setLayout(column(header, self._stack, spacing=1))

    def refresh(self) -> None:
        editor, runs = self._editor, self._editor.experiment.runs
        is_open = editor.selected, runs[editor.selected].method_key if runs else None
        unfolded = self.settings is not None and self.settings.more.is_open
        if self.settings and is_open != self._open:
            discard(self.settings)
            self.settings = None
        while len(self.cards) > len(runs):
            discard(self.cards.pop())
        titles = editor.experiment.run_titles()
        for card, title in zip(self.cards, titles, strict=False):
            card.refresh(title)
        self._add_cards(max(editor.selected + 1, CARDS_IN_SIGHT))
        if len(self.cards) < len(runs) and self.turns.is_idle:
            self.turns.add(self._add_the_rest())
        if runs:
            card = self.cards[editor.selected]
            if self.settings is None:
                self.settings, self._open = RunSettings(editor, unfolded), is_open
                card.body.insertWidget(1, self.settings)
            self.settings.refresh()
            # What keeps a typed rule from running is mended by typing.
            self.settings.setEnabled(not card.obstacle or self.settings.rule is not None)
        self.add.setEnabled(len(runs) < MAX_RUNS and not editor.is_locked("runs"))

    def _add_cards(self, count: int) -> None:
        """Until there are so many, or one for each run."""
        for title in self._editor.experiment.run_titles()[len(self.cards) : count]:
            self.cards.append(card := RunCard(self._editor, len(self.cards), self._edit_as_rule))
            self._stack.addWidget(card)
            card.refresh(title)

    def _add_the_rest(self) -> Steps:
        while self.isVisible() and len(self.cards) < len(self._editor.experiment.runs):
            self._add_cards(len(self.cards) + 4)
            yield

    def showEvent(self, event: QShowEvent) -> None:
        self.turns.add(self._add_the_rest())

    def show_runs(self, runs: ExperimentResults) -> None:
        """A run that went wrong says so where its settings are."""
        result = runs.results.get(self._editor.selected)
        has_theory = not self._editor.is_hidden("theory")
        if self.settings and isinstance(rate := self.settings.form.editors.get("rate"), Spinner):
            rate.mark_limit(result.rate_limit if result and has_theory else None)
        if self.settings:
            self.settings.show_automatic(result.settings if result else {})
        is_current = runs.experiment.runs == self._editor.experiment.runs
        if (
            result
            and result.ending
            and is_current
            and not runs.experiment.runs[self._editor.selected].draft
        ):
            text = result.ending.describe(has_theory) if result.failed else ""
            role = "warning" if text else "note"
            if has_theory and (limit := result.rate_limit) and limit.kind != "exact" and not text:
                text = tr("max: the stability limit {kind}", kind=limit.kind_name)
            run = runs.experiment.runs[self._editor.selected]
            text = text or fewer_networks(runs.experiment.problem, run)
            self.cards[self._editor.selected].say(text, role)

    def _add(self, key: str) -> None:
        runs = self._editor.experiment.runs
        start = runs[self._editor.selected].start if runs else None
        experiment, seed = self._editor.experiment, self._editor.seed
        settings = first_rule(experiment, start, seed) if key == RULE else METHODS[key].defaults()
        self._editor.add_run(RunSpec(key, settings, start=start))
        self._begin_typing()

    def _edit_as_rule(self) -> None:
        if self.settings:
            self.settings.edit_as_rule()
            self._begin_typing()

    def _begin_typing(self) -> None:
        if self.settings and self.settings.rule:
            self.settings.rule.begin_typing()
