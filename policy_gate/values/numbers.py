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
    exponent = _binary_exponent(abs(number))
    if abs(exponent) > _MAX_BITS:
        raise _out_of_range()
    unit = Fraction(2) ** (exponent - _PRECISION)
    rounded = round(number / unit) * unit
    return rounded.numerator if rounded.denominator == 1 else rounded


def format_number(number: Number) -> str:
    """The shortest decimal that reads back as this number, with no exponent."""
    if type(number) is int and number.bit_length() <= _PRECISION:
        return str(number)
    if is_infinite(number):
        return "+Inf" if number > 0 else "-Inf"
    if not number:
        return "0"
    digits, exponent = shortest_digits(abs(number))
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
    tolerance = Fraction(2) ** (binary_exponent - _PRECISION - 1)
    places = _SAFE_DIGITS - math.ceil(binary_exponent * math.log10(2))
    while True:
        scale = Fraction(10) ** places
        nearest = round(number * scale)
        if abs(nearest / scale - number) <= tolerance:
            digits = str(nearest)
            return digits.rstrip("0"), len(digits) - places
        places += 1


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
    """The least power of two that is above a positive number."""
    exponent = number.numerator.bit_length() - number.denominator.bit_length()
    return exponent + 1 if number >= Fraction(2) ** exponent else exponent


def _out_of_range() -> LimitError:
    return LimitError(f"A number is too large or too small: its exponent is beyond {_MAX_DIGITS:,}")
