"""A large network's F, gradient, JᵀJ and Hessian, on every core.

Each is a sum over the patterns, and a part of it is a run of blocks of them. The problem's size
alone decides those parts, and they are added in order. A matrix too large to keep for each part is
cut by its rows instead, which changes no sum. So no digit depends on how many threads there are,
nor on which took what.
"""

import math
from collections.abc import Callable, Hashable
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from core.compiled import Matrix, Struct, Vector, helper, kernel
from core.compiled.crew import Team, dismiss, helper_count, hire, share
from core.compiled.lanes import LANES
from core.compiled.linalg import MAX_MATRIX_SIZE, add_scaled, copy, fill
from core.problems.network.propagation import BLOCK, NetworkObjective, block_count

# Multiply-adds in the forward pass of a part, which then takes some tens of microseconds.
PART_COST = 300_000
# With less work than so many parts have, handing it out would take as long as it saves.
FEWEST_PARTS = 4
# What a round of parts gives is kept until it ends. These bound their number and their room.
ROUND_PARTS, ROUND_NUMBERS = 128, 2**20
LARGEST_SUMMED = 400
# Each run of a matrix's rows goes through the network again, which must be the lesser task.
FEWEST_ROWS = 64
VALUE, GRADIENT, SQUARE, HESSIAN = range(4)


class Member(NetworkObjective):
    """One thread's copy of the network."""

    # Where it sums a part of a matrix.
    square: Matrix


class NetworkTeam(Team):
    wanted: int
    x: Vector
    # The ordinary kernels, which keep to the blocks and rows that their objective says.
    evaluate: Callable[[Struct, Vector, Vector, int], float]
    gauss_newton: Callable[[Struct, Vector, Matrix], None]
    hessian: Callable[[Struct, Vector, Matrix], None]

    # By patterns: the blocks in a part, a round's most parts and its first, and what each gave.
    part_blocks: int
    round_parts: int
    first_part: int
    values: Vector
    terms: Matrix

    # By rows: whether matrices are cut so, into how many parts this time, and where they go.
    cuts_rows: int
    row_parts: int
    matrix: Matrix


class SharedObjective(Member):
    team: NetworkTeam
    # A part's gradient or lower triangle, when it works alone; and the sum of the triangles.
    term: Vector
    triangle: Vector


@helper
def _find_matrix(team: NetworkTeam, net: Member, x: Vector, result: Matrix, wanted: int) -> None:
    if wanted == SQUARE:
        team.gauss_newton(net, x, result)
    else:
        team.hessian(net, x, result)


