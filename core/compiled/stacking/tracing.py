"""Calls a kernel's Python function on symbols, to learn what it does to a struct.

Runs may go different ways at a branch. So each helper is called once for each way through it, and
its results and writes are merged by `select`. A way that calls a `seldom` function is not followed:
a run that would take it must leave the stack, and be given to the kernel itself.
"""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial, reduce
from types import FunctionType, SimpleNamespace
from typing import Any, NamedTuple, NoReturn

import numpy as np

from core.compiled import elementary, lanes
from core.compiled.kernel import HELPERS, Kernel
from core.compiled.lanes import LANES
from core.compiled.stacking import is_stacked
from core.compiled.stacking.symbols import Bits, Symbol, Tape, UnstackableError
from core.compiled.structs import LaneMatrix, Struct

# Past these, compiling would take more than a few seconds.
MOST_CALLS, MOST_SYMBOLS = 100_000, 25_000
# What a cell is to the runs of a stack:
# SHARED  the same for all, and taken as it is in the struct that is traced;
# FLAG    the same, but another run may change it meanwhile, so it is put back with a run;
# OWN     each run's own, and left out if no result or test depends on it;
# RESULT  each run's own, and always kept.
SHARED, FLAG, OWN, RESULT = range(4)
_C_NAMES = {
    name: name.replace("arc", "a").replace("power", "pow")
    for name in ("exp", "expm1", "log", "log1p", "power", "sin", "cos", "tan", "arcsin", "arccos",
                 "arctan2", "sinh", "cosh", "tanh", "arcsinh", "arccosh", "arctanh")
}  # fmt: skip


class Cell(NamedTuple):
    """Where a number is kept: the fields that lead to it, and its place if that is an array."""

    path: tuple[str, ...]
    offset: int
    is_whole: bool

    def address_in(self, struct: Struct) -> int:
        owner = reduce(getattr, self.path[:-1], struct)
        declared = owner.fields[self.path[-1]]
        if declared.is_array:
            return owner.slots.item(declared.slot) + 8 * self.offset
        return int(owner.address + 8 * declared.slot)


class Traced(NamedTuple):
    # The cells that matter, each with its symbol before the call and after it.
    cells: list[tuple[Cell, Symbol, Symbol]]
    # Whether a run keeps to the ways that were followed.
    stays: Symbol
    # All that those need, each after its operands.
    symbols: list[Symbol]


class _SeldomError(Exception):
    pass


@dataclass
class _Way:
    """One way through one call."""

    # By position, the tests that the call has branched on.
    decided: dict[int, bool]
    writes: dict[int, Any] = field(default_factory=dict)
    stays: Any = True
    result: Any = None


