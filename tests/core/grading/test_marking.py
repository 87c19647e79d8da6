import csv
import json
import os
import random
import shutil
import zipfile
from dataclasses import replace

import pytest
import rtoml
from pypdf import PdfReader

from core.base.hand_in_file import LAB, pack
from core.cli.main import main
from core.export.hand_in import write_hand_in
from core.export.marks import plan_marks
from core.export.plan import carry_out
from core.grading.marking.gradebook import Gradebook
from core.grading.marking.marks import Marks, change_marks, marks_file
from core.grading.marking.papers import as_lab, read_pile
from core.lab import labfile
from core.studies.lab_results import LabResults
from core.tables.csvfile import Dialect
from tests.core.grading.simulated_class import (
    MASTER,
    Student,
    assigned,
    sent,
    students,
    written,
    zipped,
)


class Course:
    def __init__(self, folder, capsys):
        self.folder, self.capsys, self.inbox = folder, capsys, folder / "inbox"
        self.master, self.copy = assigned(folder)

    def mark(self, files, *options, path=None):
        written(self.inbox, files)
        self.capsys.readouterr()
        arguments = ["mark", self.master, path or self.inbox, "--json", *options]
        assert main(list(map(str, arguments))) == 0
        return json.loads(self.capsys.readouterr().out)

    def book(self):
        return Gradebook(
            read_pile(labfile.load(self.master), self.master, [self.inbox]), {}, Marks()
        )

    def give(self, student, question, points, comment=""):
        row = next(one for one in self.book().rows if one.paper.student == student.id)
        mark = next(one for one in row.cells if one.question.id == question).marked(points, comment)
        change_marks(marks_file(self.master), lambda m: m.with_mark(row.paper.key, question, mark))


@pytest.fixture
def course(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "en")
    return Course(tmp_path, capsys)


@pytest.fixture
def ana():
    return Student("007", "Ana Pérez").solved()


def by_id(result):
    return {one["student"]: one for one in result["students"]}


def reasons(listed):
    return {one["file"].removeprefix("inbox/"): one["why"] for one in listed}


@pytest.mark.parametrize("form", ["folder", "zip", "zip in a zip"])
def test_every_mark_of_35_students_is_right(course, form):
    files, everyone = sent(course.copy), students()
    if form != "folder":
        moodle = zipped(files)
        files = {"class.zip": moodle if form == "zip" else zipped({"inner.zip": moodle})}
    result = course.mark(files, path=None if form == "folder" else course.inbox / "class.zip")
    marks = by_id(result)
    assert len(result["students"]) == 34
    for one in everyone[:34]:
        assert marks[one.id]["points"] == one.points, one
        assert marks[one.id]["total"] == sum(filter(None, one.points.values()))
        assert marks[one.id]["author"] == one.name
    assert {one["total"] for one in marks.values()} >= {0, 3, 4, 7}
    (damaged,) = result["unreadable"]
    assert everyone[34].name in damaged["file"]
    assert "damaged" in damaged["why"]
    copier = marks[everyone[33].id]
    assert copier["points"]["limit"] == copier["points"]["value"] == 0
    assert [everyone[0].name in remark for remark in copier["remarks"]] == [True] * 3
    assert marks[everyone[4].id]["missing"] == list(everyone[4].points)
    assert not marks[everyone[1].id]["remarks"]


def test_a_hand_in_as_the_window_writes_it_is_marked(course, ana):
    course.inbox.mkdir()
    write_hand_in(
        LabResults(labfile.loads(ana.lab(course.copy).decode())), course.inbox / "a.handin"
    )
    result = course.mark({})
    assert (result["students"][0]["points"], result["unreadable"]) == (ana.points, [])


def test_nothing_but_the_answers_and_the_work_is_trusted(course, ana):
    keys = rtoml.loads(course.copy)
    for question in keys["question"][:2]:
        question |= {"answer": "1", "points": 100, "tolerance": 1}
    ana.answers |= {"limit": "1", "value": "1"}
    ana.rate = 1
    keys["experiment"][0]["problem"]["A"] = [[1, 0], [0, 1]]
    lab = ana.lab(rtoml.dumps(keys), seed=1, variables={"A": [1]})
    (marked,) = course.mark({"a.ladera": lab})["students"]
    assert marked["points"] == {"limit": 0, "value": 0, "stable": 1, "quick": 0, "why": None}
    assert "seed" in marked["remarks"][0]


