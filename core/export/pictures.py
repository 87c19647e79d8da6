"""Plots as PNG, SVG or PDF, each drawn afresh for the page."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from core.base.files import replacing, safe_names
from core.export.plan import Plan
from core.figures.common.page import render
from core.figures.common.plot import Plot, S
from core.figures.studies.study_plots import StudyPlot, plots_of
from core.studies.lab_results import LabResults
from core.studies.study import AnyStudy, studies_in


def write_picture(kind: type[Plot[S]], scene: S, path: Path, cursor: float = math.inf) -> None:
    data = render(kind, scene, path.suffix[1:].lower(), cursor)
    with replacing(path) as file:
        file.write(data)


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
    experiment = results.lab.experiments[index]
    for study in studies_in(experiment, hidden):
        for plot in plots_of(study, experiment, hidden):
            if plot.kind.part not in hidden:
                scene = partial(_scene, results, index, study, plot)
                yield Illustration(plot.name, plot.title, plot.kind, scene)


def plan_pictures(
    folder: Path, results: LabResults, index: int, formats: Sequence[str], hidden: Collection[str]
) -> Plan:
    pictures = list(illustrations(results, index, hidden))
    return {
        folder / f"{name}.{file_format}": partial(_write_plot, one.kind, one.scene)
        for name, one in zip(safe_names(one.name for one in pictures), pictures, strict=True)
        for file_format in formats
    }


def _scene(results: LabResults, index: int, study: AnyStudy, plot: StudyPlot) -> Any:
    return plot.scene(results.of(study, index))


def _write_plot(kind: type[Plot[S]], scene: Callable[[], S], path: Path) -> None:
    write_picture(kind, scene(), path)
