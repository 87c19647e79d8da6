"""Turns a kernel into object code, through Numba."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numba
from llvmlite import binding
from numba.extending import register_jitable

from core.compiled.backend.fingerprint import Fingerprint
from core.compiled.backend.numba_lanes import MANY_REGISTERS
from core.compiled.backend.numba_structs import numba_type
from core.compiled.backend.store import target_machine
from core.compiled.kernel import HELPERS, Kernel

# Vector code is written out with Lanes, so one processor-neutral translation serves every level,
# and sums are taken in the same order on all of them.
_OPTIONS = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_LOOP_VECTORIZE": "0"}

_lock = threading.Lock()
# The fingerprint of each helper that Numba has been given.
_registered: dict[Any, str] = {}


def compile_kernel(kernel: Kernel[..., Any], name: str, levels: list[str]) -> dict[str, bytes]:
    """One object file for each processor level. It exports `name` and needs only the C library."""
    with _lock, _own_options():
        _register_helpers(kernel)
        signature = numba_type(kernel.returns)(*map(numba_type, kernel.takes))
        compiled = numba.cfunc(signature, error_model="numpy", forceinline=True)(kernel.function)
        source = compiled.inspect_llvm()
        return {level: _emit(source, compiled.native_name, name, level) for level in levels}


@contextmanager
def _own_options() -> Iterator[None]:
    """Only for a while, since a program that imports Ladera may use Numba too."""
    before = {name: os.environ[name] for name in _OPTIONS if name in os.environ}
    os.environ.update(_OPTIONS)
    numba.config.reload_config()
    try:
        yield
    finally:
        for name in _OPTIONS:
            del os.environ[name]
        os.environ.update(before)
        numba.config.reload_config()


def _register_helpers(kernel: Kernel[..., Any]) -> None:
    for helper in Fingerprint(kernel.function).reached.intersection(HELPERS):
        digest = Fingerprint(helper).digest
        if helper not in _registered:
            register_jitable(error_model="numpy", forceinline=True)(helper)
        # Numba translates a helper once, and its old code must not be stored under a new key.
        if _registered.setdefault(helper, digest) != digest:
            raise RuntimeError(
                f"something that {helper.__name__} uses has changed since it was compiled: "
                "define it again, or restart Python"
            )


def _emit(source: str, entry: str, name: str, level: str) -> bytes:
    module = binding.parse_assembly(source)
    flag = binding.parse_assembly(f"@{MANY_REGISTERS} = constant i1 {int(level == 'x86-64-v4')}")
    flag.triple, flag.data_layout = module.triple, module.data_layout
    module.link_in(flag)
    module.get_function(entry).name = name
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != name:
            value.linkage = "internal"
    machine = target_machine(level)
    passes = binding.create_new_module_pass_manager()
    # Drops the tiles that this level does not use.
    passes.add_sccp_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.add_strip_dead_prototype_pass()
    tuning = binding.create_pipeline_tuning_options()
    passes.run(module, binding.create_pass_builder(machine, tuning))
    for function in module.functions:
        if function.is_declaration and function.name.startswith(("numba_", "NRT_", "Py")):
            raise TypeError(f"{name} allocates or raises, which kernels cannot: {function.name}")
    return bytes(machine.emit_object(module))
