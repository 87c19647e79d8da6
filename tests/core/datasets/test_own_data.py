"""The user's files and cells come through `run` and `predict` unharmed."""

import csv
import io
import json
import random
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from core.cli.main import main
from core.lab import labfile
from core.problems.network import saved_model as models
from core.problems.network.saved_model import Model
from core.studies.training.files import prediction_lines, write_predictions
from core.tables import parse_table, read_table
from core.tables.csvfile import Dialect
from tests.core.studies.test_training import as_text, network
from tests.core.tables.test_spreadsheet import xlsx

CASES = Path(__file__).parents[2] / "cases" / "files"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "en")
    monkeypatch.chdir(shutil.copytree(CASES, tmp_path / "cases"))


def rows_of(text, separator=","):
    return list(csv.DictReader(io.StringIO(text.lstrip("\ufeff"), ""), delimiter=separator))


def write_lab(table, keys="", name="lab.ladera"):
    Path(name).write_text(
        f'format = 1\n[[experiment]]\nname = "e"\nrun = [{{name = "r", method = "bfgs"}}]\n'
        f'[experiment.problem]\nkind = "network"\ntable = "{table}"\n{keys}'
    )


def trained_on(table, keys="", *more):
    write_lab(table, keys)
    assert main(["run", "lab.ladera", "--out", "out", *more]) == 0
    return Path("out/e/r-predictions.csv").read_text("utf-8")


def predicted(capsys, *arguments):
    capsys.readouterr()
    assert main(["predict", *map(str, arguments)]) == 0
    return capsys.readouterr()


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_utf_8_is_read_as_written():
    assert labfile.load(Path("nabla.ladera")).notes == "∇F is zero at the minimum"
    assert [column.name for column in read_table(Path("greek-header.csv")).columns] == ["σ", "ε"]
    table = read_table(Path("minus.csv"))
    assert (table.rows, table.columns[0].numbers[0], table.remarks()) == (30, -0.25, [])


@pytest.mark.parametrize("out", ["new-rows.csv", "network.json", "a/../new-rows.csv", "hard.csv"])
def test_predict_replaces_neither_input(out, capsys):
    Path("hard.csv").hardlink_to("new-rows.csv")
    before = contents()
    assert main(["predict", "network.json", "new-rows.csv", "--out", out]) == 2
    assert "would replace" in capsys.readouterr().err
    assert contents() == before


@pytest.mark.parametrize(
    ("table", "lab"),
    [("summary.csv", "a.ladera"), ("e/r-weights.csv", "a.ladera"), ("t.csv", "report.pdf")],
)
def test_run_writes_nothing_if_one_file_would_replace_an_input(table, lab, capsys):
    Path("e").mkdir()
    shutil.copy("minus.csv", table)
    write_lab(table, name=lab)
    before = contents()
    assert main(["run", lab, "--out", ".", "--report"]) == 2
    assert "would replace" in capsys.readouterr().err
    assert contents() == before


@pytest.mark.parametrize("out", [".", "", "..", "/"])
def test_a_folder_is_refused_as_an_output_file(out, capsys):
    assert main(["predict", "network.json", "new-rows.csv", "--out", out]) == 2
    assert "it is a folder" in capsys.readouterr().err


def test_nothing_is_written_if_one_output_is_read_only(capsys):
    trained_on("minus.csv")
    Path("out/summary.csv").unlink()
    Path("out/e/r.csv").chmod(0o444)
    before = contents()
    for command in (
        "run lab.ladera --out out",
        "predict network.json new-rows.csv --out out/e/r.csv",
    ):
        assert main(command.split()) == 2
        assert capsys.readouterr().err.endswith("r.csv: the file is read-only.\n")
    assert contents() == before


def test_cells_come_out_as_they_went_in_and_remarks_go_beside(capsys):
    out, err = predicted(capsys, "network.json", "new-rows.csv")
    given, rows = Path("new-rows.csv").read_text().splitlines()[1:], out.splitlines()
    assert [row.rpartition(",")[0] for row in rows] == given
    assert [row.endswith(",") for row in rows[1:]] == [k == 3 for k in range(10)]
    for words in ("bench 4", '"<0.01" on line 6', "no prediction: 1"):
        assert words in err


@pytest.mark.parametrize("seed", range(10))
def test_any_cells_survive_any_chunking(seed, monkeypatch):
    chance = random.Random(seed)
    kinds = [
        ["007", "1.50", "1e3", "-0", "+4", "-2.50", "NA", "", "-", "12345678901234567890", "inf"],
        ["5%", "-12.0%", "n/a", "  7%"],
        [
            "Sí",
            "sí",
            "SÍ ",
            "  sí",
            " a, b",
            'a "b"',
            "a,b;c",
            "two\nlines",
            "a  b",
            "e\u0301",
            "?",
            "2026-01-02",
        ],
    ]
    given = [[str(k / 8), *map(chance.choice, kinds), str(k % 7)] for k in range(700)]
    csv.writer(text := io.StringIO()).writerows([["x", "a", "b", "c", "y"], *given])
    problem = network(table_text=text.getvalue(), input_columns=["x"], task="regression")
    model = Model.of(problem, problem.default_start(seed))
    whole = model.outputs(problem.dataset.input_columns)[:, 0].tolist()
    monkeypatch.setattr(models, "_NUMBERS_PER_CHUNK", chance.randrange(3000))
    rows = rows_of(b"".join(prediction_lines(model, problem.table, Dialect())).decode())
    assert [list(row.values())[:5] for row in rows] == given
    assert [float(row["predicted_y"]) for row in rows] == whole


