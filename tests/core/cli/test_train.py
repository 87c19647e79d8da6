"""`ladera train` on tables that courses hand out, each of which once went wrong."""

import csv
import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfReader

from core.cli.main import main
from core.problems import read_problem
from core.settings.toml_section import Section
from core.tables import read_table

CASES = Path(__file__).parents[2] / "cases" / "tables"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "en")
    monkeypatch.chdir(shutil.copytree(CASES, tmp_path / "cases"))


class Trained:
    def __init__(self, capsys, *arguments):
        capsys.readouterr()
        shutil.rmtree("out", ignore_errors=True)
        assert main(["train", *arguments, "--json", "--out", "out"]) == 0
        (experiment,) = json.loads(capsys.readouterr().out)["experiments"]
        self.data, self.metrics = experiment["data"], experiment["runs"][0]["metrics"]
        self.notes, self._capsys = "\n".join(self.data["notes"]), capsys
        self.roles = self.data["task"], self.data["targets"], self.data["inputs"]
        (own,), (self.network,) = (
            Path().glob(f"out/*/*-{end}.*") for end in ("predictions", "network")
        )
        self.rows = list(csv.DictReader(own.read_text("utf-8").splitlines()))

    def predict(self, table):
        if "\n" in table:
            Path("new.csv").write_text(table, "utf-8")
        assert main(["predict", str(self.network), "new.csv" if "\n" in table else table]) == 0
        out, self.said = self._capsys.readouterr()
        return list(csv.DictReader(out.splitlines()))

    def option(self, words):
        """What the note with these words says to type."""
        (note,) = (note for note in self.data["notes"] if words in note)
        return shlex.split(note.partition("To change it: ")[2].split(" or ")[0])


@pytest.fixture
def train(capsys):
    return lambda *arguments: Trained(capsys, *arguments)


def test_a_truth_table_trains_on_every_row(train):
    done = train("truth-table.csv")
    assert [row["predicted_out"] for row in done.rows] == ["0", "1", "1", "0"]
    assert done.metrics == {"training": {"accuracy": 1, "baseline": 0.5}}
    assert list(done.data) == ["task", "targets", "inputs", "rows", "notes"]
    assert "test" in train("truth-table.csv", *done.option("there is no test")).metrics


def test_classes_coded_as_numbers_are_classes(train):
    done = train("integer-classes.csv")
    assert done.roles == ("classification", ["clase"], ["largo", "ancho"])
    assert done.metrics["test"]["accuracy"] > 0.85
    assert "given away" not in done.notes
    assert train("integer-classes.csv", *done.option("classes")).data["task"] == "regression"


def test_one_hot_targets_are_one_class(train):
    done = train("one-hot-targets.csv")
    assert done.roles == ("classification", ["t1", "t2", "t3"], ["p1", "p2"])
    assert "Nothing" in done.notes
    assert done.predict("0.5,0.5\n0.1,0.2\n")[0]["predicted_t1/t2/t3"] in ("t1", "t2", "t3")
    apart = train("one-hot-targets.csv", *done.option("one class"))
    assert apart.roles == ("regression", ["t1", "t2", "t3"], ["p1", "p2"])


@pytest.mark.parametrize(
    ("name", "target", "inputs"),
    [("y-first.csv", "y", ["x1", "x2"]), ("drain-current.csv", "Id", ["Vgs", "Vds"])],
)
def test_the_target_is_what_was_measured(train, name, target, inputs):
    done = train(name)
    assert done.roles == ("regression", [target], inputs)
    assert done.metrics["test"]["r2"] > 0.95
    assert "Nothing" not in done.notes


def test_a_new_day_gets_a_prediction(train):
    done = train("repeated-dates.csv")
    assert float(done.predict("new-day.csv")[0]["predicted_consumo"]) == pytest.approx(60, abs=3)
    # However it is written, and however far off it is.
    for row in done.predict("fecha,temp\n16/03/2025,20\n1 de enero de 2030,20\n"):
        assert float(row["predicted_consumo"]) == pytest.approx(60, abs=3)
        assert row["outside_range"] == "fecha"
    assert "first" not in done.said
    assert done.predict("fecha,temp\n04/03/2025,20\n")[0]["outside_range"] == ""
    assert "04/03/2025 was read with the day first" in done.said


