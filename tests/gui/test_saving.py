"""Work is not lost, and not left for others to find."""

import io
import os
import shutil
import sys
import threading
from dataclasses import replace

import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLabel, QPushButton

from core.base.files import replacing
from core.lab import labfile
from core.lab.model import MAX_NOTES
from core.studies.multistart_study import MULTISTARTS
from core.studies.run_study import RUNS
from gui.app.menus import build_menus
from gui.base.dialogs import Button
from gui.lab.hand_in import HandInDialog
from tests.core.export.test_hand_in import ENDLESS, FILTER, ROWS, TABLE, files_in, members, summary
from tests.gui.driving import built, click, settle, type_in, wait_until
from tests.gui.test_files import autosave, crash, exported, rate_in, set_rate


def write_lab(path, text, top=""):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"format = 1\n{top}\n{text}")
    return path


@pytest.fixture
def own_lab(tmp_path):
    return write_lab(tmp_path / "stick" / "work.ladera", FILTER)


@pytest.fixture
def table_lab(tmp_path):
    (tmp_path / "t.csv").write_text(ROWS)
    path = write_lab(tmp_path / "l.ladera", TABLE.format(table="t.csv", enabled="true"))
    labfile.save(labfile.load(path), path)
    return path


@pytest.fixture
def hand_in(monkeypatch, user, tmp_path):
    """Fills in the dialog. Given `meanwhile`, calls that, which says whether to go on."""

    def act(window, meanwhile=None, writes=False):
        def fill_in(dialog):
            dialog.author.setText("Ana")
            return meanwhile(dialog) if meanwhile else dialog.ok.isEnabled()

        window.tabs.answering.write_notes(window.document.lab.notes + "0.93")
        monkeypatch.setattr(HandInDialog, "exec", fill_in)
        user.files += [] if meanwhile and not writes else [tmp_path / "out"]
        (tmp_path / "out.handin").unlink(missing_ok=True)
        window.hand_in()
        exported(window)
        return tmp_path / "out.handin"

    return act


@pytest.mark.parametrize("case", ["whole", "part left out", "own file"])
def test_a_hand_in_saves_the_work_if_nothing_would_be_lost(window, hand_in, tmp_path, case):
    window.document.open(labfile.load(labfile.builtin_labs()["paper-filter"]), None)
    if case == "own file":
        window.document.write(replace(window.document.lab, author="Ana"))
        window.document.save(tmp_path / "mine.ladera")

    def fill_in(dialog):
        if case == "part left out":
            dialog.contents.item(0).setCheckState(Qt.CheckState.Unchecked)
        return True

    assert hand_in(window, fill_in, writes=True).exists()
    assert window.document.modified == window.isWindowModified() == (case != "whole")


def exported_summary(window, user, folder):
    user.files.append(folder)
    window.export_everything(False)
    exported(window)
    return summary(folder)


def report_text(path):
    pages = PdfReader(io.BytesIO(members(path)["report.pdf"])).pages
    return " ".join(" ".join(page.extract_text() for page in pages).split())


def notices(window):
    return " ".join(one.text() for one in window.notices.findChildren(QLabel) if one.isVisible())


def press(window, text):
    buttons = window.notices.findChildren(QPushButton)
    click(next(one for one in buttons if one.isVisible() and one.text().startswith(text)))
    wait_until(lambda: not window.files.job.is_busy)
    return settle(window)


def test_a_changed_table_is_announced(open_window, table_lab):
    assert not open_window(table_lab).notices.isVisible()
    table_lab.with_name("t.csv").write_text(ROWS + "9,9\n")
    assert "t.csv has changed" in notices(open_window(table_lab))


def test_a_missing_table_can_be_located(open_window, table_lab, user):
    moved = table_lab.with_name("t.csv").rename(table_lab.with_name("moved.csv"))
    window = open_window(table_lab)
    assert "t.csv was not found" in notices(window)
    user.files.append(moved)
    assert press(window, "Locate").problem.table.rows == 20
    assert not window.notices.isVisible()
    window.files.save()
    assert labfile.load(table_lab).tables == [moved]


def test_a_table_with_other_columns_is_used_only_if_the_user_says_so(open_window, table_lab, user):
    table = table_lab.with_name("t.csv")
    table.write_text(ROWS.replace("x,y", "x,z"))
    window = open_window(table_lab)
    user.files += [table, table]
    user.answers += [Button.No, Button.Yes]
    press(window, "Locate")
    assert 'no column "y"' in notices(window)
    assert press(window, "Locate").problem.dataset.target_columns[0].name == "z"


