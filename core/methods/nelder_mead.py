"""The Nelder-Mead simplex (as stated by Lagarias, Reeds, Wright and Wright, 1998).

Of n + 1 vertices, the worst, w, is reflected through the centroid c of the others:  r = c + (c − w)

r beats the best:          expand to c + χ (c − w), if that beats r; or else reflect
r beats the second worst:  reflect, so that r replaces w
r beats only w:            contract outside, to c + γ (c − w), unless that is worse than r
r beats none:              contract inside, to c − γ (c − w), if that beats w

If a contraction fails, every vertex shrinks towards the best by the factor σ. x is the best vertex.
"""

import math
from typing import Any

import numpy as np

from core.base.i18n import N_, tr
from core.compiled import Matrix, Struct, Vector, helper, kernel
from core.compiled.linalg import EPSILON, add_scaled, copy, fill
from core.methods.common.footprint import Footprint
from core.methods.common.method import Method, needs_matrix
from core.methods.common.run_state import COLLAPSED, RUNNING, RunState, value_at
from core.problems import Problem
from core.settings.parameters import Number, Settings

REFLECT, EXPAND, CONTRACT_OUTSIDE, CONTRACT_INSIDE, SHRINK = range(1, 6)
# An automatic edge, as a share of its parameter's range.
EDGE_SHARE = 0.2
# Down an endless tail, such as that of 1/x, expansions would overflow.
FARTHEST = 1e150


class Simplex(Struct):
    # Zero means automatic.
    edge: float
    expansion: float
    contraction: float
    shrinkage: float
    simplex_tol: float
    # Of each parameter's usual range; and the first simplex's edge along it.
    centre: Vector
    widths: Vector
    edges: Vector
    # From the best to the worst.
    vertices: Matrix
    values: Vector
    # F at x, as the simplex found it.
    best_value: float
    # The farthest that a vertex is from the best, along any axis, in first edges.
    spread: float
    # The last step: w, c and r; its second trial, if it made one; and its move.
    worst: Vector
    centroid: Vector
    reflected: Vector
    reflected_value: float
    trial: Vector
    trial_value: float
    move: float


@helper
def _value(run: RunState, point: Vector) -> float:
    """Where F is not defined is worse than anywhere else."""
    for i in range(run.size):
        if not abs(point[i]) < FARTHEST:
            return math.inf
    value = value_at(run, point)
    return math.inf if math.isnan(value) else value


@helper
def _rank(run: RunState, state: Simplex, row: int) -> None:
    """Move a vertex up past those that it beats."""
    v, values = state.vertices, state.values
    while row > 0 and values[row] < values[row - 1]:
        values[row], values[row - 1] = values[row - 1], values[row]
        for i in range(run.size):
            v[row, i], v[row - 1, i] = v[row - 1, i], v[row, i]
        row -= 1


@helper
def _evaluate_all_but_first(run: RunState, state: Simplex) -> None:
    for row in range(1, run.size + 1):
        state.values[row] = _value(run, state.vertices[row])
        _rank(run, state, row)


@helper
def _automatic_edge(state: Simplex, x: Vector, i: int) -> float:
    """It points into the map, which is widened to show a far start."""
    inwards = state.centre[i] - x[i]
    return math.copysign(EDGE_SHARE * max(state.widths[i], abs(inwards)), inwards)


@helper
def _spread(run: RunState, state: Simplex) -> float:
    best, most = state.vertices[0], 0.0
    for i in range(run.size):
        # The long edge of a far start is no measure of having arrived.
        unit = min(abs(state.edges[i]), abs(_automatic_edge(state, best, i)))
        for row in range(1, run.size + 1):
            gap = abs(state.vertices[row, i] - best[i])
            # A gap in the last digits is none.
            if gap > 4 * EPSILON * abs(best[i]):
                most = max(most, gap / unit)
    return most


@kernel
def init(run: RunState, state: Simplex) -> None:
    """The start, and one edge from it along each axis."""
    run.searching = 1
    for row in range(run.size + 1):
        copy(state.vertices[row], run.x, run.size)
    for i in range(run.size):
        state.edges[i] = state.edge or _automatic_edge(state, run.x, i)
        state.vertices[i + 1, i] += state.edges[i]
    state.values[0] = state.best_value = run.value
    _evaluate_all_but_first(run, state)
    state.spread, state.move = _spread(run, state), math.nan


@helper
def _try(run: RunState, state: Simplex, point: Vector, factor: float) -> float:
    """F at point = c + factor · (c − w)"""
    for i in range(run.size):
        point[i] = (1 + factor) * state.centroid[i] - factor * state.worst[i]
    return _value(run, point)


@helper
def _choose_move(run: RunState, state: Simplex) -> int:
    values, n = state.values, run.size
    reflected = state.reflected_value = _try(run, state, state.reflected, 1.0)
    if reflected < values[0]:
        state.trial_value = _try(run, state, state.trial, state.expansion)
        return EXPAND if state.trial_value < reflected else REFLECT
    if reflected < values[n - 1]:
        fill(state.trial, math.nan, n)
        return REFLECT
    if reflected < values[n]:
        state.trial_value = _try(run, state, state.trial, state.contraction)
        return CONTRACT_OUTSIDE if state.trial_value <= reflected else SHRINK
    state.trial_value = _try(run, state, state.trial, -state.contraction)
    return CONTRACT_INSIDE if state.trial_value < values[n] else SHRINK


