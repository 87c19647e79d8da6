"""Files that declare their columns, patterns in columns, and instruments' files."""

import numpy as np
import pytest

from core.base.errors import InputError
from core.problems import read_problem
from core.settings.toml_section import Section
from core.tables import parse_table


def cells(table):
    return {one.name: [one.text(row) for row in range(table.rows)] for one in table.columns}


def dataset(text, **keys):
    return read_problem(Section({"kind": "network", "table_text": text} | keys)).dataset


def test_arff_has_comments_quotes_gaps_and_sparse_rows():
    table = parse_table(
        "% año\n\n@RELATION 'a b'\n@ATTRIBUTE 'largo total'\tREAL\n@attribute \"it's\" string\n"
        "@attribute k{2, 4}\n@DATA\n% none\n1.5, 'a, b', 4\n?,'it\\'s',2\n{0 3, 1 c}\n"
    )
    assert cells(table) == {
        "largo total": ["1.5", "", "3"],
        "it's": ["a, b", "it's", "c"],
        "k": ["4", "2", "2"],
    }
    assert [column.is_number for column in table.columns] == [True, False, False]


@pytest.mark.parametrize("rows", ["", "1,2,3\n", "{7 1}\n"])
def test_a_broken_arff_is_refused(rows):
    with pytest.raises(InputError):
        parse_table(f"@relation r\n@attribute a real\n@attribute b real\n@data\n{rows}")


ROWS = "".join(f"{k % 3}\t{k / 7:.2f}\t{k * k % 11}\t{k % 5}.5\n" for k in range(12))


@pytest.mark.parametrize(
    "header",
    [
        "k\ta\tm\tb\nd\tc\tc\tc\nclass\t\tmeta\t\n",
        "k\ta\tm\tb\n0 1 2\tcontinuous\tstring\tcontinuous\nclass\t\tignore\n",
        "k\ta\tm\tb\nd\tc\ts\tc\nc\t\tm\t\n",
        "cD#k\tC#a\tmS#m\tb\n",
    ],
)
@pytest.mark.parametrize("separator", "\t,")
def test_oranges_header_gives_the_roles(header, separator):
    found = dataset((header + ROWS).replace("\t", separator))
    assert (found.table.rows, found.target_columns[0].labels) == (12, ("0", "1", "2"))
    assert [column.name for column in found.input_columns] == ["a", "b"]


def test_an_orange_header_may_give_no_roles_but_letters_may_be_data():
    assert parse_table("k\ta\tm\tb\nd\tc\tc\tc\n\t\t\t\n" + ROWS).rows == 12
    assert parse_table("u,v\nc,d\nc,m\nd,c\nc,c\n", {"header": "yes"}).rows == 4


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("0 0 1 1\n0 1 0 1\n0 1 1 0\n", {"column 1": ["0", "0", "1", "1"]}),
        ("P1;0;0;1;1\nP2;0;1;0;1\nT;0;1;1;0\n", {"P1": ["0", "0", "1", "1"]}),
        ("Datos\nx,1,2,3,4,5,6,7,8\nclase,a,b,a,b,a,b,a,b\n", {"x": list("12345678")}),
        ("t;1,5;2;3;4;5;6;7;8\nv;9;7;5;3;1;3;5;7\n", {"t": ["1.5", *"2345678"]}),
    ],
)
def test_patterns_in_columns_are_turned_round(text, first):
    assert first.items() <= cells(dataset(text).table).items()
    assert parse_table(text).rows < 4


def test_more_patterns_than_a_table_may_have_columns():
    rows = np.random.default_rng(0).random((3, 2500)).round(4)
    assert len(dataset("\n".join(" ".join(map(str, row)) for row in rows)).rows) == 2500


@pytest.mark.parametrize("header", [[f"w{k}" for k in range(30)], range(400, 430)])
def test_a_wide_table_with_a_header_is_left_alone(header):
    rows = [header, *np.random.default_rng(0).random((6, 30)).round(2)]
    assert dataset("\n".join(",".join(map(str, row)) for row in rows)).table.rows == 6


def test_a_wide_table_with_a_label_in_each_row_is_left_alone():
    rows = [[*(k * j % 7 / 4 for j in range(30)), "ab"[k % 2]] for k in range(1, 7)]
    assert dataset("\n".join(",".join(map(str, row)) for row in rows)).table.rows == 6


def test_a_few_bitmaps_are_left_alone_but_variables_in_their_own_units_are_turned():
    random = np.random.default_rng(0)

    def rows(matrix):
        found = dataset("\n".join(" ".join(map(str, row)) for row in matrix))
        assert "wider than it is long" in found.notes[0]() + found.notes[1]()
        return found.table.rows

    assert rows(np.c_[random.integers(0, 2, (10, 35)), range(10)]) == 10
    assert rows(np.c_[random.integers(0, 2, (10, 35)), np.eye(10)]) == 10
    assert rows(random.random((6, 80)).round(3) * np.c_[[1, 2, 4, 8, 16, 64]]) == 80
    assert rows(random.random((6, 60)).round(3)) == 60
    assert rows((np.sin(np.arange(60) / 9) + random.normal(0, 0.05, (6, 60))).round(3)) == 6
    names = ["var", *(f"p{k}" for k in range(20))]
    assert rows([names, *([name, *random.random(20).round(3)] for name in "aby")]) == 20
    assert rows([*random.random((6, 80)).round(3), np.arange(80) % 3]) == 80


SETTINGS = ["Record Length,2.5e3", "Sample Interval,4e-6", "Trigger Point,1250", ",", "Source,CH1",
            "Vertical Units,V", "Vertical Scale,0.5", "Probe Atten,10"]  # fmt: skip


@pytest.mark.parametrize("count", [12, 300])
@pytest.mark.parametrize(
    "form",
    ["{set},,{t},{v},{o},", "{set},,{t},{v},{set},,{t},{o}", "{coarse},{v},{o}", "{t},5,{v},{o}"],
)
def test_a_recordings_signals_are_found_among_an_instruments_columns(form, count):
    v, o = np.random.default_rng(0).normal(size=(2, count)).round(3)
    lines = (
        form.format(set=[*SETTINGS, ","][min(k, 8)], t=k / 500, coarse=k // 2, v=v[k], o=o[k])
        for k in range(count)
    )
    signals = read_problem(Section({"kind": "filter", "table_text": "\n".join(lines)})).signals
    assert (signals.reference.tolist(), signals.measured.tolist()) == (v.tolist(), o.tolist())


@pytest.mark.parametrize("header", ["k,a,m,b\nd,c,c,c\nclass,,meta,\n", "cD#k,C#a,mS#m,b\n"])
def test_oranges_header_may_stand_under_titles(header):
    rows = ROWS.replace("\t", ",")
    titled = dataset("Ensayo 3,,,\nEnero\n\n" + header + rows)
    assert cells(titled.table) == cells(dataset(header + rows).table)
    assert titled.target_columns[0].name == "k"


@pytest.mark.parametrize("debt", ["12,50-", "12,5 €-", "(12,50)"])
def test_a_debt_is_negative_but_a_grade_is_a_label(debt):
    table = parse_table(f"saldo;nota\n3,25;2-\n{debt};3-\n1.200,75-;1\n")
    assert cells(table)["nota"] == ["2-", "3-", "1"]
    assert cells(table)["saldo"] == ["3.25", "-12.5", "-1200.75"]