def test_the_latest_file_of_an_ids_first_user_counts_unless_another_is_chosen(course, ana):
    draft, other = replace(ana, answers={"limit": "5"}), replace(ana, id="7", name="Luis Gil")
    files = {"z.ladera": draft, "m.ladera": ana, "a.ladera": other}
    written(course.inbox, {name: one.lab(course.copy) for name, one in files.items()})
    for hour, name in enumerate(files):
        os.utime(course.inbox / name, (1e9 + 3600 * hour,) * 2)
    result = course.mark({})
    (counted,) = result["students"]
    assert (counted["file"], counted["total"]) == ("inbox/m.ladera", 7)
    assert {one["file"] for one in result["repeated"]} == {"inbox/a.ladera", "inbox/z.ladera"}
    assert "Luis Gil" in " ".join(counted["remarks"])
    assert course.mark({}, "--choose", "z.ladera")["students"][0]["total"] == 3


def test_a_neighbours_file_sent_unchanged_earns_its_sender_nothing(course, ana):
    data = ana.hand_in(course.copy)
    files = {
        f"{name}_1_assignsubmission_file_/a.handin": data for name in ("Al Gil", "ANA PEREZ R")
    }
    (counted,) = course.mark(files)["students"]
    assert "ANA PEREZ R" in counted["file"]
    assert "Al Gil handed in a file with this id" in counted["remarks"][1]


def test_a_second_download_from_moodle_repeats_nobody(course, ana):
    moodle = zipped({"Ana Pérez_1_assignsubmission_file_/a.handin": ana.hand_in(course.copy)})
    result = course.mark({"first.zip": moodle, "second.zip": moodle})
    assert (len(result["students"]), result["repeated"], len(result["ignored"])) == (1, [], 1)


def test_whatever_is_not_marked_is_listed(course, ana):
    other = rtoml.loads(course.copy) | {"title": "Saddles"}
    for question in other["question"][:4]:
        question["text"] = "Something else"
    result = course.mark({
        "master.ladera": MASTER.encode(), "copy.ladera": course.copy.encode(),
        "other.ladera": ana.lab(rtoml.dumps(other)), "alone.pdf": b"%PDF-1.4", "empty.handin": b"",
        "essay.docx": zipped({"word/document.xml": b"<a/>", "b.xml": b"<b/>"}),
        "no id.ladera": replace(ana, id="").lab(course.copy), ".DS_Store": b"\0",
        "Eva Ríos_9_assignsubmission_file_copy.ladera": course.copy.encode(),
    })  # fmt: skip
    unreadable = reasons(result["unreadable"])
    assert set(unreadable) == {"other.ladera", "alone.pdf", "empty.handin", "essay.docx"}
    assert "another lab: “Saddles”" in unreadable["other.ladera"]
    assert set(reasons(result["ignored"])) == {"master.ladera", "copy.ladera"}
    assert [one["author"] for one in result["students"]] == ["Ana Pérez", "Eva Ríos"]
    assert all("no id" in one["remarks"][0] for one in result["students"])


def test_the_copy_is_refused_as_a_master(course, capsys):
    assert main(["mark", str(course.folder / "copy.ladera"), str(course.folder)]) == 2
    assert "no key" in capsys.readouterr().err


