"""The surface read at a point: its Taylor models, its Hessian, and F along a direction."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QToolButton, QWidget

from core.base import notation
from core.base.i18n import N_, tr
from core.base.palette import EIGENVECTORS, ORDERS
from core.explain.derivatives import HIGHEST_ORDER, ShownPlane, highest_order
from core.explain.point_reader import Iterate, PointReader, PointReport, PointRequest
from core.explain.point_reading import NAMED_DIRECTIONS, Direction, direction_at
from core.figures.common.scene import Scene
from core.figures.explain.point_plots import ModelErrors, ModelSurfaces, Section, patch_scene
from core.settings.parameters import Number
from gui.controls.layouts import column, holding, row, split
from gui.controls.spinner import Spinner
from gui.controls.widgets import ElidedLabel, label, tip
from gui.lab.editor import Editor
from gui.lab.exporter import Exporter
from gui.plots.canvas import Canvas, RedrawQueue
from gui.plots.interactive import SurfaceCanvas
from gui.plots.pane import Pane
from gui.tabs.side_panels import Sheet, SidePanel

COORDINATE = Number(
    "point", N_("Point"), None, low=-1e12, high=1e12, step=0.1, first=0,
    help=N_("Type it, or click or drag on the map."),
)  # fmt: skip
ANGLE = Number(
    "angle", N_("Angle"), 0, low=-1e6, high=1e6, step=5,
    help=N_("In degrees, anticlockwise from the map's horizontal axis, as if both axes had one "
               "scale. You can also drag the arrow's tip."),
)  # fmt: skip
COMPONENT = Number(
    "direction", N_("Direction p"), 0, step=0.1, help=N_("Its length does not matter.")
)


def _coloured_box(text: str, colour: str, hint: str, checked: bool) -> QCheckBox:
    box = QCheckBox(text)
    box.setChecked(checked)
    box.setStyleSheet(f"QCheckBox {{ color: {colour}; font-weight: 600; }}")
    box.setToolTip(tip(hint))
    box.setAccessibleName(hint)
    return box


class PointPanel(SidePanel):
    # The overlay or None, and whether eigenvectors are wanted.
    marked = Signal(object, bool)

    def __init__(self, editor: Editor, redraws: RedrawQueue, exporter: Exporter) -> None:
        super().__init__(editor, PointReader())
        self.worker.reported.connect(self._show)
        self.report: PointReport | None = None
        self._request: PointRequest | None = None
        self._scene: Scene | None = None
        self._iteration, self._angles = 0, Scene.angles
        self._place: tuple[float, ...] = ()
        self._direction: Direction = "descent"
        self.sheet = Sheet(tr("At a point"))
        self.section, self.solid = Canvas(Section, redraws), SurfaceCanvas(redraws)
        self.solid.set_kind(ModelSurfaces)
        self.solid.turned.connect(self._turn_surface)
        self._panes = Pane(self.section, exporter), Pane(self.solid, exporter)
        self._panes[1].hide()
        plots = holding(column(*self._panes))
        body = split(Qt.Orientation.Horizontal, (self.sheet, 11), (plots, 10))
        rows = self._point_row(), self._direction_row(), self._model_row()
        layout = column(*rows, body, margin=3, spacing=3)
        layout.setStretchFactor(body, 1)
        self.setLayout(layout)

    def _point_row(self) -> QHBoxLayout:
        self._names = label(), label()
        self.coordinates = Spinner(COORDINATE), Spinner(COORDINATE)
        for axis, spinner in enumerate(self.coordinates):
            spinner.edited.connect(partial(self._type_coordinate, axis))
        self.following = QCheckBox(tr("Follow the run"))
        self.following.setToolTip(tip(tr("The point is the selected run's, along the timeline.")))
        self.following.setChecked(True)
        self.following.clicked.connect(self._ask)
        self._iterate = ElidedLabel(role="note")
        pairs = (part for pair in zip(self._names, self.coordinates, strict=True) for part in pair)
        layout = row(label(tr("Point"), "heading"), *pairs, self.following, self._iterate)
        layout.setStretchFactor(self._iterate, 1)
        return layout

    def _direction_row(self) -> QWidget:
        self.angle, self.components = Spinner(ANGLE), (Spinner(COMPONENT), Spinner(COMPONENT))
        self.angle.edited.connect(lambda degrees: self._turn(direction_at(degrees)))
        for spinner in self.components:
            spinner.edited.connect(self._type_direction)
        self.named: dict[str, QToolButton] = {}
        for key, (symbol, meaning) in NAMED_DIRECTIONS.items():
            button = self.named[key] = QToolButton()
            button.setCheckable(True)
            button.setText(symbol)
            button.setToolTip(tr(meaning))
            button.setAccessibleName(tr(meaning))
            button.clicked.connect(partial(self._choose_named, key))
        typed = *self.components, self.angle, label("°")
        heading = label(tr("Direction p"), "heading")
        self._directions = holding(row(heading, *typed, None, *self.named.values(), spacing=3))
        return self._directions

    def _model_row(self) -> QHBoxLayout:
        self.orders = [
            _coloured_box(
                "F" + notation.subscript(order), ORDERS[order],
                tr("The Taylor model of order {order}", order=order), order in (1, 2),
            )
            for order in range(HIGHEST_ORDER + 1)
        ]  # fmt: skip
        self.eigenvectors = _coloured_box(
            tr("Eigenvectors"), EIGENVECTORS, tr("Eigenvectors"), True
        )
        self.eigenvectors.toggled.connect(self._mark)
        self.in_3d = QCheckBox(tr("In 3D"))
        for box in (*self.orders, self.in_3d):
            box.toggled.connect(self._ask)
        heading = label(tr("Draw"), "heading")
        return row(heading, *self.orders, self.eigenvectors, None, self.in_3d, spacing=8)

    def follow(self, scene: Scene, iteration: int) -> None:
        before, self._scene, self._iteration = self._scene, scene, iteration
        if before and _coordinates_of(before) != _coordinates_of(scene):
            # The place that was chosen means nothing on this map.
            self._place = ()
            self.following.setChecked(True)
        self._ask()

    def rest(self) -> None:
        self._request = self.report = None
        self._mark()

    def move_point(self, *place: float) -> None:
        self._place = place
        self.following.setChecked(False)
        self._ask()

    def aim_at(self, x: float, y: float) -> None:
        if self.report and (direction := self.report.reading.direction_to(x, y)):
            self._turn(direction)

    def _type_coordinate(self, axis: int, value: float) -> None:
        if self._place:
            self.move_point(*(value if k == axis else at for k, at in enumerate(self._place)))

    def _type_direction(self) -> None:
        across, up = (spinner.value or 0.0 for spinner in self.components)
        self._turn((across, up))

    def _choose_named(self, key: str) -> None:
        self.named[key].setChecked(self.report is None or self.report.reading.has_direction)
        self._turn(key)

    def _turn(self, direction: Direction) -> None:
        self._direction = direction
        self._ask()

    def _ask(self) -> None:
        if (scene := self._scene) is None or not self.isVisible():
            return
        plane, text = ShownPlane(scene.problem, scene.grid), ""
        where: tuple[float, ...] | Iterate = self._place or scene.view.centre
        if self.following.isChecked() and (featured := scene.featured):
            index, result = featured
            where = Iterate(result, result.trace.row_at(self._iteration))
            count = notation.count(int(result.trace.iterations[where.row]))
            text = f"k = {count} · {scene.runs.experiment.run_titles()[index]}"
        self._iterate.setText(text)
        boxes = self.orders[: highest_order(scene.problem) + 1]
        orders = tuple(order for order, box in enumerate(boxes) if box.isChecked())
        self._submit(PointRequest(plane, where, self._direction, orders, self.in_3d.isChecked()))

    def _show(self, report: PointReport) -> None:
        if self._request is None or self._request.plane.problem is not report.request.plane.problem:
            return
        self.report = report
        self.sheet.show_html(report.html)
        self._show_controls(report)
        self._show_plots(report)
        self._mark()

    def _show_controls(self, report: PointReport) -> None:
        plane, reading = report.request.plane, report.reading
        is_line = plane.view.is_line
        for part in (
            self._names[1],
            self.coordinates[1],
            self._directions,
            self.eigenvectors,
            self.in_3d,
        ):
            part.setVisible(not is_line)
        for order, box in enumerate(self.orders):
            box.setVisible(order <= highest_order(plane.problem))
        place = tuple(reading.found.place.tolist())
        is_usable = all(abs(at) <= COORDINATE.high for at in place)
        # A late answer must not take back a place that the user has chosen since.
        if self.following.isChecked() or not self._place:
            self._place = place if is_usable else plane.view.centre
        for axis, name in enumerate(plane.names):
            self._names[axis].setText(name)
            self.coordinates[axis].show_value(self._place[axis] if is_usable else None)
        if is_line or report.request.direction != self._direction:
            return
        # A zero that was typed stays, so that the other component can be typed next.
        typed = self._direction if isinstance(self._direction, tuple) else reading.p.tolist()
        for spinner, value in zip(self.components, typed, strict=True):
            spinner.show_value(value)
        self.angle.show_value(reading.angle)
        for key, button in self.named.items():
            button.setChecked(key == self._direction and reading.has_direction)

    def _show_plots(self, report: PointReport) -> None:
        assert self._scene
        self.section.switch_to(ModelErrors if report.request.plane.view.is_line else Section)
        solid = patch_scene(self._scene, report.reading, self._angles)
        self._panes[solid is None].hide()
        self._panes[solid is not None].show()
        self.canvases = [self.solid if solid else self.section]
        self.canvases[0].show_scene(solid or report.reading)

    def _turn_surface(self, azimuth: float, elevation: float) -> None:
        if self.solid.scene:
            scene = self.solid.scene.turned(azimuth, elevation)
            self._angles = scene.angles
            self.solid.show_scene(scene)

    def _mark(self) -> None:
        self.marked.emit(self.report and self.report.overlay, self.eigenvectors.isChecked())


def _coordinates_of(scene: Scene) -> object:
    return scene.runs.experiment.name, ShownPlane(scene.problem, scene.grid).names
