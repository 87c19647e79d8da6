"""Files saved by Ladera 0.1.0 open whole, and mean what they meant.

Everything in `released` was written by that version, and is never to be renewed. `meanings.json`
has what it computed for each experiment: F at (cos 1, cos 2, …), and after two updates of a run.
"""

import csv
import json
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest

from core.lab import labfile
from core.problems.network.saved_model import load_model
from core.studies.runs.results import solve
from core.tables import read_table

RELEASED = Path(__file__).parent / "released"
MEANINGS = json.loads((RELEASED / "meanings.json").read_text("utf-8"))


@pytest.fixture(params=["as released", "saved again"])
def open_lab(request, tmp_path):
    def open_one(name):
        path = shutil.copytree(RELEASED, tmp_path / "released") / name
        if request.param == "saved again":
            labfile.save(labfile.load(path), path)
        return labfile.load(path)

    return open_one


def lost(stated, kept, place=""):
    """The places where `kept` no longer says what `stated` does."""
    if isinstance(stated, dict) and isinstance(kept, dict):
        parts = [(key, value, kept.get(key)) for key, value in stated.items()]
    elif isinstance(stated, list) and isinstance(kept, list) and len(stated) == len(kept):
        parts = zip(range(len(kept)), stated, kept, strict=True)
    else:
        return [] if stated == kept else [place]
    return [found for key, one, other in parts for found in lost(one, other, f"{place}/{key}")]


@pytest.mark.parametrize("name", ["surfaces.ladera", "methods.ladera"])
def test_everything_that_a_lab_states_is_kept(name):
    stated = tomllib.loads((RELEASED / name).read_text("utf-8"))
    kept = tomllib.loads(labfile.dumps(labfile.load(RELEASED / name)))
    assert lost(stated, kept) == []


@pytest.mark.parametrize("name", MEANINGS)
def test_a_lab_has_the_same_surfaces_and_takes_the_same_steps(name, open_lab):
    lab = open_lab(name)
    assert [experiment.name for experiment in lab.experiments] == list(MEANINGS[name])
    for experiment, meant in zip(lab.experiments, MEANINGS[name].values(), strict=True):
        problem, point = experiment.problem, np.cos(np.arange(meant["size"]) + 1.0)
        assert problem.size == meant["size"], experiment.name
        assert problem.values(point[None])[0] == pytest.approx(meant["value"], rel=1e-9)
        if "targets" in meant:
            assert [column.name for column in problem.dataset.target_columns] == meant["targets"]
            assert [column.name for column in problem.dataset.input_columns] == meant["inputs"]
            assert problem.dataset.classifies == meant["classifies"]
        results, names = solve(experiment, lab.seed).results, experiment.run_names()
        for run, value in meant["second_values"].items():
            assert results[names.index(run)].trace.values[2] == pytest.approx(value, rel=1e-9), run


@pytest.mark.parametrize("is_by_hand", [False, True])
def test_layers_and_a_start_on_an_orange_file_keep_its_third_class(is_by_hand, tmp_path):
    path = shutil.copytree(RELEASED, tmp_path / "released") / "orange.ladera"
    if is_by_hand:
        path.write_text(path.read_text().replace("patience = 20", ""))
    for _ in range(2):
        lab = labfile.load(path)
        assert solve(lab.experiments[0], 0).results[0].value == pytest.approx(0.7785347948261212)
        labfile.save(lab, path)


def test_a_hand_in_keeps_its_name_and_answers(open_lab):
    lab = open_lab("hand-in/lab.ladera")
    assert (lab.author, lab.notes) == ("Año 2, grupo B", "R² ≈ 0,9")


def test_a_network_predicts_what_it_did():
    folder = RELEASED / "hand-in"
    model = load_model(folder / "frutas" / "levenberg-marquardt-network.json")
    outputs = model.outputs(model.columns_in(read_table(folder / "tables" / "frutas.csv")))
    with (folder / "frutas" / "levenberg-marquardt-predictions.csv").open(encoding="utf-8") as file:
        predicted = [float(row["predicted_madurez"]) for row in csv.DictReader(file)]
    assert outputs[:, 0] == pytest.approx(predicted, rel=1e-9)


CHOSEN = json.loads((RELEASED / "choices.json").read_text("utf-8"))


def assert_as_released(lab):
    for experiment in lab.experiments:
        problem, meant = experiment.problem, CHOSEN[experiment.name]
        point = np.cos(np.arange(meant["size"]) + 1.0)
        assert problem.size == meant["size"], experiment.name
        assert problem.values(point[None])[0] == pytest.approx(meant["value"], rel=1e-9)
        second = solve(experiment, lab.seed).results[0].trace.values[2]
        assert second == pytest.approx(meant["second_value"], rel=1e-9), experiment.name


def test_a_lab_keeps_the_targets_dates_gaps_and_split_of_its_day():
    lab = labfile.load(RELEASED / "choices.ladera")
    assert [experiment.name for experiment in lab.experiments] == list(CHOSEN)
    assert_as_released(lab)
    assert_as_released(labfile.loads(labfile.dumps(lab, RELEASED), RELEASED))


def test_layers_weights_or_a_start_written_by_hand_keep_their_one_hot_dates():
    lines = (RELEASED / "choices.ladera").read_text("utf-8").splitlines(keepends=True)
    text = "".join(line for line in lines if not line.startswith(("task", "hidden_transfer")))
    lab = labfile.loads("[[experiment]]".join(text.split("[[experiment]]")[:4]), RELEASED)
    assert [experiment.name for experiment in lab.experiments] == ["layers", "weights", "start"]
    assert_as_released(lab)


def test_a_network_with_one_hot_dates_predicts_what_it_did():
    model = load_model(RELEASED / "dated-network.json")
    table = read_table(RELEASED / "dated-predictions.csv")
    outputs = model.outputs(model.columns_in(table))
    assert outputs[:, 0] == pytest.approx(table.columns[3].numbers, rel=1e-9)
