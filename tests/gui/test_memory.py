import gc
import weakref

import pytest

from core.lab.model import Lab
from gui.base import garbage_collection
from tests.gui.driving import pick, settle, wait_until


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.mark.parametrize("new_objects", [0, 1000], ids=["in a lull", "always busy"])
def test_long_lived_garbage_is_collected_but_not_at_once(qapp, request, new_objects):
    if gc.isenabled():
        gc.disable()
        request.addfinalizer(gc.enable)
    cycle = Cycle()
    watcher = weakref.ref(cycle)
    garbage_collection.collect_all()
    del cycle
    kept, turns = [[] for _ in range(1000)], 0
    while watcher() and turns <= garbage_collection.MOST_BUSY_TURNS:
        kept = [kept, [[] for _ in range(new_objects)]]
        garbage_collection.take_turn()
        turns += 1
    assert watcher() is None
    assert turns > garbage_collection.LULL


def test_a_second_window_keeps_nothing_from_being_collected(window, open_window):
    cycle = Cycle()
    watcher = weakref.ref(cycle)
    open_window()
    del cycle
    garbage_collection.collect_all()
    assert watcher() is None


def test_dropped_tabs_and_plots_are_freed_without_the_collector(window, multi, monkeypatch):
    monkeypatch.setattr(gc, "collect", lambda generation=2: 0)
    switched, closed = multi.detail.plot.axes, multi.map.plot.axes
    pick(multi.details.picker, multi.details.picker.itemData(1))
    wait_until(lambda: not vars(switched), 10)
    assert vars(closed)
    window.tabs.setCurrentIndex(2)
    log = weakref.ref(multi.runs.results[0])
    ends = weakref.ref(settle(window).scene.comparison.results[0])
    window.document.open(Lab(), None)
    wait_until(lambda: not (log() or ends() or vars(closed)), 10)
