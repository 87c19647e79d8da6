"""Lets one thread call off another's computation, even in the middle of a pass over a table."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextvars import ContextVar
from typing import Any, TypeVar

from core.compiled.structs import Struct

R = TypeVar("R")


class Interruption:
    """While it is set, its thread's kernels give up and raise CancelledError, so that their
    meaningless results reach nobody."""

    def __init__(self) -> None:
        self._is_set = False
        self._arguments: Sequence[Any] = ()
        self._lock = threading.Lock()

    def adopt_this_thread(self) -> None:
        CURRENT.set(self)

    def set(self) -> None:
        with self._lock:
            self._is_set = True
            for argument in self._arguments:
                _halt(argument)

    def clear(self) -> None:
        self._is_set = False

    def call(self, kernel: Callable[[], R], arguments: Sequence[Any]) -> R:
        self._arguments = arguments
        try:
            if not self._is_set:
                result = kernel()
        finally:
            with self._lock:
                self._arguments = ()
        if self._is_set:
            raise CancelledError
        return result


CURRENT: ContextVar[Interruption | None] = ContextVar("interruption", default=None)


def _halt(value: Any) -> None:
    """Every objective within it. Long kernels look at that flag as they go."""
    if isinstance(value, Struct):
        if "halted" in value.fields:
            value.fields["halted"].__set__(value, 1)
        for inner in list(value.referents.values()):
            _halt(inner)
