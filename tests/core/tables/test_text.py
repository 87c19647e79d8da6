"""Text tables, as people save and paste them."""

import pickle
import random

import pytest

from core.base import i18n
from core.base.errors import InputError
from core.tables import AmbiguousTable, limits, parse_table, read_table

PLAIN = "x,año,kind\n1.5,20,a\n-0.25,1300,b\n3,40,a\n"
CONTENT = {"x": ["1.5", "-0.25", "3"], "año": ["20", "1300", "40"], "kind": ["a", "b", "a"]}
SPANISH = PLAIN.replace(",", ";").replace(".", ",")
HEAD, BODY = PLAIN.split("\n", 1)


def shown(table):
    return {c.name: [c.text(row) for row in range(table.rows)] for c in table.columns}


def rows(table):
    return ["|".join(row) for row in zip(*shown(table).values(), strict=True)]


@pytest.mark.parametrize(
    "text",
    [
        *(PLAIN.replace(",", mark) for mark in (",", ";", "\t", "|", " ", "   ", ", ", "\t\t")),
        *(SPANISH.replace(";", mark) for mark in (";", "\t", " ", "|")),
        *(PLAIN.replace("\n", end) for end in ("\r\n", "\r", ",\n", "\n\n", "\n,,\n", "\r\r\n")),
        SPANISH.replace("1300", "1.300,0"),
        SPANISH.replace("1300", "1\u00a0300"),
        PLAIN.replace("1300", '"1,300.00"'),
        PLAIN.replace("20", "$20").replace("-0", "−0").replace("40", "40."),
        PLAIN.replace("1.5", '"1,5"').replace("-0.25", '"-0,25"'),
        "sep=;\n" + SPANISH,
        f"```csv\n{PLAIN}```",
        "| x | año | kind |\n|--|--|---|\n|1.5|20|a|\n|-0.25|1300|b|\n|3|40|a|",
    ],
)
def test_spellings_of_one_table_need_no_remark(text):
    table = parse_table(text)
    assert shown(table) == CONTENT
    assert table.remarks() in ([], ["Repeated tabs were read as one."])
    assert shown(parse_table(text, table.reading)) == CONTENT


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        ("My trial\n" + PLAIN, "My trial"),
        ("My trial,,\n,,\n" + PLAIN, "My trial"),
        ("Trial, day 2\n" + SPANISH, "Trial"),
        ("Author,Ana\nSamples,3\n" + PLAIN, "2 lines"),
        ("Inputs,,Output\n" + PLAIN, "Inputs"),
        (f"{HEAD}\n(mm),kg,\n{BODY}", "Line 2"),
        (f"{HEAD}\n-,-,-\n{BODY}", "Line 2"),
        (f"{HEAD}\nmm,kg,-\n{BODY}", "Line 2"),
        (f"# a, b, c\n{HEAD}\n# pause\n{BODY}", "2 lines"),
        (PLAIN + "Total,1360,\n", "Line 5"),
        (PLAIN + "\nSource: the lab\n", "Line 6"),
        (PLAIN.replace("3,40", f"{HEAD}\n3,40"), "Line 4"),
        (SPANISH.replace("1300", "1.300"), '"1.300" was read as 1300'),
        (PLAIN.replace("1300", '"1,300"'), '"1,300" was read as 1300'),
        (PLAIN.replace(",", "\t").replace("20\t", "20\t\t"), "Repeated tabs"),
    ],
)
def test_what_is_skipped_or_guessed_is_said(text, remark):
    table = parse_table(text)
    assert shown(table) == CONTENT
    assert remark in " ".join(table.remarks())


