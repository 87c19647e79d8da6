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
from core.compiled.stacking.tracing import FLAG, OWN, RESULT, SHARED, Cell, Tracer
from core.engine.run import SELDOM, advance, new_state, restart
from core.methods import Method
from core.methods.common.run_state import RUNNING, RunState
from core.problems import Problem
from core.settings.parameters import Settings

PLACES = 64
# Past these, compiling would take long, and a stack would outgrow the processor's cache.
MOST_PARAMETERS, MOST_COST = 64, 10_000
_RESULTS = ("x", "iteration", "evaluations", "gradients", "hessians")
_OWN = ("value", "gradient", "goal", "gradient_tol", "max_iterations")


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
    is_plain = problem.stacks and not problem.validation and not store.DEBUGGING
    return is_small and is_plain and method.stacks(settings)


def _role(cell: Cell) -> int:
    if cell.path[0] in ("method_state", "method_numbers"):
        return FLAG if cell.is_whole else OWN
    return RESULT if cell.path[0] in _RESULTS else OWN if cell.path[0] in _OWN else SHARED


def stack_code(problem: Problem, method: Method, settings: Settings) -> StackCode | None:
    """Settings that are real numbers are each run's own, so changing one compiles nothing."""
    reals = {name for name, field in method.state.fields.items() if field.kind is float}
    choices = (one.key for one in method.parameters if method.field_of(one.key) not in reals)
    return _code(problem, method, tuple((key, settings[key]) for key in choices))


@lru_cache(maxsize=16)
def _code(
    problem: Problem, method: Method, choices: tuple[tuple[str, object], ...]
) -> StackCode | None:
    run = new_state(problem, method, method.defaults() | dict(choices), 0)
    # As a run is once it has made an update. NaN equals no point, so an objective that remembers
    # its last one is traced working afresh.
    restart(run, np.full(run.size, np.nan))
    advance(run, 1)
    run.stop = RUNNING
    method.step(run, run.method_state)
    try:
        return StackCode(Tracer(_role, SELDOM).trace(advance, run, 1))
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
