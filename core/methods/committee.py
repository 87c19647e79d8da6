"""A committee of networks, each trained by Bayesian regularization with a decay for each input.

The members share out the hidden neurons, so their mean is the problem's own network. An iteration
is a step of each member that has not converged. After a warm-up, before each step, each group g of
its weights gets

    α_g = (γ_g + 1) / 2(E_g + v)      where γ_g = Σ γᵢ and E_g = Σ xᵢ² over the group

as if it had one more weight, of square v. The weights that leave an input are a group (automatic
relevance determination), whose v is the mean over all inputs. So are each later layer's weights,
and each layer's biases, with v = 1. For squared errors β = (N − γ) / 2E_D; a cross-entropy is a
likelihood already, so there β = 1.
"""

import math
from typing import Any

import numpy as np

from core.base.i18n import N_, tr
from core.compiled import Indices, Matrix, Struct, Vector, helper, kernel
from core.compiled.linalg import copy, fill
from core.methods.common.evidence import (
    CALM_STEPS,
    TINY,
    Evidence,
    determine,
    evidence_fields,
    needs_targets,
    pose_step,
)
from core.methods.common.method import Method, needs_matrix
from core.methods.common.run_state import CONVERGED, RUNNING, RunState
from core.methods.levenberg_marquardt import descend, penalty
from core.problems import Problem
from core.problems.network.members import members_of
from core.problems.network.network import Network
from core.problems.objective import Objective
from core.settings.parameters import Number, Settings

FIRST_DECAY, FIRST_MU, THETA, MU_MAX = 0.05, 1.0, 4.0, 1e10
# A member is left out of the mean if its expected error is half as much again as the best one's.
FAR_BEHIND = math.log(1.5)


class Committee(Struct):
    tolerance: float
    warm_up: int
    count: int
    # A member's F, and the space for its step. They take turns at both.
    member: Objective
    system: Evidence
    gradient: Vector
    # As in `Members`.
    places: Indices
    is_last: Indices
    # A member starts from its share of x, with so many first weights multiplied by this.
    first_layer: int
    narrowing: float
    # How many errors there are; 0 for a cross-entropy.
    errors: int
    # Each weight's group, of which the first are the inputs'; and each group's γ and E.
    groups: Indices
    inputs: int
    group_count: int
    group_gammas: Vector
    group_squares: Vector

    # For each member.
    weights: Matrix
    lambdas: Matrix
    mus: Vector
    gammas: Vector
    calm_steps: Indices
    # The loss to expect on a new pattern, as a logarithm; and its share of the mean.
    scores: Vector
    votes: Vector
    # The sum of their γ, how many are in the mean, and how many are still being trained.
    gamma: float
    averaged: float
    learning: float


def _groups(network: Network) -> Indices:
    layout = network.layout
    sources, targets = layout.source_unit[network.places], layout.target_unit[network.places]
    layers = np.searchsorted(layout.first, targets, "right")
    later = layout.layers[0] + 2 * layers + (sources == layout.units)
    return np.where(sources < layout.layers[0], sources, later).astype(np.int64)


def prepare(problem: Problem, settings: Settings) -> dict[str, Any]:
    network, patterns, loss = problem.network, problem.patterns, problem.loss
    assert network and patterns and loss
    members = members_of(network, settings["networks"])
    count, size, groups = members.count, members.network.size, _groups(members.network)
    layout = members.network.layout
    arrays = {
        name: np.zeros((size,) * (1 + field.is_matrix))
        for name, field in Evidence.fields.items()
        if field.is_array
    }
    return {
        "count": count,
        "member": members.network.shared_objective(*patterns.training, loss),
        "system": Evidence(**arrays | evidence_fields(problem, size), theta=THETA, mu_max=MU_MAX),
        "places": members.places,
        "is_last": members.is_last,
        # Nguyen-Widrow's first layer is the steeper, the more neurons it is drawn for.
        "narrowing": count ** (-1 / network.layers[0]),
        "first_layer": np.count_nonzero(layout.target_unit[layout.present] < layout.first[2]),
        "errors": patterns.targets.size * loss.is_squared,
        "groups": groups,
        "inputs": network.layers[0],
        "group_count": groups.max() + 1,
        "group_gammas": np.zeros(groups.max() + 1),
        "group_squares": np.zeros(groups.max() + 1),
        "weights": np.zeros((count, size)),
        "lambdas": np.zeros((count, size)),
        **{name: np.zeros(count) for name in ("mus", "gammas", "scores", "votes")},
        "calm_steps": np.zeros(count, np.int64),
    }


@kernel
def init(run: RunState, state: Committee) -> None:
    size = state.member.size
    for k in range(state.count):
        for i in range(size):
            state.weights[k, i] = run.x[state.places[k * size + i]]
            state.weights[k, i] *= state.narrowing if i < state.first_layer else 1.0
        fill(state.lambdas[k], FIRST_DECAY, size)
        state.mus[k], state.gammas[k], state.calm_steps[k] = FIRST_MU, size, 0
    state.gamma, state.averaged, state.learning = state.count * size, state.count, state.count