@pytest.mark.parametrize(
    ("text", "names", "expected"),
    [
        ("1.234,2.345\n3.456,4.567", None, ["1.234|2.345", "3.456|4.567"]),
        ("1.234 2.345\n3.456 4.567", None, ["1.234|2.345", "3.456|4.567"]),
        ("1.234\t2.345\n3.456\t4.567", None, ["1.234|2.345", "3.456|4.567"]),
        ("1.234\n2", None, ["1.234", "2"]),
        ("1,5;2,5\n3,5;4,5", None, ["1.5|2.5", "3.5|4.5"]),
        ("1,5 2,5\n3,5 4,5", None, ["1.5|2.5", "3.5|4.5"]),
        ("1, 2\n3, 4", None, ["1|2", "3|4"]),
        ("0,0\n0,1\n1,0", None, ["0|0", "0|1", "1|0"]),
        ("?,1,a\n2,3,b\n4,5,a", None, ["|1|a", "2|3|b", "4|5|a"]),
        ("c. 5,3.5,1\n2,3,4\n4,5,6", None, ["c. 5|3.5|1", "2|3|4", "4|5|6"]),
        ("id,400,410\n1,3,4\n2,5,6", "id|400|410", ["1|3|4", "2|5|6"]),
        ("NA,NA,a\n2,3,b\n4,5,a", None, ["||a", "2|3|b", "4|5|a"]),
        ('1  2.\t"a b"\n3  ?\t"c"', None, ["1|2|a b", "3||c"]),
        ("1\t\t3\n\t2\t3\n1\t2\t", None, ["1||3", "|2|3", "1|2|"]),
        ("a,x\nb,y\na,y", None, ["a|x", "b|y", "a|y"]),
        ("sky,play\nsun,no\nrain,no", "sky|play", ["sun|no", "rain|no"]),
        ("body mass\n1,5\n2,25\n3", "body mass", ["1.5", "2.25", "3"]),
        ("Title\nx\n1\n2", "x", ["1", "2"]),
        ("name\nAna Gil\nLuis Paz\nEva Sol", "name", ["Ana Gil", "Luis Paz", "Eva Sol"]),
        ("name,x\nPlot 10 a,5\nPlot 11 b,6", "name|x", ["Plot 10 a|5", "Plot 11 b|6"]),
        ("a\tb\tc\n1\t\t3\n4\t\t6", "a|b|c", ["1||3", "4||6"]),
        ("# t v\n0 1.5\n1 2.5", "t|v", ["0|1.5", "1|2.5"]),
        ("#,v\n1,5\n2,6", "#|v", ["1|5", "2|6"]),
        ("c,v\n#ff0000,5\n#N/A,#DIV/0!", "c|v", ["#ff0000|5", "|"]),
        ('"a" "b"\n"1" 5 6\n"2" 7 8', "column 1|a|b", ["1|5|6", "2|7|8"]),
        ("a,a,,a (2)\n1,2,3,4", "a|a (3)|column 3|a (2)", ["1|2|3|4"]),
        ("town,2019,2020\nA,5,6\nB,7,8", "town|2019|2020", ["A|5|6", "B|7|8"]),
        ("Samples,2\n\nname,y\na,1\nb,2", "name|y", ["a|1", "b|2"]),
        ("a,b,c\n1,2\n3,4,5\n6,7,8", "a|b|c", ["1|2|", "3|4|5", "6|7|8"]),
        ('a,b\n"x, ""y""\nz",1\nw,2', "a|b", ['x, "y" z|1', "w|2"]),
        ("a;b\n12,5 %;3 €\n50%;(1.200,00 €)", "a|b", ["0.125|3", "0.5|-1200"]),
        ("a,b\n1,None\n-,Na\ninf,NA", "a|b", ["1|None", "|Na", "|"]),
        ("x,k\noops,a\n1,b\n2,a", "x|k", ["oops|a", "1|b", "2|a"]),
        ("k,x\nPlot 1,1\nPlot 2,2\nPlot 3,", "k|x", ["Plot 1|1", "Plot 2|2", "Plot 3|"]),
        ("k,x\nalta,1\nbaja,2\nmedia,3", "k|x", ["alta|1", "baja|2", "media|3"]),
        ("x,y,z\n1,2,3\n4,5,6\nNA,NA,NA", "x|y|z", ["1|2|3", "4|5|6", "||"]),
    ],
)
def test_particular_tables(text, names, expected):
    table = parse_table(text)
    assert rows(table) == expected
    assert table.reading["header"] == ("yes" if names else "no")
    assert "|".join(shown(table)).startswith(names or "column 1")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    (path := tmp_path / "t.csv").write_bytes(SPANISH.encode(encoding))
    assert shown(read_table(path)) == CONTENT


