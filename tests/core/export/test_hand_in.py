"""A hand-in holds what it reported on, and nothing else."""

import csv
import re
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from core.base.blocks import Pictures
from core.export import report
from core.export.contents import only, parts_of
from core.export.folder import plan_folder
from core.export.hand_in import hand_in_path, write_hand_in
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
    """Returns its file."""
    path = folder / "a.handin"
    carry_out({path: partial(write_hand_in, LabResults(lab, stopped))})
    return path


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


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
        return b"%PDF"

    monkeypatch.setattr(report, "typeset", typeset)
    monkeypatch.setattr(report, "picture", lambda kind, scene: scenes.update({kind.key: scene}))
    return texts, scenes


@pytest.mark.parametrize("fate", ["changed", "deleted"])
def test_the_table_goes_as_it_was_read(tmp_path, fate):
    table = tmp_path / "t.csv"
    table.write_bytes(ROWS.encode())
    lab = lab_of(TABLE.format(table="t.csv", enabled="true"), tmp_path)
    table.write_text("x,y\n1,2\n3,5\n") if fate == "changed" else table.unlink()
    path = hand_in(lab, tmp_path / "out")
    assert members(path)["tables/t.csv"] == ROWS.encode()
    again = labfile.load(path)
    assert again.changed_tables == ()
    value = solve(again.experiments[0], 0).results[0].value
    assert value == solve(lab.experiments[0], 0).results[0].value


def test_a_lab_without_its_table_can_be_handed_in(tmp_path, printed):
    lab = lab_of(TABLE.format(table="../gone/t.csv", enabled="true"), tmp_path, 'notes = "42"')
    packed = members(hand_in(lab, tmp_path / "out"))
    assert set(packed) == {"report.pdf", "lab.ladera"}
    assert "42" in printed[0]
    assert "t.csv was not found" in printed[0][-1]
    assert 'table = "tables/t.csv"' in packed["lab.ladera"].decode()


def test_the_last_copy_of_a_lost_table_is_not_cleared_away(tmp_path):
    text = TABLE.format(table="t.csv", enabled="true")
    (tmp_path / "t.csv").write_text(ROWS)
    hand_in(lab_of(text, tmp_path), tmp_path / "out")
    (tmp_path / "t.csv").unlink()
    assert "tables/t.csv" in members(hand_in(lab_of(text, tmp_path), tmp_path / "out"))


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

    def written(lab):
        hand_in(lab, tmp_path)
        plan = plan_folder(Path(), LabResults(lab), Dialect(), (), lab.guide.hidden)
        return [path.name for path in plan]

    files = written(lab_of(FILTER))
    assert secret in f"{texts} {list(scenes)} {files}"
    texts.clear()
    scenes.clear()
    files = written(lab_of(FILTER, top=f'hide = ["{part}"]'))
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
    path = hand_in(lab, tmp_path, stopped)
    carry_out(plan_folder(tmp_path, LabResults(lab, stopped), Dialect()))
    (row,), result = summary(tmp_path), runs.results[0]
    assert (row["stop"], int(row["iterations"])) == ("cancelled", result.iterations)
    again = solve(labfile.load(path).experiments[0], 0).results[0]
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


def test_each_lab_has_a_file_of_its_own(tmp_path):
    long = "Optimización de superficies de desempeño de redes neuronales, parte "
    labs = [
        *((Lab(long + part, author="Ana"), None) for part in "12"),
        *((Lab(title, author="Ana " * 20), None) for title in "AB"),
        *((Lab(author="Ana"), Path(name)) for name in ("p1.ladera", "p2.ladera")),
    ]
    paths = [hand_in_path(tmp_path, *one) for one in labs]
    assert len(set(paths)) == len(labs)
    assert max(len(path.name) for path in paths) <= 70
    assert paths == [hand_in_path(tmp_path, *one) for one in labs]


@pytest.mark.parametrize("author", ["../..", "CON", 'a<b>:"c|?*\\', "Ana. ", "", "\0\n"])
def test_its_name_is_safe_on_windows(tmp_path, author):
    path = hand_in_path(tmp_path, Lab(author=author), None)
    assert path.parent == tmp_path
    assert re.fullmatch(r"(?!CON\.)[\w .]*\w\.handin", path.name)


def test_it_is_named_for_the_student_and_never_replaces_what_is_in_use(tmp_path):
    lab, first = Lab("P", author="Ana", student="12"), tmp_path / "12 - Ana - P.handin"
    assert hand_in_path(tmp_path, lab, None) == first
    for used in (first, first / "tables" / "t.csv"):
        assert hand_in_path(tmp_path, lab, None, [used]).name == "12 - Ana - P-2.handin"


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
