"""Typing a formula: what follows it, what stays, and what is greyed out."""

import numpy as np
import pytest
from PySide6.QtTest import QTest

from core.lab import labfile
from tests.gui.driving import results, settle, type_in


@pytest.fixture(params=[4, 2], ids=["formulas", "multi-start"])
def tab(request, open_window, tmp_path):
    path = tmp_path / "own.ladera"
    path.write_text(
        'format = 1\n[[experiment]]\n[experiment.problem]\nkind = "formula"\n'
        'formula = "(x - 1)^2 + 3 (y + 0.5)^2"\n'
        '[[experiment.run]]\nmethod = "bfgs"\nstart = [-1.5, 0.25]\nmax_iterations = 77\n'
        '[[experiment.multistart]]\nmethod = "bfgs"\nstarts = 16\n'
    )
    window = open_window(path)
    window.tabs.setCurrentIndex(request.param)
    return settle(window)


def paste(tab, text):
    tab.problem.formula.line.selectAll()
    tab.problem.formula.line.insert(text)
    return settle(tab).editor.experiment


def darkest(tab, widget):
    """As it shows in the window, from 0 to 255."""
    corner = widget.mapTo(tab, widget.rect().topLeft())
    image = tab.grab(widget.rect().translated(corner)).toImage()
    return np.frombuffer(image.constBits(), np.uint8).min()


def test_a_refused_formula_greys_out_the_results_and_none_is_exported(tab, user):
    window, shown = tab.window(), [tab.table, tab.canvases[0]]
    tab.problem.formula.line.end(False)
    QTest.keyClicks(tab.problem.formula.line, " +")
    assert not any(widget.isEnabled() for widget in shown)
    assert all(darkest(tab, widget) > 150 for widget in shown)
    for index in (4, 2):
        window.tabs.setCurrentIndex(index)
        assert not settle(window).table.isEnabled()
        assert window.tabs.current.problem.formula.line.text().endswith(" +")
    window.tabs.setCurrentIndex(1)
    window.export_everything(False)
    window.hand_in()
    assert ["has a mistake" in message for message in user.messages] == [True, True]
    assert window.tabs.current.problem.formula.mistake.isVisible()
    paste(window.tabs.current, "x^2 + y^2")
    window.tabs.setCurrentIndex(window.tabs.editors.index(tab.editor))
    settle(window)
    assert all(widget.isEnabled() and darkest(tab, widget) < 100 for widget in shown)


def test_a_refused_formula_outlasts_a_change_of_language_but_not_an_undo(tab):
    window = tab.window()
    paste(tab, "x^2 + y^2")
    paste(tab, "𝑥² + foo")
    window.tabs.rebuild()
    editor = settle(window).problem.formula
    editor.line.returnPressed.emit()
    assert editor.line.selectedText() == "foo"
    assert not window.tabs.current.table.isEnabled()
    window.document.undo()
    assert editor.line.text() == "(x - 1)^2 + 3 (y + 0.5)^2"
    assert window.tabs.current.table.isEnabled()
    assert not editor.mistake.isVisible()


def test_a_small_edit_keeps_the_map_the_start_and_the_settings(tab):
    before = tab.editor.experiment
    after = paste(tab, "(x - 1.95)^2 + 30 (y + 0.5)^2")
    assert after.shown_view(0) == before.shown_view(0)
    assert (after.runs, after.multistarts) == (before.runs, before.multistarts)


def test_an_edit_that_moves_the_minimum_away_is_followed(tab):
    after = paste(tab, "(x - 100)^2 + 3 (y + 0.5)^2")
    view, starts, run = after.shown_view(0), after.multistarts[0].starts, after.runs[0]
    assert 10 < view.low[0] < min(100, run.start[0]) < view.high[0]
    assert (starts.low, starts.high, starts.count) == (view.low, view.high, 16)
    assert run.settings["max_iterations"] == 77


def test_half_typed_formulas_leave_no_trace(tab):
    before = tab.editor.experiment
    type_in(tab.problem.formula.line, "(x - 1)^2 + 3 (y + 0.5)^2 + x y")
    after = settle(tab).editor.experiment
    assert (after.runs, after.multistarts) == (before.runs, before.multistarts)


@pytest.mark.parametrize(
    ("text", "minimum", "note"),
    [
        ("t^4 + 32t", [-2], "x₁ = t."),
        ("x1^2 + 2 (x2 - 9)^2 + 3 x3^2", [0, 9, 0], ""),
        ("-cos(x)cos(y)exp(-(x-pi)^2-(y-pi)^2)", [np.pi, np.pi], ""),
        ("+".join(f"(x{k} - {k})^2" for k in range(1, 51)), range(1, 51), ""),
    ],
    ids=["curve", "three", "easom", "fifty"],
)
def test_starts_and_maps_follow_a_new_formula(tab, text, minimum, note):
    window = tab.window()
    type_in(tab.problem.formula.line, text)
    experiment = settle(tab).editor.experiment
    assert tab.problem.formula.note.text() == note
    starts = experiment.multistarts[0].starts
    assert (np.diff([starts.low, minimum, starts.high], axis=0) > 0).all()
    assert labfile.loads(labfile.dumps(window.document.lab)).experiments[0].runs == experiment.runs
    window.tabs.setCurrentIndex(4)
    assert results(window.tabs.current)[0].point == pytest.approx(list(minimum), abs=1e-4)


def test_a_variable_that_is_skipped_is_named(formulas):
    assert paste(formulas, "x1^2 + x3^2").problem.size == 3
    assert formulas.problem.formula.note.text() == "F does not depend on x₂."
