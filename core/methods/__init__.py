"""The methods, one to a file."""

from importlib import import_module

from core.base.i18n import later
from core.methods.common.method import Method

__all__ = ["FAMILIES", "METHODS", "Method"]

_FILES = {
    later("In the paper"): (
        "steepest_descent",
        "newton",
        "conjugate_gradient",
        "lms",
        "backprop",
        "levenberg_marquardt",
    ),
    later("With memory"): (
        "momentum",
        "nesterov",
        "variable_rate",
        "adagrad",
        "rmsprop",
        "adam",
        "rprop",
    ),
    later("With curvature"): ("bfgs", "scaled_conjugate_gradient"),
    later("Global search"): ("annealing", "differential_evolution"),
}

FAMILIES: dict[str, list[Method]] = {
    family: [import_module(f"{__name__}.{file}").METHOD for file in files]
    for family, files in _FILES.items()
}
METHODS = {method.key: method for methods in FAMILIES.values() for method in methods}
