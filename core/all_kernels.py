"""Every kernel there is, those of the first screen first."""

from importlib import import_module

from core.compiled.kernel import KERNELS

_MODULES = ("core.engine.endings", "core.compiled.path_thinning")
# These take longest to compile, and only networks need them.
_LAST = ("core.problems.network.propagation", "core.problems.network.curvature")


def kernel_names() -> list[str]:
    for module in _MODULES:
        import_module(module)
    return sorted(KERNELS, key=lambda name: name.startswith(_LAST))
