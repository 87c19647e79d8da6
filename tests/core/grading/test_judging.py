from dataclasses import replace

import pytest

from core.base import i18n
from core.base.errors import InputError
from core.grading import tasks
from core.grading.judging import Judge
from core.grading.work import Work
from core.lab import labfile, variants
from core.lab.table_changes import relocated
from tests.core.grading.class_lab import MASTER
from tests.core.grading.judged import check_answer, judge, read_work

LAB = labfile.loads(MASTER)
COPY = labfile.dumps(variants.students_copy(LAB))
ADAM = """m = b1*m + (1 - b1)*g
v = b2*v + (1 - b2)*g^2
x = x - alpha * (m / (1 - b1^k)) / (sqrt(v / (1 - b2^k)) + 1e-8)"""
BOWL = """format = 1
{top}
[[question]]
text = "?"
{keys}
[[experiment]]
problem = {{ kind = "formula", formula = "(x - 1)^2 + 4(y - 1)^2" }}
run = [{{ method = "steepest-descent", rate = 0.01, start = [-2, -2], gradient_tol = 1e-4 }}]
"""
REACH = 'near = "optimum"\nwithin = 15'


def descent(rate, **others):
    return {"method": "steepest-descent", "rate": rate, **others}


def rule(text, **constants):
    return {"method": "rule", "rule": text, "constants": constants}


def on_bowl(keys, *runs, top="", answer=""):
    work = Work(answers={"q1": answer}, experiments=({"name": "experiment-1", "run": [*runs]},))
    return judge(labfile.loads(BOWL.format(top=top, keys=keys)), work)["q1"]


def test_a_class_is_marked_against_each_students_own_numbers():
    marker, amplitudes = Judge(LAB), set()
    for number in range(35):
        copy = labfile.loads(f"student = {number}\n{COPY}")
        amplitudes.add(a := copy.experiments[0].problem.settings["amplitude"])
        # The Hessian's eigenvalues are A²/2 and 3A²/2.
        limit, is_good = 4 / (3 * a**2), number % 2 == 0
        typed = f"{limit * (1.015 if is_good else 1.025):.5f}".replace(".", ",")
        text = COPY.replace('"{0.1/A^2}"', str((1 if is_good else 0.3) / a**2))
        text += (
            f'[answers]\nlimit = "{typed}"\nstable = {1 + ((limit > 1) != is_good)}\nwhy = "So."'
        )
        marks = marker.judge(read_work(f"student = {number}\n{text}"))
        points = [marks[one].points for one in ("limit", "stable", "quick")]
        assert points == ([2, 1, 1] if is_good else [0, 0, 0])
        assert marks["limit"].value == pytest.approx(limit)
        assert (marks["why"].status, marks["why"].most, marks["count"].status) == (
            "by-hand",
            3,
            "blank",
        )
    assert len(amplitudes) > 25


def test_nothing_but_the_students_work_is_read():
    honest = f'student = "ana"\n{COPY}[answers]\nlimit = "1"'
    edited = honest.replace("seed = 7", "seed = 8").replace('"{A}"', "-5").replace("0.02", "1")
    edited = edited.replace('kind = "filter"', 'kind = "network"\ntable = "gone.csv"')
    assert judge(LAB, read_work(edited)) == judge(LAB, read_work(honest))


@pytest.mark.parametrize(
    ("keys", "answer", "status"),
    [
        ("answer = 1234", "1,234", "right"), ("answer = 1.234", "1,234", "right"),
        ("answer = 12.34", "1,234", "wrong"), ("answer = 0.93", "93%", "right"),
        ("answer = 93", "93%", "right"), ("answer = 0.93", "0.93%", "wrong"),
        ("answer = 0.3\ntolerance = 0.1", "0.33", "right"), ("answer = -1", "-1.011", "wrong"),
        ("answer = 70\ntolerance = 0", "70,0", "right"),
        ("answer = 70\ntolerance = 0", "70.1", "wrong"),
        ('answer = "F_min"', "0", "right"), ('answer = "F_min"', "1e-5", "by-hand"),
        ('answer = "F_min"', "3", "wrong"),
        ('answer = "F_min"\nabsolute = 1e-4', "-1e-5", "right"),
        ('answer = "2/lambda_max"', "2/lambda_max", "unreadable"), ("answer = 1", " ", "blank"),
        ('answer = "1/F_min"', "1", "by-hand"), ('answer = "oops"', "", "blank"),
        ('answer = "iterations(\'adam\')"\nrun = [{method = "adam", max_iterations = 2}]',
         "9", "by-hand"),
        *(('choices = ["Up", "Down"]\nanswer = 2', *case) for case in [
            ("2", "right"), ("b)", "right"), (" down", "right"), ("1", "wrong"),
            ("3", "unreadable"),
        ]),
        ('choices = { en = ["Up", "Down"], es = ["Sube", "Baja"] }\nanswer = "Up"',
         "Sube", "right"),
    ],
)  # fmt: skip
def test_numbers_and_choices(keys, answer, status):
    assert on_bowl(keys, answer=answer).status == status


