"""The words of a key's formula. Each is a function of the bench, and the manual lists them.

A run or a multi-start is given by its name in quotes or its position, and is the first if left out.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Annotated, Any, NamedTuple, TypeVar

import numpy as np

from core.base.errors import InputError
from core.base.i18n import tr
from core.compiled import Vector
from core.compiled.linalg import MAX_MATRIX_SIZE
from core.datasets.split import PARTS
from core.engine.stationary import SHAPE_NAMES
from core.grading.bench import Bench, Doubt
from core.lab.calculation import Later, as_number, as_whole
from core.lab.model import RunSpec
from core.methods import METHODS
from core.problems.filter.source import SignalSource
from core.settings.parameters import is_number, word_of
from core.settings.toml_section import Section
from core.studies.multistart.comparison import ComparedOutcome
from core.studies.multistart.outcomes import KINDS
from core.studies.runs.results import RunResult
from core.studies.study import studies

Function = TypeVar("Function", bound=Callable[..., Any])

WORDS: dict[str, Callable[..., Any]] = {}


def word(function: Function) -> Function:
    WORDS[function.__name__] = function
    return function


def _one_of(key: str, given: Any, options: Collection[str]) -> str:
    return Section({key: given}).word(key, options)


@word
def of(bench: Bench, experiment: Any, formula: Annotated[Callable[[Bench], Any], Later]) -> Any:
    other = bench.lab.experiments[bench.lab.index_of(str(experiment))]
    return formula(replace(bench, experiment=other, student=None))


# The problem's theory.


def as_point(bench: Bench, *given: Any) -> Vector:
    """From a list, or its coordinates. A quadratic's curvature needs none."""
    problem = bench.problem
    x = np.concatenate([np.empty(0), *(np.ravel(np.asarray(one, float)) for one in given)])
    if len(x) != problem.size:
        raise InputError(tr("expected a point with {size} coordinates", size=problem.size))
    return x


def _smooth(bench: Bench) -> None:
    if not bench.problem.has_gradient or bench.problem.size > MAX_MATRIX_SIZE:
        raise InputError(tr("this problem does not have one"))


@word
def size(bench: Bench) -> int:
    return bench.problem.size


@word
def F(bench: Bench, *at: Any) -> float:
    return float(bench.problem.values(as_point(bench, *at)[None])[0])


@word
def gradient(bench: Bench, *at: Any) -> Vector:
    _smooth(bench)
    return bench.problem.gradient(as_point(bench, *at))


@word
def hessian(bench: Bench, *at: Any) -> Any:
    _smooth(bench)
    problem = bench.problem
    anywhere = [np.zeros(problem.size)] if problem.is_quadratic else []
    return problem.hessian(as_point(bench, *(at or anywhere)))


@word
def eigenvalues(bench: Bench, *at: Any) -> Any:
    matrix = hessian(bench, *at)
    return np.linalg.eigvalsh(matrix) if np.isfinite(matrix).all() else matrix[0] * np.nan


@word
def lambda_max(bench: Bench, *at: Any) -> Any:
    return eigenvalues(bench, *at)[-1]


@word
def lambda_min(bench: Bench, *at: Any) -> Any:
    """Rounding is all that there is of one that should be zero."""
    found = eigenvalues(bench, *at)
    return 0.0 if abs(found[0]) <= 1e-12 * np.abs(found).max() else found[0]


@word
def condition(bench: Bench, *at: Any) -> Any:
    sizes = np.abs(eigenvalues(bench, *at))
    return np.inf if sizes.min() <= 1e-12 * sizes.max() else sizes.max() / sizes.min()


@word
def optimum(bench: Bench) -> Vector:
    if (x := bench.problem.optimum) is None:
        raise InputError(tr("only a quadratic bowl has one; use the point where a run ends"))
    return x


@word
def F_min(bench: Bench) -> float:
    return F(bench, optimum(bench))


def _signals(bench: Bench) -> SignalSource:
    if not bench.problem.signals:
        raise InputError(tr("this problem does not have one"))
    return bench.problem.signals


@word
def R(bench: Bench) -> Any:
    return _signals(bench).r


@word
def h(bench: Bench) -> Vector:
    return _signals(bench).h


