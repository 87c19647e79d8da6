"""CSV files, read back with the standard library."""

import csv

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from core.tables.csvfile import Dialect, inert, write_blocks, write_rows
from core.tables.pasting import for_spreadsheet

DIALECTS = pytest.mark.parametrize(
    ("dialect", "separator", "marked"),
    [
        (Dialect(), ",", False),
        (Dialect.spreadsheet("."), ",", True),
        (Dialect.spreadsheet(","), ";", True),
        (Dialect.spreadsheet(",", ";"), ";", True),
        (Dialect.spreadsheet(".", ";"), ";", True),
        (Dialect.spreadsheet(".", "|"), "|", True),
    ],
)
AWKWARD = [0, -0.0, 10, 100.05, 0.1, 1e-7, 1e16, 1e22, 5e-324, 1.7e308, np.inf, -np.inf, np.nan]


def read(path, separator):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=separator))


@DIALECTS
def test_numbers_read_back_exactly(dialect, separator, marked, tmp_path, monkeypatch):
    monkeypatch.setattr("core.tables.csvfile._NUMBERS_PER_CHUNK", 100)
    random = np.random.default_rng(0)
    drawn = random.normal(size=900) * 10.0 ** random.integers(-30, 30, 900)
    # Transposed, so not contiguous, and with each awkward number in each column.
    rows = np.array([[*AWKWARD, *part, *AWKWARD] for part in drawn.reshape(3, -1)]).T
    write_blocks(path := tmp_path / "log.csv", ["a", "b", "ñ"], [rows], dialect)
    header, *lines = read(path, separator)
    assert header == ["a", "b", "ñ"]
    assert_array_equal([[float(cell.replace(",", ".")) for cell in line] for line in lines], rows)
    assert path.read_bytes().startswith(b"\xef\xbb\xbf") == marked
    assert (b"." in path.read_bytes()) == (dialect.decimal == ".")


def test_whole_numbers_have_no_decimal_part(tmp_path):
    write_blocks(tmp_path / "log.csv", "abc", [np.array([[0, 0.5, 20], [1, -3, 0.25]])], Dialect())
    assert (tmp_path / "log.csv").read_bytes() == b"a,b,c\r\n0,0.5,20\r\n1,-3,0.25\r\n"


@DIALECTS
def test_text_is_quoted_and_never_becomes_a_formula(dialect, separator, marked, tmp_path):
    plain, formulas = ['a,b;"c"\nd', "v1.5"], ["=1+1", "+x", "-x", "@x", "\t=x"]
    write_rows(tmp_path / "t.csv", [plain, formulas, [np.float64(-0.1), -3, None]], dialect)
    numbers = [f"-0{dialect.decimal}1", "-3", ""]
    assert read(tmp_path / "t.csv", separator) == [plain, ["'" + f for f in formulas], numbers]


def test_a_signed_number_is_no_formula():
    for text in ("-1", "+1", "-0,5", "-1.5e-3", "-5 %", "-$3.00", "-", "--"):
        assert inert(text) == text
    for text in ("-1-1", "+1+cmd|' /C calc'!A0", "-A$1", "-e1", "=1", "-1\n=2", "@1"):
        assert inert(text) == "'" + text


@pytest.mark.parametrize(
    ("decimal", "wanted"),
    [
        (".", "'=v1.5\t25079\t-1.2e-7\t(0.5, -2)\t95.2%\t3.1 ms\tMinimum, at last."),
        (",", "'=v1.5\t25079\t-1,2e-7\t(0,5; -2)\t95,2%\t3,1 ms\tMinimum, at last."),
    ],
)
def test_a_copied_table_follows_the_decimal_mark(decimal, wanted):
    row = ["=v1.5", "25\u00a0079", "−1.2e-7", "(0.5, -2)", "95.2%", "3.1 ms", "Minimum,\nat last."]
    assert for_spreadsheet([row], decimal) == wanted
