"""The pages: a title, the blocks in order, and a footer."""

import io
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    BaseDocTemplate,
    CondPageBreak,
    Flowable,
    Frame,
    HRFlowable,
    Image,
    PageTemplate,
    Paragraph,
    Table,
)

from core import VERSION
from core.base import blocks
from core.base.i18n import language
from core.base.palette import ACCENT
from core.export.pdf import text
from core.export.pdf.instructions import instructions
from core.export.pdf.tables import Cell, tables

# A4 is narrower than Letter and Letter shorter, so the margins fit both. In points.
MARGIN = 52.0
WIDTH, HEIGHT = (side - 2 * MARGIN for side in A4)
PICTURE_HEIGHT, GUTTER = 205.0, 10.0


def typeset(title: str, author: str, subtitle: str, contents: Iterable[blocks.Block]) -> bytes:
    for font in (text.SANS, text.BOLD):
        text.letters_of(font)
    footer = f"Ladera {VERSION} · {textwrap.shorten(author, 60, placeholder='…')}".strip(" ·")

    def add_footer(canvas: Canvas, _: BaseDocTemplate) -> None:
        line = _plain(f"{footer} · {canvas.getPageNumber()}", text.SMALL)
        line.drawOn(canvas, MARGIN, MARGIN - 8 - line.wrap(WIDTH, MARGIN)[1])

    data, frame = io.BytesIO(), Frame(MARGIN, MARGIN, WIDTH, HEIGHT, 0, 0, 0, 0)
    document = BaseDocTemplate(
        data, pagesize=A4, pageTemplates=[PageTemplate(frames=[frame], onPage=add_footer)],
        title=title, author=author, subject="", creator=f"Ladera {VERSION}", lang=language(),
        initialFontName=text.SANS,
    )  # fmt: skip
    story: list[Flowable] = [
        _plain(title, text.TITLE),
        _plain(author, text.AUTHOR),
        _plain(subtitle, text.SMALL),
        HRFlowable("100%", 1, color=ACCENT, spaceBefore=7, spaceAfter=5),
    ]
    with TemporaryDirectory() as scratch:
        for block in contents:
            story += _flowables(block, Path(scratch))
        document.build(story)
    return data.getvalue()


def _flowables(block: blocks.Block, scratch: Path) -> Iterator[Flowable]:
    match block:
        case blocks.Heading(words, level):
            yield CondPageBreak(100)
            yield _plain(words, text.HEADINGS[level])
        case blocks.Paragraph(words, lead):
            # A line at a time: ReportLab sets all that is left of a paragraph at each page.
            *lines, last = (text.markup(line or " ") for line in words.splitlines() or [""])
            bold = f"{text.markup(lead, text.BOLD)} " if lead else ""
            close = text.BODY.clone("", spaceAfter=0)
            for line, style in (*((one, close) for one in lines), (last, text.BODY)):
                yield Paragraph(bold + line, style)
                bold = ""
        case blocks.Markdown(source):
            yield from instructions(source, WIDTH, scratch)
        case blocks.Table(headings, rows):
            cells = [[_cell(words, text.CELL) for words in row] for row in rows]
            yield from tables([[_cell(h, text.COLUMN_HEADING) for h in headings], *cells], WIDTH)
        case blocks.Pictures(pictures):
            yield from (_side_by_side(pictures[k : k + 2]) for k in range(0, len(pictures), 2))


def _plain(words: str, style: ParagraphStyle) -> Paragraph:
    return Paragraph(text.markup(words, style.fontName), style)


def _cell(words: str, style: ParagraphStyle) -> Cell:
    # Several targets' scores stay on one line, and their baselines may go below.
    joined = re.sub(r"(?<=\d) / (?=[-\d])", "\u00a0/\u00a0", words)
    return lambda _: _plain(joined, style)


def _side_by_side(pictures: Sequence[tuple[str, bytes]]) -> Table:
    width = WIDTH / 2
    captions = [_plain(caption, text.SMALL) for caption, _ in pictures]
    images = [
        Image(io.BytesIO(png), width - GUTTER, PICTURE_HEIGHT, kind="proportional")
        for _, png in pictures
    ]
    whole = (0, 0), (-1, -1)
    style: list[Any] = [("VALIGN", *whole, "TOP"), ("LEFTPADDING", *whole, 0), ("NOSPLIT", *whole)]
    return Table(
        [captions, images], [width] * len(pictures), style=style, hAlign="LEFT", spaceBefore=4
    )
