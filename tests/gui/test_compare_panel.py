"""Which method is best, and which size, in the window."""

from PySide6.QtWidgets import QApplication

from core.explain import html
from core.lab import labfile
from core.lab.model import Lab
from core.lab.table_edits import table_experiment
from core.studies.lab_results import LabResults
from gui.tabs.side_panels import Sheet
from tests.core.studies.test_compare import VALLEY, lab_of, table
from tests.gui.driving import click, column, results, settle, trigger, type_in


def comparing(window, lab):
    window.document.open(lab, None)
    click(settle(window).panels.shortcuts["compare"])
    return settle(window).panels.current


def test_five_methods_a_size_and_a_table_to_paste(window):
    panel = comparing(window, lab_of(table(), '{method = "bfgs"}'))
    click(panel.buttons["Add the usual five methods"])
    type_in(panel.form.editors["folds"], "2")
    type_in(panel.form.editors["hidden"], "1, 4-4")
    tab, (shown,) = settle(window), panel.tables
    assert panel.form.editors["repeats"].value is None
    entries = LabResults(labfile.loads(labfile.dumps(window.document.lab))).as_json(0)["compare"]
    means = [cell.split(" ± ")[0] for cell in column(shown, "Test RMSE")]
    del means[5]
    entries.sort(key=lambda entry: not entry["chosen"])
    assert means == [
        f"{entry['mean']:.{len(mean.partition('.')[2])}f}"
        for entry, mean in zip(entries, means, strict=True)
    ]
    assert len(entries) == 10
    trigger(shown.copier.menu(), "Copy for Word")
    assert QApplication.clipboard().mimeData().html().count("<tr>") == 12
    trigger(shown.copier.menu(), "Copy as LaTeX")
    assert QApplication.clipboard().text().count(r"\star") == 5
    click(panel.buttons["Use size 4-4"])
    assert settle(tab).problem.network.layers == (2, 4, 4, 1)
    type_in(panel.form.editors["hidden"], "many")
    assert panel.form.editors["hidden"].text() == "1, 4-4"


def test_a_repeat_opens_as_the_runs_and_is_one_step_to_undo(window):
    lab = lab_of(VALLEY, '{method = "steepest-descent", rate = 0.0005}')
    panel = comparing(window, lab)
    value = panel.result.entries[0].repeats[2].value
    trigger(panel.buttons["Open a repeat"].menu(), "Seed 7")
    tab = settle(window)
    assert (results(tab)[0].value, tab.panels.key, tab.map.isVisible()) == (value, "", True)
    window.document.undo()
    assert window.document.lab == lab


def test_it_joins_the_lab_only_when_asked(window):
    panel = comparing(window, Lab())
    assert not window.document.lab.experiments
    click(panel.kept)
    assert "[experiment.compare]" in labfile.dumps(window.document.lab)
    click(panel.kept)
    assert "compare" not in labfile.dumps(window.document.lab)


def test_locks_hold(window):
    text = labfile.dumps(lab_of(table(), '{method = "bfgs"}', "repeats = 2, hidden = [1, 4]"))
    panel = comparing(window, labfile.loads('lock = ["runs", "problem", "seed"]\n' + text))
    assert panel.result.chosen
    assert panel.buttons == {}


def test_a_table_has_a_sweep_an_inspector_and_theory(window):
    window.document.open(lab_of(table(), '{method = "adam", restarts = 8}'), None)
    tab = settle(window)
    (result,) = results(tab)
    trigger(tab.panels.button.menu(), "Step inspector")
    settle(tab).playback.go_to(7)
    assert f"{result.trace.values[8]:.5g}" in settle(tab).panels.current.sheet.toPlainText()
    trigger(tab.panels.button.menu(), "Parameter sweep")
    assert settle(tab).panels.current.measure.currentText() == "Validation error"
    trigger(tab.panels.button.menu(), "Theory")
    assert "Condition number" in settle(tab).panels.current.sheet.toPlainText()


def test_a_typeset_table_is_copied_like_any_other(qtbot):
    qtbot.addWidget(sheet := Sheet(""))
    sheet.show_html(html.table(["", "α"], [["=a", -2.5e-7]]))
    sheet.show()
    place = sheet.cursorRect(sheet.document().find("=a")).center()
    trigger(sheet.menu_at(place), "Copy for a spreadsheet")
    assert QApplication.clipboard().text() == "\tα\n'=a\t-2.5e-7"


def test_methods_that_join_the_default_get_an_ordinary_size_and_it_is_said(window):
    problem = lab_of(table(), '{method = "bfgs"}').experiments[0].problem
    opened = table_experiment(problem.edited(hidden=None))
    (wide,) = opened.problem.source["hidden"]
    panel = comparing(window, Lab(experiments=(opened,)))
    click(panel.buttons["Add the usual five methods"])
    settle(window)
    assert wide > 10 and [entry.hidden for entry in panel.result.entries] == [(10,)] * 6
    assert f"10 hidden neurons. The {wide} were" in window.status.message.text()
