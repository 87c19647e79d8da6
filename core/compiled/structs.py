"""Records that Python and compiled code share.

Compiled code receives a struct as one pointer and sees its arrays as bare pointers, so a call
costs no reference counting. Those arrays have no length and no bounds check there.
"""

from collections.abc import Callable
from typing import Annotated, Any, ClassVar, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

Vector = Annotated[NDArray[np.float64], "vector"]
Indices = Annotated[NDArray[np.int64], "indices"]
# m[i, j] is a number and m[i] a Vector.
Matrix = Annotated[NDArray[np.float64], "matrix"]
# m[i, v] is the v-th group of Lanes in row i.
LaneMatrix = Annotated[NDArray[np.float64], "lane matrix"]

MATRICES = (Matrix, LaneMatrix)
ARRAYS = (Vector, Indices, *MATRICES)


def array_address(array: NDArray[Any], kind: object) -> int:
    """Where the data is, once it is certain that compiled code would read it rightly."""
    dtype = np.int64 if kind is Indices else np.float64
    if array.dtype != dtype or not array.flags.c_contiguous:
        raise TypeError(f"compiled code needs a contiguous {dtype.__name__} array")
    return array.ctypes.data


def is_function(kind: object) -> bool:
    return get_origin(kind) is Callable


class Field:
    """One attribute of a struct. It takes one 8-byte slot; a matrix adds its row length."""

    def __init__(self, name: str, kind: Any, slot: int) -> None:
        self.name, self.kind, self.slot = name, kind, slot
        self.is_matrix = any(kind is matrix for matrix in MATRICES)
        self.is_array = any(kind is array for array in ARRAYS)

    def __get__(self, struct: "Struct", owner: type) -> Any:
        if self.kind is float:
            return struct.floats.item(self.slot)
        if self.kind is int:
            return struct.slots.item(self.slot)
        return struct.referents[self.name]

    def __set__(self, struct: "Struct", value: Any) -> None:
        if self.kind is float:
            struct.floats[self.slot] = value
        elif self.kind is int:
            struct.slots[self.slot] = value
        else:
            struct.referents[self.name] = value
            struct.slots[self.slot] = (
                array_address(value, self.kind) if self.is_array else value.address
            )
            if self.is_matrix:
                struct.slots[self.slot + 1] = value.shape[1]


class Struct:
    """Subclass it with annotated fields: int, float, an array type, a Struct or a Callable.

    A subclass extends its base's layout, so it can stand wherever the base is expected.
    Numbers start at zero. Compiled code may change numbers and arrays' contents, nothing else.
    """

    fields: ClassVar[dict[str, Field]] = {}
    slot_count: ClassVar[int] = 0

    def __init_subclass__(cls) -> None:
        cls.fields = dict(cls.fields)
        for name, kind in get_type_hints(cls, include_extras=True).items():
            if name not in cls.fields and get_origin(kind) is not ClassVar:
                field = cls.fields[name] = Field(name, kind, cls.slot_count)
                cls.slot_count += 1 + field.is_matrix
                setattr(cls, name, field)

    def __init__(self, **values: Any) -> None:
        self.slots = np.zeros(self.slot_count, np.int64)
        self.floats = self.slots.view(np.float64)
        self.address = self.slots.ctypes.data
        # Keeps alive whatever the slots point at.
        self.referents: dict[str, Any] = {}
        for name, value in values.items():
            self.fields[name].__set__(self, value)


class MatrixArgument(Struct):
    """A matrix passed from Python, laid out as compiled code expects it."""

    matrix: Matrix
