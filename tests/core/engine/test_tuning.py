"""Settings that are left unset suit the problem, and do not follow the user to another."""

import numpy as np
import pytest

from core.lab.examples import example_experiment
from core.lab.model import Experiment, RunSpec
from core.methods import METHODS
from core.studies.runs.replay import Replay
from core.studies.runs.results import Solver, solve
from tests.oracles import SMOOTH_METHODS, build, formula

BANANA = "100*(y-x^2)^2+(1-x)^2"
DESCENDERS = [key for key in SMOOTH_METHODS if key != "newton"]


def experiment(problem, key, start=None, **settings):
    return Experiment("", problem, (RunSpec(key, METHODS[key].defaults() | settings, start=start),))


def result(*given, **settings):
    return solve(experiment(*given, **settings), 0).results[0]


@pytest.mark.parametrize(
    ("key", "text", "start", "minimum"),
    [
        (key, *surface)
        for surface in [
            (BANANA, (-1.2, 1), (1, 1)),
            (BANANA, (-3, -4), (1, 1)),
            (f"1e-11*({BANANA})", (-1.2, 1), (1, 1)),
            (f"1e9*({BANANA})", (0, 2), (1, 1)),
            ("30*(y-x^2)^2+(2-x)^2", (-1, 0), (2, 4)),
            ("100*(1e4*y-(1e4*x)^2)^2+(1-1e4*x)^2", (-1.2e-4, 1e-4), (1e-4, 1e-4)),
        ]
        for key in DESCENDERS
        if not METHODS[key].obstacle(formula(BANANA))
    ],
)
def test_every_method_gets_down_a_banana(key, text, start, minimum):
    ended = result(formula(text), key, start)
    if key == "rmsprop":
        # Its steps never shrink, so it hovers by nature.
        assert ended.point == pytest.approx(minimum, rel=0.05)
    else:
        assert (ended.ending.shape, ended.point) == ("minimum", pytest.approx(minimum, rel=1e-2))


@pytest.mark.parametrize("key", DESCENDERS)
@pytest.mark.parametrize("example", ["xor", "parity", "sine", "moons"])
def test_every_method_learns_the_examples(key, example):
    scores = result(build("network", example=example), key).metrics["training"]
    assert scores["r2"] > 0.9 if example == "sine" else scores["accuracy"] > 0.98


@pytest.mark.parametrize(
    "key", [key for key in DESCENDERS if not METHODS[key].obstacle(build("filter"))]
)
@pytest.mark.parametrize("amplitude", [0.1, 1.2, 300])
def test_every_method_tunes_a_filter_of_any_amplitude(key, amplitude):
    problem = build("filter", amplitude=amplitude, signal=amplitude / 6, taps=5, period=17)
    ended = result(problem, key)
    excess = np.array([ended.value, ended.trace.values[0]]) - problem.least_value
    assert excess[0] < 0.01 * excess[1]


@pytest.mark.parametrize(("key", "rate"), [("steepest-descent", 0.25), ("lms", 0.1)])
def test_the_usual_settings_stay_where_they_serve(key, rate):
    settings = result(build("filter"), key).settings
    assert [settings[name] for name in ("rate", "max_iterations")] == [rate, 1000]


def test_a_given_rate_keeps_the_usual_limit():
    assert result(formula(BANANA), "steepest-descent", rate=1e-3).iterations == 1000


@pytest.mark.parametrize("key", ["steepest-descent", "adagrad", "rmsprop", "adam"])
def test_no_rate_is_sought_on_a_surface_with_no_floor(key):
    (rate,) = (one for one in METHODS[key].parameters if one.key == "rate")
    assert result(formula("x^2-y^2"), key).settings["rate"] == rate.usual


def test_the_inspector_replays_the_run_that_was_chosen():
    chosen = experiment(formula(BANANA), "nesterov")
    points = solve(chosen, 0).results[0].trace.points
    np.testing.assert_array_equal(Replay(chosen, 0, 0).at(500).x, points[500])


def test_a_run_can_be_stopped_while_its_rate_is_being_chosen():
    solver = Solver()
    solver.follow(experiment(build("network", example="spirals", hidden=[40, 40]), "momentum"), 0)
    solver.work(0)
    solver.halt()
    solver.work(np.inf)
    stopped = solver.runs().results[0]
    assert (stopped.ending.stop, stopped.iterations) == ("cancelled", 0)


def test_settings_do_not_leak_to_an_unrelated_problem():
    moved = example_experiment("paper-network").with_some_multistart().afresh_on(build("filter"))
    for one in (*moved.runs, *moved.multistarts):
        keys = {"rate", "goal", "gradient_tol", "max_iterations", "pattern_error_tol"}
        assert {one.settings[key] for key in keys & one.settings.keys()} == {None}
    assert moved.runs[3].settings["update"] == "pattern"
    assert not any(ended.diverged for ended in solve(moved, 0).results.values())


@pytest.mark.parametrize(
    "key", ["steepest-descent", "momentum", "nesterov", "variable-rate", "adam"]
)
@pytest.mark.parametrize(
    ("text", "start", "minimum"),
    [
        ("4((1/x)^12-(1/x)^6)", (1.5,), (2 ** (1 / 6),)),
        ("60000/x+0.15x", (100,), (400_000**0.5,)),
        (f"{BANANA}+1000", (-1.2, 1), (1, 1)),
    ],
)
def test_no_rate_is_chosen_that_leaps_out_of_a_well_or_never_settles(key, text, start, minimum):
    ended = result(formula(text), key, start)
    assert (ended.ending.shape, ended.point) == ("minimum", pytest.approx(minimum, rel=1e-4))


@pytest.mark.parametrize("key", ["momentum", "nesterov"])
def test_early_stopping_waits_for_a_slow_beginning_on_the_spirals(key):
    assert result(build("network", example="spirals"), key).metrics["test"]["accuracy"] > 0.95
