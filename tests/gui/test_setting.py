import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QMenu, QMessageBox

from core.cli.main import main
from core.grading.judging import Judge
from core.lab import lab_folder, labfile
from core.lab.variants import copy_for_class, students_copy, with_student
from gui.app.instructor_menu import InstructorMenu
from gui.panels.setting import words
from tests.core.grading.class_lab import MASTER
from tests.gui.driving import pick, settle, trigger, type_in, wait_until
from tests.gui.monkey import SettingMonkey

Button = QMessageBox.StandardButton


def write(field, text):
    field.box.setFocus()
    field.box.selectAll()
    QTest.keyClick(field.box, Qt.Key.Key_Delete)
    for number, line in enumerate(text.split("\n")):
        if number:
            QTest.keyClick(field.box, Qt.Key.Key_Return)
        QTest.keyClicks(field.box, line)


def page(window, name):
    panel = window.instructor.panel
    panel.tabs.setCurrentWidget(getattr(panel, name))
    return getattr(panel, name)


def command(window, text):
    trigger(window.menuBar().findChild(InstructorMenu), text)


def said(form):
    wait_until(lambda: form.is_settled)
    return form.value.text()


@pytest.fixture
def master(open_window, tmp_path):
    path = tmp_path / "master.ladera"
    path.write_text(MASTER.replace("lock =", 'hide = ["theory", "multistart"]\nlock ='), "utf-8")
    window = open_window(path)
    command(window, "&Set this lab")
    settle(window)
    return window


def test_a_whole_lab_is_set_checked_and_handed_out(window, user, tmp_path):
    assert not window.instructor.banner.isVisible()
    command(window, "&Set this lab")
    about = page(window, "about")
    write(about.title, "Rates")
    write(about.instructions, "The amplitude is **{A}**.")
    variables = page(window, "variables")
    variables.add.click()
    # The first is refused until the second makes room for it.
    write(variables.cards[0].fields["low"], "2,5")
    assert "below" in window.refusal()
    write(variables.cards[0].fields["high"], "3")
    assert (window.document.lab.variables[0].low, window.refusal()) == (2.5, "")
    variables.slot.setCurrentIndex(variables.slot.findText("amplitude", Qt.MatchFlag.MatchContains))
    variables.bind.click()
    write(window.instructor.panel.student, "1088123")
    amplitude = window.document.lab.values["A"]

    questions = page(window, "questions")
    form = questions.form
    trigger(questions.add.menu(), "Number")
    write(form.text, "The largest rate?")
    write(form.answer, "2 / lamda_max")
    assert "lambda_max" in said(form)
    assert form.formula.extraSelections()[0].cursor.selectedText() == "lamda_max"
    write(form.answer, "2 / lambda_max")
    # Three samples to a period: R = A²/2 [[1, −½], [−½, 1]], and the Hessian is 2R.
    limit = 2 / np.linalg.eigvalsh(amplitude**2 * np.array([[1, -0.5], [-0.5, 1]]))[-1]
    assert float(said(form).split()[-1]) == pytest.approx(limit, 1e-5)
    trigger(questions.add.menu(), "Choice")
    write(form.choices, "Yes\nNo\nPerhaps")
    write(form.answer, "if(A > 0, 2, 1)")
    assert said(form).endswith("2. No")
    trigger(questions.add.menu(), "Free text")
    trigger(questions.add.menu(), "Task")
    write(form.goals["near"], "optimum")
    write(form.goals["within"], "12")
    pick(form.method, "steepest-descent")
    editor = window.tabs.editor
    editor.add_run(editor.experiment.runs[0])
    before = len(editor.experiment.runs)
    form.take.click()
    assert len(editor.experiment.runs) == before - 1
    write(form.rates[0], "2/(lambda_min + lambda_max)")
    for _ in range(before - 2):
        editor.edit(editor.experiment.without_run(1))
    assert said(form) == "The solution does the task in this variant."
    questions.earlier.click()
    page(window, "locks").boxes["hidden", "theory"].click()

    user.answers, user.files = [Button.Save], [tmp_path / "master", tmp_path / "copy"]
    type_in(page(window, "check").count, "5")
    command(window, "&Write")
    wait_until((tmp_path / "copy.ladera").exists)
    saved, copy = (labfile.load(tmp_path / f"{name}.ladera") for name in ("master", "copy"))
    assert [one.kind for one in saved.questions] == ["number", "choice", "task", "text"]
    assert saved.student == "" and not window.document.modified
    assert labfile.dumps(copy) == labfile.dumps(students_copy(saved))
    assert "lambda" not in (tmp_path / "copy.ladera").read_text("utf-8")
    judge = Judge(saved)
    assert judge.expected(judge.variant("1088123"), saved.questions[0]).value == pytest.approx(
        limit
    )


def test_locks_hold_for_all_but_the_instructor_who_is_editing(master, user, tmp_path):
    editor = master.tabs.editor
    assert not editor.is_locked("problem") and not editor.is_hidden("theory")
    assert master.tabs.isTabVisible(2) and master.instructor.banner.isVisible()
    master.instructor.opener.click()
    assert editor.is_locked("problem") and not master.tabs.isTabVisible(2)
    assert master.instructor.banner.isVisible() and not master.document.modified
    master.instructor.opener.click()
    labfile.save(students_copy(master.document.lab), tmp_path / "copy.ladera")
    master.files.open(str(tmp_path / "copy.ladera"))
    settle(master)
    master.instructor.toggle()
    master.instructor.check_key()
    assert master.instructor.panel is None and editor.is_hidden("theory")
    assert not master.instructor.banner.isVisible()


