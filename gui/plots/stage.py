"""One plot over the whole window, with its tools, its legend and the playback bar.

They are the tab's own widgets, borrowed, so everything goes on working. The tab stays open beneath.
"""

from collections.abc import Callable
from copy import copy
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QHideEvent, QKeySequence, QPalette, QShortcut
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QMainWindow,
    QSizePolicy,
    QSpacerItem,
    QSplitter,
    QWidget,
)
from shiboken6 import isValid

from core.figures.common.legend import Legend, LegendAlone
from gui.base import theme
from gui.controls.layouts import column, row
from gui.controls.playback import PlaybackBar
from gui.plots.canvas import Canvas

# The least room for the header and the playback bar, in pixels at normal size.
CONTROLS_ROOM = 490, 330
# A plot that is no wider than this, for its height, has room for a legend at its side.
SQUARISH = 1.3


class _Loan(QWidget):
    """Keeps a widget's place. `recall` is called when its owner hides it, or hides the place."""

    def __init__(self, widget: QWidget, recall: Callable[[], None]) -> None:
        super().__init__()
        self.widget, self._recall = widget, recall
        self._is_out = False
        self.setSizePolicy(widget.sizePolicy())
        self.setMinimumHeight(widget.minimumSizeHint().height())
        _swap(widget, self)
        self.show()

    def lend_to(self, layout: QBoxLayout, place: int, stretch: int = 0) -> None:
        layout.insertWidget(place, self.widget, stretch)
        self.widget.show()
        self.widget.installEventFilter(self)
        self._is_out = True

    def give_back(self) -> None:
        self._is_out, is_hidden = False, self.widget.isHidden()
        _swap(self, self.widget)
        self.widget.setHidden(is_hidden)
        self.hide()
        self.deleteLater()

    def hideEvent(self, event: QHideEvent) -> None:
        # Not when the window is minimized.
        if self._is_out and not event.spontaneous():
            self._recall()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self._is_out and event.type() == QEvent.Type.HideToParent:
            self._recall()
        return False


def _swap(old: QWidget, new: QWidget) -> None:
    parent = old.parentWidget()
    if isinstance(parent, QSplitter):
        parent.replaceWidget(parent.indexOf(old), new)
    elif parent and (layout := parent.layout()):
        layout.replaceWidget(old, new)


