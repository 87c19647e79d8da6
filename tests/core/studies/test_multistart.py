import csv
import json
from dataclasses import replace

import numpy as np
import pytest

import ladera
from core.base.errors import InputError
from core.cli.main import main
from core.engine.run import Run
from core.engine.stationary import classify
from core.lab import labfile
from core.lab.examples import example_experiment
from core.lab.multistart_spec import MultiStart, Starts, stand_ins
from core.methods import METHODS
from core.problems import PRESETS, read_problem
from core.settings.toml_section import Section
from core.studies.multistart import scene
from core.studies.multistart.comparison import MultiStartComparison
from core.studies.multistart.results import PENDING, MultiStartJob, run_multistart, starts_for
from tests.oracles import SMOOTH_METHODS

NETWORK = example_experiment("paper-multistart").problem
SQUARE = Starts("grid", 48**2, (-15.0, -15.0), (15.0, 15.0))


def spec(key, starts=SQUARE, **settings):
    return MultiStart(key, METHODS[key].defaults() | settings, starts)


def formula(text):
    return read_problem(Section({"kind": "formula", "formula": text}))


def of_kind(result, kind):
    return [outcome for outcome in result.outcomes if outcome.end_point.kind == kind]


@pytest.mark.parametrize("tolerance", [1e-6, 1e-8])
def test_the_papers_surface_has_two_minima_and_two_plateaus(tolerance):
    starts = replace(SQUARE, count=256**2)
    result = run_multistart(NETWORK, spec("levenberg-marquardt", starts, gradient_tol=tolerance), 0)
    assert [one.end_point.kind for one in result.outcomes] == ["minimum"] * 2 + ["plateau"] * 2
    best, local, far, near = result.outcomes
    assert best.end_point.point == pytest.approx([10, 1], abs=1e-6)
    assert local.end_point.point == pytest.approx([0.882828, 38.618724], abs=1e-5)
    assert (far.end_point.point[1], far.end_point.value) == pytest.approx((0.755, 0.0032), rel=2e-3)
    assert near.end_point.value == pytest.approx(0.019053, rel=1e-4)
    assert [one.count / 256**2 for one in (best, local)] == pytest.approx([0.4, 0.4], abs=0.03)


@pytest.mark.parametrize("key", SMOOTH_METHODS)
def test_any_cell_rerun_alone_ends_where_the_map_says_on_any_number_of_threads(key):
    one = spec(key, replace(SQUARE, count=81), max_iterations=150)
    result, threaded = (
        run_multistart(NETWORK, one, 3, threads=1),
        run_multistart(NETWORK, one, 3, threads=3),
    )
    for name in ("ends", "iterations", "evaluations", "outcome_of"):
        np.testing.assert_array_equal(getattr(result, name), getattr(threaded, name))
    for first, second in zip(result.outcomes, threaded.outcomes, strict=True):
        np.testing.assert_array_equal(first.end_point.point, second.end_point.point)
    for start in range(0, 81, 7):
        run = Run(NETWORK, one.method, result.spec.settings, result.starts[start], 3).finish()
        np.testing.assert_array_equal(run.state.x, result.ends[start])
        end_point = result.outcomes[result.outcome_of[start]].end_point
        if end_point.is_stationary:
            assert (
                classify(NETWORK, result.starts[start], run.state.x, run.state.stop)[0]
                == end_point.kind
            )


def test_newton_finds_all_nine_of_himmelblaus_stationary_points():
    problem = formula(PRESETS["himmelblau"].formula)
    one = spec("newton", Starts.default(problem))
    result = run_multistart(problem, one, 0)
    assert [len(of_kind(result, kind)) for kind in ("minimum", "saddle", "maximum")] == [4, 4, 1]
    comparison = MultiStartComparison(example_experiment("paper-filter"), 0, {0: result})
    assert sum(entry.is_best for entry in comparison.outcomes) == 4


def test_a_valley_is_one_outcome_and_unfinished_or_diverged_starts_are_no_minimum():
    problem = formula("(x - y)^2")
    starts = Starts.default(problem, 400)
    kinds = {
        rate: [
            one.end_point.kind
            for one in run_multistart(
                problem, spec("steepest-descent", starts, rate=rate), 0
            ).outcomes
        ]
        for rate in (0.1, 1e-5, 0.501)
    }
    assert kinds == {
        0.1: ["valley"],
        1e-5: ["valley", "unfinished"],
        0.501: ["valley", "diverged"],
    }