def test_a_toml_number_is_never_thousands():
    master = labfile.loads(BOWL.format(top="", keys="answer = 1234"))
    for typed, status in [("1.234", "wrong"), ("1234", "right"), ("[1234]", "unreadable")]:
        assert judge(master, read_work(f"format = 1\nanswers.q1 = {typed}"))["q1"].status == status


@pytest.mark.parametrize("keys", [REACH, 'below = "F_min + 1e-4"\nwithin = 15'])
def test_a_task_counts_iterations_on_the_masters_problem(keys):
    # Both errors shrink by 0.6 at the best rate: 14 steps to a thousandth, and 13 to F = 1e-4.
    assert on_bowl(keys, descent(0.2)).status == "right"
    assert on_bowl(keys.replace("15", "12"), descent(0.2)).status == "wrong"
    assert on_bowl(keys, descent(5), descent(0.2, max_iterations=1), descent(-1)).status == "right"
    assert on_bowl(keys, descent(0.2, enabled=False)).status == "blank"
    assert on_bowl(keys, descent(0.01, gradient_tol=1e-4)).status == "blank"


@pytest.mark.parametrize(
    "keys", [REACH, "below = 1e-4\nwithin = 15", "test = \"iterations('student') < 30\""]
)
@pytest.mark.parametrize(
    "trick",
    [
        descent(0.02, start=[1, 1]), descent(0.02, gradient_tol=1e9), descent(0.02, goal=1e9),
        descent(0.02, max_iterations=1), descent(1e12), {"method": "steepest-descent"},
        rule("x = 1"), rule("x = 0*x + c", c=1), rule("x = x + 3"),
        rule("x = if(k == 1, 1, x - 0.01*g)"), rule("x = x + 3*(k == 1) - 1e-12*g"),
        rule("x = x + if(k == 1, 3, -0.01*g)"),
        {"method": "nonsense"},
    ],
    ids=str,
)  # fmt: skip
def test_cheap_tricks_fail(keys, trick):
    assert on_bowl(keys, trick).status == "wrong"
    assert on_bowl(keys, trick, descent(0.2)).status == "right"


@pytest.mark.parametrize(
    "honest",
    [
        rule("x = x - 0.2*g"), rule("x = x - solve(H, g)"), rule("x = x - g*dot(g, g)/dot(g, H*g)"),
        rule("v = 0.111*v - 0.222*g\nx = x + v"), rule("v = 0.3*v - grad(x + 0.3*v)/8\nx += v"),
    ],
    ids=str,
)  # fmt: skip
def test_honest_rules_pass(honest):
    assert on_bowl(REACH, honest).status == "right"
    assert on_bowl("test = \"converged('student')\"", honest).status == "right"


def test_an_honest_rule_that_arrives_by_luck_passes():
    lucky = rule("v = b*v - a*g\nx = x + v", a=0.0021981932380188357, b=0.8744488773595589)
    text = BOWL.format(top="", keys="below = 1e-4\nwithin = 64").replace("-2, -2", "-1.2, 1")
    master = labfile.loads(text.replace("(x - 1)^2 + 4(y - 1)^2", "100(y - x^2)^2 + (1 - x)^2"))
    assert judge(master, Work(experiments=({"name": "", "run": [lucky]},)))["q1"].status == "right"


def test_locks_hold():
    newton, exact = {"method": "newton"}, descent(0.01, step="optimal")
    for top, run in [
        ('lock = ["runs"]', newton), ('lock = ["rate"]', descent(0.2)),
        ('hide = ["step"]', exact),
        ('lock = ["rule"]', rule("x = x - 0.2*g")),
    ]:  # fmt: skip
        assert on_bowl(REACH, run).status == "right"
        assert on_bowl(REACH, run, top=top).points == 0
    assert "Steepest" in on_bowl(f'{REACH}\nmethods = ["steepest-descent"]', newton).reason


def test_a_start_of_their_own_must_be_far_enough():
    keys, along_y = f'{REACH}\nstart = "own"', descent(0.1, start=[1, 4])
    assert on_bowl(keys, along_y).status == "right"
    assert on_bowl(keys, along_y, top='lock = ["start"]').status == "wrong"
    assert "too near" in on_bowl(keys, descent(0.1, start=[1, 2])).reason


