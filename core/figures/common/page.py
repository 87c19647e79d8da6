"""A plot on a figure of its own, for a file or a notebook."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib import style
from matplotlib.figure import Figure

from core.figures.common.plot import STYLE, Plot, S

DOTS_PER_INCH = 200


@contextmanager
def styled() -> Iterator[None]:
    """Matplotlib's settings are Ladera's within it, and the user's again afterwards."""
    with style.context(["default", STYLE]):
        yield


class PageFigure(Figure):
    """Matplotlib reads some of its settings only as it draws, or as it writes a file."""

    def draw(self, renderer: Any) -> None:
        with styled():
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        # The legend hangs below the figure's edge.
        usual: Any = {"dpi": DOTS_PER_INCH, "bbox_inches": "tight", "pad_inches": 0.1}
        with styled():
            super().savefig(*arguments, **usual | options)

    def as_bytes(self, file_format: str, **options: Any) -> bytes:
        data = io.BytesIO()
        self.savefig(data, format=file_format, **options)
        return data.getvalue()

    def _repr_png_(self) -> bytes:
        """For a notebook in which pyplot has not been used."""
        return self.as_bytes("png", dpi=110)


def page_figure(kind: type[Plot[S]], scene: S, cursor: float = math.inf) -> PageFigure:
    with styled():
        figure = PageFigure(figsize=kind.page_size)
        plot = kind(figure, for_page=True)
        plot.show(scene)
        plot.seek(cursor)
        plot.add_legend()
    for artist in plot.moving():
        artist.set_animated(False)
    return figure


def render(kind: type[Plot[S]], scene: S, file_format: str, cursor: float = math.inf) -> bytes:
    return page_figure(kind, scene, cursor).as_bytes(file_format)
