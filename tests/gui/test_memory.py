import gc
import weakref

import pytest

from gui.base import garbage_collection


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.mark.parametrize("new_objects", [0, 5000], ids=["in a lull", "always busy"])
def test_long_lived_garbage_is_collected(qapp, request, new_objects):
    if gc.isenabled():
        gc.disable()
        request.addfinalizer(gc.enable)
    cycle = Cycle()
    watcher = weakref.ref(cycle)
    gc.collect()
    gc.collect(0)
    del cycle
    kept = []
    for _ in range(garbage_collection.MOST_BUSY_TURNS + 2):
        kept.append([[] for _ in range(new_objects)])
        garbage_collection.take_turn()
    assert watcher() is None
