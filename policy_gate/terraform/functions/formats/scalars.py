"""What a YAML scalar means to Terraform: the bools and dates of YAML 1.1, with the numbers of 1.2."""

import re
from contextlib import suppress

from policy_gate.diagnostics import TemplateError
from policy_gate.terraform.functions.arithmetic.times import parse_timestamp, rfc3339
from policy_gate.terraform.functions.binary.encoding import from_base64
from policy_gate.values.convert import convert
from policy_gate.values.numbers import INFINITY, parse_number
from policy_gate.values.text import nfc
from policy_gate.values.types import STRING
from policy_gate.values.value import Number, Value

_MEANINGS: dict[str, Value] = {
    **dict.fromkeys(("y", "yes", "true", "on"), True),
    **dict.fromkeys(("n", "no", "false", "off"), False),
    **dict.fromkeys(("", "~", "null"), None),
    ".inf": INFINITY,
    "+.inf": INFINITY,
    "-.inf": -INFINITY,
}
_WORDS = {spell(word): value for word, value in _MEANINGS.items() for spell in (str, str.title, str.upper)}
_TAGS = ("", "str", "binary", "bool", "int", "float", "null", "timestamp")
_STARTS_OF_NON_STRINGS = "+-.0123456789yYnNtTfFoO~"
_NUMBER = re.compile(r"0o[0-7]+|0x[0-9a-fA-F]+|[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_CLOCK = r"(\d\d?):(\d\d?):(\d\d?)(?:[.,]\d+)?"
_TIMESTAMP = re.compile(rf"(\d{{4}})-(\d\d?)-(\d\d?)(?:[Tt]{_CLOCK}(Z|[+-]\d\d:\d\d)| +{_CLOCK})?", re.ASCII)


def resolve_scalar(text: str, tag: str, style: str) -> Value:
    """The tag is such as "int" for `!!int`, or empty. So is the style of a plain scalar."""
    if tag not in _TAGS:
        raise TemplateError("a tag is not supported")
    if tag == "binary":
        try:
            from_base64(text)
        except TemplateError:
            raise TemplateError("a scalar does not fit its tag") from None
    if tag in ("str", "binary"):
        return nfc(text)
    if text[:1] not in _STARTS_OF_NON_STRINGS:
        return _tagged(text, tag)
    if style in ("'", '"'):
        return nfc(text)
    value = _implied(text, tag)
    # Terraform resolves an untagged block scalar like a plain one, and then makes a string of it again.
    return convert(value, STRING) if style and not tag else value


def _implied(text: str, tag: str) -> Value:
    if text in _WORDS:
        return _WORDS[text]
    if not tag and text in (".nan", ".NaN", ".NAN"):
        raise TemplateError("a number is NaN")
    if tag in ("", "timestamp") and (time := _timestamp(text)):
        return time
    return _number(text) if _NUMBER.fullmatch(text) else _tagged(text, tag)


def _tagged(text: str, tag: str) -> Value:
    if tag in ("int", "float"):
        return _number(text.replace("_", ""))
    if tag == "null":
        return None
    if tag:
        raise TemplateError("a scalar does not fit its tag")
    return nfc(text)


def _number(text: str) -> Number:
    with suppress(TemplateError):
        return parse_number(text)
    with suppress(ValueError):
        if text.isascii() and -(2**63) <= (number := int(text, 0)) < 2**64:
            return number
    raise TemplateError("a number cannot be read")


def _timestamp(text: str) -> str | None:
    found = _TIMESTAMP.fullmatch(text)
    if found is None:
        return None
    date = "-".join(part.zfill(2) for part in found.group(1, 2, 3))
    clock = ":".join((found[group] or found[group + 4] or "").zfill(2) for group in (4, 5, 6))
    try:
        return rfc3339(parse_timestamp(f"{date}T{clock}{found[7] or 'Z'}").time)
    except TemplateError:
        return None
