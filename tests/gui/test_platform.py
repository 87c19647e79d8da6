"""The window among other programs: spreadsheets, screens, and a helper that dies."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, QLocale, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from core.base import i18n
from core.base.errors import InputError
from tests.gui.driving import results, settle, trigger, wait_until

CASES = Path(__file__).parents[1] / "cases" / "files"


@pytest.fixture
def locale():
    yield lambda name: QLocale.setDefault(QLocale(name))
    QLocale.setDefault(QLocale.system())


def export_log(window, user, path, kind=0):
    user.files.append((path, kind))
    trigger(window.tabs.current.logs.menu(), "Log of Steepest")
    wait_until(lambda: not window.exporter.is_busy)
    return path.read_text("utf-8-sig")


def test_no_export_replaces_the_labs_table(window, user, tmp_path):
    table = Path(shutil.copy(CASES / "minus.csv", tmp_path / "summary.csv"))
    window.tabs.take_table(table)
    tab = settle(window)
    user.files += [tmp_path / "summary", tmp_path]
    trigger(tab.exports, "Predictions")
    window.export_everything(False)
    assert not window.exporter.is_busy
    assert ["would replace summary.csv" in message for message in user.messages] == [True] * 2
    assert table.read_bytes() == (CASES / "minus.csv").read_bytes()


def test_predictions_do_not_replace_the_table_they_are_for(window, user, tmp_path):
    table = Path(shutil.copy(CASES / "new-rows.csv", tmp_path))
    window.tabs.setCurrentIndex(3)
    user.files += [CASES / "network.json", table, table]
    trigger(settle(window).exports, "Apply a saved")
    wait_until(lambda: not user.files)
    remarks, refusal = user.messages
    assert "<0.01" in remarks and "no prediction: 1" in remarks
    assert "would replace new-rows.csv" in refusal
    assert not window.exporter.is_busy


def test_exports_go_on_after_the_idle_helper_has_died(window, user, tmp_path):
    window.exporter.submit(os.getpid, lambda process: os.kill(process, signal.SIGTERM))
    wait_until(lambda: not window.exporter.is_busy)
    assert export_log(window, user, tmp_path / "log.csv").startswith("iteration,value")
    assert not user.messages


def test_a_spreadsheets_file_follows_the_list_separator(
    window, user, tmp_path, locale, monkeypatch
):
    locale("es_PE")
    monkeypatch.setattr(i18n, "list_separator", lambda: ";")
    row = export_log(window, user, tmp_path / "log.csv", 1).splitlines()[1]
    assert float(row.split(";")[1]) == results(window.tabs.current)[0].trace.rows[0, 1]


@pytest.mark.parametrize(("name", "value"), [("es_CO", "0,013333"), ("es_MX", "0.013333")])
def test_a_copied_table_follows_the_locale(single, locale, name, value):
    locale(name)
    QTest.keyClick(single.table, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    headings, first, *_ = (row.split("\t") for row in QApplication.clipboard().text().split("\n"))
    QApplication.clipboard().clear()
    assert first[headings.index("Final F")] == value


@pytest.mark.parametrize("ratio", [1.5, 2.0])
def test_a_canvas_follows_a_change_of_screen_scale(single, monkeypatch, ratio):
    canvas = single.map
    monkeypatch.setattr(canvas, "devicePixelRatioF", lambda: ratio)
    QApplication.sendEvent(canvas, QEvent(QEvent.Type.DevicePixelRatioChange))
    settle(single)
    assert canvas.plot.axes.figure.bbox.width == pytest.approx(ratio * canvas.width(), abs=1)


def test_an_error_that_knows_its_cause_shows_it(window):
    window.reporter.catch(InputError, InputError("advance.o is missing or damaged."), None)
    wait_until(lambda: window.reporter.box)
    assert "advance.o is missing" in window.reporter.box.text()
