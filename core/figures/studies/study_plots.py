"""Which plots a study has. `KEY_plots.py` lists them, for exports, the report and the window."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from core.base.i18n import tr
from core.figures.common.plot import Plot
from core.lab.model import Experiment
from core.studies.study import AnyStudy, studies_in


def _whole(result: Any) -> Any:
    return result


@dataclass(frozen=True)
class StudyPlot:
    # For its file; and which run or multi-start it is of, for people.
    name: str
    subject: str
    kind: type[Plot[Any]]
    # From the study's result to what the plot shows. It is sent to another process: no lambda.
    scene: Callable[[Any], Any] = _whole

    @property
    def title(self) -> str:
        return " · ".join(filter(None, (tr(self.kind.title), self.subject)))


def plots_of(study: AnyStudy, experiment: Experiment, hidden: Collection[str]) -> list[StudyPlot]:
    """`hidden` is what a guided lab hides."""
    return list(import_module(f"core.figures.studies.{study.key}_plots").plots(experiment, hidden))


def shown_plots(
    experiment: Experiment, hidden: Collection[str]
) -> Iterator[tuple[AnyStudy, StudyPlot]]:
    """Of all its studies, but for those that a guided lab hides."""
    for study in studies_in(experiment, hidden):
        plots = plots_of(study, experiment, hidden)
        yield from ((study, one) for one in plots if one.kind.part not in hidden)
