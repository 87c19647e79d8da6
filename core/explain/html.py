"""Equations and tables with numbers in them, as the subset of HTML that Qt shows."""

import html
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from core.base import notation
from core.base.palette import ACCENT, MUTED, RULE

# Larger vectors and matrices show their first entries only.
MOST_ROWS, MOST_COLUMNS = 7, 7


def number(value: Any, digits: int = 5) -> str:
    text = notation.true_minus(notation.number(float(value), digits)).replace("inf", "∞")
    text = re.sub(r"e(−?\d+)", r"×10<sup>\1</sup>", text)
    return "–" if text == "nan" else text


def symbols(text: str) -> str:
    """Plain text, where `x[k+1]` is a subscript and `x^[k]` a superscript."""
    raised = re.sub(r"\^\[([^\]]*)\]", r"<sup>\1</sup>", html.escape(text))
    return re.sub(r"\[([^\]]*)\]", r"<sub>\1</sub>", raised)


def _entries(values: Any) -> list[list[str]]:
    grid = np.reshape(values, (len(values), -1))
    rows = [
        [*map(number, row[:MOST_COLUMNS]), *(["⋯"] if len(row) > MOST_COLUMNS else [])]
        for row in grid[:MOST_ROWS]
    ]
    return rows + ([["⋮"] * len(rows[0])] if len(grid) > MOST_ROWS else [])


def _cell(content: str, style: str = "", align: str = "left") -> str:
    return f'<td valign="middle" align="{align}" style="white-space:pre;{style}">{content}</td>'


def _matrix(values: Any) -> str:
    """Cells: a bracket, a column of numbers for each column, a bracket."""
    line, columns = f"1px solid {MUTED}", zip(*_entries(values), strict=True)
    ends = f"border-top:{line};border-bottom:{line};font-size:4px;"
    body = "".join(
        _cell("<br>".join(column), f"color:{ACCENT};padding:1px 3px", "right") for column in columns
    )
    return _cell(" ", f"{ends}border-left:{line}") + body + _cell(" ", f"{ends}border-right:{line}")


def equation(template: str, values: Mapping[str, Any]) -> str:
    """One line. Each {name} becomes that number, vector or matrix."""
    cells = []
    for place, part in enumerate(re.split(r"\{(\w+)\}", template)):
        if place % 2 == 0:
            cells += [_cell(symbols(part))] if part else []
        elif np.ndim(values[part]):
            cells.append(_matrix(values[part]))
        else:
            cells.append(_cell(number(values[part]), f"color:{ACCENT}"))
    style = "margin-bottom:7px;border-collapse:collapse"
    return f'<table cellspacing="0" style="{style}"><tr>{"".join(cells)}</tr></table>'


def table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    padding = "padding:1px 10px 1px 0px;"
    top = "".join(
        _cell(symbols(text), f"{padding}color:{MUTED};border-bottom:1px solid {RULE}")
        for text in headings
    )
    body = "".join(
        "<tr>"
        + "".join(
            _cell(html.escape(value), padding)
            if isinstance(value, str)
            else _cell(number(value), f"{padding}color:{ACCENT}")
            for value in row
        )
        + "</tr>"
        for row in rows
    )
    style = "margin-bottom:7px;border-collapse:collapse"
    return f'<table cellspacing="0" style="{style}"><tr>{top}</tr>{body}</table>'


def heading(text: str) -> str:
    return f'<p style="margin:5px 0px 4px 0px"><b>{html.escape(text)}</b></p>'


def note(text: str) -> str:
    return f'<p style="margin:0px 0px 7px 0px;color:{MUTED}">{symbols(text)}</p>'