def test_work_is_recovered_and_handed_in_without_its_table(open_window, table_lab, user, hand_in):
    window = open_window(table_lab)
    hand_in(window, lambda dialog: None)
    crash(window)
    table_lab.with_name("t.csv").unlink()
    user.answers.append(Button.Yes)
    again = open_window(table_lab)
    assert (again.document.lab.notes, again.notices.isVisible()) == ("0.93", True)
    assert labfile.load(hand_in(again)).set_aside[0].name == "data"


@pytest.mark.skipif(sys.platform == "win32", reason="elsewhere, //tmp is only a local folder")
def test_a_network_table_reopens_for_the_user_who_chose_it(open_window, tmp_path):
    (tmp_path / "t.csv").write_text(ROWS)
    text = TABLE.format(table=f"/{tmp_path}/t.csv", enabled="true")
    window = open_window(write_lab(tmp_path / "labs" / "l.ladera", text))
    assert "another computer" in notices(window)
    press(window, "Read it from there")
    window.files.save()
    assert f'table = "/{tmp_path}/t.csv"' in window.document.path.read_text()
    assert len(open_window(window.document.path).document.lab.experiments) == 1


def test_hidden_layers_half_typed_are_saved_and_handed_in(open_window, table_lab, hand_in):
    window = open_window(table_lab)
    type_in(settle(window).network.hidden, "4 3", enter=False)
    window.files.save()
    assert labfile.load(table_lab).experiments[0].problem.network.layers == (1, 4, 3, 1)
    type_in(settle(window).network.hidden, "2", enter=False)
    for lab in (labfile.load(hand_in(window)), window.document.lab):
        assert lab.experiments[0].problem.network.layers == (1, 2, 1)


def test_notes_are_written_beside_the_map_and_autosaved(window, hand_in, tmp_path):
    hand_in(window, lambda dialog: dialog.notes.click())
    notes = settle(window).worksheet.notes
    assert notes.isVisible()
    QTest.keyClicks(notes.field, " it is")
    wait_until(lambda: list(tmp_path.rglob("*.autosave")))
    assert labfile.load(next(tmp_path.rglob("*.autosave")), is_draft=True).notes == "0.93 it is"
    notes.field.setPlainText("a" * (MAX_NOTES + 5))
    assert "by 5" in notes.too_long.text()
    assert window.document.lab.notes == "a" * MAX_NOTES


@pytest.mark.parametrize(
    ("answer", "rate"), [(Button.Cancel, 0.4), (Button.Save, 0.4), (Button.Yes, 0.5)]
)
def test_one_window_does_not_save_over_anothers_work_unasked(
    open_window, own_lab, user, answer, rate
):
    first, second = open_window(own_lab), open_window(own_lab)
    set_rate(first, "0.4")
    assert first.files.save()
    set_rate(second, "0.5")
    user.answers.append(answer)
    user.files.append(own_lab.with_name("copy.ladera"))
    assert second.files.save() == (answer != Button.Cancel)
    assert rate_in(labfile.load(own_lab)) == rate
    if answer != Button.Cancel:
        assert rate_in(labfile.load(second.document.path)) == 0.5
        assert second.files.save(), "and it does not ask again"


def pull_after_an_autosave(window, stick):
    set_rate(window, "0.4")
    autosave(window)
    # The system lets go of a lock on a drive that has gone.
    window.recovery._draft._locks[next(stick.glob("*.autosave"))].unlock()
    return stick.rename(stick.with_name("pulled"))


@pytest.mark.parametrize("comes_back_as", ["stick", "another letter", None])
def test_after_a_pulled_stick_the_newest_copy_is_restored(
    open_window, own_lab, user, comes_back_as
):
    window, stick = open_window(own_lab), own_lab.parent
    pulled = pull_after_an_autosave(window, stick)
    set_rate(window, "0.5")
    crash(window)
    path = comes_back_as and pulled.rename(stick.with_name(comes_back_as)) / own_lab.name
    user.answers.append(Button.Yes)
    assert rate_in(open_window(path).document.lab) == 0.5


