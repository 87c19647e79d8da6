import io

import pytest
from matplotlib.image import imread

from core.base.markdown import MOST_FORMULAS, as_html, read
from core.base.mathematics import formula


def shown(text):
    html = as_html(text, lambda _: "FORMULA")
    return html.strip().removeprefix("<p>").removesuffix("</p>")


@pytest.mark.parametrize(
    "text",
    [
        *("x* = (1,1) and F* = 0", "a*b*c", "x**2 + y**2", "(a+b)*(c+d)*(e+f)", "w1_1_1 + w1_1_2"),
        *("$5 and $10", "5$ or 10$", "from $5-$10", "![](a.png)", "w[1](k)", "[1]: Hagan"),
    ],
)
def test_what_only_looks_like_markup_is_text(text):
    assert shown(text) == text


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("*a* (**b**) ***c***", "<em>a</em> (<strong>b</strong>) <em><strong>c</strong></em>"),
        ("<img src=a> & b", "&lt;img src=a&gt; &amp; b"),
        ("[the book](https://example.org/é)", "the book (https://example.org/é)"),
        ("![a plot](https://example.org)", "a plot (https://example.org)"),
        (r"$x^*$ and $a_1 * b_2 \le \frac12$", "FORMULA and FORMULA"),
        ("so $$x$$ holds", "so <br>\nFORMULA<br>\n holds"),
        ("$$\nx\n$$", '<p align="center">FORMULA'),
    ],
)
def test_markup(text, html):
    assert shown(text) == html


@pytest.mark.parametrize(
    "tex", [r"\frac{1", r"\nothing", "中", r"\,", r"a\hspace{99999}b", "{" * 400 + "x" + "}" * 400]
)
def test_mathematics_that_cannot_be_set_is_shown_as_typed(tex):
    assert shown(f"${tex}$") == f"<code>${tex}$</code>"


def test_only_so_many_formulas_are_set():
    html = shown(" ".join(f"${number}$" for number in range(MOST_FORMULAS + 1)))
    assert html == "FORMULA " * MOST_FORMULAS + f"<code>${MOST_FORMULAS}$</code>"


@pytest.mark.parametrize("mark", ["> ", "- "])
def test_nothing_is_nested_out_of_sight(mark):
    assert all("deep" in shown(mark * depth + "deep") for depth in range(120))


def test_a_row_with_too_many_cells_loses_none():
    assert "<td>2 | 3</td>" in shown("| a | b |\n|---|---|\n| 1 | 2 | 3 |")


def test_a_formula_stands_on_its_baseline():
    def lowest_ink(tex):
        alpha = imread(io.BytesIO(formula(tex).png(50, 60, 30)))[..., 3]
        return (alpha > 0.5).any(axis=1).nonzero()[0].max()

    assert lowest_ink("x") == 59
    assert lowest_ink("x_1") > 63


def test_the_bars_of_mathematics_do_not_cut_a_tables_cells():
    text = "| $|x|$ | b |\n|---|---|\n| $\\|g\\|$ | $|x-1|$ |\n|$5|$6|\n\n`$|a|$`"
    tokens = [child for token in read(text) for child in token.children or ()]
    assert [one.content for one in tokens] == ["|x|", "b", r"\|g\|", "|x-1|", "$5", "$6", "$|a|$"]