def test_hand_marks_outlast_late_files_and_a_corrected_master_but_not_a_new_answer(course, ana):
    course.mark({"a.handin": ana.hand_in(course.copy)})
    course.give(ana, "why", 3, "Nearly")
    course.give(ana, "limit", 0.5)
    late = Student("8", "Luis").solved()
    corrected = MASTER.replace("points = 4", "points = 8").replace("Bowls", "Two bowls")
    course.master.write_text(corrected.replace("larger rate", "greater rate"), "utf-8")
    marks = by_id(course.mark({"late.handin": late.hand_in(course.copy)}))
    assert (marks["007"]["total"], marks["8"]["pending"]) == (0.5 + 1 + 1 + 3 + 6, ["why"])
    assert marks["007"]["answers"]["why"]["comment"] == "Nearly"
    ana.answers["why"] = "Another reason."
    marked = by_id(course.mark({"a.handin": ana.hand_in(course.copy)}))["007"]
    assert (marked["points"]["why"], marked["points"]["limit"]) == (None, 0.5)
    assert marked["remarks"] == ["why: The answer has changed since it was marked by hand."]


@pytest.mark.parametrize("text", ["", "[]", '{"given": {"7": {"why": {"points": "x"}}}}'])
def test_damaged_marks_are_never_taken_for_none(course, capsys, text):
    marks_file(course.master).write_text(text)
    assert main(["mark", str(course.master), str(course.folder)]) == 2
    assert "damaged" in capsys.readouterr().err


def test_the_gradebook_keeps_text_and_shows_what_is_pending(course, ana):
    odd = Student("9", "=HYPERLINK(1)/../../x").solved()
    course.mark({"a.ladera": ana.lab(course.copy), "b.ladera": odd.lab(course.copy)})
    course.give(ana, "why", 2.5)
    out = course.inbox / "out"
    for _ in range(2):
        assert course.mark({}, "--out", out, "--decimal-comma")["unreadable"] == []
    first, second = csv.DictReader((out / "gradebook.csv").read_text("utf-8").splitlines())
    assert (first["student"], first["why"], first["total"]) == ("007", "2.5", "9.5")
    assert second["author"].startswith("'=")
    assert [second[key] for key in ("why", "total", "so_far", "pending")] == ["", "", "7", "why"]
    excel = (out / "gradebook-excel.csv").read_text("utf-8")
    assert excel.startswith("\ufeffstudent;author;")
    assert "007;Ana Pérez;2;1;1;3;2,5;9,5;11" in excel
    assert [path.read_bytes()[:4] for path in (out / "feedback").iterdir()] == [b"%PDF"] * 2


def test_exporting_again_removes_outdated_feedback_and_nothing_of_the_users(course, ana, tmp_path):
    others = {f"{k}.ladera": Student(str(k), "Luis").solved().lab(course.copy) for k in (1, 2, 3)}
    course.mark(others | {"a.ladera": ana.lab(course.copy)})
    book, feedback = course.book(), tmp_path / "out" / "feedback"
    carry_out(plan_marks(feedback.parent, book, Dialect(), False))
    assert "Luis" in PdfReader(feedback / "1 Luis.pdf", strict=True).pages[0].extract_text()
    shutil.copy(feedback / "1 Luis.pdf", feedback / "kept.pdf")
    with (feedback / "2 Luis.pdf").open("ab") as annotated:
        annotated.write(b"% Well done")
    (feedback / "rubric.pdf").write_bytes(b"%PDF")
    for name in others:
        (course.inbox / name).unlink()
    carry_out(plan_marks(feedback.parent, course.book(), Dialect(), False))
    left = {path.stem for path in feedback.iterdir()}
    assert left == {"007 Ana Pérez", "2 Luis", "kept", "rubric"}


@pytest.mark.parametrize("shows_key", [False, True])
def test_feedback_has_one_students_data_and_the_key_only_if_asked(course, ana, shows_key):
    copier = replace(ana, id="8", name="Luis Gil", answers=ana.answers | {"why": "It overshot."})
    course.mark({"a.ladera": ana.lab(course.copy), "b.ladera": copier.lab(course.copy)})
    plan = plan_marks(course.folder, course.book(), Dialect(), shows_key)
    said = str(plan[course.folder / "feedback" / "8 Luis Gil.pdf"].args)
    assert "Ana" not in said
    for secret in (f"{copier.key['limit']:.6g}", "two over the largest", "steepest eigenvector"):
        assert (secret in said) == shows_key