def test_swapped_and_flipped_neurons_are_one_minimum():
    problem = NETWORK.edited(free=None)
    starts = Starts("latin-hypercube", 200, (-10,) * 4 + (-3,) * 3, (10,) * 4 + (3,) * 3)
    result = run_multistart(problem, spec("levenberg-marquardt", starts, gradient_tol=1e-10), 0)
    exact = result.values < 1e-12
    assert len(np.unique(result.ends[exact].round(1), axis=0)) == 8
    assert set(result.outcome_of[exact]) == {0}


@pytest.mark.parametrize("key", ["annealing", "differential-evolution"])
@pytest.mark.parametrize("polish", ["none", "levenberg-marquardt"])
def test_global_search_leaves_the_plateau_and_finds_rastrigins_floor(key, polish):
    stuck = Starts("random", 64, (-15, -0.001), (-10, 0.001))
    result = run_multistart(NETWORK, spec(key, stuck, polish=polish, radius=25), 0)
    assert result.outcomes[0].end_point.point == pytest.approx([10, 1], abs=1e-5)
    assert result.outcomes[0].count > 32
    rastrigin = formula("20 + x^2 + y^2 - 10 cos(2 pi x) - 10 cos(2 pi y)")
    starts = Starts("random", 64, (-5, -5), (5, 5))
    result = run_multistart(rastrigin, spec(key, starts, polish=polish, radius=5), 0)
    assert result.outcomes[0].end_point.point == pytest.approx([0, 0], abs=1e-6)
    assert (np.abs(result.ends) < 0.5).all(axis=1).sum() > 32
    # A best point that lies on the basin's side, and was left there, has not reached the minimum.
    assert result.outcomes[0].count == (result.values < 1e-6).sum()


def test_cancelling_keeps_what_is_finished():
    one = spec("backprop", SQUARE, rate=5, max_iterations=10**6)
    job = MultiStartJob(NETWORK, one, 0)
    while not job.batch.finished.any():
        job.batch.wait(0.002)
    job.batch.halt()
    job.batch.finish()
    result = job.result()
    assert 0 < result.finished == np.count_nonzero(result.outcome_of != PENDING) < len(SQUARE)


def test_a_stopped_map_resumes_to_the_same_result():
    problem = formula("(x^2 + y - 11)^2 + (x + y^2 - 7)^2")
    one = spec("momentum", replace(SQUARE, count=128**2), rate=0.001, max_iterations=5000)
    whole, job, finished = run_multistart(problem, one, 0), MultiStartJob(problem, one, 0), 0
    for _ in range(2):
        while job.batch.finished.sum() == finished:
            job.work(0.0005)
        job.abandon()
        finished = job.result().finished
        job.resume()
        assert job.result().finished >= finished
    resumed = job.finish()
    assert not job.stopped and resumed.finished == 128**2
    for name in ("ends", "stops", "iterations", "evaluations", "outcome_of"):
        np.testing.assert_array_equal(getattr(resumed, name), getattr(whole, name))


@pytest.mark.parametrize("share", [0.001, 0.05, 0.404, 0.95])
def test_the_starts_advised_are_the_fewest_that_give_the_chance(share):
    count = starts_for(0.95, share)
    assert 1 - (1 - share) ** count >= 0.95 - 1e-12 > 1 - (1 - share) ** (count - 1)


def test_samplings_cover_their_box():
    grid = replace(SQUARE, count=9).draw(NETWORK, 0)
    assert grid[:4].tolist() == [[-15, -15], [0, -15], [15, -15], [-15, 0]]
    cube = replace(SQUARE, sampling="latin-hypercube", count=30)
    assert np.sort(np.floor(cube.draw(NETWORK, 1)), axis=0).T.tolist() == [list(range(-15, 15))] * 2
    assert not np.array_equal(cube.draw(NETWORK, 1), cube.draw(NETWORK, 2))


def test_a_grid_appears_coarse_first():
    finished = np.zeros(len(SQUARE), bool)
    finished[SQUARE.order()[:9]] = True
    cells = stand_ins(finished.reshape(48, 48))
    assert finished[cells].all()
    assert cells[20, 40] == 16 * 48 + 32


