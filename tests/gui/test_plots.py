"""The plots in the window: one variable, the spacing of contours, and text that is cut short."""

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

from core.figures import ContourMap, FunctionCurve
from gui.controls.widgets import ElidedLabel
from tests.core.figures.reading import read, texts
from tests.gui.driving import LEFT, click, drag, results, settle, spot, trigger
from tests.oracles import formula

UNEVEN = "Contours at uneven steps of F"
quartic = np.polynomial.Polynomial([0, 1, -3, 0, 1])


@pytest.fixture
def open_lab(open_window, tmp_path):
    def open_one(problem, run):
        path = tmp_path / "lab.ladera"
        parts = "format = 1", "[[experiment]]", "[experiment.problem]", problem
        path.write_text("\n".join([*parts, "[[experiment.run]]", run]), encoding="utf-8")
        return settle(open_window(path))

    return open_one


@pytest.fixture
def curve(open_lab):
    run = 'method = "steepest-descent"\nrate = 0.05\nstart = [0.5]'
    return open_lab('kind = "formula"\nformula = "x^4 - 3x^2 + x"', run)


def test_a_start_is_dragged_along_a_curve_and_played_on_it(curve):
    assert curve.map.kind is FunctionCurve
    assert not curve.surface.isVisible()
    drag(curve.map, spot(curve.map, 0.5, quartic(0.5)), spot(curve.map, -0.5, 1))
    (result,) = results(curve)
    start = result.trace.points[0, 0]
    assert start == pytest.approx(-0.5, abs=0.02)
    assert result.point == pytest.approx([-1.3008], abs=1e-3)
    click(curve.playback.reset)
    click(curve.playback.forward)
    second = start - 0.05 * quartic.deriv()(start)
    head = settle(curve).map.plot.paths.by_run[0].head
    assert np.ravel(read(head)) == pytest.approx((second, quartic(second)))


def test_zooming_a_curve_fits_f_to_what_is_left(curve):
    for _ in range(6):
        QTest.keyClicks(curve.map, "+")
    QTest.keyClick(curve.map, Qt.Key.Key_Up)
    axes = settle(curve).map.plot.axes
    values = quartic(np.linspace(*axes.get_xlim()))
    assert np.ptp(axes.get_xlim()) < 2
    assert np.ptp(values) < np.ptp(axes.get_ylim()) < 1.3 * np.ptp(values)


def test_a_second_variable_brings_back_the_map_and_the_surface(curve):
    curve.editor.edit(curve.editor.experiment.afresh_on(formula("x^4 + y^2")))
    assert settle(curve).map.kind is ContourMap
    assert curve.surface.isVisible()
    assert curve.surface.plot.scene.problem.size == 2


def test_a_start_under_a_curve_opens_as_a_run(curve):
    window = curve.window()
    window.tabs.setCurrentIndex(2)
    canvas = settle(window).maps[0]
    QTest.mouseClick(canvas, LEFT, pos=spot(canvas, -0.7, -3))
    assert results(settle(window))[-1].trace.points[0] == pytest.approx([-0.7], abs=0.03)


@pytest.mark.parametrize("index", range(4))
def test_the_spacing_of_contours_can_be_switched(window, index):
    window.tabs.setCurrentIndex(index)
    tab = settle(window)
    canvas = tab.canvases[-1 if index == 3 else 0]

    def is_declared():
        settle(window)
        return any(UNEVEN in text for text in texts(canvas.plot))

    assert is_declared() == (index > 0)
    spacing = (tab.surface if index == 3 else tab).spacing
    spacing.button.menu().actions()[1].trigger()
    assert not is_declared()
    trigger(spacing.button.menu(), "Smaller steps")
    assert is_declared()


def test_names_and_points_that_are_cut_short_can_be_read(open_lab):
    start = [1.125 + k for k in range(40)]
    problem = f'kind = "quadratic"\nA = {np.eye(40).tolist()}'
    run = f'method = "newton"\nname = "WWWWWWWWWWWWWW end"\nstart = {start}\nmax_iterations = 0'
    table = open_lab(problem, run).table
    tips = " ".join(table.item(0, k).toolTip() for k in range(table.columnCount()))
    assert "WWWWWWWWWWWWWW end" in tips
    assert "(1.125, 2.125, " in tips
    assert ", 39.125, 40.125)" in tips


def test_an_elided_label_shows_all_of_itself(qtbot):
    label = ElidedLabel("A <long> name that does not fit")
    qtbot.addWidget(label)
    label.resize(40, 20)
    label.show()
    QApplication.sendEvent(label, QHelpEvent(QEvent.Type.ToolTip, QPoint(5, 5), QPoint(5, 5)))
    assert "A &lt;long&gt; name that does not fit" in QToolTip.text()
    QToolTip.hideText()
