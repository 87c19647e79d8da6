"""The View menu: a plot that fills the window, full screen, and the zoom."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QCursor, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from core.base.i18n import tr
from gui.base import theme
from gui.controls.menus import literal, refill
from gui.controls.widgets import single_shot

if TYPE_CHECKING:
    from gui.app.window import Window
    from gui.plots.tools import PlotTools

# The least room for a tab, in pixels at normal size.
TAB_ROOM = 800, 470
# On an English keyboard plus is a shifted =. Qt takes the keypad's keys for the others.
LARGER_KEYS = "Ctrl++", "Ctrl+="


class Lecturing(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window = window
        self.zoom = min(theme.ZOOMS, key=lambda step: abs(step - window.preferences.zoom))
        self._resized = single_shot(self, 150, self._apply_zoom)
        self._is_started = False
        self._told = single_shot(self, 4000, self._show_status)
        window.exporter.busy_changed.connect(self._follow_export)
        window.installEventFilter(self)

    def add_menu(self, bar: QMenuBar) -> None:
        menu = bar.addMenu(tr("&View"))
        menu.setObjectName("view")
        menu.addAction(tr("Fill the &window with a plot"), QKeySequence("F9"), self.fill)
        refill(menu.addMenu(tr("Fill it wit&h")), self._list_plots)
        full = menu.addAction(tr("&Full screen"), QKeySequence("F11"), self.toggle_full_screen)
        full.setCheckable(True)
        menu.aboutToShow.connect(lambda: full.setChecked(self._window.isFullScreen()))
        menu.addSeparator()
        larger = menu.addAction(tr("&Larger"), partial(self._step, 1))
        larger.setShortcuts([QKeySequence(keys) for keys in LARGER_KEYS])
        menu.addAction(tr("&Smaller"), QKeySequence("Ctrl+-"), partial(self._step, -1))
        menu.addAction(tr("&Normal size"), QKeySequence("Ctrl+0"), partial(self.set_zoom, 1.0))

    def plots(self) -> list["PlotTools"]:
        """Those in the tab in view, the largest first."""
        if self._window.tabs.current is None:
            return []
        # Imported late: Matplotlib loads behind a window that is already showing.
        from gui.plots.tools import PlotTools

        every = self._window.centralWidget().findChildren(PlotTools)
        shown = {one.canvas: one for one in reversed(every) if one.canvas.isVisible()}
        return sorted(shown.values(), key=lambda one: -one.canvas.width() * one.canvas.height())

    def _list_plots(self, menu: QMenu) -> None:
        for tools in self.plots():
            item = menu.addAction(literal(tools.canvas.heading), tools.toggle)
            item.setCheckable(True)
            item.setChecked(tools.canvas.is_filling)

    def fill(self) -> None:
        """With the plot under the pointer, else the one in focus, else the map; or go back."""

        def claim(tools: "PlotTools") -> tuple[bool, ...]:
            canvas = tools.canvas
            is_pointed_at = canvas.rect().contains(canvas.mapFromGlobal(QCursor.pos()))
            return canvas.is_filling, is_pointed_at, canvas.hasFocus(), canvas.is_main

        if self._window.tabs.current is None:
            # A turn later still, when the tab has been shown.
            self._window.tabs.once_built(lambda tab: QTimer.singleShot(0, tab, self.fill))
        elif plots := self.plots():
            max(plots, key=claim).toggle()

    def _follow_export(self) -> None:
        self._told.start()
        self._show_status()

    def _show_status(self) -> None:
        """A filling plot makes way while an export reports, or can be cancelled."""
        from gui.plots.stage import stage_of

        window = self._window
        if stage := stage_of(window):
            is_telling = window.exporter.is_busy or self._told.isActive()
            stage.uncover((window.tabs.y() + window.tabs.tabBar().height()) * is_telling)

    def toggle_full_screen(self) -> None:
        # A maximized window keeps that state beneath.
        self._window.setWindowState(self._window.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _step(self, steps: int) -> None:
        place = theme.ZOOMS.index(self.zoom) + steps
        self.set_zoom(theme.ZOOMS[min(max(place, 0), len(theme.ZOOMS) - 1)])

    def set_zoom(self, zoom: float) -> None:
        self.zoom = self._window.preferences.zoom = zoom
        self._apply_zoom()
        text = tr("Zoom {percent}%", percent=round(100 * zoom))
        if theme.interface_zoom() < zoom:
            text = tr("Zoom {percent}%. F9 gives a plot the room.", percent=round(100 * zoom))
        self._window.status.say(text)

    def _apply_zoom(self) -> None:
        """The interface grows only as far as a tab still fits, so no zoom is a trap."""
        if not theme.set_zoom(self.zoom, self._window.size(), TAB_ROOM):
            return
        self._window.place_status()
        if self._window.tabs.current:
            from gui.plots.canvas import Canvas
            from gui.plots.stage import stage_of

            if stage := stage_of(self._window):
                stage.fit()
            for canvas in self._window.findChildren(Canvas):
                canvas.follow_zoom()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            if self._is_started:
                self._resized.start()
            else:
                self._is_started = True
                self._apply_zoom()
        elif _is_escape(event) and self._window.isFullScreen():
            # Nothing in the window had a use for it.
            self.toggle_full_screen()
            return True
        return False


def _is_escape(event: QEvent) -> bool:
    is_press = event.type() == QEvent.Type.KeyPress
    return is_press and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape
