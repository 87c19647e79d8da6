"""The buttons that every plot has: to fill the window with it, and to export it."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from core.base.i18n import tr
from gui.controls.icons import icon
from gui.controls.layouts import holding, row
from gui.controls.playback import PlaybackBar
from gui.controls.widgets import ElidedLabel, tool_button
from gui.lab.exporter import Exporter
from gui.plots.canvas import Canvas
from gui.plots.stage import Stage, stage_of

if TYPE_CHECKING:
    from core.export.animation import Playback

FILL_KEY = "F9"


class PlotTools(QWidget):
    def __init__(self, canvas: Canvas, exporter: Exporter, header: QWidget | None = None) -> None:
        """`header` holds these, and goes with the plot when it fills the window."""
        super().__init__()
        self.canvas, self._exporter, self._header = canvas, exporter, header
        self.fill = tool_button("fill", "", self.toggle)
        self.export = tool_button("export", tr("Export this plot"))
        menu = QMenu(self.export)
        menu.addAction(tr("Save as PNG, SVG or PDF…"), self._save)
        menu.addAction(tr("Export with a preview…"), self._preview)
        # Not the menu's own: PySide can disown a menu's actions while they are still in use.
        self._animation = QAction(tr("Export the playback as a GIF…"), self)
        self._animation.triggered.connect(self._animate)
        menu.addAction(self._animation)
        menu.addAction(tr("Copy"), self._copy)
        menu.aboutToShow.connect(self._offer)
        self.export.setMenu(menu)
        self.setLayout(row(self.fill, self.export, spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._label()

    def _label(self) -> None:
        is_filling = self.canvas.is_filling
        name = tr("Back to the tab") if is_filling else tr("Fill the window")
        self.fill.setIcon(icon("shrink" if is_filling else "fill"))
        self.fill.setAccessibleName(name)
        self.fill.setToolTip(f"{name} ({'Esc' if is_filling else FILL_KEY})")

    def toggle(self) -> None:
        was_filling = self.canvas.is_filling
        if stage := stage_of(self.window()):
            stage.leave()
        if not was_filling and self.canvas.isVisible():
            header, tools = (self._header, self) if self._header else self._own_header()
            Stage(self.canvas, header, tools._label)
            tools._label()

    def _own_header(self) -> tuple[QWidget, "PlotTools"]:
        """For a plot that is not in a pane."""
        title = ElidedLabel(self.canvas.heading, "heading")
        tools = PlotTools(self.canvas, self._exporter)
        line = row(title, tools)
        line.setStretch(0, 1)
        return holding(line), tools

    def _save(self) -> None:
        self._exporter.save_plot(self.canvas.kind, self.canvas.scene, self.canvas.position)

    def _copy(self) -> None:
        self._exporter.copy_plot(self.canvas.kind, self.canvas.scene, self.canvas.position)

    def _preview(self) -> None:
        from gui.plots.export_dialog import ExportDialog

        canvas = self.canvas
        if canvas.scene is not None:
            # Taken now, since the window goes on computing behind the dialog.
            plot = canvas.kind, canvas.scene, canvas.position
            save = partial(self._exporter.save_plot, *plot)
            ExportDialog(self.window(), self._exporter, *plot, save).open()

    def _playback(self) -> "Playback | None":
        from core.export.animation import Playback, moves

        canvas = self.canvas
        bars = [bar for bar in self.window().findChildren(PlaybackBar) if bar.isVisible()]
        if not (bars and canvas.scene and (canvas.scenes or moves(canvas.kind, canvas.scene))):
            return None
        timeline, speed = bars[0].timeline, bars[0].speed.currentData()
        return Playback(canvas.kind, canvas.scene, timeline, speed, canvas.scenes)

    def _offer(self) -> None:
        self._animation.setVisible(self._playback() is not None)

    def _animate(self) -> None:
        if playback := self._playback():
            self._exporter.save_animation(playback)
