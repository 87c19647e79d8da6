"""Lab files: reading them as people save them, refusing bad ones clearly, and saving safely."""

import errno
import os
from dataclasses import replace

import pytest

from core.base.errors import InputError
from core.lab import labfile
from core.lab.model import MAX_RUNS

LAB = """format = 1
title = "Año de señales: función nº 1"
seed = 5

[[experiment]]
name = "red"

[experiment.problem]
kind = "network"
layers = [1, 2, 1]
transfer = ["logsig", "purelin"]
weights = [10, 10, -5, 5, 1, 1, -1]
free = ["w2_1_1", "b1_2"]
error = "sum"
inputs = [[-2.0], [0.1]]
targets = [[0.3], [1e-300]]

[experiment.view]
axes = ["b1_2", "w2_1_1"]
low = [-1, -2]
high = [3, 4]

[[experiment.run]]
method = "backprop"
start = [0.1, -0.30000000000000004]
rate = 5
order = "random"
goal = 1e-8
max_iterations = 1e5

[[experiment]]

[experiment.problem]
kind = "quadratic"
A = [[2, 1], [1, 2]]

[[experiment.run]]
method = "lms"
enabled = false
"""


def contents(lab):
    experiments = [
        (e.name, e.runs, e.view, e.problem.source | e.problem.settings | e.problem.choices)
        for e in lab.experiments
    ]
    return lab.title, lab.seed, experiments


def refusal(action, *arguments):
    with pytest.raises(InputError) as caught:
        action(*arguments)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_values_and_defaults_are_read():
    lab = labfile.loads(LAB)
    network, other = lab.experiments
    (run,) = network.runs
    assert (lab.seed, network.problem.names, network.view.axes) == (5, ("w2_1_1", "b1_2"), (1, 0))
    assert run.start == (0.1, -0.30000000000000004)
    expected = {"rate": 5, "max_iterations": 100_000, "gradient_tol": None, "update": "batch"}
    assert expected.items() <= run.settings.items()
    assert (other.name, other.runs[0].enabled) == ("experiment-2", False)


@pytest.mark.parametrize("name", [None, *labfile.builtin_labs()])
def test_round_trip(name, tmp_path):
    lab = labfile.load(labfile.find_lab(name)) if name else labfile.loads(LAB)
    labfile.save(lab, tmp_path / "copy.ladera")
    again = labfile.load(tmp_path / "copy.ladera")
    assert contents(again) == contents(lab)
    assert labfile.dumps(again) == labfile.dumps(lab)