class Tracer(Tape):
    """`role` gives each cell's. A count that differs from run to run is never negative."""

    def __init__(self, role: Callable[[Cell], int], seldom: Collection[Any]) -> None:
        super().__init__()
        self._role, self._calls = role, 0
        self._ways: list[_Way] = []
        # By address: each cell that was read before it was written, and what it held.
        self._found: dict[int, tuple[Cell, Any]] = {}
        self._written: dict[int, tuple[Cell, Any]] = {}
        self._stand_ins = self._primitives() | dict.fromkeys(seldom, _leave)

    def trace(self, kernel: Kernel[..., None], struct: Struct, *rest: int) -> Traced:
        call = partial(self.stand_in(kernel.function), _StructView(self, struct, ()), *rest)
        with np.errstate(all="ignore"):
            way = self._every_way(call, {})
        if not isinstance(stays := self.simplified(way.stays), Symbol):
            raise UnstackableError("every run would leave at once")
        changes = {}
        for address, (cell, before) in self._found.items():
            after, role = way.writes.get(address, before), self._role(cell)
            if role in (OWN, RESULT):
                changes[before.position] = cell, before, self.number(after)
            elif cell.is_whole and (isinstance(after, Symbol) or after != before):
                raise UnstackableError(f"{cell.path} does not stay as it is")
            elif role == FLAG and address in way.writes:
                carried = self.make("cell", detail=address)
                changes[carried.position] = cell, carried, carried
        needed = set()
        waiting = [stays, *(one for cell, one, _ in changes.values() if self._role(cell) != OWN)]
        while waiting:
            if (symbol := waiting.pop()).position not in needed:
                needed.add(symbol.position)
                waiting += symbol.operands or changes.get(symbol.position, ())[2:]
        cells = [change for position, change in changes.items() if position in needed]
        return Traced(cells, stays, [self.symbols[position] for position in sorted(needed)])

    def follow(self, helper: Callable[..., None], *arguments: Any) -> None:
        """Call a helper that works on symbols of the caller's, and has no branch of its own."""
        self._ways.append(_Way({}))
        with np.errstate(all="ignore"):
            self.stand_in(helper)(*arguments)
        self._ways.pop()

    def read(self, address: int, cell: Cell, held: Any) -> Any:
        for way in reversed(self._ways):
            if address in way.writes:
                return way.writes[address]
        if address not in self._found:
            if self._role(cell) in (OWN, RESULT):
                held = self.make("cell", detail=address)
                held.least = 0 if cell.is_whole else None
            self._found[address] = cell, held
        return self._found[address][1]

    def write(self, address: int, cell: Cell, held: Any, value: Any) -> None:
        self._written[address] = cell, held
        self._ways[-1].writes[address] = value

    def decide(self, test: Symbol) -> bool:
        if test.operation == "not":
            return not self.decide(test.operands[0])
        for way in self._ways:
            if test.position in way.decided:
                return way.decided[test.position]
        return self._ways[-1].decided.setdefault(test.position, True)

    def condition(self) -> Any:
        decided = self._ways[-1].decided.items()
        tests = (
            self.symbols[at] if held else self.negation(self.symbols[at]) for at, held in decided
        )
        return reduce(self.both, tests, True)

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        way, caller = self._every_way(partial(function, *arguments), {}), self._ways[-1]
        if way.stays is False:
            raise _SeldomError
        caller.writes |= way.writes
        caller.stays = self.both(caller.stays, way.stays)
        return way.result

    def _every_way(self, call: Callable[[], Any], decided: dict[int, bool]) -> _Way:
        """A test that is not yet decided is taken to hold, and then, from the last one, not to."""
        self._calls += 1
        if self._calls > MOST_CALLS or len(self.symbols) > MOST_SYMBOLS:
            raise UnstackableError("it is too long")
        way = _Way(dict(decided))
        self._ways.append(way)
        try:
            way.result = call()
        except _SeldomError:
            way.stays = False
        self._ways.pop()
        taken = list(way.decided.items())
        while len(taken) > len(decided):
            position, _ = taken.pop()
            other = self._every_way(call, dict(taken) | {position: False})
            way = self._merged(self.symbols[position], way, other)
        return way

    def _merged(self, test: Symbol, then: _Way, otherwise: _Way) -> _Way:
        stays = self.select(test, then.stays, otherwise.stays)
        if then.stays is False or otherwise.stays is False:
            only = otherwise if then.stays is False else then
            return _Way({}, only.writes, stays, only.result)
        writes = {}
        for address in then.writes | otherwise.writes:
            values = (
                way.writes[address]
                if address in way.writes
                else self.read(address, *self._written[address])
                for way in (then, otherwise)
            )
            writes[address] = self.select(test, *values)
        return _Way({}, writes, stays, self.select(test, then.result, otherwise.result))

    def stand_in(self, function: Any) -> Any:
        """The same code, among stand-ins for the modules and helpers that it names."""
        if function not in self._stand_ins:
            names = function.__globals__ | {
                "max": self._larger,
                "min": self._smaller,
                "float": self._as_float,
            }
            copy = FunctionType(function.__code__, names, None, function.__defaults__)
            self._stand_ins[function] = partial(self._call, copy)
            for name in names.keys() & function.__code__.co_names:
                value = names[name]
                if value is math or value is np or isinstance(value, FunctionType):
                    is_known = value in self._stand_ins or value in HELPERS
                    names[name] = self.stand_in(value) if is_known else _refuse
        return self._stand_ins[function]

    def _as_float(self, value: Any) -> Symbol:
        return (
            self.make("small whole", value.symbol)
            if isinstance(value, Bits)
            else self.number(value)
        )

    def _larger(self, a: Any, b: Any) -> Any:
        return self.select(b > a, b, a)

    def _smaller(self, a: Any, b: Any) -> Any:
        return self.select(b < a, b, a)

    def _primitives(self) -> dict[Any, Any]:
        """Each does just what Numba makes of it."""
        select, sqrt = self.select, partial(self.apply, "sqrt")

        def is_nan(a: Any) -> Any:
            return a != a

        def bits_of(x: Any) -> Bits:
            return Bits(self.apply("bits of", x))

        def from_bits(bits: Bits) -> Symbol:
            return self.make("from bits", bits.symbol)

        numpy = SimpleNamespace(
            **{name: partial(self.call, c_name) for name, c_name in _C_NAMES.items()},
            sqrt=sqrt,
            floor=partial(self.apply, "floor"),
            divide=partial(self.binary, "/"),
            sign=lambda a: select(a > 0, 1.0, select(a < 0, -1.0, a)),
            maximum=lambda a, b: select(self.either(a >= b, is_nan(a)), a, b),
        )
        return {
            np: numpy,
            math: SimpleNamespace(
                inf=math.inf, nan=math.nan, pi=math.pi, sqrt=sqrt, isnan=is_nan, hypot=_leave
            ),
            elementary.bits_of: bits_of,
            elementary.from_bits: from_bits,
            elementary.entry: lambda table, i: self.make(
                "entry", i.symbol, detail=table.ctypes.data
            ),
            is_stacked: lambda: True,
            lanes.spread: lambda number: lanes.as_lanes(np.full(LANES, self.number(number))),
            lanes.multiply_add: np.frompyfunc(partial(self.apply, "fmuladd"), 3, 1),
            lanes.if_less: np.frompyfunc(lambda a, b, *pair: select(a < b, *pair), 4, 1),
            lanes.log: np.frompyfunc(partial(self.call, "log"), 1, 1),
            lanes.low_bits_as_exponent: np.frompyfunc(lambda x: from_bits(bits_of(x) << 52), 1, 1),
            lanes.total: _total,
            lanes.load: lanes.load,
            lanes.store: lanes.store,
        }