def test_a_copy_left_on_a_pulled_stick_is_not_offered_once_the_work_is_saved(
    open_window, own_lab, user, tmp_path
):
    window, stick = open_window(own_lab), own_lab.parent
    pulled = pull_after_an_autosave(window, stick)
    window.document.save(tmp_path / "elsewhere.ladera")
    wait_until(lambda: not window.recovery.is_busy)
    pulled.rename(stick)
    open_window(own_lab)
    assert (user.messages, files_in(stick)) == ([], {own_lab.name})


def test_work_outlives_a_wiped_profile_and_says_if_the_file_is_newer(
    open_window, own_lab, user, tmp_path
):
    window = open_window(own_lab)
    set_rate(window, "0.4")
    crash(window)
    shutil.rmtree(tmp_path / "profile")
    write_lab(own_lab, FILTER, 'title = "Saved later"')
    user.answers += [Button.Yes, Button.Cancel]
    again = open_window(own_lab)
    assert rate_in(again.document.lab) == 0.4
    assert "saved since" in user.messages[0]
    assert not again.files.save()


def test_a_copy_left_by_the_first_release_is_offered(open_window, own_lab, user):
    write_lab(own_lab.with_name("work.ladera.0123abcd.autosave"), FILTER, 'notes = "mine"')
    user.answers.append(Button.Yes)
    assert open_window(own_lab).document.lab.notes == "mine"


def test_autosave_does_not_wait_for_the_disk(open_window, own_lab, monkeypatch):
    window, threads = open_window(own_lab), []
    monkeypatch.setattr(os, "fsync", lambda _: threads.append(threading.current_thread()))
    set_rate(window, "0.4")
    autosave(window)
    assert len(threads) == 2
    assert threading.main_thread() not in threads


@pytest.mark.parametrize("top", ["", 'instructions = "Find it."', 'author = "The instructor"'])
def test_a_students_answers_do_not_go_into_the_distributed_lab(
    open_window, tmp_path, user, hand_in, monkeypatch, top
):
    given = write_lab(tmp_path / "shared" / "p1.ladera", FILTER, top)
    before, window, suggested = given.read_bytes(), open_window(given), []

    def choose(parent, title, suggestion, *rest):
        suggested.append(suggestion)
        return str(tmp_path / "mine.ladera"), ""

    monkeypatch.setattr(QFileDialog, "getSaveFileName", choose)
    hand_in(window, lambda dialog: None)
    autosave(window)
    assert files_in(given.parent) == {given.name}
    assert window.files.save()
    assert given.read_bytes() == before
    assert labfile.load(tmp_path / "mine.ladera").notes == "0.93"
    again = open_window(tmp_path / "mine.ladera")
    set_rate(again, "0.4")
    assert again.files.save()
    assert suggested == [str(window.preferences.documents / "p1 - Ana")]


@pytest.mark.parametrize("top", ["", 'author = "Ana"', 'author = "Ana"\nnotes = "Why? "'])
def test_neither_an_earlier_save_nor_the_name_in_a_lab_makes_it_ones_own(
    open_window, tmp_path, user, hand_in, top
):
    given = write_lab(tmp_path / "shared" / "p1.ladera", FILTER, top)
    window = open_window(given)
    set_rate(window, "0.4")
    assert window.files.save()
    before = given.read_bytes()
    hand_in(window, lambda dialog: None)
    autosave(window)
    assert files_in(given.parent) == {given.name}
    user.files.append(mine := tmp_path / "mine.ladera")
    assert window.files.save()
    assert given.read_bytes() == before
    again = open_window(mine)
    hand_in(again, lambda dialog: None)
    assert again.files.save(), "with no question"
    assert labfile.load(mine).notes.count("0.93") == 2
    hand_in(again, lambda dialog: dialog.author.setText("Luis"))
    assert again.document.is_handout


def test_a_guided_lab_is_ones_own_only_once_it_is_chosen(open_window, own_lab, user):
    write_lab(own_lab, FILTER, 'author = "The instructor"\nlock = ["seed"]')
    window = open_window(own_lab)
    assert window.document.is_handout
    user.files.append(own_lab)
    user.answers.append(Button.Yes)
    assert window.files.save()
    assert not open_window(own_lab).document.is_handout


def test_a_dot_in_a_name_is_not_taken_for_a_suffix(open_window, own_lab, monkeypatch):
    write_lab(own_lab, FILTER, 'author = "Ana M. Ruiz"\nlock = ["seed"]')
    asked = []
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *a: (asked.append(a[2]), ""))
    assert not open_window(own_lab).files.save()
    assert asked[0].endswith("work - Ana M. Ruiz.ladera")


