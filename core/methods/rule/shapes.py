"""Whether each part of a rule is a number, a vector or a matrix."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from core.base.i18n import N_
from core.methods.rule import operations as rule_op
from core.methods.rule.operations import MATRIX, NUMBER, VECTOR, operands
from core.methods.rule.statements import INVERSE, TRANSPOSE
from core.problems.formula import interpreter as op
from core.problems.formula.expression import VARIABLE, Node
from core.problems.formula.tokens import Source, Token

Span = tuple[Token, Token]


class Joint(NamedTuple):
    """A product or a power as it was typed, which the graph no longer knows."""

    operation: int
    a: int
    b: int
    sign: Token
    last: Token
    # Whether it is a power of a constant called T, or the like.
    is_transpose: bool


_POINT = N_("{part} needs a point: a vector, such as x")
_VECTORS = N_("{part} needs two vectors")
_VECTOR = N_("{part} needs a vector")
_MATRIX_POWER = N_("{part} takes a power of a matrix; write a product, as in H*H")
# The result, the operands that are allowed, and what is said of any others.
_SIGNATURES: dict[int, tuple[int, list[tuple[int, int]], str]] = {
    rule_op.F_HERE: (NUMBER, [(NUMBER, NUMBER)], ""),
    rule_op.G_HERE: (VECTOR, [(NUMBER, NUMBER)], ""),
    rule_op.H_HERE: (MATRIX, [(NUMBER, NUMBER)], ""),
    rule_op.VALUE: (NUMBER, [(VECTOR, NUMBER)], _POINT),
    rule_op.GRAD: (VECTOR, [(VECTOR, NUMBER)], _POINT),
    rule_op.DOT: (NUMBER, [(VECTOR, VECTOR), (NUMBER, NUMBER)], _VECTORS),
    rule_op.NORM: (NUMBER, [(VECTOR, NUMBER), (NUMBER, NUMBER)], _VECTOR),
    rule_op.SUM: (NUMBER, [(VECTOR, NUMBER), (NUMBER, NUMBER)], _VECTOR),
    rule_op.MEAN: (NUMBER, [(VECTOR, NUMBER), (NUMBER, NUMBER)], _VECTOR),
    rule_op.LARGEST: (NUMBER, [(VECTOR, NUMBER)], _VECTOR),
    rule_op.DIAG: (VECTOR, [(MATRIX, NUMBER)], N_("{part} needs a matrix or a vector")),
    rule_op.OUTER: (MATRIX, [(VECTOR, VECTOR)], _VECTORS),
    rule_op.SOLVE: (
        VECTOR,
        [(MATRIX, VECTOR)],
        N_("{part} needs a matrix and then a vector, as in solve(H, g)"),
    ),
}


def shapes_of(
    source: Source,
    nodes: list[Node],
    spans: list[Span],
    joints: Sequence[Joint],
    given: Mapping[int, int],
    carried: Mapping[int, int],
) -> list[int]:
    """`given` are some inputs' shapes. A `carried` input has the shape of the node that the last
    update left in it, which may depend on its own: so go round until nothing changes."""
    shapes, mistakes = [given.get(at, NUMBER) for at in range(len(nodes))], {}
    for _ in range(2 * len(carried) + 2):
        for at, node in enumerate(nodes):
            if node.operation != VARIABLE:
                shapes[at], mistakes[at] = _shape(node, [shapes[one] for one in operands(node)])
        if not (unsettled := [at for at, left in carried.items() if shapes[at] != shapes[left]]):
            break
        for at in unsettled:
            shapes[at] = shapes[carried[at]]
    mistakes |= dict.fromkeys(unsettled, N_("{part} changes its shape from update to update"))
    for joint in joints:
        if joint.is_transpose and shapes[joint.a] != NUMBER:
            source.refuse(joint.sign, TRANSPOSE, joint.last)
    for at, mistake in mistakes.items():
        if mistake:
            source.refuse(spans[at][0], mistake, spans[at][1])
    for joint in joints:
        _refuse_if_unclear(source, joint, (shapes[joint.a], shapes[joint.b]))
    return shapes


def _refuse_if_unclear(source: Source, joint: Joint, pair: tuple[int, int]) -> None:
    sign = source.typed(joint.sign)
    if joint.operation == op.POWER:
        if MATRIX in pair:
            source.refuse(joint.sign, _MATRIX_POWER, joint.last)
    elif sign == ".*" and pair[0] == MATRIX and pair[1] != NUMBER:
        source.refuse(joint.sign, N_("a matrix has no {part}; for the matrix product write *"))
    elif sign in ("·", "⋅", "∙", "•", "\\cdot") and pair == (VECTOR, VECTOR):
        message = N_(
            "{part} between two vectors is unclear: write dot(a, b), or a*b for each element"
        )
        source.refuse(joint.sign, message)


def _shape(node: Node, shapes: list[int]) -> tuple[int, str]:
    """And what is wrong, if anything is."""
    pair = shapes[0], shapes[1]
    if (node.operation, pair[0]) == (rule_op.DIAG, VECTOR):
        return MATRIX, ""
    if node.operation in _SIGNATURES:
        result, allowed, mistake = _SIGNATURES[node.operation]
        return result, "" if pair in allowed else mistake
    result = VECTOR if VECTOR in shapes else max(shapes)
    return result, _misused_matrix(node.operation, pair, result) if MATRIX in shapes else ""


def _misused_matrix(operation: int, pair: tuple[int, int], result: int) -> str:
    if operation == op.DIVIDE and pair[1] == MATRIX:
        return INVERSE
    if operation == op.POWER:
        return _MATRIX_POWER
    if operation == op.MULTIPLY and pair == (VECTOR, MATRIX):
        return N_("in {part} the matrix must come first, as in H*v or dot(v, H*v)")
    if operation in (op.ADD, op.SUBTRACT) and NUMBER in pair:
        return N_("{part} adds a number to a matrix; for its diagonal write H + mu*I")
    if result == VECTOR and operation != op.MULTIPLY:
        return N_("{part} mixes a vector and a matrix")
    return ""
