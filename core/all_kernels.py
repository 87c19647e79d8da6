"""Every kernel there is, those of the first screen first."""

from importlib import import_module
from pathlib import Path
from typing import Any

from core.compiled.kernel import KERNELS, Kernel
from core.problems import network


def all_kernels() -> list[Kernel[..., Any]]:
    # Reading every module is far quicker than importing it. A bundle has no sources to read, and
    # nothing to compile.
    core = Path(__file__).parent
    for source in sorted(core.rglob("*.py")):
        if b"\n@kernel" in source.read_bytes():
            parts = source.relative_to(core).with_suffix("").parts
            import_module(".".join((__package__, *parts)).removesuffix(".__init__"))
    ours = (kernel for name, kernel in KERNELS.items() if name.startswith(f"{__package__}."))
    # A network's take longest to compile, and the first screen needs none of them.
    return sorted(ours, key=lambda kernel: kernel.name.startswith(network.__name__))
