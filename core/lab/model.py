"""A lab: everything the user has set up, as a value. An edit makes a new one."""

import hashlib
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from core.base.errors import InputError
from core.base.i18n import N_, tr, tr_lab
from core.lab.answers import Pin
from core.lab.guide import NO_GUIDE, Guide, Texts
from core.lab.multistart_spec import MAX_NUMBERS, MultiStart, Starts
from core.lab.questions import Question, shown
from core.lab.sweep_spec import Sweep, sweepable
from core.lab.templates import KeyPath, Templates, without_defaults
from core.lab.variables import Variable, draw_values
from core.methods import METHODS, Method, method_for
from core.problems import Problem
from core.problems.map_view import Point, View
from core.problems.plane import FIXED, HESSIAN, PLANES, PRINCIPAL, SLICE
from core.settings.parameters import Number, Settings
from core.settings.toml_section import nearest, quoted

T = TypeVar("T")

MAX_RUNS, MAX_MULTISTARTS = 200, 8
# A multi-start of a slow method. Backpropagation needs some 200,000 updates to the paper's local
# minimum.
SLOW_STARTS, SLOW_ITERATIONS = 1024, 300_000
TABLE_STARTS = 16
MAX_NOTES = 20_000
RESTARTS = Number(
    "restarts", N_("Restarts"), 1, low=1, high=500, whole=True,
    help=N_("Train from this many starts, and keep the one with the lowest validation error."),
)  # fmt: skip
SEED = Number(
    "seed", N_("Seed"), 0, low=0, high=2**53, whole=True,
    help=N_("Decides every random choice, so that a lab always repeats exactly."),
)  # fmt: skip


def put(items: tuple[T, ...], index: int, item: T) -> tuple[T, ...]:
    return (*items[:index], item, *items[index + 1 :])


def numbered(names: Iterable[str]) -> list[str]:
    """Tell repeated names apart: a, a (2), a (3)."""
    seen: Counter[str] = Counter()
    result = []
    for name in names:
        seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result


@dataclass(frozen=True)
class RunSpec:
    method_key: str
    settings: Settings
    name: str = ""
    # None is the problem's own start.
    start: Point | None = None
    enabled: bool = True
    # What the paper reports for exactly these settings.
    paper_iterations: int | None = None
    paper_seconds: float | None = None
    sweep: Sweep | None = None
    restarts: int = 1
    # What has been typed in place of its rule, while that has a mistake.
    draft: str | None = None
    # Of those of its keys that are written with variables.
    templates: Templates = field(default_factory=dict)

    @property
    def method(self) -> Method:
        return method_for(self.method_key, self.settings)

    def checked(self, problem: Problem) -> "RunSpec":
        """Raises InputError if its sweep cannot be run."""
        if self.sweep:
            known = sweepable(self.method, self.settings)
            for axis in self.sweep.axes:
                axis.checked(known[axis.key])
            if self.sweep.points ** len(self.sweep.axes) * problem.size > MAX_NUMBERS:
                raise InputError(tr("too many points for a problem of this size"))
        return self

    def edited(self) -> "RunSpec":
        """Without what held only for it, and for its problem, as they were."""
        templates = without_defaults(self.templates)
        return replace(self, paper_iterations=None, paper_seconds=None, templates=templates)

    def changed(self, **changes: Any) -> "RunSpec":
        """With other numbers, to which the paper's figures no longer apply."""
        if replace(self, **changes) == self:
            return self
        run = replace(self, **changes).edited()
        return (
            run
            if run.sweep is None or run.sweep.suits(run.method, run.settings)
            else replace(run, sweep=None)
        )


