"""Labs that once drew a false verdict or count, run as the command line runs them."""

import io
import json
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from core.cli.main import main
from core.lab import labfile
from core.studies.lab_results import LabResults
from core.studies.multistart_study import MULTISTARTS
from core.studies.runs.results import solve
from tests.oracles import build, finish, formula

HIMMELBLAU = [(-3.779310, -3.283186), (-2.805118, 3.131312), (3, 2), (3.584428, -1.848126)]


def path_of(number):
    return next((Path(__file__).parent / "cases").glob(f"{number:02}-*"))


@cache
def case(number):
    with redirect_stdout(io.StringIO()) as output:
        assert main(["run", str(path_of(number)), "--json"]) == 0
    return {one["name"]: one for one in json.loads(output.getvalue())["experiments"]}


def run(number, name, place=0):
    return case(number)[name]["runs"][place]


def result(number, name):
    return case(number)[name]["multistarts"][0]


def counts(found):
    kinds = ("minima", "valleys", "plateaus", "saddles", "maxima")
    return {kind: len(found[kind]) for kind in kinds if found[kind]}


def places(outcomes):
    return np.array(sorted(one["point"] for one in outcomes))


def test_ackleys_tip_is_one_minimum_that_every_start_reaches():
    found = result(1, "Ackley")
    assert (counts(found), found["minima"][0]["count"], found["success"]) == (
        {"minima": 1},
        4096,
        1,
    )


def test_runs_on_faint_surfaces_go_on_to_the_minimum():
    for place in (0, 1):
        one = run(2, "half-millivolt filter", place)
        assert (one["end"], one["point"]) == ("minimum", approx([-0.0577350, -0.1154701]))
    assert run(2, "half-millivolt filter", 2)["end"] != "minimum"
    one = run(2, "Himmelblau times 1e-9")
    assert (one["end"], one["point"]) == ("minimum", approx([3, 2]))


def test_a_loose_tolerance_on_a_faint_slope_gets_no_verdict():
    _, ending = finish(build("filter", amplitude=5e-4), "newton", gradient_tol=1e-6)
    assert (ending.stop, ending.shape, ending.remark) == ("gradient", "", "slope")


def test_saturated_and_far_off_ends_are_plateaus():
    assert counts(result(3, "paper network, w and b")).keys() == {"minima", "plateaus"}
    biases = result(3, "paper network, two biases")
    assert places(biases["minima"]) == approx(np.array([[-5, 5], [5, -5]]))
    assert (biases["maxima"], len(biases["saddles"])) == ([], 1)
    peaks = result(3, "peaks")
    assert counts(peaks) == {"minima": 3, "plateaus": 1}
    assert [one["value"] for one in peaks["minima"]] == approx(
        [-6.5511, -3.0498, -0.0649], abs=1e-4
    )


def test_an_inflection_is_one_saddle():
    assert [one["end"] for one in case(4)["e"]["runs"]] == ["saddle"] * 2
    assert counts(result(4, "e")) == {"saddles": 1}


@pytest.mark.parametrize(
    ("name", "place", "end", "point"),
    [
        ("x4+y4", 0, "minimum", approx([0, 0], abs=0.01)),
        ("Brown", 0, "minimum", approx([1e6, 2e-6])),
        ("Brown", 1, "minimum", approx([1e6, 2e-6])),
        ("Powell", 0, "minimum", approx([1.098e-5, 9.106], rel=1e-3)),
        ("bowl", 0, "minimum", [0, 0]),
        ("saddle", 0, "saddle", [0, 0]),
    ],
)
def test_flat_and_badly_scaled_points(name, place, end, point):
    assert (run(5, name, place)["end"], run(5, name, place)["point"]) == (end, point)


def test_flat_and_stretched_points_are_counted():
    assert counts(result(5, "maximum starred")) == {"maxima": 1}
    assert places(result(5, "two minima")["minima"]) == approx(
        np.array([[-1, 0], [1, 0]]), abs=1e-6
    )
    stretched = places(result(5, "Himmelblau, x in other units")["minima"])
    assert stretched / (1e4, 1) == approx(np.array(HIMMELBLAU), abs=1e-5)


def test_solved_xor_is_a_valley_and_the_stuck_one_is_not():
    solved, stuck = case(5)["XOR"]["runs"]
    assert (solved["end"], stuck["end"], stuck["value"]) == ("valley", "saddle", approx(0.25))


@pytest.mark.parametrize("patience", [3, 20])
def test_validation_does_not_hide_divergence(patience):
    problem = build("network", example="sine", patience=patience)
    trace, ending = finish(problem, "backprop", rate=0.25 if patience == 20 else 1)
    assert trace.values[-1] > 100 * trace.values[0]
    assert ending.stop == "diverged"
    assert all(one["stop"] != "diverged" for one in case(6)["e"]["runs"])


