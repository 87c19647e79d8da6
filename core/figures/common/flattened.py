"""Artists that are drawn once, and from then on copied as pixels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure


class Flattened(Artist):
    """For the window, and for as long as the figure keeps its size."""

    def __init__(self, artists: Sequence[Artist], figure: Figure) -> None:
        super().__init__()
        renderer = RendererAgg(int(figure.bbox.width), int(figure.bbox.height), figure.dpi)
        for artist in artists:
            artist.draw(renderer)
        self._pixels = np.asarray(renderer.buffer_rgba())[::-1].copy()

    def draw(self, renderer: Any) -> None:
        renderer.draw_image(renderer.new_gc(), 0, 0, self._pixels)
