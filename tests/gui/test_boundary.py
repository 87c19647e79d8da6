import numpy as np
import pytest

from core.figures.runs.input_plane import InputPlane
from core.lab import labfile
from tests.core.figures.reading import texts
from tests.gui.driving import drag, results, settle, spot

LAB = """format = 1
{guide}
[[experiment]]
[experiment.problem]
kind = "network"
layers = [2, 1]
transfer = ["hardlim"]
inputs = [[0, 0], [0, 1], [1, 0], [1, 1]]
targets = [0, 0, 0, 1]
[[experiment.run]]
method = "perceptron"
start = [0, 1, -0.5]
"""


def opened(open_window, tmp_path, guide=""):
    (path := tmp_path / "and.ladera").write_text(LAB.format(guide=guide))
    tab = open_window(path).tabs.current
    assert tab.detail.kind is InputPlane
    return tab


def drag_handle(tab, handle, x, y):
    canvas = settle(tab).detail
    drag(canvas, spot(canvas, *canvas.plot.marks.handles.get_xydata()[handle]), spot(canvas, x, y))
    return results(tab)[0]


def test_dragging_the_boundary_sets_the_start_and_shows_what_is_wrong(open_window, tmp_path):
    tab = opened(open_window, tmp_path)
    problem = tab.editor.experiment.problem
    drag_handle(tab, 0, 0.3, 1.2)
    solved = drag_handle(tab, 1, 1.2, 0.3)
    assert solved.end == pytest.approx(np.array([1, 1, -1.5]) / 2**0.5, abs=0.03)
    assert (solved.iterations, solved.ending.cause) == (0, "solved")

    assert drag_handle(tab, 1, 0.6, -0.2).iterations > 0
    assert tab.detail.plot.wrong.get_xydata().tolist() == [[1, 0]]
    assert tab.editor.experiment.problem is problem
    tab.editor.document.undo()
    assert results(tab)[0].point == solved.point


def test_a_locked_start_has_no_handles(open_window, tmp_path):
    tab = settle(opened(open_window, tmp_path, 'lock = ["start"]'))
    assert not len(tab.detail.plot.marks.handles.get_xydata())


def test_the_books_perceptrons_start_with_their_boundaries_in_sight(window):
    window.files.open(next(name for name in labfile.builtin_labs() if "perceptron" in name))
    for index in settle(window).editor.choices:
        window.tabs.current.editor.show_experiment(index)
        plot = settle(window).detail.plot
        assert len(plot.marks.first.get_xydata())
        assert "Perceptron rule" in texts(plot)


def test_a_hint_is_shown_whole_or_not_at_all(single):
    note = single._main.note
    needed = note.fontMetrics().horizontalAdvance(note.text())
    for width, is_shown in ((needed + 5, True), (needed - 20, False)):
        note.setFixedWidth(width)
        pixels = np.frombuffer((image := note.grab().toImage()).constBits(), np.uint32)
        assert (len(np.unique(pixels)) > 1) == is_shown, image.size()
