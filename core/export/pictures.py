"""Plots as PNG, SVG or PDF, each drawn afresh for the page."""

import io
import math
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path

from matplotlib.figure import Figure

from core.export.folder import Plan
from core.figures import plots_for
from core.figures.plot import Plot, S
from core.figures.scene import Scene, scene_of
from core.files import replacing
from core.results import Workbook

DOTS_PER_INCH = 200


def page_figure(kind: type[Plot[S]], scene: S, cursor: float = math.inf) -> Figure:
    figure = Figure(figsize=kind.page_size)
    plot = kind(figure, for_page=True)
    plot.show(scene)
    plot.seek(cursor)
    plot.add_legend()
    return figure


def render(kind: type[Plot[S]], scene: S, file_format: str, cursor: float = math.inf) -> bytes:
    data = io.BytesIO()
    page_figure(kind, scene, cursor).savefig(
        data, format=file_format, dpi=DOTS_PER_INCH, bbox_inches="tight", pad_inches=0.1
    )
    return data.getvalue()


def write_picture(kind: type[Plot[S]], scene: S, path: Path, cursor: float = math.inf) -> None:
    data = render(kind, scene, path.suffix[1:].lower(), cursor)
    with replacing(path) as file:
        file.write(data)


def plan_pictures(folder: Path, book: Workbook, index: int, formats: Sequence[str]) -> Plan:
    return {
        folder / f"{kind.key}.{file_format}": partial(_write_plot, kind, book, index)
        for kind in plots_for(book.lab.experiments[index].problem)
        for file_format in formats
    }


_scene_of = lru_cache(maxsize=1)(scene_of)


def _write_plot(kind: type[Plot[Scene]], book: Workbook, index: int, path: Path) -> None:
    write_picture(kind, _scene_of(book.solution(index)), path)
