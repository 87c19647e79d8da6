"""Small pieces that many panels use."""

import html
from collections.abc import Callable, Iterable

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer
from PySide6.QtGui import QHelpEvent, QKeyEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QLabel,
    QSizePolicy,
    QToolButton,
    QToolTip,
    QWidget,
)

from gui.base.theme import size_icon
from gui.controls.icons import icon
from gui.controls.layouts import (
    column,
    replace_widget,
    row,
)


def single_shot(parent: QObject, milliseconds: int, action: Callable[[], object]) -> QTimer:
    timer = QTimer(parent, singleShot=True, interval=milliseconds)
    timer.timeout.connect(action)
    return timer


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Plain text, so that nothing a user typed is taken for markup."""
    result = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    result.setProperty("role", role)
    return result


def tip(text: str) -> str:
    """Plain text as a tooltip that wraps."""
    return f"<qt>{html.escape(text)}</qt>"


def set_property(widget: QWidget, name: str, value: object) -> None:
    """Change a property that the style sheet depends on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)
        widget.update()


def show_message(line: QLabel, text: str, role: str | None = None) -> None:
    """With nothing to say, it takes no room."""
    line.setText(text)
    line.setVisible(bool(text))
    if role is not None:
        set_property(line, "role", role)


def is_history_key(event: QEvent) -> bool:
    return (
        event.type() == QEvent.Type.ShortcutOverride
        and isinstance(event, QKeyEvent)
        and event.key() in (Qt.Key.Key_Z, Qt.Key.Key_Y)
    )


class _HistoryKeys(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if is_refused := is_history_key(event):
            event.ignore()
        return is_refused


def follow_history(box: QWidget) -> None:
    """For text that is part of the lab: Undo and Redo are the window's, not the box's own."""
    box.installEventFilter(_HistoryKeys(box))


def tool_button(
    shape: str, name: str, action: Callable[[], object] | None = None, labelled: bool = False
) -> QToolButton:
    button = QToolButton(autoRaise=True)
    button.setIcon(icon(shape))
    button.setText(name)
    button.setAccessibleName(name)
    size_icon(button)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    if labelled:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    else:
        button.setToolTip(name)
    if action:
        button.clicked.connect(lambda: action())
    return button


class Card(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("card", True)


class ElidedLabel(QLabel):
    """One line of plain text that gives way, with an ellipsis, when room is short. Pointing
    at it then shows all of it."""

    elision = Qt.TextElideMode.ElideRight
    # Whether it shows nothing rather than a part.
    is_whole = False

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QHelpEvent)
            and not self.toolTip()
            and self.fontMetrics().horizontalAdvance(self.text()) > self.width()
        ):
            QToolTip.showText(event.globalPos(), tip(self.text()), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), self.elision, self.width())
        if self.is_whole and text != self.text():
            return
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class YieldingLabel(ElidedLabel):
    """It has its whole width unless its place is too narrow for that."""

    def __init__(self, role: str = "") -> None:
        super().__init__(role=role)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(2, 0)

    def minimumSizeHint(self) -> QSize:
        return QSize(20, super().minimumSizeHint().height())


class Picker(QComboBox):
    """A drop-down list of (key, text). The wheel scrolls past it unless it has the focus."""

    def __init__(
        self, name: str, options: Iterable[tuple[object, str]] = (), fits: bool = False
    ) -> None:
        """If it `fits`, it is as wide as its longest text."""
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        narrow = self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToContents if fits else narrow)
        self.setMinimumContentsLength(4)
        self._options: list[tuple[object, str]] = []
        self.set_options(options)

    def set_options(self, options: Iterable[tuple[object, str]]) -> None:
        if (options := list(options)) != self._options:
            self._options = options
            self.clear()
            for key, text in options:
                self.addItem(text, key)

    def show_value(self, key: object) -> None:
        self.setCurrentIndex(self.findData(key))

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class Fold(QWidget):
    """A heading that opens to show more. Content given as a builder is built when first opened."""

    def __init__(self, title: str, content: QWidget | Callable[[], QWidget]) -> None:
        super().__init__()
        self._build = content if callable(content) else lambda: content
        if isinstance(content, QWidget):
            # Without a parent it would outlive the panel.
            content.setParent(self)
            content.hide()
        self.content: QWidget | None = None
        self.button = tool_button("closed", title, self.toggle, labelled=True)
        self._column = column(row(self.button, None), spacing=2)
        self.setLayout(self._column)

    @property
    def is_open(self) -> bool:
        return self.content is not None and not self.content.isHidden()

    def rebuild(self) -> None:
        if self.content is not None:
            old, was_open = self.content, self.is_open
            self.content = self._build()
            replace_widget(old, self.content)
            self.content.setVisible(was_open)

    def toggle(self) -> None:
        opening = not self.is_open
        if self.content is None:
            self.content = self._build()
            self._column.addWidget(self.content)
        self.content.setVisible(opening)
        self.button.setIcon(icon("open" if opening else "closed"))