def test_gaps_are_filled_from_the_training_rows(train):
    done = train("scattered-gaps.csv")
    assert done.data["rows"] == 60
    assert done.metrics["training"]["rmse"] < 0.85 * done.metrics["training"]["baseline"]
    names = done.data["inputs"]
    for row in done.rows:
        assert row["filled"] == " | ".join(name for name in names if not row[name])
    mean = np.mean([float(r["m1"]) for r in done.rows if r["m1"] and r["split"] == "training"])
    lines = [",".join(names), *(first + ",0.5" * 7 for first in ("", str(mean))), "NA" + "," * 7]
    gap, given, empty = (row["predicted_result"] for row in done.predict("\n".join(lines)))
    assert (float(gap), empty) == (pytest.approx(float(given)), "")
    assert train("scattered-gaps.csv", *done.option("filled")).data["rows"] == 7


@pytest.mark.parametrize("seed", "012")
def test_equal_rows_stay_on_one_side(train, seed):
    done = train("duplicates.csv", "--seed", seed)
    assert len({(row["a"], row["b"], row["c"], row["split"]) for row in done.rows}) == 20
    assert "Nothing" in done.notes
    assert "given away" not in done.notes


def test_a_rare_class_is_no_better_than_its_baseline(train):
    done = train("rare-class.csv")
    assert done.metrics["test"]["baseline"] == pytest.approx(20 / 21)
    assert "no better than always naming the commonest class" in done.notes


def test_a_gap_value_is_asked_about(train):
    done = train("sentinel.csv")
    assert (done.data["rows"], "Nothing" in done.notes) == (70, True)
    assert done.predict("a,b\n-200,20\n")[0]["filled"] == "a"
    kept = train("sentinel.csv", *done.option("-200"))
    assert kept.data["rows"] == 80
    assert train("sentinel.csv", *kept.option("-200")).data["rows"] == 70


def test_patterns_in_columns_are_asked_about(train):
    done = train("patterns-in-columns.txt")
    assert (done.data["rows"], len(done.data["inputs"])) == (20, 2)
    sums = [float(row["predicted_column 3"]) for row in done.predict("0.5 0.2 0.7\n0.5 0.4 0.6\n")]
    assert sums == pytest.approx([1, 0.6, 1.3], abs=0.1)
    assert train("patterns-in-columns.txt", *done.option("transposed")).data["rows"] == 3


def test_a_row_outside_the_training_range_is_marked(train):
    done = train("range.csv")
    assert done.predict("far.csv")[0]["outside_range"] == "a | b"
    assert "outside the training range" in done.said
    assert [row["outside_range"] for row in done.predict("a,b\n0.5,0.5\n0.5,-1\n")] == ["", "b"]
    assert not any(row["outside_range"] for row in done.rows if row["split"] == "training")
    assert done.notes == ""


def test_an_oscilloscopes_settings_are_not_signals():
    problem = read_problem(Section({"kind": "filter", "table": "scope.csv"}))
    assert (problem.signals.reference[1], problem.signals.measured[1]) == (0.84, 1.0)


def test_weka_and_orange_files(train):
    done = train("weka.arff")
    assert done.roles == ("classification", ["kind"], ["weight", "width", "height"])
    assert done.data["rows"] == 12
    table = read_table(Path("orange.tab"))
    assert (table.rows, table.columns[2].labels) == (20, ("a", "b"))
    assert train("orange.tab").roles == ("classification", ["kind"], ["length", "width"])


