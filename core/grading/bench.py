"""What one question's key can ask about: an experiment in one variant, and its runs. Nothing is
run until it is asked for."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

from core.base.errors import InputError
from core.base.i18n import tr
from core.engine.trace import RUN_BYTES
from core.lab.calculation import Words, as_whole, calculate
from core.lab.model import Experiment, Lab, RunSpec
from core.lab.multistart_section import read_multistart
from core.lab.multistart_spec import MultiStart
from core.lab.questions import Question, key_run_name
from core.lab.run_section import read_run
from core.lab.templates import drawn
from core.lab.variables import rounded
from core.problems import Problem
from core.settings.toml_section import Context, Section, nearest, quoted
from core.studies.multistart.comparison import MultiStartComparison
from core.studies.multistart_study import MULTISTARTS
from core.studies.runs.results import RunJob, RunResult

T = TypeVar("T")

# The run that a task's `test` is about.
STUDENT = "student"
_REMEMBERED = 12


class Doubt(NamedTuple):
    """Why a value that could be worked out may still make no sense."""

    text: str
    # If not, the author may well have meant it.
    is_grave: bool = True


class Memory:
    """The latest results, which variants share wherever their numbers are the same."""

    def __init__(self) -> None:
        self._results: dict[Hashable, Any] = {}

    def of(self, key: Hashable, compute: Callable[[], T]) -> T:
        result: T = self._results.pop(key) if key in self._results else compute()
        self._results = dict([*self._results.items(), (key, result)][-_REMEMBERED:])
        return result


@dataclass(frozen=True)
class Bench:
    # As it was handed out to one student.
    lab: Lab
    question: Question
    experiment: Experiment
    words: Words
    memory: Memory
    student: tuple[RunSpec, RunResult] | None = None
    doubts: list[Doubt] = field(default_factory=list)
    # The key's own runs that are being read, since their settings may be formulas too.
    reading: tuple[int, ...] = ()

    @property
    def problem(self) -> Problem:
        return self.experiment.problem

    def value(self, formula: str) -> Any:
        return calculate(formula, self.lab.values, self.words, self)

    def start_of(self, run: RunSpec) -> tuple[float, ...]:
        return self.experiment.start_of(run, self.lab.seed)

    @property
    def start(self) -> tuple[float, ...]:
        """Of the experiment's first run."""
        runs = self.experiment.runs
        return self.start_of(runs[0] if runs else RunSpec("", {}))

    def run(self, name: Any) -> RunSpec:
        if self.student and isinstance(name, str) and name == STUDENT:
            return self.student[0]
        found = self._find(name, "run", self.experiment.runs, self.experiment.run_names())
        if isinstance(found, Section):
            found = read_run(found, self.problem)
            found = replace(found, start=found.start or self.start)
        if obstacle := found.method.obstacle(self.problem):
            raise InputError(obstacle)
        return found

    def result(self, run: RunSpec) -> RunResult:
        if self.student and run is self.student[0]:
            return self.student[1]
        experiment, seed = self.experiment, self.lab.seed
        return self.memory.of(
            experiment.numbers_of(run, seed),
            lambda: RunJob(experiment, run, seed, RUN_BYTES).finish(),
        )

    def multistart(self, name: Any) -> MultiStartComparison:
        own, seed = self.experiment, self.lab.seed
        found = self._find(name, "multistart", own.multistarts, own.multistart_names())
        spec = read_multistart(found, self.problem) if isinstance(found, Section) else found
        alone = replace(own, multistarts=(spec,))
        return self.memory.of(
            MULTISTARTS.jobs(alone, seed)[0],
            lambda: MULTISTARTS.result(alone, seed, MULTISTARTS.compute(self.lab, alone, [0])),
        )

    def _find(self, name: Any, kind: str, own: Sequence[T], names: Sequence[str]) -> T | Section:
        """By its position among the experiment's; or by name among the question's own, then the
        experiment's, and then those of the other questions."""
        if not isinstance(name, str):
            if not own:
                raise InputError(tr("the experiment has no {section}", section=f"[[{kind}]]"))
            return own[as_whole(name, 1, len(own)) - 1]
        known: dict[str, Any] = {}
        for question in reversed(self.lab.questions):
            known |= _by_name(question, kind)
        for one, its_name in zip(own, names, strict=True):
            assert isinstance(one, RunSpec | MultiStart)
            template = one.templates.get(("name",))
            known[(template and template.text) or its_name] = one
        known |= _by_name(self.question, kind)
        if name not in known:
            raise InputError(
                tr("there is no {section} called {name}; the nearest is {nearest}",
                   section=f"[[{kind}]]", name=quoted(name),
                   nearest=quoted(nearest(name, known or [""])))
            )  # fmt: skip
        found: T | Mapping[str, Any] = known[name]
        return self._drawn(found, f"{kind} {quoted(name)}") if isinstance(found, Mapping) else found

    def _drawn(self, keys: Mapping[str, Any], place: str) -> Section:
        section = Section(keys, place, Context(seed=self.lab.seed))
        if id(keys) in self.reading:
            section.fail(tr("its settings depend on its own results"))
        inner = replace(self, reading=(*self.reading, id(keys)))
        return drawn(section, self.lab.values, lambda text: rounded(inner.value(text), text))[0]


def _by_name(question: Question, kind: str) -> dict[str, Mapping[str, Any]]:
    listed = question.key.runs if kind == "run" else question.key.multistarts
    return {key_run_name(keys): keys for keys in reversed(listed)}
