"""Finds the C functions that a kernel calls.

Left to itself, LLVM takes a name from whichever loaded library has it, and Windows has several
with a `sin`. A name that it cannot find ends the process.
"""

import ctypes
import struct
import sys
from functools import cache
from typing import Any

_LIBRARIES = {
    # ntdll has __chkstk, which a function with a large stack frame calls.
    "win32": ("ucrtbase", "vcruntime140", "ntdll"),
    "linux": ("libm.so.6", "libgcc_s.so.1"),
}
_SYMBOL_TABLE = 2


def bind_imports(kernel: str, code: bytes, llvm: Any) -> None:
    """Tell LLVM where each is, or raise ImportError."""
    for name in imported_names(code):
        found = [getattr(library, name) for library in _libraries() if hasattr(library, name)]
        if found:
            llvm.add_symbol(name, ctypes.cast(found[0], ctypes.c_void_p).value)
        elif not llvm.address_of_symbol(name):
            raise ImportError(f"{kernel} calls {name}, which this system's C library lacks")


def imported_names(code: bytes) -> list[str]:
    """The undefined symbols of an ELF object, which is llvmlite's format on Windows too."""
    if not code.startswith(b"\x7fELF"):
        # Mach-O. macOS has one C library, which LLVM finds unaided.
        return []
    table, count = struct.unpack_from("<40xQ12xH", code)
    sections = [struct.unpack_from("<4xI16xQQI", code, table + 64 * i) for i in range(count)]
    _, start, size, link = next(section for section in sections if section[0] == _SYMBOL_TABLE)
    names = code[sections[link][1] :]
    return [
        names[name : names.index(0, name)].decode()
        for name, section in struct.iter_unpack("<I2xH16x", code[start : start + size])
        if name and not section
    ]


@cache
def _libraries() -> list[ctypes.CDLL]:
    return [ctypes.CDLL(name) for name in _LIBRARIES.get(sys.platform, ())]
