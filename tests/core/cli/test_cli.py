"""The commands: what they print, what they write and how they exit."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

from core import RESOURCES
from core.cli.main import main

LAB = """format = 1
[[experiment]]
name = "../bowl"
problem = {kind = "quadratic", A = [[2, 0], [0, 50]]}
run = [
  {name = "a/b", method = "steepest-descent", start = [0.5, 0.5], rate = 0.01, max_iterations = 2},
  {name = "A:B", method = "newton"},
  {method = "newton", enabled = false},
]
[[experiment]]
name = "summary.csv"
problem = {kind = "quadratic", A = [[1e100]]}
run = [{method = "steepest-descent", start = [1e-1], rate = 1e12}]
[[experiment]]
name = "no runs"
problem = {kind = "filter"}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "en")
    monkeypatch.chdir(tmp_path)
    Path("lab.ladera").write_text(LAB)
    Path("bad.ladera").write_text(LAB.replace("rate", "rtae"))


def read(path):
    return list(csv.DictReader(Path(path).read_text("utf-8").splitlines()))


def test_labs_lists_the_built_in_labs(capsys):
    assert main(["labs"]) == 0
    names = {line.split()[0] for line in capsys.readouterr().out.splitlines()}
    assert {"paper-filter", "paper-network"} <= names


def test_the_table_shows_our_count_beside_the_papers(capsys):
    assert main(["run", "paper-filter"]) == 0
    _, headings, first, *_ = capsys.readouterr().out.splitlines()
    assert headings.split()[:3] == ["Name", "Iterations", "Paper"]
    assert first.split()[:4] == ["Steepest", "descent", "70", "71"]


def test_a_lab_that_diverges_or_has_no_runs_still_succeeds(capsys):
    assert main(["run", "lab.ladera"]) == 0
    out, err = capsys.readouterr()
    assert "Diverged" in out
    assert "no runs" in out
    assert err == ""


def test_json(capsys):
    assert main(["run", "lab.ladera", "--json"]) == 0
    bowl, wild, empty = json.loads(capsys.readouterr().out)["experiments"]
    first, second = bowl["runs"]
    expected = {"name": "a/b", "method": "steepest-descent", "stop": "max-iterations"}
    assert (expected | {"iterations": 2, "evaluations": 3}).items() <= first.items()
    assert first["point"] == pytest.approx([0.4802, 0.125])
    assert first["value"] == pytest.approx(0.4802**2 + 25 * 0.125**2)
    assert isinstance(first["seconds"], float)
    assert second["stop"] == "gradient"
    assert (wild["runs"][0]["stop"], wild["runs"][0]["value"]) == ("diverged", None)
    assert empty == {"name": "no runs", "runs": [], "multistarts": []}


def test_out_writes_a_summary_and_a_log_per_run():
    assert main(["run", "lab.ladera", "--out", "new/out"]) == 0
    out = Path("new/out")
    assert {p.relative_to(out).as_posix() for p in Path("new").rglob("*") if p.is_file()} == {
        "summary.csv",
        "_bowl/a_b.csv",
        "_bowl/A_B-2.csv",
        "summary.csv-2/steepest-descent.csv",
    }
    log, summary = read(out / "_bowl/a_b.csv"), read(out / "summary.csv")
    assert list(log[0]) == ["iteration", "value", "gradient_norm", "x1", "x2", "alpha"]
    assert [row["iteration"] for row in log] == ["0", "1", "2"]
    assert [row["stop"] for row in summary] == ["max-iterations", "gradient", "diverged"]
    assert (summary[0]["value"], summary[0]["x2"]) == (log[-1]["value"], "0.125")


def test_decimal_comma():
    assert main(["run", "lab.ladera", "--out", "out", "--decimal-comma"]) == 0
    assert Path("out/_bowl/a_b.csv").read_text("utf-8-sig").splitlines()[1].startswith("0;6,5;")


@pytest.mark.parametrize(
    ("arguments", "word"),
    [
        ("run bad.ladera", '"rtae"'),
        ("run missing.ladera", "missing.ladera"),
        ("run paper-filtre", '"paper-filter"'),
        ("run .", "Cannot read"),
        ("run " + "x" * 300, "xxx"),
        ("run lab.ladera --out bad.ladera", "Cannot write bad.ladera"),
        ("run lab.ladera --out bad.ladera/out", "Cannot write bad.ladera"),
        ("run lab.ladera --jsno", "--jsno"),
        ("run", "LAB"),
        ("walk", "walk"),
    ],
    ids=lambda value: value[:40],
)
def test_bad_input_exits_2_with_one_line(arguments, word, capsys):
    assert main(arguments.split()) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert word in err


@pytest.mark.parametrize(("lab", "status"), [("lab.ladera", 0), ("bad.ladera", 2)])
def test_the_entry_point_passes_the_status_on_and_never_loads_qt(lab, status):
    command = [sys.executable, "-X", "importtime", RESOURCES.parent / "main.py", "run", lab]
    done = subprocess.run(command, capture_output=True, check=False)
    assert done.returncode == status
    assert b"core.cli.main" in done.stderr
    assert b"PySide6" not in done.stderr
