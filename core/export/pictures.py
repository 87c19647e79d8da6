"""Plots as PNG, SVG or PDF, each drawn afresh for the page."""

import io
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from core.export.folder import Plan
from core.figures import plots_for
from core.figures.plot import Plot
from core.figures.scene import Scene, scene_of
from core.files import replacing
from core.results import Solution

DOTS_PER_INCH = 200


def page_figure(kind: type[Plot], scene: Scene) -> Figure:
    figure = Figure(figsize=kind.page_size)
    plot = kind(figure, for_page=True)
    plot.show(scene)
    plot.seek(scene.cursor)
    plot.add_legend()
    return figure


def render(kind: type[Plot], scene: Scene, file_format: str) -> bytes:
    data = io.BytesIO()
    page_figure(kind, scene).savefig(
        data, format=file_format, dpi=DOTS_PER_INCH, bbox_inches="tight", pad_inches=0.1
    )
    return data.getvalue()


def write_picture(kind: type[Plot], scene: Scene, path: Path) -> None:
    data = render(kind, scene, path.suffix[1:].lower())
    with replacing(path) as file:
        file.write(data)


def plan_pictures(folder: Path, solution: Solution, formats: Sequence[str]) -> Plan:
    scene = scene_of(solution)
    return {
        folder / f"{kind.key}.{file_format}": partial(write_picture, kind, scene)
        for kind in plots_for(solution.experiment.problem)
        for file_format in formats
    }
