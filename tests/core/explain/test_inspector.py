import html
import re

import numpy as np
import pytest

from core.explain.inspector import Inspector, StepRequest
from core.explain.step import step_at
from core.explain.theory import observed_factor, theory_of
from core.lab import labfile
from core.lab.examples import example_experiment
from core.lab.model import Experiment, RunSpec
from core.methods import METHODS
from core.methods.common.run_state import DAMPING, PROBE, SECTION
from core.studies.runs.ensemble import EnsembleJob
from core.studies.runs.replay import Replay
from core.studies.runs.results import solve
from tests.oracles import SMOOTH_METHODS

FILTER, NETWORK = (example_experiment(f"paper-{name}") for name in ("filter", "network"))


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).replace("−", "-").split())


def alone(problem, key, start, **settings):
    return Experiment("", problem, (RunSpec(key, METHODS[key].defaults() | settings, start=start),))


def step_of(experiment, run, iteration):
    return step_at(Replay(experiment, run, 0), experiment.problem, experiment.runs[run], iteration)


def test_it_shows_the_books_chapter_11_step_to_the_printed_digits():
    experiment = example_experiment("guided-06-backpropagation")
    shown = Inspector().answer(StepRequest(experiment, 0, 0, 0))
    numbers = [float(n) for n in re.findall(r"-?\d+\.\d+", text_of(shown.html))]
    printed = "0.321 0.368 0.446 1.261 -2.522 -0.0495 0.0997 0.171 -0.0772 0.732 -0.265 -0.420"
    for word in [*printed.split(), "-0.475", "-0.140"]:
        assert float(word) in [round(n, len(word.partition(".")[2])) for n in numbers], word
    assert shown.layer_values.of_layer(shown.layer_values.s, 1) == pytest.approx(
        [-0.04945093231, 0.09972199035]
    )


def test_it_shows_the_books_golden_section():
    step = step_of(example_experiment("guided-03-line-search"), 2, 0)
    assert step.noted(PROBE)[:4, 0] == pytest.approx([0.075, 0.15, 0.3, 0.6])
    assert step.noted(SECTION)[1] == pytest.approx(
        [0.3219, 0.4281, 0.4937658, 0.6, 0.108486071175, 0.123190219216]
    )


@pytest.mark.parametrize(
    ("key", "problem"),
    [
        pytest.param(key, problem, id=f"{problem.kind}-{key}")
        for problem in (FILTER.problem, NETWORK.problem)
        for key in SMOOTH_METHODS
        if not METHODS[key].obstacle(problem)
    ],
)
def test_every_methods_step_is_the_engines_own_and_its_rule_has_every_number(key, problem):
    experiment = alone(problem, key, (3.0, -1.5), max_iterations=60)
    trace, inspector = solve(experiment, 0).results[0].trace, Inspector()
    replay, last = Replay(experiment, 0, 0), len(trace) - 2
    for iteration in (last, 0, last // 2):
        step = step_at(replay, problem, experiment.runs[0], iteration)
        np.testing.assert_array_equal([step.x, step.values["x_next"]], trace.points[iteration:][:2])
        wanted = set(re.findall(r"\{(\w+)\}", " ".join(METHODS[key].rule(step.values))))
        assert wanted - {"A"} <= step.values.keys()
        assert "{" not in inspector.answer(StepRequest(experiment, 0, 0, iteration)).html


def test_replay_goes_back_and_forth_in_a_long_run():
    trace, replay = solve(NETWORK, 0).results[2].trace, Replay(NETWORK, 2, 0)
    for iteration in (400_000, 399_999, 17, 462_512, 250_000):
        np.testing.assert_array_equal(replay.at(iteration).x, trace.points[iteration])


def test_every_mu_tried_is_listed_and_lies_on_the_curve_of_steps():
    steps = [step_of(NETWORK, 4, iteration) for iteration in range(14)]
    step = next(step for step in steps if len(step.noted(DAMPING)) > 1)
    tried, jacobian = step.noted(DAMPING), NETWORK.problem.residuals(step.x)[1]
    assert tried[1:, 0] / tried[:-1, 0] == pytest.approx(5)
    assert (tried[:-1, 1] >= step.values["F"]).all()
    assert step.values["jtj"] == pytest.approx(jacobian.T @ jacobian)
    assert step.dampings[0] < tried[0, 0] < tried[-1, 0] < step.dampings[-1]
    assert step.ends_at(tried[:, 0])[-1] == pytest.approx(step.values["x_next"])
    assert step.ends_at([1e8])[0] == pytest.approx(step.x)


def test_a_singular_step_says_so():
    experiment = alone(FILTER.problem.edited(taps=3), "newton", None)
    assert "Singular Hessian" in Inspector().answer(StepRequest(experiment, 0, 0, 0)).html


@pytest.mark.parametrize(
    ("key", "settings", "factor"),
    [
        ("steepest-descent", {"rate": 0.25}, 0.82),
        ("steepest-descent", {"rate": 0.9}, 0.944),
        ("momentum", {"rate": 2.0, "gamma": 0.9}, 0.9**0.5),
    ],
)
def test_predicted_convergence_is_what_is_observed(key, settings, factor):
    experiment = alone(FILTER.problem, key, (0.0, -2.0), gradient_tol=1e-12, **settings)
    predicted = METHODS[key].contraction(FILTER.problem.eigenvalues, experiment.runs[0].settings)
    assert predicted == pytest.approx(factor)
    assert observed_factor(solve(experiment, 0).results[0]) == pytest.approx(factor, rel=0.01)


def test_lms_misadjustment_is_the_rate_times_the_trace_of_r():
    runs = solve(alone(FILTER.problem, "lms", (0.0, -2.0), rate=0.02), 0)
    ensemble = EnsembleJob(runs, 0).finish()
    assert ensemble.misadjustment == pytest.approx(0.0288)
    assert ensemble.observed_misadjustment == pytest.approx(0.0288, rel=0.1)
    assert ensemble.mean[:200] == pytest.approx(ensemble.predicted[:200], rel=0.15)


@pytest.mark.parametrize("name", [n for n in labfile.builtin_labs() if n.startswith("guided")])
def test_every_guided_lab_has_its_theory(name):
    lab = labfile.load(labfile.builtin_labs()[name])
    smooth = next(one for one in lab.experiments if one.problem.has_gradient)
    assert "κ" in theory_of(solve(smooth, 0), 0).html
