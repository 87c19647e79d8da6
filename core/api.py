"""What `import ladera` gives. Keywords become a section of a lab file, which the lab's own reader
checks; the studies run it; and a result's attributes are its JSON."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from core.base.errors import InputError
from core.base.i18n import tr
from core.compiled import Matrix, Vector
from core.compiled.callback import CallbackFailed
from core.lab.compare_section import COMPARE
from core.lab.model import MAX_RUNS, SEED, Experiment
from core.lab.multistart_section import read_multistart
from core.lab.network_edits import usual_method
from core.lab.run_section import read_run
from core.lab.view_section import read_view
from core.methods import METHODS
from core.methods.common.method import STOP_PARAMETERS, needs_matrix
from core.methods.python_rule import method_of
from core.methods.rule.method import CONSTANTS, RULE
from core.methods.rule.statements import EXAMPLE
from core.problems import Problem, read_problem
from core.problems.function import VARIABLES, Function
from core.problems.plane import FIXED, SLICE
from core.settings.parameters import is_number
from core.settings.toml_section import Section
from core.studies.compare.cases import Cases
from core.studies.compare.repeats import CompareJob
from core.studies.compare.standings import Standings
from core.studies.compare_study import COMPARISONS, compare_json
from core.studies.multistart.comparison import MultiStartComparison
from core.studies.multistart.files import multistart_json
from core.studies.multistart.results import run_multistart
from core.studies.multistart_study import MULTISTARTS
from core.studies.run_study import RUNS, run_json
from core.studies.runs.results import ExperimentResults, solve
from core.studies.study import AnyStudy

if TYPE_CHECKING:
    from matplotlib.figure import Figure

P = ParamSpec("P")
R = TypeVar("R")
Rule = Callable[..., ArrayLike]


def _passing_errors(function: Callable[P, R]) -> Callable[P, R]:
    """What the user's own code raised comes out as it was."""

    @wraps(function)
    def call(*arguments: P.args, **keys: P.kwargs) -> R:
        try:
            return function(*arguments, **keys)
        except CallbackFailed as failure:
            error = failure.error
        raise error

    return call


def _as_toml(value: Any) -> Any:
    """Arrays, tuples and NumPy's numbers, as a lab file would have them."""
    if hasattr(value, "__array__"):
        array = np.asanyarray(value)
        return (array.astype(float) if array.dtype.kind == "f" else array).tolist()
    if isinstance(value, list | tuple | range):
        return [one if type(one) is float else _as_toml(one) for one in value]
    if isinstance(value, Mapping):
        return {str(key): _as_toml(one) for key, one in value.items()}
    return value


def _section(keys: Mapping[str, Any], **named: Any) -> Section:
    """A named argument that is None was not given."""
    for key in ("kind", "enabled", "sweep"):
        if key in keys:
            Section(_as_toml(keys)).reject(key, tr("it is only for lab files"))
    return Section(_as_toml({**keys, **{k: v for k, v in named.items() if v is not None}}))


class Surface:
    """F, as `formula`, `quadratic`, `network`, `filter` or `function` made it."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem

    def _problem_for(self, section: Section) -> Problem:
        return self._problem

    def _at(self, x: ArrayLike) -> tuple[Problem, Vector]:
        section = _section({"x": x})
        problem = self._problem_for(section)
        return problem, section.vector("x", problem.size)

    @property
    def names(self) -> tuple[str, ...]:
        """Of the free parameters, in the order of a point."""
        return self._problem_for(Section({})).names

    @_passing_errors
    def value(self, x: ArrayLike) -> float:
        problem, point = self._at(x)
        return float(problem.values(point[None])[0])

    @_passing_errors
    def gradient(self, x: ArrayLike) -> Vector:
        problem, point = self._at(x)
        return problem.gradient(point)

    @_passing_errors
    def hessian(self, x: ArrayLike) -> Matrix:
        problem, point = self._at(x)
        if obstacle := needs_matrix(problem):
            raise InputError(f"hessian: {obstacle}")
        return problem.hessian(point)

    def __repr__(self) -> str:
        return f"<Surface: {self._problem.kind}, size {self._problem.size}>"


class _FunctionSurface(Surface):
    """Unless it is told, it has as many variables as each point that it is given."""

    def __init__(self, given: Section) -> None:
        self._given = given

    def _problem_for(self, section: Section) -> Problem:
        given = Section({**section.values, **self._given.values})
        stated = [key for key in ("low", "high", "start", "x", "points") if key in given]
        stated.sort(key=lambda key: not isinstance(given.values[key], list))
        size = given.setting(VARIABLES) or self._size(given, stated)
        for key in ("low", "high"):
            if is_number(bound := self._given.values.get(key)):
                given = Section({**given.values, key: [bound] * size})
        points = [
            given.matrix(key, size) if key == "points" else given.vector(key, size)
            for key in stated
        ]
        # Where F is taken to be of interest, if no box says.
        reach = np.minimum(2 * np.abs(np.vstack([np.ones(size), *points])).max(axis=0), 1e12)
        keys = {"variables": size, "low": (-reach).tolist(), "high": reach.tolist(), **given.values}
        return Function(Section({key: keys[key] for key in Function.keys if key in keys}))

    @staticmethod
    def _size(given: Section, stated: list[str]) -> int:
        """That of the first point. One that is malformed is refused when it is read."""
        if not stated:
            given.fail(tr('a function needs "start", "low" and "high", or "variables"'))
        point = given.values[stated[0]]
        if stated[0] == "points" and isinstance(point, list) and point:
            point = point[0]
        return len(point) if isinstance(point, list) and point else 1

    def __repr__(self) -> str:
        return "<Surface: function>"


def _surface(kind: str, keys: Mapping[str, Any], **named: Any) -> Surface:
    return Surface(read_problem(_section(keys, kind=kind, **named)))


def formula(formula: str, **keys: Any) -> Surface:
    """F as text, such as "100(y - x^2)^2 + (1 - x)^2"."""
    return _surface("formula", keys, formula=formula)


def quadratic(A: ArrayLike | None = None, d: ArrayLike | None = None, **keys: Any) -> Surface:
    """F = ½xᵀAx + dᵀx + c"""
    return _surface("quadratic", keys, A=A, d=d)


def network(
    layers: ArrayLike | None = None,
    inputs: ArrayLike | None = None,
    targets: ArrayLike | None = None,
    **keys: Any,
) -> Surface:
    """A network's error. `layers` has its sizes, inputs first. The arrays have a row a pattern."""
    inputs, targets = (
        one.astype(float) if isinstance(one, np.ndarray) and one.dtype == bool else one
        for one in (inputs, targets)
    )
    return _surface("network", keys, layers=layers, inputs=inputs, targets=targets)