@dataclass(frozen=True)
class Experiment:
    name: str
    problem: Problem
    runs: tuple[RunSpec, ...] = ()
    # None is the problem's own ranges, widened to show every start.
    view: View | None = None
    multistarts: tuple[MultiStart, ...] = ()
    # The settings of any other studies, by key.
    studies: Mapping[str, Settings] = field(default_factory=dict)
    # The map's plane, or empty for the one that suits the problem. If it follows the runs, `view`
    # gives only a slice's axes; its ranges are those of `zoom`, or with None hold the paths.
    plane: str = ""
    zoom: View | None = None
    # Of its problem, view and other studies. Its runs and multi-starts carry their own.
    templates: Templates = field(default_factory=dict)

    @property
    def all_templates(self) -> Templates:
        found = dict(self.templates)
        for place, owner in self.method_users.items():
            found |= {(*place, *path): one for path, one in owner.templates.items()}
        return found

    @property
    def method_users(self) -> dict[KeyPath, RunSpec | MultiStart]:
        """Its runs and multi-starts, by where they are in its section of a lab file."""
        return {
            **{("run", k): one for k, one in enumerate(self.runs)},
            **{("multistart", k): one for k, one in enumerate(self.multistarts)},
        }

    def start_of(self, run: RunSpec, seed: int) -> Point:
        return tuple(self.problem.default_start(seed).tolist()) if run.start is None else run.start

    def anchor(self, seed: int) -> Point:
        if self.problem.size <= 2:
            return (0.0,) * self.problem.size
        starts = (np.array(self.start_of(run, seed)) for run in self.active_runs().values())
        return tuple(
            self.problem.anchor(next(starts, self.problem.default_start(seed)), seed).tolist()
        )

    def active_runs(self) -> dict[int, RunSpec]:
        """By position: those that are switched on and can run on this problem."""
        usable = (run.enabled and not run.method.obstacle(self.problem) for run in self.runs)
        return {index: self.runs[index] for index, is_usable in enumerate(usable) if is_usable}

    def reseeded(self, seed: int) -> "Experiment":
        problem = self.problem.reseeded(seed)
        return self if problem is self.problem else replace(self, problem=problem)

    def run_names(self) -> list[str]:
        """For files; the same in every language."""
        return numbered(run.name or run.method_key for run in self.runs)

    def run_titles(self) -> list[str]:
        return numbered(tr_lab(run.name) or tr(run.method.title) for run in self.runs)

    def multistart_names(self) -> list[str]:
        return numbered(one.name or one.method_key for one in self.multistarts)

    def multistart_titles(self) -> list[str]:
        return numbered(tr_lab(one.name) or tr(one.method.title) for one in self.multistarts)

    def numbers_of(self, run: RunSpec, seed: int) -> Hashable:
        """Equal for any two runs that must give the same trace."""
        return (
            self.problem,
            run.method_key,
            *run.settings.items(),
            # As a tuple, a large network's start would take megabytes in every key.
            hashlib.sha256(np.array(self.start_of(run, seed), float).tobytes()).digest(),
            seed,
            run.restarts,
        )

    def home_view(self, seed: int, axes: tuple[int, int] | None = None) -> View:
        axes = axes or (self.view.axes if self.view else (0, min(1, self.problem.size - 1)))
        low, high = zip(
            *(self.problem.default_range(self.problem.names[i]) for i in axes), strict=True
        )
        points = [self.start_of(run, seed) for run in self.active_runs().values()]
        if self.problem.optimum is not None:
            points.append(tuple(self.problem.optimum))
        return View(axes, low, high).including(points) if points else View(axes, low, high)

    def shown_view(self, seed: int) -> View:
        return self.view or self.home_view(seed)

    @property
    def planes(self) -> list[str]:
        """Those that its map offers. A table's weights have no ranges worth a fixed slice."""
        problem = self.problem
        if problem.size <= (1 if problem.dataset else 2):
            return []
        lacking = ([FIXED] if problem.dataset else []) + (
            [HESSIAN] if not problem.has_gradient else []
        )
        return [plane for plane in PLANES if plane not in lacking]

    @property
    def shown_plane(self) -> str:
        planes, problem = self.planes, self.problem
        if not planes or self.plane in planes:
            return self.plane if planes else FIXED
        # Descent never moves along a line of minima, so such a bowl is cut through one of them.
        is_valley = FIXED in planes and problem.optimum is not None and problem.flat_directions
        return FIXED if is_valley else PRINCIPAL

    @property
    def follows_runs(self) -> bool:
        """Whether the map's plane passes through a run's point. Without runs it is fixed."""
        return self.shown_plane != FIXED and bool(self.active_runs())

    def with_plane(self, plane: str) -> "Experiment":
        return self if plane == self.shown_plane else replace(self, plane=plane, zoom=None)

    def sliced(self) -> "Experiment":
        """With a map whose axes are parameters."""
        return self if self.shown_plane == FIXED else self.with_plane(SLICE)

    def looking_at(self, view: View | None) -> "Experiment":
        """With the map panned or zoomed."""
        view = view and replace(view, plane=None)
        return replace(self, zoom=view) if self.follows_runs else replace(self, view=view)

    def showing_starts(self, seed: int) -> "Experiment":
        starts = [self.start_of(run, seed) for run in self.active_runs().values()]
        return replace(self, view=self.view.including(starts)) if self.view and starts else self

    def first_selection(self) -> int:
        """On the filter LMS has most to show, since its signals change as it adapts."""
        methods = [run.method_key if run.enabled else "" for run in self.runs]
        return methods.index("lms") if self.problem.signals and "lms" in methods else 0

    def with_run(self, index: int, run: RunSpec) -> "Experiment":
        """Replace a run, or add one at the end."""
        return replace(self, runs=put(self.runs, index, run))

    def without_run(self, index: int) -> "Experiment":
        return replace(self, runs=self.runs[:index] + self.runs[index + 1 :])

    def moved_start(self, index: int, seed: int, values: dict[int, float]) -> Point:
        """A run's start with some coordinates replaced."""
        return tuple(values.get(i, x) for i, x in enumerate(self.start_of(self.runs[index], seed)))

    def sharing_start(self, index: int, seed: int) -> list[int]:
        start = self.start_of(self.runs[index], seed)
        return [i for i, run in enumerate(self.runs) if self.start_of(run, seed) == start]

    def with_start(self, indices: Sequence[int], start: Point) -> "Experiment":
        runs = (
            run.changed(start=start) if i in indices else run for i, run in enumerate(self.runs)
        )
        return replace(self, runs=tuple(runs))

    def with_axes(self, across: str, up: str, seed: int) -> "Experiment":
        """Map these two parameters. If either is fixed, they become the only free ones."""
        problem, names = self.problem, list(dict.fromkeys((across, up)))
        if not set(names) <= set(problem.names):
            return self.with_problem(problem.edited(free=names))
        axes = problem.names.index(across), problem.names.index(up)
        # A curve's one parameter has been joined by others.
        if across == up and problem.size > 1:
            axes = axes[0], int(axes[0] == 0)
        return replace(self, view=self.home_view(seed, axes), zoom=None)

    def with_problem(self, problem: Problem) -> "Experiment":
        """Keep the runs. A start keeps its place on the map, or else its values by name."""

        def carried(run: RunSpec) -> RunSpec:
            start = run.start
            if start is not None and len(start) != problem.size:
                known = dict(zip(self.problem.names, start, strict=True))
                defaults = zip(problem.names, problem.default_start(0).tolist(), strict=True)
                start = tuple(known.get(name, default) for name, default in defaults)
            return replace(run, start=start).edited()

        view, zoom = (self.view, self.zoom) if problem.names == self.problem.names else (None, None)
        multistarts = tuple(
            replace(one, templates=without_defaults(one.templates))
            if problem.size == self.problem.size
            and (one.starts.sampling != "nguyen-widrow" or problem.network)
            else replace(
                one, starts=Starts.default(problem, one.method.thorough_starts or SLOW_STARTS)
            )
            for one in self.multistarts
            if not one.method.obstacle(problem)
        )
        runs = tuple(map(carried, self.runs))
        return replace(
            self, problem=problem, runs=runs, view=view, zoom=zoom, multistarts=multistarts
        )

    def afresh_on(self, problem: Problem) -> "Experiment":
        """The same methods on an unrelated surface, from its own start and in its own ranges.

        Rates, tolerances and limits suited the old one, so they are left to be chosen again.
        """
        moved = self.with_problem(problem)
        runs = tuple(
            replace(run, start=None, sweep=None, settings=run.method.untuned(run.settings))
            for run in moved.runs
        )
        multistarts = tuple(
            replace(
                one,
                starts=Starts.default(problem, one.starts.count),
                settings=one.method.untuned(one.settings),
            )
            for one in moved.multistarts
        )
        return replace(moved, runs=runs, view=None, plane="", zoom=None, multistarts=multistarts)

    def with_multistart(
        self,
        index: int,
        method: Method,
        others: Iterable["Experiment"] = (),
        given: Settings | None = None,
    ) -> "Experiment":
        """Use a method for one multi-start, or add one. The number of starts, shared by all of
        them, and the iteration limit are made to suit its pace. The settings `given` are for a
        method that is not yet in use."""
        # Settings that already work on this problem, here or in the other experiments.
        alike = (one for one in (self, *others) if one.problem.source == self.problem.source)
        users: list[MultiStart | RunSpec] = []
        for one in alike:
            users += [*one.multistarts, *one.runs]
        usable = (one for one in users if not one.method.obstacle(self.problem))
        tuned = [one for one in usable if one.method_key == method.key]
        settings = method.defaults() | dict(given or {})
        if tuned:
            # A typed rule brings its text too.
            method = tuned[0].method
            settings = method.defaults()
            settings |= {one.key: tuned[0].settings[one.key] for one in method.parameters}
        if self.problem.dataset:
            # Training is not meant to reach a minimum, so each start stops as a run would.
            settings |= tuned[0].settings if tuned else {}
        elif method.thorough_starts is None:
            settings["max_iterations"] = SLOW_ITERATIONS if self.problem.size <= 2 else 20_000
        starts = self.multistarts[0].starts if self.multistarts else Starts.default(self.problem)
        multistarts = put(self.multistarts, index, MultiStart(method.key, settings, starts))
        count = min(one.method.thorough_starts or SLOW_STARTS for one in multistarts)
        # Among thousands of starts, one would suit the validation rows by chance.
        count = min(count, TABLE_STARTS) if self.problem.validation else count
        starts = replace(starts, count=Starts.default(self.problem, count).count)
        return replace(self, multistarts=multistarts).with_starts(starts)

    def with_some_multistart(self) -> "Experiment":
        if self.multistarts:
            return self
        if self.problem.dataset and (runs := self.active_runs()):
            method = runs[min(runs)].method
            # Starts are compared by their validation error, which a committee has not got.
            if self.problem.validation and not method.surface(self.problem).validation:
                method = METHODS["l-bfgs"]
            return self.with_multistart(0, method)
        keys = ("levenberg-marquardt", "conjugate-gradient", "perceptron", "differential-evolution")
        usable = (METHODS[key] for key in keys if not METHODS[key].obstacle(self.problem))
        return self.with_multistart(0, next(usable))

    @property
    def multistart_surface(self) -> Problem:
        """It has validation rows only if every multi-start's method has left them so."""
        surfaces = (one.method.surface(self.problem) for one in self.multistarts)
        return next((one for one in surfaces if not one.validation), self.problem)

    def with_starts(self, starts: Starts) -> "Experiment":
        """Give every multi-start the same starts."""
        starts = starts.fitted(self.problem).checked(self.problem)
        return replace(self, multistarts=tuple(replace(m, starts=starts) for m in self.multistarts))


