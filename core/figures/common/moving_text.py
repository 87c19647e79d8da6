"""Text that may change at every frame, such as a note that names the iteration."""

import math
import re
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from numpy.typing import NDArray

# In sizes of the font: the height of a line, and how much of that is under the baseline.
LINE, DESCENT = 1.2, 0.25
_PIECES = re.compile(r"\d|\D+")


class MovingText(Text):
    """Centred lines, level or upright. Setting a new line takes Matplotlib milliseconds, so
    while it is `animated` it is pasted together from pictures of its digits and phrases."""

    def draw(self, renderer: Any) -> None:
        if not self.get_animated():
            super().draw(renderer)
            return
        if not (self.get_visible() and self.get_text()):
            return
        look = self.get_fontsize(), renderer.dpi, to_rgba(self.get_color())
        lines = [
            np.hstack([_picture(piece, *look) for piece in _PIECES.findall(line or " ")])
            for line in self.get_text().split("\n")
        ]
        x, y = self.get_transform().transform(self.get_position())
        pitch, context = len(lines[0]), renderer.new_gc()
        above = len(lines) * pitch if self.get_verticalalignment() == "bottom" else 0
        for row, line in enumerate(lines):
            half, bottom = line.shape[1] / 2, above - (row + 1) * pitch
            if self.get_rotation():
                line, left, low = np.rot90(line), x - bottom - pitch, y - half
            else:
                left, low = x - half, y + bottom
            renderer.draw_image(context, round(left), round(low), line[::-1])


@lru_cache(maxsize=256)
def _picture(text: str, points: float, dpi: float, colour: Any) -> NDArray[np.uint8]:
    font, size = FontProperties(size=points), points * dpi / 72
    measure: Any = RendererAgg(1, 1, dpi).get_text_width_height_descent
    # Between bars, so that the space at its ends counts.
    width = measure(f"|{text}|", font, False)[0] - measure("||", font, False)[0]
    height = math.ceil(LINE * size - 0.25)
    renderer = RendererAgg(max(1, round(width)), height, dpi)
    context: Any = renderer.new_gc()
    context.set_foreground(colour)
    renderer.draw_text(context, 0, height - math.floor(DESCENT * size), text, font, 0)
    return np.array(renderer.buffer_rgba())
