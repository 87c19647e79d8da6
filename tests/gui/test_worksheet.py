"""A student answers questions, pins plots and hands in."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QMenu, QTextBrowser

from core.base.blocks import Pictures
from core.export.evidence import answers
from core.grading.judging import Judge
from core.lab import labfile
from core.lab.variants import students_copy, with_student
from core.studies.lab_results import LabResults
from gui.base.dialogs import Button
from gui.lab.answering import NOTES
from gui.lab.hand_in import HandInDialog
from gui.lab.student import StudentDialog
from gui.plots.canvas import Canvas
from tests.core.export.test_evidence import with_rate
from tests.core.export.test_hand_in import ROWS, TABLE, hand_in, lab_of
from tests.core.grading.class_lab import MASTER
from tests.gui.driving import settle, trigger, type_in, wait_until
from tests.gui.test_files import crash, exported

LIMIT, STABLE, COUNT, WHY, QUICK = range(5)
OTHER = '[[experiment]]\nname = "bowl"\nproblem = { kind = "formula", formula = "x^2 + y^2" }\n'


@pytest.fixture
def given(tmp_path):
    (tmp_path / "class").mkdir()
    labfile.save(students_copy(labfile.loads(MASTER)), path := tmp_path / "class" / "p1.ladera")
    return path


def begin(window, student="1088123"):
    type_in(window.id_notice.student, student)
    type_in(window.id_notice.author, "Ana")
    settle(window)
    return window


@pytest.fixture
def graded(open_window, given):
    return begin(open_window(given))


@pytest.fixture
def practice(open_window, tmp_path):
    (path := tmp_path / "practice.ladera").write_text(f"practice = true\n{MASTER}")
    return begin(open_window(path))


def page(window, place):
    window.tabs.current.worksheet.strip.chips[place].click()
    return settle(window).worksheet.questions[place]


def pin(window, title):
    trigger(settle(window).worksheet.pin.menu(), title)


def checked(window):
    wait_until(lambda: window.tabs.answering.is_settled)


def set_rate(window, rate):
    window.tabs.editor.edit(with_rate(window.tabs.editor.experiment, rate))


def rate(window):
    return window.document.lab.experiments[0].runs[0].settings["rate"]


def on_show(window):
    sheet = window.tabs.current.worksheet
    labels = [one.text() for one in sheet.findChildren(QLabel) if one.isVisible()]
    pages = [one.toPlainText() for one in sheet.findChildren(QTextBrowser) if one.isVisible()]
    return " ".join(labels + pages)


def eigenvalues(window):
    """Of the Hessian 2R, for a sine sampled three times a period."""
    return window.document.lab.values["A"] ** 2 * np.linalg.eigvalsh([[1, -0.5], [-0.5, 1]])


def test_the_opening_screen_has_none_of_it(window):
    assert not (window.id_notice.isVisible() or window.tabs.current.worksheet.isVisible())


def test_nothing_is_asked_until_the_numbers_are_ones_own(open_window, given):
    window = open_window(given)
    assert window.id_notice.isVisible()
    assert not page(window, LIMIT).box.isVisible()
    assert "Sample numbers" in on_show(window)
    assert "largest rate" not in on_show(window)
    amplitude = with_student(labfile.loads(MASTER), "1088123").values["A"]
    assert f"With {amplitude}, what" in on_show(begin(window))
    assert window.tabs.editor.experiment.problem.settings["amplitude"] == amplitude
    assert not (window.id_notice.isVisible() or window.document.can_undo)


def test_a_master_asks_for_no_id_and_checks_nothing(open_window, tmp_path):
    (path := tmp_path / "master.ladera").write_text(MASTER)
    window = open_window(path)
    type_in(page(window, LIMIT).box.field, "5")
    checked(window)
    assert not window.id_notice.isVisible()
    assert "orrect" not in on_show(window)


def test_typing_is_saved_and_neither_computes_nor_draws(graded, monkeypatch):
    box, work = page(graded, LIMIT).box, []
    settle(graded).worker.submitted.connect(lambda: work.append("computed"))
    monkeypatch.setattr(Canvas, "draw", lambda canvas: work.append("drawn"))
    type_in(box.field, "2/2,5")
    page(graded, STABLE).box.group.button(2).click()
    QTest.keyClicks(page(graded, WHY).box.field, "Too long")
    checked(graded)
    settle(graded)
    assert graded.document.lab.answers == {"limit": "2/2,5", "stable": "2", "why": "Too long"}
    assert (box.echo.text(), work) == ("Read as 0.8", [])
    assert "3 of 6 answered" in on_show(graded)


def test_it_is_beside_the_plots_in_every_tab_and_language(graded):
    type_in(page(graded, LIMIT).box.field, "0,93")
    graded.set_language("es")
    for index in range(graded.tabs.count()):
        graded.tabs.setCurrentIndex(index)
        tab = settle(graded)
        assert tab.worksheet.isVisible()
        assert tab.worksheet.questions[LIMIT].box.field.text() == "0,93"
        assert "mayor tasa" in on_show(graded)
        edge = tab.worksheet.mapTo(graded, tab.worksheet.rect().topRight()).x()
        plots = [one for one in tab.canvases if one.isVisible()]
        assert all(one.mapTo(graded, one.rect().topLeft()).x() > edge for one in plots)


def test_undoing_a_setting_keeps_what_was_written_since(graded):
    before = rate(graded)
    set_rate(graded, 0.3)
    type_in((limit := page(graded, LIMIT)).box.field, "0,93")
    pin(graded, "Contour")
    graded.document.undo()
    lab = graded.document.lab
    assert (rate(graded), lab.answers, list(lab.pins)) == (before, {"limit": "0,93"}, ["limit"])
    limit.box.field.undo()
    assert not graded.document.lab.answers


def test_a_pin_follows_a_name_that_is_undone(graded):
    document = graded.document
    document.edit(document.lab.with_experiment(0, replace(document.lab.experiments[0], name="b")))
    page(graded, LIMIT)
    pin(graded, "Contour")
    document.undo()
    assert document.lab.pins["limit"].setup["name"] == "filter"


def test_going_back_to_a_pin(graded):
    set_rate(graded, 0.01)
    settle(graded).playback.go_to(90)
    limit = page(graded, LIMIT)
    pin(graded, "Contour")
    set_rate(graded, 0.4)
    assert settle(graded).playback.timeline.last < 90
    graded.tabs.current.playback.go_to(2)
    graded.tabs.current.panels.open("theory")
    limit.back.click()
    tab = settle(graded)
    assert (rate(graded), tab.playback.position, tab.panels.key) == (0.01, 90, "")
    graded.document.undo()
    assert rate(graded) == 0.4
    kept = graded.document.lab.pins
    limit.unpin.click()
    assert not graded.document.lab.pins
    limit.repin.click()
    assert graded.document.lab.pins == kept


@pytest.mark.parametrize("study", ["sweep", "multistart"])
def test_a_study_that_is_only_in_view_can_be_pinned(open_window, tmp_path, study):
    (path := tmp_path / "l.ladera").write_text(MASTER.split("[experiment.run.sweep]")[0])
    window = open_window(path)
    limit = page(window, LIMIT)
    if study == "sweep":
        settle(window).panels.open(study)
    else:
        window.tabs.setCurrentIndex(2)
    (menu := settle(window).worksheet.pin.menu()).aboutToShow.emit()
    menu.actions()[study == "sweep"].trigger()
    lab = labfile.loads(labfile.dumps(window.document.lab))
    assert lab.pins["limit"].plot.startswith(f"{study}/")
    assert any(isinstance(block, Pictures) for block in answers(LabResults(lab)))
    window.tabs.setCurrentIndex(0)
    settle(window).panels.open("")
    limit.back.click()
    tab = settle(window)
    assert tab.panels.key == study if study == "sweep" else window.tabs.currentIndex() == 2


def test_a_question_brings_up_its_experiment(open_window, tmp_path):
    text = MASTER.replace('id = "why"', 'id = "why"\nexperiment = "bowl"') + OTHER
    (path := tmp_path / "l.ladera").write_text(text)
    window = open_window(path)
    page(window, WHY)
    assert window.tabs.editor.experiment.name == "bowl"
    window.tabs.setCurrentIndex(0)
    sheet = settle(window).worksheet
    assert sheet.go.isVisible()
    sheet.go.click()
    assert window.tabs.editor.experiment.name == "bowl"


def test_a_practice_answer_is_checked_and_the_key_is_not_shown(practice, monkeypatch):
    threads, judge = set(), Judge.judge
    monkeypatch.setattr(Judge, "judge", lambda *a: threads.add(threading.get_ident()) or judge(*a))
    limit, right = page(practice, LIMIT), 2 / eigenvalues(practice)[1]
    assert "eigenvalues" not in on_show(practice)
    type_in(limit.box.field, "5", enter=False)
    checked(practice)
    assert "Incorrect" in on_show(practice)
    assert "eigenvalues" in on_show(practice)
    assert f"{right:.6f}"[:4] not in on_show(practice)
    QTest.keyClick(limit.box.field, Qt.Key.Key_Backspace)
    assert "Incorrect" not in on_show(practice)
    type_in(limit.box.field, f"{right:.4f}".replace(".", ","))
    checked(practice)
    assert limit.verdict.text() == "Correct"
    assert "2 of 6 points" in on_show(practice)
    assert threading.get_ident() not in threads


def test_a_task_is_checked_when_its_set_up_changes_and_a_pin_keeps_it(practice):
    task, best = page(practice, QUICK), float(2 / sum(eigenvalues(practice)))
    for value, verdict in ((0.01, "Incorrect"), (best, "Correct")):
        set_rate(practice, value)
        checked(practice)
        assert task.verdict.text() == verdict
    pin(practice, "Only the settings")
    set_rate(practice, 0.01)
    checked(practice)
    assert task.verdict.text() == "Correct"


@pytest.mark.parametrize("afresh", [False, True])
def test_another_id_has_other_numbers(graded, monkeypatch, afresh):
    def fill_in(dialog):
        dialog.student.setText("77")
        assert "answers so far" in dialog.consequence.text()
        dialog.afresh.setChecked(afresh)
        return True

    type_in(page(graded, LIMIT).box.field, "0,93")
    set_rate(graded, 0.3)
    monkeypatch.setattr(StudentDialog, "exec", fill_in)
    graded.tabs.current.worksheet.identify.click()
    amplitude = with_student(labfile.loads(MASTER), "77").values["A"]
    assert f"With {amplitude}, what" in on_show(graded)
    assert page(graded, LIMIT).box.field.text() == ("" if afresh else "0,93")
    assert not graded.document.can_undo


def test_answers_are_recovered(graded, open_window, given, user):
    type_in(page(graded, LIMIT).box.field, "0,93")
    crash(graded)
    assert list(given.parent.iterdir()) == [given]
    user.answers.append(Button.Yes)
    lab = open_window(given).document.lab
    assert (lab.student, lab.answers) == ("1088123", {"limit": "0,93"})


def test_the_classs_file_is_kept_even_on_the_account_that_wrote_it(
    open_window, given, user, tmp_path
):
    open_window().preferences.note_own(given, "")
    before, window = given.read_bytes(), begin(open_window(given))
    (tmp_path / "Ana").mkdir()
    user.files.append(mine := tmp_path / "Ana" / "1088123.ladera")
    assert window.files.save()
    type_in(page(window, LIMIT).box.field, "0,93")
    assert window.document.modified
    assert window.files.save(), "with no question"
    assert (given.read_bytes(), labfile.load(mine).answers) == (before, {"limit": "0,93"})
    assert open_window(given).id_notice.student.text() == ""
    remembered = (tmp_path / "profile" / "preferences.ini").read_text()
    assert "Ana" not in remembered
    assert "1088123" not in remembered


def test_handing_in_and_opening_it_again(graded, user, monkeypatch, tmp_path):
    def fill_in(dialog):
        assert "Questions 2, 3, 4 have no answer" in dialog.missing.text()
        assert "Tasks 5, 6" in dialog.missing.text()
        return dialog.ok.isEnabled()

    type_in(page(graded, LIMIT).box.field, "0,93")
    pin(graded, "Contour")
    graded.tabs.answering.turn_to(NOTES)
    QTest.keyClicks(graded.tabs.current.worksheet.notes.field, "Hard")
    monkeypatch.setattr(HandInDialog, "exec", fill_in)
    user.files.append(path := tmp_path / "Ana M. Pérez.handin")
    graded.tabs.current.worksheet.next.click()
    exported(graded)
    written = labfile.dumps(graded.document.lab)
    graded.files.open(str(path))
    wait_until(lambda: graded.document.path == path)
    assert labfile.dumps(graded.document.lab) == written
    user.files.append(tmp_path / "report.pdf")
    graded.export_report()
    exported(graded)
    assert "0,93" in PdfReader(tmp_path / "report.pdf").pages[0].extract_text()
    graded.recent.fill(menu := QMenu(graded))
    assert menu.actions()[0].text().startswith(path.name)


@pytest.mark.parametrize("name", ["a.handin", "renamed.ladera"])
def test_saving_from_a_hand_in_leaves_it_whole(open_window, user, tmp_path, name):
    (tmp_path / "t.csv").write_text(ROWS)
    lab = lab_of(TABLE.format(table="t.csv", enabled="false"), tmp_path)
    path = hand_in(lab, tmp_path / "in").rename(tmp_path / "in" / name)
    before, window = path.read_bytes(), open_window(path)
    user.files.append(path)
    assert window.files.save() == (name == "a.handin")
    user.files.append(mine := tmp_path / "in" / "mine.ladera")
    assert window.files.save_as()
    assert path.read_bytes() == before
    path.unlink()
    assert labfile.load(mine).experiments[0].problem.table.data == ROWS.encode()
