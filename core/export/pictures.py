"""Plots as PNG, SVG or PDF, each drawn afresh for the page."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from core.base.files import safe_names, write_bytes
from core.export.picture_options import PictureOptions
from core.export.plan import Plan
from core.export.sheet import draw_sheet
from core.figures.common.page import render
from core.figures.common.plot import Plot, S
from core.figures.studies.study_plots import StudyPlot, shown_plots
from core.studies.lab_results import LabResults
from core.studies.study import AnyStudy


def write_picture(
    kind: type[Plot[S]],
    scene: S,
    path: Path,
    cursor: float = math.inf,
    options: PictureOptions | None = None,
) -> None:
    file_format = path.suffix[1:].lower()
    if options:
        data = draw_sheet(kind, scene, file_format, options, cursor)
    else:
        data = render(kind, scene, file_format, cursor)
    write_bytes(data, path)


@dataclass(frozen=True)
class Illustration:
    """A study's plot, on a lab's results."""

    name: str
    title: str
    kind: type[Plot[Any]]
    scene: Callable[[], Any]


def illustrations(
    results: LabResults, index: int, hidden: Collection[str] = ()
) -> Iterator[Illustration]:
    """Without what a guided lab hides."""
    for study, plot in shown_plots(results.lab.experiments[index], hidden):
        scene = partial(_scene, results, index, study, plot)
        yield Illustration(plot.name, plot.title, plot.kind, scene)


def plan_pictures(
    folder: Path,
    results: LabResults,
    index: int,
    formats: Sequence[str],
    hidden: Collection[str],
    options: PictureOptions | None = None,
) -> Plan:
    pictures = list(illustrations(results, index, hidden))
    return {
        folder / f"{name}.{file_format}": partial(_write_plot, one.kind, one.scene, options)
        for name, one in zip(safe_names(one.name for one in pictures), pictures, strict=True)
        for file_format in formats
    }


def _scene(results: LabResults, index: int, study: AnyStudy, plot: StudyPlot) -> Any:
    return plot.scene(results.of(study, index))


def _write_plot(
    kind: type[Plot[S]], scene: Callable[[], S], options: PictureOptions | None, path: Path
) -> None:
    write_picture(kind, scene(), path, options=options)
