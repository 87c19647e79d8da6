"""A plot on a sheet of an exact size, between its title and its legend.

A plot's margins are in points that suit 8-point lettering. So a larger font is had by laying the
plot out on a smaller sheet, and enlarging the whole.
"""

import io
import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from PIL import Image

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import tr
from core.export.picture_options import CM_PER_INCH, FONT_SIZE, PictureOptions
from core.figures.common.greyscale import turn_grey
from core.figures.common.legend import Legend
from core.figures.common.page import styled
from core.figures.common.plot import Plot, text_width

# In points, before enlarging: the least room for a plot, and the lettering above it.
SMALLEST = 130, 85
TITLE, SUBJECT, MARGIN = 10.5, 8.5, 3


class Sheet:
    """To be made and drawn within `styled()`."""

    def __init__(
        self, kind: type[Plot[Any]], scene: Any, options: PictureOptions, spare: float = 0
    ) -> None:
        """`spare` points are left empty at the top."""
        self.options, self.scale = options, options.font_size / FONT_SIZE.default
        self.figure = FigureCanvasAgg(Figure(kind.page_size)).figure
        self.plot = kind(self.figure, for_page=True)
        self.plot.in_grey = options.is_grey
        # What goes around the plot is known only once it has been shown.
        self.plot.show(scene)
        size = np.multiply(kind.page_size, 72)
        if options.size:
            size = np.multiply(options.size, 72 / CM_PER_INCH / self.scale)
        self.width, room = float(size[0]), size[0] - 2 * MARGIN
        lines = [(line, TITLE) for line in _wrapped(options.title, TITLE, room)]
        lines += [(line, SUBJECT) for line in _wrapped(self.plot.subject(), SUBJECT, room)]
        above = MARGIN + spare + sum(1.35 * points for _, points in lines)
        below = MARGIN + Legend.within(self.plot.legend_entries(), room).height
        self.height = float(size[1] if options.size else size[1] + above + below)
        inner = self.height - above - below
        if self.width < SMALLEST[0] or inner < SMALLEST[1]:
            raise InputError(
                tr("The lettering leaves no room for the plot. Enlarge it, or use a smaller font.")
            )
        self.figure.bbox_inches.set_points(np.array([[0, below], [self.width, below + inner]]) / 72)
        self.plot.show(scene)
        self.figure.patch.set_visible(False)
        inches = self.figure.dpi_scale_trans
        self.figure.add_artist(
            Rectangle((0, 0), self.width / 72, self.height / 72, transform=inches, zorder=-9,
                      facecolor="white", linewidth=0)
        )  # fmt: skip
        top = self.height - MARGIN - spare
        for line, points in lines:
            top -= 1.35 * points
            self.write(line, self.width / 2, top + 0.3 * points, size=points, ha="center")
        self._legend_top = (below - MARGIN / 2) / 72

    def write(self, text: str, x: float, y: float, **look: Any) -> Artist:
        """At so many points from the bottom left."""
        return self.figure.text(x / 72, y / 72, text, transform=self.figure.dpi_scale_trans, **look)

    def add_legend(self) -> None:
        legend = Legend.within(self.plot.legend_entries(), self.width - 2 * MARGIN)
        at = self.width / 144, self._legend_top
        legend.put_on(self.figure, "upper center", at, self.figure.dpi_scale_trans)

    def freeze(self, cursor: float) -> None:
        """As a still picture of that iteration."""
        self.plot.seek(cursor)
        self.add_legend()
        for artist in self.plot.moving():
            artist.set_animated(False)
        if self.options.is_grey:
            turn_grey(self.figure)

    @property
    def centimetres(self) -> tuple[float, float]:
        factor = self.scale * CM_PER_INCH / 72
        return self.width * factor, self.height * factor

    def painted(self, width: int, height: int) -> RendererAgg:
        self.figure.set_dpi(72 * width / self.width)
        renderer = RendererAgg(width, height, self.figure.dpi)
        self.figure.draw(renderer)
        return renderer

    def as_png(self, within: tuple[int, int] | None = None) -> bytes:
        """At its resolution, or as large as fits `within` so many pixels."""
        pixels = self.options.pixels(self.centimetres)
        if within:
            factor = min(within[0] / self.width, within[1] / self.height)
            pixels = max(1, round(self.width * factor)), max(1, round(self.height * factor))
        drawn = Image.fromarray(np.asarray(self.painted(*pixels).buffer_rgba()))
        # Rounding may leave a sliver uncovered.
        image, data = Image.new("RGB", pixels, "white"), io.BytesIO()
        image.paste(drawn, mask=drawn)
        image.save(data, "png", dpi=(self.options.dpi,) * 2)
        return data.getvalue()

    def as_svg(self) -> bytes:
        from matplotlib.backends.backend_svg import RendererSVG

        text: Any = io.StringIO()
        self._draw_with(RendererSVG(self.width, self.height, text, image_dpi=self._image_dpi))
        # The drawing is stretched to the size that the outermost element states.
        size = 'width="{:.6g}cm" height="{:.6g}cm"'.format(*self.centimetres)
        return re.sub(r'width="\S+pt" height="\S+pt"', size, text.getvalue(), count=1).encode()

    def as_pdf(self) -> bytes:
        from matplotlib.backends import backend_pdf

        pdf: Any = backend_pdf
        data, inches = io.BytesIO(), np.array([self.width, self.height]) / 72
        file = pdf.PdfFile(data)
        file.newPage(*(inches * self.scale).tolist())
        file.output(self.scale, 0, 0, self.scale, 0, 0, pdf.Op.concat_matrix)
        self._draw_with(pdf.RendererPdf(file, self._image_dpi, inches[1], inches[0]))
        file.finalize()
        file.close()
        return data.getvalue()

    def _draw_with(self, vectors: Any) -> None:
        self.figure.set_dpi(72)
        inches = self.width / 72, self.height / 72
        mixed: Any = MixedModeRenderer(self.figure, *inches, self._image_dpi, vectors)
        self.figure.draw(mixed)
        vectors.finalize()

    @property
    def _image_dpi(self) -> float:
        """For the pictures inside an SVG or PDF file, such as the basins."""
        self.options.pixels(self.centimetres)
        return float(self.options.dpi * self.scale)


def _wrapped(text: str, points: float, room: float) -> list[str]:
    """In lines that fit."""
    rest = notation.one_line(text)
    lines = []
    while rest:
        end = len(rest)
        while end > 1 and text_width(rest[:end], points) > room:
            space = rest.rfind(" ", 0, end)
            end = space if space > 0 else end - 1
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    return lines


def draw_sheet(
    kind: type[Plot[Any]],
    scene: Any,
    file_format: str,
    options: PictureOptions,
    cursor: float = math.inf,
    within: tuple[int, int] | None = None,
) -> bytes:
    """A file's contents. A preview is a PNG that fits `within` so many pixels."""
    with styled():
        sheet = Sheet(kind, scene, options)
        sheet.freeze(cursor)
        writers: dict[str, Callable[[], bytes]] = {
            "png": lambda: sheet.as_png(within),
            "svg": sheet.as_svg,
            "pdf": sheet.as_pdf,
        }
        return writers[file_format]()