@word
def limit(bench: Bench, run: Any = 1) -> float:
    """A method's key serves where no run has that name."""
    try:
        spec = bench.run(run)
    except InputError:
        if not (isinstance(run, str) and run in METHODS):
            raise
        spec = RunSpec(run, METHODS[run].defaults())
    method, problem = spec.method, bench.problem
    if not (found := method.stability_limit(problem, method.filled(problem, spec.settings))):
        raise InputError(tr("this method has no stability limit on this problem"))
    return found.rate


# A run's results.


def _ended(bench: Bench, run: Any, is_counted: bool = False) -> RunResult:
    """One that is cut short by a limit of its own has a last point, but no count to speak of."""
    spec = bench.run(run)
    result = bench.result(spec)
    assert result.ending
    is_meant = bool(bench.problem.dataset) and not is_counted
    if result.failed or (result.ending.stop == "max-iterations" and not is_meant):
        is_grave = result.failed or is_counted or spec.settings["max_iterations"] is None
        text = tr("the run {name} did not finish ({ending})", name=spec.name or spec.method_key,
                  ending=result.ending.describe(with_limit=False))  # fmt: skip
        bench.doubts.append(Doubt(text, is_grave))
    return result


class _Iterate(NamedTuple):
    x: Vector
    value: float
    # Its row of the log, by column.
    logged: dict[str, float]


def _iterate(bench: Bench, run: Any, k: Any) -> _Iterate:
    """At iteration k, or at the run's end if that comes first."""
    if k is None:
        result = _ended(bench, run)
        row, x, value = result.row, result.end, result.value
    else:
        spec, k = bench.run(run), as_whole(k, 0, 10**12)
        if spec.restarts == 1 and not (bench.student and spec is bench.student[0]):
            # The rest of it is not needed, and a long log would be thinned.
            most = spec.settings["max_iterations"]
            spec = replace(spec, settings={**spec.settings, "max_iterations": min(k, most or k)})
        result = bench.result(spec)
        if result.iterations < k:
            _ended(bench, run, is_counted=True)
        row = result.trace.row_at(k)
        x, value = result.trace.points[row], result.trace.values[row]
    return _Iterate(x, value, dict(zip(result.trace.columns, result.trace.rows[row], strict=True)))


@word
def start(bench: Bench, run: Any = None) -> Any:
    return bench.start if run is None else bench.start_of(bench.run(run))


@word
def point(bench: Bench, run: Any = 1, k: Any = None) -> Any:
    return _iterate(bench, run, k).x


@word
def value(bench: Bench, run: Any = 1, k: Any = None) -> Any:
    return _iterate(bench, run, k).value


@word
def logged(bench: Bench, run: Any, column: Any, k: Any = None) -> Any:
    row = _iterate(bench, run, k).logged
    return row[_one_of("column", column, row)]


@word
def iterations(bench: Bench, run: Any = 1) -> int:
    return _ended(bench, run, is_counted=True).iterations


@word
def evaluations(bench: Bench, run: Any = 1) -> int:
    return _ended(bench, run, is_counted=True).counts.evaluations


@word
def gradients(bench: Bench, run: Any = 1) -> int:
    return _ended(bench, run, is_counted=True).counts.gradients


@word
def first_below(bench: Bench, run: Any, level: Any) -> Any:
    trace = bench.result(bench.run(run)).trace
    reached = trace.iterations[trace.values < as_number(level)]
    return reached[0] if len(reached) else np.inf


@word
def setting(bench: Bench, run: Any, key: Any) -> Any:
    """A run that leaves it unset has one chosen for it."""
    spec = bench.run(run)
    keys = {
        word_of(own): own for own, one in spec.settings.items() if one is None or is_number(one)
    }
    key = keys[_one_of("key", key, keys)]
    return bench.result(spec).settings[key] if spec.settings[key] is None else spec.settings[key]


@word
def diverged(bench: Bench, run: Any = 1) -> bool:
    return bench.result(bench.run(run)).diverged


@word
def converged(bench: Bench, run: Any = 1) -> bool:
    ending = bench.result(bench.run(run)).ending
    assert ending
    is_at_rest = ending.stop == "stalled" and bool(ending.shape)
    return is_at_rest or ending.stop in ("gradient", "goal") or ending.cause == "solved"