@helper
def _estimate(state: Committee, k: int, value: float) -> float:
    """Give a member new decays, from the γᵢ that `system` holds. Returns its β."""
    system, size, x = state.system, state.member.size, state.weights[k]
    gammas, squares = state.group_gammas, state.group_squares
    beta = 1.0
    if state.errors:
        beta = max(state.errors - state.gammas[k], 1.0) / (2 * max(value / system.scale, TINY))
    fill(gammas, 0.0, state.group_count)
    fill(squares, 0.0, state.group_count)
    input_gamma = input_squares = TINY
    for i in range(size):
        group = state.groups[i]
        gammas[group] += system.shares[i]
        squares[group] += x[i] * x[i]
        if group < state.inputs:
            input_gamma += system.shares[i]
            input_squares += x[i] * x[i]
    for i in range(size):
        group = state.groups[i]
        usual = input_squares / input_gamma if group < state.inputs else 1.0
        alpha = (gammas[group] + 1) / (2 * (squares[group] + usual))
        system.lambdas[i] = min(alpha / beta, MU_MAX)
    return beta


@helper
def _score(state: Committee, value: float, gamma: float) -> float:
    """By generalised cross-validation, or for a cross-entropy by Akaike's criterion."""
    error = max(value / state.system.scale, TINY)
    if state.errors:
        return 0.5 * math.log(error) - math.log(max(state.errors - gamma, 1e-3))
    return (error + gamma) / state.member.patterns


@helper
def _average(run: RunState, state: Committee) -> None:
    """Make x the mean of the members, but for any that is stuck far behind the best."""
    size, best = state.member.size, math.inf
    for k in range(state.count):
        best = min(best, state.scores[k])
    state.averaged = 0.0
    for k in range(state.count):
        state.votes[k] = 0.0 if state.scores[k] > best + FAR_BEHIND else 1.0
        state.averaged += state.votes[k]
    fill(run.x, 0.0, run.size)
    for k in range(state.count):
        state.votes[k] /= state.averaged
        for i in range(size):
            share = state.votes[k] if state.is_last[i] else 1.0
            run.x[state.places[k * size + i]] += share * state.weights[k, i]


@helper
def _step_member(run: RunState, state: Committee, k: int) -> None:
    member, system, x = state.member, state.system, state.weights[k]
    value = member.evaluate(member, x, state.gradient, 1)
    member.gauss_newton(member, x, system.plain)
    run.gradients += 1
    run.hessians += 1
    copy(system.lambdas, state.lambdas[k], member.size)
    state.gammas[k] = determine(system, member.size)
    beta = _estimate(state, k, value) if run.iteration >= state.warm_up else math.inf
    pose_step(system, member, x, state.gradient)
    system.mu, before = state.mus[k], value + penalty(system, x, member.size)
    after = descend(run, system, member, x, before)
    fall = before - after - penalty(system, x, member.size)
    state.scores[k] = _score(state, value if math.isnan(after) else after, state.gammas[k])
    is_calm = beta * fall / system.scale < state.tolerance
    state.calm_steps[k] = CALM_STEPS if math.isnan(fall) else (state.calm_steps[k] + 1) * is_calm
    state.mus[k] = system.mu
    copy(state.lambdas[k], system.lambdas, member.size)


@kernel
def step(run: RunState, state: Committee) -> int:
    if not state.learning:
        return CONVERGED
    notes = run.note_count
    state.gamma = state.learning = 0.0
    for k in range(state.count):
        if state.calm_steps[k] < CALM_STEPS and not run.objective.halted:
            _step_member(run, state, k)
        state.gamma += state.gammas[k]
        state.learning += state.calm_steps[k] < CALM_STEPS
    _average(run, state)
    # The members' trials are not points of this surface.
    run.note_count = notes
    return RUNNING


def needs_all_weights(problem: Problem) -> str | None:
    is_whole = problem.size == len(problem.all_names)
    return None if is_whole else tr("It needs every weight to be free.")


METHOD = Method(
    key="bayesian-committee",
    title=N_("Bayesian committee"),
    parameters=(
        Number(
            "networks", N_("Networks"), 4, low=1, high=100, whole=True,
            help=N_("So many networks share out the hidden neurons, and their mean is the result. "
                    "Fewer are used if they cannot have equal shares."),
        ),
        Number(
            "warm_up", N_("Warm-up steps"), 10, low=1, high=1e6, whole=True,
            help=N_("Steps with little decay before it is first estimated. More find finer "
                    "detail; fewer suit a small, noisy table."),
        ),
        Number(
            "tolerance", N_("Tolerance"), 1.0, low=0, high=1e6, log=True, first=1e-9,
            help=N_("A network is trained until three steps in a row lower βE_D + αE_W by less "
                    "than this."),
        ),
    ),
    state=Committee,
    init=init,
    step=step,
    prepare=prepare,
    rule=lambda values: (
        tr("Each network takes its own step. Their weights w are the rows below."),
        "(JᵀJ + Λ + μI) Δw = −(Jᵀe + Λw)   Λ = diag(α/β) = {lambdas}",
        "w = {weights}   γ = {gammas}   μ = {mus}",
        tr("In x, each network's last layer is multiplied by its share v of the mean."),
        "v = {votes}   x[k+1] = {x_next}",
    ),
    needs=(needs_targets, needs_all_weights, needs_matrix),
    sees=lambda problem: problem.unvalidated.unregularized,
    columns=("gamma", "averaged", "learning"),
    thorough_starts=1024,
)  # fmt: skip
