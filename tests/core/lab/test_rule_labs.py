"""A typed rule in lab files, studies, the library, the inspector and the report."""

import html
import pickle
import re
from contextlib import suppress

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ladera
from core import RESOURCES
from core.base.errors import InputError
from core.explain.inspector import Inspector, StepRequest
from core.explain.rule_notation import right_side, symbol
from core.export.evidence import _settings_text
from core.lab import labfile
from core.lab.rule_edits import Typing, run_as_rule
from core.lab.run_section import method_keys
from core.methods.rule.method import constants_in, rule_of
from core.problems import FormulaError
from core.studies.runs.results import solve
from core.studies.sweep_study import SWEEPS, sweep_json

HEAD = """format = 1
[[experiment]]
[experiment.problem]
kind = "formula"
formula = "x^2 + 3y^2 + x y"
[[experiment.run]]
start = [1, -2]
max_iterations = 30
"""
CLASHING = '''method = "rule"
goal = 1e-9
constants = { rate = 0.1, goal = 0.5, name = 1, start = 2, "β1" = 0, iterations = 1 }
rule = """
v = goal*v + name*g + beta1  # <b>"kept"
x = x - rate*v*start/2*iterations
"""
'''


def experiment_of(keys):
    return labfile.loads(HEAD + keys).experiments[0]


def shown(experiment, iteration):
    markup = Inspector().answer(StepRequest(experiment, 0, 0, iteration)).html
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).replace("−", "-").split())


def test_constants_named_like_keys_survive_saving_and_are_swept():
    sweep = '[experiment.run.sweep]\nvary = ["rate", "iterations"]\npoints = 3\nmeasure = "value"\n'
    multistart = f"[[experiment.multistart]]\n{CLASHING}"
    lab = labfile.loads(HEAD + 'draft = "x = ("\n' + CLASHING + sweep)
    lab = labfile.loads(labfile.dumps(lab) + multistart)
    (experiment,) = lab.experiments
    other = labfile.loads(labfile.dumps(lab)).experiments[0]
    assert (other.runs, other.multistarts) == (experiment.runs, experiment.multistarts)
    (run,) = pickle.loads(pickle.dumps(experiment.runs))
    assert (run.settings["goal"], run.name, run.start, run.draft) == (1e-9, "", (1, -2), "x = (")
    result = SWEEPS.start(experiment, 0, 0).finish()
    for cell, end in enumerate(result.ends):
        settings = run.settings | {key: values[cell] for key, values in result.settings.items()}
        alone = solve(experiment.with_run(0, run.changed(settings=settings)), 0)
        assert_array_equal(alone.results[0].point, end)
    assert list(sweep_json(result)["best"])[:3] == ["rate", "constants.iterations", "iterations"]
    text = _settings_text(method_keys(run.method, run.settings))
    assert "{ goal = 0.5," in text and text.endswith(run.settings["rule"].strip())


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("", 'the key "rule" is missing'),
        ("rule = 3", "expected text"),
        ('rule = "x = x - a*g"', 'rule: line 1, column 9: "a" is never assigned'),
        ('rule = "x = x - a*g"\nconstants = 3', "names and numbers"),
        ('rule = "x = x - a*g"\nconstants = { a = "1" }', "constants: a = "),
        ('rule = "x = x - a*g"\nconstants = { a = nan }', "expected a number"),
        ('rule = "x = x - a*g"\nconstants = { a = 1, x = 1 }', "not a constant"),
        ('rule = "x = x - α*g"\nconstants = { alpha = 1, "α" = 2 }', "twice"),
        ('rule = "x = x - g"\nrate = 1', "unknown key"),
    ],
)
def test_a_bad_rule_is_refused(keys, words):
    with pytest.raises(InputError, match=words):
        experiment_of(f'method = "rule"\n{keys}')


def test_the_library_runs_it_from_one_start_or_many():
    surface = ladera.formula("(x^2 + y - 11)^2 + (x + y^2 - 7)^2")
    rule = {"rule": "v = b*v - (1 - b)*a*g\nx += v", "constants": {"a": np.float64(0.01), "b": 0.5}}
    built_in, limit = {"rate": 0.01, "gamma": 0.5}, {"max_iterations": 40}
    run = ladera.minimize(surface, [0, 0], "rule", **rule, **limit)
    assert_allclose(
        run.path, ladera.minimize(surface, [0, 0], "momentum", **built_in, **limit).path
    )
    assert (run.method, run.settings["constants"]) == ("rule", {"b": 0.5, "a": 0.01})
    ours = ladera.multistart(surface, "rule", starts=64, **rule).minima
    theirs = ladera.multistart(surface, "momentum", starts=64, **built_in).minima
    assert [one.count for one in ours] == [one.count for one in theirs] and len(ours) == 4


def test_the_inspector_gives_each_line_its_numbers():
    rule = "v = b*v + g  # <i>{x}\\nt = dot(v, g) < 1\\nx -= v/(10 + t)"
    text = shown(experiment_of(f'method = "rule"\nrule = "{rule}"\nconstants = {{ b = 0.5 }}'), 1)
    # g is (0, −11) at (1, −2), and (1.1, −4.4) at (1, −0.9).
    assert "b = 0.5 v k-1 = 0 -11" in text
    assert "v = b v k-1 + g = 0.5 · 0 -11 + 1.1 -4.4 = 1.1 -9.9" in text
    assert "t = vᵀg < 1 = 0" in text
    assert "x k+1 = x k - (v / (10 + t)) = 0.89 0.09" in text


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("x -= beta1*m_hat + g^2", "x − (β₁ m′ + g^[2])"),
        ("x = 1/sqrt(k)*g*-2", "1 / √k · g · −2"),
        ("x = 2^-k*g/(a + b)*c", "2^−k · g / (a + b) · c"),
        ("x = g*dot(g, H*g)^2/norm(g)", "g (gᵀH g)^[2] / ‖g‖"),
        ("x = \\frac{g}{2}x", "((g) / (2)) x"),
    ],
)
def test_a_line_is_printed_so_that_it_reads_only_one_way(typed, printed):
    statement = rule_of(typed).lines[0].statement
    assert right_side(statement, lambda word: symbol(word.text)) == printed


