"""The report's pages, read back by another library."""

import io
import random
import re
from dataclasses import replace

import pytest
from pypdf import PdfReader

from core.base.blocks import Heading, Markdown, Paragraph, Table
from core.export.pdf.document import MARGIN, WIDTH, typeset
from core.export.report import report_of, write_report
from core.lab import labfile
from core.studies.lab_results import LabResults
from core.studies.run_study import RUNS

TYPED = [
    "x* = (1,1), a*b*c and **2**",
    '<img src="missing.png"/> <b>bold</b> <para> </font>',
    "![](missing.png) R&D &amp; &#65; \\n",
    r"$5 and $10, $\frac{1$",
    "# αβγ λ₁ ∇F ★ ñandú Ångström ☺",
]


def pages_of(*blocks):
    return PdfReader(io.BytesIO(typeset("T", "", "", blocks))).pages


def text_of(pages):
    """Without the footers, and with any gap as one space."""
    text = " ".join(page.extract_text() for page in pages)
    return " ".join(re.sub(r"Ladera [\d.]+ · \d+", "", text).split())


@pytest.mark.parametrize("typed", TYPED)
def test_a_students_text_is_printed_as_typed(typed):
    blocks = Heading(typed), Paragraph(typed), Table([typed], [[typed]])
    pdf = PdfReader(io.BytesIO(typeset(typed, typed, typed, blocks)))
    # Those, the three lines of the title, and the footer.
    assert text_of(pdf.pages).count(typed) == 8
    assert pdf.metadata.author == typed
    assert not pdf.pages[0].images


def test_a_character_that_no_font_has_is_given_by_its_code():
    assert text_of(pages_of(Paragraph("a🚀中\0b"))) == "T a[U+1F680][U+4E2D][U+0000]b"


def test_notes_keep_their_lines_and_indents():
    (page,) = pages_of(Paragraph("if a:\n    b  = 1"))
    assert "if a:\n    b  = 1" in page.extract_text().replace("\u00a0", " ")


@pytest.mark.parametrize(
    "block", [Paragraph, Heading, Markdown, lambda word: Table(["a", word], [["b", word]])]
)
def test_a_word_longer_than_a_page_is_all_there(block):
    count = text_of(pages_of(block("W" * 5000))).count("W")
    assert count == 5000 * str(block("W")).count("W")


@pytest.mark.parametrize("as_markdown", [False, True])
def test_fifty_columns_stay_on_the_page_with_whole_words(as_markdown):
    rows = [[f"row{row}column{column}." for column in range(50)] for row in range(4)]
    source = "\n".join("|".join(row) for row in [rows[0], ["-"] * 50, *rows[1:]])
    pages, lefts = pages_of(Markdown(source) if as_markdown else Table(rows[0], rows[1:])), []
    assert set(text_of(pages).split()) == {"T", *(cell for row in rows for cell in row)}
    pages[0].extract_text(visitor_text=lambda _, cm, tm, *__: lefts.append(cm[4] + tm[4]))
    assert WIDTH / 2 < max(lefts) < MARGIN + WIDTH - 40


def test_markdown_is_set():
    source = "# Aim\nFind x* = (1,1) **now**, *then* $\\alpha_k$.\n\n3. one\n4. two"
    source += "\n\n|a|b|\n|-|-|\n|1|2|"
    (page,) = pages_of(Markdown(source))
    assert text_of([page]) == "T Aim Find x* = (1,1) now, then . 3. one 4. two a b 1 2"
    assert len(page.images) == 1
    fonts = {font["/BaseFont"].split("+")[-1] for font in page["/Resources"]["/Font"].values()}
    assert fonts >= {"DejaVuSans-Bold", "DejaVuSans-Oblique"}


@pytest.mark.parametrize("seed", range(30))
def test_no_word_of_any_instructions_is_lost(seed):
    marks = [*"*_`|<>&[]()#~\\\n\n\t", "**", "\n\n", "\n- ", "\n1. ", "\n> ", "\n|-|-|\n", "!["]
    marks += [" $x^2$ ", "\n\n$$y$$\n\n", "  ", "😀"]
    choose = random.Random(seed).choices
    words = [f"w{number}w" for number in range(60)]
    source = "".join(f"{''.join(choose(marks, k=2))}{word}" for word in words)
    text = text_of(pages_of(Markdown(source))).replace(" ", "")
    assert [word for word in words if word not in text] == []


def test_a_labs_report_holds_its_instructions_notes_results_and_plots(tmp_path):
    lab = replace(labfile.load(labfile.find_lab("guided-01-stable-rate")), notes=TYPED[0])
    write_report(LabResults(lab), tmp_path / "report.pdf")
    pages = PdfReader(tmp_path / "report.pdf").pages
    for words in ("Steepest descent moves by", TYPED[0], "rate = 0.1", "Iterations"):
        assert words in text_of(pages)
    assert sum(len(page.images) for page in pages) == 4


@pytest.mark.parametrize("hide", ["", 'hide = ["rate"]'])
def test_an_automatic_rate_is_among_the_settings_unless_it_is_hidden(hide):
    lab = labfile.loads(
        f'format = 1\n{hide}\n[[experiment]]\nrun = [{{method = "steepest-descent"}}]\n'
        'problem = {kind = "formula", formula = "400x^2 + y^2"}'
    )
    results = LabResults(lab)
    rate = results.of(RUNS, 0).results[0].settings["rate"]
    said = text_of(PdfReader(io.BytesIO(report_of(results))).pages)
    assert (f"rate = {rate} (auto)" in said) == ("rate =" in said) == (not hide)


def test_scores_and_endings_wrap_into_two_lines_at_most():
    ending = "Convergió: el error más la penalización de los pesos dejó de bajar"
    row = ["Levenberg-Marquardt", *["1,000"] * 6, *["0.3827 / 0.9372 (10.1 / 9.56)"] * 3, ending]
    (page,) = pages_of(Table(["Iteraciones"] * len(row), [row]))
    lines = page.extract_text().replace("\u00a0", " ").splitlines()
    for whole in ("0.3827 / 0.9372", "(10.1 / 9.56)"):
        assert sum(line.count(whole) for line in lines) == 3
    assert any(ending in " ".join(lines[k : k + 2]) for k in range(len(lines)))
