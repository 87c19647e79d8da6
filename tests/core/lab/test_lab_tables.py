"""A saved lab and its tables: they change, move, or are on another computer."""

import json
import os
import tomllib
from pathlib import Path

import numpy as np
import pytest

from core.base.errors import InputError
from core.cli.main import main
from core.datasets import network_shares
from core.lab import labfile
from core.lab.table_changes import relocated

ON_TABLE = """[[experiment]]
name = "{name}"
[experiment.problem]
kind = "{kind}"
table = "{table}"
[[experiment.run]]
method = "steepest-descent"
rate = 0.01
max_iterations = 3
"""
PLAIN = '[[experiment]]\nname = "plain"\n[experiment.problem]\nkind = "filter"\n'
VALUES = np.random.default_rng(0).normal(size=(30, 4)).round(2)


def write_table(path, names="a b c", separator=",", mark=".", columns=(0, 1, 2)):
    rows = [names.split(), *(map(str, row) for row in VALUES[:, columns])]
    path.write_text("".join(separator.join(row).replace(".", mark) + "\n" for row in rows))


def lab_text(kind="network", table="t.csv", before=""):
    experiment = ON_TABLE.format(name="mine", kind=kind, table=table)
    return f'format = 1\nnotes = "my answers"\n{before}{experiment}'


def saved(folder, text):
    labfile.save(labfile.loads(text, folder), folder / "lab.ladera")
    return folder / "lab.ladera"


def value_of(lab):
    problem = lab.experiments[-1].problem
    return problem.values(np.cos(np.arange(problem.size))[None])[0]


@pytest.fixture
def table(tmp_path):
    write_table(tmp_path / "t.csv")
    return tmp_path / "t.csv"


@pytest.mark.parametrize("kind", ["network", "filter"])
@pytest.mark.parametrize(
    ("names", "columns"),
    [("a b c d", (0, 1, 2, 3)), ("target a b c", (3, 0, 1, 2)), ("c b a", (2, 1, 0))],
)
def test_a_lab_learns_the_same_from_a_table_with_other_columns(table, kind, names, columns, capsys):
    path = saved(table.parent, lab_text(kind))
    before = labfile.load(path)
    assert before.changed_tables == ()
    write_table(table, names, columns=columns)
    after = labfile.load(path)
    assert value_of(after) == value_of(before)
    assert after.changed_tables == ("t.csv",)
    assert main(["run", str(path)]) == 0
    assert "t.csv has changed" in capsys.readouterr().err
    labfile.save(after, path)
    assert labfile.load(path).changed_tables == ()


def test_every_choice_is_written_down(table):
    keys = tomllib.loads(saved(table.parent, lab_text()).read_text())["experiment"][0]["problem"]
    assert keys.items() >= {
        "target_columns": ["c"], "input_columns": ["a", "b"], "task": "regression",
        "separator": "comma", "decimal": "point", "header": "yes", "hidden": [10],
        "split": [0.7, 0.15, 0.15],
    }.items()  # fmt: skip


def test_one_changed_cell_is_noticed(table):
    path = saved(table.parent, lab_text())
    table.write_text(table.read_text().replace(str(VALUES[0, 0]), "9.5", 1))
    assert labfile.load(path).changed_tables == ("t.csv",)


@pytest.mark.parametrize(("separator", "mark"), [(";", ","), ("\t", "."), ("\t", ",")])
@pytest.mark.parametrize("is_wider", [False, True])
def test_a_table_saved_again_by_another_spreadsheet_is_read(table, separator, mark, is_wider):
    path = saved(table.parent, lab_text())
    before = value_of(labfile.load(path))
    write_table(table, "a b c" + " d" * is_wider, separator, mark, range(3 + is_wider))
    lab = labfile.load(path)
    assert (value_of(lab), bool(lab.changed_tables)) == (before, is_wider)