def test_the_manuals_rules_reach_the_minimum():
    keys, rule = (
        re.findall(r"```\w+\n(.*?)```", (RESOURCES.parent / page).read_text("utf-8"), re.S)[-1]
        for page in ("docs/programmer/lab-file.md", "docs/student/your-problem.md")
    )
    head = HEAD.partition("[[experiment.run]]")[0]
    assert solve(labfile.loads(head + keys).experiments[0], 0).results[0].ending.shape == "minimum"
    surface = ladera.formula("x^2 + 3y^2")
    assert ladera.minimize(surface, [1, 1], "rule", rule=rule, constants={"α": 9}).end == "minimum"


def test_the_inspector_ends_at_a_singular_system():
    text = shown(experiment_of('method = "rule"\nrule = "p = -g; d = solve(0*I, p); x += d"'), 0)
    assert text.endswith("d = (0 I) -1 p Singular matrix: the rule's solve has no answer")


@pytest.mark.parametrize(
    "key", ["steepest-descent", "momentum", "nesterov", "adagrad", "rmsprop", "adam"]
)
def test_a_built_in_is_inspected_as_its_rule_is(key):
    experiment = experiment_of(
        f'method = "{key}"\nrate = 0.05\n[experiment.run.sweep]\nvary = ["rate"]'
    )
    run = run_as_rule(experiment.runs[0], experiment.problem, {})
    assert run.sweep.axes[0].word == "alpha"
    assert shown(experiment, 7) == shown(experiment.with_run(0, run), 7)


@pytest.mark.parametrize("step", ["optimal", "search", "wolfe", "decreasing"])
@pytest.mark.parametrize("beta", ["polak-ribiere", "hestenes-stiefel", "paper"])
def test_the_inspectors_lines_lead_to_the_engines_next_point(step, beta):
    experiment = experiment_of(f'method = "conjugate-gradient"\nstep = "{step}"\nbeta = "{beta}"')
    experiment = experiment.with_problem(experiment.problem.edited(formula="x^4 + 3y^2 + x y"))
    points = solve(experiment, 0).results[0].trace.points
    for iteration in range(4):
        numbers = re.search(
            r"= (\S+) (\S+) F\(x k\+1", shown(experiment, iteration).replace("×10 ", "e")
        )
        assert_allclose([*map(float, numbers.groups())], points[iteration + 1], rtol=1e-4)


SWEPT = """method = "rule"
rule = "v = b*v + (1 - b)*g; x -= a*v"
constants = { a = 0.03, b = 0.6, spare = 7, "odd.name" = 2 }
[experiment.run.sweep]
vary = ["b"]
"""


def retyped(*texts):
    (run,) = experiment_of(SWEPT).runs
    typing, settings, sweep = Typing(), run.settings, run.sweep
    for text in texts:
        with suppress(FormulaError):
            settings, sweep = typing.take(settings, sweep, text, lambda: 0.5)
    constants = constants_in(settings)
    assert (constants.pop("spare"), constants.pop("odd.name")) == (7, 2)
    return constants, sweep and [axis.word for axis in sweep.axes]


def test_a_constant_that_is_not_read_survives_opening_and_saving():
    lab = labfile.loads(labfile.dumps(labfile.loads(HEAD + SWEPT)))
    constants = constants_in(lab.experiments[0].runs[0].settings)
    assert constants == {"a": 0.03, "b": 0.6, "spare": 7, "odd.name": 2}
    assert retyped("# v = b*v + g\nx -= a*g") == ({"a": 0.03, "b": 0.6}, None)
    assert retyped("x -= a*g") == ({"a": 0.03}, None)
    assert retyped("x -= a*g", "x -= a*g/b") == ({"a": 0.03, "b": 0.6}, ["b"])


def test_a_renamed_constant_keeps_its_value_and_its_sweep():
    form = "v = {}*v + (1 - {})*g; x -= a*v".format
    letters = ["gamma"[:count] for count in range(6)]
    texts = [form(name, "b") for name in letters] + [form("gamma", name) for name in letters]
    assert retyped(*texts) == ({"gamma": 0.6, "a": 0.03}, ["gamma"])


def test_names_that_change_places_or_are_half_typed_pass_nothing_on():
    assert retyped("v = a*v + (1 - a)*g; x -= b*v") == ({"a": 0.03, "b": 0.6}, ["b"])
    texts = (f"v = b*v + (1 - b)*g; x -= a*v + {name}" for name in ("ep", "eps"))
    assert retyped(*texts) == ({"a": 0.03, "b": 0.6, "eps": 1e-8}, ["b"])


def test_the_library_lists_it_with_settings_that_run():
    run = ladera.minimize(ladera.formula("x^2"), [1], "rule", **ladera.methods()["rule"])
    assert run.path[1] == pytest.approx([0.8])


def test_the_inspector_tells_the_rules_k_from_the_iterates():
    text = shown(experiment_of('method = "rule"\nrule = "x -= g/(9 + k)"'), 2)
    assert "In these lines k = 3" in text
