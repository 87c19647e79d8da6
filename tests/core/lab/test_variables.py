"""Each student's numbers, and the templates that carry them through edits and files."""

import hashlib
import random
import tomllib
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from core.base.errors import InputError
from core.lab import binding, labfile, variants
from core.lab.braces import doubtful_braces, in_formula, in_prose
from core.lab.calculation import calculate
from core.lab.variables import Variable, normal_id
from core.lab.writing import experiment_keys
from core.problems.formula.parser import parse
from tests.core.grading.class_lab import MASTER

EVERYWHERE = """format = 1
seed = 3
[variables]
A = { low = -2, high = -1, step = 0.01 }
N = [1, 2, 3]
B = "-3*A"
[[experiment]]
name = "bowl"
problem = { kind = "quadratic", A = [["{B}", 1], [1, 9]], d = ["-{A}", 0], c = "{A}" }
view = { low = ["{A}", -1], high = [1, 1] }
compare = { repeats = "{N + 1}" }
[[experiment.run]]
name = "rate {B/100}"
method = "momentum"
rate = "{B/100}"
max_iterations = "{10*N}"
start = ["{A}", 1]
sweep = { vary = ["rate"], low = [0.01], high = ["{B/10}"] }
[[experiment.run]]
method = "rule"
constants = { alpha_1 = "{B/100}" }
rule = "x = x - alpha1*g/{A}^2"
[[experiment.multistart]]
method = "newton"
sampling = "random"
starts = "{4*N}"
[[experiment]]
name = "curve"
problem = { kind = "formula", formula = "(x - {A})^2 - {A}^2 + cos(x - {B})" }
multistart = [{ method = "newton", points = ["{A}", 2] }, { method = "bfgs", starts = 4 }]
[[experiment]]
name = "network"
problem = { kind = "network", layers = [1, "{N}", 1], target = "sin({A}p)", points = "{5*N}" }
[[experiment]]
name = "table"
problem = { kind = "network", example = "sine", hidden = ["{N}"] }
run = [{ method = "adam", restarts = "{N}" }]
"""


def lab_with(variables, problem='kind = "filter"', top=""):
    experiment = f"[[experiment]]\n[experiment.problem]\n{problem}"
    return labfile.loads(f"format = 1\n{top}\n[variables]\n{variables}\n{experiment}")


def numbers(lab):
    return [experiment_keys(one, is_drawn=True) for one in lab.experiments]


def reopened(lab):
    return labfile.loads(labfile.dumps(lab))


def test_the_recipe_is_the_published_one():
    amplitude = Variable("A", 0.8, 1.6, 0.01)
    for seed, student in [(0, ""), (2026, "1088123"), (7, "josé")]:
        number = int(hashlib.sha256(f"{seed}\n{student}\nA".encode()).hexdigest(), 16)
        assert amplitude.pick(seed, student) == float(Fraction(80 + number % 81, 100))
        assert Variable("A", values=(5, 7, 9)).pick(seed, student) == (5, 7, 9)[number % 3]


def test_the_recipe_never_changes():
    """Marks that have been given depend on these."""
    amplitude = Variable("A", 0.8, 1.6, 0.01)
    ids = ["", "1088123", " José  PEÑA", "u-0042"]
    assert [amplitude.pick(2026, student) for student in ids] == [0.86, 1.31, 1.46, 1.14]


@pytest.mark.parametrize(
    ("typed", "normal"),
    [
        (" Ana\u00a0María\u200b ", "anamaría"), ("ANAMARI\u0301A", "anamaría"),
        ("ＡＢ１２", "ab12"), ("0123.", "123"),
        ("007", "7"), ("000", "0"), ("1.088.123.456", "1088123456"), ("1 088 123", "1088123"),
        ("A007", "a007"), ("2020–01", "2020-01"), ("1.5", "1.5"), ("١٢", "12"),
        ("Straße", "strasse"),
    ],
)  # fmt: skip
def test_ids_are_normalised(typed, normal):
    assert normal_id(typed) == normal