@helper
def _report_best(run: RunState, state: Simplex) -> None:
    if not state.values[0] < state.best_value:
        # Most steps leave the best vertex alone, and those do not use up the patience.
        run.measured, run.failures = 1, run.failures - run.validates
        return
    copy(run.x, state.vertices[0], run.size)
    state.best_value = state.values[0]
    # The engine finds the gradient only for the log, and not at the price of differences.
    if run.objective.is_differenced or not run.room:
        run.measured, run.value = 1, state.best_value
        fill(run.gradient, math.nan, run.size)


@kernel
def step(run: RunState, state: Simplex) -> int:
    if state.spread <= state.simplex_tol:
        return COLLAPSED
    v, n = state.vertices, run.size
    copy(state.worst, v[n], n)
    copy(state.centroid, v[0], n)
    for row in range(1, n):
        add_scaled(state.centroid, state.centroid, 1.0, v[row], n)
    for i in range(n):
        state.centroid[i] /= n
    state.move = _choose_move(run, state)
    if state.move == SHRINK:
        for row in range(1, n + 1):
            for i in range(n):
                v[row, i] = v[0, i] + state.shrinkage * (v[row, i] - v[0, i])
        _evaluate_all_but_first(run, state)
    else:
        copy(v[n], state.reflected if state.move == REFLECT else state.trial, n)
        state.values[n] = state.reflected_value if state.move == REFLECT else state.trial_value
        _rank(run, state, n)
    state.spread = _spread(run, state)
    _report_best(run, state)
    return RUNNING


def _prepare(problem: Problem, settings: Settings) -> dict[str, Any]:
    return {
        "centre": problem.scales.centre,
        "widths": problem.scales.widths,
        "vertices": np.zeros((problem.size + 1, problem.size)),
        "values": np.zeros(problem.size + 1),
    }


def _moves(values: Settings) -> tuple[str, ...]:
    """The second trial, if there was one, and what came of it all."""
    reflected, before, move = values["reflected_value"], values["values_before"], values["move"]
    outcome = " = {trial}   F(t) = {trial_value}"
    if reflected < before[0]:
        return (
            tr("r beats the best vertex, so try further out."),
            "t = c + χ (c − w)" + outcome,
            tr("Expand: t beats r, and replaces w.")
            if move == EXPAND
            else tr("Reflect: t does not beat r, so r replaces w."),
        )
    if move == REFLECT:
        return (tr("Reflect: r beats the second worst vertex, and replaces w."),)
    if reflected < before[-1]:
        lines = tr("r beats only w, so try between c and r."), "t = c + γ (c − w)" + outcome
        success = tr("Contract outside: t is no worse than r, and replaces w.")
    else:
        lines = tr("r beats no vertex, so try between c and w."), "t = c − γ (c − w)" + outcome
        success = tr("Contract inside: t beats w, and replaces it.")
    failure = tr("Shrink: t is no better, so the vertices close in on the best by the factor σ.")
    return *lines, failure if move == SHRINK else success


def _rule(values: Settings) -> tuple[str, ...]:
    simplex = (
        tr("The rows of V are the vertices, from the best to the worst, w. No gradient is used."),
        "V = {vertices_before}   F(V) = {values_before}",
    )
    if values["spread_before"] <= values["simplex_tol"]:
        return *simplex, "x[k+1] = {x_next}"
    return (
        *simplex,
        tr("Reflect w through c, the centroid of the others."),
        "c = {centroid}   r = c + (c − w) = {reflected}   F(r) = {reflected_value}",
        *_moves(values),
        "V ← {vertices}   x[k+1] = {x_next}",
    )


METHOD = Method(
    key="nelder-mead",
    title=N_("Nelder-Mead"),
    parameters=(
        Number(
            "edge", N_("Initial edge"), None, low=0, low_excluded=True, high=1e12, log=True,
            first=0.1, blank=N_("auto"),
            help=N_("The first simplex is the start, and a point this far from it along each "
                       "axis. Automatically, a fifth of each range, towards its middle."),
        ),
        Number(
            "expansion", N_("Expansion"), 2.0, symbol="χ", low=1.01, high=10, step=0.1,
            help=N_("How far an expansion goes, where a reflection goes 1."),
        ),
        Number(
            "contraction", N_("Contraction"), 0.5, symbol="γ", low=0.01, high=0.99, step=0.05,
            help=N_("How far a contraction goes, where a reflection goes 1."),
        ),
        Number(
            "shrinkage", N_("Shrink factor"), 0.5, symbol="σ", low=0.01, high=0.99, step=0.05,
            help=N_("When a contraction fails, the simplex is scaled by this."),
        ),
        Number(
            "simplex_tol", N_("Simplex below"), 1e-8, low=0, high=0.5, log=True, first=1e-15,
            help=N_("Stop when the simplex is this share of its first size, or less, along every "
                       "axis. The gradient's test does not apply."),
        ),
    ),
    state=Simplex,
    init=init,
    step=step,
    rule=_rule,
    prepare=_prepare,
    needs=(needs_matrix,),
    columns=("spread", "move"),
    footprint=Footprint(
        points="vertices", is_simplex=True, trials=("worst", "centroid", "reflected", "trial")
    ),
    uses_gradient=False,
    thorough_starts=16_384,
)  # fmt: skip