def _leave(*arguments: Any) -> NoReturn:
    raise _SeldomError


def _refuse(*arguments: Any) -> NoReturn:
    raise UnstackableError("it calls a primitive that has no stand-in")


def _total(numbers: Any) -> Any:
    while half := len(numbers) // 2:
        numbers = numbers[:half] + numbers[half:]
    return numbers[0]


class _ArrayView:
    """A vector, a matrix, or the row of one that begins at `first`."""

    def __init__(
        self, tracer: Tracer, array: Any, path: tuple[str, ...], row_length: int, first: int = 0
    ) -> None:
        self._tracer, self._array, self._path = tracer, array, path
        self._row_length, self._first = row_length, first
        self._address, self._is_whole = array.ctypes.data, array.dtype == np.int64

    def _place(self, index: Any) -> tuple[int, Cell, Any]:
        row, column = index if type(index) is tuple else (0, index)
        offset = int(self._first + row * self._row_length + column)
        cell = Cell(self._path, offset, self._is_whole)
        return self._address + 8 * offset, cell, self._array.item(offset)

    def __getitem__(self, index: Any) -> Any:
        if type(index) is slice:
            return np.array([self._tracer.number(self[i]) for i in range(index.start, index.stop)])
        if self._row_length and type(index) is not tuple:
            return _ArrayView(self._tracer, self._array, self._path, 0, index * self._row_length)
        value = self._tracer.read(*self._place(index))
        return value if self._is_whole else self._tracer.number(value)

    def __setitem__(self, index: Any, value: Any) -> None:
        if type(index) is slice:
            for i, one in enumerate(value, index.start):
                self[i] = one
        else:
            self._tracer.write(*self._place(index), value)


class _LaneMatrixView(_ArrayView):
    def __getitem__(self, index: Any) -> Any:
        if type(index) is not tuple:
            return super().__getitem__(index)
        return lanes.load(self[index[0]], index[1] * LANES)

    def __setitem__(self, index: Any, value: Any) -> None:
        lanes.store(self[index[0]], index[1] * LANES, value)


class _StructView:
    def __init__(self, tracer: Tracer, struct: Struct, path: tuple[str, ...]) -> None:
        vars(self).update(_tracer=tracer, _struct=struct, _path=path)

    def _place(self, name: str) -> tuple[int, Cell, Any]:
        struct, declared = self._struct, self._struct.fields[name]
        cell = Cell((*self._path, name), 0, declared.kind is int)
        return struct.address + 8 * declared.slot, cell, getattr(struct, name)

    def __getattr__(self, name: str) -> Any:
        tracer, declared, path = self._tracer, self._struct.fields[name], (*self._path, name)
        if declared.kind is int:
            return tracer.read(*self._place(name))
        if declared.kind is float:
            return tracer.number(tracer.read(*self._place(name)))
        value = getattr(self._struct, name)
        if declared.is_array:
            kind = _LaneMatrixView if declared.kind is LaneMatrix else _ArrayView
            view: Any = kind(tracer, value, path, value.shape[-1] * declared.is_matrix)
        elif isinstance(value, Kernel):
            view = tracer.stand_in(value.function)
        else:
            view = _StructView(tracer, value, path)
        vars(self)[name] = view
        return view

    def __setattr__(self, name: str, value: Any) -> None:
        self._tracer.write(*self._place(name), value)
