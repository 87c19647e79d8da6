"""A study that the window does not name appears in it."""

import pytest

from core.lab import labfile
from core.studies.lab_results import LabResults
from core.studies.runs.results import solve
from tests.example_study import LAB, registered
from tests.gui.driving import built, click, settle, trigger, type_in, wait_until


@pytest.fixture(autouse=True)
def study(monkeypatch):
    yield from registered(monkeypatch)


def opened(tab):
    trigger(tab.panels.button.menu(), "Over seeds")
    return settle(tab).panels.current


def test_it_has_a_form_a_table_and_a_plot(window):
    window.document.open(labfile.loads(LAB), None)
    panel = opened(settle(window))
    assert len(panel.panes[0].canvas.plot.axes.lines[0].get_xdata()) == 5
    type_in(panel.form.editors["count"], "3")
    settle(window)
    (experiment,) = window.document.lab.experiments
    assert experiment.studies == {"seeds": {"count": 3}}
    values = [solve(experiment, seed).results[0].value for seed in (7, 8, 9)]
    assert panel.panes[0].canvas.scene.values.tolist() == values
    assert panel.tables[0].rows[0][:2] == ["<b>slow", "3"]
    panel.csv.menu().aboutToShow.emit()
    assert [action.text() for action in panel.csv.menu().actions()] == ["<b>slow-seeds…"]
    window.document.undo()
    settle(window)
    assert len(panel.panes[0].canvas.scene.values) == 5


def test_looking_at_it_on_a_table_changes_no_lab(window):
    window.tabs.setCurrentIndex(3)
    lab, panel = window.document.lab, opened(settle(window))
    assert panel.isVisible()
    assert len(panel.panes[0].canvas.scene.values) == 20
    assert window.document.lab is lab


def test_once_stopped_it_is_exported_as_it_stands(window):
    endless = LAB.replace("max_iterations = 300", "max_iterations = 1000000000\ngradient_tol = 0")
    window.document.open(labfile.loads(endless), None)
    tab = built(window)
    wait_until(lambda: tab.scene and tab.scene.runs.experiment.name == "noise")
    tab.worker.halt()
    settle(window).panels.open("seeds")
    panel = tab.panels.current
    wait_until(lambda: panel.result)
    click(panel.stop)
    settle(window)
    assert panel.stop.text() == "Start again"
    entry = LabResults(window.document.lab, window.document.stopped).as_json(0)
    assert len(entry["seeds"][0]["values"]) == 0
    click(panel.stop)
    wait_until(lambda: panel.stop.text() == "Stop computing")


def test_a_lab_can_hide_it(window):
    window.document.open(labfile.loads('hide = ["seeds"]\n' + LAB), None)
    actions = settle(window).panels.button.menu().actions()
    assert [action.text() for action in actions if not action.isVisible()] == [
        "Pictures",
        "Over seeds",
    ]
