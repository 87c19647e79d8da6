"""The lab's variables, and the numbers of the experiment in view that are bound to them."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain, count
from string import ascii_uppercase

from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import N_, tr
from core.lab import binding
from core.lab.binding import Slot
from core.lab.model import Lab, put
from core.lab.variables import Variable, spelt, tidy
from core.lab.variants import with_variables
from gui.controls.layouts import column, discard, holding, row, sidebar
from gui.controls.menus import give_menu
from gui.controls.widgets import Card, ElidedLabel, Picker, label, tool_button
from gui.panels.setting.desk import Box, Desk, DeskPage, Field, Line

KINDS = {"range": N_("From a range"), "values": N_("From a list"), "formula": N_("By a formula")}
_LIMITS = {"low": N_("From"), "high": N_("To"), "step": N_("Step")}


def _kind(variable: Variable) -> str:
    return "formula" if variable.formula else "values" if variable.values else "range"


def _number(text: str) -> float:
    if (number := notation.parse_number(text)) is None:
        raise InputError(tr("Type a number."))
    return tidy(number)


def _spell(key: str, variable: Variable) -> str:
    value = getattr(variable, key)
    if key == "values":
        return "; ".join(map(spelt, value))
    return value if isinstance(value, str) else spelt(value)


def _typed(key: str, variable: Variable, text: str) -> Variable:
    if not (text := text.strip()):
        raise InputError(tr("It cannot be blank."))
    if key == "values":
        # A comma with no space after it is a decimal mark.
        parts = filter(None, re.split(r"[;\s]+|,\s+|,$", text))
        return replace(variable, values=tuple(map(_number, parts)))
    return replace(variable, **{key: _number(text) if key in _LIMITS else text})  # type: ignore[arg-type]


class VariableCard(Card):
    def __init__(self, desk: Desk, index: int) -> None:
        super().__init__()
        self._desk, self._index = desk, index
        hints = {"values": "2; 3; 5", "formula": "round(2/A, 2)"}
        titles = {"name": N_("Name"), **_LIMITS, "values": KINDS["values"],
                  "formula": KINDS["formula"]}  # fmt: skip
        self.fields = {
            key: self._field(key, tr(t), hints.get(key, "")) for key, t in titles.items()
        }
        self.kind = Picker(tr("Kind"), ((key, tr(title)) for key, title in KINDS.items()))
        self.kind.activated.connect(self._choose_kind)
        self.value = ElidedLabel(role="heading")
        self.remove = tool_button("remove", tr("Remove this variable"), self._remove)
        head = row(self.fields["name"], self.value, self.kind, self.remove)
        for place, share in enumerate((3, 4, 6)):
            head.setStretch(place, share)
        limits = ((label(tr(title)), self.fields[key]) for key, title in _LIMITS.items())
        self._parts = {"range": holding(row(*chain(*limits))), **{k: self.fields[k] for k in hints}}
        # Under the card, where a sentence has room.
        mistakes = [one.mistake for one in self.fields.values()]
        self.setLayout(column(head, *self._parts.values(), *mistakes, margin=5, spacing=3))

    def _field(self, key: str, title: str, hint: str) -> Field:
        return Field(
            self._desk, Line(title, hint, 20_000), lambda: f"variable {self._index} {key}",
            lambda lab: _spell(key, lab.variables[self._index]),
            lambda lab, text: self._with(lab, _typed(key, lab.variables[self._index], text)),
        )  # fmt: skip

    def _with(self, lab: Lab, variable: Variable) -> Lab:
        usual, values = variable.default, variable.values
        if usual is not None and not (usual in values or variable.low <= usual <= variable.high):
            variable = replace(variable, default=None)
        return with_variables(lab, put(lab.variables, self._index, variable))

    def _choose_kind(self) -> None:
        """It begins with just the value that it has, which the lab is known to accept."""
        lab, kind = self._desk.lab, self.kind.currentData()
        name = (old := lab.variables[self._index]).name
        value = lab.values[name]
        new = {
            "range": Variable(name, value, value, 1 if isinstance(value, int) else 0.01),
            "values": Variable(name, values=(value,)),
            "formula": Variable(name, formula=spelt(value)),
        }[kind]
        if kind != _kind(old):
            self._desk.forget_typing(f"variable {self._index} ")
            self._desk.attempt(partial(self._with, variable=new))

    def _remove(self) -> None:
        old, index = self._desk.lab.variables, self._index
        self._desk.forget_typing("variable")
        self._desk.attempt(lambda lab: with_variables(lab, old[:index] + old[index + 1 :]))

    def refresh(self) -> None:
        variable = self._desk.lab.variables[self._index]
        for field in self.fields.values():
            field.refresh()
        self.kind.show_value(_kind(variable))
        self.value.setText(f"= {spelt(self._desk.lab.values[variable.name])}")
        for kind, part in self._parts.items():
            part.setVisible(kind == _kind(variable))


class VariablesPage(DeskPage):
    def build(self) -> None:
        self.cards: list[VariableCard] = []
        self._slots: list[Slot] = []
        self._rows: list[QWidget] = []
        self._cards, self._bound = column(), column(spacing=0)
        self.add = tool_button("add", tr("Add a variable"), self._add, labelled=True)
        self.slot = Picker(tr("Number to bind"))
        self.slot.activated.connect(self._suggest)
        self.formula = Box(tr("Its value"), 2, tr("A variable, or a formula such as 2*A"))
        self.names = tool_button("open", tr("Insert a variable"), labelled=True)
        give_menu(self.names, self._list_names)
        self.bind = QPushButton(tr("Bind it"))
        self.bind.clicked.connect(self._bind)
        self._binder = holding(
            column(label(tr("Numbers of the experiment in view"), "heading"), self._bound,
                   self.slot, self.formula, row(self.names, None, self.bind))
        )  # fmt: skip
        note = label(tr("A student's id decides their value of each variable."), "note", wrap=True)
        self.setLayout(column(sidebar(note, self._cards, row(self.add, None), self._binder)))

    def _add(self) -> None:
        # F is the surface, and R a filter's correlations.
        names = chain(
            (one for one in ascii_uppercase if one not in "EFR"), map("A{}".format, count(1))
        )
        name = next(one for one in names if one not in self.desk.lab.values)
        self.desk.editor().keep_example()
        self.desk.attempt(
            lambda lab: with_variables(lab, [*lab.variables, Variable(name, 1, 2, 0.01)])
        )
        self._suggest()

    @property
    def _chosen(self) -> Slot | None:
        return self._slots[self.slot.currentIndex()] if self._slots else None

    def _suggest(self) -> None:
        if (slot := self._chosen) and (values := self.desk.lab.values):
            plain = slot.template.removeprefix("{").removesuffix("}") or [*values][-1]
            self.formula.setPlainText((slot.template or slot.value) if slot.is_text else plain)

    def _list_names(self, menu: QMenu) -> None:
        is_text = self._chosen and self._chosen.is_text
        for name in self.desk.lab.values:
            text = f"{{{name}}}" if is_text else name
            menu.addAction(name, partial(self.formula.insertPlainText, text))

    def _edit(self, change: Callable[[Lab, int], Lab]) -> None:
        editor = self.desk.editor()
        if editor.keep_example() and (index := editor.index) is not None:
            self.desk.attempt(lambda lab: change(lab, index))

    def _bind(self) -> None:
        if slot := self._chosen:
            self._edit(partial(binding.bound, path=slot.path, text=self.formula.toPlainText()))

    def refresh(self) -> None:
        lab = self.desk.lab
        while len(self.cards) > len(lab.variables):
            discard(self.cards.pop())
        while len(self.cards) < len(lab.variables):
            self.cards.append(VariableCard(self.desk, len(self.cards)))
            self._cards.addWidget(self.cards[-1])
            self.cards[-1].show()
        for card in self.cards:
            card.refresh()
        self._binder.setVisible(bool(lab.variables))
        if lab.variables:
            editor = self.desk.editor()
            index = len(lab.experiments) if editor.index is None else editor.index
            self._list_slots(binding.slots(lab.with_experiment(index, editor.experiment), index))

    def _list_slots(self, slots: list[Slot]) -> None:
        if slots == self._slots:
            return
        was, self._slots = self._chosen, slots
        self.slot.set_options((k, f"{_title(one)} = {_value(one)}") for k, one in enumerate(slots))
        same = [k for k, one in enumerate(slots) if was and one.path == was.path]
        self.slot.setCurrentIndex(same[0] if same else 0)
        if not same:
            self._suggest()
        while self._rows:
            discard(self._rows.pop())
        for slot in (one for one in slots if one.template):
            text = ElidedLabel(f"{_title(slot)} = {' '.join(slot.template.split())}")
            unbind = partial(self._edit, partial(binding.unbound, path=slot.path))
            line = row(text, tool_button("remove", tr("Unbind it"), unbind))
            line.setStretch(0, 1)
            self._rows.append(holding(line))
            self._bound.addWidget(self._rows[-1])


def _title(slot: Slot) -> str:
    return f"{slot.owner} · {slot.label}"


def _value(slot: Slot) -> str:
    if slot.is_text:
        return notation.short(slot.value, 40)
    return tr("auto") if slot.value is None else notation.number(slot.value)