def test_each_score_has_its_baseline_everywhere(train, capsys):
    done = train("range.csv", "--report")
    totals = {
        part: np.array([float(row["total"]) for row in done.rows if row["split"] == part])
        for part in done.metrics
    }
    (summary,) = csv.DictReader(Path("out/summary.csv").read_text().splitlines())
    assert list(summary)[11:14] == ["training_rmse", "training_r2", "test_rmse"]
    for part, values in totals.items():
        baseline = np.sqrt(np.mean((values - totals["training"].mean()) ** 2))
        assert done.metrics[part]["baseline"] == pytest.approx(baseline)
        assert float(summary[f"{part}_baseline"]) == pytest.approx(baseline)
    assert main(["train", "range.csv"]) == 0
    assert f"({baseline:.3g})" in capsys.readouterr().out
    assert f"({baseline:.3g})" in PdfReader("out/report.pdf").pages[0].extract_text()


def test_the_report_and_run_have_the_same_notes(capsys):
    Path("a.ladera").write_text(
        'format = 1\n[[experiment]]\nproblem = {kind = "network", table = "sentinel.csv"}\n'
        'run = [{method = "bfgs"}]'
    )
    assert main(["run", "a.ladera", "--json", "--out", "out", "--report"]) == 0
    out, err = capsys.readouterr()
    notes = json.loads(out)["experiments"][0]["data"]["notes"]
    assert [f"sentinel.csv: {note}" for note in notes] == err.splitlines()
    assert "To change it: gap_values = []" in err
    report = " ".join(" ".join(p.extract_text() for p in PdfReader("out/report.pdf").pages).split())
    assert "-200 stands apart" in report
    assert "learned about" in report


def test_an_input_that_gives_the_target_away_can_be_left_out(train):
    rows = np.random.default_rng(0).normal(size=(60, 3)).round(3)
    lines = (f"{a},{b},{1.8 * c + 32:.2f},{c}" for a, b, c in rows)
    Path("t.csv").write_text("\n".join(["wind,rain,temp °F,temp", *lines]), "utf-8")
    done = train("t.csv", "--target", "4")
    fair = train("t.csv", "--target", "temp", *done.option("given away by temp °F"))
    assert fair.roles == ("regression", ["temp"], ["wind", "rain"])


def test_renamed_columns_reach_the_network_and_its_predictions(train):
    done = train("range.csv", "--rename", "1=largo", "--rename", "total=suma")
    assert done.roles == ("regression", ["suma"], ["largo", "b"])
    assert list(done.rows[0])[:4] == ["largo", "b", "suma", "predicted_suma"]
    tables = ("b,a\n0.2,0.6\n", "largo,b\n0.6,0.2\n", "0.6,0.2\n0.6,0.2\n")
    sums = {done.predict(table)[0]["predicted_suma"] for table in tables}
    assert list(map(float, sums)) == pytest.approx([0.8], abs=0.05)
    swapped = train("range.csv", "--rename", "a=b", "--rename", "b=a")
    assert [r["predicted_total"] for r in swapped.rows] == [r["predicted_suma"] for r in done.rows]


def test_spanish_has_no_english_and_writes_the_same_files(train, monkeypatch):
    english = train("patterns-in-columns.txt").network.read_bytes()
    monkeypatch.setenv("LANGUAGE", "es")
    done = train("scope.csv")
    assert "Sin usar: columna 1, columna 2." in done.notes
    assert done.data["targets"] == ["column 5"]
    assert train("patterns-in-columns.txt").network.read_bytes() == english


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--target totl", 'nearest is "total"'),
        ("--target 9", "no column 9"),
        ("--target a --input a", "both"),
        ("--ignore a --ignore b", "no column is left"),
        ("--ignore total", "--target"),
        ("--seed x", "seed"),
        ("--split 50/50/50", "add up to 1"),
        ("--gap-value much", "expected a number"),
        ("--rename a=B", "Two columns"),
        ("--rename a", "1 to 200"),
        ("--task maybe", "expected one of"),
        ("--report", "needs --out"),
    ],
)
def test_bad_options_are_refused(options, message, capsys):
    assert main(["train", "range.csv", *options.split()]) == 2
    assert message in capsys.readouterr().err


def test_the_table_is_never_overwritten(capsys):
    shutil.copy("range.csv", "summary.csv")
    assert main(["train", "summary.csv", "--out", "."]) == 2
    assert Path("summary.csv").read_bytes() == Path("range.csv").read_bytes()
