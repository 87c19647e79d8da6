"""Each word of a key, against NumPy or against what `ladera run` prints."""

import re

import numpy as np
import pytest

from core import RESOURCES
from core.base.errors import InputError
from core.grading import bench as bench_module
from core.grading.judging import Judge
from core.grading.vocabulary import WORDS
from core.lab import labfile
from core.studies.lab_results import LabResults

LAB = labfile.loads("""format = 1
question = [{ text = "?", run = [{ method = "adam", rate = "{value('adam')}" }] }]
[[experiment]]
name = "filter"
problem = { kind = "filter" }
run = [
  { name = "slow", method = "steepest-descent", rate = 0.25, gradient_tol = 1e-6 },
  { name = "wild", method = "steepest-descent", rate = 1 },
  { method = "lms", order = "random", max_iterations = 50, enabled = false },
]
[[experiment]]
name = "wells"
problem = { kind = "formula", formula = "(x^2 - 1)^2 + 0.3x + y^2" }
run = [{ method = "newton", start = [0.1, 1] }]
[[experiment.multistart]]
method = "steepest-descent"
rate = 0.02
points = [[-2, 1], [1, 1], [2, 0], [30, 0]]
[[experiment]]
name = "table"
problem = { kind = "network", example = "sine", hidden = [3] }
run = [{ method = "levenberg-marquardt", max_iterations = 5 }]
compare = { repeats = 2, hidden = [[2], [3]] }
[[experiment]]
name = "hard"
[experiment.problem]
kind = "network"
layers = [1, 1]
transfer = ["hardlim"]
inputs = [-1, 1, 2]
targets = [0, 1, 1]
""")
R, H = np.array([[0.72, -0.36], [-0.36, 0.72]]), np.array([0, -0.0623538291])
BEST = np.linalg.solve(R, H)
THIRD = BEST + np.linalg.matrix_power(np.eye(2) - 0.5 * R, 3) @ ([0, -2] - BEST)
LEFT = min(np.roots([4, 0, -4, 0.3]))


def value(formula):
    return Judge(LAB).bench(LAB, LAB.questions[0]).value(formula)


def error(w):
    return 0.04 / 3 + (w - BEST) @ R @ (w - BEST)


@pytest.mark.parametrize(
    ("formula", "right"),
    [
        ("[lambda_min, lambda_max, condition, size]", [0.72, 2.16, 3, 2]), ("R", R), ("h", H),
        ("optimum", BEST), ("solve(R, h)[2]", BEST[1]), ("F_min", 0.04 / 3),
        ("hessian[1, 2]", -0.72),
        ("gradient(1, 2)", 2 * (R @ [1, 2] - H)), ("F(start)", error([0, -2])),
        ("limit", 2 / 2.16), ("limit('steepest-descent')", 2 / 2.16),
        ("round(limit(3), 3)", 0.587),
        ("iterations", 70), ("[evaluations('slow'), gradients(1)]", [71, 71]),
        ("point('slow', 3)", THIRD), ("value(1, 3)", error(THIRD)), ("point(1, 0)", [0, -2]),
        ("logged(1, 'gradient_norm', 3)", np.linalg.norm(2 * (R @ THIRD - H))),
        ("first_below(1, value(1, 3) + 1e-9)", 3), ("value(1, 5000)", 0.04 / 3),
        ("setting('slow', 'rate')", 0.25), ("[converged(1), converged(2)]", [1, 0]),
        ("[diverged(1), diverged('wild')]", [0, 1]), ("of('wells', ends_at(1, 'saddle'))", 1),
        ("of('wells', eigenvalues(0, 5))", [-4, 2]), ("of('wells', lambda_max([1, 0]))", 8),
        ("of('wells', [found, count, share, count(1, 'diverged')])", [2, 1, 0.25, 1]),
        ("of('wells', share(1, [1, 0]))", 0.5), ("of('wells', best_point[1])", LEFT),
        ("of('wells', best_value)", (LEFT**2 - 1) ** 2 + 0.3 * LEFT),
        ("of('hard', wrong(1, 5))", 1),
    ],
)  # fmt: skip
def test_words(formula, right):
    assert value(formula) == pytest.approx(np.array(right), rel=1e-6, abs=1e-9)


def test_results_on_a_table_are_those_that_a_student_sees():
    seen = LabResults(LAB).as_json(2)
    metrics, larger = seen["runs"][0]["metrics"], seen["compare"][1]
    found = value("of('table', [rmse, r2(1, 'training'), baseline, mean(1, 3), sd(1, [3])])")
    assert found.tolist() == [
        metrics["test"]["rmse"], metrics["training"]["r2"], metrics["test"]["baseline"],
        larger["mean"], larger["sd"],
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("2/lamda_max", 'nearest valid one is "lambda_max"'),
        ("value('slwo')", 'nearest is "slow"'),
        ("f_min", '"F_min"'), ("F(1)", "2 coordinates"),
        ("of('wells', optimum)", "quadratic bowl"),
        ("of('wells', lambda_max)", "2 coordinates"), ("of('well', 1)", 'nearest is "wells"'),
        ("iterations(9)", "from 1 to 3"), ("accuracy", "does not have"), ("found", "multistart"),
        ("setting(1, 'alpha')", '"rate"'), ("value('adam')", "its own results"),
        ("mean", "compare"),
        ("of('table', mean)", "its size"), ("size(1)", "arguments"),
        ("limit('newton')", "no stab"),
    ],
)  # fmt: skip
def test_mistakes_are_named(formula, words):
    with pytest.raises(InputError, match=words):
        value(formula)


def test_only_what_is_needed_is_run(monkeypatch):
    started, job = [], bench_module.RunJob
    monkeypatch.setattr(bench_module, "RunJob", lambda *a: started.append(a[1].name) or job(*a))
    assert value("if(lambda_max > 1, iterations('slow') - iterations(1), iterations('wild'))") == 0
    assert started == ["slow"]


def test_the_manual_lists_every_word():
    text = (RESOURCES.parent / "docs" / "instructor" / "questions.md").read_text("utf-8")
    assert WORDS.keys() <= set(re.findall(r"`(\w+)[`(]", text))
