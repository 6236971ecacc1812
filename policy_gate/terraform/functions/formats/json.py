"""jsonencode() and jsondecode()."""

import json
import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NoReturn

from policy_gate.diagnostics import TemplateError
from policy_gate.limits import active_limits, check_deadline
from policy_gate.terraform.functions.shapes import MAPPINGS, SEQUENCES
from policy_gate.values.convert import type_of
from policy_gate.values.deep import causes_in
from policy_gate.values.function import (
    TEXT,
    Parameter,
    Shape,
    check_length,
    check_size,
    function,
    shape_of,
    unknown_result,
)
from policy_gate.values.marks import Blank
from policy_gate.values.numbers import format_number, is_infinite, parse_number
from policy_gate.values.pieces import is_text, pieces_of
from policy_gate.values.presence import presence_of
from policy_gate.values.text import nfc
from policy_gate.values.types import ANY, BOOL, NUMBER, STRING, Type
from policy_gate.values.value import Number, OpenObject, SetValue, Unknown, Value

_SPACES = " \t\r\n"
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_GO_ESCAPES = {character: f"\\u{ord(character):04x}" for character in "<>&\u2028\u2029"}
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_OPENINGS: dict[Shape, str] = {STRING: '"', **dict.fromkeys(SEQUENCES, "["), **dict.fromkeys(MAPPINGS, "{")}
_TYPES_BY_OPENING: dict[str, Type] = {
    '"': STRING,
    **dict.fromkeys("tf", BOOL),
    **dict.fromkeys("-.0123456789", NUMBER),
    **dict.fromkeys("{[n", ANY),
}
_quote = json.JSONEncoder(ensure_ascii=False).encode


def to_json(value: Value) -> str:
    """Of a value that is wholly known and has no marks."""
    return bounded_text(_pieces(value))


def bounded_text(pieces: Iterator[str]) -> str:
    """Shared parts can make a small value's text vast, so stop as soon as it is too long."""
    chunks: list[str] = []
    length = 0
    chunk: list[str] = []
    for piece in pieces:
        chunk.append(piece)
        length += len(piece)
        if len(chunk) == 1024 or len(piece) > 1024:
            check_length(length)
            check_deadline()
            chunks.append("".join(chunk))
            chunk.clear()
    return "".join(chunks + chunk)


def _pieces(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        yield _string(value)
    elif isinstance(value, bool):
        yield "true" if value else "false"
    elif isinstance(value, int | Fraction):
        if is_infinite(value):
            raise TemplateError("JSON has no infinity")
        yield format_number(value)
    elif isinstance(value, dict):
        for position, name in enumerate(sorted(value)):
            yield f"{',' if position else '{'}{_string(name)}:"
            yield from _pieces(value[name])
        yield "}" if value else "{}"
    elif isinstance(value, tuple):
        for position, item in enumerate(value):
            yield "," if position else "["
            yield from _pieces(item)
        yield "]" if value else "[]"
    else:
        yield "null"


def json_pieces(value: Value) -> Iterator[str | Blank]:
    """The JSON of an unmarked value, with a blank for each unknown."""
    check_deadline()
    if not (causes := causes_in(value)):
        yield to_json(value)
    elif type(value) is Unknown and (is_text(value) or value.type is STRING) and presence_of(value):
        yield '"'
        for piece in pieces_of(value):
            if isinstance(piece, str):
                yield _string(piece)[1:-1]
            else:
                yield piece if piece.kind == "assigned" else Blank("quoted", piece.causes)
        yield '"'
    elif isinstance(value, dict) and type(value) is not OpenObject:
        for position, name in enumerate(sorted(value)):
            yield f"{',' if position else '{'}{_string(name)}:"
            yield from json_pieces(value[name])
        yield "}"
    elif isinstance(value, tuple) and type(value) is not SetValue:  # an unknown item may reorder a set
        for position, item in enumerate(value):
            yield "," if position else "["
            yield from json_pieces(item)
        yield "]"
    else:
        yield Blank("json", causes)


def _string(text: str) -> str:
    quoted = _quote(text)
    for character, escape in _GO_ESCAPES.items():
        if character in quoted:
            check_length(len(quoted) + quoted.count(character) * (len(escape) - 1))
            quoted = quoted.replace(character, escape)
    return quoted


@function(Parameter(null=True, known="nothing"))
def jsonencode(value: Value) -> Value:
    if not causes_in(value):
        return to_json(value)
    may_be_null = isinstance(value, Unknown) and not value.not_null
    return unknown_result(value, STRING, "" if may_be_null else _OPENINGS.get(shape_of(value), ""))


def _decoded_type(text: Unknown) -> Type:
    opening = text.prefix.lstrip()[:1]
    if opening and opening not in _TYPES_BY_OPENING:
        raise TemplateError("The text is not valid JSON")
    return _TYPES_BY_OPENING.get(opening, ANY)


@function(TEXT, returns=_decoded_type, not_null=False)
def jsondecode(text: str) -> Value:
    if text.count(",") > active_limits().collection_items:
        check_size(_JSON_STRING.sub("", text).count(","))
    decoder = json.JSONDecoder(
        parse_int=_number,
        parse_float=_number,
        parse_constant=_refuse_constant,
        object_pairs_hook=tuple,
    )
    try:
        parsed, end = decoder.raw_decode(text, len(text) - len(text.lstrip(_SPACES)))
        if (
            text[end:].lstrip(_SPACES)[:1] not in "]}"
        ):  # Terraform ignores all from a stray closing bracket on
            raise json.JSONDecodeError("", text, end)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise TemplateError(f"The text is not valid JSON ({place})") from None
    return _decoded(parsed, 0)


def _number(text: str) -> Number:
    check_deadline()
    return parse_number(text)


def _refuse_constant(_: str) -> NoReturn:
    raise TemplateError("The text is not valid JSON: it has a number that is not finite")


def _decoded(parsed: object, depth: int) -> Value:
    """Arrays arrive as lists, and objects as tuples of pairs."""
    if isinstance(parsed, str):
        return _decoded_text(parsed)
    if not isinstance(parsed, list | tuple):
        assert parsed is None or isinstance(parsed, int | Fraction)
        return parsed
    active_limits().check("nesting", depth + 1, "The nesting of the JSON text")
    if isinstance(parsed, list):
        return tuple(_decoded(item, depth + 1) for item in parsed)
    attributes: dict[str, Value] = {}
    for raw_name, raw in parsed:
        name, item = _decoded_text(raw_name), _decoded(raw, depth + 1)
        if name in attributes and type_of(attributes[name]) != type_of(item):
            raise TemplateError("A JSON object has two properties of one name")
        attributes[name] = item
    return attributes


def _decoded_text(text: str) -> str:
    return text if text.isascii() else nfc(_LONE_SURROGATE.sub("\ufffd", text))
