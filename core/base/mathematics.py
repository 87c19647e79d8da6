"""TeX mathematics as pictures, for the window and the report. Matplotlib sets it, without TeX."""

import io
import math
import re
import threading
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.image import imsave
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from core.base.palette import INK

LONGEST = 1000
# Lengths here are in ems: multiples of the size of the font.
WIDEST, TALLEST, PADDING = 80, 12, 0.06
_FONT = FontProperties(family=["DejaVu Sans"], math_fontfamily="dejavusans")
# Matplotlib has one parser for every thread.
_PARSER = threading.Lock()
# Common commands that Matplotlib knows by another name, or has no need of.
_SYNONYMS = {
    **{"le": r"\leq", "ge": r"\geq", "tfrac": r"\frac", "bm": r"\boldsymbol"},
    **{"lVert": r"\Vert", "rVert": r"\Vert", "lvert": r"\vert", "rvert": r"\vert"},
    **{"argmin": r"\arg\min", "argmax": r"\arg\max"},
    **dict.fromkeys(["displaystyle", "limits", "big", "Big", "bigl", "bigr"], " "),
}


@dataclass(frozen=True)
class Formula:
    # Its left edge is at x = 0, and its baseline at y = 0.
    outline: Path
    width: float
    ascent: float
    descent: float

    @lru_cache(maxsize=512)  # noqa: B019
    def png(self, pixels_per_em: float, above: int, below: int) -> bytes:
        """On a clear ground, with so many pixels above and below the baseline."""
        renderer = RendererAgg(math.ceil(self.width * pixels_per_em), above + below, 72)
        pen = renderer.new_gc()
        pen.set_linewidth(0)
        pen.set_snap(False)
        place = Affine2D().scale(pixels_per_em).translate(0, below)
        renderer.draw_path(pen, self.outline, place, to_rgba(INK))
        data = io.BytesIO()
        imsave(data, np.asarray(renderer.buffer_rgba()), format="png")
        return data.getvalue()


@lru_cache(maxsize=512)
def formula(tex: str) -> Formula | None:
    """None if it cannot be set whole, at a size that fits a page."""
    tex = re.sub(r"\\([A-Za-z]+)", lambda word: _SYNONYMS.get(word[1], word[0]), tex)
    # TeX lets a digit go without braces, as in \frac12.
    tex = re.sub(r"(\\d?frac) ?(\d)(\d)", r"\1{\2}{\3}", " ".join(tex.split()))
    font = get_font(findfont(_FONT))
    if len(tex) > LONGEST or not all(font.get_char_index(ord(letter)) for letter in tex):
        return None
    try:
        with _PARSER:
            vertices, codes = text_to_path.get_text_path(_FONT, f"${tex}$", ismath=True)
    except (ValueError, RecursionError, OverflowError):
        return None
    if not len(vertices):
        return None
    points = np.array(vertices) / text_to_path.FONT_SCALE
    # The point that closes a curve is a placeholder.
    inked = points[np.array(codes) != Path.CLOSEPOLY]
    (left, bottom), (right, top) = inked.min(axis=0) - PADDING, inked.max(axis=0) + PADDING
    ascent, descent = max(top, 0), max(-bottom, 0)
    if not (right - left <= WIDEST and ascent + descent <= TALLEST):
        return None
    return Formula(Path(points - (left, 0), codes), right - left, ascent, descent)
