"""Matplotlib's drawing surface, with its fonts in memory.

Left to itself, Matplotlib reads the font's file a hundred times for one label. That is three times
as slow, and each read hands the GIL to any busy worker, and waits to get it back.
"""

import io
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

from matplotlib import get_data_path
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.ft2font import FT2Font


class QuickAgg(FigureCanvasAgg):
    """For the window's thread alone."""

    def get_renderer(self) -> RendererAgg:
        renderer: RendererAgg = cast(Any, super()).get_renderer()
        vars(renderer)["_prepare_font"] = partial(_prepared, renderer.dpi)
        return renderer


def _prepared(dpi: float, wanted: FontProperties) -> FT2Font:
    font = _in_memory(findfont(wanted))
    font.clear()
    font.set_size(wanted.get_size_in_points(), dpi)
    return font


@cache
def _in_memory(path: str) -> FT2Font:
    return FT2Font(io.BytesIO(Path(path).read_bytes()), _fallback_list=[_last_resort()])


@cache
def _last_resort() -> FT2Font:
    """A sign for each script that the font lacks, as Matplotlib has it."""
    font = FT2Font(str(Path(get_data_path(), "fonts", "ttf", "LastResortHE-Regular.ttf")))
    font.set_charmap(0)
    return font
