"""Adding, dragging and removing a network's patterns on the plot that shows them."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from core.base import notation
from core.base.i18n import tr
from core.figures.common.picking import PatternPlot
from core.figures.common.scene import Scene
from core.lab import pattern_edits
from core.lab.model import Experiment
from core.lab.network_edits import network_of
from core.problems import Problem
from gui.controls.widgets import Picker, tip
from gui.lab.document import Drag
from gui.lab.editor import Editor
from gui.plots.canvas import Canvas
from gui.plots.interactive import CLICK_SLACK


class PatternMouse(QObject):
    """The tab places `targets`, the list that says what a new pattern's targets are."""

    # The plot's frame may fit the patterns again.
    let_go = Signal()

    def __init__(self, editor: Editor, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._editor, self._canvas = editor, canvas
        self.targets = Picker(tr("Target of new patterns"), fits=True)
        self.targets.setMaximumWidth(130)
        self.targets.setToolTip(
            tip(tr("Click on the plane to add a pattern with this target. Drag one to move it, "
                   "and right-click to remove it."))
        )  # fmt: skip
        self._choices: list[tuple[float, ...]] = []
        # The pattern that is held, and which of its outputs; and where it was pressed, until the
        # pointer has really moved.
        self._held: tuple[int, int] | None = None
        self._pressed_at: QPointF | None = None
        self._gesture = Drag()
        # What the latest edit made, while the pointer stays on the plot.
        self._made: Problem | None = None
        canvas.setMouseTracking(True)
        canvas.installEventFilter(self)
        canvas.drawn.connect(self._offer_targets)
        self.targets.hide()
        for signal in (editor.changed, canvas.drawn):
            signal.connect(self._set_priority)

    @property
    def is_dragging(self) -> bool:
        return self._held is not None

    def steadied(self, scene: Scene) -> Scene:
        """So that the plot does not rescale under the pointer."""
        is_held = self._made is self._editor.experiment.problem
        return replace(scene, steady=True) if is_held else scene

    @property
    def _plot(self) -> PatternPlot | None:
        """If its patterns can be edited there."""
        plot, problem = self._canvas.plot, self._editor.experiment.problem
        if not pattern_edits.are_typed(problem) or self._editor.is_locked("problem"):
            return None
        if not (isinstance(plot, PatternPlot) and plot.view):
            return None
        # Until its results arrive, a plot still shows the network before this one.
        return plot if network_of(plot.scene.problem).layers == network_of(problem).layers else None

    def _offer_targets(self) -> None:
        problem = self._editor.experiment.problem
        is_wanted = bool(self._plot) and network_of(problem).layers[0] == 2
        self.targets.setVisible(is_wanted)
        if is_wanted and (choices := pattern_edits.target_choices(problem)) != self._choices:
            chosen, self._choices = self._chosen, choices
            texts = (notation.point(t, 3, 4) if t[1:] else notation.number(t[0]) for t in choices)
            self.targets.set_options((k, f"+ t = {text}") for k, text in enumerate(texts))
            self.targets.show_value(
                choices.index(chosen) if chosen in choices else len(choices) - 1
            )

    @property
    def _chosen(self) -> tuple[float, ...]:
        return self._choices[self.targets.currentIndex()] if self._choices else ()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave and not self.is_dragging:
            self._let_go()
        elif isinstance(event, QMouseEvent):
            if event.type() == QEvent.Type.MouseButtonRelease and self.is_dragging:
                self._drop(event)
            elif (plot := self._plot) is None:
                self._canvas.unsetCursor()
            elif event.type() == QEvent.Type.MouseMove:
                self._move(plot, event)
            elif event.type() != QEvent.Type.MouseButtonRelease and not self.is_dragging:
                self._press(plot, event)
            self._set_priority()
        return False

    def _set_priority(self) -> None:
        """An edit to a network shows first on the plot of its patterns, since the map is slower."""
        plot, problem = self._canvas.plot, self._editor.experiment.problem
        is_behind = isinstance(plot, PatternPlot) and plot.scene.problem is not problem
        self._canvas.is_in_hand = self.is_dragging or is_behind

    def _press(self, plot: PatternPlot, event: QMouseEvent) -> None:
        pixel, problem = self._canvas.pixel_of(event), self._editor.experiment.problem
        near, is_left = plot.pattern_near(*pixel), event.button() == Qt.MouseButton.LeftButton
        self._gesture, self._pressed_at = Drag(), event.position()
        if near is None:
            # A double click that the plot has not caught up with would add the pattern twice.
            is_repeat = event.type() == QEvent.Type.MouseButtonDblClick
            if is_left and plot.contains(*pixel) and not is_repeat:
                self._offer_targets()
                self._held = problem.pattern_count, 0
                self._put(plot, event)
        elif plot.scene.problem.pattern_count != problem.pattern_count:
            # The plot is behind, and numbers its patterns in another way.
            return
        elif is_left:
            self._held = near, plot.output_near(*pixel)
        elif event.button() == Qt.MouseButton.RightButton:
            self._edit(lambda old: pattern_edits.without_patterns(old, [near]))

    def _move(self, plot: PatternPlot, event: QMouseEvent) -> None:
        pixel, shapes = self._canvas.pixel_of(event), Qt.CursorShape
        if self.is_dragging:
            origin = self._pressed_at
            if origin is None or (event.position() - origin).manhattanLength() > CLICK_SLACK:
                self._pressed_at = None
                self._put(plot, event)
        elif plot.pattern_near(*pixel) is not None:
            self._canvas.setCursor(shapes.SizeAllCursor)
        else:
            self._canvas.setCursor(
                shapes.CrossCursor if plot.contains(*pixel) else shapes.ArrowCursor
            )

    def _put(self, plot: PatternPlot, event: QMouseEvent) -> None:
        assert self._held and plot.view
        (position, output), targets = self._held, self._chosen
        snapped = plot.view.snapped(*plot.data_at(*self._canvas.pixel_of(event)))
        place = snapped[0], snapped[1]
        self._edit(lambda old: pattern_edits.with_pattern_at(old, position, place, targets, output))

    def _edit(self, change: Callable[[Experiment], Experiment]) -> None:
        self._editor.attempt(change, self._gesture)
        self._made = self._editor.experiment.problem

    def _drop(self, event: QMouseEvent) -> None:
        self._held = None
        if self._canvas.rect().contains(event.position().toPoint()):
            self.let_go.emit()
        else:
            self._let_go()

    def _let_go(self) -> None:
        if self._made:
            self._made = None
            self.let_go.emit()