def filter(**keys: Any) -> Surface:
    """An adaptive filter's mean squared error."""
    return _surface("filter", keys)


def function(
    f: Callable[[Vector], Any],
    gradient: Callable[[Vector], ArrayLike] | None = None,
    hessian: Callable[[Vector], ArrayLike] | None = None,
    **keys: Any,
) -> Surface:
    """F as your own function of a NumPy vector. Derivatives not given are central differences.

    `low` and `high` say where F is of interest, and `variables` how many it has.
    """
    section = _section({**keys, "f": f}, gradient=gradient, hessian=hessian)
    section.allow(Function.keys)
    for key in ("f", "gradient", "hessian"):
        if key in section and not callable(section.values[key]):
            section.reject(key, tr("expected a function"))
    surface = _FunctionSurface(section)
    if "variables" in keys or any(isinstance(one, list) for one in section.values.values()):
        surface._problem_for(Section({}))
    return surface


def methods() -> dict[str, dict[str, Any]]:
    """Each method's settings, with their defaults. None is automatic, or off. A typed rule has no
    default text or constants, so it is listed with an example."""
    typed = {RULE: EXAMPLE, CONSTANTS: {"alpha": 0.1}} | {
        one.key: one.default for one in STOP_PARAMETERS
    }
    return {key: method.defaults() for key, method in METHODS.items()} | {RULE: typed}


class Record(dict[str, Any]):
    """An object of the JSON, whose keys can be read as attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


def _from_json(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return Record({name: _from_json(one, name) for name, one in value.items()})
    if key == "point" and value is not None:
        return np.array(value, float)
    return [_from_json(one) for one in value] if isinstance(value, list) else value


class _Result:
    def __init__(self, json: dict[str, Any]) -> None:
        vars(self).update(_from_json(json))

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


def _plot(study: AnyStudy, result: Any, key: str | None) -> "Figure":
    # Matplotlib takes longer to import than most runs take.
    from core.figures.common.page import page_figure
    from core.figures.studies.study_plots import plots_of

    plots = plots_of(study, result.experiment, ())
    keys = [plot.kind.key for plot in plots]
    chosen = _section({"plot": keys[0]}, plot=key).word("plot", keys)
    plot = plots[keys.index(chosen)]
    return page_figure(plot.kind, plot.scene(result))


class Run(_Result):
    """Has `point`, `value`, `iterations`, `stop`, `end`, `message` and the rest of a run's JSON."""

    def __init__(self, results: ExperimentResults) -> None:
        super().__init__(run_json(results, 0))
        self._results = results

    @cached_property
    def log(self) -> dict[str, Vector]:
        """The columns of its CSV file: `iteration`, `value`, `gradient_norm`, and so on."""
        trace = self._results.results[0].trace
        return dict(zip(trace.columns, trace.rows.T.copy(), strict=True))

    @cached_property
    def path(self) -> Matrix:
        """The point on each row of the log."""
        return self._results.results[0].trace.points.copy()

    @_passing_errors
    def plot(
        self, kind: str | None = None, plane: str | None = None, axes: Sequence[str] | None = None
    ) -> "Figure":
        """Its "map", unless you ask for another, such as "curves" or "surface". Beyond two
        parameters, `plane` is "principal", "hessian", or a "slice" along two named `axes`."""
        experiment, seed = self._results.experiment, self._results.seed
        if plane or axes:
            plane = plane or (SLICE if experiment.planes else FIXED)
            experiment = read_view(_section({}, plane=plane, axes=axes), experiment)
        if self.stop != "diverged":
            view = experiment.shown_view(seed).including(self.path)
            experiment = replace(experiment, view=view)
        return _plot(RUNS, replace(self._results, experiment=experiment), kind)

    def __repr__(self) -> str:
        return f"<Run of {self.name}: {self.message}; F = {self.value:g} at {self.point}>"


