"""The two decorators that mark compiled code."""

import ctypes
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, Generic, ParamSpec, TypeVar, get_type_hints

from core.compiled.backend import store
from core.compiled.backend.fingerprint import Fingerprint
from core.compiled.callback import raise_from_callbacks
from core.compiled.interruption import CURRENT
from core.compiled.structs import Matrix, MatrixArgument, Struct, array_address

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

KERNELS: dict[str, "Kernel[..., Any]"] = {}
HELPERS: list[Callable[..., Any]] = []

_C_TYPES = {float: ctypes.c_double, int: ctypes.c_int64, type(None): None}


class Kernel(Generic[P, R]):
    """A compiled function. Python calls it without the GIL; a struct can hold it as a field."""

    def __init__(self, function: Callable[P, R]) -> None:
        self.function = function
        self.__module__ = function.__module__
        self.name = f"{function.__module__}.{function.__name__}"
        hints = get_type_hints(function, include_extras=True)
        self.returns = hints.pop("return")
        self.takes = list(hints.values())

    def __reduce__(self) -> str:
        """Pickled by name, as a function is."""
        return self.function.__name__

    @cached_property
    def symbol(self) -> str:
        """What its machine code is called. It changes whenever that code would."""
        if store.is_bundle():
            return self.name
        return f"{self.name}.{Fingerprint(self.function, self.takes, self.returns).digest}"

    @cached_property
    def address(self) -> int:
        return 0 if store.DEBUGGING else store.load(self)

    def load(self) -> None:
        """Make sure that calling it will not wait for the compiler."""
        _ = self.address

    @cached_property
    def _entry(self) -> Callable[..., R]:
        arguments: list[Any] = [_C_TYPES.get(kind, ctypes.c_void_p) for kind in self.takes]
        return ctypes.CFUNCTYPE(_C_TYPES[self.returns], *arguments)(self.address)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        held = [
            MatrixArgument(matrix=value) if kind is Matrix else value
            for kind, value in zip(self.takes, args, strict=True)
        ]
        values = list(map(_c_value, self.takes, held))
        call: Callable[[], R]
        if store.DEBUGGING:
            from core.compiled import debugging

            call = partial(debugging.call, self.function, self.takes, args)
        else:
            call = partial(self._entry, *values)
        try:
            return interruption.call(call, held) if (interruption := CURRENT.get()) else call()
        finally:
            raise_from_callbacks()


def _c_value(kind: Any, value: Any) -> Any:
    if kind is int or kind is float:
        return value
    return value.address if isinstance(value, Struct) else array_address(value, kind)


def kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """Compile `function` for the types in its annotations, when it is first needed."""
    compiled = Kernel(function)
    KERNELS[compiled.name] = compiled
    return compiled


def helper(function: F) -> F:
    """Let kernels call `function`. It is compiled into each of them."""
    HELPERS.append(function)
    return function
