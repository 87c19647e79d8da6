"""Plots as PNG, SVG or PDF, each drawn afresh for the page."""

import io
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from core.base.files import replacing, safe_names
from core.export.plan import Plan
from core.figures import plots_for
from core.figures.common.plot import Plot, S
from core.figures.common.scene import RunsScene, Scene, scene_of
from core.figures.studies.basins import Basins
from core.figures.studies.fit import fit_plots
from core.figures.studies.outcome_charts import (
    BestByEvaluations,
    BestByStarts,
    FinalValues,
    ProfileChart,
)
from core.figures.studies.sweep import sweep_plot, without_limits
from core.figures.studies.training import SurfaceAround, TrainingCurves
from core.lab.model import RunSpec
from core.problems.network.metrics import Assessment
from core.studies.lab_results import LabResults
from core.studies.multistart.scene import MultiStartScene, multistart_scene
from core.studies.sweep.results import SweepResult
from core.studies.training.surface_slice import SurfaceSlice, surface_slice

DOTS_PER_INCH = 200
MOST_TARGETS = 8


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


@dataclass(frozen=True)
class Illustration:
    # For its file; and which run or multi-start it is of, for people.
    name: str
    subject: str
    kind: type[Plot[Any]]
    scene: Callable[[], Any]


def illustrations(
    book: LabResults, index: int, hidden: Collection[str] = ()
) -> Iterator[Illustration]:
    """Without what a guided lab hides."""
    for one in _every_illustration(book, index):
        part = one.kind.part
        if part == "sweep" and "theory" in hidden:
            one = replace(one, scene=partial(_sweep_without_limits, one.scene))
        if part not in hidden:
            yield one


def _sweep_without_limits(sweep: Callable[[], SweepResult]) -> SweepResult:
    return without_limits(sweep())


def _every_illustration(book: LabResults, index: int) -> Iterator[Illustration]:
    experiment = book.lab.experiments[index]
    problem, names, titles = experiment.problem, experiment.run_names(), experiment.run_titles()
    if problem.dataset:
        yield Illustration("curves", "", TrainingCurves, partial(_runs_scene, book, index))
    elif experiment.runs or not experiment.multistarts:
        for kind in plots_for(problem):
            yield Illustration(kind.key, "", kind, partial(_scene, book, index))
    for run, spec in experiment.active_runs().items():
        for suffix, kind, scene in _of_run(book, index, run, spec):
            yield Illustration(f"{names[run][:40]}-{suffix}", titles[run], kind, scene)
    for place, name in enumerate(experiment.multistart_names()):
        picture, title = (
            partial(_picture, book, index, place),
            experiment.multistart_titles()[place],
        )
        for kind in (Basins, FinalValues):
            yield Illustration(f"{name[:44]}-{kind.key}", title, kind, picture)
        shared: list[type[Plot[Any]]] = [BestByStarts, BestByEvaluations]
        shared += [] if problem.validation else [ProfileChart]
        for kind in shared if place == 0 else ():
            yield Illustration(kind.key, "", kind, picture)


def _of_run(
    book: LabResults, index: int, run: int, spec: RunSpec
) -> Iterator[tuple[str, type[Plot[Any]], Callable[[], Any]]]:
    if dataset := (problem := book.lab.experiments[index].problem).dataset:
        count = min(len(dataset.target_columns), MOST_TARGETS)
        for kind in fit_plots(problem):
            for focus in range(count) if count > 1 else [None]:
                suffix = kind.key if focus is None else f"{kind.key}-{focus + 1}"
                yield suffix, kind, partial(_assessment, book, index, run, focus)
        if problem.size > 1:
            yield "surface", SurfaceAround, partial(_landscape, book, index, run)
    if spec.sweep:
        yield "sweep", sweep_plot(len(spec.sweep.axes)), partial(book.sweep, index, run)


def plan_pictures(
    folder: Path, book: LabResults, index: int, formats: Sequence[str], hidden: Collection[str]
) -> Plan:
    pictures = list(illustrations(book, index, hidden))
    return {
        folder / f"{name}.{file_format}": partial(_write_plot, one.kind, one.scene)
        for name, one in zip(safe_names(one.name for one in pictures), pictures, strict=True)
        for file_format in formats
    }


@lru_cache(maxsize=1)
def _scene(book: LabResults, index: int) -> Scene:
    return scene_of(book.solution(index))


def _assessment(book: LabResults, index: int, run: int, focus: int | None) -> Assessment:
    return replace(book.assessment(index, run), focus=focus)


def _runs_scene(book: LabResults, index: int) -> RunsScene:
    return RunsScene(book.solution(index), 0)


@lru_cache(maxsize=1)
def _landscape(book: LabResults, index: int, run: int) -> SurfaceSlice:
    experiment = book.lab.experiments[index]
    surface = experiment.runs[run].method.surface(experiment.problem)
    return surface_slice(surface, run, book.solution(index).results[run])


@lru_cache(maxsize=2)
def _picture(book: LabResults, index: int, place: int) -> MultiStartScene:
    return replace(multistart_scene(book.findings(index)), index=place)


def _write_plot(kind: type[Plot[S]], scene: Callable[[], S], path: Path) -> None:
    write_picture(kind, scene(), path)
