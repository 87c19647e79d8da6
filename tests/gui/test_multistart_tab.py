from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtTest import QTest

from tests.gui.driving import (
    LEFT,
    click,
    column,
    drag,
    pick,
    results,
    settle,
    spot,
    trigger,
    type_in,
    wait_until,
)


@pytest.fixture
def tab(window):
    window.tabs.setCurrentIndex(2)
    return settle(window)


def result(tab, index=0):
    return settle(tab).scene.comparison.results[index]


def test_it_opens_on_levenberg_marquardts_basins(tab):
    assert column(tab.table, "Outcome") == [
        "Minimum 1 ★",
        "Minimum 2, outside the box",
        "Plateau 1",
        "Plateau 2",
    ]
    assert "95% chance: 6" in tab.advice.text()


def test_pointing_draws_a_path_and_clicking_opens_it_in_the_multilayer_tab(window, tab):
    canvas = tab.maps[0]
    QTest.mouseMove(canvas, spot(canvas, 1, 12))
    wait_until(lambda: canvas.scene.preview and tab.is_settled)
    assert len(canvas.plot.path.get_xdata()) > 2
    end = result(tab).ends[canvas.start]
    QTest.mouseClick(canvas, LEFT, pos=spot(canvas, 1, 12))
    assert window.tabs.currentIndex() == 1
    opened = results(window)[settle(window).editor.selected]
    assert opened.point == end.tolist()


def test_panning_recomputes_and_keeps_the_colours(tab):
    type_in(tab.starts.form.editors["side"], "32")
    colours = {entry.title: entry.colour for entry in settle(tab).scene.comparison.outcomes}
    type_in(tab.starts.ranges.spinners[1], "-12")
    drag(tab.maps[0], spot(settle(tab).maps[0], -13, 10), spot(tab.maps[0], -14, 10))
    assert result(tab).starts[:, 0].min() == pytest.approx(-14, abs=0.05)
    assert all(colours.get(e.title, e.colour) == e.colour for e in tab.scene.comparison.outcomes)


def test_zooming_into_the_local_minimums_basin_does_not_crown_it(tab):
    tab.starts.change(low=(0.5, 11.0), high=(1.5, 13.0), count=64)
    assert column(settle(tab).table, "Outcome") == ["Minimum 2, outside the box"]
    assert "None of these starts" in tab.advice.text()


def test_two_methods_share_their_starts_side_by_side(tab):
    trigger(tab.methods.menu, "Differential")
    assert np.array_equal(result(tab, 0).starts, result(tab, 1).starts)
    assert tab.maps[1].isVisible()
    assert tab.scene.comparison.success(1) > tab.scene.comparison.success(0)


def test_a_slow_method_gets_a_coarse_grid_and_can_be_stopped(tab):
    trigger(tab.methods.cards[0].menu, "Backprop")
    (one,) = tab.editor.experiment.multistarts
    assert (len(one.starts), one.settings["rate"]) == (1024, 5)
    assert one.settings["max_iterations"] > 250_000
    wait_until(lambda: tab.worker.is_current and tab.scene.comparison.results[0].finished)
    assert "left" in tab.progress.text()
    click(tab.stop)
    stopped = result(tab)
    assert 0 < stopped.finished < 1024
    assert tab.stop.text() == "Continue"
    click(tab.stop)
    wait_until(lambda: tab.scene.comparison.results[0].finished > stopped.finished)
    assert tab.scene.comparison.results[0].ends is stopped.ends
    click(tab.stop)
    assert result(tab).stopped


def test_starts_by_hand_begin_with_the_three_routes(tab):
    pick(tab.starts.form.editors["sampling"], "points")
    assert result(tab).starts.tolist() == [[-10, -10], [-11, 5], [3, 8]]
    QTest.mouseClick(tab.maps[0], LEFT, pos=spot(tab.maps[0], 10, -10))
    assert result(tab).starts[3] == pytest.approx([10, -10], abs=0.1)
    assert len(tab.scene.samples[0].lines) == 4
    click(tab.starts.clear)
    assert result(tab).finished == 0


def test_with_seven_weights_paths_are_on_their_principal_plane(tab):
    click(tab.problem.all_free)
    assert settle(tab).scene.samples[0].plane.directions.shape == (2, 7)
    assert "Principal component 1" in tab.maps[0].plot.axes.get_xlabel()


def test_too_many_starts_are_refused_at_once(window, tab):
    type_in(tab.starts.form.editors["side"], "5000")
    assert "limit" in window.status.message.text()
    assert window.rect().contains(window.status.geometry())
    assert tab.starts.form.editors["side"].value == 256


def test_a_click_on_a_map_that_is_about_to_be_redrawn_opens_no_other_start(window, tab):
    canvas, fine = tab.maps[0], tab.maps[0].scene
    type_in(tab.starts.form.editors["side"], "32")
    coarse = settle(tab).maps[0].scene
    canvas.plot.show(fine)
    canvas.scene, place = coarse, spot(canvas, 1, 12)
    QTest.mouseClick(canvas, LEFT, pos=place)
    assert (canvas.start, window.tabs.currentIndex()) == (None, 2)


def test_a_tables_best_start_opens_in_your_data_and_trains_alike(window):
    window.tabs.setCurrentIndex(3)
    problem = settle(window).problem
    window.tabs.setCurrentIndex(2)
    tab = settle(window)
    found = result(tab)
    assert (tab.scene.problem, window.document.lab.experiments) == (problem, ())
    assert tab.values.plot.heading == "Validation error"
    for _ in range(2):
        window.tabs.setCurrentIndex(2)
        click(settle(window).best)
        assert window.tabs.currentIndex() == 3
    _, opened = results(window)
    assert opened.point == found.ends[found.scores.argmin()].tolist()


def test_a_late_report_may_be_of_methods_that_went_while_the_tab_was_hidden(window, tab):
    one = tab.editor.experiment.multistarts
    tab.editor.edit(replace(tab.editor.experiment, multistarts=one * 2))
    scene = settle(tab).scene
    window.tabs.setCurrentIndex(0)
    tab.editor.edit(replace(tab.editor.experiment, multistarts=one))
    tab.show_report(scene)
    window.tabs.setCurrentIndex(2)
    assert len(settle(tab).scene.comparison.results) == len(tab.methods.cards) == 1


def test_while_a_setting_is_turned_only_the_map_follows_and_then_all_catches_up(tab):
    type_in(tab.starts.form.editors["side"], "48")
    settle(tab)._since_edit.start(60_000)
    before, rows = tab.values.scene, tab.table.rows
    type_in(tab.methods.cards[0].forms[0].editors["theta"], "2")
    wait_until(lambda: tab.worker.is_current and not tab.scene.comparison.running)
    wait_until(lambda: tab.maps[0].is_up_to_date)
    assert tab.maps[0].plot.result.spec.settings["theta"] == 2
    assert (tab.values.scene, tab.table.rows) == (before, rows)
    assert not tab.is_settled
    tab._since_edit.start(0)
    assert settle(tab).values.plot.scene.comparison is tab.scene.comparison
    assert tab.table.rows != rows
    assert not tab.maps[0].plot.scene.steady
