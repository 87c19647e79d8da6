"""Using a trained network from the window: a typed case, its importances and its functions."""

import csv
import io
import runpy
import threading

import numpy as np
import pytest
from PySide6.QtCore import QDate, QLocale
from PySide6.QtWidgets import QCalendarWidget, QMessageBox, QToolButton

from core.problems.network import metrics
from core.problems.network.saved_model import Model
from core.studies.training.files import prediction_lines
from core.tables import read_table
from core.tables.csvfile import Dialect
from tests.gui.driving import click, pick, results, settle, trigger, type_in, wait_until

RANDOM = np.random.default_rng(2)
DOSE = RANDOM.uniform(1, 9, 90).round(2)
SOIL = RANDOM.choice(["<b>clay", "loam", "sand"], 90)
DAYS = [f"{day:02}/0{day % 3 + 1}/2021" for day in RANDOM.integers(1, 28, 90)]
INPUTS = {"dose": DOSE, "soil": SOIL, "sown": DAYS}
YIELD = (10 * DOSE + 20 * (SOIL == "loam") + RANDOM.normal(size=90)).round(2)


@pytest.fixture
def opened(window, tmp_path):
    def open_table(columns):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.csv"
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
        window.tabs.setCurrentIndex(3)
        settle(window).take_table({"table": str(path)})
        return settle(window)

    return open_table


def panel_of(tab):
    trigger(tab.panels.button.menu(), "Try a case")
    return settle(tab).panels.current


def by_predict(tab, tmp_path, cells):
    (path := tmp_path / "new.txt").write_text(f"dose,soil,sown\n{cells}\n")
    point = results(tab)[0].point
    model = Model.of(tab.runs.problem_of(0), point)
    lines = prediction_lines(model, read_table(path, {"header": "yes"}), Dialect())
    return next(csv.DictReader(io.StringIO(b"".join(lines).decode())))


def test_a_typed_case_gets_what_predict_gives(opened, tmp_path):
    tab = opened(INPUTS | {"y": YIELD})
    panel = panel_of(tab)
    dose, soil, sown = panel.fields.editors.values()
    assert (float(dose.text()), soil.currentData(), sown.text()) in zip(
        DOSE, SOIL, DAYS, strict=True
    )
    assert not panel.prediction.marks
    trained = DOSE[tab.runs.problem_of(0).dataset.parts == 0]
    for typed, label, day, cells, marks in [
        ("4,5", "loam", "03/02/2021", "4.5,loam,03/02/2021", ["", "", ""]),
        ("1,500.5", "<b>clay", "2030-01-01", "1500.5,<b>clay,2030-01-01",
         ["⚠ outside the range", "", "⚠ outside the range"]),
        ("", "sand", "", ",sand,",
         [f"filled with {trained.mean():.5g}", "", "filled with the mean"]),
    ]:  # fmt: skip
        type_in(dose, typed, enter=False)
        pick(soil, label)
        type_in(sown, day, enter=False)
        right = by_predict(tab, tmp_path, cells)
        assert f"y\n{float(right['predicted_y']):.6g}" in panel.sheet.toPlainText()
        assert [mark.text() for mark in panel.fields.marks.values()] == marks
        assert ("only a guess" in panel.sheet.toPlainText()) == bool(right["outside_range"])
    pick(soil, "")
    assert "Type at least one value" in settle(tab).panels.current.sheet.toPlainText()
    for field, text, said in ((sown, "31/02/2021", "a date"), (dose, "4..5", "a number")):
        type_in(field, text, enter=False)
        settle(tab)
        assert f"expected {said}" in panel.sheet.toPlainText()
        assert not panel.prediction.values
    menu = sown.parent().findChild(QToolButton).menu()
    menu.aboutToShow.emit()
    menu.findChild(QCalendarWidget).clicked.emit(QDate(2021, 2, 3))
    assert sown.text() == "2021-02-03"
    click(panel.reset)
    assert settle(tab).panels.current.prediction.values


def test_chances_with_a_decimal_comma_while_the_network_changes(opened, tmp_path):
    QLocale.setDefault(QLocale("es_CO"))
    try:
        tab = opened(INPUTS | {"class": np.where(YIELD > 55, "<i>good", "poor")})
        panel = panel_of(tab)
        assert "," in panel.fields.editors[0].text()
        for place, text in ((0, "5,125"), (2, "2021-02-10")):
            type_in(panel.fields.editors[place], text, enter=False)
        pick(panel.fields.editors[1], "sand")
        type_in(tab.network.hidden, "3")
        right = by_predict(tab, tmp_path, "5.125,sand,2021-02-10")
        assert dict(panel.prediction.scores) == {
            name: float(right[f"probability_{name}"]) for name in ("<i>good", "poor")
        }
        assert f"class\n{right['predicted_class']}" in panel.sheet.toPlainText()
        assert "<i>good" in panel.sheet.toPlainText()
        opened({"dose": DOSE + 100, "y": YIELD})
        assert float(panel.fields.editors[0].text().replace(",", ".")) > 100
    finally:
        QLocale.setDefault(QLocale.system())


def test_any_of_300_inputs_can_be_found(opened):
    cells = RANDOM.normal(size=(300, 30)).round(2)
    tab = opened({f"x{k}": column for k, column in enumerate(cells)} | {"y": YIELD[:30]})
    panel = panel_of(tab)
    before = panel.prediction.values
    type_in(panel.search, "X299", enter=False)
    assert list(panel.fields.editors) == [299]
    type_in(panel.fields.editors[299], "50", enter=False)
    settle(tab)
    assert panel.prediction.outside == ["x299"]
    assert panel.prediction.values != before


def test_importance_is_worked_out_on_request_and_off_the_windows_thread(opened, monkeypatch):
    threads, real = [], metrics.importance_of

    def noted(*arguments):
        threads.append(threading.current_thread())
        return real(*arguments)

    monkeypatch.setattr(metrics, "importance_of", noted)
    tab = opened(INPUTS | {"y": YIELD})
    assert not threads
    pick(tab.fit.picker, "importance")
    names = [one.get_text() for one in settle(tab).fit.canvas.plot.axes.get_yticklabels()]
    assert names == ["dose", "soil", "sown"]
    assert threading.main_thread() not in threads


def test_functions_are_saved_under_names_that_work(window, opened, user, tmp_path):
    tab = opened(INPUTS | {"y": YIELD})
    (tmp_path / "mi_red.m").write_text("old")
    user.files += [tmp_path / "mi red", tmp_path / "mi red"]
    user.answers.append(QMessageBox.StandardButton.Yes)
    trigger(tab.exports, "Save it as a Python")
    trigger(tab.exports, "Save it as a MATLAB")
    wait_until(lambda: not window.exporter.is_busy)
    assert "= mi_red(cases)\n" in (tmp_path / "mi_red.m").read_text()
    predict = runpy.run_path(str(tmp_path / "mi red.py"))["predict"]
    right = float(by_predict(tab, tmp_path, "4,loam,2021-02-10")["predicted_y"])
    assert predict([4, "loam", "2021-02-10"]) == pytest.approx(right)
    assert predict(np.array([[4, "loam", "2021-02-10"]] * 2, object)) == pytest.approx([right] * 2)
