import csv
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from core.lab import labfile
from core.lab.model import RunSpec
from core.methods.committee import METHOD as COMMITTEE
from gui.controls.widgets import Picker
from tests.core.studies.test_training import as_text, leaves
from tests.core.tables.test_spreadsheet import xlsx
from tests.gui.driving import LEFT, click, pick, results, settle, trigger, type_in, wait_until


@pytest.fixture
def tab(window):
    window.tabs.setCurrentIndex(3)
    return settle(window)


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "hojas.csv"
    path.write_text(as_text(leaves()).replace(",", ";").replace(".", ","), "cp1252")
    return path


def tick(tab, row, place):
    cell = tab.preview.visualItemRect(tab.preview.item(row, place))
    QTest.mouseClick(tab.preview.viewport(), LEFT, pos=QPoint(cell.left() + 10, cell.center().y()))
    return settle(tab)


def test_from_a_file_to_exported_predictions(window, tab, user, table, tmp_path):
    user.files += [table, tmp_path / "predictions", tmp_path / "net"]
    click(tab.source.open)
    assert results(tab)[0].metrics["test"]["accuracy"] > 0.9
    assert "commonest label: 1" in tab.source.remarks.text()
    trigger(tab.exports, "Predictions")
    trigger(tab.exports, "Save the trained")
    wait_until(lambda: not window.exporter.is_busy)
    user.files += [tmp_path / "net.json", table, tmp_path / "again"]
    trigger(tab.exports, "Apply a saved")
    wait_until(lambda: not user.files and not window.exporter.is_busy)
    first, second = (
        [
            row["predicted_kind"]
            for row in csv.DictReader((tmp_path / name).read_text().splitlines())
        ]
        for name in ("predictions.csv", "again.csv")
    )
    assert first == second
    assert set(first) == {"crop", "weed"}
    assert "filled from the training rows: 1" in user.messages[0]


def test_ticking_columns_changes_the_task_and_the_plots(window, table):
    window.tabs.take_table(table)
    tab = tick(settle(window), 1, 4)
    assert not tab.problem.dataset.classifies
    assert tab.fit.canvas.kind.key == "predicted"
    for place, kind in ((3, "predicted"), (5, "regions"), (2, "fit")):
        assert tick(tab, 0, place).fit.canvas.kind.key == kind
    tick(tab, 1, 4)
    assert "new target first" in window.status.message.text()
    assert tab.problem.dataset.target_columns[0].name == "mass"


def test_a_pasted_table_is_saved_inside_the_lab(window, tab, tmp_path):
    QApplication.clipboard().setText(as_text(leaves()).replace(",", "\t"))
    click(tab.source.paste)
    type_in(settle(tab).network.hidden, "4 3")
    assert results(tab)[0].ending
    window.document.save(tmp_path / "lab.ladera")
    assert labfile.load(tmp_path / "lab.ladera").experiments[-1].problem.network.layers == (
        5,
        4,
        3,
        2,
    )
    QApplication.clipboard().clear()


def test_an_ambiguous_file_asks(window, tab, tmp_path, monkeypatch):
    def choose_comma(box):
        next(button for button in box.buttons() if button.text().startswith("Comma")).click()

    monkeypatch.setattr(QMessageBox, "exec", choose_comma)
    (tmp_path / "t.csv").write_text("a;b\n" + "".join(f"1,{k}00;2,{k}50\n" for k in range(1, 9)))
    window.tabs.take_table(tmp_path / "t.csv")
    assert settle(tab).problem.table.columns[0].numbers[0] == 1.1


def test_the_seed_decides_the_split(window, tab):
    trigger(tab.source.examples, "Sine")
    before = settle(tab).problem.dataset.parts
    window.document.edit(window.document.lab.with_seed(5))
    assert not np.array_equal(settle(tab).problem.dataset.parts, before)


def test_the_surface_can_be_over_two_weights(tab):
    pick(tab.surface.planes.picker, "slice")
    pick(tab.surface.axes[0], 0)
    assert settle(tab).surface.map.plot.axes.get_xlabel() == "w¹₁,₁"


def test_the_single_layer_tab_takes_recorded_signals(single, user, tmp_path):
    v = 300 * np.random.default_rng(0).normal(size=500)
    path = tmp_path / "signals.txt"
    measured = 0.4 * v + np.sin(np.arange(500) / 9)
    path.write_text(as_text(zip(v, measured, strict=True)))
    user.files += [path, tmp_path / "restored"]
    pick(single.problem.kind, "recorded")
    for result in results(single):
        assert result.point == pytest.approx([0.4, 0], abs=0.01)
    trigger(single.logs.menu(), "Signals")
    wait_until(lambda: not single.exporter.is_busy)
    restored = np.loadtxt(tmp_path / "restored.csv", delimiter=",", skiprows=1)[:, 2]
    rate, w, errors = single.runs.results[5].settings["rate"], np.zeros(2), []
    for z, o in zip(np.column_stack([v, np.r_[0, v[:-1]]]), measured, strict=True):
        errors.append(o - w @ z)
        w += 2 * rate * errors[-1] * z
    assert restored == pytest.approx(errors)
    type_in(single.problem.settings.form.editors["taps"], "32")
    assert not any(result.failed for result in results(single))


def test_reading_a_table_another_way_keeps_the_setup(window, table):
    window.tabs.take_table(table)
    tab = tick(settle(window), 1, 4)
    type_in(tab.network.hidden, "3")
    pick(settle(tab).source.form.editors["separator"], "semicolon")
    assert settle(tab).problem.network.layers[1:] == (3, 1)


@pytest.mark.parametrize(("asked", "note"), [(3, ""), (4, "Networks in use: 3")])
def test_a_committee_says_if_it_has_fewer_networks_than_its_box(window, table, asked, note):
    window.tabs.take_table(table)
    tab = settle(window)
    run = RunSpec("bayesian-committee", COMMITTEE.defaults() | {"networks": asked})
    problem = tab.problem.edited(hidden=[6])
    tab.editor.edit(replace(tab.editor.experiment, problem=problem, runs=(run,)))
    assert settle(tab).run_list.cards[0].note.text().partition(",")[0] == note


def test_a_spreadsheet_is_offered_no_separator(window, tmp_path):
    rows = [["a", "b"], *([k, k * k] for k in range(30))]
    (text := tmp_path / "t.csv").write_text("".join(f"{a},{b}\n" for a, b in rows))
    for path in (xlsx(tmp_path, Data=rows), text):
        window.tabs.take_table(path)
        separator = settle(window).findChild(Picker, "separator")
        assert separator.isHidden() == (path != text)