def test_endless_files_are_listed_and_spoil_nobody_elses(course, ana):
    deep = ana.hand_in(course.copy)
    for _ in range(30):
        deep = zipped({"deep.zip": deep})
    layer = zipped({f"{k}.ladera": b"#" * 9_000_000 for k in range(3)})
    files = {
        "bomb.handin": pack({LAB: bytes(60 << 20)}),
        "layers.zip": zipped({f"{k}.zip": layer for k in range(20)}),
        "deep.zip": deep,
        "many.zip": zipped({str(k): b"" for k in range(5001)}),
        "bzip.zip": zipped({"a.ladera": b"format = 1"}, zipfile.ZIP_BZIP2),
        "keys.ladera": b"format = 1\n" + b"a." * 500_000 + b"a = 1",
        "tables.ladera": b"format = 1\n" + b"".join(b"[a%d.b.c]\n" % k for k in range(60_000)),
        "lists.ladera": b"format = 1\na = " + b"[" * 100_000,
    }
    climbing = {"../../../up.ladera": ana.lab(course.copy), "/top.txt": b"x"}
    result = course.mark({"class.zip": zipped(files | climbing)}, "--out", course.folder / "out")
    assert [one["total"] for one in result["students"]] == [7]
    assert {name.split("/")[1] for name in reasons(result["unreadable"])} == {*files, "top.txt"}
    assert {path.name for path in course.folder.iterdir()} == {
        "master.ladera", "copy.ladera", "inbox", "out",
    }  # fmt: skip


@pytest.mark.skipif(os.name == "nt", reason="links and pipes")
def test_links_and_pipes_are_not_followed(course, ana):
    written(course.folder, {"elsewhere.ladera": ana.lab(course.copy), "inbox/a/b.txt": b"x"})
    (course.inbox / "a" / "loop").symlink_to(course.inbox)
    (course.inbox / "link.ladera").symlink_to(course.folder / "elsewhere.ladera")
    os.mkfifo(course.inbox / "pipe.ladera")
    result = course.mark({})
    assert result["students"] == []
    assert set(reasons(result["unreadable"])) == {"a/b.txt", "a/loop", "link.ladera", "pipe.ladera"}


def test_a_students_own_problem_and_limits_are_never_used(course, ana):
    (course.folder / "private.csv").write_text("a,b\n" + "1,2\n3,5\n" * 20)
    keys = rtoml.loads(course.copy)
    keys["experiment"][0]["run"][0] |= {"max_iterations": 10**9, "gradient_tol": 0}
    problem = {"kind": "network", "table": str(course.folder / "private.csv")}
    keys["experiment"] += [
        {"name": "table", "problem": problem},
        {"name": "huge", "problem": {"kind": "network", "layers": [1, 10**6, 10**6, 1]}},
    ]
    assert course.mark({"a.ladera": ana.lab(rtoml.dumps(keys))})["students"][0]["total"] == 7
    pile = course.book().pile
    lab, left_out = as_lab(pile.master, pile.papers[0])
    assert (left_out, lab.has_key, lab.answers) == (["table", "huge"], False, ana.answers)
    assert lab.experiments[0].runs[0].settings["rate"] == ana.rate


def test_a_zip_damaged_anywhere_is_marked_or_listed(course, ana):
    whole, chance, files = zipped({"a.handin": ana.hand_in(course.copy)}), random.Random(1), {}
    for k in range(300):
        data = bytearray(whole)
        data[chance.choice([chance.randrange(60), -chance.randrange(1, 90)])] = chance.randrange(
            256
        )
        files[f"{k}.zip"] = bytes(data)
    result = course.mark(files)
    seen = [one["file"] for key in ("students", "repeated", "unreadable") for one in result[key]]
    assert {name.split("/")[1] for name in seen} == set(files)


@pytest.mark.parametrize("options", [[], ["--decimal-comma"]])
def test_the_option_for_decimal_commas_is_mentioned_until_it_is_given(course, ana, options):
    written(course.inbox, {"ana.ladera": ana.lab(course.copy)})
    arguments = ["mark", course.master, course.inbox, "--out", course.folder / "out", *options]
    assert main(list(map(str, arguments))) == 0
    assert ("--decimal-comma" in course.capsys.readouterr().out) == (not options)
