"""Terraform's numbers: binary floating point with 512 bits, held exactly as an `int` or a `Fraction`."""

import math
import re
from fractions import Fraction

from policy_gate.diagnostics import TemplateError
from policy_gate.errors import LimitError
from policy_gate.values.value import Number

_PRECISION = 512
_SAFE_DIGITS = 150  # decimals of up to this many digits all have different binary forms
_MAX_BITS = 13_000  # keeps every number under the 4,300 digits that Python converts to text
_MAX_DIGITS = 3_900

# Terraform's `1 / 0`. An int beyond every finite number orders correctly and needs no type of its own.
INFINITY = 1 << (_MAX_BITS + 1)

_NUMBER = re.compile(r"([+-]?)(?:(Inf|inf)|(?=\.?[0-9])([0-9]*)\.?([0-9]*)(?:([eEpP])([+-]?)([0-9]+))?)")


def is_infinite(number: Number) -> bool:
    return type(number) is int and number.bit_length() > _MAX_BITS + 1


def parse_number(text: str) -> Number:
    """The number that a literal or a numeric string stands for."""
    if len(text) <= _SAFE_DIGITS and text.isascii() and text.isdigit():
        return int(text)
    match = _NUMBER.fullmatch(text)
    if match is None:
        raise TemplateError("A number is required")
    sign, infinite, whole, fraction, base, exponent_sign, exponent = match.groups("")
    if infinite:
        return -INFINITY if sign == "-" else INFINITY
    digits = (whole + fraction).lstrip("0")
    if not digits:
        return 0
    exponent = exponent.lstrip("0") or "0"
    if len(exponent) > len(str(_MAX_BITS)):
        raise _out_of_range()
    kept = digits[:_MAX_DIGITS]
    power = int(exponent_sign + exponent)
    twos, tens = (power, 0) if base in ("p", "P") else (0, power)
    tens += len(digits) - len(kept) - len(fraction)
    if abs(tens) > 2 * _MAX_DIGITS:
        raise _out_of_range()
    return normalise(int(sign + kept) * Fraction(10) ** tens * Fraction(2) ** twos)


def from_float(number: float) -> Number:
    """The result of a function that Terraform computes in 64-bit floating point."""
    if math.isnan(number):
        raise TemplateError("The result is not a number")
    return parse_number(repr(number))


def normalise(number: Number) -> Number:
    """Round an exact, finite result to the nearest number that Terraform can hold."""
    if type(number) is int and number.bit_length() <= _PRECISION:
        return number
    if not number:
        return 0
    exponent = _binary_exponent(number)
    if abs(exponent) > _MAX_BITS:
        raise _out_of_range()
    shift = _PRECISION - exponent
    mantissa = _nearest(*_shifted(number, shift))
    if shift <= 0:
        return mantissa << -shift
    rounded = Fraction(mantissa, 1 << shift)
    return rounded.numerator if rounded.denominator == 1 else rounded


def format_number(number: Number) -> str:
    """The shortest decimal that reads back as this number, with no exponent."""
    if type(number) is int and number.bit_length() <= _PRECISION:
        return str(number)
    if is_infinite(number):
        return "+Inf" if number > 0 else "-Inf"
    if not number:
        return "0"
    digits, exponent = shortest_digits(number if number > 0 else -number)
    if exponent >= len(digits):
        text = digits.ljust(exponent, "0")
    elif exponent > 0:
        text = f"{digits[:exponent]}.{digits[exponent:]}"
    else:
        text = f"0.{'0' * -exponent}{digits}"
    return f"-{text}" if number < 0 else text


def shortest_digits(number: Number) -> tuple[str, int]:
    """The fewest digits that identify a positive number, as `0.DIGITS` times ten to the exponent."""
    binary_exponent = _binary_exponent(number)
    places = _SAFE_DIGITS - math.ceil(binary_exponent * math.log10(2))
    # The number, and half of the gap to its neighbours, over one denominator.
    shift = _PRECISION + 1 - binary_exponent
    numerator, tolerance = _shifted(number, shift)
    denominator = number.denominator << max(shift, 0)
    if places < 0:
        denominator *= 10**-places
    else:
        numerator, tolerance = numerator * 10**places, tolerance * 10**places
    while abs((nearest := _nearest(numerator, denominator)) * denominator - numerator) > tolerance:
        numerator, tolerance, places = numerator * 10, tolerance * 10, places + 1
    digits = str(nearest)
    return digits.rstrip("0"), len(digits) - places


def add(left: Number, right: Number) -> Number:
    if is_infinite(left):
        if left == -right:
            raise TemplateError("Infinity minus infinity is not a number")
        return left
    return right if is_infinite(right) else normalise(left + right)


def subtract(left: Number, right: Number) -> Number:
    return add(left, -right)


def multiply(left: Number, right: Number) -> Number:
    if is_infinite(left) or is_infinite(right):
        if not left or not right:
            raise TemplateError("Zero times infinity is not a number")
        return _infinity_with_sign_of(left, right)
    return normalise(left * right)


def divide(left: Number, right: Number) -> Number:
    if (not left and not right) or (is_infinite(left) and is_infinite(right)):
        raise TemplateError("Cannot divide zero by zero or infinity by infinity")
    if not right or is_infinite(left):
        return _infinity_with_sign_of(left, right)
    return 0 if is_infinite(right) else normalise(Fraction(left, right))


def modulo(left: Number, right: Number) -> Number:
    """The remainder has the sign of `left`, and `x % 0` is `x`."""
    if not right:
        return left
    if is_infinite(left) or is_infinite(right):
        raise TemplateError("Cannot take a remainder with infinity")
    if type(left) is int and type(right) is int and left.bit_length() < _PRECISION // 2:
        return abs(left) % abs(right) * (-1 if left < 0 else 1)
    return subtract(left, multiply(right, math.trunc(divide(left, right))))


def _infinity_with_sign_of(left: Number, right: Number) -> int:
    return INFINITY if (left < 0) == (right < 0) else -INFINITY


def _binary_exponent(number: Number) -> int:
    """The least power of two that is above a number's magnitude."""
    exponent = number.numerator.bit_length() - number.denominator.bit_length()
    numerator, denominator = _shifted(number, -exponent)
    return exponent + 1 if abs(numerator) >= denominator else exponent


def _shifted(number: Number, bits: int) -> tuple[int, int]:
    """A numerator and denominator of the number times two to a power, not reduced."""
    return number.numerator << max(bits, 0), number.denominator << max(-bits, 0)


def _nearest(numerator: int, denominator: int) -> int:
    """Ties go to the even side."""
    whole, rest = divmod(numerator, denominator)
    return whole + (2 * rest + whole % 2 > denominator)


def _out_of_range() -> LimitError:
    return LimitError(f"A number is too large or too small: its exponent is beyond {_MAX_DIGITS:,}")
