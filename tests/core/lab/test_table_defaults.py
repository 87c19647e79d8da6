"""What a table gets where nothing is chosen, and what is said of it."""

import csv
import json

import numpy as np
import pytest

from core.cli.main import main
from core.datasets.split import TEST
from core.engine.tuning import choosing
from core.lab import labfile
from core.lab.model import Experiment, Lab, RunSpec
from core.lab.table_edits import reshaped, table_experiment, with_choices, with_ordinary_size
from core.lab.usual_methods import with_usual_methods
from core.methods import METHODS
from core.problems import read_problem
from core.settings.toml_section import Context, Section
from core.studies.run_study import run_json
from core.studies.runs.comparison_table import comparison
from core.studies.runs.results import solve
from core.studies.training.description import committees, description

LAB = 'format = 1\n[[experiment]]\n[experiment.problem]\nkind = "network"\ntable = "t.csv"\n'


def numbers(rows=200, inputs=3):
    random = np.random.default_rng(0)
    values = random.normal(size=(rows, inputs + 1))
    values[:, -1] = np.sin(values[:, 0]) * values[:, 1] + 0.1 * values[:, -1]
    return values


def on(folder, values, parts=None, **keys):
    names = ",".join([*(f"x{k}" for k in range(1, values.shape[1])), "y"])
    np.savetxt(folder / "t.csv", values, "%.5f", ",", header=names, comments="")
    keys |= {"kind": "network", "table": str(folder / "t.csv")}
    return read_problem(Section(keys, context=Context(parts=parts)))


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_the_test_rows_change_no_choice_and_no_weight(tmp_path, task):
    values = numbers()
    values[:, -1] = values[:, -1] > 0 if task == "classification" else values[:, -1]
    first = table_experiment(on(tmp_path, values, task=task))
    # The split is stratified by the targets, so it is held still.
    parts = first.problem.dataset.parts
    values[parts == TEST] = 1 - values[parts == TEST] * [50, -3, 7, 1]
    second = table_experiment(on(tmp_path, values, parts, task=task))
    before, after = (solve(one, 0).results[0] for one in (first, second))
    assert (first.runs, first.problem.source) == (second.runs, second.problem.source)
    assert before.point == after.point and before.metrics["test"] != after.metrics["test"]


def test_it_beats_one_network_that_stops_early(tmp_path):
    problem = on(tmp_path, numbers(inputs=8))
    plain = RunSpec("bfgs", METHODS["bfgs"].defaults())
    own, other = (
        solve(one, 0).results[0].metrics["test"]["rmse"]
        for one in (table_experiment(problem), Experiment("", problem, (plain,)))
    )
    assert own < 0.8 * other


def test_train_a_lab_with_no_runs_and_that_lab_saved_all_agree(tmp_path, capsys):
    on(tmp_path, numbers())
    main(["train", str(tmp_path / "t.csv"), "--json", "--out", str(tmp_path / "out")])
    (trained,) = json.loads(capsys.readouterr().out)["experiments"][0]["runs"]
    lab = labfile.loads(LAB, tmp_path)
    text = labfile.dumps(lab, tmp_path)
    assert "hidden = [36]" in text and 'method = "bayesian-committee"\nnetworks = 6' in text
    for one in (lab, labfile.loads(text, tmp_path)):
        assert solve(one.experiments[0], 0).results[0].point == trained["point"]
    assert trained["rows"] == {"training": 170, "validation": 0, "test": 30}
    assert list(trained["metrics"]) == ["training", "test"]
    (path,) = tmp_path.glob("out/*/*-predictions.csv")
    parts = [row["split"] for row in csv.DictReader(path.read_text().splitlines())]
    assert (parts.count("training"), parts.count("test")) == (170, 30)


def test_other_labs_keep_their_size_and_their_lack_of_runs(tmp_path):
    problem = on(tmp_path, numbers())
    (own,) = labfile.loads(LAB + '[[experiment.run]]\nmethod = "bfgs"', tmp_path).experiments
    assert own.problem.network.layers == (3, 10, 1)
    emptied = labfile.dumps(Lab(experiments=(Experiment("", problem),)))
    released = LAB + 'task = "auto"\nhidden_transfer = "tansig"\nweight_decay = 0\npatience = 20'
    for text in (emptied, released):
        (one,) = labfile.loads(text, tmp_path).experiments
        assert (one.runs, one.problem.network.layers) == ((), (3, 10, 1))


def test_beside_another_method_it_has_the_same_test_rows_and_says_which_rows_did_what(tmp_path):
    alone = table_experiment(on(tmp_path, numbers()))
    assert description(alone)[0] == "200 rows: 170 training, 0 validation, 30 test."
    assert "mean of 6 networks 3-6-1" in next(committees(alone))
    both = alone.with_run(1, RunSpec("l-bfgs", METHODS["l-bfgs"].defaults()))
    assert "30 test. The validation rows also train: Bayesian committee." in description(both)[0]
    runs = solve(both, 0)
    tested = [runs.problem_of(k).dataset.parts == TEST for k in (0, 1)]
    assert (tested[0] == tested[1]).all()
    assert run_json(runs, 1)["rows"]["validation"] == 30 and runs.results[1].restored
    headings, rows = comparison(runs)
    assert [bool(row[headings.index("RMSE validation")]) for row in rows] == [False, True]


