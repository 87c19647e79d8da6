import re

import pytest

from core import RESOURCES
from core.grading.checking import check_key
from core.lab import labfile, variants

LAB = """format = 1
[variables]
A = [1, 2, 4]
B = [0, 1]
[[question]]
id = "q"
text = "{text}"
{keys}
[[experiment]]
problem = {{ kind = "quadratic", A = [["{{A}}"]] }}
run = [{{ method = "steepest-descent", rate = 0.6, max_iterations = "{{{limit}}}" }}]
"""


def checked(keys, text="?", limit="100 + B"):
    lab = labfile.loads(LAB.format(keys=keys, text=text, limit=limit))
    return lab, check_key(lab)


def test_every_variant_is_tried_where_there_are_few():
    _, check = checked('answer = "lambda_max + 10*B"')
    assert sorted(check.answers["q"].values()) == [1, 2, 4, 11, 12, 14]
    assert (check.faults, len(check.variants)) == ([], 6)


@pytest.mark.parametrize(
    ("keys", "words", "is_grave", "amplitudes"),
    [
        ('answer = "1/(A - 2)"', "no finite", True, {2}),
        ('answer = "iterations"', "did not finish .Diverged", True, {4}),
        ('answer = "A - 1"', "absolute", False, {1}),
        ('answer = "lamda_max"', "nearest", True, {1, 2, 4}),
        ("tolerance = 0.1", '"answer" is missing', True, {1, 2, 4}),
        ('answer = 1\nexperiment = "gone"', "no experiment", True, {1, 2, 4}),
        ('choices = ["a", "b"]\nanswer = "A"', "no choice", True, {4}),
        ('near = "optimum"\nwithin = 6', "already does", True, {2}),
        ('below = "0.75"', "already does", True, {1, 2}),
        ('answer = "100 + A/10"', "can be copied", False, set()),
        ("below = -1", "no solution", False, set()),
        ('near = 0\nwithin = 1\nsolution = "s"\nrun = [{name = "s", method = "steepest-descent", '
         "rate = 0.5}]", "solution fails", True, {1, 4}),
    ],
)  # fmt: skip
def test_faults_are_found_in_just_their_variants(keys, words, is_grave, amplitudes):
    lab, check = checked(keys)
    fault = check.faults[0]
    assert re.search(words, check.describe(fault))
    assert (fault.is_grave, check.is_sound) == (is_grave, not is_grave)
    assert {variants.with_student(lab, one).values["A"] for one in fault.students} == amplitudes


def test_an_invalid_variant_an_unfinished_run_and_a_misspelt_name():
    _, check = checked('answer = "iterations"', "{Amp}", "if(A == 2, -1, 3)")
    said = " ".join(map(check.describe, check.faults))
    assert "max_iterations = -1" in said
    assert "Iteration limit" in said
    assert "{Amp} is shown" in said


def test_it_can_be_stopped():
    lab, _ = checked("answer = 1")
    assert len(check_key(lab, goes_on=lambda done, total: done < 2).variants) == 2


def test_the_manuals_master_is_sound():
    text = (RESOURCES.parent / "docs" / "instructor" / "questions.md").read_text("utf-8")
    check = check_key(labfile.loads(re.search(r"```toml\n(.*?)```", text, re.S)[1]))
    assert (check.faults, len(check.variants)) == ([], 81)


@pytest.mark.parametrize(
    ("top", "answer", "is_shown"),
    [
        ("", "2 / lambda_max", True),
        ("", "2 / A", True),
        ('lock = ["runs"]', "limit", True),
        ("", "lambda_max", True),
        ('hide = ["theory"]', "lambda_max", False),
        ("", "1 / lambda_max", False),
        ("", "if(A == 1, 2, 3*A)", False),
        ('hide = ["theory"]', "2 / A", False),
        ("practice = true", "2 / A", False),
    ],
)
def test_an_answer_that_the_window_prints_is_pointed_out(top, answer, is_shown):
    text = LAB.format(keys=f'answer = "{answer}"', text="?", limit=9)
    check = check_key(labfile.loads(f"{top}\n{text}"))
    assert ["Hide the theory" in fault.text for fault in check.faults] == [True] * is_shown
    assert check.is_sound
