"""A spinner for any declared number.

QDoubleSpinBox rounds to a fixed number of decimals, so 1e-8 would become 0, and it reads only one
locale's decimal mark.
"""

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractSpinBox, QLabel, QToolTip

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import tr
from core.methods.common.stability import Limit
from core.settings.parameters import Number
from gui.controls.layouts import row
from gui.controls.widgets import is_history_key, label, set_property, tip


class Spinner(QAbstractSpinBox):
    # The user chose a new, valid value.
    edited = Signal(object)
    refused = Signal(str)

    def __init__(self, parameter: Number) -> None:
        super().__init__()
        self.parameter = parameter
        self.limit: QLabel | None = None
        # Its wordings, from the longest.
        self._limit_texts = [""]
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(tr(parameter.label) or parameter.symbol)
        self.setToolTip(tip(tr(parameter.help)))
        self.lineEdit().setPlaceholderText(tr(parameter.blank))
        self.value: float | None = parameter.default
        self._automatic: float | None = None
        self._write()
        self.editingFinished.connect(self.commit)
        self.lineEdit().textChanged.connect(self._fit_limit)

    def show_value(self, value: float | None) -> None:
        if value != self.value:
            self.value = value
            self._write(value is None or len(notation.number(value, 12)) < 11)

    def set_read_only(self, is_read_only: bool) -> None:
        """Unlike a disabled one, it stays easy to read."""
        if is_read_only != self.isReadOnly():
            self.setReadOnly(is_read_only)
            symbols = self.ButtonSymbols
            self.setButtonSymbols(symbols.NoButtons if is_read_only else symbols.UpDownArrows)

    def show_automatic(self, value: float | None) -> None:
        """What was chosen for it while it is unset."""
        self._automatic = value
        self._write_placeholder()

    def _write_placeholder(self) -> None:
        line, text, value = self.lineEdit(), tr(self.parameter.blank), self._automatic
        if value is not None:
            number = notation.count(int(value)) if self.parameter.whole else notation.number(value)
            room = line.width() - line.textMargins().right() - 6
            # Beside a long limit the number matters more than the word; its grey says the rest.
            fits = line.fontMetrics().horizontalAdvance(f"{text} {number}") <= room
            text = f"{text} {number}" if fits or self.limit is None else number
        line.setPlaceholderText(text)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_limit()

    def mark_limit(self, limit: Limit | None) -> None:
        """Show a stability limit inside the box, in red once the value is past it."""
        if self.limit is None:
            self.limit = label()
            layout = row(None, self.limit)
            layout.setContentsMargins(0, 0, 3, 0)
            self.lineEdit().setLayout(layout)
        number = notation.number(limit.rate, 4) if limit else ""
        whole = tr("max {limit}", limit=number)
        self._limit_texts = [whole, f"<{number}", "<…"] if limit else [""]
        self.limit.setToolTip(tip(f"{whole}: {limit.meaning}") if limit else "")
        is_past = limit is not None and (self.value or 0) > limit.rate
        set_property(self.limit, "role", "warning" if is_past else "note")
        self._fit_limit()

    def _fit_limit(self) -> None:
        """It gives way to a long value."""
        if self.limit:
            line, width = self.lineEdit(), self.limit.fontMetrics().horizontalAdvance
            room = line.width() - line.fontMetrics().horizontalAdvance(f"{line.text()} ") - 8
            fitting = (text for text in self._limit_texts if width(text) <= room)
            self.limit.setText(text := next(fitting, self._limit_texts[-1]))
            line.setTextMargins(0, 0, width(text) + 3 if text else 0, 0)
        self._write_placeholder()

    def _write(self, is_typed: bool = True) -> None:
        """A number that the user gave is shown whole; one worked out for them, rounded."""
        if self.value is None:
            self._written = ""
        elif self.parameter.whole:
            self._written = notation.count(int(self.value))
        else:
            self._written = notation.number(self.value, 10 if is_typed else 5)
        self.lineEdit().setText(self._written)
        self.lineEdit().setCursorPosition(0)

    def commit(self) -> None:
        """Take what was typed, or say why not and go back to the last good value."""
        text = self.text().strip()
        if text == self._written:
            return
        value = notation.parse_number(text, self.parameter.whole)
        try:
            if value is None and text not in ("", tr(self.parameter.blank)):
                raise InputError(self.parameter.expectation())
            self._choose(self.parameter.check(value))
        except InputError as error:
            self._write()
            message = f"{tr(self.parameter.label) or self.parameter.symbol} = “{text}”: {error}"
            QToolTip.showText(self.mapToGlobal(self.rect().bottomLeft()), tip(message))
            self.refused.emit(message)

    def _choose(self, value: float | None) -> None:
        changed, self.value = value != self.value, value
        self._write()
        if changed:
            self.edited.emit(value)

    def stepBy(self, steps: int) -> None:
        self.commit()
        self._choose(
            self.parameter.turned(self._automatic if self.value is None else self.value, steps)
        )

    def stepEnabled(self) -> QAbstractSpinBox.StepEnabledFlag:
        if self.isReadOnly():
            return self.StepEnabledFlag.StepNone
        return self.StepEnabledFlag.StepUpEnabled | self.StepEnabledFlag.StepDownEnabled

    def event(self, event: QEvent) -> bool:
        # With nothing half typed, Ctrl+Z belongs to the lab, not to this line of text.
        if is_history_key(event) and self.text() == self._written:
            event.ignore()
            return False
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling the panel must not change whatever passes under the pointer.
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()

    def sizeHint(self) -> QSize:
        return QSize(
            self.fontMetrics().horizontalAdvance("0") * 8 + 24, super().sizeHint().height()
        )

    def minimumSizeHint(self) -> QSize:
        return QSize(48, self.sizeHint().height())
