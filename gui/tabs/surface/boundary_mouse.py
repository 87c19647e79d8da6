"""Dragging the start's decision boundary by its handles, on the input plane."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QMouseEvent

from core.figures.runs.input_plane import InputPlane
from gui.lab.editor import Editor
from gui.plots.canvas import Canvas


class BoundaryMouse(QObject):
    """Made after the canvas's other filters, it sees each event first, and keeps its own."""

    # The run whose boundary it is, and whether its start is to move alone.
    grabbed = Signal(int, bool)
    dragged = Signal(object)
    dropped = Signal()

    def __init__(self, editor: Editor, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._editor, self._canvas = editor, canvas
        self._held: int | None = None
        canvas.setMouseTracking(True)
        canvas.installEventFilter(self)
        canvas.drawn.connect(self._obey_lock)

    @property
    def _plot(self) -> InputPlane | None:
        """Unless it still shows the problem before this one."""
        plot = self._canvas.plot
        is_plane = isinstance(plot, InputPlane)
        return plot if is_plane and plot.scene.problem is self._editor.experiment.problem else None

    def _obey_lock(self) -> None:
        is_free = not self._editor.is_locked("start")
        if (plot := self._plot) and plot.marks.with_handles != is_free:
            plot.marks.with_handles = is_free
            self._canvas.show_scene(self._canvas.scene)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent):
            return False
        plot, pixel = self._plot, self._canvas.pixel_of(event)
        if self._held is not None:
            if event.type() == QEvent.Type.MouseButtonRelease or not plot:
                self._drop()
            elif (start := plot.marks.dragged(self._held, *plot.data_at(*pixel))) is not None:
                self.dragged.emit(start)
            return True
        if not plot or (handle := plot.handle_near(*pixel)) is None:
            return False
        if event.type() == QEvent.Type.MouseMove and not event.buttons():
            self._canvas.setCursor(Qt.CursorShape.OpenHandCursor)
            return True
        is_press = event.type() in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick)
        if is_press and event.button() == Qt.MouseButton.LeftButton and plot.scene.featured:
            self._held = handle
            alone = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self.grabbed.emit(plot.scene.featured[0], alone)
        return is_press

    def _drop(self) -> None:
        self._held = None
        if isinstance(self._canvas.plot, InputPlane):
            self._canvas.plot.marks.is_held = False
        self.dropped.emit()
