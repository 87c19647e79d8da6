"""Reading the surface in the window: under the cursor, and at a chosen point."""

import math
import threading

import pytest
from PySide6.QtCore import QEvent, QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from core.explain.cursor_reading import CursorReader
from tests.gui.driving import LEFT, click, drag, pick, settle, spot, trigger, type_in, wait_until
from tests.gui.monkey import Monkey


@pytest.fixture
def open_formula(open_window, tmp_path):
    def open_one(text, start=(0.5, 0.5), top="", view=""):
        path = tmp_path / "one.ladera"
        path.write_text(
            f'format = 1\n{top}\n[[experiment]]\n[experiment.problem]\nkind = "formula"\n'
            f'formula = "{text}"\n{view}\n[[experiment.run]]\nmethod = "steepest-descent"\n'
            f'step = "fixed"\nrate = 0.1\nstart = {list(start)}\n'
        )
        return settle(open_window(path))

    return open_one


TALL = "[experiment.view]\nlow = [-2, -8]\nhigh = [2, 8]"


def explore(tab):
    trigger(tab.panels.button.menu(), "At a point")
    return settle(tab).panels.current


def hover(tab, x, y):
    # A move to where the cursor is already would not be sent.
    QTest.mouseMove(tab.map, QPoint(1, 1))
    QTest.mouseMove(tab.map, spot(tab.map, x, y))
    wait_until(lambda: tab.readout.worker.is_current)
    return tab.readout.reading


def test_the_cursor_reads_f_and_the_gradient_and_leaves_the_picture_alone(open_formula):
    tab = open_formula("x^2 + 2 y^2", view=TALL)
    scene, plain = tab.map.scene, tab.map.grab().toImage()
    reading = hover(tab, 1, 2)
    x, y = reading.request.place
    assert (x, y) == pytest.approx((1, 2), abs=0.05)
    assert f"= {x * x + 2 * y * y:.5g}\n∇F = ({2 * x:.4g}, {4 * y:.4g})" in reading.text
    assert tab.readout.gradient_arrow().angle() == pytest.approx(math.degrees(math.atan2(y, 2 * x)))
    assert tab.map.grab().toImage() != plain and tab.map.scene is scene
    QApplication.sendEvent(tab.map, QEvent(QEvent.Type.Leave))
    assert tab.map.grab().toImage() == plain


def test_a_tables_map_is_read_too(open_window):
    pane = settle(open_window("table-examples")).surface
    QTest.mouseMove(pane.map, QPoint(1, 1))
    QTest.mouseMove(pane.map, spot(pane.map, *pane.map.scene.view.centre))
    wait_until(lambda: pane.readout.reading)
    scene, reading = pane.map.scene, pane.readout.reading
    value = scene.problem.values(scene.view.point_at(*reading.tail)[None])[0]
    assert float(reading.text.split("\n")[0].split("= ")[1].replace("−", "-")) == pytest.approx(
        value, 1e-4
    )


def test_the_window_goes_on_while_the_cursor_is_read(open_formula, monkeypatch):
    tab, gate, answer = open_formula("x^2 + 2 y^2"), threading.Event(), CursorReader.answer
    monkeypatch.setattr(CursorReader, "answer", lambda *given: gate.wait(20) and answer(*given))
    for x in (0.1, 0.2, -0.3):
        QTest.mouseMove(tab.map, spot(tab.map, x, 0))
    assert settle(tab).readout.reading is None
    gate.set()
    wait_until(lambda: tab.readout.worker.is_current)
    assert tab.readout.reading.request.place[0] == pytest.approx(-0.3, abs=0.05)


def test_the_point_follows_the_run_until_it_is_placed_and_the_start_stays(open_formula):
    tab = open_formula("x^2 + 2 y^2", view=TALL)
    panel, experiment = explore(tab), tab.editor.experiment
    click(tab.playback.forward)
    settle(tab)
    assert [box.value for box in panel.coordinates] == pytest.approx([0.4, 0.3])
    drag(tab.map, spot(tab.map, 1, -4), spot(tab.map, -1, 4))
    settle(tab)
    assert [box.value for box in panel.coordinates] == pytest.approx([-1, 4], abs=0.05)
    assert not panel.following.isChecked() and tab.editor.experiment == experiment
    type_in(panel.coordinates[1], "0,25")
    type_in(panel.coordinates[0], "1")
    assert "F = 1.125" in " ".join(settle(tab).panels.current.sheet.toPlainText().split())
    click(tab.panels.closer)
    assert not settle(tab).map.plot.marks.lines["point"].get_visible()
    QTest.mouseClick(tab.map, LEFT, pos=spot(tab.map, 1, -4))
    assert tab.editor.experiment.runs[0].start == pytest.approx((1, -4), abs=0.05)


