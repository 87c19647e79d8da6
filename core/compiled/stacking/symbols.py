"""Numbers that stand for every run's at once, and note what is done with them."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
COMPARISONS = {"<": operator.lt, "<=": operator.le, "==": operator.eq}
_TESTS = {*COMPARISONS, "and", "or", "not"}


class UnstackableError(Exception):
    """The kernel does something that runs cannot do side by side."""


def _binary(operation: str, is_turned: bool = False) -> Callable[["Symbol", Any], Any]:
    def method(self: "Symbol", other: Any) -> Any:
        if isinstance(other, np.ndarray):
            return NotImplemented
        return self.tape.binary(operation, *((other, self) if is_turned else (self, other)))

    return method


class Symbol:
    """A double or a truth. Counts are doubles too, which hold them exactly."""

    def __init__(self, tape: "Tape", operation: str, operands: tuple["Symbol", ...], detail: Any):
        self.tape, self.operation, self.operands = tape, operation, operands
        # A constant's value, a cell's address, or the name of a function.
        self.detail = detail
        self.is_test = operation in _TESTS
        self.is_double = not (self.is_test or operation.startswith("bit"))
        self.position = len(tape.symbols)
        # Of a count: what it is known not to be under.
        self.least: float | None = None

    __add__, __radd__ = _binary("+"), _binary("+", True)
    __sub__, __rsub__ = _binary("-"), _binary("-", True)
    __mul__, __rmul__ = _binary("*"), _binary("*", True)
    __truediv__, __rtruediv__ = _binary("/"), _binary("/", True)
    __lt__, __gt__ = _binary("<"), _binary("<", True)
    __le__, __ge__ = _binary("<="), _binary("<=", True)
    __eq__ = _binary("==")

    def __ne__(self, other: Any) -> Any:
        return self.tape.negation(self == other)

    def __and__(self, other: Any) -> Any:
        return self.tape.both(self, other)

    def __or__(self, other: Any) -> Any:
        return self.tape.either(self, other)

    __rand__, __ror__ = __and__, __or__

    def __neg__(self) -> "Symbol":
        return self.tape.apply("negate", self)

    def __abs__(self) -> "Symbol":
        return self.tape.apply("fabs", self)

    def __pow__(self, other: Any) -> "Symbol":
        if isinstance(other, int):
            raise UnstackableError("Numba multiplies out a whole power in its own order")
        return self.tape.call("pow", self, other)

    def __bool__(self) -> bool:
        test = self if self.is_test else self != 0
        return self.tape.decide(test) if isinstance(test, Symbol) else bool(test)

    def __index__(self) -> int:
        raise UnstackableError("an index or a loop's length differs from run to run")


def _on_bits(instruction: str) -> Callable[["Bits", Any], "Bits"]:
    def method(self: "Bits", other: Any) -> "Bits":
        tape = self.symbol.tape
        operand = other.symbol if isinstance(other, Bits) else tape.make("bit mask", detail=other)
        return Bits(tape.make(instruction, self.symbol, operand))

    return method


class Bits:
    """A double's, as a whole number."""

    def __init__(self, symbol: Symbol) -> None:
        self.symbol = symbol

    __sub__, __and__ = _on_bits("bit sub"), _on_bits("bit and")
    __lshift__, __rshift__ = _on_bits("bit shl"), _on_bits("bit ashr")


def _is_truth(value: Any) -> bool:
    return isinstance(value, bool) or (isinstance(value, Symbol) and value.is_test)


def _known(value: Any) -> Any:
    """Its number, or None if that differs from run to run."""
    if isinstance(value, Symbol):
        return value.detail if value.operation == "constant" else None
    return value


