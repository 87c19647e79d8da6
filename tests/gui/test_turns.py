"""Work that is spread over turns of the event loop, and whatever happens between its steps."""

import sys
from copy import copy
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication

from core.base.i18n import tr
from core.lab.model import Lab
from gui.base import turns
from gui.plots.canvas import Canvas
from gui.plots.fonts import QuickAgg
from gui.plots.interactive import DiagramCanvas
from gui.plots.layers import layers
from gui.tabs.tab import Tab
from tests.benchmarks.tour import every_panel, every_plot
from tests.gui.driving import settle, wait_until


class Clock:
    """Each turn has time for one step."""

    now = 0.0

    def perf_counter(self):
        self.now += 0.6 * turns.TURN_SECONDS
        return self.now


@pytest.fixture
def stepwise(monkeypatch):
    monkeypatch.setattr(turns, "time", Clock())


def test_jobs_go_in_order_and_outlive_one_that_fails(qtbot, stepwise):
    def job(name):
        for step in range(2):
            done.append(f"{name}{step}")
            yield 1 / (name != "b")

    done, queue = [], turns.Turns(owner := QObject())
    with qtbot.capture_exceptions() as errors:
        for name in "abc":
            queue.add(job(name))
        wait_until(lambda: queue.is_idle)
    assert done == ["a0", "a1", "b0", "c0", "c1"]
    assert [kind for kind, *_ in errors] == [ZeroDivisionError]
    del owner


@pytest.mark.parametrize("index", [1, 2, 3])
def test_a_background_in_pieces_is_the_one_that_matplotlib_draws(window, index):
    window.tabs.setCurrentIndex(index)
    tab, kinds = settle(window), set()
    for _, act in [("", bool), *every_plot(tab), *(every_panel(tab) if index == 1 else ())][:14]:
        act()
        for canvas in settle(tab).findChildren(Canvas):
            if canvas.plot and canvas.kind not in kinds:
                kinds.add(canvas.kind)
                figure, own = canvas.plot.figure, canvas.plot.figure.canvas
                for layer in layers(figure):
                    layer.draw(own.get_renderer())
                pieces = np.array(own.buffer_rgba())
                (agg := FigureCanvasAgg(figure)).draw()
                figure.set_canvas(own)
                assert np.array_equal(pieces, agg.buffer_rgba()), canvas.kind
    assert len(kinds) > 4


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize("style", [{}, {"weight": "bold", "rotation": 90}, {"style": "italic"}])
def test_fonts_in_memory_draw_what_their_files_do(style):
    pictures = []
    for kind in (QuickAgg, FigureCanvasAgg):
        agg = kind(Figure((2, 2), 130))
        agg.figure.text(0.1, 0.1, "Año ∇F w¹₂ 学", **style)
        agg.draw()
        pictures.append(np.array(agg.buffer_rgba()))
    assert np.array_equal(*pictures)
    assert pictures[0].min() < 100


def test_a_plot_is_never_seen_half_drawn(single, stepwise):
    def note():
        if (picture := single.map.grab().toImage()) not in seen:
            seen.append(picture)
        return single.is_settled

    seen = [single.map.grab().toImage()]
    single.editor.look(single.editor.view.zoomed(0.5, (0, 0)))
    while not note():
        QApplication.processEvents()
    assert len(seen) == 2


def test_a_drawing_that_was_broken_off_is_done_again(window, single, stepwise):
    whole, view = single.map.grab().toImage(), single.editor.view
    single.editor.look(view.zoomed(0.5, (0, 0)))
    settle(single).editor.look(view)
    while single.map.plot.scene.view != view:
        QApplication.processEvents()
    assert not single.map.is_up_to_date
    window.tabs.setCurrentIndex(4)
    settle(window)
    window.tabs.setCurrentIndex(0)
    assert settle(window).map.grab().toImage() == whole


def test_a_tab_can_be_dropped_in_the_middle_of_a_drawing(single, monkeypatch):
    lost = []
    monkeypatch.setattr(sys, "unraisablehook", lost.append)
    single.map.show_scene(replace(single.scene, grid=copy(single.scene.grid)))
    next(steps := single.redraws._draw_next())
    queue, window = single.redraws, single.window()
    window.document.open(Lab(), None)
    wait_until(lambda: not vars(queue))
    del steps
    assert not lost


def test_nothing_is_painted_between_one_tab_and_the_next(window, stepwise):
    class Watcher(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Paint:
                tabs.append(window.tabs.current)
            return False

    tabs = []
    window.tabs.installEventFilter(watcher := Watcher())
    window.document.open(Lab(), None)
    assert {*tabs, settle(window), *tabs} == {window.tabs.current}
    assert tabs
    window.tabs.removeEventFilter(watcher)


@pytest.mark.parametrize("steps", [1, 3, 5, 7])
def test_a_tab_that_is_outdated_while_it_is_built_is_replaced(window, stepwise, steps):
    window.tabs.setCurrentIndex(4)
    for _ in range(steps):
        QApplication.processEvents()
    window.tabs.editor.show_experiment(None)
    window.set_language("es")
    tab = settle(window)
    assert tab.fit.text() == tr("Fit paths") != "Fit paths"
    wait_until(lambda: window.findChildren(Tab) == [tab])
    window.set_language("en")


def test_every_run_of_many_gets_its_card(single):
    experiment = single.editor.experiment
    single.editor.edit(replace(experiment, runs=experiment.runs * 7))
    single.editor.select(30)
    titles = [card.title.text() for card in settle(single).run_list.cards]
    assert titles == single.editor.experiment.run_titles()
    assert single.run_list.cards[30].isAncestorOf(single.run_list.settings)


@pytest.mark.parametrize("steps", [0, 4])
def test_a_zoom_while_a_tab_is_built_reaches_every_diagram(window, stepwise, steps):
    def heights():
        for index in (1, 0):
            window.tabs.setCurrentIndex(index)
            yield settle(window).findChild(DiagramCanvas).minimumHeight()

    window.tabs.setCurrentIndex(1)
    for _ in range(steps):
        QApplication.processEvents()
    assert window.tabs.current is None
    window.lecturing.set_zoom(1.25)
    zoomed = list(heights())
    window.lecturing.set_zoom(1.0)
    assert zoomed == [round(1.25 * height) for height in heights()]


@pytest.mark.parametrize("steps", [0, 4])
def test_f9_and_a_table_wait_for_the_tab_that_is_being_built(window, stepwise, steps, tmp_path):
    (path := tmp_path / "t.csv").write_text("a,b\n" + "".join(f"{k},{k * k}\n" for k in range(30)))
    for ask, is_done in [
        (lambda: window.tabs.setCurrentIndex(4), lambda: settle(window).map.is_filling),
        (lambda: window.tabs.take_table(path), lambda: window.tabs.editor.index is not None),
    ]:
        ask()
        for _ in range(steps):
            QApplication.processEvents()
        assert window.tabs.current is None
        window.lecturing.fill()
        wait_until(is_done, 10)