def test_a_read_only_lab_is_saved_as_a_copy(open_window, own_lab, user, tmp_path):
    own_lab.chmod(0o444)
    before, window = own_lab.read_bytes(), open_window(own_lab)
    set_rate(window, "0.4")
    autosave(window)
    assert files_in(own_lab.parent) == {own_lab.name}
    user.files += [own_lab, tmp_path / "copy.ladera"]
    assert not window.files.save()
    assert "read-only" in user.messages[0]
    assert window.files.save()
    assert own_lab.read_bytes() == before
    assert rate_in(labfile.load(tmp_path / "copy.ladera")) == 0.4


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such modes")
def test_a_private_labs_autosave_is_private(open_window, own_lab):
    own_lab.chmod(0o600)
    window = open_window(own_lab)
    set_rate(window, "0.4")
    autosave(window)
    assert next(own_lab.parent.glob("*.autosave")).stat().st_mode & 0o777 == 0o600


def test_a_half_typed_formula_is_not_saved(open_window, own_lab, user):
    text = '[[experiment]]\nname = "f"\nproblem = {kind = "formula", formula = "x1^2 + x2^2"}\n'
    before = write_lab(own_lab, text + FILTER).read_bytes()
    window = open_window(own_lab)
    tab, typed = settle(window), "100*(x2-x1^2)^2+(1-x1"
    type_in(tab.problem.formula.line, typed, enter=False)
    assert not window.files.save()
    tab.editor.show_experiment(1)
    assert not window.files.save_as()
    assert ["not saved" in one and "mistake" in one for one in user.messages] == [True, True]
    assert (own_lab.read_bytes(), window.isWindowModified()) == (before, True)
    assert settle(window).problem.formula.line.text() == typed


def test_refused_text_in_a_field_stops_a_save(open_window, own_lab, table_lab, user):
    window = open_window(own_lab)
    set_rate(window, "0.4x", enter=False)
    assert not window.files.save()
    assert "0.4x" in user.messages.pop()
    window = open_window(table_lab)
    type_in(settle(window).network.hidden, "4 z", enter=False)
    assert not window.files.save()
    assert "not saved" in user.messages.pop()


@pytest.mark.parametrize("lab", [None, "guided-01-stable-rate"])
def test_looking_at_a_tab_adds_nothing_to_a_hand_in(open_window, hand_in, lab):
    window, ticked = open_window(lab), []
    if lab:
        type_in(window.id_notice.student, "1088123")
        window.id_notice.ok.click()
    set_rate(window, "0.4")

    def look(dialog):
        items = map(dialog.contents.item, range(dialog.contents.count()))
        ticked.append([one.text() for one in items if one.checkState() == Qt.CheckState.Checked])

    for index in range(window.tabs.count()):
        window.tabs.setCurrentIndex(index)
        hand_in(window, look)
    assert len(ticked[0]) == 1
    assert ticked == ticked[:1] * 5
    (experiment,) = labfile.load(hand_in(window)).experiments
    assert (experiment.problem.kind, experiment.multistarts) == ("filter", ())


def test_a_file_from_outside_is_listed_and_left_out(open_window, hand_in, tmp_path):
    (tmp_path / "grades.csv").write_text(ROWS)
    text = FILTER + TABLE.format(table="../grades.csv", enabled="false")
    window, listed = open_window(write_lab(tmp_path / "labs" / "l.ladera", text)), []
    hand_in(window, lambda dialog: listed.append(dialog.contents.item(0).text()))
    assert str(tmp_path / "grades.csv") in listed[0]
    assert not any("grades" in name for name in members(hand_in(window)))


def open_endless(window, tmp_path, text):
    window.files.open(str(write_lab(tmp_path / "l.ladera", text)))
    wait_until(lambda: window.document.path)
    return built(window)


def test_a_stopped_run_is_not_restarted(window, hand_in, tmp_path):
    tab = open_endless(window, tmp_path, ENDLESS + FILTER)
    wait_until(lambda: tab.runs and tab.runs.results[0].iterations)
    tab.playback.stop_requested.emit()
    iterations = settle(window).runs.results[0].iterations
    tab.editor.show_experiment(1)
    settle(window)
    (run,) = labfile.load(hand_in(window)).experiments[0].runs
    assert run.settings["max_iterations"] == iterations