def test_an_id_needs_no_quotes_and_other_variables_change_nothing():
    one = lab_with("A = { low = 0, high = 1e6 }", top="student = 42")
    other = lab_with("Z = [1, 2]\nA = { low = 0, high = 1e6 }", top='student = " 0042"')
    assert one.values["A"] == other.values["A"] != variants.with_student(one, "43").values["A"]


def test_every_value_is_on_the_step_as_written():
    drawn = {Variable("A", -0.3, 0.75, 0.1).pick(0, str(k)) for k in range(300)}
    assert drawn == {k / 10 for k in range(-3, 8)}
    assert lab_with('A = 1.1\nB = "3*A"\nC = "round(A/4, 2)"').values == {
        "A": 1.1,
        "B": 3.3,
        "C": 0.28,
    }
    steps = lab_with("A = { low = 1, high = 9 }\nB = { low = 0.8, high = 1.8 }").variables
    assert [one.step for one in steps] == [1, 0.01]


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ("A = { low = 2, high = 1 }", "below low"), ("A = { low = 1 }", '"high" is missing'),
        ("A = { low = 0, high = 1, step = 0 }", "above 0"), ("A = []", "a list of up to"),
        ('A = "B"\nB = 1', 'unknown name "B"'), ('"a b" = 1', "cannot be a name"),
        ('A = 0\nB = "1/A"', "variables.B.*with A = 0"), ("A = { low = 0, hihg = 1 }", '"high"'),
        ("A = { low = 0, high = 1e99, step = 1e-99 }", "too small"),
    ],
)  # fmt: skip
def test_bad_variables_are_named(variables, words):
    with pytest.raises(InputError, match=words):
        lab_with(variables)


def test_an_invalid_variant_says_which_it_is():
    with pytest.raises(InputError, match=r"period = 1\.5: expected.*variant with P = 1\.5"):
        lab_with("P = 1.5", 'kind = "filter"\nperiod = "{P}"')
    with pytest.raises(InputError, match=r'problem\.period.*nearest valid one is "Period"'):
        lab_with("Period = 3", 'kind = "filter"\nperiod = "{Perido}"')


def test_without_variables_braces_mean_what_they_did():
    text = 'format = 1\ninstructions = "{A}"\n[[experiment]]\nproblem = {kind = "filter", %s}'
    assert labfile.loads(text % "taps = 2").instructions == "{A}"
    with pytest.raises(InputError, match="expected a whole number"):
        labfile.loads(text % 'taps = "{2}"')


@pytest.mark.parametrize("a", [-2, 2, -1.5, 1e-7, 300])
@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("x - {A}^2", "3 - a**2"), ("2{A}x", "6*a"), ("x{A}", "3*a"), ("x {A}", "3*a"),
        ("{A}{A}x", "3*a*a"), ("x^{A/100}x", "3**(a/100)*3"), ("{A}e^x", "a*np.e**3"),
        (r"\frac{1}{2}x_{1} + {A}", "1.5 + a"), (r"\frac{A}{2}x", "1.5*a"), ("{A}²x", "3*a*a"),
        (r"\frac{x}{{A}}", "3/a"), (r"\frac{1}{2}{A}x", "1.5*a"), ("sin{A} + x", "np.sin(a) + 3"),
        ("max({A},{A},x)", "max(a, 3)"), ("x/{2*A}", "3/(2*a)"), ("|x|{A}", "3*a"),
        (r"e^{-x} \cdot{A}", "np.exp(-3)*a"), ("def f(x): return {A}*x", "3*a"),
    ],
)  # fmt: skip
def test_a_value_keeps_its_meaning_in_a_formula(text, meant, a):
    parsed = parse(in_formula(text, {"A": a}))
    (value,) = parsed.graph.values([parsed.value], [3.0])
    assert value == pytest.approx(eval(meant, {"a": a, "np": np}), rel=1e-11)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("It is {A}, or **{2*A}**.", "It is -2, or **-4**."), ("x - {A}^2", "x - (-2)^2"),
        ("- {A}\n- {B}", "- -2\n- 1e-5"), (r"$\alpha = {A}$, $3{A}$", r"$\alpha = -2$, $3(-2)$"),
        (r"$\frac{{A}}{2}$", r"$\frac{-2}{2}$"), (r"$2\times{A}$", r"$2\times(-2)$"),
        *((same, same) for same in [
            r"$\frac{A}{2}$", r"$\frac{x^{2}}{A}$", r"$\mathbf{A}x_{A}^{A}$", r"$\sqrt[3]{A}$",
            r"$\{A\}$", "{1, 2} {x} {3} {A", r"$$\hat {A}$$", "{1/(A + 2)}",
        ]),
    ],
)  # fmt: skip
def test_a_value_keeps_its_meaning_in_prose(text, shown):
    assert in_prose(text, {"A": -2, "B": 1e-5}) == shown


