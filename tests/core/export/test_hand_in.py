"""A hand-in holds what it reported on, and nothing else."""

import csv
import hashlib
from dataclasses import replace
from pathlib import Path

import pytest

from core.base.blocks import Pictures
from core.export import report
from core.export.contents import only, parts_of
from core.export.folder import MANIFEST
from core.export.hand_in import hand_in_folder, plan_hand_in
from core.export.plan import carry_out
from core.lab import labfile
from core.lab.examples import example_experiment
from core.lab.experiment_list import added
from core.lab.model import Lab
from core.studies.lab_results import LabResults
from core.studies.multistart.results import MultiStartJob
from core.studies.multistart_study import MULTISTARTS
from core.studies.run_study import RUNS
from core.studies.runs.results import Solver, solve
from core.studies.stopped import Stopped
from core.tables.csvfile import Dialect

FILTER = """
[[experiment]]
name = "filter"
[experiment.problem]
kind = "filter"
gain = 0.123
[[experiment.run]]
name = "fast"
method = "steepest-descent"
rate = 1.0
start = [0.75, -2]
max_iterations = 50
[experiment.run.sweep]
vary = ["rate"]
points = 5
[[experiment.run]]
name = "other"
method = "newton"
"""
TABLE = """
[[experiment]]
name = "data"
[experiment.problem]
kind = "network"
table = "{table}"
[[experiment.run]]
method = "levenberg-marquardt"
max_iterations = 3
enabled = {enabled}
"""
ENDLESS = """
[[experiment]]
name = "slow"
[experiment.problem]
kind = "quadratic"
A = [[2, 1], [1, 2]]
[[experiment.run]]
method = "steepest-descent"
start = [1, 2]
rate = 1e-12
max_iterations = 1e12
"""
ROWS = "x,y\n" + "".join(f"{k / 7},{k * k % 11 / 3}\n" for k in range(20))


def lab_of(text, folder=None, top=""):
    return labfile.loads(f"format = 1\n{top}\n{text}", folder)


def hand_in(lab, folder, stopped=None):
    carry_out(plan_hand_in(folder, LabResults(lab, stopped), Dialect()))
    return files_in(folder)


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def summary(folder):
    with (folder / "summary.csv").open() as file:
        return list(csv.DictReader(file))


@pytest.fixture(autouse=True)
def printed(monkeypatch):
    """What the report says, and the scenes that it would draw, by their plots' keys."""
    texts, scenes = [], {}

    def typeset(title, author, subtitle, blocks):
        said = (block for block in blocks if not isinstance(block, Pictures))
        texts.extend(getattr(block, "text", str(block)) for block in said)
        return b""

    monkeypatch.setattr(report, "typeset", typeset)
    monkeypatch.setattr(report, "render", lambda kind, scene, _: scenes.update({kind.key: scene}))
    return texts, scenes


@pytest.mark.parametrize("fate", ["changed", "deleted"])
def test_the_table_goes_as_it_was_read(tmp_path, fate):
    table = tmp_path / "t.csv"
    table.write_bytes(ROWS.encode())
    lab = lab_of(TABLE.format(table="t.csv", enabled="true"), tmp_path)
    table.write_text("x,y\n1,2\n3,5\n") if fate == "changed" else table.unlink()
    hand_in(lab, tmp_path / "out")
    assert (tmp_path / "out/tables/t.csv").read_bytes() == ROWS.encode()
    again = labfile.load(tmp_path / "out/lab.ladera")
    assert again.changed_tables == ()
    value = solve(again.experiments[0], 0).results[0].value
    assert value == float(summary(tmp_path / "out")[0]["value"])


def test_a_lab_without_its_table_can_be_handed_in(tmp_path, printed):
    lab = lab_of(TABLE.format(table="../gone/t.csv", enabled="true"), tmp_path, 'notes = "42"')
    assert hand_in(lab, tmp_path / "out") == {"report.pdf", "lab.ladera", "summary.csv", MANIFEST}
    assert "42" in printed[0]
    assert "t.csv was not found" in printed[0][-1]
    assert 'table = "tables/t.csv"' in (tmp_path / "out/lab.ladera").read_text()


