"""Ladera's optimizers, from Python.

>>> import ladera
>>> surface = ladera.formula("100(y - x^2)^2 + (1 - x)^2")
>>> ladera.minimize(surface, start=[-1.2, 1], method="bfgs").end
'minimum'

Keywords are the lab file's keys, and attributes are the JSON's. Bad input raises ValueError.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from core import VERSION

__version__ = VERSION
__all__ = [
    "Comparison", "MultiStart", "Run", "Surface", "compare", "filter", "formula", "function",
    "methods", "minimize", "multistart", "network", "quadratic",
]  # fmt: skip

if TYPE_CHECKING:
    from core.api import (
        Comparison,
        MultiStart,
        Run,
        Surface,
        compare,
        filter,
        formula,
        function,
        methods,
        minimize,
        multistart,
        network,
        quadratic,
    )  # fmt: skip
else:
    # On first use, since the `ladera` command comes through here and must precede NumPy.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'ladera' has no attribute {name!r}")
        return getattr(import_module("core.api"), name)

    def __dir__():
        return __all__
