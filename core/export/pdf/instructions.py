"""Markdown, from its tokens to ReportLab's paragraphs and tables."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from html import escape
from itertools import takewhile
from pathlib import Path

from markdown_it.token import Token
from reportlab.lib.enums import TA_CENTER, TA_LEFT, TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import CondPageBreak, Flowable, HRFlowable, Paragraph

from core.base import markdown
from core.base.mathematics import Formula
from core.base.palette import MUTED, RULE
from core.export.pdf.tables import Cell, tables
from core.export.pdf.text import BODY, BOLD, CELL, FACES, MONO, markup

INDENT = 18
# About 700 dots an inch.
PIXELS_PER_EM = 80
_ALIGNMENTS = {"center": TA_CENTER, "right": TA_RIGHT}
_HEADING_SIZES = {"h1": 12, "h2": 11, "h3": 10}


def instructions(text: str, width: float, scratch: Path) -> Iterator[Flowable]:
    """ReportLab reads the formulas' pictures from `scratch`, an empty folder."""
    tokens, style = iter(markdown.read(text)), BODY
    bullet, depth = None, Counter[str]()
    for token in tokens:
        depth[token.tag] += token.nesting
        indent = min(INDENT * (depth["li"] + depth["blockquote"]), width / 2)
        placed = BODY.clone(
            "", leftIndent=indent, bulletIndent=indent - 5, bulletAnchor="end",
            spaceBefore=2 if depth["li"] else 5, spaceAfter=2 if depth["li"] else 5,
            textColor=MUTED if depth["blockquote"] else BODY.textColor,
        )  # fmt: skip
        if bullet and token.type not in ("paragraph_open", "heading_open", "inline"):
            # An item that does not begin with text.
            yield Paragraph("\u00a0", style, bullet)
            bullet = None
        match token.type:
            case "list_item_open":
                bullet, style = token.info + token.markup if token.info else "•", placed
            case "paragraph_open":
                style = _aligned(placed, token)
            case "heading_open":
                size = _HEADING_SIZES.get(token.tag, 9)
                style = placed.clone(
                    "", fontName=BOLD, fontSize=size, leading=1.4 * size, spaceBefore=9
                )
                yield CondPageBreak(60)
            case "inline":
                yield _paragraph(token.children or (), style, scratch, width - indent, bullet)
                bullet = None
            case "fence" | "code_block":
                code = placed.clone("", leftIndent=indent + INDENT / 2, fontSize=8)
                yield Paragraph(markup(token.content, MONO), code)
            case "hr":
                yield HRFlowable("100%", 0.5, color=RULE, spaceBefore=4, spaceAfter=4)
            case "table_open":
                inside = takewhile(lambda one: one.type != "table_close", tokens)
                yield from tables(_rows(inside, scratch), width - indent)


def _aligned(style: ParagraphStyle, token: Token) -> ParagraphStyle:
    return style.clone("", alignment=_ALIGNMENTS.get(str(token.attrGet("align")), TA_LEFT))


def _rows(tokens: Iterator[Token], scratch: Path) -> list[list[Cell]]:
    rows: list[list[Cell]] = []
    for token in tokens:
        if token.type == "tr_open":
            rows.append([])
        elif token.type in ("th_open", "td_open"):
            font = BOLD if token.tag == "th" else CELL.fontName
            style = _aligned(CELL.clone("", fontName=font, fontSize=8, leading=11), token)
            rows[-1].append(partial(_paragraph, next(tokens).children or (), style, scratch))
    return rows


def _paragraph(
    tokens: Sequence[Token],
    style: ParagraphStyle,
    scratch: Path,
    width: float,
    bullet: str | None = None,
) -> Paragraph:
    parts, depth = [], Counter[str](strong=style.fontName == BOLD)
    for token in tokens:
        depth[token.tag] += token.nesting
        font = MONO if token.type == "code_inline" else FACES[depth["strong"] > 0, depth["em"] > 0]
        if token.type == "formula":
            parts.append(_image(token.meta["formula"], style.fontSize, width, scratch))
            # A tall formula pushes the lines apart.
            style = style.clone("", autoLeading="max")
        elif token.type in ("softbreak", "hardbreak"):
            parts.append("<br/>" if token.type == "hardbreak" else " ")
        elif token.content:
            text = markup(token.content, font)
            parts.append(f"<strike>{text}</strike>" if depth["s"] else text)
    return Paragraph("".join(parts), style, bullet)


def _image(formula: Formula, size: float, width: float, scratch: Path) -> str:
    above, below = (math.ceil(part * PIXELS_PER_EM) for part in (formula.ascent, formula.descent))
    png = formula.png(PIXELS_PER_EM, above, below)
    path = scratch / f"{hash(png):x}.png"
    path.write_bytes(png)
    # One that is wider than its line shrinks to fit.
    size = min(size, (width - 1) / formula.width)
    pixel = size / PIXELS_PER_EM
    return (
        f'<img src="{escape(str(path))}" width="{formula.width * size:.3f}" '
        f'height="{(above + below) * pixel:.3f}" valign="{-below * pixel:.3f}"/>'
    )