def test_a_regression_does_not_turn_into_a_classification(table):
    path = saved(table.parent, lab_text())
    table.write_text("a,b,c\n" + "1,2,low\n2,1,high\n" * 9)
    (waiting,) = labfile.load(path).set_aside
    assert "has changed" in waiting.reason
    assert "regression needs numbers" in waiting.reason


def test_a_lab_opens_without_its_table_and_loses_nothing(table, tmp_path, capsys):
    path = saved(tmp_path, lab_text() + PLAIN)
    whole = tomllib.loads(path.read_text())
    moved = table.rename(tmp_path / "moved.csv")
    lab = labfile.load(path)
    assert (lab.notes, [one.name for one in lab.experiments]) == ("my answers", ["plain"])
    assert tomllib.loads(labfile.dumps(lab, tmp_path)) == whole
    assert 'table = "../t.csv"' in labfile.dumps(lab, tmp_path / "deeper")

    assert main(["run", str(path), "--json"]) == 2
    printed = capsys.readouterr()
    assert [one["name"] for one in json.loads(printed.out)["experiments"]] == ["plain"]
    assert "t.csv was not found" in printed.err

    found = relocated(lab, str(table), moved)
    whole["experiment"][0]["problem"]["table"] = "moved.csv"
    assert tomllib.loads(labfile.dumps(found, tmp_path)) == whole
    assert (found.set_aside, found.changed_tables) == ((), ())


def test_a_table_that_lost_a_column_can_be_taken_afresh(table):
    path = saved(table.parent, lab_text())
    write_table(table, "a b z")
    lab = labfile.load(path)
    assert 'no column "c"' in lab.set_aside[0].reason
    with pytest.raises(InputError, match='no column "c"'):
        relocated(lab, str(table), table)
    (experiment,) = relocated(lab, str(table), table, afresh=True).experiments
    assert [column.name for column in experiment.problem.dataset.target_columns] == ["z"]
    assert experiment.runs[0].settings["rate"] == 0.01


def test_a_mistake_in_the_lab_is_not_blamed_on_its_table(table):
    with pytest.raises(InputError, match='"rat"'):
        labfile.loads(lab_text().replace("rate", "rat"), table.parent)


@pytest.fixture
def looked_at(monkeypatch):
    """The paths that were asked about. None reaches the disk."""
    paths = []
    monkeypatch.setattr(os.path, "isfile", lambda path: paths.append(Path(path).as_posix()))
    return paths


@pytest.mark.parametrize(
    "written",
    [
        "//other/home/t.csv",
        r"\\\\other\\home\\t.csv",
        r"/\\other/home/t.csv",
        "//server/else/t.csv",
        "//?/UNC/other/home/t.csv",
        "//server/home/../../other/home/t.csv",
    ],
)
def test_a_lab_reaches_no_host_unasked(written, looked_at):
    lab = labfile.loads(lab_text(table=written), Path("/labs"), {r"\\server\home"})
    assert looked_at == ["/labs/t.csv"]
    assert "another computer" in lab.set_aside[0].reason


@pytest.mark.parametrize(
    ("folder", "known"), [("/labs", {r"\\server\home"}), ("//SERVER/home/labs", set())]
)
def test_the_labs_own_share_and_the_users_are_read(folder, known, looked_at):
    labfile.loads(lab_text(table="//Server/Home/t.csv"), Path(folder), known)
    assert looked_at[0] == "//Server/Home/t.csv"


def test_a_network_path_is_saved_as_it_is(looked_at):
    lab = labfile.loads(lab_text(table="//server/home/t.csv"), Path("/labs"))
    assert 'table = "//server/home/t.csv"' in labfile.dumps(lab, Path("/stick"))


def test_the_home_and_remembered_shares_are_known(tmp_path, monkeypatch):
    monkeypatch.setenv("HOMESHARE", r"\\Files\Homes\u123")
    network_shares.remember_share(tmp_path, network_shares.share_of("//server/Año/t.csv"))
    assert network_shares.known_shares(tmp_path) == {r"\\files\homes", r"\\server\año"}
