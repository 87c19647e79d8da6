import random

import pytest

from core.grading.typed_numbers import read_number


@pytest.mark.parametrize(
    "typed",
    [
        "0,93", "0.93", ",93", "+.93", "0'93", "9.3e-1", "9,3E−01", "9.3 e -1", "9,3·10^-1",
        "9.3 x 10^(-1)", "9,3×10⁻¹", r"$9{,}3 \cdot 10^{-1}$", "93%", "93 %.", "93 por ciento",
        "α = 0.93", "alpha<0,93", "α ≈ 0,93.", "tasa: 0.93", "2/λmax = 2/2.15 = 0.93", "~0.93",
        "1,86/2", "93/100", "０．９３", "\u200e0.93\u00a0\n", "0,930", "0.930 000", "sqrt(0,8649)",
    ],
)  # fmt: skip
def test_ways_to_type_one_number(typed):
    assert read_number(typed).values == pytest.approx((0.93,))


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("−2", [-2]), ("– 2", [-2]), ("1 234,5", [1234.5]), ("1\u202f234", [1234]),
        ("1.234,5", [1234.5]), ("1,234.5", [1234.5]), ("1,234,567", [1234567]),
        ("1.234.567", [1234567]), ("1,234", [1.234, 1234]), ("25.079", [25.079, 25079]),
        ("1234,567", [1234.567]), ("1,234e3", [1234]), ("2/1,000", [2, 0.002]), ("5.", [5]),
        ("70 iteraciones", [70]), ("45°", [45]), ("½", [0.5]), ("-2^2", [-4]), ("0", [0]),
    ],
)  # fmt: skip
def test_marks_and_units(typed, values):
    assert read_number(typed).values == pytest.approx(values)


@pytest.mark.parametrize(
    "typed",
    [
        "", "no sé", "2/lambda_max", "A", "{A}", "optimum[1]", "9^9^9^9", "1e400", "1/0", "nan",
        "sqrt(-1)", "9.3e", "1, 2", "1,2,3", "1 2", "0.9 or 0.8", "2 mil", "3:1", "1 < 2", "2 1/2",
        "(" * 90 + "1" + ")" * 90, "1+" * 5000 + "1", "__import__('os')", "%", "1.2.3",
    ],
)  # fmt: skip
def test_what_is_no_number_is_not_guessed_at(typed):
    assert read_number(typed).values == ()


def test_the_echo():
    assert [str(read_number(one)) for one in ("93%", "1,234", "x")] == ["0.93", "1.234 or 1234", ""]


def test_any_typing_is_read_or_not():
    chance = random.Random(0)
    parts = [*"0123456789.,' e-+*/^()%=|²√x{}\\[]\"", "max", "sum", "round", "if", "solve", "dot"]
    texts = ("".join(chance.choices(parts, k=chance.randint(1, 7))) for _ in range(1500))
    assert {bool(read_number(text).values) for text in texts} == {True, False}
