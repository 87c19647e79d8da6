"""A study that no other module names appears in the lab file, the command and every export."""

import csv
import json
import pickle
from dataclasses import replace

import pytest
from pypdf import PdfReader

from core.base.errors import InputError
from core.cli.main import main
from core.export.contents import only, parts_of
from core.export.folder import plan_folder
from core.export.hand_in import write_hand_in
from core.lab import labfile
from core.studies.lab_results import LabResults
from core.studies.run_study import RUNS
from core.studies.runs.results import Solver, solve
from core.studies.stopped import Stopped
from core.tables.csvfile import Dialect
from tests.example_study import COUNT, LAB, SECTION, registered


@pytest.fixture(autouse=True)
def study(monkeypatch):
    yield from registered(monkeypatch)


@pytest.fixture
def values():
    """From a run of its own for each seed."""
    (experiment,) = labfile.loads(LAB).experiments
    return [solve(experiment, seed).results[0].value for seed in range(7, 12)]


def run(text, folder, capsys, *options):
    (folder / "lab.ladera").write_text(text)
    assert main(["run", str(folder / "lab.ladera"), *options]) == 0
    return capsys.readouterr().out


def test_it_is_read_and_saved():
    saved = labfile.dumps(labfile.loads(LAB))
    assert saved.endswith("[experiment.seeds]\ncount = 5\n")
    assert labfile.loads(saved).experiments[0].studies == {"seeds": {"count": 5}}
    assert "count = 20" in labfile.dumps(labfile.loads(LAB.replace("count = 5", "")))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("count = 5", "count = 1", r"experiment\[1\].seeds: count = 1: expected a whole number"),
        ("count = 5", "cuont = 5", 'nearest valid one is "count"'),
        ("experiment.seeds", "experiment.seed", 'nearest valid one is "seeds"'),
    ],
)
def test_its_mistakes_are_named(old, new, message):
    with pytest.raises(InputError, match=message):
        labfile.loads(LAB.replace(old, new))


def test_it_is_refused_and_not_saved_where_it_cannot_run(monkeypatch):
    lab = labfile.loads(LAB)
    monkeypatch.setattr(SECTION, "obstacle", lambda problem: "it needs a table")
    assert "seeds" not in labfile.dumps(lab)
    with pytest.raises(InputError, match="seeds: it needs a table"):
        labfile.loads(LAB)


def test_the_command_prints_it(tmp_path, capsys, values):
    (entry,) = json.loads(run(LAB, tmp_path, capsys, "--json"))["experiments"]
    assert entry["seeds"] == [{"run": "<b>slow", "values": values}]
    assert len(set(values)) == 5
    assert "Mean F" in run(LAB, tmp_path, capsys)
    assert "seeds" not in run(LAB.split("[experiment.seeds]")[0], tmp_path, capsys, "--json")


def test_it_is_in_the_folder_and_the_report(tmp_path, capsys, values):
    run(LAB, tmp_path, capsys, "--out", str(tmp_path), "--figures", "png", "--report")
    with (tmp_path / "noise" / "_b_slow-seeds.csv").open() as file:
        rows = [(int(row["seed"]), float(row["value"])) for row in csv.DictReader(file)]
    assert rows == list(enumerate(values, 7))
    assert (tmp_path / "noise" / "_b_slow-seeds.png").read_bytes().startswith(b"\x89PNG")
    text = " ".join(page.extract_text() for page in PdfReader(tmp_path / "report.pdf").pages)
    for words in ("Over seeds", "count = 5", "Mean F", "Final F by seed · <b>slow"):
        assert words in " ".join(text.split())


def test_a_lab_can_hide_it(tmp_path):
    lab = labfile.loads('hide = ["seeds"]\n' + LAB)
    for hidden, count in ((lab.guide.hidden, 0), ((), 2)):
        plan = plan_folder(tmp_path, LabResults(lab), Dialect(), ["png"], hidden)
        # As when the window sends it to its helper.
        names = [path.name for path in pickle.loads(pickle.dumps(plan))]
        assert sum("-seeds." in name for name in names) == count


def test_it_is_handed_in_with_the_runs(tmp_path):
    lab = labfile.loads(LAB + '[[experiment.multistart]]\nmethod = "newton"\nstarts = 4')
    runs, multistarts = parts_of(lab, lab, None, Stopped())
    assert runs.title == "noise: 1 run; Over seeds"
    assert only(lab, [multistarts]).experiments[0].studies == {}
    write_hand_in(LabResults(only(lab, [runs])), tmp_path / "a.handin")
    assert labfile.load(tmp_path / "a.handin").experiments[0].studies == {"seeds": {"count": 5}}


def test_an_export_does_not_repeat_a_run_that_was_stopped():
    lab, solver, stopped = labfile.loads(LAB), Solver(), Stopped()
    (experiment,) = lab.experiments
    solver.follow(experiment, lab.seed)
    solver.halt()
    solver.work(60)
    stopped.note(RUNS, experiment, lab.seed, solver.parts())
    assert LabResults(lab, stopped).lab.experiments == (replace(experiment, studies={}),)


def test_its_section_may_hold_lists(monkeypatch):
    def read_settings(section, experiment):
        sizes = section.matrix("hidden", 2).astype(int).tolist()
        return {"count": section.setting(COUNT), "hidden": tuple(map(tuple, sizes))}

    monkeypatch.setattr(SECTION, "read_settings", read_settings)
    lab = labfile.loads(labfile.dumps(labfile.loads(LAB + "hidden = [[2, 3], [4, 5]]")))
    assert lab.experiments[0].studies == {"seeds": {"count": 5, "hidden": ((2, 3), (4, 5))}}
    assert len(LabResults(lab).as_json(0)["seeds"][0]["values"]) == 5