def test_a_misspelt_name_in_a_text_is_found():
    assert doubtful_braces(r"{A} {Amp} {1, 2} {3} $x^{n} {\bf x}$", {"A": 1}) == ["{Amp}"]


def test_calculations():
    values = {"A": 2, "e": 5, "max": 1}
    for text, value in {
        "[1, A, 3][A] + e": 7, "dot([[1,2],[3,4]], [1,1])[2]": 7, "max(max, 2A) + (A<-1)": 4,
        "if(A ≥ 2, 1, [1][5])": 1, "argmin([3, 1, 2]) + norm([3, 4])": 7, "round(2.5) + |-A|": 5,
    }.items():  # fmt: skip
        assert calculate(text, values) == value
    for text in [
        "[1,2]+[1,2,3]",
        "round()",
        "1 < 2 < 3",
        "[1][0]",
        "'a'",
        "sum('a')",
        "__import__",
    ]:
        with pytest.raises(InputError):
            calculate(text, values)


@pytest.mark.parametrize("student", ["1", "2", "ana", "5"])
def test_any_number_can_vary_and_a_saved_lab_varies_alike(student):
    direct = labfile.loads(f'student = "{student}"\n{EVERYWHERE}')
    a, n, b = direct.values.values()
    bowl, curve, network, table = direct.experiments
    assert (bowl.problem.a[0, 0], bowl.problem.d[0], bowl.view.low[0]) == (b, -a, a)
    assert bowl.runs[0].start == (a, 1)
    assert bowl.runs[0].settings["max_iterations"] == 10 * n
    assert bowl.runs[0].name == f"rate {b / 100:.12g}"
    assert bowl.runs[1].settings["constants.alpha1"] == pytest.approx(b / 100)
    assert curve.problem.values(np.array([[a]]))[0] == pytest.approx(np.cos(a - b) - a**2)
    assert network.problem.network.layers == (1, n, 1)
    assert table.runs[0].restarts == n
    for other in ("", "3", "4"):
        saved = reopened(variants.with_student(labfile.loads(EVERYWHERE), other))
        assert numbers(variants.with_student(saved, student)) == numbers(direct)


def test_edited_numbers_stay_and_the_others_are_drawn_again():
    lab = labfile.loads(EVERYWHERE)
    bowl = lab.experiments[0]
    run = bowl.runs[0].changed(settings={**bowl.runs[0].settings, "rate": 0.123})
    bowl = bowl.with_run(0, run).with_problem(bowl.problem.edited(c=7))
    # The runs change places.
    lab = lab.with_experiment(0, replace(bowl, runs=bowl.runs[::-1]))
    lab = variants.with_student(reopened(lab), "ana")
    problem, (_, run) = lab.experiments[0].problem, lab.experiments[0].runs
    assert (run.settings["rate"], problem.settings["c"]) == (0.123, 7)
    assert (run.start[0], problem.a[0, 0]) == (lab.values["A"], lab.values["B"])
    assert lab.values != labfile.loads(EVERYWHERE).values