def test_the_last_copy_of_a_lost_table_is_not_cleared_away(tmp_path):
    text = TABLE.format(table="t.csv", enabled="true")
    (tmp_path / "t.csv").write_text(ROWS)
    hand_in(lab_of(text, tmp_path), tmp_path / "out")
    (tmp_path / "t.csv").unlink()
    assert "tables/t.csv" in hand_in(lab_of(text, tmp_path), tmp_path / "out")


@pytest.mark.parametrize(
    ("part", "secret"),
    [
        ("theory", "0.9259"),
        ("rate", "rate = 1;"),
        ("start", "0.75"),
        ("problem", "0.123"),
        ("runs", "max_iterations"),
        ("table", "Iterations"),
        ("table", "summary.csv"),
        ("sweep", "sweep"),
        ("surface", "'surface'"),
        ("curves", "'curves'"),
        ("detail", "'signals'"),
    ],
)
def test_what_a_lab_hides_stays_hidden(tmp_path, printed, part, secret):
    texts, scenes = printed
    files = hand_in(lab_of(FILTER), tmp_path)
    assert secret in f"{texts} {list(scenes)} {files}"
    texts.clear()
    scenes.clear()
    files = hand_in(lab_of(FILTER, top=f'hide = ["{part}"]'), tmp_path)
    assert secret not in f"{texts} {list(scenes)} {files}"
    assert "map" in scenes


def test_a_sweep_does_not_draw_a_hidden_limit(tmp_path, printed):
    hand_in(lab_of(FILTER, top='hide = ["theory"]'), tmp_path)
    (sweep,) = (scene for scene in printed[1].values() if hasattr(scene, "sweep"))
    assert not (sweep.limits > 0).any()


def stopped_runs(experiment):
    solver = Solver()
    solver.follow(experiment, 0)
    solver.work(0.01)
    solver.halt()
    solver.work(10)
    return solver.runs()


@pytest.mark.parametrize("sweep", ["", '[experiment.run.sweep]\nvary = ["rate"]'])
def test_a_stopped_run_goes_as_it_stands_and_its_lab_ends_there(tmp_path, sweep):
    lab, stopped = lab_of(ENDLESS + sweep), Stopped()
    runs = stopped_runs(lab.experiments[0])
    stopped.note(RUNS, runs.experiment, 0, runs.results)
    hand_in(lab, tmp_path, stopped)
    (row,), result = summary(tmp_path), runs.results[0]
    assert (row["stop"], int(row["iterations"])) == ("cancelled", result.iterations)
    again = solve(labfile.load(tmp_path / "lab.ladera").experiments[0], 0).results[0]
    assert (again.iterations, again.point) == (result.iterations, result.point)


def test_a_stopped_run_is_forgotten_when_its_settings_change():
    (experiment,), stopped = lab_of(ENDLESS).experiments, Stopped()
    stopped.note(RUNS, experiment, 0, stopped_runs(experiment).results)
    run = experiment.runs[0]
    assert list(stopped.of(RUNS, experiment.with_run(0, replace(run, name="new")), 0)) == [0]
    assert stopped.of(RUNS, experiment.with_run(0, run.changed(start=(3.0, 3.0))), 0) == {}


def test_a_stopped_multistart_is_not_run_again(tmp_path, printed):
    text = ENDLESS.replace("experiment.run", "experiment.multistart").replace("start = [1, 2]", "")
    lab, stopped = lab_of(text + "starts = 4"), Stopped()
    (experiment,) = lab.experiments
    job = MultiStartJob(experiment.problem, experiment.multistarts[0], 0)
    job.batch.halt()
    job.batch.finish()
    stopped.note(MULTISTARTS, experiment, 0, {0: job.result()})
    hand_in(lab, tmp_path, stopped)
    assert any("Stopped after 0 of 4 starts" in text for text in printed[0])


