import pytest

from tests.gui.monkey import Monkey


@pytest.mark.parametrize("tab", range(5))
def test_random_use_raises_nothing(window, tmp_path, tab):
    """pytest-qt fails on any exception in a slot, and the window's fixture on any thread left."""
    window.tabs.setCurrentIndex(tab)
    monkey = Monkey(window, tmp_path, seed=tab)
    monkey.play(120)
    assert len(monkey.history) > 80
