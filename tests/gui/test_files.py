"""Opening, saving, exporting and recovering."""

import csv

import numpy as np
import pytest
from PySide6.QtCore import QLocale, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication

from core.lab import labfile
from gui.base.dialogs import Button
from gui.plots.pane import Pane
from tests.gui.driving import results, settings_of, settle, trigger, type_in, wait_until


def set_rate(window, text, enter=True):
    type_in(settings_of(settle(window), 0)["rate"], text, enter)


def rate_in(lab):
    return lab.experiments[0].runs[0].settings["rate"]


def exported(window):
    wait_until(lambda: not window.exporter.is_busy)


def autosave(window):
    window.recovery.write()
    wait_until(lambda: not window.recovery.is_busy)


def crash(window):
    """Leave things as a killed process would: the copies are there, and nobody holds a lock."""
    autosave(window)
    window.recovery._timer.stop()
    window.recovery._draft.release()
    window.recovery._draft = None


def test_a_saved_lab_opens_with_the_same_results(window, open_window, user, tmp_path):
    set_rate(window, "0,4", enter=False)
    user.files.append(tmp_path / "Práctica 1")
    assert window.files.save()
    again = open_window(tmp_path / "Práctica 1.ladera")
    assert rate_in(again.document.lab) == 0.4
    for first, second in zip(results(settle(window)), results(settle(again)), strict=True):
        assert np.array_equal(first.trace.rows, second.trace.rows)


def test_a_malformed_lab_names_the_cause_and_loses_nothing(window, user, tmp_path):
    set_rate(window, "0.4")
    path = tmp_path / "bad.ladera"
    path.write_text(labfile.dumps(window.document.lab).replace("rate =", "rat =", 1))
    user.files.append(path)
    window.files.choose()
    settle(window)
    assert '"rat"' in user.messages[0]
    assert rate_in(window.document.lab) == 0.4


def test_a_dropped_lab_opens_in_its_tab(window):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(labfile.builtin_labs()["paper-network"])])
    window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, Qt.MouseButton.NoButton,
                   Qt.KeyboardModifier.NoModifier)
    )  # fmt: skip
    wait_until(lambda: window.tabs.currentIndex() == 1)
    assert window.document.path is None, "a built-in lab is never saved over"


def test_a_failed_save_keeps_the_window_open(window, user, tmp_path):
    set_rate(window, "0.4")
    user.answers.append(Button.Save)
    user.files.append(tmp_path / "gone" / "work.ladera")
    assert not window.close()
    assert "Cannot write" in user.messages[-1]


def test_plots_and_logs_export_and_nothing_is_overwritten_unasked(window, single, user, tmp_path):
    menu = next(
        pane for pane in single.findChildren(Pane) if pane.canvas is single.map
    ).export.menu()
    (tmp_path / "map.svg").write_text("mine")
    user.files += [(tmp_path / "map", 1), tmp_path / "map.pdf"]
    user.answers.append(Button.No)
    trigger(menu, "Save")
    trigger(menu, "Save")
    trigger(menu, "Copy")
    user.files.append((tmp_path / "log", 1))
    QLocale.setDefault(QLocale("es_CO"))
    trigger(single.logs.menu(), "Log of Steepest")
    QLocale.setDefault(QLocale.system())
    exported(window)
    assert (tmp_path / "map.svg").read_text() == "mine"
    assert (tmp_path / "map.pdf").read_bytes().startswith(b"%PDF")
    assert QApplication.clipboard().image().width() > 800
    QApplication.clipboard().clear()
    with (tmp_path / "log.csv").open(encoding="utf-8-sig") as file:
        _, *rows = csv.reader(file, delimiter=";")
    read = [[float(cell.replace(",", ".")) for cell in row] for row in rows]
    assert read == results(single)[0].trace.rows.tolist()


def test_everything_exports_and_an_unwritable_folder_is_explained(window, user, tmp_path):
    window.files.open("paper-filter")
    settle(window)
    (tmp_path / "file").touch()
    user.files += [tmp_path / "file" / "out", tmp_path / "out", tmp_path / "out"]
    window.export_everything(False)
    exported(window)
    assert "part of the path is a file" in user.messages.pop()
    window.export_everything(False)
    user.answers.append(Button.Yes)
    assert not window.close(), "closing waits for the export"
    exported(window)
    names = {path.name for path in (tmp_path / "out" / "Noise cancellation").iterdir()}
    assert {"newton.csv", "map.png", "surface.svg", "signals.pdf"} <= names
    user.answers.append(Button.No)
    window.export_everything(False)
    assert not window.exporter.is_busy


@pytest.mark.parametrize("has_file", [False, True])
def test_unsaved_work_is_offered_back_after_a_crash(window, open_window, user, tmp_path, has_file):
    if has_file:
        window.document.save(tmp_path / "work.ladera")
    set_rate(window, "0.4")
    crash(window)
    assert bool(list(tmp_path.glob("work.ladera.*.autosave"))) == has_file
    user.answers.append(Button.Yes)
    again = open_window()
    assert rate_in(again.document.lab) == 0.4
    assert again.document.modified
    assert again.document.path == window.document.path
    again.document.save(tmp_path / "work.ladera")
    wait_until(lambda: not again.recovery.is_busy)
    assert not list(tmp_path.rglob("*.autosave*"))


def test_a_second_window_leaves_the_firsts_copy_alone(window, open_window, user, tmp_path):
    set_rate(window, "0.4")
    wait_until(lambda: list(tmp_path.rglob("*.autosave")))
    assert open_window().document.lab.experiments == ()
    assert not user.messages


def test_an_unexpected_error_is_shown_and_logged_and_the_work_is_kept(window, tmp_path):
    set_rate(window, "0.4")
    window.reporter.catch(ValueError, ValueError("a surprise"), None)
    wait_until(lambda: window.reporter.box and not window.recovery.is_busy)
    assert "a surprise" in window.reporter.box.detailedText()
    assert "a surprise" in window.reporter.log.read_text()
    assert rate_in(labfile.load(next(tmp_path.rglob("*.autosave")))) == 0.4
