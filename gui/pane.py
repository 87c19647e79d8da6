"""A plot in its frame, with its title and its export menu."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from core.i18n import tr
from gui.canvas import Canvas
from gui.exporter import Exporter
from gui.widgets import Card, ElidedLabel, column, label, row, tool_button


def export_button(canvas: Canvas, exporter: Exporter) -> QToolButton:
    button = tool_button("export", tr("Export this plot"))
    menu = QMenu(button)
    menu.addAction(tr("Save as PNG, SVG or PDF…"), lambda: exporter.save_plot(canvas))
    menu.addAction(tr("Copy"), lambda: exporter.copy_plot(canvas))
    button.setMenu(menu)
    return button


class Pane(Card):
    def __init__(self, canvas: Canvas, exporter: Exporter, *tools: QWidget, hint: str = "") -> None:
        super().__init__()
        self.canvas, self._hint = canvas, hint
        self.title, self.note = label(role="heading"), ElidedLabel(hint, role="note")
        self.export = export_button(canvas, exporter)
        self.note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        header = row(self.title, self.note, *tools, self.export, spacing=2)
        header.setContentsMargins(6, 0, 0, 0)
        header.setStretchFactor(self.note, 1)
        self.setLayout(column(header, canvas, margin=1, spacing=0))
        canvas.drawn.connect(self._describe)
        self._describe()

    def _describe(self) -> None:
        self.title.setText(tr(self.canvas.kind.title))
        self.note.setText((self.canvas.plot and self.canvas.plot.subject()) or self._hint)
