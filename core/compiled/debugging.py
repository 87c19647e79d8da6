"""Runs kernels as plain Python, when LADERA_DEBUG_KERNELS=1.

A kernel is given stand-ins for its arguments that behave as they do in compiled code, except that
every index is checked. Numbers are NumPy's, so that dividing by zero gives inf and does not raise.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache
from operator import index
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np

from core.compiled.kernel import HELPERS, Kernel
from core.compiled.lanes import LANES, as_lanes
from core.compiled.structs import Indices, LaneMatrix, Matrix, Struct, Vector

# Compiled, these give NaN or infinity where Python's raise. So do NumPy's.
_QUIET = {
    name: getattr(np, name)
    for name in ("sqrt", "hypot", "pow", "exp", "expm1", "log", "log2", "log10", "log1p", "sin",
                 "cos", "tan", "asin", "acos", "sinh", "cosh", "acosh", "atanh")
}  # fmt: skip
_QUIET_MATH = SimpleNamespace(**vars(math) | _QUIET)


class CheckedVector:
    """Unlike NumPy's, it does not count a negative index from the end, nor cut a slice short."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __repr__(self) -> str:
        return repr(self.array)

    def __getitem__(self, i: Any) -> Any:
        return self.array[_checked(i, len(self.array))]

    def __setitem__(self, i: Any, value: Any) -> None:
        self.array[_checked(i, len(self.array))] = value


class CheckedMatrix(CheckedVector):
    def _row(self, i: int) -> CheckedVector:
        return CheckedVector(super().__getitem__(i))

    def __getitem__(self, place: Any) -> Any:
        return self._row(place[0])[place[1]] if type(place) is tuple else self._row(place)

    def __setitem__(self, place: Any, value: Any) -> None:
        self._row(place[0])[place[1]] = value


class CheckedLaneMatrix(CheckedMatrix):
    def __getitem__(self, place: Any) -> Any:
        if type(place) is not tuple:
            return self._row(place)
        i, v = place
        return as_lanes(self._row(i)[v * LANES : (v + 1) * LANES])

    def __setitem__(self, place: Any, value: Any) -> None:
        i, v = place
        self._row(i)[v * LANES : (v + 1) * LANES] = value


def _checked(i: Any, length: int) -> Any:
    if type(i) is slice:
        if i.start >= 0 and i.stop <= length:
            return i
    elif 0 <= i < length:
        return index(i)
    raise IndexError(f"{i} is outside an array of length {length}")


class CheckedStruct:
    """Numbers are read from the struct each time, since they change. The rest is wrapped once."""

    def __init__(self, struct: Struct) -> None:
        vars(self)["_struct"] = struct

    def __repr__(self) -> str:
        return f"<{type(self._struct).__name__}: {', '.join(self._struct.fields)}>"

    def __getattr__(self, name: str) -> Any:
        struct = self._struct
        if not (field := struct.fields.get(name)):
            raise AttributeError(f"{type(struct).__name__} has no field {name}")
        if field.kind is float:
            return struct.floats[field.slot]
        if field.kind is int:
            return struct.slots[field.slot]
        # One that was never set is a null pointer, which may be passed on but not followed.
        value = struct.referents.get(name)
        vars(self)[name] = None if value is None else stand_in(field.kind, value)
        return vars(self)[name]

    def __setattr__(self, name: str, value: Any) -> None:
        field = self._struct.fields[name]
        if field.kind is not float and field.kind is not int:
            raise TypeError(f"compiled code cannot rebind {name}")
        field.__set__(self._struct, value)


def stand_in(kind: Any, value: Any) -> Any:
    if kind is float or kind is int:
        return np.float64(value) if kind is float else np.int64(value)
    if kind is Vector or kind is Indices:
        return CheckedVector(value.reshape(-1))
    if kind is Matrix or kind is LaneMatrix:
        return CheckedMatrix(value) if kind is Matrix else CheckedLaneMatrix(value)
    if isinstance(value, Kernel):
        return _with_quiet_math(value.function)
    return CheckedStruct(value) if isinstance(value, Struct) else value


@cache
def _with_quiet_math(function: Any) -> Any:
    """The same code, with `math` replaced for it and its helpers but not for their modules."""
    names = dict(function.__globals__)
    # A helper called exp may well mention np.exp.
    for name in (names.keys() & function.__code__.co_names) - {function.__name__}:
        if names[name] is math:
            names[name] = _QUIET_MATH
        elif isinstance(names[name], FunctionType) and names[name] in HELPERS:
            names[name] = _with_quiet_math(names[name])
    return FunctionType(function.__code__, names, None, function.__defaults__, function.__closure__)


def call(function: Callable[..., Any], kinds: Sequence[Any], arguments: Sequence[Any]) -> Any:
    with np.errstate(all="ignore"):
        result = _with_quiet_math(function)(*map(stand_in, kinds, arguments))
    return result.item() if isinstance(result, np.generic) else result
