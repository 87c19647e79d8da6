"""A variable's `default`: its value until there is a student's id."""

import pytest

from core.base.errors import InputError
from core.lab.variables import draw_values, read_variables
from core.settings.toml_section import Section


@pytest.mark.parametrize("drawn", [{"low": 1, "high": 900, "step": 1}, {"values": [2, 3, 5]}])
def test_a_default_serves_only_with_no_id_and_is_saved(drawn):
    given = read_variables(Section({"A": drawn | {"default": 0}}))
    plain = read_variables(Section({"A": drawn}))
    assert draw_values(given, 7, " ") == {"A": 0}
    assert all(draw_values(given, 7, id) == draw_values(plain, 7, id) for id in "0123456789")
    assert given[0].stated == drawn | {"default": 0}


@pytest.mark.parametrize("keys", [{"formula": "2", "default": 1}, {"values": [1], "default": "a"}])
def test_a_default_is_a_number_and_a_formula_has_none(keys):
    with pytest.raises(InputError):
        read_variables(Section({"A": keys}))