class Tape:
    """Symbols, each after its operands. Equal ones are one, and no rewriting changes a bit."""

    def __init__(self) -> None:
        self.symbols: list[Symbol] = []
        self._made: dict[Any, Symbol] = {}

    def decide(self, test: Symbol) -> bool:
        """Which way a branch goes."""
        raise NotImplementedError

    def condition(self) -> Any:
        """A truth that holds at least for the runs that have come this way."""
        raise NotImplementedError

    def make(self, operation: str, *operands: Symbol, detail: Any = None) -> Symbol:
        key = operation, repr(detail), *(one.position for one in operands)
        if key not in self._made:
            self._made[key] = Symbol(self, operation, operands, detail)
            self.symbols.append(self._made[key])
        return self._made[key]

    def number(self, value: Any) -> Symbol:
        if not isinstance(value, Symbol):
            return self.make("constant", detail=float(value))
        if value.is_test:
            return self.make("select", value, self.number(1), self.number(0))
        return value

    def apply(self, operation: str, *operands: Any) -> Symbol:
        return self.make(operation, *map(self.number, operands))

    def call(self, name: str, *operands: Any) -> Symbol:
        """Of the C library. It takes a number at a time, so it is skipped if no run needs it."""
        wanted = self.condition()
        tests = [wanted] if isinstance(wanted, Symbol) else []
        return self.make("call", *map(self.number, operands), *tests, detail=(name, len(operands)))

    def binary(self, operation: str, a: Any, b: Any) -> Any:
        a, b = self.number(a), self.number(b)
        left, right = _known(a), _known(b)
        if operation in COMPARISONS:
            return self._compare(operation, a, b)
        if left is not None and right is not None:
            return self.number(ARITHMETIC[operation](np.float64(left), right))
        if operation == "*" and 1 in (left, right):
            return b if left == 1 else a
        if operation == "+" and a.least is not None and right == 0:
            return a
        # Adding 0 would change −0, which a sum of sizes or squares never meets.
        is_square = b.operation == "*" and b.operands[0] is b.operands[1]
        if operation == "+" and left == 0 and (is_square or b.operation == "fabs"):
            return b
        result = self.make(operation, a, b)
        if operation == "+" and a.least is not None and right is not None:
            result.least = a.least + right
        return result

    def _compare(self, operation: str, a: Symbol, b: Symbol) -> Any:
        left, right = _known(a), _known(b)
        if left is not None and right is not None:
            return bool(COMPARISONS[operation](left, right))
        if any(one is not None and np.isnan(one) for one in (left, right)):
            return False
        if a.least is not None and a is b:
            return operation != "<"
        if a.least is not None and right is not None and right < a.least:
            return False
        if b.least is not None and left is not None and operation == "<=" and left <= b.least:
            return True
        if operation == "==" and right is not None and a.operation == "select":
            # Which code a function returned is a matter of its tests alone.
            test, then, otherwise = a.operands
            return self.select(test, then == b, otherwise == b)
        return self.make(operation, a, b)

    def negation(self, test: Any) -> Any:
        if not isinstance(test, Symbol):
            return not test
        return test.operands[0] if test.operation == "not" else self.make("not", test)

    def both(self, a: Any, b: Any) -> Any:
        if not isinstance(a, Symbol):
            return a and b
        return self.make("and", a, b) if isinstance(b, Symbol) else b and a

    def either(self, a: Any, b: Any) -> Any:
        if not isinstance(a, Symbol):
            return a or b
        return self.make("or", a, b) if isinstance(b, Symbol) else b or a

    def select(self, test: Any, then: Any, otherwise: Any) -> Any:
        if not isinstance(test, Symbol):
            return then if test else otherwise
        if then is otherwise or (type(then) is type(otherwise) is int and then == otherwise):
            return then
        if isinstance(then, tuple):
            return tuple(self.select(test, *pair) for pair in zip(then, otherwise, strict=True))
        if _is_truth(then) and _is_truth(otherwise):
            return self.either(self.both(test, then), self.both(self.negation(test), otherwise))
        then, otherwise = self.number(then), self.number(otherwise)
        return then if then is otherwise else self.make("select", test, then, otherwise)

    def simplified(self, test: Any) -> Any:
        """The same truth, with each comparison that it cannot do without made just once."""
        needed, parts = True, self._parts(test)
        for comparison in (one for one in parts if one.operation in COMPARISONS):
            for holds in (True, False):
                if self._given(test, comparison, not holds) is False:
                    needed = self.both(needed, comparison if holds else self.negation(comparison))
                    test = self._given(test, comparison, holds)
        return self.both(needed, test)

    def _parts(self, test: Any) -> list[Symbol]:
        """Down to its comparisons, each after its operands."""
        parts, waiting = {}, [test] if isinstance(test, Symbol) else []
        while waiting:
            if (part := waiting.pop()).position not in parts:
                parts[part.position] = part
                waiting += () if part.operation in COMPARISONS else part.operands
        return [parts[position] for position in sorted(parts)]

    def _given(self, test: Any, comparison: Symbol, holds: bool) -> Any:
        joins: dict[str, Any] = {"and": self.both, "or": self.either, "not": self.negation}
        known: dict[int, Any] = {}
        for part in self._parts(test):
            if part.operation in joins:
                test = joins[part.operation](*(known[one.position] for one in part.operands))
            else:
                test = holds if part is comparison else part
            known[part.position] = test
        return test