@pytest.mark.parametrize(
    ("text", "key", "readings"),
    [
        ("a;b\n1.234;5\n2.500;6", "decimal", {"point": "1.234|5", "comma": "1234|5"}),
        ("a\tb\n1,234\t5\n2,500\t6", "decimal", {"point": "1234|5", "comma": "1.234|5"}),
        ("\n1,05\n2,50", "separator", {"none": "1.05", "comma": "1|5"}),
    ],
)
def test_an_ambiguous_file_asks(tmp_path, text, key, readings):
    (path := tmp_path / "t.csv").write_text(text)
    with pytest.raises(AmbiguousTable, match=rf'^t\.csv: line 2: "1.*set {key}') as caught:
        read_table(path)
    error = pickle.loads(pickle.dumps(caught.value))
    assert {
        word: rows(read_table(path, {error.key: word}))[0] for word in error.choices
    } == readings


def test_the_header_option_overrules_the_guess():
    assert shown(parse_table("5,7\n1,2", {"header": "yes"})) == {"5": ["1"], "7": ["2"]}
    assert rows(parse_table("a,b\nc,d", {"header": "no"})) == ["a|b", "c|d"]


@pytest.mark.parametrize("cell", ["about 2", "1_000", "10²", "1.2.3", "12%"])
def test_one_odd_cell_makes_a_column_text_and_is_named(cell):
    table = pickle.loads(pickle.dumps(parse_table(f"x,y\n1.5,1\n{cell},2\n3,3\n4,4")))
    assert [column.is_number for column in table.columns] == [False, True]
    assert f'"{cell}"' in table.remarks()[0]
    i18n.set_language("es")
    assert "línea" in table.remarks()[0]


def test_a_total_without_a_label_is_pointed_out():
    assert "Line 6 looks like a total" in parse_table("a,b\n1,5\n2,5\n3,5\n4,5\n10,20").remarks()[0]


def test_labels_do_not_depend_on_the_order_of_rows():
    cells = ["Sí", "sí ", "Si\u0301", "no", "NO", "?", "b"]
    for seed in range(5):
        random.Random(seed).shuffle(cells)
        column = parse_table("k,x\n" + "".join(f"{cell},1\n" for cell in cells)).columns[0]
        assert column.labels == ("b", "NO", "Sí")
        assert column.missing.tolist() == [cell == "?" for cell in cells]


def test_identifiers():
    lines = [f"{n},{n * 7},s{n},{n * 7},{n / 2},{'ab'[n % 2]},{2000 + n}" for n in range(1, 13)]
    table = parse_table("\n".join(["k,user_id,name,acid,t,group,year", *lines]))
    assert [c.name for c in table.columns if c.looks_like_identifier] == ["k", "user_id", "name"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        ("a,b\n1,2\n3,4,5\n6,7\n8,9", "line 3 has 3 cells"),
        ("a b c\n1 2 3\n4 5\n6 7 8\n1 2 3", "line 3 has 2 cells"),
        ('a,b\n1,"x\n2,y\n3,z', "line 2: a quote"),
        ("a,b\n", "no rows"),
        ("<html><table>", "not a table"),
        ('[{"a": 1}]', "not a table"),
        pytest.param("1," * 3000, "up to", id="wide"),
        pytest.param("x,y\n" + "1,2\n" * 101, "up to 100 rows", id="long"),
    ],
)
def test_refusals(monkeypatch, text, cause):
    monkeypatch.setattr(limits, "MAX_ROWS", 100)
    with pytest.raises(InputError, match=cause):
        parse_table(text)


def test_any_text_gives_a_table_or_a_message():
    chance = random.Random(0)
    pieces = [*',,;;\t\t \n\n\n"#.%-|\r\0', "1", "2.5", "1,234", "a", "NA", "Total", "# ", "sep="]
    for _ in range(1500):
        try:
            table = parse_table("".join(chance.choices(pieces, k=chance.randrange(30))))
        except InputError as error:
            assert "\n" not in str(error)
        else:
            assert len(shown(table)) == len(table.columns) > 0
            assert {len(column.missing) for column in table.columns} == {table.rows}


def test_leading_spaces_are_kept_but_hide_no_quote_or_comment():
    table = parse_table('name, x\n  Ana , 1\n  # pause\n "Li, Bo", 2\n Eva,3\n')
    assert shown(table) == {"name": ["Ana", "Li, Bo", "Eva"], "x": ["1", "2", "3"]}
    assert list(table.columns[0].cells()) == ["  Ana ", "Li, Bo", " Eva"]
