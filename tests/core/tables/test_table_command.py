"""The `table` command."""

import json
from pathlib import Path

import pytest

from core.cli.main import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "en")
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text("x;k\n1.500;a\n;\nNA;b\n2.000;\n")


def test_json_counts_rows_with_gaps_and_leaves_out_empty_ones(capsys):
    assert main(["table", "t.csv", "--json", "--decimal", "comma"]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert summary["rows"] == 3
    assert summary["columns"] == [
        {"name": "x", "type": "number", "missing": 1, "sum": 3500},
        {"name": "k", "type": "text", "missing": 1, "sum": None},
    ]


def test_the_summary_says_how_it_was_read(capsys):
    assert main(["table", "t.csv", "--decimal", "point"]) == 0
    assert "Separator: Semicolon" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["t.csv"], '"1.500"'), (["t.csv", "--header", "si"], '"si"'), (["none.csv"], "none.csv")],
)
def test_bad_input_is_one_line(capsys, arguments, cause):
    assert main(["table", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
