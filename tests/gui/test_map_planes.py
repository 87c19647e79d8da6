"""Choosing a map's plane, and using the map on it."""

import math

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.core.figures.test_planes import BFGS, DESCENT, error, network
from tests.gui.driving import LEFT, click, pick, results, settle, spot, wait_until
from tests.gui.monkey import Monkey, pause


@pytest.fixture
def tab(open_window, tmp_path):
    runs = "".join(f"[[experiment.run]]\n{run}\n" for run in (BFGS, DESCENT.format(0.05)))
    path = tmp_path / "sine.ladera"
    path.write_text(f"format = 1\n[[experiment]]\n[experiment.problem]\n{network(5)}\n{runs}")
    return settle(open_window(path))


def plane_of(tab):
    return settle(tab).map.plot.scene.view.plane


def test_the_plane_follows_the_selection_the_choice_and_the_timeline(tab):
    for run, result in enumerate(results(tab)):
        tab.editor.select(run)
        np.testing.assert_array_equal(plane_of(tab).point, result.end)
    for kind in ("slice", "hessian"):
        pick(tab.planes.picker, kind)
        tab.playback.go_to(9)
        assert plane_of(tab).source.kind == kind
        np.testing.assert_array_equal(plane_of(tab).point, result.trace.points[9])
        grid = tab.surface.plot.scene.grid
        corner = grid.view.point_at(grid.x[3], grid.y[-1])
        assert grid.values[-1, 3] == pytest.approx(error(corner))
    tab.window().document.undo()
    assert plane_of(tab).source.kind == tab.planes.picker.currentData() == "slice"
    pick(tab.planes.picker, "fixed")
    assert plane_of(tab).source.kind == "fixed"


def test_choosing_a_parameter_gives_a_slice(tab):
    pick(tab.problem.axes[0], "b2_1")
    assert plane_of(tab).axes == (15, 1)
    assert tab.planes.picker.currentData() == "slice"


def test_playback_shows_drafts_and_a_pause_the_fine_grid(tab):
    pick(tab.planes.picker, "slice")
    fine = len(settle(tab).scene.grid.x)
    tab.playback.speed.show_value(0.1)
    tab.playback.toggle()
    wait_until(lambda: 0 < tab.scene.view.plane.source.iteration < 60)
    assert len(tab.scene.grid.x) < fine
    tab.playback.toggle()
    assert len(settle(tab).scene.grid.x) == fine
    assert plane_of(tab).source.iteration == tab.playback.iteration


def test_a_frame_of_playback_has_the_path_end_on_its_own_plane(tab):
    tab.editor.select(1)
    pick(tab.planes.picker, "slice")
    settle(tab).playback.toggle()
    # The test is the clock, with two ticks for each frame.
    tab.playback._clock.setInterval(10**6)
    settle(tab)
    points = tab.scene.runs.results[1].trace.points
    for cursor in (5, 9, 14):
        tab.playback._move(cursor - 1)
        assert tab.map.is_up_to_date
        tab.playback._move(cursor)
        np.testing.assert_array_equal(plane_of(tab).point, points[cursor])
        plot = tab.map.plot
        np.testing.assert_allclose(
            plot.paths.by_run[1].head.get_xydata(), plot.contact.get_xydata()
        )
        assert tab.surface.position == cursor


def test_the_plane_holds_still_under_a_dragged_start(tab):
    view, start = tab.scene.view, results(tab)[0].trace.points[0].copy()
    grabbed = spot(tab.map, *view.project(start[None])[0])
    there = grabbed + QPoint(25, 30)
    QTest.mousePress(tab.map, LEFT, pos=grabbed)
    QTest.mouseMove(tab.map, there)
    moved = results(tab)[0].trace.points[0]
    assert tab.scene.view == view
    assert (spot(tab.map, *view.project(moved[None])[0]) - there).manhattanLength() <= 2
    np.testing.assert_allclose(
        moved - start, view.along(moved - start) @ view.directions, atol=1e-12
    )
    QTest.mouseRelease(tab.map, LEFT, pos=there)
    np.testing.assert_array_equal(plane_of(tab).point, results(tab)[0].end)


def test_zooming_keeps_the_plane_and_home_brings_the_paths_back(tab):
    view = tab.scene.view
    QTest.keyClick(tab.map, Qt.Key.Key_Plus)
    zoomed = settle(tab).scene.view
    assert zoomed == view.zoomed(0.8, view.centre)
    click(tab.fit)
    for result in results(tab):
        assert np.abs(np.subtract(tab.scene.view.fractions(result.trace.points), 0.5)).max() < 0.5
    click(tab.home)
    assert settle(tab).scene.view == view


def test_random_use_of_the_planes(tab, tmp_path):
    monkey, problem = Monkey(tab.window(), tmp_path, 0), tab.problem
    controls = [tab.planes.picker] * 3 + [tab.map, tab.surface, tab.fit, tab.home, *problem.axes]
    controls += [problem.all_free, tab.playback.slider, tab.playback.play, tab.table]
    for _ in range(60):
        monkey.use(monkey.random.choice([one for one in controls if one.isVisible()]))
        pause(monkey.random.choice([0, 0, 10]))
    tab.playback.go_to(math.inf)
    plane, experiment = plane_of(tab), tab.editor.experiment
    assert (plane.source.kind if plane else "fixed") == experiment.shown_plane


def test_your_data_has_the_same_planes_flat_and_in_3d(window):
    window.tabs.setCurrentIndex(3)
    tab = settle(window)
    click(tab.surface.in_3d)
    for kind in ("hessian", "slice", "principal"):
        pick(tab.surface.planes.picker, kind)
        scene = settle(tab).surface.solid.plot.scene
        result, grid = scene.featured[1], scene.grid
        x, y = scene.view.project(result.end[None])[0]
        assert scene.view.plane.source.kind == kind
        assert grid.values[np.ix_(grid.y == y, grid.x == x)].item() == pytest.approx(result.value)
