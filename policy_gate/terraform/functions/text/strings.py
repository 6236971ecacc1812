"""Functions of strings. Case and white space follow Go, which maps each character on its own."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import cast

from policy_gate.diagnostics import TemplateError
from policy_gate.terraform.functions.graphemes import clusters
from policy_gate.terraform.functions.shapes import STRINGS
from policy_gate.values.function import (
    INTEGER,
    TEXT,
    Parameter,
    check_length,
    check_size,
    function,
    unknown_result,
)
from policy_gate.values.types import BOOL, NUMBER, STRING
from policy_gate.values.value import ListValue, Unknown, Value, is_null

_SPACES = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_WORD_START = re.compile(rf"(?:^|(?<=[\x00-/:-@\[-^`{{-\x7f{_SPACES}])).")
_KNOWN_STRINGS = Parameter(STRINGS, known="wholly")


def _title_case(character: str) -> str:
    mapped = character.title()
    return mapped if len(mapped) == 1 else character


def _upper_case(character: str) -> str:
    mapped = character.upper()
    return mapped if len(mapped) == 1 else _title_case(character)


@function(TEXT, returns=STRING)
def upper(text: str) -> str:
    if text.isascii():
        return text.upper()
    return text.translate({ord(character): _upper_case(character) for character in set(text)})


@function(TEXT, returns=STRING)
def lower(text: str) -> str:
    if text.isascii():
        return text.lower()
    return text.translate({ord(character): character.lower()[0] for character in set(text)})


@function(TEXT, returns=STRING)
def title(text: str) -> str:
    return _WORD_START.sub(lambda start: _title_case(start[0]), text)


@function(TEXT, returns=STRING)
def chomp(text: str) -> str:
    return text.rstrip("\r\n")


@function(TEXT, returns=STRING)
def trimspace(text: str) -> str:
    return text.strip(_SPACES)


@function(TEXT, TEXT, returns=STRING)
def trim(text: str, characters: str) -> str:
    return text.strip("".join(set(characters)))


@function(TEXT, TEXT, returns=STRING)
def trimprefix(text: str, prefix: str) -> str:
    return text.removeprefix(prefix)


@function(TEXT, TEXT, returns=STRING)
def trimsuffix(text: str, suffix: str) -> str:
    return text.removesuffix(suffix)


@function(Parameter(STRING, known="nothing"), TEXT, returns=BOOL)
def startswith(text: str | Unknown, prefix: str) -> Value:
    if isinstance(text, str):
        return text.startswith(prefix)
    if len(text.prefix.encode()) >= len(prefix.encode()):
        return text.prefix.startswith(prefix)
    return unknown_result(text, BOOL)


@function(TEXT, TEXT, returns=BOOL)
def endswith(text: str, suffix: str) -> bool:
    return text.endswith(suffix)


@function(TEXT, TEXT, returns=BOOL, not_null=False)
def strcontains(text: str, part: str) -> bool:
    return part in text


@function(TEXT, returns=STRING)
def strrev(text: str) -> str:
    return "".join(reversed(clusters(text)))


_POSITION = Parameter(NUMBER, integer=True, late=True)


@function(TEXT, _POSITION, _POSITION, returns=STRING)
def substr(text: str, offset: int, length: int) -> str:
    rest = clusters(text)[offset:]
    # Terraform takes a length of zero to mean "the rest" when the offset is negative.
    return "".join(rest if length < 0 or (length == 0 and offset < 0) else rest[:length])


@function(INTEGER, TEXT, returns=STRING)
def indent(spaces: int, text: str) -> str:
    if spaces < 0:
        raise TemplateError("The number of spaces must not be negative")
    check_length(len(text) + spaces * max(text.count("\n"), 1))
    return text.replace("\n", "\n" + " " * spaces)


@function(TEXT, _KNOWN_STRINGS, rest=_KNOWN_STRINGS, returns=STRING)
def join(separator: str, *lists: ListValue) -> str:
    check_size(sum(map(len, lists)))
    items = list(chain.from_iterable(lists))
    if any(map(is_null, items)):
        raise TemplateError("A null cannot be joined")
    texts = cast(Sequence[str], items)
    check_length(sum(map(len, texts)) + len(separator) * (len(texts) - 1))
    return separator.join(texts)


@function(TEXT, TEXT, returns=STRINGS)
def split(separator: str, text: str) -> Value:
    check_size(text.count(separator))
    return ListValue(text.split(separator) if separator else text, STRING)
