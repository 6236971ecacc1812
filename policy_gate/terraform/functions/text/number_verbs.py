"""Numbers under format verbs, as Go's big.Int and big.Float print them."""

from decimal import Decimal
from typing import NamedTuple

from policy_gate.diagnostics import TemplateError
from policy_gate.values.function import NoExactAnswerError
from policy_gate.values.numbers import format_number, is_infinite
from policy_gate.values.value import Number

_LARGEST_FIELD = 1_000_000  # beyond it, Go prints a complaint in place of the number
_BASE_PREFIXES = {"b": "0b", "o": "0", "x": "0x", "X": "0X", "d": ""}


class Verb(NamedTuple):
    mode: str
    flags: str
    width: int
    precision: int | None
    argument: int


def format_integer(verb: Verb, number: Number) -> str:
    if not isinstance(number, int) or is_infinite(number):
        raise TemplateError(f"%{verb.mode} needs a whole number")
    lead = _sign(verb, number) + (_BASE_PREFIXES[verb.mode] if "#" in verb.flags else "")
    digits = format(abs(number), verb.mode)
    if verb.precision == 0 and number == 0:
        return ""
    digits = digits.rjust(verb.precision or 0, "0")
    if "-" in verb.flags:
        return (lead + digits).ljust(verb.width)
    if "0" in verb.flags and verb.precision is None:
        return lead + digits.rjust(verb.width - len(lead), "0")
    return (lead + digits).rjust(verb.width)


def format_float(verb: Verb, number: Number) -> str:
    sign = _sign(verb, number)
    if is_infinite(number):
        sign, digits = sign or "+", "Inf"
    else:
        digits = _float_digits(-number if number < 0 else number, verb.mode, verb.precision)
    if "0" in verb.flags and not is_infinite(number):
        return sign + digits.rjust(verb.width - len(sign), "0")
    return (sign + digits).ljust(verb.width) if "-" in verb.flags else (sign + digits).rjust(verb.width)


def _sign(verb: Verb, number: Number) -> str:
    if max(verb.width, verb.precision or 0) > _LARGEST_FIELD:
        raise NoExactAnswerError
    return "-" if number < 0 else "+" if "+" in verb.flags else " " if " " in verb.flags else ""


def _float_digits(number: Number, mode: str, precision: int | None) -> str:
    """A number that is not negative, under one of %e, %E, %f, %g and %G."""
    if mode in "gG":
        text = _general(number, precision)
    elif mode == "f":
        text = f"{_binary_value(number):.{6 if precision is None else precision}f}"
    else:
        text = _scientific(_binary_value(number), 6 if precision is None else precision)
    return text.upper() if mode.isupper() else text


def _binary_value(number: Number) -> Decimal:
    """Exactly what Terraform holds, which decides whether 2.675 rounds up or down."""
    places = number.denominator.bit_length() - 1
    return Decimal((0, Decimal(number.numerator * 5**places).as_tuple().digits, -places))


def _scientific(number: Decimal, precision: int) -> str:
    mantissa, _, exponent = f"{number:.{precision}e}".partition("e")
    return f"{mantissa}e{int(exponent) if number else 0:+03d}"


def _general(number: Number, precision: int | None) -> str:
    if not number:
        return "0"
    if precision is None:
        rounded, threshold = Decimal(format_number(number)), 6
    else:
        threshold = max(precision, 1)
        rounded = Decimal(_scientific(_binary_value(number), threshold - 1))
    digits = len("".join(map(str, rounded.as_tuple().digits)).rstrip("0"))
    exponent = rounded.adjusted()
    if exponent < -4 or exponent >= threshold:
        return _scientific(rounded, digits - 1)
    return f"{rounded:.{max(digits - exponent - 1, 0)}f}"