def test_stopped_restarts_are_handed_in_as_trained(window, hand_in, user, tmp_path):
    (tmp_path / "t.csv").write_text(ROWS)
    text = TABLE.format(table="t.csv", enabled="true").replace(
        "[[experiment.run", "patience = 0\n[[experiment.run"
    )
    text = text.replace("levenberg-marquardt", "steepest-descent").replace("= 3", "= 1e12")
    tab = open_endless(window, tmp_path, text + "rate = 1e-9\nrestarts = 9")
    wait_until(lambda: tab.runs and tab.runs.results[0].seconds)
    tab.playback.stop_requested.emit()
    result = settle(window).runs.results[0]
    assert "Stopped" in report_text(hand_in(window))
    (row,) = exported_summary(window, user, tmp_path / "all")
    assert (row["stop"], int(row["restarts"])) == ("cancelled", result.restarts_done)
    assert int(row["iterations"]) == result.iterations > 0
    assert float(row["value"]) == result.value < result.trace.values[0]
    assert result.restarts_done < 9


@pytest.mark.parametrize("how", ["run", "look away"])
def test_a_run_that_is_running_again_no_longer_counts_as_stopped(window, tmp_path, how):
    other = '[[experiment]]\n[experiment.problem]\nkind = "formula"\nformula = "x^2"\n'
    tab = open_endless(window, tmp_path, ENDLESS + other)
    wait_until(lambda: tab.runs and tab.runs.results[0].iterations)
    tab.playback.stop_requested.emit()
    experiment = settle(window).runs.experiment
    assert window.document.stopped.of(RUNS, experiment, 0)
    if how == "run":
        tab.playback.started.emit()
    else:
        tab.editor.show_experiment(1)
        settle(window).editor.show_experiment(0)
        wait_until(lambda: not tab.runs.finished)
    assert not window.document.stopped.of(RUNS, experiment, 0)


def test_a_stopped_multistart_is_not_restarted(window, hand_in, tmp_path):
    text = ENDLESS.replace("experiment.run", "experiment.multistart").replace("start = [1, 2]", "")
    tab = open_endless(window, tmp_path, text + "starts = 4")
    wait_until(lambda: tab.scene and tab.scene.comparison.running)
    click(tab.stop)
    settle(window)
    assert "report.pdf" in members(hand_in(window))
    click(tab.stop)
    wait_until(lambda: tab.scene.comparison.running)
    assert not window.document.stopped.of(MULTISTARTS, tab.editor.experiment, 0)


def test_a_stopped_sweep_is_not_restarted(window, hand_in, tmp_path):
    # The run itself ends at once, and those of its sweep never do.
    sweep = '[experiment.run.sweep]\nvary = ["rate"]\nlow = [1e-13]\nhigh = [1e-12]\npoints = 4'
    open_endless(window, tmp_path, ENDLESS.replace("rate = 1e-12", "rate = 0.3") + sweep)
    tab = settle(window)
    tab.panels.open("sweep")
    wait_until(lambda: tab.panels.current.result)
    click(tab.panels.current.stop)
    settle(window)
    assert "Parameter sweep" in report_text(hand_in(window))


def write_slowly(path):
    with replacing(path):
        threading.Event().wait()


def test_a_cancelled_export_leaves_no_half_file(window, tmp_path):
    window.exporter.write({tmp_path / "out" / "a.csv": write_slowly}, tmp_path)
    wait_until(lambda: list(tmp_path.glob("out/.*.part")))
    window.exporter.cancel()
    assert files_in(tmp_path / "out") == set()


def test_quitting_need_not_wait_for_an_export(window, user, tmp_path):
    (earlier := tmp_path / "a.csv").write_text("earlier")
    window.exporter.write({earlier: write_slowly}, tmp_path)
    wait_until(lambda: list(tmp_path.glob(".*.part")))
    left = []
    window.leaving.connect(lambda: left.append(list(tmp_path.glob(".*.part"))))
    user.answers += [Button.Yes, Button.Cancel, Button.Abort]
    assert [window.close() for _ in range(3)] == [False, False, True]
    assert (left, earlier.read_text()) == ([[]], "earlier")


def test_handing_in_does_not_hide_the_application_on_macos(window, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    keys = [action.shortcut().toString() for action in build_menus(window).findChildren(QAction)]
    assert ("Ctrl+H" in keys, "Ctrl+Shift+H" in keys) == (False, True)
