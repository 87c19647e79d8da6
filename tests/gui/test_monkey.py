import pytest

from core.lab import labfile
from tests.gui.driving import settle
from tests.gui.monkey import (
    CaseMonkey,
    CompareMonkey,
    LectureMonkey,
    MarkingMonkey,
    Monkey,
    NetworkMonkey,
    RuleMonkey,
    SeriesMonkey,
    StudentMonkey,
    TrialMonkey,
)


@pytest.mark.parametrize("tab", range(5))
def test_random_use_raises_nothing(window, tmp_path, tab):
    """pytest-qt fails on any exception in a slot, and the window's fixture on any thread left."""
    window.tabs.setCurrentIndex(tab)
    monkey = Monkey(window, tmp_path, seed=tab)
    monkey.play(120)
    assert len(monkey.history) > 80


def test_random_lecturing_raises_nothing(window, tmp_path):
    monkey = LectureMonkey(window, tmp_path, seed=0)
    monkey.play(100)
    assert {"&Larger", "Fill the &window with a plot"} & set(monkey.history)


def test_random_answering_raises_nothing(window, tmp_path):
    StudentMonkey(window, tmp_path, seed=0).play(150)
    lab = labfile.loads(labfile.dumps(window.document.lab))
    assert lab.student
    assert lab.answers or lab.pins


def test_random_marking_raises_nothing(window, tmp_path):
    monkey = MarkingMonkey(window, tmp_path, seed=0)
    monkey.play(40)
    assert "AnswerPanel" in {kind.__name__ for kind in monkey.visits}


def test_random_use_of_the_view_as_a_student_raises_nothing(window, tmp_path):
    monkey = TrialMonkey(window, tmp_path, seed=0)
    monkey.play(30)
    assert "StudentView" in {kind.__name__ for kind in monkey.visits}
    assert not window.document.modified


def test_random_edits_to_a_network_raise_nothing(window, tmp_path):
    NetworkMonkey(window, tmp_path, seed=0).play(150)
    assert window.document.can_undo
    assert labfile.loads(labfile.dumps(window.document.lab)).experiments


@pytest.mark.parametrize("tab", [2, 4])
def test_random_edits_to_a_rule_raise_nothing(window, tmp_path, tab):
    window.tabs.setCurrentIndex(tab)
    monkey = RuleMonkey(window, tmp_path, seed=tab)
    monkey.play(80)
    assert monkey.history.count("CodeBox Rule") > 5
    assert labfile.loads(labfile.dumps(window.document.lab)).experiments


@pytest.mark.parametrize("tab", [3, 4])
def test_random_use_of_a_comparison_raises_nothing(window, tmp_path, tab):
    window.tabs.setCurrentIndex(tab)
    settle(window)
    monkey = CompareMonkey(window, tmp_path, seed=tab)
    monkey.play(100)
    assert "Spinner Repeats" in monkey.history
    assert labfile.loads(labfile.dumps(window.document.lab), is_draft=True)


def test_random_use_of_a_series_raises_nothing(window, tmp_path):
    window.tabs.setCurrentIndex(3)
    settle(window).take_table({"example": "demand"})
    monkey = SeriesMonkey(window, tmp_path, seed=0)
    for _ in range(15):
        settle(window)
        monkey.play(10)
    assert {"QLineEdit Lags", "Spinner Horizon"} < {*monkey.history}
    assert labfile.loads(labfile.dumps(window.document.lab)).experiments


def test_random_use_of_a_trained_network_raises_nothing(window, tmp_path):
    window.tabs.setCurrentIndex(3)
    tab = settle(window)
    monkey = CaseMonkey(window, tmp_path, seed=0)
    monkey.play(150)
    assert "case" in tab.panels.built
    assert "Picker Plot" in monkey.history


def test_random_drags_of_a_boundary_raise_nothing(window, tmp_path):
    window.files.open(next(name for name in labfile.builtin_labs() if "perceptron" in name))
    settle(window).editor.show_experiment(1)
    settle(window)
    monkey = NetworkMonkey(window, tmp_path, seed=1)
    monkey.play(80)
    assert "boundary" in monkey.history
