"""Limited-memory BFGS (Nocedal and Wright, algorithms 7.4 and 7.5):  p = −H g,  x ← x + α p

H is what BFGS would make of γI from the last few pairs (s, y). It is never formed: two loops over
the pairs give its product with g.

    q = g       from the newest pair:  a = sᵀq / yᵀs,  q ← q − a y
    r = γ q     from the oldest pair:  b = yᵀr / yᵀs,  r ← r + (a − b) s        p = −r
"""

from typing import Any

import numpy as np

from core.base.i18n import N_, tr
from core.compiled import Matrix, Vector, helper, kernel
from core.compiled.linalg import add_scaled, copy, dot
from core.methods.common import quasi_newton
from core.methods.common.method import Method
from core.methods.common.quasi_newton import (
    QuasiNewton,
    descend,
    first_scale,
    forget_last_step,
    measure_pair,
    next_guess,
)
from core.methods.common.run_state import PAIR, STALLED, RunState, note
from core.methods.common.step_length import move_rule, wolfe_fields
from core.problems import Problem
from core.settings.parameters import Choice, Number, Settings

SCALINGS = {"latest": N_("Latest pair"), "first": N_("As BFGS")}
LATEST, FIRST = range(len(SCALINGS))
MEMORY_BYTES = 2**28


class LimitedBFGS(QuasiNewton):
    memory: int
    scaling: int
    # s, y and yᵀs of each pair, in a ring: a new pair takes the place of the oldest.
    steps: Matrix
    gradient_changes: Matrix
    curvatures: Vector
    newest: int
    pairs: float
    gamma: float
    # What the first loop leaves for the second.
    a: Vector
    q: Vector


@helper
def _restart(state: LimitedBFGS) -> None:
    state.restarted, state.guess = 1.0, 0.0
    state.pairs, state.newest, state.gamma = 0.0, 0, 1.0


@kernel
def init(run: RunState, state: LimitedBFGS) -> None:
    _restart(state)
    forget_last_step(run, state)


@helper
def _learn(run: RunState, state: LimitedBFGS) -> None:
    y = state.gradient_change
    state.guess = next_guess(run, state)
    if state.scaling == LATEST:
        state.gamma = state.curvature / dot(y, y, run.size)
    elif state.restarted:
        state.gamma = first_scale(run, state)
    state.newest = (state.newest + state.memory - 1) % state.memory
    copy(state.steps[state.newest], state.change, run.size)
    copy(state.gradient_changes[state.newest], y, run.size)
    state.curvatures[state.newest] = state.curvature
    state.pairs, state.restarted = min(state.pairs + 1, state.memory), 0.0


@helper
def _two_loops(run: RunState, state: LimitedBFGS) -> None:
    s, y, q, r, size = state.steps, state.gradient_changes, state.q, state.direction, run.size
    copy(q, run.gradient, size)
    for age in range(int(state.pairs)):
        j = (state.newest + age) % state.memory
        state.a[age] = dot(s[j], q, size) / state.curvatures[j]
        add_scaled(q, q, -state.a[age], y[j], size)
    for i in range(size):
        r[i] = state.gamma * q[i]
    for age in range(int(state.pairs) - 1, -1, -1):
        j = (state.newest + age) % state.memory
        b = dot(y[j], r, size) / state.curvatures[j]
        add_scaled(r, r, state.a[age] - b, s[j], size)
        note(run, PAIR, (age + 1.0, state.curvatures[j], state.a[age], b))
    for i in range(size):
        state.direction[i] = -r[i]


@kernel
def step(run: RunState, state: LimitedBFGS) -> int:
    if run.iteration > 0 and measure_pair(run, state):
        _learn(run, state)
    copy(state.previous, run.gradient, run.size)
    while True:
        _two_loops(run, state)
        outcome = descend(run, state)
        if outcome != STALLED or state.restarted:
            return outcome
        _restart(state)


def _prepare(problem: Problem, settings: Settings) -> dict[str, Any]:
    memory = min(settings["memory"], max(1, MEMORY_BYTES // (16 * problem.size)))
    return {
        **wolfe_fields(problem, quasi_newton.FLATTENING),
        **{name: np.zeros((memory, problem.size)) for name in ("steps", "gradient_changes")},
        **{name: np.zeros(memory) for name in ("curvatures", "a")},
        "memory": memory,
    }


def _rule(values: Settings) -> tuple[str, ...]:
    if not values["pairs"]:
        return tr("With no pair to learn from, H is I."), "p = −g = {direction}", *move_rule(values)
    return (
        quasi_newton.PAIR_RULE,
        tr("From q = g, for each pair kept, the newest first:"),
        "a = sᵀq / yᵀs   q ← q − a y   ⇒   q = {q}",
        "γ = yᵀs / yᵀy = {gamma}" if values["scaling"] == LATEST else "γ = {gamma}",
        tr("From r = γq, for each pair kept, the oldest first:"),
        "b = yᵀr / yᵀs   r ← r + (a − b) s   ⇒   p = −r = {direction}",
        *move_rule(values),
    )


METHOD = Method(
    key="l-bfgs",
    title=N_("L-BFGS"),
    parameters=(
        Number(
            "memory", N_("Memory"), 10, symbol="m", low=1, high=300, whole=True,
            help=N_("How many of the latest steps it learns from, or as many as fit in 256 MB."),
        ),
        Choice(
            "scaling", N_("Scaling"), "latest", options=SCALINGS,
            help=N_("H is built on γI. γ is yᵀs / yᵀy of the latest pair, or is set once, as "
                       "BFGS sets it."),
        ),
        *quasi_newton.PARAMETERS,
    ),
    implied=quasi_newton.implied,
    state=LimitedBFGS,
    init=init,
    step=step,
    rule=_rule,
    prepare=_prepare,
    columns=("alpha", "curvature", "gamma", "pairs"),
    thorough_starts=16_384,
)  # fmt: skip