@pytest.mark.parametrize(
    "title", ["a \"b\" 'c' \\ # d", "two\nlines\r\n", "'''", "α→∞ 🙂", "\x00\x7f\t", "é", "\ufeff"]
)
def test_any_title_survives_saving(title, tmp_path):
    labfile.save(replace(labfile.loads(LAB), title=title), tmp_path / "lab.ladera")
    assert labfile.load(tmp_path / "lab.ladera").title == title


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_files_as_notepad_saves_them(encoding, newline, tmp_path):
    mark = "\ufeff" if "16" in encoding else ""
    (tmp_path / "lab.toml").write_text(mark + LAB, encoding, newline=newline)
    assert contents(labfile.load(tmp_path / "lab.toml")) == contents(labfile.loads(LAB))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("seed", "sede", ['"sede"', '"seed"']),
        ("rate", "rat", ["experiment[1].run[1]", '"rat"', '"rate"']),
        ("layers", "Layers", ['"Layers"', '"layers"']),
        ("method", "metod", ['"metod"', '"method"']),
        ("experiment.run", "experiment.runs", ['"runs"', '"run"']),
        ('"backprop"', '"backprob"', ['"backprob"', '"backprop"']),
        ('"network"', '"netwrok"', ['"netwrok"', '"network"']),
        ('"logsig"', '"logsigm"', ['"logsigm"', '"logsig"']),
        ("format = 1", "format = 2\nnovelty = 1", ["format = 2", "newer"]),
        ("format = 1", "format = true", ["format = true"]),
        ("format = 1", "", ['"format"', "missing"]),
        ("seed = 5", "seed = -1", ["seed = -1"]),
        ("seed = 5", "seed = 2020-01-01", ["seed", "2020-01-01"]),
        ('name = "red"', "name = 3", ["name = 3"]),
        ("rate = 5", 'rate = "5"', ['rate = "5"']),
        ("rate = 5", "rate = true", ["rate = true"]),
        ("rate = 5", "rate = nan", ["rate"]),
        ("rate = 5", "rate = -5", ["rate = -5"]),
        ("rate = 5", "rate = 1" + "0" * 400, ["rate = 1000"]),
        ("rate = 5", "rate = 1,5", ["line 26", "rate = 1,5", "decimal point"]),
        ("rate = 5", "rate = 5\nrate = 6", ["line 27", "rate = 6"]),
        ("1e5", "2.5", ["max_iterations = 2.5", "whole"]),
        ('"random"', '["random"]', ["order", "cyclic"]),
        ("[0.1, -", "[0, 0.1, -", ["start", "2 numbers"]),
        ("[0.1, -", "[inf, -", ["start", "not a number"]),
        ("[1, 2, 1]", "[1, 0, 1]", ["layers = [1, 0, 1]"]),
        ("[1, 2, 1]", "[1, 100000000, 100000000, 1]", ["layers", "limit"]),
        ('"logsig", ', "", ["transfer", "expected 2"]),
        ('"logsig"', '"softmax"', ["softmax", "last"]),
        ('"sum"', '"cross-entropy"', ["error", "softmax"]),
        ('"w2_1_1", "b1_2"', '"b1_2", "b1_2"', ["free", "twice"]),
        ('"w2_1_1", "b1_2"', '"w3_1_1"', ["free", '"w3_1_1"']),
        ("weights = ", "# ", ['"weights"']),
        ("[[-2.0], [0.1]]", "[[-2.0], [0.1, 1]]", ["inputs[2]"]),
        ("[[0.3], [1e-300]]", "[[0.3]]", ["targets", "2 rows"]),
        ("high = [3, 4]", "high = [3, -4]", ["high = [3, -4]"]),
        ("[[2, 1], [1, 2]]", "[[2, 1], [1]]", ["experiment[2].problem", "A[2]"]),
        ("[[2, 1], [1, 2]]", "[]", ["A = []"]),
        ("enabled = false", "", ['"lms"', "patterns"]),
        ("enabled = false", "enabled = 0", ["enabled = 0"]),
        ("enabled = false", "[[experiment.run]]\n" * MAX_RUNS, ["more than", "run"]),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_mistake_is_named(old, new, words):
    message = refusal(labfile.loads, LAB.replace(old, new, 1))
    assert [word for word in words if word not in message] == [], message


@pytest.mark.parametrize(
    ("data", "word"),
    [
        (b"", '"format"'),
        (b"format = 1", "[[experiment]]"),
        (b"format = 1\n[experiment]", "[[experiment]]"),
        (b"format = [", "line 1"),
        (b"a = " + b"[" * 5000, "line 1"),
        (b"\x89PNG\r\n\x1a\n\x00\x81\x8d\xff\x00", "not a text file"),
        (b" " * (labfile.MAX_BYTES + 1), "MB"),
    ],
    ids=["empty", "bare", "single-brackets", "cut-short", "nested", "picture", "huge"],
)
def test_a_file_that_is_no_lab(data, word, tmp_path):
    (tmp_path / "odd.ladera").write_bytes(data)
    message = refusal(labfile.load, tmp_path / "odd.ladera")
    assert message.startswith("odd.ladera: ")
    assert word in message


def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "full")

    path = tmp_path / "lab.ladera"
    path.write_text("earlier work")
    monkeypatch.setattr(os, "fsync", full)
    message = refusal(labfile.save, labfile.loads(LAB), path)
    assert message == f"Cannot write {path}: the disk is full."
    assert path.read_text() == "earlier work"
    assert list(tmp_path.iterdir()) == [path]
