"""Regular expressions: RE2, with Go's rules for empty matches and for `$1` in a replacement."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from policy_gate.diagnostics import TemplateError
from policy_gate.limits import active_limits, check_deadline
from policy_gate.values.function import (
    TEXT,
    NoExactAnswerError,
    check_length,
    check_size,
    function,
)
from policy_gate.values.text import nfc
from policy_gate.values.types import ANY, STRING, ListType, ObjectType, TupleType, Type
from policy_gate.values.value import ListValue, TypedNull, Value

_LONGEST_CHARACTER = 4  # bytes of UTF-8
_GROUP_REFERENCE = re.compile(r"\$(?:(\$)|\{(\w+)\}|(\w+))")
_GROUP_NUMBER = re.compile(r"0|[1-9][0-9]{0,8}")
# Finds escapes and named groups, passing over the places where they are plain text.
_SYNTAX = re.compile(
    r"\\Q.*?(?:\\E|\Z)|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]?|(?P<open>\((?!\?))|\(\?P?<(?P<name>[^>=!]*+)>?",
    re.DOTALL,
)


class Pattern(NamedTuple):
    compiled: Any
    names: list[str]  # of the groups, in order; "" for one without a name

    def result_type(self) -> Type:
        if not self.names:
            return STRING
        if not any(self.names):
            return TupleType((STRING,) * len(self.names))
        if not all(self.names):
            raise TemplateError("The pattern mixes named and unnamed groups")
        return ObjectType(dict.fromkeys(self.names, STRING))

    def result(self, match: Any) -> Value:
        if not self.names:
            return nfc(match[0].decode())
        groups = [TypedNull(STRING) if part is None else nfc(part.decode()) for part in match.groups()]
        return dict(zip(self.names, groups, strict=True)) if self.names[0] else tuple(groups)

    def captured(self, match: Any) -> int:
        """The bytes in all groups. Nested groups can hold the same text many times over."""
        return sum(match.end(group) - match.start(group) for group in range(1, len(self.names) + 1))

    def matches(self, text: bytes) -> Iterator[Any]:
        """An empty match right after another match, or inside a character, is none."""
        position, last_end, count = 0, -1, 0
        while position <= len(text) and (match := self.compiled.search(text, position)):
            check_deadline()
            count += 1
            active_limits().check("collection_items", count, "The number of matches of a pattern")
            start, end = match.span()
            if end > start or (end != last_end and not b"\x80" <= text[end : end + 1] <= b"\xbf"):
                yield match
            position, last_end = end if end > start else end + 1, end


@lru_cache(maxsize=64)
def compile_pattern(pattern: str) -> Pattern:
    import re2

    options = re2.Options()
    options.log_errors = False
    pieces = list(_SYNTAX.finditer(pattern))
    names = [piece["name"] or "" for piece in pieces if piece["open"] or piece["name"] is not None]
    if any(piece[0] == r"\C" for piece in pieces) or not all(map(str.isascii, names)):
        raise TemplateError("The pattern is invalid: it uses syntax that Go's regular expressions lack")
    try:
        return Pattern(re2.compile(pattern.encode(), options), names)
    except re2.error as error:
        # What follows the colon is part of the pattern, which may be sensitive.
        reason = error.args[0].decode(errors="replace").partition(":")[0]
    # Go knows more names of Unicode classes than RE2 does, and compiles larger patterns.
    if "too large" in reason or (reason == "invalid character class range" and r"\p" in pattern.lower()):
        raise NoExactAnswerError
    raise TemplateError(f"The pattern is invalid: {reason}")


def _check_captured(size: int) -> None:
    check_length(size // _LONGEST_CHARACTER)


def _match_type(pattern: Value, _: Value) -> Type:
    try:
        return compile_pattern(pattern).result_type() if isinstance(pattern, str) else ANY
    except NoExactAnswerError:
        return ANY


@function(TEXT, TEXT, returns=_match_type)
def regex(source: str, text: str) -> Value:
    pattern = compile_pattern(source)
    pattern.result_type()
    for match in pattern.matches(text.encode()):
        _check_captured(pattern.captured(match))
        return pattern.result(match)
    raise TemplateError("The pattern matches no part of the string")


@function(TEXT, TEXT, returns=lambda pattern, text: ListType(_match_type(pattern, text)))
def regexall(source: str, text: str) -> Value:
    pattern = compile_pattern(source)
    result_type = pattern.result_type()
    results: list[Value] = []
    length = 0
    for match in pattern.matches(text.encode()):
        check_size((len(results) + 1) * (len(pattern.names) or 1))
        length += pattern.captured(match)
        _check_captured(length)
        results.append(pattern.result(match))
    return ListValue(results, result_type)


@function(TEXT, TEXT, TEXT, returns=STRING)
def replace(text: str, wanted: str, replacement: str) -> str:
    if len(wanted) > 1 and wanted[0] == wanted[-1] == "/":
        return _substitute(compile_pattern(wanted[1:-1]), text.encode(), replacement).decode()
    check_length(len(text) + text.count(wanted) * (len(replacement) - len(wanted)))
    return text.replace(wanted, replacement)


def _substitute(pattern: Pattern, text: bytes, replacement: str) -> bytearray:
    pieces = list(_replacement_pieces(replacement, pattern.names))
    most_bytes = _LONGEST_CHARACTER * active_limits().string_length
    result = bytearray()
    copied = 0
    for match in pattern.matches(text):
        result += text[copied : match.start()]
        copied = match.end()
        for piece in pieces:
            result += piece if isinstance(piece, bytes) else next(filter(None, map(match.group, piece)), b"")
            if len(result) > most_bytes:
                check_length(len(result))
    return result + text[copied:]


def _replacement_pieces(replacement: str, names: list[str]) -> Iterator[bytes | list[int]]:
    """Literal text, and the groups that each reference may stand for. `$1x` names a group "1x"."""
    copied = 0
    for reference in _GROUP_REFERENCE.finditer(replacement):
        yield replacement[copied : reference.start()].encode()
        copied = reference.end()
        name = reference[2] or reference[3]
        if reference[1]:
            yield b"$"
        elif _GROUP_NUMBER.fullmatch(name):
            yield [int(name)] if int(name) <= len(names) else []
        else:
            yield [number for number, found in enumerate(names, 1) if found == name]
    yield replacement[copied:].encode()
