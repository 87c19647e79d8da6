import json
from dataclasses import replace

import pytest
import rtoml
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest

from core.cli.main import main
from core.grading.marking.marks import load_marks, marks_file
from gui.app.instructor_menu import InstructorMenu
from gui.app.marking.window import MarkingWindow, open_marking
from gui.base.dialogs import Button
from tests.core.grading.simulated_class import MASTER, Student, assigned, written
from tests.gui.driving import LEFT, NO_KEYS, click, pick, settle, trigger, wait_until

LIMIT, WHY = 0, 4
ANA, EVA, LUIS = (Student(*one).solved() for one in [("1", "Ana"), ("2", "Eva"), ("3", "Luis")])


def checked(marking):
    wait_until(lambda: not marking.session.job.is_busy)
    return marking


def drop(marking, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    marking.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, NO_KEYS))
    checked(marking)


def press(marking, keys):
    for key in keys:
        special = {"\n": Qt.Key.Key_Return, "\t": Qt.Key.Key_Tab}
        QTest.keyClick(marking.focusWidget(), special.get(key, key))


def shown(marking, question):
    model = marking.grid.model()
    return [model.index(row, 3 + question).data() for row in range(model.rowCount())]


@pytest.fixture
def copy(tmp_path):
    return assigned(tmp_path)[1]


@pytest.fixture
def marking(window, user, tmp_path, copy):
    menu = window.findChild(InstructorMenu)
    trigger(menu, "Mark hand")
    marking = window.findChild(MarkingWindow)
    files = {f"{one.name}.handin": one.hand_in(copy) for one in (ANA, LUIS)}
    drop(marking, written(tmp_path / "in", files | {"alone.pdf": b"%PDF"}))
    user.files.append(tmp_path / "master.ladera")
    click(marking.master_button)
    return checked(marking)


def finish_saving(marking):
    marking.session._saver.submit(bool).result()


def test_free_text_is_marked_from_the_keyboard_and_kept(
    marking, open_window, tmp_path, copy, capsys
):
    assert (shown(marking, LIMIT), shown(marking, WHY)) == (["✓ 2"] * 2, ["?"] * 2)
    assert "alone.pdf" in marking.remarks.item(0).text()
    click(marking.next_button)
    assert "says Ana" in marking.panel.answer.toPlainText()
    assert "steepest eigenvector" in marking.panel.question.toPlainText()
    press(marking, "2,5\tSay why\n25\n")
    assert shown(marking, WHY) == ["✎ 2.5", "?"]
    assert "from 0 to 4" in marking.panel.hint.text()
    marking.grid.go_to(1, LIMIT)
    marking.grid.setFocus()
    press(marking, "1")
    marking.parent().shut_down()

    written(tmp_path / "in", {"late.handin": EVA.hand_in(copy)})
    again = checked(open_marking(open_window()))
    # The next user of this account is shown neither the key nor where it is.
    assert again.session.book is None
    assert again.parent().preferences.folder != tmp_path
    again.set_master(tmp_path / "master.ladera")
    checked(again)
    assert shown(again, WHY) == ["✎ 2.5", "?", "?"]
    assert shown(again, LIMIT) == ["✓ 2", "✓ 2", "✎ 1"]
    capsys.readouterr()
    main(["mark", str(tmp_path / "master.ladera"), str(tmp_path / "in"), "--json"])
    students = json.loads(capsys.readouterr().out)["students"]
    assert [one["total"] for one in students] == [9.5, 7, 6]
    assert students[0]["answers"]["why"]["comment"] == "Say why"


def test_a_changed_answer_is_flagged_and_the_file_that_counts_is_chosen(marking, tmp_path, copy):
    click(marking.next_button)
    press(marking, "4\n")
    changed = ANA.lab(copy, answers=ANA.answers | {"why": "<b>No</b> idea", "more": "1"})
    drop(marking, written(tmp_path / "late", {"Ana.ladera": changed}) / "Ana.ladera")
    marking.grid.go_to(0, WHY)
    files = marking.panel.files
    pick(files, files.itemData(1))
    assert shown(marking, WHY)[0] == "? !"
    assert "<b>No</b> idea" in marking.panel.answer.toPlainText()
    pick(files, files.itemData(0))
    assert shown(marking, WHY)[0] == "✎ 4"
    pick(files, files.itemData(1))
    click(marking.panel.keeper)
    assert shown(marking, WHY)[0] == "✎ 4"


