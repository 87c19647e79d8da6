"""Matplotlib's drawing surface, with its fonts in memory."""

from functools import partial
from typing import Any, cast

from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.ft2font import FT2Font

from core.figures.common.font_files import font_in_memory


class QuickAgg(FigureCanvasAgg):
    """For the window's thread alone."""

    def get_renderer(self) -> RendererAgg:
        renderer: RendererAgg = cast(Any, super()).get_renderer()
        vars(renderer)["_prepare_font"] = partial(_prepared, renderer.dpi)
        return renderer


def _prepared(dpi: float, wanted: FontProperties) -> FT2Font:
    font = font_in_memory(findfont(wanted), QuickAgg)
    font.clear()
    font.set_size(wanted.get_size_in_points(), dpi)
    return font
