"""Plots as PNG, SVG or PDF, each drawn afresh for the page."""

import io
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from core.data.landscape import Landscape, landscape_of
from core.export.folder import Plan
from core.figures import plots_for
from core.figures.basins import Basins
from core.figures.fit import fit_plots
from core.figures.outcome_charts import BestByEvaluations, BestByStarts, FinalValues, ProfileChart
from core.figures.plot import Plot, S
from core.figures.scene import RunsScene, Scene, scene_of
from core.figures.sweep import sweep_plot
from core.figures.training import SurfaceAround, TrainingCurves
from core.files import replacing, safe_names
from core.multistart.picture import Picture, picture_of
from core.problems import TableNetwork
from core.workbook import Workbook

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


def pictures_of(book: Workbook, index: int) -> list[tuple[str, type[Plot[Any]], Callable[[], Any]]]:
    """An experiment's plots: a name, the kind, and what computes its scene."""
    experiment = book.lab.experiments[index]
    pictures: list[tuple[str, type[Plot[Any]], Callable[[], Any]]] = []
    if isinstance(problem := experiment.problem, TableNetwork):
        pictures.append((TrainingCurves.key, TrainingCurves, partial(_runs_scene, book, index)))
        for run in experiment.active_runs():
            name, fit = experiment.run_names()[run][:44], partial(book.assessment, index, run)
            pictures += [(f"{name}-{kind.key}", kind, fit) for kind in fit_plots(problem)]
            if problem.size > 1:
                pictures.append(
                    (f"{name}-surface", SurfaceAround, partial(_landscape, book, index, run))
                )
    elif experiment.runs or not experiment.multistarts:
        scene = partial(_scene, book, index)
        pictures += [(kind.key, kind, scene) for kind in plots_for(experiment.problem)]
    for run, spec in experiment.active_runs().items():
        if spec.sweep:
            name, kind = (
                f"{experiment.run_names()[run][:48]}-sweep",
                sweep_plot(len(spec.sweep.axes)),
            )
            pictures.append((name, kind, partial(book.sweep, index, run)))
    for place, name in enumerate(experiment.multistart_names()):
        picture = partial(_picture, book, index, place)
        pictures += [(f"{name[:44]}-{kind.key}", kind, picture) for kind in (Basins, FinalValues)]
        if place == 0:
            shared = BestByStarts, BestByEvaluations, ProfileChart
            pictures += [(kind.key, kind, picture) for kind in shared]
    return pictures


def plan_pictures(folder: Path, book: Workbook, index: int, formats: Sequence[str]) -> Plan:
    pictures = pictures_of(book, index)
    names = safe_names(name for name, _, _ in pictures)
    return {
        folder / f"{name}.{file_format}": partial(_write_plot, kind, scene)
        for name, (_, kind, scene) in zip(names, pictures, strict=True)
        for file_format in formats
    }


@lru_cache(maxsize=1)
def _scene(book: Workbook, index: int) -> Scene:
    return scene_of(book.solution(index))


def _runs_scene(book: Workbook, index: int) -> RunsScene:
    return RunsScene(book.solution(index), 0)


@lru_cache(maxsize=1)
def _landscape(book: Workbook, index: int, run: int) -> Landscape:
    experiment = book.lab.experiments[index]
    surface = experiment.runs[run].method.surface(experiment.problem)
    return landscape_of(surface, run, book.solution(index).results[run])


@lru_cache(maxsize=2)
def _picture(book: Workbook, index: int, place: int) -> Picture:
    return replace(picture_of(book.findings(index)), index=place)


def _write_plot(kind: type[Plot[S]], scene: Callable[[], S], path: Path) -> None:
    write_picture(kind, scene(), path)