class MultiStart(_Result):
    """Has `minima`, `best`, `success`, `diverged` and the rest of a multi-start's JSON."""

    def __init__(self, comparison: MultiStartComparison) -> None:
        super().__init__(multistart_json(comparison, 0))
        self._comparison = comparison

    @_passing_errors
    def plot(self, kind: str | None = None) -> "Figure":
        """Its "basins", unless you ask for another."""
        return _plot(MULTISTARTS, self._comparison, kind)

    def __repr__(self) -> str:
        return f"<MultiStart of {self.name}: starts {self.starts}, minima {len(self.minima)}>"


class Comparison(list[Record]):
    """For each method and size: `run`, `values`, `mean`, `sd` and the rest of the JSON."""

    def __init__(self, standings: Standings) -> None:
        super().__init__(_from_json(compare_json(standings)))
        self._standings = standings

    @_passing_errors
    def plot(self, kind: str | None = None) -> "Figure":
        """Its "compare-boxes", unless you ask for another, such as "compare-curves"."""
        return _plot(COMPARISONS, self._standings, kind)


def _set_up(
    surface: Surface, method: str | Rule | None, seed: int, keys: Mapping[str, Any], **named: Any
) -> tuple[Problem, Section, int]:
    if not isinstance(surface, Surface):
        raise InputError(
            tr("expected a surface, such as ladera.formula(text) or ladera.function(f)")
        )
    section = _section(
        {**keys, "method": method_of(method) if callable(method) else method}, **named
    )
    seed = _section({"seed": seed}).setting(SEED)
    problem = surface._problem_for(section).reseeded(seed)
    if method is None:
        usual = "bfgs" if problem.has_gradient else usual_method(problem).key
        section = _section({**keys, "method": usual}, **named)
    return problem, section, seed


def _threads(surface: Surface, *methods: object) -> int:
    """Threads would only queue for Python, and the user's code may not be safe among them."""
    return int(any(map(callable, methods)) or isinstance(surface, _FunctionSurface))


@_passing_errors
def minimize(
    surface: Surface,
    start: ArrayLike | None = None,
    method: str | Rule | None = None,
    *,
    seed: int = 0,
    **keys: Any,
) -> Run:
    """One run. `method` is a key of `methods()`, or a `rule(x, g)` that returns the next x."""
    problem, section, seed = _set_up(surface, method, seed, keys, start=start)
    experiment = Experiment("", problem, (read_run(section, problem),))
    return Run(solve(experiment, seed))


@_passing_errors
def multistart(
    surface: Surface, method: str | Rule | None = None, *, seed: int = 0, **keys: Any
) -> MultiStart:
    """Runs from many `starts` between `low` and `high`, grouped by where they end."""
    problem, section, seed = _set_up(surface, method, seed, keys)
    spec = read_multistart(section, problem)
    result = run_multistart(problem, spec, seed, _threads(surface, method))
    experiment = Experiment("", problem, multistarts=(spec,))
    return MultiStart(MultiStartComparison(experiment, seed, {0: result}))


@_passing_errors
def compare(
    surface: Surface,
    methods: Sequence[str | Rule | Mapping[str, Any]],
    *,
    seed: int = 0,
    **keys: Any,
) -> Comparison:
    """Each method over `repeats` or `folds`, and any `hidden` sizes. A method with settings is a
    dictionary, such as {"method": "adam", "rate": 0.01}."""
    if not (isinstance(methods, list | tuple) and 0 < len(methods) <= MAX_RUNS):
        raise InputError(tr('expected a list of methods, such as ["bfgs", "adam"]'))
    given = [dict(one) if isinstance(one, Mapping) else {"method": one} for one in methods]
    problem, _, seed = _set_up(surface, "", seed, {})
    sections = (_set_up(surface, one.get("method", ""), seed, one)[1] for one in given)
    experiment = Experiment("", problem, tuple(read_run(one, problem) for one in sections))
    experiment = COMPARE.with_settings(
        experiment, COMPARE.read_settings(_section(keys), experiment)
    )
    threads = _threads(surface, *(one.get("method") for one in given))
    part = CompareJob(Cases(experiment, seed), threads).finish()
    return Comparison(COMPARISONS.result(experiment, seed, {0: part}))
