"""What a study is: a way of running a problem many times.

Its settings are a section of the lab file (`core.lab.sections`). From them come its jobs, each
at a place, such as the position of the run that it repeats. Each job gives a part, and the parts
make its result. From that come its JSON, its tables, its words in the report and, in
`core.figures.studies`, its plots.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from core.base.blocks import Paragraph, Table
from core.base.i18n import tr, tr_count
from core.lab.model import Experiment, Lab
from core.lab.sections import SECTIONS, declared_sections
from core.lab.study_section import Declared, StudySection
from core.studies.jobs import Job
from core.tables.csvfile import Dialect


class Part(Protocol):
    @property
    def running(self) -> bool: ...


P = TypeVar("P", bound=Part)
R = TypeVar("R")
# What a study can say: the report, the command line and the window can each show both.
Finding = Paragraph | Table


class Output(NamedTuple):
    """A file, planned before there is a result to write in it."""

    name: str
    # It is sent to another process, so it cannot be a lambda.
    write: Callable[[Any, Dialect, Path], None]


class Action(NamedTuple):
    """An edit that a study offers beside its result."""

    title: str
    edit: Callable[[Experiment], Experiment]
    # The parts of a guided lab that it would change.
    changes: tuple[str, ...]
    # The menu that holds it, if it has no button of its own.
    menu: str = ""
    # For one that shows a single run of the study: the lab's seed for it.
    seed: int | None = None


class Study(ABC, Generic[P, R]):
    key: str
    # Whether the `run` command prints it. If not, it is computed only for files and JSON.
    is_printed = True

    @property
    def section(self) -> StudySection:
        return next(section for section in SECTIONS if section.key == self.key)

    @abstractmethod
    def jobs(self, experiment: Experiment, seed: int) -> dict[int, Hashable]:
        """By place, a key that is equal for any two jobs that must give the same numbers."""

    @abstractmethod
    def start(self, experiment: Experiment, seed: int, place: int) -> Job[P]: ...

    def compute(self, lab: Lab, experiment: Experiment, places: Collection[int]) -> dict[int, P]:
        """One job after another, since each uses every core."""
        return {place: self.start(experiment, lab.seed, place).finish() for place in places}

    @abstractmethod
    def result(self, experiment: Experiment, seed: int, parts: dict[int, P]) -> R: ...

    def concealing(self, result: R, hidden: tuple[str, ...]) -> R:
        """Without what a guided lab hides. Files, JSON and the report get only this."""
        return result

    def runs_at(self, experiment: Experiment, places: Collection[int]) -> Collection[int]:
        """The runs that the jobs at these places repeat, in a study that repeats runs."""
        return places

    def is_kept(self, part: P) -> bool:
        """Whether an export takes this part from the window as it stands."""
        return not part.running

    @abstractmethod
    def add_json(self, result: R, entry: dict[str, Any]) -> None:
        """To the experiment's entry."""

    @abstractmethod
    def tables(self, experiment: Experiment) -> Iterator[Output]:
        """CSV files. Their names have no suffix, and may hold anything that a user typed."""

    def files(self, experiment: Experiment) -> Iterator[Output]:
        """Any others, with whole names that are safe."""
        yield from ()

    def lab_tables(self, hidden: Collection[str]) -> Iterator[Output]:
        """CSV files of the whole lab, written from a list of every experiment's result."""
        yield from ()

    @abstractmethod
    def report(self, result: R, hidden: Collection[str]) -> Iterator[Finding]:
        """What it found, for people. `hidden` is what a guided lab hides."""

    def printed(self, result: R) -> Iterator[Finding]:
        return self.report(result, ())

    @abstractmethod
    def contents(self, experiment: Experiment, kept: int) -> list[str]:
        """A few words for the list of what goes into a hand-in; none if there is nothing."""


@dataclass(frozen=True, eq=False)
class StudyResult(Generic[P]):
    experiment: Experiment
    seed: int
    parts: dict[int, P]


class DeclaredStudy(Study[P, StudyResult[P]]):
    """One whose section is `Declared`. It has a job for each run that is switched on."""

    @property
    def section(self) -> Declared:
        return next(section for section in declared_sections() if section.key == self.key)

    def jobs(self, experiment: Experiment, seed: int) -> dict[int, Hashable]:
        if not self.section.is_in(experiment):
            return {}
        settings, runs = self.section.settings(experiment).items(), experiment.active_runs()
        return {index: (experiment.numbers_of(run, seed), *settings) for index, run in runs.items()}

    def result(self, experiment: Experiment, seed: int, parts: dict[int, P]) -> StudyResult[P]:
        return StudyResult(experiment, seed, parts)

    def contents(self, experiment: Experiment, kept: int) -> list[str]:
        return [tr(self.section.title)] if self.jobs(experiment, 0) else []

    def actions(self, result: StudyResult[P]) -> Iterator[Action]:
        yield from ()

    def progress(self, result: StudyResult[P]) -> str:
        """While it runs."""
        return tr("Running…")


AnyStudy = Study[Any, Any]


def stopped_words(count: int) -> list[str]:
    text = tr_count("{n} stopped, as it stands", "{n} stopped, as they stand", count, n=count)
    return [text] if count else []


def studies() -> dict[str, AnyStudy]:
    return {one.key: import_module(f"core.studies.{one.key}_study").STUDY for one in SECTIONS}


def studies_in(experiment: Experiment, hidden: Collection[str] = ()) -> list[AnyStudy]:
    shown = (study for key, study in studies().items() if key not in hidden)
    return [study for study in shown if study.section.is_in(experiment)]