def test_handing_in_again_clears_only_what_ladera_left(tmp_path):
    lab, folder = (
        lab_of(FILTER + FILTER.replace('name = "filter"', 'name = "gone"')),
        tmp_path / "a",
    )
    hand_in(lab, folder)
    (folder / "filter/.0123456789ab.part").write_text("half a file")
    (folder / "filter/mine.csv").write_text("mine")
    (folder / "filter/mine.part").write_text("mine")
    (folder / "filter/fast-sweep.csv").write_text("edited in a spreadsheet")
    (tmp_path / "outside.txt").write_text("")
    with (folder / MANIFEST).open("a") as file:
        for name in ("../outside.txt", tmp_path / "outside.txt", "filter", "\0"):
            file.write(f"{hashlib.sha256().hexdigest()}  {name}\n")
    files = hand_in(replace(lab, experiments=(lab.experiments[0].without_run(0),)), folder)
    written = {"report.pdf", "lab.ladera", "summary.csv", "filter/other.csv"}
    mine = {"filter/mine.csv", "filter/mine.part", "filter/fast-sweep.csv"}
    assert files == {*written, *mine, MANIFEST}
    assert (tmp_path / "outside.txt").exists()
    assert not (folder / "gone").exists()
    assert set((folder / MANIFEST).read_text().splitlines()) == {
        f"{hashlib.sha256((folder / name).read_bytes()).hexdigest()}  {name}" for name in written
    }


def test_what_a_cancelled_hand_in_wrote_is_cleared_too(tmp_path):
    lab = lab_of(FILTER)
    carry_out(dict(list(plan_hand_in(tmp_path, LabResults(lab), Dialect()).items())[:-1]))
    assert "filter/fast.csv" in files_in(tmp_path)
    fewer = replace(lab, experiments=(lab.experiments[0].without_run(0),))
    assert "filter/fast.csv" not in hand_in(fewer, tmp_path)


def test_each_lab_has_a_folder_of_its_own(tmp_path):
    long = "Optimización de superficies de desempeño de redes neuronales, parte "
    labs = [
        *((Lab(long + part, author="Ana"), None) for part in "12"),
        *((Lab(title, author="Ana " * 20), None) for title in "AB"),
        *((Lab(author="Ana"), Path(name)) for name in ("p1.ladera", "p2.ladera")),
    ]
    folders = [hand_in_folder(tmp_path, *one) for one in labs]
    assert len(set(folders)) == len(labs)
    assert max(len(folder.name) for folder in folders) <= 60
    assert folders == [hand_in_folder(tmp_path, *one) for one in labs]


def test_a_folder_in_use_or_of_unknown_contents_is_left_alone(tmp_path):
    lab, first = lab_of(FILTER, top='author = "Ana"\ntitle = "P"'), tmp_path / "Ana - P"
    hand_in(lab, first)
    assert hand_in_folder(tmp_path, lab, None) == first
    assert hand_in_folder(tmp_path, lab, None, [first / "lab.ladera"]).name == "Ana - P-2"
    (first / MANIFEST).unlink()
    assert hand_in_folder(tmp_path, lab, None).name == "Ana - P-2"


def work_in(lab, folder=None):
    parts = parts_of(lab, lab, folder, Stopped())
    return [(part.index, part.study == "multistart") for part in parts if part.is_work]


def test_an_example_goes_in_only_while_the_lab_has_nothing_else():
    def work(edited, in_view):
        parts = parts_of(added(edited, in_view), edited, None, Stopped())
        return [(part.index, part.study) for part in parts if part.is_work]

    network, own = example_experiment("paper-network"), lab_of(FILTER)
    assert work(Lab(), network) == [(0, RUNS.key)]
    assert work(Lab(), network.with_some_multistart()) == [(0, "multistart")]
    assert work(own, network) == [(0, RUNS.key)]
    assert work(lab_of(FILTER + FILTER), network) == [(0, RUNS.key), (1, RUNS.key)]


@pytest.mark.parametrize("name", labfile.builtin_labs())
def test_any_other_lab_goes_in_whole(name):
    lab = labfile.load(labfile.find_lab(name))
    assert only(lab, (part for part in parts_of(lab, lab, None, Stopped()) if part.is_work)) == lab


@pytest.mark.parametrize(("enabled", "work"), [("false", [0]), ("true", [0, 1])])
def test_a_file_from_outside_is_marked_and_not_packed_unseen(tmp_path, enabled, work):
    (tmp_path / "grades.csv").write_text(ROWS)
    folder = tmp_path / "labs"
    lab = lab_of(FILTER + TABLE.format(table="../grades.csv", enabled=enabled), folder)
    part = parts_of(lab, lab, folder, Stopped())[1]
    assert (part.table, part.is_table_outside) == (tmp_path / "grades.csv", True)
    assert [index for index, _ in work_in(lab, folder)] == work
