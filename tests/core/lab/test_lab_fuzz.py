"""Damaged lab files give a result or a one-line refusal.

A longer run, under a cap on memory and time: uv run python -m tests.core.lab.test_lab_fuzz COUNT
"""

import random
import re
import sys
import time
from contextlib import suppress
from dataclasses import replace

import pytest

from core.base.errors import InputError
from core.grading.checking import check_key
from core.lab import labfile, variants
from core.problems.network.metrics import assess
from core.studies.lab_results import LabResults
from core.studies.runs.results import solve
from tests.core.grading.class_lab import MASTER
from tests.core.grading.judged import judge, read_work

JUNK = [
    "0", "-1", "1e400", "1e99", "-1e99", "1e-320", "nan", "inf", "true", '""', '"x"', "[]", "[[]]",
    "{}", "[1]", "[1, 2]", "[[1, 2], [3]]", '["w1_1_1"]', "99999999999999999999", "1979-05-27",
    "0.5", "3", "200", "[0, 0, 0]", '{ a = 1 }', '"\\u0000"', "[" * 400 + "]" * 400, '"grid"',
    '"softmax"', "[100000, 100000]", '"../x"', "[{}]", "[true, false]", "false", '"1/p"', '"p2"',
    '"1e99 p"', "[-1e12, 1e12]", '"{A}"', '"{-A/0}"', '"{B}"', '["{S}", "{A}"]', '"optimum"',
    '"R"', '"value(1, 2)"', '"own"', '{ en = "{A}" }', '"task"', '"choice"', '"text"',
]  # fmt: skip


def _written_out(path):
    """With every default spelt out, so that those keys are damaged too."""
    return labfile.dumps(labfile.load(path))


SAMPLES = [*map(_written_out, labfile.builtin_labs().values())]
RULE_LAB = '''format = 1
[[experiment]]
[experiment.problem]
kind = "formula"
formula = "x^4 + y^2"
[[experiment.run]]
method = "rule"
constants = { a = 0.1, rate = 0.5 }
rule = """
v = rate*v + grad(x - a*v)
p = solve(H + 3*I, v)
t = if(k > 1, dot(p, g), 1)
x = x - a*p/(1 + t^2)
"""
[experiment.run.sweep]
vary = ["rate"]
[[experiment.multistart]]
method = "rule"
draft = "x = ("
rule = "x -= 0.1*g"
'''
SAMPLES.append(RULE_LAB)


def _worked_on():
    """A practice lab with every key of a class: answers, a pin, and an experiment edited."""
    lab = labfile.loads(f'practice = true\nstudent = "ana"\n{MASTER}')
    (given,) = lab.experiments
    edited = given.with_start([0], (1.0, 1.0))
    lab = lab.with_experiment(0, edited).with_answer("limit", "0,93").with_answer("stable", "1")
    return labfile.dumps(lab.with_pin("quick", variants.pin_of(edited, "map", 0, 3)))


CLASS_LAB = _worked_on()
SAMPLES.append(CLASS_LAB)
KEYS = sorted({*re.findall(r"^(\w+) =", "".join(SAMPLES), re.M), "taps", "hidden", "split", "A"})


def damaged(chance, samples=SAMPLES):
    lines = chance.choice(samples).splitlines()
    for _ in range(chance.choice([1, 1, 2, 4])):
        place, kind = chance.randrange(len(lines)), chance.random()
        if kind < 0.55:
            lines[place] = f"{lines[place].partition(' = ')[0]} = {chance.choice(JUNK)}"
        elif kind < 0.7:
            lines.insert(place, f"{chance.choice(KEYS)} = {chance.choice(JUNK)}")
        elif kind < 0.85:
            del lines[place]
        else:
            lines[place] = re.sub(
                r"-?\d[\d.]*", lambda _: chance.choice(JUNK), lines[place], count=1
            )
    return "\n".join(lines)