@word
def ends_at(bench: Bench, run: Any, kind: Any) -> bool:
    ending = bench.result(bench.run(run)).ending
    return ending is not None and ending.shape == _one_of("kind", kind, SHAPE_NAMES)


@word
def wrong(bench: Bench, *at: Any) -> int:
    if (count := bench.problem.wrong_patterns(as_point(bench, *at))) is None:
        raise InputError(tr("this problem does not have one"))
    return count


def _score(measure: str) -> Callable[..., float]:
    def score(bench: Bench, run: Any = 1, part: Any = "test") -> float:
        scores = (_ended(bench, run).metrics or {}).get(_one_of("part", part, PARTS), {})
        if measure not in scores:
            raise InputError(tr("this problem does not have one"))
        return scores[measure]

    return score


WORDS |= {measure: _score(measure) for measure in ("rmse", "r2", "accuracy", "baseline")}


# A multi-start's.


def _outcomes(bench: Bench, multistart: Any, kind: Any) -> list[ComparedOutcome]:
    kind = _one_of("kind", kind, KINDS)
    return [one for one in bench.multistart(multistart).outcomes if one.end_point.kind == kind]


@word
def found(bench: Bench, multistart: Any = 1, kind: Any = "minimum") -> int:
    """Distinct places, but for those set apart outside the box."""
    return sum(not one.is_apart for one in _outcomes(bench, multistart, kind))


@word
def count(bench: Bench, multistart: Any = 1, where: Any = None) -> int:
    """The starts that reach the best outcome, one of a kind, or the one nearest a point."""
    comparison = bench.multistart(multistart)
    if where is None:
        return round(comparison.success(0) * comparison.results[0].finished)
    if isinstance(where, str):
        return sum(one.by_multistart[0].count for one in _outcomes(bench, multistart, where))
    x = as_point(bench, where)
    places = [one for one in comparison.outcomes if one.end_point.is_stationary]
    near = min(places, key=lambda one: np.abs(one.end_point.point - x).sum(), default=None)
    return near.by_multistart[0].count if near else 0


@word
def share(bench: Bench, multistart: Any = 1, where: Any = None) -> float:
    return count(bench, multistart, where) / max(
        bench.multistart(multistart).results[0].finished, 1
    )


@word
def best_point(bench: Bench, multistart: Any = 1) -> Any:
    comparison = bench.multistart(multistart)
    best = comparison.best_start(0)
    return np.full(size(bench), np.nan) if best is None else comparison.results[0].ends[best]


@word
def best_value(bench: Bench, multistart: Any = 1) -> Any:
    comparison = bench.multistart(multistart)
    best = comparison.best_start(0)
    return np.nan if best is None else comparison.results[0].values[best]


@word
def mean_evaluations(bench: Bench, multistart: Any = 1) -> float:
    return bench.multistart(multistart).results[0].mean_evaluations


# A comparison's.


def _compared(bench: Bench, run: Any, hidden: Any) -> dict[str, Any]:
    study, experiment, seed = studies()["compare"], bench.experiment, bench.lab.seed
    if not (jobs := study.jobs(experiment, seed)):
        raise InputError(tr("the experiment has no {section}", section="[compare]"))

    def compute() -> Any:
        entry: dict[str, Any] = {}
        parts = study.compute(bench.lab, experiment, jobs)
        study.add_json(study.result(experiment, seed, parts), entry)
        return entry[study.key]

    spec, layers = bench.run(run), None if hidden is None else np.ravel(hidden).tolist()
    names = [
        n for n, one in zip(experiment.run_names(), experiment.runs, strict=True) if one is spec
    ]
    rows = [
        row for row in bench.memory.of((study.key, *jobs.values()), compute) if row["run"] in names
    ]
    rows = [row for row in rows if row["hidden"] == layers or (layers is None and len(rows) == 1)]
    if not rows:
        raise InputError(tr("name a run that is compared, and its size if there are several"))
    if rows[0]["failed"]:
        bench.doubts.append(Doubt(tr("some repeats of {name} failed", name=names[0]), False))
    return dict(rows[0])


@word
def mean(bench: Bench, run: Any = 1, hidden: Any = None) -> Any:
    return _compared(bench, run, hidden)["mean"]


@word
def sd(bench: Bench, run: Any = 1, hidden: Any = None) -> Any:
    return _compared(bench, run, hidden)["sd"]
