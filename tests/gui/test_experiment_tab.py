from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from core.lab.model import RunSpec
from core.methods import METHODS
from gui.base.dialogs import Button
from tests.gui.driving import (
    LEFT,
    click,
    column,
    drag,
    pick,
    results,
    settings_of,
    settle,
    spot,
    trigger,
    type_in,
    wait_until,
)
from tests.oracles import build


def starts(tab):
    return np.array([result.trace.points[0] for result in results(tab)])


def head_on_map(tab, run):
    view = tab.editor.view
    x, y = np.ravel(settle(tab).map.plot.paths.by_run[run].head.get_data())
    return np.array(view.low) + np.subtract(view.high, view.low) * (x, y)


def test_it_opens_on_the_papers_filter_solved(single):
    assert column(single.table, "Iterations") == ["70", "13", "1", "2", "27", "150"]
    assert column(single.table, "Paper") == ["71", "14", "1", "48", "90", ""]
    assert head_on_map(single, 0) == pytest.approx([-0.0577350, -0.1154701], abs=1e-5)


def test_dragging_the_start_moves_every_path_and_is_one_undo(window, single):
    drag(single.map, spot(single.map, 0, -2), spot(single.map, -1.5, 0.5))
    assert starts(single) == pytest.approx(np.tile([-1.5, 0.5], (6, 1)), abs=0.02)
    assert single.start.grid.spinners[0].value == starts(single)[0, 0]
    assert "Paper" not in single.table.headings
    window.document.undo()
    assert starts(single).tolist() == [[0, -2]] * 6
    assert not window.isWindowModified()


def test_a_click_moves_the_runs_that_start_together_and_shift_only_one(multi):
    QTest.mouseClick(multi.map, LEFT, pos=spot(multi.map, 8, -6))
    assert starts(multi).round().tolist() == [[8, -6], [-11, 5], [3, 8], [8, -6], [8, -6]]
    QTest.mouseClick(multi.map, LEFT, Qt.KeyboardModifier.ShiftModifier, spot(multi.map, -5, 12))
    assert starts(multi).round().tolist() == [[-5, 12], [-11, 5], [3, 8], [8, -6], [8, -6]]


def test_a_typed_start_off_the_map_widens_it(single):
    type_in(single.start.grid.spinners[0], "7,5")
    assert starts(single)[0].tolist() == [7.5, -2]
    assert single.map.plot.axes.get_xlim()[1] > 7.5


@pytest.mark.parametrize(("text", "rate"), [("1,5", 1.5), ("0.01", 0.01), ("1e-8", 1e-8)])
def test_spinners_read_either_decimal_mark(single, text, rate):
    type_in(settings_of(single, 0)["rate"], text)
    assert results(single)[0].trace.column("alpha")[1] == rate


def test_an_emptied_rate_is_chosen_and_shown_and_turns_from_there(single):
    single.editor.edit(single.editor.experiment.with_problem(build("filter", amplitude=12)))
    spinner = settings_of(single, 0)["rate"]
    type_in(spinner, "")
    result = results(single)[0]
    assert (result.ending.shape, result.settings["rate"]) == ("minimum", 0.005)
    assert spinner.lineEdit().placeholderText() == "auto 0.005"
    spinner.stepBy(1)
    assert results(single)[0].trace.column("alpha")[1] == 0.006


@pytest.mark.parametrize("text", ["fast", "-1", "1,2,3", "1e999"])
def test_a_spinner_refuses_nonsense_and_keeps_its_value(qtbot, window, single, text):
    spinner = settings_of(single, 0)["rate"]
    with qtbot.waitSignal(spinner.refused) as refusal:
        type_in(spinner, text)
    assert "expected a number from 0" in refusal.args[0]
    assert spinner.text() == "0.25"
    assert not window.document.modified


def test_turning_a_spinner_reruns(single):
    QTest.keyClick(settings_of(single, 0)["rate"], Qt.Key.Key_Up)
    assert results(single)[0].trace.column("alpha")[1] == 0.3


def test_a_huge_rate_diverges_without_setting_any_scale(single):
    before = single.editor.view, single.curves.plot.limits[1].high
    type_in(settings_of(single, 0)["rate"], "1e6")
    assert results(single)[0].ending.stop == "diverged"
    assert "stability limit, 0.9259" in single.run_list.cards[0].note.text()
    assert single.editor.view == before[0]
    assert single.curves.plot.limits[1].high <= before[1] + 1
    assert 0 in single.map.plot.exits


def test_three_taps_give_a_line_of_minima_and_a_singular_newton(single):
    click(single.problem.fold.button)
    type_in(single.problem.settings.form.editors["taps"], "3")
    assert results(single)[2].ending.stop == "singular"
    assert "whole line of minima" in single.problem.remark.text()
    pick(single.problem.axes[1], "w1_1_3")
    assert settle(single).scene.grid.view.axes == (0, 2)


def test_on_a_quadratic_lms_is_disabled_and_says_why(formulas):
    formulas.editor.add_run(RunSpec("lms", METHODS["lms"].defaults()))
    pick(formulas.problem.kind, "quadratic")
    card = formulas.run_list.cards[3]
    assert not card.check.isEnabled()
    assert "patterns" in card.note.text()
    assert len(results(formulas)) == 3
    type_in(formulas.problem.settings.numbers.spinners[1], "3")
    assert results(formulas)[2].ending.shape == "saddle"