def survives(text):
    """Whether it was accepted, in which case it must also run and be saved again."""
    try:
        lab = labfile.loads(text)
    except InputError as error:
        assert "\n" not in str(error)
        assert len(str(error)) < 700
        return False
    for experiment in labfile.loads(labfile.dumps(lab)).experiments:
        short = (
            run.changed(settings={**run.settings, "max_iterations": 3}) for run in experiment.runs
        )
        assert solve(replace(experiment, runs=tuple(short)), lab.seed).finished
    return True


@pytest.mark.parametrize("seed", range(4))
def test_damage_is_refused_or_harmless(seed):
    chance = random.Random(seed)
    assert {survives(damaged(chance)) for _ in range(100)} == {True, False}


def test_a_damaged_network_is_refused_or_harmless():
    chance, text = random.Random(0), _written_out(labfile.builtin_labs()["network-examples"])
    top, *experiments = text.split("[[experiment]]")
    # Each with its problem alone, so that the damage falls on the network's keys.
    samples = [
        f"{top}[[experiment]]{one.partition('[[experiment.run]]')[0]}" for one in experiments
    ]
    assert {"bias", "target", "points", "range", "noise"} < {*KEYS}
    assert {survives(damaged(chance, samples)) for _ in range(400)} == {True, False}


def test_a_damaged_series_is_refused_or_harmless():
    lab = '[[experiment]]\n[experiment.problem]\nkind = "network"\nexample = "demand"\n'
    chance, accepted = random.Random(0), set()
    sample = labfile.dumps(labfile.loads(f"format = 1\n{lab}"))
    assert "lags = " in sample and "horizon = " in sample
    for text in (damaged(chance, [sample]) for _ in range(400)):
        accepted.add(is_accepted := survives(text))
        for experiment in labfile.loads(text).experiments if is_accepted else ():
            if (problem := experiment.problem).dataset.series:
                forecast = assess(problem, problem.default_start(0)).forecast
                assert len(forecast.times) == problem.dataset.horizon
    assert accepted == {True, False}


def test_a_damaged_rule_is_refused_or_harmless():
    chance = random.Random(0)
    assert survives(RULE_LAB)
    assert {survives(damaged(chance, [RULE_LAB])) for _ in range(300)} == {True, False}


def test_a_damaged_comparison_is_refused_or_harmless():
    chance, accepted = random.Random(0), 0
    problems = 'example = "spirals"', 'layers = [1, 2, 1], target = "p^2", points = 9'
    for _ in range(150):
        problem = chance.choice(problems)
        keys = {chance.choice(["repeats", "folds"]): "2", "hidden": "[[2], []]"}
        keys[chance.choice(["repeats", "folds", "hidden"])] = chance.choice(JUNK)
        text = (
            f'format = 1\n[[experiment]]\nproblem = {{kind = "network", {problem}}}\n'
            'run = [{method = "bfgs", max_iterations = 1}]\n[experiment.compare]\n'
        ) + "".join(f"{key} = {value}\n" for key, value in keys.items())
        if survives(text):
            accepted += 1
            for entry in LabResults(labfile.loads(text)).as_json(0)["compare"]:
                assert len(entry["values"]) >= 2
    assert 3 < accepted < 100


def test_a_damaged_class_lab_is_refused_or_judged():
    chance, master, accepted = random.Random(0), labfile.loads(MASTER), set()
    assert {"student", "answer", "near", "follows", "choices", "quick"} < {*KEYS}
    for _ in range(150):
        text = damaged(chance, [CLASS_LAB])
        with suppress(InputError):
            assert len(judge(master, read_work(text))) == len(master.questions)
        accepted.add(is_lab := survives(text))
        if is_lab:
            lab = labfile.loads(text)
            check_key(lab, 2)
            with suppress(InputError):
                assert not variants.students_copy(lab).has_key
                for pin in lab.pins.values():
                    variants.pinned(lab, pin)
    assert accepted == {True, False}


if __name__ == "__main__":
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
    slowest = accepted = 0
    for case in range(int(sys.argv[1])):
        text, began = damaged(random.Random(case)), time.perf_counter()
        try:
            accepted += survives(text)
        except Exception as error:
            print(case, repr(error)[:200])
        slowest = max(slowest, time.perf_counter() - began)
    print(f"{accepted} accepted; the slowest took {slowest:.2f} s")
