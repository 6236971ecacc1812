"""Functions of numbers."""

import math
import re
import string
from fractions import Fraction
from functools import reduce
from typing import cast

from policy_gate.diagnostics import TemplateError
from policy_gate.terraform.functions.arithmetic import floats
from policy_gate.terraform.functions.shapes import SEQUENCES
from policy_gate.values.convert import convert
from policy_gate.values.function import DECIMAL, INTEGER, Parameter, function
from policy_gate.values.numbers import INFINITY, add, from_float, is_infinite, normalise, parse_number
from policy_gate.values.types import NUMBER, STRING
from policy_gate.values.value import Number, Value, is_null

_DIGITS = string.digits + string.ascii_lowercase + string.ascii_uppercase
_WHOLE_NUMBER = re.compile(r"([+-]?)([0-9a-zA-Z]+)")


@function(DECIMAL, returns=NUMBER)
def abs_(number: Number) -> Number:
    return -number if number < 0 else number


@function(DECIMAL, returns=NUMBER)
def ceil(number: Number) -> Number:
    return math.ceil(number)


@function(DECIMAL, returns=NUMBER)
def floor(number: Number) -> Number:
    return math.floor(number)


@function(INTEGER, returns=NUMBER)
def signum(number: int) -> Number:
    return (number > 0) - (number < 0)


@function(DECIMAL, rest=DECIMAL, returns=NUMBER)
def max_(*numbers: Number) -> Number:
    return max(numbers)


@function(DECIMAL, rest=DECIMAL, returns=NUMBER)
def min_(*numbers: Number) -> Number:
    return min(numbers)


@function(Parameter(shapes=SEQUENCES, known="wholly", late=True), returns=NUMBER)
def sum_(items: tuple[Value, ...]) -> Number:
    if not items or any(map(is_null, items)):
        raise TemplateError("The list must not be empty, or hold a null")
    return reduce(add, (cast(Number, convert(item, NUMBER)) for item in items))


@function(Parameter(shapes=(STRING,)), INTEGER, returns=NUMBER)
def parseint(text: str, base: int) -> Number:
    if not 2 <= base <= len(_DIGITS):
        raise TemplateError(f"The base must be from 2 to {len(_DIGITS)}")
    found = _WHOLE_NUMBER.fullmatch(text.lower() if base <= 36 and text.isascii() else text)
    if found is None or not set(found[2]) <= set(_DIGITS[:base]):
        raise TemplateError("The text is not a whole number in that base")
    number = 0
    for digit in found[2].lstrip("0"):
        number = number * base + _DIGITS.index(digit)
        if number > INFINITY:
            break  # too large: `normalise` says so
    return normalise(-number if found[1] == "-" else number)


def _as_float(number: Number) -> float:
    if is_infinite(number):
        return math.inf if number > 0 else -math.inf
    try:
        return float(number)
    except OverflowError:
        raise TemplateError("The number does not fit in 64-bit floating point") from None


def _as_number(result: float) -> Number:
    """As a plan shows it: exactly if it is a 64-bit integer, else with the fewest digits that will do."""
    if not result.is_integer():
        return from_float(result)
    if abs(result) < 2**63:
        return int(result)
    roundings = (parse_number(f"{result:.{places}e}") for places in range(17))
    return next(near for near in roundings if abs(Fraction(near - int(result))) * 2 <= math.ulp(result))


@function(DECIMAL, DECIMAL, returns=NUMBER)
def log(number: Number, base: Number) -> Number:
    return _as_number(floats.divide(floats.log(_as_float(number)), floats.log(_as_float(base))))


@function(DECIMAL, DECIMAL, returns=NUMBER)
def pow_(base: Number, exponent: Number) -> Number:
    return _as_number(floats.power(_as_float(base), _as_float(exponent)))