def test_a_rule_must_follow_the_method_as_it_stands():
    def status(*runs):
        return judge(LAB, Work("ana", experiments=({"name": "filter", "run": [*runs]},)))["adam"]

    constants = {"alpha": 0.05, "b1": 0.9, "b2": 0.999}
    assert status(rule(ADAM, **constants)).status == "right"
    assert status(rule(ADAM.replace(")) + 1e-8)", ") + 1e-16))"), **constants)).status == "right"
    assert status(rule(ADAM, **constants | {"b2": 0.99})).status == "wrong"
    assert "iteration 1" in status(rule(ADAM.replace("b1^k", "0"), **constants)).reason
    assert "Typed rule" in status({"method": "adam", "rate": 0.05}).reason


def test_a_rule_that_recites_the_path_does_not_follow():
    keys = 'follows = "newton"\nwithin = 1\nrun = [{ method = "newton" }]'
    assert "not from others" in on_bowl(keys, rule("x = x + 3")).reason


def test_the_pinned_setup_is_the_one_judged():
    lab = variants.with_student(labfile.loads(COPY), "ana")
    (given,) = lab.experiments
    run = given.runs[0]
    tuned = given.with_run(0, run.changed(settings={**run.settings, "rate": lab.values["A"] ** -2}))
    for shown, pinned, points in [(given, tuned, 1), (tuned, given, 0)]:
        saved = labfile.dumps(
            lab.with_experiment(0, shown).with_pin("quick", variants.pin_of(pinned))
        )
        assert judge(LAB, read_work(saved))["quick"].points == points


def test_endless_work_is_cut_short(monkeypatch):
    monkeypatch.setattr(tasks, "SECONDS", 0.05)
    endless = {"method": "differential-evolution", "population": 1000}
    slow = rule("x = x + 1e-9*sin(k)*" + "grad(" * 30 + "x" + ")" * 30 + "/1e30")
    assert on_bowl("below = -1\nwithin = 1e7", slow, endless).status == "by-hand"
    assert on_bowl(REACH, rule("x = x" + " + {A}" * 50_000)).status == "wrong"


def test_a_practice_labs_key_refers_to_it_as_handed_out():
    text = BOWL.format(top="practice = true", keys='answer = "value(1, 1)"')
    lab = labfile.loads(text).with_answer("q1", str(9 * 0.98**2 + 36 * 0.92**2))
    assert "handed_out" not in labfile.dumps(lab)
    (given,) = lab.experiments
    other = given.with_problem(given.problem.edited(formula="x^4 + y^2"))
    for edited in (given.without_run(0), other, replace(other, name="mine")):
        saved = labfile.loads(labfile.dumps(lab.with_experiment(0, edited)))
        assert check_answer(labfile.loads(labfile.dumps(saved)), "q1").status == "right"
        master = variants.as_master(saved, 5)
        assert (master.seed, master.answers, master.practice, master.has_key) == (
            5,
            {},
            False,
            True,
        )
        assert master.experiments[0].runs == given.runs


def test_a_practice_lab_is_still_checked_once_its_table_has_moved(tmp_path):
    old, new = tmp_path / "old.csv", tmp_path / "new.csv"
    for path in (old, new):
        path.write_text("x,y\n" + "".join(f"{k},{k * k}\n" for k in range(30)))
    text = """format = 1
    practice = true
    answers.q1 = 7
    question = [{ text = "?", answer = "size", experiment = "t" }]
    experiment = [
      { problem = { kind = "filter" } },
      { name = "t", problem = { kind = "network", table = "old.csv", hidden = [2] } },
    ]"""
    lab = labfile.loads(text, tmp_path)
    given = lab.experiments[1]
    moved = given.with_problem(given.problem.edited(table=str(new), hidden=[5]))
    saved = labfile.dumps(lab.with_experiment(1, moved), tmp_path)
    old.unlink()
    waiting = labfile.loads(text, tmp_path)
    for found in (labfile.loads(saved, tmp_path), relocated(waiting, str(old), new)):
        assert check_answer(found, "q1").status == "right"


def test_texts_and_reasons_are_in_the_current_language():
    i18n.set_language("es")
    assert LAB.shown(LAB.questions[0].text).startswith(f"Con {LAB.values['A']},")
    assert on_bowl("answer = 1", answer="uno").reason.startswith("Escriba")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("anwser = 1", '"answer"'), ('choices = ["a"]', "2 to 26"),
        ("near = 1\nanswer = 1", "task"),
        ('choices = { en = ["a", "b"], es = ["a"] }', "same number"), ("tolerance = 2", "0 to 1"),
        ('[[question]]\nid = "Q1"\ntext = ""', "twice"),
        ("run = [{ a = 1979-05-27 }]", "only texts"),
    ],
)  # fmt: skip
def test_bad_questions_are_named(keys, words):
    with pytest.raises(InputError, match=words):
        labfile.loads(BOWL.format(top="", keys=keys))
