"""A study's settings: how they are read from a lab file, held in an experiment, and written."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from core.base.i18n import tr
from core.lab.model import Experiment
from core.lab.toml_text import Stated
from core.problems import Problem
from core.settings.parameters import Parameter, Settings
from core.settings.toml_section import Section


class StudySection(ABC):
    # The study's name in lab files, and in those of its modules.
    key: str
    # Whether it runs the experiment's runs again, as a sweep does. It is then handed in with
    # them, can be hidden by its key, and is left out of an export if they were stopped.
    repeats_runs = False
    # Whether its keys are within another study's section, which reads and writes them.
    is_nested = False

    def is_in(self, experiment: Experiment) -> bool:
        """If not, it adds nothing to any output."""
        return True

    def read(self, section: Section, experiment: Experiment) -> Experiment:
        """Add what the experiment's own section says of this study."""
        return experiment

    def write(self, experiment: Experiment) -> Iterator[Stated]:
        yield from ()

    def describe(self, experiment: Experiment, hidden: Collection[str]) -> Iterator[Stated]:
        """For the report: under titles, and without what a guided lab hides."""
        yield from ()

    @abstractmethod
    def without(self, experiment: Experiment) -> Experiment: ...

    def sparing(self, experiment: Experiment, runs: Collection[int]) -> Experiment:
        """So that it does not repeat these runs."""
        return self.without(experiment)


class Declared(StudySection):
    """`[experiment.KEY]`, for a study of the runs whose settings are declared parameters."""

    repeats_runs = True
    # Whether the window gives it a button, besides its place under Explore.
    has_button = False

    def __init__(self, key: str, title: str, parameters: Sequence[Parameter]) -> None:
        self.key, self.title, self.parameters = key, title, parameters

    def obstacle(self, problem: Problem) -> str:
        """Why it cannot be run on this problem, if it cannot."""
        return ""

    def parameters_for(self, problem: Problem) -> Sequence[Parameter]:
        """Those that its form offers."""
        return self.parameters

    def edited(self, experiment: Experiment, key: str, value: object) -> Experiment:
        """After a change in its form. Raises InputError if that cannot be run."""
        return self.with_settings(experiment, {**self.settings(experiment), key: value})

    def read_settings(self, section: Section, experiment: Experiment) -> Settings:
        """A subclass may check them against the experiment. Lists are held as tuples."""
        section.allow([one.key for one in self.parameters])
        return section.settings(self.parameters)

    def settings(self, experiment: Experiment) -> Settings:
        """The experiment's, or else the defaults."""
        return experiment.studies.get(self.key) or self.read_settings(Section({}), experiment)

    def with_settings(self, experiment: Experiment, settings: Settings) -> Experiment:
        return replace(experiment, studies={**experiment.studies, self.key: settings})

    def is_in(self, experiment: Experiment) -> bool:
        return self.key in experiment.studies and not self.obstacle(experiment.problem)

    def read(self, section: Section, experiment: Experiment) -> Experiment:
        if self.key not in section:
            return experiment
        keys = section.table(self.key)
        if obstacle := self.obstacle(experiment.problem):
            keys.fail(obstacle)
        return self.with_settings(experiment, self.read_settings(keys, experiment))

    def write(self, experiment: Experiment) -> Iterator[Stated]:
        if self.is_in(experiment):
            yield f"[experiment.{self.key}]", dict(self.settings(experiment))

    def describe(self, experiment: Experiment, hidden: Collection[str]) -> Iterator[Stated]:
        if self.is_in(experiment) and self.key not in hidden:
            yield tr(self.title), dict(self.settings(experiment))

    def without(self, experiment: Experiment) -> Experiment:
        others = {key: one for key, one in experiment.studies.items() if key != self.key}
        return replace(experiment, studies=others)
