"""A formula as a graph of operations, in which equal parts are one node and constants are folded.

A node is known by its position, and comes after its operands, so no pass needs recursion.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from core.problems.formula.interpreter import (
    ADD,
    DIVIDE,
    GATE,
    MULTIPLY,
    NEGATE,
    POWER,
    SUBTRACT,
    operate,
)

VARIABLE, CONSTANT = -2, -1
# Every graph begins with these nodes.
ZERO, ONE = range(2)
# Whole powers up to this become multiplications.
MAX_MULTIPLIED_POWER = 16
# `operate` branches on these two's operands, which arrays cannot do.
_ON_ARRAYS = {POWER: np.power, GATE: np.multiply}


class Node(NamedTuple):
    operation: int
    # An operation on one operand reads ZERO as its second.
    a: int = ZERO
    b: int = ZERO
    # A constant's value, or which variable it is.
    number: float = 0.0


class Graph:
    def __init__(self) -> None:
        self.nodes = [Node(CONSTANT), Node(CONSTANT, number=1.0)]
        self._positions = {node: position for position, node in enumerate(self.nodes)}

    def _add(self, node: Node) -> int:
        position = self._positions.setdefault(node, len(self.nodes))
        if position == len(self.nodes):
            self.nodes.append(node)
        return position

    def variable(self, index: int) -> int:
        return self._add(Node(VARIABLE, number=index))

    def constant(self, number: float) -> int:
        return self._add(Node(CONSTANT, number=float(number)))

    def number(self, node: int) -> float | None:
        """Its value, if it is a constant."""
        return self.nodes[node].number if self.nodes[node].operation == CONSTANT else None

    def apply(self, operation: int, a: int, b: int = ZERO) -> int:
        left, right = self.number(a), self.number(b)
        if left is not None and right is not None:
            with np.errstate(all="ignore"):
                return self.constant(operate(operation, left, right))
        if operation == GATE and (right or left is not None):
            operation = MULTIPLY
        if operation in (ADD, MULTIPLY):
            a, b = max(a, b), min(a, b)
            neutral = ZERO if operation == ADD else ONE
            if neutral in (a, b):
                return b if a == neutral else a
        if (operation, b) in ((SUBTRACT, ZERO), (DIVIDE, ONE)):
            return a
        if (
            operation == POWER
            and right
            and right.is_integer()
            and abs(right) <= MAX_MULTIPLIED_POWER
        ):
            product = self._multiplied(a, int(abs(right)))
            return product if right > 0 else self.apply(DIVIDE, ONE, product)
        return self._add(Node(operation, a, b))

    def _multiplied(self, base: int, times: int) -> int:
        if times == 1:
            return base
        half = self._multiplied(base, times // 2)
        square = self.apply(MULTIPLY, half, half)
        return self.apply(MULTIPLY, square, base) if times % 2 else square

    def needed_by(self, roots: Iterable[int]) -> list[int]:
        """These nodes and all that they read, each after its operands."""
        needed = set(roots)
        for position in range(max(needed), -1, -1):
            if position in needed:
                needed.update((self.nodes[position].a, self.nodes[position].b))
        return sorted(needed)

    def values(self, roots: list[int], variables: Sequence[Any]) -> list[Any]:
        """These nodes at arrays of points, by NumPy alone, which needs no compiled code."""
        values: dict[int, Any] = {}
        with np.errstate(all="ignore"):
            for position in self.needed_by(roots):
                operation, a, b, number = self.nodes[position]
                if operation in (VARIABLE, CONSTANT):
                    values[position] = variables[int(number)] if operation == VARIABLE else number
                elif operation in _ON_ARRAYS:
                    values[position] = _ON_ARRAYS[operation](values[a], values[b])
                else:
                    values[position] = operate(operation, values[a], values[b])
        return [values[root] for root in roots]

    def degrees(self, root: int) -> dict[int, float]:
        """Of it and all that it reads, as polynomials: nothing is cancelled. Infinite if not."""
        degrees: dict[int, float] = {ZERO: 0}
        for position in self.needed_by([root]):
            operation, a, b, _ = self.nodes[position]
            if operation in (VARIABLE, CONSTANT):
                degrees[position] = operation == VARIABLE
            elif operation in (ADD, SUBTRACT, NEGATE):
                degrees[position] = max(degrees[a], degrees[b])
            elif operation == MULTIPLY or (operation == DIVIDE and degrees[b] == 0):
                degrees[position] = degrees[a] + degrees[b]
            elif operation == POWER and b == ZERO and degrees[a] < math.inf:
                degrees[position] = 0
            else:
                degrees[position] = math.inf
        return degrees
