"""Small pieces that many panels use."""

import html
from collections.abc import Callable, Iterable
from typing import TypeVar

from PySide6.QtCore import QObject, QSize, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gui.icons import icon

B = TypeVar("B", bound=QBoxLayout)
# A widget, a layout, or None for empty room.
Item = QWidget | QLayout | None


def _filled(box: B, items: Iterable[Item], margin: int, spacing: int) -> B:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item)
        else:
            box.addWidget(item)
    return box


def row(*items: Item, margin: int = 0, spacing: int = 4) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margin, spacing)


def column(*items: Item, margin: int = 0, spacing: int = 4) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margin, spacing)


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def split(orientation: Qt.Orientation, *parts: tuple[QWidget, int]) -> QSplitter:
    """Widgets with their shares of the room."""
    splitter = QSplitter(orientation, handleWidth=5, childrenCollapsible=False)
    for index, (widget, share) in enumerate(parts):
        splitter.addWidget(widget)
        splitter.setStretchFactor(index, share)
    splitter.setSizes([share * 1000 for _, share in parts])
    return splitter


class MapSplitter(QSplitter):
    """A square map, as large as the height allows, and the rest beside it."""

    def __init__(self, main: QWidget, rest: QWidget) -> None:
        super().__init__(handleWidth=5, childrenCollapsible=False)
        self.addWidget(main)
        self.addWidget(rest)
        self._moved_by_user, self._squares = False, 1
        self.splitterMoved.connect(self._note_move)

    def _note_move(self) -> None:
        self._moved_by_user = True

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share()

    def set_squares(self, count: int) -> None:
        """How many maps stand side by side."""
        if count != self._squares:
            self._moved_by_user, self._squares = False, count
            self._share()

    def _share(self) -> None:
        if not self._moved_by_user:
            rest = max(520, round(0.46 * self.width())) // self._squares
            width = min(self._squares * (self.height() + 50), self.width() - rest)
            self.setSizes([width, self.width() - width])


def sidebar(*items: Item) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    content = holding(column(*items, None))
    # Its width is the area's, whatever its contents would like.
    content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    area.setWidget(content)
    return area


def replace_widget(old: QWidget, new: QWidget) -> None:
    parent = old.parentWidget()
    if parent and (layout := parent.layout()):
        layout.replaceWidget(old, new)
    discard(old)


def discard(widget: QWidget) -> None:
    # Hiding a spinner commits its text, and what that would edit may be gone.
    for child in (widget, *widget.findChildren(QWidget)):
        child.blockSignals(True)
    widget.hide()
    widget.deleteLater()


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


def tool_button(
    shape: str, name: str, action: Callable[[], object] | None = None, labelled: bool = False
) -> QToolButton:
    button = QToolButton(autoRaise=True)
    button.setIcon(icon(shape))
    button.setText(name)
    button.setAccessibleName(name)
    button.setIconSize(QSize(14, 14))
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
    """One line of plain text that gives way, with an ellipsis, when room is short."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class Picker(QComboBox):
    """A drop-down list of (key, text). The wheel scrolls past it unless it has the focus."""

    def __init__(self, name: str, options: Iterable[tuple[object, str]] = ()) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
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
    """A heading that opens to show more. Its content is built when it is first opened."""

    def __init__(self, title: str, build: Callable[[], QWidget]) -> None:
        super().__init__()
        self._build = build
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
