"""Numbers and names as people read and type them."""

import pytest

from core.base import notation


@pytest.mark.parametrize(
    ("write", "value", "text"),
    [
        (notation.symbol, "w1_2_11", "w¹₂,₁₁"),
        (notation.symbol, "b2_1", "b²₁"),
        (notation.symbol, "x1", "x₁"),
        (notation.count, 9999, "9999"),
        (notation.count, 462_512, "462\u00a0512"),
        (notation.number, 1e-8, "1e-8"),
        (notation.number, 1e100, "1e100"),
        (notation.number, -0.0, "0"),
        (notation.number, 0.92592592, "0.92593"),
        (notation.number, float("-inf"), "-inf"),
        (notation.point, [1.5, -2], "(1.5, -2)"),
        (notation.point, range(9), "(0, 1, 2, 3, 4, 5, 6, 7, 8)"),
        (notation.point, [1] * 101, "(" + "1, " * 100 + "…)"),
        (notation.duration, 0.0123, "12.3 ms"),
        (notation.duration, 0.0009996, "1 ms"),
        (notation.duration, 1800, "30 min"),
    ],
)
def test_writing(write, value, text):
    assert write(value) == text


@pytest.mark.parametrize(
    ("value", "digits", "text"),
    [(180, 2, "180"), (-183.4, 1, "-183"), (999.7, 3, "1000"), (123456.7, 5, "123457"),
     (999_999.7, 3, "1e6"), (2.5e7, 2, "2.5e7"), (18.26, 3, "18.3")],
)  # fmt: skip
def test_everyday_numbers_have_no_exponent(value, digits, text):
    assert notation.number(value, digits) == text


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("1,5", 1.5), ("0,01", 0.01), ("0.01", 0.01), ("1e-8", 1e-8), ("2,5E+3", 2500)],
        *[(" −,5 ", -0.5), ("5.", 5), ("1,000", 1), ("10\u00a0000", 10_000)],
        *((text, None) for text in ["", "-", "1e", "1,2,3", "1.000,5", "nan", "1e999", "1_0"]),
    ],
)
def test_reading(text, value):
    assert notation.parse_number(text) == value


@pytest.mark.parametrize(
    ("text", "value"),
    [("1,000", 1000), ("1.000.000", 10**6), ("1e5", 10**5), ("0,500", 0.5), ("1,000.000", None)],
)
def test_only_whole_numbers_have_thousands_marks(text, value):
    assert notation.parse_number(text, whole=True) == value