def test_edits_undo_and_refused_typing_is_kept(master, user):
    form, original = page(master, "questions").form, master.document.lab
    write(form.text, "Other words")
    assert master.document.lab.questions[0].text["es"] == original.questions[0].text["es"]
    QTest.keyClick(form.text.box, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert master.document.lab == original and form.text.text == original.questions[0].text["en"]
    write(form.name, "stable")
    master.set_language("es")
    form = master.instructor.panel.questions.form
    assert form.name.text == "stable" and form.name.mistake.isVisible()
    assert not master.files.save() and "stable" in user.messages[-1]
    master.set_language("en")


def test_the_view_as_a_student_is_the_copy_and_cannot_reach_the_master(master, user):
    lab, path = master.document.lab, master.document.path
    data = path.read_bytes()
    master.instructor.viewer.click()
    view = master.instructor.view
    type_in(view.student, "77")
    tab = settle(view)
    assert labfile.dumps(view.document.lab) == labfile.dumps(with_student(students_copy(lab), "77"))
    assert tab.worksheet.isVisible() and view.tabs.editor.is_hidden("theory")
    view.tabs.answering.answer(lab.questions[0], "1")
    user.files = [path]
    assert not view.files.save()
    view.back.click()
    assert master.instructor.view is None and master.document.lab is lab
    assert path.read_bytes() == data


def test_a_variant_with_no_answer_is_one_click_away(master):
    write(page(master, "questions").form.answer, "sqrt(S)")
    check = page(master, "check")
    type_in(check.count, "6")
    check.start.click()
    wait_until(lambda: check.check)
    fault = check.check.faults[0]
    assert fault.question == "limit" and 0 < len(fault.students) < 6
    links = next(one for one in check.findChildren(QLabel) if "href" in one.text())
    links.linkActivated.emit(str(len(fault.students) - 1))
    assert master.document.lab.values["S"] < 0
    assert "no finite number" in said(master.instructor.panel.questions.form)
    assert "It has faults" in page(master, "check").verdict.text()


def test_a_practice_lab_is_copied_as_a_master_with_a_new_seed(window, tmp_path):
    path = tmp_path / "practice.ladera"
    labfile.save(copy_for_class(labfile.loads(f"practice = true\n{MASTER}")), path)
    window.instructor.copy_as_master(path)
    settle(window)
    lab = window.document.lab
    assert lab.has_key and not lab.practice and lab.seed != 7 and not lab.guide.is_copy
    assert window.document.path is None and window.instructor.panel.isVisible()


def test_every_word_of_a_key_is_offered():
    from core.grading.vocabulary import WORDS

    offered = {one.split("(")[0].split("[")[0] for own in words.WORDS.values() for one in own}
    assert {*WORDS} <= offered


def test_labs_beside_the_program_are_listed_and_never_overwritten(
    window, user, tmp_path, monkeypatch, capsys
):
    folder = tmp_path / "labs"
    monkeypatch.setattr(lab_folder, "folder", lambda: folder)
    (folder / "week 1.5").mkdir(parents=True)
    labfile.save(students_copy(labfile.loads(MASTER)), path := folder / "week 1.5" / "a.b.ladera")
    (folder / "broken.ladera").write_text("format = 99")
    menu = next(one for one in window.menuBar().findChildren(QMenu) if one.title() == "&Labs")
    for _ in range(2):
        menu.aboutToShow.emit()
        wait_until(lambda: not window.placed.job.is_busy)
    broken, week, line, *_ = menu.actions()
    assert "needs a newer Ladera" in broken.text() and week.text() == "week 1.5"
    assert line.isSeparator()
    trigger(week.menu(), "Rates")
    settle(window)
    assert window.document.lab.title == "Rates" and window.document.path is None
    data, user.files = path.read_bytes(), [path]
    window.tabs.answering.answer(window.document.lab.questions[0], "1")
    assert not window.files.save() and path.read_bytes() == data
    assert main(["run", "labs/week 1.5/a.b"]) == main(["labs"]) == 0
    printed = capsys.readouterr().out
    assert "labs/week 1.5/a.b" in printed and "needs a newer Ladera" in printed


@pytest.mark.parametrize("seed", [0, 1])
def test_random_use_of_the_editor_raises_nothing_and_leaves_a_lab_that_opens(
    master, tmp_path, seed
):
    monkey = SettingMonkey(master, tmp_path, seed)
    monkey.play(150)
    assert "Line Name" in monkey.history
    lab = master.document.lab
    assert labfile.dumps(labfile.loads(labfile.dumps(lab))) == labfile.dumps(lab)


def test_a_new_lab_is_written_in_the_windows_language(window):
    window.set_language("es")
    window.instructor.toggle()
    assert window.instructor.panel.language.currentData() == "es"


def test_the_next_user_is_not_led_to_the_master(master, open_window, tmp_path):
    assert master.files.save()
    assert master.preferences.folder == tmp_path
    later = open_window().preferences
    assert (later.recent("labs"), later.folder) == ([], later.documents)


@pytest.mark.parametrize(("place", "boxes"), [(0, 1), (1, 0)], ids=["fixed", "optimal"])
def test_a_keys_run_has_a_box_for_its_rate_only_if_it_uses_one(window, place, boxes):
    command(window, "&Set this lab")
    questions = page(window, "questions")
    trigger(questions.add.menu(), "Task")
    editor = window.tabs.editor
    editor.add_run(editor.experiment.runs[place])
    questions.form.take.click()
    assert len(window.document.lab.questions[0].key.runs) == 1
    assert len(questions.form.rates) == boxes
