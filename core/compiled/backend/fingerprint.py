"""A hash of everything that a kernel's machine code depends on, which is its key in the store.

It is taken from the functions in memory rather than from their files. So it holds wherever a kernel
was defined, and an edit recompiles only the kernels that it reaches.
"""

import hashlib
import platform
import sys
from collections.abc import Iterator, Mapping
from enum import Enum
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, NoneType
from typing import Any, get_args

import llvmlite
import numpy as np

from core.compiled.structs import Struct, is_function

_CONSTANTS = (int, float, complex, str, bytes, NoneType, np.generic, Enum)


class Fingerprint:
    """Of some functions and types, with the helpers, constants and structs that they lead to."""

    def __init__(self, *roots: Any) -> None:
        self.reached: set[Any] = set()
        self._lines = [_compiler()]
        self._add(roots, frozenset())
        self.digest = hashlib.sha256("\n".join(self._lines).encode()).hexdigest()[:20]

    def _add(self, value: Any, names: frozenset[str]) -> None:
        """`value` as Numba sees it, from a function that mentions these `names`."""
        write = self._lines.append
        if isinstance(value, _CONSTANTS):
            write(repr(value))
        elif isinstance(value, FunctionType):
            if self._is_new(value, f"{value.__module__}.{value.__qualname__}"):
                names = frozenset(_names(value.__code__))
                enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
                self._add((value.__code__, value.__defaults__, *enclosed), names)
                self._add_members(value.__globals__, names)
        elif isinstance(value, (tuple, list, frozenset)):
            write(f"{len(value)} {getattr(value, '_fields', '')}")
            for item in value:
                self._add(item, names)
        elif isinstance(value, CodeType):
            write(" ".join((value.co_code.hex(), *value.co_names, *value.co_varnames)))
            self._add(value.co_consts, names)
        elif isinstance(value, np.ndarray):
            write(f"{value.dtype} {value.shape} {value.tobytes().hex()}")
        elif isinstance(value, type) and issubclass(value, Struct):
            if self._is_new(value, f"{value.__module__}.{value.__qualname__}"):
                write(" ".join(value.fields))
                self._add([field.kind for field in value.fields.values()], frozenset())
        elif isinstance(value, (ModuleType, type)):
            if self._is_new((value, names), value.__name__) and names:
                self._add_members(vars(value), names)
        elif hasattr(value, "__metadata__"):
            # Vector, or another array type.
            write(repr(value.__metadata__))
        elif is_function(value):
            self._add(get_args(value), names)
        elif hasattr(value, "py_func"):
            # Decorated by Numba itself.
            self._add(value.py_func, names)
        else:
            write(getattr(value, "__name__", type(value).__name__))

    def _add_members(self, members: Mapping[str, Any], names: frozenset[str]) -> None:
        for name in sorted(filter(members.__contains__, names)):
            self._lines.append(name)
            self._add(members[name], names)

    def _is_new(self, value: Any, name: str) -> bool:
        self._lines.append(name)
        is_new = value not in self.reached
        self.reached.add(value)
        return is_new


def _names(code: CodeType) -> Iterator[str]:
    """Those of the globals and attributes that it uses."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


@cache
def _compiler() -> str:
    """The versions of whatever turns Python into machine code."""
    versions = platform.system(), sys.implementation.cache_tag, np.__version__, llvmlite.__version__
    # Importing Numba, or importlib.metadata, to ask for its version would slow every launch.
    numba = find_spec("numba")
    assert numba and numba.origin
    here = Path(__file__).parent
    sources = [*sorted(here.glob("*.py")), here.parent / "structs.py", here.parent / "lanes.py"]
    stamp = hashlib.sha256(repr(versions).encode())
    for source in (Path(numba.origin).with_name("_version.py"), *sources):
        stamp.update(source.read_bytes())
    return stamp.hexdigest()
