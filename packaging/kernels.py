"""Compiles every kernel for every processor level, since the bundle has no compiler."""

import pkgutil
from importlib import import_module
from pathlib import Path

from llvmlite import binding

import core
from core.all_kernels import kernel_names
from core.compiled.backend import store
from core.compiled.backend.compiler import compile_kernel
from core.compiled.backend.linking import bind_imports


def write_kernels(folder: Path) -> None:
    # A kernel is registered when its module is imported, and some are imported only on demand.
    for module in pkgutil.walk_packages(core.__path__, "core."):
        import_module(module.name)
    levels = ["generic"] if "generic" in store.processor_levels() else list(store.X86_LEVELS)
    for name in kernel_names():
        for level, code in compile_kernel(name, levels).items():
            # A call that the C library cannot answer should fail the build, not a class.
            bind_imports(name, code, binding)
            (folder / level).mkdir(parents=True, exist_ok=True)
            (folder / level / f"{name}.o").write_bytes(store.sealed(name, code))
    print(f"Compiled {len(kernel_names())} kernels for {', '.join(levels)}")
