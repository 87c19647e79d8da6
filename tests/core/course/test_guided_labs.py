"""The built-in course: every key against an oracle, every task, and both languages."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from core.grading.checking import check_key
from core.grading.judging import Judge, Status, margin
from core.grading.work import work_of
from core.lab import labfile
from core.lab.questions import CHOICE, NUMBER, TASK, TEXT
from core.lab.variants import as_master, students_copy, with_student
from tests.core.course.oracles import ORACLES
from tests.core.grading.judged import check_answer

LABS = {name: labfile.load(path) for name, path in labfile.builtin_labs().items()}
COURSE = [name for name, lab in LABS.items() if lab.questions or name.startswith("guided")]
each_lab = pytest.mark.parametrize("name", COURSE)


@cache
def checked(name):
    """Its numbers and choices, in 100 variants."""
    closed = tuple(one for one in LABS[name].questions if one.kind in (NUMBER, CHOICE))
    return check_key(replace(LABS[name], questions=closed))


def named(number):
    return next(lab for name, lab in LABS.items() if name.startswith(f"guided-{number:02}"))


@each_lab
def test_every_key_agrees_with_its_oracle_in_100_variants(name):
    lab, check, judge = LABS[name], checked(name), Judge(LABS[name])
    closed = [one for one in lab.questions if one.kind in (NUMBER, CHOICE)]
    assert (len(check.variants), check.faults) == (100, [])
    for student in check.variants:
        values = judge.variant(student).values
        right = ORACLES[name](**values)
        assert right.keys() == {one.id for one in closed}, "each question needs an oracle"
        for one in closed:
            key = check.answers[one.id][student]
            if one.kind == NUMBER:
                assert key == pytest.approx(right[one.id], rel=1e-6, abs=1e-9), (one.id, values)
            else:
                matching = [k for k, t in enumerate(one.choices, 1) if right[one.id] in t["en"]]
                assert matching == [key], (one.id, values)


@each_lab
def test_each_task_is_undone_as_handed_out_and_done_by_its_solution(name):
    """The check of a key finds either failure in any variant, and warns of a task that has no
    solution."""
    check = check_key(LABS[name], 20)
    assert [check.describe(fault) for fault in check.faults] == []


@each_lab
def test_it_can_be_set_for_marks_with_another_seed(name):
    master = as_master(LABS[name], 2027)
    assert check_key(master, 8).faults == []
    copy = labfile.loads(labfile.dumps(students_copy(master)))
    assert not copy.has_key
    assert with_student(copy, "7").values == with_student(master, "7").values
    assert with_student(copy, "7").values != with_student(LABS[name], "7").values


@each_lab
def test_a_neighbours_number_is_usually_wrong(name):
    for one in LABS[name].questions:
        if one.kind == NUMBER:
            keys = np.array([*checked(name).answers[one.id].values()])
            assert np.mean([abs(keys - key) <= margin(one, key) for key in keys]) < 0.25, one.id


@each_lab
def test_it_is_a_practice_lab_with_hints_in_both_languages(name):
    lab = LABS[name]
    assert lab.practice
    assert "seed" in lab.guide.locked
    assert 4 <= len(lab.questions) <= 7
    assert {one.kind for one in lab.questions} >= {NUMBER, TASK, TEXT}
    texts = [lab.guide.instructions]
    for one in lab.questions:
        texts += [one.text, *one.choices, one.key.feedback if one.kind == TEXT else one.key.hint]
    for text in texts:
        english, spanish = (sorted(re.findall(r"\{.*?\}", text[key])) for key in ("en", "es"))
        assert english == spanish
    again = labfile.loads(labfile.dumps(lab))
    assert (again.guide, again.variables, again.questions) == (
        lab.guide, lab.variables, lab.questions,
    )  # fmt: skip


@pytest.mark.parametrize(
    ("number", "question", "right", "mistakes"),
    [
        (1, "eigenvalue", "2,16", ["1.44", "1.08"]),
        (1, "limit", "0.93", ["2/1.44", "1/2.16", "2/1.08", "0.69"]),
        (2, "axes", "1.73", ["3"]),
        (3, "beta", "0.095", ["0.308"]),
        (4, "hand", "-0.25", ["1.046", "-0.646"]),
        (5, "update", "0.74", ["0.62", "0.26"]),
        (5, "rate", "0.069", ["0.1/2.88", "0.1/0.72"]),
        (5, "limit", "0.23", ["0.69", "0.926 - 0.587"]),
        (6, "read", "-2.522", ["-1.261", "2.522"]),
        (6, "backward", "-0.054", ["-0.027", "-0.278"]),
        (7, "least", "0.67", ["3/7"]),
        (8, "hand", "-0.23", ["0.23", "-0.28"]),
        (9, "starts", "21", ["20", "5"]),
        (10, "conjugate", "27", ["48", "90"]),
        (11, "widrow", "-0.1", ["0.2", "-1.5"]),
        (12, "model", "2.5", ["3", "2.718"]),
        (12, "curvature", "2.8", ["14", "6.26"]),
        (15, "t", "1.6", ["0.4", "6.4"]),
    ],
)
def test_with_no_id_a_rounded_answer_is_right_and_the_classic_mistakes_are_not(
    number, question, right, mistakes
):
    def status(typed):
        return check_answer(named(number).with_answer(question, typed), question).status

    assert status(right) is Status.RIGHT
    assert {status(typed) for typed in mistakes} == {Status.WRONG}


MOMENTUM = "d = {G}*d - (1 - {G})*{A}*g; x = x + d"
ADAM = """m = {G}*m + (1 - {G})*g; v = 0.999*v + 0.001*g^2
x = x - {B} * (m / (1 - {G}^k)) / (sqrt(v / (1 - 0.999^k)) + 1e-8)"""


@pytest.mark.parametrize(
    ("question", "rule", "slip"),
    [("momentum", MOMENTUM, "(1 - {G})*"), ("adam", ADAM, " / (1 - {G}^k)")],
)
def test_the_textbooks_rule_follows_its_method_and_one_with_a_slip_does_not(question, rule, slip):
    judge = Judge(named(13))
    for student in ("", *"123456789"):
        lab = judge.variant(student)
        for text, status in ((rule, Status.RIGHT), (rule.replace(slip, "", 1), Status.WRONG)):
            runs = [{"method": "rule", "rule": text.format(**lab.values)}]
            work = replace(work_of(lab), experiments=({"name": "Ravine", "run": runs},))
            assert judge.judge(work, [question])[question].status is status, lab.values