def test_only_a_spreadsheets_file_changes_the_decimal_mark(capsys):
    Path("t.csv").write_text('id,x,rate,v\n007,0.50,"1,200.5",v1.2\n008,0.25,3,v1.3\n')
    out = predicted(capsys, "network.json", "t.csv", "--decimal-comma").out
    assert out.splitlines()[1].startswith("007;0,50;1.200,5;v1.2;")
    Path("t.csv").write_text("version,code,x,rate\n1.10,001.500,0.5,2.5\n1.2,002.100,0.3,1.5\n")
    out = predicted(capsys, "network.json", "t.csv", "--decimal-comma").out
    assert out.splitlines()[1].startswith("1.10;001.500;0,5;2,5;")
    Path("t.csv").write_text("x;rate\n0,50;3\n0,25;4\n")
    assert rows_of(predicted(capsys, "network.json", "t.csv").out)[0]["x"] == "0,50"


def test_a_sheets_numbers_and_text_stay_apart(capsys):
    path = xlsx(Path(), data=[["id", "x", "rate"], ["007", 0.1 + 0.2, 3], ["008", 0.5, 4]])
    out = predicted(capsys, "network.json", path, "--decimal-comma").out
    assert out.splitlines()[1].startswith("007;0,30000000000000004;3;")


@pytest.mark.parametrize("classes", [("-1", "1"), ("-1", "+1"), ("07", "1.50"), ("-", "+")])
@pytest.mark.parametrize("separator", ",;")
def test_a_predicted_class_is_spelt_as_in_its_column(classes, separator, capsys):
    header, *given = csv.reader(Path("plus-minus-classes.csv").read_text().splitlines())
    Path("t.csv").write_text(as_text([header, *([*r[:2], classes[r[2] == "1"]] for r in given)]))
    more = ["--decimal-comma"] * (separator == ";")
    own = rows_of(trained_on("t.csv", 'task = "classification"', *more), separator)
    again = rows_of(predicted(capsys, "out/e/r-network.json", "t.csv", *more).out, separator)
    wanted = {label.replace(".", ",") if more else label for label in classes}
    for rows in (own, again):
        assert {row["t"] for row in rows} == {row["predicted_t"] for row in rows} == wanted
        assert sum(row["t"] == row["predicted_t"] for row in rows) > 0.9 * len(rows)


def test_labels_that_look_like_numbers_are_known(capsys):
    trained_on("numeric-labels.csv")

    def answers(text):
        Path("t.csv").write_text("doors,x\n" + text)
        out, err = predicted(capsys, "out/e/r-network.json", "t.csv")
        return [row["predicted_y"] for row in rows_of(out)], err

    as_text_column, _ = answers("2,0.5\n1.50,0.2\n07,0.1\n" + "5more,0.3\n" * 4)
    assert len(set(as_text_column) - {""}) == 4
    assert answers(Path("numeric-labels-new.csv").read_text()[8:]) == (as_text_column[:3], "")
    # As a spreadsheet saves them; and a word that is too rare to make the column text.
    assert answers("2.0,0.5\n1.5,0.2\n7,0.1\n") == (as_text_column[:3], "")
    assert answers("2,0.5\n" * 30 + "5more,0.3\n") == (
        as_text_column[:1] * 30 + as_text_column[-1:],
        "",
    )
    assert answers("3,0.5\n2,0.5\n")[0] == ["", as_text_column[0]]


def test_a_network_with_a_repeated_name_is_refused(capsys):
    assert main(["predict", "repeated-name.json", "repeated-name.csv"]) == 2
    assert capsys.readouterr().err == "repeated-name.json: a name appears twice\n"


def test_run_prints_the_remarks_beside_its_json(capsys):
    write_lab("new-rows.csv", 'input_columns = ["x"]')
    assert main(["run", "lab.ladera", "--json"]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["experiments"][0]["runs"]
    for words in ("new-rows.csv: Line 1", "<0.01", "gaps: 1.", "Not used: student_id, account."):
        assert words in err


def test_predicting_never_holds_every_rows_units():
    problem = network([("town", "y"), *((f"t{k % 1000}", k % 7) for k in range(3000))],
                      input_columns=["town"], hidden=[], task="regression")  # fmt: skip
    model = Model.of(problem, np.arange(problem.size, dtype=float))
    table = parse_table(as_text([("town", "z"), *((f"t{k % 1000}", k) for k in range(30_000))]))
    tracemalloc.start()
    assert not model.remarks_on(table)
    write_predictions(model, table, Dialect(), Path("p.csv"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # All at once, the units alone are 240 MB.
    assert peak < 20e6
    answers = [row["predicted_y"] for row in rows_of(Path("p.csv").read_text())]
    assert answers == answers[:1000] * 30
    assert len(set(answers)) == 1000
