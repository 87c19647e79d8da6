"""Formulas, the inspector, theory, sweeps, guided labs and the hand-in."""

import re

import pytest
from PySide6.QtGui import QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QMenu

from core.lab import labfile
from gui.controls.help_pages import Page
from tests.gui.driving import (
    LEFT,
    click,
    column,
    pick,
    results,
    settings_of,
    settle,
    spot,
    trigger,
    type_in,
)


def explore(tab, name):
    trigger(tab.panels.button.menu(), name)
    return settle(tab).panels.current


def open_lab(window, name):
    window.files.open(name)
    return settle(window)


def test_a_typed_formula_is_followed_and_a_mistake_pointed_at(formulas):
    editor = formulas.problem.formula
    type_in(editor.line, "(x-1)^2 + 3(y+0,5)^2")
    assert results(formulas)[2].point == pytest.approx([1, -0.5])
    type_in(editor.line, "(x-1)^2 + foo(y)")
    assert editor.line.selectedText() == "foo"
    assert editor.mistake.isVisible()
    pick(editor.presets, "rosenbrock")
    assert results(formulas)[2].trace.points[[0, -1]].ravel() == pytest.approx([-1.2, 1, 1, 1])
    assert not editor.mistake.isVisible()


def test_a_quadratic_can_be_set_by_eigenvalues_and_angle(formulas):
    pick(formulas.problem.kind, "quadratic")
    spinners = formulas.problem.settings.numbers.spinners
    for place, text in ((6, "10"), (7, "2"), (8, "90")):
        type_in(spinners[place], text)
    assert [spinners[place].value for place in range(4)] == [2, 0, 0, 10]


def test_the_inspector_follows_the_cursor_and_marks_the_map(single):
    single.editor.select(0)
    panel = explore(single, "Step")
    assert panel.title.text().endswith("k = 0 → 1")
    click(single.playback.forward)
    assert settle(single).map.plot.marks.lines["step"].get_visible()
    assert f"{results(single)[0].trace.points[2, 0]:.5g}"[1:] in panel.sheet.toPlainText()
    click(single.panels.closer)
    assert not settle(single).map.plot.marks.lines["step"].get_visible()
    assert single.curves.isVisible()


def test_theory_and_the_spinner_give_each_methods_own_limit(single):
    text = explore(single, "Theory").sheet.toPlainText()
    assert all(number in text for number in ("0.92593", "0.69444", "2.16", "0.144"))
    assert single.run_list.settings.form.editors["rate"].limit.text() == "max 0.6944"


def test_a_click_on_a_sweep_uses_that_setting(single):
    single.editor.select(0)
    panel = explore(single, "Parameter")
    QTest.mouseClick(panel.canvas, LEFT, pos=spot(panel.canvas, 0.62, 0.5))
    assert results(single)[0].iterations < 25
    type_in(panel.rows[0].high, "0")
    assert settle(single).editor.experiment.runs[0].sweep is None


def test_a_click_anywhere_on_the_star_takes_the_best_pair_and_the_next_lab_starts_clean(window):
    tab = open_lab(window, "guided-07-momentum")
    tab.editor.select(1)
    panel = explore(tab, "Parameter")
    best, side = panel.result.best, panel.result.sweep.points
    at = spot(panel.canvas, best % side / (side - 1) + 0.015, best // side / (side - 1) - 0.015)
    QTest.mouseClick(panel.canvas, LEFT, pos=at)
    assert results(tab)[1].iterations == panel.result.iterations[best]
    assert open_lab_discarding(window, "guided-05-lms").detail.isVisible()


def test_a_guided_lab_locks_and_hides_what_it_says(window):
    tab = open_lab(window, "guided-01-stable-rate")
    assert "largest stable rate" in tab.worksheet.guide.toPlainText()
    assert not (
        tab.run_list.add.isEnabled() or tab.problem.kind.isEnabled() or tab.detail.isVisible()
    )
    type_in(settings_of(tab, 0)["rate"], "1")
    shown = column(settle(tab).table, "How it ended") + [w.text() for w in tab.findChildren(QLabel)]
    assert not any("0.925" in text for text in shown), "the answer is not given away"
    tab = open_lab_discarding(window, "guided-09-local-minimum")
    QTest.mouseClick(tab.map, LEFT, pos=spot(tab.map, -5, -5))
    assert not window.document.modified


def test_a_sweep_does_not_give_a_hidden_limit_away(window, tmp_path):
    path = tmp_path / "lab.ladera"
    path.write_text('hide = ["theory"]\n' + labfile.find_lab("paper-filter").read_text())
    tab = open_lab(window, str(path))
    tab.editor.select(0)
    panel = explore(tab, "Parameter")
    assert panel.result.limits == pytest.approx([2 / 2.16])
    assert not (panel.canvas.scene.limits > 0).any()


def open_lab_discarding(window, name):
    window.document.undo()
    return open_lab(window, name)


def test_instructions_show_no_pictures_or_html(window, tmp_path):
    text = labfile.find_lab("paper-filter").read_text()
    path = tmp_path / "lab.ladera"
    path.write_text('instructions = "<b>plain</b> **bold**"\n' + text)
    assert open_lab(window, str(path)).worksheet.guide.toPlainText() == "<b>plain</b> bold"


def test_instructions_show_mathematics_and_tables(qtbot):
    page = Page("")
    qtbot.addWidget(page)
    page.show_markdown("x* = a*b*c, $x + y + z$\n\n| k | F |\n|---|---|\n| 1 | 2 |")
    assert page.toPlainText().split() == ["x*", "=", "a*b*c,", "\ufffc", "k", "F", "1", "2"]
    (name,) = re.findall(r'<img src="(.*?)"', page.toHtml())
    picture = page.document().resource(QTextDocument.ResourceType.ImageResource, name)
    assert picture.width() > 2 * picture.height() > 10


def test_the_labs_menu_lists_the_course_in_order_apart_from_the_examples(window):
    labs = next(one for one in window.findChildren(QMenu) if one.title() == "&Labs")
    labs.aboutToShow.emit()
    course = labs.findChild(QMenu)
    numbers = [one.text().partition(".")[0] for one in course.actions()]
    assert numbers == [str(k) for k in range(1, 16)]
    assert not any(one.text()[:1].isdigit() for one in labs.actions())
    trigger(course, "14.")
    assert settle(window).editor.experiment.name == "Generalization"
