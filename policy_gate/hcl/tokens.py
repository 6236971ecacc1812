"""What the lexer hands to the parser, and the nodes that single tokens stand for."""

import re
from dataclasses import dataclass
from typing import Any

from policy_gate.diagnostics import ParseError
from policy_gate.errors import LimitError
from policy_gate.hcl.syntax import Expression, GetAttribute, Literal, Name
from policy_gate.limits import active_limits
from policy_gate.source import SourceFile, Span
from policy_gate.values.numbers import parse_number

KEYWORDS: dict[str, bool | None] = {"true": True, "false": False, "null": None}
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]*)?(?:[eE][+-]?[0-9]+)?")


@dataclass(slots=True, eq=False)
class Token:
    """`type` is a terminal of the grammar. Lark's own tokens cost several times as much to make."""

    type: str
    file: SourceFile
    start: int
    end: int
    value: Any = None

    # Lark copies these from the last token to its end-of-input token.
    start_pos = end_pos = line = end_line = column = end_column = None

    @property
    def span(self) -> Span:
        return Span(self.file, self.start, self.end)


def reference(file: SourceFile, start: int, dotted: str) -> Expression:
    """The tree of `a.b.c`."""
    root, *names = dotted.split(".")
    end = start + len(root)
    node: Expression = (
        Literal(file, start, end, KEYWORDS[root]) if root in KEYWORDS else Name(file, start, end, root)
    )
    for name in names:
        end += len(name) + 1
        node = GetAttribute(file, start, end, node, name)
    return node


def number(file: SourceFile, start: int, end: int) -> Literal:
    text = file.text[start:end]
    if len(text) < 19 and text.isdigit():
        return Literal(file, start, end, int(text))
    if not _NUMBER.fullmatch(text):
        raise ParseError("This is not a valid number", Span(file, start, end))
    try:
        return Literal(file, start, end, parse_number(text))
    except LimitError as error:
        raise placed(error, file, start) from None


def too_deep(file: SourceFile, offset: int) -> LimitError:
    return placed(active_limits().exceeded("nesting", "The depth of nesting"), file, offset)


def placed(error: LimitError, file: SourceFile, offset: int) -> LimitError:
    return LimitError(error.message, error.hint, file.path, file.position(offset)[0])
