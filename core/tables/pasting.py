"""A table on screen, as text to paste in a spreadsheet, a word processor or LaTeX.

The first row holds the headings, and each row opens with a name.
"""

import html
import re
import unicodedata
from collections.abc import Iterable, Sequence

from core.tables.csvfile import inert, text_cell

Rows = Iterable[Sequence[str]]

# A number, a point or a few of them as a table shows them, with any unit.
_SHOWN_NUMBERS = re.compile(r"[-−–+±\d.e%(),/…\s]+([nµm]?s\)?|min)?")
_CHANCE = re.compile(r"(?<=\bp [=<] 0)\.")
_SPREAD = re.compile(r"([-+\d.e]+) ± ([-+\d.e]+)")
_LAYERS = re.compile(r"\d+(-\d+)+")
_POWER = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?)e(-?\d+)\b")

_LATEX = {
    **{one: "\\" + one for one in "&%$#_{}"},
    # After the end of a row, these would be taken for its options.
    **{one: f"{{{one}}}" for one in "[]*"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''",
    "`": r"\textasciigrave{}", "…": r"\ldots{}", "–": "--", "—": "---", "\u00a0": r"\,",
    "±": r"$\pm$", "×": r"$\times$", "−": "$-$", "·": r"$\cdot$", "µ": r"$\mu$", "★": r"$\star$",
    "∇": r"$\nabla$", "∞": r"$\infty$", "≤": r"$\le$", "≥": r"$\ge$", "≈": r"$\approx$",
    "→": r"$\to$", "‖": r"$\|$", "λ": r"$\lambda$", "Λ": r"$\Lambda$", "ς": r"$\varsigma$",
}  # fmt: skip
# The others look like Latin letters, and have no commands.
_GREEK_CAPITALS = ("Gamma", "Delta", "Theta", "Xi", "Pi", "Sigma", "Upsilon", "Phi", "Psi", "Omega")


def _with_mark(text: str, decimal: str) -> str:
    if decimal != ",":
        return text
    if _SHOWN_NUMBERS.fullmatch(text):
        return text.replace(",", ";").replace(".", ",")
    return _CHANCE.sub(",", text)


def _in_two(column: Sequence[str]) -> list[Sequence[str]]:
    """Means and deviations get a column each, so that they are numbers."""
    heading, *cells = column
    found = [_SPREAD.fullmatch(cell) for cell in cells]
    if not any(found):
        return [column]
    pairs = (one.groups() if one else (cell, "") for one, cell in zip(found, cells, strict=True))
    return list(zip((heading, "±"), *pairs, strict=True))


def for_spreadsheet(rows: Rows, decimal: str) -> str:
    def local(text: str) -> str:
        if _LAYERS.match(text):
            # It would become a date.
            return text.replace("-", "x")
        if _SHOWN_NUMBERS.fullmatch(text):
            text = re.sub(r"(?<=\d)\s(?=\d)", "", text).replace("−", "-")
        return _with_mark(text, decimal)

    columns: list[Sequence[str]] = list(zip(*rows, strict=True))
    columns[1:] = [part for column in columns[1:] for part in _in_two(column)]
    return "\n".join(
        "\t".join(text_cell(" ".join(cell.split()), "\t") for cell in (name, *map(local, rest)))
        for name, *rest in zip(*columns, strict=True)
    )


def _numeric_columns(rows: Sequence[Sequence[str]]) -> list[bool]:
    return [
        place > 0 and all(not cell or _SHOWN_NUMBERS.fullmatch(cell) for cell in cells)
        for place, (_, *cells) in enumerate(zip(*rows, strict=True))
    ]


def as_html(rows: Sequence[Sequence[str]], decimal: str) -> str:
    """With a rule above, one under the headings and one below, as journals set them."""
    lines, numeric = [], _numeric_columns(rows)
    for number, row in enumerate(rows):
        sides = (["top"] if number == 0 else []) + (
            ["bottom"] if number in (0, len(rows) - 1) else []
        )
        style = "padding:2pt 6pt;" + "".join(f"border-{side}:1pt solid black;" for side in sides)
        tag, cells = "td" if number else "th", []
        for place, text in enumerate(row):
            # A spreadsheet takes this form too, and must not find a formula in it.
            text = text if place and _SHOWN_NUMBERS.fullmatch(text) else inert(text)
            text = html.escape(_with_mark(text, decimal) if place and number else text)
            align = "right" if numeric[place] else "left"
            cells.append(f'<{tag} align="{align}" style="{style}">{text}</{tag}>')
        lines.append(f"<tr>{''.join(cells)}</tr>")
    table = f'<table style="border-collapse:collapse">{"".join(lines)}</table>'
    return table.encode("ascii", "xmlcharrefreplace").decode()


def _latex_character(character: str) -> str:
    if character in _LATEX:
        return _LATEX[character]
    name = unicodedata.name(character, "")
    if name.startswith(("SUPERSCRIPT", "SUBSCRIPT")):
        plain = unicodedata.normalize("NFKC", character).replace("−", "-")
        return f"${'^' if name.startswith('SUPER') else '_'}{{{plain}}}$"
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", name):
        if greek[1] == "SMALL":
            return "o" if greek[2] == "OMICRON" else f"$\\{greek[2].lower()}$"
        return f"$\\{greek[2].title()}$" if greek[2].title() in _GREEK_CAPITALS else character
    return character if character.isprintable() else " "


def _latex(text: str, is_numeric: bool) -> str:
    escaped = "".join(map(_latex_character, text))
    if is_numeric:
        escaped = _POWER.sub(r"\1$\\times10^{\2}$", escaped)
        escaped = re.sub(r"(?<![^\s(])-(?=\d)", "$-$", escaped)
    return escaped.replace("$$", "${}$")


def as_latex(rows: Sequence[Sequence[str]]) -> str:
    """A `tabular` that needs no package."""
    numeric = _numeric_columns(rows)
    headings, *body = (
        " & ".join(_latex(text, bool(number) and numeric[k]) for k, text in enumerate(row)) + r" \\"
        for number, row in enumerate(rows)
    )
    begin = rf"\begin{{tabular}}{{{''.join('lr'[one] for one in numeric)}}}"
    return "\n".join(
        [begin, r"\hline", headings, r"\hline", *body, r"\hline", r"\end{tabular}", ""]
    )
