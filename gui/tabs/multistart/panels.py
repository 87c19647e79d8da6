"""The Multi-start tab's controls: which starts, and which methods."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QPushButton, QWidget

from core.base import notation
from core.base.i18n import N_, tr
from core.lab.examples import example_experiment
from core.lab.model import MAX_MULTISTARTS, put
from core.lab.multistart_spec import SAMPLING, STARTS, MultiStart, Starts
from core.lab.rule_edits import as_rule, first_rule, title_as_rule
from core.methods import Method, method_for
from core.methods.rule.method import RULE
from core.settings.parameters import Number, Settings
from gui.controls.forms import Form, NumberGrid
from gui.controls.layouts import column, discard, holding, replace_widget, row
from gui.controls.menus import give_menu
from gui.controls.widgets import Card, ElidedLabel, Fold, label, set_property, tool_button
from gui.lab.editor import Editor
from gui.panels.rule_editor import RuleEditor, as_rule_button, offer_as_rule
from gui.panels.run_list import fill_method_menu

SIDE = Number(
    "side", N_("Starts per side"), None, low=2, high=2**20, whole=True, log=True, first=2,
    when={"sampling": ("grid",)}, help=N_("The grid has this many along each axis."),
)  # fmt: skip
COUNT = replace(STARTS, when={"sampling": ("random", "latin-hypercube", "nguyen-widrow")})
# Those of any further parameters are edited in the lab file.
MOST_RANGES = 50
RANGE_HELP = N_("The starts lie between these. Zooming the map changes them too.")


def _use_method(editor: Editor, index: int, key: str) -> None:
    others = editor.document.lab.experiments
    given = first_rule(editor.experiment, None, editor.seed) if key == RULE else {}
    editor.attempt(lambda old: old.with_multistart(index, method_for(key, given), others, given))


class StartsPanel(Card):
    """Every multi-start of the experiment gets the same starts, so that they can be compared."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.form = Form((SAMPLING, SIDE, COUNT))
        self.form.edited.connect(self._set)
        self.ranges = NumberGrid({}, RANGE_HELP)
        self.routes, self.clear = QPushButton(tr("The three routes")), QPushButton(tr("Clear"))
        self.routes.clicked.connect(self._use_routes)
        self.clear.clicked.connect(lambda: self.change(points=()))
        hint = label(tr("Click the map to add a start."), "note", wrap=True)
        self._by_hand = holding(column(hint, row(self.routes, self.clear)))
        self.setLayout(column(self.form, self.ranges, self._by_hand, margin=5, spacing=2))
        self.shown = 0

    @property
    def starts(self) -> Starts:
        return self._editor.experiment.multistarts[self.shown].starts

    def refresh(self) -> None:
        starts, problem = self.starts, self._editor.experiment.problem
        self.form.show_settings(
            {"sampling": starts.sampling, "side": starts.side, "starts": starts.count}
        )
        is_cube = problem.size > 8 and len({*zip(starts.low, starts.high, strict=True)}) == 1
        names = ["x"] if is_cube else list(map(notation.symbol, problem.names[:MOST_RANGES]))
        symbols = dict(enumerate(f"{name} {sign}" for name in names for sign in "≥≤"))
        if symbols != self.ranges.symbols:
            old, self.ranges = self.ranges, NumberGrid(symbols, RANGE_HELP, 1)
            self.ranges.edited.connect(self._set_bound)
            replace_widget(old, self.ranges)
        self.ranges.show_values(
            [x for pair in zip(starts.low, starts.high, strict=True) for x in pair]
        )
        self.ranges.setVisible(starts.sampling != "nguyen-widrow")
        self._by_hand.setVisible(starts.sampling == "points" and problem.size <= 2)
        self.setEnabled(not self._editor.is_locked("start"))
        self.setVisible(not self._editor.is_hidden("start"))
        self.routes.setVisible(problem.size == 2 and bool(problem.network))

    def change(self, gesture: object = None, **changes: Any) -> None:
        if self._editor.is_locked("start"):
            return
        self._editor.attempt(lambda old: old.with_starts(replace(self.starts, **changes)), gesture)

    def _set(self, key: str, value: Any) -> None:
        experiment = self._editor.experiment
        if key == "sampling":
            own = (experiment.start_of(run, self._editor.seed) for run in experiment.runs)
            points = self.starts.points or tuple(dict.fromkeys(own))
            self.change(sampling=value, points=points if value == "points" else self.starts.points)
        else:
            self.change(
                key, count=value ** min(experiment.problem.size, 30) if key == "side" else value
            )

    def _set_bound(self, place: int, value: float) -> None:
        axis, side = place // 2, ("low", "high")[place % 2]
        bounds = getattr(self.starts, side)
        every = len(self.ranges.symbols) == 2
        self.change(place, **{side: (value,) * len(bounds) if every else put(bounds, axis, value)})

    def _use_routes(self) -> None:
        routes = example_experiment("paper-network").runs[:3]
        self.change(points=tuple(run.start for run in routes))