def test_the_direction_is_dragged_typed_or_picked(open_formula):
    tab = open_formula("x^2 + 2 y^2", view=TALL)
    panel = explore(tab)

    def along():
        settle(tab)
        return panel.report.reading.along[1:]

    assert along() == pytest.approx([-(5**0.5), 3.6])
    type_in(panel.angle, "90")
    assert along() == [2, 4] and [box.value for box in panel.components] == [0, 1]
    drag(tab.map, spot(tab.map, 0.5, 0.5 + 0.16 * 16), spot(tab.map, -1.5, 2.5))
    along()
    assert panel.angle.value == pytest.approx(135, abs=1)
    assert [box.value for box in panel.coordinates] == [0.5, 0.5]
    for box, text in ((1, "0"), (0, "0"), (0, "2"), (1, "-1")):
        type_in(panel.components[box], text)
        along()
    assert along() == [0, pytest.approx(2.4)]
    click(panel.named["first"])
    assert along() == [1, 2] and panel.named["first"].isChecked()


def test_one_variable_has_five_orders_and_two_have_a_3d_picture(open_formula):
    tab = open_formula("cos(x)", (0.0,))
    panel = explore(tab)
    click(panel.orders[4])
    assert settle(tab).map.plot.marks.lines["quartic"].get_visible()
    assert "0.041667 Δx₁⁴" in panel.sheet.toPlainText() and not panel.angle.isVisible()
    assert f"F′ = −{math.sin(hover(tab, 1, 0).tail[0]):.5g}" in tab.readout.reading.text
    type_in(tab.problem.formula.line, "x^2 + y^2")
    settle(tab)
    click(panel.in_3d)
    assert settle(tab) and panel.solid.isVisible() and not panel.orders[4].isVisible()
    before = panel.solid.scene.angles
    drag(panel.solid, QPoint(50, 50), QPoint(90, 50))
    assert panel.solid.scene.angles[0] == pytest.approx(before[0] - 24)


@pytest.mark.parametrize(("hidden", "is_read"), [("point", False), ("theory", True)])
def test_a_lab_hides_it_by_its_key_or_with_the_theory(open_formula, hidden, is_read):
    tab = open_formula("x^2 + 2 y^2", top=f'hide = ["{hidden}"]')
    offered = [action.text() for action in tab.panels.button.menu().actions() if action.isVisible()]
    assert "At a point" not in offered and "Step inspector" in offered
    assert (hover(tab, 0.1, -0.1) is not None) == is_read


def test_each_experiment_is_first_read_at_its_start(open_window):
    tab = settle(open_window("book-08-surfaces"))
    explore(tab).move_point(2.0, 0.0)
    pick(tab.chooser, 2)
    assert settle(tab).panels.current.report.reading.along[0] == 0.75


def test_with_many_parameters_a_click_reads_the_f_that_the_map_draws(open_formula):
    tab = open_formula("x^2 + 2 y^2 + 4 z^2", (1.0, 0.5, -0.7))
    panel, grid = explore(tab), tab.scene.grid
    panel.move_point(grid.x[20], grid.y[30])
    settle(tab)
    assert panel.report.reading.along[0] == pytest.approx(grid.values[30, 20])
    assert tab.map.plot.marks.lines["direction"].get_visible()


class PointMonkey(Monkey):
    """It keeps to the panel, the map, the timeline and the problem."""

    def act(self):
        tab = self.window.tabs.current
        tab.panels.open("point")
        parts = tab.panels.current, tab.playback, tab.problem.formula
        inside = [one for one in self.controls() if any(p.isAncestorOf(one) for p in parts)]
        self.use(self.random.choice([*inside, *[tab.map] * 8, *[tab.problem.formula.line] * 2]))


def test_the_monkey_cannot_break_it(open_formula, tmp_path):
    tab = open_formula("x^2 + 2 y^2")
    monkey = PointMonkey(tab.window(), tmp_path, 3)
    monkey.play(120)
    assert settle(tab).panels.current.report.request.plane.problem is tab.scene.problem
    type_in(tab.problem.formula.line, "x y")
    for box, text in zip(settle(tab).panels.current.coordinates, ("3", "-2"), strict=True):
        type_in(box, text)
    assert settle(tab).panels.current.report.reading.along[0] == -6