class Stage(QWidget):
    def __init__(self, canvas: Canvas, header: QWidget, ended: Callable[[], object]) -> None:
        """The header is borrowed too, if it has a place of its own."""
        window = canvas.window()
        covered = window.centralWidget() if isinstance(window, QMainWindow) else window
        super().__init__(covered, autoFillBackground=True)
        self.canvas, self._covered, self._ended = canvas, covered, ended
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self._gap = 0
        self._focused = QApplication.focusWidget()
        self._others = [other for other in covered.findChildren(Canvas) if other is not canvas]
        bars = [bar for bar in covered.findChildren(PlaybackBar) if bar.isVisible()]
        self._playback = bars[0] if bars else None
        self.legend = Canvas(LegendAlone, canvas.redraws)
        self.legend.leader = canvas
        self._legend_of: object = None
        self._plots = row(self.legend, spacing=0)
        # A diagram does not take the whole height.
        self._plots.addItem(
            QSpacerItem(0, 0, QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Expanding)
        )
        self.legend.hide()
        body = column(self._plots, margin=4, spacing=2)
        body.setStretch(0, 1)
        body.setSizeConstraint(body.SizeConstraint.SetNoConstraint)
        self.setLayout(body)
        was_playing = self._is_playing
        self._loans: list[_Loan] = []
        self._borrow(canvas, self._plots, 0, 1)
        if header.parentWidget():
            self._borrow(header, body, 0)
        else:
            body.insertWidget(0, header)
        if self._playback:
            self._borrow(self._playback, body, 2)
        for other in self._others:
            other.set_covered(True)
        canvas.set_filling(True)
        canvas.drawn.connect(self._show_legend)
        QShortcut(QKeySequence(Qt.Key.Key_Escape), self, self.leave)
        covered.installEventFilter(self)
        self.fit()
        self.show()
        canvas.setFocus()
        self._resume(was_playing)

    def _borrow(self, widget: QWidget, layout: QBoxLayout, place: int, stretch: int = 0) -> None:
        self._loans.append(_Loan(widget, self.leave))
        self._loans[-1].lend_to(layout, place, stretch)

    @property
    def _is_playing(self) -> bool:
        return bool(self._playback and self._playback.is_playing)

    def _resume(self, was_playing: bool) -> None:
        """Moving the bar hides it for a moment, which pauses it."""
        if was_playing and self._playback and self._playback.isVisible() and not self._is_playing:
            self._playback.toggle()

    def uncover(self, pixels: int) -> None:
        """So much of the top of the window."""
        self._gap = pixels
        self.fit()

    def fit(self) -> None:
        """To the window and the zoom."""
        self.setGeometry(self._covered.rect().adjusted(0, self._gap, 0, 0))
        theme.zoom_within(self, theme.fitting_zoom(self.size(), CONTROLS_ROOM))
        self.canvas.follow_zoom()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self._loans:
            self.fit()
        return False

    def focusNextPrevChild(self, is_next: bool) -> bool:
        """Tab must not reach what is covered."""
        stops = [
            widget
            for widget in self.findChildren(QWidget)
            if widget.isVisible() and widget.isEnabled() and not widget.isWindow()
            and widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        ]  # fmt: skip
        if not stops:
            return False
        now = self.focusWidget()
        place = stops.index(now) if now in stops else -1
        stops[(place + (1 if is_next else -1)) % len(stops)].setFocus(Qt.FocusReason.TabFocusReason)
        return True

    def _show_legend(self) -> None:
        """Of whatever the plot does not name itself, since the list of runs is out of sight."""
        canvas, plot = self.canvas, self.canvas.plot
        named = {text.get_text() for one in plot.figure.legends for text in one.get_texts()}
        # Copies, since the legend may outlast the plot.
        entries: list[tuple[Any, str]] = [
            (copy(sample), name) for sample, name in plot.legend_entries() if name not in named
        ]
        key = [name for _, name in entries], self.size(), canvas.lettering
        if key == self._legend_of:
            return
        self._legend_of, pixels = key, canvas.lettering * 96 / 72
        width, height = self.width() / pixels, 0.8 * self.height() / pixels
        legend, shape = Legend.within(entries, 0.44 * width, upright=True), canvas.kind.page_size
        is_beside = shape[0] < SQUARISH * shape[1] and legend.height < height
        if is_beside:
            self._plots.setDirection(QBoxLayout.Direction.LeftToRight)
            self.legend.setFixedSize(round(legend.width * pixels), round(legend.height * pixels))
        else:
            legend = Legend.within(entries, width - 8)
            self._plots.setDirection(QBoxLayout.Direction.TopToBottom)
            self.legend.setFixedSize(
                self.width() - 8, round(min(legend.height, height / 3) * pixels)
            )
        self.legend.setVisible(bool(entries))
        self.legend.show_scene(legend)

    def leave(self) -> None:
        loans, self._loans, was_playing = self._loans, [], self._is_playing
        if not loans:
            return
        self.canvas.drawn.disconnect(self._show_legend)
        self.canvas.set_filling(False)
        # Their icons go back to the window's size.
        theme.zoom_within(self, theme.interface_zoom())
        for loan in loans:
            loan.give_back()
        for other in filter(isValid, self._others):
            other.set_covered(False)
        self.hide()
        self.deleteLater()
        if self._focused and isValid(self._focused) and self._focused.isVisible():
            self._focused.setFocus()
        self._resume(was_playing)
        self._ended()


def stage_of(window: QWidget) -> Stage | None:
    return next((stage for stage in window.findChildren(Stage) if not stage.isHidden()), None)