class MethodCard(Card):
    chosen = Signal()

    def __init__(self, editor: Editor, index: int, is_open: bool) -> None:
        super().__init__()
        self._editor, self._index = editor, index
        self._is_open = is_open
        self.rule: RuleEditor | None = None
        self.as_rule = as_rule_button(self._edit_as_rule)
        self.title = ElidedLabel(role="heading" if is_open else "")
        self.swap = tool_button("open", tr("Another method"))
        self.menu = give_menu(self.swap, partial(fill_method_menu, editor, self._swap))
        self.remove = tool_button("remove", tr("Remove this method"), self._remove)
        opener = tool_button("closed", tr("Show its settings"), self.chosen.emit)
        header = row(self.title, self.as_rule, self.swap, self.remove, opener, spacing=0)
        for unwanted in (opener,) if is_open else (self.swap, self.remove):
            unwanted.hide()
        header.setStretchFactor(self.title, 1)
        body = column(header, spacing=1)
        body.setContentsMargins(6, 0, 3, 0)
        self.forms: list[Form] = []
        self._chosen: Settings = {}
        if is_open:
            self.more = Fold(tr("Stopping"), partial(self._form, self.method.stop_parameters))
            if self._spec().method_key == RULE:
                self.rule = RuleEditor(editor, self._spec, self._change)
            body.addWidget(self.rule or self._form(self.method.parameters))
            body.addWidget(self.more)
        self.setLayout(body)
        set_property(self, "selected", is_open)

    def _spec(self) -> MultiStart:
        return self._editor.experiment.multistarts[self._index]

    @property
    def method(self) -> Method:
        return self._spec().method

    def _form(self, parameters: Any) -> QWidget:
        self.forms.append(form := Form(parameters))
        form.show_automatic(self._chosen)
        form.edited.connect(self._set)
        form.show_settings(
            self._editor.experiment.multistarts[self._index].settings,
            self._editor.guide,
        )
        return form

    def refresh(self) -> None:
        experiment = self._editor.experiment
        is_alone, title = (
            len(experiment.multistarts) == 1,
            experiment.multistart_titles()[self._index],
        )
        self.title.setText(title if is_alone else f"{chr(ord('A') + self._index)}  {title}")
        self.remove.setEnabled(not is_alone and not self._editor.is_locked("runs"))
        self.swap.setEnabled(not self._editor.is_locked("runs"))
        offer_as_rule(self.as_rule, self._editor, self._spec(), self._is_open)
        if self.rule:
            self.rule.refresh()
        if not self._is_open:
            set_property(self.title, "role", "" if self._spec().draft is None else "warning")
        for form in self.forms:
            form.show_settings(experiment.multistarts[self._index].settings, self._editor.guide)

    def show_automatic(self, chosen: Settings) -> None:
        self._chosen = chosen
        for form in self.forms:
            form.show_automatic(chosen)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.chosen.emit()

    def _set(self, key: str, value: Any) -> None:
        self._change(key, settings={**self._spec().settings, key: value})

    def _change(self, gesture: str, **changes: Any) -> None:
        experiment, one = self._editor.experiment, replace(self._spec(), **changes)
        changed = put(experiment.multistarts, self._index, one)
        self._editor.edit(replace(experiment, multistarts=changed), (self._index, gesture))

    def _edit_as_rule(self) -> None:
        one, problem = self._spec(), self._editor.experiment.problem
        settings = as_rule(problem, one.method, one.settings, self._chosen)
        name = one.name or title_as_rule(one.method)
        self._change("method", method_key=RULE, settings=settings, name=name)

    def _swap(self, key: str) -> None:
        _use_method(self._editor, self._index, key)

    def _remove(self) -> None:
        ones = self._editor.experiment.multistarts
        kept = ones[: self._index] + ones[self._index + 1 :]
        self._editor.edit(replace(self._editor.experiment, multistarts=kept))


class MethodList(QWidget):
    selected_changed = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self.selected = editor, 0
        self.cards: list[MethodCard] = []
        self._shape: object = None
        self.compare = tool_button("add", tr("Compare with"), labelled=True)
        self.menu = give_menu(self.compare, partial(fill_method_menu, editor, self._add))
        self._stack = column(spacing=2)
        header = row(label(tr("Method"), "heading"), None, self.compare)
        header.setContentsMargins(6, 0, 0, 0)
        self.setLayout(column(header, self._stack, spacing=1))

    @property
    def shown(self) -> tuple[int, ...]:
        """The first, and beside it the selected one or else the second."""
        return (0, self.selected or 1) if len(self._editor.experiment.multistarts) > 1 else (0,)

    def refresh(self) -> None:
        multistarts = self._editor.experiment.multistarts
        self.selected = min(self.selected, len(multistarts) - 1)
        shape = self.selected, [one.method_key for one in multistarts]
        if shape != self._shape:
            self._shape = shape
            while self.cards:
                discard(self.cards.pop())
            for index in range(len(multistarts)):
                self.cards.append(card := MethodCard(self._editor, index, index == self.selected))
                card.chosen.connect(partial(self._select, index))
                self._stack.addWidget(card)
        for card in self.cards:
            card.refresh()
        self.compare.setEnabled(
            len(multistarts) < MAX_MULTISTARTS and not self._editor.is_locked("runs")
        )
        self.setVisible(not self._editor.is_hidden("runs"))

    def _select(self, index: int) -> None:
        if index != self.selected:
            self.selected = index
            self.selected_changed.emit()

    def _add(self, key: str) -> None:
        self.selected = len(self._editor.experiment.multistarts)
        _use_method(self._editor, self.selected, key)