def test_runs_can_be_added_duplicated_switched_off_and_removed(single):
    trigger(single.run_list.menu, "Levenberg")
    click(single.run_list.cards[6].duplicate)
    click(single.run_list.cards[0].check)
    settle(single)
    assert column(single.table, "Name")[-2:] == ["Levenberg-Marquardt", "Levenberg-Marquardt (2)"]
    assert len(results(single)) == 7
    while single.run_list.cards:
        click(single.run_list.cards[single.editor.selected].remove)
    assert results(single) == []
    trigger(single.run_list.menu, "Newton")
    assert results(single)[0].iterations == 1


def test_the_playback_bar_moves_every_plot_together(single):
    playback, points = single.playback, results(single)[0].trace.points
    click(playback.reset)
    assert head_on_map(single, 0) == pytest.approx(points[0])
    for button in (playback.forward, playback.forward, playback.forward, playback.back):
        click(button)
    assert head_on_map(single, 0) == pytest.approx(points[2])
    assert {canvas.position for canvas in (single.curves, single.surface, single.detail)} == {2}
    assert list(single.detail.plot.error.get_xdata()) == [1, 2]
    click(playback.slider)
    QTest.mouseClick(playback.slider, LEFT)
    assert playback.iteration == pytest.approx(75, abs=1)
    click(playback.play)
    wait_until(lambda: playback.iteration > 77)
    click(playback.play)
    assert not playback.is_playing
    assert head_on_map(single, 5) == pytest.approx(
        results(single)[5].trace.points[playback.iteration]
    )


def test_route_3_is_marked_where_it_leaves_and_one_click_fits_it(multi):
    assert multi.playback.timeline.log
    assert list(multi.map.plot.exits) == [2]
    x, y = np.ravel(multi.map.plot.exits[2].get_data()) * 30 - 15
    assert y == pytest.approx(15)
    QTest.mouseClick(multi.map, LEFT, pos=spot(multi.map, x, y))
    assert settle(multi).scene.grid.y[-1] > 38.6
    assert not multi.map.plot.exits


def test_zoom_and_pan_recompute_the_surface_without_counting_as_edits(window, single):
    at = QPointF(spot(single.map, -0.5, -0.5))
    wheel = QWheelEvent(
        at, at, QPoint(), QPoint(0, 360), Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier,
        Qt.ScrollPhase.NoScrollPhase, False,
    )  # fmt: skip
    QApplication.sendEvent(single.map, wheel)
    zoomed = settle(single).scene.grid
    assert np.ptp(zoomed.x) == pytest.approx(3 * 0.8**3)
    drag(single.map, spot(single.map, -1, 0), spot(single.map, -0.5, 0))
    assert settle(single).scene.grid.x[0] == pytest.approx(zoomed.x[0] - 0.5, abs=0.01)
    assert not window.document.modified


def test_any_pair_of_weights_can_be_chosen_on_the_diagram(multi):
    diagram = multi.problem.diagram
    for name in ("b1_1", "b1_2"):
        QTest.mouseClick(diagram, LEFT, pos=spot(diagram, *diagram.plot.places[name]))
        settle(multi)
    assert multi.scene.problem.names == ("b1_1", "b1_2")
    click(multi.problem.all_free)
    assert settle(multi).scene.problem.size == 7
    assert multi.scene.grid.view.axes == (2, 3)


def test_dragging_turns_the_surface(single):
    before = single.surface.grab().toImage()
    drag(single.surface, QPoint(50, 50), QPoint(120, 70))
    assert settle(single).surface.grab().toImage() != before


def start_endless_run(tab):
    type_in(settings_of(tab, 5)["max_iterations"], "1e12")
    type_in(settings_of(tab, 5)["gradient_tol"], "0")
    wait_until(lambda: tab.worker.is_current and tab.scene.runs.results[5].iterations > 10**5)


def test_an_endless_run_can_be_stopped_and_keeps_what_it_did(single):
    start_endless_run(single)
    wait_until(single.playback.stop.isVisible)
    click(single.playback.stop)
    assert results(single)[5].ending.stop == "cancelled"
    assert results(single)[5].iterations > 10**5


def test_closing_in_mid_run_asks_saves_and_ends_the_thread(window, single, user, tmp_path):
    start_endless_run(single)
    user.answers += [Button.Cancel, Button.Save]
    user.files.append(tmp_path / "work")
    assert not window.close()
    assert window.close()
    assert not single.worker.isRunning()
    assert "1000000000000" in (tmp_path / "work.ladera").read_text()


def test_a_chosen_rate_shows_whole_beside_a_long_limit(single):
    single.editor.edit(single.editor.experiment.with_problem(build("filter", amplitude=325)))
    spinner = settings_of(single, 0)["rate"]
    type_in(spinner, "")
    spinner.setFixedWidth(146)
    rate, line = results(single)[0].settings["rate"], spinner.lineEdit()
    assert float(line.placeholderText().removeprefix("auto")) == rate
    needed = line.fontMetrics().horizontalAdvance(line.placeholderText())
    assert needed < line.width() - line.textMargins().right()


def test_a_run_that_takes_no_step_is_at_iteration_0_of_0(single, qtbot):
    experiment = single.editor.experiment
    still = replace(experiment.runs[0], settings={**experiment.runs[0].settings, "goal": 1e9})
    single.editor.edit(replace(experiment, runs=(still,)))
    assert results(single)[0].iterations == 0
    single.playback.toggle()
    qtbot.waitUntil(lambda: not single.playback.is_playing)
    assert single.playback.counter.text() == "Iteration 0 of 0"


def test_a_view_of_the_problem_that_was_just_replaced_is_ignored(single):
    view = single.editor.view
    single.editor.look(replace(view, axes=(0, 4)))
    assert settle(single).editor.view == view
