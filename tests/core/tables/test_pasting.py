"""A table keeps its numbers and its users' text, wherever it is pasted."""

import re
from xml.etree import ElementTree

from core.tables.pasting import as_html, as_latex, for_spreadsheet

NAME = r"=A1&<b>_50% \x{$#^~"
ROWS = [
    ["Name", "Size", "∇²F", "Test RMSE", "Time", "Verdict"],
    [NAME, "8-8 ★", "12\u00a0345", "-1.25 ± 0.12", "2.5 µs", "worse (p < 0.001)"],
    ["[α] 1.5", "3", "2", "2e-16 ± 9.1e-16", "", ""],
]


def test_a_spreadsheet_gets_numbers_with_its_decimal_mark():
    assert [line.split("\t") for line in for_spreadsheet(ROWS, ",").split("\n")] == [
        ["Name", "Size", "∇²F", "Test RMSE", "±", "Time", "Verdict"],
        ["'" + NAME, "8x8 ★", "12345", "-1,25", "0,12", "2,5 µs", "worse (p < 0,001)"],
        ["[α] 1.5", "3", "2", "2e-16", "9,1e-16", "", ""],
    ]


def test_word_gets_each_cell_as_text():
    table = ElementTree.fromstring(as_html(ROWS, "."))
    assert [[cell.text or "" for cell in row] for row in table] == [
        ROWS[0], ["'" + NAME, *ROWS[1][1:]], ROWS[2],
    ]  # fmt: skip


def test_latex_has_everything_escaped():
    text = as_latex(ROWS)
    assert text.isascii()
    first, second = (line.removesuffix(r" \\").split(" & ") for line in text.splitlines()[4:6])
    assert first[0] == (
        r"=A1\&\textless{}b\textgreater{}\_50\% \textbackslash{}x\{\$\#"
        r"\textasciicircum{}\textasciitilde{}"
    )
    assert first[2:5] == [r"12\,345", r"$-$1.25 $\pm$ 0.12", r"2.5 $\mu$s"]
    assert second[0] == r"{[}$\alpha${]} 1.5"
    assert second[3] == r"2$\times10^{-16}$ $\pm$ 9.1$\times10^{-16}$"
    assert len(re.findall(r"(?<!\\)&", text)) == 15
    assert "$$" not in text