def test_a_verdict_describes_the_run_that_happened():
    assert [one["end"] for one in case(7)["random order"]["runs"]] == ["bursting"] * 2
    assert [one["stop"] for one in case(7)["in order"]["runs"]] == ["diverged"] * 2
    assert run(7, "falling run called diverged")["end"] == "falling"


@pytest.mark.parametrize(
    ("name", "place", "end", "words"),
    [
        ("cone", 0, "minimum", "no gradient"),
        ("cone", 1, "minimum", "no gradient"),
        ("sqrt", 0, None, "edge"),
        ("pole", 0, None, "pole"),
        ("log pole", 0, "unbounded", "pole"),
        ("corner", 0, None, "still slopes"),
        ("local minimum exists", 0, "unbounded", "along this path"),
        ("local minimum exists", 1, "minimum", "Minimum"),
    ],
)
def test_messages_are_true(name, place, end, words):
    assert run(8, name, place)["end"] == end
    assert words in run(8, name, place)["message"]


def test_one_flat_region_is_one_outcome_and_ends_outside_are_set_apart():
    easom = result(9, "Easom")
    assert (len(easom["plateaus"]), easom["best"]["value"]) == (1, approx(-1))
    cormick = result(9, "McCormick")
    assert [one["value"] for one in cormick["minima"]] == approx([-1.913223, 1.228370])
    assert cormick["best"]["value"] == approx(-1.913223)
    assert min(one["value"] for one in cormick["outside"]) < -5
    tiny = places(result(9, "tiny Himmelblau")["minima"])
    assert tiny * 1e5 == approx(np.array(HIMMELBLAU), abs=1e-5)


def test_the_same_path_costs_the_same():
    same = case(10)["same path"]["runs"]
    assert [(one["evaluations"], one["gradients"]) for one in same[:3]] == [(225, 225)] * 3
    assert same[3]["evaluations"] == run(10, "not recognised as quadratic")["evaluations"]
    assert run(10, "Rosenbrock")["evaluations"] <= 45


def test_defaults_descend():
    assert [one["end"] for one in case(11)["Rosenbrock"]["runs"]] == ["minimum"] * 3
    assert min(one["metrics"]["test"]["accuracy"] for one in case(11)["spirals"]["runs"]) > 0.95
    xor = labfile.load(path_of(11)).experiments[2]
    assert xor.problem.dataset.part_sizes == (4, 0, 0)
    assert solve(xor, 0).results[0].metrics["training"]["accuracy"] == 1


def test_the_star_is_the_lowest_f_that_any_start_reached():
    comparison = LabResults(labfile.load(path_of(12))).of(MULTISTARTS, 0)
    ended = comparison.results[0]
    lowest = ended.values.argmin()
    assert result(12, "sine")["best"]["value"] == ended.values[lowest] < 2e-8
    starred = [place for place, entry in enumerate(comparison.outcomes) if entry.is_best]
    assert starred == [comparison.compared_of[0][ended.outcome_of[lowest]]]


@pytest.mark.parametrize("method", ["bfgs", "annealing", "differential-evolution"])
@pytest.mark.parametrize(
    "trough",
    [
        build("quadratic", A=[[1, 1], [1, 1]], d=[1, 0]),
        build("quadratic", eigenvalues=[2, 0], angle=30, d=[1, 1]),
        *map(formula, ["(x+y)^2+x-y", "(x-y)^2+1e-4x", "(x-y)^4+x", "(x-y)^2+x/2+sin(x-y)"]),
    ],
)
def test_far_down_a_tilted_trough_is_no_valley(trough, method):
    _, ending = finish(trough, method, (1, 0.5))
    assert (ending.shape, ending.cause or ending.remark) in {
        ("", cause) for cause in ("unbounded", "falling", "stuck")
    }


@pytest.mark.parametrize("method", ["newton", "bfgs", "steepest-descent"])
@pytest.mark.parametrize(
    ("text", "start", "shape"),
    [
        ("x^2+sign(x)", (1,), ""),
        ("hardlim(x)+x^2+y^2", (1, 1), ""),
        ("floor(x)+(x-1)^2", (1.5,), ""),
        ("hardlim(x)+(x-0.001)^2", (1,), "minimum"),
    ],
)
def test_the_top_of_a_jump_is_no_minimum(text, start, shape, method):
    rate = {"rate": 0.25} if method == "steepest-descent" else {}
    assert finish(formula(text), method, start, **rate)[1].shape == shape


@pytest.mark.parametrize("unit", [1, 1e4, 1e9])
def test_whether_newton_has_a_step_does_not_depend_on_units(unit):
    x, y = f"(x/{unit})", f"({unit}y)"
    for bowl in (f"({x}-1)^2+({y}-1)^2", f"({x}-1)({y}-1)", f"({x}+{y}-2)^2+({y}-1)^2"):
        trace, _ = finish(formula(bowl), "newton", (0, 0), max_iterations=1)
        assert trace.points[-1] == approx([unit, 1 / unit], rel=1e-12, abs=0)
    assert finish(formula(f"({x}+0.3{y}-2)^2"), "newton", (0, 0))[1].stop == "singular"
