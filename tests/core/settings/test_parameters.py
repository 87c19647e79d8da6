"""Parameter declarations, and how their spinners step."""

import pytest

from core.methods import METHODS
from core.problems import PROBLEMS
from core.settings.parameters import Number

OWNED = [
    *((key, p) for key, method in METHODS.items() for p in method.all_parameters),
    *((key, p) for key, kind in PROBLEMS.items() for p in kind.parameters),
]
BY_KEY = {parameter.key: parameter for _, parameter in OWNED}


@pytest.mark.parametrize("parameter", [pytest.param(p, id=f"{key}-{p.key}") for key, p in OWNED])
def test_defaults_and_every_turn_from_them_are_valid(parameter):
    assert parameter.check(parameter.default) == parameter.default
    if isinstance(parameter, Number):
        down, up = (parameter.turned(parameter.default, clicks) for clicks in (-30, 30))
        assert parameter.check(down) < parameter.check(up)


@pytest.mark.parametrize(
    ("key", "value", "clicks", "expected"),
    [
        ("rate", 0.25, 1, 0.3),
        ("rate", 0.27, -1, 0.25),
        ("rate", 0.1, -1, 0.09),
        ("rate", 1e-8, 12, 1e-7),
        ("rate", 0, 1, 1e-4),
        ("rate", 0, -1, 0),
        ("rate", 1e12, 1, 1e12),
        ("goal", None, 1, 1e-8),
        ("max_iterations", 1000, 1, 1200),
        ("max_iterations", 1, 1, 2),
        ("max_iterations", 2, -5, 0),
        ("amplitude", 0.1, 2, 0.3),
        ("period", 3, -5, 2.5),
        ("taps", 2, -5, 1),
    ],
)
def test_turning(key, value, clicks, expected):
    assert BY_KEY[key].turned(value, clicks) == expected


def test_a_setting_applies_only_in_its_mode():
    assert BY_KEY["decay"].applies({"step": "decreasing"})
    assert not BY_KEY["decay"].applies({"step": "fixed"})