def test_a_corrected_master_takes_over_the_marks(marking, user, tmp_path):
    click(marking.next_button)
    press(marking, "3\n")
    corrected = tmp_path / "corrected.ladera"
    corrected.write_text(MASTER.replace('"2 / lambda_max"', '"1 / lambda_max"'), "utf-8")
    user.answers.append(Button.Yes)
    marking.set_master(corrected)
    finish_saving(checked(marking))
    assert (shown(marking, LIMIT), shown(marking, WHY)) == (["✗ 0"] * 2, ["✎ 3", "?"])
    assert load_marks(marks_file(corrected)).given["1"]["why"].points == 3


def test_marks_that_cannot_be_saved_are_reported_and_saved_later(marking, user, tmp_path):
    finish_saving(marking)
    (kept := marks_file(tmp_path / "master.ladera")).chmod(0o444)
    click(marking.next_button)
    press(marking, "3\n")
    wait_until(lambda: user.messages)
    assert "not being saved" in marking.status.text()
    kept.chmod(0o644)
    press(marking, "1")
    finish_saving(marking)
    assert [own["why"].points for own in load_marks(kept).given.values()] == [3, 1]


def test_the_work_opens_and_the_files_are_exported(marking, window, user, tmp_path):
    marking.grid.go_to(1, WHY)
    click(marking.panel.opener)
    settle(window)
    lab = window.document.lab
    assert (lab.student, lab.answers, window.document.path) == ("3", LUIS.answers, None)
    assert lab.experiments[0].runs[0].settings["rate"] == LUIS.rate
    user.files.append(tmp_path / "out")
    open_marking(window).exporter.menu().actions()[0].trigger()
    wait_until(lambda: not window.exporter.is_busy)
    names = {path.name for path in (tmp_path / "out").rglob("*.*")}
    assert names >= {"gradebook.csv", "gradebook-excel.csv", "1 Ana.pdf", "3 Luis.pdf"}
    assert "alone.pdf" in (tmp_path / "out" / "not-marked.csv").read_text("utf-8")


def test_a_hand_in_dropped_during_a_check_is_not_lost(marking, tmp_path, copy):
    click(marking.rechecker)
    drop(marking, written(tmp_path / "late", {"Eva.handin": EVA.hand_in(copy)}))
    assert len(shown(marking, WHY)) == 3


def test_a_pin_is_shown_and_opened(marking, window, tmp_path, copy):
    setup = rtoml.loads(copy)["experiment"][0]
    setup["run"][0]["rate"] = 0.77
    lab = EVA.lab(copy, pins={"why": {"setup": setup}})
    drop(marking, written(tmp_path / "late", {"Eva.ladera": lab}))
    marking.grid.go_to(1, WHY)
    assert "rate = 0.77" in marking.panel.answer.toPlainText()
    click(marking.panel.opener)
    assert settle(window).editor.experiment.runs[0].settings["rate"] == 0.77
    assert (window.tabs.answering.page, window.document.modified) == (WHY, False)


def test_it_follows_the_language(marking, window):
    marking.grid.go_to(1, WHY)
    window.set_language("es")
    wait_until(lambda: marking.windowTitle().startswith("Calificación"))
    assert checked(marking).panel.verdict.text() == "Aún sin calificar"
    assert marking.grid.place == (1, WHY)


def test_a_missing_id_is_typed_and_can_be_corrected(marking, tmp_path, copy, capsys):
    def give(student):
        marking.panel.student.setFocus()
        marking.panel.student.selectAll()
        press(marking, f"{student}\n")
        return [(one.paper.student, one.paper.author) for one in checked(marking).session.book.rows]

    assert not marking.panel.student.isVisible()
    drop(marking, written(tmp_path / "late", {"e.ladera": replace(EVA, id="").lab(copy)}))
    marking.grid.go_to(1, WHY)
    marking.panel.begin_typing()
    press(marking, "3")
    assert shown(marking, LIMIT)[1].startswith("✗ 0")
    assert give("3") == [("1", "Ana"), ("3", "Luis")]
    assert shown(marking, WHY) == ["?", "?"]
    assert give("2") == [("1", "Ana"), ("2", "Eva"), ("3", "Luis")]
    assert (shown(marking, LIMIT), shown(marking, WHY)) == (["✓ 2"] * 3, ["?", "✎ 3", "?"])
    finish_saving(marking)
    capsys.readouterr()
    main(["mark", str(tmp_path / "master.ladera"), str(tmp_path / "late"), "--json"])
    (eva,) = json.loads(capsys.readouterr().out)["students"]
    assert (eva["student"], eva["total"]) == ("2", 10)
