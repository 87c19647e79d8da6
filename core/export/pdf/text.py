"""Fonts, styles, and the one way in which text enters ReportLab's markup."""

import re
import unicodedata
from functools import cache
from html import escape
from itertools import groupby
from pathlib import Path

import matplotlib
from reportlab.lib.colors import HexColor
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from core.base.palette import ACCENT, INK, MUTED

# Matplotlib's, so that the text matches the plots.
SANS, MONO, SYMBOLS = "DejaVuSans", "DejaVuSansMono", "STIXGeneral"
FACES = {
    (False, False): SANS,
    (True, False): f"{SANS}-Bold",
    (False, True): f"{SANS}-Oblique",
    (True, True): f"{SANS}-BoldOblique",
}
BOLD = FACES[True, False]


def _style(size: float, colour: str, font: str, before: float, after: float) -> ParagraphStyle:
    return ParagraphStyle(
        "", fontName=font, fontSize=size, leading=1.4 * size, textColor=HexColor(colour),
        spaceBefore=before, spaceAfter=after, bulletFontName=SANS, bulletFontSize=size,
    )  # fmt: skip


TITLE = _style(17, INK, BOLD, 0, 3)
AUTHOR = _style(12, INK, SANS, 0, 2)
HEADINGS = {1: _style(13, ACCENT, BOLD, 16, 5), 2: _style(10, ACCENT, BOLD, 11, 4)}
BODY = _style(8.5, INK, SANS, 0, 5)
SMALL = _style(7.5, MUTED, SANS, 0, 0)
CELL = _style(7, INK, SANS, 0, 0)
COLUMN_HEADING = _style(7, MUTED, SANS, 0, 0)


@cache
def letters_of(font: str) -> frozenset[str]:
    """Also makes the font known to ReportLab."""
    loaded = TTFont(font, Path(matplotlib.get_data_path(), "fonts", "ttf", f"{font}.ttf"))
    pdfmetrics.registerFont(loaded)
    return frozenset(map(chr, loaded.face.charToGlyph))


def markup(text: str, font: str = SANS) -> str:
    """Markup that shows this very text. A character that no font has appears as its code."""

    def font_for(letter: str) -> str | None:
        fonts = (font, SANS, SYMBOLS)
        return next((one for one in fonts if letter in letters_of(one) or letter == "\n"), None)

    text = unicodedata.normalize("NFC", "\n".join(text.splitlines())).expandtabs(4)
    # ReportLab would close up indents and runs of spaces. A long run may still be broken.
    text = re.sub(r"(?m)^ +| +(?= )", lambda run: "\u00a0" * len(run[0]), text)
    parts = []
    for name, letters in groupby(text, font_for):
        shown = "".join(letter if name else f"[U+{ord(letter):04X}]" for letter in letters)
        parts.append(f'<font name="{name or font}">{escape(shown, quote=False)}</font>')
    return "".join(parts).replace("\n", "<br/>")