def lab_with(keys):
    problem = '[[experiment]]\n[experiment.problem]\nkind = "filter"'
    return f'format = 1\n{problem}\n[[experiment.multistart]]\nmethod = "newton"\n{keys}'


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("starts = 1000", "such as 1024"),
        ("starts = 1e9", "starts"),
        ("low = [1, 1]\nhigh = [0, 2]", "high"),
        ('sampling = "points"', "points"),
        ('sampling = "nguyen-widrow"', "only for networks"),
        ("start = [0, 0]", '"starts"'),
    ],
)
def test_bad_multistarts_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        labfile.loads(lab_with(keys))


@pytest.mark.parametrize("keys", ["", "points = [[1, 2]]", "points = []", 'sampling = "random"'])
def test_multistarts_survive_saving(keys):
    lab = labfile.loads(lab_with(keys))
    again = labfile.loads(labfile.dumps(lab))
    assert again.experiments[0].multistarts == lab.experiments[0].multistarts


def test_the_command_line_reports_and_exports_a_multistart(tmp_path, capsys):
    path = tmp_path / "lab.toml"
    path.write_text(lab_with("starts = 25"))
    assert main(["run", str(path), "--json", "--out", str(tmp_path), "--figures", "png"]) == 0
    (found,) = json.loads(capsys.readouterr().out)["experiments"][0]["multistarts"]
    assert (found["starts"], [one["count"] for one in found["minima"]]) == (25, [25])
    assert found["best"]["point"] == pytest.approx([-0.0577350269, -0.1154700538])
    folder = tmp_path / "experiment-1"
    rows = list(csv.DictReader((folder / "newton-starts.csv").read_text().splitlines()))
    assert [rows[1][key] for key in ("start", "start_w1_1_1", "kind", "stop")] == [
        "2", "-1.25", "minimum", "gradient",
    ]  # fmt: skip
    assert (folder / "newton-basins.png").exists()


def test_a_grid_too_large_to_count_is_refused():
    problem = formula("x1^2 + x7^2")
    with pytest.raises(InputError, match="the limit"):
        Starts("grid", 10**42, (-1.0,) * 7, (1.0,) * 7).checked(problem)


def test_an_exact_fit_on_a_plateau_has_reached_the_best():
    inputs = [[0, 0], [1, 0], [0.863, 1.093], [0.752, 0.593]]
    network = ladera.network([2, 2, 1], inputs, [0, 0, 1, 1], transfer=["tansig", "purelin"])
    found = ladera.multistart(network, "levenberg-marquardt", starts=256)._comparison
    assert of_kind(found.results[0], "plateau")
    assert found.success(0) >= np.mean(found.results[0].values < 1e-7) - 0.01 > 0.95


def test_a_live_map_is_first_reported_whole_and_coarse_and_ends_as_any_other(monkeypatch):
    monkeypatch.setattr(scene, "COARSE_SECONDS", 60)
    (experiment,) = labfile.loads("""format = 1
        [[experiment]]
        problem = {kind = "formula", formula = "(x^2 - 1)^2 + y^2"}
        multistart = [{method = "momentum", rate = 0.05, starts = 40000}]""").experiments
    live = scene.LiveMultiStarts()
    live.take(scene.MultiStartRequest(experiment, 0, (0,)))
    live.work(0)
    first = live.report().comparison.results[0]
    assert first.running
    assert (first.outcome_of.reshape(200, 200)[::8, ::8] >= 0).all()
    while live.busy:
        live.work(0.1)
    whole = run_multistart(experiment.problem, experiment.multistarts[0], 0)
    assert np.array_equal(live.report().comparison.results[0].ends, whole.ends)


@pytest.mark.parametrize(("side", "size"), [(256, 2), (200, 2), (1024, 2), (5000, 1)])
def test_a_grid_stopped_early_has_sampled_its_whole_box_evenly(side, size):
    starts = Starts("grid", side**size, (0.0,) * size, (1.0,) * size)
    order = starts.order()
    assert np.array_equal(np.sort(order), np.arange(len(starts)))
    points = starts.draw(formula(f"x{size}^2"), 0)[order]
    # The share of a basin that fills the lower 40% of an axis, wherever the work may stop.
    shares = np.cumsum(points < 0.4, axis=0) / np.arange(1, len(points) + 1)[:, None]
    assert np.abs(shares[2000:] - 0.4).max() < 0.05
