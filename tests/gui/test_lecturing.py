import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from core.lab.model import Lab
from gui.plots.canvas import Canvas
from gui.plots.export_dialog import ExportDialog
from gui.plots.stage import stage_of
from gui.plots.tools import PlotTools
from tests.gui.driving import drag, pick, run_for, settle, spot, trigger, type_in, wait_until

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def tools_of(canvas):
    return next(one for one in canvas.window().findChildren(PlotTools) if one.canvas is canvas)


def press(window, key, modifiers=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(QApplication.focusWidget() or window, key, modifiers)
    return settle(window)


def shown_canvases(window):
    return [canvas for canvas in window.findChildren(Canvas) if canvas.isVisible()]


def fill_each(window):
    settle(window)
    for canvas in shown_canvases(window):
        before = canvas.parentWidget(), canvas.size().toTuple()
        tools_of(canvas).fill.click()
        settle(window)
        assert stage_of(window).size() == window.centralWidget().size()
        assert canvas.isVisible()
        assert canvas.width() > 0.7 * window.width()
        assert canvas.plot.figure.bbox.width == pytest.approx(canvas.width(), abs=1)
        press(window, Key.Key_Escape)
        assert stage_of(window) is None
        assert canvas.isVisible()
        assert canvas.parentWidget() is before[0]
        assert canvas.size().toTuple() == pytest.approx(before[1], abs=1)


@pytest.mark.parametrize("tab", [1, 2, 3])
def test_every_plot_fills_the_window_and_goes_back(window, tab):
    window.tabs.setCurrentIndex(tab)
    fill_each(window)


@pytest.mark.parametrize("panel", ["inspector", "point", "sweep"])
def test_so_do_the_plots_under_explore(window, single, panel):
    single.panels.open(panel)
    fill_each(window)


def test_a_filling_map_is_live_and_names_its_runs_at_200_percent(window, single):
    window.resize(1024, 740)
    window.lecturing.set_zoom(2.0)
    single.playback.toggle()
    press(window, Key.Key_F9)
    stage = stage_of(window)
    assert stage.canvas is single.map
    assert single.playback.is_playing
    assert stage.isAncestorOf(single.playback)
    assert single.playback.minimumSizeHint().width() <= stage.width()
    press(window, Key.Key_F6)
    assert single.map.position == 0
    assert single.map.plot.figure.dpi >= 2 * 96
    assert list(stage.legend.scene.names) == single.editor.experiment.run_titles()
    assert not stage.legend.geometry().intersects(single.map.geometry())
    drag(single.map, spot(single.map, 0, -2), spot(single.map, -1.5, 0.5))
    start = settle(window).runs.results[0].trace.points[0]
    np.testing.assert_allclose(start, [-1.5, 0.5], atol=0.03)
    for _ in range(15):
        press(window, Key.Key_Tab)
        assert stage.isAncestorOf(QApplication.focusWidget())
    press(window, Key.Key_F9)
    # What was covered has caught up.
    assert single.curves.plot.paths.by_run[0].result is single.runs.results[0]


def test_a_filling_surface_turns(window, single):
    tools_of(single.surface).toggle()
    before = settle(window).scene.angles
    drag(single.surface, QPoint(500, 200), QPoint(600, 200))
    assert settle(window).scene.angles[0] == pytest.approx(before[0] - 60)


@pytest.mark.parametrize("change", ["tab", "language", "lab", "panel", "hidden"])
def test_a_plot_that_goes_away_gives_the_window_back(window, single, change):
    canvas = single.problem.diagram if change == "hidden" else single.surface
    tools_of(canvas).toggle()
    {
        "tab": lambda: window.tabs.setCurrentIndex(1),
        "language": lambda: window.set_language("es"),
        "lab": lambda: window.document.open(Lab(), None),
        "panel": lambda: single.panels.open("theory"),
        "hidden": canvas.hide,
    }[change]()
    tab = settle(window)
    assert stage_of(window) is None
    assert tab.playback.isVisible()
    assert tab.isAncestorOf(tab.playback)
    assert tab.map.isVisible()
    assert not tab.map.is_covered


def test_escape_leaves_the_plot_and_then_full_screen(window):
    press(window, Key.Key_F11)
    press(window, Key.Key_F9)
    press(window, Key.Key_Escape)
    assert window.isFullScreen()
    assert stage_of(window) is None
    press(window, Key.Key_Escape)
    assert not window.isFullScreen()


def test_the_zoom_keys_scale_text_and_plots_and_come_back(window, single):
    def sizes():
        return (single.table.font().pointSizeF(), single.map.plot.figure.dpi,
                single.table.rowHeight(0), single.run_list.width())  # fmt: skip

    before, view = sizes(), single.editor.view
    single.map.setFocus()
    modifiers = Qt.KeyboardModifier
    for key, more, zoom in (
        (Key.Key_Plus, modifiers.NoModifier, 1.1),
        (Key.Key_Plus, modifiers.KeypadModifier, 1.25),
        (Key.Key_Minus, modifiers.KeypadModifier, 1.1),
        (Key.Key_Equal, modifiers.NoModifier, 1.25),
    ):
        press(window, key, CTRL | more)
        np.testing.assert_allclose(sizes()[:2], np.multiply(before[:2], zoom))
    assert all(np.greater(sizes(), before))
    press(window, Key.Key_0, CTRL)
    assert (sizes(), single.editor.view) == (before, view)


@pytest.mark.parametrize(("language", "zoom"), [("es", 1.0), ("en", 3.0)])
def test_every_tab_fits_a_projector_at_any_remembered_zoom(open_window, language, zoom):
    first = open_window()
    first.lecturing.set_zoom(zoom)
    first.preferences.language = language
    window = open_window()
    assert window.lecturing.zoom == zoom
    window.resize(1024, 700)
    run_for(200)
    for index in range(window.tabs.count()):
        window.tabs.setCurrentIndex(index)
        settle(window)
        page = window.tabs.currentWidget()
        assert window.size().toTuple() == (1024, 700)
        assert page.horizontalScrollBar().maximum() == page.verticalScrollBar().maximum() == 0, (
            index
        )


def preview_of(canvas):
    trigger(tools_of(canvas).export.menu(), "Export with")
    return canvas.window().findChildren(ExportDialog)[-1]


def test_the_preview_is_the_file_and_its_choices_are_remembered(window, single, user, tmp_path):
    dialog = preview_of(single.map)
    pick(dialog.preset, "slide")
    pick(dialog.unit, "in")
    assert dialog.sides[0].value == 10
    type_in(dialog.sides[1], "5,5", enter=False)
    dialog.sides[1].commit()
    dialog.font_size.stepBy(50)
    wait_until(lambda: dialog.is_settled)
    assert "no room" in dialog.message.text()
    assert not dialog.ok.isEnabled()
    dialog.font_size.stepBy(-50)
    dialog.title.setText("$\\nope{$")
    dialog.grey.click()
    wait_until(lambda: dialog.is_settled)
    assert not window.exporter.is_busy
    dialog.picture.pixmap().save(str(tmp_path / "preview.png"))
    user.files.append(tmp_path / "map.png")
    dialog.ok.click()
    wait_until(lambda: not window.exporter.is_busy)
    images = [Image.open(tmp_path / name).convert("RGB") for name in ("map.png", "preview.png")]
    assert images[0].size == (2000, 1100)
    file, preview = (np.asarray(image.resize((100, 55)), float) for image in images)
    assert np.abs(file - preview).mean() < 2
    again = preview_of(single.map)
    assert (again.sides[1].value, again.font_size.value, again.title.text()) == (
        5.5,
        15,
        "$\\nope{$",
    )
    assert again.grey.isChecked()
    # Closed while its picture is being drawn.
    run_for(100)
    again.reject()
    run_for(400)


@pytest.mark.parametrize(
    "kept", ["nonsense", {"width": 1e9}, dict.fromkeys(["width", "font"], "x")]
)
def test_damaged_preferences_give_the_usual_choices(window, single, kept):
    window.preferences.picture = kept
    dialog = preview_of(single.map)
    assert dialog.options().size == (16, 12)
    dialog.reject()


def test_a_gif_can_be_cancelled_under_a_filling_plot_and_leaves_nothing(
    window, single, user, tmp_path
):
    (folder := tmp_path / "out").mkdir()
    tools_of(single.detail).toggle()
    user.files.append(folder / "a")
    trigger(tools_of(single.detail).export.menu(), "Export the playback")
    wait_until(lambda: any(folder.iterdir()))
    cancel = window.status.cancel
    assert window.childAt(cancel.mapTo(window, cancel.rect().center())) is cancel
    cancel.click()
    assert not any(folder.iterdir())


def test_only_plots_that_follow_the_timeline_offer_a_gif(window, single):
    def offers(canvas):
        menu = tools_of(canvas).export.menu()
        menu.aboutToShow.emit()
        return any("GIF" in action.text() and action.isVisible() for action in menu.actions())

    assert all(map(offers, single.canvases))
    single.panels.open("point")
    panel = settle(window).panels.current
    panel.in_3d.click()
    settle(window)
    assert panel.solid.scene
    assert not any(map(offers, (single.problem.diagram, panel.section, panel.solid)))


def test_a_tables_fit_exports_as_it_learns(window, user, tmp_path):
    window.tabs.setCurrentIndex(3)
    tab = settle(window)
    pick(tab.playback.speed, 4.0)
    tab.fit.switch_to(next(kind for kind in tab.fit._kinds if kind.key == "confusion"))
    canvas = tab.fit.canvas
    assert canvas.scenes(0).confusion(0).trace() < canvas.scenes(np.inf).confusion(0).trace()
    user.files.append(tmp_path / "fit")
    trigger(tab.fit.export.menu(), "Export the playback")
    wait_until(lambda: not window.exporter.is_busy)
    with Image.open(tmp_path / "fit.gif") as gif:
        assert gif.n_frames == 48
