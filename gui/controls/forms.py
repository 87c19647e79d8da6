"""Forms generated from parameter declarations."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QLineEdit, QWidget

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import N_, tr
from core.lab.guide import NO_GUIDE, Guide
from core.settings.parameters import Choice, Listed, Number, Parameter, Settings
from gui.controls.spinner import Spinner
from gui.controls.widgets import Picker, label, tip


def _grid(owner: QWidget) -> QGridLayout:
    grid = QGridLayout(owner)
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setHorizontalSpacing(5)
    grid.setVerticalSpacing(2)
    return grid


class ListEditor(QLineEdit):
    edited = Signal(object)
    refused = Signal(str)

    def __init__(self, parameter: Listed) -> None:
        super().__init__(placeholderText=tr(parameter.blank))
        self._parameter = parameter
        self.setAccessibleName(tr(parameter.label))
        self.setToolTip(tip(tr(parameter.help)))
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance(self.placeholderText()) + 16)
        self.editingFinished.connect(self._commit)

    def show_value(self, value: object) -> None:
        if not self.isModified():
            self.setText(self._parameter.spell(value))

    def _commit(self) -> None:
        if self.isModified():
            self.setModified(False)
            try:
                self.edited.emit(self._parameter.parse(self.text()))
            except InputError as error:
                self.refused.emit(str(error))


class Form(QWidget):
    """A row per parameter, or all in one row `across`. Those that have no effect under the other
    settings are hidden."""

    edited = Signal(str, object)
    refused = Signal(str)

    def __init__(self, parameters: Iterable[Parameter], across: bool = False) -> None:
        super().__init__()
        self.editors: dict[str, Spinner | Picker | ListEditor] = {}
        self._rows: list[tuple[Parameter, QLabel]] = []
        grid = _grid(self)
        if not across:
            grid.setColumnStretch(1, 1)
            grid.setColumnMinimumWidth(1, 112)
        for index, parameter in enumerate(parameters):
            editor = self.editors[parameter.key] = self._editor(parameter)
            editor.setObjectName(parameter.key)
            caption = label(parameter.caption)
            caption.setToolTip(tip(tr(parameter.help)))
            if across and isinstance(parameter, Number):
                editor.setMinimumWidth(
                    self.fontMetrics().horizontalAdvance(tr(parameter.blank)) + 34
                )
            line, place = (0, 2 * index) if across else (index, 0)
            grid.addWidget(caption, line, place)
            grid.addWidget(editor, line, place + 1)
            self._rows.append((parameter, caption))

    def _editor(self, parameter: Parameter) -> Spinner | Picker | ListEditor:
        if isinstance(parameter, Listed):
            line = ListEditor(parameter)
            line.edited.connect(partial(self.edited.emit, parameter.key))
            line.refused.connect(self.refused)
            return line
        if isinstance(parameter, Number):
            spinner = Spinner(parameter)
            spinner.edited.connect(partial(self.edited.emit, parameter.key))
            return spinner
        assert isinstance(parameter, Choice)
        picker = Picker(
            tr(parameter.label), ((k, tr(text)) for k, text in parameter.options.items())
        )
        picker.setToolTip(tip(tr(parameter.help)))
        picker.activated.connect(lambda: self.edited.emit(parameter.key, picker.currentData()))
        return picker

    def show_settings(
        self,
        settings: Settings,
        guide: Guide = NO_GUIDE,
        offered: Collection[Parameter] | None = None,
    ) -> None:
        for parameter, caption in self._rows:
            editor = self.editors[parameter.key]
            editor.show_value(settings[parameter.key])
            applies = parameter.applies(settings) and (offered is None or parameter in offered)
            for widget in (caption, editor):
                widget.setVisible(applies and parameter.key not in guide.hidden)
                widget.setEnabled(parameter.key not in guide.locked)

    def show_automatic(self, chosen: Settings) -> None:
        for key, editor in self.editors.items():
            if isinstance(editor, Spinner) and editor.parameter.usual:
                editor.show_automatic(chosen.get(key))


class NumberGrid(QWidget):
    """Plain numbers, two to a row, each after its symbol."""

    edited = Signal(int, float)

    def __init__(self, symbols: Mapping[int, str], help_text: str, step: float = 0.1) -> None:
        super().__init__()
        self.symbols = dict(symbols)
        self.spinners: dict[int, Spinner] = {}
        grid = _grid(self)
        for place, (index, symbol) in enumerate(symbols.items()):
            spinner = self.spinners[index] = Spinner(
                Number("", symbol, 0.0, step=5 if "°" in symbol else step, help=help_text)
            )
            spinner.edited.connect(partial(self.edited.emit, index))
            line, side = divmod(place, 2)
            grid.addWidget(label(symbol), line, 2 * side, Qt.AlignmentFlag.AlignRight)
            grid.addWidget(spinner, line, 2 * side + 1)
            grid.setColumnStretch(2 * side + 1, 1)

    def show_values(self, values: Sequence[float]) -> None:
        for index, spinner in self.spinners.items():
            spinner.show_value(float(values[index]))


def start_symbols(names: Sequence[str], axes: Iterable[int]) -> dict[int, str]:
    """Every coordinate of a start; or where there are many, the two on the map."""
    return {i: notation.symbol(names[i]) for i in (range(len(names)) if len(names) <= 8 else axes)}


START_HELP = N_("Where the run begins. You can also click or drag on the map.")
