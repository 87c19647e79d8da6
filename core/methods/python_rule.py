"""The user's own NumPy function as the update:  x ← rule(x, g, …)"""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from core.base.errors import InputError
from core.base.i18n import tr
from core.compiled import Indices, Matrix, Struct, Vector, kernel
from core.compiled.callback import Callback
from core.compiled.linalg import copy
from core.methods.common.method import STOP_PARAMETERS, Method, needs_matrix
from core.methods.common.run_state import CANCELLED, RUNNING, RunState
from core.problems import Problem
from core.problems.function import returned
from core.settings.parameters import Number, Settings, is_number

# What a rule can ask for by name, after x and g.
OFFERED = ("F", "H", "k", "memory", "value", "grad")
# Keywords of a run or a multi-start, which would never reach a rule.
_OTHER_KEYS = (
    "seed",
    "start",
    "name",
    "starts",
    "low",
    "high",
    "points",
    "sampling",
    "restarts",
    "rule",
)


class PythonRule(Struct):
    python: Callback
    x: Vector
    gradient: Vector
    value: Vector
    wants_hessian: int
    hessian: Matrix
    # The points and the gradients that the rule asked for in this update.
    counts: Indices


@kernel
def step(run: RunState, state: PythonRule) -> int:
    copy(state.x, run.x, run.size)
    copy(state.gradient, run.gradient, run.size)
    state.value[0] = run.value
    if state.wants_hessian:
        run.objective.hessian(run.objective, run.x, state.hessian)
        run.hessians += 1
    if not run.objective.halted:
        state.python.call(run.iteration + 1)
    if state.python.failed or run.objective.halted:
        return CANCELLED
    copy(run.x, state.x, run.size)
    run.evaluations += state.counts[0]
    run.gradients += state.counts[1]
    return RUNNING


def method_of(rule: Callable[..., Any]) -> Method:
    """Its first two arguments are x and g. Any other is in OFFERED, or is a setting."""
    name = getattr(rule, "__name__", "").strip("<>") or "rule"
    try:
        signature = inspect.signature(rule)
        later = list(signature.parameters.values())[2:]
        offered = [one.name for one in later if one.name in OFFERED]
        signature.bind("x", "g", **dict.fromkeys(offered))
        first, second = [*signature.parameters, ""][:2]
    except (TypeError, ValueError):
        first = second = "k"
    if first in ("g", *OFFERED) or second in ("x", "F", "H", "k", "memory"):
        raise InputError(
            tr("method = {name}: a rule takes x and g, then any of {offered}, and settings that "
               "have defaults", name=name, offered=", ".join(OFFERED))
        )  # fmt: skip
    taken = (*OFFERED, *(one.key for one in STOP_PARAMETERS), *_OTHER_KEYS)
    parameters = tuple(
        Number(one.name, one.name, one.default, help="") for one in later if is_number(one.default)
    )
    for one in parameters:
        if one.key in taken:
            raise InputError(
                tr("method = {name}: {key} has another meaning here, so give that setting another "
                   "name", name=name, key=one.key)
            )  # fmt: skip

    def prepare(problem: Problem, settings: Settings) -> dict[str, Any]:
        values = {one.key: _like(one.default, settings[one.key]) for one in parameters}
        return _fields(name, partial(rule, **values), offered, problem)

    return Method(
        key=name,
        title=name,
        parameters=parameters,
        state=PythonRule,
        step=step,
        # A setting may have any name, and none of them is a field.
        renamed={one.key: "" for one in parameters},
        prepare=prepare,
        needs=(needs_matrix,) if "H" in offered else (),
    )


def _like(default: float, value: float) -> float:
    """So that a count stays fit for `range`."""
    return int(value) if isinstance(default, int) and value == int(value) else value


def _fields(
    name: str, rule: Callable[..., Any], offered: list[str], problem: Problem
) -> dict[str, Any]:
    size, wants_hessian = problem.size, "H" in offered
    x, gradient, value = np.zeros(size), np.zeros(size), np.zeros(1)
    hessian, counts = np.zeros((size * wants_hessian,) * 2), np.zeros(2, np.int64)
    objective = problem.objective()
    memory: dict[str, Any] = {}
    # By point, whether its gradient was asked for.
    tried: dict[bytes, bool] = {}

    def look(point: Any, wanted: bool) -> Any:
        point, slope = np.array(point, float), np.empty(size)
        if point.shape != x.shape:
            expected = tr("real numbers of shape {shape}", shape=x.shape)
            raise InputError(tr("{name}: a point must be {wanted}", name=name, wanted=expected))
        tried[point.tobytes()] = wanted or tried.get(point.tobytes(), False)
        height = objective.evaluate(objective, point, slope, int(wanted))
        return slope if wanted else height

    looks = {"value": partial(look, wanted=False), "grad": partial(look, wanted=True)}

    @np.errstate(all="ignore")
    def update(k: int) -> None:
        if k == 1:
            memory.clear()
        extras = {}
        if offered:
            known = {"F": value.item(), "H": hessian.copy(), "k": k, "memory": memory, **looks}
            extras = {key: known[key] for key in offered}
        following = returned(name, rule(x.copy(), gradient.copy(), **extras), x.shape)
        counts[:] = 0
        if tried:
            # Each point counts once. The engine counts the gradient at the new x.
            tried.pop(x.tobytes(), None)
            tried[following.tobytes()] = False
            counts[:] = len(tried), sum(tried.values())
            tried.clear()
        x[:] = following

    return {
        "python": Callback(update), "x": x, "gradient": gradient, "value": value,
        "wants_hessian": wants_hessian, "hessian": hessian, "counts": counts,
    }  # fmt: skip
