"""Putting widgets side by side, and taking them away again."""

from collections.abc import Iterable
from typing import TypeVar

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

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


# The least share of the width that is left beside the map.
REST, ROOMY_REST = 0.46, 0.6


class MapSplitter(QSplitter):
    """A square map, as large as the height allows, and the rest beside it."""

    # `is_narrow` has changed.
    reshaped = Signal()

    def __init__(self, main: QWidget, rest: QWidget) -> None:
        super().__init__(handleWidth=5, childrenCollapsible=False)
        self.addWidget(main)
        self.addWidget(rest)
        self._moved_by_user, self._squares, self._rest = False, 1, REST
        # There is room beside the map for only one column of plots.
        self.is_narrow = False
        self.splitterMoved.connect(self._note_move)

    def _note_move(self) -> None:
        self._moved_by_user = True

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        is_narrow = self.width() < min(1.75 * self.height(), 62 * self.fontMetrics().height())
        if is_narrow != self.is_narrow:
            self.is_narrow = is_narrow
            self.reshaped.emit()
        self._share()

    def set_squares(self, count: int) -> None:
        """How many maps stand side by side."""
        if count != self._squares:
            self._moved_by_user, self._squares = False, count
            self._share()

    def set_roomy(self, is_roomy: bool) -> None:
        """Whether the rest has a square plot of its own to hold."""
        if (rest := ROOMY_REST if is_roomy else REST) != self._rest:
            self._moved_by_user, self._rest = False, rest
            self._share()

    def _share(self) -> None:
        if not self._moved_by_user:
            least = 0 if self.is_narrow else min(520, round(ROOMY_REST * self.width()))
            rest = max(least, round(self._rest * self.width())) // self._squares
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


class Wrapping(QWidget):
    """A widget that stretches, and some more beside it, or beneath where the line is too short."""

    def __init__(self, first: QWidget, *rest: Item) -> None:
        super().__init__()
        self._parts = row(first), row(None, *rest)
        self._box = row(*self._parts, spacing=2)
        self._box.setStretch(0, 1)
        self._box.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(self._box)

    def minimumSizeHint(self) -> QSize:
        widest = max(part.minimumSize().width() for part in self._parts)
        return QSize(widest, self._box.minimumSize().height())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            fits = sum(part.sizeHint().width() for part in self._parts) < self.width()
            ways = QBoxLayout.Direction
            self._box.setDirection(ways.LeftToRight if fits else ways.TopToBottom)
        return super().event(event)


class _Squeezed(QWidget):
    def heightForWidth(self, width: int) -> int:
        """A scroll area would give it the height that it would like, and not the least."""
        return self.minimumSizeHint().height()


def scrolling(layout: QLayout) -> QScrollArea:
    """It scrolls only where its contents cannot shrink to fit."""
    area, content = QScrollArea(widgetResizable=True), _Squeezed()
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    content.setLayout(layout)
    area.setWidget(content)
    return area


def replace_widget(old: QWidget, new: QWidget) -> None:
    parent = old.parentWidget()
    if parent and (layout := parent.layout()):
        layout.replaceWidget(old, new)
    discard(old)


def put_away(widget: QWidget) -> None:
    # Hiding a spinner commits its text, and what that would edit may be gone.
    for child in (widget, *widget.findChildren(QWidget)):
        child.blockSignals(True)
    widget.hide()


def discard(widget: QWidget) -> None:
    put_away(widget)
    widget.deleteLater()
