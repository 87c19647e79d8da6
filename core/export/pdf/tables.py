"""Tables that fit the page without breaking words."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.platypus import Flowable, Paragraph, Table

from core.base.palette import MUTED, RULE

# Lengths are in points.
PADDING = 3.5
# A short cell, such as "2.1 ms", is not wrapped, and a sentence is not squeezed into a sliver.
SHORT_LINE, MOST_LINES = 36, 2
# Lines break at words, and so are not quite full.
FULL = 0.85
# A heading taller than this is not repeated on each page.
TALLEST_HEADING = 120
# A cell's paragraph, for a column so many points wide.
Cell = Callable[[float], Paragraph]


def tables(rows: Sequence[Sequence[Cell]], width: float) -> Iterator[Flowable]:
    """The first row is the heading. Columns that do not fit go on in another table below, which
    repeats the first."""
    columns = list(zip(*rows, strict=True))
    sizes = [_sizes(column, width) for column in columns]
    bands = [[0]] if columns else []
    for index in range(1, len(columns)):
        if sum(sizes[one][0] for one in (*bands[-1], index)) > width:
            bands.append([0])
        bands[-1].append(index)
    for band in bands:
        widths = _share_out([sizes[index] for index in band], width)
        yield _table([[row[index] for index in band] for row in rows], widths)


def _sizes(column: Sequence[Cell], width: float) -> tuple[float, float]:
    """The least width that reads well, and the width at which only the heading wraps."""
    widest = 0.45 * width
    paragraphs = [cell(widest) for cell in column]
    word = max(paragraph.minWidth() for paragraph in paragraphs)
    line = max(map(_unbroken_width, paragraphs[1:]), default=0)
    least = min(max(word, min(line, SHORT_LINE), line / MOST_LINES / FULL), widest)
    # The spare point keeps rounding from breaking a word.
    return least + 2 * PADDING + 1, max(least, line) + 2 * PADDING + 1


def _unbroken_width(paragraph: Paragraph) -> float:
    return float(
        sum(
            part.cbDefn.width
            if hasattr(part, "cbDefn")
            else stringWidth(part.text, part.fontName, part.fontSize)
            for part in paragraph.frags
        )
    )


def _share_out(sizes: Sequence[tuple[float, float]], width: float) -> list[float]:
    """The widest columns wrap first; room to spare is shared by all."""
    low, high = 0.0, width
    while high - low > 0.01:
        limit = (low + high) / 2
        fits = sum(max(least, min(most, limit)) for least, most in sizes) <= width
        low, high = (limit, high) if fits else (low, limit)
    widths = [max(least, min(most, low)) for least, most in sizes]
    return [one + (width - sum(widths)) / len(widths) for one in widths]


def _table(rows: Sequence[Sequence[Cell]], widths: Sequence[float]) -> Table:
    inner = [width - 2 * PADDING for width in widths]
    cells = [[cell(room) for cell, room in zip(row, inner, strict=True)] for row in rows]
    heading = max(cell.wrap(room, 0)[1] for cell, room in zip(cells[0], inner, strict=True))
    whole = (0, 0), (-1, -1)
    style: list[Any] = [
        ("VALIGN", *whole, "TOP"),
        *((f"{side}PADDING", *whole, PADDING) for side in ("LEFT", "RIGHT")),
        ("TOPPADDING", *whole, 4),
        ("BOTTOMPADDING", *whole, 1),
        ("LINEBELOW", *whole, 0.4, RULE),
        ("LINEBELOW", (0, 0), (-1, 0), 0.6, MUTED),
    ]
    return Table(
        cells, widths, style=style, repeatRows=int(heading < TALLEST_HEADING and len(rows) > 1),
        splitInRow=40, hAlign="RIGHT", spaceBefore=6, spaceAfter=10,
    )  # fmt: skip