def test_a_chosen_size_follows_the_columns_and_a_typed_one_stays(tmp_path):
    first = table_experiment(on(tmp_path, numbers(600, 12)))
    fewer = with_choices(first, reshaped(first.problem, input_columns=["x1", "x2"]))
    fresh = table_experiment(fewer.problem.edited(hidden=None))
    assert (fewer.runs, fewer.problem.source) == (fresh.runs, fresh.problem.source)
    assert fewer.problem.source["hidden"] != first.problem.source["hidden"]
    typed = with_choices(first, reshaped(first.problem, hidden=[8]))
    typed = with_choices(typed, reshaped(typed.problem, input_columns=["x1"]))
    assert (typed.problem.network.layers, typed.runs[0].settings["networks"]) == ((1, 8, 1), 1)


@pytest.mark.parametrize("shape", [(25_000, 2), (100, 600)])
def test_a_table_too_costly_for_a_committee_stops_early_by_validation(tmp_path, shape):
    experiment = table_experiment(on(tmp_path, numbers(*shape)))
    (run,) = experiment.runs
    assert run.method_key == "l-bfgs" and run.method.surface(experiment.problem).validation.patience


def clusters(folder, rows=700, classes=7):
    """Each class is two clouds."""
    random = np.random.default_rng(0)
    cloud = np.arange(rows) % (2 * classes)
    inputs = 1.5 * random.normal(size=(2 * classes, 8))[cloud] + random.normal(size=(rows, 8))
    return on(folder, np.c_[inputs, cloud % classes], task="classification")


def test_many_classes_get_one_wide_network_with_a_prior(tmp_path):
    experiment = table_experiment(clusters(tmp_path))
    runs = solve(experiment, 0)
    seen, result = runs.problem_of(0), runs.results[0]
    assert (experiment.runs[0].method_key, seen.network.layers) == ("l-bfgs-prior", (8, 39, 7))
    assert experiment.runs[0].method.surface(seen) is seen
    assert seen.dataset.part_sizes == (595, 0, 105)
    x, (inputs, targets) = np.array(result.point), seen.dataset.training
    entropy = -(targets.T * np.log(seen.network.response(x, inputs.T))).sum()
    squares = sum((weights**2).sum() for weights, _ in seen.network.layout.matrices(x))
    assert result.value == pytest.approx((entropy + squares) / 595)
    # The best possible rule names the nearest cloud's class.
    table, tested = (
        np.loadtxt(tmp_path / "t.csv", delimiter=",", skiprows=1),
        seen.dataset.parts == TEST,
    )
    centres = table[:, :-1].reshape(-1, 14, 8).mean(axis=0)
    nearest = np.linalg.norm(table[tested, None, :-1] - centres, axis=2).argmin(axis=1)
    assert result.metrics["test"]["accuracy"] > np.mean(nearest % 7 == table[tested, -1]) - 0.1


def test_few_rows_of_very_many_inputs_get_one_tiny_bayesian_network(tmp_path):
    values = numbers(80, 100)
    values[:, -1] = values[:, :4].sum(axis=1) + 0.2 * values[:, -1]
    scores = solve(table_experiment(on(tmp_path, values)), 0).results[0].metrics["test"]
    assert scores["rmse"] < 0.4 * scores["baseline"]


@pytest.mark.parametrize("has_classes", [False, True])
def test_other_methods_get_an_ordinary_size_unless_one_was_typed(tmp_path, has_classes):
    first = table_experiment(clusters(tmp_path) if has_classes else on(tmp_path, numbers()))
    joined = with_ordinary_size(first, with_usual_methods)
    assert joined.problem.source["hidden"] == [10] and len(joined.active_runs()) == 6
    assert joined.runs[0] == table_experiment(joined.problem).runs[0]
    doubled = with_ordinary_size(first, lambda old: old.with_run(1, old.runs[0]))
    assert doubled.problem is first.problem
    typed = with_choices(first, reshaped(first.problem, hidden=[24]))
    assert with_ordinary_size(typed, with_usual_methods).problem is typed.problem


def test_no_rate_is_tried_below_one_that_was_too_slow(tmp_path):
    problem, method, rates = on(tmp_path, numbers(600)), METHODS["momentum"], []
    for trial in choosing(problem, method, method.defaults(), problem.default_start(0)[None], 0):
        rates.append(trial.finish().state.method_numbers[method.slot_of("rate")])
    assert rates[:3] == [0.05, 0.02, 0.1]
