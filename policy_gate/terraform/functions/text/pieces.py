"""What functions keep of a text that is partly known. Any other's result is wholly unknown."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from policy_gate.terraform.functions.formats.json import json_pieces
from policy_gate.values.deep import unmark_deep
from policy_gate.values.marks import Blank
from policy_gate.values.pieces import is_text, pieces_of, with_pieces
from policy_gate.values.value import SetValue, Unknown, Value

_Parts: TypeAlias = Iterator[str | Blank]


def _base64encode(text: Value) -> _Parts:
    if type(text) is Unknown and is_text(text):
        yield Blank("base64", text.causes, text.pieces)


def _format(template: Value, *arguments: Value) -> _Parts:
    texts = re.split("%[sv]", template) if isinstance(template, str) else []
    items = [argument for argument in arguments if isinstance(argument, str | Unknown)]
    if len(texts) - 1 == len(items) == len(arguments) and "%" not in "".join(texts):
        for text, item in zip(texts, [*items, ""], strict=True):
            yield from (text, *pieces_of(item))


def _join(separator: Value, items: Value, *more: Value) -> _Parts:
    if more or not isinstance(separator, str) or not isinstance(items, tuple) or type(items) is SetValue:
        return
    texts = [item for item in items if isinstance(item, str | Unknown)]
    for position, text in enumerate(texts if len(texts) == len(items) else ()):
        yield from (separator if position else "", *pieces_of(text))


def _trimmed(characters: str, *, at_start: bool) -> Callable[[Value], _Parts]:
    def trim(text: Value) -> _Parts:
        """Only where a letter of known text stops the trimming, so that no blank is touched."""
        first, *middle, last = text.pieces if type(text) is Unknown and len(text.pieces) > 2 else ("", "")
        if isinstance(first, str) and isinstance(last, str):
            first, last = first.lstrip(characters) if at_start else first, last.rstrip(characters)
            if first[:1].strip() and last[-1:].strip():
                yield from (first, *middle, last)

    return trim


_RULES: dict[str, Callable[..., _Parts]] = {
    "base64encode": _base64encode,
    "chomp": _trimmed("\r\n", at_start=False),
    "format": _format,
    "join": _join,
    "jsonencode": json_pieces,
    "trimspace": _trimmed(" \t\r\n", at_start=True),
}


def with_known_pieces(name: str, arguments: Sequence[Value], result: Value) -> Value:
    if name not in _RULES:
        return result
    return with_pieces(result, _RULES[name](*(unmark_deep(argument)[0] for argument in arguments)))
