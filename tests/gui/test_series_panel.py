"""Forecasting in Your data."""

import csv

from PySide6.QtWidgets import QFileDialog

from core.figures.studies.series import RecentForecast
from core.lab.table_edits import table_experiment
from tests.gui.driving import settle, trigger, type_in, wait_until
from tests.gui.test_table_notes import opened


def test_a_year_is_forecast_and_exported(window, tmp_path, monkeypatch):
    tab = opened(window, "date-and-value.csv")
    panel = tab.network.series
    assert tab.fit.canvas.kind is RecentForecast and panel.lags.isVisible()
    # The opening example's run was not the user's choice, so this is what `ladera train` does.
    assert tab.editor.experiment.runs == table_experiment(tab.problem).runs
    type_in(panel.lags, "1 2 5")
    settle(tab)
    type_in(panel.forms[0].editors["horizon"], "18")
    assert (settle(tab).dataset.lagging.lags, tab.dataset.horizon) == ((1, 2, 5), 18)
    path = tmp_path / "forecast.csv"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    tab.exports.aboutToShow.emit()
    trigger(tab.exports, "Forecast…")
    wait_until(path.exists)
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    assert (len(rows), rows[0]["month"], rows[-1]["month"]) == (18, "2024-07", "2025-12")
    assert abs(float(rows[-1]["predicted_sales"]) - (190 + 3 * 18)) < 3


def test_one_click_takes_a_table_as_a_series_or_not(window):
    tab = opened(window, "date-and-value.csv")
    panel = tab.network.series
    type_in(panel.lags, "3")
    settle(tab)
    panel.switch.click()
    assert settle(tab).dataset.task == "regression" and not panel.lags.isVisible()
    window.document.undo()
    assert settle(tab).dataset.widths == (3, 1) and panel.lags.text() == "1–3"
    assert not opened(window, "integer-classes.csv").network.series.isVisible()
    assert opened(window, "y-first.csv").dataset.task == "regression"
    panel.switch.click()
    assert settle(tab).dataset.task == "forecast" and panel.switch.isChecked()
    assert [one.name for one in tab.dataset.chosen_targets] == ["y"]
