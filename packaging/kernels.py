"""Compiles every kernel for every processor level, since the bundle has no compiler."""

from pathlib import Path

from llvmlite import binding

from core.all_kernels import all_kernels
from core.compiled.backend import store
from core.compiled.backend.compiler import compile_kernel
from core.compiled.backend.linking import bind_imports


def write_kernels(folder: Path) -> None:
    levels = ["generic"] if "generic" in store.processor_levels() else list(store.X86_LEVELS)
    for kernel in all_kernels():
        name = kernel.name
        for level, code in compile_kernel(kernel, name, levels).items():
            # A call that the C library cannot answer should fail the build, not a class.
            bind_imports(name, code, binding)
            (folder / level).mkdir(parents=True, exist_ok=True)
            (folder / level / f"{name}.o").write_bytes(store.sealed(name, code))
    print(f"Compiled {len(all_kernels())} kernels for {', '.join(levels)}")
