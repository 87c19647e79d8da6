import json
import shutil
import tomllib

import pytest

from core.cli.main import main
from core.lab import labfile
from tests.core.grading.class_lab import MASTER

ON_TABLES = """format = 1
variables = { N = [2, 3], M = "N + 1", K = "2*M" }
[[experiment]]
problem = { kind = "network", table = "a/data.csv", hidden = ["{K}"] }
[[experiment]]
problem = { kind = "network", table = "b/data.csv" }
"""


@pytest.fixture
def master(tmp_path, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "en")
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "master.toml").write_text(MASTER, "utf-8")
    return path


def assign(out, *others):
    return main(["assign", "master.toml", "--out", out, "--variants", "5", *others])


def test_the_copy_has_no_trace_of_the_key(master, capsys):
    master.write_text(f'hide = ["theory"]\n{MASTER}', "utf-8")
    assert assign("class/lab.ladera") == 0
    text = (master.parent / "class/lab.ladera").read_text("utf-8")
    for trace in (
        "answer",
        "lambda",
        "secret",
        "giveaway",
        "eigen",
        "optimum",
        "best",
        "0.05",
        "near",
    ):
        assert trace not in text
    keys = tomllib.loads(text)
    assert keys["experiment"][0]["problem"]["amplitude"] == "{A}"
    assert [one["kind"] for one in keys["question"]][:4] == ["number", "choice", "number", "text"]
    assert keys["lock"] == ["problem", "seed"]
    assert capsys.readouterr().err == ""


def test_a_student_gets_the_same_variant_from_the_copy_and_the_master(master, capsys):
    assign("lab.ladera")
    (master.parent / "own.ladera").write_bytes(
        b'student = "ANA "\n' + (master.parent / "lab.ladera").read_bytes()
    )
    capsys.readouterr()
    found = []
    for arguments in (["own.ladera"], ["master.toml", "--student", "ana"], ["lab.ladera"]):
        assert main(["run", *arguments, "--json"]) == 0
        output = json.loads(capsys.readouterr().out)
        (run,), amplitude = output["experiments"][0]["runs"], output["variables"]["A"]
        assert run["settings"]["rate"] == pytest.approx(0.1 / amplitude**2)
        found.append((amplitude, run["point"], run["sweep"]))
    assert found[0] == found[1] != found[2]


def test_no_master_is_replaced(master, capsys):
    shutil.copy(master, "other.toml")
    assert [assign(out) for out in ("master.toml", "x/../master.toml", "other.toml")] == [2, 2, 2]
    assert master.read_text("utf-8") == (master.parent / "other.toml").read_text("utf-8") == MASTER
    assert [assign("lab.ladera"), assign("lab.ladera")] == [0, 0]


def test_a_faulty_key_stops_it_unless_forced(master, capsys):
    master.write_text(MASTER.replace("2 / lambda_max", "2 / lambda_mx"), "utf-8")
    assert assign("lab.ladera") == 2
    assert 'limit: unknown name "lambda_mx"' in capsys.readouterr().err
    assert not (master.parent / "lab.ladera").exists()
    assert assign("lab.ladera", "--force") == 0


def test_tables_travel_and_replace_nothing(master):
    master.write_text(ON_TABLES)
    for power, name in enumerate(["a", "b", "class"], 1):
        (folder := master.parent / name).mkdir()
        (folder / "data.csv").write_text("x,y\n" + "".join(f"{k},{k**power}\n" for k in range(30)))
    assert [assign("class/lab.ladera"), assign("class/lab.ladera")] == [0, 0]
    originals = [path.read_bytes() for path in labfile.load(master).tables]
    moved = shutil.move(folder, master.parent / "a" / "elsewhere")
    lab = labfile.load(moved / "lab.ladera")
    assert [path.read_bytes() for path in lab.tables] == originals
    assert {path.name for path in moved.glob("*.csv")} == {"data.csv", "data-2.csv", "data-3.csv"}
    assert lab.experiments[0].problem.network.layers[1] == 2 * (lab.values["N"] + 1)
    assert not lab.changed_tables
