"""The one loop, compiled to update many runs of one method on one problem side by side.

The vector code is traced from `advance` itself, so it has the same step and the same stop tests. It
only takes updates after which a run goes on. `advance` begins each run, and takes its last update.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from core.compiled import Indices, Struct, Vector
from core.compiled.backend import store
from core.compiled.lanes import LANES, lane_matrix
from core.compiled.stacking.emitting import StackCode
from core.compiled.stacking.symbols import UnstackableError
from core.compiled.stacking.tracing import Cell, Tracer
from core.engine.run import SELDOM, advance, new_state, restart
from core.methods import Method
from core.methods.common.run_state import RunState
from core.problems import Problem
from core.settings.parameters import Settings

PLACES = 64
# Past these, compiling would take long, and a stack would outgrow the processor's cache.
MOST_PARAMETERS, MOST_COST = 32, 1500
_RESULTS = ("x", "iteration", "evaluations", "gradients", "hessians")
_OWN = (*_RESULTS, "value", "gradient", "goal", "gradient_tol", "max_iterations")


class Stack(Struct):
    """One thread's. With no `room` it takes no runs."""

    room: int
    numbers: Vector
    # In `numbers`, from one group of places to the next.
    group_length: int
    # Which start each place holds.
    holders: Indices
    # The addresses of the numbers that make up a run, in the thread's RunState.
    cells: Indices
    repeat: Callable[[Vector, int, int], None]
    put: Callable[[Vector, int, Indices], None]
    get: Callable[[Vector, int, Indices], None]


def can_stack(problem: Problem, method: Method, settings: Settings) -> bool:
    is_small = problem.size <= MOST_PARAMETERS and problem.cost <= MOST_COST
    return problem.stacks and is_small and method.stacks(settings) and not store.DEBUGGING


def _varies(cell: Cell) -> bool:
    is_methods = cell.path[0] in ("method_state", "method_numbers")
    return cell.path[0] in _OWN or (is_methods and not cell.is_whole)


def stack_code(problem: Problem, method: Method, settings: Settings) -> StackCode | None:
    """Settings that are real numbers are each run's own, so changing one compiles nothing."""
    state, declared = (
        method.state.fields,
        ((one, method.field_of(one.key)) for one in method.parameters),
    )
    choices = [one.key for one, name in declared if name and state[name].kind is int]
    return _code(problem, method, tuple((key, settings[key]) for key in choices))


@lru_cache(maxsize=16)
def _code(
    problem: Problem, method: Method, choices: tuple[tuple[str, object], ...]
) -> StackCode | None:
    run = new_state(problem, method, method.defaults() | dict(choices), 0)
    # As a run is once it has made an update.
    restart(run, np.zeros(run.size))
    method.init(run, run.method_state)
    method.step(run, run.method_state)
    try:
        return StackCode(Tracer(_varies, SELDOM).trace(advance, run, 1, kept=_RESULTS))
    except UnstackableError:
        return None


def new_stack(code: StackCode, run: RunState) -> Stack:
    return Stack(
        room=PLACES,
        numbers=lane_matrix(1, code.rows * PLACES)[0],
        group_length=code.rows * LANES,
        holders=np.zeros(PLACES, np.int64),
        cells=np.array([cell.address_in(run) for cell in code.cells], np.int64),
        repeat=code.repeat,
        put=code.put,
        get=code.get,
    )