def test_another_seed_draws_again():
    lab = labfile.loads(EVERYWHERE).with_seed(4)
    assert numbers(lab) == numbers(labfile.loads(EVERYWHERE.replace("seed = 3", "seed = 4")))


def test_a_range_that_was_chosen_is_stated_once_its_problem_is_edited():
    lab = labfile.loads(MASTER)
    (experiment,) = lab.experiments
    lab = lab.with_experiment(0, experiment.with_problem(experiment.problem.edited(period=9)))
    assert reopened(lab).experiments[0].runs[0].sweep == experiment.runs[0].sweep


def test_every_number_offered_can_be_bound_and_unbound():
    lab = labfile.loads(MASTER.replace('start = [0, "{S}"]', ""))
    offered = binding.slots(lab, 0)
    assert {("run", 0, "start", 1), ("run", 0, "sweep", "low", 0)} < {s.path for s in offered}
    for slot in offered:
        value = 5 if slot.value is None else slot.value
        lab = variants.with_variables(lab, [*lab.variables[:3], Variable("V", values=(value,))])
        tied = reopened(binding.bound(lab, 0, slot.path, "V"))
        assert slot._replace(value=value, template="{V}") in binding.slots(tied, 0)
        freed = binding.unbound(tied, 0, slot.path)
        assert slot._replace(value=value, template="") in binding.slots(freed, 0)
    with pytest.raises(InputError, match="unknown name"):
        variants.with_variables(lab, lab.variables[1:2])


def test_a_formula_is_bound_as_a_whole():
    lab = lab_with("A = -3", 'kind = "formula"\nformula = "x^2"')
    (slot,) = binding.bound(lab, 0, ("problem", "formula"), "x - {A}^2").experiments
    assert slot.problem.formula.text == "x - (-3)^2"


def test_answers_are_saved_exactly_as_typed():
    chance, lab = random.Random(0), labfile.loads(MASTER)
    marks = ["'", '"', "\\", "\n", "\r", "\t", " ", "'''", '"""', "é", "0,93", "\0", "{A}", "#"]
    for _ in range(100):
        text = "".join(chance.choices(marks, k=chance.randint(1, 6)))
        question = replace(lab.questions[0], text={"en": text, "es": text})
        typed = replace(
            lab.with_answer("limit", text).with_answer(text, "1"), questions=(question,)
        )
        assert (reopened(typed).answers, reopened(typed).questions) == (typed.answers, (question,))


def test_a_pin_comes_back_after_edits_a_renaming_and_another_id():
    lab = labfile.loads(MASTER.replace('id = "limit"', 'id = "limit"\nexperiment = "filter"'))
    (experiment,) = lab.experiments
    lab = lab.with_pin("limit", variants.pin_of(experiment, "map", 0, 12.5))
    lab = lab.with_experiment(0, replace(experiment, name="mine", runs=()))
    lab = variants.with_student(reopened(lab), "ana")
    pin = lab.pins["limit"]
    index, back = variants.pinned(lab, pin)
    assert (index, pin.plot, pin.iteration, lab.questions[0].experiment) == (0, "map", 12.5, "mine")
    assert back.runs[0].settings["rate"] == pytest.approx(0.1 / lab.values["A"] ** 2)
    assert len(str(tomllib.loads(labfile.dumps(lab))["pins"])) < 600


def test_a_pasted_table_is_not_repeated_in_a_pin():
    rows = "x,y\n" + "".join(f"{k},{k * k}\n" for k in range(30))
    lab = lab_with("N = [2, 3]", f'kind = "network"\nhidden = ["{{N}}"]\ntable_text = """{rows}"""')
    lab = reopened(lab.with_pin("q", variants.pin_of(lab.experiments[0])))
    assert labfile.dumps(lab).count("29,841") == 1
    assert variants.pinned(lab, lab.pins["q"])[1].problem is lab.experiments[0].problem
