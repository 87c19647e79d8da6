"""The methods, one to a file."""

from importlib import import_module

from core.base.i18n import N_
from core.methods.common.method import Method
from core.methods.rule.method import RULE, constants_in, typed_method
from core.settings.parameters import Settings

__all__ = ["FAMILIES", "METHODS", "Method", "method_for"]

_FILES = {
    N_("In the paper"): (
        "steepest_descent",
        "newton",
        "conjugate_gradient",
        "lms",
        "backprop",
        "levenberg_marquardt",
    ),
    N_("With memory"): (
        "momentum",
        "nesterov",
        "variable_rate",
        "adagrad",
        "rmsprop",
        "adam",
        "rprop",
    ),
    N_("With curvature"): ("bfgs", "l_bfgs", "scaled_conjugate_gradient", "trust_region"),
    N_("Against overfitting"): ("bayesian", "committee", "l_bfgs_prior"),
    N_("Without a gradient"): ("nelder_mead",),
    N_("For hard limits"): ("perceptron",),
    N_("Global search"): ("annealing", "differential_evolution"),
}

FAMILIES: dict[str, list[Method]] = {
    family: [import_module(f"{__name__}.{file}").METHOD for file in files]
    for family, files in _FILES.items()
}
METHODS = {method.key: method for methods in FAMILIES.values() for method in methods}


def method_for(key: str, settings: Settings) -> Method:
    """A user's own is in the setting `rule`: its text, or the method made of a Python function."""
    if (rule := settings.get(RULE)) is None:
        return METHODS[key]
    return rule if isinstance(rule, Method) else typed_method(rule, constants_in(settings))
