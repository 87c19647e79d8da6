"""Lets a kernel call Python, and brings what Python raised out past the kernel."""

import ctypes
from collections.abc import Callable, Generator
from itertools import repeat
from threading import get_ident

from core.compiled.structs import Indices, Struct

# By thread, until its kernel returns.
_raised: dict[int, BaseException] = {}


class CallbackFailed(BaseException):
    """Carries what a callback raised, so that no handler on the way out takes it for its own."""

    def __init__(self, error: BaseException) -> None:
        self.error = error


class Callback(Struct):
    """A kernel leaves arrays where the function can see them, and calls it with one number."""

    call: Callable[[int], None]
    # Once it is set, the answer is meaningless and the kernel must wind up.
    failed: int

    def __init__(self, function: Callable[[int], None]) -> None:
        super().__init__()
        server = _serve(function, self.slots, self.fields["failed"].slot)
        next(server)
        self.call = _Entry(server.send)


def _serve(
    function: Callable[[int], None], slots: Indices, failed: int
) -> Generator[None, int, None]:
    """A generator resumes inside its `try`. A function would meet a waiting Ctrl+C before
    reaching it, and ctypes would print the exception and drop it."""
    while True:
        try:
            for _ in repeat(None):
                function((yield))
        except GeneratorExit:
            return
        except BaseException as error:
            slots[failed] = 1
            _raised.setdefault(get_ident(), error)


class _Entry:
    """Stands where a kernel would."""

    def __init__(self, send: Callable[[int], None]) -> None:
        self._send, self._pointer = send, ctypes.CFUNCTYPE(None, ctypes.c_int64)(send)

    @property
    def address(self) -> int | None:
        return ctypes.c_void_p.from_buffer(self._pointer).value

    def __call__(self, request: int) -> None:
        self._send(request)


def raise_from_callbacks() -> None:
    if _raised and get_ident() in _raised:
        error = _raised.pop(get_ident())
        raise error if isinstance(error, CallbackFailed) else CallbackFailed(error)
