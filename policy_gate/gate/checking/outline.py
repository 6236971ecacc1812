"""What may be shown of a line that did not parse: its shape, and nothing that could be a value.

`conn = "a b" oops` is shown as `conn = "(sensitive)" (sensitive)`.
"""

import re
from collections.abc import Iterator

from policy_gate.source import Span

_NAME = r"[a-z_][a-z0-9_-]{0,63}+"
_BLOCKS = "resource|data|ephemeral|variable|output|module|provider|dynamic|backend|check"
# The start of an argument, a JSON property or a block. A line of Base64 or of YAML is none of these.
_HEAD = re.compile(
    rf"""[ \t{{]*+(?:{_NAME}(?:[ \t]++=(?!\S)|[ \t]*+=(?=["\[{{(])|[ \t]++\{{)|"{_NAME}"[ \t]*+:"""
    rf"""|(?:{_BLOCKS})(?:[ \t]++"{_NAME}"){{1,2}}+(?![^\s{{]))"""
)
_WORD = re.compile(r'(?:"(?:[^"\\]|\\.)*+"?|\S)++')
_SYNTAX = re.compile(r"[=?:+*/<>!&|-]{1,2}|true|false|null|for|in|if|(?:var|local|each|count)\.[a-z0-9_.]+")
_OPENERS, _CLOSERS = "[{(\"'", "]})\"',"


def unvouched(line: Span) -> Iterator[tuple[int, int]]:
    """The stretches of the line to hide."""
    text = line.file.text
    head = _HEAD.match(text, line.start, line.end)
    for word in _WORD.finditer(text, head.end() if head else line.start, line.end):
        opened = word[0].lstrip(_OPENERS)
        content = opened.rstrip(_CLOSERS)
        if content and not _SYNTAX.fullmatch(content):
            start = word.end() - len(opened)
            yield start, start + len(content)
