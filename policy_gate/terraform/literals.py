"""Known values, written as HCL or read from JSON."""

from fractions import Fraction
from typing import cast

from policy_gate.model.stack import Json
from policy_gate.values.numbers import format_number, parse_number
from policy_gate.values.value import Value, unmark

_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def is_identifier(name: str) -> bool:
    return not name.startswith("-") and name.replace("-", "_").isidentifier()


def quote(text: str) -> str:
    if not text.isprintable() or '"' in text or "\\" in text:
        text = "".join(map(_escape, text))
    return '"' + text.replace("${", "$${").replace("%{", "%%{") + '"'


def _escape(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if character.isprintable():
        return character
    code = ord(character)
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def from_json(plain: Json) -> Value:
    if isinstance(plain, dict):
        return {key: from_json(item) for key, item in plain.items()}
    if isinstance(plain, list):
        return tuple(map(from_json, plain))
    return parse_number(repr(plain)) if isinstance(plain, float) else cast(Value, plain)


def as_hcl(value: Value) -> str:
    """An expression on one line that evaluates to the value."""
    value = unmark(value)[0]
    if isinstance(value, str):
        return quote(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | Fraction):
        return format_number(value)
    if isinstance(value, tuple):
        return "[" + ", ".join(map(as_hcl, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{quote(key)} = {as_hcl(item)}" for key, item in value.items()) + "}"
    return "null"