@helper
def _some_blocks(
    team: NetworkTeam, net: Member, part: int, x: Vector, term: Vector, wanted: int
) -> float:
    net.first_block = part * team.part_blocks
    net.end_block = min(net.first_block + team.part_blocks, block_count(net))
    value = 0.0
    if wanted <= GRADIENT:
        value = team.evaluate(net, x, term, wanted)
    else:
        _find_matrix(team, net, x, net.square, wanted)
        for p in range(net.size):
            for q in range(p + 1):
                term[p * (p + 1) // 2 + q] = net.square[p, q]
    net.first_block, net.end_block = 0, block_count(net)
    return value


@helper
def _row_at(size: int, part: int, parts: int) -> int:
    """Where to cut the lower triangle into equal areas of whole tiles."""
    return size if part == parts else int(size * math.sqrt(part / parts)) // LANES * LANES


@kernel
def do_part(team: NetworkTeam, net: Member, k: int) -> None:
    if team.wanted >= SQUARE and team.cuts_rows:
        net.first_row = _row_at(net.size, k, team.row_parts)
        net.end_row = _row_at(net.size, k + 1, team.row_parts)
        _find_matrix(team, net, team.x, team.matrix, team.wanted)
        net.first_row, net.end_row = 0, net.size
    else:
        part = team.first_part + k
        team.values[k] = _some_blocks(team, net, part, team.x, team.terms[k], team.wanted)


@helper
def _by_patterns(net: SharedObjective, x: Vector, total: Vector, length: int, wanted: int) -> float:
    team, value, first = net.team, 0.0, 0
    parts = (block_count(net) + team.part_blocks - 1) // team.part_blocks
    fill(total, 0.0, length)
    helpers = hire(team) if parts > 1 else 0
    if helpers:
        team.wanted = wanted
        copy(team.x, x, net.size)
    while first < parts and not net.halted:
        count = min(team.round_parts, parts - first)
        if helpers:
            team.first_part = first
            share(team, helpers, count, net, net.halt)
        for k in range(count):
            term = team.terms[k] if helpers else net.term
            if helpers:
                value += team.values[k]
            else:
                value += _some_blocks(team, net, first + k, x, term, wanted)
            add_scaled(total, total, 1.0, term, length)
        first += count
    if helpers:
        dismiss(team)
    return value


@kernel
def evaluate(net: SharedObjective, x: Vector, gradient: Vector, wanted: int) -> float:
    return _by_patterns(net, x, gradient, net.size if wanted else 0, GRADIENT if wanted else VALUE)


@helper
def _lower_triangle(net: SharedObjective, x: Vector, result: Matrix, wanted: int) -> None:
    team, size = net.team, net.size
    if not team.cuts_rows:
        _by_patterns(net, x, net.triangle, size * (size + 1) // 2, wanted)
        for p in range(size):
            for q in range(p + 1):
                result[p, q] = net.triangle[p * (p + 1) // 2 + q]
        return
    helpers = hire(team) if size <= MAX_MATRIX_SIZE else 0
    if not helpers:
        _find_matrix(team, net, x, result, wanted)
        return
    # Several for each thread, in case a core is slowed by other work.
    each = max(1, min(3, size // (FEWEST_ROWS * (helpers + 1))))
    team.wanted, team.row_parts = wanted, each * (helpers + 1)
    copy(team.x, x, size)
    share(team, helpers, team.row_parts, net, net.halt)
    for p in range(size):
        copy(result[p], team.matrix[p], p + 1)
    dismiss(team)


@kernel
def gauss_newton(net: SharedObjective, x: Vector, result: Matrix) -> None:
    _lower_triangle(net, x, result, SQUARE)


@kernel
def hessian(net: SharedObjective, x: Vector, result: Matrix) -> None:
    _lower_triangle(net, x, result, HESSIAN)
    for p in range(net.size):
        for q in range(p):
            result[q, p] = result[p, q]


_SHARED = {"evaluate": evaluate, "gauss_newton": gauss_newton, "hessian": hessian}
_teams: WeakValueDictionary[Hashable, NetworkTeam] = WeakValueDictionary()


def on_every_core(
    new_fields: Callable[[], dict[str, Any]], pattern_cost: int, key: Hashable
) -> NetworkObjective:
    """An objective with these fields, which shares out its work if there is enough of it.

    Those with the same key have one team, so that many runs take no more room for it than one.
    """
    fields = new_fields()
    size, patterns, blocks = fields["size"], fields["patterns"], fields["end_block"]
    enough = FEWEST_PARTS * PART_COST
    # Two blocks at least, or adding up the parts would show.
    part_blocks = max(2, PART_COST // (BLOCK * pattern_cost))
    cuts_patterns = blocks >= 2 * part_blocks and patterns * pattern_cost >= enough
    has_large_matrix = size >= 2 * FEWEST_ROWS and patterns * size**2 >= 50 * enough
    if not (cuts_patterns or (has_large_matrix and size <= MAX_MATRIX_SIZE)):
        return NetworkObjective(**fields)

    summed = size if cuts_patterns and size <= LARGEST_SUMMED else 0
    length = max(size, summed * (summed + 1) // 2)
    if not (team := _teams.get(key)):
        halt, round_parts = np.zeros(1, np.int64), min(ROUND_PARTS, ROUND_NUMBERS // length)
        side = 0 if summed or size > MAX_MATRIX_SIZE else size
        members = [
            Member(**new_fields(), halt=halt, square=np.zeros((summed, summed)))
            for _ in range(helper_count())
        ]
        team = _teams[key] = NetworkTeam(
            members,
            work=do_part,
            halt=halt,
            x=np.zeros(size),
            part_blocks=part_blocks if cuts_patterns else blocks,
            round_parts=round_parts,
            values=np.zeros(round_parts),
            terms=np.zeros((round_parts, length)),
            cuts_rows=not summed,
            matrix=np.zeros((side, side)),
            **{name: fields[name] for name in _SHARED},
        )
    return SharedObjective(
        **fields | _SHARED,
        team=team,
        square=np.zeros((summed, summed)),
        term=np.zeros(length),
        triangle=np.zeros(length),
    )
