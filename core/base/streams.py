"""Printing, where whoever reads may stop at any moment, as `head` does."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from core.base.errors import InputError, cannot_write

# Windows reports a closed pipe as an invalid argument.
_CLOSED = (errno.EPIPE, errno.EINVAL)


@contextmanager
def printing(stream: TextIO) -> Iterator[None]:
    """Leave the block quietly if the pipe has closed. A full disk raises InputError."""
    try:
        try:
            yield
        finally:
            stream.flush()
    except OSError as error:
        if error.filename is not None:
            raise
        # Python would fail again when it flushes at exit.
        with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), stream.fileno())
        if error.errno not in _CLOSED:
            raise cannot_write(OSError(error.errno, error.strerror, stream.name)) from error


def tell(line: str) -> None:
    """On standard error, where it cannot spoil JSON or CSV."""
    with suppress(InputError), printing(sys.stderr):
        print(" ".join(line.splitlines()), file=sys.stderr)
