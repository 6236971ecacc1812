"""format() and formatlist(): Terraform's subset of Go's verbs."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import cast

from policy_gate.diagnostics import TemplateError
from policy_gate.limits import check_deadline
from policy_gate.terraform.functions.formats.json import to_json
from policy_gate.terraform.functions.graphemes import clusters
from policy_gate.terraform.functions.shapes import SEQUENCES, STRINGS, has_unknown_length
from policy_gate.terraform.functions.text.number_verbs import Verb, format_float, format_integer
from policy_gate.values.convert import convert
from policy_gate.values.deep import causes_in
from policy_gate.values.function import (
    TEXT,
    Parameter,
    check_length,
    check_size,
    function,
    shape_of,
    unknown_result,
)
from policy_gate.values.presence import presence_of
from policy_gate.values.refine import unknown_string
from policy_gate.values.text import nfc
from policy_gate.values.types import ANY, BOOL, NUMBER, STRING
from policy_gate.values.value import ListValue, Number, Presence, Unknown, Value, is_null

_ARGUMENT = Parameter(null=True, known="nothing")
_PIECE = re.compile(
    r"(?P<text>[^%]+)|%(?P<percent>%)|%(?P<flags>[0#+ -]*)(?P<width>[1-9][0-9]{0,17})?"
    r"(?:\.(?P<precision>[0-9]{0,18}))?(?:\[(?P<index>[1-9][0-9]{0,17})\])?(?P<mode>[vtbdoxXeEfgGsq])"
)


@lru_cache(maxsize=256)
def _parse(template: str) -> tuple[tuple[str | Verb, ...], int]:
    """The literal texts and verbs, and how many arguments they use."""
    pieces: list[str | Verb] = []
    offset = used = argument = 0
    while offset < len(template):
        check_size(len(pieces))
        piece = _PIECE.match(template, offset)
        if piece is None:
            raise TemplateError(f"The format has an invalid verb at offset {offset}")
        offset = piece.end()
        if not piece["mode"]:
            pieces.append(piece["text"] or piece["percent"])
            continue
        argument = int(piece["index"] or argument + 1)
        used = max(used, argument)
        precision = None if piece["precision"] is None else int(piece["precision"] or 0)
        pieces.append(Verb(piece["mode"], piece["flags"], int(piece["width"] or 0), precision, argument - 1))
    return tuple(pieces), used


def _render(template: str, arguments: Sequence[Value]) -> str:
    pieces, used = _parse(template)
    if used != len(arguments):
        raise TemplateError(f"The format uses {used} values, and is given {len(arguments)}")
    parts = []
    length = 0
    for piece in pieces:
        if not isinstance(piece, str):
            piece = _apply(piece, arguments[piece.argument])
            length += len(piece)
            check_length(length)
        parts.append(piece)
    return "".join(parts)


def _apply(verb: Verb, value: Value) -> str:
    mode = verb.mode
    if verb.width or verb.precision:
        check_length(max(verb.width, verb.precision or 0))
        check_deadline()
    elif mode in "sv" and type(value) is str and not verb.flags:
        return value
    elif mode == "d" and type(value) is int and not verb.flags and 0 < value < 2**63:
        return str(value)
    if mode == "v":
        return _padded(verb, _as_is(verb, value))
    if is_null(value):
        raise TemplateError(f"A null cannot be formatted with %{mode}")
    if mode == "t":
        return "true" if convert(value, BOOL) else "false"
    if mode in "sq":
        text = cast(str, convert(value, STRING))
        text = "".join(clusters(text)[: verb.precision]) if verb.precision else text
        return _padded(verb, to_json(text) if mode == "q" else text)
    number = cast(Number, convert(value, NUMBER))
    return format_integer(verb, number) if mode in "bdoxX" else format_float(verb, number)


def _as_is(verb: Verb, value: Value) -> str:
    if "#" not in verb.flags and not is_null(value):
        if isinstance(value, str):
            return value
        if shape_of(value) is NUMBER:
            return format_float(Verb("g", "", 0, None, 0), cast(Number, value))
    return to_json(value)


def _is_never_empty(template: str, arguments: Sequence[Value]) -> bool:
    try:
        pieces, _ = _parse(template)
    except TemplateError:  # a plan reports it only once the arguments are known
        return False
    plain_verbs = all(isinstance(piece, str) or piece.precision is None for piece in pieces)
    has_text = any(isinstance(piece, str) for piece in pieces)
    return has_text or (plain_verbs and min(map(presence_of, arguments)) >= Presence.SET)


def _padded(verb: Verb, text: str) -> str:
    if not verb.width:
        return text
    padding = ("0" if "0" in verb.flags else " ") * (verb.width - len(clusters(text)))
    return text + padding if "-" in verb.flags else padding + text


@function(TEXT, rest=_ARGUMENT, returns=STRING)
def format_(template: str, *arguments: Value) -> Value:
    if not {str, int}.issuperset(map(type, arguments)) and causes_in(arguments):
        prefix = template.partition("%")[0] if "%" in template else ""
        return unknown_string(causes_in(arguments), prefix, is_set=_is_never_empty(template, arguments))
    return _render(template, arguments)


@function(TEXT, rest=_ARGUMENT, returns=STRINGS)
def formatlist(template: str, *arguments: Value) -> Value:
    lengths = {len(item) for item in arguments if isinstance(item, tuple) and not has_unknown_length(item)}
    if len(lengths) > 1:
        raise TemplateError("The lists differ in length")
    for item in arguments:
        if has_unknown_length(item) or (isinstance(item, Unknown) and shape_of(item) in (*SEQUENCES, ANY)):
            return unknown_result(arguments, STRINGS)
    results: list[Value] = []
    length = 0
    for position in range(lengths.pop() if lengths else 1):
        check_deadline()
        row = tuple(item[position] if isinstance(item, tuple) else item for item in arguments)
        if causes_in(row):
            results.append(unknown_result(row, STRING))
            continue
        text = nfc(_render(template, row))
        length += len(text)
        check_length(length)
        results.append(text)
    return ListValue(results, STRING)
