"""Putting widgets side by side, and taking them away again."""

from collections.abc import Iterable
from typing import TypeVar

from PySide6.QtCore import Qt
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

    def __init__(self, main: QWidget, rest: QWidget) -> None:
        super().__init__(handleWidth=5, childrenCollapsible=False)
        self.addWidget(main)
        self.addWidget(rest)
        self._moved_by_user, self._squares, self._rest = False, 1, REST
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

    def set_roomy(self, is_roomy: bool) -> None:
        """Whether the rest has a square plot of its own to hold."""
        if (rest := ROOMY_REST if is_roomy else REST) != self._rest:
            self._moved_by_user, self._rest = False, rest
            self._share()

    def _share(self) -> None:
        if not self._moved_by_user:
            rest = max(520, round(self._rest * self.width())) // self._squares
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
