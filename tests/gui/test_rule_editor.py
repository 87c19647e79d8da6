"""Typing an update beside the map."""

import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from core.lab import labfile
from tests.gui.driving import click, pick, results, settle, trigger, type_in

GUIDED = """format = 1
{guide}
[[experiment]]
[experiment.problem]
kind = "formula"
formula = "x^2 + 3y^2"
[[experiment.run]]
method = "rule"
rule = "v = b*v + g\\r\\nx = x - a*v"
constants = {{ a = 0.1, b = 0.5 }}
[[experiment.run]]
method = "adam"
"""


def new_rule(tab):
    trigger(tab.run_list.menu, "Type your own rule")
    return tab.run_list.settings.rule


def first_step(tab):
    """As a multiple of the gradient."""
    points = results(tab)[-1].trace.points
    return (points[0] - points[1]) / tab.editor.experiment.problem.gradient(points[0])


def test_the_path_follows_the_text_and_the_spinners(single):
    editor = new_rule(single)
    assert results(single)[-1].ending.shape == "minimum"
    type_in(editor.form.editors["constants.alpha"], "0,3")
    assert_allclose(first_step(single), 0.3)
    editor.box.setFocus()
    QTest.keyClicks(editor.box, "*beta")
    assert list(editor.form.editors) == ["constants.alpha", "constants.beta"]
    assert_allclose(first_step(single), 0.3 * 0.9)
    type_in(editor.box, "x -= 2*alpha*g", enter=False)
    assert_allclose(first_step(single), 0.6)


def test_a_mistake_is_underlined_and_kept_and_can_be_undone(single, user, tmp_path):
    window, editor = single.window(), new_rule(single)
    good = results(single)[-1].trace.points
    QTest.keyClicks(editor.box, "/sqr(g")
    (mark,) = editor.box.extraSelections()
    assert (mark.cursor.selectedText(), editor.mistake.text()[:18]) == ("sqr", "Line 1, column 17:")
    assert not single.map.isEnabled()
    window.hand_in()
    assert "has a mistake" in user.messages.pop()
    single.editor.select(0)
    assert "mistake" in single.run_list.cards[-1].note.text()
    window.tabs.rebuild()
    tab = settle(window)
    tab.editor.select(6)
    box = tab.run_list.settings.rule.box
    assert box.toPlainText() == "x = x - alpha*g/sqr(g"
    window.document.save(tmp_path / "work.ladera")
    assert labfile.load(tmp_path / "work.ladera").experiments[0].runs[-1].draft == box.toPlainText()
    window.document.undo()
    while tab.editor.experiment.runs[-1].settings["rule"] != "x = x - alpha*g":
        window.document.undo()
    assert (box.toPlainText(), box.extraSelections()) == ("x = x - alpha*g", [])
    assert_array_equal(results(tab)[-1].trace.points, good)
    assert tab.map.isEnabled()


def test_control_z_in_the_box_is_the_labs_undo(single, qtbot):
    box = new_rule(single).box
    qtbot.waitUntil(box.hasFocus)
    QTest.keyClicks(box, "2")
    QTest.keyClick(box, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert single.editor.experiment.runs[-1].settings["rule"] == box.toPlainText()
    assert box.toPlainText() == "x = x - alpha*g"


def test_edit_as_a_rule_keeps_the_path_with_the_rate_that_was_chosen(formulas):
    trigger(formulas.run_list.menu, "Adam")
    before = results(formulas)[-1].trace.points
    click(formulas.run_list.cards[-1].as_rule)
    box = formulas.run_list.settings.rule.box
    assert_allclose(results(formulas)[-1].trace.points, before, rtol=1e-9)
    assert box.toPlainText().startswith("m = beta1*m") and not box.verticalScrollBar().maximum()
    formulas.editor.select(1)
    button = formulas.run_list.cards[1].as_rule
    assert not button.isEnabled() and "line search" in button.toolTip()
    pick(formulas.run_list.settings.form.editors["step"], "fixed")
    assert button.isEnabled()


def test_multi_start_takes_the_rule_that_was_typed_and_edits_its_own(single):
    window = single.window()
    QTest.keyClicks(new_rule(single).box, "/2")
    window.tabs.setCurrentIndex(2)
    tab = settle(window)
    trigger(tab.methods.cards[0].menu, "Type your own rule")
    box = tab.methods.cards[0].rule.box
    assert box.toPlainText() == "x = x - alpha*g/2"
    type_in(box, "x -= solve(H, g", enter=False)
    assert not tab.table.isEnabled()
    QTest.keyClicks(box, ")")
    assert set(settle(window).scene.comparison.results[0].iterations) == {1}


@pytest.mark.parametrize("guide", ["", 'lock = ["rule", "constants"]', 'hide = ["rule"]'])
def test_a_lab_can_lock_or_hide_a_rule(open_window, tmp_path, guide):
    (path := tmp_path / "guided.ladera").write_text(GUIDED.format(guide=guide))
    tab = open_window(path).tabs.current
    editor = tab.run_list.settings.rule
    assert not tab.window().document.modified
    assert editor.box.isReadOnly() == bool(guide)
    assert editor.box.isHidden() == ("hide" in guide)
    assert editor.form.isEnabled() == ("lock" not in guide)
    tab.editor.select(1)
    assert tab.run_list.cards[1].as_rule.isHidden() == bool(guide)


def test_no_rule_is_offered_where_there_is_no_gradient(open_window):
    menu = open_window(labfile.builtin_labs()["book-04-perceptron"]).tabs.current.run_list.menu
    menu.aboutToShow.emit()
    action = menu.actions()[-1]
    assert not action.isEnabled() and "rule — It needs a gradient" in action.text()


def test_an_altered_method_loses_its_name_and_a_slip_is_remarked_on(single):
    single.editor.select(0)
    single.run_list.settings.edit_as_rule()
    editor = single.run_list.settings.rule
    editor.begin_typing()
    QTest.keyClicks(editor.box, " # mine")
    assert single.editor.experiment.runs[0].name == "Steepest descent (rule)"
    assert editor.caution.isHidden()
    type_in(editor.box, "x -= alpha*g/|g|", enter=False)
    assert single.editor.experiment.runs[0].name == "Steepest descent (altered)"
    assert not editor.caution.isHidden() and "norm(v)" in editor.caution.text()
