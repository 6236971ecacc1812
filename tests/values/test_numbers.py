from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policy_gate.diagnostics import TemplateError
from policy_gate.errors import LimitError
from policy_gate.values.numbers import divide, format_number, from_float, multiply, parse_number


@given(st.integers(-(10**140), 10**140), st.integers(-300, 300))
def test_a_decimal_keeps_its_digits(digits, exponent):
    text = f"{digits}e{exponent}"
    assert Decimal(format_number(parse_number(text))) == Decimal(text)


@given(st.integers(), st.integers(min_value=1))
def test_the_text_of_a_quotient_reads_back_as_itself(numerator, denominator):
    quotient = divide(numerator, denominator)
    assert parse_number(format_number(quotient)) == quotient


@pytest.mark.parametrize("text", ["1.0", "1e0", "100e-2", "0001", "1." + "0" * 10_000])
def test_whole_numbers_are_ints(text):
    number = parse_number(text)
    assert (type(number), number) == (int, 1)


@pytest.mark.parametrize("text", ["", ".", "1e", "0x10", "1_000", " 1", "1\n", "NaN", "١", "--1"])
def test_other_text_is_not_a_number(text):
    with pytest.raises(TemplateError):
        parse_number(text)


@pytest.mark.parametrize("text", ["1e999999999", "1e-999999999", "1e5000", "9" * 100_000, "1e" + "9" * 9_000])
def test_a_huge_exponent_is_a_limit(text):
    with pytest.raises(LimitError):
        parse_number(text)


def test_a_product_cannot_outgrow_the_limit():
    with pytest.raises(LimitError):
        multiply(parse_number("1e3000"), parse_number("1e3000"))


def test_a_float_keeps_its_shortest_digits():
    assert format_number(from_float(2**0.5)) == "1.4142135623730951"
