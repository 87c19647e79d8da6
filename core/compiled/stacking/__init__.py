"""Turns a kernel for one run into vector code for a stack of runs, with no second source.

`tracing` calls the kernel's own Python function on `symbols`, which note each operation that it
does. Whatever is the same for every run, such as a formula's instructions, drops out on the way.
`emitting` writes what is left as vector code, and `stages` as code for one point, both through
`assembly` and llvmlite alone. Those are the same operations in the same order, so they give the
same bits.
"""

from core.compiled.kernel import helper


@helper
def is_stacked() -> bool:
    """True while a kernel is traced, for a short cut that would only suit one run at a time."""
    return False
