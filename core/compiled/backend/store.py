"""Keeps kernels' machine code on disk and loads it.

Numba's own cache would do, but reading it imports and starts the whole compiler, which costs more
than everything else in a launch. Object files need only llvmlite's loader.
"""

import hashlib
import os
import platform
import sys
import threading
from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import platformdirs

from core import RESOURCES
from core.base.errors import InputError
from core.base.files import replacing
from core.base.i18n import tr
from core.base.processes import HelperDied, Helpers
from core.compiled.backend.linking import bind_imports

if TYPE_CHECKING:
    from core.compiled.kernel import Kernel

# Run kernels as plain Python with bounds checks, so that print, pdb and tracebacks work.
DEBUGGING = os.environ.get("LADERA_DEBUG_KERNELS", "") not in ("", "0")

# A bundle carries every kernel here, in one folder per processor level.
PREBUILT = RESOURCES / "kernels"

_V3 = {"avx2", "fma", "bmi", "bmi2", "f16c", "lzcnt", "movbe"}
_V4 = _V3 | {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"}
X86_LEVELS: dict[str, set[str]] = {"x86-64-v4": _V4, "x86-64-v3": _V3, "x86-64": set()}

_lock = threading.RLock()
_building: dict[str, Future[bytes]] = {}
_builders: list[Helpers] = []
_SEAL_BYTES = 32


@cache
def processor_levels() -> list[str]:
    """The levels that this processor can run, best first."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return ["generic"]
    features = {name for name, present in _llvm().get_host_cpu_features().items() if present}
    return [level for level, needed in X86_LEVELS.items() if needed <= features]


def processor_level() -> str:
    return os.environ.get("LADERA_CPU") or processor_levels()[0]


def target_machine(level: str) -> Any:
    target = _llvm().Target.from_triple(_llvm().get_process_triple())
    return target.create_target_machine(cpu=level, opt=3, codemodel="jitdefault", jit=True)


def load(kernel: "Kernel[..., Any]") -> int:
    """The address of a kernel, compiling it first if need be."""
    name, code = kernel.symbol, None
    if building := _building.get(name):
        with suppress(HelperDied):
            # The seal fails if the helper process read a source that had been edited meanwhile.
            code = _unsealed(name, building.result())
    code = code or _stored(name) or build(kernel)[:-_SEAL_BYTES]
    with _lock:
        if not _loader().get_function_address(name):
            bind_imports(name, code, _llvm())
            _loader().add_object_file(_llvm().ObjectFileRef.from_data(code))
            _loader().finalize_object()
        return int(_loader().get_function_address(name))


def sealed(name: str, code: bytes) -> bytes:
    """A kernel's file. It ends in a checksum, since damaged machine code crashes the process."""
    return code + hashlib.sha256(name.encode() + code).digest()


def _unsealed(name: str, data: bytes) -> bytes | None:
    code = data[:-_SEAL_BYTES]
    return code if data == sealed(name, code) else None


def _stored(name: str) -> bytes | None:
    """None if its file is missing or damaged."""
    with suppress(OSError):
        return _unsealed(name, _path(name).read_bytes())
    return None


def build(kernel: "Kernel[..., Any]") -> bytes:
    """Compile and store it. Returns its file's contents."""
    name = kernel.symbol
    if is_bundle():
        raise InputError(
            tr("{path} is missing or damaged. Unpack or copy Ladera again.", path=_path(name))
        )
    from core.compiled.backend.compiler import compile_kernel

    level = processor_level()
    data = sealed(name, compile_kernel(kernel, name, [level])[level])
    # Without a writable cache the kernel still runs; the next launch compiles it again.
    with suppress(OSError):
        _path(name).parent.mkdir(parents=True, exist_ok=True)
        with replacing(_path(name)) as file:
            file.write(data)
    return data


def start_building(kernels: Iterable["Kernel[..., Any]"]) -> list[Future[bytes]]:
    """Compile those not yet stored, in this order, in other processes. `load` waits for them."""
    if is_bundle() or DEBUGGING:
        return []
    missing = [one for one in kernels if one.symbol not in _building and not _stored(one.symbol)]
    if not missing:
        return []
    helpers = Helpers(min(len(missing), os.cpu_count() or 1, 4))
    _builders.append(helpers)
    _building.update({one.symbol: helpers.submit(partial(build, one)) for one in missing})
    helpers.close()
    return [_building[one.symbol] for one in missing]


def stop_building() -> None:
    """Drop what is not finished. Whoever waits in `load` for one of those gets CancelledError."""
    while _builders:
        _builders.pop().stop()
    for name, future in list(_building.items()):
        if future.done() and future.exception():
            del _building[name]


def is_bundle() -> bool:
    """A bundle has no compiler."""
    return getattr(sys, "frozen", False)


def _path(name: str) -> Path:
    folder = PREBUILT if is_bundle() else platformdirs.user_cache_path("ladera", False) / "kernels"
    return folder / processor_level() / f"{name}.o"


@cache
def _llvm() -> Any:
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding


@cache
def _loader() -> Any:
    empty = _llvm().parse_assembly("")
    return _llvm().create_mcjit_compiler(empty, target_machine(processor_level()))
