"""The perceptron rule (Hagan et al., eqs. 4.38 and 4.39):  W ← W + α e pᵀ,  b ← b + α e

It follows no gradient, for a hard limit has none. An iteration presents one pattern, and changes
nothing if that pattern is already right.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from core.base.i18n import N_, tr
from core.compiled import Struct, Vector, kernel
from core.methods.backprop import pattern_at, pattern_parameters
from core.methods.common.method import Method
from core.methods.common.run_state import RUNNING, RunState
from core.problems import Problem
from core.problems.network.propagation import NetworkObjective, forward_pattern, output_units
from core.problems.network.transfer import HARD_LIMITS, LEVELS
from core.settings.parameters import Number, Settings


class Perceptron(Struct):
    rate: float
    order: int
    net: NetworkObjective
    # The pattern last presented, from 1, and what came of it.
    pattern: int
    p: Vector
    t: Vector
    n: Vector
    a: Vector
    e: Vector


@kernel
def init(run: RunState, state: Perceptron) -> None:
    run.searching = 1


@kernel
def step(run: RunState, state: Perceptron) -> int:
    net = state.net
    pattern = pattern_at(state.order, run.seed, run.iteration, net.patterns)
    forward_pattern(net, run.x, pattern)
    first, end = output_units(net)
    state.pattern = pattern + 1
    for j in range(first):
        state.p[j] = net.inputs[j, pattern]
    for i in range(end - first):
        state.n[i], state.a[i] = net.n[first + i][0], net.a[first + i][0]
        state.t[i] = net.targets[i, pattern]
        state.e[i] = state.t[i] - state.a[i]
    for k in range(run.size):
        source = net.source_unit[k]
        p = state.p[source] if source < first else 1.0
        run.x[k] += state.rate * state.e[net.target_unit[k] - first] * p
    return RUNNING


def _needs_a_perceptron(problem: Problem) -> str | None:
    network, patterns = problem.network, problem.patterns
    if not (network and patterns) or network.transfer not in [(name,) for name in HARD_LIMITS]:
        return tr("It needs a network of one layer, with hardlim or hardlims.")
    if problem.dataset:
        return tr("It needs typed patterns, not a table.")
    low, high = LEVELS[network.transfer[0]]
    if np.isin(patterns.targets, (low, high)).all():
        return None
    return tr(
        "Every target must be {low} or 1, since {transfer} gives nothing else.",
        low=int(low),
        transfer=network.transfer[0],
    )


def _prepare(problem: Problem, settings: Settings) -> dict[str, Any]:
    assert problem.network
    inputs, neurons = problem.network.layers
    vectors = {name: np.zeros(neurons) for name in "tnae"}
    return {"net": problem.objective(), "p": np.zeros(inputs), **vectors}


def _rule(values: Settings) -> list[str]:
    has_bias = "b" in values
    alpha, rate = ("", "") if values["rate"] == 1 else ("α ", "{rate} · ")
    lines = [
        tr("Pattern") + " {pattern}:   p = {p}   t = {t}",
        "n = W p + b = {W} {p} + {b} = {n}" if has_bias else "n = W p = {W} {p} = {n}",
        f"a = {values['transfer']}(n) = {{a}}    e = t − a = {{e}}",
    ]
    if not np.any(values["e"]):
        return [*lines, tr("This pattern is right, so nothing changes.")]
    if values["has_fixed"]:
        lines.append(f"ΔW = {alpha}e pᵀ" + (f",   Δb = {alpha}e" if has_bias else ""))
        return [*lines, tr("The fixed weights stay as they are."), "x[k+1] = {x_next}"]
    change = rate + ("{e}" if np.ndim(values["e"]) else "({e})")
    lines.append(f"W ← W + {alpha}e pᵀ = {{W}} + {change} {{p_row}} = {{W_next}}")
    return lines + ([f"b ← b + {alpha}e = {{b}} + {change} = {{b_next}}"] if has_bias else [])


METHOD = Method(
    key="perceptron",
    title=N_("Perceptron rule"),
    parameters=(
        Number(
            "rate", N_("Learning rate"), 1.0, symbol="α", low=0, low_excluded=True, high=1e12,
            log=True, first=1e-4, help=N_("Multiplies each change. In the book it is 1."),
        ),
        replace(pattern_parameters()[0], help=N_("Take the patterns in turn, or at random.")),
    ),
    state=Perceptron,
    init=init,
    step=step,
    rule=_rule,
    prepare=_prepare,
    needs=(_needs_a_perceptron,),
    uses_gradient=False,
    thorough_starts=4096,
)  # fmt: skip
