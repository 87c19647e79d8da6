"""The methods, one to a file. The paper's six come first."""

from importlib import import_module

from core.methods.method import Method

__all__ = ["METHODS", "Method"]

_FILES = (
    "steepest_descent",
    "newton",
    "conjugate_gradient",
    "lms",
    "backprop",
    "levenberg_marquardt",
    "momentum",
    "variable_rate",
    "adagrad",
    "rmsprop",
    "adam",
    "rprop",
    "bfgs",
    "scaled_conjugate_gradient",
)

METHODS: dict[str, Method] = {
    method.key: method for method in (import_module(f"{__name__}.{file}").METHOD for file in _FILES)
}
