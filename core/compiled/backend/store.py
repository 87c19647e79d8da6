"""Keeps kernels' machine code on disk and loads it.

Numba's own cache would do, but reading it imports and starts the whole compiler, which costs more
than everything else in a launch. Object files need only llvmlite's loader.
"""

import hashlib
import os
import platform
import re
import sys
import threading
from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import platformdirs

from core import RESOURCES
from core.base.errors import InputError
from core.base.files import replacing
from core.base.i18n import tr
from core.base.processes import HelperDied, Helpers
from core.compiled.backend.linking import bind_imports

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


def load(name: str) -> int:
    """The address of a kernel, compiling it first if need be."""
    code = None
    if building := _building.get(name):
        with suppress(HelperDied):
            code = building.result()
    code = code or _stored(name) or build(name)
    with _lock:
        if not _loader().get_function_address(name):
            bind_imports(name, code, _llvm())
            _loader().add_object_file(_llvm().ObjectFileRef.from_data(code))
            _loader().finalize_object()
        return int(_loader().get_function_address(name))


def sealed(name: str, code: bytes) -> bytes:
    """A kernel's file. It ends in a checksum, since damaged machine code crashes the process."""
    return code + hashlib.sha256(name.encode() + code).digest()


def _stored(name: str) -> bytes | None:
    """None if its file is missing or damaged."""
    with suppress(OSError):
        data = _path(name).read_bytes()
        if data == sealed(name, code := data[:-_SEAL_BYTES]):
            return code
    return None


def build(name: str) -> bytes:
    if _is_bundle():
        raise InputError(
            tr("{path} is missing or damaged. Unpack or copy Ladera again.", path=_path(name))
        )
    from core.compiled.backend.compiler import compile_kernel

    level = processor_level()
    code = compile_kernel(name, [level])[level]
    # Without a writable cache the kernel still runs; the next launch compiles it again.
    with suppress(OSError):
        _path(name).parent.mkdir(parents=True, exist_ok=True)
        with replacing(_path(name)) as file:
            file.write(sealed(name, code))
    return code


def start_building(names: Iterable[str]) -> list[Future[bytes]]:
    """Compile those not yet stored, in this order, in other processes. `load` waits for them."""
    if _is_bundle():
        return []
    missing = [name for name in names if name not in _building and not _stored(name)]
    if not missing:
        return []
    helpers = Helpers(min(len(missing), os.cpu_count() or 1, 4))
    _builders.append(helpers)
    _building.update({name: helpers.submit(partial(build, name)) for name in missing})
    helpers.close()
    return [_building[name] for name in missing]


def stop_building() -> None:
    """Drop what is not finished. Whoever waits in `load` for one of those gets CancelledError."""
    while _builders:
        _builders.pop().stop()
    for name, future in list(_building.items()):
        if future.done() and future.exception():
            del _building[name]


def _is_bundle() -> bool:
    """A bundle has no compiler."""
    return getattr(sys, "frozen", False)


def _path(name: str) -> Path:
    return _folder() / processor_level() / f"{name}.o"


@cache
def _folder() -> Path:
    if PREBUILT.is_dir() or _is_bundle():
        return PREBUILT
    # All of them together, since a kernel holds copies of helpers and constants from other files.
    stamp = hashlib.sha256(f"{platform.system()} {_llvm().llvm_version_info}".encode())
    for source in sorted(Path(__file__).parents[2].rglob("*.py")):
        text = source.read_bytes()
        if re.search(rb"@kernel|@helper|\(Struct\)", text) or "compiled" in source.parts[-3:]:
            stamp.update(text)
    return platformdirs.user_cache_path("ladera", False) / "kernels" / stamp.hexdigest()[:16]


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