@dataclass(frozen=True)
class SetAside:
    """An experiment that waits for its table. It is saved again just as it was written."""

    # Among all the lab's experiments, from 0.
    place: int
    name: str
    table: str
    # Its section of the lab file.
    keys: Mapping[str, Any]
    reason: str
    # The network folder that its table is in, if that is why it was not read.
    share: str = ""


@dataclass(frozen=True)
class Lab:
    title: str = ""
    seed: int = 0
    experiments: tuple[Experiment, ...] = ()
    guide: Guide = NO_GUIDE
    # The student's, for the hand-in.
    author: str = ""
    notes: str = ""
    set_aside: tuple[SetAside, ...] = ()
    # The names of those that are not what they were when the lab was saved.
    changed_tables: tuple[str, ...] = ()
    variables: tuple[Variable, ...] = ()
    questions: tuple[Question, ...] = ()
    # Whether a student may check their answers against its key. That key refers to the experiments
    # as they were handed out, so a practice lab keeps those too.
    practice: bool = False
    handed_out: tuple[Experiment, ...] = ()
    # The student's id as typed, which only `variants.with_student` may change; and their work, by
    # the questions' ids.
    student: str = ""
    answers: Mapping[str, str] = field(default_factory=dict)
    pins: Mapping[str, Pin] = field(default_factory=dict)

    @cached_property
    def values(self) -> Mapping[str, float]:
        """Of its variables, for its student."""
        return draw_values(self.variables, self.seed, self.student)

    def shown(self, texts: Texts) -> str:
        """In the current language, and with the student's values."""
        return shown(texts, self.values)

    @property
    def instructions(self) -> str:
        return self.shown(self.guide.instructions)

    @property
    def has_key(self) -> bool:
        return any(question.has_key for question in self.questions)

    @property
    def is_master(self) -> bool:
        """Whether it holds a key that students must not have."""
        return self.has_key and not self.practice

    def index_of(self, name: str) -> int:
        """Of the experiment that a question names; the first, if it names none."""
        names = [experiment.name for experiment in self.experiments]
        for waiting in self.set_aside:
            if waiting.name == name or not (name or waiting.place):
                raise InputError(waiting.reason)
        if name in names or (names and not name):
            return names.index(name) if name else 0
        raise InputError(
            tr("there is no experiment {name}; the nearest is {nearest}",
               name=quoted(name), nearest=quoted(nearest(name, names or [""])))
        )  # fmt: skip

    def with_answer(self, question: str, text: str) -> "Lab":
        answers = {**self.answers, question: text}
        return replace(self, answers={name: one for name, one in answers.items() if one})

    def with_pin(self, question: str, pin: Pin | None) -> "Lab":
        pins = {**self.pins, question: pin}
        return replace(self, pins={name: one for name, one in pins.items() if one})

    @property
    def tables(self) -> list[Path]:
        """The files that its experiments have read."""
        named = (experiment.problem.source.get("table") for experiment in self.experiments)
        return [Path(table) for table in dict.fromkeys(named) if table]

    def inputs(self, own_file: Path | None = None) -> list[Path]:
        """The files that no output may replace. A table that no longer suits it is one of them."""
        waiting = [Path(one.table) for one in self.set_aside if not one.share]
        return [*self.tables, *waiting, *filter(None, [own_file])]

    def with_experiment(self, index: int, experiment: Experiment) -> "Lab":
        """Replace an experiment, or add one at the end."""
        lab = replace(
            self, experiments=put(self.experiments, index, experiment.reseeded(self.seed))
        )
        old = self.experiments[index].name if index < len(self.experiments) else experiment.name
        return lab if old == experiment.name else lab._following(old, experiment.name)

    def _following(self, old: str, new: str) -> "Lab":
        """With whatever refers to an experiment by a name that has changed."""
        return replace(
            self,
            questions=tuple(
                replace(one, experiment=new) if one.experiment == old else one
                for one in self.questions
            ),
            handed_out=tuple(
                replace(one, name=new) if one.name == old else one for one in self.handed_out
            ),
            pins={
                name: replace(pin, setup={**pin.setup, "name": new})
                if pin.setup.get("name") == old
                else pin
                for name, pin in self.pins.items()
            },
        )

    def with_seed(self, seed: int) -> "Lab":
        """Raises InputError if its variables then make it invalid."""
        # Drawing them again reads the experiments again, which needs this module.
        from core.lab.variants import redrawn

        experiments, handed_out = (
            tuple(one.reseeded(seed) for one in own) for own in (self.experiments, self.handed_out)
        )
        lab = replace(self, seed=seed, experiments=experiments, handed_out=handed_out)
        return lab if lab.values == self.values else redrawn(lab)
